"""From a measure to the rules that the examples keep: its bounds are facts, or are read off a pile-up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.data.instance import Hours
from unwritten.evidence.breaches import NATS_A_CASE, NATS_AN_EQUATION, TOLERANCE, Breaches
from unwritten.evidence.cliffs import Edges
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.values.features import title_of
from unwritten.grammar.values.terms import ZERO, Measure, Term, literal
from unwritten.ground.rows import Floats, Mask
from unwritten.io.titles import CEILINGS, FLOORS, MONEY
from unwritten.rules import syntax as s
from unwritten.rules.build import number
from unwritten.rules.walk import descendants

ROUNDING = 0.002  # amounts that were rounded may miss a limit by this share of it
_MOST_BROKEN = 0.03  # of a rule's cases
_SHARP = 4  # times as many cases just keep a rule as break it
_PLAIN = 6.0  # the price of a value, or its end, against a fact
_TIGHTEST = 3  # of the facts that bound a measure on one side, only so many are weighed
_FEWEST_AT_BOUND = 4  # examples; fewer show only where these plans happened to end
_TIES = 3  # examples that end at just the same value show the limit itself
_ROOM = 3  # otherwise it is a round number within so many of the gaps between the highest values
# That a fact bounds a quantity at all is a coincidence, so it is believed on less than a fitted constant.
_CREDIT, _CREDIT_NATS = 3.0, 3.0


@dataclass(frozen=True, eq=False)
class Candidate:
    measure: Measure
    side: s.Comparator
    bound: Term
    price: float
    slack: Floats  # per case, in the examples; negative in an exception
    hinted: float = 0  # see `Breaches`
    most: float = math.inf
    is_fitted: bool = False
    is_pressed: bool = False  # each example lies on it, so that an objective may hold them there

    @cached_property
    def rule(self) -> s.Rule:
        return self.measure.write(self.side, self.bound.syntax)

    @cached_property
    def calls(self) -> frozenset[str]:
        return frozenset(x.name for x in descendants(self.rule) if isinstance(x, s.Call))

    @cached_property
    def titles(self) -> frozenset[str]:
        return frozenset(x.name for x in descendants(self.rule) if isinstance(x, s.Attribute))

    @cached_property
    def limit(self) -> str:
        """The title of the column that is its bound, if one is."""
        title = title_of(self.bound.syntax)
        return "" if title in MONEY else title

    @cached_property
    def is_titled(self) -> bool:
        """It bounds one row's value, or its end, by a column whose title says that it does."""
        is_named = self.side != "=" and self.limit in (CEILINGS if self.side == "<=" else FLOORS)
        return (
            is_named and self.price <= _PLAIN and not self.measure.is_total and "distance" not in self.calls
        )

    @cached_property
    def rounding(self) -> tuple[frozenset[str], bool]:
        return self.calls & {"floor", "round", "ceil"}, s.Number(10) in descendants(self.rule)

    @cached_property
    def excepted(self) -> Mask:
        return self.slack < -TOLERANCE

    @cached_property
    def is_blurred(self) -> bool:
        """Its exceptions are not much rarer than the cases that keep it by as little."""
        missed = -self.slack[self.excepted]
        near = ~self.excepted & (self.slack <= missed.max(initial=0))
        return bool(_SHARP * len(missed) > near.sum())

    def broken(self, values: Floats, plans: Plans) -> Mask:
        return (_slack(values, self.side, self.bound.at(plans)) < -TOLERANCE) & ~self.excepted

    def breaches(self, values: Floats, plans: Plans, examples: int) -> Breaches:
        plan, case = np.nonzero(self.broken(values, plans))
        change = plan * examples + self.measure.member[case]
        per_case = NATS_AN_EQUATION if self.side == "=" or self.is_pressed else NATS_A_CASE
        return Breaches(
            change, case, per_case, self.hinted, self.most, int(self.excepted.sum()), self.measure.nats
        )


def _slack(values: Floats, side: s.Comparator, bound: Floats) -> Floats:
    return bound - values if side == "<=" else values - bound if side == ">=" else -np.abs(values - bound)


class Reading:
    """A measure on the examples. `trial` has some changes to them, which show how far it moves."""

    def __init__(self, measure: Measure, plans: Plans, trial: Plans) -> None:
        self.measure, self.plans, self.trial = measure, plans, trial
        self.values = np.atleast_2d(measure.at(plans))[0]
        self.has = ~np.isnan(self.values)
        self.is_rounded = not measure.is_timed and bool((self.values[self.has].round(9) % 1).any())

    @cached_property
    def step(self) -> float:
        moves = np.abs(self.measure.at(self.trial) - self.values)
        moves = moves[moves > TOLERANCE]
        return max(float(np.median(moves)) / 2, float(moves.min())) if len(moves) else 0

    def candidates(self) -> Iterator[Candidate]:
        if self.has.sum() < 2:
            return
        fitted = list(self._by_constants()) if self.measure.fitted and self.step else []
        for side in self.measure.sides:
            kept = [found for limit in self.measure.limits if (found := self._by_fact(side, limit))]
            kept.sort(key=lambda x: (x.excepted.any(), float(np.nanmean(x.slack))))
            if side != "=":  # what always meets a limit exactly is an equation, unless it is pressed there
                kept = [
                    x
                    for x in kept
                    if x.is_pressed or "=" not in self.measure.sides or np.nanmax(np.abs(x.slack)) > TOLERANCE
                ]
            clean = [x for x in kept if not x.excepted.any()]
            for found in map(self._hinted, [*clean[:_TIGHTEST], *kept[len(clean) :][-1:]]):
                # A fact that always has one value still says more than that value does.
                same = [
                    x for x in fitted if x.side == side and np.allclose(x.slack, found.slack, equal_nan=True)
                ]
                fitted = [x for x in fitted if x not in same]
                yield (
                    replace(found, hinted=same[0].hinted, most=max(found.most, same[0].most))
                    if same
                    else found
                )
        yield from fitted

    def _by_fact(self, side: s.Comparator, limit: Term) -> Candidate | None:
        bound = np.atleast_2d(limit.at(self.plans))[0]
        slack = _slack(self.values, side, bound)
        cases, broken = np.count_nonzero(~np.isnan(slack)), slack < -TOLERANCE
        price = self.measure.price + limit.price + prices.INEXACT * (side != "=")
        is_near = self.is_rounded and not (np.abs(slack) > ROUNDING * np.abs(bound)).any()
        is_pressed = is_near and self.measure.is_weighted
        if not cases or (is_pressed and side == "="):
            return None
        if broken.any() and self.is_rounded and side != "=" and not (slack < -ROUNDING * bound).any():
            missed = _one_digit(float(np.nanmax(-slack / bound)))
            limit = literal(1 + missed * (1 if side == "<=" else -1)) * limit
            slack = _slack(self.values, side, np.atleast_2d(limit.at(self.plans))[0])
            price += prices.INEXACT
        elif broken.sum() > _MOST_BROKEN * cases:
            return None
        price += prices.EXCEPTED * (slack < -TOLERANCE).any()
        return Candidate(self.measure, side, limit, price, slack, is_pressed=is_pressed)

    def _hinted(self, found: Candidate) -> Candidate:
        """A fact is a limit if the values pile up at it, or if they would break one another's bounds."""
        if found.bound is ZERO or found.side == "=":
            return found
        sign, has = 1 if found.side == "<=" else -1, ~np.isnan(found.slack)
        own, slack = sign * self.values[has], found.slack[has]
        tracking = float(np.searchsorted(np.sort(own + slack), own - TOLERANCE).mean())
        levels, counts = np.unique(np.append(-slack[slack >= -TOLERANCE].round(6), 0), return_counts=True)
        counts[-1] -= 1
        unit = max(self.step, float(np.median(slack)) / 4, 10 * TOLERANCE)
        piled = float(Edges.of(levels, counts[None].astype(float), unit).expected[0, -1])
        return replace(
            found,
            hinted=max(tracking, piled * found.is_pressed),
            most=tracking + _CREDIT * piled + _CREDIT_NATS,
        )

    def _by_constants(self) -> Iterator[Candidate]:
        measure, seen = self.measure, self.values[self.has].round(6)
        middle = float(np.median(seen))
        is_level = self.is_rounded and np.ptp(seen) <= 2 * ROUNDING * abs(middle)
        is_pressed = is_level and measure.is_weighted
        if "=" in measure.fitted and not is_pressed and np.mean(seen != middle) <= _MOST_BROKEN:
            if middle > 0 or not measure.is_gap or measure.may_vanish:
                yield self._fitted("=", middle, NATS_AN_EQUATION * len(seen))
            return
        for side, sign in (("<=", 1), (">=", -1)):
            for limit, expected in self._cliffs(sign * seen) if side in measure.fitted else ():
                if sign * limit > measure.is_count or not (measure.is_gap or measure.is_count):
                    found = self._fitted("<=" if sign > 0 else ">=", sign * limit, expected)
                    yield replace(found, is_pressed=bool(is_pressed))

    def _cliffs(self, seen: Floats) -> Iterator[tuple[float, float]]:
        """The upper limit, and one that has a few exceptions, each with how many would be expected beyond."""
        member = self.measure.member[self.has]
        levels, counts = np.unique(seen, return_counts=True)
        # One change moves a total very little, so its pile-up is sought more widely.
        width = max(self.step, float(seen.std()) / 2 * self.measure.is_total)
        edges = Edges.of(levels, counts[None].astype(float), width)
        is_tried = (edges.beyond[0] <= _MOST_BROKEN * len(seen)) & (counts >= 4 * edges.beyond[0])
        # Exceptions are to a round limit. Otherwise the highest value is likelier to be the limit itself.
        is_tried &= self.measure.is_clock | (levels % 5 == 0) | (np.abs(levels) < 13)
        is_tried &= (levels < levels[-1] - self.step) | (levels[-1] % 5 > 0)
        for at in {len(levels) - 1, len(levels) - 1 - int((edges.bits[0] * is_tried)[::-1].argmax())}:
            kept = seen <= levels[at]
            near = kept & (seen > levels[at] - width + TOLERANCE)
            examples, everyone = len(np.unique(member[near])), len(np.unique(member))
            if examples >= min(_FEWEST_AT_BOUND, everyone):
                highest = np.full(member.max() + 1, -np.inf)
                np.maximum.at(highest, member[kept], seen[kept])
                # Many rows at just one value are as telling as that many examples.
                witnesses = max(examples, counts[at] / 4)
                # Between a least amount and 0 there may be room for only a part of a step.
                room = min(1, -levels[at] / self.step) if levels[at] < 0 and self.measure.is_gap else 1
                expected = min(room * float(edges.expected[0, at]), NATS_A_CASE * witnesses)
                tops = highest[np.isfinite(highest)] if everyone >= _FEWEST_AT_BOUND else seen[kept]
                yield self._limit(np.sort(tops)[-8:]), expected

    def _limit(self, top: Floats) -> float:
        """The highest value if several examples reach just that, or else a round number a little above."""
        highest = float(top[-1])
        is_tied = len(top) < _TIES or top[-_TIES] == highest
        room = 0 if is_tied else _ROOM * float(np.diff(top).mean())
        clock = (1, 0.5, 0.25)
        for unit in (
            clock if self.measure.is_clock else (m * 10.0**n for n in range(8, -7, -1) for m in (5, 1))
        ):
            limit = math.ceil((highest - 1e-9) / unit) * unit
            is_dust = self.is_rounded and _digits(limit) <= 4 and limit <= highest + ROUNDING * abs(highest)
            if limit <= highest + room + 1e-9 or is_dust:
                return limit
        return highest

    def _fitted(self, side: s.Comparator, limit: float, expected: float) -> Candidate:
        measure = self.measure
        bound = _constant(limit, measure)
        slack = _slack(self.values, side, bound.at(self.plans))
        price = measure.price + prices.INEXACT * (side != "=") + (2 if measure.is_clock else _digits(limit))
        price += prices.EXCEPTED * (slack < -TOLERANCE).any()
        return Candidate(measure, side, bound, price, slack, expected, expected, is_fitted=True)


def _one_digit(share: float) -> float:
    unit = 10.0 ** math.floor(math.log10(share))
    return math.ceil(share / unit) * unit


def _digits(limit: float) -> float:
    """The price of a constant."""
    return 0 if not limit else 2 * len(f"{abs(limit):.6e}".partition("e")[0].replace(".", "").rstrip("0"))


def _constant(value: float, measure: Measure) -> Term:
    """Times are whole minutes, so twenty minutes are written `20 / 60`."""
    if measure.is_clock:
        value = round(value * 3600) / 3600
        return Term.known(s.Text(str(Hours(value))), np.full(1, value))
    if measure.is_timed and abs(value - round(value, 3)) > 1e-9:
        for minutes in (n for n in (60, 1440) if abs(value * n - round(value * n)) < 1e-3):
            return literal(round(value * minutes)).over(minutes)
    return Term.known(number(value + 0.0), np.full(1, value))
