"""What the kinds of plan have in common, and how their data are written."""

import csv
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any, ClassVar

Row = dict[str, Any]
Tables = dict[str, list[Row]]
_TRIES = 400  # changes to one example, in search of one that breaks just one rule
_EPOCH = datetime(2025, 3, 3)


class Plan(ABC):
    """`tables` are the facts, and `rows` a valid plan. Times are whole minutes until they are written."""

    values: ClassVar[tuple[str, ...]]  # the columns that a near miss changes by steps
    key: ClassVar[tuple[str, ...]] = ()  # if given, a plan has one row for each of these
    choice: ClassVar[str] = ""  # a column of objects that a near miss may change
    examples: ClassVar[int] = 16
    steps: ClassVar[tuple[float, ...]] = (1, 2, 3, 5, 10, 20)
    spell: ClassVar[dict[str, Callable[[Any], Any]]] = {}  # by column
    tables: Tables
    rows: list[Row]

    @abstractmethod
    def __init__(self, random: Random) -> None: ...

    @abstractmethod
    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        """Whether the rows keep each true rule."""

    def cost(self, rows: list[Row]) -> float | None:
        """What the plans were made to minimise, if anything."""
        return None

    def broken(self, rows: list[Row]) -> list[str]:
        own, usual = (Counter(tuple(row[c] for c in self.key) for row in some) for some in (rows, self.rows))
        if self.key and own != usual:
            return ["each once"]
        return [rule for rule, holds in self.keeps(rows).items() if not holds]

    def changed(self, random: Random) -> list[Row]:
        rows = [dict(row) for row in self.rows]
        (one, other), value = random.sample(rows, 2), random.choice(self.values)
        step, way = (
            random.choice(self.steps) * random.choice((1, -1)),
            random.randrange(3 + bool(self.choice)),
        )
        if way == 0:
            one[value], other[value] = other[value], one[value]
        elif way == 3:
            one[self.choice] = other[self.choice]
        else:
            one[value] = round(one[value] + step, 6)
            other[value] = round(other[value] - step * (way == 2), 6)
        return rows if min(row[value] for row in rows) >= 0 else self.rows

    def parsed(self, row: Mapping[str, str]) -> Row:
        """A row as the product wrote it."""
        kinds = {column: minutes if column in self.spell else type(x) for column, x in self.rows[0].items()}
        return {column: kind(row[column]) for column, kind in kinds.items()}


class Sequence(Plan):
    """A plan whose first value is a position, within its `choice` if it has one."""

    def changed(self, random: Random) -> list[Row]:
        rows, value = [dict(row) for row in self.rows], self.values[0]
        (one, other), way = random.sample(rows, 2), random.random()
        if way < 0.1:
            one[value] = other[value]
        elif way < 0.5:
            for column in filter(None, (value, self.choice)):
                one[column], other[column] = other[column], one[column]
            self.settle(rows)
        elif way < 0.8 or len(self.values) == 1:
            one.update({value: other[value] + random.choice([-0.5, 0.5])})
            one.update({self.choice: other[self.choice]} if self.choice else {})
            for line in self.lines(rows):
                for place, row in enumerate(line, 1):
                    row[value] = place
            self.settle(rows)
        else:
            one[self.values[1]] += random.choice(self.steps) * random.choice((1, -1))
        return rows

    def settle(self, rows: list[Row]) -> None:
        """Set the values that follow from the order."""

    def lines(self, rows: list[Row]) -> list[list[Row]]:
        ordered = sorted(rows, key=lambda row: row[self.values[0]])
        return list(by(ordered, self.choice).values()) if self.choice else [ordered]

    def in_turn(self, rows: list[Row]) -> bool:
        return all(row[self.values[0]] == at for line in self.lines(rows) for at, row in enumerate(line, 1))


def clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def moment(minutes: int) -> str:
    return f"{_EPOCH + timedelta(minutes=minutes):%Y-%m-%d %H:%M}"


def date(minutes: int) -> str:
    return moment(minutes)[:10]


def minutes(text: str) -> float:
    """Reads what `clock`, `moment` and `date` write."""
    if "-" in text:
        return (datetime.fromisoformat(text) - _EPOCH) / timedelta(minutes=1)
    return sum(float(part) * 60 ** (1 - at) for at, part in enumerate(text.split(":")))


def by(rows: Iterable[Row], *columns: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[columns[0]] if len(columns) == 1 else tuple(row[c] for c in columns)].append(row)
    return groups


def index(rows: Iterable[Row], *columns: str) -> dict[Any, Row]:
    return {key: found[0] for key, found in by(rows, *columns).items()}


def joined(rows: Iterable[Row], facts: Iterable[Row], *columns: str) -> list[Row]:
    known = index(facts, *columns)
    return [{**known[key], **row} for key, some in by(rows, *columns).items() for row in some]


def apart(spans: Iterable[tuple[float, float]], gap: float = 0) -> bool:
    return all(a[1] + gap <= b[0] or b[1] + gap <= a[0] for a, b in combinations(spans, 2))


def _near_misses(kind: type[Plan], random: Random) -> Iterator[tuple[Plan, list[Row], str]]:
    """Up to four for each rule."""
    wanted = dict.fromkeys((first := kind(random)).keeps(first.rows), 4)
    for number in range(16):
        if not any(wanted.values()):
            return
        plan, found = kind(random), {}
        for rows in (plan.changed(random) for _ in range(_TRIES)):
            if len(broken := plan.broken(rows)) == 1 and wanted.get(broken[0]):
                found[broken[0]] = rows
        for rule, rows in found.items():
            wanted[rule] -= 1
            yield plan, rows, rule
        if kind.key and number < 2:
            gone = random.choice(plan.rows)
            yield plan, [row for row in plan.rows if row is not gone], "each once"


def write_plans(kind: type[Plan], folder: Path, seed: int) -> Plan:
    """Writes `train`, `test` and `test-answers.csv`, and returns test example 1, which is valid."""
    random = Random(seed)
    valid = [(plan, plan.rows, "") for plan in (kind(random) for _ in range(kind.examples + 8))]
    assert not any(plan.broken(rows) for plan, rows, _ in valid), kind
    test = [*valid[kind.examples :], *_near_misses(kind, random)]
    for name, examples in (("train", valid[: kind.examples]), ("test", test)):
        tables: Tables = defaultdict(list)
        for number, (plan, rows, _) in enumerate(examples, 1):
            for table, own in {**plan.tables, "solutions": rows}.items():
                tables[table] += ({"example": number, **row} for row in own)
        for table, rows in tables.items():
            spelled = [{c: kind.spell.get(c, lambda x: x)(cell) for c, cell in row.items()} for row in rows]
            _write(folder / name / f"{table}.csv", spelled)
    _write(folder / "test-answers.csv", [{"example": n, "breaks": x[2]} for n, x in enumerate(test, 1)])
    return test[0][0]


def _write(path: Path, rows: list[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
