"""Which dimension is a grid's names, which its days, and which is in its cells."""

from collections.abc import Sequence

from unwritten.errors import InputError
from unwritten.io.cells import spell
from unwritten.io.grid.codes import OFF_WORDS, declared
from unwritten.io.grid.roster import Axes, Roster
from unwritten.io.kinds import fold
from unwritten.rules.english.words import is_time
from unwritten.rules.names import normal
from unwritten.rules.syntax import Decision, Dimension, Model

_USUAL = ("person", "day", "shift")
_PEOPLE = {
    "person",
    "people",
    "name",
    "nurse",
    "doctor",
    "staff",
    "employee",
    "worker",
    "volunteer",
    "member",
}
_WORK = {"shift", "role", "duty", "task", "job", "post"}


def axes(dimensions: Sequence[Dimension]) -> Axes:
    """In the order of the dimensions, except that a time goes across, a shift inside and a person down."""
    names = [normal(dimension.name).replace("_", " ") for dimension in dimensions]
    free = [i for i in (1, 0, 2) if names[i] not in ("shift", "person")]
    across = next((i for i in free if is_time(names[i])), free[0])
    others = (i for i in range(3) if i != across)
    down, inside = sorted(others, key=lambda i: (names[i] in _WORK) - (names[i] in _PEOPLE))
    return Axes(down, across, inside)


def code_set(decision: Decision) -> str | None:
    """The set whose objects are codes, such as shifts: that of a grid's cells, or else the last."""
    dimensions = decision.dimensions
    return dimensions[axes(dimensions).inside if len(dimensions) == 3 else -1].set if dimensions else None


def has_shifts(decision: Decision) -> bool:
    return code_set(decision) in _WORK


def grid_dimensions(columns: Sequence[str], model: Model | None) -> Sequence[Dimension]:
    """Those of the rules, or else those that --columns names."""
    names = [entry.split("=")[0].strip() for entry in columns] or _USUAL
    if len(names) != 3 or len(set(map(normal, names))) != 3:
        raise InputError(
            "a grid has three dimensions, so --columns needs three names, such as nurse,day,shift"
        )
    if model and len(model.decisions[0].dimensions) != 3:
        raise InputError(
            "a grid has three dimensions, and these rules do not. Use another --layout", model.file
        )
    return model.decisions[0].dimensions if model else [Dimension(name, normal(name)) for name in names]


def has_people_inside(
    rosters: Sequence[Roster], dimensions: Sequence[Dimension], columns: Sequence[str], model: Model | None
) -> bool:
    """Whether the cells hold people, and the names beside them are shifts or roles."""
    order = axes(dimensions)
    people, work = dimensions[order.down], dimensions[order.inside]
    guessed = [roster for roster in rosters if roster.notes and roster.slots[0].shift is None]
    if not guessed or people.set == work.set:
        return False
    names = {fold(spell(name)) for roster in guessed for name in roster.names}
    codes = {fold(spell(code)) for roster in guessed for slot in roster.slots for code in slot.codes}
    staff, duties = declared(model, people.set), declared(model, work.set)
    if votes := len(staff & codes) + len(duties & names) - len(staff & names) - len(duties & codes):
        return votes > 0
    corner = normal(guessed[0].corner)
    if corner in (normal(people.name), *_PEOPLE, normal(work.name), *_WORK):
        return corner in (normal(work.name), *_WORK) and corner != normal(people.name)
    # Names are longer than shift codes, and there are more people than duties.
    is_wordy = sum(len(code) > 2 for code in codes) >= len(codes) / 2
    are_many = (
        is_wordy and len(codes) > len(names) and codes.isdisjoint({*OFF_WORDS, "early", "late", "night"})
    )
    given = [normal(entry.split("=")[0]) for entry in columns]
    if {normal(people.name), normal(work.name)} <= set(given):
        return given.index(normal(people.name)) > given.index(normal(work.name)) and is_wordy
    # Every duty is filled every time, whereas people have days off.
    is_full = all(slot.codes for slot in max(guessed, key=lambda roster: len(roster.slots)).slots)
    return are_many and (order.down > order.inside or is_full or len(codes) > 1.5 * len(names) + 1)
