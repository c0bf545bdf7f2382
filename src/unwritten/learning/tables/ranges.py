"""The range of each column of numbers."""

import math
from dataclasses import replace

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.tables.linear import Linear, leeway, ones
from unwritten.learning.tables.numerals import roundest
from unwritten.learning.tables.table import FEW_VALUES, Table
from unwritten.rules.syntax import Decision, Sort

_MOST_OUTLIERS = 0.02  # of the rows, at each end
_ROUNDING = 0.02  # of the range: how far an end may move out to a round number


def valid_range(table: Table, column: int) -> Linear | None:
    """Round limits about the valid rows, leaving out a few that are further off than the rest are wide."""
    cells = np.sort(table.values[table.valid, column])
    cells = cells[~np.isnan(cells)]
    if not len(cells):
        return None
    whole = table.decisions[column].sort is Sort.INTEGER
    low, high = -_upper_end(-cells[::-1], whole), _upper_end(cells, whole)
    return Linear(ones([column]), low, high)


def _upper_end(cells: Floats, whole: bool) -> float:
    doubtful = int(_MOST_OUTLIERS * len(cells))
    tail = cells[-1 - doubtful :]
    far = np.flatnonzero(np.diff(tail) > tail[:-1] - cells[doubtful])
    if len(far) and tail[0] > cells[doubtful]:
        cells = cells[: len(cells) - doubtful + far[0]]
    top, room = float(cells[-1]), leeway(cells)
    if len(np.unique(cells)) <= FEW_VALUES or not room:
        return top
    start = top + room / 2
    limit = 0.0 if top <= 0 <= start else roundest(start, start + room + _ROUNDING * (top - cells[0]))
    near = roundest(top, start + room)
    limit = near if _digits(near) <= _digits(limit) else limit
    return math.floor(limit) if whole else limit


def _digits(value: float) -> int:
    return len(f"{abs(value):.12e}".partition("e")[0].replace(".", "").strip("0"))


def _rounded_up(value: float, room: float) -> float:
    """The nearest of the roundest numbers within reach."""
    return min((roundest(value, value + room / 2**step) for step in range(8)), key=lambda x: (_digits(x), x))


def with_search_bounds(decision: Decision) -> Decision:
    """A real's `decide` line with round ends, since the least amount seen, 0.004, stands for none at all."""
    if decision.sort is not Sort.REAL or not decision.bounds:
        return decision
    low, high = decision.bounds
    room = 2.5 * _ROUNDING * (high - low)
    ends = -_rounded_up(-low, room), _rounded_up(high, room)
    least, most = (int(end) if end.is_integer() else end for end in ends)
    return replace(decision, bounds=(least, most))
