"""The subset of some candidates that explains the evidence in the fewest nats, their own price included."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import Floats
from unwritten.learning.preferences.likelihood import Likelihood

MOST_RULES = 30
# The precision of a normal prior on a typical violation's log odds. It is wide, so that a minor rule
# can pay its way by settling the few choices that the major ones leave open.
_PRIOR = 1 / 30**2
_NEWTON_STEPS, _CONVERGED = 40, 1e-3
# On so few rows one candidate often looks as good as the true one by luck, so several sets are followed.
_FEW_ROWS, _BEAM = 1500, 6
_TRIES = 6
# Beyond so many rules, a further one gets no cheaper.
_MOST_REFUNDED = 8


@dataclass(frozen=True, eq=False)
class Fit:
    """`total` is what the evidence, the weights and the chosen candidates cost together, in nats."""

    chosen: tuple[int, ...]
    weights: Floats
    costs: Floats
    total: float


def maximum_likelihood(amounts: Floats, likelihood: Likelihood, start: Floats) -> tuple[Floats, float]:
    """Weights of any sign, by Newton's method, and the nats that they leave."""

    def nats(weights: Floats) -> float:
        return likelihood.nats(weights @ amounts) + _PRIOR * float(weights @ weights) / 2

    weights, now = min(((w, nats(w)) for w in (start, 0 * start)), key=lambda pair: pair[1])
    for _ in range(_NEWTON_STEPS if len(start) else 0):
        gradient, hessian = likelihood.derivatives(amounts, weights @ amounts)
        ridge = _PRIOR + 1e-12 * hessian.trace()
        step = np.linalg.solve(hessian + ridge * np.eye(len(weights)), gradient + _PRIOR * weights)
        if step @ (gradient + _PRIOR * weights) < _CONVERGED:
            break
        while (then := nats(weights - step)) > now and np.abs(step).max() > 1e-9:
            step /= 2
        weights, now = weights - step, then
    return weights, now


def promise(amounts: Any, squares: Any, accepted: Floats, costs: Floats, likelihood: Likelihood) -> Floats:
    """Per candidate: about how many nats it would save beside the accepted ones (Rao's score test).

    `amounts` and their `squares` are (candidates, rows), dense or sparse.
    """
    first, second = likelihood.slopes(costs)
    products = amounts @ np.vstack([first, accepted * second]).T.astype(amounts.dtype)
    slope, shared = products[:, 0], products[:, 1:]
    inverse = np.linalg.pinv((accepted * second) @ accepted.T + _PRIOR * np.eye(len(accepted)))
    whole = squares @ second.astype(amounts.dtype)
    own = np.maximum(whole - ((shared @ inverse) * shared).sum(1), 1e-5 * whole) + _PRIOR
    return np.asarray(np.minimum(slope, 0) ** 2 / own / 2, float)


class Search:
    """`amounts` is (candidates, rows), and `prices` are in nats.

    Where a price is that of naming a candidate, the order of the names says nothing, and is `refunded`.
    """

    def __init__(
        self, amounts: Floats, prices: Floats, likelihood: Likelihood, effort: Effort, refunded: bool = True
    ) -> None:
        self._refunded = refunded
        self.amounts, self.prices, self.likelihood, self.effort = amounts, prices, likelihood, effort
        self._squares = amounts**2
        self._is_small = len(likelihood) <= _FEW_ROWS
        self._weights: dict[frozenset[int], tuple[tuple[int, ...], Floats, float]] = {}

    def fit(self, chosen: Iterable[int], like: Fit | None = None) -> Fit:
        """A candidate whose weight would be negative is left out."""
        key = frozenset(chosen)
        if key not in self._weights:
            kept, known = sorted(key), dict(zip(like.chosen, like.weights, strict=True)) if like else {}
            while True:
                start = np.array([known.get(at, 0.0) for at in kept])
                weights, nats = maximum_likelihood(self.amounts[kept], self.likelihood, start)
                if (weights > 0).all():
                    break
                del kept[int(weights.argmin())]
            refund = self._refunded * math.lgamma(min(len(kept), _MOST_REFUNDED) + 1)
            self._weights[key] = tuple(kept), weights, nats + self.prices[kept].sum() - refund
        some, weights, total = self._weights[key]
        return Fit(some, weights, weights @ self.amounts[list(some)], total)

    def grown(self, start: Fit, steps: int) -> Fit:
        """Add up to so many candidates. One or two that do not pay may open the way for one that does."""
        best, beam, idle = start, [start], 0
        for _ in range(min(steps, MOST_RULES - len(start.chosen))):
            if not beam or idle > self._is_small or self.effort.expired:
                break
            larger = {
                f.chosen: f for fit in beam for f in self._additions(fit, _TRIES) if f.chosen != fit.chosen
            }
            beam = sorted(larger.values(), key=_total)[: _BEAM if self._is_small else 1]
            best, before = min([best, *beam[:1]], key=_total), best
            idle = idle + 1 if best is before else 0
        ends = [best, *beam[: self._is_small]]
        return min((self.exchanged(fit) for fit in ends), key=_total)

    def pruned(self, fit: Fit) -> Fit:
        while not self.effort.expired:
            best = min([fit, *self._removals(fit)], key=_total)
            if best is fit:
                break
            fit = best
        return fit

    def exchanged(self, fit: Fit) -> Fit:
        """Drop candidates, or put another in the place of one, while that saves anything."""
        fit = self.pruned(fit)
        waiting = list(fit.chosen)
        while waiting and not self.effort.expired:
            if (gone := waiting.pop()) in fit.chosen:
                others = self.fit(set(fit.chosen) - {gone}, fit)
                best = min([fit, *self._additions(others, _TRIES if self._is_small else 3)], key=_total)
                if best.total < fit.total - _CONVERGED:
                    fit = self.pruned(best)
                    waiting = list(fit.chosen) if self._is_small else waiting
        return fit

    def _removals(self, fit: Fit) -> Iterator[Fit]:
        """Without each in turn; on many rows, only without those that Wald's test finds weakest."""
        suspects = np.arange(len(fit.chosen))
        if not self._is_small and len(suspects) > 3:
            hessian = self.likelihood.derivatives(self.amounts[list(fit.chosen)], fit.costs)[1]
            variances = np.linalg.pinv(hessian + _PRIOR * np.eye(len(suspects))).diagonal()
            suspects = np.argsort(fit.weights**2 / variances / 2 - self.prices[list(fit.chosen)])[:3]
        return (self.fit(set(fit.chosen) - {fit.chosen[at]}, fit) for at in suspects.tolist())

    def _additions(self, fit: Fit, tries: int) -> Iterator[Fit]:
        saved = promise(
            self.amounts, self._squares, self.amounts[list(fit.chosen)], fit.costs, self.likelihood
        )
        saved[list(fit.chosen)] = 0
        hopeful = np.flatnonzero(saved > _CONVERGED)
        # The test understates a large saving, so the largest are tried whatever their price.
        net, gross = (
            hopeful[np.argsort(k * self.prices[hopeful] - saved[hopeful], kind="stable")] for k in (1, 0.3)
        )
        for at in dict.fromkeys([*net[:tries].tolist(), *gross[: tries // 2].tolist()]):
            yield self.fit([*fit.chosen, at], fit)


def _total(fit: Fit) -> float:
    return fit.total
