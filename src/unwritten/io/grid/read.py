"""Grids as the tables of a folder, so that from there on they are read like any other data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from unwritten.errors import InputError
from unwritten.io.cells import WORKBOOK_SUFFIXES, Cell, Sheet, clean, held_blocks, read_sheets, spell
from unwritten.io.folders import Folder, Opener, Source, files_in, is_path, sheet_ids
from unwritten.io.grid.blocks import HOW_TO_SETTLE
from unwritten.io.grid.codes import doubts
from unwritten.io.grid.days import find_days, find_weekdays
from unwritten.io.grid.marked import marked_roster
from unwritten.io.grid.rosters import Facts, Roster, read_rosters
from unwritten.io.grid.view import TOP
from unwritten.io.kinds import fold
from unwritten.io.tables import Table, make_table
from unwritten.io.write_grid import axes
from unwritten.rules.names import normal
from unwritten.rules.syntax import Model

DIMENSIONS = ("person", "day", "shift")
_WEEK = 7


def is_plainly_a_grid(source: Source, opener: Opener, model: Model | None) -> bool:
    """Whether a file was written as a grid; or else has days across, and no header that suits the rules."""
    if not is_path(source) or not Path(source).is_file():
        return False
    is_workbook = Path(source).suffix.lower() in WORKBOOK_SUFFIXES
    may_be_one = model is not None and len(model.decisions[0].dimensions) == len(DIMENSIONS)
    if not (is_workbook or may_be_one):
        return False
    sheets = read_sheets(source, opener.options.encoding)
    if any(sheet.marked for sheet in sheets):
        return True
    tops = (next(sheet.blocks(), ((), ()))[1][:TOP] for sheet in sheets if may_be_one)
    rows = [list(map(clean, row)) for top in tops for row in top if len(row) > _WEEK]
    wanted = set(map(normal, opener.expected))
    if any(wanted <= {normal(spell(cell)) for cell in row} for row in rows):
        return False
    found = (find_weekdays(row) or find_days(row, opener.options.date_order) for row in rows)
    return any(days and len(days) >= _WEEK for days in found)


def read_grids(sources: Sequence[tuple[str, Source]], opener: Opener, model: Model | None) -> list[Folder]:
    """A folder for each roster, in order."""
    ruled = model.decisions[0] if model and len(model.decisions[0].dimensions) == len(DIMENSIONS) else None
    order = [ruled.dimensions[i] for i in axes(ruled)] if ruled else []
    entries = opener.options.columns or [dimension.name for dimension in order] or DIMENSIONS
    if len(entries) != len(DIMENSIONS) or len({normal(entry.split("=")[0]) for entry in entries}) != len(
        entries
    ):
        raise InputError(
            "a grid has three dimensions, so --columns needs three names, such as nurse,day,shift"
        )
    if model and not ruled:
        raise InputError(
            "a grid has three dimensions, and these rules do not. Use another --layout", model.file
        )
    names = [entry.split("=")[0].strip() for entry in entries]
    off = set(map(fold, opener.options.off))
    folders = []
    guessed: list[Roster] = []
    for name, source in sources:
        for sheets in _files(source, name, opener):
            found = _rosters(sheets, opener, entries[0].split("=")[-1])
            # A marked grid has no notes, since nothing about it was guessed.
            noted = [(sheet, roster) for sheet in found for roster in found[sheet] if roster.notes]
            opener.notes.extend(_accounts(noted))
            guessed += (roster for _, roster in noted)
            for sheet, rosters in found.items():
                for number, roster in enumerate(rosters, 1):
                    ids = sheet_ids(sheet, len(sheets) == 1)
                    ids = ids if len(rosters) == 1 else (f"{ids[0]} {number}", *ids)
                    folders.append(_folder(roster, sheet, ids, names, off, opener))
    if guessed:
        codes = order[-1].set if order else normal(names[-1])
        opener.notes.extend(doubts(guessed, opener.options.off, model, codes, sources[0][0]))
    return folders


def _accounts(rosters: Sequence[tuple[Sheet, Roster]]) -> Iterator[str]:
    """How each was understood. Of a workbook's sheets that differ only in size, the first stands for all."""
    alike: dict[object, list[tuple[Sheet, Roster]]] = {}
    for sheet, roster in rosters:
        outline = re.sub(r"\d+|(?<=column )[A-Z]+", "", " ".join(roster.notes[1:]))
        alike.setdefault(outline if sheet.name else len(alike), []).append((sheet, roster))
    for (sheet, roster), *others in alike.values():
        yield f"{sheet.place}: {' '.join(roster.notes)}"
        if sizes := [f'"{s.name}" ({len(r.people)} by {len(r.days)})' for s, r in others]:
            yield f'{sheet.file}: read like "{sheet.name}", as people by days: {", ".join(sizes)}.'


def _files(source: Source, name: str, opener: Opener) -> list[list[Sheet]]:
    if is_path(source):
        files = files_in(Path(source)) if Path(source).is_dir() else [Path(source)]
        return [opener.chosen(read_sheets(file, opener.options.encoding)) for file in files]
    if isinstance(source, list) and all(isinstance(row, list | tuple) for row in source):
        rows = source
    else:
        table = opener.held(source, name)
        body = [[column.cells[row[column.index]] for column in table.fields] for row in table.rows().tolist()]
        rows = [[column.title for column in table.fields], *body]
    return [[Sheet(name, partial(held_blocks, rows))]]


def _rosters(sheets: list[Sheet], opener: Opener, person: str) -> dict[Sheet, list[Roster]]:
    """A workbook may also have a legend, a summary or an empty template."""
    marked = {} if opener.options.grid_range else {s: [r] for s in sheets if (r := marked_roster(s))}
    found = {sheet: marked.get(sheet) or read_rosters(sheet, opener.options, person) for sheet in sheets}
    codes = {sheet: {spell(d[-1]) for roster in found[sheet] for d in roster.decisions} for sheet in sheets}
    has_words = any(not code[0].isdigit() for used in codes.values() for code in used)
    for sheet in sheets:
        if not found[sheet] and (opener.options.sheets or not any(found.values())):
            raise InputError(
                "found no row of dates, day numbers or weekdays with names below it, and no such column. "
                f"{HOW_TO_SETTLE}",
                sheet.place,
            )
    for sheet in sheets if not opener.options.sheets else ():
        others = {code for other in sheets if other is not sheet for code in codes[other]}
        is_summary = (
            has_words and codes[sheet].isdisjoint(others) and all(c[0].isdigit() for c in codes[sheet])
        )
        if not found[sheet] or (others and sheet not in marked and (not codes[sheet] or is_summary)):
            reason = (
                "none of the other sheets' codes" if found[sheet] else "no row of days with people below it"
            )
            opener.notes.append(f"{sheet.place}: has {reason}; left out.")
            del found[sheet]
    return found


def _folder(
    roster: Roster, sheet: Sheet, ids: tuple[str, ...], names: list[str], off: set[str], opener: Opener
) -> Folder:
    def listing(name: str, objects: Mapping[Cell, Facts], lines: Sequence[int]) -> Table:
        titles = list(dict.fromkeys(title for facts in objects.values() for title in facts))
        rows = [[label, *(facts.get(title, "") for title in titles)] for label, facts in objects.items()]
        titles = [f"{title} 2" if normal(title) == normal(name) else title for title in titles]
        table = make_table(sheet.place, [name, *titles], [(lines, rows)], opener.spool)
        table.separator = sheet.separator
        return table

    headings = {
        0: listing(names[0], roster.people, [roster.lines[person] for person in roster.people]),
        1: listing(names[1], roster.days, [0] * len(roster.days)),
    }
    if shifts := [shift for shift in roster.shifts if fold(spell(shift)) not in off]:
        headings[2] = listing(names[2], {shift: {} for shift in shifts}, [0] * len(shifts))
    decisions = [decision for decision in roster.decisions if not off or fold(spell(decision[-1])) not in off]
    block = [line for line, *_ in decisions], [decision[1:] for decision in decisions]
    return Folder(
        sheet.file, make_table(sheet.place, names, [block], opener.spool), ids=ids, headings=headings
    )
