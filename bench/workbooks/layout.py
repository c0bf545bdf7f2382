"""A short way to lay out a workbook with formulas.

In a formula, `[price]` is the record's own cell, `[price^]` the previous record's, and `[price:]` the whole
column. Names are titles in lower case with underscores. `[goods.price:]` is a column of the table named
goods, and `[rate]` may also be a single labelled cell.
"""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter, quote_sheetname

Fill = (
    str | tuple[Any, str] | Sequence[Any] | Callable[[], Any]
)  # a formula, (first, formula), values, a draw


def _name(title: object) -> str:
    return re.sub(r"\W+", "_", str(title).lower()).strip("_")


@dataclass
class Layout:
    """`random` draws the inputs, so two layouts with different seeds differ in those alone."""

    random: random.Random
    book: Workbook = field(default_factory=Workbook)
    _cells: dict[str, list[tuple[str, int, int]]] = field(default_factory=dict)
    _pending: list[tuple[Any, str, int, str]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.book.remove(self.book.active)

    def sheet(self, name: str, title: str = "") -> None:
        self._sheet = self.book.create_sheet(name)
        if title:
            self._sheet.cell(1, 1, title).font = Font(bold=True, size=14)

    def whole(self, low: int, high: int, step: int = 1, blank: float = 0) -> Callable[[], Any]:
        gaps = random.Random(low + high)  # the same cells are empty whatever the seed
        return lambda: None if gaps.random() < blank else self.random.randrange(low, high + 1, step)

    def money(self, low: float, high: float, digits: int = 2, blank: float = 0) -> Callable[[], Any]:
        gaps = random.Random(low + high)
        return lambda: None if gaps.random() < blank else round(self.random.uniform(low, high), digits)

    def pick(self, *options: Any) -> Callable[[], Any]:
        return lambda: self.random.choice(options)

    def cells(self, top: int, left: int, labelled: Mapping[str, Any], gap: int = 1) -> None:
        """Labels down a column, each with its value or formula `gap` columns to the right."""
        for row, (label, value) in enumerate(labelled.items(), top):
            self._sheet.cell(row, left, label)
            self._put(row, left + gap, value() if callable(value) else value, "", 0)
            self._cells[_name(label)] = [(self._sheet.title, row, left + gap)]

    def table(
        self,
        name: str,
        top: int,
        left: int,
        records: int,
        fields: Mapping[Any, Fill | None],
        *,
        across: bool = False,
        totals: Mapping[str, Mapping[str, str]] | None = None,
        gap: int = 0,
    ) -> None:
        """A field without a fill is a heading or a spacer. `totals` has lines of a function by field."""

        def at(line: int, position: int) -> tuple[int, int]:
            return (top + position, left + line) if across else (top + line, left + position)

        for position, (title, fill) in enumerate(fields.items()):
            self._sheet.cell(*at(0, position), str(title).strip() or None).font = Font(bold=True)
            key = f"{name}.{_name(title)}"
            self._cells[key] = [(self._sheet.title, *at(k + 1, position)) for k in range(records)]
            for k in range(records) if fill else ():
                self._put(*at(k + 1, position), _value(fill, k), name, k)
            for k, (label, line) in enumerate((totals or {}).items(), records):
                function = line.get(_name(title), line.get("*") if position and fill else None)
                content = function if str(function).startswith("=") else f"={function}([{key}:])"
                if function or not position:
                    self._put(*at(k + 1 + gap, position), content if function else label, name, k)
                self._cells[f"{name}.{_name(title)}_{_name(label)}"] = [
                    (self._sheet.title, *at(k + 1 + gap, position))
                ]

    def _put(self, row: int, column: int, value: Any, table: str, record: int) -> None:
        cell = self._sheet.cell(row, column, value)
        if isinstance(value, str) and value.startswith("="):
            self._pending.append((cell, table, record, value))

    def finished(self) -> Workbook:
        for cell, table, record, text in self._pending:

            def address(
                found: re.Match[str], cell: Any = cell, table: str = table, record: int = record
            ) -> str:
                cells = self._cells.get(f"{table}.{found[1]}") or self._cells[found[1]]
                k = record - (found[2] == "^")
                ends = [cells[0], cells[-1]] if found[2] == ":" else [cells[min(k, len(cells) - 1)]]
                prefix = "" if ends[0][0] == cell.parent.title else f"{quote_sheetname(ends[0][0])}!"
                return prefix + ":".join(f"{get_column_letter(column)}{row}" for _, row, column in ends)

            cell.value = re.sub(r"\[([\w.]+)([:^]?)\]", address, text)
        return self.book


def _value(fill: Fill, record: int) -> Any:
    if isinstance(fill, tuple):
        value = fill[record > 0]
        return value() if callable(value) else value
    return fill() if callable(fill) else fill if isinstance(fill, str) else fill[record]
