"""A few decisions that break one candidate, and as few likely ones besides as a greedy search can manage."""

import numpy as np

from unwritten.asking.dimensions.catalogue import Catalogue
from unwritten.asking.dimensions.circuit import Draft
from unwritten.ground.rows import Floats, Ints

# The risk of breaking a candidate that is 99% sure.
_FORBIDDEN = -np.log(0.01)
# Ways to go on that are compared at each step.
_OPTIONS = 48
# The most steps for one threshold. Each shows a decision, or a batch of them where very many are needed.
_STEPS = 48
_BATCH_FROM = 24


class Witnesses:
    def __init__(self, catalogue: Catalogue, chances: Floats, rng: np.random.Generator) -> None:
        self.circuit, self.ladder, self.margins = catalogue.circuit, catalogue.ladder, catalogue.margins
        self.rng = rng
        self._risks = -np.log1p(-chances)
        self._totals = np.concatenate([[0], np.cumsum(self._risks)])
        self._stride = 2 * self.margins.max(initial=0) + 2
        self._keys = self.ladder * self._stride + self.margins
        self._aim = -1

    def breaking(self, candidate: int, most: int) -> Draft | None:
        """A draft of at most `most` decisions, at a random place. None if it breaks another sure rule."""
        circuit, self._aim = self.circuit, candidate
        faults = circuit.faults[self.ladder[candidate]]
        faults = faults[circuit.capacity[faults] > circuit.slack[faults] + self.margins[candidate]]
        if not len(faults):
            return None
        draft = circuit.draft()
        return draft if self._reach(draft, self.rng.choice(faults), self.margins[candidate], most) else None

    def _reach(self, draft: Draft, node: int, margin: float, most: int) -> bool:
        inputs = self.circuit.inputs
        span = slice(inputs.indptr[node], inputs.indptr[node + 1])
        order = self.rng.permutation(span.stop - span.start)
        sources, weights = inputs.indices[span][order], inputs.data[span][order]
        for _ in range(_STEPS):
            if (lacking := margin - draft.surplus[node]) < 0:
                return True
            usable = ~draft.fired[sources] & draft.admits(sources)
            usable &= (sources < 2 * draft.circuit.width) | (draft.circuit.capacity[sources] > 0)
            sources, weights = sources[usable], weights[usable]
            if weights.sum() <= lacking or (steps := int(lacking / weights.max())) + len(draft.shown) >= most:
                return False
            batch = max(1, (steps - _BATCH_FROM // 2) // 2) if steps > _BATCH_FROM else 1
            options = sources[: _OPTIONS + batch]
            risks = self._added_risk(draft, options)
            # Early on, the heavier inputs get there with fewer decisions.
            scores = (risks + 0.01) / np.minimum(weights[: len(options)], lacking + weights.min())
            best = np.argsort(scores + 1e9 * (risks > _FORBIDDEN), kind="stable")[:batch]
            best = best[risks[best] <= _FORBIDDEN]
            if not self._show(draft, options[best], most):
                return False
            kept = np.concatenate(
                [np.arange(len(options), len(sources)), np.flatnonzero(risks <= _FORBIDDEN)]
            )
            sources, weights = sources[kept], weights[kept]
            if len(kept) == 0:
                break
        return bool(draft.surplus[node] > margin)

    def _show(self, draft: Draft, nodes: Ints, most: int) -> bool:
        is_decision = nodes < 2 * self.circuit.width
        draft.fire(nodes[is_decision])
        return all(self._reach(draft, node, 0, most) for node in nodes[~is_decision].tolist())

    def _added_risk(self, draft: Draft, options: Ints) -> Floats:
        """Per option: minus the log of the chance that none of the candidates it newly breaks is a rule."""
        which, targets, weights = self.circuit.edges(options)
        surplus, ladder = draft.surplus[targets] + weights, self.circuit.owner[targets]
        worse = (ladder >= 0) & (surplus > draft.overshoots[ladder])
        which, surplus, ladder = which[worse], surplus[worse], ladder[worse]
        first, stop = (
            np.searchsorted(self._keys, ladder * self._stride + np.minimum(amount, self._stride - 1))
            for amount in (draft.overshoots[ladder], surplus)
        )
        risks = self._totals[stop] - self._totals[first]
        risks -= self._risks[self._aim] * ((first <= self._aim) & (self._aim < stop))
        return np.bincount(which, risks, len(options)).astype(float)
