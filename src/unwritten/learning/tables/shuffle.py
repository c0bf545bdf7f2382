"""What the valid rows might have been, had they only the rules found so far to keep.

Rows swap cells at random wherever that breaks no rule. Each column keeps its values and their frequencies,
so a rule gets no credit for a value being rare, and columns that are independent give no rules at all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.tables.evidence import Constraint, Evidence, rejected
from unwritten.learning.tables.linear import Linear
from unwritten.learning.tables.table import Table
from unwritten.rules.syntax import Sort

_SHUFFLED_ROWS = 20_000
_SWEEPS = 20
# In the last few, half the rows may take cells that a partner cannot take back. With the frequencies
# held exactly, `a -> b` would hide `b -> a`, since both are true equally often.
_LOOSE_SWEEPS = 4
# The price of calling a valid row an outlier. A rule may be broken at about a twelfth of the rate of chance.
_OUTLIER_BITS = 8


@dataclass(frozen=True, eq=False)
class Shuffler:
    """`dependent` has the columns that equalities fix. They are worked out, not swapped.

    The columns in `even` are not swapped either, but drawn evenly from their range.
    """

    table: Table
    valid: Floats
    dependent: Mapping[int, Linear]
    random: np.random.Generator
    even: Mapping[int, Linear] = field(default_factory=dict)

    def evidence(self, constraints: Sequence[Constraint]) -> Evidence:
        """The valid rows that keep the rules, against shuffled rows that do."""
        valid = self.valid[~rejected(constraints, self.valid) & ~self.table.ruled_out(self.valid)]
        rows = np.asfortranarray(np.tile(valid, (-(-_SHUFFLED_ROWS // max(len(valid), 1)), 1)))
        self._mix(rows, constraints, range(rows.shape[1]), _SWEEPS)
        return Evidence.of(valid, rows, shuffled=True, exception_bits=_OUTLIER_BITS)

    def without(self, constraint: Constraint, others: Sequence[Constraint], settled: Evidence) -> Evidence:
        """The evidence for one rule, from rows that were shuffled under it and the others."""
        valid = self.valid[~rejected(others, self.valid) & ~self.table.ruled_out(self.valid)]
        rows = settled.values[settled.split :].copy("F")
        columns = set(constraint.columns)
        for column in sorted(self.dependent, reverse=True):
            columns.update(self.dependent[column].columns if column in columns else ())
        self._mix(rows, others, sorted(columns), _SWEEPS // 2)
        return Evidence.of(valid, rows, shuffled=True, exception_bits=_OUTLIER_BITS)

    def _mix(
        self, rows: Floats, constraints: Sequence[Constraint], columns: Sequence[int], sweeps: int
    ) -> None:
        """Each sweep pairs the rows anew, and offers each pair a swap of some cells."""
        free, half = [column for column in columns if column not in self.dependent], len(rows) // 2
        changed = {*free, *self.dependent}
        watched = [constraint for constraint in constraints if changed.intersection(constraint.columns)]
        trial = rows.copy("F")
        for sweep in range(sweeps if free else 0):
            order = self.random.permutation(len(rows))
            first, second = order[:half], order[half : 2 * half]
            partner = np.arange(len(rows))
            partner[first], partner[second] = second, first
            lead = np.minimum(partner, np.arange(len(rows)))
            share = (0.5, min(0.5, 1.5 / len(free)))[sweep % 2]  # tight rules let only small changes through
            for column in free:
                swapped = (self.random.random(len(rows), np.float32) < share)[lead]
                offered = self._drawn(column, len(rows)) if column in self.even else rows[partner, column]
                trial[:, column] = np.where(swapped, offered, rows[:, column])
            for column, equality in self.dependent.items():
                drift = equality.quantity(trial) - equality.quantity(rows)
                trial[:, column] = (trial[:, column] - drift / dict(equality.terms)[column]).round(10)
            broken = rejected(watched, trial) | self.table.ruled_out(trial)
            if not self.even:
                broken |= broken[partner] & ((sweep < sweeps - _LOOSE_SWEEPS) | (np.arange(len(rows)) < half))
            for column in changed:
                trial[:, column] = rows[:, column] = np.where(broken, rows[:, column], trial[:, column])

    def _drawn(self, column: int, size: int) -> Floats:
        cells = self.random.uniform(self.even[column].low, self.even[column].high, size)
        return cells.round() if self.table.decisions[column].sort is Sort.INTEGER else cells
