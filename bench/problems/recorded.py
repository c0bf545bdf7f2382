"""Checkers for the public data folders. The rules are those that each folder's SOURCE.md states."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from bench.problems.folders import read_rows
from bench.problems.problem import Problem, Rows, Solution, distinct, failed, pick
from bench.problems.roster_rules import (
    absent,
    cover,
    longest_run,
    never_after,
    one_shift,
    shortest_run,
    total,
    weekends_worked,
)
from bench.problems.workplace import Roster, Workplace


def read_facts(folder: Path, example: str) -> dict[str, Rows]:
    """One example's attribute and relation tables, by file stem."""
    paths = (path for path in sorted(folder.glob("*.csv")) if path.stem not in ("solutions", "examples"))
    return {p.stem: [row for row in read_rows(p) if row.pop("example", example) == example] for p in paths}


def column(rows: Rows, name: str) -> list[Any]:
    return [row[name] for row in rows]


def grouped(rows: Rows, key: str, value: str) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[key]].append(row[value])
    return dict(groups)


def indices(days_by_person: dict[str, list[str]], days: list[str]) -> dict[str, list[int]]:
    return {person: [days.index(day) for day in own] for person, own in days_by_person.items()}


class Ward(Workplace):
    def __init__(self, folder: Path, example: str) -> None:
        self.facts = facts = read_facts(folder, example)
        nurses = {row["nurse"]: row for row in facts["nurse"]}
        seniors, trainees = (
            [n for n in nurses if nurses[n][flag] == "true"] for flag in ("senior", "trainee")
        )
        hours = {row["shift"]: int(row["hours"]) for row in facts["shift"]}
        days = column(facts["day"], "day")
        earlies = [2 if weekend == "true" else 3 for weekend in column(facts["day"], "weekend")]
        super().__init__(
            {"nurse": list(nurses), "day": days, "shift": list(hours)},
            {
                "one shift a day": one_shift(list(hours)),
                "leave": absent(indices(grouped(facts["leave"], "nurse", "day"), days)),
                "contract hours": lambda r, p: [total(r, p, hours) <= int(nurses[p]["max_hours"])],
                "no day shift after a night": never_after([("N", "E"), ("N", "L")]),
                "no early after a late": never_after([("L", "E")]),
                "five days running at most": longest_run(lambda _: 5),
                "no lone day off": shortest_run(lambda _: 2, rest=True),
            },
            {
                "early cover": lambda r, d: [r.heads(d, "E") == earlies[d]],
                "late cover": cover("L", 2, 3),
                "night cover": cover("N", 1, 1),
                "senior on earlies": lambda r, d: [r.heads(d, "E", seniors) >= 1],
                "no trainee nights": lambda r, d: [r.heads(d, "N", trainees) == 0],
            },
        )

    def tables(self) -> dict[str, Rows]:
        return self.facts


class ShiftInstance(Workplace):
    """The hard rules of Curtois and Qu's shift scheduling benchmark."""

    def __init__(self, folder: Path) -> None:
        self.facts = facts = read_facts(folder, "1")
        staff = {row["staff"]: row for row in facts["staff"]}
        minutes = {row["shift"]: int(row["minutes"]) for row in facts["shift"]}
        caps = {(row["staff"], row["shift"]): int(row["most"]) for row in facts["shift_cap"]}
        days = column(facts["day"], "day")
        weekends = [(day, day + 1) for day in range(5, len(days), 7)]
        clashes = {(row["shift1"], row["shift2"]) for row in facts["cannot_follow"]}

        def successions(r: Roster, p: str) -> Iterator[bool]:
            row = r.rows[p]
            return ((a, b) not in clashes for d in r.days(p)[:-1] for a in row[d] for b in row[d + 1])

        super().__init__(
            {"staff": list(staff), "day": days, "shift": list(minutes)},
            {
                "one shift a day": one_shift(list(minutes)),
                "day off": absent(indices(grouped(facts["day_off"], "staff", "day"), days)),
                "cannot follow": successions,
                "shift cap": lambda r, p: (total(r, p, {s: 1}) <= caps[p, s] for s in minutes),
                "max minutes": lambda r, p: [total(r, p, minutes) <= int(staff[p]["max_minutes"])],
                "min minutes": lambda r, p: [total(r, p, minutes) >= int(staff[p]["min_minutes"])],
                "max run": longest_run(lambda p: int(staff[p]["max_run"])),
                "min run": shortest_run(lambda p: int(staff[p]["min_run"])),
                "min rest": shortest_run(lambda p: int(staff[p]["min_rest"]), rest=True),
                "max weekends": weekends_worked(weekends, lambda p: int(staff[p]["max_weekends"])),
            },
            {},
        )

    def tables(self) -> dict[str, Rows]:
        return self.facts

    def single_cell_misses(self, solution: Solution, count: int, rng: Random) -> list[Solution]:
        """A uniform sample of the edits to one cell that break exactly one hard rule."""
        roster = self.roster(solution)
        misses: dict[Solution, None] = {}
        while len(misses) < count:
            if self.broken_alone(roster, edit := self.rewrite_cell(rng)):
                misses[self.edited(roster, edit)] = None
        return list(misses)


class Timetable(Problem):
    """The competition's four hard rules; its one on conflicts is counted as two, teachers and curricula."""

    rules = ("lectures", "room clash", "teacher clash", "curriculum clash", "unavailable")

    def __init__(self, folder: Path) -> None:
        self.facts = read_facts(folder, "1")
        self.courses = {row["course"]: row for row in self.facts["course"]}
        self.curricula = grouped(self.facts["part_of"], "course", "curriculum")
        self.unavailable = {(row["course"], row["day"], row["period"]) for row in self.facts["unavailable"]}
        lectures = read_rows(folder / "solutions.csv")
        self.dimensions = {
            "course": list(self.courses),
            "room": column(self.facts["room"], "room"),
            **{name: sorted(set(column(lectures, name))) for name in ("day", "period")},
        }

    def tables(self) -> dict[str, Rows]:
        return self.facts

    def broken(self, solution: Solution) -> set[str]:
        given = Counter(course for course, *_ in solution)
        times = [(course, (day, period)) for course, _, day, period in solution]
        return failed(
            {
                "lectures": all(
                    given[course] == int(row["lectures"]) for course, row in self.courses.items()
                ),
                "room clash": distinct(lecture[1:] for lecture in solution),
                "teacher clash": distinct((self.courses[course]["teacher"], when) for course, when in times),
                "curriculum clash": distinct(
                    (q, when) for c, when in times for q in self.curricula.get(c, ())
                ),
                "unavailable": not any((course, *when) in self.unavailable for course, when in times),
            }
        )

    def change(self, solution: Solution, rng: Random) -> Solution:
        if rng.random() < 0.3:
            return super().change(solution, rng)
        lecture = pick(solution, rng)
        elsewhere = (rng.choice(self.dimensions[name]) for name in ("room", "day", "period"))
        return solution - {lecture} | {(lecture[0], *elsewhere)}
