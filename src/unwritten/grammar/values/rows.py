"""What may bound the value of one row: `start + minutes <= due`, `dose <= 2 * weight`, nothing or a batch."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

import numpy as np

from unwritten.grammar import prices
from unwritten.grammar.values.features import title_of
from unwritten.grammar.values.table import Table, Value
from unwritten.grammar.values.terms import EVERY, ZERO, Measure, Term, bounding, forbidding, literal, quotient
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of, call, compare, number
from unwritten.rules.walk import descendants, names

_MINUTES = (60, 30, 15, 10, 5)  # that a timetable may be ruled in
_FEWEST_ON_A_GRID = 150  # rows; among fewer, the one start in fifty that is off the grid may not show


def measures(table: Table) -> Iterator[Measure]:
    for value in table.values:
        if not (table.joined or value.sequence or value.is_dated):
            write = bounding(table.rule_scope(), value.term.syntax)
            yield Measure(
                value.term.at,
                table.member,
                0,
                write,
                [ZERO],
                (">=",),
                (),
                is_timed=not value.is_amount,
                is_sign=True,
            )
        yield from _closures(value) if table.joined else _bounds(value)
        if value.is_amount and not table.joined:
            yield from _amounts(value)
        yield from () if table.joined or value.sequence else _multiples(value)
    for value in (value for value in table.amounts if value.is_derived and not table.joined):
        write = bounding(table.rule_scope(), value.term.syntax)
        yield Measure(
            value.term.at,
            table.member,
            value.term.price,
            write,
            table.numbers,
            is_timed=value.is_dated,
            is_gap=True,
        )
    for one, other in combinations(
        (value.term for value in table.values if value.is_amount and not table.joined), 2
    ):
        body = any_of(*(compare(x.syntax, "=", s.Number(0)) for x in (one, other)))
        neither = (one * other).mapped(lambda x: -np.abs(x))
        yield forbidding(neither.at, table.member, prices.DIFFERENCE, s.Rule(table.scope([body]), body))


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
    found = [call("distance", *one, *other) for one, other in combinations(table.places, 2)]
    own = table.dimensions[table.key[0]].name
    for home, place in product(table.homes, (x for x in table.places if own in names(x[0]))):
        found.append(
            call("distance", *(table.looked_up(home, table.key[0].set, title_of(x)) for x in place), *place)
        )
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
    if value.sequence:  # only a fact that could be a position
        points = [x for x in points if np.nanmax(x.at(table.study.plans)) <= 2 * np.nanmax(value.seen)]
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
                [x for x in (*points, *travels) if x.syntax not in descendants(left.syntax)],
                sides,
                sides if fitted or (value.sequence and test is not EVERY) else (),
                value.line.sort is s.Sort.TIME,
                not value.is_amount,
                is_gap=True,
                moments=value.moments if test is EVERY else (),
                may_vanish=value.is_amount
                and not any(isinstance(x, s.Text) for x in descendants(scope(term.syntax))),
            )
        if value.is_moment or others:
            for left in (term, *(ends if test is EVERY else ())):
                for point in (*value.moments, *(other.term.dearer(1) for other in others)):
                    if point.syntax in descendants(left.syntax):
                        continue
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
        rest = [other for other in (*table.numbers, *others) if other is not fact]
        price = fact.price + prices.MULTIPLE
        yield Measure(
            quotient(term, fact), table.member, price, bounding(scope, term.syntax, times=fact.syntax), rest
        )
        worth = fact * term
        yield Measure(worth.at, table.member, price + 1, bounding(scope, worth.syntax), rest, fitted=("<=",))

    def nothing_or(comparator: s.Comparator, bound: s.Expression) -> s.Rule:
        body = any_of(compare(term.syntax, "=", s.Number(0)), compare(term.syntax, comparator, bound))
        return s.Rule(scope(body), body)

    if (value.seen == 0).any():
        some = term.mapped(lambda x: np.where(x == 0, np.nan, x))
        yield Measure(
            some.at,
            table.member,
            prices.PREMISE,
            nothing_or,
            table.numbers,
            (">=", "="),
            (">=",),
            is_gap=True,
        )


def _multiples(value: Value) -> Iterator[Measure]:
    """Whole packs; and starts on a grid, where the lengths do not explain that."""
    table, seen = value.table, value.seen[value.slots >= 0]
    units = []
    if value.line.sort is s.Sort.TIME and len(seen) >= _FEWEST_ON_A_GRID:
        term, units = (
            literal(60) * value.term,
            [literal(n) for n in _MINUTES if not ((60 * seen).round(3) % n).any()][:1],
        )
    elif value.line.sort is s.Sort.INTEGER:
        term, common = value.term, int(np.gcd.reduce(seen.astype(int)))
        units = [literal(common).dearer(prices.NUMERIC)] * (common > 1)
        units += (x for x in table.numbers if value.is_amount and np.nanmin(x.at(table.study.plans)) >= 1)
    steps = [
        length.at(table.study.plans) * 60**value.is_dated
        for length, _ in value.ends
        if not (value.is_amount or value.decided_ends)
    ]
    for unit in units:
        if all(
            np.nan_to_num(step.round(3) % unit.at(table.study.plans)).any()
            for step in steps
            if step.ndim == 1
        ):
            rest = term.mapped(lambda x: x.round(3)) % unit
            write = bounding(table.rule_scope(), rest.syntax)
            yield Measure(rest.at, table.member, unit.price + prices.MULTIPLE, write, [ZERO], ("=",), ())


def _closures(value: Value) -> Iterator[Measure]:
    """A relation's rows may bound the value, or give spells that it must keep clear of."""
    table = value.table
    added = {key.syntax for key in table.joined}
    points = [point for point in value.points if point.syntax in added]
    for end in (value.term, *(end for _, end in value.ends)):
        if not added.isdisjoint(descendants(end.syntax)):
            continue
        write = bounding(table.rule_scope(), end.syntax)
        yield Measure(
            end.at, table.member, end.price + table.price, write, points, fitted=(), is_timed=value.is_moment
        )
        for opens, closes in permutations(points, 2) if value.is_moment else ():
            if np.nanmin((closes - opens).at(table.study.plans)) >= 0:
                yield _clear_of(value, end, opens, closes)


def _clear_of(value: Value, end: Term, opens: Term, closes: Term) -> Measure:
    before, after = opens - end, value.term - closes
    body = any_of(compare(end.syntax, "<=", opens.syntax), compare(value.term.syntax, ">=", closes.syntax))
    rule = s.Rule(value.table.scope([body]), body)
    price = end.price + value.table.price + prices.DIFFERENCE
    return forbidding(lambda x: np.maximum(before.at(x), after.at(x)), value.table.member, price, rule)
