"""Quantities that know their value in each case, and what each small change would add to it.

They are composed from tallies of the table's rows, so their cost follows the rows and not the product of the
dimensions. `grounded` turns any rule into one.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial, reduce
from operator import add, mul
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from unwritten.evidence.sample import Table
from unwritten.ground.arrays import position_in, spread
from unwritten.ground.rows import Floats, Forms, Gates, Ints, Rows

# Signals whose steps a trial holds on to. Those that share a part are made, and weighed, one after another.
_REMEMBERED = 64
_FAR = 1e30  # stands for no limit; infinity would not multiply with 0

# For each case and each change that alters it: the case's place among those asked for, the change, the step.
Entries = tuple[Ints, Ints, Floats]


class Trial:
    """Changes, ready to be tried. `delta` is (rows of the table, changes): +1 turns a row on, -1 off."""

    def __init__(self, delta: csc_array) -> None:
        self.size = delta.shape[1]
        self.row, self.sign = delta.indices, delta.data
        self.change = np.repeat(np.arange(self.size, dtype=np.int32), np.diff(delta.indptr))
        self._known: dict[Signal, csr_array] = {}

    def steps(self, signal: "Signal") -> csr_array:
        """(cases, changes): what each change adds to the signal."""
        steps = self._known.pop(signal, None)
        self._known[signal] = steps = signal.steps(self) if steps is None else steps
        for oldest in list(self._known)[:-_REMEMBERED]:
            self._known.pop(oldest, None)
        return steps


class Signal(ABC):
    @cached_property
    def values(self) -> Floats:
        return self.measure()

    @abstractmethod
    def measure(self) -> Floats: ...

    @abstractmethod
    def steps(self, trial: Trial) -> csr_array: ...

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """Per case: no choice of the table's rows gives less than the first, or more than the second."""
        return np.full(len(self.values), -_FAR), np.full(len(self.values), _FAR)

    def entries(self, trial: Trial, cases: Ints) -> Entries:
        """The steps of only some cases."""
        return _entries(trial.steps(self), cases)


def _entries(steps: csr_array, cases: Ints) -> Entries:
    starts = steps.indptr[cases]
    place, entry = spread(starts, steps.indptr[cases + 1] - starts)
    return place, steps.indices[entry], steps.data[entry]


@dataclass(eq=False)
class Tally(Signal):
    """For each of `size` groups: the sum, over its true rows, of the product of the factors."""

    size: int
    true: Ints
    group: NDArray[Any]  # per row of the table; -1 for none
    factors: tuple[NDArray[Any], ...] = ()  # per row of the table

    def _terms(self, rows: Ints, weights: Floats) -> tuple[Ints, Ints, Floats]:
        for factor in self.factors:
            weights = weights * factor[rows]
        group = self.group[rows]
        kept = np.flatnonzero((weights != 0) & (group >= 0))
        return kept, group[kept], weights[kept]

    def measure(self) -> Floats:
        _, group, weights = self._terms(self.true, np.ones(len(self.true)))
        return np.bincount(group, weights, self.size).astype(float)

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        weights = reduce(mul, self.factors, np.ones(len(self.group)))
        least, most = (
            np.bincount(self.group + 1, part(weights, 0), self.size + 1) for part in (np.fmin, np.fmax)
        )
        return least[1:].astype(float), most[1:].astype(float)

    def steps(self, trial: Trial) -> csr_array:
        kept, group, weights = self._terms(trial.row, trial.sign)
        steps = csr_array((weights, (group, trial.change[kept])), (self.size, trial.size))
        steps.eliminate_zeros()
        return steps


def _taken(whole: Any, at: Ints | csr_array | None) -> Any:
    return whole if at is None else whole[at] if isinstance(at, np.ndarray) else at @ whole


@dataclass(eq=False)
class Mix(Signal):
    """A sum of terms: a factor times a signal, taken at some of its cases, through a matrix, or whole."""

    terms: Sequence[tuple[float, Signal, Ints | csr_array | None]]
    offset: Floats | float = 0.0

    def _combined(self, read: Callable[[Signal], Any]) -> Any:
        def term(factor: float, signal: Signal, at: Ints | csr_array | None) -> Any:
            taken = _taken(read(signal), at)
            return taken if factor == 1 else taken * factor

        return reduce(add, (term(*parts) for parts in self.terms))

    def measure(self) -> Floats:
        return np.asarray(self._combined(lambda signal: signal.values) + self.offset)

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        least = most = np.zeros(len(self.values)) + self.offset
        for factor, signal, at in self.terms:
            if isinstance(at, csr_array) and at.data.min(initial=0) < 0:
                return np.full(len(least), -_FAR), np.full(len(least), _FAR)
            low, high = (factor * _taken(end, at) for end in signal.extremes[:: 1 if factor > 0 else -1])
            least, most = least + low, most + high
        return least, most

    def steps(self, trial: Trial) -> csr_array:
        return self._combined(trial.steps)

    def entries(self, trial: Trial, cases: Ints) -> Entries:
        """Without working out the other cases, which are most often the many."""
        parts = []
        for factor, signal, at in self.terms:
            if isinstance(at, csr_array):
                place, change, step = _entries(at[cases] @ trial.steps(signal), np.arange(len(cases)))
            else:
                place, change, step = signal.entries(trial, cases if at is None else at[cases])
            parts.append((place, change, factor * step))
        if len(parts) == 1:
            return parts[0]
        place, change, step = map(np.concatenate, zip(*parts, strict=True))
        keys = place * trial.size + change
        order = np.argsort(keys, kind="stable")  # a merge of sorted runs
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        totals = np.add.reduceat(step[order], firsts) if len(firsts) else step
        kept = order[firsts[totals != 0]]
        return place[kept], change[kept], totals[totals != 0]


@dataclass(eq=False)
class Applied(Signal):
    """A function of one or two signals, case by case. It is also told which cases its arguments are of."""

    function: Callable[..., Floats]
    inputs: Sequence[Signal]

    def measure(self) -> Floats:
        return np.asarray(self.function([signal.values for signal in self.inputs], np.s_[:]), float)

    def steps(self, trial: Trial) -> csr_array:
        parts = [trial.steps(signal) for signal in self.inputs]
        # Two inputs travel as the real and the imaginary part, so that they share one pattern of entries.
        both = parts[0] if len(parts) == 1 else parts[0] + 1j * parts[1]
        case = np.repeat(np.arange(both.shape[0]), np.diff(both.indptr))
        moved = [
            u.values[case] + d for u, d in zip(self.inputs, (both.data.real, both.data.imag), strict=False)
        ]
        added = self.function(moved, case) - self.values[case]
        steps = csr_array((added, both.indices.copy(), both.indptr.copy()), both.shape)
        steps.eliminate_zeros()
        return steps


class _Present(Applied):
    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        least, most = self.inputs[0].extremes
        return (least > 0.5).astype(float), (most > 0.5).astype(float)


def present(count: Signal) -> Signal:
    """1 where the count is not 0."""
    return _Present(lambda inputs, _: inputs[0] > 0.5, [count])


def absent(state: Signal) -> Signal:
    return Mix([(-1, state, None)], 1.0)


def absolute(signal: Signal) -> Signal:
    return Applied(lambda inputs, _: np.abs(inputs[0]), [signal])


@dataclass(eq=False)
class Spread(Signal):
    """For each group: its rows' greatest amount less their least. `group` is -1 for rows without one."""

    size: int
    true: Ints
    group: NDArray[Any]
    amount: Floats

    @cached_property
    def _rows(self) -> Ints:
        """The true rows that count, group after group."""
        rows = self.true[self.group[self.true] >= 0]
        return rows[np.argsort(self.group[rows], kind="stable")]

    def _spread(self, size: int, group: Ints, rows: Ints) -> Floats:
        most, least = np.full(size, -np.inf), np.full(size, np.inf)
        np.maximum.at(most, group, self.amount[rows])
        np.minimum.at(least, group, self.amount[rows])
        return np.asarray(np.maximum(most - least, 0))

    def measure(self) -> Floats:
        return self._spread(self.size, self.group[self._rows], self._rows)

    def steps(self, trial: Trial) -> csr_array:
        """Each group that a change touches is listed again, without the rows that go and with the new."""
        entry = np.flatnonzero(self.group[trial.row] >= 0)
        row, goes = trial.row[entry], trial.sign[entry] < 0
        keys = self.group[row].astype(np.int64) * trial.size + trial.change[entry]
        keys, touched = np.unique(keys, return_inverse=True)
        group, change = np.divmod(keys, trial.size)
        starts = np.searchsorted(self.group[self._rows], np.arange(self.size + 1))
        counts = np.diff(starts)[group]
        owner, place = spread(starts[group], counts)
        order = np.argsort(self._rows)
        gone = order[np.searchsorted(self._rows[order], row[goes])] - starts[self.group[row[goes]]]
        stays = np.ones(len(owner), bool)
        stays[(np.cumsum(counts) - counts)[touched[goes]] + gone] = False
        after = self._spread(
            len(keys),
            np.concatenate([owner[stays], touched[~goes]]),
            np.concatenate([self._rows[place[stays]], row[~goes]]),
        )
        steps = csr_array((after - self.values[group], (group, change)), (self.size, trial.size))
        steps.eliminate_zeros()
        return steps


def grounded(rows: Rows, table: Table) -> Signal:
    """The forms of a ground rule. Decisions that the table lacks are false, and no change touches them."""
    cells = Tally(len(table), table.true, np.arange(len(table)))

    @lru_cache
    def gate(number: int) -> Signal:
        gates = rows.gates[number]
        return Applied(partial(Gates.apply, gates), [signal(forms) for forms in gates.inputs])

    def signal(forms: Forms) -> Signal:
        direct = forms.matrix[:, : rows.width].tocoo()
        row = position_in(table.cells, direct.col)
        entries = direct.data[row >= 0], (direct.row[row >= 0], row[row >= 0])
        terms: list[tuple[float, Signal, Any]] = [(1, cells, csr_array(entries, (len(forms), len(table))))]
        start = rows.width
        for number, gates in enumerate(rows.gates):
            if start < forms.matrix.shape[1] and (part := forms.matrix[:, start : start + len(gates)]).nnz:
                terms.append((1, gate(number), part))
            start += len(gates)
        return Mix(terms, forms.offset)

    return signal(rows.forms)
