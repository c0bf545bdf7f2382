"""Which way round a person wrote an equation: total = a + b holds wherever b = total - a does."""

from collections.abc import Iterable
from enum import IntEnum, auto
from itertools import pairwise

import numpy as np

from unwritten.learning.formulas.operands import Surroundings
from unwritten.sheets import terms as t
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Vector
from unwritten.sheets.words import Hint, hints, names_a_source

_ENOUGH = 8  # records, to tell a correlation from none


class Direction(IntEnum):
    """Formulas are chosen in this order. The later ones are then mostly circular, and fall away."""

    FORWARD = auto()  # it reads what comes before it
    COPY = auto()  # from a table that has the same records, and could as well have copied from this one
    BACKWARD_TOTAL = auto()  # a total that stands before its parts
    UNDOING = auto()  # a difference or a quotient that looks like a sum or a product turned round
    BACKWARD = auto()


def direction(formula: Formula, around: Surroundings) -> Direction:
    target, term = formula.target, formula.term
    here = around.order(target.place(0))
    elsewhere = twins(target, term)
    reads_on = any(v.position > target.position for v in t.beside(term) if v.table is target.table)
    if len(target.table) == 1:
        reads_on |= any(
            v.table.page is target.table.page and around.order(v.place(s[0])) > here for v, s in t.spans(term)
        )
    if reads_on:
        is_constructive = not {"-", "/"} & _operators(term)
        return (
            Direction.BACKWARD_TOTAL
            if is_constructive and not isinstance(term, t.Own)
            else Direction.BACKWARD
        )
    if _undoes(formula):
        return Direction.UNDOING
    if not elsewhere:
        return Direction.FORWARD
    if not isinstance(term, t.Op):
        return Direction.COPY
    # The order of the sheets says little: a summary may come first or last.
    if "-" in _operators(term):
        return Direction.FORWARD if _is_a_remainder(target) else Direction.COPY
    is_undone = term.operator == "+" and any(map(_is_a_remainder, elsewhere)) and not _is_a_remainder(target)
    return Direction.UNDOING if is_undone and Hint.TOTAL not in target.hints else Direction.FORWARD


def twins(target: Vector, term: t.Term) -> list[Vector]:
    """What the term reads in other tables whose records pair off with the target's."""
    found = [v for v in t.beside(term) if v.table is not target.table]
    return found + [x.values for x in t.leaves(term) if isinstance(x, t.Lookup) and x.exact and x.key.is_key]


def _is_a_remainder(vector: Vector) -> bool:
    return Hint.REMAINDER in vector.hints | hints(vector.table.page.name) or bool(
        np.nanmin(vector.values) < 0
    )


def copies_in_order(
    formulas: Iterable[Formula], chosen: Iterable[Formula], around: Surroundings
) -> list[Formula]:
    """Of two vectors that are alike, the likelier copy comes first.

    The original has every key, is on a sheet named like a price list, stands before its table's formulas, is
    sorted by its key, or else comes first in the book.
    """
    computed = {formula.target for formula in chosen}

    def is_late(vector: Vector) -> bool:
        return any(
            other.position < vector.position and not other.step
            for other in computed & {*vector.table.vectors}
        )

    def is_sorted(vector: Vector) -> bool:
        keys = vector.table.vectors[0]
        names = [keys.place(record).value for record in np.flatnonzero(keys.filled)[:_ENOUGH].tolist()]
        return len(names) > 3 and all(type(a) is type(b) and a <= b for a, b in pairwise(names))

    def unlikeliness(formula: Formula) -> tuple[float, ...]:
        target, source = formula.target, twins(formula.target, formula.term)[0]
        return (
            bool(np.isnan(formula.expected[target.filled]).any()),
            names_a_source(target.table.page.name) - names_a_source(source.table.page.name),
            is_late(source) - is_late(target),
            is_sorted(target) - is_sorted(source),
            around.order(source.place(0)) > around.order(target.place(0)),
            -formula.gain,
        )

    return sorted(formulas, key=unlikeliness)


def is_inside_out(formula: Formula) -> bool:
    """It gives a typed vector from a later one, whose own formula is one that the search does not know.

    Arithmetic adds decimals and never takes them away, unless it is undoing other arithmetic.
    """
    target = formula.target
    later = [v for v in t.beside(formula.term) if v.table is target.table and v.position > target.position]
    if not (later and isinstance(formula.term, t.Op)):
        return False
    if t.lagged(formula.term) and not target.hints & {Hint.TOTAL, Hint.REMAINDER}:
        return any(vector.position >= target.position for vector in t.lagged(formula.term))
    decimals = target.decimals
    is_exact = decimals is not None and not formula.precision and len(target.table) > 3
    return is_exact and any(v.decimals is None or v.decimals > (decimals or 0) + 1 for v in later)


def _operators(term: t.Term) -> set[str]:
    """Those that take a cell of the record away, or divide by one."""
    if not isinstance(term, t.Op):
        return set()
    counts = bool(t.beside(term.right)) and not isinstance(term.left, t.Const)
    return _operators(term.left) | _operators(term.right) | ({term.operator} if counts else set())


def _undoes(formula: Formula) -> bool:
    target, term, read = formula.target, formula.term, t.beside(formula.term)
    if isinstance(term, t.Op) and term.operator == "/" and (t.beside(term.right) or len(target.table) == 1):
        # A division seldom comes out even.
        is_even = target.decimals is not None and not formula.precision
        return is_even and not isinstance(term.right, t.Const)
    if "-" not in _operators(term) or len(read) < 2 or t.lagged(term):
        return False
    if Hint.REMAINDER in target.hints | hints(target.table.label) or np.nanmin(target.values) < 0:
        return False
    if any(vector.hints & {Hint.TOTAL, Hint.MEAN} for vector in read):
        return True
    return read[0].position < min(vector.position for vector in read[1:]) and _is_a_part(target, read[0])


def _is_a_part(target: Vector, whole: Vector) -> bool:
    """A sum of typed numbers varies more than its parts, and these vary independently."""
    kept = whole.filled & target.filled
    part, total = target.values[kept], whole.values[kept]
    return (
        len(part) >= _ENOUGH
        and part.std() < total.std()
        and bool(np.corrcoef(part, total - part)[0, 1] < 0.45)
    )
