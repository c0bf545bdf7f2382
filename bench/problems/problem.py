"""What every problem offers, and the small changes that make near misses and noise of its solutions."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

Decision = tuple[Any, ...]
Solution = frozenset[Decision]
Rows = list[dict[str, Any]]


class Problem(ABC):
    """One instance: its objects, its facts and its true rules."""

    rules: tuple[str, ...]
    """The true rules, one for each statement that a modeller would write."""
    implied: tuple[str, ...] = ()
    """Those that follow from the others, and so have no near miss."""
    dimensions: Mapping[str, Sequence[Any]]

    def tables(self) -> dict[str, Rows]:
        """The attribute and relation tables, by file stem."""
        return {}

    @abstractmethod
    def broken(self, solution: Solution) -> set[str]:
        """The names of the true rules that a solution breaks."""

    def sample(self, rng: Random) -> Solution:
        """A random valid solution."""
        raise NotImplementedError(f"{type(self).__name__} only checks solutions")

    def change(self, solution: Solution, rng: Random) -> Solution:
        """A random small change, of a kind that may break one rule alone."""
        return rng.choice((flip, drop, move, exchange))(self, solution, rng)

    def near_misses(self, solution: Solution, rng: Random, tries: int = 200) -> dict[str, Solution]:
        """For as many rules as possible, a small change to a valid solution that breaks that rule alone."""
        found: dict[str, Solution] = {}
        for _ in range(tries):
            if len(found) >= len(self.rules) - len(self.implied):
                break
            changed = self.change(solution, rng)
            if len(broken := self.broken(changed)) == 1:
                found.setdefault(broken.pop(), changed)
        return found


@dataclass(frozen=True)
class Example:
    name: str
    problem: Problem
    solution: Solution


def names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def failed(holds: Mapping[str, bool]) -> set[str]:
    return {rule for rule, held in holds.items() if not held}


def distinct(items: Iterable[Any]) -> bool:
    listed = list(items)
    return len(listed) == len(set(listed))


def once_each(items: Iterable[Any], expected: Iterable[Any]) -> bool:
    return sorted(items) == sorted(expected)


def pick(solution: Solution, rng: Random) -> Decision:
    # Sorted, because a set's order differs from one process to the next.
    return rng.choice(sorted(solution))


def replaced(decision: Decision, axis: int, item: Any) -> Decision:
    return (*decision[:axis], item, *decision[axis + 1 :])


def flip(problem: Problem, solution: Solution, rng: Random) -> Solution:
    return solution ^ {tuple(rng.choice(objects) for objects in problem.dimensions.values())}


def drop(problem: Problem, solution: Solution, rng: Random) -> Solution:
    return solution - {pick(solution, rng)}


def move(problem: Problem, solution: Solution, rng: Random) -> Solution:
    """One true decision gets another object in one dimension."""
    decision = pick(solution, rng)
    axis, objects = rng.choice(list(enumerate(problem.dimensions.values())))
    return solution - {decision} | {replaced(decision, axis, rng.choice(objects))}


def exchange(problem: Problem, solution: Solution, rng: Random) -> Solution:
    """Two true decisions exchange their objects in one dimension."""
    one, other = pick(solution, rng), pick(solution, rng)
    axis = rng.randrange(len(one))
    return solution - {one, other} | {replaced(one, axis, other[axis]), replaced(other, axis, one[axis])}


def walk(problem: Problem, solution: Solution, rng: Random, steps: int) -> Solution:
    """A random walk over the valid solutions, by moves and exchanges."""
    for _ in range(steps):
        if not problem.broken(changed := rng.choice((move, exchange))(problem, solution, rng)):
            solution = changed
    return solution
