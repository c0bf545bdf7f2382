"""Run CP-SAT so that results repeat, and so that Ctrl-C is heard."""

import os
from collections import deque
from collections.abc import Collection, Generator, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from ortools.sat.python import cp_model_helper as sat

from unwritten.ground.rows import Ints
from unwritten.solving.formula import Formula, TooLarge
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Impossible, Unknown

Strategy = Mapping[str, object]  # CP-SAT's parameters
_PULSE = 0.2  # seconds


@dataclass(frozen=True, eq=False)
class Assignment:
    """A value for each of a formula's variables. No assignment has an objective below `bound`."""

    values: Ints
    objective: int
    bound: int

    @property
    def optimal(self) -> bool:
        return self.bound >= self.objective


Result = Assignment | Impossible | Unknown


def results(formula: Formula, strategies: Iterable[Strategy], limit: Limit) -> Generator[Result, None, None]:
    """Each strategy's result, in order. Closing the generator stops those that are running ahead.

    Each has one thread, since CP-SAT's own parallel search does not repeat. None has the main thread, which
    must be free for Python to handle a signal.
    """
    waiting = iter(strategies)
    jobs = limit.jobs if limit.jobs > 0 else os.cpu_count() or 1
    solvers: deque[Any] = deque()
    futures: deque[Future[Any]] = deque()
    with ThreadPoolExecutor(jobs) as pool:
        try:
            while True:
                for strategy in islice(waiting, jobs - len(solvers)):
                    solvers.append(_solver(strategy, limit))  # first, since Ctrl-C may come during `submit`
                    futures.append(pool.submit(solvers[-1].solve, formula.proto))
                if not solvers:
                    return
                while wait([futures[0]], _PULSE).not_done:
                    if limit.pulse:
                        limit.pulse()
                yield _result(futures[0].result(), formula)
                solvers.popleft()
                futures.popleft()
        finally:
            _stop(solvers, futures)


def _stop(solvers: Iterable[Any], futures: Collection[Future[Any]]) -> None:
    """A request to stop is lost on a search that has not begun, so it is repeated."""
    while True:
        for solver in solvers:
            solver.stop_search()
        if not wait(futures, 0.01).not_done:
            return


def _solver(strategy: Strategy, limit: Limit) -> Any:
    solver, parameters = sat.SolveWrapper(), sat.SatParameters()
    settings = {
        "num_workers": 1,
        "absolute_gap_limit": 0,  # it is measured in floats, which cannot tell large objectives apart
        "catch_sigint_signal": False,
        # With this step of its presolve, CP-SAT 9.15 loses solutions where weights are large, and then says
        # "optimal" or "infeasible" wrongly.
        "presolve_inclusion_work_limit": 0,
        "max_deterministic_time": limit.work,
        "max_time_in_seconds": limit.seconds_left,
    }
    for name, value in {**settings, **strategy}.items():
        if isinstance(value, tuple):
            getattr(parameters, name).extend(value)
        else:
            setattr(parameters, name, value)
    solver.set_parameters(parameters)
    return solver


def _result(response: Any, formula: Formula) -> Result:
    status = response.status
    if status == sat.MODEL_INVALID:
        if "overflow" in response.solution_info.lower():
            raise TooLarge
        raise RuntimeError(f"CP-SAT refused the model: {response.solution_info}")
    if status == sat.INFEASIBLE:
        return Impossible(tuple(response.sufficient_assumptions_for_infeasibility))
    if status == sat.UNKNOWN:
        return Unknown()
    values = np.array(list(response.solution), np.int64)
    objective = formula.objective.at(values)
    bound = objective if status == sat.OPTIMAL else response.inner_objective_lower_bound
    return Assignment(values, objective, bound)
