"""Any two groups have much the same total: even teams, or as much weight on the left as on the right."""

import math
from collections.abc import Iterator

import numpy as np

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import cliff
from unwritten.evidence.signals import Mix
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups
from unwritten.ground.arrays import join
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, number
from unwritten.rules.walk import substitute

# Every two groups are compared, so there may be this many.
_MOST_BALANCED = 16


def of_groups(groups: Groups) -> Iterator[Form]:
    """People's shares of a roster are left to the preferences."""
    if len(groups.keys) != 1 or groups.is_geometric or groups.is_total or not groups.free:
        return
    (key,), vocabulary = groups.keys, groups.vocabulary
    is_plain = not (key.step or any(axis.shared for axis in key.axes)) and key.term is not None
    if not is_plain or groups.price > prices.ODD + 1 or key.sizes.max() > _MOST_BALANCED:
        return
    first, second = join([groups.member], [groups.member])
    first, second = first[first != second], second[first != second]
    other = groups.schema.spare(f"{key.binder.variable}2")
    scope = s.Scope((key.binder, s.Each(other.name, key.binder.collection)))
    for weight, extra in [(None, 0.0), *((feature.term, extra) for feature, extra in groups.weights)]:
        total, signal = groups.total((), weight), groups.tally((), weight)
        term = s.Arithmetic("-", total, substitute(total, {key.binder.variable: other}))
        gaps, price = Mix([(1, signal, first), (-1, signal, second)]), groups.price + prices.BALANCE + extra
        amounts = np.abs(vocabulary.weights(weight)) if weight else np.ones(1)
        step, nature = float(amounts.max()), Nature("balance")
        if not vocabulary.sifts:
            yield Quantity(
                groups, term, gaps, price, nature, step, -np.inf, first, scope, sides=(1,), has_filters=False
            )
            continue
        # Only an example's widest gap can pile up at the limit.
        widest = np.zeros(len(groups.stack))
        np.maximum.at(widest, groups.member[first], gaps.values)
        limit, most = cliff(widest, step, 2 * amounts.mean() * bool(weight))
        # "As evenly as can be" holds whatever the sizes, which the range that it comes to does not.
        price -= prices.BALANCE / 2 * (limit == 1 and not weight and groups.schema.sample.sizes_vary)
        if limit and vocabulary.is_hopeful(most / math.log(2), price):
            demand = Demand.of(gaps, np.arange(len(first)), groups.member[first], -np.inf, limit, 2 * step)
            rule = s.Rule(scope, compare(term, "<=", number(limit)))
            yield Claim(rule, demand, price, Nature("balance", is_fitted=True), most=most)
