"""Two objects that never share a group: they lie too near or too far, or they overlap and differ."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import MOST_BROKEN, cliff, shortfall
from unwritten.evidence.signals import Mix, present
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.features import coordinates
from unwritten.grammar.forms import Claim
from unwritten.grammar.groups import Groups
from unwritten.grammar.productions.peaks import intervals_of
from unwritten.grammar.schema import Axis
from unwritten.grammar.vocabulary import MOST_GROUPS
from unwritten.ground.arrays import groups as numbered
from unwritten.ground.arrays import join
from unwritten.ground.rows import Mask
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare, number
from unwritten.rules.walk import substitute


@dataclass(frozen=True)
class _Tie:
    """Something that two objects have to do with each other."""

    condition: s.Expression
    price: float
    most: float = math.inf  # where it has a limit that was read off the examples; see `Candidate`


def of_groups(groups: Groups) -> Iterator[Claim]:
    if groups.is_geometric or groups.has_single_rows or groups.price > prices.ODD + 2:
        return
    for axis in (axis for axis in groups.schema.axes if axis in groups.free and not axis.shared):
        key = groups.vocabulary.key_of(axis.index)
        size = groups.vocabulary.count((*groups.keys, key)) * axis.size / 2
        if (
            (groups.keys or len(groups.schema.axes) == 1)
            and size <= MOST_GROUPS
            and all(k.term and axis not in k.axes for k in groups.keys)
        ):
            yield from _Pairs(groups, axis).claims()


class _Pairs:
    def __init__(self, groups: Groups, axis: Axis) -> None:
        self.groups, self.axis, self.vocabulary = groups, axis, groups.vocabulary
        self.other = groups.schema.spare(f"{axis.variable.name}2", *groups.own)

    def _second(self, term: s.Expression) -> s.Expression:
        return substitute(s.Not(term), {self.axis.variable.name: self.other}).operand

    def claims(self) -> Iterator[Claim]:
        own = [f for f in self.vocabulary.features if f.axes == {self.axis} and f.name]
        places = [(x.term, y.term) for x, y in coordinates(own, self.vocabulary.rows)]
        spans = [span for span in intervals_of(self.groups, self.axis) if span.start != span.end]
        kinds = [f.term for f in own if f.kind in (Kind.TEXT, Kind.BOOLEAN)]
        if not (places or (spans and kinds) or len(kinds) > 1):
            return
        self._list()
        alike = [
            _Tie(compare(kind, sign, self._second(kind)), prices.choice(2 * len(kinds)))
            for kind in kinds
            for sign in ("=", "!=")
        ]
        overlaps = [
            _Tie(
                s.And((compare(a, "<", self._second(b)), compare(self._second(a), "<", b))),
                prices.PEAK + prices.choice(len(spans)) + span.price - 1,
            )
            for span in spans
            for a, b in [(span.start, span.end)]
        ]
        for one, other in combinations([*overlaps, *alike], 2):
            yield from self._never(one, other) if other in alike else ()
        for x, y in places if self.vocabulary.sifts else ():
            apart = call("distance", x, y, self._second(x), self._second(y))
            for ties in [(), *((tie,) for tie in (*overlaps, *alike))]:
                yield from self._limited(apart, prices.DERIVED + prices.choice(len(places)), ties)

    def _list(self) -> None:
        """Every two objects in every group, and whether both are there."""
        key, objects = self.vocabulary.key_of(self.axis.index), self.axis.objects
        self.finer, _ = self.groups.with_key(key)
        group = self.groups.locate(self.finer.member, self.finer.items)
        first, second = join([group], [group])
        self.first, self.second = first[first < second], second[first < second]
        ends = [self.finer.items[key][at] for at in (self.first, self.second)]
        leads, self.pair = numbered(ends)
        names = self.axis.variable.name, self.other.name
        own = {name: objects.facts(end[leads]) for name, end in zip(names, ends, strict=True)}
        self.pairs = Cases(self.groups.stack, objects.member[ends[0][leads]], own)
        self.there = present(self.finer.tally())
        self.met = np.bincount(self.pair, self.there.values[self.first] * self.there.values[self.second])

    def _holds(self, ties: tuple[_Tie, ...]) -> Mask:
        holds = [self.pairs.holds(tie.condition) for tie in ties]
        return np.asarray(np.all([np.ones(len(self.pairs), bool), *holds], 0))

    def _limited(self, term: s.Expression, price: float, ties: tuple[_Tie, ...]) -> Iterator[Claim]:
        values = self.pairs.values(term)
        seen = values[self._holds(ties) & (self.met > 0) & ~np.isnan(values)]
        for side in (1, -1) if len(seen) > 2 else ():
            limit, most = cliff(side * seen, np.inf)
            beyond = compare(term, ">" if side > 0 else "<", number(side * limit))
            yield from self._never(*ties, _Tie(beyond, price + prices.INEXACT, most))

    def _never(self, *ties: _Tie) -> Iterator[Claim]:
        """They are expected to meet as often as the pairs that lack one of the ties, at least."""
        groups, holds = self.groups, self._holds(ties)
        price = groups.price + prices.CLASH + sum(tie.price for tie in ties)
        wider = [self._holds(tuple(t for t in ties if t is not tie)) & ~holds for tie in ties]
        if not (holds.any() and all(some.any() for some in wider)) or price > self.vocabulary.most:
            return
        seen, expected = self.met[holds].sum(), min(self.met[some].mean() for some in wider) * holds.sum()
        if not self.vocabulary.is_hopeful(
            (seen <= MOST_BROKEN * expected) * shortfall(seen, 2 * expected), price
        ):
            return
        first, second = self.first[holds[self.pair]], self.second[holds[self.pair]]
        signal = Mix([(1, self.there, first), (1, self.there, second)])
        demand = Demand.of(signal, np.arange(len(first)), self.finer.member[first], -np.inf, 1)
        binders = (
            *groups.scope.binders,
            self.axis.binder,
            s.Each(self.other.name, self.axis.binder.collection),
        )
        conditions = [compare(self.axis.variable, "<", self.other), *(tie.condition for tie in ties)]
        body = s.Implies(self.finer.any(), s.Not(self._second(self.finer.any())))
        most = min(tie.most for tie in ties)
        nature = Nature("clash", is_fitted=most < math.inf)
        yield Claim(s.Rule(s.Scope(binders, all_of(conditions)), body), demand, price, nature, most=most)
