"""How well costs explain choices or scores, in nats. A *row* is one comparison, or one score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unwritten.ground.rows import Floats, Ints, Mask

# Costs that differ by less than this share of a typical difference are tied.
_TIE = 1e-6
# No fit leaves less than this share of the scores' variance: what remains is single-precision dust.
_DUST = 1e-9


@dataclass(frozen=True, eq=False)
class Choices:
    """A multinomial logit. A row's cost is what one alternative costs beyond the option that was chosen."""

    choice: Ints  # per row, ascending
    weight: Floats  # per row: how much its choice counts
    unit: Ints  # per row: rows that are held out together

    def __len__(self) -> int:
        return len(self.choice)

    def take(self, rows: Mask) -> "Choices":
        return Choices(self.choice[rows], self.weight[rows], self.unit[rows])

    @cached_property
    def _starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.choice, prepend=-1))

    @cached_property
    def _sizes(self) -> Ints:
        return np.diff(self._starts, append=len(self))

    def _log_totals(self, costs: Floats) -> Floats:
        totals: Floats = np.logaddexp(0, np.logaddexp.reduceat(-costs, self._starts))
        return totals

    def nats(self, costs: Floats) -> float:
        return float(self.weight[self._starts] @ self._log_totals(costs))

    def slopes(self, costs: Floats) -> tuple[Floats, Floats]:
        """Per row: the first and the second derivative of `nats`."""
        chance = np.exp(-costs - np.repeat(self._log_totals(costs), self._sizes))
        return -self.weight * chance, self.weight * chance * (1 - chance)

    def derivatives(self, amounts: Floats, costs: Floats) -> tuple[Floats, Floats]:
        """The gradient and the Hessian in the weights. `amounts` is (rules, rows)."""
        pulls = amounts * self.slopes(costs)[0]
        means = np.add.reduceat(pulls, self._starts, 1)
        return means.sum(1), -pulls @ amounts.T - (means / self.weight[self._starts]) @ means.T

    def merit(self, costs: Floats) -> float:
        """The share of choices that the costs get right. A tie is settled by lot."""
        tie = _TIE * np.abs(costs).mean()
        lost = np.minimum.reduceat(costs, self._starts) < -tie
        tied = np.add.reduceat(np.abs(costs) <= tie, self._starts, dtype=np.int64)
        return float(np.average(~lost / (1 + tied), weights=self.weight[self._starts]))

    def beaten(self, costs: Floats) -> float:
        """Of the alternatives whose cost differs from the chosen option's, the share that cost less."""
        differs = np.abs(costs) > _TIE * np.abs(costs).mean()
        return float(self.weight[differs & (costs < 0)].sum() / (self.weight[differs].sum() or 1))


@dataclass(frozen=True, eq=False)
class Scores:
    """Normal errors of unknown variance. Costs and targets are measured from the mean of their group."""

    target: Floats  # per row: minus the score, in units of `spread`
    unit: Ints
    spread: float
    freedom: float  # per row: what is left of a degree of freedom once the means are known

    def __len__(self) -> int:
        return len(self.target)

    def take(self, rows: Mask) -> "Scores":
        return Scores(self.target[rows], self.unit[rows], self.spread, self.freedom)

    def _variance(self, costs: Floats) -> float:
        return float(np.mean((costs - self.target) ** 2)) + _DUST

    def nats(self, costs: Floats) -> float:
        return float(self.freedom * len(self) / 2 * np.log(self._variance(costs)))

    def slopes(self, costs: Floats) -> tuple[Floats, Floats]:
        precision = self.freedom / self._variance(costs)
        return precision * (costs - self.target), np.full(len(self), precision)

    def derivatives(self, amounts: Floats, costs: Floats) -> tuple[Floats, Floats]:
        first, second = self.slopes(costs)
        return amounts @ first, (amounts * second) @ amounts.T

    def merit(self, costs: Floats) -> float:
        """The share of the variance that the costs explain."""
        return float(1 - np.mean((costs - self.target) ** 2) / (np.mean(self.target**2) + _DUST))


Likelihood = Choices | Scores


def folds(likelihood: Likelihood, count: int, seed: int) -> list[Mask]:
    """Random parts of the rows, none of which splits a unit. There are none if there is only one unit."""
    units, which = np.unique(likelihood.unit, return_inverse=True)
    part = (np.random.default_rng(seed).permutation(len(units)) % count)[which]
    return [part == k for k in range(min(count, len(units)))] if len(units) > 1 else []
