"""What may bound the value of one row: `start + minutes <= due`, `dose <= 2 * weight`, nothing or a batch."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np

from unwritten.grammar import prices
from unwritten.grammar.values.table import Table, Value
from unwritten.grammar.values.terms import EVERY, ZERO, Measure, Term, bounding, quotient
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of, call, compare, number


def measures(table: Table) -> Iterator[Measure]:
    for value in table.values:
        if not (table.joined or value.sequence or value.is_dated):
            write = bounding(table.rule_scope(), value.term.syntax)
            yield Measure(value.term.at, table.member, 0, write, [ZERO], (">=",), (), is_sign=True)
        yield from _closures(value) if table.joined else _bounds(value)
        if value.is_amount and not table.joined:
            yield from _amounts(value)


def roundings(distance: Term) -> list[Term]:
    """A distance as planners count it: exactly, in whole units or in tenths."""
    tenths = call("floor", s.Arithmetic("*", number(10), distance.syntax))
    return [
        distance,
        distance.mapped(lambda x: np.floor(10 * x), tenths).over(10),
        distance.mapped(np.floor, call("floor", distance.syntax)),
        distance.mapped(lambda x: np.floor(x + 0.5), call("round", distance.syntax)),
        distance.mapped(np.ceil, call("ceil", distance.syntax)),
    ]


def distances(table: Table) -> list[Term]:
    """Between two places of one row, such as a customer and the depot of its vehicle."""
    found = (call("distance", *one, *other) for one, other in combinations(table.places, 2))
    return [Term.known(syntax, table.cases.values(syntax), prices.DERIVED) for syntax in found]


def _bounds(value: Value) -> Iterator[Measure]:
    table, term = value.table, value.term
    others = [
        x
        for x in table.values
        if x is not value and x.is_dated == value.is_dated and not (x.sequence or value.sequence)
    ]
    travels = (
        [] if value.is_dated or not value.is_moment else [x for d in distances(table) for x in roundings(d)]
    )
    points = [*value.points, *(other.term.dearer(1) for other in others)]
    ends = [end for _, end in value.ends]
    fitted = (
        () if value.sequence or (value.is_dated and value.line.sort is not s.Sort.TIME) else Measure.fitted
    )
    for test in table.tests:
        scope = table.rule_scope(test)
        for left in (term, *ends):
            sides = Measure.sides if left is term else ("<=", "=")
            yield Measure(
                left.where(test).at,
                table.member,
                left.price + test.price,
                bounding(scope, left.syntax),
                [*points, *travels],
                sides,
                sides if fitted or (value.sequence and test is not EVERY) else (),
                value.line.sort is s.Sort.TIME,
                not value.is_amount,
                is_gap=True,
            )
        if value.is_dated or value.is_moment or others:
            for left in (term, *(ends if test is EVERY else ())):
                for point in points:
                    gap = (left - point).where(test)
                    limits = [*value.lengths, *travels] if test is EVERY else []
                    yield Measure(
                        gap.at,
                        table.member,
                        gap.price + prices.OFFSET,
                        bounding(scope, left.syntax, point.syntax),
                        limits,
                        is_timed=not value.is_amount,
                        is_gap=True,
                    )
    for end, travel in ((end, travel) for end in ends for travel in travels):
        back = end + travel
        yield Measure(
            back.at, table.member, back.price, bounding(table.rule_scope(), back.syntax), points, ("<=",), ()
        )


def _amounts(value: Value) -> Iterator[Measure]:
    table, term, scope = value.table, value.term, value.table.rule_scope()
    others = [other.term.dearer(1) for other in table.values if other is not value and other.is_amount]
    for fact in (*table.numbers, *others):
        rest = [other for other in table.numbers if other is not fact]
        price = fact.price + prices.MULTIPLE
        yield Measure(
            quotient(term, fact), table.member, price, bounding(scope, term.syntax, times=fact.syntax), rest
        )
        product = fact * term
        yield Measure(
            product.at, table.member, price + 1, bounding(scope, product.syntax), rest, fitted=("<=",)
        )

    def nothing_or(comparator: s.Comparator, bound: s.Expression) -> s.Rule:
        body = any_of(compare(term.syntax, "=", s.Number(0)), compare(term.syntax, comparator, bound))
        return s.Rule(scope(body), body)

    if (value.seen == 0).any():
        some = term.mapped(lambda x: np.where(x == 0, np.nan, x))
        yield Measure(some.at, table.member, prices.PREMISE, nothing_or, table.numbers, (">=", "="), (">=",))
    if value.line.sort is s.Sort.INTEGER:
        common = int(np.gcd.reduce(value.seen[value.slots >= 0].astype(int)))
        constant = [Term.known(number(common), np.full(1, common), 3)] * (common > 1)
        for unit in (
            unit for unit in (*table.numbers, *constant) if np.nanmin(unit.at(table.study.plans)) >= 1
        ):
            yield _multiple(value, unit)


def _multiple(value: Value, unit: Term) -> Measure:
    write = bounding(value.table.rule_scope(), s.Arithmetic("mod", value.term.syntax, unit.syntax))
    price = unit.price + prices.MULTIPLE
    return Measure(
        lambda x: value.term.at(x) % unit.at(x), value.table.member, price, write, [ZERO], ("=",), ()
    )


def _closures(value: Value) -> Iterator[Measure]:
    """A relation's rows may bound the value, or give spells that it must keep clear of."""
    table = value.table
    added = {key.syntax for key in table.joined}
    points = [point for point in value.points if point.syntax in added]
    for end in (value.term, *(end for _, end in value.ends)):
        write = bounding(table.rule_scope(), end.syntax)
        yield Measure(end.at, table.member, end.price + table.price, write, points, fitted=())
        for opens, closes in permutations(points, 2) if value.is_moment else ():
            if np.nanmin((closes - opens).at(table.study.plans)) >= 0:
                yield _clear_of(value, end, opens, closes)


def _clear_of(value: Value, end: Term, opens: Term, closes: Term) -> Measure:
    before, after = opens - end, value.term - closes
    body = any_of(compare(end.syntax, "<=", opens.syntax), compare(value.term.syntax, ">=", closes.syntax))
    rule = s.Rule(value.table.scope([body]), body)
    price = end.price + value.table.price + prices.DIFFERENCE
    return Measure(
        lambda x: np.maximum(before.at(x), after.at(x)),
        value.table.member,
        price,
        lambda *_: rule,
        [ZERO],
        (">=",),
        (),
    )
