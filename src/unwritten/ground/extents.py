"""Interval arithmetic: how far gates and rows can go, given how far the decisions can."""

import numpy as np

from unwritten.ground.rows import TOLERANCE, Floats, Forms, Operation, Rows, excess


def column_ends(rows: Rows, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The bounds of the decisions, followed by those of the gates."""
    for gates in rows.gates:
        ends = np.array([form_ends(forms, low, high) for forms in gates.inputs])  # (inputs, 2, gates)
        with np.errstate(invalid="ignore"):
            match gates.operation:
                case Operation.WITHIN:
                    least = (ends[0, 0] >= gates.low - TOLERANCE) & (ends[0, 1] <= gates.high + TOLERANCE)
                    most = excess(np.clip(gates.low, *ends[0]), gates.low, gates.high) == 0
                case Operation.MAX:
                    least, most = ends.max(axis=0)
                case Operation.FLOOR:
                    least, most = np.floor(ends[0] + TOLERANCE)
                case Operation.PRODUCT:
                    corners = ends[0][:, None] * ends[1][None]
                    corners[np.isnan(corners)] = 0  # nothing times no end
                    least, most = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        low, high = np.append(low, least), np.append(high, most)
    return low, high


def form_ends(forms: Forms, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    matrix = forms.matrix.tocoo()
    parts = matrix.data * np.array([low[matrix.col], high[matrix.col]])
    least, most = (np.bincount(matrix.row, part, len(forms)) for part in np.sort(parts, axis=0))
    return least + forms.offset, most + forms.offset
