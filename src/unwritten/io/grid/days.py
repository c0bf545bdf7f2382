"""Find a row of days, by the way that they follow one another."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import IntEnum
from itertools import accumulate, groupby, pairwise

from unwritten.io import calendars
from unwritten.io.cells import Cell, spell
from unwritten.io.dates import ORDERS, SATURDAY_SUNDAY, date_readings, from_serial
from unwritten.io.days import completed
from unwritten.io.titles import DAYS

FEWEST_DAYS = 3
_FEWEST_WEEKDAYS = 5  # fewer could be anybody's codes
_LONGEST_GAP = 4  # days from one column to the next, as over a long weekend
_FORTNIGHT = 14
_TWO_MONTHS = 62  # days from one meeting, match or service to the next
_LOOK_AHEAD = 13  # columns; a day may span one per shift, and a week may be followed by its totals


class Form(IntEnum):
    """How days are written, from the form that says least."""

    LABEL = 0
    WEEKDAY = 1
    WORDED = 2  # "Mon 3", "D3", "3 March"
    NUMBER = 3
    DATE = 4


@dataclass(frozen=True)
class Days:
    """Each day's first column, its number (a date's ordinal) and how many days it comes after the first."""

    form: Form
    columns: Sequence[int]
    numbers: Sequence[int]
    offsets: Sequence[int]
    is_loose: bool = False  # they only ascend, as dates of any other kind may do by chance

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def merit(self) -> tuple[int, Form]:
        return len(self), self.form


def find_days(row: Sequence[Cell], date_order: str | None) -> Days | None:
    """The longest run of days in the row."""
    if len(set(row) - {""}) < FEWEST_DAYS:
        return None
    runs = [run for form, numbers in _readings(row, date_order) for run in _runs(form, numbers)]
    best = max(runs, key=lambda run: run.merit, default=None)
    if best and best.offsets[-1] < 2 * len(best) and 2 * len(best) > len(set(row) - {""}):
        return best
    return max([*runs, *_occasions(row, date_order)], key=lambda run: run.merit, default=None)


def find_weekdays(row: Sequence[Cell]) -> Days | None:
    """The longest run of weekdays' names in the row."""
    words = [cell for cell in row if isinstance(cell, str) and 0 < len(cell) < 15 and not cell.isdecimal()]
    if len(words) < _FEWEST_WEEKDAYS or len(set(words)) < 4:
        return None
    return _weekdays(row, words, english=True) or _weekdays(row, words, english=False)


def first_weekday(texts: Sequence[str], offsets: Sequence[int]) -> tuple[int, tuple[int, ...]] | None:
    """The weekday at offset 0, and the weekend, if the texts name the days at these offsets."""
    pairs = {(text, offset % 7) for text, offset in zip(texts, offsets, strict=True)}
    for english in (True, False) if 0 < len(pairs) <= _FORTNIGHT else ():
        fits = set.intersection(
            *(
                {(language, (day - offset) % 7) for language, day in calendars.weekdays(text, english)}
                for text, offset in pairs
            )
        )
        if len(starts := {start for _, start in fits}) == 1:
            ends = {SATURDAY_SUNDAY if english else calendars.weekend(language) for language, _ in fits}
            return starts.pop(), max(ends)
    return None


def _weekdays(row: Sequence[Cell], words: Sequence[str], english: bool) -> Days | None:
    """A row is in one language throughout, which is what makes single letters safe to read."""
    options = {word: calendars.weekdays(word, english) for word in set(words)}
    best: list[tuple[int, int]] = []
    for start in (at for at, cell in enumerate(row) if options.get(str(cell))):
        if best and start <= best[-1][0]:
            continue
        for language, first in sorted(options[str(row[start])]):
            run = [(start, first)]  # columns, and days from the Monday before the first
            for column in range(start + 1, len(row)):
                last, day = run[-1]
                named = options.get(str(row[column]), frozenset())
                steps = (1, 7 - day % 7) if day % 7 in (4, 5) else (1,)  # a week may lack its last days
                if step := next((step for step in steps if (language, (day + step) % 7) in named), 0):
                    run.append((column, day + step))
                elif row[column] not in ("", row[last]) and (named or column - last > 2):
                    break
            best = max(best, run, key=len)
    named_so = {row[column] for column, _ in best}
    is_most = 2 * len(best) > sum(word in named_so for word, _ in groupby(words))
    is_terse = not english and all(len(spell(word)) == 1 for word in named_so)
    if (
        len(best) < _FEWEST_WEEKDAYS + (is_terse and len(best) < len(words) - 1) * 2
        or len(named_so) < 4
        or not is_most
        or all(spell(word)[-1].isdigit() for word in named_so)  # P1 to P5 are weekdays somewhere, but seldom
    ):
        return None
    offsets = [day - best[0][1] for _, day in best]
    return Days(Form.WEEKDAY, [column for column, _ in best], [offset + 1 for offset in offsets], offsets)


def _readings(row: Sequence[Cell], date_order: str | None) -> Iterator[tuple[Form, list[int | None]]]:
    """Each way of giving the cells numbers."""
    dates = [date_readings(cell) for cell in row]
    if any(dates):
        for order in [date_order] if date_order else ORDERS:
            days = [found.get(order) for found in dates]
            yield (
                Form.DATE,
                [day.toordinal() if day and not isinstance(day, datetime) else None for day in days],
            )
    texts = [
        unicodedata.normalize("NFKC", spell(c)) if not d else "" for c, d in zip(row, dates, strict=True)
    ]
    bare = [
        int(m[1]) if (m := re.fullmatch(r"(\d{1,5}|\d{8})(?:\.0?|,0)?", text)) else None for text in texts
    ]
    yield Form.NUMBER, [None if from_serial(n) else n for n in bare]
    yield Form.DATE, [day.toordinal() if day else None for day in map(from_serial, bare)]
    digits = [
        re.findall(r"\d+", t) if n is None and len(t) < 30 else [] for t, n in zip(texts, bare, strict=True)
    ]
    for part in (0, -1):
        yield Form.WORDED, [int(found[part]) if 0 < len(found) <= 2 else None for found in digits]


def _runs(form: Form, numbers: list[int | None]) -> Iterator[Days]:
    taken: set[int] = set()
    for start, first in enumerate(numbers):
        if first is None or start in taken:
            continue
        columns, values, offsets = [start], [first], [0]
        last = start  # the last column of the last day
        is_unbroken = True
        for column in range(start + 1, len(numbers)):
            if column - last > _LOOK_AHEAD:
                break
            if (number := numbers[column]) is None:
                continue
            step = _step(form, values[-1], number)
            is_near = 1 < step <= _LONGEST_GAP or (form is Form.DATE and step in (5, 6, 7, _FORTNIGHT))
            if step == 0 and is_unbroken:
                last = column
            elif step == 1 or (is_near and is_unbroken and column - last <= 2):
                columns.append(column)
                values.append(number)
                offsets.append(offsets[-1] + step)
                last, is_unbroken = column, True
            else:
                is_unbroken = False
        steps = [later - earlier for earlier, later in pairwise(offsets)]
        if len(columns) >= FEWEST_DAYS and (2 * steps.count(1) > len(steps) or form is Form.DATE):
            taken.update(columns)
            yield Days(form, columns, values, offsets)


def _occasions(row: Sequence[Cell], date_order: str | None) -> Iterator[Days]:
    """Dates side by side at any intervals. Those without a year are names."""
    are_days = any(spell(cell) in DAYS for cell in row[:3])
    dated = [date_readings(cell) for cell in row]
    readings = dated if any(dated[1:]) else [completed(spell(cell), are_days) for cell in row]
    for order in ([date_order] if date_order else ORDERS) if any(readings) else ():
        days = {
            at: x[order].toordinal() for at, x in enumerate(readings) if at and type(x.get(order)) is date
        }
        runs: list[list[int]] = []
        for at, day in days.items():
            step = day - days.get(at - 1, day)
            if not 0 < (step if readings is dated else step % 366) <= _TWO_MONTHS:
                runs.append([])
            runs[-1].append(at)
        for run in runs:
            steps = [days[later] - days[earlier] for earlier, later in pairwise(run)]
            if len(run) < FEWEST_DAYS or 2 * steps.count(1) > len(steps):
                continue  # among daily dates, a leap is a slip
            if readings is dated:
                yield Days(Form.DATE, run, [days[at] for at in run], [0, *accumulate(steps)], True)
            else:
                yield Days(Form.LABEL, run, range(1, len(run) + 1), range(len(run)), True)


def _step(form: Form, earlier: int, later: int) -> int:
    """The fewest days from one to the other."""
    if form is not Form.DATE and 26 <= earlier <= 31 and 1 <= later <= 3:
        return max(earlier, 28) - earlier + later
    return later - earlier
