"""The search for the limits that people state about a mix: on a total, and on the ratio of its parts."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Mask
from unwritten.learning.tables.evidence import MARGIN_BITS, Constraint, Evidence
from unwritten.learning.tables.linear import Linear, Ratio, limited, ones, subset_bits, upper_limit
from unwritten.learning.tables.table import Table

_SCREENED = 1000, 4000  # valid rows and others
_LONGEST_BASE = 3
_MOST_FORMS = 3000
_FINALISTS = 5
_OFFSET = 0.5  # the variance of a total, as a share of that of its parts


@dataclass(frozen=True)
class ProportionSearch:
    table: Table
    effort: Effort

    def propose(self, rest: Evidence) -> Iterator[Constraint]:
        some = rest.thinned(*_SCREENED)
        for form in islice(self.forms(), _MOST_FORMS):
            if self.effort.expired:
                return
            if some.profit(limited(form, some)) > -5:
                yield limited(form, rest)

    def forms(self) -> Iterator[Linear | Ratio]:
        """Totals of columns that lie side by side or offset each other; then each over a few others."""
        table = self.table
        runs = [run for run in _runs(table.summable) if self._is_total(run)]
        yield from (Linear(ones(run)) for run in dict.fromkeys([*_offsetting(table), *runs]))
        amounts = _amounts(table)
        for base in sorted(_runs(amounts), key=len):
            if _is_base(table, base):
                yield from (Ratio(part, base) for part in amounts if part not in base)

    def _is_total(self, run: tuple[int, ...]) -> bool:
        """Nobody adds a yes or no to an amount, and a few Booleans read better as clauses."""
        amounts = sum(column in self.table.numbers for column in run)
        return amounts == len(run) > 1 or (not amounts and len(run) > 3)

    def tune(self, constraint: Constraint, rest: Evidence) -> Constraint:
        if isinstance(constraint, Ratio) or (
            isinstance(constraint, Linear) and constraint.terms == ones(constraint.columns)
        ):
            return max(constraint, limited(constraint, rest), key=rest.profit)
        return constraint

    def admits(self, constraint: Constraint, rest: Evidence) -> bool:
        return True


def mix_ratios(rules: Iterable[Constraint], table: Table, rest: Evidence) -> dict[Constraint, float]:
    """Where the rules limit a total, its parts are a mix. These are the parts per unit of the best base.

    The limits are only the extremes seen, so a ratio pays for naming its columns and not for its digits.
    """
    totals = [r.columns for r in rules if isinstance(r, Linear) and r.is_total and r.low > -math.inf]
    parts = [column for column in max(totals, key=len, default=()) if column in _amounts(table)]
    if len(parts) < 3:
        return {}
    price = math.log2(len(parts)) + MARGIN_BITS

    def ratios(base: tuple[int, ...], evidence: Evidence) -> dict[Constraint, float]:
        spans = (_spanning(Ratio(part, base), evidence) for part in parts if part not in base)
        return {ratio: bits for ratio in spans if (bits := evidence.saving(ratio)) > price}

    def profit(base: tuple[int, ...], evidence: Evidence) -> float:
        return sum(bits - price for bits in ratios(base, evidence).values()) - subset_bits(base, len(parts))

    bases = (b for size in range(_LONGEST_BASE) for b in combinations(parts, size + 1) if _is_base(table, b))
    some = rest.thinned(*_SCREENED)
    screened = sorted(islice(bases, _MOST_FORMS // len(parts)), key=lambda base: -profit(base, some))
    best = max(screened[:_FINALISTS], key=lambda base: profit(base, rest), default=())
    return ratios(best, rest) if best and profit(best, rest) > 0 else {}


def _spanning(ratio: Ratio, rest: Evidence) -> Ratio:
    quantity = ratio.quantity(rest.values)
    return replace(ratio, low=-upper_limit(-quantity, rest)[0], high=upper_limit(quantity, rest)[0])


def _amounts(table: Table) -> list[int]:
    return [column for column in table.measurements if table.levels[column][0] >= 0]


def _is_base(table: Table, base: tuple[int, ...]) -> bool:
    return len(base) <= _LONGEST_BASE and not (table.values[:, base].sum(1) <= 0).any()


def _offsetting(table: Table) -> Iterator[tuple[int, ...]]:
    """Sets of columns, wherever they lie, whose total varies far less than it would by chance."""
    cells = table.values[table.valid][: _SCREENED[1], table.numbers]
    cells = cells[~np.isnan(cells).any(1)]
    if min(cells.shape) < 3:
        return
    covariance, toggles = np.cov(cells.T), np.eye(cells.shape[1], dtype=bool)

    def variation(sets: Mask) -> Floats:
        apart = sets @ covariance.diagonal()
        together = (sets @ covariance * sets).sum(1)
        return np.asarray(np.divide(together, apart, out=np.ones(len(sets)), where=apart > 0))

    for chosen in (np.any(toggles, 0), *toggles):
        while (nearby := variation(chosen ^ toggles)).min() < (least := variation(chosen[None])[0]) - 1e-9:
            chosen = chosen ^ toggles[nearby.argmin()]
        if least < _OFFSET:
            yield tuple(table.numbers[at] for at in np.flatnonzero(chosen))


def _runs(columns: list[int]) -> Iterator[tuple[int, ...]]:
    for start in range(len(columns)):
        for stop in range(start + 1, len(columns) + 1):
            if columns[stop - 1] - columns[start] == stop - 1 - start:
                yield tuple(columns[start:stop])
