"""Car sequencing, as station x model: each option may take only so many cars in any window."""

from collections import Counter
from random import Random

from bench.problems.problem import Problem, Rows, Solution, failed, once_each, walk

# At most so many cars with the option in so many stations running.
WINDOWS = {"sunroof": (1, 2), "towbar": (2, 3), "leather": (2, 5)}
OPTIONS = {
    "base": (),
    "sun": ("sunroof",),
    "farm": ("towbar",),
    "tour": ("sunroof", "towbar"),
    "luxe": ("sunroof", "leather"),
    "ranch": ("towbar", "leather"),
}


class CarSequencing(Problem):
    rules = ("one car a station", "orders", *WINDOWS)

    def __init__(self, rng: Random) -> None:
        self.stations = range(1, rng.randint(24, 30) + 1)
        self.dimensions = {"station": self.stations, "model": list(OPTIONS)}
        # The orders are those of one sequence, built car by car.
        self.planted: Solution = frozenset()
        for station in self.stations:
            longer = [self.planted | {(station, model)} for model in OPTIONS]
            self.planted = rng.choice([line for line in longer if all(self._spaced(line).values())])
        self.orders = Counter(model for _, model in self.planted)

    def tables(self) -> dict[str, Rows]:
        models = [
            {"model": model, "ordered": self.orders[model]} | {option: option in own for option in WINDOWS}
            for model, own in OPTIONS.items()
        ]
        return {"station": [{"station": station} for station in self.stations], "model": models}

    def broken(self, solution: Solution) -> set[str]:
        filled = once_each((station for station, _ in solution), self.stations)
        built = Counter(model for _, model in solution)
        return failed({"one car a station": filled, "orders": built == self.orders} | self._spaced(solution))

    def sample(self, rng: Random) -> Solution:
        return walk(self, self.planted, rng, 600)

    def _spaced(self, solution: Solution) -> dict[str, bool]:
        holds = {}
        for option, (most, window) in WINDOWS.items():
            fitted = sorted(station for station, model in solution if option in OPTIONS[model])
            holds[option] = all(
                last - first >= window for first, last in zip(fitted, fitted[most:], strict=False)
            )
        return holds
