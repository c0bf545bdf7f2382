"""Expressions as both languages have them: all in numbers, and defined wherever they are reached."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum


class Op(Enum):
    NOT = "not"
    AND = "and"
    OR = "or"
    IMPLIES = "->"
    IFF = "<->"
    IF = "if"
    EQUAL = "="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="
    IN = "in"
    RANGE = ".."
    LISTED = "{}"
    PLUS = "+"
    MINUS = "-"
    TIMES = "*"
    OVER = "/"
    DIV = "div"  # this and MOD only where nothing is negative: the languages round differently
    MOD = "mod"
    FLOOR_DIV = "floor_div"
    NEGATIVE = "negative"
    ABS = "abs"
    MIN = "min"
    MAX = "max"
    FLOOR = "floor"
    ROUND = "round"  # only of a number that is whole but for rounding errors
    SQRT = "sqrt"
    SIZE = "size"
    INDEX_OF = "index_of"  # (array, value): 0 if it is not there
    PRODUCT_OF = "product_of"  # a list that depends on decisions
    ALLDIFFERENT = "alldifferent"
    DIFFERENT_WHERE = "different_where"  # (terms, which of them count)
    DISTINCT_WHERE = "distinct_where"  # the same
    NVALUE = "nvalue"
    HYPOT = "hypot"
    ELEMENT = "element"  # (list, place, the number of its first place)
    PEAK_OF = "peak_of"  # (starts, lengths, amounts)
    # These cannot stand inside another condition.
    DISJUNCTIVE = "disjunctive"  # (starts, lengths)
    CUMULATIVE = "cumulative"  # (starts, lengths, amounts, capacity)
    ROUTES = "routes"  # (successors, the vehicles, each stop's vehicle, each stop's position)
    # These are for printing a solution.
    VALUE = "value_of"
    SHOW = "show"
    DECIMAL = "decimal"  # (a whole number, how many of its digits follow the point)
    CLOCK = "clock"  # of seconds
    CALENDAR = "calendar"  # of a date's ordinal
    SPACED = "spaced"  # two texts as one


class Gather(Enum):
    ALL = "all"
    ANY = "any"
    SUM = "sum"
    PRODUCT = "product"
    MIN = "min"
    MAX = "max"
    SET = "set"
    LIST = "list"


@dataclass(frozen=True)
class Entry:
    """A named value, or with `keys` an entry of a named array."""

    name: str
    keys: tuple[Code, ...] = ()
    is_decision: bool = False


@dataclass(frozen=True)
class Holds:
    """The relation has this row."""

    name: str
    keys: tuple[Code, ...]


@dataclass(frozen=True)
class Apply:
    op: Op
    operands: tuple[Code, ...]


@dataclass(frozen=True)
class Loop:
    """`where` is tested in order, and depends on no decision."""

    variable: str
    collection: Code
    where: tuple[Code, ...] = ()


@dataclass(frozen=True)
class Over:
    gather: Gather
    term: Code
    loops: tuple[Loop, ...]


Code = bool | int | float | Entry | Holds | Apply | Over


def apply(op: Op, *operands: Code) -> Code:
    return Apply(op, operands)


def joined(op: Op, operands: Iterable[Code]) -> Code:
    """A conjunction or a disjunction of any number of conditions."""
    parts = tuple(p for o in operands for p in (o.operands if isinstance(o, Apply) and o.op is op else (o,)))
    return Apply(op, parts) if len(parts) > 1 else next(iter(parts), op is Op.AND)


def negated(condition: Code) -> Code:
    match condition:
        case Apply(Op.NOT, (operand,)):
            return operand
        case Apply(Op.EQUAL, operands):
            return Apply(Op.UNEQUAL, operands)
    return apply(Op.NOT, condition)


def product(left: Code, right: Code) -> Code:
    if isinstance(left, int | float) and isinstance(right, int | float):
        return left * right
    return right if left == 1 else left if right == 1 else apply(Op.TIMES, left, right)


def parts(code: Code) -> Iterator[Code]:
    """The code and everything in it."""
    pending = [code]
    while pending:
        yield (part := pending.pop())
        match part:
            case Entry(_, inner) | Holds(_, inner) | Apply(_, inner):
                pending += inner
            case Over(_, term, loops):
                pending += [term, *(inner for loop in loops for inner in (loop.collection, *loop.where))]


def is_decided(code: Code) -> bool:
    return any(isinstance(part, Entry) and part.is_decision for part in parts(code))
