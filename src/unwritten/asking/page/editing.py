"""A solution that the person changes: the cells of a grid, or a field for each column of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

from numpy.typing import NDArray

from unwritten.asking.picks import is_table, picks_at
from unwritten.asking.questions import Picks
from unwritten.asking.typed import typed_cell, typed_number
from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Value
from unwritten.reporting.grid import numbers_in
from unwritten.reporting.layout import Code
from unwritten.reporting.picture import Picture
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Decision, Sort

_SPARE_ROWS = 3


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    text: str
    choices: tuple[str, ...]


def fields(picture: Picture, form: Mapping[str, str]) -> list[Field]:
    layout, (cells,) = picture.layout, picture.cells
    return [
        Field(f"column{i}", label[0], form.get(f"column{i}", _text(cell.codes)), _choices(column))
        for i, (label, column, cell) in enumerate(
            zip(layout.across.labels, layout.instance.decisions, cells, strict=True)
        )
    ]


def rows(instance: Instance, values: NDArray[Any], form: Mapping[str, str]) -> list[list[Field]]:
    """A plan with decided values, as its rows and a few empty ones."""
    titles = [d.name for d in instance.decisions[0].dimensions] + [value.name for value in instance.decided]
    known = [["" if x is None else spelt(x) for x in row] for row in Example("", instance, values).rows()]
    return [
        [
            Field(f"row{i}-{k}", title, form.get(f"row{i}-{k}", text), ())
            for k, (title, text) in enumerate(zip(titles, texts, strict=True))
        ]
        for i, texts in enumerate(known + [[""] * len(titles)] * _SPARE_ROWS)
    ]


def edited(instance: Instance, form: Mapping[str, str]) -> Picks:
    if instance.decided:
        lines = [None for _ in instance.decisions[0].dimensions] + list[Decision | None](instance.decided)
        numbers = takewhile(lambda i: f"row{i}-0" in form, count())
        typed = ([form.get(f"row{i}-{k}", "").strip() for k in range(len(lines))] for i in numbers)
        return tuple(tuple(map(_typed, lines, texts)) for texts in typed if texts[0])
    if is_table(instance):
        texts = ((column, form.get(f"column{i}", "")) for i, column in enumerate(instance.decisions))
        return tuple((column.name, typed_cell(column, text)) for column, text in texts)
    return picks_at(instance, numbers_in(form.get("true"), instance.width))


def _typed(line: Decision | None, text: str) -> Value:
    return typed_number(text) if line and line.sort in (Sort.INTEGER, Sort.REAL) else text


def _text(codes: tuple[Code, ...]) -> str:
    return codes[0].text if codes else ""


def _choices(column: Decision) -> tuple[str, ...]:
    return ("true", "false") if column.sort is Sort.BOOLEAN else column.categories
