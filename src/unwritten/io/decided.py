"""Decided values: the columns of the solutions that say when, how much or in what order.

A number may also be the name of a round, a colour or a Sudoku's digit, and is then a dimension. The other
columns determine both, so the title has the first word, and the spread of the numbers the second.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Kind, number_of
from unwritten.errors import InputError
from unwritten.io.cells import spell
from unwritten.io.kinds import Interpreter, Typed, are_codes
from unwritten.io.tables import Field, example_id, id_key
from unwritten.io.titles import LABELS, POSITIONS, is_measure, is_moment
from unwritten.rules.syntax import Sort

_SAMPLE = 50_000  # rows
_SLIPS = 0.02  # of the rows, which may repeat a key in plans that people made
_FEW_TIMES = 8  # with no more than these and no lengths, times are slots of a timetable
_ENOUGH = 10  # rows; in fewer, anything may seem to determine anything
_FEW_LABELS = 24
_OFTEN = 0.3  # labels are used about equally often, but an amount may mostly be 0


@dataclass(frozen=True)
class Decided:
    """A value's sort, and the number of each distinct cell of its column in each source."""

    sort: Sort
    numbers: dict[Field, NDArray[np.float64]]


def read_value(fields: Sequence[Field], reader: Interpreter, sort: Sort | None = None) -> Decided:
    """The column as a value of this sort, or else of the sort that it shows."""
    typed = _typed(fields, reader, sort)
    for field, values in typed.values.items():
        for at, (cell, value) in enumerate(zip(field.cells, values, strict=True)):
            if cell != "" and (value is None or typed.kind in (Kind.TEXT, Kind.BOOLEAN)):
                wanted = "a number, a time or a date" if sort is None else f"a {typed.kind.value}"
                raise field.error(f'{field.title} "{spell(cell)}" must be {wanted}', at)
    numbers = {field: np.array(list(map(number_of, values))) for field, values in typed.values.items()}
    parts = [(field, int(at)) for field, column in numbers.items() for at in np.flatnonzero(column % 1 > 0)]
    if parts and sort in (Sort.INTEGER, Sort.DATE):
        (field, at), wider = parts[0], (Sort.REAL if sort is Sort.INTEGER else Sort.MOMENT).value
        raise field.error(
            f'{field.title} "{field.cells[at]}" is not whole. Correct it, or make it "{wider}" in the rules',
            at,
        )
    shown = {Kind.TIME: Sort.TIME, Kind.DATE: Sort.MOMENT if parts else Sort.DATE}.get(
        typed.kind, Sort.REAL if parts else Sort.INTEGER
    )
    return Decided(sort or shown, numbers)


def _typed(fields: Sequence[Field], reader: Interpreter, sort: Sort | None) -> Typed:
    if sort is None:
        return reader.measures(fields)
    return (
        reader.times(fields)
        if sort is Sort.TIME
        else reader.dates(fields)
        if sort in (Sort.DATE, Sort.MOMENT)
        else reader.numbers(fields)
    )


def _coded(field: Field, codes: dict[str, int]) -> NDArray[np.intp]:
    return np.array([codes.setdefault(id_key(example_id(cell)), len(codes)) for cell in field.cells], np.intp)


class Sample:
    """The first rows of all sources, with a number for each example and for each distinct cell."""

    def __init__(self, columns: Sequence[Sequence[Field]]) -> None:
        """`columns` has each source's fields, all in one order."""
        self.fields = [[fields[at] for fields in columns] for at in range(len(columns[0]))]
        codes: dict[str, int] = {}
        blocks, room, examples = [], _SAMPLE, 0
        for fields in columns:
            table = fields[0].table
            rows = table.rows(0, room)
            parts = [_coded(field, codes)[rows[:, field.index]] for field in fields]
            ids = _coded(table.example, {})[rows[:, table.example.index]] if table.example else 0 * parts[0]
            blocks.append(np.column_stack([*parts, examples + ids]))
            room, examples = room - len(rows), examples + int(ids.max(initial=0)) + 1
        self.rows = np.concatenate(blocks)

    def distinct(self, columns: Collection[int]) -> int:
        """How many different rows the examples have in these columns."""
        keys = self.rows[:, -1]
        for at in columns:
            keys = np.unique(
                keys * (self.rows[:, at].max(initial=0) + 1) + self.rows[:, at], return_inverse=True
            )[1]
        return len(np.unique(keys))

    def commonest(self, column: int) -> float:
        """The share of the rows that have its commonest cell."""
        return float(np.bincount(self.rows[:, column]).max() / len(self.rows))

    def determine(self, columns: Collection[int], value: int) -> bool:
        return self.distinct([*columns, value]) - self.distinct(columns) <= _SLIPS * len(self.rows)

    def fewest(self, dimensions: Sequence[int], value: int) -> Sequence[int]:
        """The fewest of the dimensions that determine the value, where chance would not explain it."""
        for size in range(1, min(4, len(dimensions))):
            fitting = [some for some in combinations(dimensions, size) if self.determine(some, value)]
            if fitting and len(self.rows) >= _ENOUGH and self.distinct([value]) > self.distinct([]):
                return max(fitting, key=self.distinct)
        return dimensions


def recognise(sample: Sample, objects: Collection[int], has_lengths: bool, reader: Interpreter) -> list[int]:
    """The columns that are values. `objects` are those that other tables list or refer to."""
    quiet = Interpreter(reader.options, [])
    columns = range(len(sample.fields))
    merits = {at: _merit(sample, at, has_lengths, quiet) for at in columns if at not in objects}
    values: list[int] = []
    for at in sorted(
        (at for at in merits if merits[at]), key=lambda at: (-merits[at], -sample.distinct([at]))
    ):
        rest = [other for other in columns if other not in (*values, at)]
        if rest and all(sample.determine(rest, value) for value in (*values, at)):
            values.append(at)
    return sorted(values)


def _merit(sample: Sample, at: int, has_lengths: bool, reader: Interpreter) -> int:
    """0 for a dimension; of two columns that determine each other, the one with more is the value."""
    fields = sample.fields[at]
    name = fields[0].name
    is_timed, is_titled = is_moment(name), is_measure(name) or _is_plural(name)
    is_label = name in LABELS and not is_titled and name not in POSITIONS
    if is_label or not any(
        char.isdigit() for field in fields for cell in field.cells[:3] for char in spell(cell)
    ):
        return 0
    try:
        typed = reader.measures(fields)
    except InputError:
        return 3 * is_titled  # the slip is reported when the column is read
    seen = {value for values in typed.values.values() for value in values if value is not None}
    if typed.kind is Kind.TIME:
        return 3 * (has_lengths or len(seen) > _FEW_TIMES)
    if typed.kind is Kind.DATE:
        return 3 * (is_timed or (any(isinstance(x, datetime) for x in seen) and has_lengths))
    if typed.kind is not Kind.NUMBER:
        return 0
    if is_titled or name in POSITIONS:
        return 3 if is_titled else 2
    numbers = np.array(sorted(map(number_of, seen)))
    if are_codes(fields) or (numbers % 1).any():
        return 0 if are_codes(fields) else 3
    span = numbers[-1] - numbers[0] + 1
    each = sample.distinct([at]) / sample.distinct([])
    if numbers[0] == 0 and span > _FEW_TIMES and sample.commonest(at) > _OFTEN:
        return 1
    is_count = (
        numbers[0] in (0, 1) and len(numbers) >= 0.7 * span and (span <= _FEW_LABELS or 2 * each >= span)
    )
    # Ids have one length and come round again, and are seldom all round numbers.
    is_id = (
        numbers[0] >= 100 and len(str(int(numbers[0]))) == len(str(int(numbers[-1]))) and (numbers % 5).any()
    )
    is_reused = len(numbers) <= max(_FEW_LABELS, len(sample.rows) / 4)
    return int(not (is_count or len(numbers) == span <= _FEW_LABELS or (is_id and is_reused)))


def _is_plural(name: str) -> bool:
    """`nurses` counts nurses, where `nurse` names one."""
    return len(name) > 3 and name.endswith("s") and not name.endswith(("ss", "us", "is", "pos"))
