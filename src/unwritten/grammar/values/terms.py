"""Terms that know both how they are written and what they come to, and the forms that productions yield."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from unwritten.evidence.shifts import Plans
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, compare, number, plus
from unwritten.rules.walk import descendants, map_children

_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "mod": operator.mod,
}


@dataclass(frozen=True, eq=False)
class Term:
    """`at` gives (plans, cases), or just (cases,) for a fact. NaN is a case that does not exist."""

    syntax: s.Expression
    at: Callable[[Plans], Floats]
    price: float = 0

    @staticmethod
    def known(syntax: s.Expression, values: Floats, price: float = 0) -> "Term":
        return Term(syntax, lambda _: values, price)

    def __add__(self, other: "Term") -> "Term":
        return self._with("+", other)

    def __sub__(self, other: "Term") -> "Term":
        return self._with("-", other)

    def __mul__(self, other: "Term") -> "Term":
        return self._with("*", other)

    def __truediv__(self, other: "Term") -> "Term":
        return self._with("/", other)

    def __mod__(self, other: "Term") -> "Term":
        return self._with("mod", other)

    def _with(self, sign: s.ArithmeticOperator, other: "Term") -> "Term":
        syntax = s.Arithmetic(sign, self.syntax, other.syntax)
        if other.syntax == ZERO.syntax and sign in ("+", "-"):
            return self
        return Term(syntax, lambda x: _OPERATIONS[sign](self.at(x), other.at(x)), self.price + other.price)

    def mapped(
        self, change: Callable[[Floats], Floats], syntax: s.Expression | None = None, price: float = 0
    ) -> "Term":
        return Term(syntax or self.syntax, lambda plans: change(self.at(plans)), self.price + price)

    def over(self, divisor: float) -> "Term":
        syntax = s.Arithmetic("/", self.syntax, number(divisor))
        return self if divisor == 1 else self.mapped(lambda x: x / divisor, syntax)

    def where(self, test: "Test") -> "Term":
        return self.mapped(lambda x: np.where(test.holds, x, np.nan), price=test.price)

    def dearer(self, price: float) -> "Term":
        return replace(self, price=self.price + price)


def literal(value: float) -> Term:
    return Term.known(number(value), np.full(1, value))


ZERO, ONE = literal(0), literal(1)


@dataclass(frozen=True, eq=False)
class Test:
    """A filter on rows."""

    syntax: s.Expression | None
    holds: Mask
    price: float = 0


EVERY = Test(None, np.ones(1, bool))
Sides = tuple[s.Comparator, ...]
Writer = Callable[[s.Comparator, s.Expression], s.Rule]  # the rule that compares a quantity with a bound


@dataclass(frozen=True, eq=False)
class Measure:
    """A number in each case, whose bound is still open."""

    at: Callable[[Plans], Floats]
    member: Ints  # per case: its example
    price: float
    write: Writer
    limits: Sequence[Term] = ()  # the facts and other values that may bound it
    sides: Sides = ("<=", ">=", "=")
    fitted: Sides = ("<=", ">=", "=")  # the sides on which a constant may be read off
    is_clock: bool = False  # a constant is a time of day
    is_timed: bool = False  # it is about moments, which are not rounded as amounts are
    is_gap: bool = False  # only a positive constant means anything
    may_vanish: bool = False  # except in "exactly 0"
    moments: Sequence[Term] = ()  # those of its limits that are a row's own moments, such as a deadline
    is_count: bool = False  # it is always at least 1
    is_total: bool = False  # it adds up several rows
    is_weighted: bool = False  # each with a fact of its own
    nats: float = 0  # the evidence for it, where small changes cannot show any
    is_sign: bool = False  # "never negative" needs next to no evidence
    kin: s.Expression | None = None  # once a measure of this kin is bounded, the others are likelier to be
    own_price: float = math.inf  # what is then left of its price, with a bound that is not fitted


def forbidding(at: Callable[[Plans], Floats], member: Ints, price: float, rule: s.Rule) -> Measure:
    """For a rule that has no bound to find: it holds where `at` is not negative."""
    return Measure(at, member, price, lambda *_: rule, [ZERO], (">=",), ())


class Goal(Enum):
    """Of the aims of one goal, only one is kept."""

    COST = auto()
    SHORT = auto()
    EARLY = auto()
    ROUTE = auto()


@dataclass(frozen=True, eq=False)
class Aim:
    """A number for each example, which may be what was optimised. A cost may be the sum of several."""

    term: Term
    goal: Goal
    may_maximise: bool = False
    length: s.Expression | None = None  # it takes this for the rows' length, as some rule must then do
    part: s.Expression | None = None  # of a cost: what is paid for
    rate: s.Expression | None = None  # and the fact that prices it

    @cached_property
    def calls(self) -> frozenset[str]:
        return frozenset(x.name for x in descendants(self.term.syntax) if isinstance(x, s.Call))

    def goes_with(self, other: "Aim") -> bool:
        """Both have a price. One fact prices two parts only if they are two values, bought and sold."""
        is_priced = self.rate is not None and other.rate is not None
        are_values = isinstance(self.part, s.Call) and isinstance(other.part, s.Call)
        return is_priced and (self.rate != other.rate or (are_values and self.part != other.part))


def bounding(
    scope: Callable[[s.Expression], s.Scope],
    left: s.Expression,
    base: s.Expression | None = None,
    times: s.Expression | None = None,
) -> Writer:
    """Writes `left <= base + bound * times`, without the parts that are not given."""

    def write(comparator: s.Comparator, bound: s.Expression) -> s.Rule:
        if times and bound != s.Number(0):
            bound = times if bound == s.Number(1) else s.Arithmetic("*", bound, times)
        body = compare(left, comparator, plus(base, bound) if base else bound)
        return s.Rule(scope(body), body)

    return write


def beyond(term: Term, limit: Term) -> Term:
    over = term - limit
    return over.mapped(lambda x: np.maximum(x, 0), call("max", s.Number(0), over.syntax))


def quotient(top: Term, bottom: Term) -> Callable[[Plans], Floats]:
    def at(plans: Plans) -> Floats:
        divisor = bottom.at(plans)
        return top.at(plans) / np.where(divisor > 0, divisor, np.nan)

    return at


def swapped(node: s.Node, parts: Mapping[Any, s.Expression]) -> Any:
    """The node with other terms in the place of these."""
    return parts[node] if node in parts else map_children(node, lambda child: swapped(child, parts))


def nameless(node: s.Node) -> Any:
    """The same whatever its variables are called."""
    return ANY if isinstance(node, s.Name) else map_children(node, nameless)


def renamed(node: s.Node, variables: Mapping[str, s.Name]) -> Any:
    """With other names for some variables, in their binders too."""

    def visit(part: s.Node) -> s.Node:
        if isinstance(part, s.Each) and part.variable in variables:
            return s.Each(variables[part.variable].name, part.collection)
        return variables.get(part.name, part) if isinstance(part, s.Name) else map_children(part, visit)

    return visit(node)
