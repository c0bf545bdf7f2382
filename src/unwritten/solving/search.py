"""Run CP-SAT so that results repeat, and so that Ctrl-C is heard."""

import math
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from unwritten.ground.rows import Ints
from unwritten.solving.formula import Formula, TooLarge
from unwritten.solving.outcomes import Impossible, Unknown

Strategy = Mapping[str, object]  # CP-SAT's parameters

# Probing and the search for symmetries cost more than they save on easy models, which most are.
_LIGHT = {"cp_model_probing_level": 0, "symmetry_level": 0, "max_presolve_iterations": 1}
QUICK: Strategy = {**_LIGHT, "linearization_level": 0}
# The linear relaxation proves what takes counting, such as that nine shifts do not fit eight nurses.
COUNTING: Strategy = {**_LIGHT, "linearization_level": 2, "add_lp_constraints_lazily": False}


@dataclass(frozen=True)
class Limit:
    """`work` is CP-SAT's deterministic time, roughly seconds. `deadline` is on `time.monotonic`'s clock."""

    work: float = math.inf
    deadline: float = math.inf

    @property
    def passed(self) -> bool:
        return self.work <= 0 or time.monotonic() >= self.deadline


@dataclass(frozen=True, eq=False)
class Assignment:
    """A value for each of a formula's variables. No assignment has an objective below `bound`."""

    values: Ints
    objective: int
    bound: int


def run(
    formula: Formula, strategy: Strategy, limit: Limit, seed: int, assume: Sequence[int] = ()
) -> tuple[Assignment | Impossible | Unknown, float]:
    """One search on one thread, and the work that it took."""
    if limit.passed:
        return Unknown(), 0.0
    solver = cp_model.CpSolver()
    settings = {"num_workers": 1, "random_seed": seed % 2**31, "catch_sigint_signal": False, **strategy}
    settings |= {"max_deterministic_time": limit.work}
    settings |= {"max_time_in_seconds": max(limit.deadline - time.monotonic(), 0)}
    for name, value in settings.items():
        setattr(solver.parameters, name, value)
    formula.proto.assumptions.clear()
    formula.proto.assumptions.extend(assume)
    status = _interruptibly(solver, cp_model.CpModel(formula.proto))
    response = solver.response_proto
    if status == cp_model.MODEL_INVALID:
        if "overflow" in response.solution_info.lower():
            raise TooLarge
        raise RuntimeError(f"CP-SAT refused the model: {response.solution_info}")
    if status == cp_model.INFEASIBLE:
        return Impossible(
            tuple(response.sufficient_assumptions_for_infeasibility)
        ), response.deterministic_time
    if status == cp_model.UNKNOWN:
        return Unknown(), response.deterministic_time
    values = np.array(list(response.solution), np.int64)
    objective = objective_at(formula, values)
    bound = objective if status == cp_model.OPTIMAL else min(response.inner_objective_lower_bound, objective)
    return Assignment(values, objective, bound), response.deterministic_time


def objective_at(formula: Formula, values: Ints) -> int:
    if not formula.proto.has_objective():
        return 0
    objective = formula.proto.objective
    return int(values[list(objective.vars)] @ np.array(list(objective.coeffs), np.int64))


def _interruptibly(solver: Any, model: Any) -> Any:
    """Python handles signals only on the main thread, so that one must stay out of the solver."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(solver.solve, model)
        try:
            return future.result()
        finally:
            while not future.done():  # a request to stop is lost if the search has not begun
                solver.stop_search()
                time.sleep(0.01)
