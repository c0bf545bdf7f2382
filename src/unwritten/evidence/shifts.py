"""Small changes to decided values: steps, transfers and exchanges; for positions, removing and inserting."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats, Ints

_STEPS = (0.01, 0.03, 0.1, 0.3)  # of the values' spread
_BELOW_ZERO = 0.2  # of the changes that make a value negative, only this share are made
_LONGEST_TURN = 12  # positions that are reversed together


@dataclass(frozen=True, eq=False)
class Plans:
    """(plans, slots): versions of all the examples' values. The last slot is NaN, for a key with no row."""

    values: Floats
    memo: dict[Hashable, Any] = field(default_factory=dict)  # sortings that several quantities share

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, eq=False)
class Movable:
    """One decided value. Each array has an entry per row."""

    slots: Ints
    member: Ints  # the row's example
    groupings: Sequence[Ints]  # rows of one group are likelier to trade
    grain: float  # the least step
    is_amount: bool  # one row may take all of another's
    sequence: Ints | None = None  # for a position: the group within which it counts 1, 2, 3
    companions: Sequence[Ints] = ()  # the slots of values that go with it, as an end goes with its start


def shifted(values: Floats, movables: Sequence[Movable], plans: int, seed: int) -> Plans:
    """Each plan has one change in each example. The plans take the decided values in turn."""
    random, changed = Random(seed), np.tile(values, (plans, 1))
    for turn, movable in enumerate(movables):
        for member in np.unique(movable.member).tolist():
            rows = np.flatnonzero(movable.member == member)
            own = values[movable.slots[rows]]
            for plan in changed[turn :: len(movables)]:
                row = int(random.choice(rows))
                if movable.sequence is not None:
                    _reorder(
                        plan, movable, rows[movable.sequence[rows] == movable.sequence[row]], row, random
                    )
                else:
                    grouping = random.choice(movable.groupings)
                    _move(
                        plan,
                        movable,
                        own,
                        row,
                        int(random.choice(rows[grouping[rows] == grouping[row]])),
                        random,
                    )
    return Plans(changed)


def _move(plan: Floats, movable: Movable, own: Floats, row: int, other: int, random: Random) -> None:
    here, there = plan[movable.slots[row]], plan[movable.slots[other]]
    grains = random.choice(_STEPS) * (own.std() or abs(here)) * abs(random.gauss(0, 1)) / movable.grain
    step = movable.grain * max(1, round(grains))
    drawn = random.choice(own)
    # Large moves stay among the example's own values, or else any loose bound would pass for a limit.
    choices = [{row: step}, {row: -step}, {row: drawn - here}]
    if row != other:
        part = random.choice([here, min(here, drawn)]) if movable.is_amount else step
        choices += [{row: -by, other: by} for by in (here - there, step, part)]
    moves = random.choice(choices)
    is_signed = own.min() < 0 or all(plan[movable.slots[at]] + by >= 0 for at, by in moves.items())
    if is_signed or random.random() < _BELOW_ZERO:
        for slots in (movable.slots, *random.choice([(), movable.companions, movable.companions])):
            for at, by in moves.items():
                plan[slots[at]] += by


def _reorder(plan: Floats, movable: Movable, rows: Ints, row: int, random: Random) -> None:
    order = rows[np.argsort(plan[movable.slots[rows]])].tolist()
    new, at = list(order), order.index(row)
    near = min(max(at + random.choice([-2, -1, 1, 2]), 0), len(order) - 1)
    to = random.choice([near, random.randrange(len(order))])
    first, last = sorted((at, to))
    match random.randrange(3):
        case 0:
            new[at], new[to] = new[to], new[at]
        case 1 if last - first < _LONGEST_TURN:
            new[first : last + 1] = reversed(new[first : last + 1])
        case _:
            new.insert(to, new.pop(at))
    for slots in (movable.slots, *movable.companions):
        plan[slots[new]] = plan[slots[order]]
