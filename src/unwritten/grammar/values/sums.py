"""Amounts added up by group: totals, weighted sums, ratios and shares; and what they cost."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import permutations, product

import numpy as np
from scipy import sparse

from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.features import title_of
from unwritten.grammar.values.table import Groups, Table, Value
from unwritten.grammar.values.terms import (
    ONE,
    ZERO,
    Aim,
    Goal,
    Measure,
    Term,
    bounding,
    quotient,
    renamed,
    swapped,
)
from unwritten.ground.rows import Floats
from unwritten.io.titles import MONEY, Words
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, narrowed
from unwritten.rules.walk import descendants, substitute

_MOST_COMPARED = 6  # totals of one kind, up to which each is compared with each
BY_THE_BATCH, IN_STOCK = Words("setup fixed order ordering"), Words("holding storage stock inventory")
BY_THE_START = Words("start startup")
_total = partial(Measure, is_total=True)


def measures(table: Table) -> Iterator[Measure]:
    for value, groups in product(table.amounts, (x for x in table.groupings if x.is_plain)):
        yield from _totals(value, groups)
        if not (value.is_derived or table.joined):
            yield _share(value, groups)
            yield from _balances(value, groups)


def used(amount: Term) -> Term:
    """1 where there is any of it."""
    some = compare(amount.syntax, ">", s.Number(0))
    return amount.mapped(lambda x: np.where(np.isnan(x), np.nan, x > 0), some, prices.PREMISE)


def _weighted(groups: Groups, term: Term, weight: Term = ONE) -> Term:
    """If the term is a condition, the rows that meet it are counted, or their weights added up."""
    if not isinstance(term.syntax, s.Compare | s.And):
        return groups.total(term if weight is ONE else weight * term)
    scope = narrowed(groups.rows(term.syntax, weight.syntax), term.syntax)
    syntax = (
        s.Aggregate(s.Fold.COUNT, None, scope)
        if weight is ONE
        else s.Aggregate(s.Fold.SUM, weight.syntax, scope)
    )
    return (weight * term).mapped(groups.added, syntax)


def _totals(value: Value, groups: Groups) -> Iterator[Measure]:
    table, term = value.table, value.term
    tests = [x for x in table.tests[1:] if x.syntax and not groups.shared([replace(ONE, syntax=x.syntax)])]
    whole, parts = groups.total(term), [groups.total(term, test) for test in tests]
    weighted = {groups.total(weight * term): weight for weight in groups.weights}
    has_zeros = not (value.is_derived or (value.seen > 0).all())
    setups = {_weighted(groups, used(value.term), x): x for x in (*groups.weights, ONE) if has_zeros}
    both = [a + b for a, b in product((whole, *weighted), setups) if setups[b] not in (weighted.get(a), ONE)]
    # Two amounts may use one resource, each at its own rate.
    others = [
        x.term for x in table.values if x.is_amount and x.line.name > value.line.name and not value.is_derived
    ]
    both += (
        a + groups.total(x * other)
        for a, x, other in product(weighted, groups.weights[:_MOST_COMPARED], others)
    )

    def limits(total: Term) -> list[Term]:
        return [
            *groups.per_group(table.limits_for(weighted[total]) if total in weighted else ()),
            *groups.limits,
        ]

    price = groups.price + prices.SUM
    for total in (whole, *weighted, *parts, *setups, *both):
        write, fitted = bounding(groups.scope, total.syntax), Measure.fitted
        if total in both or total in setups:  # only a count of batches has a limit that is no fact
            fitted = ("<=", "=") if setups.get(total) is ONE else ()
        yield _total(
            total.at,
            groups.member,
            price + total.price,
            write,
            limits(total),
            fitted=fitted,
            is_weighted=total in weighted,
            is_timed=value.is_dated,
            is_gap=True,
        )
    pairs = [pair for some in (weighted, parts) for pair in permutations(list(some)[:_MOST_COMPARED], 2)]
    for top, bottom in (*product((*weighted, *parts), [whole]), *pairs) if not value.is_derived else ():
        # A mean is a little likelier than a total, since it holds for a batch of any size.
        ratio = top.price + bottom.price + (prices.CONTRAST if bottom is not whole else -0.5)
        write = bounding(groups.scope, top.syntax, times=bottom.syntax)
        shares = [*limits(top), *(limit.over(100).dearer(1) for limit in limits(top))]
        sides: tuple[s.Comparator, ...] = ("<=", ">=")
        yield _total(
            quotient(top, bottom),
            groups.member,
            price + ratio,
            write,
            shares,
            sides,
            sides,
            is_weighted=top in weighted,
            is_gap=True,
        )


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
        is_gap=True,
    )


def _balances(value: Value, groups: Groups) -> Iterator[Measure]:
    """What leaves a place less what reaches it, where two dimensions share a set."""
    table, stack = value.table, value.table.study.stack
    for one, other in permutations((x for x in table.key if len(groups.keys) == 1), 2):
        here, there = table.dimensions[one], table.dimensions[other]
        if one.set == other.set and groups.keys[0].syntax == here:
            objects = stack.sets[one.set]
            ends = [objects.find(table.member, table.cases.values(x)) for x in (here, there)]
            rows, shape = np.arange(len(table.member)), (len(objects.member), len(table.member))
            out, into = (sparse.csr_array((np.ones(len(rows)), (end, rows)), shape) for end in ends)
            leaving = groups.total(value.term).syntax
            turned = swapped(value.term.syntax, {here: there, there: here})
            net = s.Arithmetic("-", leaving, swapped(leaving, {value.term.syntax: turned}))
            term = value.term.mapped(partial(_applied, out - into), net)
            places = Cases.of(stack, groups.keys[0].binder)
            facts = [Term.known(x.syntax, places.values(x.syntax), x.price) for x in groups.limits]
            limits = [ZERO, *facts, *(a - b for a, b in permutations(facts, 2))]
            write = bounding(groups.scope, net)
            yield _total(term.at, objects.member, prices.SUM + prices.CONTRAST, write, limits, fitted=())


def _applied(matrix: sparse.csr_array, values: Floats) -> Floats:
    return np.asarray(matrix @ np.nan_to_num(values).T).T


def rates(whole: Groups, part: Term, kind: Words, may_maximise: bool = False) -> Iterator[Aim]:
    """The total of it, and that total at each price. Titles say which facts are likely to be prices."""
    yield Aim(_weighted(whole, part), Goal.COST, may_maximise)
    facts = [x for x in whole.weights if x.syntax not in descendants(part.syntax)]
    titled = [x for x in facts if title_of(x.syntax) in MONEY]
    for rate in titled or facts:
        title = title_of(rate.syntax)
        is_meant = title in kind or not any(
            title in other for other in (BY_THE_BATCH, IN_STOCK, BY_THE_START)
        )
        total = _weighted(whole, part, rate).dearer(
            prices.ODD * (not is_meant) - (rate.price + prices.ODD) * bool(titled)
        )
        yield Aim(total, Goal.COST, may_maximise, part=part.syntax, rate=rate.syntax)


def _openings(value: Value, groups: Groups) -> Iterator[Aim]:
    """A cost for each warehouse or plant that is used at all."""
    fixed = [x for x in groups.limits if title_of(x.syntax) in MONEY and title_of(x.syntax) in BY_THE_BATCH]
    if not fixed:
        return
    is_open, examples = used(groups.total(value.term)), len(value.table.study.examples)
    owners = sparse.csr_array(np.equal.outer(np.arange(examples), groups.member) * 1.0)
    for rate in fixed:
        syntax = s.Aggregate(s.Fold.SUM, rate.syntax, narrowed(groups.scope(), is_open.syntax))
        paid = (rate * is_open).mapped(partial(_applied, owners), syntax)
        yield Aim(paid.dearer(-paid.price), Goal.COST, part=is_open.syntax, rate=rate.syntax)


def aims(table: Table) -> Iterator[Aim]:
    """Costs by the unit, for each batch, and for each source that is used."""
    for value in (x for x in table.amounts if not table.joined and (x.is_dated or not x.is_derived)):
        whole, is_stock = table.groupings[0], value.line.name in IN_STOCK
        yield from rates(
            whole, value.term, IN_STOCK if is_stock else Words(""), may_maximise=not value.is_derived
        )
        if not (value.is_derived or is_stock or (value.seen > 0).all()):
            yield from rates(whole, used(value.term), BY_THE_BATCH)
            for groups in (x for x in table.groupings if len(x.keys) == 1 and not x.links):
                yield from _openings(value, groups)
