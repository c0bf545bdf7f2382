"""What the rows above a grid say: which columns are which days and shifts, and on which weekdays."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from unwritten.io.calendars import month
from unwritten.io.cells import Cell, spell
from unwritten.io.dates import SATURDAY_SUNDAY, day_facts
from unwritten.io.grid.days import Days, Form, first_weekday

Cells = Sequence[Sequence[Cell]]

_CARRIED = 7  # days at most, from the month before or into the month after; twice that if only before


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
    if "" in texts or len(set(texts)) < min(4, len(texts)):
        return False
    if named := first_weekday(texts, _offsets(texts, days)):
        # Somebody's codes may spell a week in one of so many languages.
        fits = days.form is not Form.DATE or named[0] == date.fromordinal(days.numbers[0]).weekday()
        return max(map(len, texts)) > 1 or (fits and len(texts) >= 5)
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
    longest = max((range(start, stop) for start, stop in pairwise(turns)), key=len)
    last = days.numbers[longest[-1]]
    is_full = date.fromordinal(last + 1).day == 1 if is_dated else last >= 28
    after = len(days) - longest.stop
    if is_full and numbers[longest[0]] == 1 and max(longest.start, after) <= _CARRIED * (1 if after else 2):
        return longest
    return whole


def day_labels(header: Header, cells: Cells, kept: range, first: int) -> list[Cell]:
    """Dates or day numbers. Numbers that start again, and weekdays that recur, become a count from 1.

    That count is from the day at place `first`, so days that are carried over count down from 0.
    """
    days = header.days
    spelled = [cells[header.row][days.columns[i]] for i in kept]
    numbers = [days.numbers[i] for i in kept]
    if days.form is Form.DATE:
        return [date.fromordinal(number) for number in numbers]
    if len(set(spelled)) == len(spelled) and not are_day_numbers(header, cells):
        return spelled
    if numbers == sorted(set(numbers)):
        return list(numbers)
    offsets = _offsets(header.weekdays, days)
    return [offsets[i] - offsets[first] + 1 for i in kept]


def are_day_numbers(header: Header, cells: Cells) -> bool:
    """Whether they may be a month's. "D3" is a name, and "Mon 3" and "Mar 3" are not."""
    if header.days.form is not Form.WORDED:
        return header.days.form is Form.NUMBER
    spelled = [spell(cells[header.row][column]) for column in header.days.columns]
    words = {re.sub(r"[ _]?\d+$", "", text) for text in spelled}
    return not (len(words) == 1 and (word := words.pop()).isalpha() and not month(word))


def week_facts(header: Header, kept: range, first: int) -> list[dict[str, Cell]]:
    """Each day's weekday, week and weekend, as far as the header tells. The day at `first` is in week 1."""
    days = header.days
    offsets = _offsets(header.weekdays, days)
    named = first_weekday(header.weekdays, offsets) if header.weekdays else None
    weekend = named[1] if named else SATURDAY_SUNDAY
    if days.form is Form.DATE:
        start = date.fromordinal(days.numbers[0]).weekday()
    elif named:
        start = named[0]
    elif header.weekdays:
        return [{"weekday": header.weekdays[i], "week": (offsets[i] - offsets[first]) // 7 + 1} for i in kept]
    else:
        return [{} for _ in kept]
    return [day_facts(start + offsets[i], start + offsets[first], weekend) for i in kept]
