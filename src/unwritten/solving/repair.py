"""The fewest changes that make an example valid."""

import math
from collections.abc import Sequence

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Decision
from unwritten.solving.counting import shortage
from unwritten.solving.distance import changes, drift
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Linear
from unwritten.solving.outcomes import Found, Impossible, Outcome
from unwritten.solving.problem import Pin, Problem
from unwritten.solving.proof import decided
from unwritten.solving.rerouting import is_large, rerouted


def _mendable(problem: Problem, values: Floats, declared: Sequence[Decision]) -> Problem:
    """The problem in which any of these values may stay, but none may become an undeclared category."""
    problem = problem.copy()
    formula = problem.formula
    for decision, span in zip(declared, problem.instance.spans.values(), strict=True):
        for place in range(span.start, span.stop) if decision.categories else ():
            term, now = Linear([int(problem.decisions[place])], [1]), values[place]
            changed = [] if math.isnan(now) else [~formula.within(term, now, now)]
            formula.require(term, 0, len(decision.categories) - 1, changed)
    return problem


def mended(
    grounded: Grounded,
    values: Floats,
    declared: Sequence[Decision],
    pins: Sequence[Pin],
    limit: Limit,
    seed: int,
) -> tuple[Grounded, Outcome]:
    """Like `nearest`, but with no claim that holds only within the solver's domains. See `decided`."""
    if is_large(grounded) and shortage(grounded, pins, limit):
        return grounded, Impossible()
    start = None
    if grounded.routes:
        start, is_valid = rerouted(
            grounded, values, pins, limit.part(3 / 4 if is_large(grounded) else 1 / 3), seed
        )
        if is_valid and is_large(grounded):
            return grounded, Found(start, (bool((abs(start - values) > 0).sum() <= 1), not grounded.soft))

    def attempt(problem: Problem) -> Outcome:
        return nearest(_mendable(problem, values, declared), values, pins, limit, seed, start)

    problem, outcome = decided(Problem.of(grounded, values), attempt, limit, pins=pins, near=values)
    return _mendable(problem, values, declared), outcome


def nearest(
    problem: Problem,
    values: Floats,
    pins: Sequence[Pin],
    limit: Limit,
    seed: int,
    start: Floats | None = None,
) -> Outcome:
    """Fewest changes; then the lowest cost; then the least drift in numbers. Unknown cells are free."""
    problem = problem.copy()
    middles = np.concatenate(
        [
            np.full(span.stop - span.start, sum(decision.bounds or (0, 0)) / 2)
            for decision, span in zip(
                problem.instance.decisions, problem.instance.spans.values(), strict=True
            )
        ]
    )
    costs = [changes(problem, values), problem.cost]
    ties = drift(problem, np.where(np.isnan(values), middles, values))
    return problem.solve(limit, seed, costs=costs, ties=ties, pins=pins, near=values, start=start)
