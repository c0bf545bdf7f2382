"""Short ways for a learner to write syntax."""

from collections.abc import Iterable

from unwritten.rules.syntax import (
    Aggregate,
    And,
    Arithmetic,
    Call,
    Comparator,
    Compare,
    Each,
    Expression,
    Fold,
    Name,
    Not,
    Number,
    Or,
    Scope,
    Wildcard,
)

ANY = Wildcard()


def number(value: float) -> Number:
    """A constant, free of rounding dust, and without a decimal point where it is whole."""
    value = float(f"{value:.12g}")
    return Number(int(value) if value.is_integer() else value)


def call(name: str, *arguments: Expression) -> Call:
    return Call(name, arguments)


def each(variable: str, set_name: str) -> Each:
    return Each(variable, Name(set_name))


def size(set_name: str) -> Call:
    return call("size", Name(set_name))


def compare(left: Expression, operator: Comparator, right: Expression) -> Compare:
    return Compare((left, right), (operator,))


def plus(term: Expression, offset: Expression | float) -> Expression:
    if not isinstance(offset, int | float):
        return plus(term, offset.value) if isinstance(offset, Number) else Arithmetic("+", term, offset)
    if offset == 0:
        return term
    return Arithmetic("+" if offset > 0 else "-", term, number(abs(offset)))


def negate(condition: Expression) -> Expression:
    return condition.operand if isinstance(condition, Not) else Not(condition)


def conjuncts(condition: Expression | None) -> tuple[Expression, ...]:
    if isinstance(condition, And):
        return tuple(part for operand in condition.operands for part in conjuncts(operand))
    return () if condition is None else (condition,)


def all_of(conditions: Iterable[Expression | None]) -> Expression | None:
    """The conjunction, or None where there is nothing to ask."""
    parts = tuple(part for condition in conditions for part in conjuncts(condition))
    return And(parts) if len(parts) > 1 else next(iter(parts), None)


def any_of(first: Expression, *others: Expression) -> Expression:
    return Or((first, *others)) if others else first


def narrowed(scope: Scope, *conditions: Expression | None) -> Scope:
    return Scope(scope.binders, all_of([scope.condition, *conditions]))


def interval(start: Expression, length: Expression, *amount: Expression) -> Call:
    """The term of `no_overlap` or, with an amount, of `peak`."""
    return call("interval", start, length, *amount)


def count(*binders: Each | Call, where: Expression | None = None) -> Aggregate:
    return Aggregate(Fold.COUNT, None, Scope(binders, where))


def fold(kind: Fold, term: Expression, *binders: Each | Call, where: Expression | None = None) -> Aggregate:
    return Aggregate(kind, term, Scope(binders, where))
