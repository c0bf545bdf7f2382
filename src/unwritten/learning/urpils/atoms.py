"""The paper's Omega: filters without "and" and "or", whose terms are at most three productions deep."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from unwritten.data.instance import Kind
from unwritten.learning.urpils.vocabulary import Measure, Variable, Vocabulary
from unwritten.rules.build import call, compare, negate, number
from unwritten.rules.syntax import Arithmetic, ArithmeticOperator, Comparator, Expression

# The grammar allows any real number. This many are tried in each place, which covers the hours of a day.
_CONSTANTS = 24

_EQUALITY: tuple[Comparator, ...] = ("=", "!=")
_ORDER: tuple[Comparator, ...] = (*_EQUALITY, "<", "<=", ">", ">=")
_SIGNS: tuple[ArithmeticOperator, ...] = ("+", "-")


def atoms_over(variables: Sequence[Variable], vocabulary: Vocabulary) -> Iterator[Expression]:
    for predicate in vocabulary.predicates:
        for atom in predicate.over(variables):
            yield from (atom, negate(atom))
    for measure, variable in product(vocabulary.measures, variables):
        if measure.set == variable.set:
            for value in measure.values[:_CONSTANTS]:
                yield from _comparisons(measure.of(variable), number(value), _ORDER)
    distances = []
    for a, b in combinations(variables, 2):
        if a.set == b.set:
            measures = [measure for measure in vocabulary.measures if measure.set == a.set]
            yield from _comparisons(a.term, b.term, _EQUALITY)
            for measure in measures:
                yield from _within(measure, a, b)
            numeric = [measure for measure in measures if measure.values]
            for f, g in combinations(numeric, 2):
                yield from _across(f, g, a, b)
            distances += [call("abs", Arithmetic("-", f.of(a), f.of(b))) for f in numeric]
    for left, right in combinations(distances, 2):
        yield from _comparisons(left, right, _ORDER)


def _within(measure: Measure, a: Variable, b: Variable) -> Iterator[Expression]:
    """One measure of two objects: their order, their distance, and whether they lie in one block."""
    left, right = measure.of(a), measure.of(b)
    named = measure.kind is Kind.TEXT
    yield from _comparisons(left, right, _EQUALITY if named else _ORDER)
    if not (values := measure.values):
        return
    difference = Arithmetic("-", left, right)
    for gap in (number(value - values[0]) for value in values[1 : _CONSTANTS + 1]):
        yield from _comparisons(call("abs", difference), gap, ("=", "!=", "<=", ">"))
        yield from (compare(term, "=", gap) for term in (difference, Arithmetic("-", right, left)))
    divisors = range(2, min(int(values[-1] - values[0]), _CONSTANTS) + 1)
    for divisor, rounding in product(divisors, ("floor", "ceil")):
        blocks = (call(rounding, Arithmetic("/", term, number(divisor))) for term in (left, right))
        yield from _comparisons(next(blocks), next(blocks), _EQUALITY)


def _across(f: Measure, g: Measure, a: Variable, b: Variable) -> Iterator[Expression]:
    """Two measures of two objects: a start against an end, or a shared diagonal."""
    yield from _comparisons(f.of(a), g.of(b), _ORDER)
    yield from _comparisons(f.of(b), g.of(a), _ORDER)
    for sign in _SIGNS:
        left, right = (Arithmetic(sign, f.of(variable), g.of(variable)) for variable in (a, b))
        yield from _comparisons(left, right, _EQUALITY)


def _comparisons(left: Expression, right: Expression, comparators: Sequence[Comparator]) -> list[Expression]:
    return [compare(left, comparator, right) for comparator in comparators]
