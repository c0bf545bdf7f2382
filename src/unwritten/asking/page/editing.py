"""A solution that the person changes: the cells of a grid, or a field for each column of a table."""

from collections.abc import Mapping
from dataclasses import dataclass

from unwritten.asking.display import Panel
from unwritten.asking.picks import is_table, picks_at
from unwritten.asking.questions import Picks
from unwritten.asking.typed import typed_cell
from unwritten.data.instance import Instance
from unwritten.reporting.grid import numbers_in
from unwritten.reporting.layout import Code
from unwritten.rules.syntax import Decision, Sort


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    text: str
    choices: tuple[str, ...]


def fields(panel: Panel, form: Mapping[str, str]) -> list[Field]:
    layout, (cells,) = panel.picture.layout, panel.picture.cells
    return [
        Field(f"column{i}", label[0], form.get(f"column{i}", _text(cell.codes)), _choices(column))
        for i, (label, column, cell) in enumerate(
            zip(layout.across.labels, layout.instance.decisions, cells, strict=True)
        )
    ]


def edited(instance: Instance, form: Mapping[str, str]) -> Picks:
    if is_table(instance):
        texts = ((column, form.get(f"column{i}", "")) for i, column in enumerate(instance.decisions))
        return tuple((column.name, typed_cell(column, text)) for column, text in texts)
    return picks_at(instance, numbers_in(form.get("true"), instance.width))


def _text(codes: tuple[Code, ...]) -> str:
    return codes[0].text if codes else ""


def _choices(column: Decision) -> tuple[str, ...]:
    return ("true", "false") if column.sort is Sort.BOOLEAN else column.categories
