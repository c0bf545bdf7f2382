"""What a grid holds, and in which cells, so that a plan can be written back into them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from unwritten.errors import InputError
from unwritten.io.cells import Cell, Sheet, spell
from unwritten.io.kinds import fold

BETWEEN_CODES = re.compile(" ?[,;，、；] ?")

Facts = dict[str, Cell]


class Axes(NamedTuple):
    """Which of three dimensions goes where."""

    down: int
    across: int
    inside: int


class Slot(NamedTuple):
    """A cell for codes. `row` and `column` are the sheet's own, from 0."""

    line: int
    row: int
    column: int
    name: Cell
    day: Cell
    cell: Cell
    codes: Sequence[Cell]
    shift: Cell | None = None  # the one that the cell says yes or no to, in a grid of 0 and 1


@dataclass(eq=False)
class Roster:
    """Usually `names` are people and the codes are shifts. If `has_people_inside`, it is the other way."""

    sheet: Sheet
    names: dict[Cell, Facts] = field(default_factory=dict)
    days: dict[Cell, Facts] = field(default_factory=dict)
    slots: list[Slot] = field(default_factory=list)
    history: int = 0  # days at the start that are carried over
    notes: list[str] = field(default_factory=list)  # none if nothing was guessed
    corner: str = ""
    namesakes: InputError | None = None  # to be raised if the names turn out to be people
    # What may date the days: their numbers as written, if they may be a month's, and the titles around them.
    numbers: list[int] = field(default_factory=list)
    titles: list[Cell] = field(default_factory=list)
    ordinals: list[int] = field(default_factory=list)  # of undated days, where the months' order is known
    # Settled once all the grids have been seen.
    axes: Axes = field(default=Axes(0, 1, 2))
    has_people_inside: bool = False
    ignored: frozenset[str] = frozenset()  # folded, as are the next
    away: frozenset[str] = frozenset()
    is_unplanned: bool = False
    filler: Cell = ""  # what the other sheets have on a day off, if this one is unplanned
    is_set_aside: bool = False  # it is unplanned, and among `Examples.unplanned`
    is_history: bool = False  # it is no example, and is read only for the days before another

    def entries(self) -> Iterator[tuple[Slot, Cell, Cell]]:
        """Each code in each cell, as a person and a shift."""
        for slot in self.slots:
            for code in slot.codes:
                yield (slot, code, slot.name) if self.has_people_inside else (slot, slot.name, code)

    def is_off(self, code: Cell) -> bool:
        return (word := fold(spell(code))) in self.ignored or word in self.away

    def rename_days(self, names: dict[Cell, Cell]) -> None:
        """Days without a new name are left out."""
        self.days = {names[day]: facts for day, facts in self.days.items() if day in names}
        self.slots = [slot._replace(day=names[slot.day]) for slot in self.slots if slot.day in names]
