"""Between two linked rows: precedence, steps, travel, changeovers, and keeping apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice, permutations, product

import numpy as np

from unwritten.evidence.breaches import TOLERANCE
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.values.links import Link, Roles, fixed, neighbours
from unwritten.grammar.values.rows import roundings
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import (
    ONE,
    ZERO,
    Measure,
    Sides,
    Term,
    bounding,
    forbidding,
    literal,
    quotient,
)
from unwritten.ground.arrays import join
from unwritten.ground.rows import Floats
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of, call, compare, narrowed
from unwritten.rules.walk import descendants, substitute

_MOST_PAIRS = 100  # for each row, where every pair of a group is compared
_NATS_IN_TURN = 0.2  # two neighbours that keep their order from one stage to the next; chance gives 0.7
_gap = partial(Measure, is_timed=True, is_gap=True)


def measures(table: Table) -> Iterator[Measure]:
    if table.joined:
        return
    links = list(fixed(table))
    for link, value in product(links, table.values):
        yield from _steps(link, value) if value.is_amount else ()
        yield from precedences(link, value) if value.is_moment or value.sequence else ()
    moments = [value for value in table.values if value.is_moment]
    for value in moments if not any(x.sequence for x in table.values) else ():
        for groups in (x for x in table.groupings if x.is_plain):
            yield from _changeovers(neighbours(value, groups), value)
        yield from (
            _in_turn(value, links, *dimensions)
            for dimensions in permutations(table.key)
            if len(table.key) == 2
        )
    for groups, (one, other) in product(table.groupings[:3], combinations(moments, 2)):
        yield from () if one.decided_ends or other.decided_ends else _rectangles(groups, one, other)


def _steps(link: Link, value: Value) -> Iterator[Measure]:
    a, b = link.a(value.term), link.b(value.term)
    facts, price = [*link.facts, *map(link.a, value.table.numbers)], link.price + prices.DIFFERENCE
    if not link.is_next:
        yield Measure((b - a).at, link.member, price, link.writer(b.syntax, a.syntax), [ZERO], (">=",), ())
        return
    size = (b - a).mapped(np.abs, call("abs", (b - a).syntax))
    sides: tuple[s.Comparator, ...] = ("<=",) if link.along else ("<=", ">=")
    yield Measure(size.at, link.member, price, link.writer(size.syntax), facts, sides, sides, is_gap=True)
    for one, other in ((a, b), (b, a)):
        write = link.writer(other.syntax, one.syntax)
        yield Measure((other - one).at, link.member, price + 1, write, [ZERO, *facts], ("<=", "="), ("<=",))
        if (value.seen > 0).all():
            write = link.writer(other.syntax, times=one.syntax)
            yield Measure(
                quotient(other, one), link.member, price + prices.MULTIPLE, write, facts, ("<=",), ("<=",)
            )


def _travels(link: Link, value: Value) -> list[Term]:
    """With a clock, a distance is taken to be in minutes."""
    lengths = (
        x.over(60 if value.line.sort is s.Sort.TIME else 1) for d in link.distances for x in roundings(d)
    )
    return [*lengths, *(x for cost in (*link.facts, *link.costs) for x in value.in_units(cost))]


def _after(
    link: Link, start: Term, end: Term, limits: Sequence[Term], sides: Sides, fitted: Sides
) -> Iterator[Measure]:
    """From the end of the first row to the start of the second; also for each unit of distance."""
    gap = start - end
    price = link.price + gap.price
    yield _gap(gap.at, link.member, price, link.writer(start.syntax, end.syntax), limits, sides, fitted)
    for distance in link.distances:
        write = link.writer(start.syntax, end.syntax, distance.syntax)
        yield _gap(quotient(gap, distance), link.member, price + prices.MULTIPLE, write, (), (), (">=",))


def precedences(link: Link, value: Value) -> Iterator[Measure]:
    a, b = link.a(value.term), link.b(value.term)
    sides: Sides = Measure.sides if link.is_next else (">=",)
    is_listed = link.is_next and link.price > 0 and not link.along
    if value.sequence:
        yield _gap(
            (b - a).at,
            link.member,
            link.price,
            link.writer(b.syntax, a.syntax),
            [ONE],
            sides,
            ("<=",) if link.is_next else (),
        )
        size = (b - a).mapped(np.abs, call("abs", (b - a).syntax), prices.DIFFERENCE)
        if is_listed:
            yield Measure(
                size.at, link.member, link.price + size.price, link.writer(size.syntax), is_count=True
            )
        return
    waits = [side(length).dearer(prices.OFFSET) for side in (link.a, link.b) for length in value.lengths]
    for end in (a.dearer(prices.DIFFERENCE * bool(value.ends)), *(link.a(end) for _, end in value.ends)):
        if end.price >= min((x.price for _, x in value.ends), default=0) + prices.ODD:
            yield from islice(_after(link, b, end, [ZERO], (">=",), ()), 1)  # an unlikely length gets no more
            continue
        others = (x for x in waits if x.syntax not in descendants(end.syntax))
        yield from _after(link, b, end, [ZERO, *_travels(link, value), *others], sides, sides)
        if link.along and value.line.sort is s.Sort.TIME:  # the next day
            yield from _after(link, b + literal(24), end, waits, (">=",), (">=",))
    for length, end in value.ends if is_listed else ():
        yield _either(link, [(link.a(end), b), (link.b(end), a)], length.price + prices.DIFFERENCE)


def _either(link: Link, orders: Sequence[tuple[Term, Term]], price: float) -> Measure:
    """In at least one of the pairs, the first is no later than the second."""

    def at(plans: Plans) -> Floats:
        return np.asarray(np.maximum.reduce([(start - end).at(plans) for end, start in orders]))

    body = any_of(*(compare(end.syntax, "<=", start.syntax) for end, start in orders))
    return forbidding(at, link.member, link.price + price, s.Rule(link.scope(body), body))


def _rectangles(groups: Groups, one: Value, other: Value) -> Iterator[Measure]:
    """Two rows keep apart in time or else in space, as ships do along a quay."""
    if not 1 < np.square(np.bincount(groups.index + 1)).sum() / len(groups.index) <= _MOST_PAIRS:
        return
    a, b = join([groups.index], [groups.index])
    roles, kept = Roles(groups), (a < b) & (groups.index[a] >= 0)
    variables = [one.table.dimensions[x] for x in one.table.key]
    differ = any_of(*(compare(roles.of(0, x), "!=", roles.of(1, x)) for x in variables))
    link = Link(roles, a[kept], lambda _: b[kept], lambda body: roles.scope([body], differ), groups.price)
    cheapest = sum(min((x.price for x, _ in value.ends), default=0) for value in (one, other))
    cheapest += prices.MULTIPLE / 2
    values = {one.term.syntax, other.term.syntax}
    for (x, x_end), (y, y_end) in product(one.ends, other.ends):
        # A quotient may be how long a ship stays, but hardly also how much of the quay it takes.
        if values.isdisjoint((x.syntax, y.syntax)) and x.price + y.price < cheapest + prices.ODD:
            spans = product(((one, x_end), (other, y_end)), permutations((link.a, link.b)))
            yield _either(
                link, [(p(end), q(value.term)) for (value, end), (p, q) in spans], x.price + y.price
            )


def _changeovers(link: Link, value: Value) -> Iterator[Measure]:
    """Between rows that follow one another in time. Two that start together follow each other."""
    start = link.b(value.term)
    for end in map(link.a, [end for _, end in value.ends] + [value.term.dearer(prices.DIFFERENCE)]):
        gap = start - end
        if np.nanmin(gap.at(value.table.study.plans), initial=0) >= -TOLERANCE:
            yield from _after(link, start, end, _travels(link, value), (">=",), ())
            for change in link.comparisons("!="):
                write = bounding(partial(_narrowed, link, change.syntax), start.syntax, end.syntax)
                changed = gap * change.mapped(lambda x: np.where(x == 1, 1, np.nan))
                waits = (side(x) for side in (link.a, link.b) for x in value.lengths)
                is_bare = bool(value.ends) and isinstance(end.syntax, s.Call)
                limits = [x for x in waits if not is_bare and x.syntax not in descendants(end.syntax)]
                yield _gap(
                    changed.at, link.member, link.price + changed.price, write, limits, (">=",), (">=",)
                )


def _narrowed(link: Link, test: s.Expression, body: s.Expression) -> s.Scope:
    return narrowed(link.scope(s.And((body, test))), test)


def _in_turn(value: Value, links: Sequence[Link], job: s.Dimension, stage: s.Dimension) -> Measure:
    """The jobs come in the same order at each stage as at the first."""
    table = value.table
    j, m = table.dimensions[job], table.dimensions[stage]
    link = neighbours(value, Groups(table, [key for key in table.keys if key.syntax == m], 0))
    opening = call("first", s.Name(stage.set))
    own, labels = table.cases.values(j), table.cases.values(m)
    row, twin = join([table.member, own, table.cases.values(opening)], [table.member, own, labels])
    slots = np.full(len(own), -1)
    slots[row] = value.slots[twin]
    first = Term(substitute(value.term.syntax, {m.name: opening}), lambda plans: plans.values[:, slots])
    order = (compare(link.a(x).syntax, "<", link.b(x).syntax) for x in (first, value.term))
    body = s.Implies(*order)
    rule = s.Rule(link.roles.scope([body]), body)
    measure = forbidding(
        (link.b(first) - link.a(first)).at, link.member, prices.RANKED + prices.SYMMETRY, rule
    )
    pairs = {*zip(link.first.tolist(), link.second(table.study.plans)[0].tolist(), strict=True)}
    given = ({*zip(x.first.tolist(), x.second(table.study.plans).tolist(), strict=True)} for x in links)
    if any(all(b < 0 for _, b in pairs - some) for some in given):  # the facts give this order
        return measure
    return replace(measure, nats=_NATS_IN_TURN * np.count_nonzero(labels != table.cases.values(opening)))
