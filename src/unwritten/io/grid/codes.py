"""Which codes are no shifts, and which of those are absences and which mark an ordinary day off."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from statistics import fmean

import numpy as np

from unwritten.errors import InputError
from unwritten.io.cells import Cell, spell
from unwritten.io.grid.roster import Roster
from unwritten.io.kinds import fold
from unwritten.io.options import DataOptions
from unwritten.rules.syntax import Model, Number, Text
from unwritten.rules.walk import descendants

_FULL = 0.9  # of the cells. Nobody works nine days in ten, so in a fuller grid some code means off
_COMMON = 0.1  # of the cells: less than a day off a week
_DAY_OFF = {*re.findall(r"\S+", "off rest free frei repos libre riposo vrij folga 休 公休 - – —"), "day off"}
_LEAVE = {
    *re.findall(r"\S+", "leave a/l holiday hol vacation vac pto sick ill maternity urlaub krank congé"),
    *re.findall(r"\S+", "maladie vacaciones baja ferie férias malattia verlof ziek urlop 有給 有休 年休"),
    *("annual leave", "sick leave", "maternity leave"),
}
OFF_WORDS = _DAY_OFF | _LEAVE
# Each is leave or sickness in some workplaces, and a shift in others.
_INITIALS = {"al", "sl", "ml", "bh", "s", "h", "v", "u", "k", "ca", "cp", "rtt"}


def declared(model: Model | None, name: str) -> set[str]:
    """The objects that the rules give a set, folded."""
    lines = [line for line in (model.known if model else ()) if line.set == name]
    return {fold(spell(item.value)) for line in lines for item in line.objects}


def mentioned(model: Model | None) -> set[str]:
    nodes = (node for rule in (model.rules if model else ()) for node in descendants(rule))
    return {fold(spell(node.value)) for node in nodes if isinstance(node, Text | Number)}


def sort_codes(
    rosters: Sequence[Roster], options: DataOptions, model: Model | None, name: str, notes: list[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The marks of days off, and the absences. `name` is the set of the shifts."""
    uses = Counter(spell(code) for roster in rosters for *_, code in roster.entries())
    seen, shifts = set(map(fold, uses)), declared(model, name)
    remembered = {*map(fold, (*model.ignored, *model.away) if model else ())}
    told = set(map(fold, options.off))
    notes += (f'--off "{code}" is in no cell.' for code in options.off if fold(code) not in seen | remembered)
    named = shifts | mentioned(model)
    strangers = [code for code, _ in uses.most_common() if fold(code) not in told | named]
    if not any(roster.notes for roster in rosters):
        strangers = []  # a grid that was written here holds nothing but decisions
    may_guess = shifts if model else not told and options.away is None
    guessed = _guessed(strangers, told, rosters, bool(shifts)) if may_guess else []
    off = {*told, *map(fold, guessed)}
    if options.away is not None:
        absent, present = set(map(fold, options.away)), told
    else:
        # Without a line "away:", the rules may be from before there was one, with leave among the ignored.
        absent = set(map(fold, model.away)) if model else set()
        present = {code for code in remembered if absent or code not in seen}
    unsure = [code for code in (*options.off, *guessed) if fold(code) not in absent | present]
    absent |= {fold(code) for code in unsure if not _is_day_off(fold(code), off, rosters)}
    away = tuple(code for code in (*options.off, *guessed) if fold(code) in absent)
    ignored = tuple(code for code in (*options.off, *guessed) if fold(code) not in absent)
    if news := [code for code in unsure if fold(code) in absent or fold(code) not in remembered]:
        kinds = (("absences, which no plan overrides", away), ("ordinary days off", ignored))
        said = (
            f"Read as {kind}: {_listed(own)}."
            for kind, codes in kinds
            if (own := [c for c in news if c in codes])
        )
        remedy = "--off names the codes that are no shifts, and " * bool(guessed)
        notes.append(f"{' '.join(said)} If that is wrong, {remedy}--away names the absences.")
    worked = sum(n for code, n in uses.items() if fold(code) not in off)
    cells = sum(len(roster.names) * len(roster.days) for roster in rosters)
    is_full = worked >= _FULL * cells and not any(r.slots[0].shift or r.has_people_inside for r in rosters)
    if strangers := [code for code in strangers if code not in guessed]:
        if is_full and shifts and uses[code := strangers[0]] >= _COMMON * cells:
            raise InputError(
                f'the rules have no {name} "{code}". If it means off, give them the line: ignore: "{code}". '
                f'If it is a {name}, add it to their line "objects {name}:"',
                rosters[0].sheet.file,
            )
        notes += _doubts(strangers, rosters, name, is_full, bool(shifts))
    return ignored, away


def _guessed(
    strangers: list[str], told: Set[str], rosters: Sequence[Roster], are_shifts_known: bool
) -> list[str]:
    """Those that are plainly no shifts, though nobody has said so."""
    unsteady = {code for code in strangers if _is_unsteady(code, rosters)}
    if not are_shifts_known and unsteady.issuperset(strangers):
        unsteady = set()  # nothing is steady, so it tells nothing
    booked: set[str] = set()  # on a sheet that has nothing else yet
    for roster in rosters:
        codes = [spell(code) for *_, code in roster.entries()]
        spare = [code for code in codes if fold(code) not in told]
        if len(codes) < len(roster.slots) / 5 and set(spare) <= set(
            strangers if are_shifts_known else unsteady
        ):
            booked.update(spare)
    sure = booked | {code for code in unsteady if fold(code) in _INITIALS}
    return [code for code in strangers if code in sure or fold(code) in OFF_WORDS]


def _is_unsteady(code: str, rosters: Sequence[Roster]) -> bool:
    """A shift has much the same heads each week. Absences fall by chance, with a variance near their mean."""
    heads: dict[object, list[int]] = defaultdict(list)
    sizes = [sum(bool(slot.codes) for slot in roster.slots) / len(roster.slots) for roster in rosters]
    for roster in (roster for roster, size in zip(rosters, sizes, strict=True) if size >= max(sizes) / 2):
        counts = Counter(slot.day for slot, _, own in roster.entries() if spell(own) == code)
        for at, (day, facts) in enumerate(roster.days.items()):
            heads[facts.get("weekday", at % 7)].append(counts[day])
    days = np.concatenate(list(heads.values()))
    is_rare = days.mean() < _COMMON * 1.5 * len(rosters[0].names) and (
        len(code) > 1 or np.mean(days == 0) > _COMMON
    )
    return bool(is_rare and fmean(np.var(some) for some in heads.values()) >= days.mean() / 3)


def _is_day_off(code: str, off: Set[str], rosters: Sequence[Roster]) -> bool:
    """Whether it takes the place of empty cells: nearly everybody has it, in most weeks."""
    if code in OFF_WORDS:
        return code in _DAY_OFF
    worked = [r for r in rosters if any(fold(spell(c)) not in off for *_, c in r.entries())] or rosters
    weeks: dict[tuple[Roster, Cell, int], set[str]] = defaultdict(set)
    for roster in worked:
        places = {day: at // 7 for at, day in enumerate(roster.days)}
        for slot, person, own in roster.entries():
            weeks[roster, person, places[slot.day]].add(fold(spell(own)))
    present = {week: codes for week, codes in weeks.items() if code in codes or not codes <= off}
    having = [week for week, codes in present.items() if code in codes]
    filled = fmean(slot.cell != "" for roster in worked for slot in roster.slots)
    people = [len({person for _, person, _ in some}) for some in (having, present)]
    return filled > 0.75 and len(having) > 0.6 * len(present) and people[0] > 0.75 * people[1]


def _doubts(
    codes: list[str], rosters: Sequence[Roster], name: str, is_full: bool, are_shifts_known: bool
) -> Iterator[str]:
    if is_full:
        reason = "Hardly a cell is empty, and these"
    elif are_shifts_known:
        reason = "The rules do not name these codes, which"
    else:
        reason = "These codes look like leave or days off, but"
        codes = [code for code in codes if fold(code) in OFF_WORDS or _is_unsteady(code, rosters)]
    if codes:
        yield f"{reason} count as a {name}: {_listed(codes)}. If one is no work, pass it with --off."


def _listed(codes: Sequence[str]) -> str:
    return ", ".join(f'"{code}"' for code in codes[:8]) + ", ..." * (len(codes) > 8)
