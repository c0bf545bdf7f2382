"""A shift that is left short because someone went sick is a slip, and no sign of a range."""

import numpy as np

from unwritten.data.instance import AWAY
from unwritten.evidence.candidate import Demand
from unwritten.evidence.cliffs import shortfall
from unwritten.grammar.groups import Groups
from unwritten.ground.rows import Ints, Mask

# Longer absences are booked, and planned around.
_BRIEF = 3
# Brief absences account for the short shifts if those on other days are fewer than chance by so many bits.
_TELLING = 5.0


def is_excused(demand: Demand, groups: Groups, at: Ints) -> bool:
    """The cases that fall short are on days when someone is briefly away. `at` has each case's group."""
    is_short = demand.values < demand.low
    if not is_short.any() or not groups.axes.isdisjoint(groups.schema.people):
        return False
    is_calm = ~_is_upset(groups)[at]
    elsewhere = np.sum(is_short & is_calm)
    return bool(
        4 * elsewhere <= is_short.sum() and shortfall(elsewhere, is_short.sum() * is_calm.mean()) > _TELLING
    )


def _is_upset(groups: Groups) -> Mask:
    """Per group: someone is briefly away on its day."""
    away = groups.stack.relations.get(AWAY)
    days = [axis for axis in groups.axes if groups.schema.times.get(axis) == 1]
    sets = [key.set for key in away.keys] if away else []
    if not (away and len(days) == 1 and len(sets) == 2 and days[0].set in sets):
        return np.zeros(len(groups), bool)
    columns, place = list(away.columns.values()), sets.index(days[0].set)
    rows = np.array([away.member, columns[1 - place].values, columns[place].values])
    member, person, day = rows[:, np.lexsort(rows[::-1])]
    spell = np.cumsum(
        np.append(True, (np.diff(member) != 0) | (np.diff(person) != 0) | (np.diff(day) != 1))[: len(day)]
    )
    is_brief, examples = np.bincount(spell)[spell] <= _BRIEF, len(groups.stack)
    return np.isin(
        groups.values(days[0].variable) * examples + groups.member, (day * examples + member)[is_brief]
    )
