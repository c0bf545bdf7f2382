"""Description length: the bits that a vector's cells take to send, and what a formula saves of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.codes import log_binomial
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import evaluate, slack
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Table, Vector
from unwritten.sheets.terms import Own, Term, lagged

# On top of its own price, so that chance gives a formula to at most one vector in 2 ** MARGIN.
MARGIN = 7.0
HINT = 6.0  # a title that names the operation makes it 64 times as likely
_MOST_BITS = 30.0  # of one number; more digits prove nothing further
_TEXT_BITS = 10.0  # of a text that has not been seen in its vector
_EXCEPTION_BITS = 2.0


def literal(value: float) -> float:
    """A number on its own: its digits without the zeros at either end, and where the point goes."""
    digits = Decimal(f"{abs(value):.13g}").normalize().as_tuple().digits
    return min(_MOST_BITS, 3 + math.log2(max(1, int("".join(map(str, digits))))))


@dataclass
class Evidence:
    """Fits terms to vectors. It keeps each vector's bits, which every candidate for it needs."""

    tables: Sequence[Table]
    _bits: dict[Vector, Floats] = field(default_factory=dict)

    def bits(self, vector: Vector) -> Floats:
        """Per record, sent in order: as a repeat of an earlier value or afresh, whichever is shorter."""
        if vector not in self._bits:
            values = vector.values[vector.filled]
            order = np.argsort(values, kind="stable")
            seen = np.empty(len(values))
            seen[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
            repeat = np.where(seen > 0, np.log2((np.arange(len(values)) + 1) / np.maximum(seen, 1)), np.inf)
            self._bits[vector] = np.zeros(len(vector.values))
            self._bits[vector][vector.filled] = np.minimum(repeat, _afresh(vector, values))
            if not vector.table.is_main and len(vector.table) > 1:
                self._bits[vector] = np.minimum(self._bits[vector], self._the_other_way(vector))
        return self._bits[vector]

    def _the_other_way(self, vector: Vector) -> Floats:
        """The bits of the same cells in the likelier reading of their region, where it has them."""
        table, bits = vector.table, np.full(len(vector.values), np.inf)
        for main in (t for t in self.tables if t.is_main and (t.page, t.area) == (table.page, table.area)):
            for record in np.flatnonzero(main.lines == vector.position).tolist():
                crossing = (main.at(line) for line in table.lines.tolist())
                bits[:] = [self.bits(other)[record] if other else np.inf for other in crossing]
        return bits

    def fit(self, target: Vector, term: Term, price: float) -> Formula | None:
        """The term as the formula of the whole vector, if it pays for itself."""
        asked = target.filled.copy()
        asked[0] &= not lagged(term)
        for vector in lagged(term):  # a date above a number, say
            asked[1:] &= (vector.filled | vector.empty)[:-1]
        count = int(asked.sum())
        # Two columns often agree in most rows with no formula between them: ordered and delivered, say.
        allowed = (
            min(count // 8, 1 + count // 50) if isinstance(term, Own) else min(count // 4, 2 + count // 12)
        )
        digits = target.digits
        if target.step and target.decimals == 0:
            digits = None  # last year plus any fraction rounds to this year
        found = best_fit(target, term, price, asked, self.bits(target), digits, allowed)
        return found if found and found.gain > 0 else None


def _afresh(vector: Vector, values: Floats) -> Floats:
    """The first number on its own, and each of the others as one of the steps that their spread covers."""
    if vector.content >= Content.TEXT or not len(values):
        return np.full(len(values), _TEXT_BITS)
    digits = vector.digits
    if digits is None or len(values) < 3:
        return np.array([literal(value) for value in values[:3]] + [_MOST_BITS] * (len(values) - 3))
    deviations = np.sort(np.abs(values - np.median(values)))
    spread = 4 * deviations[: len(values) - len(values) // 5].mean() * 1.25  # of a uniform law, by its middle
    steps = np.abs(np.diff(values))
    spread = min(spread, 4 * steps.mean()) or 2 * steps.mean()
    # A value far from both the middle and the one before costs more, as do the few that are not 0.
    leaps = 4 * np.minimum(np.abs(values - np.median(values)), np.append(0, steps))
    bits: Floats = np.log2(2 + np.maximum(spread, leaps) * 10.0**digits).clip(max=_MOST_BITS)
    bits[0] = max(bits[0], literal(values[0]))
    return bits


def fit_cell(target: Vector, record: int, term: Term, price: float) -> Formula | None:
    """The term as the formula of one cell, whether or not it pays for itself."""
    asked = np.arange(len(target.values)) == record
    value = float(target.values[record])
    digits = max(0, -int(Decimal(f"{value:.13g}").normalize().as_tuple().exponent))
    return best_fit(target, term, price, asked, asked * literal(value), digits if digits < 7 else None, 0)


def best_fit(
    target: Vector, term: Term, price: float, asked: Mask, bits: Floats, digits: int | None, allowed: int
) -> Formula | None:
    """Exactly, after rounding, or as nearly as rounded inputs allow: whichever leaves least to send."""
    count = len(target.values)
    expected = evaluate(term, count)
    errors, least = np.abs(expected - target.values), target.dust
    fits: list[Formula] = []

    def attempt(room: Floats | float, extra: float, saved: Floats, **how: int | None) -> bool:
        holds = asked & (errors <= room + least)
        missed: Ints = np.flatnonzero(asked & ~holds)
        if len(missed) > allowed or not holds.any() or bits[missed].sum() > 0.6 * bits[holds].sum():
            return False
        extra += log_binomial(int(asked.sum()), len(missed)) + _EXCEPTION_BITS * len(missed)
        # Where the term is an error and the cell is 0, an IFERROR was at work.
        missed = missed[~(np.isnan(expected[missed]) & (target.values[missed] == 0))]
        precision = float(np.max(np.broadcast_to(room, count)[holds]))
        is_loose = bool(how.get("loose"))
        records = np.flatnonzero(holds)
        fits.append(
            Formula(
                target,
                term,
                records,
                missed,
                expected,
                saved,
                price + extra,
                precision,
                how.get("digits"),
                is_loose,
            )
        )
        return not len(missed)

    done = attempt(0, 0, bits)
    if not done and digits is not None and target.content is Content.NUMBER:
        # A figure such as 12.5 is likelier to have been rounded to cents than to tenths.
        for places in dict.fromkeys([max(digits, 2), max(digits, 0), digits]):
            done = done or attempt(0.5 * 10.0**-places, 2, bits, digits=places)
        unit = 10.0 ** -max(digits, 0)
        is_near = (asked & ~(errors <= 2 * unit + 0.02 * np.abs(expected))).sum() <= allowed + count // 5
        if not done and is_near and (room := slack(term, count)).any():
            attempt(unit / 2 + room, 4, bits - np.minimum(bits, np.log2(1 + 2 * room / unit)), loose=True)
    return max(fits, key=lambda formula: formula.gain, default=None)
