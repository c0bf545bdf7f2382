"""The folder that holds all the work, in files that the commands read and write too."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path
from typing import Any, TypeVar, cast

from unwritten.api.data import Reading, read
from unwritten.api.rules import Rules, model_of
from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.io.cells import Sheet, read_sheets, spell
from unwritten.io.files import (
    TEXT_SUFFIXES,
    WORKBOOK_SUFFIXES,
    read_text,
    reading,
    table_files,
    write_atomically,
)
from unwritten.io.kinds import truth
from unwritten.io.numbers import readings
from unwritten.rules.syntax import Model

T = TypeVar("T")

# What a file is for, and the subfolder that says so.
ROLES = {"past": ".", "facts": "facts", "next": "next", "unused": "unused"}
_ENOUGH_ROWS, _MOST_DIMENSIONS = 50, 4  # to tell a table from a list by


def stamp(files: Iterable[Path]) -> tuple[object, ...]:
    """Changes whenever one of the files does, whoever changes it."""
    return tuple(
        (file, (status := file.stat()).st_mtime_ns, status.st_size) for file in files if file.exists()
    )


def made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"this folder cannot be made: {error.strerror}", folder) from None
    return folder


class Workspace:
    """Nothing is held here that the files do not say, so a restart and another program's edits are safe."""

    def __init__(self, folder: Path) -> None:
        self.folder = made(folder).resolve()
        self._memory: dict[str, tuple[object, Any]] = {}

    def remembered(self, name: str, key: object, compute: Callable[[], T]) -> T:
        if name not in self._memory or self._memory[name][0] != key:
            self._memory[name] = key, compute()
        return cast(T, self._memory[name][1])

    def files(self, role: str = "past") -> list[Path]:
        return table_files(place) if (place := self.folder / ROLES[role]).is_dir() else []

    @property
    def settings(self) -> dict[str, Any]:
        """How the data are read, by the names of the commands' options; and which plan is being made."""
        if not (file := self.folder / "app.json").exists():
            return {}
        try:
            return dict(json.loads(read_text(file)))
        except (ValueError, TypeError):
            raise InputError("this file is damaged. Delete it to read the data afresh", file) from None

    def settle(self, **changes: object) -> None:
        """None forgets a setting."""
        settings = {name: value for name, value in (self.settings | changes).items() if value is not None}
        write_atomically(self.folder / "app.json", json.dumps(settings, indent=1, ensure_ascii=False) + "\n")

    @property
    def key(self) -> object:
        """Changes with anything that the examples depend on."""
        options = {name: value for name, value in self.settings.items() if name != "plan"}
        return stamp([*self.files(), *self.files("facts")]), options, self.layout

    def add(self, uploads: Mapping[str, bytes]) -> None:
        """A file that has the name of one that is there takes its place, and that one is backed up."""
        named = {Path(name.replace("\\", "/")).name.lstrip("."): content for name, content in uploads.items()}
        for name in named:
            if Path(name).suffix.lower() not in (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES, ".rules"):
                raise InputError("is neither a workbook nor a CSV file. Save it as .xlsx or .csv", name)
        for name, content in named.items():
            if name.lower().endswith(".rules"):
                Rules.parse(content.decode("utf-8-sig", "replace"))
                write_atomically(self.rules_file, content, by_hand=True)
                continue
            # Beside a folder's tables, one of the same name is the next plan's, unless it comes with plans.
            is_next = self.layout == "folder" and not any(Path(x).stem.lower() == "solutions" for x in named)
            role = "facts" if (self.folder / "facts" / name).exists() else "past"
            role = "next" if is_next and (self.folder / name).exists() else role
            write_atomically(made(self.folder / ROLES[role]) / name, content, by_hand=True)
        if self.layout == "grid":
            for file in self.files():
                is_new_text = file.name in named and file.suffix.lower() in TEXT_SUFFIXES
                if is_new_text and self._is_narrow(file) and not self._is_grid(file):
                    self.move(file, "facts")

    def _is_narrow(self, file: Path) -> bool:
        """Too narrow for a week of days. So is a file that cannot be read at all."""
        try:
            return all(len(row) < 7 for row in self.sheets(file)[0].cells()[1][:1])
        except (InputError, IndexError):
            return True

    def move(self, file: Path, role: str) -> None:
        names = (file.name if n == 1 else f"{file.stem} {n}{file.suffix}" for n in count(1))
        place = made(self.folder / ROLES[role]).resolve()
        if place != file.parent.resolve():
            with reading(file):
                file.rename(next(place / name for name in names if not (place / name).exists()))

    def sheets(self, file: Path) -> list[Sheet]:
        encoding = self.settings.get("encoding", "utf-8")
        return self.remembered(
            f"sheets {file}", (stamp([file]), encoding), lambda: read_sheets(file, encoding)
        )

    def _is_grid(self, file: Path) -> bool:
        return self._rosters(file) is not None

    def _rosters(self, file: Path) -> set[int] | None:
        """A fingerprint of each plan that is filled in, if the file is a grid."""
        encoding = self.settings.get("encoding", "utf-8")

        def attempt() -> set[int] | None:
            try:
                found = read(file, {"layout": "grid", "encoding": encoding})
            except InputError as error:
                # A grid with a fault has its days all the same. In a narrow CSV file they may be a list's.
                is_likely = file.suffix.lower() in WORKBOOK_SUFFIXES or not self._is_narrow(file)
                return set() if is_likely and "no row of dates" not in error.cause else None
            rosters = (one.origin for one in found if one.origin and not one.origin.is_unplanned)
            return {hash(tuple((slot.day, who, code) for slot, who, code in r.entries())) for r in rosters}

        return self.remembered(f"grid {file}", (stamp([file]), encoding), attempt)

    @property
    def copies(self) -> dict[Path, Path]:
        """Earlier copies of a workbook, each with a later one. Reading both would count months twice."""
        files = (
            sorted(self.files(), key=lambda file: file.stat().st_mtime_ns) if self.layout == "grid" else []
        )
        plans = {file: self._rosters(file) or set() for file in files}
        return {
            old: new
            for old, new in combinations(files, 2)
            if len(plans[old]) <= len(plans[new]) and len(plans[old] & plans[new]) > len(plans[old]) / 2
        }

    @property
    def layout(self) -> str:
        if any(file.stem.lower() == "solutions" for file in self.files()):
            return "folder"
        if chosen := self.settings.get("layout"):
            return str(chosen)
        files, dimensions = self.files(), self._dimensions
        if dimensions in (None, 3) and any(map(self._is_grid, files)):
            return "grid"
        is_table = any(map(self._is_table, files)) if dimensions is None else not dimensions
        return "table" if is_table else "list"

    @property
    def _dimensions(self) -> int | None:
        """How many the rules' decision has, if there are rules to go by."""
        try:
            return next((len(decision.dimensions) for decision in self.model.decisions), None)
        except InputError:
            return None

    def _is_table(self, file: Path) -> bool:
        """A list has a few columns that name things. A table has many, which mostly measure or tick."""
        try:
            rows = self.sheets(file)[0].cells()[1][1:_ENOUGH_ROWS]
        except (InputError, IndexError):
            return False
        texts = [[spell(cell) for cell in column if cell != ""] for column in zip(*rows, strict=True)]
        plain = [
            some
            for some in texts
            if some and all(readings(x) != (None, None) or truth(x) is not None for x in some)
        ]
        return len(plain) > max(len(texts) / 2, _MOST_DIMENSIONS)

    @property
    def data(self) -> list[Path]:
        if not self.files():
            raise InputError("there are no past plans yet. Bring them in under Data")
        copies = self.copies
        return [self.folder] if self.layout == "folder" else [x for x in self.files() if x not in copies]

    @property
    def reading(self) -> Reading:
        settings = self.settings
        options = {name: settings[name] for name in Reading.__annotations__ if name in settings}
        options["layout"] = self.layout
        if self.files("facts") and self.layout != "folder":
            options["facts"] = self.folder / "facts"
        if left_out := settings.get("left_out"):
            shown = (sheet.name for file in self.files() for sheet in self.sheets(file) if not sheet.hidden)
            options["sheets"] = [name for name in shown if name and name not in left_out]
        return cast(Reading, options)

    @property
    def found(self) -> Examples:
        """The data as they are understood without rules. Sheets that are yet to be planned are set apart."""

        def understood() -> Examples:
            found = read(self.data, self.reading)
            blank = tuple(one for one in found if one.origin and one.origin.is_unplanned)
            filled = tuple(one for one in found if one not in blank)
            return replace(found, items=filled, unplanned=(*found.unplanned, *blank)) if filled else found

        return self.remembered("found", self.key, understood)

    @property
    def past(self) -> tuple[list[Path], Reading]:
        """The data and options that give only the plans that are filled in."""
        found, options = self.found, self.reading
        if not found.unplanned:
            return self.data, options
        sheets = [example.origin.sheet for example in found]
        if names := [sheet.name for sheet in sheets if sheet.name]:
            options["sheets"] = list(dict.fromkeys(names))
        return [Path(file) for file in dict.fromkeys(sheet.file for sheet in sheets)], options

    @property
    def examples(self) -> Examples:
        """The past plans, in the terms of the rules."""
        model = self.model
        key = self.key, replace(model, rules=())
        return self.remembered("examples", key, lambda: read(*self.past, replace(model, rules=())))

    @property
    def rules_file(self) -> Path:
        """The folder's own rules file, whatever it is called."""
        usual = self.folder / "learned.rules"
        return usual if usual.exists() else min(self.folder.glob("*.rules"), default=usual)

    @property
    def model(self) -> Model:
        if not (file := self.rules_file).exists():
            raise InputError("there are no rules yet. Find them under Rules")
        return self.remembered("model", stamp([file]), lambda: model_of(file))

    def save(self, model: Model) -> None:
        Rules(model).save(self.rules_file)
