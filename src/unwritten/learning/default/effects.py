"""What changes do to a rule's rows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from unwritten.ground.arrays import spread
from unwritten.ground.rows import TOLERANCE, Floats, Forms, Gates, Ints, Mask, Rows, excess
from unwritten.learning.candidates.candidate import Watched
from unwritten.learning.sample import Sample


@dataclass(frozen=True, eq=False)
class Trial:
    """Changes, ready to be tried. Decision j of the example in layer l is number l * width + j."""

    delta: csr_array  # (layers * width, changes)
    values: Floats  # (layers * width)
    width: int
    layer: Ints  # per change

    @staticmethod
    def of(delta: csc_array, layer: Ints, sample: Sample) -> "Trial":
        width, layers = sample.stack.width, layer.max(initial=0) + 1
        places = delta.indices + np.repeat(layer * width, np.diff(delta.indptr))
        spread_out = csc_array((delta.data, places, delta.indptr), (layers * width, len(layer)))
        return Trial(spread_out.tocsr(), sample.studied_values[:layers].ravel(), width, layer)

    @property
    def layers(self) -> int:
        return len(self.values) // max(self.width, 1)


@dataclass(frozen=True)
class Effects:
    """An entry for each watched row, in one example, and each change that alters it."""

    place: Ints  # numbers the pair of a row and an example
    change: Ints
    rises: Mask
    worsens: Floats  # by how much further the row is broken; negative where it is mended
    is_ban: Mask  # per place: the row allows no decision at all


def effects(watched: Watched, trial: Trial) -> Effects:
    which, layer = np.nonzero(watched.when[:, : trial.layers])
    before, steps = _altered(watched.rows, watched.rows.forms, watched.row[which], layer, trial)
    low, high = watched.low[which], watched.high[which]
    place, change, step = _entries(steps)
    worsens = excess(before[place] + step, low[place], high[place]) - excess(before, low, high)[place]
    worsens[np.abs(worsens) <= TOLERANCE] = 0
    return Effects(place, change, step > 0, worsens, (high == 0) & (low < 0))


def _altered(rows: Rows, forms: Forms, row: Ints, layer: Ints, trial: Trial) -> tuple[Floats, csr_array]:
    """The value of each form in its layer, and (forms, changes): what each change adds to it."""
    matrix = forms.matrix
    form, entry = spread(matrix.indptr[row], matrix.indptr[row + 1] - matrix.indptr[row])
    column, weight = matrix.indices[entry], matrix.data[entry]

    def part(entries: Mask, columns: Ints, width: int) -> csr_array:
        starts = np.concatenate([[0], np.cumsum(np.bincount(form[entries], minlength=len(row)))])
        return csr_array((weight[entries], columns, starts), (len(row), width))

    direct = column < rows.width
    terms = part(direct, (layer[form] * trial.width + column)[direct], len(trial.values))
    before, steps = terms @ trial.values + forms.offset[row], terms @ trial.delta
    start = rows.width
    for gates in rows.gates:  # only the gates that these forms use are worked out
        if (used := (column >= start) & (column < start + len(gates))).any():
            needed, which = np.unique(
                (column[used] - start) * trial.layers + layer[form[used]], return_inverse=True
            )
            outputs, flips = _through(rows, gates, *np.divmod(needed, trial.layers), trial)
            terms = part(used, which, len(needed))
            before, steps = before + terms @ outputs, steps + terms @ flips
        start += len(gates)
    return before, steps


def _through(rows: Rows, gates: Gates, gate: Ints, layer: Ints, trial: Trial) -> tuple[Floats, csr_array]:
    inputs, steps = zip(*(_altered(rows, forms, gate, layer, trial) for forms in gates.inputs), strict=True)
    # Two inputs travel as the real and the imaginary part, so that they share one pattern of entries.
    both = steps[0] if len(steps) == 1 else steps[0] + 1j * steps[1]
    place, _, step = _entries(both)
    before = gates.apply(list(inputs), gate)
    after = gates.apply(
        [u[place] + d for u, d in zip(inputs, (step.real, step.imag), strict=False)], gate[place]
    )
    flips = csr_array((after - before[place], both.indices, both.indptr), both.shape)
    flips.eliminate_zeros()
    return before, flips


def _entries(matrix: csr_array) -> tuple[Ints, Ints, Floats]:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices, matrix.data


def forbids(parts: Iterable[Watched], trial: Trial) -> Mask:
    """Per change: it breaks one of the rows, or breaks it further."""
    forbidden = np.zeros(len(trial.layer), bool)
    for watched in parts:
        found = effects(watched, trial)
        forbidden[found.change[found.worsens > 0]] = True
    return forbidden
