"""The spreadsheet functions of numbers and dates, on arrays, and those of text, on strings."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

import numpy as np

_DAY_ZERO = np.datetime64("1899-12-30")
_LAST_DAY = 2_958_465  # the end of 9999
_DUST = 1e-9  # a spreadsheet rounds the 15 digits that it shows, not the binary number
DATE_FORMATS = {"mmmm": "%B", "mmm": "%b", "dddd": "%A", "ddd": "%a", "yyyy": "%Y", "yy": "%y"}
DATE_FORMATS |= {"mm": "%m", "dd": "%d"}


def _day(serial: Any) -> Any:
    return _DAY_ZERO + np.nan_to_num(np.clip(serial, 0, _LAST_DAY)).astype(int)


def _parts(serial: Any) -> tuple[Any, Any, Any]:
    """Year, month and day."""
    day, error = _day(serial), np.where((serial >= 0) & (serial <= _LAST_DAY), 0, np.nan)
    month = day.astype("M8[M]")
    count = month.astype(int) + error
    return 1970 + count // 12, count % 12 + 1, (day - month).astype(int) + 1 + error


def _date(year: Any, month: Any, day: Any) -> Any:
    months = (np.trunc(year) - 1970) * 12 + np.trunc(month) - 1
    first = np.nan_to_num(months).clip(-900, 1e5).astype(int).astype("M8[M]").astype("M8[D]")
    return np.where(year >= 1900, (first - _DAY_ZERO).astype(int) + np.trunc(day) - 1 + 0 * months, np.nan)


def _month_end(serial: Any, months: Any) -> Any:
    year, month, _ = _parts(serial)
    return _date(year, month + np.trunc(months) + 1, 0)


def _months_on(serial: Any, months: Any) -> Any:
    return np.minimum(
        _month_end(serial, np.trunc(months) - 1) + _parts(serial)[2], _month_end(serial, months)
    )


def _months(start: Any, end: Any) -> Any:
    (y0, m0, d0), (y1, m1, d1) = _parts(start), _parts(end)
    return np.where(start <= end, (y1 - y0) * 12 + m1 - m0 - (d1 < d0), np.nan)


def _days_360(start: Any, end: Any, both_ends: bool = False) -> Any:
    """The American method. YEARFRAC also rounds up a February that ends the period."""
    (y0, m0, d0), (y1, m1, d1) = _parts(start), _parts(end)
    late = [(m == 2) & (np.floor(day) == _month_end(day, 0)) for m, day in ((m0, start), (m1, end))]
    first = np.where(late[0], 30, np.minimum(d0, 30))
    is_cut = (d1 == 31) & ((d0 if both_ends else first) >= 30) | (both_ends & late[0] & late[1])
    return (y1 - y0) * 360 + (m1 - m0) * 30 + np.where(is_cut, 30, d1) - first


def _workdays(start: Any, end: Any) -> Any:
    count = np.busday_count(_day(np.minimum(start, end)), _day(np.maximum(start, end)) + 1)
    return count * np.where(end < start, -1, 1) + 0 * (start + end)


def _workday(start: Any, days: Any) -> Any:
    steps = np.nan_to_num(np.clip(days, -1e5, 1e5)).astype(int)
    on, back = (np.busday_offset(_day(start), steps, roll) for roll in ("backward", "forward"))
    return np.where(steps == 0, start, (np.where(steps > 0, on, back) - _DAY_ZERO).astype(int)) + 0 * (
        start + days
    )


def _week(serial: Any, first: Any = 1) -> Any:
    new_year = _date(_parts(serial)[0], 1, 1)
    return (np.floor(serial) - new_year + (new_year - first) % 7) // 7 + 1


def _annuity(rate: Any, periods: Any) -> Any:
    """What payments of 1 have grown to."""
    return np.where(rate == 0, periods, ((1 + rate) ** periods - 1) / rate)


def _future(rate: Any, periods: Any, payment: Any, present: Any = 0) -> Any:
    return -present * (1 + rate) ** periods - payment * _annuity(rate, periods)


def _payment(rate: Any, periods: Any, present: Any, future: Any = 0) -> Any:
    return -(present * (1 + rate) ** periods + future) / _annuity(rate, periods)


def _interest(rate: Any, period: Any, periods: Any, present: Any) -> Any:
    owed = _future(rate, period - 1, _payment(rate, periods, present), present)
    return np.where((period >= 1) & (period <= periods), owed * rate, np.nan)


def _rate(periods: Any, payment: Any, present: Any) -> Any:
    """By bisection, for rates between 0 and 100%. Sixty halvings use up a float's digits."""
    low, width = np.zeros(np.broadcast(periods, payment, present).shape), 1.0
    for _ in range(60):
        width /= 2
        low = low + width * (_payment(low + width, periods, present) / payment < 1)
    return np.where((low > 1e-9) & (low < 0.999), low, np.nan)


def _rounded(how: Any, nudge: float) -> Callable[[Any, Any], Any]:
    return lambda x, digits: np.sign(x) * how(np.abs(x) * 10.0**digits + nudge) / 10.0**digits


NUMERIC: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "NEG": np.negative,
    "ABS": np.abs,
    "SQRT": np.sqrt,
    "LN": np.log,
    "LOG10": np.log10,
    "EXP": np.exp,
    "EVEN": lambda x: np.sign(x) * 2 * np.ceil(np.abs(x) / 2),
    "ODD": lambda x: np.where(x < 0, -1, 1) * (2 * np.ceil((np.abs(x) + 1) / 2) - 1),
    "RATE": _rate,
    "PI": lambda: np.pi,
    "MOD": lambda a, b: a - b * np.floor(a / b + _DUST),
    "INT": lambda x: np.floor(x + _DUST),
    "ROUND": _rounded(np.floor, 0.5 + _DUST),
    "ROUNDDOWN": _rounded(np.floor, _DUST),
    "ROUNDUP": _rounded(np.ceil, -_DUST),
    "MROUND": lambda x, step: np.where(x < 0, np.nan, np.floor(x / step + 0.5 + _DUST) * step),
    "FLOOR": lambda x, step: np.floor(x / step + _DUST) * step,
    "CEILING": lambda x, step: np.ceil(x / step - _DUST) * step,
    "TODAY": lambda day: day,  # the day on which the values were worked out
    "NOW": lambda moment: moment,
    "DATE": _date,
    "YEAR": lambda x: _parts(x)[0],
    "MONTH": lambda x: _parts(x)[1],
    "DAY": lambda x: _parts(x)[2],
    "QUARTER": lambda x: (_parts(x)[1] + 2) // 3,
    "WEEKDAY": lambda x, first=1: (np.floor(x) - first) % 7 + 1,
    "WEEKNUM": _week,
    "HOUR": lambda x: np.round(x * 86400) // 3600 % 24,
    "MINUTE": lambda x: np.round(x * 86400) // 60 % 60,
    "SECOND": lambda x: np.round(x * 86400) % 60,
    "TIME": lambda h, m, s: (h / 24 + m / 1440 + s / 86400) % 1,
    "EDATE": _months_on,
    "EOMONTH": _month_end,
    "YEARS": lambda a, b: _months(a, b) // 12,
    "MONTHS": _months,
    "ODD_MONTHS": lambda a, b: _months(a, b) % 12,
    "ODD_DAYS": lambda a, b: np.floor(b) - _month_end(a, _months(a, b) - 1) - _parts(a)[2],
    "DAYS360": _days_360,
    "YEARFRAC": lambda a, b: _days_360(np.minimum(a, b), np.maximum(a, b), both_ends=True) / 360,
    "NETWORKDAYS": _workdays,
    "WORKDAY": _workday,
    "PMT": _payment,
    "IPMT": _interest,
    "PPMT": lambda rate, k, periods, sum_: _payment(rate, periods, sum_) - _interest(rate, k, periods, sum_),
    "FV": _future,
    "PV": lambda rate, periods, paid, future=0: (
        (_future(rate, periods, paid) - future) / (1 + rate) ** periods
    ),
    "SLN": lambda cost, salvage, life: (cost - salvage) / life,
    "SYD": lambda cost, salvage, life, k: 2 * (cost - salvage) * (life - k + 1) / (life * (life + 1)),
    "DDB": lambda cost, salvage, life, k: np.clip(
        (left := cost * (1 - 2 / life) ** (k - 1)) - salvage, 0, left * 2 / life
    ),
    "NPER": lambda rate, paid, present: np.log(paid / (paid + present * rate)) / np.log(1 + rate),
}


def _formatted(number: str, shape: str) -> str:
    if shape in DATE_FORMATS:
        return (datetime(1899, 12, 30) + timedelta(float(number))).strftime(DATE_FORMATS[shape])
    whole, _, fraction = shape.partition(".")
    value = float(NUMERIC["ROUND"](float(number), len(fraction)))
    return f"{value:,.{len(fraction)}f}" if "," in whole else f"{value:0{len(shape)}.{len(fraction)}f}"


# Every argument comes as text. ValueError and its like stand for an error.
TEXTUAL: dict[str, Callable[..., str | float]] = {
    "&": lambda *pieces: "".join(pieces),
    "LEFT": lambda text, count: text[: int(count)],
    "RIGHT": lambda text, count: text[-int(count) :],
    "MID": lambda text, start, count: text[int(start) - 1 :][: int(count)],
    "FROM": lambda text, start: text[int(start) - 1 :],
    "BUT_LAST": lambda text, count: text[: -int(count)],
    "BEFORE": lambda text, mark: text[: text.index(mark)],
    "AFTER": lambda text, mark: text[text.index(mark) + len(mark) :],
    "AFTER_LAST": lambda text, mark: text.rpartition(mark)[2].strip(" "),
    "SUBSTITUTE": lambda text, old, new: text.replace(old, new),
    "TRIM": lambda text: re.sub(" +", " ", text).strip(" "),
    "CLEAN": lambda text: re.sub("[\x00-\x1f]", "", text),
    "UPPER": str.upper,
    "LOWER": str.lower,
    "PROPER": str.title,
    "TEXT": _formatted,
    "LEN": len,
    "FIND": lambda mark, text: text.index(mark) + 1,
    "VALUE": lambda text: float(text if re.fullmatch(r" *-?[\d.]+ *", text) else ""),
}
