"""Each source of examples as the tables of a folder, whatever form it came in."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from unwritten.errors import InputError, did_you_mean
from unwritten.io.cells import Sheet, held_blocks, read_sheets
from unwritten.io.dimensions import singulars
from unwritten.io.files import table_files
from unwritten.io.options import DataOptions
from unwritten.io.tables import Table, id_key, make_table, read_table
from unwritten.rules.names import normal

# A path; a data frame or a sequence of rows; or a mapping from table names to frames or rows.
Source = Any


@dataclass(frozen=True, eq=False)
class Folder:
    """A list is a folder with nothing but solutions; a grid also has `headings`."""

    source: str
    solutions: Table | None
    tables: Mapping[str, Table] = field(default_factory=dict)  # its own attribute and relation tables
    labels: Table | None = None  # examples.csv
    ids: tuple[str, ...] = ("1",)  # if no table names examples: its id, then other names that --facts may use
    headings: Mapping[int, Table] = field(default_factory=dict)  # the objects of a dimension, by its place
    is_list: bool = False
    origin: Any = None  # the grid that it stands on

    def examples(self) -> list[str]:
        """In the order of the solutions, and where another table shows it, with empty ones in their place."""
        ids = list(self.solutions.spans) if self.solutions else []
        if self.solutions and self.solutions.length and not ids:
            named = [table for table in (self.labels, *self.tables.values()) if table and table.spans]
            others = list(dict.fromkeys(id_ for table in named for id_ in table.spans))
            if len(others) > 1:
                raise self.solutions.error(f'there is no column "example", though {named[0].place} has one')
            return others or [self.ids[0]]
        for table in filter(None, (self.labels, *self.tables.values())):
            known = {id_key(id_): id_ for id_ in ids}
            own = [known.get(id_key(id_), id_) for id_ in table.spans]
            if [id_ for id_ in own if id_key(id_) in known] == ids:
                ids = own
            else:
                ids += (id_ for id_ in own if id_key(id_) not in known)
        return ids or [self.ids[0]]


@dataclass(frozen=True)
class Opener:
    """`expected` are titles that help to find a header."""

    options: DataOptions
    spool: IO[bytes]
    expected: tuple[str, ...]
    notes: list[str]

    def folders(self, source: Source, name: str) -> list[Folder]:
        """A source in the folder or list layout."""
        if isinstance(source, Mapping) and not is_columns(source):
            return [self._folder(name, self.tables(source, name))]
        if not is_path(source):
            return [Folder(name, self.held(source, name), is_list=True)]
        path = Path(source)
        if path.is_dir():
            if self.options.layout == "list":
                return [folder for file in files_in(path) for folder in self.folders(file, str(file))]
            return [self._folder(name, self.tables(path, name))]
        sheets = read_sheets(path, self.options.encoding)
        names = {normal(sheet.name) for sheet in sheets if sheet.name}
        if self.options.layout == "folder" or (
            self.options.layout is None and not self.options.sheets and self._is_folder(names)
        ):
            if not names:
                raise InputError("--layout folder needs a folder, or a workbook with a sheet per table", path)
            return [self._folder(name, self._named((s.name or "", s) for s in self.chosen(sheets)))]
        sheets = self.tabular(sheets)
        return [
            Folder(name, self.table(sheet), ids=sheet_ids(sheet, len(sheets) == 1), is_list=True)
            for sheet in sheets
        ]

    def tables(self, source: Source, name: str) -> dict[str, Table]:
        """The tables of a folder, of a workbook or of a mapping, by name."""
        if isinstance(source, Mapping):
            return {
                normal(Path(key).stem): self.held(rows, f"{name}, table {key}")
                for key, rows in source.items()
            }
        path = Path(source)
        named = []
        for file in files_in(path) if path.is_dir() else [path]:
            sheets = read_sheets(file, self.options.encoding)
            self.notes.extend(f"{sheet.place}: hidden; left out." for sheet in sheets if sheet.hidden)
            sheets = [s for s in sheets if s.name is None or not (s.hidden or is_empty(s))]
            own = [sheet for sheet in sheets if normal(sheet.name or "") == normal(file.stem)]
            if path.is_dir() and (len(sheets) == 1 or (own and normal(file.stem) != "solutions")):
                named.append((file.stem, (own or sheets)[0]))
                self.notes.extend(f"{s.place}: left out." for s in sheets if s is not named[-1][1])
            else:
                named += [(sheet.name or file.stem, sheet) for sheet in sheets]
        return self._named(named)

    def table(self, sheet: Sheet, name: str = "") -> Table:
        table = read_table(
            sheet, self.spool, singulars(name) if name not in ("", "solutions") else self.expected
        )
        self.notes.extend(table.notes)
        table.notes = self.notes  # for those that arise later
        return table

    def held(self, data: Source, place: str) -> Table:
        """A data frame, a mapping of columns, or rows that are mappings or tuples."""
        if hasattr(data, "columns"):
            titles = list(data.columns)
            if len(set(titles)) < len(titles):
                raise InputError("two columns have the same name. Rename one", place)
            if hasattr(data, "reset_index") and any(data.index.names):
                data = data.reset_index(drop=set(data.index.names) <= set(titles))
            data = {title: data[title].to_list() for title in data.columns}
        if isinstance(data, Mapping):
            if not is_columns(data) or len({len(column) for column in data.values()}) > 1:
                raise InputError("its columns must be lists of the same length", place)
            titles, rows = list(data), list(zip(*data.values(), strict=True))
        elif isinstance(data, Iterable) and not is_path(data):
            titles, rows = self._rows(list(data), place)
        else:
            raise InputError(f"expected a data frame or rows, not {type(data).__name__}", place)
        titles = [" ".join(str(title).split()) for title in titles]
        return make_table(place, titles, held_blocks(rows), self.spool)

    def chosen(self, sheets: list[Sheet]) -> list[Sheet]:
        """The sheets that --sheets names, or else those that show and hold something."""
        if len(sheets) == 1 and sheets[0].name is None:
            return sheets
        if not self.options.sheets:
            self.notes.extend(f"{sheet.place}: hidden; left out." for sheet in sheets if sheet.hidden)
            if shown := [sheet for sheet in sheets if not sheet.hidden and not is_empty(sheet)]:
                return shown
            raise InputError("the workbook has nothing in it", sheets[0].file if sheets else None)
        by_name = {normal(sheet.name or ""): sheet for sheet in sheets}
        for wanted in self.options.sheets:
            if normal(wanted) not in by_name:
                names = [sheet.name or "" for sheet in sheets]
                raise InputError(
                    f'there is no sheet "{wanted}".{did_you_mean(wanted, names)} '
                    f"The sheets are: {', '.join(names)}",
                    sheets[0].file,
                )
        return [by_name[normal(wanted)] for wanted in self.options.sheets]

    def tabular(self, sheets: list[Sheet]) -> list[Sheet]:
        """The chosen sheets, without a cover or a read-me: one column of text, where others have more."""
        sheets = self.chosen(sheets)
        if self.options.sheets or len(sheets) == 1 or not (wide := list(filter(_has_columns, sheets))):
            return sheets
        self.notes.extend(
            f"{sheet.place}: has only one column; left out." for sheet in sheets if sheet not in wide
        )
        return wide

    def _is_folder(self, sheets: set[str]) -> bool:
        return "solutions" in sheets or (
            len(sheets) > 1 and not sheets.isdisjoint(map(normal, self.expected))
        )

    def _rows(self, rows: list[Any], place: str) -> tuple[list[Any], list[Any]]:
        if rows and hasattr(rows[0], "_asdict"):
            rows = [row._asdict() for row in rows]
        if all(isinstance(row, Mapping) for row in rows):
            titles = list(dict.fromkeys(title for row in rows for title in row))
            return titles, [[row.get(title) for title in titles] for row in rows]
        titles = [column.split("=")[-1] for column in self.options.columns] or list(self.expected)
        if not titles:
            raise InputError("rows that are not dictionaries need `columns` to name their parts", place)
        for line, row in enumerate(rows, 1):
            if isinstance(row, str | Mapping) or not hasattr(row, "__len__") or len(row) != len(titles):
                raise InputError(f"the row must have {len(titles)} parts: {', '.join(titles)}", place, line)
        return titles, rows

    def _named(self, sheets: Iterable[tuple[str, Sheet]]) -> dict[str, Table]:
        tables: dict[str, Table] = {}
        for title, sheet in sheets:
            name = normal(title)
            if name in tables:
                raise InputError(f"holds the same table as {tables[name].place}. Remove one", sheet.place)
            if name != "solutions" and is_empty(sheet):
                self.notes.append(f"{sheet.place}: empty; left out.")
            else:
                tables[name] = self.table(sheet, name)
        return tables

    def _folder(self, name: str, tables: dict[str, Table]) -> Folder:
        solutions, labels = tables.pop("solutions", None), tables.pop("examples", None)
        if labels:
            labels.require("example")
        return Folder(name, solutions, tables, labels)


def is_path(source: Source) -> bool:
    return isinstance(source, str | os.PathLike)


def is_columns(data: Mapping[Any, Any]) -> bool:
    """Whether it maps titles to columns of cells, and not names to tables."""
    return bool(data) and all(
        hasattr(column, "__len__")
        and not isinstance(column, str | Mapping)
        and not hasattr(column, "columns")
        and len(column)
        and not is_row(next(iter(column)))
        for column in data.values()
    )


def is_row(item: Any) -> bool:
    return not isinstance(item, str) and (
        isinstance(item, Mapping | Sequence) or getattr(item, "ndim", 0) == 1
    )


def is_empty(sheet: Sheet) -> bool:
    return not sheet.unread and not any(
        str(cell).strip() for _, rows in sheet.blocks() for row in rows for cell in row
    )


def _has_columns(sheet: Sheet) -> bool:
    return any(sum(cell != "" for cell in row) > 1 for _, rows in sheet.blocks() for row in rows)


def files_in(folder: Path) -> list[Path]:
    if files := table_files(folder):
        return files
    raise InputError("the folder has no CSV file, TSV file or workbook", folder)


def sheet_ids(sheet: Sheet, is_alone: bool) -> tuple[str, ...]:
    """What its example is called, and then what else --facts may call it."""
    stem = Path(sheet.file).stem
    if sheet.name is None:
        return (stem,)
    return (stem, sheet.name.strip()) if is_alone else (sheet.name.strip(), stem)
