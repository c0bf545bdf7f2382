"""Between an example's values and the decisions that a question lists."""

import json
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.asking.questions import Pick, Picks
from unwritten.data.constants import constant
from unwritten.data.instance import Instance, Value
from unwritten.errors import InputError, did_you_mean
from unwritten.rules.names import normal
from unwritten.rules.syntax import Decision, Sort


def is_table(instance: Instance) -> bool:
    return not any(decision.dimensions for decision in instance.decisions)


def picks_at(instance: Instance, places: Iterable[int]) -> Picks:
    """The decisions at these positions of an example's values. Not for a table."""
    (decision,) = instance.decisions
    labels = [instance.sets[dimension.set].labels for dimension in decision.dimensions]
    indices = np.transpose(np.unravel_index(np.fromiter(places, np.int64), instance.shape(decision)))
    return tuple(tuple(of[i] for of, i in zip(labels, index, strict=True)) for index in indices.tolist())


def places_of(instance: Instance, picks: Picks) -> list[int]:
    """The reverse of `picks_at`."""
    positions = _positions(instance)
    places = []
    for pick in picks:
        place = 0
        for of, label in zip(positions, pick, strict=True):
            place = place * len(of) + of[label]
        places.append(place)
    return places


def picks_of(instance: Instance, values: NDArray[Any]) -> Picks:
    """An example's true decisions; for a table, each column that has a value."""
    if not is_table(instance):
        return picks_at(instance, np.flatnonzero(values == 1))
    cells = zip(instance.decisions, values.astype(float).tolist(), strict=True)
    return tuple((column.name, _cell(column, value)) for column, value in cells if not math.isnan(value))


def values_of(instance: Instance, picks: Picks) -> NDArray[Any]:
    """The reverse of `picks_of`. A table's columns that are not listed are unknown."""
    if not is_table(instance):
        chosen = np.zeros(instance.width, bool)
        chosen[places_of(instance, picks)] = True
        return chosen
    values = np.full(instance.width, np.nan)
    for name, cell in picks:
        place = instance.spans[str(name)].start
        values[place] = instance.decisions[place].categories.index(cell) if isinstance(cell, str) else cell
    return values


def picks_json(picks: Picks) -> list[list[object]]:
    return [[constant(label).value for label in pick] for pick in picks]


def read_picks(instance: Instance, given: object) -> Picks:
    """Decisions from their JSON form. Raises InputError."""
    if not isinstance(given, list | tuple) or not all(isinstance(pick, list | tuple) for pick in given):
        raise InputError(f"a list of decisions is needed, each a list, not {brief(given)}")
    read = _read_cell if is_table(instance) else _read_pick
    return tuple(dict.fromkeys(read(instance, pick) for pick in given))


def brief(given: object) -> str:
    """A piece of JSON, short enough for a message."""
    text = json.dumps(given, ensure_ascii=False, default=str)
    return text if len(text) <= 80 else f"{text[:77]}..."


def _cell(column: Decision, value: float) -> Value:
    match column.sort:
        case Sort.BOOLEAN:
            return bool(value)
        case Sort.INTEGER:
            return round(value)
        case Sort.CATEGORY:
            return column.categories[int(value)]
    return value


@lru_cache(maxsize=64)
def _positions(instance: Instance) -> list[dict[Value, int]]:
    sets = (instance.sets[dimension.set] for dimension in instance.decisions[0].dimensions)
    return [{label: i for i, label in enumerate(objects.labels)} for objects in sets]


@lru_cache(maxsize=64)
def _spellings(instance: Instance) -> list[dict[str, Value]]:
    return [{_spelt(label): label for label in of} for of in _positions(instance)]


def _spelt(label: Any) -> str:
    """3, 3.0 and "3" are one object."""
    plain = constant(label).value
    return str(int(plain) if isinstance(plain, float) and plain.is_integer() else plain)


def _read_pick(instance: Instance, given: list[Any] | tuple[Any, ...]) -> Pick:
    dimensions = instance.decisions[0].dimensions
    if len(given) != len(dimensions):
        raise InputError(f"a decision is [{', '.join(d.name for d in dimensions)}], not {brief(given)}")
    spellings = _spellings(instance)
    for dimension, known, label in zip(dimensions, spellings, given, strict=True):
        if _spelt(label) not in known:
            raise InputError(f"there is no {dimension.name} {brief(label)}.{did_you_mean(str(label), known)}")
    return tuple(known[_spelt(label)] for known, label in zip(spellings, given, strict=True))


def _read_cell(instance: Instance, given: list[Any] | tuple[Any, ...]) -> Pick:
    if len(given) != 2:
        raise InputError(f"a decision is [column, value], not {brief(given)}")
    columns = {normal(column.name): column for column in instance.decisions}
    name, cell = str(given[0]), given[1]
    if (column := columns.get(normal(name))) is None:
        raise InputError(f'there is no column "{name}".{did_you_mean(name, columns)}')
    match column.sort, cell:
        case Sort.CATEGORY, _ if str(cell) in column.categories:
            return column.name, str(cell)
        case Sort.BOOLEAN, int() | float() if cell in (0, 1):
            return column.name, bool(cell)
        case Sort.INTEGER | Sort.REAL, int() | float() if abs(cell) < math.inf:
            if column.sort is Sort.REAL or cell == round(cell):
                return column.name, _cell(column, cell)
    raise InputError(f'{brief(cell)} is not a value of the column "{column.name}"')
