"""A sheet with its days running across, and what its rows and columns are called on the real one."""

from collections.abc import Sequence
from dataclasses import dataclass

from unwritten.errors import InputError
from unwritten.io.cells import Area, Cell, Sheet, column_letters, spell
from unwritten.io.grid.days import Days, Form, find_days, find_weekdays
from unwritten.io.grid.header import Cells
from unwritten.rules.english.words import is_time

_MARGIN = 3  # columns at the left, in which days may run down
TOP = 30  # rows from the top, in which days that run across would be
_WEEK = 7


@dataclass(frozen=True)
class View:
    """If `is_turned`, the days run down the sheet, and `cells` has its columns as rows."""

    place: str
    cells: Cells
    lines: Sequence[int]  # of the sheet's own rows
    merged: Sequence[Area]
    is_turned: bool = False
    titles: Sequence[Cell] = ()  # taken out from above the names before turning

    def line(self, row: int, column: int) -> int:
        return self.lines[column if self.is_turned else row]

    def row(self, row: int) -> str:
        return self.rows([row])

    def rows(self, rows: Sequence[int]) -> str:
        """ "lines 3 to 5, 9", or "columns C to E, I"."""
        label = column_letters if self.is_turned else lambda row: str(self.lines[row])
        starts = [row for row in rows if row - 1 not in rows]
        ends = [row for row in rows if row + 1 not in rows]
        spans = (
            label(a) if a == b else f"{label(a)} to {label(b)}" for a, b in zip(starts, ends, strict=True)
        )
        return f"{'column' if self.is_turned else 'line'}{'s' * (len(rows) > 1)} {', '.join(spans)}"

    def column(self, column: int) -> str:
        return f"line {self.lines[column]}" if self.is_turned else f"column {column_letters(column)}"

    def area(self, area: Area) -> Area:
        """From the sheet's to the view's, or back."""
        return _turned(area) if self.is_turned else area

    def error(self, cause: str, row: int, column: int) -> InputError:
        return InputError(cause, self.place, self.line(row, column))


def view_of(sheet: Sheet, date_order: str | None) -> View:
    """Merged cells all have their value."""
    lines, cells = sheet.cells()
    for area in sheet.merged:
        for row in cells[area.top : area.bottom + 1]:
            for column in range(area.left, min(area.right + 1, len(row))):
                row[column] = cells[area.top][area.left]
    if (days := _days_down(cells, date_order)) is None:
        return View(sheet.place, cells, lines, sheet.merged)
    titles: list[Cell] = []
    for row in cells[: days.columns[0]]:
        if row[0] != "" and set(row) <= {"", row[0]}:
            titles.append(row[0])
            row[:] = [""] * len(row)
    columns = [list(column) for column in zip(*cells, strict=True)]
    return View(sheet.place, columns, lines, list(map(_turned, sheet.merged)), True, titles)


def _turned(area: Area) -> Area:
    return Area(area.left, area.top, area.right, area.bottom)


def _days_down(cells: Cells, date_order: str | None) -> Days | None:
    """The days in one of the first columns, unless a row has a better claim to them."""
    margin = list(zip(*(row[:_MARGIN] for row in cells[:400]), strict=True))
    found = [days for column in margin if (days := _surely_days(column, date_order))]
    if not found:
        return None
    down = max(found, key=lambda days: (days.form in (Form.DATE, Form.WEEKDAY), len(days)))
    for row in cells[:TOP]:
        across = find_weekdays(row) or find_days(row, date_order)
        if across and across.form in (Form.DATE, Form.WEEKDAY):
            return None
        if across and down.form in (Form.NUMBER, Form.WORDED) and across.form >= down.form:
            return None
    return down


def _surely_days(column: Sequence[Cell], date_order: str | None) -> Days | None:
    """People may be numbered too, so numbers need a title such as "Day", or weekdays with them."""
    days = find_days(column, date_order)
    if days and len(days) >= _WEEK - 2:
        title = spell(column[days.columns[0] - 1]) if days.columns[0] else ""
        words = [spell(column[i]).strip("0123456789. ") for i in days.columns]
        if days.form is Form.DATE or is_time(title.casefold()) or find_weekdays(words):
            return days
    return find_weekdays(column)
