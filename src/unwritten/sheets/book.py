"""A workbook or a CSV file as arrays of typed cells."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Hours
from unwritten.errors import InputError, did_you_mean
from unwritten.ground.rows import Floats
from unwritten.io.cells import Sheet, clean, column_letters, read_sheets
from unwritten.io.conventions import AmbiguityError, Conventions
from unwritten.io.files import PathLike
from unwritten.io.numbers import split_unit
from unwritten.io.options import DataOptions

# 200,000 rows of 25 columns. Writing a workbook takes about 500 bytes of memory for each cell.
MAX_CELLS = 5_000_000
_DAY_ZERO = datetime(1899, 12, 30)
_DAY = timedelta(days=1)


class Content(IntEnum):
    EMPTY = 0
    NUMBER = 1  # also a time or a duration, in days
    DATE = 2
    TEXT = 3
    TRUTH = 4


_CONTENTS = tuple(Content)


@dataclass(frozen=True, eq=False)
class Page:
    """One sheet. A cell's code is its number, a date's serial number, or a text's place in `texts`."""

    name: str
    cells: list[list[Any]]  # as a workbook would store them
    content: NDArray[np.int8]  # (rows, columns)
    codes: Floats  # (rows, columns); NaN where empty
    texts: list[str]  # shared by the book's pages. Texts that differ only in case are one, as in lookups
    formats: Mapping[tuple[int, int], str] | None = None  # how a text file showed its numbers

    def text(self, row: int, column: int) -> str:
        return str(clean(self.cells[row][column]))

    def value(self, code: float, content: Content) -> Any:
        """The Python value that a code stands for."""
        if np.isnan(code):
            return None
        if content is Content.DATE and 0 < code < (datetime.max - _DAY_ZERO).days:
            return clean(_DAY_ZERO + timedelta(seconds=round(code * _DAY.total_seconds())))
        return self.texts[int(code)] if content >= Content.TEXT else clean(float(f"{code:.15g}"))


class Place(NamedTuple):
    """A cell. Rows and columns count from 0."""

    page: Page
    row: int
    column: int

    def __str__(self) -> str:
        return f"{column_letters(self.column)}{self.row + 1}"

    @property
    def code(self) -> float:
        return float(self.page.codes[self.row, self.column])

    @property
    def content(self) -> Content:
        return _CONTENTS[self.page.content.item(self.row, self.column)]

    @property
    def value(self) -> Any:
        return self.page.value(self.code, self.content)


@dataclass(frozen=True, eq=False)
class Book:
    file: str
    pages: tuple[Page, ...]
    notes: tuple[str, ...] = ()

    def page(self, name: str) -> Page:
        for page in self.pages:
            if page.name.casefold() == name.casefold():
                return page
        names = [page.name for page in self.pages]
        advice = did_you_mean(name, names) or f" It has: {', '.join(names)}."
        raise InputError(f'there is no sheet "{name}".{advice}', self.file)


def read_book(path: PathLike, options: DataOptions) -> Book:
    if Path(path).is_dir():
        raise InputError("is a folder. Name a workbook or a CSV file", path)
    coder = _Coder()
    pages, notes = [], list[str]()
    for sheet in read_sheets(path, options.encoding):
        cells = _rectangle(sheet)
        if sheet.name is None:
            name = re.sub(r"[][:*?/\\'\x00-\x1f]", "_", Path(path).stem)[:31]  # Excel's rules for names
            pages.append(coder.page(name, *_typed(sheet, cells, options, notes)))
        else:
            pages.append(coder.page(sheet.name, cells))
            notes += _numbers_as_text(pages[-1], options)
            for (row, column), holds in list(sheet.unread.items())[:1]:
                place = f"{sheet.name}!{column_letters(column)}{row + 1}"
                notes.append(f"{place} holds {holds}. Such cells ({len(sheet.unread):,}) count as empty.")
    if not any(page.content.any() for page in pages):
        raise InputError("has no cells with values", path)
    return Book(str(path), tuple(pages), tuple(notes))


def _rectangle(sheet: Sheet) -> list[list[Any]]:
    rows: list[list[Any]] = []
    width = 1
    for _, block in sheet.blocks():
        rows += map(list, block)
        width = max([width, *map(len, block)])
        if len(rows) * width > MAX_CELLS:
            raise InputError(f"spans more than the limit of {MAX_CELLS:,} cells. Split it", sheet.place)
    if sheet.separator and rows and re.fullmatch("sep=.?", sheet.separator.join(rows[0]).strip()):
        del rows[0]  # spreadsheets do not show this line
    return [row + [""] * (width - len(row)) for row in rows] or [[""]]


@dataclass
class _Coder:
    texts: list[str] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)

    def page(
        self, name: str, cells: list[list[Any]], formats: Mapping[tuple[int, int], str] | None = None
    ) -> Page:
        content = np.zeros((len(cells), len(cells[0])), np.int8)
        codes = np.full(content.shape, np.nan)
        for i, row in enumerate(cells):
            content[i], codes[i] = zip(*map(self._coded, row), strict=True)
        return Page(name, cells, content, codes, self.texts, formats)

    def _coded(self, cell: Any) -> tuple[int, float]:
        match cell:
            case bool():
                return Content.TRUTH, self._symbol(str(cell).upper())
            case float() | int():
                return Content.NUMBER, cell
            case date() if cell.month < 3 and cell.year in (1900, 1904):
                # A time past midnight comes as one of the first days of the workbook's calendar.
                start = datetime(1904, 1, 1) if cell.year == 1904 else _DAY_ZERO + _DAY
                return Content.NUMBER, (datetime.fromisoformat(cell.isoformat()) - start) / _DAY
            case datetime():
                return Content.DATE, (cell - _DAY_ZERO) / _DAY
            case date():
                return Content.DATE, (cell - _DAY_ZERO.date()).days
            case time():
                return Content.NUMBER, _in_days(datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO)
            case timedelta():
                return Content.NUMBER, _in_days(cell)
        return (Content.TEXT, self._symbol(cell)) if cell and clean(cell) else (Content.EMPTY, np.nan)

    def _symbol(self, text: str) -> int:
        number = self.numbers.setdefault(text.casefold(), len(self.texts))
        if number == len(self.texts):
            self.texts.append(text)
        return number


def _in_days(span: timedelta) -> float:
    """To the millisecond: a file's 15 digits may leave 08:15 a microsecond short."""
    return round(span.total_seconds(), 3) / _DAY.total_seconds()


def _numbers_as_text(page: Page, options: DataOptions) -> list[str]:
    """SUM passes over a number that is stored as text, so no formula may count on it."""
    plain = Conventions((), replace(options, decimal="point", date_order="dmy"))
    codes = np.unique(page.codes[page.content == Content.TEXT]).astype(int).tolist()
    texts = ((code, str(clean(page.texts[code]))) for code in codes)
    numeric = [
        code for code, text in texts if not text[0].isalpha() and type(plain.value(text)) in (int, float)
    ]
    places = np.argwhere((page.content == Content.TEXT) & np.isin(page.codes, numeric))
    if not len(places):
        return []
    first = Place(page, *places[0].tolist())
    return [
        f'Sheet "{page.name}" has numbers stored as text ({len(places):,}, the first in {first}), which '
        "formulas cannot add up. If they are amounts, convert them to numbers, or save the sheet as CSV."
    ]


def _typed(
    sheet: Sheet, cells: list[list[str]], options: DataOptions, notes: list[str]
) -> tuple[list[list[Any]], dict[tuple[int, int], str]]:
    """The numbers and dates that a text file spells, and the formats that show them so."""
    texts = {raw: str(clean(raw)) for raw in dict.fromkeys(cell for row in cells for cell in row)}
    usual = replace(options, remembered=(("decimal", "point"),)) if sheet.separator == "," else options
    conventions, read = Conventions(texts.values(), usual, sheet.separator), dict[str, tuple[Any, str]]()
    for raw, text in texts.items():
        try:
            value = conventions.value(text) if text else ""
        except AmbiguityError as error:
            if "--date-order" not in str(error):
                line = next(i for i, row in enumerate(cells, 1) if raw in row)
                raise InputError(f'"{text}" {error}', sheet.place, line) from None
            notes += [f'Dates such as "{text}" are kept as text. Pass --date-order dmy or mdy.'] * (not notes)
            value = text
        if isinstance(value, Hours):
            read[raw] = timedelta(hours=value), ""
        elif isinstance(value, int | float):
            read[raw] = _shown(value, text, conventions.mark)
        else:
            read[raw] = raw if value and isinstance(value, str) else value, ""
    formats = {
        (i, j): read[raw][1] for i, row in enumerate(cells) for j, raw in enumerate(row) if read[raw][1]
    }
    return [[read[raw][0] for raw in row] for row in cells], formats


def _shown(number: float, text: str, mark: str | None) -> tuple[float, str]:
    digits, unit = split_unit(text.strip("()"))
    whole, _, fraction = digits.partition("," if mark == "comma" else ".")
    shape = ("#,##0" if re.search(r"\d\D\d", whole) else "0") + ("." + "0" * len(fraction)) * bool(fraction)
    if unit == "%":
        return float(f"{number / 100:.15g}"), f"{shape}%"
    if unit:
        return number, f'{shape} "{unit}"' if text.endswith(unit) else f'"{unit}"{shape}'
    return number, "" if shape == "0" or "e" in digits.lower() else shape
