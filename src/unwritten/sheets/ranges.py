"""Formulas as the ranges that a person would fill with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from openpyxl.formula.translate import Translator

from unwritten.sheets.book import Place
from unwritten.sheets.formula import Formula
from unwritten.sheets.spelling import spelt
from unwritten.sheets.terms import lagged


@dataclass(frozen=True)
class Filled:
    first: Place
    last: Place
    text: str  # of the first cell
    formula: Formula
    exceptions: tuple[Place, ...]

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}:{self.last}"


def filled_ranges(formulas: Sequence[Formula]) -> list[Filled]:
    """Row by row within each sheet. Neighbouring single cells are one range if one fills into the next."""
    pieces = sorted((piece for formula in formulas for piece in _pieces(formula)), key=lambda p: p.first[1:])
    found: list[Filled] = []
    open_at: dict[Place, int] = {}  # the last cell of a range of single formulas -> its place in `found`
    for piece in pieces:
        is_single = len(piece.formula.records) + len(piece.formula.exceptions) == 1
        page, row, column = piece.first
        before = (open_at.get(Place(page, row, column - 1)), open_at.get(Place(page, row - 1, column)))
        k = next((k for k in before if k is not None and is_single and _fills(found[k], piece)), None)
        if k is not None:
            found[k] = replace(found[k], last=piece.last, exceptions=found[k].exceptions + piece.exceptions)
        else:
            k = len(found)
            found.append(piece)
        if is_single:
            open_at[piece.last] = k
    return found


def _fills(run: Filled, piece: Filled) -> bool:
    is_in_line = run.first.row == piece.first.row or run.first.column == piece.first.column
    return is_in_line and Translator(run.text, str(run.first)).translate_formula(str(piece)) == piece.text


def _pieces(formula: Formula) -> Iterator[Filled]:
    """Cut at subtotals and at cells with something else in them, but not at empty cells."""
    target, lines = formula.target, formula.target.table.lines
    records = np.union1d(formula.records, formula.exceptions)
    cuts = (np.diff(lines[records]) != np.diff(records)) | (np.diff(np.cumsum(~target.empty)[records]) > 1)
    if lagged(formula.term):  # the record after a gap reaches further back than the next one
        cuts |= lines[records[:-1]] - lines[records[:-1] - 1] > 1
    for run in np.split(records, np.flatnonzero(cuts) + 1):
        first, last = int(run[0]), int(run[-1])
        wrong = formula.places(np.intersect1d(run, formula.exceptions))
        yield Filled(target.place(first), target.place(last), spelt(formula, first), formula, tuple(wrong))
