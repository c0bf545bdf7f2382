"""A book's cells as arrays that formulas can be evaluated on.

A value is one complex number, so that an array may mix numbers and texts as a column does. A number is real,
a text is its place in a list of words times i, and NaN is an error.
"""

from collections.abc import Iterable, Mapping
from copy import copy
from datetime import datetime, time, timedelta
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.ground.rows import Floats
from unwritten.sheets.book import Book, Content
from unwritten.sheets.terms import Cell, Line, Ref

Values = NDArray[np.complex128]
BLANK, TRUE, FALSE = 1j, 2j, 3j


class Grid:
    def __init__(self, book: Book) -> None:
        self.book = book
        self.words = ["", "", "TRUE", "FALSE"]
        self._places: dict[str, int] = {"": 1}
        self._caseless: dict[str, int] = {}
        self._folded = np.arange(4)
        self._framed: list[Values] = []
        self.clocks: list[NDArray[np.bool_]] = []  # times of day, and durations
        for page in book.pages:
            values = np.where(page.content == Content.EMPTY, BLANK, page.codes)
            for row, column in np.argwhere(page.content >= Content.TEXT).tolist():
                cell = page.cells[row][column]
                values[row, column] = FALSE - cell * 1j if isinstance(cell, bool) else self.code(cell)
            self._framed.append(
                np.pad(np.pad(values, (0, 1), constant_values=BLANK), (0, 1), constant_values=np.nan)
            )
            is_timed = np.array([[type(x) in (time, timedelta, datetime) for x in row] for row in page.cells])
            self.clocks.append(is_timed & (page.content == Content.NUMBER))
        self.values = [framed[:-2, :-2] for framed in self._framed]
        self.is_text = book.pages[0].formats is not None
        # With no long fraction anywhere, the numbers may have been saved as they were shown.
        self.is_shown = not any((np.abs(x.real - x.real.round(6)) > 1e-9).any() for x in self.values)

    def with_values(self, changes: Mapping[Cell, complex]) -> "Grid":
        changed = copy(self)
        changed._framed = [framed.copy() for framed in self._framed]
        changed.values = [framed[:-2, :-2] for framed in changed._framed]
        for (sheet, row, column), value in changes.items():
            changed.values[sheet][row, column] = value
        return changed

    def code(self, value: float | str | None) -> complex:
        if not isinstance(value, str):
            return complex(np.nan if value is None else value)
        place = self._places.setdefault(value, len(self.words))
        if place == len(self.words):
            self.words.append(value)
        return place * 1j

    def coded(self, values: Iterable[float | str | None]) -> Values:
        return np.array([self.code(value) for value in values], complex)

    def text(self, value: complex) -> str:
        return self.words[int(value.imag)] if value.imag else f"{value.real:.15g}"

    def keys(self, values: Any) -> Values:
        """Equal where a spreadsheet takes the values for equal: whatever their case, and to 15 digits."""
        if len(self._folded) < len(self.words):
            new = enumerate(self.words[len(self._folded) :], len(self._folded))
            self._folded = np.append(
                self._folded, [self._caseless.setdefault(w.casefold(), k) for k, w in new]
            )
        values = np.asarray(values, complex)
        return np.asarray(values.real.round(10) + self._folded[np.fmax(values.imag, 0).astype(int)] * 1j)

    def read(self, sheet: int, rows: Any, columns: Any) -> Values:
        """Past the sheet's last cell all is empty, and before its first is an error."""
        height, width = self.values[sheet].shape
        at = np.minimum(np.maximum(rows, -1), height), np.minimum(np.maximum(columns, -1), width)
        found: Values = self._framed[sheet][at]
        return found

    def along(self, line: Line) -> Values:
        return self.values[line.sheet][line.places]

    def within(self, ref: Ref, line: Line) -> Values:
        """The cells of a range, as the line's first cell refers to it."""
        row, column = ref.at(*line.cell(0)[1:])
        return self.values[ref.sheet][row : row + ref.height, column : column + ref.width].ravel()

    def __getitem__(self, cell: Cell) -> complex:
        return complex(self.read(*cell))


def numbers(values: Any) -> Floats:
    """As arithmetic takes them: an empty cell is 0, and text is an error."""
    return np.where(values.imag <= 1, values.real, np.nan)


def figures(values: Any) -> Floats:
    """As SUM takes them: NaN for all that it passes over."""
    return np.where(values.imag == 0, values.real, np.nan)
