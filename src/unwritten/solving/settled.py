"""The decisions that no plan is free to take: those of the past, and those of people who are away."""

from typing import NamedTuple

import numpy as np

from unwritten.data.instance import Instance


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
