"""Tell a true rule that noise has broken from a preference."""

import numpy as np
from scipy.special import bdtrc

from unwritten.ground.rows import Floats
from unwritten.learning.candidates.candidate import FEWEST_CLEAN, Candidate
from unwritten.learning.default.alternatives import Neighbourhood

# Noise may strike one rule at this many times the odds that random slips would.
_SLACK = 3.0
_UNLIKELY = 0.01
# A rule can be the only one that noise breaks if this share of all violations by some kind of slip are its own.
_ALONE = 0.9
# A rule is broken by noise if this share of the examples that break it break another rule too.
_TOGETHER = 0.8
_SLIP_ENTRIES = 6000


def soft_rules(broken: dict[Candidate, Floats], neighbourhood: Neighbourhood) -> set[Candidate]:
    """Those of the rules that are broken more than noise explains. `broken` has the violations per example.

    Noise strikes at random, so it breaks each true rule about as often as a random slip would.
    """
    soft: set[Candidate] = set()
    if not any(counts.any() for counts in broken.values()):
        return soft
    slips = _slips(list(broken), neighbourhood)
    while suspects := [c for c in broken if c not in soft and broken[c].any()]:
        rest = [c for c in broken if c not in soft]
        chances = {c: _chance(c, rest, broken, slips) for c in suspects}
        worst = min(suspects, key=lambda c: (chances[c], -broken[c].sum()))
        if chances[worst] >= _UNLIKELY:
            break
        soft.add(worst)
    return soft


def _chance(
    rule: Candidate, rules: list[Candidate], broken: dict[Candidate, Floats], slips: dict[Candidate, Floats]
) -> float:
    """That noise gives this rule so large a share of the violations."""
    own, others = broken[rule], sum((broken[c] for c in rules if c is not rule), 0 * broken[rule])
    if np.mean(own + others == 0) >= FEWEST_CLEAN and np.mean(others[own > 0] > 0) >= _TOGETHER:
        return 1.0
    share = np.max(slips[rule] / np.maximum(sum(slips[c] for c in rules), 1))
    if not others.any():
        return float(share >= _ALONE and np.mean(own == 0) >= FEWEST_CLEAN)
    share = _SLACK * share / (_SLACK * share + 1 - share)
    return float(bdtrc(own.sum() - 1, int(own.sum() + others.sum()), share))


def _slips(rules: list[Candidate], neighbourhood: Neighbourhood) -> dict[Candidate, Floats]:
    """Per rule: its violations under each kind of slip, such as adding a decision or moving one to another day."""
    kinds = [kind.thinned(_SLIP_ENTRIES) for kind in neighbourhood.kinds if kind.elementary]
    flips = kinds[0]
    kinds[:1] = [flips.take(np.flatnonzero(flips.delta.data == sign)) for sign in (1, -1)]
    return {c: np.array([neighbourhood.violations(c, kind)[0].sum() for kind in kinds]) for c in rules}
