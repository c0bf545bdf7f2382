"""`repair`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from unwritten.api.data import Data, Reading, named_examples, read, require_solutions
from unwritten.api.effort import Progress, effort_of, time_limited
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import Solution, Solved, Status, explained, pins_of, solutions_of
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.rules.syntax import Force, Model
from unwritten.solving.limit import Limit
from unwritten.solving.moves import changes_english
from unwritten.solving.outcomes import Found, Impossible, Unknown
from unwritten.solving.problem import Pin, Problem
from unwritten.solving.repair import mended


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


@time_limited
def repair(
    rules: RulesSource,
    data: Data,
    *,
    example: str | int | None = None,
    pin: Data | None = None,
    forbid: Data | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Repaired:
    """Make each example valid with the fewest changed decisions and, among those, at the lowest cost.

    `pin` and `forbid` list decisions that must be true, and false, in every example.
    """
    effort = effort_of(seed, time_limit, jobs, None, progress)
    model = model_of(rules)
    examples = read(data, reading, model)
    require_solutions(examples)
    before = named_examples(examples, example)
    pins = {one: pins_of(pin, forbid, one, reading) for one in dict.fromkeys(e.instance for e in before)}
    faulty = [
        at
        for at, (one, is_broken) in enumerate(zip(before, _broken(model, before), strict=True))
        if is_broken or _defies(one, pins[one.instance])
    ]
    after, proofs = before.copy(), {}
    problem = None
    for done, at in enumerate(faulty):
        effort.progress("Repairing", done / len(faulty))
        one, values = before[at], before[at].values.astype(float)
        if problem is None or problem.instance is not one.instance:
            problem = Problem(one.instance, model.active)
        limit = Limit.of(effort)
        own, outcome = mended(
            problem, values, model.decisions, pins[one.instance], limit.shared(len(faulty) - done), seed
        )
        match outcome:
            case Found(new, proven):
                after[at], proofs[at] = replace(one, values=new), proven
            case Impossible():
                effort.progress("There is no repair. Finding out why", 0)
                return Repaired(
                    "impossible", (), explained(own, pins[one.instance], limit, one.id), examples.notes
                )
            case Unknown():
                return Repaired("unknown", notes=examples.notes)
    repairs = tuple(
        _repair(solution, before[at], after[at], proofs.get(at))
        for at, solution in enumerate(solutions_of(model, after))
    )
    status: Status = "optimal" if all(map(all, proofs.values())) else "feasible"
    return Repaired(status, repairs, None, examples.notes, replace(examples, items=tuple(after)))


def _broken(model: Model, examples: Sequence[Example]) -> list[bool]:
    hard = [rule for rule in model.active if rule.force is Force.MUST]
    return [bool(is_broken) for is_broken in amounts(hard, examples).sum(axis=0)]


def _defies(example: Example, pins: Sequence[Pin]) -> bool:
    return any(example.values[place] != value for place, value in pins)


def _repair(solution: Solution, before: Example, after: Example, proven: tuple[bool, ...] | None) -> Repair:
    if proven is None:
        return Repair(**vars(solution), changed=0, changes=(), minimal=True)
    changed = int(((before.values != after.values) & ~np.isnan(before.values)).sum())
    changes = tuple(changes_english(before, after))
    return Repair(**vars(solution), changed=changed, changes=changes, minimal=proven[0])
