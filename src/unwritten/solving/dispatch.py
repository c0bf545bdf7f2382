"""A first schedule as a dispatcher makes it: whatever can start soonest starts then."""

from contextlib import closing

import numpy as np
from ortools.sat.python import cp_model_helper as sat

from unwritten.ground.rows import Floats
from unwritten.solving.formula import Formula
from unwritten.solving.limit import Limit
from unwritten.solving.search import Result, Strategy, results

_WORK = 2.0  # enough for some thousand tasks, where it seldom has to turn back
_PASSES = 200  # the longest chain of tasks that is followed


def dispatched(formula: Formula, strategy: Strategy, limit: Limit) -> Result:
    """Of the tasks that can start at once, the one with the most work after it goes first."""
    formula, tails = formula.copy(), _tails(formula)
    order = formula.proto.search_strategy.add()
    order.variables.extend(sorted(set(formula.starts), key=lambda start: (-tails[start], start)))
    order.variable_selection_strategy = sat.DecisionStrategyProto.CHOOSE_LOWEST_MIN
    order.domain_reduction_strategy = sat.DecisionStrategyProto.SELECT_MIN_VALUE
    fixed = {"search_branching": sat.SatParameters.FIXED_SEARCH, "stop_after_first_solution": True}
    with closing(results(formula, [{**strategy, **fixed}], limit.at_most(_WORK))) as found:
        return next(found)


def _tails(formula: Formula) -> Floats:
    """For each variable, the longest chain of lags that follows it."""
    tails = np.zeros(len(formula.lows))
    earlier, later, lags = np.array(formula.lags, np.int64).reshape(-1, 3).T
    for _ in range(_PASSES):
        np.maximum.at(tails, earlier, tails[later] + lags)
    return tails
