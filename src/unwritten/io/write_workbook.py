"""Examples as a workbook: a copy of the one that they came from, or else a new one."""

import io
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import chain, count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils import absolute_coordinate, get_column_letter, quote_sheetname
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Hours, Value
from unwritten.errors import InputError
from unwritten.io.cells import MARK, Area, Row, Sheet, read_sheets, spell
from unwritten.io.patch import Edit, patched, storable
from unwritten.io.write_grid import At, changes, with_margins

# Excel's limits.
_MAX_ROWS, _MAX_COLUMNS, _MAX_NAME, _MAX_TEXT, _MAX_DIGITS = 1_048_576, 16_384, 31, 32_767, 15
_FIRST_DAY = date(1900, 3, 1)
_EPOCH = datetime(1980, 1, 1)  # the earliest that a zip file can say; the real time would make runs differ

_Page = tuple[Sheet, dict[At, Value | None]]  # a sheet that was read, and what changes on it


def grids(examples: Examples, suffix: str) -> bytes:
    """With a sheet for each example."""
    pages = _pages(examples.items) if all(example.origin for example in examples) else {}
    sheets = [sheet for sheet, _ in pages.values()]
    if suffix == ".xlsm" and not (sheets and sheets[0].file.lower().endswith(suffix)):
        raise InputError("only a copy of an .xlsm workbook can be an .xlsm file. Name an .xlsx file")
    if sheets and _can_be_copied(sheets):
        edits = {name: {at: Edit(_typed(x)) for at, x in new.items()} for name, (_, new) in pages.items()}
        copies = {name: sheet.name or "" for name, (sheet, _) in pages.items() if name != sheet.name}
        return patched(sheets[0].file, edits, copies=copies, macros=suffix == ".xlsm")
    book = Workbook()
    book.remove(book.worksheets[0])
    if any(sheet.name for sheet in sheets):
        logging.getLogger("unwritten").warning(
            "The new workbook has the values of the sheets, without their formats and formulas. "
            "Those are kept where the data are one .xlsx or .xlsm workbook."
        )
    for name, page in _with_neighbours(pages).items() if pages else ():
        _rebuild(book.create_sheet(name), *page)
    for example in () if pages else examples:
        sheet = book.create_sheet(_sheet_name(example.id, book.sheetnames))
        rows, area = with_margins(examples, example)
        _fill(sheet, rows, area.top, area.left)
        _mark(sheet, area)
    return _saved(book)


def one_sheet(name: str, rows: Iterable[Row]) -> bytes:
    book = Workbook()
    book.worksheets[0].title = name
    _fill(book.worksheets[0], rows)
    return _saved(book)


def _pages(examples: Sequence[Example]) -> dict[str, _Page]:
    """By name. Several grids may share a sheet, and a further plan for one grid gets a sheet of its own."""
    pages: dict[str, _Page] = {}
    names: dict[Sheet, str] = {}
    for at, example in enumerate(examples):
        sheet = example.origin.sheet
        if sheet not in names or any(other.origin is example.origin for other in examples[:at]):
            wanted = sheet.name or Path(sheet.file).stem
            names[sheet] = _sheet_name(f"{wanted[:25]} ({at + 1})" if sheet in names else wanted, pages)
        pages.setdefault(names[sheet], (sheet, {}))[1].update(changes(example))
    return pages


def _can_be_copied(sheets: Sequence[Sheet]) -> bool:
    """Whether they are all in one workbook of the right kind, which is still as it was read."""
    if len({sheet.file for sheet in sheets}) == 1 and sheets[0].file.lower().endswith((".xlsx", ".xlsm")):
        with suppress(InputError):
            now = {sheet.name: sheet for sheet in read_sheets(sheets[0].file)}
            return all(sheet.name in now and now[sheet.name].cells() == sheet.cells() for sheet in sheets)
    return False


def _with_neighbours(pages: Mapping[str, _Page]) -> Mapping[str, _Page]:
    """With the other sheets that show, if they are all from one workbook."""
    first, *others = (sheet for sheet, _ in pages.values())
    if first.name and all(sheet.file == first.file for sheet in others):
        with suppress(InputError):
            shown = (sheet for sheet in read_sheets(first.file) if not sheet.hidden)
            return {_sheet_name(sheet.name or "", ()): (sheet, {}) for sheet in shown} | dict(pages)
    return pages


def _rebuild(target: Worksheet, sheet: Sheet, changed: Mapping[At, Value | None]) -> None:
    rows = [
        [_typed(changed.get((i, j), None if cell == "" else cell)) for j, cell in enumerate(row)]
        for i, row in enumerate(sheet.cells()[1])
    ]
    _fill(target, rows)
    for area in sheet.merged:
        if not any(area.top <= i <= area.bottom and area.left <= j <= area.right for i, j in changed):
            target.merge_cells(str(area))
    if changed:
        _mark(target, Area(0, 0, 0, 0))  # says that there is a grid, and leaves it to be found


def _typed(value: Value | None) -> Value | None:
    """Codes and a text file's day numbers are text here, which a spreadsheet would flag and not count."""
    return int(value) if isinstance(value, str) and re.fullmatch("0|[1-9][0-9]{0,8}", value) else value


def _mark(sheet: Worksheet, area: Area) -> None:
    first, last = map(absolute_coordinate, str(area).split(":"))
    sheet.defined_names.add(DefinedName(MARK, attr_text=f"{quote_sheetname(sheet.title)}!{first}:{last}"))


def _sheet_name(wanted: str, taken: Iterable[str]) -> str:
    stem = re.sub(r"[][:*?/\\\x00-\x1f\ufffe\uffff]|^'|'$", "_", wanted)
    names = (stem[: _MAX_NAME - len(end)] + end for end in chain([""], (f" ({n})" for n in count(2))))
    return next(name for name in names if name.casefold() not in map(str.casefold, taken))


def _storable(value: Value) -> Value | timedelta:
    """What a workbook cannot hold as it is becomes text."""
    if isinstance(value, Hours) and value >= 0:
        return timedelta(hours=value)
    is_early = isinstance(value, date) and value.toordinal() < _FIRST_DAY.toordinal()
    is_long = isinstance(value, int) and len(str(value)) > _MAX_DIGITS
    if not (is_early or is_long or isinstance(value, str | Hours)):
        return value
    if len(text := storable(spell(value))) > _MAX_TEXT:
        raise InputError(f'the name "{text[:20]}..." is too long for a workbook. Write a .csv file')
    return text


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
            cell = sheet.cell(line, column, stored := _storable(value))
            if isinstance(stored, timedelta):
                cell.number_format = "[h]:mm" + ":ss" * bool(round(stored.total_seconds()) % 60)
            if isinstance(stored, str):
                cell.data_type = "s"  # openpyxl takes text that starts with = for a formula
            if line <= top:
                cell.font = bold
            if column > 1:
                cell.alignment = centred
            is_day = type(stored) is date and line == 1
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
