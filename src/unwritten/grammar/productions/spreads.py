"""How the amounts within a group lie: how far apart, and how high on average."""

from collections.abc import Iterator

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import cliff
from unwritten.evidence.signals import Mix, Spread
from unwritten.grammar import prices
from unwritten.grammar.features import ORDERED, Feature
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, number

# The rule is about every pair of a group's rows, so groups may have this many on average.
_MOST_ROWS = 30


def of_groups(groups: Groups) -> Iterator[Form]:
    vocabulary = groups.vocabulary
    if groups.is_geometric or len(groups.slots) > 1 or groups.price > prices.ODD + 2:
        return
    counts = groups.tally().values
    if groups.has_single_rows or counts.sum() > _MOST_ROWS * np.count_nonzero(counts):
        return
    terms = [key.term for key in groups.keys]
    features = [
        f for f in vocabulary.features if f.kind in ORDERED and f.axes & groups.free and f.term not in terms
    ]
    for feature in features:
        amount = vocabulary.rows.values(feature.term)
        group = np.where(np.isnan(amount), -1, groups.slots[0])
        rows = groups.two_rows(feature.term)
        yield Quantity(
            groups,
            s.Arithmetic("-", feature.term, groups.second(feature.term)),
            Spread(len(groups), vocabulary.table.true, group, amount),
            groups.price + prices.SPREAD + prices.choice(len(features)) + feature.surcharge,
            Nature("spread"),
            step=float(np.nanmax(amount) - np.nanmin(amount)),
            own_scope=s.Scope(groups.scope.binders + rows.binders, rows.condition),
            sides=(1,),
        )
    for feature, price in groups.weights if vocabulary.sifts and np.ptp(counts[counts > 0]) else ():
        if feature.kind is Kind.NUMBER:
            yield from _means(groups, feature, groups.price + price + prices.MEAN)


def _means(groups: Groups, feature: Feature, price: float) -> Iterator[Claim]:
    """Where all groups have as many rows, a mean is only a sum."""
    count, total = groups.tally(), groups.tally((), feature.term)
    filled = np.flatnonzero(count.values)
    step = float(np.ptp(groups.vocabulary.weights(feature.term)))
    means = total.values[filled] / count.values[filled]
    for side in (1, -1) if step and np.ptp(means) else ():
        limit, most = cliff(side * means, step / count.values[filled].mean())
        if groups.vocabulary.is_hopeful(most, price + 4):
            allowed = s.Arithmetic("*", number(side * limit), groups.total())
            rule = s.Rule(
                groups.scope, compare(groups.total((), feature.term), "<=" if side > 0 else ">=", allowed)
            )
            signal = Mix([(side, total, None), (-limit, count, None)])
            demand = Demand.of(signal, np.arange(len(groups)), groups.member, -np.inf, 0, step)
            yield Claim(rule, demand, price, Nature("mean", is_fitted=True), groups, most=most)
