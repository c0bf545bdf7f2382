"""The ground form of a rule: sparse rows over the decisions and over columns that gates define."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from unwritten.data.instance import Value

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

# A row holds if it is within this of its bound: enough for the rounding of sums such as 0.1 + 0.2.
TOLERANCE = 1e-9
# On reals, `a < b` is grounded as `a <= b - MARGIN`.
MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class Forms:
    """Linear forms `matrix @ z + offset`. The matrix spans only the columns that existed when it was made."""

    matrix: csr_array
    offset: Floats

    def __len__(self) -> int:
        return len(self.offset)

    def at(self, columns: Floats) -> Floats:
        """(columns, examples) -> (forms, examples)."""
        values: Floats = self.matrix @ columns[: self.matrix.shape[1]]
        values += self.offset[:, None]
        return values


class Operation(Enum):
    """How a gate's column follows from its inputs u and v."""

    WITHIN = "1 if low <= u <= high, else 0"  # and, or, any, and comparisons inside other forms
    PRODUCT = "u * v"
    MAX = "max(u, v)"  # also min and abs
    FLOOR = "floor(u)"  # also ceil, round, div and mod


@dataclass(frozen=True, eq=False)
class Gates:
    """A batch of auxiliary columns, one for each form of the inputs. Only WITHIN has `low` and `high`."""

    operation: Operation
    inputs: tuple[Forms, ...]
    low: Floats
    high: Floats

    def __len__(self) -> int:
        return len(self.inputs[0])

    def apply(self, inputs: list[Floats], which: Any) -> Floats:
        """The outputs for these input values; `which` indexes `low` and `high` to match their shape."""
        u = inputs[0]
        match self.operation:
            case Operation.WITHIN:
                return np.where(np.isnan(u), np.nan, excess(u, self.low[which], self.high[which]) == 0)
            case Operation.PRODUCT:
                return u * inputs[1]
            case Operation.MAX:
                return np.maximum(u, inputs[1])
            case Operation.FLOOR:
                return np.floor(u + TOLERANCE)


def excess(values: Floats, low: Floats, high: Floats) -> Floats:
    """How far each value lies outside its bounds; 0 inside them, and for an unknown value."""
    beyond = np.maximum(low - values, values - high)
    return np.where(beyond > TOLERANCE, beyond, 0.0)


@dataclass(frozen=True, eq=False)
class Rows:
    """`low <= forms <= high`, with infinite bounds where there are none.

    Columns below `width` are the decisions. The gates' columns follow in order, and belong to these rows
    alone. A *case* is one binding of the rule's variables; it is broken if any of its rows is. Cases that
    hold whatever is decided have no rows, and one that cannot hold has an empty row with bounds that
    exclude it. A `minimise` statement has one row for each case, without bounds: its quantity.
    """

    width: int
    gates: tuple[Gates, ...]
    forms: Forms
    low: Floats
    high: Floats
    case: Ints  # per row
    member: Ints  # per case: its instance's position in the stack
    where: Mapping[str, Callable[[int], Value]]  # per variable: its object in a case

    def columns(self, decisions: Floats) -> Floats:
        """(decisions, examples) -> (decisions and gates, examples)."""
        if not self.gates:
            return decisions
        columns = np.empty((self.width + sum(map(len, self.gates)), decisions.shape[1]))
        columns[: self.width] = decisions
        start = self.width
        for gates in self.gates:
            inputs = [forms.at(columns) for forms in gates.inputs]
            columns[start : start + len(gates)] = gates.apply(inputs, np.s_[:, None])
            start += len(gates)
        return columns

    def values(self, decisions: Floats) -> Floats:
        """(decisions, examples) -> (rows, examples)."""
        return self.forms.at(self.columns(decisions))

    def excess(self, decisions: Floats) -> Floats:
        """(decisions, examples) -> (rows, examples): by how much each row is broken."""
        return excess(self.values(decisions), self.low[:, None], self.high[:, None])

    def take(self, some: Ints) -> "Rows":
        """These rows, each as a case of its own. They have no labels, which keep all the facts alive."""
        forms, member = Forms(self.forms.matrix[some], self.forms.offset[some]), self.member[self.case[some]]
        return Rows(
            self.width, self.gates, forms, self.low[some], self.high[some], np.arange(len(some)), member, {}
        )

    def binding(self, case: int) -> dict[str, Value]:
        """The object or value of each variable in one case."""
        return {variable: label(case) for variable, label in self.where.items()}


@dataclass(frozen=True, eq=False)
class Intervals:
    """In each case and at any moment, the amounts of the present intervals fit the capacity.

    `rows` must hold too, and its gates define the columns that the forms use. A present interval has a
    length above zero, and an amount that is not below zero.
    """

    rows: Rows
    start: Forms
    length: Forms
    amount: Forms
    present: Forms  # 0 or 1
    case: Ints  # per interval
    capacity: Forms  # per case
    exclusive: bool  # every amount and capacity is 1
