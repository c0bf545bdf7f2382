"""Examples as tables that fit the terminal."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from rich.cells import cell_len

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Hours, number_of
from unwritten.io.cells import Row
from unwritten.io.history import without_history
from unwritten.io.objects import natural
from unwritten.io.write import listed
from unwritten.io.write_grid import axes_of, grid, title
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Sort

_NOTHING = "."
_WIDEST_BOARD = 31  # columns: a month


def picture(examples: Examples, example: Example) -> Iterator[str]:
    """The lines that show one example."""
    example = without_history(example)
    decision, *values = examples.decisions
    titles = [title(examples, dimension.name) for dimension in decision.dimensions]
    header, *rows = (row[1:] for row in listed(replace(examples, items=(example,))))
    if not titles:
        return _aligned(list(zip(header, *rows, strict=True)))
    if len(titles) == 2 and not values:
        return _aligned(_marks(example, titles) or _grouped(example, titles))
    if len({dimension.set for dimension in decision.dimensions}) == len(titles) == 3 and not values:
        down, across, _ = axes_of(example)
        days, *body = grid(example, f"{titles[down]} \\ {titles[across]}")
        return _aligned([*_calendar(days), *body])
    return _aligned([header, *_in_order(examples, rows)])


def _calendar(header: Row) -> list[Row]:
    """Dates as a weekday over a number, so that a month fits."""
    days = [day for day in header[1:] if type(day) is date]
    if len(days) < len(header) - 1:
        return [header]
    months = dict.fromkeys(f"{day:%b %Y}" for day in (days[0], days[-1]))
    return [
        [" to ".join(months), *(f"{day:%a}"[:2] for day in days)],
        [header[0], *(day.day for day in days)],
    ]


def _in_order(examples: Examples, rows: list[Row]) -> list[Row]:
    """A timetable or a route reads by its times or stops, within whatever they do not depend on."""
    decision, *values = examples.decisions
    if not values:
        return rows
    own = {dimension.name for dimension in values[0].dimensions}
    groups = [at for at, dimension in enumerate(decision.dimensions) if dimension.name not in own]
    if not groups and values[0].sort is not Sort.TIME:
        return rows
    first = len(decision.dimensions)
    return sorted(rows, key=lambda row: ([natural(str(row[at])) for at in groups], number_of(row[first])))


def _marks(example: Example, titles: Sequence[str]) -> list[Row]:
    """A board with a mark for each true decision, if the columns are few and have short names."""
    decision = example.instance.decisions[0]
    down, across = (example.instance.sets[dimension.set].labels for dimension in decision.dimensions)
    if len(across) > _WIDEST_BOARD or any(len(spelt(label)) > 3 for label in across):
        return []
    marks = ([None if not chosen else "x" for chosen in row] for row in example.tensor(decision))
    return [[" \\ ".join(titles), *across], *([label, *row] for label, row in zip(down, marks, strict=True))]


def _grouped(example: Example, titles: Sequence[str]) -> list[Row]:
    partners: dict[str, list[str]] = {}
    for first, second in example.true(example.instance.decisions[0]):
        partners.setdefault(spelt(first), []).append(spelt(second))
    return [titles, *([first, ", ".join(seconds)] for first, seconds in partners.items())]


def _aligned(rows: Sequence[Row]) -> Iterator[str]:
    """Columns that do not fit go on in a further block, which repeats the first."""
    texts = [
        [_NOTHING if cell is None else str(cell) if isinstance(cell, Hours) else spelt(cell) for cell in row]
        for row in rows
    ]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    gap = 1 if len(widths) > 8 else 2
    room = shutil.get_terminal_size((120, 0)).columns
    blocks = [[0]]
    for column in range(1, len(widths)):
        if len(blocks[-1]) > 1 and sum(widths[i] + gap for i in blocks[-1]) + widths[column] > room:
            blocks.append([0])
        blocks[-1].append(column)
    for block in blocks:
        if block is not blocks[0]:
            yield ""
        for row in texts:
            yield "".join(row[i] + " " * (widths[i] - cell_len(row[i]) + gap) for i in block).rstrip()
