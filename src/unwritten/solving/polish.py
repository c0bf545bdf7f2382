"""Move reals off the solver's grid, to where rules such as `3 * x = 1` hold exactly."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack, vstack

from unwritten.ground.rows import Floats, Mask, Rows

# The moves are about a millionth, which the LP solver's own tolerance would swallow.
_MAGNIFIED = 1e6


def polished(values: Floats, movable: Mask, required: Sequence[Rows]) -> Floats | None:
    """The nearest values that keep the rows, or None if none are found with every gate's output as it is."""
    if _keeps(values, required):
        return values
    if not movable.any():
        return None
    from scipy.optimize import LinearConstraint, milp

    matrix = vstack([rows.forms.matrix[:, np.flatnonzero(movable)] for rows in required], "csr")
    now = np.concatenate([rows.values(values[:, None])[:, 0] for rows in required])
    low, high = np.concatenate([r.low for r in required]), np.concatenate([r.high for r in required])
    moved = np.diff(matrix.indptr) > 0
    room = [_MAGNIFIED * (bound - now)[moved] for bound in (low, high)]
    ups_and_downs = LinearConstraint(hstack([matrix[moved], -matrix[moved]]), *room)
    moves = milp(np.ones(2 * movable.sum()), constraints=ups_and_downs).x
    if moves is None:
        return None
    exact, short = values.copy(), values.copy()
    exact[movable] += np.subtract(*np.split(moves, 2)) / _MAGNIFIED
    short[movable] = [float(f"{value:.13g}") for value in exact[movable].round(13)]
    return next((one for one in (short, exact) if _keeps(one, required)), None)


def _keeps(values: Floats, required: Sequence[Rows]) -> bool:
    return not any(rows.excess(values[:, None]).any() for rows in required)
