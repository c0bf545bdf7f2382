"""The live workbook: the one that was read, with formulas in place and exceptions marked."""

import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter, range_boundaries
from openpyxl.writer.excel import ExcelWriter

from unwritten.errors import InputError
from unwritten.ground.rows import Mask
from unwritten.io.patch import At, Edit, patched, worked_out
from unwritten.sheets.book import Book, Content
from unwritten.sheets.grid import Grid
from unwritten.sheets.spelling import spellings
from unwritten.sheets.terms import Cell, Formula

_MARK = "FFC7CE"  # the pink of Excel's "Bad" style
_EPOCH = datetime(1980, 1, 1)  # the real time would make each run differ


def _is_edited(book: Book) -> bool:
    return Path(book.file).suffix.lower() in (".xlsx", ".xlsm")


def untouchable(book: Book) -> list[Mask]:
    """For each sheet, the cells that must stay as they are: formulas that survived, and pivot tables."""
    areas = worked_out(book.file) if _is_edited(book) else {}
    masks = [np.zeros(page.content.shape, bool) for page in book.pages]
    for page, mask in zip(book.pages, masks, strict=True):
        for area in areas.get(page.name, ()):
            left, top, right, bottom = (end or 1 for end in range_boundaries(area))
            mask[top - 1 : bottom, left - 1 : right] = True
    return masks


def live_workbook(
    grid: Grid, formulas: Sequence[Formula], marks: Mapping[Cell, str], suffix: str, *, stale: bool
) -> tuple[bytes, list[str]]:
    """The file, and notes on anything that it lacks. `stale`: the formulas will give other values."""
    book, edits = grid.book, defaultdict[str, dict[At, Edit]](dict)
    source = Path(book.file)
    if suffix == ".xlsm" and source.suffix.lower() != suffix:
        raise InputError("has no macros, so it cannot become an .xlsm file. Name an .xlsx file", source)
    for formula in formulas:
        page = book.pages[formula.line.sheet]
        rows, columns = (each.tolist() for each in formula.line.places)
        for row, column, text in zip(rows, columns, spellings(formula, formula.line, grid), strict=True):
            is_number = Content.EMPTY < page.content[row, column] < Content.TEXT
            edits[page.name][row, column] = Edit(
                None if stale else page.cells[row][column], text, keep=is_number and not stale
            )
    for (sheet, row, column), text in marks.items():
        edits[book.pages[sheet].name][row, column] = Edit(fill=_MARK, note=text, keep=True)
    content = patched(
        source if _is_edited(book) else _rebuilt(book), edits, recalculate=False, macros=suffix == ".xlsm"
    )
    if source.suffix.lower() == ".xlsm" != suffix:
        return content, [f"The macros of {source.name} are left out. To keep them, name an .xlsm file."]
    return content, [] if _is_edited(book) or grid.is_text else [
        f"To keep its formatting, save {source.name} as .xlsx first."
    ]


def _rebuilt(book: Book) -> bytes:
    workbook = Workbook()
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "unwritten"
    workbook.properties.created = workbook.properties.modified = _EPOCH
    for page in book.pages:
        sheet = workbook.create_sheet(page.name)
        for i, row in enumerate(page.cells):
            for j, value in enumerate(row):
                if value != "":
                    _put(sheet.cell(i + 1, j + 1), value, (page.formats or {}).get((i, j)), book.file)
        for j, column in enumerate(zip(*page.cells[:200], strict=True), 1):
            longest = max(len(str(value)) for value in column)
            sheet.column_dimensions[get_column_letter(j)].width = min(max(longest + 4, 10), 40)
    content = io.BytesIO()
    ExcelWriter(workbook, ZipFile(content, "w")).save()
    return content.getvalue()


def _put(cell: Any, value: Any, shape: str | None, file: str) -> None:
    if isinstance(value, str) and ILLEGAL_CHARACTERS_RE.search(value):
        raise InputError(f"{cell.coordinate} has a control character, which a workbook cannot hold", file)
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"  # openpyxl takes text that starts with = for a formula
    elif shape:
        cell.number_format = shape
