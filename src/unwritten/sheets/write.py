"""The live workbook: the one that was read, with formulas in place and exceptions marked."""

import gc
import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from openpyxl import Workbook, load_workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from unwritten.errors import InputError
from unwritten.io.cells import column_number
from unwritten.sheets.book import Book, Content, Page, Place
from unwritten.sheets.formula import Formula
from unwritten.sheets.spelling import spellings

_MARK = PatternFill("solid", start_color="FFFFC7CE")  # the pink of Excel's "Bad" style
_EPOCH = datetime(1980, 1, 1)  # the real time would make each run differ
_UNWORKED = re.compile(r'<c r="([A-Z]+)(\d+)"([^<>]*)>(<f[^<>]*(?:/>|>[^<]*</f>))<v(?: ?/>|></v>)')
_column = cache(column_number)
_LOSABLE = {"media/": "pictures", "charts/chart": "charts", "slicers/": "slicers", "ctrlProps/": "controls"}


@contextmanager
def _without_collection() -> Iterator[None]:
    """The garbage collector would visit every cell again and again, which takes a quarter of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_collection()
def live_workbook(
    book: Book, formulas: Sequence[Formula], marks: Mapping[Place, str], suffix: str, *, stale: bool
) -> tuple[bytes, list[str]]:
    """The file, and notes on anything that it lacks. `stale`: the formulas will give other values."""
    source = Path(book.file)
    is_kept = source.suffix.lower() in (".xlsx", ".xlsm")
    if suffix == ".xlsm" and source.suffix.lower() != suffix:
        raise InputError("has no macros, so it cannot become an .xlsm file. Name an .xlsx file", source)
    workbook = _loaded(source, macros=suffix == ".xlsm") if is_kept else _rebuilt(book)
    for formula in formulas:
        sheet = workbook[formula.target.table.page.name]
        for place, text in zip(
            formula.places(formula.records), spellings(formula, formula.records), strict=True
        ):
            cell = _cell(sheet, place)
            if cell.data_type != "f":  # one that survived the export stays
                cell.value = text
    for place, text in marks.items():
        cell = _cell(workbook[place.page.name], place)
        cell.fill = _MARK
        cell.comment = Comment(
            f"{cell.comment.text}\n\n{text}" if cell.comment else text, "unwritten", 100, 300
        )
    content = _saved(workbook, None if stale else book)
    if is_kept:
        return content, _losses(source, content)
    is_text = book.pages[0].formats is not None
    return content, [] if is_text else [f"To keep its formatting, save {source.name} as .xlsx first."]


def _cell(sheet: Worksheet, place: Place) -> Any:
    return sheet.cell(place.row + 1, place.column + 1)


def _loaded(source: Path, *, macros: bool) -> Workbook:
    try:
        with warnings.catch_warnings(action="ignore"):
            workbook = load_workbook(source, keep_vba=macros, rich_text=True)
    except Exception as error:  # openpyxl has no error type of its own
        raise InputError(f"cannot be copied ({error}). Open it and save it again as .xlsx", source) from None
    return workbook


def _rebuilt(book: Book) -> Workbook:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "unwritten"
    workbook.properties.created = workbook.properties.modified = _EPOCH
    for page in book.pages:
        sheet = workbook.create_sheet(page.name)
        for i, row in enumerate(page.cells):
            for j, value in enumerate(row):
                if value != "":
                    _put(_cell(sheet, Place(page, i, j)), value, (page.formats or {}).get((i, j)), book.file)
        for j, column in enumerate(zip(*page.cells[:200], strict=True), 1):
            longest = max(len(str(value)) for value in column)
            sheet.column_dimensions[get_column_letter(j)].width = min(max(longest + 4, 10), 40)
    return workbook


def _put(cell: Cell, value: Any, shape: str | None, file: str) -> None:
    if isinstance(value, str) and ILLEGAL_CHARACTERS_RE.search(value):
        raise InputError(f"{cell.coordinate} has a control character, which a workbook cannot hold", file)
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"  # openpyxl takes text that starts with = for a formula
    elif shape:
        cell.number_format = shape


def _saved(workbook: Workbook, values: Book | None) -> bytes:
    workbook.calculation.fullCalcOnLoad = True
    plain, packed = io.BytesIO(), io.BytesIO()
    ExcelWriter(workbook, ZipFile(plain, "w")).save()
    is_1900 = workbook.epoch.year < 1904  # or else the serial numbers of dates differ
    pages = (
        {sheet.path[1:]: values.page(sheet.title) for sheet in workbook.worksheets}
        if values and is_1900
        else {}
    )
    with ZipFile(plain) as source, ZipFile(packed, "w") as target:
        for name in source.namelist():
            part = source.read(name)
            part = _with_values(part.decode(), pages[name]).encode() if name in pages else part
            target.writestr(ZipInfo(name), part, ZIP_DEFLATED, 3)
    return packed.getvalue()


def _with_values(xml: str, page: Page) -> str:
    """openpyxl saves no result beside a formula, so previews and scripts would see an empty cell."""

    def worked(found: re.Match[str]) -> str:
        letters, line, attributes, formula = found.groups()
        place = Place(page, int(line) - 1, _column(letters))
        if place.row >= len(page.cells) or place.column >= len(page.cells[0]):
            return found[0]
        match place.content:
            case Content.NUMBER | Content.DATE:
                return f'<c r="{letters}{line}"{attributes}>{formula}<v>{place.code!r}</v>'
            case Content.TEXT if ' t="' not in attributes:
                text = ILLEGAL_CHARACTERS_RE.sub("", page.cells[place.row][place.column])
                return f'<c r="{place}"{attributes} t="str">{formula}<v>{escape(text)}</v>'
        return found[0]

    return _UNWORKED.sub(worked, xml)


def _losses(source: Path, content: bytes) -> list[str]:
    with ZipFile(source) as old, ZipFile(io.BytesIO(content)) as new:
        lost = [
            what
            for folder, what in (_LOSABLE | {"vbaProject": "macros"}).items()
            if sum(folder in name for name in old.namelist()) > sum(folder in name for name in new.namelist())
        ]
        drawings = (old.read(name) for name in old.namelist() if re.fullmatch(r"xl/drawings/\w+\.xml", name))
        lost += ["shapes"] * any(re.search(rb"<(\w+:)?sp[ >]", drawing) for drawing in drawings)
    return [f"Some {' and '.join(lost)} of {source.name} could not be copied."] if lost else []
