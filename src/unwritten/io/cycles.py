"""Days, weeks, months and hours that come round again: their order, and where a run of them starts."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, time
from itertools import pairwise
from statistics import median_low

import numpy as np

from unwritten.data.instance import Hours, Value
from unwritten.io.calendars import months, weekdays
from unwritten.io.cells import spell
from unwritten.io.days import LEAP_YEAR, around, completed, turns_month
from unwritten.io.tables import Field
from unwritten.io.titles import CALENDAR, DAYS, MONTHS, WEEKS

Columns = Mapping[Field, Sequence[Value | None]]  # the object of each distinct cell
_MOST_SLOTS = 96  # the quarters of an hour in a day


@dataclass(frozen=True)
class Cycle:
    places: Mapping[Value, int]
    period: int
    is_numbered: bool = False  # and so it ascends, unless something shows that it turns


def in_calendar(name: str, columns: Columns, labels: Sequence[Value], order: str | None) -> dict[Value, int]:
    """How far each lies after the first, for a set that the calendar or the clock puts in order.

    The week may start on Sunday, and the days may be 30, 31, 1, 2. The order of the rows shows that, or else
    the widest gap. Numbers and times that simply ascend give nothing, and nor do other names.
    """
    cycle = next(_cycles(name, labels, order), None) if len(labels) > 1 else None
    if cycle is None:
        return {}
    places = sorted(cycle.places.values())
    first = places[around(places, cycle.period).index(0)]
    if cycle.is_numbered and not (name in DAYS and turns_month(places)):
        first = places[0]
    if cycle.is_numbered or len(places) == cycle.period:
        fitting = _firsts(cycle, columns)
        first = fitting[0] if len(fitting) == 1 else first
    after = {label: at - first + cycle.period * (at < first) for label, at in cycle.places.items()}
    if cycle.is_numbered and first != places[0]:
        steps = np.diff(sorted(after.values()))
        # At most a long weekend is skipped; but the shifts at 22:00, 06:00 and 14:00 are no run of hours.
        if len(steps) > 1 and steps.max() <= 4 * steps.min() <= cycle.period / 3:
            return after
        after = {label: at - places[0] for label, at in cycle.places.items()}
    return after if isinstance(labels[0], str) else {}


def first_gap(labels: Sequence[Value], places: Mapping[Value, int]) -> tuple[Value, ...]:
    """The first two neighbours with something between them, where most follow at once."""
    steps = {(a, b): places[b] - places[a] for a, b in pairwise(labels)}
    return next((pair for pair, step in steps.items() if step > 1 == median_low(steps.values())), ())


def _cycles(name: str, labels: Sequence[Value], order: str | None) -> Iterator[Cycle]:
    """Unless the set is called a day or the like, only English is tried, and "1-2" and "1.2" are no dates."""
    if all(isinstance(label, time) for label in labels):
        seconds: dict[Value, int] = {x: round(Hours.at(x) * 3600) for x in labels if isinstance(x, time)}
        yield from [Cycle(seconds, 86400, True)] * (len(labels) <= _MOST_SLOTS)
    if all(isinstance(label, str) for label in labels):
        names = list(map(str, labels))
        for cycle in _named(names, name in CALENDAR), _dated(names, order, name in CALENDAR):
            yield from [cycle] if cycle else ()
    if name in CALENDAR and all(type(label) in (int, str) for label in labels):
        yield from _numbered(name, labels)


def _named(names: Sequence[str], are_days: bool) -> Cycle | None:
    for look_up, period in ((weekdays, 7), (months, 12)):
        for english in (True, False)[: 1 + are_days] if len(names) <= period else ():
            meant = [dict(sorted(look_up(name, english))) if name.isalpha() else {} for name in names]
            for language in sorted(set.intersection(*map(set, meant))):
                places = [one[language] for one in meant]
                if len(set(places)) == len(names) and (are_days or min(map(len, names)) > 1):
                    return Cycle(dict(zip(names, places, strict=True)), period)
    return None


def _dated(names: Sequence[str], order: str | None, are_days: bool) -> Cycle | None:
    """Dates without a year, months with one, and spans such as "1-2 Mar 2025"."""
    dated: dict[Value, dict[str, date]] = {}
    for name in names:
        dated[name] = completed(name, are_days)
        if not dated[name]:
            return None
    leap_day, cycles = date(LEAP_YEAR, 2, 29), []
    for one in [order] if order in ("dmy", "mdy") else ["mdy"] if order else ["dmy", "mdy"]:
        if all(one in found for found in dated.values()):
            days = {name: found[one] for name, found in dated.items()}
            is_common = leap_day not in days.values()  # 1 March then follows 28 February
            places = {name: day.toordinal() - (is_common and day > leap_day) for name, day in days.items()}
            cycles.append(Cycle(places, 366 - is_common))
    return min(cycles, key=lambda x: max(around(list(x.places.values()), x.period)), default=None)


def _numbered(name: str, labels: Sequence[Value]) -> Iterator[Cycle]:
    """30, "30th", "Thu 30" or "KW 52"; or a week's number with a weekday, as in "W2 Mon"."""
    parts = [re.fullmatch(r"(\D*?) ?(\d\d?)(?:st|nd|rd|th)?\W*(\D*)", spell(label)) for label in labels]
    numbers = [int(part[2]) for part in parts if part]
    if len(numbers) < len(labels):
        return
    words = [(part[3] or part[1]).strip(" ,.") for part in parts if part]
    week = _named(sorted(set(words)), are_days=True) if len(set(words)) > 1 else None
    if len(set(numbers)) == len(labels) and (week or len(set(words)) == 1):
        shortest, longest = (
            (28, 31)
            if name in DAYS
            else (52, 53)
            if name in WEEKS
            else (12, 12)
            if name in MONTHS
            else (0, 0)
        )
        if min(numbers) > 0 and max(numbers) <= longest:
            yield Cycle(dict(zip(labels, numbers, strict=True)), max(shortest, *numbers), True)
    elif week and week.period == 7:
        places = [7 * number + week.places[word] for number, word in zip(numbers, words, strict=True)]
        yield from [Cycle(dict(zip(labels, places, strict=True)), 0)] * (len(set(places)) == len(labels))


def _firsts(cycle: Cycle, columns: Columns) -> list[int]:
    """The places from which the rows only go forward: throughout, or for each person or the like."""
    places = np.array(sorted(cycle.places.values()))
    steps: dict[str, list[np.ndarray]] = {}
    for field, labels in columns.items():
        rows = next(field.table.scan(), None)
        if rows is None or None in labels:
            continue
        at = np.searchsorted(places, [cycle.places[x] for x in labels if x is not None])[rows[:, field.index]]
        pairs = np.column_stack([at[:-1], at[1:]])
        same = rows[:-1] == rows[1:]
        within = same[:, field.table.example.index] if field.table.example else np.ones(len(pairs), bool)
        for other in field.table.titled:
            kept = within & (other is field or same[:, other.index])
            if 2 * kept.sum() >= within.sum():
                steps.setdefault("" if other is field else other.name, []).append(pairs[kept])
    firsts = []
    for pairs in (np.unique(np.concatenate(found), axis=0) for found in steps.values()):
        turned = (pairs - np.arange(len(places))[:, None, None]) % len(places)
        firsts.append(places[(turned[..., 0] <= turned[..., 1]).all(axis=1)].tolist())
    return min(filter(None, firsts), key=len, default=[])
