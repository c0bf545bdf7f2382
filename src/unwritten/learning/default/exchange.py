"""Put one candidate in the place of rules that say the same at greater length."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.candidates.candidate import Candidate, Trait
from unwritten.learning.default.effects import effects
from unwritten.learning.default.selection import MARGIN, Selection

# Changes that only one rule forbids, on which stand-ins for it are tried.
_WITNESSES = 60
# A stand-in forbids at least this share of them.
_COVERED = 0.9


def simplify(selection: Selection, candidates: Sequence[Candidate]) -> bool:
    """Make the exchanges that shorten the description. Returns whether there was one."""
    rules = [c for c in selection.accepted if not c.broken.any()]
    values = selection.sample.studied_values
    witnesses = [_witnesses(rule, selection) for rule in rules]
    if not any(len(layer) for _, layer in witnesses):
        return False
    delta, layer = hstack([d for d, _ in witnesses], "csr"), np.concatenate([layer for _, layer in witnesses])
    counts = np.array([len(layer) for _, layer in witnesses])
    owner = np.repeat(np.arange(len(rules)), counts)
    offers = []
    for candidate in candidates:
        if selection.effort.expired:
            return False
        if candidate in selection.accepted or candidate.broken.any() or Trait.TENTATIVE in candidate.traits:
            continue
        hit = np.bincount(owner, _forbids(candidate, values, delta, layer), len(rules))
        covered = [rule for rule, h, n in zip(rules, hit, counts, strict=True) if h >= _COVERED * n > 0]
        saving = sum(rule.price + MARGIN for rule in covered) - candidate.price - MARGIN
        if saving > 0:
            offers.append((saving, candidate, covered))
    changed = False
    for _, candidate, covered in sorted(offers, key=lambda offer: -offer[0]):
        if not selection.effort.expired and all(rule in selection.accepted for rule in covered):
            changed |= selection.exchange(candidate, covered)
    return changed


def _forbids(candidate: Candidate, values: Floats, delta: csr_array, layer: Ints) -> Mask:
    forbidden = np.zeros(len(layer), bool)
    for rows in candidate.tight:
        found = effects(rows, values, delta, layer)
        forbidden[found.change[found.worsens > 0]] = True
    return forbidden


def _witnesses(rule: Candidate, selection: Selection) -> tuple[csr_array, Ints]:
    others = selection.alternatives(without=rule)
    own = np.flatnonzero(_forbids(rule, selection.sample.studied_values, others.delta, others.layer))
    own = own[np.unique(np.linspace(0, len(own) - 1, min(len(own), _WITNESSES)).astype(int))]
    return others.delta[:, own], others.layer[own]
