"""How likely each candidate is to be a rule, given answers that may be wrong.

This is noisy group testing: "not valid" says that at least one of the candidates broken is a rule, and
"valid" that none is. The second only lowers odds. The first is explained by a beam of the likeliest sets of
rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import entr, expit, logit, softmax

from unwritten.ground.rows import Floats, Ints, Mask

# The share of answers about solutions that is taken to be wrong.
ERROR = 0.04
# People err less about a rule in words, or an example of their own.
STATED_ERROR = 0.001
# A candidate this likely is written as a rule.
SURE = 0.9
# A question is not worth asking if its answer is known to within this chance.
SETTLED = 0.008
# The sets of rules that are followed. Each refusal may add one of its likeliest suspects: at least so many
# are tried, and more where few refusals are open.
_BEAM, _BRANCHES, _ALL_BRANCHES = 300, 40, 600


@dataclass(frozen=True, eq=False)
class Observation:
    """Something that breaks these candidates was called valid, or not."""

    broken: Ints
    valid: bool
    error: float = ERROR


class Belief:
    """A prior of 1 is a given rule, and 0 a refused one. No answer moves those."""

    def __init__(self, priors: Floats, observations: Sequence[Observation]) -> None:
        odds = logit(priors)
        for seen in observations:
            if seen.valid:
                odds[seen.broken] += logit(seen.error)
        chances = np.minimum(expit(odds), 1 - 1e-9)
        self._refusals = [seen for seen in observations if not seen.valid]
        self._search(chances)

    def _search(self, chances: Floats) -> None:
        covers = np.zeros((len(chances), len(self._refusals)), bool)
        for j, seen in enumerate(self._refusals):
            covers[seen.broken, j] = True
        errors = np.array([seen.error for seen in self._refusals])
        costs = np.log(np.maximum(errors, (covers * chances[:, None]).max(0, initial=0)))
        promise = np.log(chances + 1e-300) - covers @ costs
        most = max(_BRANCHES, _ALL_BRANCHES // max(int((costs < np.log(SURE)).sum()), 1))
        possible = (seen.broken[chances[seen.broken] > 0] for seen in self._refusals)
        branches = [
            some[np.argsort(-promise[some], kind="stable")[: most if cost < np.log(SURE) else _BRANCHES]]
            for some, cost in zip(possible, costs, strict=True)
        ]
        self._suspects: Ints = np.unique(np.concatenate([np.zeros(0, np.int64), *branches]))
        beam = _Beam(covers[self._suspects], costs)
        # Per refusal: the chance of each candidate outside its branches, and of a mistake, given no branch.
        leftovers = []
        for j in np.argsort([len(seen.broken) for seen in self._refusals], kind="stable").tolist():
            broken = self._refusals[j].broken
            none = np.prod(1 - chances[broken])
            scale = (1 - none) / max(chances[broken].sum(), 1e-300)
            rest = np.setdiff1d(broken, branches[j], assume_unique=True)
            otherwise = errors[j] * none + scale * chances[rest].sum()
            beam.explain(
                j, np.searchsorted(self._suspects, branches[j]), scale * chances[branches[j]], otherwise
            )
            leftovers.append((j, rest, scale * chances[rest] / otherwise, errors[j] * none / otherwise))
        self._members, self._weights = beam.members, softmax(beam.weights)
        self._free = chances.copy()  # the chance of being a rule without being needed as an explanation
        self._unexplained = self._weights @ ~beam.covered
        for j, rest, shares, mistake in leftovers:
            self._free[rest] += (1 - self._free[rest]) * self._unexplained[j] * shares
            self._unexplained[j] *= mistake

    @cached_property
    def blame(self) -> Floats:
        """Per candidate: the chance that it is why something was called invalid."""
        blame = np.zeros(len(self._free))
        blame[self._suspects] = self._weights @ self._members
        return blame

    @cached_property
    def chances(self) -> Floats:
        return np.minimum(self.blame + (1 - self.blame) * self._free, 1 - 1e-9)

    @cached_property
    def doubts(self) -> Floats:
        return np.minimum(self.chances, 1 - self.chances)

    @cached_property
    def likeliest(self) -> Mask:
        """The best guess at the rules. Of candidates that no answer tells apart, it has one."""
        chosen = self._free > 0.5
        chosen[self._suspects[self._members[self._weights.argmax()]]] = True
        return chosen

    def is_unexplained(self, refusal: Observation) -> bool:
        """It is more likely a mistake, or a rule that is no candidate, than the work of a candidate."""
        return bool(self._unexplained[self._refusals.index(refusal)] > 0.5)

    def refusal(self, broken: Mask) -> float:
        """The chance that something which breaks these candidates is not valid."""
        clear = ~self._members[:, broken[self._suspects]].any(1)
        return float(1 - self._weights[clear].sum() * np.prod(1 - self._free[broken]))


def information(chance: float) -> float:
    """Bits that an answer gives, when the true one is "no" with this chance. 0 if that is all but known."""
    if min(chance, 1 - chance) < SETTLED:
        return 0.0
    heard = chance + ERROR * (1 - 2 * chance)
    return float((entr(heard) + entr(1 - heard) - entr(ERROR) - entr(1 - ERROR)) / np.log(2))


class _Beam:
    """Sets of suspects, with their log weights and the refusals that each set explains."""

    def __init__(self, covers: Mask, costs: Floats) -> None:
        self._covers, self._costs = covers, costs.copy()
        self._tags = np.random.default_rng(0).integers(2**62, size=len(covers))
        self.members = np.zeros((1, len(covers)), bool)
        self.covered = np.zeros((1, covers.shape[1]), bool)
        self.weights = np.zeros(1)

    def explain(self, refusal: int, suspects: Ints, chances: Floats, otherwise: float) -> None:
        """Each set that does not yet explain the refusal gains one of its suspects, or none."""
        self._costs[refusal] = 0
        lacking = ~self.covered[:, refusal]
        grown, added = np.repeat(np.flatnonzero(lacking), len(suspects)), np.tile(suspects, lacking.sum())
        gains = np.tile(np.log(chances + 1e-300), lacking.sum())
        weights = np.concatenate([self.weights + lacking * np.log(otherwise), self.weights[grown] + gains])
        covered = np.concatenate([self.covered, self.covered[grown] | self._covers[added]])
        tags = self.members @ self._tags  # the sum wraps around, which is fine for telling sets apart
        tags = np.concatenate([tags, tags[grown] + self._tags[added]])
        order = np.argsort(-(weights + ~covered @ self._costs), kind="stable")
        kept = order[np.sort(np.unique(tags[order], return_index=True)[1])[:_BEAM]]
        before = len(self.weights)
        self.members = self.members[np.concatenate([np.arange(before), grown])[kept]]
        self.members[kept >= before, added[kept[kept >= before] - before]] = True
        self.weights, self.covered = weights[kept], covered[kept]
