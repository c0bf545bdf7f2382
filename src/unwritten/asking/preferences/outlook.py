"""How good some solutions are under the weights that are still plausible, and so what is worth asking."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from unwritten.asking.preferences.space import Space
from unwritten.ground.rows import Floats

_PAIRED = 40  # pairs are formed among so many solutions
_COMPARABLE = 16  # decisions in which two options differ: four exchanges of two people's shifts
_CONFIDENCE = 0.95
_MOST_OPTIONS = 3
_WORTH_READING = 0.2  # what one more option must add, as a share of the value of asking


class Outlook:
    """`weights` are draws from the belief. `costs` is (draws, solutions), 0 for the average solution."""

    def __init__(self, space: Space, weights: Floats, solutions: Floats) -> None:
        self._space, self._weights = space, weights
        self.solutions = np.unique(solutions, axis=0)
        self._points = space.points(self.solutions)
        self.costs: Floats = weights[:, :-1] @ self._points[:, :-1].T

    def widened(self, aims: Floats, random: np.random.Generator, closely: bool = False) -> "Outlook":
        """With the best solution for each of the weights; if `closely`, of those near the recommendation."""
        starts = [self.order[0]] * len(aims) if closely else (self._points @ aims.T).argmin(0).tolist()
        found = [
            self._space.best(aim, self.solutions[i], random, _COMPARABLE if closely else None)
            for aim, i in zip(aims, starts, strict=True)
        ]
        return Outlook(self._space, self._weights, np.vstack([self.solutions, *found]))

    @cached_property
    def order(self) -> list[int]:
        """The recommendation first."""
        return list(map(int, np.argsort(self.costs.mean(0), kind="stable")))

    @cached_property
    def regret(self) -> float:
        """What the recommendation may well lose, as a share of what the best gains on the average."""
        lowest = self.costs.min(1)
        shares = (self.costs[:, self.order[0]] - lowest) / np.maximum(-lowest, 1e-9)
        return float(np.quantile(shares, _CONFIDENCE))

    def choices(self) -> Iterator[list[int]]:
        """The most valuable first, but any that a person can take in come before those that differ more."""
        return map(self._extended, sorted(self._pairs, key=lambda pair: not self._is_comparable(*pair)))

    def _extended(self, pair: tuple[int, int]) -> list[int]:
        """With further options while each adds enough to the value of asking."""
        options, now = list(pair), self.costs[:, self.order[0]].mean()
        while len(options) < _MOST_OPTIONS:
            chosen = self.costs[:, options].min(1)
            near = [i for i in range(len(self.solutions)) if self._is_comparable(options[0], i)]
            gains = (chosen[:, None] - self.costs[:, near]).clip(0).mean(0)
            if gains.max() <= _WORTH_READING * max(now - chosen.mean(), 1e-9):
                break
            options.append(near[gains.argmax()])
        return options

    @property
    def is_far_apart(self) -> bool:
        """The most valuable pair differs in too much to be compared."""
        return bool(self._pairs) and not self._is_comparable(*self._pairs[0])

    def _is_comparable(self, first: int, second: int) -> bool:
        return bool((self.solutions[first] != self.solutions[second]).sum() <= _COMPARABLE)

    @cached_property
    def _pairs(self) -> list[tuple[int, int]]:
        """By the expected cost of the one that will be chosen, which is the value of asking.

        See Viappiani and Boutilier 2010. Such pairs are good, and different in what is still in doubt.
        """
        wins = np.bincount(self.costs.argmin(1), minlength=len(self.solutions))
        wins[self.order[: _PAIRED // 2]] = len(self.costs)
        paired = np.lexsort((self.costs.mean(0), -wins))[:_PAIRED]
        first, second = (paired[side] for side in np.triu_indices(len(paired), 1))
        chosen = np.minimum(self.costs[:, first], self.costs[:, second]).mean(0)
        order = np.argsort(chosen, kind="stable")
        return list(zip(first[order].tolist(), second[order].tolist(), strict=True))

    @property
    def contenders(self) -> Floats:
        """The points of the solutions that are best for some of the weights."""
        points: Floats = self._points[self.costs.argmin(1)]
        return points

    def dissenters(self, count: int) -> Floats:
        """Weights far from the others, short of the outliers. What is best for them shows the regret."""
        directions = self._weights[:, :-1] / np.linalg.norm(self._weights[:, :-1], axis=1)[:, None].clip(1e-9)
        order = np.argsort(directions @ directions.mean(0), kind="stable")
        weights: Floats = self._weights[order[(np.geomspace(0.02, 0.3, count) * len(order)).astype(int)]]
        return weights

    def camps(self) -> Floats:
        """The mean weights of those who would choose each of the best pair. They lead to a better pair."""
        first, second = next(iter(self._pairs), (0, 0))
        sides = self.costs[:, first] < self.costs[:, second]
        return np.array([self._weights[camp].mean(0) for camp in (sides, ~sides) if camp.any()])

    def doubtful(self) -> list[int]:
        """Those whose score is hardest to foresee come first."""
        return list(map(int, np.argsort(-(self._weights @ self._points.T).var(0), kind="stable")))
