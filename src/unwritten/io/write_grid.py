"""An example as a grid: one made for it, or the one that it came from with its codes changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Kind, Objects, Value
from unwritten.io.cells import Area, Cell, Row, spell
from unwritten.io.dates import WEEKDAYS
from unwritten.io.grid.roles import axes
from unwritten.io.grid.roster import BETWEEN_CODES, Axes, Roster, Slot
from unwritten.io.kinds import fold
from unwritten.io.numbers import readings
from unwritten.rules.names import normal

At = tuple[int, int]


def title(examples: Examples, name: str) -> str:
    """How the data spell a dimension or a variable."""
    return examples.titles.get(name) or examples.titles.get(normal(name), name)


def axes_of(example: Example) -> Axes:
    roster: Roster | None = example.origin
    return roster.axes if roster else axes(example.instance.decisions[0].dimensions)


def fits_a_grid(examples: Examples) -> bool:
    """Not if a code would be read back as text though it is none, or as two codes for a comma in it."""
    if len(examples.decisions) > 1 or len(examples.decisions[0].dimensions) != 3:
        return False
    labels = (label for example in examples for label in _sets(example)[2].labels)
    return all(
        not BETWEEN_CODES.search(label) if isinstance(label, str) else spell(label).isdecimal()
        for label in labels
    )


def grid(example: Example, corner: str) -> list[Row]:
    """A header, then a row for each person, with the absences of the grid that it came from."""
    names, days, _ = _sets(example)
    rows: list[list[Value | None]] = [[name, *[None] * len(days)] for name in names.labels]
    chosen = _chosen(example)
    for at, slots in slots_of(example).items():
        chosen[at] += _absences(example.origin, slots)
    for (name, day), codes in chosen.items():
        rows[name][day + 1] = _cell(codes)
    return [[corner, *days.labels], *rows]


def with_margins(examples: Examples, example: Example) -> tuple[list[Row], Area]:
    """The grid with the attributes that the data's own grids had, and where its codes are."""
    down, across, _ = (examples.decisions[0].dimensions[i] for i in axes_of(example))
    people, days, _ = _sets(example)
    (corner, *labels), *body = grid(example, title(examples, down.name))
    names = examples.margins.get(down.set, ())
    header: list[Row] = [[corner, *(title(examples, name) for name in names), *labels]]
    if "weekday" in examples.margins.get(across.set, ()) and days.kind is not Kind.DATE:
        weekdays, weekend = days.attributes["weekday"].values, days.attributes.get("weekend")
        if None not in weekdays:
            header.append([*[None] * (len(names) + 1), *weekdays])
        if weekend and weekend.values != tuple(day in WEEKDAYS[5:] for day in weekdays) and len(header) > 1:
            header.append(["weekend", *[None] * len(names), *map(_worded, weekend.values)])
    rows: list[Row] = [
        [person, *(_worded(people.attributes[name].values[i]) for name in names), *codes]
        for i, (person, *codes) in enumerate(body)
    ]
    return header + rows, Area(len(header), len(names) + 1, len(header + rows) - 1, len(header[0]) - 1)


def slots_of(example: Example) -> dict[At, list[Slot]]:
    """The cells of the grid that it came from, by the places of their name and day. History has none."""
    found = defaultdict(list)
    if roster := example.origin:
        names, days, _ = map(_Finder, _sets(example))
        own = set(list(roster.days)[roster.history :])
        for slot in roster.slots:
            if (
                slot.day in own
                and (name := names[slot.name]) is not None
                and (day := days[slot.day]) is not None
            ):
                found[name, day].append(slot)
    return found


def settled(example: Example) -> list[int]:
    """The places, in its values, of what its grid has filled in: shifts, and days that are marked as off."""
    if not (roster := example.origin):
        return []
    places = np.arange(example.instance.width)
    places = replace(example, values=places).tensor(example.instance.decisions[0]).transpose(roster.axes)
    # Where nothing is left empty, the mark of a day off is what the template starts with.
    are_marks_meant = sum(slot.cell == "" for slot in roster.slots) > len(roster.slots) / 4
    found: list[int] = []
    for at, slots in slots_of(example).items():
        codes = [code for slot in slots for code in slot.codes if fold(spell(code)) not in roster.away]
        if roster.has_people_inside:  # a duty may need more people than it has so far
            found += (place for place in places[at].tolist() if example.values[place])
        elif example.values[places[at]].any() or (codes and are_marks_meant):
            found += places[at].tolist()
    return found


class _Finder:
    """The place among a set's objects of one as a sheet spells it."""

    def __init__(self, objects: Objects) -> None:
        self.exact = {spell(label): at for at, label in enumerate(objects.labels)}
        self.loose = {_loosely(label): at for at, label in enumerate(objects.labels)}

    def __getitem__(self, cell: Cell) -> int | None:
        return self.exact[spell(cell)] if spell(cell) in self.exact else self.loose.get(_loosely(cell))


def _loosely(cell: Cell) -> object:
    return readings(spell(cell))[0] or fold(spell(cell))


def changes(example: Example) -> dict[At, Value | None]:
    """The new content of the cells of its grid that no longer say what it does."""
    roster: Roster = example.origin
    codes, chosen = _sets(example)[2], _chosen(example)
    finder, marks = _Finder(codes), _marks(roster)
    changed: dict[At, Value | None] = {}
    for at, slots in slots_of(example).items():
        wanted = dict.fromkeys(finder[code] for code in chosen.get(at, ()))
        had = [[finder[code] for code in slot.codes if not roster.is_off(code)] for slot in slots]
        new = [code for code in wanted if all(code not in own for own in had)]
        # A person may have two rows. A new code goes where one has gone, or else into the first.
        order = sorted(zip(slots, had, strict=True), key=lambda pair: wanted.keys() >= {*pair[1]})
        for slot, own in order:
            added = [code for code in new if slot.shift is None or code == finder[slot.shift]]
            if roster.has_people_inside and slot is not order[-1][0]:  # a duty's places take one person each
                added = added[: not wanted.keys() & {*own}]
            new = [code for code in new if code not in added]
            if (now := [code for code in own if code in wanted] + added) != own:
                labels = [codes.labels[code] for code in now if code is not None]
                content = _cell([*labels, *_absences(roster, [slot])])
                is_mark = content is None or (slot.shift is not None and bool(now))
                changed[slot.row, slot.column] = marks[bool(now)] if is_mark else content
            elif slot.cell == "" != roster.filler:
                changed[slot.row, slot.column] = roster.filler
    return changed | dict(_unmerged(roster, changed))


def _unmerged(roster: Roster, changed: Mapping[At, Value | None]) -> Iterator[tuple[At, Value | None]]:
    """A code that is merged over several days must stand in each cell once one of them changes."""
    for area in roster.sheet.merged:
        inside = {
            (row, column)
            for row in range(area.top, area.bottom + 1)
            for column in range(area.left, area.right + 1)
        }
        if not inside.isdisjoint(changed):
            others = inside - changed.keys()
            yield from (((s.row, s.column), s.cell) for s in roster.slots if (s.row, s.column) in others)


def _marks(roster: Roster) -> list[Value | None]:
    """What its cells usually say for no and, in a grid of 0 and 1, for yes."""
    usual: list[Counter[Cell]] = [Counter(), Counter()]
    for slot in roster.slots:
        if not _absences(roster, [slot]):
            usual[not all(map(roster.is_off, slot.codes))][slot.cell] += 1
    no, yes = (max(cells, key=cells.__getitem__, default="") for cells in usual)
    return [(None if no == "" else no) if roster.filler == "" else roster.filler, yes or 1]


def _sets(example: Example) -> list[Objects]:
    dimensions = example.instance.decisions[0].dimensions
    return [example.instance.sets[dimensions[i].set] for i in axes_of(example)]


def _chosen(example: Example) -> dict[At, list[Value]]:
    codes, chosen = _sets(example)[2].labels, defaultdict(list)
    tensor = example.tensor(example.instance.decisions[0]).transpose(axes_of(example))
    for name, day, code in np.argwhere(tensor).tolist():
        chosen[name, day].append(codes[code])
    return chosen


def _absences(roster: Roster, slots: Sequence[Slot]) -> list[Cell]:
    return list(
        dict.fromkeys(code for slot in slots for code in slot.codes if fold(spell(code)) in roster.away)
    )


def _cell(codes: Sequence[Value]) -> Value | None:
    if len(codes) <= 1:
        return next(iter(codes), None)
    # Without the space, the codes 1 and 2 would look like the number 1,2.
    return ("," if all(re.fullmatch(r"\D\w?", spell(code)) for code in codes) else ", ").join(
        map(spell, codes)
    )


def _worded(value: Value | None) -> Value | None:
    return ("no", "yes")[value] if isinstance(value, bool) else value
