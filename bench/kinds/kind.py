"""From a kind's rules and facts to examples and near misses. The learner takes no part in either."""

import hashlib
import inspect
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from random import Random

import unwritten
from bench.problems.folders import write_folder, write_rows
from bench.problems.problem import Example, Problem, Rows, Solution, replaced

Tables = dict[str, Rows]
VALID, _MISSES, _CHANGES, _DRAWS = 8, 4, 120, 200


class Instance(Problem):
    def __init__(self, kind: "Kind", facts: Tables) -> None:
        self.kind, self.facts, self.rules = kind, facts, tuple(kind.rules)
        self.dimensions = {name: [row[name] for row in facts[name]] for name in kind.dimensions}

    def tables(self) -> Tables:
        return self.facts

    def data(self, solutions: Sequence[Solution]) -> Tables:
        rows = [
            {"example": number, **dict(zip(self.dimensions, decision, strict=True))}
            for number, solution in enumerate(solutions)
            for decision in sorted(solution)
        ]
        return {**self.facts, "solutions": rows, "examples": [{"example": n} for n in range(len(solutions))]}

    def all_broken(self, solutions: Sequence[Solution]) -> list[set[str]]:
        names = dict(zip((rule.id for rule in self.kind.model), self.rules, strict=True))
        checked = unwritten.check(self.kind.model, self.data(solutions))
        return [{names[violation.rule] for violation in one.violations} for one in checked]

    def broken(self, solution: Solution) -> set[str]:
        return self.all_broken([solution])[0]

    def scattered(self, rng: Random) -> Solution:
        """A random plan of the right shape."""
        fixed = [name for name in self.dimensions if name in self.kind.each.split()]
        start = set()
        for chosen in product(*(self.dimensions[name] for name in fixed)):
            given = dict(zip(fixed, chosen, strict=True))
            for _ in range(int(self.kind.rows + rng.random())):
                start.add(tuple(given.get(n, rng.choice(objects)) for n, objects in self.dimensions.items()))
        return frozenset(start)

    def sample(self, rng: Random, seconds: float = 10) -> Solution:
        """The valid plan nearest to a random one, or an empty one if the facts allow none."""
        mended = unwritten.repair(self.kind.model, self.data([self.scattered(rng)]), time_limit=seconds)
        found = mended.solutions[0].decisions if mended.status in ("optimal", "feasible") else ()
        own = [{str(item): item for item in objects} for objects in self.dimensions.values()]
        return frozenset(tuple(o[str(x)] for o, x in zip(own, row, strict=True)) for row in found)

    def change(self, solution: Solution, rng: Random) -> Solution:
        """One to three small changes, or all that two objects have on one line exchanged."""
        if rng.random() < 0.15:
            axis, objects = rng.choice(list(enumerate(self.dimensions.values())))
            one, other = rng.sample(objects, 2)
            swap = {one: other, other: one}
            return frozenset(replaced(d, axis, swap.get(d[axis], d[axis])) for d in solution)
        for _ in range(rng.choice((1, 1, 1, 2, 3))):
            solution = super().change(solution, rng) or solution
        return solution


@dataclass(frozen=True, eq=False)
class Kind:
    """A plan starts with about `rows` random decisions for each combination of the dimensions in `each`."""

    name: str
    decision: str
    rules: dict[str, str]
    facts: Callable[[Random], Tables]
    each: str
    rows: float = 1
    examples: int = 12

    @property
    def dimensions(self) -> list[str]:
        return self.decision.rstrip(")").partition("(")[2].split(", ")

    @cached_property
    def model(self) -> unwritten.Rules:
        return unwritten.Rules.parse(
            "\n".join(["unwritten 1", f"decide {self.decision}", *self.rules.values()])
        )

    def draw(self, rng: Random) -> Iterator[tuple[Instance, Solution]]:
        for _ in range(_DRAWS):
            instance = Instance(self, self.facts(rng))
            if all(instance.facts.values()) and (solution := instance.sample(rng)):
                yield instance, solution
        raise RuntimeError(f"{self.name}: too few of its instances have a solution")

    def make(self, folder: Path, seed: int = 0) -> Path:
        """Write `train`, `test` and `test-answers.csv`, unless the same kind has already written them."""
        described = [seed, self.rules, self.each, self.rows, self.examples, inspect.getsource(self.facts)]
        stamp, digest = folder / "stamp", hashlib.sha256(repr(described).encode()).hexdigest()
        if stamp.exists() and stamp.read_text() == digest:
            return folder
        rng = Random(f"{self.name} {seed}")
        drawn = self.draw(rng)
        train, valid = ([next(drawn) for _ in range(count)] for count in (self.examples, VALID))
        misses = defaultdict(list)
        for instance, solution in valid:
            changed = [instance.change(solution, rng) for _ in range(_CHANGES)]
            found = zip(changed, instance.all_broken(changed), strict=True)
            for rule, miss in {min(broken): miss for miss, broken in found if len(broken) == 1}.items():
                misses[rule].append((instance, miss))
        test = [(pair, "") for pair in valid]
        test += [(pair, rule) for rule in self.rules for pair in misses[rule][:_MISSES]]
        for name, pairs in (("train", train), ("test", [pair for pair, _ in test])):
            shutil.rmtree(folder / name, ignore_errors=True)
            write_folder(folder / name, [Example(str(n), *pair) for n, pair in enumerate(pairs, 1)])
        answers = [{"example": n, "breaks": rule} for n, (_, rule) in enumerate(test, 1)]
        write_rows(folder / "test-answers.csv", answers)
        stamp.write_text(digest)
        return folder


def kind(decision: str, each: str, rows: float = 1, examples: int = 12) -> Callable[..., Kind]:
    """Makes a kind of a function that draws facts. Its docstring has a line for each rule: `name | rule`."""

    def made(facts: Callable[[Random], Tables]) -> Kind:
        lines = (inspect.getdoc(facts) or "").replace("\n  ", " ").splitlines()
        rules = dict(line.split(" | ") for line in lines)
        return Kind(facts.__name__.replace("_", "-"), decision, rules, facts, each, rows, examples)

    return made


def things(name: str, count: int, **columns: Callable[[], object]) -> Rows:
    """A table of objects, each with attributes of its own drawn."""
    return [
        {name: f"{name}{number}", **{column: draw() for column, draw in columns.items()}}
        for number in range(1, count + 1)
    ]


def numbered(name: str, count: int) -> Rows:
    return [{name: number} for number in range(1, count + 1)]


def listed(name: str, objects: str) -> Rows:
    return [{name: item} for item in objects.split()]


def pairs(rng: Random, rows: Rows, count: int) -> Rows:
    """A relation between so many different pairs of a table's objects; no object is in two."""
    name = next(iter(rows[0]))
    chosen = rng.sample([row[name] for row in rows], 2 * count)
    return [{f"{name}1": a, f"{name}2": b} for a, b in zip(chosen[::2], chosen[1::2], strict=True)]


def links(rng: Random, ours: Rows, theirs: Rows, share: float) -> Rows:
    """A relation that holds for this share of all pairs."""
    one, other = next(iter(ours[0])), next(iter(theirs[0]))
    return [{one: a[one], other: b[other]} for a in ours for b in theirs if rng.random() < share]


def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"
