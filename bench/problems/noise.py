"""Ways to spoil a valid solution."""

from collections.abc import Callable
from itertools import product
from random import Random

from bench.problems.problem import Problem, Solution, flip, move

Noise = Callable[[Problem, Solution, Random], Solution]


def few_flips(problem: Problem, solution: Solution, rng: Random) -> Solution:
    for _ in range(rng.randint(1, 3)):
        solution = flip(problem, solution, rng)
    return solution


def scramble(problem: Problem, solution: Solution, rng: Random) -> Solution:
    """As many true decisions, wholly at random."""
    return frozenset(rng.sample(list(product(*problem.dimensions.values())), len(solution)))


NOISES: dict[str, Noise] = {"flipped": few_flips, "moved": move, "random": scramble}


def spoil(problem: Problem, solution: Solution, rng: Random, noise: str = "flipped") -> Solution:
    """Apply the noise afresh until it breaks a rule."""
    while not problem.broken(spoiled := NOISES[noise](problem, solution, rng)):
        pass
    return spoiled
