"""A proof by counting: some cases need more, all told, than others allow.

It is a dual solution of the linear relaxation of those rules that only count or weigh true decisions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, hstack, vstack

from unwritten.ground.rows import Floats, Ints, Mask, Operation, Rows
from unwritten.rules.syntax import Force, Rule, Sort
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.settled import Pin

_DUST = 1e-6
_PER_ROW = 1e-4  # charged for each row that is used, so that the proof is short
_SECONDS = 60.0


class Case(NamedTuple):
    rule: Rule
    number: int  # among the cases of the rule's rows


@dataclass(frozen=True)
class Shortage:
    """The `needs` call for `needed` of the decisions at `places`; `limits` and `pins` leave `available`."""

    needs: tuple[Case, ...]
    limits: tuple[Case, ...]
    backing: tuple[Case, ...]  # by which a limit on days worked, say, is one on shifts
    pins: tuple[Pin, ...]
    places: Ints
    needed: float
    available: float
    weighted: bool  # the figures are amounts, such as hours, and not numbers of decisions


class _Counts(NamedTuple):
    """Sums of decisions with positive factors, and a bound for each."""

    matrix: csr_array
    bound: Floats
    cases: list[tuple[Case, ...]]  # the row's own case, then those that back it


def shortage(problem: Grounded, pins: Sequence[Pin], limit: Limit) -> Shortage | None:
    """The greatest, if there is any."""
    from scipy.optimize import linprog
    from scipy.sparse.csgraph import connected_components

    needs, limits = _counts(problem)
    if not needs.cases or not limits.cases or limit.passed:
        return None
    fixed, free = np.zeros(problem.width), np.ones(problem.width, bool)
    for place, value in (*problem.history, *pins):
        fixed[place], free[place] = value, False
    free &= needs.matrix.sum(axis=0) > 0
    # A row for each need, each limit, and each decision, which is at most 1. Needs count as negative.
    matrix = vstack([-needs.matrix, limits.matrix, eye_array(problem.width, format="csr")[free]], "csr")
    bound = np.concatenate([-needs.bound, limits.bound, np.ones(free.sum())]) - matrix @ fixed
    is_need = np.arange(len(bound)) < len(needs.cases)
    most = np.column_stack([0 * bound, np.where(is_need, limits.matrix.max(), 1)])
    sums, options = matrix[:, free].T, {"time_limit": min(_SECONDS, limit.seconds_left)}
    if not free.any():
        return None
    times = linprog(bound + _PER_ROW, -sums, np.zeros(free.sum()), bounds=most, options=options).x
    if times is None or not (used := np.flatnonzero(times > _DUST)).size:
        return None
    touched = abs(matrix[used][:, free])
    _, part = connected_components(touched @ touched.T)
    used = used[part == np.bincount(part, (times * bound)[used]).argmin()]
    left = times[used] @ matrix[used]  # per decision: what the limits allow, less what the needs count
    if times[used] @ bound[used] > -100 * _DUST or (left[free] < -_DUST / 100).any():
        return None
    cases = needs.cases + limits.cases
    needing, limiting = used[is_need[used]], used[~is_need[used]]
    weights = -times[needing] @ matrix[needing]
    return Shortage(
        tuple(dict.fromkeys(cases[row][0] for row in needing)),
        tuple(dict.fromkeys(cases[row][0] for row in limiting if row < len(cases))),
        tuple(dict.fromkeys(case for row in limiting if row < len(cases) for case in cases[row][1:])),
        tuple(pin for pin in (*problem.history, *pins) if left[pin.place] * (2 * pin.value - 1) > _DUST),
        np.flatnonzero(weights),
        round(float(-times[needing] @ bound[needing]), 6),
        round(float(times[limiting] @ bound[limiting]), 6),
        not np.allclose(weights[weights != 0], 1),
    )


def _counts(problem: Grounded) -> tuple[_Counts, _Counts]:
    """The rows that ask for at least so much, and those that allow at most so much."""
    boolean = problem.per_place([d.sort is Sort.BOOLEAN for d in problem.layout.decisions]) > 0
    hard = {rule: problem.posted(rule) for rule in problem.rules if rule.force is Force.MUST}
    nothing = _Counts(csr_array((0, problem.width)), np.zeros(0), [])
    plain = [_sides(rule, rows, boolean, nothing)[1] for rule, rows in hard.items()]
    exclusive = _joined([nothing, *(_some(c, (c.bound == 1) & (_most(c.matrix) == 1)) for c in plain)])
    sides = [(nothing, nothing), *(_sides(rule, rows, boolean, exclusive) for rule, rows in hard.items())]
    return _joined([side[0] for side in sides]), _joined([side[1] for side in sides])


def _sides(rule: Rule, rows: Rows, boolean: Mask, exclusive: _Counts) -> tuple[_Counts, _Counts]:
    """A gate for "any of these" is at most their sum. It is their sum, if an `exclusive` row has them all."""
    meaning = vstack([diags_array(boolean * 1.0), *_alternatives(rows, boolean)], "csr")
    matrix = rows.forms.matrix
    meaning.eliminate_zeros()
    matrix = hstack([matrix, csr_array((matrix.shape[0], meaning.shape[0] - matrix.shape[1]))], "csr")
    sizes = np.diff(meaning.indptr)
    shared = (meaning[rows.width :] @ exclusive.matrix.T).tocoo()
    inside = shared.data >= sizes[rows.width + shared.row]
    backer = np.full(len(sizes), -1)
    backer[rows.width + shared.row[inside]] = shared.col[inside]
    sign = np.sign(matrix.sum(axis=1))
    matrix = (diags_array(sign) @ matrix).tocsr()
    usable = (sign != 0) & (abs(matrix) @ (sizes == 0) == 0) & (_most(-matrix) <= 0)
    is_sum = abs(matrix) @ ((sizes > 1) & (backer < 0)) == 0
    summed = matrix @ meaning
    # Where all weigh the same, as shifts of eight hours do, the row counts whole decisions.
    is_even = np.isclose(summed.sum(axis=1), _most(summed) * np.diff(summed.indptr))
    unit = np.where(is_even & usable, _most(summed), 1)
    ends = (
        np.sort(np.where(usable, sign, 1) * (np.array([rows.low, rows.high]) - rows.forms.offset), 0) / unit
    )
    low, high = np.where(is_even, [np.ceil(ends[0] - _DUST), np.floor(ends[1] + _DUST)], ends)
    cases: list[tuple[Case, ...]] = [(Case(rule, case),) for case in rows.case.tolist()]
    backed = [
        own + tuple(exclusive.cases[at][0] for at in backer[matrix.indices[start:stop]] if at >= 0)
        for own, start, stop in zip(cases, matrix.indptr, matrix.indptr[1:], strict=False)
    ]
    summed = (diags_array(1 / unit) @ summed).tocsr()
    return (
        _some(_Counts(summed, low, cases), usable & (low > 0)),
        _some(_Counts(summed, high, backed), usable & is_sum & np.isfinite(high)),
    )


def _alternatives(rows: Rows, boolean: Mask) -> Iterator[csr_array]:
    """For each gate, the decisions of which it asks whether any is true; none, if it is another sort."""
    for gates in rows.gates:
        forms = gates.inputs[0]
        own, is_any = forms.matrix[:, : rows.width], np.zeros(len(gates), bool)
        if gates.operation is Operation.WITHIN:
            size = np.diff(forms.matrix.indptr)
            is_any = ((own == 1) @ (boolean * 1) == size) & (gates.low - forms.offset == 1)
            is_any &= gates.high - forms.offset >= size
        yield diags_array(is_any * 1.0) @ own


def _most(matrix: csr_array) -> Floats:
    most: Floats = matrix.max(axis=1).toarray().ravel() if matrix.shape[0] else np.zeros(0)
    return most


def _some(counts: _Counts, kept: Mask) -> _Counts:
    return _Counts(counts.matrix[kept], counts.bound[kept], [counts.cases[at] for at in np.flatnonzero(kept)])


def _joined(parts: Sequence[_Counts]) -> _Counts:
    matrices, bounds, cases = zip(*parts, strict=True)
    return _Counts(vstack(matrices, "csr"), np.concatenate(bounds), [case for some in cases for case in some])
