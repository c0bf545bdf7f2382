"""A sheet as a table: titled columns that hold each distinct cell once, and rows that refer to them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count, zip_longest
from string import digits
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from unwritten.errors import InputError, did_you_mean, some
from unwritten.io.cells import Block, Cell, Sheet, clean, column_letters, is_error, spell, unreadable
from unwritten.io.numbers import readings, split_unit
from unwritten.rules.names import normal

# A row per row of the table: for each field the position of its cell in `Field.cells`, and last the line.
Rows = NDArray[np.int32]

TOTAL = re.compile(
    r"(grand |sub ?)?(totals?|totaal|totale|totalt|sum|summe|summa|suma|somme|gesamt|average|mean|"
    r"итого|всего|合計|合计|总计|計|합계|المجموع)\b:?",
    re.IGNORECASE,
)
_ALSO_NAMES = ("sum", "suma", "summa", "somme", "mean")
UNKNOWN = {"", "-", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"}
_NUMERIC = re.compile(r"[-+]?\d[\d.,:/ T-]*")
_BARE = re.compile(r"[\w.,+-]*", re.ASCII)
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|units?:?|name|text|string|code|id|label|category|n/?a|-|")
_HEADER_WITHIN = 40  # filled rows
_SCAN = 50_000  # rows held at a time


class _Unread(str):
    """In place of a cell that a workbook has no value for: the message for whoever needs it."""

    __slots__ = ()


@dataclass(frozen=True, eq=False)
class Field:
    """A column. Two of `cells` are equal where only cleaning made them so."""

    table: Table
    index: int
    title: str
    cells: list[Cell]
    counts: list[int]

    @cached_property
    def name(self) -> str:
        return normal(self.title)

    def error(self, cause: str, cell: int) -> InputError:
        """An error at the first line that has this one of `cells`."""
        for rows in self.table.scan():
            if len(lines := rows[rows[:, self.index] == cell, -1]):
                return InputError(cause, self.table.place, int(lines[0]))
        return InputError(cause, self.table.place)

    def refuse_errors(self, allowed: str = "") -> None:
        """A spreadsheet's error is no name and no value. In a column that is not used, it does no harm."""
        for at in self._errors:
            if isinstance(cell := self.cells[at], _Unread):
                raise InputError(cell, self.table.place)
            if cell != allowed:
                raise self.error(f"{self.title} holds the error {cell}. Correct it, or empty it", at)

    @cached_property
    def _errors(self) -> list[int]:
        if _are_bare(self.cells):
            return []
        return [at for at, cell in enumerate(self.cells) if isinstance(cell, _Unread) or is_error(cell)]


@dataclass(eq=False)
class Table:
    """The rows lie in `spool`, a temporary file, so that a long table takes no memory."""

    place: str
    spool: IO[bytes]
    start: int  # bytes into the spool
    line: int = 1  # of the header
    separator: str | None = None
    length: int = 0
    fields: list[Field] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def titled(self) -> list[Field]:
        """The columns that hold data: those with a title, apart from `example`."""
        return [column for column in self.fields if column.title and column.name != "example"]

    @cached_property
    def example(self) -> Field | None:
        return self.find("example")

    @cached_property
    def last_line(self) -> int:
        return max((int(rows[:, -1].max()) for rows in self.scan()), default=self.line)

    @cached_property
    def cells(self) -> list[Cell]:
        return [cell for column in self.fields for cell in column.cells]

    def find(self, title: str) -> Field | None:
        name = normal(title)
        found = [column for column in self.fields if column.title and column.name == name]
        if len(found) > 1:
            letters = " and ".join(column_letters(column.index) for column in found[:2])
            raise self.error(f'columns {letters} are both called "{title}". Rename one')
        return found[0] if found else None

    def require(self, title: str) -> Field:
        if column := self.find(title):
            return column
        titles = [column.title for column in self.fields if column.title]
        raise self.error(
            f'there is no column "{title}".{did_you_mean(title, titles)} The columns are: {", ".join(titles)}'
        )

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.place, self.line)

    def rows(self, start: int = 0, stop: int | None = None) -> Rows:
        stop = self.length if stop is None else min(stop, self.length)
        width = len(self.fields) + 1
        self.spool.seek(self.start + 4 * width * start)
        return np.frombuffer(self.spool.read(4 * width * (stop - start)), np.int32).reshape(-1, width)

    def scan(self) -> Iterator[Rows]:
        return (self.rows(start, start + _SCAN) for start in range(0, self.length, _SCAN))

    def rows_of(self, example: str) -> Rows:
        """The rows that apply to an example."""
        return self.rows() if self.example is None else self.rows(*self._spans.get(id_key(example), (0, 0)))

    def has(self, example: str) -> bool:
        return id_key(example) in self._spans

    @cached_property
    def _spans(self) -> dict[str, tuple[int, int]]:
        return {id_key(id_): span for id_, span in self.spans.items()}

    @cached_property
    def spans(self) -> dict[str, tuple[int, int]]:
        """Where each example's rows lie, in order of first appearance. Scattered rows are gathered first."""
        if (column := self.example) is None or not self.length:
            return {}
        column.refuse_errors()
        if "" in column.cells:
            raise column.error("the example is empty. Fill it in on every row", column.cells.index(""))
        ids: defaultdict[str, int] = defaultdict(count().__next__)
        spelled: dict[str, str] = {}
        meant = {id_: spelled.setdefault(id_key(id_), id_) for id_ in map(example_id, column.cells)}
        self.notes.extend(
            f'{self.place}: example "{a}" is read as "{b}".' for a, b in meant.items() if a != b
        )
        numbers = np.array([ids[meant[example_id(cell)]] for cell in column.cells], np.int32)
        last = 0
        for rows in self.scan():
            order = numbers[rows[:, column.index]]
            if (np.diff(order, prepend=last) < 0).any():
                whole = self.rows()
                self.spool.seek(self.start)
                self.spool.write(whole[np.argsort(numbers[whole[:, column.index]], kind="stable")].tobytes())
                break
            last = order[-1]
        ends = np.bincount(numbers, column.counts).astype(np.int64).cumsum().tolist()
        return dict(zip(ids, zip([0, *ends], ends, strict=False), strict=True))


def example_id(cell: Cell) -> str:
    return re.sub(r"^(\d+)[.,]0$", r"\1", spell(cell))


def id_key(id_: str) -> str:
    """Equal for two spellings of one example. Short codes such as `a` and `A` are two."""
    return unicodedata.normalize("NFKC", id_).casefold().removesuffix(".") if len(id_) > 2 else id_


def read_table(sheet: Sheet, spool: IO[bytes], expected: Collection[str] = ()) -> Table:
    """Find the header, helped by any `expected` titles, and read the rows below it."""
    blocks = _unmerged(sheet)
    lead: list[tuple[int, Sequence[Any]]] = []
    for lines, rows in blocks:
        lead += ((line, row) for line, row in zip(lines, rows, strict=True) if lead or _filled(row))
        if len(lead) >= _HEADER_WITHIN:
            break
    if not lead:
        raise InputError("there is nothing in it. It needs a header and rows", sheet.place)
    at = _header([row for _, row in lead], {normal(title) for title in (*expected, "example")})
    line, header = lead[at]
    below = [number for number, _ in lead[at + 1 :]], [row for _, row in lead[at + 1 :]]
    table = Table(sheet.place, spool, spool.seek(0, 2), line, sheet.separator)
    titles = [spell(clean(cell)) for cell in header]
    for cell in (cell for cell in header if isinstance(cell, _Unread)):
        raise InputError(cell, sheet.place)
    if above := [number for number, row in lead[:at] if _filled(row) and not str(row[0]).startswith("sep=")]:
        table.notes.append(f"{table.place}, {_lines(above)}: above the header; left out.")
    if _are_units([row for row in below[1] if _filled(row)]):
        units = next(i for i, row in enumerate(below[1]) if _filled(row))
        table.notes.append(f"{table.place}, line {below[0].pop(units)}: units; left out.")
        del below[1][units]
    _fill(table, titles, _without_footer(table, _data(table, titles, chain([below], blocks))))
    if hidden := [row + 1 for row in sorted(sheet.hidden_rows) if row >= line]:
        hidden = np.intersect1d(hidden, table.rows()[:, -1]).tolist()
        table.notes += [f"{table.place}, {_lines(hidden)}: hidden, and read all the same."] if hidden else []
    for column in table.fields:
        if not column.title and any(cell != "" for cell in column.cells):
            table.notes.append(
                f"{table.place}: column {column_letters(column.index)} has no title; left out."
            )
        elif column.title and column.index in sheet.hidden_columns:
            table.notes.append(f'{table.place}: "{column.title}" is hidden, and read all the same.')
    return table


def _lines(numbers: Sequence[int]) -> str:
    return f"line{'s' * (len(numbers) > 1)} {some(map(str, numbers))}"


def _are_units(rows: Sequence[Sequence[Any]]) -> bool:
    """Whether the first row has words over every column of numbers, and nothing much over the others."""
    if rows and all(clean(cell) in ("", "-") for cell in rows[0]):
        return len(rows) > 1
    has_unit = False
    for top, *rest in zip_longest(*rows, fillvalue="") if len(rows) > 1 else ():
        top, rest = clean(top), _filled(rest)
        if rest and not any(map(_is_word, rest)):
            if top != "" and (not _is_word(top) or readings(split_unit(spell(top))[0]) != (None, None)):
                return False
            has_unit |= spell(top).casefold() not in UNKNOWN and not (
                is_error(top) or isinstance(top, _Unread)
            )
        elif not _UNIT.fullmatch(spell(top).casefold()):
            return False
    return has_unit


def make_table(place: str, titles: Sequence[str], blocks: Iterable[Block], spool: IO[bytes]) -> Table:
    """A table of rows that have a cell for each title."""
    table = Table(place, spool, spool.seek(0, 2))
    _fill(table, titles, blocks)
    return table


def _fill(table: Table, titles: Sequence[str], blocks: Iterable[Block]) -> None:
    distinct: list[defaultdict[Any, int]] = [defaultdict(count().__next__) for _ in titles]
    for lines, rows in blocks:
        if not rows:
            continue
        coded = np.empty((len(rows), len(titles) + 1), np.int32)
        coded[:, -1] = lines
        for index, cells in enumerate(zip(*rows, strict=True)):
            try:
                coded[:, index] = list(map(distinct[index].__getitem__, cells))
            except TypeError:
                raise InputError(f'"{titles[index]}" must hold one value in each row', table.place) from None
        table.spool.write(coded.tobytes())
        table.length += len(rows)
    table.fields = [Field(table, i, title, _cleaned(list(distinct[i])), []) for i, title in enumerate(titles)]
    counts = [np.zeros(len(cells), np.int64) for cells in distinct]
    for coded in table.scan():
        for index, total in enumerate(counts):
            total += np.bincount(coded[:, index], minlength=len(total))
    for column, total in zip(table.fields, counts, strict=True):
        column.counts.extend(total.tolist())


def _are_bare(cells: Collection[Any]) -> bool:
    """Whether all are text that cleaning leaves as it is; told at once, since reals seldom repeat."""
    return set(map(type, cells)) == {str} and bool(_BARE.fullmatch("".join(cells)))


def _cleaned(cells: list[Any]) -> list[Cell]:
    return cells if _are_bare(cells) else [c if isinstance(c, _Unread) else clean(c) for c in cells]


def _unmerged(sheet: Sheet) -> Iterator[Block]:
    """A cell that is merged downwards holds for each of its rows."""
    tall = [area for area in sheet.merged if area.bottom > area.top]
    if not (tall or sheet.unread):
        return sheet.blocks()
    lines, rows = sheet.cells()
    for (at, column), holds in sheet.unread.items():
        rows[at][column] = _Unread(unreadable(at, column, holds))
    for area in tall:
        for row in rows[area.top + 1 : area.bottom + 1]:
            if area.left < len(row):
                row[area.left] = rows[area.top][area.left]
    return iter([(lines, rows)])


def _filled(row: Sequence[Any]) -> list[Cell]:
    return [cell for cell in _cleaned(list(row)) if cell != ""]


def _is_word(cell: Cell) -> bool:
    return type(cell) is str and not _NUMERIC.fullmatch(cell)


def _header(lead: list[Sequence[Any]], expected: set[str]) -> int:
    """Titles and remarks above a table are narrower than it is, or hold a date or a number."""
    rows = {at: cells for at, row in enumerate(lead[:_HEADER_WITHIN]) if (cells := _filled(row))}
    widths = Counter(map(len, rows.values()))
    usual = max(widths, key=lambda width: (widths[width], width))
    if usual == 1:
        usual = min(2, max(widths))
    # The header may lack a title, as over the index of a data frame.
    wide = [
        at
        for at, cells in rows.items()
        if len(cells) + (len(cells) > 1 and clean(lead[at][0]) == "") >= usual
    ]
    named = {at: len(expected & {normal(spell(cell)) for cell in cells}) for at, cells in rows.items()}
    best = max(named, key=lambda at: (named[at], at in wide))
    # One expected word may be data, as a shift called "day" is, if a possible header stands right above it.
    if named[best] > 1 or (named[best] and best in wide and (best - 1 not in wide or usual == 1)):
        return best
    worded = [at for at in wide[:4] if all(map(_is_word, rows[at]))]
    if worded and (worded[0] - 1 not in rows or (usual == 2 and len(worded) == 1)):
        return worded[0]
    return wide[0]


def _data(table: Table, titles: list[str], blocks: Iterable[Block]) -> Iterator[Block]:
    """Rows of the header's width, without empty rows, comments and repeats of the header."""
    width = len(titles)
    header = [title.casefold() for title in titles]
    first = next(index for index, title in enumerate(titles) if title)

    def is_plain(cell: Any) -> bool:
        text = spell(clean(cell))
        return text[:1] not in ("", "#") and text.casefold() != header[first]

    def are_plain(cells: set[Any]) -> bool:
        if _are_bare(cells):
            return {"", header[first]}.isdisjoint(map(str.casefold, cells))
        return all(map(is_plain, cells))

    def is_like_others(rows: Sequence[Sequence[Any]]) -> bool:
        """Under the titles `node1,node2`, among rows such as `node3,node7`, the same words are a row."""
        texts = {spell(clean(row[first])).casefold() for row in rows if len(row) > first} - {header[first]}
        stem = header[first].rstrip(digits)
        return stem != header[first] and any(text.rstrip(digits) == stem != text for text in texts)

    for lines, rows in blocks:
        if set(map(len, rows)) == {width} and are_plain({row[first] for row in rows}):
            yield lines, rows
            continue
        kept: dict[int, Sequence[Any]] = {}
        for line, row in zip(lines, rows, strict=True):
            if len(row) > width and (extra := _filled(row[width:])):
                raise InputError(
                    f'"{spell(extra[0])}" lies beyond the last of the header\'s {width} columns. '
                    "Give its column a title, or put quotes around a cell that contains the separator",
                    table.place,
                    line,
                )
            whole = [*row[:width], *[""] * (width - len(row))]
            if not is_plain(whole[first]):
                texts = [spell(clean(cell)).casefold() for cell in whole]
                is_comment = texts[first].startswith("# ") and not any(texts[first + 1 :])
                is_repeat = texts == header and width > 1 and not is_like_others(rows)
                if is_comment or not any(texts) or is_repeat:
                    continue
            kept[line] = whole
        yield list(kept), list(kept.values())


def _without_footer(table: Table, blocks: Iterable[Block]) -> Iterator[Block]:
    """Leave out a total or a remark below the rows."""
    held: Block = [], []
    for block in blocks:
        if len(block[1]) > 3:
            yield held
            held = block
        else:
            held = [*held[0], *block[0]], [*held[1], *block[1]]
    lines, rows = held
    end = len(rows)
    while end > max(1, len(rows) - 3) and _is_footer(rows[end - 1], rows[: end - 1]):
        end -= 1
        table.notes.append(f"{table.place}, line {lines[end]}: a total or a remark; left out.")
    yield lines[:end], rows[:end]


def _is_footer(row: Sequence[Any], above: Sequence[Sequence[Any]]) -> bool:
    label, *rest = _filled(row)
    if type(label) is not str or any(label in other for other in above):
        return False
    if label.casefold() in _ALSO_NAMES and not _adds_up(row, above):
        return False
    if TOTAL.fullmatch(label):
        return len(row) > 1 and not any(map(_is_word, rest))
    words = max(len(spell(clean(other[0])).split()) for other in above[:20])
    return not rest and len(row) > 1 and (len(label.split()) > words + 1 or not re.search(r"\w", label))


def _adds_up(row: Sequence[Any], above: Sequence[Sequence[Any]]) -> bool:
    columns = (
        [readings(spell(clean(cell)))[0] or 0 for cell in column] for column in zip(row, *above, strict=True)
    )
    return len(above) > 1 and any(
        total and np.isclose(total, [sum(parts), np.mean(parts)], 0.005).any() for total, *parts in columns
    )
