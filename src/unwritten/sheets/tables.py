"""Regions as tables of records. A small region is read both ways: down its rows, and across its columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.io.cells import Area, column_letters
from unwritten.rules.names import normal
from unwritten.rules.walk import fresh
from unwritten.sheets.book import Content, Page, Place
from unwritten.sheets.lines import Lines, runs_across
from unwritten.sheets.regions import Region, window

# A budget has up to this many lines. Anything longer is a list, whose records are its rows.
MAX_ACROSS = 150


@dataclass(frozen=True, eq=False)
class Vector:
    """One field of every record: a column, or a row of a table that runs across."""

    table: Table = field(repr=False)
    position: int  # the sheet's column, or its row
    title: str
    name: str
    content: Content  # of most of its cells
    values: Floats = field(repr=False)  # NaN where a cell is empty or has other content
    empty: Mask = field(repr=False)

    def place(self, record: int) -> Place:
        line = int(self.table.lines[record])
        return Place(
            self.table.page, *((self.position, line) if self.table.across else (line, self.position))
        )

    @cached_property
    def filled(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.values[self.filled]))

    @cached_property
    def is_key(self) -> bool:
        return self.distinct == int(self.filled.sum()) > 1


@dataclass(eq=False)
class Table:
    """Each line that is set apart from the records, such as a totals row, is a table of one record."""

    page: Page
    area: Area
    name: str
    across: bool  # its records are columns
    lines: Ints  # the sheet's row, or column, of each record
    is_main: bool = True  # this is the likelier way to read the region
    label: str = ""  # of a line that is set apart
    parent: Table | None = None
    vectors: list[Vector] = field(default_factory=list)
    asides: list[Table] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def holding(self, *contents: Content) -> list[Vector]:
        return [vector for vector in self.vectors if vector.content in contents]

    def at(self, position: int) -> Vector | None:
        return next((vector for vector in self.vectors if vector.position == position), None)

    @cached_property
    def sections(self) -> list[range]:
        """The runs of records between the lines that are set apart."""
        cuts = np.searchsorted(self.lines, [aside.lines[0] for aside in self.asides]).tolist()
        ends = sorted({0, *cuts, len(self)})
        return [range(start, stop) for start, stop in pairwise(ends)]


def find_tables(regions: Sequence[Region]) -> list[Table]:
    """Every reading of every region, each followed by the lines that it sets apart."""
    tables: list[Table] = []
    taken: set[str] = set()
    bodies = [(page, body) for page, area in regions if (body := _below_titles(page, area))]
    largest = dict(sorted(bodies, key=lambda body: _cells(body[1])))  # it is named after its sheet
    for page, area in bodies:
        readings = [Lines.of(page, area, across=False)]
        if area.bottom - area.top < MAX_ACROSS:
            readings.append(Lines.of(page, area, across=True))
            if runs_across(*readings):
                readings.reverse()
        if area is largest[page]:
            stem = normal(page.name)
        elif len(readings[0].records) > 1 and any(readings[0].titles):
            stem = f"{normal(next(filter(None, readings[0].titles)))}_table"
        else:
            stem = "figures"
        name = fresh(stem, taken)
        for lines in readings:
            own = (
                name
                if lines is readings[0]
                else fresh(f"{name}_{'across' if lines.across else 'down'}", taken)
            )
            tables += _tables(lines, Table(page, area, own, lines.across, lines.records, own == name), taken)
    return tables


def _cells(area: Area) -> int:
    return (area.bottom - area.top + 1) * (area.right - area.left + 1)


def _below_titles(page: Page, area: Area) -> Area | None:
    """Without the rows at the top that hold one piece of text. None if that is all there is."""
    content = page.content[window(area)]
    is_title = ((content != Content.EMPTY).sum(1) <= 1) & ~(content == Content.NUMBER).any(1)
    if area.left == area.right:
        return None if is_title.all() and len(content) < 3 else area
    return None if is_title.all() else replace(area, top=area.top + int(is_title.argmin()))


def _tables(lines: Lines, table: Table, taken: set[str]) -> Iterator[Table]:
    names: set[str] = set()
    fields = []
    for position, title in enumerate(lines.titles, lines.first_position):
        unnamed = f"row_{position + 1}" if lines.across else f"column_{column_letters(position).lower()}"
        fields.append((position, title, fresh(normal(title) or unnamed, names)))
    for line, label in lines.asides.items():
        name = fresh(f"{table.name}_{normal(label) or 'total'}", taken)
        aside = replace(table, name=name, lines=np.array([line]), label=label, parent=table, asides=[])
        table.asides.append(aside)
    for part in (table, *table.asides):
        part.vectors = [vector for each in fields if (vector := _vector(part, *each))]
        if part.vectors:
            yield part


def _vector(table: Table, position: int, title: str, name: str) -> Vector | None:
    index = (position, table.lines) if table.across else (table.lines, position)
    content, codes = table.page.content[index], table.page.codes[index]
    counts = np.bincount(content, minlength=len(Content))
    counts[Content.EMPTY] = 0
    if not counts.any() and not (title and len(table) and table.parent is None):
        return None
    usual = Content(int(counts.argmax())) if counts.any() else Content.NUMBER
    values = np.where(content == usual, codes, np.nan)
    return Vector(table, position, title, name, usual, values, content == Content.EMPTY)
