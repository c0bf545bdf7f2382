"""Arithmetic on terms: on known values directly, and on decisions through gates where it is not linear."""

import numpy as np

from unwritten.data.instance import Kind
from unwritten.ground.frame import Term
from unwritten.ground.rows import TOLERANCE, Floats, Ints, Operation
from unwritten.ground.stack import Facts
from unwritten.ground.sums import Circuit, Sums
from unwritten.rules.syntax import ArithmeticOperator, Fold

_REDUCERS = {Fold.MIN: np.minimum, Fold.MAX: np.maximum, Fold.PRODUCT: np.multiply}
OF_FACTS = (Fold.MEAN, Fold.FIRST, Fold.LAST)  # these cannot depend on decisions
_TICKS_A_DAY = 86_400_000  # milliseconds


def as_sums(term: Term) -> Sums:
    return term if isinstance(term, Sums) else Sums.of_constants(term.values)


def number(values: Floats) -> Facts:
    return Facts(values, Kind.NUMBER)


def arithmetic(operator: ArithmeticOperator, left: Term, right: Term, circuit: Circuit) -> Term:
    if operator in "+-":
        if isinstance(left, Sums) or isinstance(right, Sums):
            return as_sums(left) + as_sums(right) if operator == "+" else as_sums(left) - as_sums(right)
        values = left.values + right.values if operator == "+" else left.values - right.values
        if left.kind is Kind.DATE:  # a float holds a date to some microseconds, and no dust may be left
            values = np.round(values * _TICKS_A_DAY) / _TICKS_A_DAY
        # An object plus a number still stands for an object, and a date for a date.
        if left.kind in (Kind.DATE, Kind.TIME):
            return number(values) if right.kind is left.kind else Facts(values, left.kind, left.set)
        return Facts(values, Kind.NUMBER, None if right.set else left.set)
    if operator == "*":
        if isinstance(right, Facts):
            return (
                number(left.values * right.values) if isinstance(left, Facts) else left.scaled(right.values)
            )
        return (
            right.scaled(left.values)
            if isinstance(left, Facts)
            else circuit.gate(Operation.PRODUCT, left, right)
        )
    assert isinstance(right, Facts)
    quotient = (
        number(left.values / right.values) if isinstance(left, Facts) else left.scaled(1 / right.values)
    )
    if operator == "/":
        return quotient
    whole = function("floor", [quotient], circuit)
    return (
        whole if operator == "div" else arithmetic("-", left, arithmetic("*", whole, right, circuit), circuit)
    )


def negative(term: Term) -> Term:
    return -term if isinstance(term, Sums) else number(-term.values)


def function(name: str, arguments: list[Term], circuit: Circuit) -> Term:
    """One of the numeric functions."""
    first = arguments[0]
    if name == "distance":
        x1, y1, x2, y2 = (term.values for term in arguments if isinstance(term, Facts))
        return number(np.hypot(x2 - x1, y2 - y1))
    match name, first:
        case "floor", Facts():
            return number(np.floor(first.values + TOLERANCE))
        case "floor", Sums():
            return circuit.gate(Operation.FLOOR, first)
        case "sqrt", Facts():
            return number(np.sqrt(first.values))
        case "ceil", _:
            return negative(function("floor", [negative(first)], circuit))
        case "round", _:
            return function(
                "floor", [arithmetic("+", first, number(np.full(len(first), 0.5)), circuit)], circuit
            )
        case "abs", _:
            return function("max", [first, negative(first)], circuit)
    for other in arguments[1:]:
        first = _combined(Fold(name), first, other, circuit)
    return first


def _combined(fold: Fold, left: Term, right: Term, circuit: Circuit) -> Term:
    if isinstance(left, Facts) and isinstance(right, Facts):
        kind = left.kind if left.kind is right.kind is not Kind.BOOLEAN else Kind.NUMBER
        return Facts(_REDUCERS[fold](left.values, right.values), kind)
    if fold is Fold.MIN:
        return -circuit.gate(Operation.MAX, -as_sums(left), -as_sums(right))
    return circuit.gate(
        Operation.MAX if fold is Fold.MAX else Operation.PRODUCT, as_sums(left), as_sums(right)
    )


def choose(condition: Term, then: Term, otherwise: Term, circuit: Circuit) -> Term:
    if isinstance(condition, Facts) and isinstance(then, Facts) and isinstance(otherwise, Facts):
        shared = then.set if then.set == otherwise.set else None
        return Facts(np.where(condition.values != 0, then.values, otherwise.values), then.kind, shared)
    change = arithmetic("*", condition, arithmetic("-", then, otherwise, circuit), circuit)
    return arithmetic("+", otherwise, change, circuit)


def reduce(fold: Fold, terms: Term, group: Ints, groups: int, circuit: Circuit) -> Term:
    """The fold of each group, other than a sum. `group` ascends; an empty group gives 1."""
    counts = np.bincount(group, minlength=groups)
    filled = np.flatnonzero(counts)
    starts, counts = (np.cumsum(counts) - counts)[filled], counts[filled]
    empty = np.ones(groups)
    if isinstance(terms, Facts) and fold is Fold.MEAN:
        empty[filled] = np.add.reduceat(terms.values, starts) / counts
        return number(empty)
    if isinstance(terms, Facts) and fold in OF_FACTS:
        picked = np.full(groups, np.nan)
        picked[filled] = terms.values[starts if fold is Fold.FIRST else starts + counts - 1]
        return Facts(picked, terms.kind, terms.set)
    if isinstance(terms, Facts):
        empty[filled] = _REDUCERS[fold].reduceat(terms.values, starts)
        return Facts(empty, Kind.NUMBER if terms.kind is Kind.BOOLEAN else terms.kind)
    empty[filled] = 0
    # In pairs, round after round: a chain would take a layer of gates for each term.
    place = np.arange(len(terms)) - np.repeat(starts, counts)
    while place.any():
        kept = np.flatnonzero(place % 2 == 0)
        is_alone = np.append(place, 0)[kept + 1] == 0
        left = kept[~is_alone]
        step = as_sums(_combined(fold, terms.take(left), terms.take(left + 1), circuit))
        terms = terms.take(kept).scaled(is_alone * 1.0) + step.totals(np.flatnonzero(~is_alone), len(kept))
        place = place[kept] // 2
    return terms.totals(filled, groups).shifted(empty)
