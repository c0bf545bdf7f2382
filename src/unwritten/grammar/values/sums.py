"""Amounts added up: weighted sums and ratios by group, and running totals and windows along an order."""

from collections.abc import Iterator
from itertools import permutations, product

import numpy as np

from unwritten.data.instance import Kind
from unwritten.grammar import prices
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import EVERY, ZERO, Aim, Measure, Term, Test, bounding, quotient
from unwritten.ground.rows import Floats
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare, each, fold, plus
from unwritten.rules.walk import map_children, names, substitute

_WINDOWS = (2, 3, 4, 7)


def measures(table: Table) -> Iterator[Measure]:
    for value in (value for value in table.values if value.is_amount):
        for groups in (
            groups
            for groups in table.groupings
            if groups.price < 2 * prices.ODD + 1 and all(key.price < prices.ODD for key in groups.keys)
        ):
            yield from _totals(value, groups)
        for line in timelines(table):
            yield from _along(value, line)


def _used(value: Value) -> Term:
    """1 where there is any of it."""
    return value.term.mapped(
        lambda x: np.where(np.isnan(x), np.nan, x > 0), compare(value.term.syntax, ">", s.Number(0))
    )


def _where_used(value: Value, groups: Groups, weight: Term | None) -> Term:
    used = _used(value)
    rows = groups.rows(used.syntax, *([weight.syntax] if weight else []))
    scope = s.Scope(rows.binders, all_of([rows.condition, used.syntax]))
    syntax = s.Aggregate(s.Fold.SUM if weight else s.Fold.COUNT, weight.syntax if weight else None, scope)
    return (weight * used if weight else used).mapped(groups.added, syntax, prices.PREMISE)


def _totals(value: Value, groups: Groups) -> Iterator[Measure]:
    table, term, limits = value.table, value.term, groups.limits
    whole = groups.total(term)
    weighted = [groups.total(weight * term) for weight in groups.weights]
    parts = [
        groups.total(term, test)
        for test in table.tests[1:]
        if not groups.shared([Term.known(test.syntax or ZERO.syntax, ZERO.at(table.study.plans))])
    ]
    has_zeros = not (value.seen > 0).all()
    setups = [_where_used(value, groups, weight) for weight in (*groups.weights, None)] * has_zeros
    both = [one + other for one, other in product(weighted, setups[:-1])]
    for total in (whole, *weighted, *parts, *setups, *both):
        price = groups.price + prices.SUM + total.price
        fitted = () if total in both else Measure.fitted
        yield Measure(
            total.at, groups.member, price, bounding(groups.scope, total.syntax), limits, fitted=fitted
        )
    shares = [*limits, *(limit.over(100).dearer(1) for limit in limits)]
    for top, bottom in (
        *((top, whole) for top in (*weighted, *parts)),
        *permutations(weighted, 2),
        *permutations(parts[:6], 2),
    ):
        price = (
            groups.price
            + prices.SUM
            + top.price
            + bottom.price
            + (prices.CONTRAST if bottom is not whole else -0.5)
        )
        write = bounding(groups.scope, top.syntax, times=bottom.syntax)
        yield Measure(quotient(top, bottom), groups.member, price, write, shares, ("<=", ">="), ("<=", ">="))
    if not table.joined:
        yield _share(value, groups)


def _share(value: Value, groups: Groups) -> Measure:
    """Of one row in its group."""
    table, whole = value.table, groups.total(value.term)
    inner = {
        name.name: s.Name(f"{name.name}2")
        for name in table.dimensions.values()
        if name.name not in groups.bound
    }
    outer = {
        key.binder.variable: key.syntax for key in groups.keys if key.syntax != s.Name(key.binder.variable)
    }
    whole = whole.mapped(lambda x: x[:, groups.index], substitute(renamed(whole.syntax, inner), outer))
    limits = [*table.numbers, *(fact.over(100) for fact in table.numbers)]
    write = bounding(table.rule_scope(), value.term.syntax, times=whole.syntax)
    return Measure(
        quotient(value.term, whole),
        table.member,
        groups.price + prices.MEAN,
        write,
        limits,
        ("<=", ">="),
        ("<=",),
    )


def renamed(node: s.Expression, variables: dict[str, s.Name]) -> s.Expression:
    """With other names for some variables, in their binders too."""

    def visit(part: s.Node) -> s.Node:
        if isinstance(part, s.Each) and part.variable in variables:
            return s.Each(variables[part.variable].name, part.collection)
        return variables.get(part.name, part) if isinstance(part, s.Name) else map_children(part, visit)

    return visit(node)  # type: ignore[return-value]


class Timeline:
    """An ordered dimension, along which the rows that share their other objects follow one another."""

    def __init__(self, table: Table, dimension: s.Dimension) -> None:
        self.table, self.set, self.variable = table, dimension.set, table.dimensions[dimension]
        self.earlier = s.Name(f"{self.variable.name}2")
        others = [
            key
            for key in table.keys[: len(table.dimensions)]
            if key.syntax != self.variable and any(table.dimensions[x] == key.syntax for x in table.key)
        ]
        self.groups = Groups(table, others, 0)
        self.is_named = table.cases.facts(self.variable).kind is Kind.TEXT
        objects = table.study.stack.sets[self.set]
        labels = table.cases.values(self.variable)
        self.place = objects.find(table.member, labels) - objects.starts[table.member] + 1
        steps = np.diff(objects.labels.values[:-1])[np.diff(objects.member) == 0]
        counts_in_ones = not self.is_named and (steps == 1).all()
        self.rank: s.Expression = self.variable if counts_in_ones else call("position", self.variable)

    def total(self, term: Term, window: int | None = None) -> Term:
        """Up to and including each row; over a whole window only, if one is given."""

        def added(values: Floats) -> Floats:
            grid = np.zeros((*values.shape[:-1], len(self.groups.member), self.place.max() + 1))
            grid[..., self.groups.index, self.place] = np.nan_to_num(values)
            sums = grid.cumsum(-1)
            total = sums[..., self.groups.index, self.place]
            if window:
                total = total - sums[..., self.groups.index, np.maximum(self.place - window, 0)]
            return np.where(self.place >= (window or 0), total, np.nan)

        now = self.rank if self.is_named or window else self.variable
        then = substitute(now, {self.variable.name: self.earlier})
        test = s.Compare((plus(now, -window), then, now), ("<", "<=")) if window else compare(then, "<=", now)
        body = substitute(term.syntax, {self.variable.name: self.earlier})
        return term.mapped(added, fold(s.Fold.SUM, body, each(self.earlier.name, self.set), where=test))


def timelines(table: Table) -> list[Timeline]:
    return [Timeline(table, dimension) for dimension in table.ordered if not table.joined]


def _flows(value: Value, line: Timeline) -> list[Term]:
    """What may be taken from a stock as time goes by."""
    others = [other.term for other in value.table.values if other is not value and other.is_amount]
    return [*(fact for fact in value.table.numbers if line.variable.name in names(fact.syntax)), *others]


def _along(value: Value, line: Timeline) -> Iterator[Measure]:
    table, scope = value.table, value.table.rule_scope()
    made = line.total(value.term)
    openings = [fact for fact in table.numbers if line.variable.name not in names(fact.syntax)]
    limits = [*table.numbers, *(other.term for other in table.values if other is not value)]
    yield Measure(
        made.at, table.member, prices.RUNNING_TOTAL, bounding(scope, made.syntax), limits, fitted=()
    )
    for flow, opening in product(_flows(value, line), (ZERO, *openings)):
        have, taken = made + opening, line.total(flow)
        stock, write = have - taken, bounding(scope, have.syntax, taken.syntax)
        yield Measure(stock.at, table.member, stock.price + prices.RUNNING_TOTAL / 2, write, [ZERO, *limits])
    for window in (n for n in _WINDOWS if 2 * n <= line.place.max()):
        total = line.total(value.term, window)
        price = prices.WINDOW + prices.WINDOW_LENGTHS[window]
        first = substitute(line.rank, {line.variable.name: call("first", s.Name(line.set))})
        whole = Test(compare(line.rank, ">=", plus(first, window - 1)), EVERY.holds)
        yield Measure(
            total.at, table.member, price, bounding(table.rule_scope(whole), total.syntax), openings
        )


def aims(table: Table) -> Iterator[Aim]:
    """Costs by the unit, for each batch, and for each period in stock; and sums of these."""
    for value in (value for value in table.values if value.is_amount and not table.joined):
        whole = table.groupings[0]
        units = [whole.total(weight * value.term) for weight in whole.weights]
        for total in (whole.total(value.term), *units):
            yield Aim(total, "cost", may_maximise=True)
        setups = [_where_used(value, whole, weight) for weight in (*whole.weights, None)] * (
            not (value.seen > 0).all()
        )
        stocks = []
        for line in timelines(table):
            for flow in _flows(value, line)[-1:]:
                held = line.total(value.term - flow)
                stocks += [
                    whole.total(held),
                    *(whole.total(weight * held) for weight in whole.weights if weight is not flow),
                ]
        for total in (
            *setups,
            *stocks,
            *(a + b for a, b in (*product(setups[:-1], (*units, *stocks[1:])), *product(units, stocks[1:]))),
        ):
            yield Aim(total, "cost")
