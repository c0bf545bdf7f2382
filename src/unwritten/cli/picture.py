"""Examples as tables that fit the terminal."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.cells import cell_len

from unwritten.data.examples import Example, Examples
from unwritten.io.cells import Row
from unwritten.io.write import listed, title
from unwritten.io.write_grid import axes, grid
from unwritten.rules.english.words import spelt

_NOTHING = "."
_WIDEST_BOARD = 31  # columns: a month


def picture(examples: Examples, example: Example) -> Iterator[str]:
    """The lines that show one example."""
    decision = examples.decisions[0]
    titles = [title(examples, dimension.name) for dimension in decision.dimensions]
    sets = [dimension.set for dimension in decision.dimensions]
    match len(titles):
        case 0:
            header, row = listed(replace(examples, items=(example,)))
            return _aligned(list(zip(header, row, strict=True))[1:])
        case 2:
            return _aligned(_marks(example, titles) or _grouped(example, titles))
        case 3 if len(set(sets)) == 3:
            down, across, _ = axes(decision)
            return _aligned(grid(example, f"{titles[down]} \\ {titles[across]}"))
    return _aligned([titles, *example.true(decision)])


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
    texts = [[_NOTHING if cell is None else spelt(cell) for cell in row] for row in rows]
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
