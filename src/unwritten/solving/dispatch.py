"""A first schedule as a dispatcher makes it: whatever can start soonest starts then."""

import math
from contextlib import closing

import numpy as np
from ortools.sat.python import cp_model_helper as sat

from unwritten.ground.rows import Floats
from unwritten.solving.formula import TRUE, Formula
from unwritten.solving.limit import Limit
from unwritten.solving.search import Assignment, Result, Strategy, results

_WORK = 2.0  # enough for some thousand tasks, where it seldom has to turn back
_PASSES = 200  # the longest chain of tasks that is followed
# How much a task's own length counts against it.
# On random job shops 8 did best, on flow shops 30, on projects 1.
_HASTES = (8, 30, 1, 100)
_MANY = 1_000  # tasks, beyond which only the first of those is tried


def levelled(formula: Formula) -> tuple[Formula, list[int]] | None:
    """Where tasks have a choice of rooms or machines: the choice alone, with its variables.

    Times are left out, and the fullest resource is to have as little to do as it can.
    """
    choices = {max(x, ~x) for one in formula.resources for x, _ in one.lengths} - {TRUE}
    if not choices:
        return None
    relaxed = formula.without(one.constraint for one in formula.resources)
    fullest = relaxed.variable(0, max(one.span for one in formula.resources))
    for one in (one for one in formula.resources if any(x != TRUE for x, _ in one.lengths)):
        relaxed.require(relaxed.total(one.lengths), 0, one.span)
        relaxed.require(relaxed.total([*one.lengths, (fullest, -1)]), -math.inf, 0)
    relaxed.starts = ()
    relaxed.minimise([(fullest, 1)])
    return relaxed, sorted(choices)


def dispatched(formula: Formula, strategy: Strategy, limit: Limit) -> Result:
    """Of the tasks that can start at once, a short one with much work after it goes first."""
    (own, tails), starts = _chains(formula), np.unique(formula.starts)
    schedules: list[Assignment] = []
    for haste in _HASTES[: 1 if len(starts) > _MANY or not own.any() else None]:
        order = starts[np.argsort((haste * own - tails)[starts], kind="stable")]
        found = _in_order(formula, order.tolist(), strategy, limit)
        if not isinstance(found, Assignment):
            break
        schedules.append(found)
    return min(schedules, key=lambda one: (one.objective, one.values[starts].max()), default=found)


def _in_order(formula: Formula, starts: list[int], strategy: Strategy, limit: Limit) -> Result:
    formula = formula.copy()
    order = formula.proto.search_strategy.add()
    order.variables.extend(starts)
    order.variable_selection_strategy = sat.DecisionStrategyProto.CHOOSE_LOWEST_MIN
    order.domain_reduction_strategy = sat.DecisionStrategyProto.SELECT_MIN_VALUE
    fixed = {"search_branching": sat.SatParameters.FIXED_SEARCH, "stop_after_first_solution": True}
    with closing(results(formula, [{**strategy, **fixed}], limit.at_most(_WORK))) as found:
        return next(found)


def _chains(formula: Formula) -> tuple[Floats, Floats]:
    """For each variable: the longest lag that follows it, and the longest chain of lags."""
    own, tails = np.zeros((2, len(formula.lows)))
    earlier, later, lags = np.array(formula.lags, np.int64).reshape(-1, 3).T
    np.maximum.at(own, earlier, lags)
    for _ in range(_PASSES):
        np.maximum.at(tails, earlier, tails[later] + lags)
    return own, tails
