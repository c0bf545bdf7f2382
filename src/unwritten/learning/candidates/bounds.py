"""Bounds on a measured quantity: read off its values, or taken from the facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from unwritten.data.constants import constant
from unwritten.ground.rows import TOLERANCE, Floats, Ints
from unwritten.learning.candidates.candidate import (
    FEWEST_CLEAN,
    MOST_BROKEN,
    RECURRING,
    Candidate,
    Standing,
    Trait,
    candidates_of,
    choice,
    steps,
)
from unwritten.learning.candidates.limits import own_limits, size_terms
from unwritten.learning.candidates.schema import Axis, Schema
from unwritten.learning.candidates.wording import bounded_rule
from unwritten.learning.sample import Measure
from unwritten.rules import syntax as s
from unwritten.rules.build import number
from unwritten.rules.walk import names

# A constant is tried with violations only if they are this rare beside the values that just keep it.
_CLIFF = 0.12
# Any person's highest value so far looks like a limit, worth about this many bits.
_PRICE_OF_ENTRY = 2.5
_MOST_OWNERS = 200


@dataclass(frozen=True)
class Filter:
    """A condition that picks some cases, such as the weekend days."""

    test: s.Expression
    axes: frozenset[int]
    price: float
    only_bans: bool = False  # it is tried only with "never"
    traits: Trait = Trait.NONE


@dataclass(frozen=True)
class _Bound:
    term: s.Expression
    values: Floats | float  # per row of the measure
    price: float


_Interval = tuple[_Bound | None, _Bound | None]


class Bounds:
    """The candidates that bound one measure. With `strict`, only "exactly" and "at most one" are tried."""

    def __init__(
        self,
        schema: Schema,
        measure: Measure,
        price: float,
        family: str,
        *,
        basic: bool = False,
        strict: bool = False,
    ) -> None:
        self.schema, self.measure, self.price, self.family = schema, measure, price, family
        self.basic, self.strict = basic, strict
        self.lowest = np.where(measure.present, measure.values, np.inf).min(1)
        self.highest = np.where(measure.present, measure.values, -np.inf).max(1)
        matrix, offset = measure.rows.forms.matrix, measure.rows.forms.offset
        self.step = steps(matrix)
        self.floor, self.ceiling = offset + matrix.minimum(0).sum(1), offset + matrix.maximum(0).sum(1)
        if any(len(gates.low) == 0 for gates in measure.rows.gates):  # columns that are not 0 or 1
            self.ceiling += np.inf
        self.is_count = bool((self.step <= 1).all())

    def candidates(
        self, filters: Sequence[Filter] = (), limits: Sequence[s.Expression] = ()
    ) -> Iterator[Candidate]:
        """`limits` are facts that may be bounds. A filter, or a pair, counts only if it tightens a bound."""
        if not len(self.step):
            return
        masks = {f: self.measure.facts(f.test) == 1 for f in filters}
        pairs = [
            p
            for p in combinations(filters, 2)
            if p[0].axes.isdisjoint(p[1].axes) and not (p[0].only_bans and p[1].only_bans)
        ]
        facts = [_Bound(limit, self.measure.facts(limit), choice(len(limits))) for limit in limits]
        seen: dict[tuple[Filter, ...], set[tuple[object, ...]]] = {}
        ranges: dict[tuple[Filter, ...], tuple[float, float]] = {}
        for chosen in [(), *((f,) for f in filters), *pairs]:
            rows = np.flatnonzero(np.all([np.ones(len(self.step), bool), *(masks[f] for f in chosen)], 0))
            parents = [p for n in range(len(chosen)) for p in combinations(chosen, n) if p in ranges]
            if not len(rows) or (chosen and len(rows) == len(self.step)):
                continue
            ranges[chosen] = self.lowest[rows].min(), self.highest[rows].max()
            known = (
                max((ranges[p][0] for p in parents), default=-np.inf),
                min((ranges[p][1] for p in parents), default=np.inf),
            )
            inherited = set[tuple[object, ...]]().union(*(seen[p] for p in parents))
            seen[chosen] = set()
            for low, high in self._intervals(rows, chosen, facts, ranges[chosen], known):
                if (key := (low and low.term, high and high.term)) not in inherited | seen[chosen]:
                    found = list(self._candidates(rows, chosen, low, high))
                    # A bound that is broken here may still be kept under a narrower filter.
                    seen[chosen] |= {key} if any(not c.broken.any() for c in found[:1]) else set()
                    yield from found

    def _intervals(
        self,
        rows: Ints,
        chosen: tuple[Filter, ...],
        facts: list[_Bound],
        own: tuple[float, float],
        known: tuple[float, float],
    ) -> Iterator[_Interval]:
        if chosen and (self.floor[rows] == 0).all() and self._is_ban(rows, chosen, own[1]):
            # A ban is proposed once: on the measure that has just the axes which the filters speak of.
            spoken = {name for f in chosen for name in names(f.test)}
            if known[1] > 0 and all(
                b.variable in spoken for b in self.measure.scope.binders if isinstance(b, s.Each)
            ):
                yield None, _constant(0)
            if own[1] == 0:
                return
        if any(f.only_bans for f in chosen):
            return
        stated = list(self._from_facts(rows, facts)) if len(chosen) < 2 and not self.strict else []
        yield from stated
        sized = list(self._from_sizes(rows)) if len(chosen) < 2 else []
        yield from sized
        if any(low and high for low, high in sized):
            return
        for lower, upper in [own, *self._trimmed(rows, own, chosen)]:
            binds_below = lower > known[0] and (self.floor[rows] < lower).any()
            binds_above = upper < known[1] and (self.ceiling[rows] > upper).any()
            binds_below &= not any(b and self._is_alike(b, lower, rows, -1) for b, _ in stated)
            binds_above &= not any(b and self._is_alike(b, upper, rows, 1) for _, b in stated)
            if lower == upper and (binds_below or binds_above) and (self.floor[rows] < lower).any():
                yield _constant(lower), _constant(upper)
                continue
            is_narrow = upper - lower <= 2 * self.step[rows].max() and not self.strict
            is_inside = (self.floor[rows] < lower).any() and (self.ceiling[rows] > upper).any()
            if is_narrow and is_inside and (binds_below or binds_above) and not stated:
                yield _constant(lower), _constant(upper)
            if binds_below and not self.strict:
                yield _constant(lower), None
            if binds_above and (not self.strict or upper == 1) and (upper or not (chosen or own[1])):
                yield None, _constant(upper)
        if not self.strict and all(f.axes.isdisjoint(a.index for a in self._owners) for f in chosen):
            yield from self._from_owners(rows)

    def _is_ban(self, rows: Ints, chosen: tuple[Filter, ...], highest: float) -> bool:
        """Nothing is decided under these filters, or far less than elsewhere."""
        if highest == 0:
            return True
        return bool(self._values(rows).mean() <= 2 * _CLIFF * self._mean) and not all(
            isinstance(f.test, s.Compare)
            and isinstance(f.test.operands[0], s.Name)
            and isinstance(f.test.operands[1], s.Constant)
            for f in chosen
        )

    @cached_property
    def _mean(self) -> float:
        return float(self.measure.values[self.measure.present].mean())

    def _values(self, rows: Ints) -> Floats:
        values: Floats = self.measure.values[rows][self.measure.present[rows]]
        return values

    def _is_alike(self, bound: _Bound, value: float, rows: Ints, side: int) -> bool:
        """A fact says much the same as this constant, and will still be right when the facts change."""
        beyond = side * (np.asarray(bound.values)[rows] - value)
        return bool(((beyond >= 0) & (beyond < self.step[rows].max())).all())

    def _trimmed(
        self, rows: Ints, own: tuple[float, float], chosen: tuple[Filter, ...]
    ) -> Iterator[tuple[float, float]]:
        """Tighter ranges that only noise, or rare exceptions, leave."""
        if own[0] == own[1]:
            return
        values, counts = np.unique(self._values(rows), return_counts=True)
        step = self.step[rows].max()
        inside = np.concatenate([[0], np.cumsum(counts)])
        at_top = inside[1:] - inside[np.searchsorted(values, values - step + TOLERANCE)]
        at_bottom = inside[np.searchsorted(values, values + step - TOLERANCE)] - inside[:-1]
        upper = values[np.argmax(inside[-1] - inside[1:] <= _CLIFF * at_top)]
        lower = values[::-1][np.argmax((inside[:-1] <= _CLIFF * at_bottom)[::-1])]
        if lower <= upper and (lower, upper) != own:
            yield lower, upper
        sample = self.schema.sample
        if self.basic and len(chosen) < 2 and len(sample) >= 4:
            example = sample.batch.example[self.measure.member[rows]].ravel()
            most, least = np.full(len(sample) + 1, -np.inf), np.full(len(sample) + 1, np.inf)
            np.maximum.at(most, example, self.measure.values[rows].ravel())
            np.minimum.at(least, example, self.measure.values[rows].ravel())
            upper = np.quantile(most[:-1], FEWEST_CLEAN, method="higher")
            lower = np.quantile(least[:-1], 1 - FEWEST_CLEAN, method="lower")
            if (
                np.isfinite([lower, upper]).all()
                and (lower, upper) != own
                and (lower == upper or upper == 1 > lower)
            ):
                yield lower, upper

    def _from_facts(self, rows: Ints, facts: list[_Bound]) -> Iterator[_Interval]:
        for bound in facts:
            gaps = (self.measure.values[rows] - np.asarray(bound.values)[rows, None])[
                self.measure.present[rows]
            ]
            above, below = np.sum(gaps > TOLERANCE), np.sum(gaps < -TOLERANCE)
            near = np.abs(gaps) < self.step[rows].max()
            if near.sum() < 2:
                continue
            if above + below <= MOST_BROKEN * np.sum(gaps == 0):
                yield bound, bound
            if below and above <= MOST_BROKEN * np.sum(near & (gaps <= 0)):
                yield None, bound
            if above and below <= MOST_BROKEN * np.sum(near & (gaps >= 0)):
                yield bound, None

    def _from_sizes(self, rows: Ints) -> Iterator[_Interval]:
        """Bounds that differ between instances exactly as an expression of their sizes does."""
        if not self.schema.sample.sizes_vary:
            return
        members, which = np.unique(self.measure.member[rows], return_inverse=True)
        least, most = np.full(len(members), np.inf), np.full(len(members), -np.inf)
        np.minimum.at(least, which, self.lowest[rows])
        np.maximum.at(most, which, self.highest[rows])
        found: list[_Bound | None] = []
        for extreme, natural in ((least, self.floor), (most, self.ceiling)):
            fits = np.ptp(extreme) > 0 and (extreme[which] != natural[rows]).any()
            terms = size_terms(self.schema) if fits else []
            term = next(
                (
                    t
                    for t in terms
                    if (self.schema.sample.facts(s.Scope(), t).values[members] == extreme).all()
                ),
                None,
            )
            found.append(_Bound(term, self.measure.facts(term), choice(len(terms)) / 2) if term else None)
        if found[0] and found[1] and found[0].term == found[1].term:
            yield found[0], found[1]
        elif not self.strict:
            yield from ((low, high) for low, high in ((found[0], None), (None, found[1])) if low or high)

    @cached_property
    def _owners(self) -> list[Axis]:
        """The axes whose objects may each have a limit of their own."""
        if len(self.schema.sample) < RECURRING:
            return []
        return [axis for axis in self.schema.people if axis.binder in self.measure.scope.binders]

    def _from_owners(self, rows: Ints) -> Iterator[_Interval]:
        for axis in self._owners:
            labels = self.measure.facts(axis.variable)
            owners, which = np.unique(labels[rows], return_inverse=True)
            for side in (1, -1) if len(owners) <= _MOST_OWNERS else ():
                values = np.where(self.measure.present[rows], side * self.measure.values[rows], np.nan)
                limit = side * own_limits(values, which)
                listed = ~np.isnan(limit)
                if not listed.any():
                    continue
                kind = axis.objects.labels.kind
                people = [constant(self.schema.stack.decode(owner, kind)) for owner in owners[listed]]
                term = s.Lookup(tuple(zip(people, map(number, limit[listed]), strict=True)), axis.variable)
                per_row = np.full(len(labels), np.nan)
                per_row[rows] = limit[which]
                bound = _Bound(term, per_row, 2 + _PRICE_OF_ENTRY * len(people))
                yield (None, bound) if side > 0 else (bound, None)

    def _candidates(
        self, rows: Ints, chosen: tuple[Filter, ...], low: _Bound | None, high: _Bound | None
    ) -> Iterator[Candidate]:
        zeros = np.zeros(len(self.step))
        lows, highs = (
            (zeros + (low.values if low else -np.inf))[rows],
            (zeros + (high.values if high else np.inf))[rows],
        )
        binding = (self.floor[rows] < lows) | (self.ceiling[rows] > highs)
        binding &= ~np.isnan(lows) & ~np.isnan(highs)
        measure = self.measure
        part = Standing.of(
            self.schema, measure.rows, measure.values, rows[binding], lows[binding], highs[binding], self.step
        )
        exact = bool(low and high and low.term == high.term)
        traits = Trait.BASIC if self.basic and len(chosen) < 2 else Trait.NONE
        if (self.basic or self.strict) and self.is_count and (exact or (low is None and (highs == 1).all())):
            traits |= Trait.STRUCTURAL
        elif any(bound and isinstance(bound.term, s.Number | s.Lookup) for bound in (low, high)):
            traits |= Trait.FITTED
        for f in chosen:
            traits |= f.traits
        price = (
            self.price
            + sum(f.price for f in chosen)
            + max(b.price for b in (low, high) if b)
            + (not exact and not (highs <= 1).all())
        )
        if (
            any(b and isinstance(b.term, s.Attribute) for b in (low, high))
            and (touched := part.near.any(1)).any()
        ):
            # An unrelated fact would hardly lie within one step of the extreme, the less so the larger it is.
            reach = np.abs(part.low if low else part.high) / np.maximum(self.step[part.kept], TOLERANCE)
            steps_out = int(np.median(reach[touched]))
            price -= choice(steps_out) + (steps_out >= 4) * min(len(np.unique(reach[touched])), 4)
        least, most = (bound.term if bound else None for bound in (low, high))
        rule = bounded_rule(measure.scope, [f.test for f in chosen], measure.quantity, least, most)
        found = candidates_of(self.schema, [rule], [part], price, self.family, traits)
        return (replace(c, stem=(measure.scope, measure.quantity), stem_price=self.price) for c in found)


def _constant(value: float) -> _Bound:
    """Only the observed extreme is tried, so its size costs nothing. None and one are likelier beforehand."""
    return _Bound(number(value), value, 0 if value in (0, 1) else 1.5)
