"""From a problem to folders of training and test examples."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

from bench.problems.folders import write_folder, write_rows
from bench.problems.noise import spoil
from bench.problems.problem import Example, Problem, Solution

Drawn = tuple[Problem, Solution]


@dataclass(frozen=True)
class Dataset:
    name: str
    instance: Callable[[Random], Problem]
    examples: int
    varied: bool = False
    """Whether every example has an instance of its own."""
    spoiled: int = 0
    noise: str = "flipped"
    unseen: int = 50
    misses: int = 10
    """Near misses for each rule."""

    def problem(self, seed: int = 0) -> Problem:
        """The instance. It depends on the seed alone, so that noisy and clean data share it."""
        return self.instance(Random(seed))

    def make(self, folder: Path, seed: int = 0) -> Path:
        """Write `train/`, `test/` and `answers.csv`, unless the same code has already written them."""
        stamp, digest = folder / "stamp", self._digest(seed)
        if stamp.exists() and stamp.read_text() == digest:
            return folder
        stamp.unlink(missing_ok=True)
        unseen = self._unseen(seed)
        train = self._train(seed, {solution for _, solution in unseen})
        shutil.rmtree(folder / "train", ignore_errors=True)
        write_folder(folder / "train", train)
        write_test(folder, unseen + near_misses(unseen, self.misses, Random(f"misses {seed}")))
        stamp.write_text(digest)
        return folder

    def _draw(self, seed: int, purpose: str) -> Iterator[Drawn]:
        rng, fixed = Random(f"{purpose} {seed}"), self.problem(seed)
        while True:
            problem = self.instance(rng) if self.varied else fixed
            solution = problem.sample(rng)
            assert not problem.broken(solution), f"{self.name}: a sample breaks {problem.broken(solution)}"
            yield problem, solution

    def _unseen(self, seed: int) -> list[Drawn]:
        found: dict[Solution, Problem] = {}
        drawn = self._draw(seed, "test")
        while len(found) < self.unseen:
            problem, solution = next(drawn)
            found[solution] = problem
        return [(problem, solution) for solution, problem in found.items()]

    def _train(self, seed: int, unseen: set[Solution]) -> list[Example]:
        rng = Random(f"noise {seed}")
        spoiled = set(rng.sample(range(1, self.examples + 1), self.spoiled))
        drawn = islice((pair for pair in self._draw(seed, "train") if pair[1] not in unseen), self.examples)
        return [
            Example(f"e{n}", problem, spoil(problem, solution, rng, self.noise) if n in spoiled else solution)
            for n, (problem, solution) in enumerate(drawn, 1)
        ]

    def _digest(self, seed: int) -> str:
        problem = self.problem(seed)
        sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
        settings = [value for value in vars(self).values() if not callable(value)]
        described = [seed, settings, problem.rules, problem.dimensions, problem.tables(), sources]
        return hashlib.sha256(repr(described).encode()).hexdigest()


def near_misses(valid: Sequence[Drawn], each: int, rng: Random) -> list[Drawn]:
    """Up to `each` near misses for every rule, made from the valid solutions in turn."""
    first = valid[0][0]
    found: dict[str, dict[Solution, Problem]] = {r: {} for r in first.rules if r not in first.implied}
    for turn in range(10 * each):
        if all(len(misses) == each for misses in found.values()):
            break
        problem, solution = valid[turn % len(valid)]
        for rule, miss in problem.near_misses(solution, rng).items():
            if len(found[rule]) < each:
                found[rule][miss] = problem
    if lacking := [rule for rule, misses in found.items() if not misses]:
        raise RuntimeError(f"{type(first).__name__}: found no near miss for {', '.join(lacking)}")
    return [(problem, miss) for misses in found.values() for miss, problem in misses.items()]


def write_test(folder: Path, drawn: Sequence[Drawn]) -> None:
    """Write `test/`, and beside it `answers.csv`, where `broken` is empty for a valid example."""
    examples = [Example(f"t{number}", *pair) for number, pair in enumerate(drawn, 1)]
    broken = {
        example.name: " + ".join(sorted(example.problem.broken(example.solution))) for example in examples
    }
    shutil.rmtree(folder / "test", ignore_errors=True)
    write_folder(folder / "test", examples)
    write_rows(folder / "test" / "examples.csv", [{"example": e, "valid": not b} for e, b in broken.items()])
    write_rows(folder / "answers.csv", [{"example": e, "broken": b} for e, b in broken.items()])
