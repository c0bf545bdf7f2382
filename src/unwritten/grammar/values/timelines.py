"""Amounts along an ordered dimension: running totals, stocks, windows and runs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import product

import numpy as np

from unwritten.data.instance import Kind
from unwritten.grammar import prices
from unwritten.grammar.values.features import title_of
from unwritten.grammar.values.sums import BY_THE_START, IN_STOCK, rates, used
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import (
    ONE,
    ZERO,
    Aim,
    Measure,
    Term,
    Writer,
    bounding,
    literal,
)
from unwritten.ground.rows import Floats
from unwritten.io.titles import Words
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, each, fold, plus
from unwritten.rules.walk import descendants, names, substitute

_WINDOWS = (2, 3, 4, 5, 6, 7, 8)
_OPENINGS = Words("opening initial start starting stock inventory hand")
_LONGEST_LEAD = 6  # periods between an order and its delivery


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

    def _grid(self, values: Floats, empty: float = 0) -> Floats:
        """(..., groups, places), with an empty place at each end."""
        grid = np.full((*values.shape[:-1], len(self.groups.member), self.place.max() + 2), empty, float)
        grid[..., self.groups.index, self.place] = np.nan_to_num(values, nan=empty)
        return grid

    def total(self, term: Term, window: int = 0, lag: Term = ZERO) -> Term:
        """Up to each row, or `lag` places before it; and over so many places only, if a window is given."""
        last = np.maximum(self.place - np.nan_to_num(lag.at(self.table.study.plans)).astype(int), 0)

        def added(values: Floats) -> Floats:
            sums = self._grid(values).cumsum(-1)
            total = sums[..., self.groups.index, last]
            return total - sums[..., self.groups.index, np.maximum(last - window, 0)] if window else total

        now = self.rank if self.is_named or window or lag is not ZERO else self.variable
        then = substitute(now, {self.variable.name: self.earlier})
        test = (
            s.Compare((plus(now, -window), then, now), ("<", "<="))
            if window
            else compare(plus(then, lag.syntax), "<=", now)
        )
        body = substitute(term.syntax, {self.variable.name: self.earlier})
        return term.mapped(
            added, fold(s.Fold.SUM, body, each(self.earlier.name, self.set), where=test), lag.price
        )

    def before(self, term: Term) -> Term:
        """In the place before each row's."""
        syntax = substitute(term.syntax, {self.variable.name: plus(self.variable, -1)})
        return term.mapped(lambda x: self._grid(x, np.nan)[..., self.groups.index, self.place - 1], syntax)

    def runs(self, holds: Term, is_whole: bool) -> Term:
        """At the last row of each run: its length. If `is_whole`, only of those that touch neither end."""

        def lengths(values: Floats) -> Floats:
            grid = self._grid(values, np.nan)
            places = np.arange(grid.shape[-1])
            since = np.maximum.accumulate(np.where(grid == 1, 0, places), -1)[
                ..., self.groups.index, self.place
            ]
            after = grid[..., self.groups.index, self.place + 1]
            ends = (values == 1) & ((after == 0) & (since > 0) if is_whole else after != 1)
            return np.where(ends, self.place - since, np.nan)

        kind = s.Fold.SHORTEST_RUN if is_whole else s.Fold.LONGEST_RUN
        return holds.mapped(lengths, fold(kind, holds.syntax, each(self.variable.name, self.set)))

    @cached_property
    def flows(self) -> list[Term]:
        """The facts that change as time goes by."""
        return [fact for fact in self.table.numbers if self.variable.name in names(fact.syntax)]

    @cached_property
    def constants(self) -> list[Term]:
        return [fact for fact in self.table.numbers if fact not in self.flows]


def timelines(table: Table) -> list[Timeline]:
    return [Timeline(table, dimension) for dimension in table.ordered if not table.joined]


def measures(table: Table) -> Iterator[Measure]:
    for line, value in product(timelines(table), table.amounts):
        yield from _stocks(value, line)
        if not value.is_derived:
            yield from _windows(value, line)
            yield from _runs(value, line) if (value.seen == 0).any() else ()


def _balances(value: Value, line: Timeline) -> Iterator[tuple[Term, Term]]:
    """What has come in so far, with any opening stock, and what has gone out."""
    plans = value.table.study.plans
    is_lead = [x for x in line.constants if np.isin(x.at(plans), range(_LONGEST_LEAD + 1)).all()]
    lags = [x.dearer(prices.OFFSET) for x in (ONE, literal(2), *is_lead) if not value.is_derived]
    made, flows = line.total(value.term), [line.total(flow) for flow in line.flows]
    pairs = [(made, ZERO), *((made, flow) for flow in flows), *((flow.dearer(1), made) for flow in flows)]
    pairs += product((line.total(value.term, lag=lag) for lag in lags), flows)
    # An opening stock and a limit can change places. Only the title tells which way reads right.
    openings = [x.dearer(title_of(x.syntax) not in _OPENINGS) for x in line.constants]
    for (gained, lost), opening in product(pairs, (ZERO, *openings)):
        yield gained + opening, lost


def _stocks(value: Value, line: Timeline) -> Iterator[Measure]:
    table = value.table
    others = [x.term for x in table.values if x.term.syntax not in descendants(value.term.syntax)]
    for gained, lost in _balances(value, line):
        stock, parts = gained - lost, {*descendants(gained.syntax)}
        limits = [x for x in (ZERO, *table.numbers, *others) if x.syntax not in parts]
        write: Writer = partial(_balanced, table, gained, lost)
        fitted = Measure.fitted
        if lost is ZERO and np.nanmin(value.seen) >= 0:  # against a constant, it says no more than the total
            limits, fitted = [x for x in limits if line.variable.name in names(x.syntax)], ()
        price = stock.price + prices.RUNNING_TOTAL / 2
        yield Measure(stock.at, table.member, price, write, limits, fitted=fitted, is_gap=True)
        if lost is not ZERO and np.nanmin(stock.at(table.study.plans)) == 0:  # a store that all share
            for groups in (x for x in table.groupings if [key.syntax for key in x.keys] == [line.variable]):
                for total in map(groups.total, (stock, *(weight * stock for weight in line.constants))):
                    write = bounding(groups.scope, total.syntax)
                    dearer = total.price + prices.RUNNING_TOTAL
                    yield Measure(total.at, groups.member, dearer, write, groups.limits, ("<=",), ("<=",))


def _balanced(table: Table, gained: Term, lost: Term, sign: s.Comparator, bound: s.Expression) -> s.Rule:
    body = (
        compare(gained.syntax, sign, lost.syntax)
        if bound == ZERO.syntax
        else compare((gained - lost).syntax, sign, bound)
    )
    return s.Rule(table.scope([body]), body)


def _windows(value: Value, line: Timeline) -> Iterator[Measure]:
    """A most in any few periods; and enough, as when shifts that began in the last hours cover this one."""
    table = value.table
    for window in (n for n in _WINDOWS if 2 * n <= line.place.max()):
        total, price = line.total(value.term, window), prices.WINDOW + prices.WINDOW_LENGTHS[window]
        write = bounding(table.rule_scope(), total.syntax)
        yield Measure(total.at, table.member, price, write, table.numbers, ("<=", ">="), ("<=",))


def _runs(value: Value, line: Timeline) -> Iterator[Measure]:
    """Once it is on, or off, it stays so for a while; or not for long."""
    on = used(value.term)
    off = on.mapped(lambda x: 1 - x, compare(value.term.syntax, "=", s.Number(0)), prices.NEGATED)
    for state, is_least in product((on, off), (True, False)):
        run = line.runs(state, is_least)
        sides: tuple[s.Comparator, ...] = (">=",) if is_least else ("<=",)
        write = bounding(line.groups.scope, run.syntax)
        yield Measure(
            run.at,
            value.table.member,
            run.price + prices.PREMISE + prices.WINDOW,
            write,
            line.constants,
            sides,
            sides,
            is_count=True,
        )


def aims(table: Table) -> Iterator[Aim]:
    """Costs for each period in stock, and for each start."""
    whole = table.groupings[0]
    for line, value in product(timelines(table), (x for x in table.amounts if not x.is_derived)):
        for flow in line.flows:
            held = line.total(value.term - flow)
            lowest = held.at(table.study.plans)[0]
            if any(np.nanmin(lowest + x.at(table.study.plans)) == 0 for x in (ZERO, *line.constants)):
                yield from rates(whole, held, IN_STOCK)
        if (value.seen == 0).any():
            was_off = line.before(value.term)
            test = s.And((used(value.term).syntax, compare(was_off.syntax, "=", s.Number(0))))
            starts = used(value.term) * was_off.mapped(lambda x: 1.0 * (x == 0))
            yield from rates(whole, replace(starts, syntax=test, price=prices.PREMISE + 1), BY_THE_START)
