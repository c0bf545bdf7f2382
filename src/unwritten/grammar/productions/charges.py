"""A total of two facts combined, such as a worker's rate times a job's hours. It is an aim, not a limit."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from unwritten.evidence.candidate import Nature
from unwritten.grammar import prices
from unwritten.grammar.forms import Quantity
from unwritten.grammar.groups import Groups
from unwritten.rules import syntax as s
from unwritten.rules.build import call


def of_groups(groups: Groups) -> Iterator[Quantity]:
    vocabulary = groups.vocabulary
    if vocabulary.sifts or groups.keys:
        return
    amounts = [feature for feature in vocabulary.amounts if feature.axes]
    pairs = [(a.term, b.term) for a, b in combinations(amounts, 2) if a.axes.isdisjoint(b.axes)]
    price = groups.price + prices.SUM + prices.DERIVED + prices.choice(len(pairs))
    for a, b in pairs:
        for term, extra in ((s.Arithmetic("*", a, b), 0), (call("abs", s.Arithmetic("-", a, b)), 1)):
            total, signal = groups.total((), term), groups.tally((), term)
            yield Quantity(
                groups, total, signal, price + extra, Nature("aim"), 1, -np.inf, has_constants=False
            )
