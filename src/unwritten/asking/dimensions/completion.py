"""What the solver adds to the circuit, which judges each rule alone: whether rules can be kept together."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from ortools.sat.python.cp_model import SatParameters

from unwritten.data.instance import Instance
from unwritten.ground.rows import Ints, Mask
from unwritten.rules.syntax import Rule
from unwritten.solving.formula import TooLarge
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Impossible
from unwritten.solving.portfolio import CLAUSES, COUNTING, LOCAL, search
from unwritten.solving.problem import Problem
from unwritten.solving.search import Assignment

# The solver's work, of which a unit is about three seconds on these models. A person is waiting.
_GLANCE, _SEARCH = 0.01, 0.15
# Solutions are in turn about as full as the rules allow, as empty, and in between.
_POLARITIES = SatParameters.POLARITY_TRUE, SatParameters.POLARITY_FALSE, SatParameters.POLARITY_RANDOM


def is_dead_end(instance: Instance, rules: Sequence[Rule], shown: Ints) -> bool:
    """It is plain that no solution of the rules has these decisions, which are nodes of a circuit."""
    if not rules or (posted := _posted(instance, tuple(rules), None)) is None:
        return False
    problem = posted.copy()
    problem.fix((node % instance.width, float(node < instance.width)) for node in shown.tolist())
    return isinstance(search(problem.formula, Limit(_GLANCE), 0, [COUNTING]), Impossible)


def solution(
    instance: Instance, rules: Sequence[Rule], turn: int, rng: np.random.Generator, broken: Rule | None = None
) -> Mask | None:
    """The values of a solution that keeps the rules, and does not keep `broken`."""
    if (problem := _posted(instance, tuple(rules), broken)) is None:
        return None
    leaning = {**CLAUSES, "initial_polarity": _POLARITIES[turn % len(_POLARITIES)]}
    found = search(problem.formula, Limit(_SEARCH), int(rng.integers(2**31)), [leaning, COUNTING, LOCAL])
    return found.values[problem.decisions] > 0 if isinstance(found, Assignment) else None


@lru_cache(maxsize=4)
def _posted(instance: Instance, rules: tuple[Rule, ...], broken: Rule | None) -> Problem | None:
    try:
        problem = Problem(instance, rules, watched=[broken] if broken else [])
    except TooLarge:
        return None
    if broken:
        problem.formula.clause(problem.bridge(broken).broken())
    return problem
