"""Linear rules: how they read, and the round limits that the rows allow them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from unwritten.ground.rows import TOLERANCE, Floats, Mask
from unwritten.learning.codes import log_binomial
from unwritten.learning.tables.evidence import Evidence
from unwritten.learning.tables.numerals import numeral_bits, roundest
from unwritten.learning.tables.table import FEW_VALUES
from unwritten.rules.build import compare, number, plus
from unwritten.rules.syntax import Arithmetic, Compare, Decision, Expression, Name

Terms = tuple[tuple[int, float], ...]  # columns, ascending, with their coefficients

_SPACINGS = 4  # how many gaps between the outermost valid values show how far the next may lie
_PILE = 0.02  # of the rows


def total(terms: Terms, values: Floats) -> Floats:
    """It is unknown only where one of its own columns is."""
    return sum((weight * values[:, column] for column, weight in terms), np.zeros(len(values)))


def ones(columns: Sequence[int]) -> Terms:
    return tuple((column, 1.0) for column in columns)


@dataclass(frozen=True)
class Linear:
    """`low <= sum of terms <= high`."""

    terms: Terms
    low: float = -math.inf
    high: float = math.inf

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(column for column, _ in self.terms)

    @property
    def is_total(self) -> bool:
        return len({weight for _, weight in self.terms}) == 1

    def quantity(self, values: Floats) -> Floats:
        return total(self.terms, values)

    def rejects(self, values: Floats) -> Mask:
        quantity = self.quantity(values)
        return (quantity > self.high + TOLERANCE) | (quantity < self.low - TOLERANCE)

    def price(self, width: int) -> float:
        plain = self.is_total and abs(self.terms[0][1]) == 1
        coefficients = 0 if plain else sum(numeral_bits(weight) for _, weight in self.terms)
        return 2 + subset_bits(self.columns, width) + coefficients + _limit_bits(self)

    def expression(self, decisions: Sequence[Decision]) -> Expression:
        """Without negative coefficients where there is a second side to move them to."""
        left = tuple(term for term in self.terms if term[1] > 0)
        right = tuple((column, -weight) for column, weight in self.terms if weight < 0)
        limit = self.high if self.high < math.inf else self.low
        if not left or (right and (len(left), limit < 0) > (len(right), limit > 0)):
            flipped = tuple((column, -weight) for column, weight in self.terms)
            return Linear(flipped, -self.high, -self.low).expression(decisions)
        if -math.inf < self.low < self.high < math.inf:
            middle = reduce(
                lambda sum_, term: Arithmetic("-", sum_, _sum((term,), decisions)),
                right,
                _sum(left, decisions),
            )
            return Compare((number(self.low), middle, number(self.high)), ("<=", "<="))
        other = plus(_sum(right, decisions), limit) if right else number(limit)
        return compare(
            _sum(left, decisions),
            "=" if self.low == self.high else "<=" if self.high < math.inf else ">=",
            other,
        )


@dataclass(frozen=True)
class Ratio:
    """`low * base <= part <= high * base`, where the base is a sum of columns."""

    part: int
    base: tuple[int, ...]
    low: float = -math.inf
    high: float = math.inf

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(sorted((self.part, *self.base)))

    def quantity(self, values: Floats) -> Floats:
        base = total(ones(self.base), values)
        return values[:, self.part] / np.where(base > 0, base, np.nan)

    def rejects(self, values: Floats) -> Mask:
        part, base = values[:, self.part], total(ones(self.base), values)
        broken = np.zeros(len(values), bool)
        for sign, limit in ((1, self.high), (-1, self.low)):
            if math.isfinite(limit):
                broken |= sign * (part - limit * base) > TOLERANCE
        return broken

    def price(self, width: int) -> float:
        return 2 + math.log2(width) + subset_bits(self.base, width) + _limit_bits(self)

    def expression(self, decisions: Sequence[Decision]) -> Expression:
        part, base = Name(decisions[self.part].name), _sum(ones(self.base), decisions)
        if self.high == math.inf:
            return compare(part, ">=", _times(self.low, base))
        if self.low == -math.inf:
            return compare(part, "<=", _times(self.high, base))
        return Compare((_times(self.low, base), part, _times(self.high, base)), ("<=", "<="))


def _times(factor: float, term: Expression) -> Expression:
    return term if factor == 1 else Arithmetic("*", number(factor), term)


def _sum(terms: Terms, decisions: Sequence[Decision]) -> Expression:
    return _added([_times(weight, Name(decisions[column].name)) for column, weight in terms])


def _added(parts: list[Expression]) -> Expression:
    if len(parts) > 50:  # the language allows 100 levels, and each sign is one
        return Arithmetic("+", _added(parts[: len(parts) // 2]), _added(parts[len(parts) // 2 :]))
    return reduce(lambda first, second: Arithmetic("+", first, second), parts)


def subset_bits(columns: Sequence[int], width: int) -> float:
    """People put the parts of a total side by side, so a run of columns is cheap to name."""
    anyhow = log_binomial(width, len(columns))
    is_run = columns[-1] - columns[0] + 1 == len(columns)
    return 1 + math.log2(width) + (min(anyhow, math.log2(width)) if is_run else anyhow)


def _limit_bits(rule: Linear | Ratio) -> float:
    return sum(numeral_bits(limit) for limit in {rule.low, rule.high} if math.isfinite(limit))


def leeway(valid: Floats) -> float:
    """How far above the highest of these values the next may well be: twice their spacing up there.

    In a sparse tail, a few equal values are copies of one. Many have piled up against a limit.
    """
    levels, copies = np.unique(valid.round(9), return_counts=True)
    room = 2 * _spacing(np.sort(valid))
    if len(levels) > FEW_VALUES and copies[-1] <= _PILE * len(valid):
        room = max(room, 2 * _spacing(levels) - 3 * float(np.median(np.diff(levels))))
    return room


def _spacing(ascending: Floats) -> float:
    top = ascending[-1 - _SPACINGS :]
    return float(top[-1] - top[0]) / max(len(top) - 1, 1)


def upper_limit(quantity: Floats, rest: Evidence) -> tuple[float, float]:
    """The round limit that saves most, and about what it saves. It is infinite if none saves anything."""
    valid, others = rest.sides(quantity)
    cut = rest.best_cut(valid, others)
    if cut.gain <= 0:
        return math.inf, 0
    room = 0.9 * (cut.outside - cut.inside)
    if rest.shuffled:  # shuffled rows are not known to be invalid, so they do not say where the limit is
        room = max(room, leeway(valid[valid <= cut.inside]))
    limit = roundest(cut.inside, cut.inside + room)
    return limit, float(rest.gain(*(np.count_nonzero(side > limit + TOLERANCE) for side in (valid, others))))


def limited(rule: Linear | Ratio, rest: Evidence) -> Linear | Ratio:
    """The rule with each of the two limits that pays for its digits."""
    quantity = rule.quantity(rest.values)
    (low, below), (high, above) = upper_limit(-quantity, rest), upper_limit(quantity, rest)
    return replace(
        rule,
        low=-low if below > 0 and (below > above or below > numeral_bits(low)) else -math.inf,
        high=high if above > 0 and (above >= below or above > numeral_bits(high)) else math.inf,
    )
