"""A call centre's calendar month: dates, a demand table, skills, weekly hours and whole weekends."""

from calendar import SATURDAY, monthrange
from datetime import date
from itertools import groupby, product
from random import Random

from bench.problems.problem import Rows, names
from bench.problems.roster_rules import absent, never_after, one_shift, total
from bench.problems.workplace import Workplace

HOURS = {"open": 8, "mid": 6, "late": 8, "close": 9}
TOO_SOON = [("close", "open"), ("close", "mid"), ("late", "open")]
CONTRACTS = [24, 24, 32, 32, 32, 32, 32, 40, 40, 40, 40, 40, 40, 40]


class CallCentre(Workplace):
    def __init__(self, rng: Random) -> None:
        year, month = rng.randint(2015, 2025), rng.randint(1, 12)
        dates = [date(year, month, day + 1) for day in range(monthrange(year, month)[1])]
        days = range(len(dates))
        agents = sorted(rng.sample(names("agent", 18), len(CONTRACTS)))
        self.contracts = dict(zip(agents, rng.sample(CONTRACTS, len(agents)), strict=True))
        self.spanish = rng.sample(agents, 5)
        self.keyholders = rng.sample(agents, 7)
        self.holidays = {agent: sorted(rng.sample(days, 2)) for agent in agents}
        weeks = [list(week) for _, week in groupby(days, lambda day: dates[day].isocalendar().week)]
        saturdays = [day for day in days[:-1] if dates[day].weekday() == SATURDAY]
        self.demand = {
            (day, shift): rng.choice((1, 1, 2) if dates[day].weekday() >= SATURDAY else (1, 2, 2, 2))
            for day, shift in product(days, HOURS)
        }
        # Whole weekends need as many heads on Sunday as on Saturday.
        self.demand |= {(day + 1, shift): self.demand[day, shift] for day in saturdays for shift in HOURS}
        super().__init__(
            {"agent": agents, "date": dates, "slot": list(HOURS)},
            {
                "holidays": absent(self.holidays),
                "whole weekends": lambda r, p: (r.on(p, d) == r.on(p, d + 1) for d in saturdays),
                "only keyholders close": lambda r, p: [
                    p in self.keyholders or total(r, p, {"close": 1}) == 0
                ],
                "rest between slots": never_after(TOO_SOON),
                "weekly hours": lambda r, p: (total(r, p, HOURS, w) <= self.contracts[p] for w in weeks),
                "three closes in seven days": lambda r, p: (
                    total(r, p, {"close": 1}, days[d : d + 7]) <= 3 for d in days[:-6]
                ),
                "one slot a day": one_shift(list(HOURS)),
            },
            {
                "demand": lambda r, d: (r.heads(d, shift) == self.demand[d, shift] for shift in HOURS),
                "Spanish on mid": lambda r, d: [r.heads(d, "mid", self.spanish) >= 1],
            },
        )

    def tables(self) -> dict[str, Rows]:
        return {
            "agent": [
                {
                    "agent": a,
                    "contract": hours,
                    "spanish": a in self.spanish,
                    "keyholder": a in self.keyholders,
                }
                for a, hours in self.contracts.items()
            ],
            "date": [{"date": day} for day in self.days],
            "slot": [{"slot": slot, "length": hours} for slot, hours in HOURS.items()],
            "forecast": [{"date": self.days[d], "slot": s, "seats": n} for (d, s), n in self.demand.items()],
            "holiday": [
                {"agent": a, "date": self.days[d]} for a, days in self.holidays.items() for d in days
            ],
            "too_soon": [{"slot1": first, "slot2": second} for first, second in TOO_SOON],
        }
