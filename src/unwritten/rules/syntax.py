"""The syntax tree. docs/language.md gives each form's meaning."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Literal

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Node:
    """`at` is the line and column in a rules file. It takes no part in equality."""

    at: tuple[int, int] | None = field(default=None, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Number(Node):
    value: int | float


@dataclass(frozen=True)
class Text(Node):
    """`"N"`: an object's name, a category, or a date or time in ISO form."""

    value: str


@dataclass(frozen=True)
class Truth(Node):
    value: bool


@dataclass(frozen=True)
class Name(Node):
    """A variable, a set of objects, or a decision without dimensions."""

    name: str


@dataclass(frozen=True)
class Wildcard(Node):
    """`_`: any object, as an argument."""


@dataclass(frozen=True)
class Attribute(Node):
    """`n.senior`, `cover(d, s).wanted`, or as a collection all the values of `day.week`."""

    subject: Expression
    name: str


@dataclass(frozen=True)
class Call(Node):
    """A decision, a relation or a built-in function, with its arguments."""

    name: str
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Not(Node):
    operand: Expression


@dataclass(frozen=True)
class Negative(Node):
    operand: Expression


ArithmeticOperator = Literal["+", "-", "*", "/", "div", "mod"]
Comparator = Literal["=", "!=", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Arithmetic(Node):
    operator: ArithmeticOperator
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Compare(Node):
    """`a <= b`, or a chain such as `a <= b <= c`."""

    operands: tuple[Expression, ...]
    operators: tuple[Comparator, ...]


@dataclass(frozen=True)
class Member(Node):
    """`item in collection`. Under `Not` it prints as `not in`."""

    item: Expression
    collection: Expression


@dataclass(frozen=True)
class And(Node):
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Or(Node):
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Implies(Node):
    premise: Expression
    conclusion: Expression


@dataclass(frozen=True)
class Iff(Node):
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Conditional(Node):
    """`if condition then a else b`."""

    condition: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True)
class Range(Node):
    """`low..high`, both included."""

    low: Expression
    high: Expression


@dataclass(frozen=True)
class Listed(Node):
    """`{"E", "L"}`."""

    items: tuple[Constant, ...]


@dataclass(frozen=True)
class Lookup(Node):
    """`{"Ann": 3, "Bo": 4}[n]`."""

    entries: tuple[tuple[Constant, Number], ...]
    key: Expression


@dataclass(frozen=True)
class Each(Node):
    """The binder `variable in collection`."""

    variable: str
    collection: Expression


@dataclass(frozen=True)
class Scope(Node):
    """`n in nurse, leave(n, d) if condition`.

    A call as a binder ranges over the true decisions, or the relation's rows, that match it, and binds
    those of its arguments that are new names.
    """

    binders: tuple[Each | Call, ...] = ()
    condition: Expression | None = None


class Fold(Enum):
    """What an aggregate makes of its terms."""

    COUNT = "count"
    ANY = "any"
    ALL = "all"
    SUM = "sum"
    PRODUCT = "product"
    MIN = "min"
    MAX = "max"
    MEAN = "mean"
    FIRST = "first"  # the term of the first case: a lookup
    LAST = "last"
    ALLDIFFERENT = "alldifferent"
    LONGEST_RUN = "longest_run"
    SHORTEST_RUN = "shortest_run"
    SET = "set"
    DISTINCT = "distinct"  # how many different values
    GAPLESS = "gapless"  # the values are 1, 2, ... n
    NO_OVERLAP = "no_overlap"  # its term is the call `interval(start, length)`
    PEAK = "peak"  # its term is the call `interval(start, length, amount)`


@dataclass(frozen=True)
class Aggregate(Node):
    """`sum(term for scope)`; `count(scope)` and `any(scope)` have no term; a set is `{term for scope}`."""

    fold: Fold
    term: Expression | None
    scope: Scope


Constant = Number | Text | Truth
Expression = (
    Number
    | Text
    | Truth
    | Name
    | Wildcard
    | Attribute
    | Call
    | Not
    | Negative
    | Arithmetic
    | Compare
    | Member
    | And
    | Or
    | Implies
    | Iff
    | Conditional
    | Range
    | Listed
    | Lookup
    | Aggregate
)


class Force(Enum):
    """What a statement asks of an example."""

    MUST = "must"
    PREFER = "prefer"  # costs its weight for each instance that is broken
    PREFER_NEAR = "prefer per unit"  # costs its weight for each unit by which a comparison is missed
    MINIMISE = "minimise"  # costs its weight times the body, which is a number


class Status(Enum):
    ON = "on"
    HUNCH = "hunch"  # switched off until a person confirms it
    OFF = "off"  # switched off by a person


@dataclass(frozen=True)
class Support:
    """What spoke for a rule when it was learned. It lapses when the rule is edited, which changes its id."""

    rule: str  # the id
    bits: float
    broken_in: tuple[str, ...] = ()  # the examples that break it
    exceptions: int = 0  # the cases that break it, in all of them
    unlisted: int = 0  # further examples that break it: a file names only the first few


@dataclass(frozen=True)
class Rule(Node):
    """`for scope: body`. `comment` holds the comment lines above it, without their marks."""

    scope: Scope
    body: Expression
    force: Force = Force.MUST
    weight: int | float = 1
    status: Status = Status.ON
    comment: str = field(default="", compare=False)
    # Set for a definition, whose body is `r.column = term`: by how much the two may differ.
    precision: int | float | None = None
    # An effect's body holds after the action that is its first binder. All else is about the state before.
    effect: bool = False
    support: Support | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Dimension:
    """`name` is the column as its owner spells it (`Team 1`); `set` names its objects (`team`)."""

    name: str
    set: str


class Sort(Enum):
    """The values that a decision takes."""

    BOOLEAN = "boolean"
    INTEGER = "integer"
    REAL = "real"
    CATEGORY = "category"
    TIME = "time"  # in hours
    DATE = "date"  # as its ordinal
    MOMENT = "datetime"  # a date with a time, in days

    @property
    def fractional(self) -> bool:
        return self in (Sort.REAL, Sort.TIME, Sort.MOMENT)


@dataclass(frozen=True)
class Decision(Node):
    """A `decide` line. `bounds` and `categories` say where a solver may look; they are not rules."""

    name: str
    dimensions: tuple[Dimension, ...] = ()
    sort: Sort = Sort.BOOLEAN
    bounds: tuple[int | float, int | float] | None = None
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Known(Node):
    """`objects shift: "E", "L"`: objects that belong to a set wherever the data do not list that set."""

    set: str
    objects: tuple[Constant, ...]


@dataclass(frozen=True)
class Codes(Node):
    """`ignore: "Off"` or `away: "AL", "S"`: codes in the data that stand for no decision."""

    codes: tuple[str, ...]
    away: bool  # they are absences, which no plan overrides


@dataclass(frozen=True)
class ReadWith(Node):
    """`read: layout = "grid"`: options for reading the data, each as it is typed on the command line."""

    options: tuple[tuple[str, str], ...]


Statement = Decision | Known | Codes | ReadWith | Rule


@dataclass(frozen=True)
class Model:
    """A rules file. `header` and `footer` are the comments that stand above no rule.

    Without decisions, it is about a spreadsheet: its sets are tables, whose objects are their rows.
    """

    decisions: tuple[Decision, ...]
    rules: tuple[Rule, ...] = ()
    known: tuple[Known, ...] = ()
    header: str = field(default="", compare=False)
    footer: str = field(default="", compare=False)
    file: str | None = field(default=None, compare=False)
    ignored: tuple[str, ...] = ()  # the codes of its `ignore:` lines
    away: tuple[str, ...] = ()  # the codes of its `away:` lines
    reading: tuple[tuple[str, str], ...] = ()  # the options of its `read:` lines

    @property
    def active(self) -> tuple[Rule, ...]:
        """The rules and preferences that are switched on."""
        return tuple(rule for rule in self.rules if rule.status is Status.ON)
