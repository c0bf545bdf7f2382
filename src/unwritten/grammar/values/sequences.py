"""Rows in a decided order: what may come next, totals so far, windows; and what a sequence costs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations, product

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.values.features import title_of
from unwritten.grammar.values.links import Link, neighbours
from unwritten.grammar.values.pairs import precedences
from unwritten.grammar.values.rows import distances
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import (
    EVERY,
    ZERO,
    Aim,
    Goal,
    Measure,
    Term,
    Test,
    beyond,
    bounding,
    forbidding,
    literal,
)
from unwritten.ground.rows import Floats, Ints
from unwritten.io.titles import LENGTHS, is_moment
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, compare, count, narrowed, negate, number, plus
from unwritten.rules.walk import descendants, names, substitute

_WINDOWS = (3, 4, 5, 6, 7, 8)  # of positions
_NATS_TO_MEET = 0.3  # one row begins where another ends; chance gives 0.7 if there are but two places
_MOST_KINDS = 30
_PLAIN_TEST = 8.0  # dearer filters are not tried in pairs


def measures(table: Table) -> Iterator[Measure]:
    for value in table.values if not table.joined else ():
        if groups := value.sequence:
            link = neighbours(value, groups)
            yield from (measure for x in table.values if x.is_moment for measure in precedences(link, x))
            yield from _successions(link)
            yield from () if any(x.is_moment for x in table.values) else _turnarounds(link)
            yield from _loads(value, link)
            yield from _windows(value, link)
            for total in _costs(value, link, groups) if groups.keys else ():
                stops = (groups.total(x) for x in _amounts(groups) if title_of(x.syntax) in LENGTHS)
                for term in (total, *(total + x for x in stops)):
                    write = bounding(groups.scope, term.syntax)
                    yield Measure(
                        term.at,
                        groups.member,
                        term.price + prices.SUM,
                        write,
                        groups.limits,
                        ("<=",),
                        ("<=",),
                        is_timed=True,
                    )


def _amounts(groups: Groups) -> list[Term]:
    """The facts of a sequence's rows, except those that say when."""
    return [x for x in groups.weights if not any(x in value.moments for value in groups.table.values)]


def _successions(link: Link) -> Iterator[Measure]:
    """What may not come next in a sequence."""
    roles = link.roles
    flags = [
        Term.known(test.syntax, test.holds.astype(float), test.price)
        for test in roles.table.tests
        if test.syntax and roles.of(0, test.syntax) != test.syntax and test.price < _PLAIN_TEST
    ]
    pairs = product(map(link.a, flags), map(link.b, flags))
    banned = [replace(a * b, syntax=s.And((a.syntax, b.syntax))) for a, b in pairs]
    banned += (link.fact(row, prices.TABLED) for row in link.lookups)
    banned += (link.fact(negate(row), prices.UNLISTED) for row in link.lookups)
    for ban in (*banned, *link.comparisons("=")):
        body = negate(ban.syntax)
        yield forbidding(ban.mapped(np.negative).at, link.member, ban.price, s.Rule(link.scope(body), body))
    for end, start in roles.ways:
        body = compare(roles.of(0, end), "=", roles.of(1, start))
        meets = link.fact(body).mapped(lambda x: x - 1)
        price = prices.COMPARISON + prices.DIFFERENCE
        measure = forbidding(meets.at, link.member, price, s.Rule(link.scope(body), body))
        # Times may forbid every other order within a sequence, but many another sequence would have done.
        yield replace(measure, nats=_NATS_TO_MEET * (len(link.first) - len(roles.groups.member)))
    # Neighbours on a short route are alike in many ways that are no rule.
    is_route = bool(link.distances or link.costs)
    for fact in _amounts(roles.groups):
        a, b = link.a(fact), link.b(fact)
        price = fact.price + prices.RANKED + 2 * prices.ODD * is_route
        size = (b - a).mapped(np.abs, call("abs", (b - a).syntax))
        yield Measure(
            (b - a).at,
            link.member,
            price,
            link.writer(b.syntax, a.syntax),
            [ZERO],
            ("<=", ">="),
            ("<=", ">="),
        )
        yield Measure(size.at, link.member, price, link.writer(size.syntax), (), (), ("<=",))


def _turnarounds(link: Link) -> Iterator[Measure]:
    """Rows with fixed times, such as a timetable's trips: from one's end to the next one's start."""
    table, at_least = link.roles.table, partial(Measure, fitted=(">=",), is_timed=True, is_gap=True)
    numbers = [x for x in table.numbers if is_moment(title_of(x.syntax))]
    for times, scale in ((table.facts_of(Kind.TIME), 60), (table.facts_of(Kind.DATE), 1440), (numbers, 1)):
        for start, end in permutations(filter(table.is_own, times), 2):
            if np.nanmin((end - start).at(table.study.plans)) >= 0:
                after, before = link.b(start), link.a(end)
                gap = after - before
                gap = gap if scale == 1 else (literal(scale) * gap).mapped(lambda x: x.round(3))
                write = link.writer(gap.syntax)
                yield at_least(gap.at, link.member, gap.price, write, [ZERO, *link.costs], (">=",))
                for cost in link.costs:
                    write = link.writer(gap.syntax, cost.syntax)
                    yield at_least((gap - cost).at, link.member, gap.price + cost.price, write, (), ())


class _Line:
    """Adds up the rows of a sequence that come up to each row."""

    def __init__(self, value: Value, link: Link) -> None:
        self.value, self.link, self.roles = value, link, link.roles
        self.here, self.there = (link.roles.of(side, value.term.syntax) for side in (0, 1))
        group = link.roles.groups.index[link.first]
        self._first, self._last = (np.searchsorted(np.sort(group), group, side) for side in ("left", "right"))
        both, theirs = (
            link.roles.scope([self.here, self.there]),
            {x.name for x in link.roles.names[1].values()},
        )
        self._inner = tuple(x for x in both.binders if not theirs.isdisjoint(names(x)))
        self._outer, self._same = (
            s.Scope(tuple(x for x in both.binders if x not in self._inner)),
            both.condition,
        )

    def scope(self, _: object = None) -> s.Scope:
        return self._outer

    def _syntax(self, term: s.Expression | None, *tests: s.Expression) -> s.Aggregate:
        scope = narrowed(s.Scope(self._inner, self._same), *tests)
        return s.Aggregate(s.Fold.SUM if term else s.Fold.COUNT, term, scope)

    def _added(self, own: Floats, plans: Plans, window: int = 0, is_rest: bool = False) -> Floats:
        place = self._first + self.value.term.at(plans)[:, self.link.first].astype(int) - self.value.least + 1
        place = np.clip(place, 1, len(self._first))
        ordered = np.zeros((len(plans), len(self._first) + 1))
        np.put_along_axis(ordered, place, np.nan_to_num(own[self.link.first])[None], 1)
        sums, since = ordered.cumsum(1), np.maximum(self._first, (place - window) * bool(window))
        so_far = np.take_along_axis(sums, place, 1)
        return np.asarray(
            sums[:, self._last] - so_far if is_rest else so_far - np.take_along_axis(sums, since, 1)
        )

    def total(self, fact: Term, is_rest: bool = False) -> Term:
        """Up to and including each row, or else of the rest."""
        syntax = self._syntax(
            self.roles.of(1, fact.syntax), compare(self.there, ">" if is_rest else "<=", self.here)
        )
        at = partial(self._added, fact.at(self.value.table.study.plans), is_rest=is_rest)
        return Term(syntax, at, fact.price + prices.RUNNING_TOTAL / 2)

    def count(self, test: s.Expression, kinds: Floats, window: int) -> Term:
        """In the window that ends at each row: the rows of its own kind, unless that is NaN."""
        syntax = self._syntax(
            None, test, s.Compare((plus(self.here, -window), self.there, self.here), ("<", "<="))
        )

        def at(plans: Plans) -> Floats:
            counts = np.full((len(plans), len(self._first)), np.nan)
            for kind in np.unique(kinds[~np.isnan(kinds)]):
                is_kind = (kinds == kind)[self.link.first]
                counts[:, is_kind] = self._added(1.0 * (kinds == kind), plans, window)[:, is_kind]
            return counts

        return Term(syntax, at, prices.WINDOW + prices.WINDOW_LENGTHS[window])


def _loads(value: Value, link: Link) -> Iterator[Measure]:
    """A load or a time so far; or what is picked up so far and what is still to be delivered."""
    line, facts = _Line(value, link), _amounts(link.roles.groups)
    own, shared = [*map(link.a, facts)], [*map(link.a, link.roles.groups.shared(value.table.numbers))]
    carried = [link.a(x.term) for x in value.table.values if x.is_amount]
    # A total that only grows is greatest at the end, where it is a rule on the rows alone.
    growing = [line.total(x) for x in facts if np.nanmin(x.at(value.table.study.plans)) >= 0]
    signed = [line.total(x) for x in facts if np.nanmin(x.at(value.table.study.plans)) < 0]
    for total in growing:
        write = bounding(line.scope, total.syntax)
        yield Measure(total.at, link.member, total.price + prices.SUM, write, [*own, *carried], fitted=())
    mixed = (line.total(one) + line.total(other, is_rest=True) for one, other in permutations(facts[:4], 2))
    net = (line.total(one - other) for one, other in permutations(facts[:4], 2))
    for total in (*signed, *mixed, *net):
        write = bounding(line.scope, total.syntax)
        yield Measure(
            total.at, link.member, total.price + prices.SUM, write, [ZERO, *shared, *carried], fitted=("<=",)
        )


def _windows(value: Value, link: Link) -> Iterator[Measure]:
    """At most so many with a feature, or of one category, in any few places."""
    table, roles, line = value.table, link.roles, _Line(value, link)
    kinds = [(roles.of(1, x.syntax), np.where(x.holds, 1, np.nan), x.price) for x in table.tests if x.syntax]
    for key in (x for x in roles.categories if len(np.unique(x.facts.values)) <= _MOST_KINDS):
        kinds.append(
            (compare(roles.of(1, key.syntax), "=", roles.of(0, key.syntax)), key.facts.values, key.price + 1)
        )
    for (test, labels, price), window in product(kinds, (n for n in _WINDOWS if n < np.nanmax(value.seen))):
        some = line.count(test, labels, window)
        yield Measure(
            some.at, link.member, price + some.price, bounding(line.scope, some.syntax), (), (), ("<=",)
        )


def aims(table: Table) -> Iterator[Aim]:
    """The length of routes, the changeovers in a sequence, and waiting in a queue."""
    whole = table.groupings[0]
    for value in table.values if not table.joined else ():
        if value.sequence:
            link = neighbours(value, value.sequence)
            yield from (Aim(total, Goal.ROUTE) for total in _costs(value, link, whole))
            line, facts = _Line(value, link), _amounts(value.sequence)[:4]
            ends = [line.total(fact) for fact in facts if not any(x.is_moment for x in table.values)]
            waits = [*ends, *(beyond(end, link.a(due)) for end, due in product(ends, facts))]
            for wait in (*waits, *(link.a(weight) * wait for weight, wait in product(facts, waits))):
                syntax = s.Aggregate(s.Fold.SUM, wait.syntax, line.scope())
                if len(
                    titles := [title_of(x) for x in descendants(syntax) if isinstance(x, s.Attribute)]
                ) == len({*titles}):
                    yield Aim(wait.mapped(partial(_by_group, link, whole), syntax), Goal.EARLY)


def _costs(value: Value, link: Link, groups: Groups) -> Iterator[Term]:
    """For each of the groups. A route may be open or closed, and may leave from a depot."""
    table, closing, (first, last) = value.table, _round(value, link), _ends(value, link)
    yield from (_legs(link, change, groups, is_count=True) for change in link.comparisons("!="))
    own = table.dimensions[table.key[0]]
    a, b = (link.roles.of(side, own).name for side in (0, 1))
    is_leg = np.ravel(link.second(table.study.plans)) >= 0
    # A table that lists few of the legs travelled is about something else, such as who is taken where.
    listed = [x for x in link.costs if np.isnan(np.ravel(x.at(table.study.plans))[is_leg]).mean() < 1 / 2]
    for cost in (*link.distances, *listed):
        legs = _legs(link, cost, groups)
        yield legs
        yield legs + _legs(closing, closing.fact(cost.syntax), groups)
        trips = [(x, x) for x in distances(table)] if cost in link.distances else []
        for home in table.homes if cost not in link.distances else ():
            ways = (substitute(cost.syntax, {a: x, b: y}) for x, y in ((home, own), (own, home)))
            there, back = (Term.known(way, table.cases.values(way)) for way in ways)
            trips.append((there, back))
        for there, back in trips:
            out, home_again = (_at_end(way, end, groups) for way, end in ((there, first), (back, last)))
            yield from (legs + out, legs + out + home_again)


def _at_end(cost: Term, end: Term, groups: Groups) -> Term:
    syntax = groups.total(cost, Test(end.syntax, EVERY.holds)).syntax
    return Term(syntax, (cost * end).mapped(groups.added).at)


def _by_group(link: Link, groups: Groups, values: Floats) -> Floats:
    by_row = np.zeros((len(values), len(groups.index)))
    by_row[:, link.first] = values
    return groups.added(by_row)


def _legs(link: Link, cost: Term, groups: Groups, is_count: bool = False) -> Term:
    scope = link.scope(cost.syntax)
    binders = tuple(binder for binder in scope.binders if binder not in groups.scope().binders)
    links = (link.roles.of(0, test) for test in groups.links)
    scope = narrowed(s.Scope(binders, scope.condition), *links, cost.syntax if is_count else None)
    return cost.mapped(
        partial(_by_group, link, groups),
        s.Aggregate(s.Fold.COUNT if is_count else s.Fold.SUM, None if is_count else cost.syntax, scope),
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
