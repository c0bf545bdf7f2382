"""Dates and times as people write them, and what the calendar says about a date."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time

from unwritten.data.instance import Column, Kind
from unwritten.io.cells import Cell, clean

ORDERS = ("dmy", "mdy", "ymd")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")

_SERIALS = range(30_000, 70_000)  # the years 1982 to 2091
_SERIAL_ZERO = date(1899, 12, 30).toordinal()

_CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)? ?(?:z|utc|[-+]\d\d:?\d\d)?"
_TIME = re.compile(_CLOCK, re.IGNORECASE)
_DATE = re.compile(
    r"(?:([^\W\d]{2,10})\.?,? )?(\d{1,4}) ?([-/.年년]) ?(\d{1,2}) ?[-/.月월] ?(\d{1,4})[.日일]?"
    rf"(?: ?\(\w+\))?(?:(?:T|,? )({_CLOCK}))?",
    re.IGNORECASE,
)
_MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE)


def parse_time(text: str) -> time | None:
    if not (match := _TIME.fullmatch(text)):
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4]:
        hour = hour % 12 + 12 * (match[4].lower() == "p")
    try:
        return time(0 if (hour, minute) == (24, 0) else hour, minute, second)
    except ValueError:
        return None


def date_readings(cell: Cell) -> dict[str, date]:
    """The date that the cell is under each of ORDERS in which it is one."""
    if isinstance(cell, date):
        return dict.fromkeys(ORDERS, cell)
    if not isinstance(cell, str):
        return {}
    text = unicodedata.normalize("NFKC", cell)
    if not (match := _DATE.fullmatch(text)):
        named = _with_month_name(text)
        return dict.fromkeys(ORDERS, named) if named else {}
    parts = match[2], match[4], match[5]
    clock = parse_time(match[6]) if match[6] else time()
    found = {}
    for order in ORDERS:
        part = dict(zip("ymd" if len(parts[0]) == 4 else order, parts, strict=True))
        if clock is not None and len(part["y"]) in (2, 4):
            year = int(part["y"])
            if len(part["y"]) == 2:
                year += 2000 if year < 69 else 1900  # as POSIX does
            with suppress(ValueError):
                day = date(year, int(part["m"]), int(part["d"]))
                found[order] = day if clock == time() else datetime.combine(day, clock)
    return found


def from_serial(number: object) -> date | None:
    """The date that a spreadsheet stores as this number."""
    return date.fromordinal(_SERIAL_ZERO + number) if isinstance(number, int) and number in _SERIALS else None


def likely_orders(cell: Cell) -> Sequence[str]:
    """Nobody puts the month first between dots, and a short year comes first only when one is told so."""
    return ("dmy",) if isinstance(cell, str) and re.search(r"\d\. ?\d+\. ?\d", cell) else ("dmy", "mdy")


def calendar(dates: Sequence[date]) -> dict[str, Column]:
    """The attributes that ascending dates have without being given them."""
    days = [day.toordinal() - 1 for day in dates]  # ordinal 1 is a Monday
    return {
        "weekday": Column(Kind.TEXT, tuple(WEEKDAYS[day % 7] for day in days)),
        "week": Column(Kind.NUMBER, tuple(day // 7 - days[0] // 7 + 1 for day in days)),
        "weekend": Column(Kind.BOOLEAN, tuple(day % 7 >= 5 for day in days)),
    }


def _with_month_name(text: str) -> date | None:
    if len(text) > 40 or not _MONTH.search(text) or len(re.findall(r"\d+", text)) < 2:
        return None
    from dateutil import parser

    try:
        # A part that the text lacks shows as a difference between the two defaults.
        first, second = (
            parser.parse(text, default=default, ignoretz=True, dayfirst=True)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    day = clean(first)
    return day if first == second and isinstance(day, date) else None
