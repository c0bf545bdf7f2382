"""Linear sums while a rule is being grounded, and the gates that make anything else linear."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.arrays import spread
from unwritten.ground.rows import Floats, Forms, Gates, Ints, Mask, Operation, excess

_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Sums:
    """A batch of linear sums. Term k adds weight[k] times column[k] to sum row[k]."""

    row: Ints
    column: Ints
    weight: Floats
    offset: Floats  # per sum
    whole_columns: bool = True  # no column is a real
    categories: tuple[str, ...] = ()  # where each sum is a category decision: what its numbers stand for

    @staticmethod
    def of_constants(values: Floats) -> "Sums":
        return Sums(_NONE, _NONE, np.zeros(0), np.nan_to_num(values))

    @staticmethod
    def of_columns(columns: Ints, whole: bool = True) -> "Sums":
        """One column each; -1 gives an empty sum."""
        row = np.flatnonzero(columns >= 0)
        return Sums(row, columns[row], np.ones(len(row)), np.zeros(len(columns)), whole)

    def __len__(self) -> int:
        return len(self.offset)

    @property
    def whole(self) -> bool:
        """Apart from its offset, every sum is a whole number."""
        return self.whole_columns and bool((self.weight % 1 == 0).all())

    @property
    def has_terms(self) -> Mask:
        return np.bincount(self.row, minlength=len(self)) > 0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            np.concatenate([self.row, other.row]),
            np.concatenate([self.column, other.column]),
            np.concatenate([self.weight, other.weight]),
            self.offset + other.offset,
            self.whole_columns and other.whole_columns,
        )

    def __neg__(self) -> "Sums":
        return Sums(self.row, self.column, -self.weight, -self.offset, self.whole_columns)

    def __sub__(self, other: "Sums") -> "Sums":
        return self + -other

    def shifted(self, amount: Floats | float) -> "Sums":
        return replace(self, offset=self.offset + amount)

    def negated(self) -> "Sums":
        """Logical not, for sums that are 0 or 1."""
        return (-self).shifted(1)

    def scaled(self, factor: Floats) -> "Sums":
        factor = np.nan_to_num(factor, posinf=0, neginf=0)
        weight = self.weight * factor[self.row]
        kept = weight != 0
        return Sums(self.row[kept], self.column[kept], weight[kept], self.offset * factor, self.whole_columns)

    def take(self, rows: Ints) -> "Sums":
        counts = np.bincount(self.row, minlength=len(self))
        row, place = spread((np.cumsum(counts) - counts)[rows], counts[rows])
        terms = np.argsort(self.row, kind="stable")[place]
        return replace(
            self, row=row, column=self.column[terms], weight=self.weight[terms], offset=self.offset[rows]
        )

    def totals(self, group: Ints, groups: int) -> "Sums":
        """Add up the sums of each group."""
        offset = np.bincount(group, self.offset, groups).astype(float)
        return Sums(group[self.row], self.column, self.weight, offset, self.whole_columns)

    def forms(self, width: int) -> Forms:
        matrix = csr_array((self.weight, (self.row, self.column)), shape=(len(self), width))
        matrix.eliminate_zeros()
        return Forms(matrix, self.offset.astype(float))


class Circuit:
    """The gates of one rule, as they are made."""

    def __init__(self, width: int) -> None:
        self.width = width  # the decisions and the gates so far
        self.gates: list[Gates] = []

    def within(self, sums: Sums, low: Floats, high: Floats) -> Sums:
        """1 where low <= sum <= high, else 0."""
        open_ = sums.has_terms
        rows = np.flatnonzero(open_)
        columns = np.full(len(sums), -1)
        columns[rows] = self._add(
            Operation.WITHIN, [sums if open_.all() else sums.take(rows)], low[rows], high[rows]
        )
        return Sums.of_columns(columns).shifted(
            (~open_ & (excess(sums.offset, low, high) == 0)).astype(float)
        )

    def at_least(self, sums: Sums, least: float) -> Sums:
        return self.within(sums, np.full(len(sums), float(least)), np.full(len(sums), np.inf))

    def gate(self, operation: Operation, *inputs: Sums) -> Sums:
        whole = operation is Operation.FLOOR or all(u.whole and (u.offset % 1 == 0).all() for u in inputs)
        return Sums.of_columns(self._add(operation, list(inputs), np.zeros(0), np.zeros(0)), whole)

    def _add(self, operation: Operation, inputs: list[Sums], low: Floats, high: Floats) -> Ints:
        start = self.width
        if len(inputs[0]):
            self.gates.append(Gates(operation, tuple(u.forms(start) for u in inputs), low, high))
            self.width += len(inputs[0])
        return np.arange(start, self.width)
