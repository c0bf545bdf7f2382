"""What the rows above a grid say: which columns are which days and shifts, and on which weekdays."""

import calendar
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from unwritten.io.cells import Cell, spell
from unwritten.io.dates import WEEKDAYS
from unwritten.io.grid.days import Days, Form
from unwritten.io.grid.weekdays import SATURDAY_SUNDAY, first_weekday
from unwritten.io.kinds import fold

Cells = Sequence[Sequence[Cell]]

_CARRIED = 7  # days at most, from the month before or into the month after
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH_NAME = re.compile(
    r"(?<![^\W\d_])(january|february|march|april|may|june|july|august|september|october|november|december|"
    rf"sept|{'|'.join(_MONTHS)})(?![^\W\d_])"
)


@dataclass(frozen=True)
class Header:
    """`rows` are those that belong to it. `slots` has each column that holds codes, with its day's place."""

    row: int
    rows: range
    days: Days
    slots: Mapping[int, int]
    shifts: Mapping[int, Cell] = field(default_factory=dict)  # by column, where a day has one per shift
    weekdays: Sequence[str] = ()  # as spelled, one per day


def read_header(cells: Cells, row: int, days: Days, limit: int) -> Header:
    """The header around a row of days. It ends above row `limit`."""
    rows = [row]
    weekdays = [re.sub(r"[\d\W]+", " ", spell(cells[row][column])).strip() for column in days.columns]
    if days.form is Form.WEEKDAY:
        weekdays = [spell(cells[row][column]) for column in days.columns]
    elif not _are_weekdays(weekdays, days):
        weekdays = []
    for near in (row + 1, row - 1, row + 2, row - 2):
        if 0 <= near < limit:
            texts = [spell(cells[near][column]) for column in days.columns]
            if _are_weekdays(texts, days) and (abs(near - row) == 1 or len(set(texts)) >= min(5, len(days))):
                rows.append(near)
                weekdays = weekdays or texts
    slots = {column: day for day, column in enumerate(days.columns)}
    shifts: dict[int, Cell] = {}
    if max(rows) + 1 < limit and (shifts := _shifts(cells[row], cells[max(rows) + 1], days)):
        rows.append(max(rows) + 1)
        slots = {column: sum(first <= column for first in days.columns) - 1 for column in shifts}
    return Header(row, range(min(rows), max(rows) + 1), days, slots, shifts, weekdays)


def _are_weekdays(texts: Sequence[str], days: Days) -> bool:
    if "" in texts:
        return False
    if first_weekday(texts, _offsets(texts, days)):
        return True
    # In a language that is not known, or as numbers: seven names that come round again.
    pairs = {(offset % 7, text) for offset, text in zip(days.offsets, texts, strict=True)}
    return len(texts) > 7 and len(pairs) == len(set(texts)) == len({day for day, _ in pairs}) >= 6


def _offsets(weekdays: Sequence[str], days: Days) -> Sequence[int]:
    """Day numbers do not say how long a month is when its last days are left out; weekdays do."""
    turn = next((i for i in range(1, len(days)) if days.numbers[i] < days.numbers[i - 1]), None)
    for extra in range(4 if turn and weekdays else 0):
        offsets = [offset + extra * (i >= (turn or 0)) for i, offset in enumerate(days.offsets)]
        if first_weekday(weekdays, offsets):
            return offsets
    return days.offsets


def _shifts(day_row: Sequence[Cell], below: Sequence[Cell], days: Days) -> dict[int, Cell]:
    """The shift of each column, if the days span several columns with different titles beneath."""
    widths = [later - earlier for earlier, later in pairwise(days.columns)]
    if 2 * widths.count(1) > len(widths):
        return {}
    shifts: dict[int, Cell] = {}
    for first, width in zip(days.columns, [*widths, max(widths)], strict=True):
        span = range(first, min(first + width, len(below)))
        titles = {c: below[c] for c in span if day_row[c] in ("", day_row[first]) and below[c] != ""}
        if first == days.columns[-1]:  # totals may follow it
            titles = {column: title for column, title in titles.items() if title in shifts.values()}
        if not titles or len(set(titles.values())) < len(titles):
            return {}
        shifts |= titles
    return shifts if len(shifts) > len(days) else {}


def main_month(days: Days) -> range:
    """The places of the days that are not carried over from the month before, or into the month after."""
    whole = range(len(days))
    is_dated = days.form is Form.DATE
    numbers = [date.fromordinal(n).day for n in days.numbers] if is_dated else days.numbers
    turns = [0, *(i for i in whole[1:] if numbers[i] < numbers[i - 1]), len(days)]
    month = max((range(start, stop) for start, stop in pairwise(turns)), key=len)
    is_full = date.fromordinal(days.numbers[month[-1]] + 1).day == 1 if is_dated else numbers[month[-1]] >= 28
    if is_full and numbers[month[0]] == 1 and max(month.start, len(days) - month.stop) <= _CARRIED:
        return month
    return whole


def day_labels(header: Header, cells: Cells, kept: range) -> list[Cell]:
    """Dates or day numbers. Numbers that start again, and weekdays that recur, become a count from 1."""
    days = header.days
    spelled = [cells[header.row][days.columns[i]] for i in kept]
    numbers = [days.numbers[i] for i in kept]
    if days.form is Form.DATE:
        return [date.fromordinal(number) for number in numbers]
    is_coded = len({re.sub(r"\d+$", "", spell(cell)) for cell in spelled}) == 1 and re.fullmatch(
        r"[^\W\d]+[ _]?\d+", spell(spelled[0])
    )
    if len(set(spelled)) == len(spelled) and (
        days.form <= Form.WEEKDAY
        or (days.form is Form.WORDED and is_coded and not _MONTH_NAME.match(fold(spell(spelled[0]))))
    ):
        return spelled
    if numbers == sorted(set(numbers)):
        return list(numbers)
    offsets = _offsets(header.weekdays, days)
    return [offsets[i] - offsets[kept[0]] + 1 for i in kept]


def week_facts(header: Header, kept: range, titles: Sequence[Cell]) -> dict[str, list[Cell]]:
    """Weekday, week and weekend, as far as the header or a title such as "March 2025" tells them."""
    days = header.days
    offsets = _offsets(header.weekdays, days)
    named = first_weekday(header.weekdays, offsets) if header.weekdays else None
    weekend = named[1] if named else SATURDAY_SUNDAY
    if days.form is Form.DATE:
        start = date.fromordinal(days.numbers[0]).weekday()
    elif named:
        start = named[0]
    elif first := _titled_month(titles, [days.numbers[i] for i in kept]):
        start = first.weekday() - offsets[kept[0]]
    elif header.weekdays:
        weeks: list[Cell] = [(offsets[i] - offsets[kept[0]]) // 7 + 1 for i in kept]
        return {"weekday": [header.weekdays[i] for i in kept], "week": weeks}
    else:
        return {}
    counts = [start + offsets[i] for i in kept]  # from a Monday
    return {
        "weekday": [WEEKDAYS[count % 7] for count in counts],
        "week": [count // 7 - counts[0] // 7 + 1 for count in counts],
        "weekend": [count % 7 in weekend for count in counts],
    }


def _titled_month(titles: Sequence[Cell], numbers: list[int]) -> date | None:
    """The first day of the one month that the titles name, if the days are all of that month's."""
    texts = [fold(spell(title)) for title in titles if not isinstance(title, date)]
    text = " | ".join(text for text in texts if not re.search(r"\d+[-/.]\d+[-/.]\d+", text))
    found = {(title.year, title.month) for title in titles if isinstance(title, date) and title.day == 1}
    found |= {
        (int(y), int(m)) for y, m in re.findall(r"(?<!\d)(20\d\d) ?[-_/.年년] ?(0?[1-9]|1[0-2])(?!\d)", text)
    }
    found |= {(int(y), int(m)) for m, y in re.findall(r"(?<!\d)(0?[1-9]|1[0-2])[/.](20\d\d)(?!\d)", text)}
    years = re.findall(r"(?<!\d)20\d\d(?!\d)", text)
    found |= {
        (int(year), _MONTHS.index(name[:3]) + 1) for name in _MONTH_NAME.findall(text) for year in years
    }
    if len(found) != 1:
        return None
    year, month = found.pop()
    return (
        date(year, month, 1) if numbers == list(range(1, calendar.monthrange(year, month)[1] + 1)) else None
    )
