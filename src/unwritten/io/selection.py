"""A file of decisions to pin or forbid, read against an instance."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Hours, Instance, Kind, Objects, Value
from unwritten.errors import InputError, did_you_mean
from unwritten.io.cells import clean, read_sheets, spell
from unwritten.io.decided import read_value
from unwritten.io.dimensions import match
from unwritten.io.folders import Opener, Source, is_path
from unwritten.io.kinds import Interpreter, fold, truth
from unwritten.io.objects import by_number
from unwritten.io.tables import Field, Table
from unwritten.rules.names import normal
from unwritten.rules.syntax import Sort

_ALL = -1


def select(opener: Opener, source: Source, instance: Instance) -> tuple[NDArray[np.intp], dict[int, float]]:
    """The positions, in an example's values, of the decisions that the rows stand for; and their values."""
    decision = instance.decisions[0]
    if (
        len(instance.decisions) > 1 + len(instance.decided)
        or decision.sort is not Sort.BOOLEAN
        or not decision.dimensions
    ):
        raise InputError(
            "only decisions over dimensions can be listed. To fix a variable, add a rule such as `cores = 8`",
            source if is_path(source) else None,
        )
    if is_path(source):
        sheets = opener.tabular(read_sheets(Path(source), opener.options.encoding))
        tables = [opener.table(sheet) for sheet in sheets]
    else:
        tables = [opener.held(source, "decisions")]
    reader = Interpreter(opener.options, opener.notes)
    selected = np.zeros(instance.shape(decision), bool)
    values: dict[int, float] = {}
    for table in tables:
        _refuse_bare_rows(table, instance)
        if not table.length:
            continue
        if table.example and len(set(table.example.cells) - {""}) > 1:
            raise table.error("it has several examples. Keep the rows of one")
        rows = table.rows()
        where = np.full((len(rows), selected.ndim), _ALL)
        for axis, column in enumerate(_columns(table, instance, opener.options.columns)):
            if column:
                objects = instance.sets[decision.dimensions[axis].set]
                where[:, axis] = _positions(column, objects, reader)[rows[:, column.index]]
        every = [slice(instance.sets[dimension.set].history, None) for dimension in decision.dimensions]
        is_open = (where == _ALL).any(axis=1)
        for value in (value for value in instance.decided if table.find(value.name)):
            field = table.require(value.name)
            numbers = read_value([field], reader, value.sort).numbers[field][rows[:, field.index]]
            keys = where[:, instance.axes(value)][given := ~np.isnan(numbers)]
            if (keys == _ALL).any():
                raise table.error(
                    f"each {value.name} needs its {' and '.join(x.name for x in value.dimensions)}"
                )
            places = instance.spans[value.name].start + np.ravel_multi_index(keys.T, instance.shape(value))
            values |= zip(places.tolist(), numbers[given].tolist(), strict=True)
            where[given & is_open] = _ALL  # a start without a room leaves the room to be chosen
        for row in where[(where != _ALL).any(axis=1)].tolist():
            selected[tuple(whole if at == _ALL else at for at, whole in zip(row, every, strict=True))] = True
    return np.flatnonzero(selected), values


def _refuse_bare_rows(table: Table, instance: Instance) -> None:
    """The first decision of a file without a header would be lost, as its titles."""
    dimensions = instance.decisions[0].dimensions
    names = {fold(spell(label)) for one in dimensions for label in instance.sets[one.set].labels}
    for column in table.titled if not any(table.find(one.name) for one in dimensions) else ():
        if fold(column.title) in names:
            raise table.error(
                f'"{column.title}" looks like data and not a title. '
                f"Add a header row above it, such as {','.join(one.name for one in dimensions)}"
            )


def _columns(table: Table, instance: Instance, entries: Sequence[str]) -> Sequence[Field | None]:
    names = [dimension.name for dimension in instance.decisions[0].dimensions]
    found_values = [table.find(value.name) for value in instance.decided]
    titles = {normal(entry.split("=")[0]): entry.split("=")[-1] for entry in entries}
    found = [table.find(name) or table.find(titles.get(normal(name), name)) for name in names]
    spare = [column for column in table.titled if column not in (*found, *found_values)]
    if None not in found or not spare:
        return found
    if len(spare) == found.count(None) and not any(found_values):
        # Columns stand for dimensions by their order only if they all keep that order.
        matched = match(table, {column.title: column for column in table.titled}, names, "the rules")
        if matched == table.titled:
            return matched
    # A misspelt title must not pass for a column left out, which would mean all of its objects.
    title = spare[0].title
    raise table.error(
        f'"{title}" is not one of the dimensions {", ".join(names)}.{did_you_mean(title, names)}'
    )


def _positions(column: Field, objects: Objects, reader: Interpreter) -> NDArray[np.intp]:
    """The position among the objects of each distinct cell."""
    position: dict[Value | None, int] = {_plain(label): at for at, label in enumerate(objects.labels)}
    values: Sequence[Value | None]
    column.refuse_errors()
    match objects.kind:
        case Kind.NUMBER:
            values = reader.numbers([column], measured=False).values[column]
        case Kind.DATE:
            days = {n: objects.labels[at[0]] for n, at in by_number(objects.labels).items() if len(at) == 1}
            pairs = zip(column.cells, reader.dates([column]).values[column], strict=True)
            values = [
                days.get(int(spell(cell)), day) if spell(cell).isdecimal() else day for cell, day in pairs
            ]
        case Kind.TIME:
            values = reader.times([column]).values[column]
        case Kind.BOOLEAN:
            values = list(map(truth, column.cells))
        case Kind.TEXT:
            folded = {fold(spell(label)): label for label in objects.labels}
            folded = {text.lstrip("0"): label for text, label in folded.items() if text.isdecimal()} | folded
            values = [
                text if text in position else folded.get(fold(text)) for text in map(spell, column.cells)
            ]
    positions = []
    for at, (cell, value) in enumerate(zip(column.cells, map(_plain, values), strict=True)):
        if cell != "" and value not in position:
            hint = did_you_mean(spell(cell), map(spell, objects.labels)) if objects.kind is Kind.TEXT else ""
            raise column.error(f'the data have no {column.title} "{cell}".{hint}', at)
        positions.append(_ALL if cell == "" else position[value])
    return np.array(positions, np.intp)


def _plain(value: Value | None) -> Value | None:
    """Midnight is the same as its date."""
    if isinstance(value, Hours):
        return value.clock
    return clean(value) if isinstance(value, datetime) else value
