"""Where no plan keeps every rule: the one that comes closest."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unwritten.ground.rows import Floats, Ints, Rows
from unwritten.rules.syntax import Rule
from unwritten.solving.distance import changes
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Linear
from unwritten.solving.outcomes import Found, Outcome, Unknown
from unwritten.solving.problem import Pin, Problem
from unwritten.solving.rerouting import is_large, rerouted, routed

# The price of each step beyond a bound. A gap in a plan can be filled from outside, so it is the least harm.
# Last comes what may be out of the question: two shifts at once, or one on a day that is ruled out.
_GAP, _EXCESS, _CLASH = 2, 3, 7


def closest(
    problem: Problem, pins: Sequence[Pin], limit: Limit, seed: int, near: Floats | None = None
) -> Outcome:
    """The fewest and smallest breaches; then the fewest changes from `near`; then the lowest cost."""
    if is_large(problem):  # the routing library leaves out the stops that do not fit
        brief = replace(limit, patience=limit.patience / 8)
        values = (
            routed(problem, pins, brief, seed) if near is None else rerouted(problem, near, pins, brief, seed)
        )[0]
        return Unknown() if values is None else Found(values, (False,))
    eased = problem.only(problem.soft)
    breaches = [part for rule in problem.hard for part in _eased(eased, rule)]
    costs = [breaches, *([] if near is None else [changes(eased, near)]), eased.cost]
    limit = replace(limit, patience=limit.patience / 2).at_most(2 * limit.patience)
    return eased.solve(limit, seed, costs=costs, pins=pins, near=near)


def _eased(problem: Problem, rule: Rule) -> Iterator[tuple[int, float]]:
    """Post the rule with room to be broken, and yield the cost of using that room."""
    formula, in_one_cell = problem.formula, _in_one_cell(problem, problem.rows[rule])
    for row, (_, term, low, high) in enumerate(problem.bridge(rule).bounded()):
        if any(formula.highs[variable] - formula.lows[variable] > 1 for variable in term.variables):
            formula.require_roughly(term, low, high, [~(broken := formula.variable())])
            yield broken, _EXCESS
            continue
        (least, most), (fewest, greatest) = formula.span(term), term.whole_bounds(low, high)
        # A step is the most that one decision adds, so that ten hours too many weigh as one shift does.
        step = max(map(abs, term.weights), default=1)
        for sign, bound, beyond in ((1, greatest, most - greatest), (-1, -fewest, fewest - least)):
            if beyond > 0:
                steps = formula.variable(0, math.ceil(beyond / step))
                weights = [*(sign * weight for weight in term.weights), -step]
                formula.require(Linear([*term.variables, steps], weights), -math.inf, bound)
                yield steps, _GAP if bound < 0 else _CLASH if in_one_cell[row] else _EXCESS


def _in_one_cell(problem: Problem, rows: Rows) -> Ints:
    """For each row, whether its decisions differ in nothing but their last object, such as the shift."""
    size = problem.instance.shape(problem.instance.decisions[0])[-1]
    matrix = rows.forms.matrix.tocoo()
    first, last = np.full(len(rows.low), rows.width), np.zeros(len(rows.low), np.int64)
    np.minimum.at(first, matrix.row, matrix.col)
    np.maximum.at(last, matrix.row, matrix.col)
    return np.where(last < rows.width, first // size == last // size, False)
