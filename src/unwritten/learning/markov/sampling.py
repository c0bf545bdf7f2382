"""Estimated marginals, by Gibbs sampling of many chains side by side.

A move flips one atom, or two that share a case. Hard rules would cut the chains off from most worlds, so a
chain may break them at a penalty, and only the worlds that break none are counted. Among those, the penalty
changes no probability.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack
from scipy.special import expit

from unwritten.findings import Effort
from unwritten.ground.rows import Floats, Ints
from unwritten.learning.markov.network import Network, membership

_CHAINS = 16  # from each start
_SWEEPS = (40, 1200)  # the fewest and the most
_WORK = 4e8  # values computed in all: some ten seconds
_CALL = 3000  # the values that could be computed in the time that it takes to evaluate a feature at all
_BURN_IN = 0.25  # the share of the sweeps that are not counted
_ALL_PAIRS = 8  # atoms in a case; in a larger one, each is paired with two others
_STRONG = 3.0  # a weight at which a preference, like a hard rule, keeps single atoms from flipping
_VALID = (0.5, 0.8)  # the share of chains that the penalty is tuned to keep within the hard rules


@dataclass(frozen=True, eq=False)
class _Round:
    """Moves that share no case, so that each can be taken or not regardless of the others."""

    network: Network  # the cases that they touch
    atoms: Ints
    move: Ints  # per atom
    cases: csr_array  # (moves, cases)
    part: Ints  # per case


def sampled(network: Network, starts: Floats, effort: Effort) -> tuple[Floats, Floats]:
    """Each atom's marginal and its standard error. `starts`, (atoms, several), keep the hard rules."""
    random = np.random.default_rng(effort.seed)
    rounds = list(_rounds(network, _moves(network, random)))
    worlds = np.repeat(starts, _CHAINS, 1)
    per_sweep = sum(2 * len(r.part) * worlds.shape[1] + _CALL * len(r.network.features) for r in rounds)
    sweeps = int(np.clip(_WORK / max(per_sweep, 1), *_SWEEPS))
    of_atom, of_case = network.parts
    hard = network.only(network.is_hard)
    breaks = membership(of_case[network.is_hard], of_atom.max() + 1)
    # Per part. It starts above what any flip can gain, and falls for as long as most chains stay valid.
    penalty = np.full(breaks.shape[0], 10 + (network.reach.T @ abs(network.prices)).max())
    last_valid, true, seen = worlds.copy(), np.zeros_like(worlds), np.zeros_like(worlds)
    for sweep in range(sweeps):
        if effort.expired:
            break
        for one in rounds:
            _step(one, worlds, penalty, random)
        valid = breaks @ hard.amounts(worlds) == 0  # (parts, chains)
        if sweep >= _BURN_IN * sweeps:
            true += worlds * valid[of_atom]
            seen += valid[of_atom]
        else:
            share = valid.mean(1)
            penalty *= np.select([share < _VALID[0], share > _VALID[1]], [1.3, 0.85], 1)
            penalty = penalty.clip(1)
            np.copyto(last_valid, worlds, where=valid[of_atom])
            np.copyto(worlds, last_valid, where=(share < _VALID[0])[of_atom, None])
        effort.progress("Sampling", sweep / sweeps)
    # Each chain's state after the burn-in counts once, so that there is an answer however soon time runs out.
    true, seen = ((x.reshape(len(x), -1, _CHAINS)).sum(2) for x in (true + last_valid, seen + 1))
    return true.sum(1) / seen.sum(1), (true / seen).std(1, ddof=1) / np.sqrt(true.shape[1])


def _step(one: _Round, worlds: Floats, penalty: Floats, random: np.random.Generator) -> None:
    network, kept = one.network, worlds[one.atoms]
    before = network.amounts(worlds)
    worlds[one.atoms] = 1 - kept
    prices = np.where(network.is_hard, penalty[one.part], network.prices)
    growth = one.cases @ (prices[:, None] * (network.amounts(worlds) - before))
    taken = random.random(growth.shape) < expit(-growth)
    worlds[one.atoms] = np.where(taken[one.move], 1 - kept, kept)


def _moves(network: Network, random: np.random.Generator) -> csr_array:
    """(moves, atoms)."""
    binding = network.reach[network.is_hard | (abs(network.prices) >= _STRONG)]
    pairs: set[tuple[int, ...]] = set()
    for atoms in np.split(binding.indices, binding.indptr[1:-1]):
        if len(atoms) <= _ALL_PAIRS:
            pairs.update(combinations(sorted(atoms.tolist()), 2))
        else:
            ring = random.permutation(atoms)
            pairs.update(map(tuple, np.sort([ring, np.roll(ring, 1)], 0).T.tolist()))
    chosen = random.permutation(np.array(sorted(pairs), np.int64).reshape(-1, 2))[
        : _ALL_PAIRS * network.width
    ]
    ends = np.arange(len(chosen) + 1) * 2
    doubles = csr_array((np.ones(chosen.size), chosen.ravel(), ends), (len(chosen), network.width))
    return vstack([eye_array(network.width), doubles], "csr")


def _rounds(network: Network, moves: csr_array) -> Iterator[_Round]:
    """A greedy colouring of the moves."""
    touched = (moves @ network.reach.T).sign().tocsr()
    used = [0] * touched.shape[1]  # per case, a bit for each colour
    colours = np.empty(moves.shape[0], np.int64)
    for move, cases in enumerate(np.split(touched.indices, touched.indptr[1:-1])):
        taken = 0
        for case in cases.tolist():
            taken |= used[case]
        colours[move] = colour = next(c for c in count() if not taken >> c & 1)
        for case in cases.tolist():
            used[case] |= 1 << colour
    for colour in range(colours.max() + 1):
        move, atoms = moves[colours == colour].tocoo().coords
        cases = touched[colours == colour]
        which = cases.sum(0) > 0
        yield _Round(network.only(which), atoms, move, cases[:, which], network.parts[1][which])
