"""The objects and facts that an example's decisions are about."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from enum import Enum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unwritten.rules.syntax import Decision, Dimension, Sort
from unwritten.rules.values import value_lines

Value = bool | int | float | str | date | time  # a `datetime` is a `date`

AWAY = "away"  # the relation of the absences


class Hours(float):
    """A duration, or a time that may lie past midnight, such as 24:10. It prints as it is written."""

    __slots__ = ()

    @classmethod
    def of(cls, seconds: float) -> "Hours":
        return cls(seconds / 3600)

    @classmethod
    def at(cls, clock: "time | float") -> "Hours":
        if isinstance(clock, time):
            return cls.of(clock.hour * 3600 + clock.minute * 60 + clock.second + clock.microsecond / 1e6)
        return cls(clock)

    @property
    def clock(self) -> "time | Hours":
        """To the second, and as a `time` if it lies within the day."""
        seconds = round(self * 3600)
        return (
            time(seconds // 3600, *divmod(seconds % 3600, 60)) if 0 <= seconds < 86400 else self.of(seconds)
        )

    def __str__(self) -> str:
        minutes, seconds = divmod(round(abs(self) * 3600), 60)
        return f"{'-' * (self < 0)}{minutes // 60:02}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)


def number_of(value: Value | None) -> float:
    """A decided value as an example holds it: a time in hours, a date in days, and NaN for none."""
    match value:
        case datetime():
            return value.toordinal() + Hours.at(value.time()) / 24
        case date():
            return value.toordinal()
        case time():
            return float(Hours.at(value))
    return float("nan" if value is None else value)


def value_of(number: float, sort: Sort) -> Value | None:
    """The way back from `number_of`."""
    if math.isnan(number):
        return None
    if sort is Sort.TIME:
        return Hours(number).clock
    if sort in (Sort.INTEGER, Sort.REAL):
        return int(number) if float(number).is_integer() else float(number)
    moment = datetime.min + timedelta(seconds=round((number - 1) * 86400))
    return moment.date() if sort is Sort.DATE and moment.time() == time() else moment


class Kind(Enum):
    BOOLEAN = "true/false"
    NUMBER = "number"
    DATE = "date"
    TIME = "time"
    TEXT = "text"


@dataclass(frozen=True)
class Column:
    """Values of one kind. None is an empty cell: unknown, not zero or false."""

    kind: Kind
    values: tuple[Value | None, ...]


@dataclass(frozen=True)
class Objects:
    """A set of objects, in order. Numbers, dates and times always ascend."""

    kind: Kind
    labels: tuple[Value, ...]
    attributes: Mapping[str, Column] = field(default_factory=dict)
    # The data list the set (DIMENSION.csv, a grid's header). If not, these are the objects that were seen,
    # and the order of names means nothing.
    listed: bool = False
    history: int = 0  # this many days at the start are past: their decisions are fixed, and not judged again
    # Names from the calendar with something missing between them, such as "31/1" and "3/2".
    gap: tuple[Value, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Relation:
    """Rows of objects, each given by its position in its key's set. A key may recur with other values.

    `values` are in the order of a rule's arguments.
    """

    keys: tuple[Dimension, ...]
    rows: tuple[tuple[int, ...], ...]
    values: Mapping[str, Column] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Instance:
    """What is to be decided, about which objects, given which facts.

    Examples with equal objects and facts share one Instance, so that rules are grounded once for them all.
    Sets, attributes, relations and their values are keyed by `rules.names.normal` names.
    """

    decisions: tuple[Decision, ...]
    sets: Mapping[str, Objects] = field(default_factory=dict)
    relations: Mapping[str, Relation] = field(default_factory=dict)
    # The decisions of the history days, laid out as an example's values, and NaN elsewhere.
    past: NDArray[np.float64] | None = None

    def shape(self, decision: Decision) -> tuple[int, ...]:
        return tuple(len(self.sets[dimension.set]) for dimension in decision.dimensions)

    def axes(self, value: Decision) -> list[int]:
        """Which dimensions of the first `decide` line a decided value has."""
        return [self.decisions[0].dimensions.index(dimension) for dimension in value.dimensions]

    @property
    def decided(self) -> tuple[Decision, ...]:
        """The `decide` lines for the values that true decisions carry, such as a start or an amount."""
        return tuple(value_lines(self.decisions).values())

    @cached_property
    def spans(self) -> Mapping[str, slice]:
        """Where each `decide` line lies in an example's values: in turn, each in row-major order."""
        spans, start = {}, 0
        for decision in self.decisions:
            stop = start + math.prod(self.shape(decision))
            spans[decision.name], start = slice(start, stop), stop
        return spans

    @cached_property
    def width(self) -> int:
        """The number of decisions in an example."""
        return max((span.stop for span in self.spans.values()), default=0)
