"""Between two linked rows: precedence, steps, travel and changeovers; and what sequences cost."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations, product

import numpy as np

from unwritten.evidence.breaches import TOLERANCE
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.values.links import Link, Roles, fixed, neighbours
from unwritten.grammar.values.rows import distances, roundings
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import EVERY, ZERO, Aim, Measure, Term, Test, bounding, quotient
from unwritten.ground.arrays import join
from unwritten.ground.rows import Floats, Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, any_of, call, compare, count, narrowed, negate, number, plus
from unwritten.rules.walk import names, substitute

_WINDOWS = (3, 4, 5, 6)  # of positions
_gap = partial(Measure, is_timed=True, is_gap=True)


def measures(table: Table) -> Iterator[Measure]:
    if table.joined:
        return
    for link, value in product(list(fixed(table)), table.values):
        yield from _steps(link, value) if value.is_amount else ()
        yield from _precedences(link, value) if value.is_moment or value.sequence else ()
    moments = [value for value in table.values if value.is_moment]
    for value in table.values:
        if value.sequence:
            link = neighbours(value, value.sequence)
            yield from (measure for moment in moments for measure in _precedences(link, moment))
            yield from _successions(link)
            yield from _along(value, link)
            groups = value.sequence
            for total in _costs(value, link, groups) if groups.keys else ():
                write = bounding(groups.scope, total.syntax)
                yield Measure(
                    total.at, groups.member, total.price + prices.SUM, write, groups.limits, ("<=",), ("<=",)
                )
        elif value.is_moment and not any(other.sequence for other in table.values):
            for groups in (x for x in table.groupings if all(key.price < prices.ODD for key in x.keys)):
                yield from _changeovers(neighbours(value, groups), value)
    for groups, (one, other) in product(table.groupings[:3], permutations(moments, 2)):
        yield from _rectangles(groups, one, other) if one.line.name < other.line.name else ()


def _steps(link: Link, value: Value) -> Iterator[Measure]:
    a, b = link.a(value.term), link.b(value.term)
    limits = [ZERO, *link.facts, *map(link.a, value.table.numbers)]
    price = link.price + prices.DIFFERENCE
    if not link.is_next:
        yield Measure(
            (b - a).at, link.member, price, bounding(link.scope, b.syntax, a.syntax), [ZERO], (">=",), ()
        )
        return
    size = (b - a).mapped(np.abs, call("abs", (b - a).syntax))
    yield Measure(
        size.at, link.member, price, bounding(link.scope, size.syntax), limits[1:], ("<=",), ("<=",)
    )
    for one, other in ((a, b), (b, a)):
        write = bounding(link.scope, other.syntax, one.syntax)
        yield Measure((other - one).at, link.member, price + 1, write, limits, ("<=", "="), ("<=",))
        if (value.seen > 0).all():
            write = bounding(link.scope, other.syntax, times=one.syntax)
            yield Measure(
                quotient(other, one),
                link.member,
                price + prices.MULTIPLE,
                write,
                limits[1:],
                ("<=",),
                ("<=",),
            )


def _travels(link: Link, value: Value) -> list[Term]:
    exact = [] if value.is_dated else [x for distance in link.distances for x in roundings(distance)]
    return [*exact, *(x for cost in (*link.facts, *link.costs) for x in value.in_units(cost))]


def _precedences(link: Link, value: Value) -> Iterator[Measure]:
    start, sides = link.b(value.term), Measure.sides if link.is_next else (">=",)
    waits = [side(length).dearer(prices.OFFSET) for side in (link.a, link.b) for length in value.lengths]
    if value.sequence:
        a = link.a(value.term)
        one = Term.known(number(1), np.ones(1))
        yield _gap(
            (start - a).at,
            link.member,
            link.price,
            bounding(link.scope, start.syntax, a.syntax),
            [one],
            sides,
            ("<=",) * link.is_next,
        )
        return
    for end in (link.a(value.term).dearer(prices.DIFFERENCE), *(link.a(end) for _, end in value.ends)):
        gap, limits = start - end, [ZERO, *_travels(link, value), *waits]
        yield _gap(
            gap.at,
            link.member,
            link.price + gap.price,
            bounding(link.scope, start.syntax, end.syntax),
            limits,
            sides,
            sides,
        )
        for distance in link.distances:  # at some speed
            write = bounding(link.scope, start.syntax, end.syntax, distance.syntax)
            yield _gap(
                quotient(gap, distance),
                link.member,
                link.price + gap.price + prices.MULTIPLE,
                write,
                (),
                (">=",),
                (">=",),
            )
    for length, end in value.ends if link.is_next and link.price else ():
        after, before = start - link.a(end), link.a(value.term) - link.b(end)
        body = any_of(
            *(compare(x(end).syntax, "<=", y(value.term).syntax) for x, y in permutations((link.a, link.b)))
        )
        yield _either(link, [after, before], body, length.price + prices.DIFFERENCE)


def _either(link: Link, gaps: list[Term], body: s.Expression, price: float) -> Measure:
    def at(plans: Plans) -> Floats:
        return np.asarray(np.maximum.reduce([gap.at(plans) for gap in gaps]))

    return Measure(
        at, link.member, link.price + price, lambda *_: s.Rule(link.scope(body), body), [ZERO], (">=",), ()
    )


def _rectangles(groups: Groups, one: Value, other: Value) -> Iterator[Measure]:
    """Two rows keep apart in time or else in space, as ships do along a quay."""
    a, b = (
        join([groups.index], [groups.index])
        if np.square(np.bincount(groups.index + 1)).sum() < 100 * len(groups.index)
        else (np.zeros(0, int),) * 2
    )
    roles, kept = Roles(groups), (a < b) & (groups.index[a] >= 0)
    variables = [one.table.dimensions[x] for x in one.table.key]
    differ = any_of(*(compare(roles.of(0, x), "!=", roles.of(1, x)) for x in variables))
    link = Link(roles, a[kept], lambda _: b[kept], lambda body: roles.scope([body], differ), groups.price)
    for (x, x_end), (y, y_end) in product(one.ends, other.ends) if kept.any() else ():
        sides = [
            (p(end), q(value.term))
            for value, end in ((one, x_end), (other, y_end))
            for p, q in permutations((link.a, link.b))
        ]
        body = any_of(*(compare(end.syntax, "<=", start.syntax) for end, start in sides))
        yield _either(link, [start - end for end, start in sides], body, x.price + y.price)


def _changeovers(link: Link, value: Value) -> Iterator[Measure]:
    """Between rows that follow one another in time."""
    for _, end in value.ends:
        gap = link.b(value.term) - link.a(end)
        if np.nanmin(gap.at(value.table.study.plans), initial=0) >= -TOLERANCE:
            write = bounding(link.scope, link.b(value.term).syntax, link.a(end).syntax)
            yield _gap(gap.at, link.member, link.price + gap.price, write, _travels(link, value), (">=",), ())
            for change in _changes(link):
                scope = _narrowed(link, change.syntax)
                write = bounding(scope, link.b(value.term).syntax, link.a(end).syntax)
                at = lambda x, gap=gap, change=change: np.where(change.at(x) == 1, gap.at(x), np.nan)  # noqa: E731
                yield _gap(
                    at, link.member, link.price + gap.price + change.price, write, (), (">=",), (">=",)
                )


def _narrowed(link: Link, test: s.Expression) -> Callable[[s.Expression], s.Scope]:
    return lambda body: narrowed(link.scope(s.And((body, test))), test)


def _changes(link: Link) -> list[Term]:
    """1 where the second row is of another category than the first."""
    keys = [x for x in link.roles.table.keys if x.price < prices.ODD and not isinstance(x.syntax, s.Name)]
    tests = (compare(link.roles.of(0, x.syntax), "!=", link.roles.of(1, x.syntax)) for x in keys)
    return [link.fact(test, prices.choice(len(keys)) + prices.COMPARISON) for test in tests]


def _successions(link: Link) -> Iterator[Measure]:
    """What may not come next in a sequence."""
    table, roles = link.roles.table, link.roles
    tests = [
        test
        for test in table.tests
        if test.syntax and roles.of(0, test.syntax) != test.syntax and test.price < 8
    ]
    flags = [Term.known(test.syntax, test.holds.astype(float), test.price) for test in tests if test.syntax]
    banned = [
        replace(link.a(x) * link.b(y), syntax=s.And((link.a(x).syntax, link.b(y).syntax)))
        for x, y in product(flags, flags)
    ]
    banned += [link.fact(row, prices.TABLED) for row in link.lookups] + [
        link.fact(negate(row), prices.UNLISTED) for row in link.lookups
    ]
    banned += [x.mapped(lambda v: 1 - v, replace(x.syntax, operators=("=",))) for x in _changes(link)]  # type: ignore[type-var]
    for ban in banned:
        body = negate(ban.syntax)
        yield Measure(
            ban.at,
            link.member,
            ban.price,
            lambda *_, body=body: s.Rule(link.scope(body), body),
            [ZERO],
            ("<=",),
            (),
        )  # type: ignore[misc]
    for fact in link.roles.groups.weights:
        a, b = link.a(fact), link.b(fact)
        yield Measure(
            (b - a).at,
            link.member,
            fact.price + prices.RANKED,
            bounding(link.scope, b.syntax, a.syntax),
            [ZERO],
            ("<=", ">="),
            ("<=", ">="),
        )


def _along(value: Value, link: Link) -> Iterator[Measure]:
    """Totals up to each position, such as a load or a time of completion; and counts in a window."""
    table, roles, groups = value.table, link.roles, link.roles.groups
    here, there = (roles.of(side, value.term.syntax) for side in (0, 1))

    def over(term: s.Expression | None, *tests: s.Expression | None) -> tuple[s.Expression, s.Scope]:
        both = roles.scope([here, there, *([term] if term else [])], *tests)
        split = len(both.binders) - sum(
            not names(x).isdisjoint(n.name for n in roles.names[1].values()) for x in both.binders
        )
        inner = s.Aggregate(
            s.Fold.SUM if term else s.Fold.COUNT, term, s.Scope(both.binders[split:], both.condition)
        )
        return inner, s.Scope(both.binders[:split])

    for fact in groups.weights:
        syntax, scope = over(roles.of(1, fact.syntax), compare(there, "<=", here))
        write = bounding(lambda _, scope=scope: scope, syntax)  # type: ignore[misc]
        limits = [ZERO, *map(link.a, table.numbers)]
        yield Measure(
            _so_far(value, link, fact).at,
            link.member,
            fact.price + prices.RUNNING_TOTAL,
            write,
            limits,
            ("<=", ">="),
            (),
        )
    for test, length in product(table.tests[1:], _WINDOWS):
        assert test.syntax
        flag = Term.known(test.syntax, test.holds.astype(float))
        syntax, scope = over(
            None, s.Compare((plus(here, -length), there, here), ("<", "<=")), roles.of(1, test.syntax)
        )
        write = bounding(lambda _, scope=scope: scope, syntax)  # type: ignore[misc]
        price = test.price + prices.WINDOW + prices.WINDOW_LENGTHS[length]
        yield Measure(_so_far(value, link, flag, length).at, link.member, price, write, (), ("<=",), ("<=",))


def _so_far(value: Value, link: Link, fact: Term, window: int = 0) -> Term:
    group = link.roles.groups.index[link.first]
    starts = np.searchsorted(np.sort(group), group) - value.least

    def at(plans: Plans) -> Floats:
        place = np.clip(starts + value.term.at(plans)[:, link.first].astype(int), 0, len(group) - 1)
        ordered = np.zeros((len(plans), len(group) + 1))
        np.put_along_axis(ordered, place + 1, np.nan_to_num(fact.at(plans)[link.first])[None], 1)
        sums, since = ordered.cumsum(1), np.maximum(starts + value.least, (place + 1 - window) * bool(window))
        return np.asarray(np.take_along_axis(sums, place + 1, 1) - np.take_along_axis(sums, since, 1))

    return Term(fact.syntax, at)


def aims(table: Table) -> Iterator[Aim]:
    """The length of routes, and the changeovers in a sequence."""
    for value in table.values if not table.joined else ():
        if value.sequence:
            link = neighbours(value, value.sequence)
            yield from (Aim(total, "route") for total in _costs(value, link, table.groupings[0]))


def _costs(value: Value, link: Link, groups: Groups) -> Iterator[Term]:
    """For each of the groups. A route may be open or closed, and may leave from a depot."""
    closing, ends = _round(value, link), _ends(value, link)
    yield from (_legs(link, change, groups, is_count=True) for change in _changes(link))
    for cost in (*link.distances, *link.costs):
        legs = _legs(link, cost, groups)
        yield legs
        yield legs + _legs(closing, closing.fact(cost.syntax), groups)
        for home in distances(value.table) if cost in link.distances else ():
            out, back = (groups.total(home, Test(end.syntax, EVERY.holds)) for end in ends)
            out, back = (
                Term(x.syntax, (home * end).mapped(groups.added).at)
                for x, end in zip((out, back), ends, strict=True)
            )
            yield from (legs + out, legs + out + back)


def _legs(link: Link, cost: Term, groups: Groups, is_count: bool = False) -> Term:
    def added(values: Floats) -> Floats:
        by_row = np.zeros((len(values), len(groups.index)))
        by_row[:, link.first] = values
        return groups.added(by_row)

    scope = link.scope(cost.syntax)
    binders = tuple(binder for binder in scope.binders if binder not in groups.scope().binders)
    links = (link.roles.of(0, test) for test in groups.links)
    scope = narrowed(s.Scope(binders, scope.condition), *links, cost.syntax if is_count else None)
    return cost.mapped(
        added, s.Aggregate(s.Fold.COUNT if is_count else s.Fold.SUM, None if is_count else cost.syntax, scope)
    )


def _ends(value: Value, link: Link) -> tuple[Term, Term]:
    """1 for the first row of a sequence, and for the last."""
    groups = link.roles.groups
    sizes = groups.added((value.slots >= 0).astype(float))[groups.index]
    others = {name.name: ANY for name in value.table.dimensions.values() if name.name not in groups.bound}
    if groups.links:  # the group is an attribute's, so its rows need a variable
        rows = link.roles.of(1, s.Aggregate(s.Fold.COUNT, None, groups.rows()))
        size = substitute(rows, {key.binder.variable: key.syntax for key in groups.keys})
    else:
        size = count(substitute(value.table.study.atom, others))
    first, last = (
        compare(value.term.syntax, "=", x) for x in (number(value.least), plus(size, value.least - 1))
    )
    return value.term.mapped(lambda x: 1.0 * (x == value.least), first), value.term.mapped(
        lambda x: 1.0 * (x == sizes + value.least - 1), last
    )


def _round(value: Value, link: Link) -> Link:
    """From the last row of a sequence back to its first."""
    first, last = _ends(value, link)
    group = link.roles.groups.index

    def second(plans: Plans) -> Ints:
        heads = np.zeros((len(plans), len(link.roles.groups.member)), int)
        plan, row = np.nonzero(first.at(plans))
        heads[plan, group[row]] = row
        return np.where(last.at(plans) == 1, heads[:, group], -1)[:, link.first]

    tests = link.roles.of(0, last.syntax), link.roles.of(1, first.syntax)
    return replace(link, second=second, scope=lambda body: link.roles.scope([body], *tests))
