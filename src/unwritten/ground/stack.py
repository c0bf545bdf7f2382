"""Instances as arrays, several at a time, so that a rule is grounded on all of them in one pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property

import numpy as np

from unwritten.data.constants import read_as
from unwritten.data.instance import Column, Instance, Kind, Value
from unwritten.ground.arrays import Index, position_in
from unwritten.ground.rows import Floats, Ints
from unwritten.rules.names import normal
from unwritten.rules.syntax import Constant, Decision, Dimension

_SECONDS_A_DAY = 86400


class _FarDate(str):
    """A date outside the years 1 to 9999, such as the day after an end date that stands for "never"."""

    code: float

    @staticmethod
    def of(code: float) -> "_FarDate":
        edge, side = (date.min, "before") if code < 1 else (date.max, "after")
        days = abs(code - edge.toordinal())
        text = _FarDate(f"{days:,.12g} day{'s' * (days != 1)} {side} {edge}")
        text.code = code
        return text


@dataclass(frozen=True, eq=False)
class Facts:
    """Values as floats: a date is its ordinal, a time its hour, a text its number in the stack.

    NaN is no value. Where the values stand for objects, `set` names their set, and `objects` has their
    numbers in it once they have been looked up.
    """

    values: Floats
    kind: Kind
    set: str | None = None
    objects: Ints | None = None

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Ints) -> "Facts":
        return Facts(
            self.values[rows], self.kind, self.set, None if self.objects is None else self.objects[rows]
        )


@dataclass(frozen=True, eq=False)
class SetArrays:
    """The objects of one set, member after member.

    `labels` and the attributes end with an extra NaN, which the object number -1 (none) picks.
    """

    name: str
    labels: Facts
    attributes: dict[str, Facts]
    sizes: Ints  # per member
    starts: Ints  # per member
    member: Ints  # per object

    def facts(self, objects: Ints) -> Facts:
        return Facts(self.labels.values[objects], self.labels.kind, self.name, objects)

    def column(self, attribute: str) -> Facts:
        return self.attributes[attribute].take(np.arange(len(self.member)))

    def find(self, member: Ints, values: Floats) -> Ints:
        """The object with each label in each member, or -1."""
        known, keys, order = self._index
        rank = position_in(known, values.round(9))
        return order[np.where(rank < 0, -1, position_in(keys, member * len(known) + rank))]

    @cached_property
    def _index(self) -> tuple[Floats, Ints, Ints]:
        known, rank = np.unique(self.labels.values[:-1].round(9), return_inverse=True)
        keys = self.member * len(known) + rank
        order = np.argsort(keys)
        return known, keys[order], np.append(order, -1)


@dataclass(frozen=True, eq=False)
class RelationArrays:
    """The rows of one relation, member after member."""

    keys: tuple[Dimension, ...]
    member: Ints
    columns: dict[str, Facts]  # the keys, then the values
    _indexes: dict[tuple[int, ...], Index] = field(default_factory=dict)

    def index(self, keys: Sequence[Ints | Floats]) -> Index:
        """An index on some of the relation's own arrays, which is kept for the next rule."""
        own = [self.member, *(a for column in self.columns.values() for a in (column.objects, column.values))]
        which = tuple([array is key for array in own].index(True) for key in keys)
        if which not in self._indexes:
            self._indexes[which] = Index(keys)
        return self._indexes[which]

    def column(self, name: str) -> Facts:
        return self.columns[name]

    @property
    def values(self) -> dict[str, Facts]:
        return dict(list(self.columns.items())[len(self.keys) :])


class Stack:
    """Instances (its *members*) with the same `decide` lines. Their decisions are numbered in turn."""

    def __init__(self, instances: Sequence[Instance]) -> None:
        self.instances = tuple(instances)
        self.decisions = {decision.name: decision for decision in instances[0].decisions}
        self.widths = np.array([instance.width for instance in instances], np.int64)
        self.starts = np.cumsum(self.widths) - self.widths
        self.width = int(self.widths.sum())
        self._symbols: dict[str, int] = {}
        self._texts: list[str] = []
        self.sets = {name: self._set(name) for name in instances[0].sets}
        self.relations = {name: self._relation(name) for name in instances[0].relations}
        self._firsts = {
            name: self.starts + [instance.spans[name].start for instance in instances]
            for name in self.decisions
        }

    def __len__(self) -> int:
        return len(self.instances)

    def column(self, decision: Decision, member: Ints, objects: Sequence[Ints]) -> Ints:
        """The number of the decision about these objects."""
        place = np.zeros(len(member), np.int64)
        for dimension, numbers in zip(decision.dimensions, objects, strict=True):
            arrays = self.sets[dimension.set]
            place = place * arrays.sizes[member] + numbers - arrays.starts[member]
        place += self._firsts[decision.name][member]
        return place

    def encode(self, value: Value | None) -> float:
        match value:
            case None:
                return np.nan
            case _FarDate():
                return value.code
            case str():
                if value not in self._symbols:
                    self._symbols[value] = len(self._texts)
                    self._texts.append(value)
                return self._symbols[value]
            case datetime():
                return value.toordinal() + self.encode(value.time()) / 24
            case date():
                return value.toordinal()
            case time():
                return value.hour + value.minute / 60 + value.second / 3600
        return float(value)

    def decode(self, code: float, kind: Kind) -> Value:
        match kind:
            case Kind.TEXT:
                return self._texts[int(code)]
            case Kind.BOOLEAN:
                return bool(code)
            case Kind.NUMBER:
                return int(code) if float(code).is_integer() else float(code)
            case Kind.TIME:
                return (datetime.min + timedelta(seconds=round(code % 24 * 3600) % _SECONDS_A_DAY)).time()
        try:
            moment = datetime.min + timedelta(seconds=round((code - 1) * _SECONDS_A_DAY))
        except OverflowError:
            return _FarDate.of(float(code))
        return moment if moment.time() != time.min else moment.date()

    def constants(self, constants: Iterable[Constant], kind: Kind) -> Floats:
        """Constants of a rule as values of this kind; NaN where they cannot be read so."""
        return np.array([self.encode(read_as(constant, kind)) for constant in constants], float)

    def _facts(self, columns: list[Column], padded: bool) -> Facts:
        kind = next((c.kind for c in columns if any(v is not None for v in c.values)), columns[0].kind)
        values = [self.encode(value) for column in columns for value in column.values]
        return Facts(np.array(values + [np.nan] * padded, float), kind)

    def _set(self, name: str) -> SetArrays:
        parts = [instance.sets[name] for instance in self.instances]
        sizes = np.array([len(part) for part in parts], np.int64)
        attributes = {
            attribute: self._facts([part.attributes[attribute] for part in parts], padded=True)
            for attribute in parts[0].attributes
        }
        labels = self._facts([Column(part.kind, part.labels) for part in parts], padded=True)
        member = np.repeat(np.arange(len(parts)), sizes)
        return SetArrays(name, labels, attributes, sizes, np.cumsum(sizes) - sizes, member)

    def _relation(self, name: str) -> RelationArrays:
        parts = [instance.relations[name] for instance in self.instances]
        keys = parts[0].keys
        member = np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])
        rows = np.array([row for part in parts for row in part.rows], np.int64).reshape(
            len(member), len(keys)
        )
        columns = {
            normal(key.name): self.sets[key.set].facts(rows[:, i] + self.sets[key.set].starts[member])
            for i, key in enumerate(keys)
        }
        for value in parts[0].values:
            columns[value] = self._facts([part.values[value] for part in parts], padded=False)
        return RelationArrays(keys, member, columns)
