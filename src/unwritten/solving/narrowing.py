"""What is left of some rows once most decisions are known."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.extents import column_ends, form_ends
from unwritten.ground.rows import TOLERANCE, Floats, Forms, Gates, Ints, Mask, Rows


def narrowed(rows: Rows, low: Floats, high: Floats, *, is_quantity: bool = False) -> Rows:
    """The rows that decisions within these bounds can still keep or break, with only the gates they need.

    A decision whose bounds are equal becomes a constant. A row that is broken by constants alone is dropped.
    """
    low, high = column_ends(rows, low, high)
    is_open, (least, most) = low < high, form_ends(rows.forms, low, high)
    is_safe = (least >= rows.low - TOLERANCE) & (most <= rows.high + TOLERANCE)
    kept = np.flatnonzero((least < most) & ~is_safe | is_quantity)
    needed = read_by(rows, kept, is_open)
    needed[: rows.width] = True
    numbers, constants = np.cumsum(needed) - 1, np.where(is_open, 0, low)

    def left(forms: Forms, some: Ints) -> Forms:
        matrix = forms.matrix[some]
        width = matrix.shape[1]
        offset = forms.offset[some] + matrix @ constants[:width]
        matrix.data = matrix.data * is_open[matrix.indices]
        matrix.eliminate_zeros()
        shape = len(some), int(numbers[width - 1]) + 1
        return Forms(csr_array((matrix.data, numbers[matrix.indices], matrix.indptr), shape), offset)

    batches, start = [], rows.width
    for gates in rows.gates:
        some, start = np.flatnonzero(needed[start : start + len(gates)]), start + len(gates)
        if len(some):
            ends = (end[some] if len(end) else end for end in (gates.low, gates.high))
            batches.append(Gates(gates.operation, tuple(left(forms, some) for forms in gates.inputs), *ends))
    forms, case = left(rows.forms, kept), rows.case[kept]
    return replace(
        rows, gates=tuple(batches), forms=forms, low=rows.low[kept], high=rows.high[kept], case=case
    )


def read_by(rows: Rows, some: Ints, among: Mask) -> Mask:
    """The columns that some rows depend on, directly or through gates, by way of those `among` alone."""
    read, stop = np.zeros(len(among), bool), len(among)
    read[rows.forms.matrix[some].indices] = True
    for gates in reversed(rows.gates):
        own, stop = np.flatnonzero((read & among)[stop - len(gates) : stop]), stop - len(gates)
        for forms in gates.inputs:
            read[forms.matrix[own].indices] = True
    return read & among
