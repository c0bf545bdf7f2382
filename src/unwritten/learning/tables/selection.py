"""Local search for the set of rules with the shortest description. It may be stopped at any time."""

import heapq
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from unwritten.findings import Effort
from unwritten.learning.tables.evidence import Constraint, Evidence

# The first pass shuns exceptions, or one sweeping rule that is mostly right would hide several exact ones.
_CAUTION_BITS = 3
_SLIGHT = 0.01  # bits


class Family(Protocol):
    """One form of rule, and how to search for it."""

    def propose(self, rest: Evidence) -> Iterable[Constraint]:
        """Rules that may pay on the rows that are still open."""

    def tune(self, constraint: Constraint, rest: Evidence) -> Constraint:
        """The best rule near this one, which is returned as it is if it is of another form."""

    def admits(self, constraint: Constraint, rest: Evidence) -> bool:
        """False for a rule of this form that is not to be believed, whatever it saves."""


@dataclass(frozen=True)
class Selection:
    families: Sequence[Family]
    effort: Effort

    def search(self, evidence: Evidence, start: Sequence[Constraint], kicks: int) -> list[Constraint]:
        """Descend; then drop some rules at random and descend again, until `kicks` tries in a row fail."""
        best = self.descend(replace(evidence, exception_bits=_CAUTION_BITS), start)
        best = self.descend(evidence, best)
        random, failures = np.random.default_rng(self.effort.seed), 0
        while best and failures < kicks and not self.effort.expired:
            self.effort.progress("Searching", 0.5 + failures / kicks / 2)
            kept = np.sort(random.permutation(len(best))[random.integers(1, 4) :])
            cautious = replace(evidence, exception_bits=_CAUTION_BITS * random.random())
            trial = [best[at] for at in kept]
            trial = self.polish(evidence, trial + self.additions(cautious.after(trial)))
            failures += 1
            if evidence.length(trial) < evidence.length(best) - _SLIGHT:
                best, failures = self.descend(evidence, trial), 0
        return best

    def descend(self, evidence: Evidence, start: Sequence[Constraint]) -> list[Constraint]:
        best = self.polish(evidence, start)
        while not self.effort.expired and (new := self.additions(evidence.after(best))):
            trial = self.polish(evidence, best + new)
            if evidence.length(trial) > evidence.length(best) - _SLIGHT:
                break
            best = trial
        return best

    def additions(self, rest: Evidence) -> list[Constraint]:
        """Take proposals, lazily and greedily, while they pay."""
        if not rest.accepted[1]:
            return []
        pool = list(dict.fromkeys(c for family in self.families for c in family.propose(rest)))
        queue = [(-rest.profit(constraint), at) for at, constraint in enumerate(pool)]
        heapq.heapify(queue)
        chosen: list[Constraint] = []
        chances = 3  # tuning may make a proposal pay that does not yet
        while queue and chances and not (chosen and self.effort.expired):
            at = heapq.heappop(queue)[1]
            profit = rest.profit(pool[at])
            if queue and profit < -queue[0][0] - _SLIGHT:
                heapq.heappush(queue, (-profit, at))
                continue
            tuned = self.tuned(pool[at], rest)
            if rest.profit(tuned) > 0 and self.admits(tuned, rest):
                chosen.append(tuned)
                rest = rest.after([tuned])
            elif profit <= 0:
                chances -= 1
        return chosen

    def polish(self, evidence: Evidence, constraints: Sequence[Constraint]) -> list[Constraint]:
        """Tune each rule against what the others leave, and drop those that no longer pay."""
        kept = dict(enumerate(constraints))
        masks = {at: constraint.rejects(evidence.values) for at, constraint in kept.items()}
        times = sum(masks.values(), np.zeros(len(evidence.values), int))  # how many rules reject each row
        for at in sorted(kept, key=lambda at: evidence.count(masks[at] & (times == 1))[1]):
            times -= masks[at]
            rest = replace(evidence, open=evidence.open & (times == 0))
            kept[at] = self.tuned(kept[at], rest)
            if rest.profit(kept[at]) > 0:
                times += kept[at].rejects(evidence.values)
            else:
                del kept[at]
        return list(kept.values())

    def tuned(self, constraint: Constraint, rest: Evidence) -> Constraint:
        tuned = constraint
        for family in () if self.effort.expired else self.families:
            tuned = family.tune(tuned, rest)
        return tuned if tuned == constraint or self.admits(tuned, rest) else constraint

    def admits(self, constraint: Constraint, rest: Evidence) -> bool:
        return all(family.admits(constraint, rest) for family in self.families)


def savings(constraints: Sequence[Constraint], evidence: Evidence) -> dict[Constraint, float]:
    """The bits that would be lost without each rule."""
    masks = [constraint.rejects(evidence.values) for constraint in constraints]
    times = sum(masks, np.zeros(len(evidence.values), int))
    return {
        constraint: max(0.0, replace(evidence, open=evidence.open & (times == mask)).saving(constraint))
        for constraint, mask in zip(constraints, masks, strict=True)
    }
