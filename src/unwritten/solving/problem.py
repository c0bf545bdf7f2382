"""Rules on one instance, posted once and solved many times."""

import copy
import math
from collections.abc import Mapping, Sequence

import numpy as np

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Rows
from unwritten.ground.stack import Stack
from unwritten.rules.syntax import Force, Rule
from unwritten.solving.bridge import Bridge, Cost
from unwritten.solving.domains import domains, reach_of
from unwritten.solving.formula import Formula, TooLarge
from unwritten.solving.outcomes import Found, Outcome
from unwritten.solving.portfolio import search
from unwritten.solving.search import Assignment, Limit

# The digits of a real, or of a number without a range. Fewer are tried where products would overflow.
_DIGITS = (12, 8, 5, 3)


class Problem:
    """The hard `rules` must hold, and the cost of the others is minimised, whatever their status.

    `watched` rules are only made ready, for `broken` and `amount`. Numbers are sought in their declared ranges
    if `ranged`, and in any case as far as the values in `cover`.
    """

    def __init__(
        self,
        instance: Instance,
        rules: Sequence[Rule],
        *,
        watched: Sequence[Rule] = (),
        cover: Floats | None = None,
        ranged: bool = True,
    ) -> None:
        self.instance, self.rules = instance, tuple(rules)
        stack = Stack([instance])
        self.rows: dict[Rule, Rows] = {rule: ground(rule, stack) for rule in (*rules, *watched)}
        reach = reach_of(list(self.rows.values()))
        for digits in _DIGITS:
            self.domains = domains(instance, reach, cover, digits, ranged)
            try:
                self._post(watched)
            except TooLarge:
                continue
            return
        raise InputError(
            "The rules work with numbers too large for the solver. "
            'Give each number a narrower range, as in "decide cores: integer in 1..64".'
        )

    def _post(self, watched: Sequence[Rule]) -> None:
        self.formula = Formula()
        lines = zip(self.domains, self.instance.spans.values(), strict=True)
        each = [domain for domain, span in lines for _ in range(span.start, span.stop)]
        self.decisions = np.array([self.formula.variable(d.low, d.high, d.unit) for d in each], np.int64)
        self._per_unit = np.array([float(1 / domain.unit) for domain in each])
        self.cost: Cost = []
        for rule in self.rules:
            if rule.force is Force.MUST:
                self.bridge(rule).require()
            else:
                self.cost += [(variable, rule.weight * factor) for variable, factor in self.amount(rule)]
        for rule in watched:
            self.bridge(rule)

    def copy(self) -> "Problem":
        """One whose formula can be added to without changing this one."""
        other = copy.copy(self)
        other.formula, other.cost = self.formula.copy(), self.cost.copy()
        return other

    def bridge(self, rule: Rule) -> Bridge:
        return Bridge(self.formula, self.decisions, self.rows[rule])

    def broken(self, rule: Rule) -> int:
        """A literal that is true exactly if some case of a watched rule is broken."""
        return self.formula.any_of(self.bridge(rule).broken())

    def amount(self, rule: Rule) -> Cost:
        """A watched rule's cost at weight 1. For a hard rule, that is the number of cases broken."""
        return self.bridge(rule).amount(rule.force)

    def weighted(self, weights: Floats) -> Cost:
        """The cost `weights @ values`."""
        used = np.flatnonzero(weights)
        return list(zip(self.decisions[used].tolist(), weights[used].astype(float).tolist(), strict=True))

    def fix(self, values: Mapping[int, float]) -> None:
        """Settle some decisions, each given by its place in an example's values."""
        for place, value in values.items():
            self.formula.require(self.formula.linear([int(self.decisions[place])], [1.0]), value, value)

    def start_from(self, values: Floats) -> None:
        known = np.flatnonzero(~np.isnan(values))
        units = np.round(values[known] * self._per_unit[known]).astype(np.int64)
        self.formula.hint(dict(zip(self.decisions[known].tolist(), units.tolist(), strict=True)))

    def values(self, assignment: Assignment) -> Floats:
        values: Floats = assignment.values[self.decisions] / self._per_unit
        return values

    def solve(
        self,
        *,
        work: float = math.inf,
        deadline: float = math.inf,
        seed: int = 0,
        fixed: Mapping[int, float] | None = None,
        near: Floats | None = None,
        cost: Cost = [],  # noqa: B006
    ) -> Outcome:
        """The values with the lowest cost: that of the preferences plus `cost`. `near` is only a hint."""
        problem = self.copy()
        problem.fix(fixed or {})
        if near is not None:
            problem.start_from(near)
        problem.formula.minimise(problem.formula.total([*self.cost, *cost]))
        found = search(problem.formula, Limit(work, deadline), seed)
        if isinstance(found, Assignment):
            return Found(self.values(found), found.bound >= found.objective)
        return found
