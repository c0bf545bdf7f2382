"""What a cell's formula is made of. A term is evaluated, spelt for a spreadsheet, and said as a rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from unwritten.rules.syntax import Fold
from unwritten.sheets.book import Place
from unwritten.sheets.tables import Vector

Operator = Literal["+", "-", "*", "/", "min", "max"]


class Term:
    """Terms combine like numbers, so that one function can both try a shape on arrays and build it."""

    def __add__(self, other: Term | float) -> Term:
        return Op("+", self, as_term(other))

    def __radd__(self, other: float) -> Term:
        return Op("+", Const(other), self)

    def __sub__(self, other: Term | float) -> Term:
        return Op("-", self, as_term(other))

    def __rsub__(self, other: float) -> Term:
        return Op("-", Const(other), self)

    def __mul__(self, other: Term | float) -> Term:
        return Op("*", self, as_term(other))

    def __truediv__(self, other: Term | float) -> Term:
        return Op("/", self, as_term(other))


def as_term(value: Term | float) -> Term:
    return value if isinstance(value, Term) else Const(value)


@dataclass(frozen=True)
class Const(Term):
    value: float


@dataclass(frozen=True)
class Own(Term):
    """A cell of the same record, or of the same record of another table that is as long."""

    vector: Vector


@dataclass(frozen=True)
class Previous(Term):
    vector: Vector


@dataclass(frozen=True)
class Fixed(Term):
    """One cell for all records, such as a rate."""

    vector: Vector
    record: int = 0

    @property
    def place(self) -> Place:
        return self.vector.place(self.record)


@dataclass(frozen=True)
class Op(Term):
    operator: Operator
    left: Term
    right: Term


@dataclass(frozen=True)
class Across(Term):
    """A fold of neighbouring cells of the same record."""

    fold: Fold
    vectors: tuple[Vector, ...]


@dataclass(frozen=True)
class Over(Term):
    """A fold of a vector, or of some of its records."""

    fold: Fold
    vector: Vector
    span: range


@dataclass(frozen=True)
class SumProduct(Term):
    first: Vector
    second: Vector


@dataclass(frozen=True)
class Match:
    """The records in which a vector has a certain text."""

    vector: Vector
    code: int

    @property
    def text(self) -> str:
        return self.vector.table.page.texts[self.code]


@dataclass(frozen=True)
class Grouped(Term):
    """SUMIF and its kin: a fold of `values` where `keys` has this record's `key`."""

    fold: Fold
    key: Vector
    keys: Vector
    values: Vector
    also: Match | None = None  # a second condition, as in a cross table


@dataclass(frozen=True)
class Lookup(Term):
    """`values` where `keys` has this record's `key`; if not `exact`, the greatest that does not exceed it."""

    key: Vector
    keys: Vector
    values: Vector
    exact: bool = True

    @property
    def descends(self) -> bool:
        return bool(self.keys.values[0] > self.keys.values[-1])


@dataclass(frozen=True)
class Rank(Term):
    vector: Vector
    ascending: bool


@dataclass(frozen=True)
class Payment(Term):
    """The level payment that repays a loan."""

    rate: Term
    periods: Term
    principal: Term


def leaves(term: Term) -> Iterator[Term]:
    """The parts that are not arithmetic, from left to right."""
    match term:
        case Op(_, left, right):
            yield from leaves(left)
            yield from leaves(right)
        case Payment(rate, periods, principal):
            for part in (rate, periods, principal):
                yield from leaves(part)
        case _:
            yield term


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """With each leaf changed, and without additions of nothing."""
    if not isinstance(term, Op):
        return change(term)
    left, right = rebuilt(term.left, change), rebuilt(term.right, change)
    if right == Const(0) and term.operator in "+-":
        return left
    return right if left == Const(0) and term.operator == "+" else Op(term.operator, left, right)


def beside(term: Term) -> list[Vector]:
    """The vectors whose cell in the same record the term reads."""
    found: list[Vector] = []
    for leaf in leaves(term):
        match leaf:
            case Own(vector) | Rank(vector) | Lookup(vector) | Grouped(_, vector):
                found.append(vector)
            case Across(_, vectors):
                found += vectors
    return found


def spans(term: Term) -> list[tuple[Vector, range]]:
    """The cells that the term reads whatever the record."""
    found: list[tuple[Vector, range]] = []
    for leaf in leaves(term):
        match leaf:
            case Fixed(vector, record):
                found.append((vector, range(record, record + 1)))
            case Over(_, vector, span):
                found.append((vector, span))
            case Rank(vector):
                found.append((vector, range(len(vector.table))))
            case SumProduct(one, other) | Lookup(_, one, other) | Grouped(_, _, one, other):
                found += [(vector, range(len(vector.table))) for vector in (one, other)]
        if isinstance(leaf, Grouped) and leaf.also:
            found.append((leaf.also.vector, range(len(leaf.keys.table))))
    return found


def lagged(term: Term) -> list[Vector]:
    return [leaf.vector for leaf in leaves(term) if isinstance(leaf, Previous)]
