"""Recover a spreadsheet's formulas from its values.

The task is that of TaCLe (Kolb, Paramonov, Guns and De Raedt, 2017). Here a formula must pay for itself in
description length, which leaves out coincidences and lets it have exceptions.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.formulas import edges, totals
from unwritten.learning.formulas.blame import culprits, restored
from unwritten.learning.formulas.candidates import candidates
from unwritten.learning.formulas.direction import Direction, copies_in_order, direction, is_inside_out
from unwritten.learning.formulas.evidence import Evidence
from unwritten.learning.formulas.operands import Surroundings
from unwritten.learning.formulas.selection import Selection
from unwritten.sheets import terms as t
from unwritten.sheets.book import Book, Place
from unwritten.sheets.formula import Formula
from unwritten.sheets.spelling import spelt
from unwritten.sheets.tables import Table

_MOST_ASIDES = 12  # of one table, in which arithmetic is sought cell by cell


@dataclass(frozen=True)
class Recovery:
    tables: Sequence[Table]
    formulas: Sequence[Formula]
    stale: bool = False  # some formulas hold only of what the exceptions should have been


def recover(book: Book, tables_of: Callable[[Book], list[Table]]) -> Recovery:
    """A number typed into an export leaves the cells that read it as they were, so that all seem wrong.

    So the search runs again with the first wrong cells put right, and that stands unless it explains less.
    """
    tables = tables_of(book)
    formulas = search(tables)
    if wrong := culprits(formulas):
        mended_tables = tables_of(book.with_codes(wrong))
        mended = restored(search(mended_tables), wrong)
        if _explained(mended) >= _explained(formulas) and _texts(mended) != _texts(formulas):
            return Recovery(mended_tables, mended, stale=True)
    return Recovery(tables, formulas)


def _explained(formulas: Sequence[Formula]) -> int:
    return sum(len(formula.records) for formula in formulas)


def _texts(formulas: Sequence[Formula]) -> set[tuple[str, str]]:
    """Each formula's first cell, and what it says there."""
    firsts = ((formula, int(np.union1d(formula.records, formula.exceptions)[0])) for formula in formulas)
    return {(str(formula.target.place(record)), spelt(formula, record)) for formula, record in firsts}


def search(tables: Sequence[Table]) -> list[Formula]:
    around, evidence, selection = Surroundings(tables), Evidence(tables), Selection()

    def by_direction(some: list[Table], lone: bool = False) -> dict[Direction, list[Formula]]:
        """For the vectors that have one filled cell, or for the others."""
        found: dict[Direction, list[Formula]] = {way: [] for way in Direction}
        for table in some:
            cache: dict[t.Term, Floats] = {}
            for target in table.vectors:
                if (target.filled.sum() == 1) == lone and selection.is_free(target).any():
                    for formula in candidates(target, around, evidence, cache):
                        if not is_inside_out(formula):
                            found[direction(formula, around)].append(formula)
        return found

    def start(formulas: Sequence[Formula]) -> None:
        for formula in formulas:
            any(map(selection.offer, edges.starts(formula, around)))

    with np.errstate(all="ignore"):  # a shape that divides by zero simply does not fit
        lists = by_direction([table for table in tables if len(table) > 1])
        asides = [table for table in tables if table.parent]
        selection.offer_best_first(f for found in lists.values() for f in found if edges.is_ranking(f))
        selection.offer_best_first(f for table in tables for f in edges.series(table, evidence))
        runs, figures = totals.summaries(around)
        selection.offer_best_first(runs)
        forward = lists.pop(Direction.FORWARD)
        selection.offer_best_first(f for f in forward if f.target.table.is_plausible)
        start(list(selection.chosen))
        selection.offer_best_first(f for aside in asides if aside.is_main for f in totals.own_totals(aside))
        selection.offer_best_first(f for f in forward if not f.target.table.is_plausible)
        selection.offer_best_first(
            f for aside in asides if not aside.is_main for f in totals.own_totals(aside)
        )
        selection.offer_best_first(figures)
        for formula in copies_in_order(lists.pop(Direction.COPY), selection.chosen, around):
            if formula.target.table.is_main:
                selection.offer(formula)
        for way, found in lists.items():
            selection.offer_best_first(f for f in found if f.target.table.is_main or way is Direction.UNDOING)
        start(list(selection.chosen))
        selection.offer_best_first([f for formula in selection.chosen for f in edges.continued(formula)])
        singles = [x for x in tables if len(x) > 1 or not x.parent or x in x.parent.asides[-_MOST_ASIDES:]]
        for way, found in by_direction(singles, lone=True).items():
            if way is not Direction.BACKWARD:
                selection.offer_best_first(found)
        formulas = selection.settled()
        return _unrounded([*formulas, *_broken_totals(asides, formulas)])


def _broken_totals(asides: Sequence[Table], formulas: Sequence[Formula]) -> list[Formula]:
    short = [f for f in formulas if len(f.target.table) < 1000]  # a totals row lies in no long vector
    known: dict[Place, Formula] = {
        p: f for f in short for p in (*f.places(f.records), *f.places(f.exceptions))
    }
    found = []
    for aside in asides:
        for formula in list(totals.broken_totals(aside, known)):
            found.append(known.setdefault(formula.target.place(0), formula))
    return found


def _unrounded(formulas: list[Formula]) -> list[Formula]:
    """A vector only looked rounded if a formula that reads it needs its other digits."""
    read = {
        vector
        for formula in formulas
        if formula.loose
        for vector in (
            *t.beside(formula.term),
            *t.lagged(formula.term),
            *(v for v, _ in t.spans(formula.term)),
        )
    }
    return [replace(formula, digits=None) if formula.target in read else formula for formula in formulas]
