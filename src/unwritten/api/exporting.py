"""`export`."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Unpack

import numpy as np

from unwritten.api.checking import unchecked
from unwritten.api.data import Data, Reading, read
from unwritten.api.effort import effort_of, time_limited
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import kept, one_example, pins_of
from unwritten.errors import InputError
from unwritten.exporting.flat.dimacs import dimacs
from unwritten.exporting.flat.lp import lp
from unwritten.exporting.lifted.cpmpy import cpmpy
from unwritten.exporting.lifted.minizinc import minizinc
from unwritten.exporting.task import Task
from unwritten.io.files import write_atomically
from unwritten.rules.syntax import Force
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible, Unknown
from unwritten.solving.problem import Problem
from unwritten.solving.rerouting import is_large, routed
from unwritten.solving.settled import Pin, absences, history

Format = Literal["minizinc", "cpmpy", "lp", "dimacs", "wcnf"]

_WRITERS: dict[Format, Callable[[Task], str]] = {
    "minizinc": minizinc,
    "cpmpy": cpmpy,
    "lp": lp,
    "dimacs": dimacs,
    "wcnf": partial(dimacs, weighted=True),
}
# The solver's work on a solution to start from, in deterministic seconds: to find it, and to better it.
_WORK, _PATIENCE = 20.0, 2.0
_FEW_DECISIONS = 50_000  # a year's roster for 40 people, which grounds within a second
_MOST_DECISIONS = 5_000_000  # a few rules on so many take 1 GB to ground


@dataclass(frozen=True)
class Exported:
    """A model for another solver. `notes` say how the data were understood, and what was left out."""

    text: str
    notes: tuple[str, ...] = ()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole, or not at all."""
        write_atomically(path, self.text)

    def __str__(self) -> str:
        return self.text


@time_limited
def export(
    rules: RulesSource,
    data: Data,
    *,
    to: Format,
    example: str | int | None = None,
    pin: Data | None = None,
    forbid: Data | None = None,
    afresh: bool = False,
    warm_start: bool = True,
    time_limit: float | None = None,
    **reading: Unpack[Reading],
) -> Exported:
    """The rules, with the data's objects and facts, as a self-contained model.

    History and a grid's absences are kept, and so are its filled-in shifts unless `afresh`.
    `pin` and `forbid` list decisions that must be true, and false. With `warm_start`, a plan's MiniZinc or
    CPMpy model starts its search from a solution.
    """
    if to not in _WRITERS:
        raise InputError(f'there is no format "{to}". Choose one of {", ".join(_WRITERS)}')
    effort, model = effort_of(0, time_limit, 1, None, None), model_of(rules)
    examples = read(data, reading, model)
    chosen = one_example(examples, example, model)
    instance = chosen.instance
    if instance.width > _MOST_DECISIONS:
        cause = f"a model would have {instance.width:,} decisions, and the limit is {_MOST_DECISIONS:,}"
        raise InputError(f"{cause}. Export a part of the plan", chosen.source)
    settled = {
        "past": history(instance),
        "absent": absences(instance),
        "filled-in": kept(chosen, afresh),
        "pinned": pins_of(pin, None, instance, reading),
        "forbidden": pins_of(None, forbid, instance, reading),
    }
    task = Task(instance, model.active, examples.titles, model.file, notes=list(examples.notes))
    if warm_start and to in ("minizinc", "cpmpy") and instance.decisions[0].dimensions:
        limit = Limit(
            work=_WORK,
            patience=_PATIENCE,
            deadline=effort.deadline - effort.seconds_left / 2 if time_limit else math.inf,
        )
        task = _started(task, [one for some in settled.values() for one in some], limit)
    if instance.width <= _FEW_DECISIONS:  # with every decision open, any case may need a fact
        chosen = replace(chosen, values=np.full(instance.width, np.nan))
    task.notes.extend(unchecked(model, [chosen]))
    for word, some in settled.items():
        task = task.settling(some, word)
    if to == "dimacs" and any(rule.force is not Force.MUST for rule in task.rules):
        task.notes.append("CNF has no costs, so the preferences are left out. A .wcnf file keeps them.")
    return Exported(_WRITERS[to](task), tuple(task.notes))


def _started(task: Task, pins: Sequence[Pin], limit: Limit) -> Task:
    """With a solution to start from, if one is found soon. By itself, Gecode seldom finds a roster."""
    grounded = Grounded(task.instance, task.rules)
    values, is_valid = routed(grounded, pins, limit, 0) if grounded.routes else (None, False)
    if is_valid:
        return replace(task, start=values)
    outcome = Unknown() if is_large(grounded) else Problem.of(grounded).solve(limit, pins=pins)
    if isinstance(outcome, Found):
        return replace(task, start=outcome.values)
    is_hopeless = isinstance(outcome, Impossible)
    task.notes.append(
        "The rules have no solution here. `unwritten solve` says why."
        if is_hopeless
        else "No solution was found to start from, so the model's search may take long."
    )
    return task
