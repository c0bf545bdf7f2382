"""The ground Markov network over the atoms that evidence leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import block_array, csr_array, vstack
from scipy.sparse.csgraph import connected_components

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.markov.features import Feature
from unwritten.rules.syntax import Force


@dataclass(frozen=True, eq=False)
class Network:
    """Its cases are those of each feature in turn. A hard rule's weight plays no part."""

    width: int
    features: Sequence[Feature]
    weights: Sequence[float]

    @cached_property
    def reach(self) -> csr_array:
        """(cases, atoms): 1 where the case may depend on the atom."""
        return vstack([csr_array((0, self.width)), *(feature.reach() for feature in self.features)], "csr")

    @cached_property
    def is_hard(self) -> Mask:
        """Per case."""
        return self._per_case([feature.force is Force.MUST for feature in self.features]) > 0

    @cached_property
    def prices(self) -> Floats:
        """Per case: the cost of one unit of its amount; 0 for a hard rule."""
        return np.where(self.is_hard, 0, self._per_case(self.weights))

    @cached_property
    def parts(self) -> tuple[Ints, Ints]:
        """Of each atom, and of each case: its connected part. The parts are independent of one another."""
        if not self.reach.nnz:
            return np.arange(self.width), np.zeros(self.reach.shape[0], np.int64)
        graph = block_array([[None, self.reach.T], [self.reach, None]])
        labels = connected_components(graph, directed=False)[1]
        return labels[: self.width], labels[self.width :]

    def amounts(self, worlds: Floats) -> Floats:
        """(atoms, worlds) -> (cases, worlds)."""
        return np.vstack([worlds[:0], *(feature.amounts(worlds) for feature in self.features)])

    def only(self, cases: Mask, atoms: Mask | None = None) -> "Network":
        """Some of the cases, over all atoms, or over `atoms` if they depend on no others."""
        ends = np.cumsum([feature.cases.shape[0] for feature in self.features], dtype=np.int64)
        shares = zip(self.features, self.weights, np.split(cases, ends), strict=False)
        kept = [(feature.only(some, atoms), weight) for feature, weight, some in shares if some.any()]
        width = self.width if atoms is None else int(atoms.sum())
        return Network(width, [feature for feature, _ in kept], [weight for _, weight in kept])

    def about(self, atoms: Mask) -> "Network":
        """The network of some whole parts."""
        return self.only(self.reach @ atoms > 0, atoms)

    def _per_case(self, values: Sequence[float]) -> Floats:
        return np.repeat(np.array(values, float), [feature.cases.shape[0] for feature in self.features])


def membership(labels: Ints, count: int) -> csr_array:
    """(labels, items): the matrix that sums the items with each label."""
    return csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))), (count, len(labels)))
