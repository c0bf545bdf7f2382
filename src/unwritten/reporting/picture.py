"""An example, or part of one, as the table that its owner knows. templates/picture.html draws it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Example
from unwritten.data.instance import Kind
from unwritten.ground.rows import Ints
from unwritten.reporting.axes import Axis
from unwritten.reporting.facts import Facts, facts_of, note_text, values_text
from unwritten.reporting.layout import MAX_CELLS, Code, Layout, layout_of
from unwritten.reporting.values import marked_rows, true_rows, value_places, value_text
from unwritten.rules.syntax import Sort

_MAX_COLUMNS = 400  # a year of days
_MAX_TABLE_ROWS = 20
_SMALL = 16  # no larger than this each way, a board is never cut

# An excerpt has every marked row and column up to these numbers. Beyond them, those with something in them.
_MARKED_ROWS, _MARKED_COLUMNS, _COUNTED_ROWS = 20, 100, 60
_LEAST_ROWS, _LEAST_COLUMNS = 4, 7
_NEAR = 14  # marks within this many columns are shown with all that lies between them

# A picture is drawn in blocks, which wrap like words. One fits beside the names on a phone, and on a sheet.
_BLOCK_PIXELS, _BLOCK_COLUMNS, _BLOCK_ROWS = 232, 7, 25
_LETTER, _SMALL_LETTER, _PADDING, _NARROWEST = 7.9, 5.4, 7, 28.3  # pixels, as picture.css sets a cell
_HEAD_LETTER = 7

_NOTHING = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Cell:
    number: int  # in the layout
    codes: tuple[Code, ...] = ()  # its true decisions
    denied: tuple[Code, ...] = ()  # its false ones, where none is true and others are open
    open: bool = False  # nothing in it is true, and something is unknown
    marked: bool = False
    note: str = ""  # the facts about it

    @property
    def counted(self) -> bool:
        return any(code.counted for code in self.codes)


@dataclass(frozen=True, eq=False)
class Picture:
    """`rows` and `columns` are the positions on the layout's axes that are shown."""

    layout: Layout
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    cells: tuple[tuple[Cell, ...], ...]
    facts: Facts = field(default_factory=Facts)
    unseen: int = 0  # marked cells that have something in them, and lie outside it

    @property
    def is_whole(self) -> bool:
        return (len(self.rows), len(self.columns)) == (len(self.layout.down), len(self.layout.across))

    @property
    def is_board(self) -> bool:
        layout = self.layout
        is_square = (
            len(layout.down) == len(layout.across) <= _SMALL and max(self._widths, default=0) <= _NARROWEST
        )
        return bool(layout.squares) or (self.is_whole and is_square and not layout.is_list)

    @cached_property
    def every_cell(self) -> list[Cell]:
        return [cell for row in self.cells for cell in row]

    @cached_property
    def names(self) -> list[tuple[str, str]]:
        """Each row's label, and the facts about it."""
        return [
            (" ".join(self.layout.down.labels[r]), note_text(self.facts.rows.get(r, {}))) for r in self.rows
        ]

    @cached_property
    def footers(self) -> dict[str, list[str]]:
        """The facts about the columns: a line for each."""
        notes = [self.facts.columns.get(column, {}) for column in self.columns]
        titles = dict.fromkeys(title for note in notes for title in note)
        return {t: [values_text(note[t]) or "✓" if t in note else "" for note in notes] for t in titles}

    @property
    def key(self) -> dict[str, str]:
        """What the codes that are shown stand for, and the facts about that."""
        shown = {code.name for cell in self.every_cell for code in cell.codes + cell.denied}
        said = {
            code.text: ", ".join(filter(None, [code.name * (code.name != code.text), note]))
            for k, code in enumerate(self.layout.codes)
            if code.name in shown and not code.mirrored
            for note in [note_text(self.facts.codes.get(k, {}))]
        }
        return {text: name for text, name in sorted(said.items()) if name and not self.layout.is_list}

    def headings(self, block: range) -> list[tuple[str, list[tuple[str, int]]]]:
        """Each header row over a block: its title, and its labels with the columns that they span."""
        across = self.layout.across
        labels = [across.labels[self.columns[j]] for j in block]
        return [
            (title, [(key[-1], len(list(run))) for key, run in groupby(label[: k + 1] for label in labels)])
            for k, title in enumerate(across.titles)
        ]

    @property
    def bands(self) -> list[range]:
        """The rows, in parts that each fit on a sheet of paper."""
        count = len(self.rows)
        size = count if self.is_board else -(-count // max(-(-count // _BLOCK_ROWS), 1))
        return [range(k, min(k + size, count)) for k in range(0, count, size)] if count else [range(0)]

    @cached_property
    def blocks(self) -> list[range]:
        """The columns, in parts that each fit on a phone."""
        starts, used = [0], 0.0
        for j, width in enumerate([] if self.is_board else self._widths):
            used += width
            if j > starts[-1] and (used > _BLOCK_PIXELS or j - starts[-1] == _BLOCK_COLUMNS):
                starts.append(j)
                used = width
        return [range(a, b) for a, b in zip(starts, [*starts[1:], len(self.columns)], strict=True)]

    @property
    def block_width(self) -> int:
        """Of the widest block, in pixels. On a phone, the rows' names get the rest."""
        return math.ceil(max(sum(self._widths[j] for j in block) for block in self.blocks))

    @cached_property
    def _widths(self) -> list[float]:
        """Each column's, near enough. Headers wrap between words."""

        def lengths(j: int) -> Iterator[float]:
            yield from (
                _HEAD_LETTER * len(word) for word in self.layout.across.labels[self.columns[j]][-1].split()
            )
            yield from (_LETTER * len(line[j]) for line in self.footers.values())
            for cell in (row[j] for row in self.cells):
                codes = ",".join(code.text for code in cell.codes + cell.denied)
                yield (_LETTER + cell.counted) * len("not " * bool(cell.denied) + codes)  # bold is wider
                yield _SMALL_LETTER * len(cell.note)

        return [max(_NARROWEST, _PADDING + max(lengths(j), default=0)) for j in range(len(self.columns))]


def whole(
    layout: Layout,
    values: NDArray[Any],
    marked: Ints = _NOTHING,
    facts: Collection[str] | None = None,
    first: int = 0,
) -> Picture:
    """`values` may have NaN for what is open. `marked` has positions in it. Cut only at MAX_CELLS.

    `facts` names the attributes and relations to show. By default, all are. Columns before `first`
    are left out.
    """
    columns = min(len(layout.across), _MAX_COLUMNS if len(layout.down) > 1 else MAX_CELLS)
    rows = min(len(layout.down), MAX_CELLS // max(columns, 1))
    marked = marked_rows(layout.instance, values, marked)
    return _picture(layout, values, marked, facts, np.arange(rows), np.arange(first, columns))


def excerpt(
    layout: Layout, values: NDArray[Any], marked: Ints, facts: Collection[str] | None = None
) -> Picture:
    """The rows and columns around the marked decisions."""
    height, width = len(layout.down), len(layout.across)
    own = marked_rows(layout.instance, values, marked)
    if not len(own) or (max(height, width) <= _SMALL and (layout.squares or height == width)):
        return whole(layout, values, marked, facts)
    cells, counted = layout.cells_of(own), _counted_cells(layout, values, own)
    rows, columns = np.unique(cells // width), np.unique(cells % width)
    if len(rows) > _MARKED_ROWS:
        rows = np.unique(counted // width)[:_COUNTED_ROWS] if len(counted) else rows[:_MARKED_ROWS]
    if len(columns) > _MARKED_COLUMNS:
        columns = (np.unique(counted % width) if len(counted) else columns)[:_MAX_COLUMNS]
    rows = _around(rows, max(len(rows), 1 if layout.is_list else _LEAST_ROWS), height)
    if columns[-1] - columns[0] < _NEAR and height > 1:
        columns = np.arange(columns[0], columns[-1] + 1)
    elif height > 1:
        columns = np.unique(np.clip(columns[:, None] + np.arange(-1, 2), 0, width - 1))[:_MAX_COLUMNS]
    columns = _around(columns, max(len(columns), _LEAST_COLUMNS), width)
    return _picture(layout, values, own, facts, rows, columns)


def picture_of(examples: Sequence[Example], titles: Mapping[str, str] | None = None) -> Picture:
    """The first example in full. Rows of a table are drawn together, as that table."""
    first = examples[0]
    top = whole(layout_of(first.instance, first.values, titles), first.values)
    if not top.layout.is_table:
        return top
    shown = examples[:_MAX_TABLE_ROWS]
    layout = replace(top.layout, down=Axis(("example",), tuple((example.id,) for example in examples)))
    cells = tuple(whole(top.layout, example.values).cells[0] for example in shown)
    return Picture(layout, tuple(range(len(shown))), top.columns, cells)


def _counted_cells(layout: Layout, values: NDArray[Any], marked: Ints) -> Ints:
    true = marked[np.isin(marked, true_rows(layout.instance, values))]
    return np.intersect1d(layout.locate(true)[0], layout.cells_of(marked))


def _around(wanted: Ints, count: int, size: int) -> Ints:
    """The wanted positions and their nearest neighbours, in order. All, if that is hardly more."""
    count = size if size <= count + 2 else count
    distance = np.abs(np.arange(size)[:, None] - wanted).min(axis=1)
    return np.sort(np.argsort(distance, kind="stable")[:count])


def _picture(
    layout: Layout,
    values: NDArray[Any],
    marked: Ints,
    wanted: Collection[str] | None,
    rows: Ints,
    columns: Ints,
) -> Picture:
    numbers = rows[:, None] * len(layout.across) + columns
    facts, marks = facts_of(layout, wanted), set(layout.cells_of(marked).tolist())
    own = values[: layout.size]
    unknown = np.flatnonzero(np.isnan(own)) if own.dtype.kind == "f" else _NOTHING
    opened = set(layout.locate(unknown)[0].ravel().tolist())

    def by_cell(decisions: Ints, among: Ints) -> dict[int, tuple[Code, ...]]:
        cells, codes = layout.locate(decisions)
        found: dict[int, list[Code]] = defaultdict(list)
        texts, is_marked = _value_texts(layout, values, decisions), np.isin(decisions, marked)
        for k, place in sorted(np.argwhere(np.isin(cells, among)).tolist(), key=lambda at: texts[at[0]][0]):
            cell, code = int(cells[k, place]), layout.codes[codes[k, place]]
            counted = bool(is_marked[k]) and cell in marks and cell not in opened
            note = note_text(facts.codes.get(codes[k, place], {})) if layout.is_list and counted else ""
            if said := ", ".join(filter(None, [texts[k][1], note])):
                code = replace(code, text=f"{code.text} ({said})" if code.name else said)
            found[cell].append(replace(code, counted=True) if counted else code)
        return {cell: tuple(some) for cell, some in found.items()}

    true = true_rows(layout.instance, values)
    opened -= set(layout.locate(true)[0].ravel().tolist()) if opened else opened
    codes = by_cell(true, numbers)
    denied = by_cell(np.flatnonzero(own == 0), np.array(list(opened))) if opened else {}
    for name, of in layout.squares.items():  # messages call a square by its name, which no axis shows
        for cell in marks if layout.instance.sets[name].kind is Kind.TEXT and len(marks) <= _SMALL else ():
            facts.cells[cell] = {str(layout.instance.sets[name].labels[of[cell]]): [], **facts.cells[cell]}
    cells = tuple(
        tuple(
            Cell(
                n,
                codes.get(n, ()),
                denied.get(n, ()),
                n in opened,
                n in marks,
                note_text(facts.cells.get(n, {})),
            )
            for n in row
        )
        for row in numbers.tolist()
    )
    unseen = len(np.setdiff1d(_counted_cells(layout, values, marked), numbers))
    return Picture(layout, tuple(rows.tolist()), tuple(columns.tolist()), cells, facts, unseen)


def _value_texts(layout: Layout, values: NDArray[Any], rows: Ints) -> list[tuple[float, str]]:
    """Per row: its first value, by which a list is sorted, and all its values in words."""
    instance = layout.instance
    if layout.is_table:
        return [(0, value_text(instance.decisions[k], values[k])) for k in rows.tolist()]
    valued = [decision for decision in instance.decisions if decision.sort is not Sort.BOOLEAN]
    if not valued:
        return [(0, "")] * len(rows)
    table = np.transpose([values[value_places(instance, decision, rows)] for decision in valued]).tolist()
    titles = [f"{decision.name} " * (len(valued) > 1) for decision in valued]
    return [
        (line[0], ", ".join(t + value_text(d, v) for t, d, v in zip(titles, valued, line, strict=True)))
        for line in table
    ]
