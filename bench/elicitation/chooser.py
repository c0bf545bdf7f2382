"""Someone who knows what they like, written without any of the product's code."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from pathlib import Path

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from bench.asking.truths import Truth
from bench.problems.folders import write_rows
from bench.problems.problem import Decision, Rows

Together = tuple[Decision, ...]


@dataclass(frozen=True)
class Liking:
    """Each group of decisions that are all true adds its amount. `text` is the critique that states it."""

    amounts: Mapping[Together, float]
    text: str | None = None

    def value(self, solution: Collection[Decision]) -> float:
        return sum(amount for group, amount in self.amounts.items() if all(d in solution for d in group))


@dataclass
class Chooser:
    """`rules` are given to the product, and say the same as `truth`. With `rows`, the data are a table."""

    truth: Truth
    rules: str
    likings: Sequence[Liking]
    rows: Rows = ()

    @cached_property
    def decisions(self) -> list[Decision]:
        return list(dict.fromkeys(d for limit in self.truth.limits for d in limit.weights))

    def write(self, folder: Path) -> list[object]:
        """The arguments that name the data."""
        (folder / "given.rules").write_text(f"unwritten 1\n{self.rules}\n", encoding="utf-8")
        if not self.rows:
            return [self.truth.write(folder / "data")]
        write_rows(folder / "data.csv", self.rows)
        return [folder / "data.csv", "--layout", "table"]

    def value(self, solution: Collection[Decision]) -> float:
        return sum(liking.value(solution) for liking in self.likings)

    def share(self, solution: set[Decision]) -> float:
        """Of the way from the worst valid solution to the best. The worst knapsack is empty, and worth 0."""
        if not self.truth.allows(solution, set(self.decisions) - solution):
            return 0
        worst, best = (self.value(self.best(sign)) for sign in (-1, 1))
        return (self.value(solution) - worst) / (best - worst)

    def best(self, sign: int = 1, near: Collection[Decision] = (), changes: float = inf) -> set[Decision]:
        """By an integer program, with a column for each decision and for each group."""
        groups = [(d,) for d in self.decisions] + [g for one in self.likings for g in one.amounts]
        column = {group: i for i, group in enumerate(dict.fromkeys(groups))}

        def row(weights: Iterable[tuple[Together, float]]) -> list[float]:
            found = [0.0] * len(column)
            for group, weight in weights:
                found[column[group]] += weight
            return found

        limits = [
            (row(((d,), w) for d, w in limit.weights.items()), limit.low, limit.high)
            for limit in self.truth.limits
        ]
        limits.append((row(((d,), 1 - 2 * (d in near)) for d in self.decisions), -inf, changes - len(near)))
        for group in (group for group in column if len(group) > 1):
            limits.append((row([(group, -len(group)), *(((d,), 1) for d in group)]), 0, len(group) - 1))
        matrix, low, high = map(np.array, zip(*limits, strict=True))
        costs = -sign * np.array(row(pair for one in self.likings for pair in one.amounts.items()))
        found = milp(
            costs, constraints=LinearConstraint(matrix, low, high), integrality=1, bounds=Bounds(0, 1)
        )
        return {d for d, x in zip(self.decisions, found.x, strict=False) if x > 0.5}
