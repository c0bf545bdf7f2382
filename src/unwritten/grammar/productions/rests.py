"""Two intervals of one owner, such as two shifts of a person, with a certain short time between them.

A sifted search reads the least rest off the examples instead, in `peaks`.
"""

from collections.abc import Iterator

import numpy as np

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.signals import Mix
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim
from unwritten.grammar.groups import Groups
from unwritten.grammar.productions.peaks import Interval, intervals_of
from unwritten.grammar.schema import Axis
from unwritten.grammar.vocabulary import MOST_GROUPS
from unwritten.ground.arrays import join
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, number
from unwritten.rules.walk import substitute

# The shortest so many gaps are tried, while they make no more than so many cases.
_GAPS, _MOST_CASES = 6, 6_000_000


def of_groups(groups: Groups) -> Iterator[Claim]:
    vocabulary = groups.vocabulary
    if vocabulary.sifts or len(groups.keys) != 1 or not groups.axes:
        return
    for axis in groups.schema.others(*groups.axes):
        spans = [span for span in intervals_of(groups, axis) if span.start != span.end]
        if spans and vocabulary.count((*groups.keys, vocabulary.key_of(axis.index))) <= MOST_GROUPS:
            yield from _rests(groups, axis, min(spans, key=lambda span: span.price))


def _rests(groups: Groups, axis: Axis, span: Interval) -> Iterator[Claim]:
    key, objects = groups.vocabulary.key_of(axis.index), groups.schema.cases(axis)
    starts, ends = objects.values(span.start), objects.values(span.end)
    gaps = np.subtract.outer(*(np.unique(values[objects.member == 0]) for values in (starts, ends))).round(9)
    finer, _ = groups.with_key(key)
    (state,) = finer.states(-np.inf)
    other = {axis.variable.name: groups.schema.spare(f"{axis.variable.name}2")}
    start, then = (substitute(s.Not(term), other).operand for term in (span.start, state.condition))
    gap, body = s.Arithmetic("-", start, span.end), s.Implies(state.condition, s.Not(then))
    binders = *finer.scope.binders, s.Each(other[axis.variable.name].name, key.binder.collection)
    found = []
    for rank, level in enumerate(np.unique(gaps[gaps >= 0])[:_GAPS].tolist()):
        earlier, later = join([objects.member, (ends + level).round(9)], [objects.member, starts.round(9)])
        first, pair = join([finer.items[key]], [earlier])
        items = {k: some[first] for k, some in finer.items.items()} | {key: later[pair]}
        found.append((first, finer.locate(finer.member[first], items)))
        price = groups.price + prices.PEAK + 1.5 * prices.choice(1 + rank)
        options = [(compare(gap, "=", number(level)), found[-1:], price + bool(rank))]
        options += [(s.Compare((number(0), gap, number(level)), ("<=", "<=")), found, price)] * bool(rank)
        for test, pairs, cost in options:
            if sum(len(some) for some, _ in pairs) > _MOST_CASES:
                return
            ours, theirs = map(np.concatenate, zip(*pairs, strict=True))
            signal = Mix([(1, state.signal, ours), (1, state.signal, theirs)])
            demand = Demand.of(signal, np.arange(len(ours)), finer.member[ours], -np.inf, 1)
            yield Claim(s.Rule(s.Scope(binders, test), body), demand, cost, Nature("rest"), finer, ours)
