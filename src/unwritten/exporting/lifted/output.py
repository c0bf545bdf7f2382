"""What a model needs to print its solution as a solutions.csv."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

from unwritten.data.instance import Kind, Value
from unwritten.exporting.lifted.code import Code, Entry, Loop, Op, apply, product
from unwritten.exporting.lifted.model import Model, Variable
from unwritten.exporting.lifted.tables import Indices
from unwritten.exporting.task import Task
from unwritten.io.write import cell_text
from unwritten.rules.names import normal
from unwritten.rules.syntax import Sort
from unwritten.rules.values import value_lines


@dataclass(frozen=True)
class Listing:
    """A header, and a row of `cells` for each case of the `loops`. A table has no loops."""

    header: str
    cells: Sequence[Code]  # each is text
    loops: tuple[Loop, ...] = ()

    @property
    def blank(self) -> str:
        """The row that stands for an example in which nothing is true."""
        return "1" + "," * len(self.cells)


def spellings(model: Model) -> dict[Indices, tuple[str, list[str]]]:
    """The name of an array, and its CSV cells, for each printed set whose indices are not its labels."""
    printed = [among for v in model.variables if v.decision for among in (*v.over, v.choice) if among]
    return {
        among: (
            model.tables.identifiers.of(("names", among), f"{among.name.lower()}_name", "x"),
            list(map(_cell, among.labels)),
        )
        for among in printed
        if not (among.are_values and among.kind is Kind.NUMBER)
    }


def listings(model: Model, task: Task) -> list[Listing]:
    """A plan's values stand in the rows of its first decision. History is left out."""
    names, values = spellings(model), value_lines(task.instance.decisions)
    variables = {line: variable for variable in model.variables if (line := variable.decision)}

    def header(columns: Sequence[str]) -> str:
        titles = (task.titles.get(name) or task.titles.get(normal(name), name) for name in columns)
        return ",".join(["example", *map(_cell, titles)])

    def label(among: Indices, index: Code) -> Code:
        return Entry(names[among][0], (index,)) if among in names else apply(Op.SHOW, index)

    def shown(variable: Variable, sort: Sort, keys: Sequence[Code]) -> Code:
        value = _value(variable, keys)
        if variable.choice:
            return label(variable.choice, value)
        if sort is Sort.TIME and not variable.is_float:
            return apply(Op.CLOCK, product(3600 // variable.scale, value))
        if sort is Sort.MOMENT and not variable.is_float:
            day = apply(Op.FLOOR_DIV, value, variable.scale)
            seconds = product(86400 // variable.scale, apply(Op.MINUS, value, product(variable.scale, day)))
            date = apply(Op.CALENDAR, apply(Op.PLUS, day, model.tables.day_zero))
            return apply(Op.SPACED, date, apply(Op.CLOCK, seconds))
        if sort is Sort.DATE:
            return apply(Op.CALENDAR, apply(Op.PLUS, value, model.tables.day_zero))
        if variable.scale > 1:
            return apply(Op.DECIMAL, value, len(str(variable.scale)) - 1)
        return apply(Op.SHOW, value if variable.bounds else apply(Op.PLUS, value, 0))

    found = []
    for line, variable in variables.items():
        if not line.dimensions or line.name in values:
            continue
        loops = _loops(variable, model, task)
        keys: list[Code] = [Entry(loop.variable) for loop in loops]
        if variable.axis is not None:
            keys.insert(variable.axis, _value(variable, keys))
        elif line.sort is Sort.BOOLEAN:
            loops[-1] = Loop(
                loops[-1].variable, loops[-1].collection, (*loops[-1].where, _value(variable, keys))
            )
        places = dict(zip(line.dimensions, keys, strict=True))
        more = [*values.values()] if line is task.instance.decisions[0] else []
        more += [line] * (line.sort is not Sort.BOOLEAN)
        cells = [label(model.tables.set(dimension.set), key) for dimension, key in places.items()]
        cells += [shown(variables[one], one.sort, [places[d] for d in one.dimensions]) for one in more]
        found.append(
            Listing(header([*(d.name for d in places), *(one.name for one in more)]), cells, tuple(loops))
        )
    if single := [line for line in variables if not line.dimensions]:
        cells = [shown(variables[line], line.sort, ()) for line in single]
        found.append(Listing(header([line.name for line in single]), cells))
    return found


def _value(variable: Variable, keys: Sequence[Code]) -> Code:
    return apply(Op.VALUE, Entry(variable.name, tuple(keys)))


def _loops(variable: Variable, model: Model, task: Task) -> list[Loop]:
    letters, loops = [among.name[0].lower() for among in variable.over], []
    for i, (letter, among) in enumerate(zip(letters, variable.over, strict=True)):
        stem = letter + str(i + 1) * (letters.count(letter) > 1)
        name, history = (
            model.tables.identifiers.of(("variable", stem), stem, "i"),
            task.instance.sets[among.remark].history,
        )
        is_planned = apply(Op.AT_LEAST, Entry(name), among.range.start + history)
        loops.append(Loop(name, Entry(among.name), (is_planned,) * bool(history)))
    return loops


def _cell(value: Value) -> str:
    text = io.StringIO()
    csv.writer(text).writerow([cell_text(value)])
    return text.getvalue().removesuffix("\r\n")
