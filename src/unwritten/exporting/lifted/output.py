"""What a model needs to print its solution as a solutions.csv."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass

from unwritten.data.instance import Kind, Value
from unwritten.exporting.lifted.model import Model, Variable
from unwritten.exporting.lifted.tables import Indices
from unwritten.exporting.task import Task
from unwritten.io.write import cell_text
from unwritten.rules.names import normal
from unwritten.rules.syntax import Sort


@dataclass(frozen=True)
class Listing:
    """A header, and a row for each index of `loops` that is true or has a value. A table has no loops."""

    header: str
    variables: Sequence[Variable]
    loops: Sequence[tuple[str, Indices]] = ()

    @property
    def is_selection(self) -> bool:
        """Only the true decisions are listed."""
        return (
            bool(self.loops)
            and self.variables[0].decision.sort is Sort.BOOLEAN
            and not self.variables[0].choice
        )


def spellings(model: Model) -> dict[Indices, tuple[str, list[str]]]:
    """The name of an array, and its CSV cells, for each printed set whose indices are not its labels."""
    printed = [among for variable in model.variables for among in (*variable.over, variable.choice) if among]
    return {
        among: (
            model.tables.identifiers.of(("names", among), f"{among.name.lower()}_name", "x"),
            list(map(_cell, among.labels)),
        )
        for among in printed
        if not (among.are_values and among.kind is Kind.NUMBER)
    }


def listings(model: Model, task: Task) -> list[Listing]:
    def header(names: Sequence[str]) -> str:
        titles = (task.titles.get(name) or task.titles.get(normal(name), name) for name in names)
        return ",".join(["example", *map(_cell, titles)])

    found = []
    for variable in (v for v in model.variables if v.over):
        names = [dimension.name for dimension in variable.decision.dimensions]
        names += [variable.decision.name] * (variable.decision.sort is not Sort.BOOLEAN)
        letters = [among.name[0].lower() for among in variable.over]
        stems = [letter + str(i + 1) * (letters.count(letter) > 1) for i, letter in enumerate(letters)]
        loops = [model.tables.identifiers.of(("variable", stem), stem, "i") for stem in stems]
        found.append(Listing(header(names), [variable], list(zip(loops, variable.over, strict=True))))
    if single := [v for v in model.variables if not v.over]:
        found.append(Listing(header([v.decision.name for v in single]), single))
    return found


def _cell(value: Value) -> str:
    text = io.StringIO()
    csv.writer(text).writerow([cell_text(value)])
    return text.getvalue().removesuffix("\r\n")
