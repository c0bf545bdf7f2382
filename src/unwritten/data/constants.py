"""Between the data's values and the constants of a rule."""

import re
from datetime import date, datetime, time

from unwritten.data.instance import Hours, Kind, Value
from unwritten.rules.syntax import Constant, Number, Text, Truth


def constant(value: Value) -> Constant:
    match value:
        case bool():
            return Truth(value)
        case Hours():
            return Text(str(value))
        case int() | float():
            return Number(value)
        case time() if not value.second:
            return Text(value.isoformat("minutes"))
        case date() | time():
            return Text(value.isoformat())
    return Text(value)


def read_as(given: Constant, kind: Kind) -> Value | None:
    """The constant as a value of this kind, if it can be one.

    Codes such as 1 and 2 are numbers in one month and text in another that also has a P, so either is read as
    the other.
    """
    value = given.value
    try:
        match kind, value:
            case Kind.TEXT, _:
                return str(value)
            case Kind.DATE, str():
                moment = datetime.fromisoformat(value)
                return moment if moment.time() != time.min else moment.date()
            case Kind.TIME | Kind.NUMBER, str() if parts := re.fullmatch(r"(\d+):(\d\d)(?::(\d\d))?", value):
                hours = Hours.of(int(parts[1]) * 3600 + int(parts[2]) * 60 + int(parts[3] or 0))
                return hours.clock if kind is Kind.TIME else float(hours)
            case Kind.TIME, str():
                return time.fromisoformat(value)
            case Kind.NUMBER, str():
                return float(value)
            case Kind.NUMBER | Kind.BOOLEAN | Kind.TIME, int() | float():
                return value
    except ValueError:
        pass
    return None
