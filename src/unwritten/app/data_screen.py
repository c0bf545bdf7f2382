"""Bringing the data in, and correcting how they were understood."""

import re
from importlib.resources import files
from pathlib import Path

from flask import Blueprint, request
from werkzeug.wrappers import Response as Reply

from unwritten.app.sheets import codes_of, drawn, rosters_of
from unwritten.app.site import go, picked, show, site
from unwritten.app.workspace import ROLES, Workspace
from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.io.cells import Sheet, column_letters, spell
from unwritten.rules.english.words import spelt

screen = Blueprint("data", __name__, url_prefix="/data")

_CHOICES = {
    "layout": {
        "grid": "A grid: names one way, days the other",
        "list": "A list: a row for each decision",
        "table": "A table: a row for each whole plan",
    },
    "date_order": {"dmy": "Day first: 31/1", "mdy": "Month first: 1/31", "ymd": "Year first"},
    "decimal": {"point": "With a point: 7.5", "comma": "With a comma: 7,5"},
    "encoding": {
        "cp1252": "Western European",
        "cp1250": "Central European",
        "shift_jis": "Japanese",
        "utf-16": "UTF-16",
    },
}
_READING = (*_CHOICES, "columns", "off", "away", "grid_range", "left_out")


def _files(work: Workspace) -> list[tuple[Path, str]]:
    return [(file, role) for role in ROLES for file in work.files(role)]


def _sheets(work: Workspace) -> list[Sheet]:
    found = []
    copies = work.copies
    for file in (file for file in work.files() if file not in copies):
        try:
            found += [sheet for sheet in work.sheets(file) if not sheet.hidden]
        except InputError as error:
            site().complain(error)
    return found


def _understood(work: Workspace) -> Examples | None:
    try:
        return work.found if work.files() else None
    except InputError as error:
        site().complain(error)
        return None


@screen.get("/")
def page() -> Reply:
    work = site().work
    examples, sheets = _understood(work), _sheets(work)
    main = next((k for k, one in enumerate(sheets) if Path(one.file).stem.lower() == "solutions"), 0)
    number = min(request.args.get("sheet", main, int), len(sheets) - 1)
    sheet, picture = sheets[number] if sheets and number >= 0 else None, None
    try:
        picture = sheet and drawn(sheet, examples)
    except InputError as error:
        site().complain(error)
    states = {
        roster.sheet.place: "blank" if roster.is_unplanned else "past" for roster in rosters_of(examples)
    }
    return show(
        "data.html",
        files=[(file.name, role) for file, role in _files(work)],
        copies={old.name: new.name for old, new in work.copies.items()},
        layout=work.layout,
        settings=work.settings,
        choices=_CHOICES,
        examples=examples,
        codes=codes_of(examples),
        sheets=[(one.name or Path(one.file).name, states.get(one.place, "")) for one in sheets],
        number=number,
        sheet=sheet,
        picture=picture,
        notes=[site().plainly(note) for note in examples.notes] if examples else [],
        has_rules=work.rules_file.exists(),
    )


@screen.post("/files")
def add() -> Reply:
    uploads = {one.filename: one.read() for one in request.files.getlist("files") if one.filename}
    if "sample" in request.form:
        uploads = {"Larch House rota.xlsx": files("unwritten.app").joinpath("sample.xlsx").read_bytes()}
    if not uploads:
        raise InputError("choose a file first")
    site().work.add(uploads)
    return go(".page")


@screen.post("/role")
def role() -> Reply:
    work = site().work
    named = [file for file, own in _files(work) if f"{own}/{file.name}" == request.form.get("file")]
    if named and request.form.get("role") in ROLES:
        work.move(named[0], request.form["role"])
    return go(".page")


@screen.post("/reading")
def correct() -> Reply:
    work, form = site().work, request.form
    if "reset" in form:
        work.settle(**dict.fromkeys(_READING))
    elif "code0" in form:
        parts = {
            code: form.get(f"code{i}", part)
            for i, (code, (part, _)) in enumerate(codes_of(work.found).items())
        }
        off = [code for code, part in parts.items() if part != "work"]
        work.settle(off=off, away=[code for code in off if parts[code] == "away"])
        _tell_the_rules(work)
    elif "noun" in form:
        noun = form["noun"].strip().lower() or "person"
        if not re.fullmatch(r"[^\W\d][\w -]{0,30}", noun) or noun in ("day", "shift"):
            raise InputError(f'"{noun}" cannot be the word for the people. Use a word such as nurse or carer')
        title = "".join(work.settings.get("columns", [""])[0].partition("=")[1:])
        work.settle(columns=[noun + title, "day", "shift"])
    elif "action" in form:
        _on_a_cell(work, picked(_sheets(work), "sheet"), form["action"])
    else:
        work.settle(
            **{
                name: form[name] if form[name] in _CHOICES[name] else None
                for name in _CHOICES
                if name in form
            }
        )
    return go(".page", sheet=form.get("sheet", 0, int), _anchor=form.get("anchor"))


def _tell_the_rules(work: Workspace) -> None:
    if work.rules_file.exists():
        site().notices.append(
            ("good", "The rules were found before this change. Find them again under Rules.")
        )


def _on_a_cell(work: Workspace, sheet: Sheet, action: str) -> None:
    settings, cells = work.settings, sheet.cells()[1]
    if action == "sheet":
        work.settle(left_out=sorted({*settings.get("left_out", ())} ^ {sheet.name or ""}) or None)
        return
    row, column = picked(range(len(cells)), "row"), picked(range(len(cells[0])), "column")
    title, examples = spell(cells[row][column]), _understood(work)
    site().notices.clear()
    if action in ("start", "end"):
        slots = [
            slot
            for roster in rosters_of(examples)
            if roster.sheet.place == sheet.place
            for slot in roster.slots
        ]
        first = (min(s.row for s in slots), min(s.column for s in slots)) if slots else (1, 1)
        last = (
            (max(s.row for s in slots), max(s.column for s in slots))
            if slots
            else (len(cells) - 1, len(cells[0]) - 1)
        )
        ends = (
            settings.get("grid_range", "").split(":")
            if "grid_range" in settings
            else [_address(*first), _address(*last)]
        )
        ends[action == "end"] = _address(row, column)
        work.settle(layout="grid", grid_range=":".join(ends))
    elif action == "names":
        work.settle(
            columns=[f"{settings.get('columns', ['person'])[0].partition('=')[0]}={title}", "day", "shift"]
        )
    elif action == "column":
        used = settings.get("columns") or (
            [d.name for d in examples.decisions[0].dimensions or examples.decisions] if examples else []
        )
        others = [name for name in used if spelt(name).casefold() != title.casefold()]
        work.settle(columns=(others if len(others) < len(used) else [*used, title]) or None)


def _address(row: int, column: int) -> str:
    return f"{column_letters(column)}{row + 1}"
