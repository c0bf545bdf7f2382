"""How well the whole method, selection included, does on examples that it has not seen."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from unwritten.findings import Effort
from unwritten.learning.preferences.likelihood import Scores, folds
from unwritten.learning.preferences.pool import Pool
from unwritten.learning.preferences.selection import Selector
from unwritten.learning.preferences.study import Told
from unwritten.learning.preferences.weights import fitted

_FOLDS = 5
# With more rows than this, one fold gives a figure that is steady enough.
_MANY_ROWS = 1500


@dataclass(frozen=True)
class HeldOut:
    """How well preferences predict examples that they were not learned from.

    By `evidence`, the `accuracy` is the share of the choices that are predicted; of the scores' variance that
    is explained; or of the allowed changes to a solution that make it cost more.
    """

    evidence: Literal["choices", "scores", "solutions"]
    accuracy: float
    chance: float  # the accuracy without any rule
    count: int  # the groups, or the examples, that were held out

    def __str__(self) -> str:
        what = {
            "choices": f"of unseen choices are predicted; chance is {self.chance:.1%}",
            "scores": "of the variance in unseen scores is explained",
            "solutions": "of the allowed changes to an unseen example make it cost more; a tie counts half",
        }
        return f"Held-out accuracy: {self.accuracy:.1%} {what[self.evidence]}."


def held_out(pool: Pool, select: Selector, told: Told, optimal: bool, effort: Effort) -> HeldOut | None:
    """None if nothing can be held out, or if there is no time."""
    likelihood = pool.evidence.likelihood
    costs, judged = np.zeros(len(likelihood)), np.zeros(len(likelihood), bool)
    for held in folds(likelihood, _FOLDS, effort.seed)[: 1 if len(likelihood) > _MANY_ROWS else None]:
        amounts = pool.evidence.amounts(select(pool, ~held, effort))
        weights = fitted(amounts[:, ~held], likelihood.take(~held), effort.seed, optimal)
        if effort.expired:
            break
        predicted = weights @ amounts[:, held]
        costs[held] = predicted / (
            likelihood.spread if isinstance(likelihood, Scores) else np.abs(predicted).mean() or 1
        )
        judged |= held
    if not judged.any():
        return None
    judge = likelihood.take(judged)
    accuracy, chance = (round(max(0.0, judge.merit(c)), 3) for c in (costs[judged], 0 * costs[judged]))
    return HeldOut(told.value, accuracy, chance, len(np.unique(judge.unit)))
