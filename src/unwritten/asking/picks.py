"""Between an example's values and the decisions that a question lists."""

import json
import math
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from unwritten.asking.questions import Pick, Picks, Valid
from unwritten.data.constants import constant
from unwritten.data.examples import Example
from unwritten.data.instance import Hours, Instance, Value
from unwritten.errors import InputError, did_you_mean
from unwritten.ground.rows import Ints
from unwritten.rules.names import normal
from unwritten.rules.syntax import Decision, Sort


def is_table(instance: Instance) -> bool:
    return not any(decision.dimensions for decision in instance.decisions)


def picks_at(instance: Instance, places: Iterable[int]) -> Picks:
    """The decisions at these positions of an example's values. Not for a table."""
    decision = instance.decisions[0]
    labels = [instance.sets[dimension.set].labels for dimension in decision.dimensions]
    indices = np.transpose(np.unravel_index(np.fromiter(places, np.int64), instance.shape(decision)))
    return tuple(tuple(of[i] for of, i in zip(labels, index, strict=True)) for index in indices.tolist())


def places_of(instance: Instance, picks: Picks) -> list[int]:
    """The reverse of `picks_at`."""
    positions = _positions(instance)
    places = []
    for pick in picks:
        place = 0
        for of, label in zip(positions, pick, strict=False):
            place = place * len(of) + of[label]
        places.append(place)
    return places


def picks_of(instance: Instance, values: NDArray[Any]) -> Picks:
    """An example's true decisions, each with its values; for a table, each column that has a value."""
    if not is_table(instance):
        first, *lines = instance.decisions
        rows = np.flatnonzero(values[instance.spans[first.name]] >= 1)
        decided = (
            [_cell(line, x) for x in values[_value_places(instance, line, rows)].tolist()] for line in lines
        )
        return tuple((*pick, *cells) for pick, *cells in zip(picks_at(instance, rows), *decided, strict=True))
    cells = zip(instance.decisions, values.astype(float).tolist(), strict=True)
    return tuple((column.name, _cell(column, value)) for column, value in cells if not math.isnan(value))


def values_of(instance: Instance, picks: Picks) -> NDArray[Any]:
    """The reverse of `picks_of`. A table's columns that are not listed are unknown."""
    if not is_table(instance):
        first, *lines = instance.decisions
        rows = np.array(places_of(instance, picks), np.int64)
        chosen = np.full(instance.width, np.nan) if lines else np.zeros(instance.width, bool)
        chosen[instance.spans[first.name]] = 0
        chosen[rows] = 1
        for at, line in enumerate(lines, len(first.dimensions)):
            chosen[_value_places(instance, line, rows)] = [_number(line, pick[at]) for pick in picks]
        return chosen
    values = np.full(instance.width, np.nan)
    for name, cell in picks:
        place = instance.spans[str(name)].start
        values[place] = _number(instance.decisions[place], cell)
    return values


def whole(example: Example, name: str | None = None) -> Valid:
    """The question whether an example is valid."""
    instance = example.instance
    rows = example.tensor(instance.decisions[0])
    false = () if is_table(instance) else picks_at(instance, np.flatnonzero(rows == 0))
    return Valid(picks_of(instance, example.values), false, instance=instance, example=name)


def picks_json(picks: Picks) -> list[list[object]]:
    return [[str(x) if isinstance(x, Hours) else constant(x).value for x in pick] for pick in picks]


def read_picks(instance: Instance, given: object, is_false: bool = False) -> Picks:
    """Decisions from their JSON form. Raises InputError."""
    if not isinstance(given, list | tuple) or not all(isinstance(pick, list | tuple) for pick in given):
        raise InputError(f"a list of decisions is needed, each a list, not {brief(given)}")
    read = _read_cell if is_table(instance) else partial(_read_pick, is_false=is_false)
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
        case Sort.TIME:
            return Hours(value)
        case Sort.DATE:
            return date.fromordinal(round(value))
    return value


def _number(column: Decision, cell: Value) -> float:
    """The reverse of `_cell`."""
    if isinstance(cell, date):
        return cell.toordinal()
    return column.categories.index(cell) if isinstance(cell, str) else cast(float, cell)


def _value_places(instance: Instance, line: Decision, rows: Ints) -> Ints:
    """Where the value of each row lies. A line of values has some of the rows' dimensions."""
    first = instance.decisions[0]
    objects = dict(zip(first.dimensions, np.unravel_index(rows, instance.shape(first)), strict=True))
    own = np.ravel_multi_index([objects[dimension] for dimension in line.dimensions], instance.shape(line))
    return np.asarray(instance.spans[line.name].start + own, np.int64)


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


def _read_pick(instance: Instance, given: list[Any] | tuple[Any, ...], is_false: bool) -> Pick:
    dimensions, lines = instance.decisions[0].dimensions, instance.decisions[1:]
    lines = () if is_false else lines  # a row that is not there has no values
    if len(given) != len(names := [*(d.name for d in dimensions), *(line.name for line in lines)]):
        raise InputError(f"a decision is [{', '.join(names)}], not {brief(given)}")
    given, cells = given[: len(dimensions)], given[len(dimensions) :]
    spellings = _spellings(instance)
    for dimension, known, label in zip(dimensions, spellings, given, strict=True):
        if _spelt(label) not in known:
            raise InputError(f"there is no {dimension.name} {brief(label)}.{did_you_mean(str(label), known)}")
    objects = (known[_spelt(label)] for known, label in zip(spellings, given, strict=True))
    return (*objects, *map(_read_value, lines, cells))


def _read_cell(instance: Instance, given: list[Any] | tuple[Any, ...]) -> Pick:
    if len(given) != 2:
        raise InputError(f"a decision is [column, value], not {brief(given)}")
    columns = {normal(column.name): column for column in instance.decisions}
    name, cell = str(given[0]), given[1]
    if (column := columns.get(normal(name))) is None:
        raise InputError(f'there is no column "{name}".{did_you_mean(name, columns)}')
    return column.name, _read_value(column, cell)


def _read_value(column: Decision, cell: Any) -> Value:
    with suppress(ValueError, OverflowError):
        match column.sort, cell:
            case Sort.CATEGORY, _ if str(cell) in column.categories:
                return str(cell)
            case Sort.BOOLEAN, int() | float() if cell in (0, 1):
                return bool(cell)
            case Sort.DATE, str() | date():
                return date.fromisoformat(str(cell))
            case Sort.TIME, str() if ":" in cell:
                return Hours(sum(int(part) / 60**at for at, part in enumerate(cell.split(":"))))
            case Sort.INTEGER | Sort.REAL | Sort.TIME, int() | float() | str() if abs(float(cell)) < math.inf:
                if column.sort is not Sort.INTEGER or float(cell).is_integer():
                    return _cell(column, float(cell))
    raise InputError(f'{brief(cell)} is not a value of the column "{column.name}"')
