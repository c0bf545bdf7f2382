"""Rosters as people keep them: a sheet a month, with leave in the cells, slips, and rules that change."""

import calendar
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from pathlib import Path
from random import Random

import unwritten
from bench.problems.folders import write_table

AWAY = ("AL", "S")
READING = {"layout": "grid", "off": AWAY}
OPTIONS = ("--layout", "grid", "--off", ",".join(AWAY))
MONTHS, VALID, _CHANGED_IN, _MISSES, _EDITS = 6, 4, 4, 4, 110


@dataclass
class Sheet:
    """Rows of cells. The people begin in row `top`, and the days in column `left`."""

    rows: list[list[object]]
    top: int
    left: int
    people: int
    days: int

    def copy(self) -> "Sheet":
        return Sheet([list(row) for row in self.rows], self.top, self.left, self.people, self.days)

    def write(self, path: Path) -> Path:
        write_table(path, [["" if cell is None else cell for cell in row] for row in self.rows])
        return path

    def _cells(self, rng: Random) -> tuple[list[object], list[object], int]:
        """Two people who are not away on some day, and do not do the same."""
        while True:
            one, other = rng.sample(self.rows[self.top : self.top + self.people], 2)
            day = self.left + rng.randrange(self.days)
            if one[day] != other[day] and not {one[day], other[day]} & {*AWAY}:
                return one, other, day

    def swap(self, rng: Random, days: int = 1, extends: bool = False) -> None:
        """With `extends`, the best of many tries at giving someone another day after a long run."""
        tries = [self._cells(rng) for _ in range(60 if extends else 1)]
        same = rng.random() < 0.5

        def run(found: tuple[list[object], list[object], int]) -> int:
            one, other, day = found
            before = reversed(one[self.left : day] if other[day] and not one[day] else [])
            return len(
                list(
                    takewhile(lambda code: code == other[day] if same else code not in (None, *AWAY), before)
                )
            )

        one, other, day = max(tries, key=run)
        for k in range(day, min(day + days, self.left + self.days)):
            if not {one[k], other[k]} & {*AWAY}:
                one[k], other[k] = other[k], one[k]

    def clear(self, rng: Random, code: str | None = None) -> None:
        one, other, day = self._cells(rng)
        (one if one[day] else other)[day] = code


def near_misses(rules: unwritten.Rules, valid: Sequence[Sheet], folder: Path, rng: Random) -> dict[Path, str]:
    """Sheets with a swap or a gap that breaks one rule alone, a few for each rule, with its sentence."""
    paths = []
    for number in range(_EDITS * len(valid)):
        sheet = valid[number % len(valid)].copy()
        if rng.random() < 0.05:
            sheet.clear(rng)
        else:
            sheet.swap(rng, rng.choice((1, 1, 2, 3)), extends=rng.random() < 0.5)
        paths.append(sheet.write(folder / f"edit-{number}.csv"))
    found = defaultdict(list)
    for path, checked in zip(paths, unwritten.check(rules, paths, **READING), strict=True):
        if len(broken := {violation.english for violation in checked.violations}) == 1:
            found[broken.pop()].append(path)
    return {path: rule for rule, some in found.items() for path in some[:_MISSES]}


@dataclass(frozen=True)
class Workplace:
    """`rules` are about `assigned(name, day, shift)`. For three months, `before` changes their text."""

    name: str
    columns: str
    staff: str  # a person to a line
    codes: str
    rules: str
    before: dict[str, str] = field(default_factory=dict)
    swaps: int = 9  # a month

    def model(self, month: int = MONTHS) -> unwritten.Rules:
        text = "\n".join(line.strip() for line in self.rules.strip().splitlines())
        for now, then in self.before.items() if month < _CHANGED_IN else ():
            text = text.replace(now, then)
        codes = ", ".join(f'"{code}"' for code in self.codes.split())
        head = f'unwritten 1\ndecide assigned(name, day, shift)\nobjects shift: {codes}\naway: "AL", "S"\n'
        return unwritten.Rules.parse(head + text)

    def _blank(self, month: int, rng: Random) -> Sheet:
        days, titles = calendar.monthrange(2025, month)[1], ["Name", *self.columns.split(",")]
        rows: list[list[object]] = [[*titles, *(date(2025, month, k + 1) for k in range(days))]]
        rows += [[*person.split(), *[None] * days] for person in self.staff.split(",")]
        for row in rng.sample(rows[1:], len(rows) // 4):
            first, length = len(titles) + rng.randrange(days - 7), rng.randint(3, 7)
            row[first : first + length] = ["AL"] * length
        return Sheet(rows, 1, len(titles), len(rows) - 1, days)

    def _planned(self, month: int, path: Path, past: Sequence[Path], rng: Random) -> Sheet:
        while True:
            sheet = self._blank(month, rng)
            data = [*past[-1:], sheet.write(path)]
            solved = unwritten.solve(
                self.model(month), data, example=path.stem, seed=rng.randrange(1000), time_limit=10, **READING
            )
            if solved.solutions:
                break
            past = []  # a slip on its last days may leave no way to go on
        rows = {row[0]: row for row in sheet.rows}
        for name, day, code in solved.solutions[0].decisions:
            if day.month == month:
                rows[name][sheet.left + day.day - 1] = code
        return sheet

    def make(self, folder: Path, seed: int) -> tuple[list[Path], list[Sheet]]:
        """Writes the months as they were worked. Returns them, and some next months that keep every rule."""
        rng, past = Random(f"{self.name} {seed}"), []
        for month in range(1, MONTHS + 1):
            sheet = self._planned(month, path := folder / f"month-{month}.csv", past, rng)
            for _ in range(self.swaps):
                sheet.swap(rng)
            for _ in range(3):
                sheet.clear(rng, "S")
            past.append(sheet.write(path))
        return past, [self._planned(MONTHS + 1, folder / "next.csv", [], rng) for _ in range(VALID)]
