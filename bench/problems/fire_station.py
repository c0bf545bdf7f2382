"""A fire station's four weeks: pairs, runs, weekends, private limits and one exception."""

from random import Random

from bench.problems.problem import Rows, names
from bench.problems.roster_rules import (
    cover,
    longest_run,
    never_after,
    one_shift,
    shortest_run,
    total,
    weekends_worked,
)
from bench.problems.workplace import Workplace

CREW = names("FF", 16)
DRIVERS = CREW[::2]
WATCHES = ("light", "dark")
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
# No table holds these two, so they can only be learned from the rosters.
MOST_NIGHTS = dict.fromkeys(CREW, 8) | {"FF3": 2, "FF6": 2, "FF11": 4, "FF14": 4}
NEEDS_NO_REST = "FF8"


class FireStation(Workplace):
    def __init__(self, rng: Random) -> None:
        paired = rng.sample(CREW, 10)
        pairs = list(zip(paired[::2], paired[1::2], strict=True))
        self.apart, self.shadows = pairs[:3], pairs[3:]
        weekends = [(day, day + 1) for day in range(5, 28, 7)]
        super().__init__(
            {"firefighter": CREW, "tour": range(1, 29), "watch": WATCHES},
            {
                "two days running at least": shortest_run(lambda _: 2),
                "two days off at least": shortest_run(lambda _: 2, rest=True),
                "four days running at most": longest_run(lambda _: 4),
                "three weekends at most": weekends_worked(weekends, lambda _: 3),
                "no light after dark, but for one": never_after([("dark", "light")], [NEEDS_NO_REST]),
                "own limit on nights": lambda r, p: [total(r, p, {"dark": 1}) <= MOST_NIGHTS[p]],
                "one watch a day": one_shift(WATCHES),
            },
            {
                "light cover": cover("light", 4, 5),
                "dark cover": cover("dark", 3, 3),
                "a driver on each watch": lambda r, d: (r.heads(d, w, DRIVERS) >= 1 for w in WATCHES),
                "kept apart": lambda r, d: (r.heads(d, w, pair) <= 1 for pair in self.apart for w in WATCHES),
                "kept together": lambda r, d: (
                    r.has(pupil, d, w) <= r.has(mentor, d, w)
                    for pupil, mentor in self.shadows
                    for w in WATCHES
                ),
            },
        )

    def tables(self) -> dict[str, Rows]:
        return {
            "firefighter": [{"firefighter": who, "driver": who in DRIVERS} for who in CREW],
            "tour": [
                {"tour": day + 1, "weekday": WEEKDAYS[day % 7], "week": day // 7 + 1, "weekend": day % 7 >= 5}
                for day in range(len(self.days))
            ],
            "watch": [{"watch": watch} for watch in WATCHES],
            "feud": [{"firefighter1": one, "firefighter2": other} for one, other in self.apart],
            "shadows": [{"firefighter1": pupil, "firefighter2": mentor} for pupil, mentor in self.shadows],
        }
