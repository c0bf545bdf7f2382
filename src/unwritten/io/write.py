"""Examples as rows of cells, in the forms that the readers take back."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Hours, Value, value_of
from unwritten.errors import InputError
from unwritten.io.atoms import SUFFIX, atom_lines
from unwritten.io.cells import Row, spell
from unwritten.io.files import PathLike, write_atomically
from unwritten.io.history import without_history
from unwritten.io.numbers import readings
from unwritten.io.write_grid import fits_a_grid, title
from unwritten.rules.syntax import Decision, Sort

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": ",", "": ","}  # no suffix, as in /dev/stdout
_WORKBOOKS = (".xlsx", ".xlsm")


def ensure_known_format(path: PathLike) -> None:
    if Path(path).suffix.lower() not in (*_SEPARATORS, *_WORKBOOKS, SUFFIX):
        raise InputError(
            "solutions are written as .csv, .tsv, .xlsx or .db. End the name with one of these", path
        )


def write_examples(path: PathLike, examples: Examples) -> None:
    """Write the file whole, or not at all, in the format that its name ends with."""
    ensure_known_format(path)
    suffix = Path(path).suffix.lower()
    examples = replace(examples, items=tuple(map(without_history, examples)))
    first, *others = examples.decisions
    has_dimensions = any(one.dimensions for one in examples.decisions)
    are_several = others and has_dimensions and not examples.items[0].instance.decided
    if suffix == SUFFIX or (are_several and not suffix):
        if any(decision.sort is not Sort.BOOLEAN for decision in examples.decisions):
            raise InputError("a .db file holds only what is true or false. Write a .csv file", path)
        write_atomically(path, "".join(f"{line}\n" for line in atom_lines(examples)))
    elif are_several:
        raise InputError("the decisions of several decide lines make no one table. Write a .db file", path)
    elif suffix in _WORKBOOKS and (all(example.origin for example in examples) or fits_a_grid(examples)):
        from unwritten.io.write_workbook import grids

        write_atomically(path, grids(examples, suffix))
    else:
        write_rows(path, listed(examples), "solutions" if first.dimensions else "table")


def write_rows(path: PathLike, rows: Iterable[Row], sheet: str = "table") -> None:
    """One table, as .csv, .tsv or .xlsx."""
    if (suffix := Path(path).suffix.lower()) in _SEPARATORS:
        write_atomically(path, _separated(rows, _SEPARATORS[suffix]))
    elif suffix == ".xlsx":
        from unwritten.io.write_workbook import one_sheet

        write_atomically(path, one_sheet(sheet, rows))
    else:
        raise InputError("a table is written as .csv, .tsv or .xlsx. End the name with one of these", path)


def listed(examples: Examples) -> Iterator[Row]:
    """A header, then a row for each true decision; or for a table, a row for each example."""
    is_table = not examples.decisions[0].dimensions
    names = [one.name for one in examples.decisions] if is_table else examples.columns
    yield ["example", *(title(examples, name) for name in names)]
    for example in examples:
        # An id alone stands for an example in which nothing is true.
        rows = [tuple(cells(example).values())] if is_table else decided(example)
        yield from ([example.id, *row] for row in rows or [(None,) * len(names)])


def decided(example: Example) -> list[tuple[Value | None, ...]]:
    """Each true decision after the history: its objects, and then its decided values."""
    return without_history(example).rows()


def cells(example: Example) -> dict[str, Value | None]:
    """The value of each of a table's variables; None where it is unknown."""
    pairs = zip(example.instance.decisions, example.values.tolist(), strict=True)
    return {decision.name: _value(decision, number) for decision, number in pairs}


def _value(decision: Decision, number: float) -> Value | None:
    if math.isnan(number):
        return None
    match decision.sort:
        case Sort.BOOLEAN:
            return bool(number)
        case Sort.CATEGORY:
            return decision.categories[int(number)]
    return value_of(number, decision.sort)


def _separated(rows: Iterable[Row], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(map(cell_text, row) for row in rows)
    return text.getvalue()


def cell_text(cell: Value | None) -> str:
    """A value as it is written in a CSV file, so that it is read back as the same."""
    match cell:
        case None:
            return ""
        case bool():
            return str(int(cell))
        case Hours():
            return str(cell)
        case time() if not cell.second:
            return cell.isoformat("minutes")
        case datetime() if not cell.second:
            return cell.isoformat(" ", "minutes")
        case float() if None not in (both := readings(repr(cell))) and both[0] != both[1]:
            return f"{cell!r}0"  # 1.234 could be read as a thousand and more, and 1.2340 cannot
        case str() if cell.startswith(("=", "+", "-", "@")) and len(cell) > 1 and readings(cell)[0] is None:
            return f"'{cell}"  # or a spreadsheet would run it as a formula
    return spell(cell)
