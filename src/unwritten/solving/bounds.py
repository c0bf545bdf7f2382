"""The bounds on each decision that follow from some rows, by interval arithmetic."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csr_array, eye_array, vstack

from unwritten.ground.extents import column_ends
from unwritten.ground.rows import TOLERANCE, Floats, Operation, Rows


def implied(
    low: Floats,
    high: Floats,
    required: Sequence[Rows],
    costs: Sequence[tuple[float, Rows]] = (),
    most: float = 0,
    passes: int = 20,
) -> tuple[Floats, Floats]:
    """Where decisions within `low..high` must lie to keep the rows, and the weighted `costs` within `most`.

    Each pass carries a bound across one more row. Stopping early only leaves the bounds wider.
    """
    width, everything = len(low), [*required, *(rows for _, rows in costs)]
    ranges = [[ends[width:] for ends in column_ends(rows, low, high)] for rows in everything]
    starts = np.cumsum([width, *(len(least) for least, _ in ranges)])
    low, high = (np.concatenate([own, *(r[side] for r in ranges)]) for side, own in enumerate((low, high)))

    def placed(matrix: csr_array, at: int) -> csr_array:
        """Over the decisions and the gates of all the rows."""
        columns = np.where(matrix.indices < width, matrix.indices, matrix.indices - width + starts[at])
        return csr_array((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(low)))

    sides = [(csr_array((0, len(low))), np.zeros(0))]  # each says `matrix @ columns <= bound`
    total = csr_array((1, len(low)))
    for at, rows in enumerate(everything):
        matrix, offset = placed(rows.forms.matrix, at), rows.forms.offset
        if at < len(required):
            sides += [(matrix, rows.high - offset), (-matrix, offset - rows.low)]
        else:
            weight = costs[at - len(required)][0]
            total += csr_array(np.full((1, len(offset)), weight)) @ matrix
            most -= weight * offset.sum()
        start = starts[at]
        for gates in rows.gates:
            outputs = eye_array(len(gates), len(low), k=start)
            if gates.operation is Operation.MAX:
                sides += [(placed(u.matrix, at) - outputs, -u.offset) for u in gates.inputs]
            start += len(gates)
    sides += [(total, np.array([most]))] * bool(costs)
    matrices, bounds = zip(*sides, strict=True)
    low, high = _narrowed(vstack(matrices, "coo"), np.concatenate(bounds), low, high, passes)
    return low[:width], high[:width]


def _narrowed(
    matrix: coo_array, bound: Floats, low: Floats, high: Floats, passes: int
) -> tuple[Floats, Floats]:
    kept = (matrix.data != 0) & np.isfinite(bound[matrix.row])
    row, column, factor = matrix.row[kept], matrix.col[kept], matrix.data[kept]
    up = factor > 0
    for _ in range(passes):
        least = factor * np.where(up, low[column], high[column])
        endless = np.isinf(least)
        least[endless] = 0
        others = np.bincount(row, least, len(bound))[row] - least
        known = np.bincount(row, endless, len(bound))[row] == endless
        limit = (bound[row] + TOLERANCE - others) / factor
        before, low, high = (low, high), low.copy(), high.copy()
        np.minimum.at(high, column[known & up], limit[known & up])
        np.maximum.at(low, column[known & ~up], limit[known & ~up])
        if np.array_equal(before, (low, high)) or (low > high).any():
            break
    return low, high
