"""`solve`."""

from dataclasses import replace
from typing import Unpack

from unwritten.api.data import Data, Reading, read
from unwritten.api.effort import Progress, effort_of, time_limited
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import Solved, Status, explained, one_example, pins_of, solutions_of
from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.problem import Problem
from unwritten.solving.variety import outcomes_of


@time_limited
def solve(
    rules: RulesSource,
    data: Data,
    *,
    n: int = 1,
    example: str | int | None = None,
    pin: Data | None = None,
    forbid: Data | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Solved:
    """Make `n` solutions that really differ for the data's objects and facts, best first.

    The data's own decisions are ignored. `pin` and `forbid` list decisions that must be true, and false.
    """
    if n < 1:
        raise InputError(f"-n is the number of solutions, 1 or more, not {n}")
    effort = effort_of(seed, time_limit, jobs, None, progress)
    model = model_of(rules)
    examples = read(data, reading, model)
    chosen = one_example(examples, example, model)
    pins = pins_of(pin, forbid, chosen.instance, reading)
    effort.progress("Solving", 0)
    problem, outcomes = outcomes_of(
        Problem(chosen.instance, model.active), Limit.of(effort, "Solving"), n, seed, pins
    )
    first, last = outcomes[0], outcomes[-1]
    if isinstance(first, Unknown):
        return Solved("unknown", notes=examples.notes)
    if isinstance(first, Impossible):
        effort.progress("There is no solution. Finding out why", 0)
        return Solved("impossible", (), explained(problem, pins, Limit.of(effort), chosen.id), examples.notes)
    made = [Example("", chosen.instance, one.values) for one in outcomes if isinstance(one, Found)]
    ranked = sorted(zip(solutions_of(model, made), made, strict=True), key=lambda pair: pair[0].cost)
    solutions = tuple(replace(solution, example=str(i)) for i, (solution, _) in enumerate(ranked, 1))
    items = tuple(replace(item, id=str(i)) for i, (_, item) in enumerate(ranked, 1))
    status: Status = "optimal" if first.optimal and last != Unknown() else "feasible"
    notes = (*examples.notes, *_shortfall(last, len(made), n))
    return Solved(status, solutions, None, notes, replace(examples, items=items))


def _shortfall(last: Outcome, made: int, wanted: int) -> list[str]:
    match last:
        case Impossible():
            return ["There is only one solution." if made == 1 else f"There are only {made:,} solutions."]
        case Unknown(cornered=True):
            return [f"No more than {made:,} were found in the ranges and steps where values were sought."]
        case Unknown():
            return [f"The time ran out after {made:,} of {wanted:,} solutions."]
    return []
