"""The data part of a model. Only what the rules use is declared.

An object is an index. Consecutive whole numbers are their own indices, and other sets count from 1.
As a value, a date is a number of days, a time is a number of hours, and a text has a number of its own.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.instance import Kind, Value
from unwritten.exporting.lifted.code import Code, Entry
from unwritten.exporting.lifted.identifiers import Identifiers
from unwritten.ground.rows import Floats
from unwritten.ground.stack import Stack
from unwritten.rules.printer import expression_text
from unwritten.rules.syntax import Decision


@dataclass(frozen=True, eq=False)
class Indices:
    name: str
    range: range
    labels: tuple[Value, ...]
    kind: Kind
    are_values: bool  # each index is its object's value
    remark: str


@dataclass(frozen=True)
class Constant:
    name: str
    value: int | float
    remark: str


@dataclass(frozen=True, eq=False)
class Array:
    """`values` are in row-major order, and all of one `type`."""

    name: str
    over: tuple[Indices, ...]
    values: Sequence[Code]
    type: type
    remark: str


@dataclass(frozen=True, eq=False)
class Tuples:
    name: str
    over: tuple[Indices, ...]
    rows: Sequence[tuple[int, ...]]
    remark: str


class Tables:
    def __init__(self, stack: Stack) -> None:
        self.stack, self.instance = stack, stack.instances[0]
        self.identifiers = Identifiers()
        self.sets: dict[Hashable, Indices] = {}
        self.constants: dict[Hashable, Constant] = {}
        self.arrays: dict[Hashable, Array] = {}
        self.relations: dict[Hashable, Tuples] = {}
        self.scales: dict[str, int] = {}  # by decision, for those held as integers: what it is multiplied by
        dates = [o.labels[0] for o in self.instance.sets.values() if o.kind is Kind.DATE and o.labels]
        facts = (c for o in self.instance.sets.values() for c in o.attributes.values() if c.kind is Kind.DATE)
        dates = dates or [day for column in facts for day in column.values if day is not None]
        self.day_zero = math.floor(min(map(stack.encode, dates), default=1)) - 1

    def set(self, name: str) -> Indices:
        objects = self.instance.sets[name]
        return self.indices(name, name, objects.labels, objects.kind)

    def categories(self, decision: Decision) -> Indices:
        return self.indices(decision, decision.name, decision.categories, Kind.TEXT)

    def decision(self, name: str) -> str:
        return self.identifiers.of(("decision", name), name, "x")

    def indices(self, key: Hashable, name: str, labels: Sequence[Value], kind: Kind) -> Indices:
        if key not in self.sets:
            codes = [self.stack.encode(label) - self.day_zero * (kind is Kind.DATE) for label in labels]
            start = int(codes[0]) if codes else 1
            are_values = kind not in (Kind.TEXT, Kind.BOOLEAN) and codes == list(
                range(start, start + len(codes))
            )
            start = start if are_values else 1
            identifier = self.identifiers.of(("set", key), name.upper(), "SET")
            numbers = range(start, start + len(labels))
            self.sets[key] = Indices(identifier, numbers, tuple(labels), kind, are_values, name)
        return self.sets[key]

    def index(self, among: Indices, label: Value | None) -> Code | None:
        """None if the set has no such object."""
        if label is None or label not in among.labels:
            return None
        number = among.range[among.labels.index(label)]
        if among.are_values:
            return self.value(self.stack.encode(label), among.kind)
        return self._constant((among.name, number), label, number, among.name.lower())

    def value(self, code: float, kind: Kind) -> Code:
        """One of the stack's values."""
        if kind is Kind.BOOLEAN:
            return bool(code)
        number = float(code) - self.day_zero * (kind is Kind.DATE)
        number = int(number) if number.is_integer() else number
        if kind in (Kind.TEXT, Kind.DATE):
            return self._constant((kind, number), self.stack.decode(code, kind), number, kind.value)
        return number

    def named(self, formula: str, number: int) -> Code:
        name = self.identifiers.of(("formula", formula), formula, "constant")
        self.constants[formula] = Constant(name, number, formula)
        return Entry(name)

    def _constant(self, key: Hashable, label: Value, number: int | float, owner: str) -> Code:
        name = self.identifiers.of(("constant", key), str(label), owner)
        self.constants[key] = Constant(name, number, f"{owner} {expression_text(constant(label))}")
        return Entry(name)

    def array(self, key: Hashable, name: str, over: tuple[Indices, ...], codes: Floats, kind: Kind) -> Array:
        """An empty cell is written as 0 or false. Guards keep it from being read."""
        if key not in self.arrays:
            type_ = bool if kind is Kind.BOOLEAN else float if (np.nan_to_num(codes) % 1).any() else int
            values = [
                type_() if math.isnan(code) else self.value(code, kind) for code in codes.ravel().tolist()
            ]
            identifier = self.identifiers.of(("array", key), name, "data")
            self.arrays[key] = Array(identifier, over, values, type_, name)
        return self.arrays[key]

    def values(self, among: Indices) -> Array:
        """Each object's value."""
        codes = np.array([self.stack.encode(label) for label in among.labels], float)
        return self.array(among, f"{among.remark} value", (among,), codes, among.kind)

    def relation(
        self, key: Hashable, name: str, over: tuple[Indices, ...], positions: Sequence[Sequence[int]]
    ) -> Tuples:
        """`positions` count from 0 in each set."""
        if key not in self.relations:
            rows = {tuple(among.range[k] for among, k in zip(over, row, strict=True)) for row in positions}
            identifier = self.identifiers.of(("relation", key), name, "table")
            self.relations[key] = Tuples(identifier, over, sorted(rows), name)
        return self.relations[key]
