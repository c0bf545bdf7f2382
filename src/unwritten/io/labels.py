"""The columns that say something about an example as a whole."""

from typing import Any

from unwritten.errors import InputError
from unwritten.io.cells import spell
from unwritten.io.kinds import Interpreter, Values, fold, truth
from unwritten.io.tables import UNKNOWN, Field, Table, example_id, id_key

RESERVED = ("valid", "score", "group", "chosen")


def label_columns(table: Table, reader: Interpreter) -> dict[str, tuple[Field, Values]]:
    """The reserved columns that the table has, each with the value of each of its distinct cells."""
    return {name: (field, _values(name, field, reader)) for name in RESERVED if (field := table.find(name))}


def read_labels(table: Table | None, reader: Interpreter) -> dict[str, dict[str, Any]]:
    """The reserved columns of examples.csv, by `id_key`."""
    if table is None:
        return {}
    columns = label_columns(table, reader)
    for other in (column for column in table.titled if column.name not in RESERVED):
        reader.notes.append(f'{table.place}: "{other.title}" is not one of {", ".join(RESERVED)}; left out.')
    labels: dict[str, dict[str, Any]] = {}
    for id_ in table.spans:
        for row in table.rows_of(id_).tolist():
            found = {name: values[row[field.index]] for name, (field, values) in columns.items()}
            if labels.setdefault(id_key(id_), found) != found:
                raise InputError(
                    f'example "{id_}" is listed twice. Keep one of the rows', table.place, row[-1]
                )
    return labels


def _values(name: str, field: Field, reader: Interpreter) -> Values:
    values: Values
    field.refuse_errors(allowed="#N/A")
    if name == "group":
        return [example_id(cell) or None for cell in field.cells]
    if name == "score":
        numbers = reader.numbers([field]).values[field]
        values, wanted = [float(n) if isinstance(n, int | float) else None for n in numbers], "a number"
    else:
        values, wanted = list(map(truth, field.cells)), "true or false, yes or no, or 1 or 0"
    for at, value in enumerate(values):
        if value is None and fold(spell(field.cells[at])) not in UNKNOWN:
            raise field.error(f'{field.title} "{field.cells[at]}" must be {wanted}', at)
    return values
