"""Weights for a set of rules: by regression on scores, and by a ranking SVM on choices."""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize, nnls

from unwritten.ground.rows import Floats
from unwritten.learning.preferences.likelihood import Likelihood, Scores, folds

# Penalties on the squared weights, beside a loss of 1 for each row that is left at a tie. Strongest first.
_PENALTIES = (10.0, 1.0, 0.1, 0.01, 1e-3, 1e-5)
# Where the examples are optimal, an alternative that beats one counts this many times over.
_STIFF = 300.0
_FOLDS, _MANY_ROWS = 5, 3000


def loss(costs: Floats, likelihood: Likelihood, stiffness: float = 0) -> tuple[float, Floats]:
    """The squared error, or the squared shortfall from a margin of 1; and its slope in each row."""
    if isinstance(likelihood, Scores):
        return float(np.sum((costs - likelihood.target) ** 2)), 2 * (costs - likelihood.target)
    short, beaten, weight = np.minimum(costs - 1, 0), np.minimum(costs, 0), likelihood.weight
    return float(weight @ (short**2 + stiffness * beaten**2)), 2 * weight * (short + stiffness * beaten)


def minimised(
    amounts: Floats,
    likelihood: Likelihood,
    start: Floats,
    ridge: float,
    lasso: Floats | float = 0,
    stiffness: float = 0,
) -> Floats:
    """The weights, none negative, with the least loss plus `ridge` on squares and `lasso` on their sum."""
    if isinstance(likelihood, Scores) and not np.any(lasso):
        design = np.vstack([amounts.T, np.sqrt(ridge) * np.eye(len(start))])
        return np.asarray(nnls(design, np.append(likelihood.target, 0 * start), maxiter=30 * len(start))[0])

    def objective(weights: Floats) -> tuple[float, Floats]:
        value, slopes = loss(weights @ amounts, likelihood, stiffness)
        return float(
            value + weights @ (ridge * weights + lasso)
        ), amounts @ slopes + 2 * ridge * weights + lasso

    options = {"maxiter": 300, "ftol": 1e-8}
    bounds = [(0, None)] * len(start)
    return np.asarray(
        minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    )


def fitted(amounts: Floats, likelihood: Likelihood, seed: int, optimal: bool = False) -> Floats:
    """A weight for each row of `amounts`, with the penalty that does best on rows held out.

    For scores, the weights are in the scores' own unit.
    """
    if not len(amounts):
        return np.zeros(0)
    scales = np.sqrt((amounts**2).sum(1) / np.maximum(np.count_nonzero(amounts, 1), 1))
    scales[scales == 0] = 1
    scaled, stiffness = amounts / scales[:, None], _STIFF * optimal
    merits = np.zeros(len(_PENALTIES))
    for held in folds(likelihood, _FOLDS if len(likelihood) < _MANY_ROWS else 3, seed):
        rest, judge = likelihood.take(~held), likelihood.take(held)
        for at, weights in enumerate(_path(scaled[:, ~held], rest, stiffness)):
            costs = weights @ scaled[:, held]
            merits[at] += (
                -loss(costs, judge)[0] if isinstance(judge, Scores) else judge.merit(costs) * len(judge)
            )
    # Of penalties that do equally well, the weakest leaves the widest margin.
    best = len(merits) - 1 - int(merits[::-1].argmax())
    weights = list(_path(scaled, likelihood, stiffness))[best]
    weights[weights < 1e-5 * weights.max()] = 0
    return np.asarray(weights / scales * (likelihood.spread if isinstance(likelihood, Scores) else 1))


def _path(amounts: Floats, likelihood: Likelihood, stiffness: float) -> Iterator[Floats]:
    weights = np.zeros(len(amounts))
    for penalty in _PENALTIES:
        yield (weights := minimised(amounts, likelihood, weights, penalty, 0, stiffness))


def rounded(weights: Floats, amounts: Floats, likelihood: Likelihood, optimal: bool = False) -> Floats:
    """The roundest weights that do about as well. Choices leave the scale free, so the least is 1."""
    if not weights.any():
        return weights
    if isinstance(likelihood, Scores):
        most = likelihood.nats(weights @ amounts / likelihood.spread) + 0.5 * np.count_nonzero(weights)
        options = (_significant(weights, digits) for digits in range(1, 7))
        return next(
            (w for w in options if likelihood.nats(w @ amounts / likelihood.spread) <= most),
            _significant(weights, 6),
        )
    weights = weights / weights[weights > 0].min()
    beaten = likelihood.beaten(weights @ amounts) + (0 if optimal else 0.002)
    slack = 0.15 if optimal else 0.05
    for least, digits in ((1, 2), (2, 2), (3, 2), (4, 2), (5, 2), (10, 2), (10, 3)):
        whole = _significant(np.round(least * weights), digits)
        is_near = (np.abs(whole - least * weights) <= slack * least * weights).all()
        if is_near and likelihood.beaten(whole @ amounts) <= beaten:
            break
    return whole


def _significant(weights: Floats, digits: int) -> Floats:
    return np.array([float(f"{weight:.{digits}g}") for weight in weights])
