"""Exam timetabling, as paper x sitting x hall, with a conflict relation."""

from itertools import combinations, product
from random import Random

from bench.problems.problem import Problem, Rows, Solution, distinct, failed, names, once_each, walk


class Exams(Problem):
    rules = ("each paper once", "one paper a hall", "seats", "shared students")

    def __init__(self, rng: Random) -> None:
        papers, sittings = names("paper", rng.randint(12, 16)), range(1, 9)
        self.seats = {
            "gym": rng.randint(150, 200),
            "library": rng.randint(80, 120),
            "lab": rng.randint(30, 60),
        }
        # The facts are made to fit one timetable.
        placed = dict(zip(papers, rng.sample(list(product(sittings, self.seats)), len(papers)), strict=True))
        self.entrants = {paper: rng.randint(10, self.seats[hall]) for paper, (_, hall) in placed.items()}
        apart = [(one, other) for one, other in combinations(papers, 2) if placed[one][0] != placed[other][0]]
        self.conflicts = rng.sample(apart, 2 * len(papers))
        self.planted = frozenset((paper, *place) for paper, place in placed.items())
        self.dimensions = {"paper": papers, "sitting": sittings, "hall": list(self.seats)}

    def tables(self) -> dict[str, Rows]:
        return {
            "paper": [{"paper": paper, "entrants": count} for paper, count in self.entrants.items()],
            "sitting": [{"sitting": sitting} for sitting in self.dimensions["sitting"]],
            "hall": [{"hall": hall, "seats": count} for hall, count in self.seats.items()],
            "overlap": [{"paper1": one, "paper2": other} for one, other in self.conflicts],
        }

    def broken(self, solution: Solution) -> set[str]:
        sittings: dict[str, set[int]] = {paper: set() for paper in self.entrants}
        for paper, sitting, _ in solution:
            sittings[paper].add(sitting)
        return failed(
            {
                "each paper once": once_each((paper for paper, _, _ in solution), self.entrants),
                "one paper a hall": distinct(decision[1:] for decision in solution),
                "seats": all(self.entrants[paper] <= self.seats[hall] for paper, _, hall in solution),
                "shared students": not any(sittings[one] & sittings[other] for one, other in self.conflicts),
            }
        )

    def sample(self, rng: Random) -> Solution:
        return walk(self, self.planted, rng, 800)
