"""What a formula is made of. A term is evaluated, spelt for a spreadsheet, and said as a rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from unwritten.ground.rows import Ints

Cell = tuple[int, int, int]  # sheet, row and column, from 0
PINNED, ROW, COLUMN = range(3)


class Axis(NamedTuple):
    """A row or a column: pinned, as by $, or so far from the formula's own row or column."""

    offset: int
    follows: int = PINNED


@dataclass(frozen=True, slots=True)
class Ref:
    """A cell, or a range from its top left cell."""

    sheet: int
    row: Axis
    column: Axis
    height: int = 1
    width: int = 1

    def at(self, rows: Any, columns: Any) -> tuple[Any, Any]:
        """What it refers to from these cells."""
        own = (0, rows, columns)
        return self.row.offset + own[self.row.follows], self.column.offset + own[self.column.follows]

    @property
    def moves(self) -> bool:
        return bool(self.row.follows or self.column.follows)

    @property
    def size(self) -> int:
        return self.height * self.width


@dataclass(frozen=True, slots=True)
class Const:
    value: float | str


@dataclass(frozen=True, slots=True)
class Call:
    """An operator or a function. A comparison with one argument is a criterion, as in SUMIF."""

    name: str
    arguments: tuple[Term, ...]


Term = Ref | Const | Call


def call(name: str, *arguments: Term | float | str) -> Call:
    return Call(name, tuple(x if isinstance(x, Ref | Const | Call) else Const(x) for x in arguments))


def pinned(sheet: int, row: int, column: int) -> Ref:
    return Ref(sheet, Axis(row), Axis(column))


def moved(ref: Ref, rows: int, columns: int) -> Ref:
    row, column = ref.row, ref.column
    return replace(
        ref, row=Axis(row.offset + rows, row.follows), column=Axis(column.offset + columns, column.follows)
    )


def stretched(ref: Ref, length: int, *, down: bool) -> Ref:
    return replace(ref, height=length) if down else replace(ref, width=length)


def parts(term: Term) -> Iterator[Term]:
    yield term
    for argument in term.arguments if isinstance(term, Call) else ():
        yield from parts(argument)


def refs(term: Term) -> list[Ref]:
    return list(dict.fromkeys(part for part in parts(term) if isinstance(part, Ref)))


def name_of(term: Term) -> str:
    return term.name if isinstance(term, Call) else ""


def rebuilt(term: Term, change: Callable[[Ref], Term]) -> Term:
    """With each reference changed, and without additions of nothing."""
    if not isinstance(term, Call):
        return change(term) if isinstance(term, Ref) else term
    arguments = tuple(rebuilt(argument, change) for argument in term.arguments)
    if term.name == "*" and Const(0) in arguments:
        return Const(0)
    if term.name in ("+", "-") and arguments[1] == Const(0):
        return arguments[0]
    return arguments[1] if term.name == "+" and arguments[0] == Const(0) else Call(term.name, arguments)


@dataclass(frozen=True, eq=False)
class Line:
    """Some cells of one column or, if `across`, of one row. `position` is that column or row."""

    sheet: int
    across: bool
    position: int
    steps: Ints  # each cell's row, or column, in ascending order

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, which: Any) -> Line:
        return Line(self.sheet, self.across, self.position, self.steps[which])

    @cached_property
    def places(self) -> tuple[Ints, Ints]:
        """Rows and columns."""
        same = np.full(len(self.steps), self.position)
        return (same, self.steps) if self.across else (self.steps, same)

    def cell(self, index: int) -> Cell:
        step = int(self.steps[index])
        return (self.sheet, self.position, step) if self.across else (self.sheet, step, self.position)

    @property
    def cells(self) -> list[Cell]:
        return [self.cell(index) for index in range(len(self))]

    def beside(self, position: int, shift: int = 0, length: int = 1) -> Ref:
        """From each cell, the one in its record at a position, or `length` of them from there on."""
        if self.across:
            return Ref(self.sheet, Axis(position - self.position, ROW), Axis(shift, COLUMN), height=length)
        return Ref(self.sheet, Axis(shift, ROW), Axis(position - self.position, COLUMN), width=length)

    def paired(self, other: Line) -> Ref:
        """From its first cell the other line's first, from the next the next, and so on."""
        along = Axis(int(other.steps[0] - self.steps[0]), COLUMN if self.across else ROW)
        side = Axis(other.position - self.position, ROW if self.across else COLUMN)
        side = side if other.across == self.across else Axis(other.position)
        return Ref(other.sheet, side, along) if other.across else Ref(other.sheet, along, side)

    def whole(self, position: int | None = None) -> Ref:
        """The pinned range from its first cell to its last, or the like at another position."""
        line = self if position is None else replace(self, position=position)
        length = int(self.steps[-1] - self.steps[0]) + 1
        first = pinned(*line.cell(0))
        return replace(first, width=length) if self.across else replace(first, height=length)


@dataclass(frozen=True, eq=False)
class Formula:
    line: Line  # the cells in which it holds
    term: Term
    exceptions: Line  # the cells in which it should, and does not
    precision: float = 0  # by how much a cell may differ from the term's value, before any rounding
    loose: bool = False  # it holds only if the cells that it reads had more digits than they show

    @property
    def extent(self) -> Line:
        return replace(self.line, steps=np.union1d(self.line.steps, self.exceptions.steps))
