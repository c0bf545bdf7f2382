"""The table layout: a row per example and a column per variable."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind
from unwritten.errors import InputError
from unwritten.io.cells import read_sheets, spell
from unwritten.io.dimensions import check_header, is_free_text, pick
from unwritten.io.folders import Opener, Source, files_in, is_path
from unwritten.io.kinds import Interpreter, Typed, are_codes, fold, truth
from unwritten.io.labels import RESERVED, label_columns
from unwritten.io.objects import natural
from unwritten.io.tables import UNKNOWN, Field, Table, example_id
from unwritten.rules.names import normal
from unwritten.rules.syntax import Decision, Model, Sort

_ID = re.compile(r"id|uuid|rownames|unnamed_\d+")
_PERHAPS_ID = re.compile(r"(.*_)?(id|no|nr|name|key|ref|serial|code)|id_.*|row|index|number|sample|#")
_NOT_A_CATEGORY = {"?", "n/a", "#n/a", "nan"}  # but "none" is one
_ENOUGH_ROWS = 10  # with fewer, a variable may well differ in every row, or count upwards
_MANY_CATEGORIES = 30


@dataclass(frozen=True)
class _Variable:
    decision: Decision
    numbers: Mapping[Field, NDArray[np.float64]]  # of each distinct cell, for its column in each table


def read_variables(
    sources: Sequence[tuple[str, Source]], opener: Opener, reader: Interpreter, model: Model | None
) -> tuple[Iterator[Example], dict[str, str], bool]:
    """The examples, the spelling of the variables' names, and whether there were any rows."""
    if opener.options.facts is not None:
        raise InputError("--facts does not apply to a table. Add the facts as columns")
    if model and any(decision.dimensions for decision in model.decisions):
        raise InputError(
            "these rules have dimensions, so their data are not a table. Drop --layout table", model.file
        )
    tables: dict[Table, str] = {}  # each with its examples' source, within which their ids are unique
    for name, source in sources:
        found = _tables(source, name, opener)
        tables |= {table: name if len(found) == 1 else table.place for table in found}
    solved = any(table.length for table in tables)
    if not solved and not model:
        raise InputError(
            "there are no rows. A table needs a header, then a row per example", next(iter(tables)).place
        )
    columns = _columns(list(tables), opener.options.columns, model)
    if model:
        variables = [_declared(decision, columns[decision.name], reader) for decision in model.decisions]
    else:
        variables = [v for name, fields in columns.items() if (v := _observed(name, fields, reader))]
    if not variables:
        raise InputError(
            "no column is a variable. Name the variables with --columns", next(iter(tables)).place
        )
    instance = Instance(tuple(variable.decision for variable in variables))
    titles = {}
    for decision in instance.decisions:
        column = columns[decision.name][0]
        titles[decision.name] = column.title if column.name == decision.name else decision.name
    if not solved:
        return iter([Example("1", instance, np.full(instance.width, np.nan), sources[0][0])]), titles, False
    examples = (
        e for table, name in tables.items() for e in _examples(table, name, instance, variables, reader)
    )
    return examples, titles, True


def _tables(source: Source, name: str, opener: Opener) -> list[Table]:
    if not is_path(source):
        return [opener.held(source, name)]
    files = files_in(Path(source)) if Path(source).is_dir() else [Path(source)]
    return [
        opener.table(s) for file in files for s in opener.tabular(read_sheets(file, opener.options.encoding))
    ]


def _columns(tables: list[Table], entries: Sequence[str], model: Model | None) -> dict[str, list[Field]]:
    """Each variable's column in each table."""
    picks = [{normal(name): field for name, field in pick(table, entries).items()} for table in tables]
    if model:
        names = [decision.name for decision in model.decisions]
    else:
        names = list(dict.fromkeys(name for picked in picks for name in picked if name not in RESERVED))
    for table, picked in zip(tables, picks, strict=True):
        if all(re.fullmatch(r"[\d_]+", name) for name in picked):
            check_header(table, picked.values())
    return {
        name: [
            picked.get(normal(name)) or table.require(name)
            for table, picked in zip(tables, picks, strict=True)
        ]
        for name in names
    }


def _observed(name: str, fields: list[Field], reader: Interpreter) -> _Variable | None:
    """The variable that a column shows itself to be, or None if it is set aside."""
    is_wanted = bool(reader.options.columns)
    reason = None if is_wanted else _aside_by_title(fields[0])
    if reason is None:
        is_coded = all(spell(c).isdecimal() and len(spell(c)) > 2 for f in fields for c in f.cells if c != "")
        typed = reader.texts(fields) if is_coded and are_codes(fields) else reader.measures(fields)
        reason = None if is_wanted else _aside_by_content(typed)
    if reason:
        reader.notes.append(
            f'"{fields[0].title}" {reason}; set aside. To keep it, list the variables in --columns.'
        )
        return None
    if typed.kind not in (Kind.BOOLEAN, Kind.NUMBER):
        return _categories(Decision(name, sort=Sort.CATEGORY), fields, reader)
    numbers = {field: np.array(values, np.float64) for field, values in typed.values.items()}
    known = np.concatenate([column[~np.isnan(column)] for column in numbers.values()])
    if np.isin(known, (0, 1)).all():
        return _Variable(Decision(name), numbers)
    if (known == known.round()).all():
        return _Variable(Decision(name, (), Sort.INTEGER, (int(known.min()), int(known.max()))), numbers)
    return _Variable(Decision(name, (), Sort.REAL, (float(known.min()), float(known.max()))), numbers)


def _declared(decision: Decision, fields: list[Field], reader: Interpreter) -> _Variable:
    if decision.sort is Sort.CATEGORY:
        return _categories(decision, fields, reader)
    if decision.sort is not Sort.BOOLEAN:
        values, wanted = reader.numbers(fields).values, "a number"
    else:
        values, wanted = {field: list(map(truth, field.cells)) for field in fields}, "true or false"
        if any(None in column for column in values.values()) and (ticks := reader.ticks(fields)):
            values = ticks.values
    numbers = {field: np.array(column, np.float64) for field, column in values.items()}
    for field, column in numbers.items():
        for at in np.flatnonzero(np.isnan(column)).tolist():
            if fold(spell(field.cells[at])) not in UNKNOWN:
                raise field.error(f'{field.title} "{field.cells[at]}" must be {wanted}', at)
        for at in np.flatnonzero(column % 1 > 0).tolist() if decision.sort is Sort.INTEGER else ():
            raise field.error(
                f'{field.title} "{field.cells[at]}" is not whole. Correct it, or make it "real" in the rules',
                at,
            )
    return _Variable(decision, numbers)


def _categories(decision: Decision, fields: list[Field], reader: Interpreter) -> _Variable:
    """Categories that the decision does not have yet come after those that it has."""
    texts = reader.texts(fields, decision.categories).values
    seen = {str(text) for column in texts.values() for text in column if text is not None}
    new = (text for text in seen.difference(decision.categories) if fold(text) not in _NOT_A_CATEGORY)
    categories = (*decision.categories, *sorted(new, key=natural))
    position: dict[object, int] = {text: at for at, text in enumerate(categories)}
    numbers = {
        f: np.array([position.get(text, math.nan) for text in column], float) for f, column in texts.items()
    }
    return _Variable(replace(decision, categories=categories), numbers)


def _is_id(field: Field) -> bool:
    if _ID.fullmatch(field.name):
        return True
    if len(field.cells) < max(2, field.table.length) or any(isinstance(cell, float) for cell in field.cells):
        return False
    if _PERHAPS_ID.fullmatch(field.name):
        return True
    counts = (spell(cell) == str(n) for n, cell in enumerate(field.cells, int(spell(field.cells[0]) != "0")))
    return field.index == 0 and field.table.length >= _ENOUGH_ROWS and all(counts)


def _aside_by_title(field: Field) -> str | None:
    if _is_id(field):
        return "is an id"
    return "is free text" if is_free_text(field) else None


def _aside_by_content(typed: Typed) -> str | None:
    if typed.kind in (Kind.DATE, Kind.TIME):
        return f"is a {typed.kind.value}"
    if typed.kind is not Kind.TEXT:
        return None
    texts = {str(text) for column in typed.values.values() for text in column if text is not None}
    if not texts:
        return "is empty"
    filled = sum(n for f in typed.values for cell, n in zip(f.cells, f.counts, strict=True) if cell != "")
    rows = sum(field.table.length for field in typed.values)
    is_varied = len(texts) == rows >= _ENOUGH_ROWS or len(texts) > max(_MANY_CATEGORIES, filled / 2)
    is_prose = len(texts) > filled / 2 and sum(text.count(" ") for text in texts) >= 3 * len(texts)
    return "is an id or free text" if is_varied or is_prose else None


def _examples(
    table: Table, source: str, instance: Instance, variables: list[_Variable], reader: Interpreter
) -> Iterator[Example]:
    columns = [next(item for item in v.numbers.items() if item[0].table is table) for v in variables]
    labels = label_columns(table, reader)
    used = {field for field, _ in columns}
    unique = (f for f in table.titled if f not in used and len(f.cells) == table.length and "" not in f.cells)
    ids = table.example or next(filter(_is_id, unique), None)
    done = 0
    for rows in table.scan():
        values = np.column_stack([numbers[rows[:, field.index]] for field, numbers in columns])
        names = [str(number) for number in range(done + 1, done + 1 + len(rows))]
        if ids:
            cells = rows[:, ids.index].tolist()
            names = [example_id(ids.cells[cell]) or name for cell, name in zip(cells, names, strict=True)]
        reserved: list[list[Any]] = [[None] * len(rows)] * len(RESERVED)
        for name, (field, meanings) in labels.items():
            reserved[RESERVED.index(name)] = [meanings[cell] for cell in rows[:, field.index].tolist()]
        for name, row, valid, score, group, chosen in zip(names, values, *reserved, strict=True):
            yield Example(name, instance, row, source, valid, score, group, chosen)
        done += len(rows)
