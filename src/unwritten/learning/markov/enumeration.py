"""Exact marginals, by summing over every world of each part of a network."""

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.markov.network import Network, membership

_VALUES = 500_000  # in one array: small enough for the processor's cache to help


def enumerated(network: Network) -> Floats:
    """Per atom. All parts run through their worlds side by side, so they should be of one size."""
    of_atom, of_case = network.parts
    sizes = np.bincount(of_atom)
    bit = np.empty(network.width, np.int64)  # each atom's place in its part
    bit[np.argsort(of_atom, kind="stable")] = np.arange(network.width) - np.repeat(
        sizes.cumsum() - sizes, sizes
    )
    parts = membership(of_case, len(sizes))
    costs, breaks = parts * network.prices, parts * network.is_hard
    # The sums are of exp(lowest - cost), with `lowest` the part's lowest cost so far.
    lowest, total, true = np.full(len(sizes), np.finfo(float).max), np.zeros(len(sizes)), np.zeros(len(bit))
    count, step = 2 ** int(sizes.max()), max(1, _VALUES // (network.width + len(of_case)))
    for start in range(0, count, step):
        worlds = ((np.arange(start, min(start + step, count)) >> bit[:, None]) & 1).astype(float)
        amounts = network.amounts(worlds)
        cost = np.where(breaks @ amounts > 0, np.inf, costs @ amounts)
        before, lowest = lowest, np.minimum(lowest, cost.min(1))
        shrink, odds = np.exp(lowest - before), np.exp(lowest[:, None] - cost)
        total = total * shrink + odds.sum(1)
        true = true * shrink[of_atom] + (odds[of_atom] * worlds).sum(1)
    marginals: Floats = true / total[of_atom]
    return marginals
