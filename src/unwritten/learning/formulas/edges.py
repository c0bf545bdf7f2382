"""Formulas at a table's edges, which follow from those chosen for its records."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from unwritten.learning.formulas.evidence import Evidence, fit_cell
from unwritten.learning.formulas.operands import Surroundings
from unwritten.sheets import terms as t
from unwritten.sheets.book import Content
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Table
from unwritten.sheets.words import Hint

_FREE = -8.0  # a price below any cell's bits: the records have paid for the formula already
_SHORTEST_SERIES = 4


def series(table: Table, evidence: Evidence) -> Iterator[Formula]:
    """1, 2, 3 at the head of each record. Other steps, as in order numbers and dates, were typed."""
    for vector in table.vectors[:2] if table.is_main and len(table) >= _SHORTEST_SERIES else ():
        if vector.content is Content.NUMBER and vector.values[0] in (0, 1):
            is_first = vector is table.holding(Content.NUMBER)[0]
            if is_first and np.array_equal(vector.values, vector.values[0] + np.arange(len(table))):
                yield from filter(None, [evidence.fit(vector, t.Previous(vector) + 1, 0)])


def is_ranking(formula: Formula) -> bool:
    """In a table that is sorted by its scores, the ranks are 1, 2, 3 too."""
    return isinstance(formula.term, t.Rank) and Hint.RANK in formula.target.hints


def starts(formula: Formula, around: Surroundings) -> Iterator[Formula]:
    """The first record has no previous one. It starts from nothing, or from an opening balance."""
    target = formula.target
    if (
        len(set(t.lagged(formula.term))) != 1
        or not target.filled[0]
        or formula.term == t.Previous(target) + 1
    ):
        return
    cells = [setting.term for setting in around.settings(t.lagged(formula.term)[0])]
    terms = [
        t.rebuilt(formula.term, lambda leaf, start=start: start if isinstance(leaf, t.Previous) else leaf)  # type: ignore[misc]
        for start in (t.Const(0), *cells)
    ]
    fits = [fit_cell(target, 0, term, _FREE) for term in (*terms, *cells) if t.beside(term) or t.spans(term)]
    for found in sorted(filter(None, fits), key=lambda found: found.precision):
        if found.precision <= formula.precision:
            yield replace(found, digits=None if isinstance(found.term, t.Fixed) else formula.digits)


def continued(formula: Formula) -> Iterator[Formula]:
    """The same formula in the lines that stand apart, such as the margin in a totals row."""
    leaves = list(t.leaves(formula.term))
    if not all(isinstance(leaf, t.Own | t.Across | t.Const | t.Fixed | t.Over) for leaf in leaves):
        return
    table = formula.target.table
    for aside in table.asides:
        moved = {
            v: aside.at(v.position) for v in (formula.target, *t.beside(formula.term)) if v.table is table
        }
        there = {
            vector: other for vector, other in moved.items() if other and other.content is Content.NUMBER
        }
        if len(there) <= len(set(t.beside(formula.term))) or len(there) == 1:
            continue

        def change(leaf: t.Term, there: dict = there) -> t.Term:  # type: ignore[type-arg]
            if isinstance(leaf, t.Across):
                return t.Across(leaf.fold, tuple(there[vector] for vector in leaf.vectors))
            return t.Own(there[leaf.vector]) if isinstance(leaf, t.Own) else leaf

        found = fit_cell(there[formula.target], 0, t.rebuilt(formula.term, change), _FREE)
        if found and (not found.precision or formula.precision):
            error = abs(found.expected[0] - found.target.values[0])
            is_alike = formula.digits is not None and error <= 0.5001 * 10.0**-formula.digits
            yield replace(found, digits=formula.digits) if is_alike else found
