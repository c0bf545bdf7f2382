"""Instances as arrays, several at a time, so that a rule is grounded on all of them in one pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.constants import read_as
from unwritten.data.instance import Column, Hours, Instance, Kind, Value
from unwritten.ground.arrays import Index, position_in
from unwritten.ground.horizon import Horizon
from unwritten.ground.midnight import overnight_ends
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules.names import normal
from unwritten.rules.syntax import Constant, Decision, Dimension, Sort

_SECONDS_A_DAY = 86400
KINDS = {
    Sort.BOOLEAN: Kind.BOOLEAN,
    Sort.INTEGER: Kind.NUMBER,
    Sort.REAL: Kind.NUMBER,
    Sort.CATEGORY: Kind.TEXT,
    Sort.TIME: Kind.TIME,
    Sort.DATE: Kind.DATE,
    Sort.MOMENT: Kind.DATE,
}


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
    firsts: Ints  # per member: its first object that is not history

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
    repeats: bool = False  # a row that recurs counts each time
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
    """Instances (its *members*) with the same `decide` lines. Their decisions are numbered in turn.

    With values `given` for each member, the decisions are facts, and the true ones a relation. Grounding then
    costs by their number, not by the product of the dimensions, and makes no columns.
    """

    def __init__(self, instances: Sequence[Instance], given: Sequence[NDArray[Any]] | None = None) -> None:
        self.instances = tuple(instances)
        self.decisions = {decision.name: decision for decision in instances[0].decisions}
        self.widths = np.array([instance.width for instance in instances], np.int64)
        self.starts = np.cumsum(self.widths) - self.widths
        self.width = int(self.widths.sum()) if given is None else 0
        self.given = None if given is None else given[0] if len(given) == 1 else np.concatenate(given)
        self._symbols: dict[str, int] = {}
        self._texts: list[str] = []
        self.sets = {name: self._set(name) for name in instances[0].sets}
        self.relations = {name: self._relation(name) for name in instances[0].relations}
        self._firsts = {
            name: self.starts + [instance.spans[name].start for instance in instances]
            for name in self.decisions
        }
        for decision in self.decisions.values():
            if given is not None and decision.sort is Sort.BOOLEAN and decision.dimensions:
                self.relations[decision.name] = self._true(decision, given)
        self.has_past = given is None and any(instance.past is not None for instance in instances)
        self.horizon = Horizon.of(instances)

    @cached_property
    def overnight(self) -> dict[str, str]:
        return overnight_ends(self.instances)

    @cached_property
    def past(self) -> Floats:
        """Per column: the value that history has fixed, or NaN."""
        past = np.full(self.width, np.nan)
        for start, instance in zip(self.starts.tolist(), self.instances, strict=True):
            if instance.past is not None:
                past[start : start + len(instance.past)] = instance.past
        return past

    @cached_property
    def booleans(self) -> Mask:
        lines = [
            (d, span) for i in self.instances for d, span in zip(i.decisions, i.spans.values(), strict=True)
        ]
        return np.repeat(
            [d.sort is Sort.BOOLEAN for d, _ in lines], [span.stop - span.start for _, span in lines]
        )

    @cached_property
    def days(self) -> Ints:
        """Per column: its place along the dimension whose start is past, or -1."""
        parts = []
        for start, instance in zip(self.starts.tolist(), self.instances, strict=True):
            for decision in instance.decisions:
                is_past = ~np.isnan(self.past[start:][instance.spans[decision.name]]).reshape(
                    instance.shape(decision)
                )
                axes = [axis for axis in range(is_past.ndim) if np.diff(is_past, axis=axis).any()]
                parts.append(
                    (np.indices(is_past.shape)[axes[0]] if axes else np.full(is_past.shape, -1)).ravel()
                )
        return np.concatenate(parts)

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

    def decided(self, decision: Decision, column: Ints) -> Facts:
        """The given values in these columns; -1 is none."""
        assert self.given is not None
        values = np.full(len(column), np.nan)
        values[column >= 0] = self.given[column[column >= 0]]
        if decision.sort is Sort.CATEGORY:
            codes = np.array([*map(self.encode, decision.categories), np.nan])
            return Facts(codes[np.nan_to_num(values, nan=-1).astype(np.int64)], Kind.TEXT)
        return Facts(np.minimum(values, 1) if decision.sort is Sort.BOOLEAN else values, KINDS[decision.sort])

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
                return (
                    value.toordinal() * _SECONDS_A_DAY + round(Hours.at(value.time()) * 3600)
                ) / _SECONDS_A_DAY
            case date():
                return value.toordinal()
            case time():
                return Hours.at(value)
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
                return Hours(code).clock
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
        starts = np.cumsum(sizes) - sizes
        return SetArrays(name, labels, attributes, sizes, starts, member, starts + [p.history for p in parts])

    def _true(self, decision: Decision, given: Sequence[NDArray[Any]]) -> RelationArrays:
        """A decision that the data list twice has two rows."""
        parts = []
        for instance, values in zip(self.instances, given, strict=True):
            cells = values[instance.spans[decision.name]]
            true = np.flatnonzero(cells if cells.dtype == bool else cells > 0)
            true = np.repeat(true, cells[true].astype(np.int64))
            parts.append(np.stack(np.unravel_index(true, np.maximum(instance.shape(decision), 1)), 1))
        member = np.repeat(np.arange(len(parts)), list(map(len, parts)))
        columns = self._keys(decision.dimensions, member, np.concatenate(parts))
        return RelationArrays(decision.dimensions, member, columns, repeats=True)

    def _keys(self, keys: tuple[Dimension, ...], member: Ints, rows: Ints) -> dict[str, Facts]:
        return {
            normal(key.name): self.sets[key.set].facts(rows[:, i] + self.sets[key.set].starts[member])
            for i, key in enumerate(keys)
        }

    def _relation(self, name: str) -> RelationArrays:
        parts = [instance.relations[name] for instance in self.instances]
        keys = parts[0].keys
        member = np.repeat(np.arange(len(parts)), [len(part.rows) for part in parts])
        rows = np.array([row for part in parts for row in part.rows], np.int64).reshape(
            len(member), len(keys)
        )
        columns = self._keys(keys, member, rows)
        for value in parts[0].values:
            columns[value] = self._facts([part.values[value] for part in parts], padded=False)
        return RelationArrays(keys, member, columns)
