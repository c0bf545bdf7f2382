"""What is particular to a set of days: dates without a year, days left out, and days given by number."""

import math
import re
from collections.abc import Sequence
from datetime import date
from itertools import pairwise

from unwritten.data.instance import Value
from unwritten.io.dates import date_readings

LEAP_YEAR = 2000  # stands in where a date has no year
_WEEK = 7
_MOST_MISSING = 0.25  # of the days between the first and the last; with more, they are no run of days


def completed(name: str, are_days: bool) -> dict[str, date]:
    """The readings of a name, once it has a day, a month and a year."""
    name = re.sub(r"^(\d\d?)\.? ?[-–&] ?\d\d?\b(?=\.? ?[^\W\d]|[./]\d)", r"\1", name)
    marks = re.findall(r"(?<=\d)[-/.](?=\d)", name)
    if marks and not (are_days or marks[0] == "/" or name.endswith(".")):
        return {}
    whole = [name, f"{name.rstrip('.')}{marks[0] if marks else ' '}{LEAP_YEAR}"]
    if re.search(r"\d{4}", name):
        whole[1] = f"1{marks[0] if marks else ' '}{name}"
    return next(filter(None, (date_readings(text, () if are_days else ("en",)) for text in whole)), {})


def around(places: Sequence[int], period: int) -> list[int]:
    """How far each lies after the first. A week or a year may turn, so they begin after the widest gap."""
    ordered = sorted(places)
    gaps = [ordered[0] + period - ordered[-1], *(later - earlier for earlier, later in pairwise(ordered))]
    first = ordered[gaps.index(max(gaps))]
    is_midweek = period == _WEEK and max(gaps) == 2 and 2 <= first <= 4  # no week ends on one of those days
    if gaps[0] <= 0 or is_midweek:
        return [place - ordered[0] for place in places]
    return [(place - first) % period for place in places]


def missing_days(days: Sequence[Value], any_step: bool = False) -> list[Value]:
    """The days that ascending dates or day numbers skip, apart from weekdays that they always skip.

    With `any_step`, they may be a week apart, or whatever else the closest two are.
    """
    numbers = [day.toordinal() if type(day) is date else day for day in days]
    whole = [number for number in numbers if type(number) is int]
    if len(whole) < max(3, len(days)):
        return []
    step = math.gcd(*(number - whole[0] for number in whole)) if any_step else 1
    span, seen = range(whole[0], whole[-1] + 1, step), set(whole)
    if len(span) > 2 * len(whole) * _WEEK:
        return []
    is_dated, worked = isinstance(days[0], date), {number % _WEEK for number in whole}
    if whole[-1] - whole[0] < _WEEK or (any_step and not is_dated):  # nothing shows which weekdays are worked
        worked |= {1, 2, 3, 4, 5} if is_dated else set(range(_WEEK))
    missing = [number for number in span if number not in seen and number % _WEEK in worked]
    if len(missing) > _MOST_MISSING * (len(whole) + len(missing)):
        return []
    return [date.fromordinal(number) if is_dated else number for number in missing]


def turns_month(days: Sequence[Value]) -> bool:
    """Whether ascending numbers end one month and start the next, as 1, 2, 30 and 31 do."""
    numbers = [day for day in days if type(day) is int]
    widest = max((later - earlier for earlier, later in pairwise(numbers)), default=0)
    return widest > _WEEK and numbers[0] == 1 and 28 <= numbers[-1] == len(days) + widest - 1 <= 31


def far_off(days: Sequence[Value]) -> date | None:
    """The first or last of ascending dates, if it is most of a year from the rest, and they are close."""
    dates = [day for day in days if type(day) is date]
    for stray, near, far in ((0, 1, -1), (-1, -2, 0)) if len(dates) > 3 else ():
        if abs(dates[stray] - dates[near]).days > max(300, 2 * abs(dates[near] - dates[far]).days):
            return dates[stray]
    return None
