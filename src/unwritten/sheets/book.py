"""A workbook or a CSV file as arrays of typed cells."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unwritten.errors import InputError, did_you_mean
from unwritten.ground.rows import Floats
from unwritten.io.cells import Sheet, clean, column_letters, read_sheets
from unwritten.io.dates import date_readings, likely_orders, parse_time
from unwritten.io.files import PathLike
from unwritten.io.numbers import decimal_mark, readings, split_unit
from unwritten.io.options import DataOptions

# 200,000 rows of 25 columns. Writing a workbook takes about 500 bytes of memory for each cell.
MAX_CELLS = 5_000_000
_DAY_ZERO = datetime(1899, 12, 30)
_DAY = timedelta(days=1)
_CURRENCIES = "$€£¥₹"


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

    def with_codes(self, changes: Mapping[Place, float]) -> "Book":
        """A copy in which some cells have other values."""
        pages = {page: replace(page, codes=page.codes.copy()) for page in self.pages}
        for place, code in changes.items():
            pages[place.page].codes[place.row, place.column] = code
        return replace(self, pages=tuple(pages.values()))


def read_book(path: PathLike, options: DataOptions) -> Book:
    if Path(path).is_dir():
        raise InputError("is a folder. Name a workbook or a CSV file", path)
    coder = _Coder()
    pages, notes = [], list[str]()
    for sheet in read_sheets(path, options.encoding):
        cells = _rectangle(sheet)
        if sheet.name is None:
            name = re.sub(r"[][:*?/\\'\x00-\x1f]", "_", Path(path).stem)[:31]  # Excel's rules for names
            reader = _Spellings(sheet, cells, options, notes)
            pages.append(coder.page(name, *reader.typed()))
        else:
            pages.append(coder.page(sheet.name, cells))
            notes += _numbers_as_text(pages[-1])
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
            case datetime():
                return Content.DATE, (cell - _DAY_ZERO) / _DAY
            case date():
                return Content.DATE, (cell - _DAY_ZERO.date()).days
            case time():
                return Content.NUMBER, (datetime.combine(_DAY_ZERO, cell) - _DAY_ZERO) / _DAY
            case timedelta():
                return Content.NUMBER, cell / _DAY
        return (Content.TEXT, self._symbol(cell)) if cell and clean(cell) else (Content.EMPTY, np.nan)

    def _symbol(self, text: str) -> int:
        number = self.numbers.setdefault(text.casefold(), len(self.texts))
        if number == len(self.texts):
            self.texts.append(text)
        return number


def _numbers_as_text(page: Page) -> list[str]:
    """SUM passes over a number that is stored as text, so no formula may count on it."""
    codes = np.unique(page.codes[page.content == Content.TEXT]).astype(int).tolist()
    numeric = [code for code in codes if _digits(str(clean(page.texts[code])))]
    places = np.argwhere((page.content == Content.TEXT) & np.isin(page.codes, numeric))
    if not len(places):
        return []
    first = Place(page, *places[0].tolist())
    return [
        f'Sheet "{page.name}" has numbers stored as text ({len(places):,}, the first in {first}), which '
        "formulas cannot add up. If they are amounts, convert them to numbers, or save the sheet as CSV."
    ]


def _digits(text: str) -> tuple[str, str] | None:
    """The number in a text, and its currency or percent sign. Codes such as 007 are not numbers."""
    if text[:1] + text[-1:] == "()":
        text = f"-{text[1:-1]}"
    digits, unit = split_unit(text)
    is_code = re.match(r"0\d|\+?\d{16}", digits)
    is_number = unit in f"%{_CURRENCIES}" and not is_code and readings(digits) != (None, None)
    return (digits, unit) if is_number else None


@dataclass
class _Spellings:
    """The numbers and dates that a text file spells."""

    sheet: Sheet
    cells: list[list[str]]
    options: DataOptions
    notes: list[str]

    def typed(self) -> tuple[list[list[Any]], dict[tuple[int, int], str]]:
        read = {raw: self._read(raw, text) for raw, text in self._texts.items()}
        formats = {
            (i, j): read[raw][1]
            for i, row in enumerate(self.cells)
            for j, raw in enumerate(row)
            if read[raw][1]
        }
        return [[read[raw][0] for raw in row] for row in self.cells], formats

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {raw: str(clean(raw)) for raw in dict.fromkeys(cell for row in self.cells for cell in row)}

    @cached_property
    def _numbers(self) -> dict[str, tuple[str, str]]:
        return {text: found for text in self._texts.values() if (found := _digits(text))}

    @cached_property
    def _mark(self) -> str | None:
        seen = decimal_mark(digits for digits, _ in self._numbers.values())
        return self.options.decimal or seen or ("point" if self.sheet.separator == "," else None)

    @cached_property
    def _orders(self) -> Iterable[str]:
        """The orders of day, month and year that fit every date."""
        if self.options.date_order:
            return [self.options.date_order]
        dated = {text: found for text in self._texts.values() if (found := date_readings(text))}
        return [
            order
            for order in ("dmy", "mdy")
            if all(order in found and order in likely_orders(text) for text, found in dated.items())
        ] or ["dmy", "mdy"]

    def _read(self, raw: str, text: str) -> tuple[Any, str]:
        if text in self._numbers:
            return self._number(raw, *self._numbers[text])
        if found := date_readings(text):
            days = {found[order] for order in self._orders if order in found}
            if len(days) == 1:
                return days.pop(), ""
            if days and not self.notes:
                self.notes.append(f'Dates such as "{text}" are kept as text. Pass --date-order dmy or mdy.')
        clock = parse_time(text)
        return (raw if text else "") if clock is None else clock, ""

    def _number(self, raw: str, digits: str, unit: str) -> tuple[Any, str]:
        point, comma = readings(digits)
        if None not in (point, comma) and point != comma and not self._mark:
            line = next(i for i, row in enumerate(self.cells, 1) if raw in row)
            cause = f'"{raw}" may be {point} or {comma}. Pass --decimal point or --decimal comma'
            raise InputError(cause, self.sheet.place, line)
        has_comma = point is None or (comma is not None and self._mark == "comma")
        number = (comma if has_comma else point) or 0
        whole, _, fraction = digits.partition("," if has_comma else ".")
        shape = ("#,##0" if re.search(r"\d\D\d", whole) else "0") + ("." + "0" * len(fraction)) * bool(
            fraction
        )
        if unit == "%":
            return float(f"{number / 100:.15g}"), f"{shape}%"
        if unit:
            return number, f'{shape} "{unit}"' if raw.strip().endswith(unit) else f'"{unit}"{shape}'
        return number, "" if shape == "0" or "e" in digits.lower() else shape
