"""`formulas`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unwritten.api.rules import Rule, Rules
from unwritten.data.instance import Value
from unwritten.errors import InputError
from unwritten.io.files import ensure_writable, write_atomically
from unwritten.io.options import DataOptions, DateOrder, Decimal
from unwritten.learning.formulas import Recovery, recover
from unwritten.learning.formulas.blame import expected_code
from unwritten.learning.formulas.constraints import constraints
from unwritten.rules.english import english
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Model
from unwritten.sheets import spelling
from unwritten.sheets.book import Book, Place, read_book
from unwritten.sheets.definitions import definition
from unwritten.sheets.ranges import filled_ranges
from unwritten.sheets.regions import regions
from unwritten.sheets.tables import find_tables
from unwritten.sheets.write import live_workbook

_STALE = (
    "Other cells agree with what the exceptions should be, not with what they are. "
    "They will change when the workbook is recalculated, unless the exceptions are put right."
)


@dataclass(frozen=True)
class Formula:
    """`formula` is that of the range's first cell, to be filled into the others."""

    sheet: str
    range: str
    formula: str
    exceptions: tuple[str, ...]
    english: str


@dataclass(frozen=True)
class WrongCell:
    """An exception to a formula. `expected` is None where the formula gives an error."""

    sheet: str
    cell: str
    value: Value
    expected: Value | None


class Recovered:
    """What `formulas` found. `rules` has the formulas and the `constraints`, for `check`."""

    def __init__(self, book: Book, recovery: Recovery) -> None:
        self._book, self._recovery = book, recovery
        order = {page.name: i for i, page in enumerate(book.pages)}
        found = sorted(
            recovery.formulas,
            key=lambda f: (
                order[f.target.table.page.name],
                f.target.table.area.top,
                f.target.place(int([*f.records, *f.exceptions][0]))[1:],
            ),
        )
        defined = {formula: definition(formula) for formula in found}
        held = constraints(recovery.tables, found)
        said = {rule: english(rule, ()) for rule in (*defined.values(), *held)}
        self.rules = Rules(Model((), tuple(replace(rule, comment=text) for rule, text in said.items())))
        self.constraints: tuple[Rule, ...] = tuple(Rules(Model((), tuple(held))))
        self.formulas = tuple(
            Formula(
                each.first.page.name,
                str(each),
                each.text.replace(spelling.NEWER, ""),
                tuple(map(str, each.exceptions)),
                said[defined[each.formula]],
            )
            for each in sorted(filled_ranges(found), key=lambda each: order[each.first.page.name])
        )
        self._marks: dict[Place, str] = {}
        wrong = []
        for formula in found:
            for record in formula.exceptions.tolist():
                place = formula.target.place(record)
                place = place._replace(page=book.page(place.page.name))  # as it is in the file
                expected = place.page.value(expected_code(formula, record), formula.target.content)
                wrong.append(WrongCell(place.page.name, str(place), place.value, expected))
                gives = "an error" if expected is None else spelt(expected)
                text = spelling.spelt(formula, record).replace(spelling.NEWER, "")
                self._marks[place] = f"Expected {gives}, from {text}"
        self.exceptions = tuple(wrong)
        self.notes = (*book.notes, *[_STALE] * recovery.stale)

    def save(self, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Write the workbook with its formulas in place. Returns notes on anything that it could not keep."""
        ensure_workbook(path, self._book.file)
        found, suffix = self._recovery, Path(path).suffix.lower()
        content, notes = live_workbook(self._book, found.formulas, self._marks, suffix, stale=found.stale)
        write_atomically(path, content)
        return tuple(notes)

    def __repr__(self) -> str:
        return f"<Recovered: {len(self.formulas)} formulas, {len(self.exceptions)} exceptions>"


def ensure_workbook(path: str | os.PathLike[str], source: str | os.PathLike[str]) -> None:
    ensure_writable(path, [source])
    if Path(path).suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError("formulas are written to a workbook. Name an .xlsx file", path)


def formulas(
    sheet: str | os.PathLike[str],
    *,
    tables: str | Sequence[str] = (),
    sheets: str | Sequence[str] = (),
    decimal: Decimal | None = None,
    date_order: DateOrder | None = None,
    encoding: str = "utf-8",
) -> Recovered:
    """Recover the formulas of a workbook or a CSV file from its values.

    `tables` names ranges such as "Orders!A3:F40", for sheets whose tables are not found.
    """
    names = tuple(sheets.split(",") if isinstance(sheets, str) else sheets)
    options = DataOptions(sheets=names, decimal=decimal, date_order=date_order, encoding=encoding)
    ranges = [tables] if isinstance(tables, str) else tables
    book = read_book(sheet, options)
    return Recovered(book, recover(book, lambda each: find_tables(regions(each, ranges, options.sheets))))
