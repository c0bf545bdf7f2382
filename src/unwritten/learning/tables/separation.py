"""Linear programs that put faces between all the valid points and invalid ones.

Points have a last coordinate of 1, and a face holds where its product with a point is not above 0.
"""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from unwritten.ground.rows import Floats, Mask

_STEEPEST = 1e5  # on standardised columns; any steeper, and the gap is within the solver's tolerance
_MISS = 1e3  # the price of leaving an invalid point inside, against that of steepness
_NEAREST = 300  # points of each kind that a program starts with, and gains in each turn


def separating(valid: Floats, invalid: Floats, near: Floats, columns: Mask | None = None) -> Floats:
    """The face on these columns that keeps the valid points, and rejects the invalid ones most widely.

    `near`, a rough guess, says which points to try first.
    """
    sign = np.append(np.ones(len(valid)), -np.ones(len(invalid)))
    signed = np.vstack([valid, invalid]) * sign[:, None]
    shown = np.zeros(len(signed), bool)
    face, wrong = near, np.ones(len(signed), bool)
    while wrong.any():
        for kind in (sign > 0, sign < 0):
            rows = np.flatnonzero(wrong & kind)
            shown[rows[np.argsort(-signed[rows] @ face)[:_NEAREST]]] = True
        face = _widest(signed[shown], sign[shown] < 0, columns)
        wrong = (signed @ face > -0.999) & ~shown
    return face


def _widest(signed: Floats, soft: Mask, columns: Mask | None) -> Floats:
    """The variables are the face, its greatest weight, and a slack for each soft point."""
    width, slacks = signed.shape[1] - 1, int(soft.sum())
    within = np.column_stack([np.vstack([np.eye(width), -np.eye(width)]), np.zeros(2 * width)])
    matrix = sparse.block_array(
        [
            [signed, None, -sparse.eye_array(len(signed), format="csc")[:, soft]],
            [within, -np.ones((2 * width, 1)), None],
        ]
    )
    free = [(None, None) if columns is None or columns[at] else (0, 0) for at in range(width)]
    result = linprog(
        np.concatenate([np.zeros(width + 1), [1 / _MISS], np.ones(slacks)]),
        matrix,
        np.append(-np.ones(len(signed)), np.zeros(2 * width)),
        bounds=[*free, (None, None), (0, _STEEPEST), *[(0, None)] * slacks],
    )
    face: Floats = result.x[: width + 1] if result.success else np.append(np.zeros(width), -1)
    return face


def settled(faces: Floats, valid: Floats, invalid: Floats) -> Floats:
    """Give each invalid point to the face that it is furthest outside, refit, and repeat while it helps."""
    best, fewest = faces, np.inf
    while len(faces):
        reach = invalid @ faces.T / (np.linalg.norm(faces[:, :-1], axis=1) + 1e-12)
        owner = reach.argmax(1)
        faces = np.array([separating(valid, invalid[owner == at], face) for at, face in enumerate(faces)])
        if (missed := (invalid @ faces.T <= 0).all(1).sum()) >= fewest:
            break
        best, fewest = faces, missed
        if not missed:
            break
    return best


def sparsest(face: Floats, valid: Floats, invalid: Floats) -> Floats:
    """A face that separates these points too, without each column that it can do without, weakest first."""
    columns = np.ones(len(face) - 1, bool)
    if (invalid @ (wide := separating(valid, invalid, face)) > 0).all():
        face = wide
    for column in np.argsort(abs(face[:-1])):
        columns[column] = False
        if (invalid @ (trial := separating(valid, invalid, face, columns)) > 0).all():
            face = trial
        else:
            columns[column] = True
    return face
