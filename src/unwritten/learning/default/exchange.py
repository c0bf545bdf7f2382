"""Put one candidate in the place of rules that say the same at greater length."""

from collections.abc import Sequence

import numpy as np

from unwritten.ground.rows import Mask
from unwritten.learning.candidates.candidate import Candidate, Trait
from unwritten.learning.default.changes import Changes, joined
from unwritten.learning.default.effects import Trial, forbids
from unwritten.learning.default.selection import LEEWAY, MARGIN, Selection
from unwritten.learning.default.weighing import Evidence
from unwritten.learning.sample import Sample

# Changes that only one rule forbids, on which stand-ins for it are tried.
_WITNESSES = 60
# A stand-in forbids at least this share of them.
_COVERED = 0.6


def simplify(selection: Selection, candidates: Sequence[Candidate]) -> bool:
    """Make the exchanges that shorten the description. Returns whether there was one."""
    rules = [c for c in selection.accepted if not c.broken.any()]
    witnesses = [_witnesses(rule, selection) for rule in rules]
    counts = np.array([len(some) for some in witnesses])
    if not counts.any():
        return False
    trial = selection.neighbourhood.trial(joined(witnesses))
    owner = np.repeat(np.arange(len(rules)), counts)
    offers = []
    hopeful = [
        c
        for c in candidates
        if not (c in selection.accepted or c.broken.any() or Trait.TENTATIVE in c.traits)
        and selection.last_seen.get(c, Evidence(0)).bits <= 1  # or it would forbid more, without proof
    ]
    for candidate, forbidden in selection.pool.map(_forbidden, hopeful, trial).items():
        hit = np.bincount(owner, forbidden, len(rules))
        covered = [rule for rule, h, n in zip(rules, hit, counts, strict=True) if h >= _COVERED * n > 0]
        saving = sum(rule.price + MARGIN for rule in covered) - candidate.price - MARGIN
        if saving > 0 or (
            saving > -LEEWAY and (hit[hit >= _COVERED * counts] < counts[hit >= _COVERED * counts]).any()
        ):
            offers.append((saving, candidate, covered))
    changed = False
    for _, candidate, covered in sorted(offers, key=lambda offer: -offer[0]):
        if not selection.effort.expired and all(rule in selection.accepted for rule in covered):
            changed |= selection.exchange(candidate, covered)
    return changed


def _forbidden(candidate: Candidate, trial: Trial, sample: Sample) -> Mask:
    return forbids(candidate.tight, trial)


def _witnesses(rule: Candidate, selection: Selection) -> Changes:
    others = selection.alternatives(without=rule)
    own = np.flatnonzero(forbids(rule.tight, others.trial))
    return others.changes.take(own[np.linspace(0, len(own) - 1, min(len(own), _WITNESSES)).astype(int)])
