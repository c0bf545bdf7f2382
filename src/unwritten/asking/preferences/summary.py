"""The belief in as few weights as say much the same, since a person has to read them.

This is projection predictive selection (Piironen and others 2020). The likeliest hypothesis alone
would drop what all the others agree on.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from unwritten.asking.preferences.belief import Prior
from unwritten.ground.rows import Floats

_LOSS = 0.03  # the squared error that is allowed, as a share of the belief's own variance
_LONG = 4  # a table of weights, or a rare pattern, is as much to read as so many plain totals
_MOST_LENGTH = 32
_RIDGE = 1e-6  # settles how features that overlap share their weight


def summary(draws: Floats, clouds: Sequence[Floats], prior: Prior) -> Floats:
    """Weights that give the points of each cloud nearly the costs that the `draws` give them on average.

    Each cloud counts the same, so small differences between good solutions are kept beside large ones.
    """
    target, gram = draws.mean(0), np.zeros((draws.shape[1],) * 2)
    for points in clouds:
        own = np.atleast_2d(np.cov(points.T))
        gram += own / max(((draws @ own) * draws).sum(1).mean(), 1e-9)

    def squared(weights: Floats) -> Floats:
        return np.asarray(((weights @ gram) * weights).sum(-1))

    allowed = _LOSS * squared(draws - target).mean()

    def projected(families: Iterable[int]) -> Floats:
        used = np.any([prior.certain, *(prior.families[i] for i in families)], 0)
        weights = np.zeros(len(target))
        system = gram[np.ix_(used, used)] + np.diag(_RIDGE / prior.variance[used])
        weights[used] = np.linalg.solve(system, (gram @ target + _RIDGE * target / prior.variance)[used])
        return weights

    def error(families: Iterable[int]) -> float:
        return float(squared(projected(families) - target))

    chosen: list[int] = []
    lengths = [_LONG if one.sum() > 1 or i in prior.rare else 1 for i, one in enumerate(prior.families)]
    while (left := error(chosen)) > allowed and sum(lengths[i] for i in chosen) < min(
        _MOST_LENGTH, sum(lengths)
    ):
        others = (i for i in range(len(lengths)) if i not in chosen)
        chosen.append(max(others, key=lambda i: (left - error([*chosen, i])) / lengths[i]))
    allowed = max(allowed, error(chosen) * (1 + _LOSS))
    for family in sorted(chosen, key=lambda i: -lengths[i]):
        if error(rest := [i for i in chosen if i != family]) <= allowed:
            chosen = rest
    return projected(chosen)
