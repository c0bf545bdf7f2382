"""The search for the limits that people state about a mix: on a total, and on the ratio of its parts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unwritten.findings import Effort
from unwritten.learning.tables.evidence import Constraint, Evidence
from unwritten.learning.tables.linear import Linear, Ratio, limited, ones
from unwritten.learning.tables.table import Table

_SCREENED = 1000, 4000  # valid rows and others
_LONGEST_BASE = 3
_MOST_FORMS = 3000


@dataclass(frozen=True)
class ProportionSearch:
    table: Table
    effort: Effort

    def propose(self, rest: Evidence) -> Iterator[Constraint]:
        some = rest.thinned(*_SCREENED)
        for _, form in zip(range(_MOST_FORMS), self.forms(), strict=False):
            if self.effort.expired:
                return
            if some.profit(limited(form, some)) > -5:
                yield limited(form, rest)

    def forms(self) -> Iterator[Linear | Ratio]:
        """Totals of columns that lie side by side, then each measurement over a few such columns."""
        table = self.table
        runs = [run for run in _runs(table.summable) if self._is_total(run)]
        yield from (Linear(ones(run)) for run in runs)
        amounts = [column for column in table.measurements if table.levels[column][0] >= 0]
        for base in sorted(_runs(amounts), key=len):
            if len(base) <= _LONGEST_BASE and np.nanmin(table.values[:, base].sum(1), initial=math.inf) > 0:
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


def _runs(columns: list[int]) -> Iterator[tuple[int, ...]]:
    for start in range(len(columns)):
        for stop in range(start + 1, len(columns) + 1):
            if columns[stop - 1] - columns[start] == stop - 1 - start:
                yield tuple(columns[start:stop])
