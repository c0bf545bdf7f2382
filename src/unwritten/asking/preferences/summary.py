"""The belief in as few weights as say much the same, since a person has to read them.

This is projection predictive selection (Piironen and others 2020). The likeliest hypothesis alone
would drop what all the others agree on.
"""

from collections.abc import Iterable

import numpy as np

from unwritten.asking.preferences.belief import Prior
from unwritten.ground.rows import Floats

_LOSS = 0.08  # the squared error that is allowed, as a share of the belief's own variance
_LONG = 4  # a table of weights is as much to read as so many single ones
_MOST_FAMILIES = 8
_RIDGE = 1e-6  # settles how features that overlap share their weight


def summary(draws: Floats, points: Floats, prior: Prior, has_unit: bool) -> Floats:
    """Weights that give the `points` nearly the costs that the `draws` give them on average."""
    centred = points - points.mean(0)
    gram = centred.T @ centred / len(points)

    def squared(weights: Floats) -> Floats:
        return np.asarray(((weights @ gram) * weights).sum(-1))

    if not has_unit:  # comparisons say nothing about the scale, so doubt about it does not count
        draws = draws / np.sqrt(np.maximum(squared(draws), 1e-12))[:, None]
    target = draws.mean(0)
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
    lengths = [min(family.sum(), _LONG) for family in prior.families]
    while (left := error(chosen)) > allowed and len(chosen) < min(_MOST_FAMILIES, len(lengths)):
        others = (i for i in range(len(lengths)) if i not in chosen)
        chosen.append(max(others, key=lambda i: (left - error([*chosen, i])) / lengths[i]))
    allowed = max(allowed, error(chosen) * (1 + _LOSS))
    for family in sorted(chosen, key=lambda i: -lengths[i]):
        if error(rest := [i for i in chosen if i != family]) <= allowed:
            chosen = rest
    return projected(chosen)
