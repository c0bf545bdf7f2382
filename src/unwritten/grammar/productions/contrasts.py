"""One count against another: at least as many, in proportion, only if, and never together."""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import Edges, cliff, shortfall
from unwritten.evidence.signals import Mix, absolute
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups, State
from unwritten.grammar.tests import Test
from unwritten.ground.rows import Floats
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, number

# The cheapest so many tests are set against each other.
_MOST_TESTS = 24
_MOST_MULTIPLE = 12


def of_groups(groups: Groups) -> Iterator[Form]:
    if groups.is_geometric or groups.price > prices.ODD + 2 or not groups.free or groups.has_single_rows:
        return
    tests: list[Test | None] = [None, *groups.tests[:_MOST_TESTS]]
    counts = np.array([groups.tally([test] if test else []).values for test in tests])
    for one, other in permutations(range(len(tests)), 2):
        yield from _compared(groups, tests[one], tests[other], counts[one], counts[other], one < other)
    yield from _sums_compared(groups)
    for state in groups.states(tests[-1].price if tests[-1] else 0):
        yield from _premised(groups, state, tests, counts)


def _price(one: Test | None, other: Test | None) -> float:
    """Two values of one feature cost little more than one."""
    own = [test.price if test else 1.0 for test in (one, other)]
    return max(own) + min(*own, 1.5) if one and other and one.subject == other.subject else sum(own)


def _compared(
    groups: Groups, one: Test | None, other: Test | None, less: Floats, more: Floats, is_first: bool
) -> Iterator[Form]:
    """The first count is at most the second, or a multiple of it; or the two differ by little."""
    vocabulary = groups.vocabulary
    price = groups.price + prices.CONTRAST + _price(one, other)
    if price > vocabulary.most - 1 or (vocabulary.sifts and less.max() <= more.min()):
        return
    ours, theirs = ([test] if test else [] for test in (one, other))
    cases = np.arange(len(groups))

    def claim(left: int, right: int, extra: float) -> Iterator[Claim]:
        gaps = left * less - right * more
        near = np.sum((gaps > -max(left, right)) & (gaps <= 0) & (less > 0))
        if vocabulary.is_hopeful(shortfall(10.0 * np.sum(gaps > 0), 1.5 * near), price + extra):
            terms = [(left, groups.total(ours)), (right, groups.total(theirs))]
            sides = [term if k == 1 else s.Arithmetic("*", number(k), term) for k, term in terms]
            signal = Mix([(left, groups.tally(ours), None), (-right, groups.tally(theirs), None)])
            demand = Demand.of(signal, cases, groups.member, -np.inf, 0, max(left, right))
            rule = s.Rule(groups.scope, compare(sides[0], "<=", sides[1]))
            yield Claim(rule, demand, price + extra, Nature("contrast", is_fitted=extra > 0), groups)

    if one and other:
        yield from claim(1, 1, 0)
    if vocabulary.sifts and less.any() and not (less > 0)[more == 0].any():
        ratio = float((less[more > 0] / more[more > 0]).max())
        left, right = (1, math.ceil(ratio)) if ratio > 1 else (int(1 / ratio), 1)
        if 1 < left * right <= _MOST_MULTIPLE:
            yield from claim(left, right, prices.MULTIPLE)
    if one and other and is_first and one.subject == other.subject and np.ptp(less) and np.ptp(more):
        gap = s.Arithmetic("-", groups.total(ours), groups.total(theirs))
        signal = Mix([(1, groups.tally(ours), None), (-1, groups.tally(theirs), None)])
        yield Quantity(groups, gap, signal, price + 1, Nature("contrast"), least=-np.inf, has_filters=False)
        yield Quantity(
            groups,
            call("abs", gap),
            absolute(signal),
            price,
            Nature("contrast"),
            sides=(1,),
            has_filters=False,
        )


def _sums_compared(groups: Groups) -> Iterator[Claim]:
    """One total is at most another, or a share of it: of another amount, or of the same in all rows."""
    vocabulary = groups.vocabulary
    weights = [(f.term, price) for f, price in groups.weights if vocabulary.weights(f.term).min() >= 0]
    pairs: list[tuple[list[Test], s.Expression, s.Expression, float]] = [
        ([], one, other, price + more - prices.SUM)
        for (one, price), (other, more) in permutations(weights, 2)
    ]
    pairs += [([test], term, term, price + test.price) for term, price in weights for test in groups.tests]
    for tests, one, other, price in pairs if vocabulary.sifts else ():
        if (price := price + groups.price + prices.CONTRAST) > vocabulary.most - prices.MULTIPLE:
            continue
        part, whole = groups.tally(tests, one), groups.tally((), other)
        filled, step = whole.values > 0, float(vocabulary.weights(one).max())
        if filled.sum() < 3 or part.values[~filled].any():
            continue
        ratios = part.values[filled] / whole.values[filled]
        for side in (1, -1)[: 1 + bool(tests)] if np.ptp(ratios) else ():
            limit, most = cliff(side * ratios, step / whole.values[filled].mean())
            cost = price + prices.MULTIPLE * (limit != 1)
            if limit and not (tests and limit == 1) and vocabulary.is_hopeful(most / math.log(2), cost):
                total = groups.total((), other)
                share = total if limit == 1 else s.Arithmetic("*", number(side * limit), total)
                rule = s.Rule(
                    groups.scope, compare(groups.total(tests, one), "<=" if side > 0 else ">=", share)
                )
                signal = Mix([(side, part, None), (-limit, whole, None)])
                reach = max(step, abs(limit) * float(vocabulary.weights(other).max()))
                demand = Demand.of(signal, np.arange(len(groups)), groups.member, -np.inf, 0, reach)
                yield Claim(rule, demand, cost, Nature("contrast", is_fitted=True), groups, most=most)


def _premised(groups: Groups, state: State, tests: list[Test | None], counts: Floats) -> Iterator[Claim]:
    """Where a group has a row of one kind, it has at least, or at most, so many of another."""
    vocabulary, on = groups.vocabulary, state.signal.values > 0
    seen = counts[:, on] if vocabulary.sifts else counts
    for test, all_counts, own in zip(tests, counts, seen, strict=True):
        price = groups.price + prices.PREMISE + _price(state.test, test)
        bounds = [(1, own.max()), (-1, own.min())] if vocabulary.sifts else [(1, 0), (-1, 1)]
        for side, bound in bounds if price <= vocabulary.most else ():
            is_ban = side > 0 and bound == 0
            extra = prices.REQUIRED * 2 * (side < 0 and bound == 1)  # by chance, most groups have one of each
            if is_ban and (state.test not in tests[1:] or tests.index(test) <= tests.index(state.test)):
                continue
            is_implied = side < 0 and bound == 1 and (not test or test is state.test)
            is_no_tighter = vocabulary.sifts and not (side * all_counts > side * bound).any()
            if is_implied or is_no_tighter or (side > 0 and test is state.test):
                continue
            levels, amounts = np.unique(side * own, return_counts=True)
            is_fitted = bound > 1
            most = (
                float(Edges.of(levels, amounts[None].astype(float), 1).expected[0, -1]) if bound else math.inf
            )
            by_chance = 2 * len(own) * np.mean(side * all_counts > side * bound) if not is_fitted else most
            if not vocabulary.is_hopeful(min(most, by_chance) / math.log(2), price + is_fitted):
                continue
            ours = [test] if test else []
            total = groups.total(ours)
            then: s.Expression = compare(total, "<=" if side > 0 else ">=", number(bound))
            if bound == (side < 0):
                then = s.Not(groups.any(ours)) if is_ban else groups.any(ours)
            # Without the premise the bound moves out of reach. It is linear, so that the ways back are seen.
            slack = bound if side < 0 else 2 * counts[0].max() + 2
            signal = Mix([(side, groups.tally(ours), None), (slack, state.signal, None)], -slack)
            demand = Demand.of(
                signal, np.arange(len(groups)), groups.member, -np.inf, side * bound, 1, slack + 1
            )
            rule = s.Rule(groups.scope, s.Implies(state.condition, then))
            yield Claim(
                rule,
                demand,
                price + is_fitted + extra,
                Nature("premise", is_fitted=is_fitted),
                groups,
                most=most,
            )
