"""Two objects of one set: how often any two meet, and named people who are never, or always, together."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.signals import Applied, Mix
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups
from unwritten.grammar.keys import Key
from unwritten.grammar.productions.bans import RECURRING
from unwritten.grammar.vocabulary import MOST_GROUPS
from unwritten.ground.arrays import groups as numbered
from unwritten.ground.arrays import join
from unwritten.ground.rows import Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, count
from unwritten.rules.walk import substitute

_MOST_CELLS = 8_000_000
# Two people who are kept apart may meet by a slip, this often beside what chance would give.
_SLIPPED = 0.1


def of_groups(groups: Groups) -> Iterator[Form]:
    schema = groups.schema
    if len(groups.axes) < len(groups.keys) or len(groups.keys) < 2:
        return
    for key in groups.keys:
        assert key.axis
        others = [other for other in groups.keys if other is not key]
        # To have the same codes at some time or other is not to be together.
        is_together = len(schema.axes) < 3 or not all(other.axis in schema.codes for other in others)
        is_named = key.axis in schema.regulars and len(schema.sample) >= RECURRING and groups.vocabulary.sifts
        meets = not (groups.free or key.axis.shared or key.axis in schema.valued) and key.axis.size > 2
        if (is_named and is_together) or meets:
            place = numbered([groups.member, *(groups.items[other] for other in others)])[1]
            yield from _named(groups, key, place) if is_named and is_together else ()
            yield from _meetings(groups, key, place) if meets else ()


def _named(groups: Groups, key: Key, place: Ints) -> Iterator[Claim]:
    labels = groups.schema.constants(key.items)
    codes = groups.stack.constants(labels, key.items.kind)
    states = groups.states(-np.inf)
    if not states or (place.max() + 1) * len(labels) > _MOST_CELLS:
        return
    who = np.argsort(codes)[np.searchsorted(np.sort(codes), groups.values(key.variable))]
    group = np.full((len(labels), place.max() + 1), -1)
    group[who, place] = np.arange(len(groups))
    there = (group >= 0).astype(np.float32)
    on = there * states[0].signal.values[group].astype(np.float32)
    both, each = on @ on.T, on @ there.T
    expected = each * each.T / np.maximum(there @ there.T, 1)
    price = groups.price + prices.NAMED_PAIR + prices.choice(len(labels) * (len(labels) - 1) // 2)
    scope = s.Scope(tuple(binder for binder in groups.scope.binders if binder != key.binder))
    is_apart = np.triu(both <= _SLIPPED * expected, 1) & groups.vocabulary.is_hopeful(2 * expected, price)
    follows = (both == each) & groups.vocabulary.is_hopeful(2 * (each - expected), price + 2)
    np.fill_diagonal(follows, False)
    for i, j in np.argwhere(is_apart | follows).tolist():
        first, second = (
            substitute(s.Not(states[0].condition), {key.binder.variable: labels[k]}).operand for k in (i, j)
        )
        ours, theirs = group[[i, j]][:, (group[i] >= 0) & (group[j] >= 0)]
        if is_apart[i, j]:
            body: s.Expression = s.Implies(first, s.Not(second))
        elif follows[j, i] and j < i:
            continue
        else:
            body = s.Iff(first, second) if follows[j, i] else s.Implies(first, second)
        signal = Mix([(1, states[0].signal, ours), (1 if is_apart[i, j] else -1, states[0].signal, theirs)])
        low = 0 if isinstance(body, s.Iff) else -np.inf
        demand = Demand.of(signal, np.arange(len(ours)), groups.member[ours], low, float(is_apart[i, j]))
        extra = 2 * (follows[i, j] and not follows[j, i])
        # Two people who favour different shifts seldom meet without any rule.
        kind = numbered(
            [
                groups.member[ours],
                *(groups.items[k][ours] for k in groups.keys if k.axis in groups.schema.codes),
            ]
        )[1]
        one, other = (np.bincount(kind, states[0].signal.values[some]) for some in (ours, theirs))
        met = np.sum(one * other / np.bincount(kind))
        most = met if is_apart[i, j] else one.sum() + other.sum() - 2 * met
        yield Claim(
            s.Rule(scope, body), demand, price + extra, Nature(("named", bool(is_apart[i, j]))), most=most
        )


def _meetings(groups: Groups, key: Key, place: Ints) -> Iterator[Quantity]:
    state, vocabulary = groups.tally(), groups.vocabulary
    has_several = (
        np.bincount(groups.items[key], state.values).max() > 1 and np.bincount(place, state.values).max() > 1
    )
    if len(groups) * key.sizes.max() > 2 * MOST_GROUPS or (vocabulary.sifts and not has_several):
        return
    first, second = join([place], [place])
    first, second = first[first < second], second[first < second]
    leads, pair = numbered([groups.items[key][first], groups.items[key][second]])
    together = Applied(lambda u, _: u[0] > 1.5, [Mix([(1, state, first), (1, state, second)])])
    matrix = csr_array((np.ones(len(pair)), (pair, np.arange(len(pair)))), (len(leads), len(pair)))
    schema, other = groups.schema, groups.schema.spare(f"{key.binder.variable}2")
    atom = schema.atom(named=schema.axes)
    yield Quantity(
        groups,
        count(atom, where=substitute(atom, {key.binder.variable: other})),
        Mix([(1, together, matrix)]),
        groups.price + prices.MEETINGS,
        Nature("meetings"),
        at=first[leads],
        own_scope=s.Scope(
            (key.binder, s.Each(other.name, key.binder.collection)), compare(key.variable, "<", other)
        ),
        has_filters=False,
    )
