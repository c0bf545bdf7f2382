"""An example, or part of one, as the table that its owner knows. templates/picture.html draws it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Example
from unwritten.ground.rows import Ints
from unwritten.reporting.layout import PAGE_COLUMNS, Axis, Code, Layout, layouts
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Sort

# A browser lays out a table of this many cells in about a second.
MAX_CELLS = 20_000
_MAX_COLUMNS = 400  # a year of days
_MAX_TABLE_ROWS = 20

# The size of an excerpt. It has all the marked rows if they fit in a third of a page.
_ROWS_AROUND, _ROWS_AT_MOST, _ROWS_OF_MANY = 4, 20, 10
_BOARD = 16  # no larger than this each way, a picture is never cut

_NOTHING = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Cell:
    number: int  # in the layout
    codes: tuple[Code, ...] = ()  # its true decisions
    denied: tuple[Code, ...] = ()  # its false ones, where none is true and others are open
    open: bool = False  # nothing in it is true, and something is unknown
    marked: bool = False
    counted: bool = False  # a marked decision in it is true
    shaded: bool = False


@dataclass(frozen=True)
class Picture:
    """`rows` and `columns` are the positions on the layout's axes that are shown."""

    layout: Layout
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    cells: tuple[tuple[Cell, ...], ...]

    @property
    def is_whole(self) -> bool:
        return (len(self.rows), len(self.columns)) == (len(self.layout.down), len(self.layout.across))

    @property
    def is_marked(self) -> bool:
        return any(cell.marked for row in self.cells for cell in row)

    @property
    def headings(self) -> list[tuple[str, list[tuple[str, int]]]]:
        """Each header row: its title, and its labels with the number of columns that they span."""
        across = self.layout.across
        labels = [across.labels[column] for column in self.columns]
        return [
            (
                title,
                [(key[-1], len(list(run))) for key, run in groupby(label[: level + 1] for label in labels)],
            )
            for level, title in enumerate(across.titles)
        ]

    @property
    def abbreviations(self) -> dict[str, str]:
        """Those in the marked cells or, without any, in all."""
        cells = [cell for row in self.cells for cell in row]
        cells = [cell for cell in cells if cell.counted] or cells
        shown = {code.text: code.name for cell in cells for code in cell.codes + cell.denied}
        return {text: name for text, name in sorted(shown.items()) if name and name != text}

    @property
    def cell_length(self) -> int:
        """The most characters in a cell."""
        return max((sum(len(c.text) for c in cell.codes) for row in self.cells for cell in row), default=1)


def whole(layout: Layout, values: NDArray[Any], marked: Ints = _NOTHING) -> Picture:
    """`values` may have NaN for what is open. `marked` has positions in it. Cut only at MAX_CELLS."""
    columns = min(len(layout.across), _MAX_COLUMNS)
    rows = min(len(layout.down), MAX_CELLS // max(columns, 1))
    return _picture(layout, values, marked, np.arange(rows), np.arange(columns))


def excerpt(layout: Layout, values: NDArray[Any], marked: Ints) -> Picture:
    """The rows and columns around the marked decisions, of which the layout must have at least one."""
    height, width = len(layout.down), len(layout.across)
    if max(height, width) <= _BOARD:
        return whole(layout, values, marked)
    cells = layout.cells_of(marked)
    rows = np.unique(cells // width)
    if len(rows) > _ROWS_AT_MOST:
        counted = np.isin(rows, layout.cells_of(marked[values[marked] == 1]) // width)
        rows = np.sort(rows[np.argsort(~counted, kind="stable")[:_ROWS_OF_MANY]])
    rows = _around(rows, max(len(rows), _ROWS_AROUND), height)
    return _picture(
        layout, values, marked, rows, _around(np.unique(cells % width)[:PAGE_COLUMNS], PAGE_COLUMNS, width)
    )


def pictures(examples: Sequence[Example], titles: Mapping[str, str] | None = None) -> list[Picture]:
    """The first example in full. Rows of a table are drawn together, as that table."""
    first = examples[0]
    found = [whole(layout, first.values) for layout in layouts(first.instance, first.values, titles)]
    if not is_table(first):
        return found
    (top,), shown = found, examples[:_MAX_TABLE_ROWS]
    layout = replace(top.layout, down=Axis(("example",), tuple((example.id,) for example in examples)))
    cells = tuple(whole(top.layout, example.values).cells[0] for example in shown)
    return [Picture(layout, tuple(range(len(shown))), top.columns, cells)]


def is_table(example: Example) -> bool:
    return not any(decision.dimensions for decision in example.instance.decisions)


def _around(wanted: Ints, count: int, size: int) -> Ints:
    """The wanted positions and their nearest neighbours, in order."""
    distance = np.abs(np.arange(size)[:, None] - wanted).min(axis=1)
    return np.sort(np.argsort(distance, kind="stable")[:count])


def _picture(layout: Layout, values: NDArray[Any], marked: Ints, rows: Ints, columns: Ints) -> Picture:
    numbers = rows[:, None] * len(layout.across) + columns
    shown = np.isin(layout.cell, numbers)
    decision, cell, code = layout.decision[shown], layout.cell[shown], layout.code[shown]
    value = values[decision].astype(float)
    has_value = np.array([code.value_of is not None for code in layout.codes], bool)[code]
    written = (value == 1) | (has_value & ~np.isnan(value))
    is_open = np.isin(cell, cell[np.isnan(value)]) & ~np.isin(cell, cell[written])

    def by_cell(which: NDArray[np.bool_]) -> dict[int, tuple[Code, ...]]:
        found: dict[int, tuple[Code, ...]] = defaultdict(tuple)
        for number, index, amount in zip(cell[which].tolist(), code[which], value[which], strict=True):
            found[number] += (_written(layout.codes[index], amount),)
        return found

    codes, denied = by_cell(written), by_cell(is_open & (value == 0))
    opened, marks = set(cell[is_open].tolist()), set(layout.cells_of(marked).tolist())
    counted = marks & set(cell[written & np.isin(decision, marked)].tolist())
    shaded = [column in layout.across.shaded for column in columns.tolist()]
    cells = tuple(
        tuple(
            Cell(n, codes[n], denied[n], n in opened, n in marks, n in counted, shade)
            for n, shade in zip(row, shaded, strict=True)
        )
        for row in numbers.tolist()
    )
    return Picture(layout, tuple(rows.tolist()), tuple(columns.tolist()), cells)


def _written(code: Code, value: float) -> Code:
    if code.value_of is None:
        return code
    match code.value_of.sort:
        case Sort.BOOLEAN:
            return Code(spelt(bool(value)))
        case Sort.CATEGORY:
            return Code(code.value_of.categories[int(value)])
    return Code(spelt(float(value)))
