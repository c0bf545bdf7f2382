"""True models as linear limits on sets of decisions, written without any of the product's code."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import inf
from pathlib import Path
from random import Random
from typing import Any

from bench.problems.colouring import Colouring
from bench.problems.exams import Exams
from bench.problems.folders import write_rows
from bench.problems.knapsack import Knapsack
from bench.problems.problem import Decision, Rows, names
from bench.problems.queens import Queens
from bench.problems.sudoku import Sudoku


@dataclass(frozen=True)
class Limit:
    """`low <= the weights of the true decisions <= high`. No weight is negative."""

    weights: Mapping[Decision, int]
    low: float = 0
    high: float = inf
    rule: str = ""
    """Limits with the same name make up one general rule."""


@dataclass
class Truth:
    dimensions: Mapping[str, Sequence[Any]]
    tables: Mapping[str, Rows] = field(default_factory=dict)
    limits: list[Limit] = field(default_factory=list)

    @property
    def decisions(self) -> list[Decision]:
        return list(product(*self.dimensions.values()))

    def per(self, group: Callable[..., Hashable], low: float, high: float) -> "Truth":
        """Limit the count in each group. A decision whose group is None is in none."""
        groups = defaultdict(list)
        for decision in self.decisions:
            groups[group(*decision)].append(decision)
        groups.pop(None, None)
        rule = self._new_rule()
        self.limits += [Limit(dict.fromkeys(ds, 1), low, high, rule) for ds in groups.values()]
        return self

    def never(self, together: Iterable[Sequence[Decision]]) -> "Truth":
        rule = self._new_rule()
        self.limits += [Limit(dict.fromkeys(some, 1), 0, len(some) - 1, rule) for some in together]
        return self

    def _new_rule(self) -> str:
        return f"rule {len({limit.rule for limit in self.limits}) + 1}"

    def allows(self, true: set[Decision], false: set[Decision]) -> bool:
        """No one limit is broken already."""
        return all(
            sum(w for d, w in limit.weights.items() if d in true) <= limit.high
            and sum(w for d, w in limit.weights.items() if d not in false) >= limit.low
            for limit in self.limits
        )

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        plain = {name: [{name: item} for item in items] for name, items in self.dimensions.items()}
        for stem, rows in {**plain, **self.tables}.items():
            write_rows(folder / f"{stem}.csv", rows)
        return folder


def sudoku(height: int, width: int, **options: bool) -> Truth:
    problem = Sudoku(height, width, **options)
    truth = Truth(problem.dimensions, problem.tables()).per(lambda *d: d[:-1], 1, 1)
    for rule, units in problem.units.items():
        for unit, value in product(units, problem.values):
            truth.limits.append(Limit({(*problem.keys[place], value): 1 for place in unit}, 0, 1, rule))
    return truth


def queens(size: int) -> Truth:
    problem = Queens(size)
    truth = Truth(problem.dimensions, problem.tables()).per(lambda queen, _: queen, 1, 1)
    for a, b in ((1, 0), (0, 1), (1, 1), (1, -1)):
        line = {square: a * row + b * col for square, (row, col) in problem.places.items()}
        truth.per(lambda _, square, line=line: line[square], 0, 1)
    return truth


def queens_by_index(size: int) -> Truth:
    truth = Truth({"index": range(1, size + 1), "value": range(1, size + 1)}).per(lambda i, _: i, 1, 1)
    return truth.per(lambda _, v: v, 0, 1).per(lambda i, v: i + v, 0, 1).per(lambda i, v: i - v, 0, 1)


def colouring(nodes: int, colours: int, hidden: bool = False) -> Truth:
    problem = Colouring(Random(0), nodes, colours)
    truth = Truth(problem.dimensions, {} if hidden else problem.tables()).per(lambda node, _: node, 1, 1)
    return truth.never([(a, colour), (b, colour)] for a, b in problem.edges for colour in problem.colours)


def knapsacks(items: int, sacks: int, hidden: bool = False) -> Truth:
    """A hidden capacity is the same for all, and in no table."""
    problem = Knapsack(Random(0), items, sacks)
    truth = Truth(problem.dimensions, {"item": problem.tables()["item"]} if hidden else problem.tables())
    for sack, most in problem.capacities.items():
        weights: dict[Decision, int] = {(item, sack): weight for item, weight in problem.weights.items()}
        truth.limits.append(Limit(weights, 0, problem.capacities["K1"] if hidden else most, "capacity"))
    return truth.per(lambda item, _: item, 0, 1)


def exams() -> Truth:
    problem = Exams(Random(0))
    truth = Truth(problem.dimensions, problem.tables()).per(lambda paper, *_: paper, 1, 1)
    truth.per(lambda _, *place: place, 0, 1)
    truth.never([d] for d in truth.decisions if problem.entrants[d[0]] > problem.seats[d[2]])
    for pair in problem.conflicts:
        truth.per(lambda paper, sitting, _, pair=pair: sitting if paper in pair else None, 0, 1)
    return truth


def round_robin(size: int) -> Truth:
    teams = names("T", size)
    tables = {"team": [{"team": team} for team in teams]}
    truth = Truth({"round": range(1, size), "home": teams, "away": teams}, tables)
    for team in teams:
        truth.per(lambda day, *pair, team=team: day if team in pair else None, 1, 1)
    truth.per(lambda _, home, away: frozenset((home, away)) if home != away else None, 1, 1)
    return truth.never([d] for d in truth.decisions if d[1] == d[2])


def small_roster() -> Truth:
    """One shift a day, two or three on each shift, no early after a night, and five shifts at most."""
    people, days = names("P", 10), range(1, 8)
    truth = Truth({"person": people, "day": days, "shift": ["early", "late", "night"]})
    truth.per(lambda p, d, _: (p, d), 0, 1).per(lambda _, d, s: (d, s), 2, 3).per(lambda p, *_: p, 0, 5)
    return truth.never([(p, d, "night"), (p, d + 1, "early")] for p in people for d in days[:-1])


TRUTHS: dict[str, Callable[[], Truth]] = {
    "sudoku-4": lambda: sudoku(2, 2),
    "sudoku-9": lambda: sudoku(3, 3),
    "queens-8": lambda: queens(8),
    "colouring": lambda: colouring(10, 10),
    "sudoku-9-hidden": lambda: sudoku(3, 3, hidden=True),
    "sudoku-9-matrix": lambda: sudoku(3, 3, matrix=True),
    "sudoku-2x3-matrix": lambda: sudoku(2, 3, matrix=True),
    "sudoku-diagonals": lambda: sudoku(3, 3, diagonals=True),
    "queens-10-by-index": lambda: queens_by_index(10),
    "colouring-40": lambda: colouring(40, 6),
    "colouring-hidden-edges": lambda: colouring(8, 6, hidden=True),
    "knapsacks": lambda: knapsacks(20, 3),
    "knapsacks-hidden-capacity": lambda: knapsacks(20, 2, hidden=True),
    "exams": exams,
    "round-robin": lambda: round_robin(6),
    "small-roster": small_roster,
}
