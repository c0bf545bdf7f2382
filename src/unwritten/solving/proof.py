"""Say "impossible" and "optimal" only where they hold for every value that the rules allow.

The solver proves them for whole numbers of steps within its domains. That is the whole truth for Booleans,
and for integers that a declared range or the rules themselves confine. For the rest it must be confirmed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.ground.rows import TOLERANCE, Floats, Mask
from unwritten.rules.syntax import Force, Rule, Sort
from unwritten.solving.bounds import implied
from unwritten.solving.domains import SECOND
from unwritten.solving.exact import Exact, number, total, within
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Step
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.problem import Pin, Problem

_WORK = 3.0  # for each confirmation
_MOST_TERMS = 20_000  # beyond this, none succeeds with so little work
_GAP = (
    1e-5  # with reals, an optimum may miss the best between their steps by this share of a cost of 1 to 100
)


def decided(
    problem: Problem,
    attempt: Callable[[Problem], Outcome],
    limit: Limit,
    *,
    pins: Sequence[Pin] = (),
    breaking: Rule | None = None,
    near: Floats | None = None,
) -> tuple[Problem, Outcome]:
    """What can truly be said of the attempt, and the problem, perhaps widened, that it was made on.

    The attempt keeps the `pins` and breaks the rule `breaking`. It has the fewest changes from `near`, if
    that is given, and then the lowest cost.
    """
    outcome = attempt(problem)
    if isinstance(outcome, Impossible) and (wider := problem.widened()):
        problem, outcome = wider, attempt(wider)
    claim = _Claim(problem, pins, breaking, limit.at_most(_WORK))
    if isinstance(outcome, Impossible):
        return problem, claim.impossible(near)
    if isinstance(outcome, Found) and not breaking:
        return problem, claim.lowest(outcome, near)
    return problem, outcome


def is_exhaustive(problem: Problem) -> bool:
    """Whether the solver sees every solution."""
    return not (_Claim(problem, (), None, Limit()).unseen().any() or problem.formula.rounded)


class _Claim:
    def __init__(self, problem: Problem, pins: Sequence[Pin], breaking: Rule | None, limit: Limit) -> None:
        self.problem, self.pins, self.breaking, self.limit = (
            problem,
            [*problem.history, *pins],
            breaking,
            limit,
        )
        self.hard, self.soft = problem.hard, problem.soft

    def impossible(self, near: Floats | None) -> Outcome:
        problem, unseen = self.problem, self.unseen()
        rules = [*self.hard, *filter(None, [self.breaking])]
        sure = [rule for rule in rules if not (unseen.any() and problem.reads(rule, unseen))]
        if sure == rules and not problem.formula.rounded:
            return Impossible()
        if not self.breaking and not (rest := problem.only(sure)).formula.rounded:
            pins = [pin for pin in self.pins if not unseen[pin.place]]
            if isinstance(rest.solve(self.limit, pins=pins), Impossible):
                return Impossible()
        if not (exact := self._exact):
            return Unknown(cornered=True)
        broken = [f"(not {exact.holds(problem.rows[self.breaking])})"] if self.breaking else []
        found = exact.solve(self.limit, *broken)
        if isinstance(found, Found) and problem.accepts(found.values):
            return Found(problem.as_written(found.values), (False,) if self.soft or near is not None else ())
        return found if isinstance(found, Impossible) else Unknown(cornered=True)

    def lowest(self, found: Found, near: Floats | None) -> Found:
        """Each proof is kept if no lower cost lies where the solver cannot see."""
        problem, proven = self.problem, list(found.proven)
        if not any(proven) or not (self.unseen().any() or problem.formula.rounded):
            return found
        level: list[str] = []
        if near is not None and proven[0]:
            known = np.flatnonzero(~np.isnan(near + found.values))
            changed = int((near != found.values)[known].sum())
            if exact := self._exact:
                kept = (within(exact.decisions[at], near[at], near[at]) for at in known)
                changes = total(f"(ite {test} 0.0 1.0)" for test in kept)
                level = [within(changes, 0, changed)]
            proven[0] = changed <= 1 or bool(exact and self._refutes(within(changes, 0, changed - 1)))
        if self.soft and proven[-1]:
            weights = np.array([rule.weight for rule in self.soft])
            cost = float(weights @ amounts(self.soft, [Example("", problem.instance, found.values)])[:, 0])
            if self.unseen(cost).any() or problem.formula.rounded:
                gap = _GAP * min(max(abs(cost), 1), 100) if problem.of_sort(Sort.REAL).any() else TOLERANCE
                proven[-1] = self._nothing_below(cost, gap, level)
        return replace(found, proven=tuple(proven), cornered=found.optimal and not all(proven))

    def unseen(self, cost: float | None = None) -> Mask:
        """The decisions that may have a value outside their domain, in a solution that costs no more."""
        problem, domains = self.problem, self.problem.domains
        wide, fine = (problem.per_place([getattr(d, name) for d in domains]) > 0 for name in ("wide", "fine"))
        if wide.all():
            return ~fine
        required = [problem.posted(rule) for rule in self.hard]
        costs = [] if cost is None else [r for r in self.soft if r.force is Force.MINIMISE or r.weight < 0]
        if any(rule.force is not Force.MINIMISE for rule in costs):
            costs = []
        low, high = implied(
            *self._declared, required, [(r.weight, problem.rows[r]) for r in costs], cost or 0
        )
        least, most = problem.ends
        confined = (low > least - 1 + TOLERANCE) & (high < most + 1 - TOLERANCE)
        return ~(fine & (wide | confined)) & (low <= high).all()

    @cached_property
    def _declared(self) -> tuple[Floats, Floats]:
        wide, (low, high) = self.problem.per_place([d.wide for d in self.problem.domains]), self.problem.ends
        return np.where(wide, low, -np.inf), np.where(wide, high, np.inf)

    @cached_property
    def _exact(self) -> Exact | None:
        problem = self.problem
        if problem.width > _MOST_TERMS or problem.routes:
            return None
        rows = [problem.rows[rule] for rule in (*problem.rules, *problem.watched)]
        forms = [f for some in rows for f in (some.forms, *(u for gates in some.gates for u in gates.inputs))]
        if sum(some.matrix.nnz for some in forms) > _MOST_TERMS:
            return None
        steps: dict[Sort, Step] = {Sort.REAL: 0, Sort.TIME: SECOND, Sort.MOMENT: SECOND / 24}
        lines = zip(problem.layout.decisions, problem.layout.spans.values(), strict=True)
        exact = Exact(
            [steps.get(d.sort, 1) for d, at in lines for _ in range(at.start, at.stop)], *self._declared
        )
        for rule in self.hard:
            exact.require(exact.holds(problem.rows[rule]))
        for place, value in self.pins:
            exact.require(within(exact.decisions[place], value, value))
        return exact

    def _nothing_below(self, cost: float, gap: float, level: Sequence[str]) -> bool:
        if not (exact := self._exact):
            return False
        parts = [f"(* {number(r.weight)} {exact.amount(self.problem.rows[r], r.force)})" for r in self.soft]
        return self._refutes(f"(< {total(parts)} (- {number(cost)} {number(gap)}))", *level)

    def _refutes(self, *conditions: str) -> bool:
        return bool(self._exact and isinstance(self._exact.solve(self.limit, *conditions), Impossible))
