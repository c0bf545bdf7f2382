"""An example as a grid: people down, days across, and codes in the cells."""

from typing import NamedTuple

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.io.cells import Row, spell
from unwritten.rules.english.words import is_time
from unwritten.rules.names import normal
from unwritten.rules.syntax import Decision


class Axes(NamedTuple):
    """Which of three dimensions goes where."""

    down: int
    across: int
    inside: int


def axes(decision: Decision) -> Axes:
    """In the order of the dimensions, except that a time goes across, a shift inside and a person down."""
    names = [normal(dimension.name).replace("_", " ") for dimension in decision.dimensions]
    free = [i for i in (1, 0, 2) if names[i] not in ("shift", "person")]
    across = next((i for i in free if is_time(names[i])), free[0])
    others = (i for i in range(3) if i != across)
    down, inside = sorted(others, key=lambda i: (names[i] == "shift") - (names[i] == "person"))
    return Axes(down, across, inside)


def code_set(decision: Decision) -> str | None:
    """The set whose objects are codes, such as shifts: that of a grid's cells, or else the last."""
    dimensions = decision.dimensions
    return dimensions[axes(decision).inside if len(dimensions) == 3 else -1].set if dimensions else None


def grid(example: Example, corner: str) -> list[Row]:
    """A header, then a row for each person. The example's decision must have three dimensions."""
    decision = example.instance.decisions[0]
    order = axes(decision)
    people, days, codes = (example.instance.sets[decision.dimensions[i].set].labels for i in order)
    rows: list[Row] = [[corner, *days]]
    for person, chosen in zip(people, example.tensor(decision).transpose(order), strict=True):
        rows.append([person, *(_cell([codes[i] for i in np.flatnonzero(day)]) for day in chosen)])
    return rows


def _cell(codes: list[Value]) -> Value | None:
    if len(codes) <= 1:
        return next(iter(codes), None)
    # Without the space, the codes 1 and 2 would look like the number 1,2.
    return ("," if all(isinstance(code, str) for code in codes) else ", ").join(map(spell, codes))
