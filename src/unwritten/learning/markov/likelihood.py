"""Pseudo-likelihood (Besag 1975): how well each atom is predicted from all the others.

Flipping an atom changes the cost by `changes @ weights`, so its observed value has those log-odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack
from scipy.special import expit, log_expit

from unwritten.data.examples import Example
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats
from unwritten.ground.stack import Stack
from unwritten.learning.markov.features import Feature
from unwritten.rules.syntax import Rule

# Of a normal prior on each weight. It keeps the weight of a rule that is never broken finite.
PRIOR_DEVIATION = 5.0
_PRECISION = PRIOR_DEVIATION**-2
_STEPS = 100  # of Newton's method, which usually needs ten


class Worlds:
    """The examples' atoms. Those that are unknown, or that hard rules leave no choice, say nothing."""

    def __init__(self, examples: Sequence[Example], hard: Sequence[Rule]) -> None:
        alike: dict[object, list[Example]] = {}
        for example in examples:
            alike.setdefault((example.instance, example.values.tobytes()), []).append(example)
        self.stack = Stack([some[0].instance for some in alike.values()])
        self.values = np.concatenate([some[0].values for some in alike.values()]).astype(float)
        self.is_free = ~np.isnan(self.values)
        for rule in hard:
            self.is_free &= self._changes(rule) <= 0
        repeats = np.repeat([len(some) for some in alike.values()], self.stack.widths)
        self.counts = repeats[self.is_free].astype(float)  # per free atom: how often it was seen

    def changes(self, rules: Sequence[Rule]) -> csr_array:
        """(rules, free atoms): by how much the rule's amount grows if the atom is flipped."""
        rows = [csr_array(self._changes(rule)[None, self.is_free]) for rule in rules]
        return vstack([csr_array((0, len(self.counts))), *rows], "csr")

    def _changes(self, rule: Rule) -> Floats:
        return Feature(ground(rule, self.stack), rule.force).changes(self.values)


@dataclass(frozen=True, eq=False)
class Fit:
    """The weights of the highest `score`: the log pseudo-likelihood and the log prior, in nats."""

    changes: csr_array
    counts: Floats
    weights: Floats
    score: float

    def without(self, rule: int) -> "Fit":
        kept = np.arange(len(self.weights)) != rule
        return fit(self.changes[kept], self.counts, self.weights[kept])

    def extended(self, changes: csr_array) -> "Fit":
        weights = np.append(self.weights, np.zeros(changes.shape[0]))
        return fit(vstack([self.changes, changes], "csr"), self.counts, weights)

    def promise(self, candidates: csr_array) -> Floats:
        """Per candidate: about what adding it would gain (a score test), with the sign of its weight."""
        surprise, curvature = _slopes(self.changes, self.counts, self.weights)
        slope, bent = candidates @ surprise, csr_array(candidates * curvature)
        shared = (self.changes @ bent.T).toarray()
        explained = (shared * np.linalg.solve(_hessian(self.changes, curvature), shared)).sum(0)
        gains: Floats = slope * abs(slope) / (2 * ((bent * candidates).sum(1) + _PRECISION - explained))
        return gains


def fit(changes: csr_array, counts: Floats, start: Floats | None = None) -> Fit:
    """Newton's method, with its step halved until it helps. The score is concave."""

    def at(weights: Floats) -> Fit:
        score = counts @ log_expit(changes.T @ weights) - _PRECISION * weights @ weights / 2
        return Fit(changes, counts, weights, float(score))

    best = at(np.zeros(changes.shape[0]) if start is None else start)
    for _ in range(_STEPS):
        surprise, curvature = _slopes(changes, counts, best.weights)
        slope = changes @ surprise - _PRECISION * best.weights
        step = np.linalg.solve(_hessian(changes, curvature), slope)
        if slope @ step < 1e-8:
            break
        while (better := at(best.weights + step)).score < best.score:
            step /= 2
        best = better
    return best


def _slopes(changes: csr_array, counts: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Per atom: the score's first and negated second derivative by the atom's log-odds."""
    flipped = expit(-(changes.T @ weights))
    return counts * flipped, counts * flipped * (1 - flipped)


def _hessian(changes: csr_array, curvature: Floats) -> Floats:
    matrix: Floats = (csr_array(changes * curvature) @ changes.T).toarray()
    return matrix + _PRECISION * np.eye(len(matrix))
