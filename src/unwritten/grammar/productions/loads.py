"""Sums of an amount that must be worked out first: pieces times minutes, or a width plus a margin.

Or of an amount on top of what a group holds already.
"""

import math
from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from unwritten.evidence.candidate import Nature
from unwritten.evidence.cliffs import cliff
from unwritten.evidence.signals import Mix
from unwritten.grammar import prices
from unwritten.grammar.features import Feature
from unwritten.grammar.forms import Quantity
from unwritten.grammar.groups import Groups
from unwritten.rules import syntax as s
from unwritten.rules.build import number, plus

# Two amounts are combined only where there are at most so many to choose from.
_MOST_AMOUNTS = 7
# A margin lies between these shares of the mean amount.
_MARGINS = 0.04, 1.0


def of_groups(groups: Groups) -> Iterator[Quantity]:
    if groups.is_geometric or groups.schema.is_roster or groups.price > prices.ODD - 1:
        return
    if groups.has_single_rows:
        return
    yield from _on_top(groups)
    terms = list(_combined(groups))
    for term, extra in terms:
        yield from _summed(groups, term, prices.DERIVED + prices.choice(len(terms)) + extra, True)
    for feature, _ in groups.weights if groups.vocabulary.sifts else ():
        price = prices.OFFSET + prices.choice(len(groups.weights))
        for margin in _margins(groups, feature, groups.price + price):
            yield from _summed(groups, s.Arithmetic("+", feature.term, number(margin)), price, False)


def _on_top(groups: Groups) -> Iterator[Quantity]:
    held = [feature for feature in groups.limits if feature.axes and np.ptp(groups.values(feature.term))]
    weights = [(None, 0.0), *((feature.term, price) for feature, price in groups.weights)]
    for (weight, price), feature in product(weights, held) if len(held) <= _MOST_AMOUNTS else ():
        amounts, facts = (
            groups.vocabulary.weights(weight) if weight else np.ones(1),
            groups.values(feature.term),
        )
        tally, price = (
            groups.tally((), weight),
            groups.price + price + prices.OFFSET + prices.choice(len(held)),
        )
        is_alike = amounts.min() >= 0 <= facts.min() and facts.mean() <= tally.values.mean()
        if is_alike and price <= groups.vocabulary.most and groups.vocabulary.sifts:
            term, signal = plus(groups.total((), weight), feature.term), Mix([(1, tally, None)], facts)
            yield Quantity(groups, term, signal, price, Nature("on top"), float(amounts.max()), sides=(1,))


def _combined(groups: Groups) -> Iterator[tuple[s.Expression, float]]:
    """Each with its surcharge. Only amounts of one object are added, and only a group's own divides."""
    vocabulary, own = groups.vocabulary, [feature for feature, _ in groups.weights if feature.name]
    shared = [f for f in groups.limits if f.name and f.axes and vocabulary.weights(f.term).min() > 0]
    if len(own) + len(shared) > _MOST_AMOUNTS:
        return
    for one, other in combinations(own, 2):
        yield s.Arithmetic("*", one.term, other.term), 0
        if one.axes == other.axes:
            yield s.Arithmetic("+", one.term, other.term), 0
    for one in own if len(shared) > 1 else ():
        yield from ((s.Arithmetic("/", one.term, rate.term), 1) for rate in shared)


def _margins(groups: Groups, feature: Feature, price: float) -> set[float]:
    """The room for each row that some limit always leaves, where the groups pile up against that."""
    total, rows = groups.tally((), feature.term).values, groups.tally().values
    usual, found = total.sum() / max(rows.sum(), 1), set()
    for limit in groups.limits:
        room = ((groups.values(limit.term) - total) / np.maximum(rows, 1))[rows > 0]
        if len(room := room[~np.isnan(room)]) and _MARGINS[0] * usual <= room.min() <= _MARGINS[1] * usual:
            margin, most = cliff(-room, usual / rows[rows > 0].mean())
            if margin < 0 and groups.vocabulary.is_hopeful(most / math.log(2), price + prices.ODD):
                found.add(-margin)
    return found


def _summed(groups: Groups, term: s.Expression, price: float, has_constants: bool) -> Iterator[Quantity]:
    amounts, price = groups.vocabulary.weights(term), groups.price + prices.SUM + price
    if price <= groups.vocabulary.most and amounts.min() >= 0 and np.ptp(amounts):
        yield Quantity(
            groups,
            groups.total((), term),
            groups.tally((), term),
            price,
            Nature("sum", is_total=groups.is_total),
            step=float(amounts.max()),
            sides=(1,),
            has_constants=has_constants,
        )
