"""`repair`."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Unpack

import numpy as np

from unwritten.api.checking import unchecked
from unwritten.api.conflicts import Conflict, cornered
from unwritten.api.data import Data, Reading, named_examples, read, require_solutions
from unwritten.api.effort import Progress, effort_of, time_limited
from unwritten.api.past import Calendar
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import Solution, Solved, Status, fallback, solutions_of
from unwritten.checking.implied import repeats
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.io.history import renewed
from unwritten.rules.syntax import Force, Model
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.moves import changes_english
from unwritten.solving.outcomes import Found, Impossible, Unknown
from unwritten.solving.repair import mended
from unwritten.solving.settled import Pin, absences, history


@dataclass(frozen=True)
class Repair(Solution):
    """`changed` counts the decisions that differ. If `minimal`, it is proven that fewer will not do."""

    changed: int
    changes: tuple[str, ...]  # in English
    minimal: bool


@dataclass(frozen=True)
class Repaired(Solved):
    """There are solutions only if every example could be made valid."""

    solutions: Sequence[Repair] = ()
    closest: Sequence[Repair] = field(default=(), kw_only=True)


@time_limited
def repair(
    rules: RulesSource,
    data: Data,
    *,
    example: str | int | None = None,
    pin: Data | None = None,
    forbid: Data | None = None,
    from_: object = None,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Repaired:
    """Make each example valid with the fewest changed decisions and, among those, at the lowest cost.

    `pin` and `forbid` list decisions that must be true, and false, in every example. Nothing changes before
    the day `from_`, which by default is the first that `forbid` names.
    """
    effort = effort_of(seed, time_limit, jobs, None, progress)
    model = model_of(rules)
    examples = read(data, reading, model)
    require_solutions(examples)
    before = named_examples(examples, example)
    calendar = Calendar.of(before)
    asked = calendar.pins(pin, forbid, list(dict.fromkeys(one.instance for one in before)), reading)
    starts = calendar.starts(before, from_, asked, reading)
    after, notes, proofs = before.copy(), list(examples.notes), dict[int, tuple[bool, ...]]()
    conflict: Conflict | None = None
    problem = None
    for at, start in enumerate(starts):
        one = replace(after[at], instance=calendar.frozen(after[at], start))
        past = {pin.place for pin in history(one.instance)}
        pins = [
            *(pin for pin in asked[before[at].instance] if pin.place not in past),
            *absences(one.instance),
        ]
        if len(past) == one.instance.width:
            continue
        if one.instance is not after[at].instance:
            notes.append(f"Nothing before {calendar.spelt(one, start)} is changed; --from names another day.")
        if not _is_faulty(model, one, pins):
            continue
        if problem is None or problem.instance is not one.instance:
            problem = Grounded(one.instance, model.active)
        limit = Limit.of(effort, "Repairing", at / len(before), 1 / len(before)).shared(len(before) - at)
        values = one.values.astype(float)
        own, outcome = mended(problem, values, model.decisions, pins, limit, seed)
        match outcome:
            case Found(values, proven):
                proofs[at] = proven
            case Impossible():
                why, best = fallback(own, pins, effort, one.id, near=values)
                conflict, proofs[at] = conflict or why, (False,)
                if best is None:
                    return Repaired("impossible", (), conflict, tuple(notes))
                values = best
            case Unknown(is_cornered):
                status: Status = "impossible" if conflict else "unknown"
                return Repaired(status, (), conflict, (*notes, *[cornered(own)] * is_cornered))
        old, after[at] = after[at], replace(after[at], values=values, clashes=())
        after = [other if i == at else renewed(other, old, after[at]) for i, other in enumerate(after)]
    plans = replace(examples, items=tuple(after))
    notes += unchecked(model, after)
    repairs = tuple(
        _repair(solution, before[at], after[at], proofs.get(at))
        for at, solution in enumerate(solutions_of(model, after, judged=True))
    )
    if conflict:
        return Repaired("impossible", (), conflict, tuple(dict.fromkeys(notes)), plans, closest=repairs)
    if left := sum(len(one.violations) for one in repairs):
        notes.append(f"The days that are past still break a rule in {left:,} of its cases; check names them.")
    status = "optimal" if all(map(all, proofs.values())) else "feasible"
    return Repaired(status, repairs, None, tuple(dict.fromkeys(notes)), plans)


def _is_faulty(model: Model, example: Example, pins: Sequence[Pin]) -> bool:
    if any(example.values[place] != value for place, value in pins) or any(repeats(example)):
        return True
    return bool(amounts([rule for rule in model.active if rule.force is Force.MUST], [example]).any())


def _repair(solution: Solution, before: Example, after: Example, proven: tuple[bool, ...] | None) -> Repair:
    if proven is None:
        return Repair(**vars(solution), changed=0, changes=(), minimal=True)
    if (past := after.instance.past) is not None:  # its history may have been repaired with the month before
        before = replace(before, values=np.where(np.isnan(past), before.values, past))
    changed = int((abs(before.values - after.values) > 0).sum())
    changes = tuple(changes_english(before, after))
    return Repair(**vars(solution), changed=changed, changes=changes, minimal=proven[0])
