"""Random bits with random attributes: there is nothing to find."""

from itertools import product
from random import Random

from bench.problems.problem import Problem, Rows, Solution, names


class Bits(Problem):
    rules = ()

    def __init__(self, rng: Random, density: float, size: int = 10) -> None:
        self.density = density
        self.dimensions = {"left": names("L", size), "right": names("R", size)}
        # Four true/false and four numeric attributes in all, as in the paper.
        self.attributes = {
            dimension: [
                {dimension: item}
                | {f"{dimension}_{flag}": rng.random() < 0.5 for flag in ("p", "q")}
                | {f"{dimension}_{number}": rng.randint(1, 10) for number in ("x", "y")}
                for item in objects
            ]
            for dimension, objects in self.dimensions.items()
        }

    def tables(self) -> dict[str, Rows]:
        return self.attributes

    def broken(self, solution: Solution) -> set[str]:
        return set()

    def sample(self, rng: Random) -> Solution:
        return frozenset(pair for pair in product(*self.dimensions.values()) if rng.random() < self.density)
