"""Examples as a workbook: a grid on a sheet for each, or else one sheet like the CSV file."""

import io
import re
from collections.abc import Iterable
from datetime import date, datetime
from itertools import chain, count
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Kind, Value
from unwritten.errors import InputError
from unwritten.io.cells import MARK, Area, Row, spell
from unwritten.io.dates import WEEKDAYS
from unwritten.io.grid.rosters import BETWEEN_CODES
from unwritten.io.write import listed, title
from unwritten.io.write_grid import axes, grid

# Excel's limits.
_MAX_ROWS, _MAX_COLUMNS, _MAX_NAME = 1_048_576, 16_384, 31
_EPOCH = datetime(
    1980, 1, 1
)  # the earliest that a zip file can say; the real time would make each run differ


def workbook(examples: Examples) -> bytes:
    decision = examples.decisions[0]
    if not _fits_a_grid(examples):
        return one_sheet("solutions" if decision.dimensions else "table", listed(examples))
    book = Workbook()
    book.remove(book.worksheets[0])
    taken: set[str] = set()
    for example in examples:
        sheet = book.create_sheet(_sheet_name(example.id, taken))
        rows, area = _with_margins(examples, example)
        _fill(sheet, rows, area.top, area.left)
        first, last = map(absolute_coordinate, str(area).split(":"))
        sheet.defined_names.add(DefinedName(MARK, attr_text=f"{quote_sheetname(sheet.title)}!{first}:{last}"))
    return _saved(book)


def one_sheet(name: str, rows: Iterable[Row]) -> bytes:
    book = Workbook()
    book.worksheets[0].title = name
    _fill(book.worksheets[0], rows)
    return _saved(book)


def _with_margins(examples: Examples, example: Example) -> tuple[list[Row], Area]:
    """The grid with the attributes that the data's own grids had, and where its codes are."""
    decision = examples.decisions[0]
    down, across, _ = (decision.dimensions[i] for i in axes(decision))
    people, days = example.instance.sets[down.set], example.instance.sets[across.set]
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


def _worded(value: Value | None) -> Value | None:
    return ("no", "yes")[value] if isinstance(value, bool) else value


def _fits_a_grid(examples: Examples) -> bool:
    """Not if a code would be read back as text though it is none, or as two codes for a comma in it."""
    decision = examples.decisions[0]
    if len(decision.dimensions) != 3:
        return False
    codes = decision.dimensions[axes(decision).inside].set
    labels = (label for instance in examples.instances for label in instance.sets[codes].labels)
    return all(
        not BETWEEN_CODES.search(label) if isinstance(label, str) else spell(label).isdecimal()
        for label in labels
    )


def _sheet_name(wanted: str, taken: set[str]) -> str:
    stem = re.sub(r"[][:*?/\\'\x00-\x1f]", "_", wanted)
    names = (stem[: _MAX_NAME - len(end)] + end for end in chain([""], (f" {n}" for n in count(2))))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _fill(sheet: Worksheet, rows: Iterable[Row], top: int = 1, left: int = 1) -> None:
    """The first `top` rows and `left` columns stay in view."""
    widths: dict[int, int] = {}
    bold, centred = Font(bold=True), Alignment(horizontal="center")
    for line, row in enumerate(rows, 1):
        if line > _MAX_ROWS or len(row) > _MAX_COLUMNS:
            raise InputError("the solutions do not fit on a sheet. Write them to a .csv file")
        for column, value in enumerate(row, 1):
            if value is None:
                continue
            if isinstance(value, str) and ILLEGAL_CHARACTERS_RE.search(value):
                raise InputError(f"a workbook cannot hold the name {value!r}. Write a .csv file")
            cell = sheet.cell(line, column, value)
            if isinstance(value, str):
                cell.data_type = "s"  # openpyxl takes text that starts with = for a formula
            if line <= top:
                cell.font = bold
            if column > 1:
                cell.alignment = centred
            is_day = type(value) is date and line == 1
            if is_day:
                cell.number_format = "ddd d"
            widths[column] = max(widths.get(column, 0), 5 if is_day else len(spell(value)))
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(width, 40) + 3
    sheet.freeze_panes = f"{get_column_letter(left + 1)}{top + 1}"


def _saved(book: Workbook) -> bytes:
    book.properties.creator = "unwritten"
    book.properties.created = book.properties.modified = _EPOCH
    dated, undated = io.BytesIO(), io.BytesIO()
    ExcelWriter(book, ZipFile(dated, "w")).save()
    with ZipFile(dated) as source, ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return undated.getvalue()
