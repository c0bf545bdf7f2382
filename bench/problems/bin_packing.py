"""Bin packing, as van x parcel, with one limit that no table states."""

from collections import Counter
from random import Random

from bench.problems.problem import Problem, Rows, Solution, failed, names, once_each, walk

PAYLOAD = 40


class BinPacking(Problem):
    rules = ("each parcel once", "payload", "one hazard a van")

    def __init__(self, rng: Random) -> None:
        vans = names("van", rng.randint(4, 6))
        # The parcels are made to fit: three or four to a van, the first of them perhaps hazardous.
        loads = [(van, place) for van in vans for place in range(rng.randint(3, 4))]
        parcels = names("parcel", len(loads))
        placed = dict(zip(parcels, rng.sample(loads, len(loads)), strict=True))
        self.kilos = {
            p: rng.randint(5, 15) if place < 2 else rng.randint(2, 5) for p, (_, place) in placed.items()
        }
        self.hazards = {parcel for parcel, (_, place) in placed.items() if place == 0 and rng.random() < 0.8}
        self.planted = frozenset((van, parcel) for parcel, (van, _) in placed.items())
        self.dimensions = {"van": vans, "parcel": parcels}

    def tables(self) -> dict[str, Rows]:
        return {
            "van": [{"van": van} for van in self.dimensions["van"]],
            "parcel": [{"parcel": p, "kilos": k, "hazard": p in self.hazards} for p, k in self.kilos.items()],
        }

    def broken(self, solution: Solution) -> set[str]:
        loads: Counter[str] = Counter()
        for van, parcel in solution:
            loads[van] += self.kilos[parcel]
        hazards = Counter(van for van, parcel in solution if parcel in self.hazards)
        return failed(
            {
                "each parcel once": once_each((parcel for _, parcel in solution), self.kilos),
                "payload": all(load <= PAYLOAD for load in loads.values()),
                "one hazard a van": all(count <= 1 for count in hazards.values()),
            }
        )

    def sample(self, rng: Random) -> Solution:
        return walk(self, self.planted, rng, 500)
