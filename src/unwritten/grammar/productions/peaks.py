"""Objects that are intervals: how many of a group's are under way at once, and how close they come."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from scipy.sparse import csr_array

from unwritten.data.instance import Kind
from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import cliff
from unwritten.evidence.signals import Mix
from unwritten.grammar import prices
from unwritten.grammar.features import ORDERED
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups
from unwritten.grammar.schema import Axis
from unwritten.grammar.vocabulary import MOST_GROUPS
from unwritten.ground.arrays import join
from unwritten.ground.rows import TOLERANCE
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, narrowed, number, plus
from unwritten.rules.walk import substitute

_MOST_PAIRS = 3_000_000
_MINUTES = 60
# A plain number may be a moment if it has this many different values.
_MOMENTS = 6


@dataclass(frozen=True)
class Interval:
    start: s.Expression
    end: s.Expression  # the first moment after it
    price: float


def of_groups(groups: Groups) -> Iterator[Form]:
    if groups.is_geometric or groups.price > prices.ODD + 2 or any(key.term is None for key in groups.keys):
        return
    for axis in groups.schema.axes:
        key = groups.vocabulary.key_of(axis.index)
        size = groups.vocabulary.count((*groups.keys, key))
        if axis in groups.free and size <= MOST_GROUPS and (axis.objects.sizes**2).sum() <= _MOST_PAIRS:
            intervals = list(intervals_of(groups, axis))
            for interval in intervals:
                price = groups.price + prices.PEAK + prices.choice(len(intervals)) + interval.price
                yield from _peaks(groups, axis, interval, price)


def intervals_of(groups: Groups, axis: Axis) -> Iterator[Interval]:
    """Attributes that may be a start and an end, a start and a length, or a moment."""
    cases = groups.schema.cases(axis)
    # In a roster, people's numbers are their limits.
    own = [
        f
        for f in groups.vocabulary.features
        if f.axes == {axis} and f.name and f.kind in ORDERED and not f.is_place
        if f.kind is not Kind.NUMBER or not (axis in groups.schema.people and groups.schema.is_roster)
    ]
    for start, other in permutations(own, 2):
        starts, values = cases.values(start.term), cases.values(other.term)
        if len(np.unique(starts)) < (_MOMENTS if start.kind is Kind.NUMBER else 3):
            continue
        if start.kind is other.kind and (starts <= values).all() and (starts < values).any():
            if (starts < values).all():
                yield Interval(start.term, other.term, 0)
            if (starts % 1 == 0).all() and start.kind is not Kind.TIME:  # the last day counts too
                yield Interval(start.term, plus(other.term, 1), 1)
        elif other.kind is Kind.NUMBER and (values > 0).all():
            is_minutes = start.kind is Kind.TIME and values.mean() > np.ptp(starts) / 2
            length = s.Arithmetic("/", other.term, number(_MINUTES)) if is_minutes else other.term
            if values.mean() / (_MINUTES if is_minutes else 1) < np.ptp(starts):
                yield Interval(start.term, s.Arithmetic("+", start.term, length), 1)
    for moment in own:
        if moment.kind is not Kind.NUMBER or len(np.unique(cases.values(moment.term))) > axis.size / 2:
            yield Interval(moment.term, moment.term, 2)


def _peaks(groups: Groups, axis: Axis, interval: Interval, price: float) -> Iterator[Form]:
    vocabulary, key = groups.vocabulary, groups.vocabulary.key_of(axis.index)
    cases = groups.schema.cases(axis)
    starts, ends = cases.values(interval.start), cases.values(interval.end)
    rows = vocabulary.table.true
    objects, group = vocabulary.table.objects[axis.index][rows], groups.slots[0][rows]
    order = np.lexsort([starts[objects], group])
    gaps = (starts[objects[order[1:]]] - ends[objects[order[:-1]]])[np.diff(group[order]) == 0]
    gaps = gaps[~np.isnan(gaps)]
    if vocabulary.sifts and not len(gaps):
        return
    margins = [(0.0, math.inf)] * (interval.start != interval.end)
    if len(gaps) and gaps.min() > TOLERANCE:  # perhaps there must be time between them
        limit, most = cliff(-gaps, np.inf)
        margins += [(-limit, most)] * bool(limit < 0 and vocabulary.is_hopeful(most, price + 4))
    for margin, most in margins:
        finer, _ = groups.with_key(key)
        moment, running = join([cases.member], [cases.member])
        during = (starts[running] <= starts[moment]) & (starts[moment] < ends[running] + margin - TOLERANCE)
        case, pair = join([finer.items[key]], [moment[during]])
        if len(case) > _MOST_PAIRS:
            continue
        items = {k: some[case] for k, some in finer.items.items()} | {key: running[during][pair]}
        matrix = csr_array(
            (np.ones(len(case)), (case, finer.locate(finer.member[case], items))), (len(finer),) * 2
        )
        other = {axis.variable.name: groups.schema.spare(f"{axis.variable.name}2")}
        begin, end = (
            substitute(s.Not(t), other).operand for t in (interval.start, plus(interval.end, margin))
        )
        under_way = s.Compare((begin, interval.start, end), ("<=", "<"))
        weights = [
            (f.term, p + 1)
            for f, p in groups.weights
            if f.axes == {axis} and not margin and f.term not in (interval.start, interval.end)
        ]
        for weight, extra in [(None, 0.0), *weights]:
            total = (
                groups.total([], weight)
                if weight
                else s.Aggregate(s.Fold.COUNT, None, groups.rows((), axis.variable))
            )
            total = substitute(total, other)
            term = s.Aggregate(total.fold, total.term, narrowed(total.scope, under_way))
            signal = Mix([(1, finer.tally((), weight), matrix)])
            if margin:
                demand = Demand.of(signal, np.arange(len(finer)), finer.member, -np.inf, 1)
                rule = s.Rule(finer.scope, compare(term, "<=", number(1)))
                yield Claim(rule, demand, price + 2, Nature("peak", is_fitted=True), finer, most=most)
            elif price + extra <= vocabulary.most:
                step = float(np.abs(vocabulary.weights(weight)).max()) if weight else 1
                at = groups.locate(finer.member, finer.items)
                yield Quantity(
                    groups, term, signal, price + extra, Nature("peak"), step, 0, at, finer.scope, sides=(1,)
                )
