"""Whether some rules imply another on one instance."""

from collections.abc import Sequence

from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Force, Rule
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.problem import Problem

__all__ = ["Found", "Impossible", "Unknown", "counterexample"]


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
    problem.formula.clause(problem.bridge(rule).broken())
    return problem.solve(Limit(work), seed, near=near)
