"""`export`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, Unpack

from unwritten.api.data import Data, Reading, read
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import one_example, pins_of
from unwritten.errors import InputError
from unwritten.exporting.flat.dimacs import dimacs
from unwritten.exporting.flat.lp import lp
from unwritten.exporting.lifted.cpmpy import cpmpy
from unwritten.exporting.lifted.minizinc import minizinc
from unwritten.exporting.task import Task
from unwritten.io.files import write_atomically
from unwritten.rules.syntax import Force

Format = Literal["minizinc", "cpmpy", "lp", "dimacs", "wcnf"]

_WRITERS: dict[Format, Callable[[Task], str]] = {
    "minizinc": minizinc,
    "cpmpy": cpmpy,
    "lp": lp,
    "dimacs": dimacs,
    "wcnf": partial(dimacs, weighted=True),
}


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


def export(
    rules: RulesSource,
    data: Data,
    *,
    to: Format,
    example: str | int | None = None,
    pin: Data | None = None,
    forbid: Data | None = None,
    **reading: Unpack[Reading],
) -> Exported:
    """The rules, with the data's objects and facts, as a self-contained model.

    The data's own decisions are ignored. `pin` and `forbid` list decisions that must be true, and false.
    """
    if to not in _WRITERS:
        raise InputError(f'there is no format "{to}". Choose one of {", ".join(_WRITERS)}')
    model = model_of(rules)
    examples = read(data, reading, model)
    instance = one_example(examples, example, model).instance
    task = Task(instance, model.active, examples.titles, model.file)
    pins = pins_of(pin, forbid, instance, reading)
    for value in (True, False):
        task = task.settling([place for place, wanted in pins if wanted == value], value)
    notes = list(examples.notes)
    if to == "dimacs" and any(rule.force is not Force.MUST for rule in task.rules):
        notes.append("CNF has no costs, so the preferences are left out. A .wcnf file keeps them.")
    unranged = [d.name for d in instance.decisions if d.name in task.ranges and not d.bounds]
    for name in unranged:
        low, high = task.ranges[name]
        notes.append(f'"{name}" has no range in its "decide" line, so it is given {low:g}..{high:g}.')
    return Exported(_WRITERS[to](task), tuple(notes))
