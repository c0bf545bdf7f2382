"""How well the whole method, selection included, does on examples that it has not seen."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from unwritten.findings import Effort
from unwritten.learning.preferences.likelihood import Scores, folds
from unwritten.learning.preferences.pool import Pool
from unwritten.learning.preferences.selection import Selector
from unwritten.learning.preferences.weights import fitted

_FOLDS = 5
# With more rows than this, one fold gives a figure that is steady enough.
_MANY_ROWS = 1500


@dataclass(frozen=True)
class HeldOut:
    """`value` is the share of choices predicted, or of the scores' variance. `chance` is that without rules."""

    measure: Literal["accuracy", "r2"]
    value: float
    chance: float
    count: int  # the groups, or the examples, that were held out


def held_out(pool: Pool, select: Selector, optimal: bool, effort: Effort) -> HeldOut | None:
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
    value, chance = (round(judge.merit(some), 3) + 0.0 for some in (costs[judged], 0 * costs[judged]))
    return HeldOut(
        "r2" if isinstance(judge, Scores) else "accuracy", value, chance, len(np.unique(judge.unit))
    )
