"""A structured-output SVM by cutting planes: the solver finds what would beat each example."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.instance import Instance
from unwritten.findings import Effort
from unwritten.ground.rows import Floats
from unwritten.learning.preferences.evidence import Unrivalled
from unwritten.learning.preferences.weights import fitted
from unwritten.rules.syntax import Rule
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found
from unwritten.solving.problem import Problem

# The solver's deterministic seconds for one search and for all. One that ends early is charged for its size.
_WORK, _ALL_WORK, _WORK_PER_VARIABLE = 0.2, 10.0, 2e-5
# In that much work the solver gets nowhere on more decisions than this.
_WIDEST = 2500
_ROUNDS = 8
# A rival is a whole other solution, and tells more than one small change does.
_RIVAL_WEIGHT = 2.0


@dataclass
class Rivals:
    """The working set: the small changes, and every solution that has beaten an example so far."""

    evidence: Unrivalled
    hard: Sequence[Rule]
    seed: int
    work: float = _ALL_WORK

    def __post_init__(self) -> None:
        examples = self.evidence.examples
        valid = ~np.any(amounts(self.hard, examples), 0)
        self._tried = [at for at, e in enumerate(examples) if valid[at] and e.instance.width <= _WIDEST]
        self._random = np.random.default_rng(self.seed)

    def settle(self, rules: Sequence[Rule], effort: Effort) -> bool:
        """Add rivals until no example is beaten, or no weights can prevent it. Returns whether none is."""
        problems: dict[Instance, Problem] = {}
        for _ in range(_ROUNDS):
            table, likelihood = self.evidence.amounts(rules), self.evidence.likelihood
            weights = fitted(table, likelihood, self.seed, optimal=True)
            costs = weights @ table
            found = self._better(rules, weights, problems, effort)
            self.evidence = self.evidence.with_rivals(found, _RIVAL_WEIGHT)
            if not found or (costs < -0.5).any():
                return not found and not (costs < -0.5).any()
        return False

    def scatter(self, each: int, effort: Effort) -> None:
        """Add solutions at random, for hard rules that allow no small change."""
        found = []
        for at in self._tried:
            example = self.evidence.examples[at]
            problem = Problem(example.instance, self.hard)
            for _ in range(each):
                if (values := self._solved(problem, [], None, effort)) is not None:
                    found.append((at, values))
        self.evidence = self.evidence.with_rivals(found, 1)

    def _better(
        self, rules: Sequence[Rule], weights: Floats, problems: dict[Instance, Problem], effort: Effort
    ) -> list[tuple[int, Floats]]:
        """The most violated alternative of each example: the cheapest, if it costs less than the example."""
        signed = weights * np.sign([rule.weight for rule in rules])
        whole = np.round(1000 * signed / (weights.max(initial=0) or 1))
        best: dict[Instance, Floats | None] = {}
        pairs = []
        for at in self._random.permutation(self._tried).tolist():
            example = self.evidence.examples[at]
            if example.instance not in best and self.work > 0 and not effort.expired:
                if example.instance not in problems:
                    problems[example.instance] = Problem(example.instance, self.hard, watched=rules)
                problem = problems[example.instance].copy()
                cost = [
                    (v, w * k)
                    for rule, w in zip(rules, whole, strict=True)
                    if w
                    for v, k in problem.amount(rule)
                ]
                best[example.instance] = self._solved(problem, cost, example.values, effort)
            if (values := best.get(example.instance)) is not None:
                pairs.append((at, example, replace(example, values=values)))
        if not pairs:
            return []
        costs = signed @ amounts(rules, [e for _, *both in pairs for e in both])
        return [
            (at, rival.values)
            for (at, _, rival), saving in zip(pairs, costs[::2] - costs[1::2], strict=True)
            if saving > 0.05  # of the margin
        ]

    def _solved(
        self, problem: Problem, cost: list[tuple[int, float]], near: Floats | None, effort: Effort
    ) -> Floats | None:
        if self.work <= 0 or effort.expired:
            return None
        limit = Limit(_WORK, effort.deadline, jobs=effort.jobs)
        found = problem.solve(limit, int(self._random.integers(2**31)), costs=[cost], near=near)
        ended_early = isinstance(found, Found) and found.optimal
        self.work -= (
            min(_WORK, 0.01 + _WORK_PER_VARIABLE * len(problem.formula.lows)) if ended_early else _WORK
        )
        return found.values.astype(float) if isinstance(found, Found) else None
