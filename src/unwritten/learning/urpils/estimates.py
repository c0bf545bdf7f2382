"""L(D | M), and the two estimates that it rests on. Numbers of assignments are kept as logarithms."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from unwritten.ground.rows import Floats, Mask
from unwritten.learning.codes import log_binomial, universal

# The paper enumerates components of "less than five variables".
_ENUMERATED = 4
# Above this many bits, rounding a number up is lost in a float's precision.
_WHOLE_BITS = 40


def error_bits(unsatisfied: Floats, width: int) -> Floats:
    """For each example, the bits that say which decisions differ from the nearest valid assignment."""
    # Past half, the binomial shrinks again: a model broken everywhere would describe any data for free.
    errors, which = np.unique(np.minimum(flips(unsatisfied, width), (width + 1) // 2), return_inverse=True)
    return np.array([universal(1 + int(e)) + log_binomial(width, int(e)) for e in errors])[which]


def flips(unsatisfied: Floats, width: int) -> Floats:
    """The coupon collector: how many different variables are hit if each unsatisfied clause draws one."""
    expected: Floats = np.rint(width - width * (1 - 1 / width) ** unsatisfied)
    return expected


def node_bits(degrees: Floats) -> Floats:
    """Each node's share of the lower bound on independent sets by Sah et al. (2019)."""
    return np.log2(degrees + 2) / (degrees + 1)


def constraint_graph(excludes: Mask, implies: Mask) -> Mask:
    """Decisions that share a clause. One that excludes itself is false in any case, and has no edges."""
    free = ~excludes.diagonal()
    graph: Mask = (excludes | implies | implies.T) & free & free[:, None]
    return graph


def pairwise_assignments(excludes: Mask, implies: Mask) -> float:
    """log |F_M| under clauses of one or two decisions: exact for small components, a bound for the rest."""
    graph = constraint_graph(excludes, implies)
    degrees = np.count_nonzero(graph, axis=1)
    bits = np.where(excludes.diagonal(), 0, node_bits(degrees.astype(float)))
    sparse = np.flatnonzero((degrees > 0) & (degrees < _ENUMERATED))
    if len(sparse):
        among = graph[np.ix_(sparse, sparse)]
        _, component = connected_components(csr_array(among), directed=False)
        leads_out = np.bincount(component, weights=degrees[sparse] - among.sum(axis=1)) > 0
        for small in np.flatnonzero((np.bincount(component) <= _ENUMERATED) & ~leads_out):
            nodes = sparse[component == small]
            block = np.ix_(nodes, nodes)
            bits[nodes] = _enumerated(excludes[block].tobytes(), implies[block].tobytes()) / len(nodes)
    return float(bits.sum())


@cache
def _enumerated(excludes: bytes, implies: bytes) -> float:
    size = math.isqrt(len(excludes))
    never, always = (np.frombuffer(clauses, bool).reshape(size, size) for clauses in (excludes, implies))
    true = (np.arange(2**size)[:, None] >> np.arange(size)) % 2 == 1  # (assignments, decisions)
    broken = true[:, :, None] & np.where(true[:, None, :], never, always)
    return math.log2(np.count_nonzero(~broken.any(axis=(1, 2))))


@lru_cache(maxsize=4096)
def count_assignments(size: int, low: int, high: int) -> float:
    """log of the ways to make between `low` and `high` of `size` decisions true; 0 if there are none."""
    ways = [log_binomial(size, true) for true in range(max(low, 0), min(high, size) + 1)]
    return float(np.logaddexp2.reduce(ways)) if ways else 0.0


def combined_assignments(pairwise: float | None, counts: Sequence[float]) -> float:
    """The paper's rule for several counts: their mean, divided by the number of constraints, rounded up.

    The pairwise constraints, if any, count as one more constraint, and cap each count's own number.
    """
    cap = math.inf if pairwise is None else pairwise
    mean = float(np.logaddexp2.reduce(np.minimum(counts, cap))) - math.log2(len(counts))
    bits = mean - math.log2(len(counts) + (pairwise is not None))
    return bits if bits > _WHOLE_BITS else math.log2(math.ceil(2**bits * (1 - 1e-12)))
