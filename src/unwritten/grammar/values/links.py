"""Pairs of rows: linked by a relation, by a rank within a group, or by being next in a decided order."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import TypeVar, cast

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.shifts import Plans
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.features import Key
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import Term, Writer, bounding, renamed
from unwritten.grammar.values.timelines import Timeline
from unwritten.ground.arrays import groups as numbered
from unwritten.ground.arrays import join
from unwritten.ground.rows import Floats, Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, any_of, call, compare, negate, plus
from unwritten.rules.walk import substitute

_MOST_PAIRS = 12  # for each row
Part = TypeVar("Part", bound=s.Node)


class Roles:
    """Names for the objects of two rows of one group."""

    def __init__(self, groups: Groups) -> None:
        self.groups, self.table = groups, groups.table
        own = [name.name for name in self.table.dimensions.values() if name.name not in groups.bound]
        key = [self.table.dimensions[x].name for x in self.table.key]
        short = [name for name in own if name in key] if sum(name in key for name in own) == 1 else []
        taken = {
            *self.table.cases.own,
            *(key.binder.variable for key in self.table.keys),
            *self.table.study.stack.sets,
        } - {*short}
        letters = next((pair for pair in ("ab", "ij", "xy") if taken.isdisjoint(pair)), ("one", "other"))
        self.names = [
            {name: s.Name(letter if name in short else f"{name}{n}") for name in own}
            for n, letter in enumerate(letters, 1)
        ]

    def of(self, side: int, term: Part) -> Part:
        return cast(Part, renamed(term, self.names[side]))

    @cached_property
    def categories(self) -> list[Key]:
        """In which two rows of a group may differ."""
        keys = (x for x in self.table.keys if x.price < prices.ODD and not isinstance(x.syntax, s.Name))
        return [key for key in keys if key not in self.groups.keys and self.of(0, key.syntax) != key.syntax]

    @cached_property
    def ways(self) -> list[tuple[s.Expression, s.Expression]]:
        """Two categories with much the same values, such as where a trip ends and where it begins."""
        return [
            (x.syntax, y.syntax)
            for x, y in permutations((x for x in self.categories if x.facts.kind is Kind.TEXT), 2)
            if np.isin(x.facts.values, y.facts.values).mean() > 0.5
        ]

    def scope(self, used: Sequence[s.Expression], *tests: s.Expression | None) -> s.Scope:
        """Both rows, in one group."""
        back = {name.name: s.Name(old) for side in self.names for old, name in side.items()}
        shared = [key for key in self.groups.keys if isinstance(key.syntax, s.Name)]
        same = [
            compare(self.of(0, x.syntax), "=", self.of(1, x.syntax))
            for x in self.groups.keys
            if x not in shared
        ]
        wanted = [substitute(term, back) for term in (*used, *same, *filter(None, tests))]
        rows = self.table.scope(wanted, [key.binder.variable for key in shared]).binders
        binders = [*(key.binder for key in shared), *(self.of(side, x) for side in (0, 1) for x in rows)]
        return s.Scope(tuple(binders), all_of([*same, *tests]))


@dataclass(frozen=True, eq=False)
class Link:
    """`second` gives the row that follows each of the `first`, in each plan or in all."""

    roles: Roles
    first: Ints
    second: Callable[[Plans], Ints]
    scope: Callable[[s.Expression], s.Scope]
    price: float
    is_next: bool = True  # or the rule is about all later rows, and only a least gap carries over to them
    facts: Sequence[Term] = ()  # of the pair itself, such as a lag
    along: s.Name | None = None  # the ordered dimension, if the second row is a step further along one

    def writer(
        self, left: s.Expression, base: s.Expression | None = None, times: s.Expression | None = None
    ) -> Writer:
        """As `bounding`. A step along a dimension is written `w + 1`, with no second variable."""
        write = bounding(self.scope, left, base, times)

        def stepped(comparator: s.Comparator, bound: s.Expression) -> s.Rule:
            assert self.along
            first, second = (side[self.along.name].name for side in self.roles.names)
            rule = write(comparator, bound)
            binders = tuple(
                x for x in rule.scope.binders if not (isinstance(x, s.Each) and x.variable == second)
            )
            body = substitute(rule.body, {second: plus(self.along, 1)})
            return cast(s.Rule, renamed(s.Rule(s.Scope(binders), body), {first: self.along}))

        return (
            stepped if self.along and len(self.roles.table.key) == len(self.roles.table.dimensions) else write
        )

    @property
    def member(self) -> Ints:
        return self.roles.table.member[self.first]

    def a(self, term: Term) -> Term:
        return term.mapped(lambda x: x[..., self.first], self.roles.of(0, term.syntax))

    def b(self, term: Term) -> Term:
        def at(plans: Plans) -> Floats:
            values, second = term.at(plans), self.second(plans)
            taken = (
                values[..., second]
                if min(values.ndim, second.ndim) == 1
                else np.take_along_axis(values, second, 1)
            )
            return np.where(second < 0, np.nan, taken)

        return Term(self.roles.of(1, term.syntax), at, term.price)

    def fact(self, syntax: s.Expression, price: float = 0) -> Term:
        """A term about both rows. Most pairs are the same in all plans, and are worked out once."""
        cases = self.roles.table.cases

        def at(plans: Plans) -> Floats:
            if (self, syntax) not in plans.memo:
                second = self.second(plans)
                if self not in plans.memo:
                    plans.memo[self] = np.unique(
                        self.first * (len(cases) + 1) + second + 1, return_inverse=True
                    )
                pairs = plans.memo[self][0]
                sides = pairs // (len(cases) + 1), pairs % (len(cases) + 1) - 1
                own = dict(cases.taken(sides[0]).own)
                for rows, side in zip(sides, self.roles.names, strict=True):
                    own |= {new.name: cases.own[old].take(rows) for old, new in side.items()}
                values = Cases(cases.stack, cases.member[sides[0]], own).values(syntax)
                plans.memo[self, syntax] = np.where(sides[1] < 0, np.nan, values)
            return np.asarray(plans.memo[self, syntax][plans.memo[self][1]])

        return Term(syntax, at, price)

    def comparisons(self, sign: s.Comparator) -> list[Term]:
        """1 where the two rows are of one category, or are not."""
        keys, price = self.roles.categories, prices.choice(len(self.roles.categories)) + prices.COMPARISON
        return [
            self.fact(compare(self.roles.of(0, x.syntax), sign, self.roles.of(1, x.syntax)), price)
            for x in keys
        ]

    @cached_property
    def distances(self) -> list[Term]:
        ends = [
            [[self.roles.of(side, x) for x in place] for side in (0, 1)] for place in self.roles.table.places
        ]
        return [self.fact(call("distance", *a, *b), prices.DERIVED) for a, b in ends if a != b]

    @cached_property
    def lookups(self) -> list[s.Call]:
        """`setup(a.family, b.family)`: the relations that have two columns of one of the rows' features.

        Or of two that are alike, as in `deadhead(a.destination, b.origin)`.
        """
        found = (
            call(
                name,
                *(
                    self.roles.of(int(at == other), ends[at == other]) if at in (one, other) else ANY
                    for at in range(max(one, other, keys - 1) + 1)
                ),
            )
            for name, keys, feature, one, other in pairings(self.roles.table)
            if self.roles.of(0, feature) != feature
            for ends in ((feature, feature), *(way for way in self.roles.ways if way[0] == feature))
        )
        return list(dict.fromkeys(found))

    @cached_property
    def costs(self) -> list[Term]:
        """What relations say of the pair, such as the minutes of a changeover."""
        relations = self.roles.table.study.stack.relations
        found = []
        for row in self.lookups:
            relation = relations[row.name]
            for at, (title, facts) in enumerate(relation.columns.items()):
                if (
                    at >= len(relation.keys)
                    and facts.kind is Kind.NUMBER
                    and row.arguments[at : at + 1] in ((), (ANY,))
                ):
                    found.append(self.fact(s.Attribute(row, title), prices.TABLED))
        return found


def pairings(table: Table) -> Iterator[tuple[str, int, s.Expression, int, int]]:
    """Relations and their numbers of keys, each with a feature and two columns that hold its values."""
    stack = table.study.stack
    for name, relation in sorted(stack.relations.items()):
        for key in (
            key for key in table.keys if key.price < prices.ODD and name != table.study.decision.name
        ):
            fitting = [
                at
                for at, facts in enumerate(relation.columns.values())
                if facts.kind is key.facts.kind
                and len(facts)
                and facts.set in (None, key.facts.set)
                and np.isin(facts.values, key.facts.values).mean() > 0.8
            ]
            for one, other in permutations(fitting[:3], 2):
                if {one, other} >= set(range(len(relation.keys))):
                    yield name, len(relation.keys), key.syntax, one, other


def fixed(table: Table) -> Iterator[Link]:
    """The pairs that the facts give."""
    whole = table.groupings[0]
    if len(table.key) == 1:
        yield from related(Roles(whole))
    for dimension in table.key:
        # Machines may be the stages that each job goes through.
        may_be_stages = len(table.key) > 1 and any(value.is_moment for value in table.values)
        if (is_ordered := dimension in table.ordered) or may_be_stages:
            line = Timeline(table, dimension)
            for link in _ranked(line.groups, line.rank, prices.ODD * (not is_ordered), is_dimension=True):
                yield replace(link, along=line.variable)
    for groups in (x for x in table.groupings if len(x.keys) < 2 and x.is_plain):
        ranks = [
            key.syntax
            for key in table.keys
            if key.facts.kind is not Kind.TEXT and not isinstance(key.syntax, s.Name)
        ]
        for rank in dict.fromkeys([*ranks, *(x.syntax for x in table.facts_of(Kind.TIME, Kind.DATE))]):
            yield from _ranked(groups, rank, groups.price + prices.choice(len(ranks)))
        for test in (x for x in table.tests[1:] if x.price < prices.END + prices.FILTER):
            assert test.syntax
            rows = np.flatnonzero(test.holds), np.flatnonzero(~test.holds)
            a, b = join([groups.index[rows[0]]], [groups.index[rows[1]]])
            roles = Roles(groups)
            tests = roles.of(0, test.syntax), negate(roles.of(1, test.syntax))
            yield from _link(
                roles, rows[0][a], rows[1][b], groups.price + test.price + prices.RANKED, tests, False
            )


def _link(
    roles: Roles, a: Ints, b: Ints, price: float, tests: Sequence[s.Expression], is_next: bool
) -> Iterator[Link]:
    kept = roles.groups.index[a] >= 0
    if 0 < kept.sum() <= _MOST_PAIRS * len(roles.table.member):
        yield Link(
            roles, a[kept], lambda _: b[kept], lambda body: roles.scope([body], *tests), price, is_next
        )


def _ranked(groups: Groups, rank: s.Expression, price: float, is_dimension: bool = False) -> Iterator[Link]:
    roles, values = Roles(groups), groups.table.cases.values(rank)
    rows = np.flatnonzero(~np.isnan(values))
    place = numbered([groups.index[rows], values[rows]])[1]
    if np.square(np.bincount(place)).sum() > _MOST_PAIRS * len(values) or roles.of(0, rank) == rank:
        return
    a, b = (rows[side] for side in join([groups.index[rows], place + 1], [groups.index[rows], place]))
    one, other = roles.of(0, rank), roles.of(1, rank)
    if (values[b] - values[a] == 1).all():
        yield from _link(roles, a, b, price, [compare(other, "=", plus(one, 1))], True)
    elif not is_dimension:
        yield from _link(roles, a, b, price + prices.RANKED, [compare(one, "<", other)], False)
        yield from _link(roles, b, a, price + prices.RANKED, [compare(one, ">", other)], False)


def related(roles: Roles) -> Iterator[Link]:
    table = roles.table
    variable = table.dimensions[table.key[0]]
    own = [table.member, table.cases.values(variable)]
    for key in (
        key
        for key in table.keys
        if key.syntax != variable and key.facts.kind is table.cases.facts(variable).kind
    ):
        a, b = join(own, [table.member, np.nan_to_num(key.facts.values, nan=-1)])
        if 2 * len(a) > (~np.isnan(key.facts.values)).sum():  # it names another row, as a task's `after` does
            for sides, (x, y) in (((a, b), (1, 0)), ((b, a), (0, 1))):
                test = compare(roles.of(x, key.syntax), "=", roles.of(y, variable))
                yield from _link(roles, *sides, prices.TABLED + key.price, [test], True)
    for name, _, feature, one, other in pairings(table):
        if feature == variable:
            yield from _listed(roles, name, one, other)


def _listed(roles: Roles, name: str, one: int, other: int) -> Iterator[Link]:
    table = roles.table
    relation, variable = table.study.stack.relations[name], table.dimensions[table.key[0]]
    titles, columns = list(relation.columns), list(relation.columns.values())
    ends = np.full((2, len(relation.member)), -1)
    for end, at in zip(ends, (one, other), strict=True):
        listed, rows = join(
            [relation.member, columns[at].values], [table.member, table.cases.values(variable)]
        )
        end[listed] = rows
    kept = (ends >= 0).all(0)
    if not 0 < kept.sum() <= _MOST_PAIRS * len(table.member):
        return
    arguments: dict[int, s.Expression] = {one: roles.of(0, variable), other: roles.of(1, variable)}
    binder = call(name, *(arguments.get(at, ANY) for at in range(max(one, other) + 1)))
    facts = [
        Term.known(s.Attribute(binder, titles[at]), column.values[kept], 1)
        for at, column in enumerate(columns)
        if at not in arguments and column.kind is Kind.NUMBER
    ]

    def scope(body: s.Expression) -> s.Scope:
        rows = (x for x in roles.scope([body]).binders if isinstance(x, s.Call))
        return s.Scope((binder, *rows))

    yield Link(roles, ends[0][kept], lambda _: ends[1][kept], scope, prices.TABLED + 1, facts=facts)


def neighbours(value: Value, groups: Groups) -> Link:
    """Each row with the next of its group by a decided position, or with any later one by a decided time."""
    rows = np.flatnonzero((value.slots >= 0) & (groups.index >= 0))
    follows = np.flatnonzero(np.diff(np.sort(groups.index[rows])) == 0)
    apart = groups.index[rows] * 8 * (np.nanmax(value.seen) - np.nanmin(value.seen) + 1)

    def second(plans: Plans) -> Ints:
        if (value, groups) not in plans.memo:
            order = np.argsort(value.term.at(plans)[:, rows] + apart, 1, kind="stable")
            found = np.full(order.shape, -1, np.int32)
            np.put_along_axis(found, order[:, follows], rows[order[:, follows + 1]], 1)
            plans.memo[value, groups] = found
        return np.asarray(plans.memo[value, groups])

    roles = Roles(groups)
    a, b = (roles.of(side, value.term.syntax) for side in (0, 1))
    own = (x for x in map(value.table.dimensions.get, value.table.key) if x and roles.of(0, x) != x)
    unlike = [compare(roles.of(0, x), "!=", roles.of(1, x)) for x in own]
    differ = any_of(*unlike) if unlike else None
    test = compare(b, "=", plus(a, 1)) if value.sequence else all_of([compare(a, "<=", b), differ])
    price = 0 if value.sequence else groups.price + prices.RANKED
    return Link(roles, rows, second, lambda body: roles.scope([body], test), price, bool(value.sequence))
