"""Whether a partly made solution already breaks a rule, for many rules at once.

Showing a decision as true or false only ever narrows the range of a row. So "this row is surely above its
bound" is a threshold on a weighted sum of what is shown, and so is "this gate is surely true". The *nodes* of
the circuit are first the decisions shown as true, then those shown as false, then such thresholds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.rows import Floats, Forms, Ints, Mask, Operation, Rows

# Beyond the rounding of a sum, and below the grounder's margin for a strict inequality.
_DUST = 1e-7


@dataclass(frozen=True, eq=False)
class Wiring:
    """One rule's thresholds. Its own nodes are numbered on from the decisions'."""

    sources: Ints
    targets: Ints
    weights: Floats
    slack: Floats  # per own node: it fires when its inputs add up to more
    faults: int  # the last nodes, this many, say that a row is broken

    def signature(self, width: int) -> tuple[bytes, float]:
        """Equal for rules that have the same rows, in any order. Looser bounds add to the number alone."""
        tags = np.sin(np.arange(2.0 * width + len(self.slack)) ** 1.3)
        own = np.bincount(self.targets - 2 * width, self.weights * tags[self.sources], len(self.slack))
        rows = (own + self.slack)[own != 0]
        level = float(rows.min()) if len(rows) else 0.0
        return np.unique((rows - level).round(5)).tobytes(), level


def wired(rows: Rows, is_boolean: bool) -> Wiring:
    """A rule with products, maxima or divisions of decisions gets no thresholds: it never seems broken."""
    wires = _Wires(rows.width)
    if not is_boolean or any(gates.operation is not Operation.WITHIN for gates in rows.gates):
        return wires.finished(0)
    for gates in rows.gates:
        (forms,) = gates.inputs
        inside = (
            wires.beyond(forms, 1, gates.low - 2 * _DUST),
            wires.beyond(forms, -1, gates.high + 2 * _DUST),
        )
        outside = wires.beyond(forms, 1, gates.high), wires.beyond(forms, -1, gates.low)
        wires.true = np.append(wires.true, wires.joined(inside, needed=2))
        wires.false = np.append(wires.false, wires.joined(outside, needed=1))
    sides = [(sign, bounds) for sign, bounds in ((1, rows.high), (-1, rows.low)) if np.isfinite(bounds).any()]
    return wires.finished(sum(len(wires.beyond(rows.forms, sign, bounds)) for sign, bounds in sides))


class _Wires:
    def __init__(self, width: int) -> None:
        self.true, self.false = (
            np.arange(width),
            width + np.arange(width),
        )  # per column of the rows: its nodes
        self._count = 2 * width
        self._parts: list[tuple[Ints, Ints, Floats, Floats]] = [
            (self.true[:0], self.true[:0], np.zeros(0), np.zeros(0))
        ]

    def beyond(self, forms: Forms, sign: int, bounds: Floats) -> Ints:
        """A node for each form: it is surely above the bound or, for a negative sign, below it."""
        matrix = forms.matrix
        row, factors = np.repeat(np.arange(len(forms)), np.diff(matrix.indptr)), sign * matrix.data
        least = sign * forms.offset + np.bincount(row, np.minimum(factors, 0), len(forms))
        slack = sign * bounds - least + _DUST
        matters = ((slack >= 0) & (slack < np.bincount(row, np.abs(factors), len(forms))))[row] & (
            factors != 0
        )
        sources = np.where(factors > 0, self.true[matrix.indices], self.false[matrix.indices])
        return self._add(sources[matters], row[matters], np.abs(factors[matters]), slack)

    def joined(self, pair: tuple[Ints, Ints], needed: int) -> Ints:
        count = len(pair[0])
        targets = np.tile(np.arange(count), 2)
        return self._add(np.concatenate(pair), targets, np.ones(2 * count), np.full(count, needed - 0.5))

    def _add(self, sources: Ints, targets: Ints, weights: Floats, slack: Floats) -> Ints:
        self._parts.append((sources, targets + self._count, weights, slack))
        self._count += len(slack)
        return np.arange(self._count - len(slack), self._count)

    def finished(self, faults: int) -> Wiring:
        sources, targets, weights, slack = (np.concatenate(part) for part in zip(*self._parts, strict=True))
        return Wiring(sources, targets, weights, slack, faults)


class Circuit:
    """The decisions at the `settled` places are never shown."""

    def __init__(self, width: int, wirings: Sequence[Wiring], settled: Sequence[int]) -> None:
        self.width = width
        shown = 2 * width
        self.is_open = np.tile(~np.isin(np.arange(width), settled), 2)
        starts = np.cumsum([0, *(len(wiring.slack) for wiring in wirings)])
        self.slack = np.concatenate([np.full(shown, np.inf), *(wiring.slack for wiring in wirings)])
        self.faults = [
            np.arange(stop - w.faults, stop) for w, stop in zip(wirings, shown + starts[1:], strict=True)
        ]
        self.owner = np.full(len(self.slack), -1)  # per node: the rule that it says is broken
        sources, targets, weights = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)], [np.zeros(0)]
        for i, wiring in enumerate(wirings):
            self.owner[self.faults[i]] = i
            sources.append(wiring.sources + starts[i] * (wiring.sources >= shown))
            targets.append(wiring.targets + starts[i])
            weights.append(wiring.weights)
        edges = np.concatenate(weights), (np.concatenate(sources), np.concatenate(targets))
        self.outputs = csr_array(edges, shape=(len(self.slack),) * 2)
        self.inputs = self.outputs.T.tocsr()
        self.capacity = self.inputs.sum(1)
        self._blank = Draft(self, -self.slack, np.zeros(len(self.slack), bool), np.zeros(len(wirings)))
        self._blank.fire(np.flatnonzero((self.slack < 0) & (self.owner < 0)))
        self._blank.measure(np.flatnonzero(self.slack < 0))

    def draft(self, shown: Ints | None = None) -> "Draft":
        draft = self._blank.copy()
        if shown is not None:
            draft.fire(shown)
        return draft

    def edges(self, nodes: Ints) -> tuple[Ints, Ints, Floats]:
        """For each edge out of the nodes: its node's position among them, its target and its weight."""
        first = self.outputs.indptr[nodes]
        counts = self.outputs.indptr[nodes + 1] - first
        which = np.repeat(np.arange(len(nodes)), counts)
        places = np.arange(len(which)) + (first - np.cumsum(counts) + counts)[which]
        return which, self.outputs.indices[places], self.outputs.data[places]


@dataclass(frozen=True, eq=False)
class Draft:
    """A circuit's state for the decisions shown so far."""

    circuit: Circuit
    surplus: Floats  # per node: its inputs less its slack
    fired: Mask
    overshoots: Floats  # per rule: by how much it is surely missed

    def copy(self) -> "Draft":
        return Draft(self.circuit, self.surplus.copy(), self.fired.copy(), self.overshoots.copy())

    @property
    def shown(self) -> Ints:
        return np.flatnonzero(self.fired[: 2 * self.circuit.width])

    def admits(self, nodes: Ints) -> Mask:
        """The decisions among the nodes are open, and have not been shown the other way."""
        width = self.circuit.width
        opposite = (nodes + width) % (2 * width)
        return (nodes >= 2 * width) | (~self.fired[opposite] & self.circuit.is_open[opposite])

    def propagate(self, faults: Ints, margins: Floats) -> None:
        """Show the opposite of each decision that would take one of these nodes beyond its margin."""
        inputs, width = self.circuit.inputs[faults].tocoo(), self.circuit.width
        row, source = inputs.coords
        is_fatal = (source < 2 * width) & (inputs.data + (self.surplus[faults] - margins)[row] > 0)
        fatal = np.unique(source[is_fatal & ~self.fired[source]])
        self.fire((fatal[~np.isin(fatal, (fatal + width) % (2 * width))] + width) % (2 * width))

    def fire(self, nodes: Ints) -> None:
        while len(nodes := nodes[~self.fired[nodes]]):
            self.fired[nodes] = True
            _, targets, weights = self.circuit.edges(nodes)
            np.add.at(self.surplus, targets, weights)
            targets = targets[self.surplus[targets] > 0]
            self.measure(targets)
            nodes = np.unique(targets[self.circuit.owner[targets] < 0])

    def measure(self, nodes: Ints) -> None:
        faults = nodes[self.circuit.owner[nodes] >= 0]
        np.maximum.at(self.overshoots, self.circuit.owner[faults], self.surplus[faults])
