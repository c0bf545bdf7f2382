"""Small changes to decided values: steps, transfers and exchanges; for positions, removing and inserting."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats, Ints

_STEPS = (0.01, 0.03, 0.1, 0.3)  # of the values' spread
_BELOW_ZERO = 0.2  # of the changes that make a value negative, only this share are made
_ROUND_TRIPS = 0.5  # of the transfers are tried with one that goes back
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
            spread = float(own.std())
            for plan in changed[turn :: len(movables)]:
                row = int(random.choice(rows))
                grouping = random.choice(movable.groupings) if movable.sequence is None else movable.sequence
                mates = rows[grouping[rows] == grouping[row]]
                if movable.sequence is not None:
                    _reorder(plan, movable, mates, row, random)
                    continue
                moves = _moves(plan, movable, own, spread, (row, int(random.choice(mates))), random)
                if movable.is_amount and len(moves) == 2 and random.random() < _ROUND_TRIPS:
                    moves |= _returned(moves, movable, rows, grouping, random)
                is_signed = own.min() < 0 or all(
                    plan[movable.slots[at]] + by >= 0 for at, by in moves.items()
                )
                if is_signed or random.random() < _BELOW_ZERO:
                    for slots in (
                        movable.slots,
                        *random.choice([(), movable.companions, movable.companions]),
                    ):
                        plan[slots[list(moves)]] += list(moves.values())
    return Plans(changed)


def _moves(
    plan: Floats, movable: Movable, own: Floats, spread: float, pair: tuple[int, int], random: Random
) -> dict[int, float]:
    """By row: how much is added."""
    (row, other), (here, there) = pair, plan[movable.slots[list(pair)]].tolist()
    grains = random.choice(_STEPS) * (spread or abs(here)) * abs(random.gauss(0, 1)) / movable.grain
    step, drawn = movable.grain * max(1, round(grains)), float(random.choice(own))
    # Large moves stay among the example's own values, or else any loose bound would pass for a limit.
    choices = [{row: step}, {row: -step}, {row: drawn - here}]
    if row != other:
        part = random.choice([here, here + step, min(here, drawn)]) if movable.is_amount else step
        choices += [{row: -by, other: by} for by in (here - there, step, part)]
    may_sink = here <= 4 * spread or movable.is_amount
    return random.choice(
        [*choices, {row: -here - step}] if may_sink and random.random() < _BELOW_ZERO else choices
    )


def _returned(
    moves: dict[int, float], movable: Movable, rows: Ints, within: Ints, random: Random
) -> dict[int, float]:
    """The opposite transfer in another group, so that the totals of a table's rows and columns both stay."""
    across, (row, other) = random.choice(movable.groupings), moves
    one = int(random.choice(rows[across[rows] == across[row]]))
    fourth = rows[(within[rows] == within[one]) & (across[rows] == across[other])]
    is_square = len(fourth) and len({row, other, one, int(fourth[0])}) == 4
    return {one: -moves[row], int(fourth[0]): -moves[other]} if is_square else {}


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
