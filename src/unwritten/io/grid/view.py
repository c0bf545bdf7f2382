"""A sheet with its days running across, and what its rows and columns are called on the real one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from unwritten.errors import InputError
from unwritten.io.cells import Area, Cell, Sheet, column_letters, is_error, spell, unreadable
from unwritten.io.days import completed
from unwritten.io.grid.days import Days, Form, find_days, find_weekdays
from unwritten.io.grid.header import Cells, main_month
from unwritten.io.options import DataOptions
from unwritten.io.titles import CALENDAR, DAYS, LABELS
from unwritten.rules.english.words import is_time
from unwritten.rules.names import normal

_MARGIN = 3  # columns at the left, in which days may run down even though a row counts upwards
TOP = 30  # rows from the top, in which days that run across would be
_WEEK = 7
_MONTH = 28  # days at least
UNREAD = "#?"  # stands in for a cell that has no value to read
TALLY = "0.00"  # and for a total that has none, so that it looks like the others
_COUNTING = re.compile(r"the formula =\W*(COUNT|SUM)", re.IGNORECASE)

At = tuple[int, int]  # a row and a column, from 0


class _Claim(IntEnum):
    """Of a row or a column to be the days, from the weakest. People may be numbered as days are."""

    NONE = 0
    LOOSE = 1  # dates that only ascend
    COUNTED = 2  # N01, N02, N03
    USUAL = 3  # 1, 2, 3, or D1, D2, D3
    MONTH = 4  # 1 to 30
    CALENDAR = 5  # with weekdays or months
    DATED = 6


@dataclass(frozen=True)
class View:
    """If `is_turned`, the days run down the sheet, and `cells` has its columns as rows."""

    sheet: Sheet
    cells: Cells
    lines: Sequence[int]  # of the sheet's own rows
    unread: Mapping[At, str]  # by the sheet's own cells, with what they hold
    order: Sequence[int] = ()  # if it is turned: the sheet's column for each row
    titles: Sequence[Cell] = ()  # taken out from above the names before turning

    @property
    def is_turned(self) -> bool:
        return bool(self.order)

    @property
    def hidden_rows(self) -> frozenset[int]:
        hidden = frozenset(
            row for row, column in enumerate(self.order) if column in self.sheet.hidden_columns
        )
        return hidden if self.is_turned else self.sheet.hidden_rows

    @property
    def hidden_columns(self) -> frozenset[int]:
        return self.sheet.hidden_rows if self.is_turned else self.sheet.hidden_columns

    def at(self, row: int, column: int) -> At:
        """On the sheet."""
        return (column, self.order[row]) if self.is_turned else (row, column)

    def line(self, row: int, column: int) -> int:
        return self.lines[column if self.is_turned else row]

    def row(self, row: int) -> str:
        return self.rows([row])

    def rows(self, rows: Iterable[int]) -> str:
        return self._spans({self.order[row] if self.is_turned else row for row in rows}, self.is_turned)

    def column(self, column: int) -> str:
        return self.columns([column])

    def columns(self, columns: Iterable[int]) -> str:
        return self._spans(set(columns), not self.is_turned)

    def _spans(self, places: set[int], are_columns: bool) -> str:
        """ "lines 3 to 5, 9", or "columns C to E, I"."""
        label = column_letters if are_columns else lambda row: str(self.lines[row])
        starts, ends = (sorted(at for at in places if at + step not in places) for step in (-1, 1))
        spans = (
            label(a) if a == b else f"{label(a)} to {label(b)}" for a, b in zip(starts, ends, strict=True)
        )
        return f"{'column' if are_columns else 'line'}{'s' * (len(places) > 1)} {', '.join(spans)}"

    def area(self, area: Area) -> Area:
        """From the sheet's to the view's, or back."""
        return Area(area.left, area.top, area.right, area.bottom) if self.is_turned else area

    def error(self, cause: str, row: int, column: int) -> InputError:
        return InputError(cause, self.sheet.place, self.line(row, column))

    def require(self, cells: Iterable[At]) -> None:
        """Refuse the first of these cells that has no value to read."""
        for at in (self.at(*cell) for cell in cells) if self.unread else ():
            if at in self.unread:
                raise InputError(unreadable(*at, self.unread[at]), self.sheet.place)


def view_of(sheet: Sheet, options: DataOptions) -> View:
    """Merged cells all have their value."""
    lines, cells = sheet.cells()
    errors = {cell for row in cells for cell in row if is_error(cell)}
    places = ((i, j) for i, row in enumerate(cells) for j, cell in enumerate(row) if cell in errors)
    unread = {(i, j): f"the error {cells[i][j]}" for i, j in (places if errors else ())} | dict(sheet.unread)
    tallies = {i for (i, _), holds in unread.items() if _COUNTING.match(holds)}
    for (i, j), holds in unread.items():
        is_tally = _COUNTING.match(holds) or (i in tallies and "=," in holds)  # a shared formula has no text
        cells[i][j] = TALLY if is_tally else UNREAD
    for area in sheet.merged:
        for row in cells[area.top : area.bottom + 1]:
            for column in range(area.left, min(area.right + 1, len(row))):
                row[column] = cells[area.top][area.left]
    if (found := _days_down(cells, options.date_order)) is None:
        return View(sheet, cells, lines, unread)
    at, days = found
    titles: list[Cell] = []
    for row in cells[: days.columns[0]]:
        if row[0] != "" and set(row) <= {"", row[0]}:
            titles.append(row[0])
            row[:] = [""] * len(row)
    columns = [list(column) for column in zip(*cells, strict=True)]
    words = [{column[row] for row in days.columns} - {""} for column in columns]
    # Columns of codes may stand before the days too.
    late = [i for i in range(at) if not options.grid_range and _are_shared(words, i)]
    order = [*(i for i in range(at + 1) if i not in late), *late, *range(at + 1, len(columns))]
    return View(sheet, [columns[i] for i in order], lines, unread, order, titles)


def _are_shared(words: Sequence[set[Cell]], at: int) -> bool:
    return any(
        isinstance(word, str) for i, other in enumerate(words) if i != at for word in other & words[at]
    )


def _days_down(cells: Cells, date_order: str | None) -> tuple[int, Days] | None:
    """The column of the days, unless a row has a better claim to them."""
    across, header_ends = _Claim.NONE, TOP
    for at, row in enumerate(cells[:TOP]):
        # Weekdays are sought only where they can be, since all the languages take half a second to load.
        if days := find_days(row, date_order) or (at <= header_ends and find_weekdays(row)):
            header_ends = min(header_ends, at + 1) if len(days) >= _MONTH else header_ends
            across = max(across, _claim(days, row))
    if across is _Claim.DATED:
        return None
    width = TOP if across in (_Claim.NONE, _Claim.CALENDAR) else _MARGIN
    margin = list(zip(*(row[:width] for row in cells[:400]), strict=True))
    found = [
        (_claim(days, column), len(days), -at, days)
        for at, column in enumerate(margin)
        if (days := surely_days(column, date_order, across <= _Claim.COUNTED))
    ]
    best = max(found, key=lambda each: each[:3], default=None)
    return (-best[2], best[3]) if best and best[0] > across else None


def _claim(days: Days, line: Sequence[Cell]) -> _Claim:
    texts = [spell(line[at]) for at in days.columns]
    if days.is_loose:
        return _Claim.LOOSE
    if days.form in (Form.DATE, Form.WEEKDAY):
        return _Claim.DATED if days.form is Form.DATE else _Claim.CALENDAR
    words = [text.strip("0123456789. ") for text in texts]
    if days.form is Form.WORDED and (find_weekdays(words) or completed(texts[0], are_days=False)):
        return _Claim.CALENDAR
    if len(main_month(days)) in range(_MONTH, 32) and 1 in days.numbers:
        return _Claim.MONTH
    is_usual = (
        words[0].casefold() == "d" or words[0] in DAYS or (days.form is Form.NUMBER and days.numbers[0] <= 31)
    )
    return _Claim.USUAL if is_usual else _Claim.COUNTED


def surely_days(column: Sequence[Cell], date_order: str | None, is_alone: bool) -> Days | None:
    """People may be numbered too, so numbers need a title such as "Day", or weekdays with them.

    Less will do if it `is_alone`: if nothing that runs across is likelier to be days than people.
    """
    if days := find_days(column, date_order):
        title = normal(spell(column[days.columns[0] - 1])) if days.columns[0] else ""
        claim = _claim(days, column)
        if claim in (_Claim.DATED, _Claim.LOOSE):
            is_whole = is_alone and 2 * len(days) > sum(cell != "" for cell in column)
            if is_whole or (len(days) >= 4 and claim is _Claim.DATED):
                return days
        elif len(days) >= _WEEK - 2:
            is_month = is_alone and claim is _Claim.MONTH and title not in LABELS and title != "#"
            if is_month or claim is _Claim.CALENDAR or title in CALENDAR or is_time(title):
                return days
    return find_weekdays(column) if is_alone or 3 * len(set(column)) <= 2 * len(column) + _WEEK else None
