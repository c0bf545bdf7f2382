"""What only the solver can tell: whether rules, and the decisions shown in a question, can hold together."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from ortools.sat.python.cp_model import SatParameters

from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.findings import Effort
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Rows
from unwritten.ground.stack import Stack
from unwritten.rules.syntax import Rule, Sort
from unwritten.solving.conflict import conflict
from unwritten.solving.formula import TooLarge
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.portfolio import CLAUSES, COUNTING, LOCAL, search
from unwritten.solving.problem import Problem
from unwritten.solving.settled import absences, history

# The solver's work, of which a unit is about three seconds on these models. A person is waiting.
GLANCE, SEARCH, _PROOF = 0.06, 0.15, 1.0
# Solutions are in turn about as full as the rules allow, as empty, and in between.
_POLARITIES = SatParameters.POLARITY_TRUE, SatParameters.POLARITY_FALSE, SatParameters.POLARITY_RANDOM
_REMEMBERED = 8  # solutions, which often show without a search that further rules can be kept


class Completions:
    """Whole solutions for one instance, which keep its history and absences. `known` are valid examples."""

    def __init__(self, instance: Instance, known: Sequence[Example], effort: Effort) -> None:
        self.instance, self._deadline = instance, effort.deadline
        self.settled = [*history(instance), *absences(instance)]
        self._known = [e.values.astype(float) for e in known if e.instance is self.instance][:_REMEMBERED]
        self._found: list[Floats] = []
        self._rows = lru_cache(maxsize=256)(partial(ground, stack=Stack([instance])))
        self._strategies = [COUNTING, CLAUSES, LOCAL]  # the last to succeed comes first
        self._posted = lru_cache(maxsize=4)(self._post)

    def solution(
        self,
        rules: Sequence[Rule],
        pins: Sequence[tuple[int, float]] = (),
        *,
        kept: Rule | None = None,
        broken: Rule | None = None,
        work: float = SEARCH,
        turn: int | None = None,
    ) -> Outcome:
        """One that keeps `rules` and `kept`, and not `broken`. Each `turn` gives another kind of solution."""
        try:
            problem = self._posted(tuple(rules)).copy()
            problem.fix(pins)
            if kept:
                problem.require(kept)
            if broken:
                problem.formula.clause(problem.bridge(broken).broken())
            found = self._search(problem, Limit(work, self._deadline), turn)
        except TooLarge:
            return Unknown()
        if isinstance(found, Found):
            self._found = [found.values, *self._found[:_REMEMBERED]]
        return found

    def can_complete(self, rules: Sequence[Rule], pins: Sequence[tuple[int, float]]) -> bool:
        """It is seen that a solution has these decisions. Often an empty plan, or a known one, takes them."""
        plans = np.array([np.zeros(self.instance.width), *self._known[:1], *self._found[:2]]).T
        for place, value in (*pins, *((pin.place, pin.value) for pin in self.settled)):
            plans[place] = value
        is_kept = np.ones(plans.shape[1], bool)
        for rule in rules:
            is_kept &= ~self._rows(rule).excess(plans).any(0)
        return bool(is_kept.any()) or isinstance(self.solution(rules, pins, work=GLANCE), Found)

    def are_impossible(self, rules: Sequence[Rule], kept: Rule | None = None, work: float = GLANCE) -> bool:
        """It is proven that no solution keeps them all."""
        if self._keeping([*rules, *filter(None, [kept])]) is not None:
            return False
        return isinstance(self.solution(rules, kept=kept, work=work), Impossible)

    def conflict(self, rules: Sequence[Rule]) -> tuple[Rule, ...]:
        """A few of the rules that leave no solution, or none if they all seem to allow one."""
        if not self.are_impossible(rules, work=_PROOF):
            return ()
        limit = Limit(_PROOF, self._deadline)
        cases = conflict(Problem(self.instance, rules), absences(self.instance), limit).cases
        return tuple(dict.fromkeys(case.rule for case in cases)) or tuple(rules)

    def _keeping(self, rules: Sequence[Rule]) -> Floats | None:
        """A solution that is at hand."""
        rows: list[Rows] = list(map(self._rows, rules))
        at_hand = (*self._known, *self._found)
        return next((one for one in at_hand if not any(r.excess(one[:, None]).any() for r in rows)), None)

    def _post(self, rules: tuple[Rule, ...]) -> Problem:
        problem = Problem(self.instance, rules, cover=next(iter(self._known), None))
        problem.fix(self.settled)
        return problem

    def _search(self, problem: Problem, limit: Limit, turn: int | None) -> Outcome:
        near = next(iter((*self._known, *self._found)), None)
        if not problem.of_sort(Sort.BOOLEAN).all():
            return problem.solve(limit, turn or 0, near=near if turn is None else None)
        strategies = list(self._strategies)
        if turn is not None:
            strategies = [{**CLAUSES, "initial_polarity": _POLARITIES[turn % 3]}, COUNTING, LOCAL]
        elif near is not None:
            problem.formula.hint(problem.in_units(near))
        for strategy in strategies:
            found = search(problem.formula, replace(limit, work=limit.work / 3), turn or 0, [strategy])
            if isinstance(found, Unknown):
                continue
            if isinstance(found, Impossible):
                return found
            self._strategies.sort(key=lambda other: other is not strategy)
            return Found(found.values[problem.decisions].astype(float))
        return Unknown()
