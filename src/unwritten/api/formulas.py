"""`formulas`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from unwritten.api.effort import Progress, effort_of, time_limited
from unwritten.api.rules import Rule, Rules
from unwritten.data.instance import Value
from unwritten.errors import InputError
from unwritten.io.files import ensure_writable, write_atomically
from unwritten.io.options import DataOptions, DateOrder, Decimal
from unwritten.learning.formulas import Recovery, recover
from unwritten.learning.formulas.constraints import constraints
from unwritten.rules import syntax
from unwritten.rules.english import english
from unwritten.rules.english.words import spelt
from unwritten.sheets import spelling, terms
from unwritten.sheets.book import Book, Content, Place, read_book
from unwritten.sheets.checking import faults
from unwritten.sheets.definitions import Definitions
from unwritten.sheets.evaluation import evaluate
from unwritten.sheets.grid import Grid
from unwritten.sheets.regions import Region, regions, window
from unwritten.sheets.tables import find_tables
from unwritten.sheets.write import live_workbook, untouchable

_STALE = (
    "Other cells agree with what the exceptions should be, not with what they are. "
    "They will change when the workbook is recalculated, unless the exceptions are put right."
)
_CUT_SHORT = "The time limit cut the search short, so some formulas may be missing."
_CELLS_A_SECOND = 100_000  # that can be reported and written, for which the search leaves time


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


@dataclass(frozen=True)
class Undecided:
    """Cells that are left alone: the values cannot tell whether, or which, `formulas` were meant."""

    sheet: str
    range: str
    formulas: tuple[str, ...]
    reason: str


class Recovered:
    """What `formulas` found. `rules` has the formulas and the `constraints`, for `check`."""

    def __init__(self, book: Book, areas: Sequence[Region], recovery: Recovery) -> None:
        self._book, self._recovery, self._grid = book, recovery, recovery.layout.grid
        self._tables = find_tables(areas)
        definitions = Definitions(
            [[table for table in self._tables if table.page is page] for page in book.pages]
        )
        found = sorted(recovery.formulas, key=lambda formula: formula.extent.cell(0))
        defined = {formula: definitions.of(formula) for formula in found}
        self._defined = {formula: [rule for _, rule in some] for formula, some in defined.items()}
        computed = {
            vector for x in found if len(x.line) for vector, _ in definitions.holding(x.line.cell(-1))
        }
        self._held = constraints(self._tables, computed)
        self.constraints: tuple[Rule, ...] = tuple(Rules(syntax.Model((), tuple(self._held))))
        self.formulas = tuple(entry for formula in found for entry in self._entries(formula))
        self._marks: dict[terms.Cell, str] = {}
        self.exceptions = tuple(wrong for formula in found for wrong in self._exceptions(formula))
        self.undecided = tuple(
            Undecided(
                book.pages[line.sheet].name,
                spelling.address_of(line),
                tuple(self._text(formula, line) for formula in each.formulas),
                each.reason,
            )
            for each in sorted(recovery.undecided, key=lambda each: each.formulas[0].line.cell(0))
            for line in [each.formulas[0].line]
        )
        self.complete = recovery.complete
        self.notes = (*book.notes, *[_STALE] * recovery.stale, *[_CUT_SHORT] * (not recovery.complete))

    def _text(self, formula: terms.Formula, line: terms.Line) -> str:
        return spelling.spellings(formula, line[:1], self._grid)[0].replace(spelling.NEWER, "")

    def _entries(self, formula: terms.Formula) -> Iterator[Formula]:
        rules, layout = self._defined[formula], self._recovery.layout
        for line in spelling.ranges(formula, self._grid):
            odd = line[np.isin(line.steps, formula.exceptions.steps)]
            said = english(rules[0], ()) if rules else layout.worded(formula.term, line)
            cells = tuple(spelling.address_of(odd[k : k + 1]) for k in range(len(odd)))
            yield Formula(
                self._book.pages[line.sheet].name,
                spelling.address_of(line),
                self._text(formula, line),
                cells,
                said,
            )

    def _exceptions(self, formula: terms.Formula) -> Iterator[WrongCell]:
        odd = formula.exceptions
        for k, value in enumerate(evaluate(formula.term, self._grid, odd).tolist() if len(odd) else ()):
            place = Place(self._book.pages[odd.sheet], *odd.cell(k)[1:])
            digits = max(0, round(-np.log10(formula.precision))) if formula.precision else 15
            expected = (
                self._grid.text(value)
                if value.imag
                else place.page.value(round(value.real, digits), min(place.content, Content.DATE))
            )
            gives = "an error" if expected is None else spelt(expected)
            self._marks[odd.cell(k)] = f"Expected {gives}, from {self._text(formula, odd[k:])}"
            yield WrongCell(place.page.name, str(place), place.value, expected)

    @cached_property
    def rules(self) -> Rules:
        """Without the formulas that rules cannot say, or would judge otherwise. Its `notes` count them."""
        kept = [some for some in self._defined.values() if some and all(map(self._holds, some))]
        said = (replace(rule, comment=english(rule, ())) for some in (*kept, self._held) for rule in some)
        lost = len(self._defined) - len(kept)
        notes = [f"{lost} of the formulas cannot be written as rules, so `check` will not test them."] * bool(
            lost
        )
        return Rules(syntax.Model((), tuple(dict.fromkeys(said))), notes=tuple(notes))

    def _holds(self, rule: syntax.Rule) -> bool:
        try:
            broken = faults(syntax.Model((), (rule,)), self._tables, self._book.file)
        except InputError:
            return False
        allowed = {(wrong.sheet, wrong.cell) for wrong in self.exceptions}
        return self._recovery.stale or all(
            (x.where.get("sheet"), x.where.get("cell")) in allowed for x in broken
        )

    def save(self, path: str | os.PathLike[str]) -> tuple[str, ...]:
        """Write the workbook with its formulas in place. Returns notes on anything that it could not keep."""
        ensure_workbook(path, self._book.file)
        found, suffix = self._recovery, Path(path).suffix.lower()
        content, notes = live_workbook(self._grid, found.formulas, self._marks, suffix, stale=found.stale)
        write_atomically(path, content)
        return tuple(notes)

    def __repr__(self) -> str:
        return f"<Recovered: {len(self.formulas)} formulas, {len(self.exceptions)} exceptions>"


def ensure_workbook(path: str | os.PathLike[str], source: str | os.PathLike[str]) -> None:
    ensure_writable(path, [source], is_table=True)
    if Path(path).suffix.lower() not in (".xlsx", ".xlsm"):
        raise InputError("formulas are written to a workbook. Name an .xlsx file", path)


@time_limited
def formulas(
    sheet: str | os.PathLike[str],
    *,
    tables: str | Sequence[str] = (),
    sheets: str | Sequence[str] = (),
    decimal: Decimal | None = None,
    date_order: DateOrder | None = None,
    encoding: str = "utf-8",
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Recovered:
    """Recover the formulas of a workbook or a CSV file from its values.

    `tables` names ranges such as "Orders!A3:F40", which are then all that is read of their sheets.
    """
    effort = effort_of(time_limit=time_limit, progress=progress)
    names = tuple(sheets.split(",") if isinstance(sheets, str) else sheets)
    options = DataOptions(sheets=names, decimal=decimal, date_order=date_order, encoding=encoding)
    book = read_book(sheet, options)
    areas = regions(book, [tables] if isinstance(tables, str) else tables, options.sheets)
    used = {page: np.zeros(page.content.shape, bool) for page in book.pages}
    for page, area in areas:
        used[page][window(area)] = True
    effort = replace(
        effort, deadline=effort.deadline - sum(mask.size for mask in used.values()) / _CELLS_A_SECOND
    )
    return Recovered(book, areas, recover(Grid(book), list(used.values()), untouchable(book), effort))
