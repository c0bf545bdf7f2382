"""Judge recovered formulas as their user would: change the inputs of both workbooks, and compare."""

import random
import warnings
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from bench.workbooks import office
from bench.workbooks.office import Cells, is_formula


def other_inputs(cells: Cells, seed: int) -> Cells:
    """Other values, of the kind that a person might type next. Titles, and counters from 1, stay."""
    draw, columns, found = random.Random(seed), defaultdict(list), {}
    for (sheet, address), value in cells.items():
        if not is_formula(value):
            columns[sheet, address.rstrip("0123456789")].append(((sheet, address), value))
    for column in columns.values():
        values = [value for _, value in column]
        texts = [value for value in values if isinstance(value, str)]
        repeated = [text for text in texts if texts.count(text) > 1] if len(texts) < 2000 else []
        for k, (cell, value) in enumerate(column):
            if isinstance(value, str):
                found[cell] = (
                    draw.choice(repeated) if value in repeated and len(repeated) > 0.7 * len(texts) else value
                )
            else:
                counts = (
                    type(value) is int
                    and (value - 1 in values[k - 1 : k] or value + 1 in values[k + 1 : k + 2])
                    and value - k < 3
                )
                found[cell] = value if counts else _other(value, draw)
    return found


def _other(value: Any, draw: random.Random) -> Any:
    match value:
        case bool():
            return value
        case int() if 1900 < value < 2100:
            return value + draw.choice([-1, 1])
        case int():
            return round(value * draw.uniform(0.8, 1.2)) + (draw.choice([0, 1]) if 1 < value < 10 else 0)
        case float():
            return round(value * draw.uniform(0.8, 1.2), 2 if abs(value) > 1 else 4)
        case date() if 1900 < value.year < 9000:
            return value + timedelta(draw.randint(-40, 40))
        case time():
            return (datetime.combine(date.min, value) + timedelta(minutes=draw.choice([5, 15, 20]))).time()
    return value


def judged(originals: Sequence[Path], lives: Sequence[Path], folder: Path, seed: int) -> list[office.Score]:
    changed = []
    with warnings.catch_warnings(action="ignore"):
        for k, (original, live) in enumerate(zip(originals, lives, strict=True)):
            inputs = other_inputs(office.cells_of(original), seed)
            changed += [
                office.with_inputs(x, inputs, folder / f"{k}-{name}.xlsx")
                for name, x in (("wanted", original), ("got", live))
            ]
        results = [
            office.cells_of(file, values=True) for file in office.recalculated(changed, folder / "calculated")
        ]
        return [
            office.score(office.cells_of(original), office.cells_of(live), *results[2 * k : 2 * k + 2])
            for k, (original, live) in enumerate(zip(originals, lives, strict=True))
        ]
