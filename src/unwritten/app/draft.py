"""The plan that is being made: its cells, its locks, and the wishes that go with it."""

import calendar
import shutil
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.api.data import Reading, example_names, read
from unwritten.api.rules import Rules, model_of
from unwritten.app.workspace import Workspace, made, stamp
from unwritten.asking.picks import is_table
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance, Value
from unwritten.errors import InputError
from unwritten.ground.rows import Ints
from unwritten.io.cells import spell
from unwritten.io.files import write_atomically
from unwritten.io.history import without_history
from unwritten.io.kinds import fold
from unwritten.io.patch import Edit, patched
from unwritten.io.read import read_decisions
from unwritten.io.write import write_examples, write_rows
from unwritten.io.write_grid import axes_of, slots_of, with_margins
from unwritten.reporting.grid import decisions_in
from unwritten.reporting.layout import layout_of
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Model, Rule

_BLANK = 1 / 4  # a plan with less than this share of the usual decisions is yet to be made


def plan_files(work: Workspace) -> list[Path]:
    """The plan itself, the decisions that are locked as true and as false, and the wishes."""
    folder, chosen = work.folder / "plan", work.settings.get("plan", {})
    plan = folder / chosen["file"] if "file" in chosen else work.folder / "next" / "solutions.csv"
    return [plan, folder / "pin.csv", folder / "forbid.csv", folder / "wishes.rules"]


def start(work: Workspace, example: Example | None, *, after: bool) -> None:
    """Begin with one of the data's examples or, `after` it, with an empty plan for the same people.

    Without an example, the folder `next` has the objects and facts.
    """
    put_away(work)
    folder, examples = made(work.folder / "plan"), work.found if work.layout == "grid" else work.examples
    if example and example.origin:
        sheet, source = example.origin.sheet, Path(example.origin.sheet.file)
        name = (
            "next.xlsx" if after else source.stem + (".xlsm" if source.suffix.lower() == ".xlsm" else ".xlsx")
        )
        if after:
            write_rows(folder / name, *_following(examples, example))
        else:
            write_examples(folder / name, replace(examples, items=(example,)))
        day = None if after else str(next(reversed(example.origin.days)))
        chosen = {"file": name, "source": None if after else source.name, "sheet": sheet.name, "last": day}
        work.settle(plan=chosen | ({"sheet": None} if after else {}))
        return
    if example and is_table(example.instance):
        write_examples(made(work.folder / "next") / "solutions.csv", replace(examples, items=(example,)))
    elif example:
        _write_facts(made(work.folder / "next"), without_history(example).instance)
    else:  # a table that holds for every past plan holds for the next, unless that has its own
        own = {file.stem.lower() for file in work.files("next")}
        for file in work.files() if work.layout == "folder" else ():
            titles = [spell(cell).lower() for row in work.sheets(file)[0].cells()[1][:1] for cell in row]
            if file.stem.lower() not in {*own, "solutions"} and "example" not in titles:
                shutil.copy(file, work.folder / "next")
    work.settle(plan={})


def put_away(work: Workspace) -> None:
    """Move the present plan into a folder of its own, so that starting another loses nothing."""
    if files := [file for file in plan_files(work) if file.exists()]:
        earlier = made(work.folder / "earlier plans")
        place = made(
            earlier / str(1 + max((int(x.name) for x in earlier.iterdir() if x.name.isdecimal()), default=0))
        )
        for file in files:
            file.rename(place / file.name)
    work.settle(plan=None)


def _following(examples: Examples, example: Example) -> tuple[list[Sequence[Value | None]], str]:
    """An empty grid for the next month, or for as many days again, and a name for its sheet."""
    rows, area = with_margins(examples, without_history(example))
    days, name = list(rows[0][area.left :]), "Next"
    first, last = days[0], days[-1]
    if not (isinstance(first, date) and isinstance(last, date)):
        return [*rows[: area.top], *(row[: area.left] for row in rows[area.top :])], name
    step = timedelta(1) if len(days) < 2 or not isinstance(days[1], date) else days[1] - first
    begin, length = last + step, len(days)
    if first.day == begin.day == 1 and step.days == 1:
        length = calendar.monthrange(begin.year, begin.month)[1]
    header = [*rows[0][: area.left], *(begin + k * step for k in range(length))]
    return [header, *(row[: area.left] for row in rows[area.top :])], f"From {begin}"


def _write_facts(folder: Path, instance: Instance) -> None:
    dimensions = {d.set: d.name for d in instance.decisions[0].dimensions}
    for name, objects in instance.sets.items():
        columns = [objects.labels, *(_plain(column.values) for column in objects.attributes.values())]
        title = (
            dimensions.get(name, name) if len(dimensions) == len(instance.decisions[0].dimensions) else name
        )
        write_rows(folder / f"{name}.csv", [[title, *objects.attributes], *zip(*columns, strict=True)])
    for name, relation in instance.relations.items():
        keys = [
            [instance.sets[key.set].labels[row[i]] for row in relation.rows]
            for i, key in enumerate(relation.keys)
        ]
        rows = zip(*keys, *(_plain(column.values) for column in relation.values.values()), strict=True)
        write_rows(folder / f"{name}.csv", [[*(key.name for key in relation.keys), *relation.values], *rows])


def _plain(values: Iterable[Value | None]) -> list[Value | None]:
    """With true and false as words, since 1 and 0 would be read back as numbers."""
    return [spelt(value) if isinstance(value, bool) else value for value in values]


class Draft:
    """What the plan's files say. Edits are held here until `save`, so that checking need not wait for it."""

    def __init__(self, work: Workspace) -> None:
        self.work, self.files, chosen = work, plan_files(work), work.settings["plan"]
        self.reading: Reading = work.reading
        self.data = [work.folder / "next"]
        if "file" in chosen:
            # A save is the workbook as it was read, with the changes since. So that one must stay as it is.
            self._scratch = TemporaryDirectory(prefix="unwritten-")
            if not self.files[0].exists():
                raise InputError("the plan's file is gone. Start another plan", self.files[0])
            copy = Path(shutil.copy(self.files[0], self._scratch.name))
            self.data = [copy, *(file for file in work.data if file.name != chosen["source"])]
            if "sheets" in self.reading:
                self.reading["sheets"] = [
                    *self.reading["sheets"],
                    *(s.name or "" for s in work.sheets(copy)[:1] if not chosen["sheet"]),
                ]
            if not chosen["source"]:
                self.reading.pop("grid_range", None)
        else:
            self.reading = {
                name: value
                for name, value in self.reading.items()
                if name in ("date_order", "decimal", "encoding")
            }  # type: ignore[assignment]
            if work.layout == "table":
                self.data, self.reading["layout"] = self.files[:1], "table"
        self.examples = read(self.data, self.reading, work.model)
        every = [*self.examples.unplanned, *self.examples.items]
        own = [
            (name, one)
            for name, one in zip(example_names(every), every, strict=True)
            if self._is_it(one, chosen)
        ]
        if not own:
            raise InputError(
                "the sheet that was being planned is no longer there. Start another plan", self.files[0]
            )
        self.name, self.example = own[0]
        typical = work.examples.items[-1]
        is_alike = typical.instance.width == self.example.instance.width and not self.example.values.any()
        self.layout = layout_of(
            self.example.instance, (typical if is_alike else self.example).values, self.examples.titles
        )
        self.values: NDArray[Any] = self.example.values.copy()
        fixed = [read_decisions(file, self.example.instance) for file in self.files[1:3] if file.exists()]
        cells = self.layout.locate(np.concatenate([np.zeros(0, np.int64), *fixed]))[0]
        self.locked: Collection[int] = [
            cell
            for cell in np.unique(cells).tolist()
            if np.isin(decisions_in(self.layout, [cell]), np.concatenate(fixed)).all()
        ]
        self.worded: dict[object, str] = {}  # for `breaches_of`
        self.is_saved, self.key = True, key_of(work)

    def _is_it(self, example: Example, chosen: dict[str, Any]) -> bool:
        if not example.origin:
            return True
        sheet, last = example.origin.sheet, str(next(reversed(example.origin.days)))
        is_sheet = chosen["sheet"] in (None, sheet.name) and Path(sheet.file) == self.data[0]
        shares_it = sum(one.origin.sheet is sheet for one in (*self.examples.unplanned, *self.examples)) > 1
        return is_sheet and (not shares_it or last == chosen["last"])

    @property
    def current(self) -> Example:
        return replace(self.example, values=self.values)

    @property
    def chosen(self) -> Ints:
        """The true decisions, apart from history."""
        past = self.example.instance.past
        is_open = True if past is None else np.isnan(past[: self.layout.size])
        return np.flatnonzero((self.values[: self.layout.size] == 1) & is_open)

    @property
    def is_typed(self) -> bool:
        """Whether it has values to type, as a table's row and a plan with times or amounts do."""
        return is_table(self.example.instance) or bool(self.example.instance.decided)

    @property
    def is_blank(self) -> bool:
        if self.is_typed:
            return not (is_table(self.example.instance) or len(self.chosen))
        usual = without_history(self.work.examples.items[-1])
        share = (usual.tensor(usual.instance.decisions[0]) == 1).mean()
        return bool(
            len(self.chosen)
            < _BLANK * share * without_history(self.example).tensor(self.examples.decisions[0]).size
        )

    @property
    def wishes(self) -> tuple[Rule, ...]:
        return model_of(self.files[3]).rules if self.files[3].exists() else ()

    def wish(self, wishes: Sequence[Rule]) -> None:
        Rules(Model(self.work.model.decisions, tuple(wishes))).save(self.files[3])

    @property
    def rules(self) -> Rules:
        return Rules(replace(self.work.model, rules=(*self.work.model.rules, *self.wishes)))

    @property
    def options(self) -> dict[str, Any]:
        """For `solve`, `repair` and `export`."""
        pin, forbid = (file if file.exists() else None for file in self.files[1:3])
        return {"example": self.name, "pin": pin, "forbid": forbid, **self.reading}

    def edit(self, true: Ints, locked: Collection[int]) -> None:
        self.values[: self.layout.size] = np.isin(np.arange(self.layout.size), true)
        if (past := self.example.instance.past) is not None:
            self.values[~np.isnan(past)] = past[~np.isnan(past)]
        self.locked, self.is_saved = locked, False

    def save(self) -> None:
        write_examples(self.files[0], replace(self.examples, solved=True, items=(self.current,)))
        if not self.is_typed:
            self.write_locks(self.locked, *self.files[1:3])
        self.is_saved, self.key = True, key_of(self.work)

    def write_locks(self, cells: Collection[int], pin: Path, forbid: Path) -> dict[str, Path | None]:
        """List what is true in these cells, and what is false. Gives the options that name the lists."""
        dimensions, sets = self.examples.decisions[0].dimensions, self.example.instance.sets
        fixed = decisions_in(self.layout, cells)
        for file, value in (pin, 1), (forbid, 0):
            places = np.column_stack(np.unravel_index(fixed[self.values[fixed] == value], self.layout.shape))
            rows = [
                [sets[d.set].labels[at] for d, at in zip(dimensions, row, strict=True)]
                for row in places.tolist()
            ]
            if rows:
                write_rows(
                    made(file.parent) / file.name, [[dimension.name for dimension in dimensions], *rows]
                )
            else:
                file.unlink(missing_ok=True)
        return {"pin": pin if pin.exists() else None, "forbid": forbid if forbid.exists() else None}

    @property
    def takes_codes(self) -> bool:
        """Whether an absence can be written in a person's cell."""
        roster = self.example.origin
        return bool(roster) and not roster.has_people_inside and roster.slots[0].shift is None

    def cell_of(self, person: int, day: int) -> Ints:
        """The layout's cells for these places on the grid's two axes."""
        order = axes_of(self.example)
        places = np.arange(self.layout.size).reshape(self.layout.shape).transpose(order)
        return self.layout.cells_of(places[person, day])

    @property
    def absences(self) -> dict[int, str]:
        """The code in each of the layout's cells where a sheet says that someone is away."""
        if not self.takes_codes:
            return {}
        instance, order = self.example.instance, axes_of(self.example)
        people, days = (
            {
                label: at
                for at, label in enumerate(instance.sets[instance.decisions[0].dimensions[i].set].labels)
            }
            for i in order[:2]
        )
        rosters = [*(one.origin for one in self.examples if one.origin), self.example.origin]
        return {
            cell: spell(code)
            for roster in rosters
            for slot, name, code in roster.entries()
            if name in people and slot.day in days and fold(spell(code)) in roster.away
            for cell in self.cell_of(people[name], days[slot.day]).tolist()
        }

    def write_code(self, person: int, days: Sequence[int], code: str | None) -> None:
        """Put an absence into the saved sheet, or with None take it out. The draft is then out of date."""
        self.locked = set(self.locked).difference(*(self.cell_of(person, day).tolist() for day in days))
        self.save()
        slots = slots_of(self.example)
        edits = {(slot.row, slot.column): Edit(code) for day in days for slot in slots[person, day]}
        write_atomically(self.files[0], patched(self.files[0], {self.example.origin.sheet.name: edits}))


def key_of(work: Workspace) -> object:
    """Changes with anything that a draft is read from."""
    return (
        work.key,
        work.settings.get("plan"),
        stamp([*plan_files(work)[:3], *work.files("next"), work.rules_file]),
    )
