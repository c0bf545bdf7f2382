"""The bounds that a quantity may have: a fact, or a ladder of constants."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csc_array, diags_array

from unwritten.asking.dimensions.ladders import Ladder
from unwritten.evidence.candidate import Candidate, Demand
from unwritten.evidence.cliffs import cliff
from unwritten.evidence.signals import Trial
from unwritten.grammar.forms import Quantity, bounded_rule
from unwritten.grammar.tests import Test
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.rows import TOLERANCE, Floats, Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import number

# The priors of the cheapest quantity: at most one, at least one, and all other constants on one side.
_AT_MOST_ONE, _AT_LEAST_ONE, _CONSTANT = 0.3, 0.2, 0.08
# Constants are tried in steps of the quantity's unit, or of ten or a hundred units if they would be more.
_MOST_RUNGS = 600
# With examples, a bound lies no more than so many decisions beyond the furthest that they go.
_BEYOND = 3


@dataclass(frozen=True, eq=False)
class Side:
    """A quantity, in the cases that pass some tests, bounded above (1) or below (-1)."""

    quantity: Quantity
    tests: tuple[Test, ...]
    side: int
    price: float
    is_own: bool = False  # one person's limit, which is no likelier to be 1 than 2

    @cached_property
    def cases(self) -> Ints:
        groups = self.quantity.groups
        passed = np.all([groups.member >= 0, *(groups.holds(test.condition) for test in self.tests)], 0)
        return np.flatnonzero(passed[self.quantity.group])

    def rule(self, bound: s.Expression) -> s.Rule:
        low, high = (None, bound) if self.side > 0 else (bound, None)
        conditions = [test.condition for test in self.tests]
        return bounded_rule(self.quantity.scope, conditions, self.quantity.term, low, high)

    def rung(self, first: float, margin: float) -> s.Rule:
        return self.rule(number(first + self.side * margin))

    def candidate(self, term: s.Expression, bound: Floats | float) -> Candidate:
        quantity = self.quantity
        member = quantity.groups.member[quantity.group[self.cases]]
        low, high = (-np.inf, bound) if self.side > 0 else (bound, np.inf)
        demand = Demand.of(quantity.signal, self.cases, member, low, high, quantity.step)
        return Candidate((self.rule(term),), (demand,), self.price, quantity.nature)


class Limits:
    def __init__(self, vocabulary: Vocabulary) -> None:
        table = vocabulary.table
        self.has_examples = bool(len(table.true))
        self._signs = np.ones(len(table))
        self._signs[table.true] = -1
        self._all_true = Trial(csc_array(self._signs.clip(0)[:, None]))

    @cached_property
    def _each_row(self) -> Trial:
        return Trial(diags_array(self._signs, format="csc"))

    def prior(self, side: Side) -> float:
        """Of all its constants together."""
        quantity, at_one = side.quantity, _AT_MOST_ONE if side.side > 0 else _AT_LEAST_ONE
        if quantity.is_strict:
            return at_one * (side.side > 0 and quantity.step == 1)
        # No model allows only one decision in all.
        return _CONSTANT + at_one * (
            quantity.step == 1 and bool(quantity.groups.keys or quantity.wider) and not side.is_own
        )

    def by_fact(self, side: Side, term: s.Expression) -> tuple[Ladder, Candidate] | None:
        values = side.quantity.groups.values(term)[side.quantity.group[side.cases]]
        candidate = side.candidate(term, np.where(np.isnan(values), side.side * np.inf, values))
        if self.has_examples and candidate.exceptions:
            return None
        return Ladder.of(candidate.rules[0], 1), candidate

    def by_constant(self, side: Side) -> tuple[Ladder, Candidate] | None:
        """Small counts are likelier than large ones, and any sum is as likely as another."""
        quantity = side.quantity
        seen = quantity.signal.values[side.cases]
        if not len(seen):
            return None
        ceilings = seen + self._all_true.steps(quantity.signal).toarray()[side.cases, 0]
        ceiling, unit = ceilings.max() if side.side > 0 else ceilings.min(), self._unit(quantity)
        while ceiling / unit > _MOST_RUNGS:
            unit *= 10
        bounds = (unit * np.arange(1, math.ceil(ceiling / unit - TOLERANCE))).round(9)[:: side.side]
        is_count, whole = quantity.step == 1, self.prior(side)
        spread = 1 / bounds if is_count else np.ones(len(bounds))
        priors = _CONSTANT * spread / max(spread.sum(), 1) * (not quantity.is_strict)
        priors[bounds == 1] += whole - _CONSTANT * (not quantity.is_strict)
        kept = priors > 0
        if self.has_examples:
            beyond = (side.side * bounds - (side.side * seen).max()) / quantity.step
            kept &= (beyond >= -TOLERANCE) & (beyond <= _BEYOND)
            priors /= (1 + beyond.clip(0)) ** 2
        if not kept.any():
            return None
        first = float(bounds[kept][0])
        candidate = side.candidate(number(first), first)
        if self.has_examples and not (first == 1 and is_count):  # some case is always the furthest
            candidate = replace(candidate, most=cliff(side.side * seen, quantity.step)[1])
        return Ladder(
            partial(side.rung, first), priors[kept] / whole, np.abs(bounds[kept] - first)
        ), candidate

    def _unit(self, quantity: Quantity) -> float:
        """The largest number, to three decimals, that divides what each decision adds."""
        if quantity.step == 1:
            return 1
        steps = np.unique(self._each_row.steps(quantity.signal).data)
        return max(1, math.gcd(*(round(1000 * step) for step in steps.tolist()))) / 1000
