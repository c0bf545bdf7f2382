"""Which way round a person wrote an equation: total = a + b holds wherever b = total - a does."""

from enum import IntEnum, auto

import numpy as np

from unwritten.learning.formulas.operands import Surroundings
from unwritten.sheets import terms as t
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Vector
from unwritten.sheets.words import Hint, hints

_ENOUGH = 8  # records, to tell a correlation from none


class Direction(IntEnum):
    """Formulas are chosen in this order. The later ones are then mostly circular, and fall away."""

    FORWARD = auto()  # it reads what comes before it
    COPY = auto()  # of a table that comes earlier
    COPY_BACK = auto()
    BACKWARD_TOTAL = auto()  # a total that stands before its parts
    UNDOING = auto()  # a difference or a quotient that looks like a sum or a product turned round
    BACKWARD = auto()


def direction(formula: Formula, around: Surroundings) -> Direction:
    target, term = formula.target, formula.term
    here = around.order(target.place(0))
    elsewhere = [v for v in t.beside(term) if v.table is not target.table]
    elsewhere += [
        leaf.values
        for leaf in t.leaves(term)
        if isinstance(leaf, t.Lookup) and leaf.exact and leaf.key.is_key
    ]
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
    if any(around.order(vector.place(0)) > here for vector in elsewhere):
        return Direction.COPY_BACK if not isinstance(term, t.Op) else Direction.COPY
    return Direction.COPY if elsewhere and not isinstance(term, t.Op) else Direction.FORWARD


def _operators(term: t.Term) -> set[str]:
    """Those that take a cell of the record away, or divide by one."""
    if not isinstance(term, t.Op):
        return set()
    counts = bool(t.beside(term.right)) and not isinstance(term.left, t.Const)
    return _operators(term.left) | _operators(term.right) | ({term.operator} if counts else set())


def _undoes(formula: Formula) -> bool:
    target, term, read = formula.target, formula.term, t.beside(formula.term)
    if isinstance(term, t.Op) and term.operator == "/" and not isinstance(term.right, t.Const):
        # A division seldom comes out even.
        return target.decimals is not None and not formula.precision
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
