"""A slip in the past is not held against the plan: rows that history has settled are dropped or eased."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.extents import column_ends, form_ends
from unwritten.ground.frame import Frame
from unwritten.ground.rows import TOLERANCE, Floats, Forms, Mask, Rows
from unwritten.ground.stack import Stack


def eased(rows: Rows, frame: Frame, stack: Stack) -> Rows:
    """`frame` has the rows' cases."""
    is_past, dated = ~np.isnan(stack.past), np.zeros(len(frame), bool)
    for facts in frame.own.values():
        if stack.horizon and facts.set == stack.horizon.day:
            days = stack.sets[stack.horizon.day]
            dated |= days.find(frame.member, facts.values) < days.firsts[frame.member]
    looks_back, looks_ahead = _reaches(rows, is_past) | dated[rows.case], _reaches(rows, ~is_past)
    lost = looks_back & unattainable(rows, stack)
    # Such a row asks only for no worse than an empty plan, so a limit that is used up allows no more.
    idle = rows.values(np.nan_to_num(stack.past)[:, None])[:, 0]
    low = np.where(lost, np.minimum(rows.low, idle), rows.low)
    high = np.where(lost, np.maximum(rows.high, idle), rows.high)
    is_excused = np.isin(rows.case, rows.case[lost]) & ~lost
    kept = np.flatnonzero(~looks_back | (looks_ahead & ~is_excused))
    forms = Forms(rows.forms.matrix[kept], rows.forms.offset[kept])
    return replace(rows, forms=forms, low=low[kept], high=high[kept], case=rows.case[kept])


def _reaches(rows: Rows, decisions: Mask) -> Mask:
    """The rows that depend on any of these decisions."""

    def touched(forms: Forms) -> Floats:
        return np.asarray(abs(forms.matrix) @ columns[: forms.matrix.shape[1]] > 0, float)

    columns = decisions.astype(float)
    for gates in rows.gates:
        columns = np.append(columns, sum(map(touched, gates.inputs)))
    return touched(rows.forms) > 0


def unattainable(rows: Rows, stack: Stack) -> Mask:
    """The rows that no plan can keep after this past."""
    is_open = np.isnan(stack.past)
    low = np.where(is_open, np.where(stack.booleans, 0, -np.inf), stack.past)
    high = np.where(is_open, np.where(stack.booleans, 1, np.inf), stack.past)
    least, most = form_ends(rows.forms, *column_ends(rows, low, high))
    return (least > rows.high + TOLERANCE) | (most - _beyond_pace(rows, stack) < rows.low - TOLERANCE)


def _beyond_pace(rows: Rows, stack: Stack) -> Floats:
    """The part of each row's greatest value that would take more on one day than any history day has.

    Two shifts short with one day of the week left, a person cannot make up for it, though that day has three.
    """
    if not len(rows.low) or not stack.width:
        return np.zeros(len(rows.low))
    is_open = np.isnan(stack.past) & stack.booleans & (stack.days >= 0)
    gains = rows.forms.matrix[:, : stack.width].maximum(0)

    def daily(values: Floats) -> csr_array:
        some = np.flatnonzero((values != 0) & (stack.days >= 0))
        return gains @ csr_array(
            (values[some], (some, stack.days[some])), (stack.width, stack.days.max(initial=0) + 1)
        )

    pace = np.maximum(*(m.max(axis=1).toarray().ravel() for m in (gains, daily(np.nan_to_num(stack.past)))))
    offered = daily(is_open.astype(float)).tocoo()
    return np.bincount(offered.row, np.maximum(offered.data - pace[offered.row], 0), len(pace)).astype(float)
