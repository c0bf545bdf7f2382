"""A solution that the person changes: cells for ask.js to edit, or a field for each column of a table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from unwritten.asking.display import Panel
from unwritten.asking.picks import is_table, picks_at
from unwritten.asking.questions import Picks
from unwritten.asking.typed import typed_cell
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.reporting.layout import Code
from unwritten.rules.syntax import Decision, Sort


@dataclass(frozen=True)
class Field:
    name: str
    title: str
    text: str
    choices: tuple[str, ...]


def editor(panel: Panel, form: Mapping[str, str]) -> dict[str, object]:
    """The layout as JSON. A decision is its position in an example's values."""
    layout = panel.picture.layout
    original = " ".join(map(str, np.flatnonzero(panel.values == 1)))
    return {
        "places": np.stack([layout.cell, layout.decision, layout.code], -1).reshape(-1, 3).tolist(),
        "codes": [
            {"text": c.text, "name": c.name, "tone": c.tone, "mirrored": c.mirrored} for c in layout.codes
        ],
        "original": original,
        "true": form.get("true", original),
    }


def fields(panel: Panel, form: Mapping[str, str]) -> list[Field]:
    layout, (cells,) = panel.picture.layout, panel.picture.cells
    return [
        Field(f"column{i}", label[0], form.get(f"column{i}", _text(cell.codes)), _choices(code.value_of))
        for i, (label, code, cell) in enumerate(zip(layout.across.labels, layout.codes, cells, strict=False))
    ]


def edited(instance: Instance, form: Mapping[str, str]) -> Picks:
    if is_table(instance):
        texts = ((column, form.get(f"column{i}", "")) for i, column in enumerate(instance.decisions))
        return tuple((column.name, typed_cell(column, text)) for column, text in texts)
    places = [
        int(word) if word.isdecimal() and len(word) < 10 else -1 for word in form.get("true", "?").split()
    ]
    if not all(0 <= place < instance.width for place in places):
        raise InputError("the changed cells could not be read. Load the page again")
    return picks_at(instance, sorted(places))


def _text(codes: tuple[Code, ...]) -> str:
    return codes[0].text if codes else ""


def _choices(column: Decision | None) -> tuple[str, ...]:
    assert column is not None
    return ("true", "false") if column.sort is Sort.BOOLEAN else column.categories
