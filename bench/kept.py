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


_ONE_A_DAY = "for n in name, d in day: count(assigned(n, d, _)) <= 1"
WORKPLACES = [
    Workplace(
        "hotel",
        "Grade,Days",
        "Ada Lead 5,Bea Lead 5,Cal Lead 5,Dov Lead 4,Eve Clerk 5,Fay Clerk 4,Gil Clerk 3,Hal Clerk 5,"
        "Ida Clerk 4,Jon Trainee 4,Kit Trainee 3,Lou Clerk 5,Max Lead 4,Ned Clerk 3",
        "AM PM NT",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "AM")) = 3
        for d in day: count(assigned(_, d, "PM")) = (if d.weekend then 3 else 2)
        for d in day: count(assigned(_, d, "NT")) = 1
        for d in day: count(assigned(n, d, "AM") if n.grade = "Lead") >= 1
        for n in name if n.grade = "Trainee": not assigned(n, _, "NT")
        for n in name, d in day: assigned(n, d, "NT") -> not assigned(n, d + 1, {{"AM", "PM"}})
        for n in name, d in day: assigned(n, d, "PM") -> not assigned(n, d + 1, "AM")
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.days
        for d in day if d.weekend: not assigned("Gil", d, _)
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 3 * n.days""",
        {'"AM")) = 3': '"AM")) = 2'},
        swaps=6,
    ),
    Workplace(
        "control-room",
        "Radio,Team",
        "Abe yes red,Bel no red,Cyd yes red,Dan no red,Eli yes red,Flo no red,Gus yes blue,Hem no blue,"
        "Ivo yes blue,Jan no blue,Kay yes blue,Lev no blue,Moe yes red,Nia no blue,Oda yes blue,Pat no red,"
        "Rex yes red,Sol no blue",
        "D N",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "D")) = 5
        for d in day: count(assigned(_, d, "N")) = 3
        for d in day, s in shift: count(assigned(n, d, s) if n.radio) >= 2
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, "D")
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 3
        for n in name: shortest_run(not assigned(n, d, _) for d in day) >= 2
        not assigned("Kay", _, "N")
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 12""",
        swaps=3,
    ),
    Workplace(
        "shop",
        "Keys,Hours,Minor",
        "Amy yes 40 no,Bob yes 40 no,Cat yes 32 no,Don yes 32 no,Emi yes 40 no,Fin no 24 no,Gia no 16 yes,"
        "Hob no 16 yes,Isa no 24 no,Jay no 32 no,Kim no 24 yes,Len no 32 no,Mia yes 24 no,Nat no 40 no,"
        "Oli no 24 no,Pam yes 32 no",
        "O M C",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "O")) = 2
        for d in day: count(assigned(_, d, "M")) = (if d.weekday = "Sat" then 4 else 2)
        for d in day: count(assigned(_, d, "C")) = 3
        for d in day, s in {{"O", "C"}}: count(assigned(n, d, s) if n.keys) >= 1
        for n in name if n.minor: not assigned(n, _, "C")
        for n in name, d in day: assigned(n, d, "C") -> not assigned(n, d + 1, "O")
        for n in name, w in day.week: 8 * count(assigned(n, d, _) if d.week = w) <= n.hours
        for d in day, s in shift: not (assigned("Amy", d, s) and assigned("Nat", d, s))
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 0.42 * n.hours""",
        {'"C")) = 3': '"C")) = 2'},
        swaps=7,
    ),
    Workplace(
        "vet-hospital",
        "Role,Shifts",
        "Ali Vet 5,Bev Vet 4,Cho Vet 5,Dee Vet 4,Eoin Vet 5,Fia Vet 3,Gail Vet 4,Hugh Nurse 5,Isla Nurse 5,"
        "Joe Nurse 4,Kira Nurse 3,Liam Nurse 5,Mae Nurse 4,Noor Nurse 5,Olly Student 4,Pia Student 3,"
        "Rhys Nurse 4,Sian Student 4",
        "D T N",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "D")) = (if d.weekend then 3 else 5)
        for d in day: count(assigned(_, d, "T")) = 2
        for d in day: count(assigned(_, d, "N")) = 2
        for d in day, s in {{"D", "N"}}: count(assigned(n, d, s) if n.role = "Vet") >= 1
        for d in day, s in shift: count(assigned(n, d, s) if n.role = "Student") <= 1
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, {{"D", "T"}})
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 4
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.shifts
        for d in day if d.weekday = "Fri": not assigned("Noor", d, _)
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 3.2 * n.shifts
        prefer 1 per unit: count(assigned("Liam", _, "N")) >= 11""",
        {'"T")) = 2': '"T")) = 1'},
        swaps=7,
    ),
    Workplace(
        "bakery",
        "Oven,Driver",
        "Anke yes no,Bernd yes yes,Clara no yes,Dirk yes no,Elke no no,Falk no yes,Grit yes no,Heinz no yes,"
        "Ines yes no,Jens no no,Karin yes yes,Lutz no no,Moni no yes,Nils yes no,Olaf no no",
        "F M A",
        f"""{_ONE_A_DAY}
        for d in day if d.weekday = "Sun": not assigned(_, d, _)
        for d in day if d.weekday != "Sun": count(assigned(_, d, "F")) = 4
        for d in day if d.weekday != "Sun": count(assigned(_, d, "M")) = 3
        for d in day if d.weekday != "Sun": count(assigned(_, d, "A")) = 2
        for d in day if d.weekday != "Sun": count(assigned(n, d, "F") if n.oven) >= 2
        for d in day if d.weekday != "Sun": count(assigned(n, d, "M") if n.driver) >= 1
        for n in name, d in day: assigned(n, d, "A") -> not assigned(n, d + 1, "F")
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= 4
        not assigned("Elke", _, "F")
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 14
        prefer 1 per unit: count(assigned("Dirk", _, "F")) >= 12""",
        {'"M")) = 3': '"M")) = 2'},
        swaps=6,
    ),
    Workplace(
        "security",
        "Licence",
        "Abdi yes,Bo no,Cass yes,Dev no,Ebo yes,Finn no,Gwen yes,Hari no,Ike yes,Jo no,Kai yes,Lee no,"
        "Mo yes,Nell no,Obi yes,Pru no,Quin no,Raj yes,Sue no,Tam no",
        "Day Night",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "Day")) = 5
        for d in day: count(assigned(_, d, "Night")) = (if d.weekend then 5 else 4)
        for d in day, s in shift: count(assigned(n, d, s) if n.licence) >= 1
        for n in name, d in day: assigned(n, d, "Night") -> not assigned(n, d + 1, "Day")
        for n in name, d in day: assigned(n, d, "Night") -> not assigned(n, d + 2, "Day")
        for n in name, d in day if d.weekday = "Sat": assigned(n, d, _) <-> assigned(n, d + 1, _)
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 4
        for n in name, d in day: count(assigned(n, d..d + 6, "Night")) <= 3
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 13""",
        swaps=5,
    ),
    Workplace(
        "pharmacy",
        "Post,Days",
        "Asha Pharmacist 5,Ben Pharmacist 4,Cleo Pharmacist 5,Dai Pharmacist 4,Esme Technician 5,"
        "Fritz Technician 4,Gita Technician 3,Huw Technician 5,Iris Assistant 5,Jack Assistant 3,"
        "Kemi Assistant 4,Luc Assistant 2",
        "AM PM",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "AM")) = (if d.weekend then 2 else 3)
        for d in day: count(assigned(_, d, "PM")) = (if d.weekend then 1 else 3)
        for d in day, s in shift: count(assigned(n, d, s) if n.post = "Pharmacist") >= 1
        for n in name, w in day.week: count(assigned(n, d, _) if d.week = w) <= n.days
        for n in name: longest_run(assigned(n, d, "PM") for d in day) <= 2
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 5
        not assigned("Gita", _, "PM")
        for d in day if d.weekday = "Mon": not assigned("Jack", d, _)
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 2.9 * n.days""",
        swaps=5,
    ),
    Workplace(
        "ambulance",
        "Grade,Nights",
        "Al Medic yes,Bri Medic yes,Cam Medic no,Di Medic yes,Ed Medic yes,Flo Medic yes,Gaz Medic no,"
        "Hol Medic yes,Ian Tech yes,Jen Tech no,Ken Tech yes,Liz Tech yes,Mat Tech yes,Nic Tech no,"
        "Oz Tech yes,Pip Tech yes,Roy Tech yes,Sal Medic yes,Tim Tech yes,Una Tech no,Val Tech yes,"
        "Wes Medic yes",
        "E M L N",
        f"""{_ONE_A_DAY}
        for d in day: count(assigned(_, d, "E")) = 4
        for d in day: count(assigned(_, d, "M")) = 2
        for d in day: count(assigned(_, d, "L")) = 4
        for d in day: count(assigned(_, d, "N")) = 2
        for d in day, s in shift: count(assigned(n, d, s) if n.grade = "Medic") >= 1
        for n in name if not n.nights: not assigned(n, _, "N")
        for n in name, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, {{"E", "M", "L"}})
        for n in name, d in day: assigned(n, d, "L") -> not assigned(n, d + 1, "E")
        for n in name: longest_run(assigned(n, d, _) for d in day) <= 5
        for n in name: longest_run(assigned(n, d, "N") for d in day) <= 2
        for n in name, d in day if d.weekday = "Sun": assigned(n, d, _) -> not assigned(n, d + 1, "N")
        prefer 1 per unit: for n in name: count(assigned(n, _, _)) >= 15
        prefer 1 per unit: count(assigned("Roy", _, "L")) >= 12""",
        {'"L")) = 4': '"L")) = 3', "day) <= 5": "day) <= 6"},
        swaps=8,
    ),
]
