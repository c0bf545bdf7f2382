"""Whether some rules imply another on one instance."""

from collections.abc import Sequence

from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Force, Rule
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.problem import Problem
from unwritten.solving.proof import decided

__all__ = ["Found", "Impossible", "Unknown", "breaking", "counterexample"]


def counterexample(
    rules: Sequence[Rule],
    rule: Rule,
    instance: Instance,
    *,
    near: Floats | None = None,
    work: float,
    seed: int = 0,
) -> Outcome:
    """Values that keep the hard `rules` and break `rule`. If that is impossible, they imply it.

    `work` is CP-SAT's deterministic time, so the outcome repeats. `near`, a valid example, is a hint.
    Declared ranges are not rules, so the search goes beyond them.
    """
    hard = [other for other in rules if other.force is Force.MUST]
    problem = Problem(instance, hard, watched=[rule], cover=near, ranged=False)
    return breaking(problem, rule, Limit(work), seed, near)[1]


def breaking(
    problem: Problem, rule: Rule, limit: Limit, seed: int, near: Floats | None = None
) -> tuple[Problem, Outcome]:
    """The problem with the demand that its watched `rule` be broken, and the outcome."""

    def demanding(problem: Problem) -> Problem:
        problem = problem.copy()
        problem.formula.clause(problem.bridge(rule).broken())
        return problem

    problem, found = decided(
        problem, lambda p: demanding(p).solve(limit, seed, near=near), limit, breaking=rule
    )
    return demanding(problem), found
