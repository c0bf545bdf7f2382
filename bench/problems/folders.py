"""Data folders, written and read back."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from bench.problems.problem import Example, Problem, Rows, Solution


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_table(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [str(cell).lower() if isinstance(cell, bool) else cell for cell in row] for row in rows
        )


def write_rows(path: Path, rows: Rows) -> None:
    write_table(path, [rows[0], *(row.values() for row in rows)])


def write_folder(folder: Path, examples: Sequence[Example]) -> None:
    """A table has an `example` column only if it differs between examples."""
    folder.mkdir(parents=True, exist_ok=True)
    header = ["example", *examples[0].problem.dimensions]
    rows = ([example.name, *decision] for example in examples for decision in sorted(example.solution))
    write_table(folder / "solutions.csv", [header, *rows])
    tables = {problem: problem.tables() for problem in dict.fromkeys(e.problem for e in examples)}
    for stem, first in tables[examples[0].problem].items():
        if all(own[stem] == first for own in tables.values()):
            write_rows(folder / f"{stem}.csv", first)
        else:
            own = [{"example": e.name, **row} for e in examples for row in tables[e.problem][stem]]
            write_rows(folder / f"{stem}.csv", own)


def read_solutions(path: Path, problem: Problem, only: str | None = None) -> dict[str, Solution]:
    """A `solutions.csv` in terms of the problem's own objects, by example, or `only` one.

    Columns match the dimensions by name, and the rest in order.
    """
    objects = {name: {str(item): item for item in items} for name, items in problem.dimensions.items()}
    found: dict[str, set[tuple[Any, ...]]] = {}
    for row in read_rows(path):
        example = row.pop("example")
        if only not in (None, example):
            continue
        others = [cell for column, cell in row.items() if column not in objects]
        cells = {name: row[name] if name in row else others.pop(0) for name in objects}
        found.setdefault(example, set()).add(tuple(objects[name][cell] for name, cell in cells.items()))
    return {example: frozenset(decisions) for example, decisions in found.items()}
