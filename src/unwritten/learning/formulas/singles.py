"""The cells that may have a formula of their own. One among many typed cells like it is unlikely to."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from unwritten.ground.rows import Ints, Mask
from unwritten.learning.formulas.direction import Direction, direction
from unwritten.learning.formulas.evidence import HINT, SURE
from unwritten.learning.formulas.layout import ALIKE, Layout, View
from unwritten.learning.formulas.selection import Selection
from unwritten.learning.formulas.target import Fit
from unwritten.sheets.terms import Cell, Const, Line, Ref, name_of, parts, refs
from unwritten.sheets.words import hints

_MOST_BESIDE = 30  # free cells in its strip, unless it has endless digits


def singles(layout: Layout, selection: Selection, sheet: int) -> Iterator[tuple[float, Line, float, bool]]:
    """Each with how unpromising it is, the bits against it, and whether it is an entry of a table."""
    down, along, bits = layout.views[sheet, False], layout.views[sheet, True], layout.bits[sheet]
    in_column, in_row = _company(down, selection), _company(along, selection).T
    # A figure between its label and an empty cell is no part of the table that stands further right.
    is_labelled = np.roll(down.is_text, 1, 1) & ~np.pad(down.inside[:, 1:], ((0, 0), (0, 1)))
    in_row = np.where(is_labelled, 1, in_row)
    few, many = np.minimum(in_column, in_row), np.maximum(in_column, in_row)
    is_apart = down.summary | along.summary.T
    doubt = 2.5 + np.where(
        is_apart, np.log2(few), 2 * np.log2(few) + np.where(in_row == 1, 0.3, 0.7) * np.log2(many)
    )
    is_value = down.is_number | (_is_answer(down) & (in_column <= 3))
    is_likely = is_apart | (many <= _MOST_BESIDE) | ((bits > SURE) & (few <= 2))
    for row, column in np.argwhere(is_value & is_likely & (bits + HINT > doubt + 2)).tolist():
        line, at = Line(sheet, False, column, np.array([row])), (row, column)
        if not selection.is_free(line)[0]:
            continue
        is_hinted = any(map(hints, layout.labels(line.cell(0))[: 1 + (in_column[at] < 3)]))
        is_crossed = not is_labelled[at] and all(x and len(x.line) > 1 for x in layout.through(line.cell(0)))
        is_entry = is_crossed and (many[at] > 5 or few[at] > 2) and (bits[at] < 25 or few[at] > 4)
        is_entry &= not (is_apart[at] and is_hinted and few[at] <= 2)
        if is_apart[at] or is_hinted or not is_entry:
            strip = layout.through(line.cell(0))[0]
            is_listed = bool(strip and len(strip.body) > 3 and strip.spread < ALIKE / 2 and not is_apart[at])
            against = doubt[at] + HINT * ((is_entry or is_listed) and not is_hinted)
            yield against - min(12, bits[at]) - HINT * is_hinted, line, against, is_entry


def _company(view: View, selection: Selection) -> Ints:
    """For each cell, the free cells of its strip. What a list's formula leaves over is no freer for that."""
    counts = [
        len(x.body)
        if not view.across and len(x.body) >= 8 and x.spread < ALIKE
        else selection.is_free(x.body).sum()
        for x in view.strips
    ]
    return np.asarray(np.array([*counts, 1])[view.strip_at].clip(1))


def _is_answer(view: View) -> Mask:
    """Text that follows a label, and is neither a label nor a title itself."""
    heads = np.roll(view.is_number, -1, 0) & ~np.roll(view.is_number, 1, 0)
    heads |= np.roll(view.is_number, -1, 1) | view.is_title
    return np.asarray(view.is_text & np.roll(view.content > 0, 1, 1) & ~heads)


def is_slight(fit: Fit, rivals: Sequence[Fit]) -> bool:
    """Whether it is the one plain formula that gives a round figure, and does not quite pay for itself."""
    target, term, cell = fit.target, fit.formula.term, fit.formula.line.cell(0)
    is_plain = not isinstance(term, Ref) and not any(
        (isinstance(x, Const) and not isinstance(x.value, str) and x.value not in target.usual)
        or name_of(x) in ("ROUND", "ROUNDUP", "COUNT", "COUNTA")
        for x in parts(term)
    )
    if len(target) > 1 or target.is_entry or not is_plain or not -1.5 * HINT < fit.gain <= 0:
        return False
    if any(x.size == 1 and (x.sheet, *x.at(*cell[1:])) > cell for x in refs(term)):
        return False
    return direction(fit) is Direction.FORWARD and all(
        x.loss > fit.loss + 1 or _read(x) == _read(fit) or isinstance(x.formula.term, Ref) for x in rivals
    )


def _read(fit: Fit) -> set[Cell]:
    """The cells that a formula of one cell reads. A long range counts by its start."""
    return {
        (ref.sheet, row + i, column + j)
        for ref in refs(fit.formula.term)
        for row, column in [ref.at(*fit.formula.line.cell(0)[1:])]
        for i, j in product(range(min(ref.height, 9)), range(min(ref.width, 9)))
    }


def support(fit: Fit, selection: Selection, is_read: Sequence[Mask]) -> float:
    """The bits that speak for a cell's formula. Results stand together, and a model uses all its inputs."""
    sheet, row, column = cell = fit.formula.line.cell(0)
    layout = selection.layout
    above = np.flatnonzero(layout.views[sheet, False].content[:row, column])[-1:].tolist()
    is_led = any(row - x <= 2 and selection.owner((sheet, x, column)) >= 0 for x in above)
    is_used = bool(is_read[sheet][row, column])
    inputs = {x for x, price in layout.settings if not price and x[::2] == cell[::2]}
    unused = sum(x in inputs and not is_read[sheet][x[1:]] and bool(layout.labels(x)[0]) for x in _read(fit))
    is_asked = name_of(fit.formula.term).endswith("IFS") and fit.price < HINT and len(_read(fit)) > 7
    return 4.5 * (is_led or is_asked) + 4.5 * min(2, unused) * (is_led or is_used)
