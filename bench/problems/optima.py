"""Small problems with an objective, each instance with its own facts, solved by a model of their own."""

from collections.abc import Callable
from itertools import product
from random import Random
from typing import Any

from ortools.sat.python import cp_model

from bench.problems.problem import Decision, Problem, Rows, Solution, names

Excess = Callable[[Any], Any]  # max(0, x)


class Optimised(Problem):
    hard: str
    """The hard rules, as a rules file."""

    def demands(self, x: dict[Decision, Any]) -> list[Any]:
        raise NotImplementedError

    def objective(self, x: dict[Decision, Any], excess: Excess) -> Any:
        raise NotImplementedError

    def _truths(self, solution: Solution) -> dict[Decision, int]:
        return {key: int(key in solution) for key in product(*self.dimensions.values())}

    def broken(self, solution: Solution) -> set[str]:
        return set() if all(self.demands(self._truths(solution))) else {"hard"}

    def cost(self, solution: Solution) -> int:
        return self.objective(self._truths(solution), lambda amount: max(amount, 0))

    def optimum(self, seed: int) -> Solution | None:
        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        x = {key: model.new_bool_var("") for key in product(*self.dimensions.values())}

        def excess(amount: Any) -> Any:
            model.add((beyond := model.new_int_var(0, 1000, "")) >= amount)
            return beyond

        for demand in self.demands(x):
            model.add(demand)
        model.minimize(self.objective(x, excess))
        solver.parameters.num_workers, solver.parameters.random_seed = 1, seed
        solver.parameters.linearization_level = 2
        if solver.solve(model) != cp_model.OPTIMAL:
            return None
        return frozenset(key for key, variable in x.items() if solver.value(variable))


class Week(Optimised):
    """Wishes, nights beyond two, an early after a late, and agency staff, weighted at random."""

    hard = """unwritten 1
decide assigned(nurse, day, shift)
for n in nurse, d in day: count(assigned(n, d, _)) <= 1
for d in day, s in shift: count(assigned(_, d, s)) = demand(d, s).heads
for n in nurse: count(assigned(n, _, _)) <= 5
"""

    def __init__(self, rng: Random, taste: Random) -> None:
        self.weights = [taste.randint(1, 6) for _ in range(4)]
        self.nurses, self.days, self.shifts = names("N", rng.randint(7, 8)), range(1, 8), ("E", "L", "N")
        self.dimensions = {"nurse": self.nurses, "day": self.days, "shift": self.shifts}
        self.heads = {key: rng.randint(1, 2) for key in product(self.days, self.shifts)}
        self.agency = rng.sample(self.nurses, 3)
        self.off = rng.sample(list(product(self.nurses, self.days)), 22)

    def tables(self) -> dict[str, Rows]:
        return {
            "nurse": [{"nurse": n, "agency": n in self.agency} for n in self.nurses],
            "day": [{"day": d} for d in self.days],
            "shift": [{"shift": s} for s in self.shifts],
            "demand": [{"day": d, "shift": s, "heads": heads} for (d, s), heads in self.heads.items()],
            "wish_off": [{"nurse": n, "day": d} for n, d in sorted(self.off)],
        }

    def demands(self, x: dict[Decision, Any]) -> list[Any]:
        return [
            *(sum(x[n, d, s] for s in self.shifts) <= 1 for n in self.nurses for d in self.days),
            *(sum(x[n, d, s] for n in self.nurses) == heads for (d, s), heads in self.heads.items()),
            *(sum(x[n, d, s] for d, s in self.heads) <= 5 for n in self.nurses),
        ]

    def objective(self, x: dict[Decision, Any], excess: Excess) -> Any:
        amounts = (
            sum(x[n, d, s] for n, d in self.off for s in self.shifts),
            sum(excess(sum(x[n, d, "N"] for d in self.days) - 2) for n in self.nurses),
            sum(excess(x[n, d, "L"] + x[n, d + 1, "E"] - 1) for n in self.nurses for d in self.days[:-1]),
            sum(x[n, d, s] for n in self.agency for d, s in self.heads),
        )
        return sum(weight * amount for weight, amount in zip(self.weights, amounts, strict=True))


class Jobs(Optimised):
    """Travel, a worker's rate for each hour, and a charge for each worker who is called in."""

    hard = """unwritten 1
decide assigned(job, worker)
for j in job: count(assigned(j, _)) = 1
for w in worker: sum(j.hours for assigned(j, w)) <= w.capacity
"""

    def __init__(self, rng: Random, taste: Random) -> None:
        self.weights = taste.randint(1, 4), taste.randint(1, 3), taste.randint(10, 30)
        self.hours = {job: rng.randint(1, 6) for job in names("J", rng.randint(10, 14))}
        self.workers = {w: (rng.randint(10, 20), rng.randint(1, 5)) for w in names("W", rng.randint(5, 6))}
        self.km = {key: rng.randint(1, 15) for key in product(self.hours, self.workers)}
        self.dimensions = {"job": list(self.hours), "worker": list(self.workers)}

    def tables(self) -> dict[str, Rows]:
        return {
            "job": [{"job": job, "hours": hours} for job, hours in self.hours.items()],
            "worker": [
                {"worker": w, "capacity": most, "rate": rate} for w, (most, rate) in self.workers.items()
            ],
            "travel": [{"job": job, "worker": w, "km": km} for (job, w), km in self.km.items()],
        }

    def _load(self, x: dict[Decision, Any], worker: str) -> Any:
        return sum(hours * x[job, worker] for job, hours in self.hours.items())

    def demands(self, x: dict[Decision, Any]) -> list[Any]:
        return [
            *(sum(x[job, w] for w in self.workers) == 1 for job in self.hours),
            *(self._load(x, w) <= most for w, (most, _) in self.workers.items()),
        ]

    def objective(self, x: dict[Decision, Any], excess: Excess) -> Any:
        def called(worker: str) -> Any:
            so_far = 0
            for job in self.hours:
                so_far = so_far + excess(x[job, worker] - so_far)
            return so_far

        amounts = (
            sum(km * x[key] for key, km in self.km.items()),
            sum(rate * self._load(x, w) for w, (_, rate) in self.workers.items()),
            sum(map(called, self.workers)),
        )
        return sum(weight * amount for weight, amount in zip(self.weights, amounts, strict=True))
