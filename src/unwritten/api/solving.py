"""`solve`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Unpack

from unwritten.api.checking import unchecked
from unwritten.api.conflicts import cornered
from unwritten.api.data import Data, Reading, read
from unwritten.api.effort import GRACE, Progress, bounded, effort_of, time_limited
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import Solved, Status, fallback, kept, one_example, pins_of, solutions_of
from unwritten.errors import InputError
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown
from unwritten.solving.settled import Pin, absences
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
    afresh: bool = False,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Solved:
    """Make `n` solutions that really differ for the data's objects and facts, best first.

    History and absences are kept, and unless `afresh` so is what a grid has filled in. Any other decisions in
    the data are ignored. `pin` and `forbid` list decisions that must be true, and false. `progress` is called
    several times a second while the solver runs, and may raise an exception to cancel.
    """
    if n < 1:
        raise InputError(f"-n is the number of solutions, 1 or more, not {n}")
    effort = effort_of(seed, time_limit, jobs, None, progress)
    model = model_of(rules)
    examples = read(data, reading, model)
    chosen = one_example(examples, example, model)
    asked = pins_of(pin, forbid, chosen.instance, reading)
    filled, named = kept(chosen, afresh), {one.place for one in asked}
    staying = [one for one in filled if one.place not in named]
    pins = list(dict.fromkeys([*asked, *absences(chosen.instance), *staying]))
    notes = (*examples.notes, *_kept_notes(filled, asked))
    effort.progress("Solving", 0)
    with bounded(None, grace=GRACE / 3):  # there is nothing yet to hand over
        problem = Grounded(chosen.instance, model.active)
    problem, outcomes = outcomes_of(problem, Limit.of(effort, "Solving"), n, seed, pins)
    first, last = outcomes[0], outcomes[-1]
    if isinstance(first, Unknown):
        return Solved("unknown", notes=(*notes, cornered(problem)) if first.cornered else notes)
    if isinstance(first, Impossible):
        conflict, values = fallback(problem, pins, effort, chosen.id, kept=staying)
        if values is None:
            return Solved("impossible", (), conflict, notes)
        best = replace(examples, solved=True, items=(replace(chosen, id="1", values=values, clashes=()),))
        return Solved(
            "impossible", (), conflict, notes, best, closest=solutions_of(model, best.items, judged=True)
        )
    made = [replace(chosen, values=one.values, clashes=()) for one in outcomes if isinstance(one, Found)]
    costs = [solution.cost for solution in solutions_of(model, made)]
    ranked = sorted(range(len(made)), key=costs.__getitem__)
    plans = replace(
        examples, solved=True, items=tuple(replace(made[at], id=str(i)) for i, at in enumerate(ranked, 1))
    )
    status: Status = "optimal" if first.optimal and last != Unknown() else "feasible"
    if first.cornered:
        notes = (*notes, cornered(problem, "No solution costs less", "between those steps or beyond"))
    notes = (*notes, *unchecked(model, plans.items[:1]), *_shortfall(last, len(made), n))
    is_final = first.optimal or first.cornered
    return Solved(status, solutions_of(model, plans.items), None, notes, plans, _is_final=is_final)


def _kept_notes(filled: Sequence[Pin], asked: Sequence[Pin]) -> Iterator[str]:
    overruled = {*filled} & {Pin(place, 1 - value) for place, value in asked}
    if count := sum(one.value == 1 for one in {*filled} - overruled):
        yield f"What was already filled in is kept: {count:,} in all. --afresh plans those cells anew."
    if overruled:
        yield f"--pin and --forbid overrule {len(overruled):,} of the decisions that were filled in."


def _shortfall(last: Outcome, made: int, wanted: int) -> list[str]:
    match last:
        case Impossible():
            return ["There is only one solution." if made == 1 else f"There are only {made:,} solutions."]
        case Unknown(cornered=True):
            return [f"No more than {made:,} were found in the ranges and steps where values were sought."]
        case Unknown():
            return [f"The time ran out after {made:,} of {wanted:,} solutions."]
    return []
