"""Sums along an order: over any so many steps running, and from the start so far."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.signals import Mix
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups
from unwritten.grammar.keys import Key
from unwritten.grammar.links import order_price
from unwritten.grammar.tests import Test
from unwritten.ground.arrays import spread
from unwritten.ground.rows import Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, fold, plus
from unwritten.rules.walk import map_children, names, substitute

# Windows overlap, so that their number overstates the evidence. Dearer ones are not tried.
_MOST = 10.5


def of_groups(groups: Groups) -> Iterator[Form]:
    for key in groups.keys:
        if key.step and not groups.is_geometric and not groups.has_one_row_along(key):
            yield from _windows(groups, key)
            yield from _running_totals(groups, key)


def following(groups: Groups, key: Key) -> Ints:
    """Per group: the next one along the key, or -1."""
    return groups.locate(groups.member, groups.items | {key: key.after(1)[groups.items[key]]})


def spans(after: Ints, lengths: Ints) -> tuple[Ints, csr_array]:
    """The groups that begin a whole window of their own length, and the matrix that adds each window up."""
    start = here = np.flatnonzero(lengths > 0)
    rows, columns, whole = [], [], np.zeros(len(after), bool)
    for step in range(1, int(lengths.max(initial=0)) + 1):
        rows.append(start)
        columns.append(here)
        whole[start[lengths[start] == step]] = True
        goes_on = (lengths[start] > step) & (after[here] >= 0)
        start, here = start[goes_on], after[here[goes_on]]
    row, column = (np.concatenate([start[:0], *parts]) for parts in (rows, columns))
    starts = np.flatnonzero(whole)
    return starts, csr_array((np.ones(len(row)), (row, column)), (len(after),) * 2)[starts]


def _windows(groups: Groups, key: Key) -> Iterator[Quantity]:
    vocabulary, after = groups.vocabulary, following(groups, key)
    most = min(vocabulary.most, _MOST)
    options: list[tuple[list[Test], s.Expression | None, float]] = [([], None, 0)]
    options += [([test], None, test.price) for test in groups.tests if test.axes != key.axes]
    options += [([], feature.term, price) for feature, price in groups.weights]
    for length, extra in prices.WINDOW_LENGTHS.items():
        price = groups.price + order_price(groups, key) + prices.WINDOW + extra
        if price > most or 2 * length > key.sizes.max() + 4:
            continue
        # Along an attribute, the rule also has the windows that are cut short, which a whole one must hold.
        if key.test and (length > key.sizes.min() or np.sum(key.after(1) < 0) > len(key.sizes)):
            continue
        starts, matrix = spans(after, np.full(len(groups), length))
        whole = Mix([(1, groups.tally(), matrix)])
        for tests, weight, more in options if len(starts) else ():
            tally = groups.tally(tests, weight)
            is_pattern = length == 2 and not weight and vocabulary.sifts and tally.values.max() <= 1
            if price + more > most or is_pattern:
                continue
            amounts = vocabulary.weights(weight) if weight else np.ones(1)
            yield Quantity(
                groups,
                _over(groups, key, tests, weight, key.variable, plus(key.variable, (length - 1) * key.step)),
                Mix([(1, tally, matrix)]) if tests or weight else whole,
                price + more,
                Nature("window"),
                step=float(np.abs(amounts).max()),
                at=starts,
                wider=(whole,) if tests else (),
                sides=(1, -1) if key.axis else (1,),
                has_constants=bool(not weight or np.ptp(amounts)),
            )


def _over(
    groups: Groups,
    key: Key,
    tests: list[Test],
    weight: s.Expression | None,
    low: s.Expression,
    high: s.Expression,
) -> s.Expression:
    """The total of all the groups from `low` to `high`."""
    total = groups.total(tests, weight)
    if key.test and key.term:
        within = s.Compare((low, key.term, high), ("<=", "<="))

        def widened(node: s.Node) -> s.Node:
            return within if node == key.test else map_children(node, widened)

        return map_children(total, widened)
    if not any(key.binder.variable in names(part) for part in (total.term, total.scope.condition) if part):
        return substitute(total, {key.binder.variable: s.Range(low, high)})
    other = groups.schema.spare(f"{key.binder.variable}2")
    total = substitute(total, {key.binder.variable: other})
    scope = s.Scope((s.Each(other.name, s.Range(low, high)), *total.scope.binders), total.scope.condition)
    return s.Aggregate(total.fold, total.term, scope)


def _running_totals(groups: Groups, key: Key) -> Iterator[Form]:
    """A balance that stays within bounds, or a total that keeps up with, or behind, that of a fact."""
    vocabulary, price = groups.vocabulary, groups.price + order_price(groups, key) + prices.RUNNING_TOTAL
    signed = [(f, extra) for f, extra in groups.weights if vocabulary.weights(f.term).min() < 0]
    facts = [limit for limit in groups.limits if key.axes <= limit.axes]
    if (
        not key.axis
        or not (signed or facts)
        or price > vocabulary.most
        or len(groups) * key.sizes.max() > 2e6
    ):
        return
    first = key.starts[groups.member]
    row, item = spread(first, groups.items[key] - first + 1)
    column = groups.locate(
        groups.member[row], {k: items[row] for k, items in groups.items.items()} | {key: item}
    )
    matrix = csr_array((np.ones(len(row)), (row, column)), (len(groups),) * 2)
    begin, other = call("first", s.Name(key.axis.set)), groups.schema.spare(f"{key.binder.variable}2")
    for weight, extra in [(None, 0.0), *((f.term, extra) for f, extra in groups.weights)]:
        term = _over(groups, key, [], weight, begin, key.variable)
        signal = Mix([(1, groups.tally((), weight), matrix)])
        step = float(np.abs(vocabulary.weights(weight)).max()) if weight else 1
        if any(feature.term == weight for feature, _ in signed):
            yield Quantity(groups, term, signal, price + extra, Nature("running"), step, -np.inf)
        for fact in facts:
            so_far = matrix @ np.nan_to_num(groups.values(fact.term))
            each = substitute(s.Not(fact.term), {key.binder.variable: other}).operand
            limit = fold(s.Fold.SUM, each, s.Each(other.name, s.Range(begin, key.variable)))
            for sign, low, high in (("<=", -np.inf, so_far), (">=", so_far, np.inf)):
                demand = Demand.of(signal, np.arange(len(groups)), groups.member, low, high, step)
                cost = price + extra + prices.choice(len(facts))
                if vocabulary.is_hopeful(demand.near.sum() - 20.0 * demand.broken.sum(), cost):
                    rule = s.Rule(groups.scope, compare(term, sign, limit))  # type: ignore[arg-type]
                    yield Claim(rule, demand, cost, Nature("running"), groups)
