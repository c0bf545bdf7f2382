"""The published roster grids, with what their SOURCE.md says is true of each, and edited copies of them."""

import csv
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from bench.problems.folders import write_table
from bench.problems.problem import Solution
from bench.problems.roster_rules import always_after, cover, never_after, one_shift, total
from bench.problems.workplace import DayRule, PersonRule, Workplace


@dataclass(frozen=True)
class Sheet:
    """Where the main month lies in a file, counted from 0, and its known rules."""

    rows: range
    columns: range
    daily: Mapping[str, tuple[int, int]]
    successions: Mapping[str, PersonRule]
    limits: Mapping[str, tuple[int, int]]
    """The least and most of a code that a person has. These may come out as hunches."""
    other_limits: Mapping[str, PersonRule] = field(default_factory=dict)
    flags: bool = False
    """Whether a day has a column of 0 and 1 for each shift."""


def followed(first: str, *following: str) -> dict[str, PersonRule]:
    return {f"{first} then {' or '.join(following)}": always_after(first, following)}


FLAGGED_SHIFTS = ("S0", "S1", "S2")
TWO_SHIFTS = Sheet(
    range(3, 33),
    range(7, 37),
    {"長": (4, 4), "★": (4, 4), "◎": (4, 4), "日": (3, 14)},
    followed("長", "★") | followed("★", "◎") | followed("◎", "週", "年"),
    {"週": (8, 9), "年": (0, 1), "★": (0, 5)},
)
SHEETS = {
    "ward-2shift": TWO_SHIFTS,
    "ward-2shift-whole-sheet": TWO_SHIFTS,
    "ward-3shift": Sheet(
        range(3, 28),
        range(7, 38),
        {"深": (3, 3), "準": (3, 3)},
        followed("深", "準") | followed("準", "公", "祝"),
        {"深": (0, 5), "公": (0, 8)},
    ),
    "ward-34-staff": Sheet(
        range(3, 37),
        range(5, 36),
        {"夜": (2, 2), "残": (1, 1), "明": (2, 3)},
        followed("夜", "明"),
        {"夜": (0, 4)},
    ),
    "care-home": Sheet(
        range(3, 51),
        range(7, 35),
        {"早": (5, 5), "深２": (5, 5), "遅３": (4, 4), "夜": (4, 4), "レ": (2, 2)},
        followed("夜", "明"),
        {"公": (9, 9)},
    ),
    "factory-4groups-3shifts": Sheet(
        range(2, 102),
        range(5, 36),
        {"1": (17, 28), "2": (16, 27), "3": (17, 25)},
        followed("3", "3", "P", "○") | {"no 1 after 2": never_after([("2", "1")])},
        {"3": (0, 8), "P": (0, 3)},
    ),
    "countor-example": Sheet(
        range(2, 14),
        range(1, 22),
        dict.fromkeys(FLAGGED_SHIFTS, (1, 3)),
        {},
        {},
        {
            "one shift a day": one_shift(FLAGGED_SHIFTS),
            "shifts a person": lambda r, p: [2 <= total(r, p, dict.fromkeys(FLAGGED_SHIFTS, 1)) <= 5],
        },
        flags=True,
    ),
}


def within(code: str, least: int, most: int) -> PersonRule:
    return lambda r, p: [least <= total(r, p, {code: 1}) <= most]


class Grid(Workplace):
    """A person is a row's number, and a day the number of its first column."""

    def __init__(self, path: Path) -> None:
        self.sheet = sheet = SHEETS[path.stem]
        with path.open(encoding="utf-8-sig", newline="") as file:
            self.cells = list(csv.reader(file))
        places = [(row, col) for row in sheet.rows for col in sheet.columns]
        if sheet.flags:
            days = sheet.columns[:: len(FLAGGED_SHIFTS)]
            marked = (
                (row, day, *shift)
                for row in sheet.rows
                for day in days
                for shift in enumerate(FLAGGED_SHIFTS)
            )
            self.original = frozenset(
                (str(r), d, s) for r, d, at, s in marked if self.cells[r][d + at] == "1"
            )
        else:
            days = sheet.columns
            self.original = frozenset((str(r), c, self.cells[r][c]) for r, c in places if self.cells[r][c])
        self.limits = {f"{code} a person": within(code, *bounds) for code, bounds in sheet.limits.items()}
        self.limits |= sheet.other_limits
        daily: dict[str, DayRule] = {
            f"{code} a day": cover(code, *ends) for code, ends in sheet.daily.items()
        }
        codes = sorted({code for _, _, code in self.original})
        people = [str(row) for row in sheet.rows]
        super().__init__(
            {"staff": people, "day": days, "shift": codes}, {**sheet.successions, **self.limits}, daily
        )

    def write(self, path: Path, solution: Solution) -> None:
        """The file as it is, but for the main month's cells."""
        cells = [list(row) for row in self.cells]
        for person, row in self.roster(solution).rows.items():
            if self.sheet.flags:
                texts = [str(int(shift in cell)) for cell in row for shift in FLAGGED_SHIFTS]
            else:
                texts = [",".join(cell) for cell in row]
            cells[int(person)][self.sheet.columns.start : self.sheet.columns.stop] = texts
        write_table(path, cells)

    def near_misses(self, solution: Solution, rng: Random, tries: int = 2000) -> dict[str, Solution]:
        """Leave out those that an empty or a doubled cell would give away."""
        misses = super().near_misses(solution, rng, tries)
        filled = Counter(decision[:2] for decision in solution)
        return {
            rule: miss
            for rule, miss in misses.items()
            if self.sheet.flags or Counter(decision[:2] for decision in miss) == filled
        }
