"""Dates and times as people write them, and what the calendar says about a date.

A cell is a date or a time only if all of it is one: "08:00-16:00" and "1-2 Mar 2025" are names.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from unwritten.data.instance import Column, Hours, Kind
from unwritten.io.calendars import month, weekdays
from unwritten.io.cells import Cell

ORDERS = ("dmy", "mdy", "ymd")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
SATURDAY_SUNDAY = (5, 6)

_SERIALS = range(30_000, 70_000)  # the years 1982 to 2091
_SERIAL_ZERO = date(1899, 12, 30).toordinal()

_TIME = re.compile(
    r"(?P<hour>\d{1,4})(?:[:h](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?|(?= ?[ap]))"
    r"(?: ?(?P<half>[ap])\.? ?m\.?| uhr)?(?: ?(?P<zone>z|utc|gmt|[-+](?:0\d|1[0-4])(?::?(?:00|30|45))?))?",
    re.IGNORECASE,
)
_DURATION = re.compile(
    r"(?:PT)?(?:(?P<hours>\d{1,4}(?:[.,]\d\d?)?)(?::(?P<after>[0-5]\d))? ?(?:h|hrs?|hours?|std\.?))? ?"
    r"(?:(?P<minutes>\d{1,4}) ?(?(hours)(?:m|mins?|minutes?)?|(?:mins?|minutes?)))?",
    re.IGNORECASE,
)
_AND_TIME = re.compile(r"(.{6,}?\S)(T|,? (?:at )?)(\d\d?:\d\d.*)")
_WORD = r"[^\s\d,./()-]+"
_FIGURES = re.compile(
    r"(\d{1,4}) ?([-/.]) ?(\d{1,2}) ?\2 ?(\d{1,4})\.?|(\d{2,4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]?"
)
_DAY = r"(\d{1,4})(?:st|nd|rd|th|er|o)?"
_MONTH_BETWEEN = re.compile(
    rf"{_DAY}[-/. ]*(?:of |de )?({_WORD})[-/., ]*(?:del? )?'?(\d{{1,4}})(?:\.| ?[грr]\.?)?"
)
_MONTH_FIRST = re.compile(rf"({_WORD})(?:\.? {_DAY},? '?|-(\d\d?)-|/(\d\d?)/)(\d{{2,4}})")


def parse_time(text: str) -> time | Hours | None:
    """The time on the clock, whatever its offset. From 24:00 on, it is a number of hours."""
    if not (match := _TIME.fullmatch(text)) or ((match["zone"] or "")[:1] == "-" and not match["second"]):
        return None
    hour = int(match["hour"])
    if match["half"]:
        if hour > 12:
            return None
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    seconds = hour * 3600 + int(match["minute"] or 0) * 60 + float((match["second"] or "0").replace(",", "."))
    return Hours.of(seconds) if hour >= 24 else (datetime.min + timedelta(seconds=seconds)).time()


def parse_duration(text: str) -> Hours | None:
    """Of "7h 30min", "7 h 30", "7:30 h", "7.5 hrs" or "45 min"."""
    if not (match := _DURATION.fullmatch(text)) or not (match["hours"] or match["minutes"]):
        return None
    minutes = int(match["after"] or 0) + int(match["minutes"] or 0)
    return Hours.of(3600 * float((match["hours"] or "0").replace(",", ".")) + 60 * minutes)


def offset(cell: Cell) -> timedelta | None:
    """How far ahead of UTC a time or a moment says that it is."""
    match = _TIME.fullmatch(_split(cell)[1] or cell) if isinstance(cell, str) else None
    if not match or not match["zone"]:
        return None
    digits = re.sub(r"\D", "", match["zone"]).ljust(4, "0")
    return timedelta(hours=int(digits[:2]), minutes=int(digits[2:])) * (-1 if "-" in match["zone"] else 1)


def date_readings(cell: Cell, languages: Collection[str] = ()) -> dict[str, date]:
    """The date that the cell is under each of ORDERS in which it is one. Months may be in any language."""
    if isinstance(cell, date):
        return dict.fromkeys(ORDERS, cell)
    if not isinstance(cell, str) or len(cell) > 60:
        return {}
    text, clock = _split(cell)
    since = parse_time(clock) if clock else time()
    if since is None or Hours.at(since) > 24:
        return {}
    found = {}
    for order, (year, number, day) in _parts(text, languages).items():
        if len(year) in (2, 4) and len(day) <= 2:
            century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # as POSIX does
            with suppress(ValueError, OverflowError):
                moment = datetime(century + int(year), int(number), int(day)) + timedelta(
                    hours=Hours.at(since)
                )
                found[order] = moment.date() if moment.time() == time() else moment
    return found


def from_serial(number: object) -> date | None:
    """The date that a spreadsheet stores as this number, or that a database writes as 20250131."""
    if isinstance(number, int) and re.fullmatch(r"(19|20)\d{6}", str(number)):
        with suppress(ValueError):
            return date.fromisoformat(str(number))
    return date.fromordinal(_SERIAL_ZERO + number) if isinstance(number, int) and number in _SERIALS else None


def likely_orders(cell: Cell) -> Sequence[str]:
    """Nobody puts the month first between dots, and a short year seldom comes first."""
    return ("dmy",) if isinstance(cell, str) and re.search(r"\d\. ?\d+\. ?\d", cell) else ("dmy", "mdy")


def calendar(dates: Sequence[date]) -> dict[str, Column]:
    """The attributes that ascending dates have without being given them."""
    facts = [day_facts(day.toordinal() - 1, dates[0].toordinal() - 1) for day in dates]  # 1 is a Monday
    kinds = {"weekday": Kind.TEXT, "week": Kind.NUMBER, "weekend": Kind.BOOLEAN}
    return {name: Column(kind, tuple(own[name] for own in facts)) for name, kind in kinds.items()}


def day_facts(day: int, first: int, weekend: Sequence[int] = SATURDAY_SUNDAY) -> dict[str, Cell]:
    """Both days count from a Monday."""
    return {"weekday": WEEKDAYS[day % 7], "week": day // 7 - first // 7 + 1, "weekend": day % 7 in weekend}


def _split(cell: str) -> tuple[str, str]:
    """The date and the time. Only after a "T" or seconds does "-06:00" mean an offset, and not an end."""
    text = unicodedata.normalize("NFKC", cell)
    if not (match := _AND_TIME.fullmatch(text)):
        return text, ""
    return match[1], re.sub(r"^(\d\d:\d\d)-", r"\1:00-", match[3]) if match[2] == "T" else match[3]


def _parts(text: str, languages: Collection[str]) -> dict[str, tuple[str, str, str]]:
    """The year, month and day under each order, with or without a weekday beside them."""
    if not re.search(r"\d\D+\d", text):
        return {}
    if found := _bare_parts(text, languages):
        return found
    for pattern in (
        rf"(?P<day>{_WORD}(?:-feira)?)\.?,? (?P<rest>.*)",
        rf"(?P<rest>.*?),? ?\(?(?P<day>{_WORD})\.?\)?",
    ):
        if (match := re.fullmatch(pattern, text)) and (found := _bare_parts(match["rest"], languages)):
            return found if weekdays(match["day"], english=True) or weekdays(match["day"]) else {}
    return {}


def _bare_parts(text: str, languages: Collection[str]) -> dict[str, tuple[str, str, str]]:
    if match := _FIGURES.fullmatch(text):
        if match[5]:
            return dict.fromkeys(ORDERS, (match[5], match[6], match[7]))
        a, b, c = match[1], match[3], match[4]
        readings = [(c, b, a), (c, a, b), (a, b, c)]
    elif (match := _MONTH_BETWEEN.fullmatch(text)) and (number := month(match[2], languages)):
        a, b, c = match[1], str(number), match[3]
        readings = [(c, b, a), (c, b, a), (a, b, c)]
    elif (match := _MONTH_FIRST.fullmatch(text)) and (number := month(match[1], languages)):
        return dict.fromkeys(ORDERS, (match[5], str(number), match[2] or match[3] or match[4]))
    else:
        return {}
    if len(a) == 4 or (len(c) == 4 and readings[0] == readings[1]):
        return dict.fromkeys(ORDERS, readings[2 if len(a) == 4 else 0])
    return dict(zip(ORDERS, readings, strict=True))
