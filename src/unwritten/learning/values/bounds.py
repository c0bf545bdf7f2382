"""From a measure to the rules that the examples keep: its bounds are facts, or are read off a pile-up."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unwritten.data.instance import Hours
from unwritten.evidence.breaches import NATS_A_CASE, NATS_AN_EQUATION, TOLERANCE, Breaches
from unwritten.evidence.cliffs import Edges
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.values.terms import Measure, Term
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules import syntax as s
from unwritten.rules.build import number

_MOST_BROKEN = 0.01  # of a rule's cases
_ROUNDING = 0.002  # amounts that were rounded may miss a limit by this share of it
_TIGHTEST = 3  # of the facts that bound a measure on one side, only so many are weighed
_FEWEST_AT_BOUND = 4  # examples; fewer show only where these plans happened to end
_TIES = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    measure: Measure
    side: s.Comparator
    bound: Term
    price: float
    excepted: Mask  # per case
    most: float = math.inf  # see `Breaches`
    tracking: float = 0

    @cached_property
    def rule(self) -> s.Rule:
        return self.measure.write(self.side, self.bound.syntax)

    def breaches(self, values: Floats, plans: Plans, examples: int) -> Breaches:
        broken = (_slack(values, self.side, self.bound.at(plans)) < -TOLERANCE) & ~self.excepted
        per_case = NATS_AN_EQUATION if self.side == "=" else NATS_A_CASE
        plan, case = np.nonzero(broken)
        change = plan * examples + self.measure.member[case]
        return Breaches(change, case, per_case, self.most, int(self.excepted.sum()), self.tracking)


def _slack(values: Floats, side: s.Comparator, bound: Floats) -> Floats:
    return bound - values if side == "<=" else values - bound if side == ">=" else -np.abs(values - bound)


def candidates(measure: Measure, plans: Plans, trial: Plans) -> Iterator[Candidate]:
    """`plans` are the examples, and `trial` some changes to them, which show how far the measure moves."""
    values = np.atleast_2d(measure.at(plans))[0]
    if np.count_nonzero(~np.isnan(values)) < 2:
        return
    for side in measure.sides:
        kept = [found for limit in measure.limits if (found := _by_fact(measure, values, side, limit, plans))]
        yield from (candidate for _, candidate in sorted(kept, key=lambda pair: pair[0])[:_TIGHTEST])
    if measure.fitted:
        yield from _by_constant(measure, values, trial)


def _by_fact(
    measure: Measure, values: Floats, side: s.Comparator, limit: Term, plans: Plans
) -> tuple[float, Candidate] | None:
    """With its median slack."""
    bound = np.atleast_2d(limit.at(plans))[0]
    slack = _slack(values, side, bound)
    cases, broken = np.count_nonzero(~np.isnan(slack)), slack < -TOLERANCE
    price = measure.price + limit.price + prices.INEXACT * (side != "=")
    if broken.any() and not broken.sum() <= _MOST_BROKEN * cases:
        is_rounded = (
            side != "=" and (np.nan_to_num(values) % 1).any() and not (slack < -_ROUNDING * bound).any()
        )
        if not is_rounded or measure.is_timed:
            return None
        factor = 1 + _ROUNDING * (1 if side == "<=" else -1)
        limit = Term.known(number(factor), np.full(1, factor)) * limit
        price, broken = price + prices.OFFSET, np.zeros_like(broken)
    if not cases:
        return None
    own, bounds = (
        (1 - 2 * (side == ">=")) * np.broadcast_to(x, slack.shape)[~np.isnan(slack)] for x in (values, bound)
    )
    tracking = float(np.searchsorted(np.sort(bounds), own - TOLERANCE).sum() / cases)
    price += prices.EXCEPTED * broken.any()
    return float(np.nanmedian(slack)), Candidate(measure, side, limit, price, broken, tracking=tracking)


def _by_constant(measure: Measure, values: Floats, trial: Plans) -> Iterator[Candidate]:
    has = ~np.isnan(values)
    seen, member, none = values[has].round(6), measure.member[has], np.zeros(len(values), bool)
    if len(np.unique(member)) < _FEWEST_AT_BOUND:
        return
    moves = np.abs(measure.at(trial) - values)
    moves = moves[moves > TOLERANCE]
    if not len(moves):
        return
    unit = max(float(np.median(moves)) / 2, float(moves.min()))
    if "=" in measure.fitted and not np.ptp(seen) and (seen[0] > 0 or not measure.is_gap):
        most = NATS_AN_EQUATION * len(seen)
        yield Candidate(
            measure, "=", _constant(seen[0], measure), measure.price + _digits(seen[0]), none, most
        )
        return
    for side, sign in (("<=", 1), (">=", -1)):
        if side in measure.fitted:
            levels, counts = np.unique(sign * seen, return_counts=True)
            examples = len(np.unique(member[sign * seen > levels[-1] - unit + TOLERANCE]))
            if examples >= _FEWEST_AT_BOUND:
                expected = float(Edges.of(levels, counts[None].astype(float), unit).expected[0, -1])
                limit = sign * _limit(sign * seen, member, measure)
                if measure.is_gap and limit <= 0:
                    continue
                price = measure.price + prices.INEXACT + _digits(limit)
                yield Candidate(
                    measure,
                    side,
                    _constant(limit, measure),
                    price,
                    none,
                    min(expected, NATS_A_CASE * examples),
                )


def _limit(values: Floats, member: Ints, measure: Measure) -> float:
    """The highest value if several examples reach just that, or else a round number a little above."""
    highest = np.full(member.max() + 1, -np.inf)
    np.maximum.at(highest, member, values)
    top = np.sort(highest[np.isfinite(highest)])[-8:]
    room = 0 if top[-_TIES] == top[-1] else 4 * float(np.diff(top).mean())
    if (values % 1).any() and not measure.is_timed:
        room = max(room, _ROUNDING * abs(top[-1]))
    if not room:
        return float(top[-1])
    units = (1, 0.5, 0.25) if measure.is_clock else (m * 10.0**n for n in range(8, -7, -1) for m in (5, 1))
    rounded = (math.ceil(top[-1] / unit - 1e-9) * unit for unit in units)
    return next((limit for limit in rounded if limit <= top[-1] + room), float(top[-1] + room))


def _digits(limit: float) -> float:
    """The price of a constant."""
    return 0 if not limit else 2 * len(f"{abs(limit):.6e}".partition("e")[0].replace(".", "").rstrip("0"))


def _constant(value: float, measure: Measure) -> Term:
    syntax: s.Expression = s.Text(str(Hours(value))) if measure.is_clock else number(value + 0.0)
    minutes = next((n for n in (60, 1440) if abs(value * n - round(value * n)) < 1e-3), None)
    if (
        minutes
        and measure.is_timed
        and not measure.is_clock
        and abs(value * 1000 - round(value * 1000)) > 1e-6
    ):
        syntax, value = (
            s.Arithmetic("/", number(round(value * minutes)), number(minutes)),
            round(value * minutes) / minutes,
        )
    return Term.known(syntax, np.full(1, value))
