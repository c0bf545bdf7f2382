"""The paper's rostering problem: 8 employees x 168 shifts.

The paper gives the sizes, attributes and rules, but no calendar. Here each of 28 days has three early and
three late shifts of eight hours, and at weekends one of each three is optional.
"""

from collections import Counter
from itertools import product
from random import Random

from bench.problems.problem import Problem, Rows, Solution, distinct, failed, names

LEAST_HOURS, MOST_HOURS, DURATION, PARALLEL = 160, 168, 8, 3


class Rostering(Problem):
    rules = ("hours", "mandatory shifts", "optional shifts", "no parallel shifts")

    def __init__(self) -> None:
        slots = list(product(range(28), (False, True), range(PARALLEL)))
        self.employees = names("E", 8)
        self.shifts = {
            shift: {
                "early": not late,
                "late": late,
                "optional": day % 7 >= 5 and post == PARALLEL - 1,
                "start": 24 * day + DURATION * late,
                "finish": 24 * day + DURATION * late + DURATION,
                "duration": DURATION,
            }
            for shift, (day, late, post) in zip(names("S", len(slots)), slots, strict=True)
        }
        self.dimensions = {"employee": self.employees, "shift": list(self.shifts)}

    def tables(self) -> dict[str, Rows]:
        return {
            "employee": [{"employee": employee} for employee in self.employees],
            "shift": [{"shift": shift, **facts} for shift, facts in self.shifts.items()],
        }

    def broken(self, solution: Solution) -> set[str]:
        loads, heads = Counter(who for who, _ in solution), Counter(shift for _, shift in solution)
        return failed(
            {
                "hours": all(LEAST_HOURS <= DURATION * loads[who] <= MOST_HOURS for who in self.employees),
                "mandatory shifts": all(heads[s] == 1 for s in self.shifts if not self.shifts[s]["optional"]),
                "optional shifts": all(heads[s] <= 1 for s in self.shifts if self.shifts[s]["optional"]),
                "no parallel shifts": distinct((who, self.shifts[s]["start"]) for who, s in solution),
            }
        )

    def sample(self, rng: Random) -> Solution:
        """A random walk by exchanges and reassignments, from a rotation of the employees."""
        shifts = list(self.shifts)
        order = rng.sample(self.employees, len(self.employees))
        owners: list[str | None] = [order[index % len(order)] for index in range(len(shifts))]
        loads = Counter(owners)

        def free(who: str | None, index: int) -> bool:
            if who is None:
                return bool(self.shifts[shifts[index]]["optional"])
            first = index - index % PARALLEL
            return who not in owners[first : first + PARALLEL]

        for _ in range(8 * len(shifts)):
            one, other = rng.randrange(len(shifts)), rng.randrange(len(shifts))
            if free(owners[one], other) and free(owners[other], one):
                owners[one], owners[other] = owners[other], owners[one]
            old, new = owners[one], rng.choice([None, *order])
            spare = old is None or DURATION * loads[old] > LEAST_HOURS
            if spare and (new is None or DURATION * loads[new] < MOST_HOURS) and free(new, one):
                owners[one] = new
                loads[old] -= 1
                loads[new] += 1
        return frozenset((who, shift) for who, shift in zip(owners, shifts, strict=True) if who)
