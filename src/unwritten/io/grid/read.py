"""Grids as the tables of a folder, so that from there on they are read like any other data."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median

from unwritten.data.instance import AWAY
from unwritten.errors import InputError
from unwritten.io.cells import Cell, Sheet, clean, held_blocks, read_sheets, spell
from unwritten.io.dimensions import are_names, singulars
from unwritten.io.files import WORKBOOK_SUFFIXES, table_files
from unwritten.io.folders import Folder, Opener, Source, files_in, is_path, sheet_ids
from unwritten.io.grid.blocks import HOW_TO_SETTLE
from unwritten.io.grid.body import Hints
from unwritten.io.grid.codes import LEAVE_INITIALS, OFF_WORDS, declared, mentioned, sort_codes
from unwritten.io.grid.dating import date_days
from unwritten.io.grid.days import Form, find_days, find_weekdays
from unwritten.io.grid.marked import marked_roster
from unwritten.io.grid.roles import axes, grid_dimensions, has_people_inside
from unwritten.io.grid.roster import Axes, Facts, Roster
from unwritten.io.grid.rosters import read_rosters
from unwritten.io.grid.view import TOP, surely_days, view_of
from unwritten.io.history import HISTORY_DAYS
from unwritten.io.kinds import fold
from unwritten.io.options import DataOptions
from unwritten.io.tables import Table, make_table
from unwritten.rules.days import counts_days
from unwritten.rules.names import normal
from unwritten.rules.syntax import Model

_WORKING_WEEK = 5


@dataclass(frozen=True)
class Grids:
    folders: Sequence[list[Folder]]  # for each source, one for each roster
    ignored: tuple[str, ...]
    away: tuple[str, ...]


def is_plainly_a_grid(source: Source, opener: Opener, model: Model | None) -> bool:
    """Whether a file was written as a grid; or else has days along it, and no header that suits the rules."""
    wanted = set(map(normal, opener.expected))
    if is_path(source) and Path(source).is_dir():
        files = table_files(Path(source))
        names = {name for file in files for name in singulars(normal(file.stem))}
        is_folder = not names.isdisjoint({"solutions", *wanted})
        return bool(files) and not is_folder and all(is_plainly_a_grid(x, opener, model) for x in files)
    if not is_path(source) or not Path(source).is_file():
        return False
    is_workbook = Path(source).suffix.lower() in WORKBOOK_SUFFIXES
    may_be_one = model is not None and len(model.decisions[0].dimensions) == 3
    if not (is_workbook or may_be_one):
        return False
    sheets = read_sheets(source, opener.options.encoding)
    if any(sheet.marked for sheet in sheets):
        return True
    tops = (next(sheet.blocks(), ((), ()))[1][:TOP] for sheet in sheets if may_be_one)
    # A list of matches has two columns of the same names beside its dates, as a rota of two duties has.
    narrowest = 3 if model and len({x.set for x in model.decisions[0].dimensions}) == 3 else 4
    cleaned = [[list(map(clean, row)) for row in top if len(row) >= narrowest] for top in tops]
    rows = [row for top in cleaned for row in top]
    if any(wanted <= {normal(spell(cell)) for cell in row} for row in rows):
        return False
    order = opener.options.date_order
    found = (find_days(row, order) or find_weekdays(row) for row in rows if len(row) > _WORKING_WEEK)
    return any(days and len(days) >= _WORKING_WEEK for days in found) or any(
        _has_days_down(top, order) for top in cleaned
    )


def _has_days_down(rows: list[list[Cell]], date_order: str | None) -> bool:
    """A list may have a row for each day too, but its columns do not share their words."""
    days = surely_days([row[0] for row in rows], date_order, is_alone=True)
    if not days or len(days) <= days.columns[-1] - days.columns[0]:
        return False
    columns = Counter(cell for _, cell in {x for at in days.columns for x in enumerate(rows[at][1:])})
    words = [
        n
        for cell, n in columns.items()
        if cell != "" and (days.form is Form.DATE or are_names([spell(cell)]))
    ]
    return 2 * sum(n > 1 for n in words) >= len(words) > 0


def read_grids(sources: Sequence[tuple[str, Source]], opener: Opener, model: Model | None) -> Grids:
    options = opener.options
    dimensions = grid_dimensions(options.columns, model)
    order = axes(dimensions)
    person = dimensions[order.down].name
    titled = (
        entry.split("=")[-1] for entry in options.columns if normal(entry.split("=")[0]) == normal(person)
    )
    words = mentioned(model).union(
        OFF_WORDS, LEAVE_INITIALS, map(fold, options.off), *(declared(model, d.set) for d in dimensions)
    )
    hints = Hints(next(titled, options.columns[0].split("=")[-1] if options.columns else person), words)
    files = [
        (at, sheets) for at, (name, source) in enumerate(sources) for sheets in _files(source, name, opener)
    ]
    found = {
        roster: (at, ids)
        for at, sheets in files
        for roster, ids in _rosters(opener.chosen(sheets), opener, hints)
    }
    are_counted = model is not None and counts_days(model, dimensions[order.across].set)
    rosters = date_days(list(found), opener.notes, are_counted)
    for at, sheets in files:
        for roster in _earlier(sheets, rosters, options, hints):
            found[roster] = at, (roster.sheet.name or "",)
            rosters.append(roster)
    is_inside = has_people_inside(rosters, dimensions, options.columns, model)
    for roster in rosters:
        roster.has_people_inside = is_inside and bool(roster.notes)
        if roster.namesakes and not roster.has_people_inside:  # but a duty may have several places
            raise roster.namesakes
        roster.axes = Axes(*order[::-1]) if roster.has_people_inside else order
    notes: list[str] = []
    ignored, away = sort_codes(rosters, options, model, dimensions[order.inside].set, notes)
    for roster in rosters:
        roster.ignored, roster.away = frozenset(map(fold, ignored)), frozenset(map(fold, away))
    names = [dimension.name for dimension in dimensions]
    _mark_unplanned(rosters, bool(options.sheets), model)
    opener.notes.extend([*_accounts(rosters, names), *notes])
    folders: list[list[Folder]] = [[] for _ in sources]
    for roster in rosters:
        at, ids = found[roster]
        folders[at].append(replace(_folder(roster, names, opener), ids=ids))
    return Grids(folders, ignored, away)


def _files(source: Source, name: str, opener: Opener) -> list[list[Sheet]]:
    if is_path(source):
        files = files_in(Path(source)) if Path(source).is_dir() else [Path(source)]
        return [read_sheets(file, opener.options.encoding) for file in files]
    if isinstance(source, list) and all(isinstance(row, list | tuple) for row in source):
        rows = source
    else:
        table = opener.held(source, name)
        body = [[column.cells[row[column.index]] for column in table.fields] for row in table.rows().tolist()]
        rows = [[column.title for column in table.fields], *body]
    return [[Sheet(name, partial(held_blocks, rows))]]


def _rosters(sheets: list[Sheet], opener: Opener, hints: Hints) -> Iterator[tuple[Roster, tuple[str, ...]]]:
    """Each with its ids. A workbook may also have a legend, a summary or a blank template."""
    options = opener.options
    marked = {} if options.grid_range else {s: [r] for s in sheets if (r := marked_roster(s))}
    views = {sheet: view_of(sheet, options) for sheet in sheets if sheet not in marked}
    fullest = sorted(views, key=lambda sheet: -sum(len(row) - row.count("") for row in views[sheet].cells))
    found = marked | {sheet: read_rosters(views[sheet], options, hints) for sheet in fullest}
    codes = {s: {spell(code) for roster in found[s] for *_, code in roster.entries()} for s in sheets}
    words = {code for used in codes.values() for code in used if not code[0].isdigit()}
    for sheet in sheets:
        others = {code for other in sheets if other is not sheet for code in codes[other]}
        is_summary = words and codes[sheet] and codes[sheet].isdisjoint(others | words)
        if not found[sheet]:
            view = views[sheet]
            has_codes = sum(sum(cell in words for cell in row) > 3 for row in view.cells) > 2
            if options.sheets or not any(found.values()) or has_codes:
                view.require(
                    product(range(len(view.cells)), range(len(view.cells[0]))) if view.unread else ()
                )
                raise InputError(
                    "found no row of dates, day numbers or weekdays with names below it, and no such column. "
                    + ("Leave the sheet out with --sheets. Or: " if any(found.values()) else "")
                    + HOW_TO_SETTLE,
                    sheet.place,
                )
            opener.notes.append(f"{sheet.place}: has no row of days with people below it; left out.")
        elif others and not options.sheets and sheet not in marked and is_summary:
            opener.notes.append(f"{sheet.place}: has none of the other sheets' codes; left out.")
        else:
            ids = sheet_ids(sheet, len(sheets) == 1)
            for number, roster in enumerate(found[sheet], 1):
                yield roster, ids if len(found[sheet]) == 1 else (f"{ids[0]} {number}", *ids)


def _earlier(
    sheets: Sequence[Sheet], rosters: Sequence[Roster], options: DataOptions, hints: Hints
) -> list[Roster]:
    """Those on hidden or unnamed sheets that end just before one of the others, for its history."""
    are_dated = all(isinstance(next(iter(roster.days)), date) for roster in rosters)
    read, spare = {roster.sheet for roster in rosters}, []
    for sheet in sheets if are_dated or any(roster.ordinals for roster in rosters) else ():
        if sheet not in read and (options.sheets or sheet.hidden):
            with suppress(InputError):  # which may be why it was not asked for
                found = read_rosters(view_of(sheet, options), options, hints)
                spare += date_days(found, [], False) if are_dated else found
    if spare and not are_dated:  # months without a year are placed by one another
        place = {sheet: at for at, sheet in enumerate(sheets)}
        date_days(sorted([*rosters, *spare], key=lambda roster: place.get(roster.sheet, -1)), [], True)
    starts = [days[roster.history] for roster in rosters if (days := _ordinals(roster, are_dated))]
    for roster in spare:
        ends = _ordinals(roster, are_dated)[-1:]
        is_near = any(0 < start - end <= HISTORY_DAYS for start in starts for end in ends)
        roster.is_history = is_near and not roster.namesakes and any(slot.codes for slot in roster.slots)
    return [roster for roster in spare if roster.is_history]


def _ordinals(roster: Roster, are_dated: bool) -> list[int]:
    return [day.toordinal() for day in roster.days if isinstance(day, date)] if are_dated else roster.ordinals


def _mark_unplanned(rosters: Sequence[Roster], are_named: bool, model: Model | None) -> None:
    """A month with far fewer shifts than the others is yet to be planned, and nothing is learned from it."""
    worked = {
        roster: Counter(slot.day for slot, _, code in roster.entries() if not roster.is_off(code))
        for roster in rosters
    }
    own = {roster: [worked[roster][day] for day in roster.days][roster.history :] for roster in rosters}
    shares = {roster: sum(days) / len(days) / len(roster.names) for roster, days in own.items()}
    if not any(shares.values()):
        return
    usual = median(filter(None, shares.values()))
    has_no_gaps = any(all(days) for days in own.values())
    files = Counter(roster.sheet.file for roster in rosters if shares[roster])
    fullest = max(rosters, key=shares.__getitem__)
    idle = Counter(
        slot.cell for slot in fullest.slots if fullest.ignored.issuperset(fold(spell(x)) for x in slot.codes)
    )
    for roster, days in own.items():
        stops_early = has_no_gaps and not any(days[-max(len(days) // 4, 7) :])
        roster.is_unplanned = bool(roster.notes) and (shares[roster] < usual / 4 or stops_early)
        roster.filler = max(idle, key=idle.__getitem__, default="") if roster.is_unplanned else ""
        is_beside = not shares[roster] and files[roster.sheet.file] > 0
        roster.is_set_aside = (
            roster.is_unplanned and not (are_named or roster.is_history) and (model is None or is_beside)
        )


def _accounts(rosters: Sequence[Roster], names: Sequence[str]) -> Iterator[str]:
    """How each was understood. Of sheets that differ only in size, the first stands for all."""
    alike: dict[object, list[Roster]] = {}
    for roster in (roster for roster in rosters if roster.notes and not roster.is_history):
        outline = re.sub(r"\b[A-Z]{1,3}\d*\b|\d+", "", " ".join(roster.notes))
        alike.setdefault(outline, []).append(roster)
    for roster, *others in alike.values():
        days = list(roster.days)[roster.history :]
        facts = roster.days[days[0]]
        start = f", from a {facts['weekday']}" if "weekend" in facts else "; the weekend is not known"
        what = f"{names[roster.axes.down]} names, with a {names[roster.axes.inside]} in each cell,"
        yield (
            f"{roster.sheet.place}: {len(roster.names)} {what if roster.has_people_inside else 'people'} "
            f"by {len(days)} days ({days[0]} to {days[-1]}{start}). {' '.join(roster.notes)}"
        )
        if sizes := [
            f'"{r.sheet.name or Path(r.sheet.file).name}" ({len(r.names)} by {len(r.days) - r.history})'
            for r in others
        ]:
            yield f"Read in the same way: {', '.join(sizes)}."
    for roster in (roster for roster in rosters if roster.is_set_aside):
        yield f"{roster.sheet.place}: is yet to be planned, so it is no example of the rules."


def _folder(roster: Roster, names: Sequence[str], opener: Opener) -> Folder:
    sheet, (down, across, inside) = roster.sheet, roster.axes
    lines = {slot.name: slot.line for slot in reversed(roster.slots)}

    def table(titles: Sequence[str], rows: Sequence[tuple[int, Sequence[Cell]]]) -> Table:
        block = [line for line, _ in rows], [row for _, row in rows]
        return make_table(sheet.place, titles, [block], opener.spool)

    def listing(at: int, objects: Mapping[Cell, Facts]) -> Table:
        titles = list(dict.fromkeys(title for facts in objects.values() for title in facts))
        rows = [(lines.get(x, 0), [x, *(facts.get(t, "") for t in titles)]) for x, facts in objects.items()]
        made = table([names[at], *(f"{t} 2" if normal(t) == normal(names[at]) else t for t in titles)], rows)
        made.separator = sheet.separator
        return made

    headings = {down: listing(down, roster.names), across: listing(across, roster.days)}
    shifts = dict.fromkeys(slot.shift for slot in roster.slots if slot.shift is not None)
    if listed := [shift for shift in shifts if not roster.is_off(shift)]:
        headings[inside] = listing(inside, {shift: {} for shift in listed})
    person, shift = (inside, down) if roster.has_people_inside else (down, inside)
    order = [(person, across, shift).index(at) for at in range(3)]
    decisions, absences = [], []
    for slot, who, code in roster.entries():
        if not roster.is_off(code):
            decisions.append((slot.line, [(who, slot.day, code)[at] for at in order]))
        elif fold(spell(code)) in roster.away:
            absences.append((slot.line, [who, slot.day]))
    tables = {AWAY: table([names[person], names[across]], absences)} if roster.away else {}
    return Folder(sheet.file, table(names, decisions), tables, headings=headings, origin=roster)
