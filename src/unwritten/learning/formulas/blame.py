"""Telling the cell that was typed over from the cells that only seem wrong because they read it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from unwritten.sheets import terms as t
from unwritten.sheets.book import Place
from unwritten.sheets.formula import Formula


def expected_code(formula: Formula, record: int) -> float:
    """What the cell should hold, rounded as the formula rounds."""
    value = float(formula.expected[record])
    digits = formula.target.decimals if formula.loose else formula.digits
    return value if digits is None or np.isnan(value) else round(value * (1 + 1e-13), digits)


def culprits(formulas: Sequence[Formula]) -> dict[Place, float]:
    """The exceptions that read no other exception, each with the value that it should have."""
    wrong = {place for formula in formulas for place in formula.places(formula.exceptions)}
    found = {}
    for formula in formulas:
        beside, lagged = t.beside(formula.term), t.lagged(formula.term)
        far = {v.place(record) for v, span in t.spans(formula.term) if len(span) < 1000 for record in span}
        for record in formula.exceptions.tolist() if wrong.isdisjoint(far) else ():
            read = [v.place(record) for v in beside] + [v.place(record - 1) for v in lagged]
            if wrong.isdisjoint(read) and not np.isnan(formula.expected[record]):
                found[formula.target.place(record)] = expected_code(formula, record)
    return found


def restored(formulas: Sequence[Formula], mended: Mapping[Place, float]) -> list[Formula]:
    """Formulas found in a mended copy of the book, with the mended cells as exceptions again.

    There are none if a mended cell has lost its formula.
    """
    cells = {(place.page.name, place.row, place.column) for place in mended}
    found, count = [], 0
    for formula in formulas:
        name = formula.target.table.page.name
        was_wrong = np.array(
            [(name, p.row, p.column) in cells for p in formula.places(formula.records)], bool
        )
        exceptions = np.union1d(formula.exceptions, formula.records[was_wrong])
        found.append(replace(formula, records=formula.records[~was_wrong], exceptions=exceptions))
        count += int(was_wrong.sum())
    return found if count == len(cells) else []
