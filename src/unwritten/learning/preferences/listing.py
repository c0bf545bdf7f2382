"""Candidates as plain rules, for a learner that has no ratings yet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.examples import Example
from unwritten.findings import Effort
from unwritten.learning.preferences.pool import Pool
from unwritten.learning.preferences.ratings import scored
from unwritten.learning.preferences.sources import discovered
from unwritten.rules.syntax import Rule

_MOST_PRICE = 8.0  # bits. A few dozen answers could not prove a dearer form


def soft_candidates(examples: Sequence[Example], most: int) -> list[Rule]:
    """The simplest preferences on which these solutions differ.

    Each has the weight 1, or -1 if it is a reward. No two cost the same on every example, but one may be
    another's opposite, so a learned weight need never change its sign.
    """
    if len(examples) < 2:
        return []
    evidence = scored([[replace(example, score=0)] for example in examples])
    pool = Pool(evidence).extended(discovered(evidence, _MOST_PRICE), Effort())
    return [pool.candidates[at].rule for at in np.argsort(pool.prices, kind="stable")[:most].tolist()]
