"""Which codes are no shifts, and which of those are absences and which mark an ordinary day off."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from statistics import fmean

import numpy as np

from unwritten.errors import InputError, some
from unwritten.io.cells import Cell, spell
from unwritten.io.grid.roster import Roster
from unwritten.io.kinds import fold
from unwritten.io.options import DataOptions
from unwritten.rules.syntax import Aggregate, Call, Compare, Model, Number, Scope, Text, Wildcard
from unwritten.rules.walk import descendants

_FULL = 0.9  # of the cells. Nobody works nine days in ten, so in a fuller grid some code means off
_RARE = 0.15  # of the cells: about a day a week
_MANY_CODES = 15  # a week of three people; among more, a code that is used once stands out
_DAY_OFF = {*re.findall(r"\S+", "off rest free frei repos libre riposo vrij folga 休 公休 - – —"), "day off"}
_LEAVE = {
    *re.findall(r"\S+", "leave a/l holiday hol vacation vac pto sick ill maternity urlaub krank congé"),
    *re.findall(r"\S+", "maladie vacaciones baja ferie férias malattia verlof ziek urlop 有給 有休 年休"),
    *("annual leave", "sick leave", "maternity leave"),
}
OFF_WORDS = _DAY_OFF | _LEAVE
# Each of these is a shift in some workplaces, so the data must bear it out.
LEAVE_INITIALS = {"al", "sl", "ml", "bh", "s", "h", "v", "u", "k", "ca", "cp", "rtt"}
_REST_MARKS = {"x", "o", "r", "rd", "do", "rh", "/", "."}


def is_leave(code: str) -> bool:
    return fold(code) in {*_LEAVE, "al"}


def declared(model: Model | None, name: str) -> set[str]:
    """The objects that the rules give a set, folded."""
    lines = [line for line in (model.known if model else ()) if line.set == name]
    return {fold(spell(item.value)) for line in lines for item in line.objects}


def mentioned(model: Model | None) -> set[str]:
    nodes = (node for rule in (model.rules if model else ()) for node in descendants(rule))
    return {fold(spell(node.value)) for node in nodes if isinstance(node, Text | Number)}


def plainly_off(codes: Sequence[str], model: Model, name: str) -> list[str]:
    """The codes, such as "Off" and "Sick", that are no shifts and that the rules know nothing of.

    Rules that give everybody one code a day count on a code for the days off. `name` is the set of the codes.
    """
    at = [dimension.set for dimension in model.decisions[0].dimensions].index(name)
    for rule in (rule for rule in model.active if len(rule.scope.binders) == 2):
        match rule.body:
            case Compare((Aggregate(_, _, Scope((Call(_, keys),), None)), Number(1)), ("=" | ">=",)):
                if keys[at : at + 1] == (Wildcard(),):
                    return []
    unknown = {*OFF_WORDS, "al", ".", "/", *_lone_zero(codes)} - mentioned(model) - declared(model, name)
    return [code for code in codes if fold(code) in unknown]


def _lone_zero(codes: Sequence[str]) -> set[str]:
    """Among codes in letters, 0 is what a formula shows for an empty cell."""
    return {"0"} if [code for code in codes if code[:1].isdecimal()] == ["0"] and len(codes) > 1 else set()


class _Usage:
    """How the codes are used. They are folded here, and only sheets that have been filled in count."""

    def __init__(self, rosters: Sequence[Roster]) -> None:
        shares = [fmean(slot.cell != "" for slot in roster.slots) for roster in rosters]
        self.rosters = [r for r, share in zip(rosters, shares, strict=True) if share >= max(shares) / 2]
        self.filled = fmean(share for share in shares if share >= max(shares) / 2)
        self.people = fmean(len(roster.names) for roster in self.rosters)
        self.heads: Counter[tuple[str, Roster, Cell]] = Counter()
        self.weeks: dict[tuple[Cell, Roster, int], set[str]] = defaultdict(set)
        for roster in self.rosters:
            weeks = {day: at // 7 for at, day in enumerate(roster.days)}
            for slot, person, code in roster.entries():
                self.heads[word := fold(spell(code)), roster, slot.day] += 1
                self.weeks[person, roster, weeks[slot.day]].add(word)

    def daily(self, code: str) -> tuple[float, float, float]:
        """Its mean heads, their variance from week to week, and the share of days without any."""
        by_weekday = defaultdict(list)
        for roster in self.rosters:
            for at, (day, facts) in enumerate(roster.days.items()):
                by_weekday[facts.get("weekday", at % 7)].append(self.heads[code, roster, day])
        heads = np.concatenate(list(by_weekday.values()))
        return heads.mean(), fmean(map(np.var, by_weekday.values())), np.mean(heads == 0)

    def is_unsteady(self, code: str) -> bool:
        """A shift has steady heads. Absences fall by chance, with a variance near their mean."""
        mean, variance, gaps = self.daily(code)
        return mean < _RARE * self.people and variance >= mean / 3 and (len(code) > 1 or gaps > 0.1)

    def is_day_off(self, code: str, off: Set[str]) -> bool:
        """Whether it takes the place of empty cells: nearly everybody has it, in most weeks."""
        if code in OFF_WORDS or code == "0":
            return code not in _LEAVE
        present = [week for week, codes in self.weeks.items() if code in codes or not codes <= off]
        having = [week for week in present if code in self.weeks[week]]
        people = [len({person for person, *_ in weeks}) for weeks in (having, present)]
        return self.filled > 0.75 and len(having) > 0.6 * len(present) and people[0] > 0.75 * people[1]

    def remainder(self, codes: Sequence[str]) -> set[str]:
        """In a full grid, the code of whoever is left once the shifts have their heads."""
        common = [code for code in codes if self.daily(code)[0] >= _RARE * self.people]
        *steady, last = sorted((self.daily(code)[1], code) for code in common) or [(0, "")]
        stands_out = steady and last[0] > 4 * steady[-1][0] and not last[1].isdecimal()
        found = _REST_MARKS.intersection(common) or ({last[1]} if stands_out else set())
        return {code for code in found if self.is_day_off(code, {code})}


def sort_codes(
    rosters: Sequence[Roster], options: DataOptions, model: Model | None, name: str, notes: list[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The marks of days off, and the absences. `name` is the set of the shifts."""
    uses = Counter(spell(code) for roster in rosters for *_, code in roster.entries())
    spelled = {fold(code): code for code, _ in uses.most_common()[::-1]} | {fold(x): x for x in options.off}
    seen, told = set(map(fold, uses)), list(map(fold, options.off))
    remembered = {*map(fold, (*model.ignored, *model.away) if model else ())}
    notes += (f'--off "{spelled[code]}" is in no cell.' for code in told if code not in seen | remembered)
    usage, shifts = _Usage(rosters), declared(model, name)
    named = {*told, *shifts, *mentioned(model)}
    # A grid that was made here holds nothing but decisions.
    strangers = [code for code in reversed(spelled) if code not in named and any(r.notes for r in rosters)]
    may_guess = shifts if model else not told and options.away is None
    guessed = _guessed(strangers, told, rosters, usage, bool(shifts)) if may_guess else []
    if model and not (shifts or told) and options.away is None:
        guessed = plainly_off(strangers, model, name)
    if shifts and options.earlier("layout") == "grid":
        # Rules that were learned from grids list every shift that was worked, so a rare new code is none.
        guessed = [code for code in strangers if code in guessed or usage.is_unsteady(code)]
    off = told + guessed
    if options.away is not None:
        absent, present = set(map(fold, options.away)), set(told)
    else:
        # Rules without a line "away:" may have leave among the codes that they ignore.
        absent = set(map(fold, model.away if model else ()))
        present = {code for code in remembered if absent or code not in seen}
    unsure = [code for code in off if code not in absent | present]
    absent |= {code for code in unsure if not usage.is_day_off(code, set(off))}
    said = [
        f"Read as {kind}: {some(codes)}."
        for kind, own in (
            ("absences, which no plan overrides", absent),
            ("days off", {*off} - absent - remembered),
        )
        if (codes := [spelled[code] for code in unsure if code in own])
    ]
    remedy = "--off names the codes that are no shifts, and " * bool(guessed)
    notes += [f"{' '.join(said)} If that is wrong, {remedy}--away names the absences."] * bool(said)
    rest = [spelled[code] for code in strangers if code not in guessed]
    notes += _doubts(rest, set(off), usage, name, bool(shifts))
    ignored, away = ([spelled[code] for code in off if (code in absent) is side] for side in (False, True))
    return tuple(ignored), tuple(away)


def _is_full(usage: _Usage, off: Set[str]) -> bool:
    worked = sum(n for (code, *_), n in usage.heads.items() if code not in off)
    is_plain = not any(r.slots[0].shift or r.has_people_inside for r in usage.rosters)
    return is_plain and worked >= _FULL * sum(len(roster.slots) for roster in usage.rosters)


def _guessed(
    strangers: list[str], told: list[str], rosters: Sequence[Roster], usage: _Usage, are_shifts_known: bool
) -> list[str]:
    """Those that are plainly no shifts, though nobody has said so."""
    unsteady = set(filter(usage.is_unsteady, strangers))
    if not are_shifts_known and unsteady.issuperset(strangers):
        unsteady = set()  # nothing is steady, so it tells nothing
    sure = OFF_WORDS | _lone_zero(strangers) | (unsteady & LEAVE_INITIALS)
    for roster in rosters:  # what is booked on a sheet that has no shifts yet
        codes = [fold(spell(code)) for *_, code in roster.entries()]
        if len(codes) < len(roster.slots) / 3 and {*codes} <= {
            *told,
            *(strangers if are_shifts_known else unsteady),
        }:
            sure.update(codes)
    if not are_shifts_known and _is_full(usage, _DAY_OFF):
        sure |= usage.remainder(strangers)
    return [code for code in strangers if code in sure]


def _doubts(
    codes: list[str], off: Set[str], usage: _Usage, name: str, are_shifts_known: bool
) -> Iterator[str]:
    """On codes that are taken for shifts. A common one that the rules lack, in a full grid, is refused."""
    if codes and _is_full(usage, off):
        reason = "Hardly a cell is empty, and these"
        if are_shifts_known and usage.daily(fold(codes[0]))[0] >= _RARE * usage.people:
            raise InputError(
                f'the rules have no {name} "{codes[0]}". If it means off, give them the line: '
                f'ignore: "{codes[0]}". If it is a {name}, add it to their line "objects {name}:"',
                usage.rosters[0].sheet.file,
            )
    elif are_shifts_known:
        reason = "The rules do not name these codes, which"
    else:
        reason = "These codes look like leave, days off or slips, but"
        usual = OFF_WORDS | {initials for initials in LEAVE_INITIALS if len(initials) > 1}
        uses = Counter(code for code, *_ in usage.heads.elements())
        usual |= {code for code, times in uses.items() if times == 1 and uses.total() > _MANY_CODES}
        codes = [code for code in codes if fold(code) in usual or usage.is_unsteady(fold(code))]
    if codes:
        yield f"{reason} count as a {name}: {some(codes)}. If one is no work, pass it with --off."
