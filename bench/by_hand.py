"""CP-SAT models written by hand from the true rules: the yardstick for `solve`.

Run as `python by_hand.py ward|shift-benchmark FOLDER OUT.csv`. It imports nothing of the project.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from ortools.sat.python import cp_model


class Roster:
    def __init__(self, folder, people):
        self.folder, self.title, self.model = folder, people, cp_model.CpModel()
        self.people, self.days, self.shifts = (
            {row[name]: row for row in self.table(name)} for name in (people, "day", "shift")
        )
        new = self.model.new_bool_var
        self.has = {(p, d, s): new("") for p in self.people for d in self.days for s in self.shifts}
        self.on = {(p, d): new("") for p in self.people for d in self.days}
        for (p, d), on in self.on.items():
            self.model.add_exactly_one([~on, *(self.has[p, d, s] for s in self.shifts)])

    def table(self, name):
        with (self.folder / f"{name}.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def absences(self, name):
        for row in self.table(name):
            self.model.add(self.on[row[self.title], row["day"]] == 0)

    def never_after(self, pairs):
        later, days = defaultdict(list), list(self.days)
        for first, second in pairs:
            later[first].append(second)
        for p in self.people:
            for d, e in zip(days, days[1:], strict=False):  # noqa: RUF007
                for first, some in later.items():
                    self.model.add_at_most_one([self.has[p, d, first], *(self.has[p, e, s] for s in some)])

    def runs(self, p, longest, shortest, rest):
        on = [self.on[p, d] for d in self.days]
        for start in range(len(on) - longest):
            self.model.add_bool_or([~day for day in on[start : start + longest + 1]])
        for inside, least in ((on, shortest), ([~day for day in on], rest)):
            for start in range(1, len(on)):
                for later in inside[start + 1 : start + least]:
                    self.model.add_bool_or([inside[start - 1], ~inside[start], later])

    def total(self, p, column):
        return sum(int(row[column]) * self.has[p, d, s] for d in self.days for s, row in self.shifts.items())


def ward(folder):
    r = Roster(folder, "nurse")
    r.absences("leave")
    r.never_after([("N", "E"), ("N", "L"), ("L", "E")])
    for d, day in r.days.items():
        earlies = 2 if day["weekend"] == "true" else 3
        for s, least, most in (("E", earlies, earlies), ("L", 2, 3), ("N", 1, 1)):
            r.model.add_linear_constraint(sum(r.has[p, d, s] for p in r.people), least, most)
        r.model.add_bool_or([r.has[p, d, "E"] for p, row in r.people.items() if row["senior"] == "true"])
    for p, row in r.people.items():
        r.runs(p, 5, 1, 2)
        r.model.add(r.total(p, "hours") <= int(row["max_hours"]))
        if row["trainee"] == "true":
            r.model.add_bool_and([~r.has[p, d, "N"] for d in r.days])
    return r


def shift_benchmark(folder):
    r = Roster(folder, "staff")
    r.absences("day_off")
    r.never_after([(row["shift1"], row["shift2"]) for row in r.table("cannot_follow")])
    for row in r.table("shift_cap"):
        r.model.add(sum(r.has[row["staff"], d, row["shift"]] for d in r.days) <= int(row["most"]))
    for p, row in r.people.items():
        r.runs(p, int(row["max_run"]), int(row["min_run"]), int(row["min_rest"]))
        r.model.add_linear_constraint(r.total(p, "minutes"), int(row["min_minutes"]), int(row["max_minutes"]))
        weekends = defaultdict(lambda: r.model.new_bool_var(""))
        for d, day in r.days.items():
            if day["weekend"] == "true":
                r.model.add_implication(r.on[p, d], weekends[day["week"]])
        r.model.add(sum(weekends.values()) <= int(row["max_weekends"]))
    return r


def main(kind, folder, output):
    roster = {"ward": ward, "shift-benchmark": shift_benchmark}[kind](Path(folder))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 8  # the whole portfolio; with one worker, some take minutes
    if solver.solve(roster.model) != cp_model.OPTIMAL:
        sys.exit("no roster")
    with Path(output).open("w", newline="", encoding="utf-8") as file:
        rows = [(1, *key) for key, variable in roster.has.items() if solver.value(variable)]
        csv.writer(file).writerows([("example", roster.title, "day", "shift"), *rows])


if __name__ == "__main__":
    main(*sys.argv[1:])
