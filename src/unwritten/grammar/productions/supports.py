"""One of the objects that a table lists: a friend in the same tent, or else a depot next door."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import shortfall
from unwritten.evidence.signals import Mix, absent
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, narrowed_rule
from unwritten.grammar.groups import Groups
from unwritten.grammar.links import Link, links
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, negate


def of_groups(groups: Groups) -> Iterator[Claim]:
    is_plain = len(groups.axes) == len(groups.keys) and groups.stack.relations
    for link in links(groups) if is_plain else ():
        row = link.moves[0].binders[0]
        # Where each has one partner, that is a pattern.
        if len(link.moves) == 1 and isinstance(row, s.Call) and len(np.unique(link.first)) < len(link.first):
            yield from _supported(groups, link, row)


def _supported(groups: Groups, link: Link, row: s.Call) -> Iterator[Claim]:
    matrix = csr_array((np.ones(len(link.first)), (link.first, link.second)), (len(groups), len(groups)))
    cases = np.unique(link.first)
    listed = s.Aggregate(s.Fold.ANY, None, s.Scope((call(row.name, row.arguments[0], ANY),)))
    for state in groups.states(-math.inf):
        later = link.later(state.condition)
        is_joined = isinstance(later, s.Call) and len(groups.keys) > 1
        scope = s.Scope((row, later)) if is_joined else s.Scope((row,), later)  # type: ignore[arg-type]
        premises = [(state.condition, state.signal, 0.0)]
        premises += [(negate(state.condition), absent(state.signal), 1.0)] * (len(groups.keys) == 1)
        for premise, on, extra in premises:
            signal, price = Mix([(1, on, None), (-1, state.signal, matrix)]), link.price + prices.SOME + extra
            gaps = signal.values[cases][on.values[cases] > 0]
            if groups.vocabulary.is_hopeful(shortfall(10.0 * np.sum(gaps > 0), np.sum(gaps == 0)), price):
                rule = s.Rule(groups.scope, s.Implies(premise, s.Aggregate(s.Fold.ANY, None, scope)))
                demand = Demand.of(signal, cases, groups.member[cases], -np.inf, 0)
                rule = narrowed_rule(rule, [listed] * (len(cases) < len(groups)))
                yield Claim(rule, demand, price, Nature("support"), groups)
