"""Examples as a workbook: a grid on a sheet for each, or else one sheet like the CSV file."""

import io
import re
from collections.abc import Iterable
from datetime import datetime
from itertools import chain, count
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from unwritten.data.examples import Examples
from unwritten.errors import InputError
from unwritten.io.cells import spell
from unwritten.io.write import Row, listed, title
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
    corner = title(examples, decision.dimensions[axes(decision).down].name)
    taken: set[str] = set()
    for example in examples:
        _fill(book.create_sheet(_sheet_name(example.id, taken)), grid(example, corner))
    return _saved(book)


def one_sheet(name: str, rows: Iterable[Row]) -> bytes:
    book = Workbook()
    book.worksheets[0].title = name
    _fill(book.worksheets[0], rows)
    return _saved(book)


def _fits_a_grid(examples: Examples) -> bool:
    """Not if a code has a comma or the like in it, which would be read back as two codes."""
    decision = examples.decisions[0]
    if len(decision.dimensions) != 3:
        return False
    codes = decision.dimensions[axes(decision).inside].set
    labels = (label for instance in examples.instances for label in instance.sets[codes].labels)
    return not any(re.search("[,;，、；]", spell(label)) for label in labels)


def _sheet_name(wanted: str, taken: set[str]) -> str:
    stem = re.sub(r"[][:*?/\\'\x00-\x1f]", "_", wanted)
    names = (stem[: _MAX_NAME - len(end)] + end for end in chain([""], (f" {n}" for n in count(2))))
    name = next(name for name in names if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


def _fill(sheet: Worksheet, rows: Iterable[Row]) -> None:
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
            if line == 1:
                cell.font = bold
            if column > 1:
                cell.alignment = centred
            widths[column] = max(widths.get(column, 0), len(spell(value)))
    for column, width in widths.items():
        sheet.column_dimensions[get_column_letter(column)].width = min(width, 40) + 3
    sheet.freeze_panes = "B2"


def _saved(book: Workbook) -> bytes:
    book.properties.creator = "unwritten"
    book.properties.created = book.properties.modified = _EPOCH
    dated, undated = io.BytesIO(), io.BytesIO()
    ExcelWriter(book, ZipFile(dated, "w")).save()
    with ZipFile(dated) as source, ZipFile(undated, "w") as target:
        for name in source.namelist():
            target.writestr(ZipInfo(name), source.read(name), ZIP_DEFLATED)
    return undated.getvalue()
