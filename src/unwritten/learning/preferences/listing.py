"""Candidates as plain rules, for a learner that has no ratings yet."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.examples import Example, Examples
from unwritten.findings import Effort
from unwritten.learning.preferences.candidates import families
from unwritten.learning.preferences.pool import Pool
from unwritten.learning.preferences.ratings import scored
from unwritten.rules.syntax import Force, Model, Rule, Status


def soft_candidates(
    examples: Examples | Sequence[Example], given: Model | None, most: int = 300
) -> list[Rule]:
    """The given preferences, then the simplest others on which these solutions differ.

    Each has the weight 1, or -1 if it is a reward. No two cost the same on every example, but one may be
    another's opposite, so a learned weight need never change its sign.
    """
    stated = [rule for rule in given.rules if rule.force is not Force.MUST] if given else []
    active = [rule for rule in stated if rule.status is Status.ON]
    evidence = scored([[replace(example, score=0)] for example in examples])
    known = frozenset(rule for rule in stated if rule.status is not Status.HUNCH)
    pool = Pool(evidence, known).extended(families(evidence.sample), Effort())
    simplest = np.argsort(pool.prices, kind="stable")[:most].tolist()
    return [*active, *(pool.candidates[at].rule for at in simplest)]
