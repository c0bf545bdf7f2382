"""Day numbers under a month's name are dates."""

import re
from calendar import monthrange
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from unwritten.io.calendars import months
from unwritten.io.cells import Cell, spell
from unwritten.io.dates import WEEKDAYS, date_readings, day_facts
from unwritten.io.days import around
from unwritten.io.grid.roster import Roster
from unwritten.io.kinds import fold

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_BEFORE_YEAR = re.compile(r"([^\W\d_]{3,})\W{1,2}(?:19|20)\d\d(?!\d)")
_FULL_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_IN_FIGURES = [
    re.compile(r"(?<!\d)(?P<year>20\d\d) ?[-_/.年년] ?(?P<month>0?[1-9]|1[0-2])(?!\d)"),
    re.compile(r"(?<!\d)(?P<month>0?[1-9]|1[0-2])[-_/.](?P<year>20\d\d)(?!\d)"),
    re.compile(r"(?<!\d)(?P<year>20\d\d)(?P<month>0[1-9]|1[0-2])(?!\d)"),
    re.compile(
        r"(?:month|monat|mois|mes|tháng):? (?P<month>0?[1-9]|1[0-2]),? (?:\w+:? )?(?P<year>20\d\d)(?!\d)"
    ),
]
_WORD = re.compile(
    r"(?:(?<!\d)(\d\d?)(?:st|nd|rd|th|\.)? ?)?([^\W\d_]{3,})\.?(?=(?: '|[ '-])?(\d\d?)(?!\d)|)"
)
_STARTING = re.compile(r"(from|starting|beginning|commencing|w/c|ab|du) (\w+ )?$")
_ANY_YEARS = (2023, 2024)  # a common year and a leap year


class _Mention(NamedTuple):
    year: int | None
    month: int
    # Beside another number, as in "Ward 7 March" or "printed 20 February", it needs the days to bear it out.
    is_doubtful: bool = False


def date_days(rosters: Sequence[Roster], notes: list[str], are_counted: bool) -> list[Roster]:
    """Give them dates if all can have them, since the days of all examples are of one kind.

    They stay numbers if the rules take them for numbers.
    Among dated months, an empty one without a month is a template, and is left out.
    """
    found = {roster: _dates(roster) for roster in rosters if roster.numbers}
    dated = [r for r in rosters if (found[r][1] if r in found else isinstance(next(iter(r.days)), date))]
    blank = [r for r in rosters if dated and r not in dated and not any(slot.codes for slot in r.slots)]
    notes += (f"{roster.sheet.place}: has neither a month nor codes; left out." for roster in blank)
    are_dated = not are_counted and len(dated) + len(blank) == len(rosters)
    yearless = {roster: dates for roster, (dates, has_year) in found.items() if dates and not has_year}
    for roster, (dates, has_year) in found.items():
        if not dates:
            continue
        ordinals = [day.toordinal() for day in dates]
        roster.rename_days({day: day for day in list(roster.days)[: len(dates)]})
        if has_year:
            for facts, day in zip(roster.days.values(), ordinals, strict=True):
                facts |= {} if "weekend" in facts else day_facts(day - 1, ordinals[roster.history] - 1)
        if are_dated:
            roster.rename_days(dict(zip(roster.days, dates, strict=True)))
        else:
            roster.ordinals = ordinals
    _chain(yearless)
    return [roster for roster in rosters if roster not in blank]


def _chain(yearless: Mapping[Roster, Sequence[date]]) -> None:
    """Without years, sheets follow one another if their months do. A full year keeps its given order."""
    rosters = list(yearless)
    numbers = [dates[roster.history].month for roster, dates in yearless.items()]
    if 0 < len(set(numbers)) == len(rosters) < 12:
        rosters.sort(key=dict(zip(rosters, around(numbers, 12), strict=True)).__getitem__)
    month, end = 0, 0
    for roster in rosters:
        first = yearless[roster][roster.history]
        start = end + (1 if first.month == month % 12 + 1 else 100)
        roster.ordinals = [start + (day - first).days for day in yearless[roster]]
        month, end = yearless[roster][-1].month, roster.ordinals[-1]


def _dates(roster: Roster) -> tuple[list[date], bool]:
    """Of the days, if the titles leave no doubt; and whether their year is real."""
    titles = [*roster.titles, roster.sheet.name or ""]
    if any(
        spell(title).isdecimal() for title in roster.titles
    ):  # "Month" and its number may have a cell each
        titles.append(" ".join(map(spell, roster.titles)))
    stem = Path(roster.sheet.file).stem
    years = {int(year) for title in (*titles, stem) for year in _YEAR.findall(spell(title))}
    for texts in (titles, [stem]):
        # A month in English with its year leaves no need to load the other languages.
        plain = [
            text for text in texts if any(months(word, True) for word in _BEFORE_YEAR.findall(spell(text)))
        ]
        named = [mention for text in plain or texts for mention in _mentions(text, years, roster.numbers)]
        fits = {(tuple(dates), mention) for mention in named for dates in _fitting(mention, roster)}
        merits = {dates: _merit(dates, [m for d, m in fits if d == dates]) for dates, _ in fits}
        best = [dates for dates in merits if merits[dates] == max(merits.values())]
        has_year = any(mention.year for dates, mention in fits if dates in best)
        if len({dates if has_year else dates[-1].month for dates in best}) == 1:
            return list(sorted(best, key=len)[-1]), has_year
        if any(mention.year and not mention.is_doubtful for mention in named):
            roster.notes.append("The days are not dated: its titles and its days do not agree on one month.")
            break
    return [], False


def _is_last(day: date) -> bool:
    return day.day == monthrange(day.year, day.month)[1]


def _merit(dates: Sequence[date], mentions: Sequence[_Mention]) -> tuple[int, ...]:
    inside = sum(any(day.month == mention.month for mention in mentions) for day in dates)
    return (
        any(not m.is_doubtful for m in mentions),
        any(m.year for m in mentions),
        inside,
        _is_last(dates[-1]),
    )


def _mentions(title: Cell, years: set[int], numbers: Sequence[int]) -> Iterator[_Mention]:
    text = fold(spell(title))
    for written in [title] if isinstance(title, date) else _FULL_DATE.findall(text):
        days = date_readings(written).values()
        yield from (_Mention(day.year, day.month) for day in days if day.day in (1, numbers[0]))
    text = _FULL_DATE.sub(" ", text)
    for match in (match for pattern in _IN_FIGURES for match in pattern.finditer(text)):
        yield _Mention(int(match["year"]), int(match["month"]))
    words = list(_WORD.finditer(text))
    for english in (True, False):
        found = [(word, number) for word in words for number in {n for _, n in months(word[2], english)}]
        for word, number in found:
            own = _YEAR.search(text, word.end())
            short = {2000 + int(word[3])} if word[3] and len(word[3]) == 2 and not word[1] else set()
            beside = {int(day) for day in (word[1], word[3] if years else None) if day}
            has_other_day = bool(beside - {1, numbers[0], numbers[-1]})
            if has_other_day and _STARTING.search(text[: word.start()]):
                continue  # the days are counted from that date
            # Among so many languages, a word in a sentence may be a month by chance.
            is_stray = not english and len(words) > 1 and not (own and own.start() - word.end() < 5)
            for year in [int(own[0])] if own else years or short or [None]:
                yield _Mention(year, number, has_other_day or is_stray or not years)
        if found:
            return


def _fitting(mention: _Mention, roster: Roster) -> Iterator[list[date]]:
    """The days' dates, for each of their months that may be the one mentioned."""
    filled = {slot.day for slot in roster.slots if slot.codes}
    turns = list(accumulate((later < earlier for earlier, later in pairwise(roster.numbers)), initial=0))
    weekdays = [facts["weekday"] for facts in roster.days.values() if "weekend" in facts]
    for year, turn in ((y, t) for y in ([mention.year] if mention.year else _ANY_YEARS) for t in set(turns)):
        dates = []
        for number, at in zip(roster.numbers, turns, strict=True):
            own_year, month = divmod(12 * year + mention.month - 1 + at - turn, 12)
            if not 1 <= number <= monthrange(own_year, month + 1)[1]:
                break
            dates.append(date(own_year, month + 1, number))
        # A template may have 31 days for every month.
        spare = list(roster.days)[len(dates) :]
        if (
            not dates
            or not filled.isdisjoint(spare)
            or any(n > 31 or n < 29 for n in roster.numbers[len(dates) :])
        ):
            continue
        is_whole = _is_last(dates[-1]) and len(dates) - roster.history == dates[-1].day
        if mention.year and weekdays:
            if all(WEEKDAYS[day.weekday()] == name for day, name in zip(dates, weekdays, strict=False)):
                yield dates
        elif is_whole or not mention.is_doubtful:
            yield dates
