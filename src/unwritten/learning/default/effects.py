"""What changes do to a rule's rows."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask, Rows, excess


@dataclass(frozen=True)
class Effects:
    """An entry for each row and each change that alters it, ordered by row and then by change."""

    row: Ints
    change: Ints
    rises: Mask
    worsens: Floats  # by how much further the row is broken; negative where it is mended


def effects(rows: Rows, values: Floats, delta: csr_array, layer: Ints) -> Effects:
    """`delta` is (decisions, changes); change k applies to the example in column layer[k] of `values`."""
    columns = rows.columns(values)
    for gates in rows.gates:
        # Two inputs travel as the real and the imaginary part, so that they share one pattern of entries.
        matrix = gates.inputs[0].matrix
        row, change, step = _entries(
            (matrix if len(gates.inputs) == 1 else matrix + 1j * gates.inputs[1].matrix) @ delta
        )
        inputs = [
            forms.at(columns)[row, layer[change]] + part
            for forms, part in zip(gates.inputs, (step.real, step.imag), strict=False)
        ]
        outcome = gates.apply(inputs, row) - columns[delta.shape[0] + row, layer[change]]
        moved = np.flatnonzero(outcome)
        starts = np.searchsorted(row[moved], np.arange(len(gates) + 1))
        delta = vstack(
            [delta, csr_array((outcome[moved], change[moved], starts), (len(gates), delta.shape[1]))], "csr"
        )
    product = rows.forms.matrix @ delta
    product.sort_indices()
    row, change, step = _entries(product)
    before = rows.forms.at(columns)
    place = row * before.shape[1] + layer[change]
    after = excess(before.ravel()[place] + step, rows.low[row], rows.high[row])
    worsens = after - excess(before, rows.low[:, None], rows.high[:, None]).ravel()[place]
    return Effects(row, change, step > 0, np.where(np.abs(worsens) > TOLERANCE, worsens, 0))


def _entries(matrix: csr_array) -> tuple[Ints, Ints, Floats]:
    return (
        np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)),
        matrix.indices.astype(np.int64),
        matrix.data,
    )
