"""A sheet as it stands in its file, with the part that each cell was understood to play."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from unwritten.data.examples import Examples
from unwritten.io.cells import Sheet, column_letters, spell
from unwritten.io.grid.roster import Roster
from unwritten.io.kinds import fold
from unwritten.rules.names import normal

_MOST_ROWS, _MOST_COLUMNS = 80, 70  # enough to judge a reading by

At = tuple[int, int]


@dataclass(frozen=True)
class Drawn:
    letters: Sequence[str]
    rows: Sequence[Sequence[tuple[str, str]]]  # each cell's text and part
    is_cut: bool


def rosters_of(examples: Examples | None) -> list[Roster]:
    return [one.origin for one in (*examples.items, *examples.unplanned) if one.origin] if examples else []


def codes_of(examples: Examples | None) -> dict[str, tuple[str, int]]:
    """Each code in the grids, most used first, with what it was taken for and its number of cells."""
    found: Counter[str] = Counter()
    parts: dict[str, tuple[str, str]] = {}
    for roster in rosters_of(examples):
        for *_, code in roster.entries():
            found[word := fold(spell(code))] += 1
            parts.setdefault(word, (spell(code), _part(roster, word)))
    return {parts[word][0]: (parts[word][1], uses) for word, uses in found.most_common()}


def _part(roster: Roster, word: str) -> str:
    return "away" if word in roster.away else "off" if word in roster.ignored else "work"


def drawn(sheet: Sheet, examples: Examples | None) -> Drawn:
    cells = sheet.cells()[1]
    parts: dict[At, str] = {}
    for roster in rosters_of(examples):
        if roster.sheet.place == sheet.place:
            parts |= _grid_parts(roster, cells)
    if examples and not rosters_of(examples):
        parts = _table_parts(examples, cells)
    rows = [
        [(spell(cell), parts.get((i, j), "out" * (cell != ""))) for j, cell in enumerate(row[:_MOST_COLUMNS])]
        for i, row in enumerate(cells[:_MOST_ROWS])
    ]
    width = len(cells[0]) if cells else 0
    return Drawn(
        [column_letters(j) for j in range(min(width, _MOST_COLUMNS))],
        rows,
        len(cells) > _MOST_ROWS or width > _MOST_COLUMNS,
    )


def _grid_parts(roster: Roster, cells: Sequence[Sequence[object]]) -> dict[At, str]:
    first = roster.slots[0]
    is_turned = len({s.column for s in roster.slots if s.name == first.name}) == 1 < len(roster.days)

    def at(row: int, column: int) -> At:
        return (column, row) if is_turned else (row, column)

    lines = {at(slot.row, slot.column)[0]: slot.name for slot in roster.slots}
    days = {at(slot.row, slot.column)[1] for slot in roster.slots}
    parts = {at(i, j): "day" for i in range(max(min(lines) - 3, 0), min(lines)) for j in days}
    facts = {normal(title) for own in roster.names.values() for title in own}
    for j in range(min(days)):
        column = {i: cells[at(i, j)[0]][at(i, j)[1]] for i in (*range(min(lines)), *lines)}
        is_names = sum(column[i] == name for i, name in lines.items()) > len(lines) / 2
        titles = [i for i in range(min(lines)) if normal(str(column[i])) in facts]
        if is_names or titles:
            parts |= dict.fromkeys(
                (at(i, j) for i in (*(titles or [min(lines) - 1]), *lines)), "name" if is_names else "fact"
            )
    parts = {(i, j): part for (i, j), part in parts.items() if min(i, j) >= 0 and cells[i][j] != ""}
    for slot in roster.slots:
        own = [slot.name] if roster.has_people_inside else slot.codes
        parts[slot.row, slot.column] = _part(roster, fold(spell(own[0]))) if slot.codes else "free"
    return parts


def _table_parts(examples: Examples, cells: Sequence[Sequence[object]]) -> dict[At, str]:
    instance = examples.items[0].instance
    facts = {name for objects in instance.sets.values() for name in objects.attributes}
    facts |= {name for relation in instance.relations.values() for name in relation.values}
    keys = {normal(key.name) for relation in instance.relations.values() for key in relation.keys}
    known = dict.fromkeys(facts, "fact") | dict.fromkeys([*keys, *instance.sets], "name") | {"example": "day"}
    for decision in examples.decisions:
        known |= {normal(d.name): "name" for d in decision.dimensions} | {normal(decision.name): "work"}
    titled = ([known.get(normal(str(cell))) for cell in row] for row in cells[:_MOST_ROWS])
    top, header = next(((i, row) for i, row in enumerate(titled) if any(row)), (0, []))
    return {(i, j): part for j, part in enumerate(header) if part for i in range(top, _MOST_ROWS)}
