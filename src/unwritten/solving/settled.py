"""The decisions that no plan is free to take: those of the past, and those of people who are away."""

from typing import NamedTuple

import numpy as np

from unwritten.data.instance import Instance, Kind
from unwritten.ground.rows import Ints
from unwritten.rules.english.words import is_time
from unwritten.rules.syntax import Decision


class Pin(NamedTuple):
    """A decision that is settled."""

    place: int  # in an example's values
    value: float


def history(instance: Instance) -> list[Pin]:
    past = instance.past
    if past is None:
        return []
    return [Pin(place, float(past[place])) for place in np.flatnonzero(~np.isnan(past)).tolist()]


def absences(instance: Instance) -> list[Pin]:
    """Nothing is true of a person on a day away, unless that is already history."""
    away, decision = instance.relations.get("away"), instance.decisions[0]
    sets = [dimension.set for dimension in decision.dimensions]
    if not away or not away.rows or any(sets.count(key.set) != 1 for key in away.keys):
        return []
    absent = np.zeros(instance.shape(decision), bool)
    axes = [sets.index(key.set) for key in away.keys]
    np.moveaxis(absent, axes, range(len(axes)))[tuple(np.transpose(away.rows))] = True
    past = {pin.place for pin in history(instance)}
    return [Pin(place, 0.0) for place in np.flatnonzero(absent).tolist() if place not in past]


def calendar(instance: Instance) -> str | None:
    """The set along which time passes, if there is one: the days, or else the weeks or rounds."""
    sets = {dimension.set: instance.sets[dimension.set] for dimension in instance.decisions[0].dimensions}
    ranks = {
        name: (objects.history > 0, objects.kind is Kind.DATE, is_time(name), len(objects))
        for name, objects in sets.items()
    }
    return max((name for name in ranks if any(ranks[name][:-1])), key=ranks.__getitem__, default=None)


def days_of(instance: Instance, days: str) -> Ints:
    """For each decision, the position of its object in the set `days`. It is past the end if it has none."""

    def of(decision: Decision) -> Ints:
        sets, shape = [dimension.set for dimension in decision.dimensions], instance.shape(decision)
        return (
            np.indices(shape)[sets.index(days)] if days in sets else np.full(shape, len(instance.sets[days]))
        )

    return np.concatenate([of(decision).ravel() for decision in instance.decisions])
