"""Which way round a person wrote an equation: total = a + b holds wherever b = total - a does."""

from enum import IntEnum, auto

import numpy as np

from unwritten.learning.formulas.evidence import UNROUNDED, decimals, step_of
from unwritten.learning.formulas.target import Fit, Part, Target
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import LOOKUPS, evaluate
from unwritten.sheets.grid import figures
from unwritten.sheets.terms import Call, Const, Line, Ref, Term, call, name_of, parts, refs
from unwritten.sheets.words import Hint, hints, names_a_source

_ENOUGH = 8  # records, to tell a correlation from none


class Direction(IntEnum):
    """Formulas are chosen in this order. The later ones are then mostly circular, and fall away."""

    FORWARD = auto()  # it reads what comes before it
    ELSEWHERE = auto()  # it reads the same records in another table, which could as well have read this one
    BACKWARD_TOTAL = auto()  # a total that stands before its parts
    UNDOING = auto()  # a difference or a quotient that looks like a sum or a product turned round
    BACKWARD = auto()
    NEVER = auto()  # it gives typed cells from a later formula, which the search may not know


def _is_later(ref: Ref, line: Line) -> bool:
    if ref.sheet != line.sheet:
        return False
    _, row, column = line.cell(0)
    there = ref.at(row, column)
    if len(line) == 1:
        return bool(there > (row, column) and (ref.moves or (ref.size == 1 and there[1] == column)))
    along = ref.column if line.across else ref.row
    return bool(along.follows and along.offset == 0 and there[not line.across] > line.position)


def reads_on(term: Term, line: Line) -> bool:
    return any(_is_later(ref, line) for ref in refs(term))


def is_elsewhere(ref: Ref, line: Line) -> bool:
    along = ref.column if line.across else ref.row
    is_turned = bool((ref.row if line.across else ref.column).follows == 1 + line.across)
    return (
        len(line) > 1
        and ref.moves
        and (ref.sheet != line.sheet or is_turned or (bool(along.follows) and not -12 <= along.offset <= 0))
    )


def is_series(term: Term, target: Target) -> bool:
    """Each cell a fixed step after the one before, which the fill handle types as well."""
    own = target.line.beside(target.line.position, -1)
    steps = [
        x for x in parts(term) if isinstance(x, Call) and x.name in ("+", "-", "EDATE", "EOMONTH", "WORKDAY")
    ]
    is_plain = refs(term) == [own] and not any(name_of(x) in ("*", "/") for x in parts(term))
    read = refs(term)
    if (
        own in read
        and len(target) > 2
        and np.ptp(np.diff(target.wanted.real)) == 0
        and not any(x.moves for x in read if x != own)
    ):
        return is_plain or (target.content is Content.DATE and len(list(parts(term))) > 3)
    return any(refs(x) == [own] for x in steps) and (is_plain or name_of(term) == "IF")


def _undone(term: Term) -> set[str]:
    """The operators that take a cell of the record away, or divide by one."""
    if not isinstance(term, Call) or term.name not in ("+", "-", "*", "/", "ROUND", "NEG"):
        return set()
    counts = term.name in "-/" and bool(refs(term.arguments[1])) and not isinstance(term.arguments[0], Const)
    return {name for part in term.arguments for name in _undone(part)} | ({term.name} if counts else set())


def direction(fit: Fit) -> Direction:
    known, key = fit.target.directions, (fit.formula.term, len(fit.formula.line))
    if key not in known:
        known[key] = _direction(fit)
    return Direction(known[key])


def _direction(fit: Fit) -> Direction:
    target, term, line = fit.target, fit.formula.term, fit.target.line
    later = [ref for ref in refs(term) if _is_later(ref, line)]
    is_pinned = all(not ref.moves for ref in refs(term))
    if len(line) > 1 and np.ptp(target.wanted.real) == 0 and target.content < Content.TEXT and not is_pinned:
        # A fixed payment is the sum of its interest and principal, but it is they that follow from it.
        is_fold = name_of(term) in ("COUNT", "COUNTIFS", "MAX", "MIN", "IF") or (
            name_of(term) == "SUM" and Hint.TOTAL in target.hints
        )
        if not is_fold and any(np.ptp(evaluate(ref, target.grid, line).real) for ref in refs(term)):
            return Direction.NEVER
    if _rounds_off(fit):
        return Direction.NEVER
    if later:
        is_slight = len(line) == 1 and target.bits[0] < 20 and name_of(term) in ("+", "-", "*", "/", "ROUND")
        if (target.is_record and _undone(term)) or (
            is_slight and not target.hints & {Hint.TOTAL, Hint.REMAINDER}
        ):
            return Direction.NEVER
        if _is_inside_out(fit, later):
            return Direction.NEVER
        is_made = not _undone(term) and not isinstance(term, Ref) and target.content < Content.TEXT
        return Direction.BACKWARD_TOTAL if is_made else Direction.BACKWARD
    if _undoes(fit):
        return Direction.UNDOING
    pages = target.grid.book.pages
    others = [  # a sheet of assumptions is there to be read
        x for x in refs(term) if names_a_source(pages[x.sheet].name) <= names_a_source(pages[line.sheet].name)
    ]
    is_far = any(is_elsewhere(ref, line) for ref in others) or any(is_paired(x, target) for x in parts(term))
    return Direction.ELSEWHERE if is_far else Direction.FORWARD


def is_paired(term: Term, target: Target) -> bool:
    """Whether it is a lookup in a table of the same records, which could as well have read this one."""
    if not (
        isinstance(term, Call)
        and term.name in ("LOOKUP", "BAND", "CROSS")
        and isinstance(listed := term.arguments[1], Ref)
    ):
        return False
    keys = target.values([Part(term.arguments[0], 0)])
    return len(target) > 1 and abs(listed.size - len(target)) <= 1 and len(np.unique(keys)) >= 0.9 * keys.size


def _rounds_off(fit: Fit) -> bool:
    """Whether it makes round figures of endless ones, or a sheet of assumptions from other sheets."""
    target, term, line = fit.target, fit.formula.term, fit.formula.line[:20]
    if (
        target.content is not Content.NUMBER
        or target.is_clock
        or decimals(target.grid.along(line).real).max() > 4
    ):
        return False
    read = [ref for ref in refs(term) if ref.size == 1]
    pages = target.grid.book.pages
    # The rates on a sheet of assumptions are typed, whatever arithmetic would give them.
    is_assumed = len(target) > 1 and line.across and names_a_source(pages[line.sheet].name)
    is_picked = name_of(term) in ("", "CHOOSE", "IF", *LOOKUPS)
    if is_assumed and not is_picked and np.abs(target.grid.along(line)).max() < 1:
        return True
    is_fed = any(not names_a_source(pages[ref.sheet].name) for ref in read)
    if is_fed and names_a_source(pages[line.sheet].name) and name_of(term) in (*"+-*/", "NEG", "ROUND"):
        return True
    if name_of(term) not in ("*", "/") or target.hints & {Hint.TOTAL, Hint.RESULT}:
        return False
    corners = [(ref, *ref.at(*line.cell(0)[1:])) for ref in read]
    amounts = (x for x, i, j in corners if not target.grid.clocks[x.sheet][i : i + 1, j : j + 1].any())
    return any(decimals(evaluate(ref, target.grid, line).real).max() == UNROUNDED for ref in amounts)


def _is_inside_out(fit: Fit, later: list[Ref]) -> bool:
    """Arithmetic adds decimals and never takes them away, unless it is undoing other arithmetic."""
    target, term = fit.target, fit.formula.term
    if target.content >= Content.TEXT:
        # A grade follows its mark. Text that stands before what decides it is the name of a class.
        return (
            name_of(term) == "IF" and all(ref in later for ref in refs(term) if ref.moves) and fit.gain < 30
        )
    if name_of(term) not in ("+", "-", "*", "/"):
        return (
            name_of(term) in ("ROUND", "INT", "ROUNDUP", "ROUNDDOWN", "MROUND", "FLOOR", "CEILING")
            and fit.price > 14
            and bool(_undone(term))
        )
    if (
        target.lags(term)
        and not target.hints & {Hint.TOTAL, Hint.REMAINDER}
        and _undone(term)
        and target.step
    ):
        return True
    own = decimals(target.wanted.real).max()
    theirs = max(decimals(evaluate(ref, target.grid, target.line).real).max() for ref in later)
    return bool(own < 9 and not target.is_clock and theirs > max(own, 0) + (len(target) > 3))


def _undoes(fit: Fit) -> bool:
    target, term, line = fit.target, fit.formula.term, fit.target.line
    if name_of(term) == "/" and "/" in _undone(term):
        divisor = term.arguments[1]  # type: ignore[union-attr]
        # A division seldom comes out even.
        return (
            bool(step_of(figures(target.wanted)))
            and any(ref.moves for ref in refs(divisor))
            and Hint.RATIO not in target.hints
        )
    read = refs(term)
    if (
        "-" not in _undone(term)
        or len(read) < 2
        or target.lags(term)
        or Hint.REMAINDER in target.hints
        or target.wanted.real.min() < 0
    ):
        return False
    labels = (target.layout.labels((ref.sheet, *ref.at(*line.cell(0)[1:]))) for ref in read)
    if any(
        hints(" ".join(each) if len(line) == 1 else each[not line.across]) & {Hint.TOTAL, Hint.MEAN}
        for each in labels
    ):
        return True
    # A sum of typed numbers varies more than its parts, and these vary independently.
    part, total = target.wanted.real, evaluate(call("SUM", read[0]), target.grid, line).real
    is_first = read[0].at(0, 0) < min(ref.at(0, 0) for ref in read[1:])
    return (
        is_first
        and len(part) >= _ENOUGH
        and part.std() < total.std()
        and bool(np.corrcoef(part, total - part)[0, 1] < 0.45)
    )
