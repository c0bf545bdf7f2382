"""How far a problem's values are from given ones. Unknown values are no distance from anything."""

import math

from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Sort
from unwritten.solving.bridge import Cost
from unwritten.solving.linear import Linear
from unwritten.solving.problem import Problem

_NUMBERS = (Sort.INTEGER, Sort.REAL, Sort.TIME, Sort.DATE, Sort.MOMENT)


def changes(problem: Problem, values: Floats, gap: float = 0.0) -> Cost:
    """How many decisions differ. A number must be off by at least `gap` times its range."""
    formula = problem.formula
    numbers = set(problem.decisions[problem.of_sort(*_NUMBERS)].tolist())
    literals = []
    for variable, value in problem.in_units(values).items():
        low, high = formula.lows[variable], formula.highs[variable]
        if (low, high) == (0, 1) and value in (0, 1):
            literals.append(~variable if value else variable)
        else:
            give = max(math.ceil(gap * (high - low)) - 1, 0) if variable in numbers else 0
            literals.append(~formula.within(Linear([variable], [1]), value - give, value + give))
    return [(literal, 1.0) for literal in literals]


def drift(problem: Problem, values: Floats) -> Cost:
    """How far the numbers are off, each roughly as a share of its range."""
    formula = problem.formula
    numbers = set(problem.decisions[problem.of_sort(*_NUMBERS)].tolist())
    cost = []
    for variable, value in problem.in_units(values).items():
        if variable in numbers:
            above, below = Linear([variable], [1], 1, -value), Linear([variable], [-1], 1, value)
            span = max(formula.highs[variable] - formula.lows[variable], 1)
            cost.append((formula.maximum(above, below), 10.0 ** -round(math.log10(span))))
    return cost


def sparing(problem: Problem) -> Cost:
    """Times as early, and amounts as small, as they can be. Left alone, the solver would scatter them."""
    instance, position = problem.instance, problem.routes and problem.routes.order.position
    lines = [line for line in instance.decided if line.sort is not Sort.CATEGORY and line != position]
    numbers = [int(variable) for line in lines for variable in problem.decisions[instance.spans[line.name]]]
    formula = problem.formula
    sizes = [(Linear([v], [1]), Linear([v], [-1])) if formula.lows[v] < 0 else None for v in numbers]
    return [
        (formula.maximum(*size), 1.0) if size else (variable, float(1 / formula.units.get(variable, 1)))
        for variable, size in zip(numbers, sizes, strict=True)
    ]
