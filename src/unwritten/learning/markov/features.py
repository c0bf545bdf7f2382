"""A ground statement as a function of the world: its amount in each case, and how that changes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, vstack

from unwritten.ground.rows import TOLERANCE, Floats, Forms, Gates, Mask, Operation, Rows, excess
from unwritten.rules.syntax import Force

_UNBOUNDED = 1e100  # finite, so that sums of bounds are never NaN


@dataclass(frozen=True, eq=False)
class Feature:
    """Its cases are those that have rows, in order. For a hard rule, a broken case counts 1."""

    rows: Rows
    force: Force

    @cached_property
    def cases(self) -> csr_array:
        """(cases, rows): which rows each case has."""
        numbers, case = np.unique(self.rows.case, return_inverse=True)
        return csr_array((np.ones(len(case)), (case, np.arange(len(case)))), (len(numbers), len(case)))

    def amounts(self, worlds: Floats) -> Floats:
        """(atoms, worlds) -> (cases, worlds)."""
        return self._per_case(self.cases @ self._per_row(self.rows.values(worlds), np.s_[:, None]))

    def changes(self, world: Floats) -> Floats:
        """Per atom: by how much the total amount grows if it alone is flipped. Unknown atoms stay."""
        rows = self.rows
        columns = rows.columns(world[:, None])
        moved = csr_array(diags_array(np.nan_to_num(1 - 2 * world)))  # (columns, atoms)
        for gates in rows.gates:
            steps = [forms.matrix @ moved[: forms.matrix.shape[1]] for forms in gates.inputs]
            touched = sum(map(abs, steps[1:]), abs(steps[0])).tocoo()
            gate, atom = touched.coords
            inputs = [forms.at(columns)[gate, 0] for forms in gates.inputs]
            if len(gate):
                inputs = [u + step[gate, atom] for u, step in zip(inputs, steps, strict=True)]
            change = np.nan_to_num(gates.apply(inputs, gate) - columns[moved.shape[0] + gate, 0])
            moved = vstack([moved, csr_array((change, (gate, atom)), touched.shape)], "csr")
        values = rows.forms.at(columns)[:, 0]
        before = self._per_row(values, np.s_[:])
        step = (rows.forms.matrix @ moved[: rows.forms.matrix.shape[1]]).tocoo()
        row = step.coords[0]
        step.data = self._per_row(values[row] + step.data, row) - before[row]
        step = (self.cases @ step.tocsr()).tocoo()
        case, atom = step.coords
        total = (self.cases @ before)[case]
        growth = self._per_case(total + step.data) - self._per_case(total)
        return np.bincount(atom, growth, rows.width).astype(np.float64)

    def reach(self) -> csr_array:
        """(cases, atoms): 1 where the case may depend on the atom."""
        uses = csr_array(eye_array(self.rows.width))
        for gates in self.rows.gates:
            parts = [abs(forms.matrix) @ uses[: forms.matrix.shape[1]] for forms in gates.inputs]
            uses = vstack([uses, sum(parts[1:], parts[0])], "csr")
        matrix = self.rows.forms.matrix
        return (self.cases @ abs(matrix) @ uses[: matrix.shape[1]]).sign()

    def given(self, evidence: Floats) -> "Feature":
        """The same function, up to a constant, of only the atoms that are NaN in `evidence`."""
        rows, unknown = self.rows, np.isnan(evidence)
        low, high = np.where(unknown, 0, evidence), np.where(unknown, 1, evidence)
        for gates in rows.gates:
            least, most = _outputs(gates, [_span(forms, low, high) for forms in gates.inputs])
            low, high = np.append(low, least), np.append(high, most)
        least, most = _span(rows.forms, low, high)
        varies = least < most
        if self.force is not Force.MINIMISE:
            varies &= ~_is_inside(least, most, rows.low, rows.high)
        if self.force in (Force.MUST, Force.PREFER):
            varies &= ~np.isin(rows.case, rows.case[_is_outside(least, most, rows.low, rows.high)])
        return self._kept(varies, np.where(low == high, low, np.nan))

    def only(self, cases: Mask, atoms: Mask | None = None) -> "Feature":
        """Some of the cases, as a function of all atoms, or of `atoms` if they depend on no others."""
        settled = np.full(self.rows.width + sum(map(len, self.rows.gates)), np.nan)
        if atoms is not None:
            settled[: len(atoms)][~atoms] = 0
        return self._kept(self.cases.T @ cases > 0, settled)

    def _kept(self, kept: Mask, settled: Floats) -> "Feature":
        """Those rows, without the columns that are `settled` and the gates that they do not need."""
        rows, varies = self.rows, np.isnan(settled)
        starts = np.cumsum([rows.width, *map(len, rows.gates)])
        spans = list(zip(rows.gates, map(slice, starts, starts[1:]), strict=True))
        needed = np.arange(len(settled)) < rows.width
        needed[rows.forms.matrix[kept].indices] = True
        for gates, span in reversed(spans):
            for forms in gates.inputs:
                needed[forms.matrix[needed[span] & varies[span]].indices] = True
        needed &= varies
        constants = np.nan_to_num(settled)

        def cut(forms: Forms, which: Mask) -> Forms:
            matrix, width = forms.matrix[which], forms.matrix.shape[1]
            return Forms(matrix[:, needed[:width]], forms.offset[which] + matrix @ constants[:width])

        def cut_gates(gates: Gates, which: Mask) -> Gates:
            bounds = which if gates.operation is Operation.WITHIN else np.s_[:0]
            inputs = tuple(cut(forms, which) for forms in gates.inputs)
            return Gates(gates.operation, inputs, gates.low[bounds], gates.high[bounds])

        smaller = replace(
            rows,
            width=int(needed[: rows.width].sum()),
            gates=tuple(cut_gates(gates, needed[span]) for gates, span in spans if needed[span].any()),
            forms=cut(rows.forms, kept),
            low=rows.low[kept],
            high=rows.high[kept],
            case=rows.case[kept],
        )
        return Feature(smaller, self.force)

    def _per_row(self, values: Floats, which: Any) -> Floats:
        if self.force is Force.MINIMISE:
            return np.nan_to_num(values)
        missed = excess(values, self.rows.low[which], self.rows.high[which])
        return missed if self.force is Force.PREFER_NEAR else np.sign(missed)

    def _per_case(self, totals: Floats) -> Floats:
        return np.sign(totals) if self.force in (Force.MUST, Force.PREFER) else totals


def _span(forms: Forms, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The least and the most that each form can be, given those of the columns."""
    plus, minus, width = forms.matrix.maximum(0), forms.matrix.minimum(0), forms.matrix.shape[1]
    low, high = low[:width], high[:width]
    return plus @ low + minus @ high + forms.offset, plus @ high + minus @ low + forms.offset


def _outputs(gates: Gates, spans: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    if gates.operation is Operation.WITHIN:
        bounds = *spans[0], gates.low, gates.high
        return _is_inside(*bounds).astype(float), (~_is_outside(*bounds)).astype(float)
    # The other operations are monotone in each input, so their extremes lie at corners.
    corners = [gates.apply([u, v], None) for u in spans[0] for v in spans[-1]]
    return np.min(corners, 0).clip(-_UNBOUNDED), np.max(corners, 0).clip(None, _UNBOUNDED)


def _is_inside(least: Floats, most: Floats, low: Floats, high: Floats) -> Mask:
    return (least >= low - TOLERANCE) & (most <= high + TOLERANCE)


def _is_outside(least: Floats, most: Floats, low: Floats, high: Floats) -> Mask:
    return (most < low - TOLERANCE) | (least > high + TOLERANCE)
