"""Multiple knapsack, as item x knapsack."""

from collections import Counter
from random import Random

from bench.problems.problem import Problem, Rows, Solution, distinct, failed, names, pick


class Knapsack(Problem):
    rules = ("one knapsack at most", "capacity")

    def __init__(self, rng: Random, items: int = 20, knapsacks: int = 3) -> None:
        self.weights = {item: rng.randint(2, 20) for item in names("I", items)}
        self.values = {item: rng.randint(1, 50) for item in self.weights}
        # Room for about two thirds of the weight, so that the capacities bind.
        share = sum(self.weights.values()) / knapsacks
        self.capacities = {sack: round(share * rng.uniform(0.5, 0.8)) for sack in names("K", knapsacks)}
        self.dimensions = {"item": list(self.weights), "knapsack": list(self.capacities)}

    def tables(self) -> dict[str, Rows]:
        return {
            "item": [{"item": i, "weight": self.weights[i], "value": self.values[i]} for i in self.weights],
            "knapsack": [{"knapsack": sack, "capacity": most} for sack, most in self.capacities.items()],
        }

    def load(self, solution: Solution, sack: str) -> int:
        return sum(self.weights[item] for item, where in solution if where == sack)

    def broken(self, solution: Solution) -> set[str]:
        return failed(
            {
                "one knapsack at most": distinct(item for item, _ in solution),
                "capacity": all(self.load(solution, sack) <= most for sack, most in self.capacities.items()),
            }
        )

    def sample(self, rng: Random) -> Solution:
        """Twenty sweeps of Gibbs sampling."""
        packed: dict[str, str | None] = dict.fromkeys(self.weights)
        loads: Counter[str | None] = Counter()
        for item, weight in 20 * list(self.weights.items()):
            loads[packed[item]] -= weight
            roomy = [sack for sack, most in self.capacities.items() if loads[sack] + weight <= most]
            packed[item] = rng.choice([None, *roomy])
            loads[packed[item]] += weight
        return frozenset((item, sack) for item, sack in packed.items() if sack)

    def change(self, solution: Solution, rng: Random) -> Solution:
        if rng.random() < 0.5:
            return solution ^ {(pick(solution, rng)[0], rng.choice(self.dimensions["knapsack"]))}
        # The lightest item that overfills a knapsack.
        sack = rng.choice(self.dimensions["knapsack"])
        room = self.capacities[sack] - self.load(solution, sack)
        heavy = [
            item for item, weight in self.weights.items() if weight > room and (item, sack) not in solution
        ]
        if not heavy:
            return solution
        lightest = min(heavy, key=self.weights.__getitem__)
        return frozenset(decision for decision in solution if decision[0] != lightest) | {(lightest, sack)}
