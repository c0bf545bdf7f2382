"""What a workbook says about its cells beyond their values, which the reader of values passes over."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from io import StringIO
from itertools import product
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, fromstring, iterparse

_FILLED = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_NOTABLE = re.compile(rb"""t=["']e["']|hidden=["'][1t]|[<:]f[ >/]""")
_DURATION = re.compile(r"(-?)PT(\d+)H(\d+)M([\d.]+)S")

Check = Callable[[int, int], None]  # refuses a sheet of too many rows and columns


@dataclass
class Markup:
    """Of one sheet. Rows and columns count from 0."""

    unread: dict[tuple[int, int], str] = field(default_factory=dict)  # what a cell holds in place of a value
    durations: dict[tuple[int, int], timedelta] = field(default_factory=dict)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)  # top, left, bottom, right
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    ranges: dict[str, str] = field(default_factory=dict)  # its own named ranges


def column_number(letters: str) -> int:
    """A is 0, and AA is 26."""
    return sum((ord(letter) - ord("A") + 1) * 26**i for i, letter in enumerate(reversed(letters.upper()))) - 1


def read_markup(file: Path, check: Check) -> dict[str, Markup]:
    """By the sheet's name. The reader of values allocates all that a sheet spans, so `check` comes first."""
    if not zipfile.is_zipfile(file):
        return defaultdict(Markup, _binary(file))
    with zipfile.ZipFile(file) as archive:
        parts = archive.namelist()
        if "content.xml" in parts:
            return defaultdict(Markup, _open_document(archive.open("content.xml"), check))
        return defaultdict(Markup, _office(archive, check) if "xl/workbook.xml" in parts else ())


def _office(archive: zipfile.ZipFile, check: Check) -> Iterator[tuple[str, Markup]]:
    book = fromstring(archive.read("xl/workbook.xml"))
    targets = {
        x.get("Id"): x.get("Target", "") for x in fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    }
    for at, sheet in enumerate(book.iterfind("{*}sheets/{*}sheet")):
        named = book.iterfind(f".//{{*}}definedName[@localSheetId='{at}']")
        markup = Markup(ranges={x.get("name", ""): (x.text or "").rpartition("!")[2] for x in named})
        target = targets.get(_attributes(sheet).get("id"), "")
        part = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
        if part in archive.namelist() and _measure(archive.open(part), check):
            _office_sheet(archive.open(part), markup)
        yield sheet.get("name", ""), markup


def _measure(part: IO[bytes], check: Check) -> bool:
    """Check the sheet's size, and tell whether it has anything that is worth parsing it for."""
    height = width = 0
    is_notable, tail = False, b""
    while chunk := part.read(1 << 20):
        if found := _FILLED.findall(tail + chunk):
            letters, numbers = map(set, zip(*found, strict=True))
            width = max(width, *(column_number(text.decode()) + 1 for text in letters))
            height = max(height, *map(int, numbers))
            check(height, width)
        is_notable = is_notable or bool(_NOTABLE.search(tail + chunk))
        tail = chunk[-200:]  # a tag may straddle two chunks
    return is_notable


def _office_sheet(part: IO[bytes], markup: Markup) -> None:
    row = -1
    for _, element in iterparse(part):
        is_hidden = element.get("hidden") in ("1", "true")
        if is_hidden and element.tag.endswith("}col"):
            last = min(int(element.attrib["max"]), 16_384)
            markup.hidden_columns.update(range(int(element.attrib["min"]) - 1, last))
        elif element.tag.endswith("}row"):
            row, column = int(element.get("r", row + 2)) - 1, -1
            if is_hidden:
                markup.hidden_rows.add(row)
            for cell in element:
                letters = cell.get("r", "").rstrip("0123456789")
                column = column_number(letters) if letters else column + 1
                stored, sort = cell.findtext("{*}v"), cell.get("t")
                is_stored = stored or (sort == "str" and stored is not None) or sort == "inlineStr"
                if sort == "e":
                    markup.unread[row, column] = f"the error {stored}"
                elif not is_stored and (formula := cell.findtext("{*}f")) is not None:
                    markup.unread[row, column] = _uncalculated(f"={formula}")
            element.clear()


def _open_document(part: IO[bytes], check: Check) -> Iterator[tuple[str, Markup]]:
    markup, row, column, width = Markup(), 0, 0, 0
    for _, element in iterparse(part):
        tag = element.tag.rpartition("}")[2]
        if tag not in ("table", "table-row", "table-column"):
            continue
        about = _attributes(element)
        is_hidden = about.get("visibility", "visible") != "visible"
        if tag == "table":
            yield about.get("name", ""), markup
            markup, row, column, width = Markup(), 0, 0, 0
        elif tag == "table-column":
            first, column = column, column + int(about.get("number-columns-repeated", 1))
            markup.hidden_columns.update(range(first, min(column, 16_384)) if is_hidden else ())
        else:
            rows = range(row, row + int(about.get("number-rows-repeated", 1)))
            for columns, cell in _filled(element):
                width = max(width, columns.stop)
                check(rows.stop, width)
                markup.hidden_rows.update(rows if is_hidden else ())
                _open_cell(cell, rows, columns, markup)
            row = rows.stop
        element.clear()


def _filled(row: Element) -> Iterator[tuple[range, Element]]:
    stop = 0
    for cell in row:
        about = _attributes(cell)
        start, stop = stop, stop + int(about.get("number-columns-repeated", 1))
        if len(cell) or not about.keys().isdisjoint(("formula", "value-type")):
            yield range(start, stop), cell


def _open_cell(cell: Element, rows: range, columns: range, markup: Markup) -> None:
    about = _attributes(cell)
    places = product(rows, columns)
    if any(key.endswith("}value-type") and sort == "error" for key, sort in cell.items()):
        markup.unread |= dict.fromkeys(places, f"the error {''.join(cell.itertext())}")
    elif "formula" in about and "value-type" not in about and not len(cell):
        markup.unread |= dict.fromkeys(places, _uncalculated(about["formula"].removeprefix("of:")))
    elif (parts := _DURATION.fullmatch(about.get("time-value", ""))) and (parts[1] or int(parts[2]) >= 24):
        length = timedelta(hours=int(parts[2]), minutes=int(parts[3]), seconds=float(parts[4]))
        markup.durations |= dict.fromkeys(places, -length if parts[1] else length)
    height, width = (int(about.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
    if height * width > 1:
        markup.merged.append((rows[0], columns[0], rows[0] + height - 1, columns[0] + width - 1))


def _binary(file: Path) -> Iterator[tuple[str, Markup]]:
    with file.open("rb") as stream:
        if stream.read(4) != b"\xd0\xcf\x11\xe0":  # as an .xls file begins
            return
    import xlrd

    for sheet in xlrd.open_workbook(str(file), formatting_info=True, logfile=StringIO()).sheets():
        errors = {
            (row, column): f"the error {xlrd.error_text_from_code[int(sheet.cell_value(row, column))]}"
            for row in range(sheet.nrows)
            for column, sort in enumerate(sheet.row_types(row))
            if sort == xlrd.XL_CELL_ERROR
        }
        rows, columns = (
            {at for at, x in m.items() if x.hidden} for m in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        yield sheet.name, Markup(errors, {}, [], rows, columns)


def _uncalculated(formula: str) -> str:
    return f"the formula {formula}, with no stored value"


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}
