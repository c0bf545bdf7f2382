"""Decided values, such as a start or an amount, row by row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Instance, value_of
from unwritten.ground.rows import Ints
from unwritten.reporting.axes import readable
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Decision, Sort


def value_places(instance: Instance, decision: Decision, rows: Ints) -> Ints:
    """Where in an example's values each row, a true decision of the first line, has this line's value."""
    first = instance.decisions[0]
    if not len(rows) or not decision.dimensions:
        return np.full(len(rows), instance.spans[decision.name].start)
    index = np.unravel_index(rows, instance.shape(first))
    own = np.ravel_multi_index([index[axis] for axis in instance.axes(decision)], instance.shape(decision))
    return np.asarray(instance.spans[decision.name].start + own)


def true_rows(instance: Instance, values: NDArray[Any]) -> Ints:
    """The decisions that write something in a picture."""
    first = instance.decisions[0]
    if not first.dimensions:
        return np.flatnonzero(~np.isnan(values))
    own = values[instance.spans[first.name]]
    return np.flatnonzero(own > 0 if first.sort is Sort.BOOLEAN else ~np.isnan(own))


def marked_rows(instance: Instance, values: NDArray[Any], marked: Ints) -> Ints:
    """Marks on the first line alone. A mark on a value falls on the rows that carry it."""
    first, *others = instance.decisions
    if not first.dimensions or not others:
        return marked
    own, rows = marked[marked < instance.spans[first.name].stop], true_rows(instance, values)
    carrying = rows[np.any([np.isin(value_places(instance, d, rows), marked) for d in others], axis=0)]
    return np.union1d(own, carrying)


def value_text(decision: Decision, value: float) -> str:
    if np.isnan(value):
        return "?"
    match decision.sort:
        case Sort.BOOLEAN:
            return spelt(bool(value))
        case Sort.CATEGORY:
            return decision.categories[int(value)]
    return readable(value_of(float(value), decision.sort) or 0)
