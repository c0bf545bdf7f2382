"""A CSV file, a TSV file or a workbook as sheets of cells, with their line numbers."""

import csv
import math
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

from unwritten.data.instance import Hours, Value
from unwritten.errors import InputError
from unwritten.io.files import WORKBOOK_SUFFIXES, PathLike, reading
from unwritten.io.markup import Markup, column_number, read_markup

# Ten years of rosters for 500 people fill 2 million cells and about 10 MB.
MAX_WORKBOOK_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_LINE = 1_000_000  # characters

MARK = "unwritten_codes"  # a named range on each grid written here; spreadsheets keep it up to date

# Spreadsheets translate their errors, but keep the shape: #VALUE!, #¿NOMBRE?, #Н/Д.
_ERROR = re.compile(r"#([¡¿]?[^\W\da-z]{3}[^\sa-z]*[!?]|[^\W\d]/[^\W\d]|NV|YOK|#{3,})|Err:5\d\d")
_BLOCK = 1000  # rows; larger blocks outlive the garbage collector's young generation, and are slower
_SEPARATORS = "\t;,|"  # of two that fit equally the earlier wins, since commas also occur in numbers
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))

Cell = Value  # "" where the cell is empty
Row = Sequence[Value | None]  # to be written
Block = tuple[Sequence[int], Sequence[Sequence[Any]]]  # line numbers, and the rows on those lines


@dataclass(frozen=True)
class Area:
    """A rectangle of cells. Rows and columns count from 0, and both ends are included."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        return f"{column_letters(self.left)}{self.top + 1}:{column_letters(self.right)}{self.bottom + 1}"


@dataclass(frozen=True)
class Sheet:
    """`blocks()` gives every row from the first, empty ones too, as stored. Rows may differ in length."""

    file: str
    blocks: Callable[[], Iterator[Block]]
    name: str | None = None  # None unless it is part of a workbook
    separator: str | None = None  # None unless it is a text file
    merged: tuple[Area, ...] = ()  # each has its value in its top left cell
    hidden: bool = False
    marked: Area | None = None  # the cells of codes, in a grid that was written by this program
    hidden_rows: frozenset[int] = frozenset()  # from 0
    hidden_columns: frozenset[int] = frozenset()
    # Cells that show as empty and are not, with what they hold, such as "the error #N/A".
    unread: Mapping[tuple[int, int], str] = field(default_factory=dict, compare=False)

    @property
    def place(self) -> str:
        """How messages refer to it."""
        return self.file if self.name is None else f'{self.file}, sheet "{self.name}"'

    def cells(self) -> tuple[list[int], list[list[Cell]]]:
        """Each row's line number, and the cleaned cells as a rectangle whose first cell is A1."""
        lines: list[int] = []
        rows: list[list[Cell]] = []
        width = 0
        for numbers, block in self.blocks():
            width = max([width, *map(len, block)])
            _check_cells(len(rows) + len(block), width, self.place)
            lines += numbers
            rows += ([clean(cell) for cell in row] for row in block)
        for row in rows:
            row += [""] * (width - len(row))
        return lines, rows


def read_sheets(path: PathLike, encoding: str = "utf-8") -> list[Sheet]:
    """A workbook's sheets in order, or the one sheet of a text file, which is read only as it is used."""
    file = Path(path)
    if file.suffix.lower() in WORKBOOK_SUFFIXES:
        return _read_workbook(file)
    with reading(file):
        if file.is_fifo() or file.is_char_device():
            raise InputError(
                "is a pipe or a device, which cannot be read twice. Save the data as a file", file
            )
    separator = _separator(list(islice(text_lines(file, encoding), 60)))
    return [Sheet(str(file), partial(_text_blocks, file, encoding, separator), separator=separator)]


def clean(cell: Any) -> Cell:
    """A cell as a plain value: text without stray spaces, a whole number as an int, "" for nothing."""
    match cell:
        case str():
            if not cell.isascii():
                cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
            text = " ".join(cell.split())
            # An apostrophe is how text that looks like a formula is kept from a spreadsheet.
            return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text
        case _ if cell is None or type(cell).__name__ in ("NAType", "NaTType"):
            return ""
        case bool() | int() | Hours():
            return cell
        case float() | Decimal():
            number = float(cell)
            if not math.isfinite(number):
                return "" if math.isnan(number) else str(number)
            return int(number) if number.is_integer() and abs(number) < 2**53 else number
        case datetime() if cell.tzinfo:
            return cell.isoformat()  # the offset is dealt with where text is read as dates
        case datetime():
            return cell.date() if cell.time() == time() else datetime.combine(cell.date(), cell.time())
        case date():
            return cell
        case time():
            return cell.replace(tzinfo=None)
        case timedelta():
            return Hours.of(round(cell.total_seconds(), 3))
        case _ if type(cell).__name__ == "datetime64":
            return clean(cell.astype("datetime64[us]").item())
        case _ if type(cell).__module__ == "numpy" and cell.ndim == 0:
            return clean(cell.item())
    return clean(str(cell))


def spell(cell: Cell) -> str:
    """A cell as text."""
    if isinstance(cell, time) and not (cell.second or cell.microsecond):
        return cell.isoformat("minutes")
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def is_error(cell: Cell) -> bool:
    """Whether it is a spreadsheet's error, as it is saved in a text file."""
    return isinstance(cell, str) and bool(_ERROR.fullmatch(cell))


def unreadable(row: int, column: int, holds: str) -> str:
    """The message for one of `Sheet.unread` that is needed."""
    advice = (
        "Correct it, or empty it" if holds.startswith("the error") else "Open the workbook and save it again"
    )
    return f"{column_letters(column)}{row + 1} holds {holds}. {advice}"


def column_letters(column: int) -> str:
    """0 is A, and 26 is AA."""
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def parse_area(text: str) -> Area | None:
    """From `C4:AG33`, or a single cell."""
    corner = r"\$?([A-Za-z]{1,3})\$?([1-9]\d{0,6})"
    if not (match := re.fullmatch(f"{corner}(?::{corner})?", text.strip())):
        return None
    left, right = sorted(map(column_number, (match[1], match[3] or match[1])))
    top, bottom = sorted((int(match[2]) - 1, int(match[4] or match[2]) - 1))
    return Area(top, left, bottom, right)


def text_lines(file: Path, encoding: str) -> Iterator[str]:
    """A text file's lines, without a byte order mark."""
    try:
        with reading(file), file.open(encoding=encoding) as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE), ""), 1):
                if len(line) == MAX_LINE:
                    raise InputError(f"the line is over the limit of {MAX_LINE:,} characters", file, number)
                if "\0" in line:
                    raise InputError(
                        "holds a null character, so it is not text. If it is UTF-16, pass --encoding utf-16",
                        file,
                        number,
                    )
                yield line
    except UnicodeError:
        raise InputError(
            f'this is not {encoding} text. Save it as "CSV UTF-8", or name its encoding, '
            "such as --encoding cp1252, utf-16 or shift_jis",
            file,
        ) from None


def _separator(sample: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    if sample and (declared := re.fullmatch(r'"?sep=(.)"?\s*', sample[0])):
        return declared[1]

    def fit(separator: str) -> tuple[bool, float]:
        try:
            widths = [len(row) for row in csv.reader(sample, delimiter=separator, skipinitialspace=True)]
        except csv.Error:
            return False, 0
        cut = Counter(width for width in widths if width > 1)
        # Rows that stop at their last filled cell differ in width, so these count too, for less.
        return bool(cut), max(cut.values(), default=0) + 2 * cut.total()

    best = max(_SEPARATORS, key=fit)
    return best if fit(best)[0] else ","


def _text_blocks(file: Path, encoding: str, separator: str) -> Iterator[Block]:
    reader = csv.reader(text_lines(file, encoding), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        first = reader.line_num + 1
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, _BLOCK))
        except csv.Error as error:
            raise InputError(
                f"a quoted cell does not end where it should, or is too long ({error}). Check the quotes",
                file,
                first + sum(map(_height, rows)),
            ) from None
        if not rows:
            return
        if reader.line_num + 1 - first == len(rows):
            yield range(first, first + len(rows)), rows
        else:
            yield list(accumulate(map(_height, rows[:-1]), initial=first)), rows


def _height(row: list[str]) -> int:
    return 1 + sum(cell.count("\n") for cell in row)


def _read_workbook(file: Path) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with reading(file):
        size = file.stat().st_size
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(f"the workbook is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB. Use CSV", file)
    sheets = []
    try:
        _check_unpacked(file)
        markups = read_markup(file, partial(_check_cells, place=file))
        with reading(file), file.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
        for about in workbook.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(about.name)
                markup = markups[about.name]
                bottom, right = sheet.end or (0, 0)
                _check_cells(bottom + 1, right + 1, file)
                rows = _patched(sheet.to_python(skip_empty_area=False), markup)
                merged = [*markup.merged, *((*start, *end) for start, end in sheet.merged_cell_ranges or ())]
                sheets.append(
                    Sheet(
                        str(file),
                        partial(held_blocks, rows),
                        about.name,
                        merged=tuple(Area(*corners) for corners in merged),
                        hidden=about.visible != SheetVisibleEnum.Visible,
                        marked=parse_area(markup.ranges.get(MARK, "")),
                        hidden_rows=frozenset(markup.hidden_rows),
                        hidden_columns=frozenset(markup.hidden_columns),
                        unread=markup.unread,
                    )
                )
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in the Rust reader is not an Exception
        raise InputError(
            f"cannot be opened as a workbook ({error}). Save it again, without a password", file
        ) from None
    return sheets


def _patched(rows: list[list[Any]], markup: Markup) -> list[list[Any]]:
    if cells := {**markup.durations, **dict.fromkeys(markup.unread, "")}:
        height, width = (max(places) + 1 for places in zip(*cells, strict=True))
        rows += ([] for _ in range(height - len(rows)))
        for row in rows:
            row += [""] * (max(width, len(rows[0])) - len(row))
        for (at, column), cell in cells.items():
            rows[at][column] = cell
    return rows


def held_blocks(rows: Sequence[Sequence[Any]]) -> Iterator[Block]:
    """Rows in memory, as a sheet's blocks."""
    for start in range(0, len(rows), _BLOCK):
        block = rows[start : start + _BLOCK]
        yield range(start + 1, start + 1 + len(block)), block


def _check_unpacked(file: Path) -> None:
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"unpacked, the workbook is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Use CSV", file
            )


def _check_cells(height: int, width: int, place: object) -> None:
    if height * width > MAX_SHEET_CELLS:
        raise InputError(
            f"a sheet spans {height:,} rows by {width:,} columns, over the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete any stray cells far from the data",
            place,
        )
