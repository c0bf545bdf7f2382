"""Good solutions to ask about, found within the time that a person will wait."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.asking.preferences.guesses import category_tests, near_to, round_figure
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Mask
from unwritten.rules.syntax import Force, Name, Rule, Sort
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Linear
from unwritten.solving.outcomes import Found, Impossible
from unwritten.solving.problem import Problem
from unwritten.solving.settled import absences

_WORK = 0.012  # for one search: a twentieth of a second on a knapsack or a week of a roster
_FREE = 256  # the decisions that one search may change. Solutions that differ in more are hard to compare
_FIRST_WORK = 120.0
_ASSORTED, _MOST_ASSORTED, _BETWEEN = 16, 60, 12
_NUMBERS = Sort.INTEGER, Sort.REAL


class Solutions:
    """Those that the hard rules allow. Arrays are (solutions, decisions)."""

    def __init__(self, instance: Instance, hard: Sequence[Rule], effort: Effort) -> None:
        self.instance, self._effort = instance, effort
        self._problem = Problem(instance, hard)
        self._problem.fix(absences(instance))

    def keeping(self, rule: Rule) -> "Solutions":
        return Solutions(self.instance, [*self._problem.rules, rule], self._effort)

    def assorted(self, known: Floats) -> Floats:
        """A few of all sorts, each the best for random costs. The first may be one of the `known`."""
        valid, random = known[self.allowed(known)], np.random.default_rng(self._effort.seed)
        found = [valid[0] if len(valid) else self._first()]
        ranges = np.repeat(
            [max(float((domain.high - domain.low) * domain.unit), 1e-9) for domain in self._problem.domains],
            [span.stop - span.start for span in self.instance.spans.values()],
        )

        def shuffled(tests: Sequence[Rule]) -> list[Rule]:
            return [tests[at] for at in random.permutation(len(tests))]

        options = [shuffled(tests) for tests in map(category_tests, self.instance.decisions) if tests]
        count = min(max(map(len, options), default=0), _MOST_ASSORTED)
        # From many true decisions to few. A table's categories take turns.
        for i, lean in enumerate(np.linspace(-1.5, 1.5, max(count, _ASSORTED))):
            costs = (random.standard_normal(self.instance.width) + lean) / ranges
            wanted = [(tests[i % len(tests)], -random.uniform(5, 10)) for tests in options]
            options = [shuffled(t) if (i + 1) % len(t) == 0 else t for t in options]
            found.append(self.best(wanted, costs, found[-1], random))
        # Linear costs drive every number to an end of its range, so more are sought in between.
        numbers = [d for d in self.instance.decisions if not d.dimensions and d.sort in _NUMBERS]
        seen = np.array(found)[:, [self.instance.spans[d.name].start for d in numbers]]
        aims = random.permuted(np.linspace(seen.min(0), seen.max(0), _BETWEEN + 2)[1:-1], axis=0)
        for aim in aims if numbers else ():
            spans = np.ptp(seen, axis=0).clip(1e-9)
            wanted = [
                (near_to(Name(d.name), round_figure(level)), random.uniform(2, 10) / span)
                for d, level, span in zip(numbers, aim.tolist(), spans.tolist(), strict=True)
            ]
            costs = random.standard_normal(self.instance.width) / ranges
            found.append(self.best(wanted, costs, found[-1], random))
        return np.unique(found, axis=0)

    def best(
        self,
        weighted: Sequence[tuple[Rule, float]],
        costs: Floats,
        near: Floats,
        random: np.random.Generator,
        changes: int | None = None,
    ) -> Floats:
        """The cheapest that a short search from `near` finds. `costs` has one for each decision.

        `changes` limits how many true-or-false decisions may differ from `near`.
        """
        problem = self._problem.copy()
        if changes is not None:
            places = np.flatnonzero(problem.of_sort(Sort.BOOLEAN))
            signs = (1 - 2 * near[places]).astype(int).tolist()
            flips = Linear(problem.decisions[places].tolist(), signs)
            problem.formula.require(flips, -np.inf, changes - near[places].sum())
        cost = list(problem.weighted(costs))
        for rule, weight in weighted:
            cost += [(variable, weight * factor) for variable, factor in problem.amount(rule)]
        # The solver needs whole numbers, and is quicker with small ones.
        step = 10 ** np.floor(np.log10(max((abs(factor) for _, factor in cost), default=0) or 1) - 3)
        cost = [(variable, float(np.round(factor / step))) for variable, factor in cost]
        pins = [(place, near[place]) for place in np.flatnonzero(~self._free(random)).tolist()]
        limit = Limit(_WORK * max(1, self.instance.width / 1000), self._effort.deadline)
        found = problem.solve(limit, self._effort.seed, costs=[cost], pins=pins, near=near)
        return found.values if isinstance(found, Found) else near

    def allowed(self, solutions: Floats) -> Mask:
        broken = self.amounts(self._problem.rules, solutions).any(1)
        return np.asarray(~(broken | np.isnan(solutions).any(1)))

    def amounts(self, rules: Sequence[Rule], solutions: Floats) -> Floats:
        """(solutions, rules). As `checking.verdict.amounts`, but each rule is grounded only once."""
        found = np.zeros((len(solutions), len(rules)))
        for i, rule in enumerate(rules if len(solutions) else ()):
            rows = self._problem.rows[rule]
            if rule.force is Force.MINIMISE:
                found[:, i] = np.nansum(rows.values(solutions.T), 0)
            elif rule.force is Force.PREFER_NEAR:
                found[:, i] = rows.excess(solutions.T).sum(0)
            else:
                broken = np.zeros((len(rows.member), len(solutions)), bool)
                row, solution = np.nonzero(rows.excess(solutions.T))
                broken[rows.case[row], solution] = True
                found[:, i] = broken.sum(0)
        return found

    def _first(self) -> Floats:
        found = self._problem.solve(replace(Limit.of(self._effort), work=_FIRST_WORK), self._effort.seed)
        if isinstance(found, Found):
            return found.values
        if isinstance(found, Impossible):
            raise InputError(
                "the rules allow no solution to ask about. `unwritten solve` says which conflict"
            )
        raise InputError("no solution to ask about was found in time. Add a valid example to the data")

    def _free(self, random: np.random.Generator) -> Mask:
        """All decisions or, of too many, those about a stretch of one long dimension, then of the next."""
        if self.instance.width <= _FREE or len(self.instance.decisions) > 1:
            return np.ones(self.instance.width, bool)
        shape = self.instance.shape(self.instance.decisions[0])
        kept = [np.arange(size) for size in shape]
        size = self.instance.width
        for axis in np.argsort(-np.array(shape) * random.uniform(1, 2, len(shape))):
            length = min(max(shape[axis] * _FREE // size, 4), shape[axis])
            kept[axis] = (random.integers(shape[axis]) + np.arange(length)) % shape[axis]
            size = size // shape[axis] * length
        free = np.zeros(shape, bool)
        free[np.ix_(*kept)] = True
        return free.ravel()
