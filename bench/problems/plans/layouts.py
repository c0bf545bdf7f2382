"""Known problems in other people's layouts: with columns that repeat a fact, flags, and tables left out."""

from collections import defaultdict
from itertools import accumulate, pairwise
from random import Random
from typing import Any, ClassVar

from bench.problems.plans import fleets, libraries, published
from bench.problems.plans.libraries import spans
from bench.problems.plans.plan import Plan, Row, Sequence, apart, by, joined, moment


class Gantt(published.Taillard):
    """A job shop whose plan repeats each operation's machine, and gives its end."""

    key = ("job", "operation")

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        steps = [{"operation": x.pop("order")} | x for x in self.tables["operations"]]
        self.tables = {"operations": steps}
        self.rows = [
            {c: x[c] for c in ("job", "operation", "machine", "start")} | {"end": x["start"] + x["duration"]}
            for x in joined(self.rows, steps, "job", "machine")
        ]

    def changed(self, random: Random) -> list[Row]:
        rows = super().changed(random)
        return [x | {"end": x["start"] + y["end"] - y["start"]} for x, y in zip(rows, self.rows, strict=True)]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        tasks = sorted(joined(rows, self.tables["operations"], *self.key), key=lambda x: x["operation"])
        return {
            "own machine": by(rows, *self.key, "machine").keys()
            == by(self.rows, *self.key, "machine").keys(),
            "end": all(x["end"] == x["start"] + x["duration"] for x in tasks),
            "order": all(
                a[1] <= b[0] for some in by(tasks, "job").values() for a, b in pairwise(spans(some))
            ),
            "machine": all(apart(spans(some)) for some in by(tasks, "machine").values()),
        }


class Switches(libraries.Commitment):
    """Unit commitment with a column that says whether a unit is on."""

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.rows = self._flagged(self.rows)

    def _flagged(self, rows: list[Row]) -> list[Row]:
        return [{"unit": x["unit"], "hour": x["hour"], "on": int(x["mw"] > 0), "mw": x["mw"]} for x in rows]

    def changed(self, random: Random) -> list[Row]:
        rows = super().changed(random)
        return rows if random.random() < 0.3 else self._flagged(rows)

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        return super().keeps(rows) | {"on": all(x["on"] == (x["mw"] > 0) for x in rows)}


class Inventory(libraries.LotSizes):
    """Lots with a column for the set-up and one for the closing stock."""

    examples = 8

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.rows = self._filled(self.rows)

    def _filled(self, rows: list[Row]) -> list[Row]:
        return [
            x | {"setup": int(x["quantity"] > 0), "inventory": self._stocks(rows, x["item"])[x["period"] - 1]}
            for x in rows
        ]

    def changed(self, random: Random) -> list[Row]:
        rows = super().changed(random)
        return rows if random.random() < 0.2 else self._filled(rows)

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        pairs = list(zip(rows, self._filled(rows), strict=True))
        return super().keeps(rows) | {
            "set-up": all(x["setup"] >= y["setup"] for x, y in pairs),
            "stock": all(x["inventory"] == y["inventory"] for x, y in pairs),
        }


class Numbered(fleets.WorkingDay):
    """Routes that are only numbered. The capacity and the depot are in a table of the examples."""

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        self.tables["instance"] = [{c: x for c, x in self.tables.pop("vehicle")[0].items() if c != "vehicle"}]
        numbers = {name: at for at, name in enumerate(by(self.rows, "vehicle"), 1)}
        self.rows = [x | {"vehicle": numbers[x["vehicle"]]} for x in self.rows]
        self.fleet = dict.fromkeys(range(1, 20), self.fleet["v1"])


class Cars(Sequence):
    """CSPLib's car sequencing: each option's station can take so many cars in so many."""

    values, key, examples = ("position",), ("car",), 8
    limits: ClassVar = {"aircon": (1, 2), "radio": (2, 3), "sunroof": (1, 3), "abs": (2, 5), "towbar": (1, 5)}

    def __init__(self, random: Random) -> None:
        cars: list[Row] = []
        for number in random.sample(range(1000), 60):
            cars.append(
                {"car": f"c{number}"}
                | {
                    o: int(random.random() < 0.65 and sum(x[o] for x in cars[1 - q :]) < p)
                    for o, (p, q) in self.limits.items()
                }
            )
        self.tables = {
            "car": sorted(cars, key=lambda x: x["car"]),
            "option": [{"option": o, "most": p, "block": q} for o, (p, q) in self.limits.items()],
        }
        self.rows = [{"position": at, "car": x["car"]} for at, x in enumerate(cars, 1)]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        (line,) = self.lines(joined(rows, self.tables["car"], "car"))
        return {"in turn": self.in_turn(rows)} | {
            o: all(sum(x[o] for x in line[at : at + q]) <= p for at in range(len(line)))
            for o, (p, q) in self.limits.items()
        }


class Tardiness(Sequence):
    """OR-Library's weighted tardiness: only the order is published, and no exchange of two betters it."""

    values, key, examples = ("position",), ("job",), 10

    def __init__(self, random: Random) -> None:
        line: list[Row] = [
            {
                "job": i + 1,
                "p": random.randint(1, 100),
                "weight": random.randint(1, 10),
                "due": random.randint(100, 700),
            }
            for i in range(20)
        ]
        self.tables = {"job": line}
        for _ in range(3000):
            other, (i, j) = list(line), random.sample(range(20), 2)
            other.insert(j, other.pop(i))
            line = min(other, line, key=self._late)
        self.rows = [{"position": at, "job": x["job"]} for at, x in enumerate(line, 1)]

    def _late(self, line: list[Row]) -> float:
        ends = accumulate(x["p"] for x in line)
        return float(sum(x["weight"] * max(0, end - x["due"]) for x, end in zip(line, ends, strict=True)))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        return {"in turn": self.in_turn(rows)}

    def cost(self, rows: list[Row]) -> float:
        return self._late(self.lines(joined(rows, self.tables["job"], "job"))[0])


class Rides(fleets.Requests):
    """Cordeau's dial-a-ride: nobody is on board for too long. Requests are a table."""

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        tasks = self.tables["task"]
        self.tables["task"] = [{c: x[c] for c in x if c != "pickup"} for x in tasks]
        self.tables["request"] = [
            {"origin": x["pickup"], "destination": x["task"], "max_ride": self._longest(x)}
            for x in tasks
            if x["pickup"]
        ]

    def _longest(self, delivery: Row) -> int:
        """No ride is allowed less than it takes alone."""
        first, last = self.starts(self.fleet["v1"], [self.stops[delivery["pickup"]], delivery])
        return max(150, last - first + 10)

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        starts = [x["start"] for x in line] if "start" in line[0] else self.starts(vehicle, line)
        at = {x["task"]: start for x, start in zip(line, starts, strict=True)}
        is_short = all(at[x["task"]] - at[x["pickup"]] <= self._longest(x) for x in line if x["pickup"] in at)
        return super().allows(vehicle, line) | {"ride": is_short}


class Summit(Plan):
    """A week's meetings as a calendar exports them: few examples, dates with times, and gaps in the facts."""

    values, key, choice, examples = ("start",), ("session",), "room", 2
    steps, spell = (15, 30, 60), {"start": moment}

    def __init__(self, random: Random) -> None:
        self.tables, self.rows = {"session": [], "chairs": []}, []
        rooms, busy = [f"Room {x}" for x in random.sample("ABCDEFGHIJ", 6)], defaultdict[Any, list[Any]](list)
        for day in range(5):
            for begins, length in ((570, 120), (720, 45), (780, 120), (930, 60), (1020, 60), (1110, 150)):
                is_common = length in (45, 150)
                for room in rooms[:1] if is_common else random.sample(rooms, random.randint(4, 6)):
                    name, start = f"s{len(self.rows)}", 1440 * day + begins
                    own = length - random.choice([0, 0, 0, 30]) * (not is_common)
                    area = "" if is_common else random.choice(["art", "int", "ops", "rtg", "sec", ""])
                    self.tables["session"].append({"session": name, "area": area, "length_min": own})
                    self.rows.append({"session": name, "room": room, "start": start})
                    for person in random.sample(range(90), 2 * (not is_common)):
                        if apart([*busy[person], (start, start + own)]):
                            busy[person].append((start, start + own))
                            self.tables["chairs"].append({"chair": f"p{person}", "session": name})

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        sessions = joined(rows, self.tables["session"], "session")
        chaired = joined(self.tables["chairs"], sessions, "session")
        return {
            "room": all(apart(spans(some, "length_min")) for some in by(sessions, "room").values()),
            "chair": all(apart(spans(some, "length_min")) for some in by(chaired, "chair").values()),
        }

    def changed(self, random: Random) -> list[Row]:
        rows = [dict(row) for row in self.rows]
        one, other = random.sample(rows, 2)
        for column in random.choice([("start", "room"), ("start", "room"), ("start",), ("room",)]):
            one[column], other[column] = other[column], one[column]
        return rows


class NoWait(Plan):
    """A flow shop in which a job never waits between machines."""

    values, key, examples = ("start",), ("job", "stage"), 8

    def __init__(self, random: Random) -> None:
        self.takes = {
            f"J{j}": [random.randint(5, 99) for _ in range(5)] for j in range(random.randint(8, 12))
        }
        self.tables = {
            "times": [
                {"job": j, "stage": m + 1, "time": n}
                for j, some in self.takes.items()
                for m, n in enumerate(some)
            ]
        }
        self.rows = min(
            (self._listed(random.sample([*self.takes], len(self.takes))) for _ in range(300)), key=self.cost
        )

    def _listed(self, jobs: list[str]) -> list[Row]:
        rows, free = list[Row](), [0] * 5
        for job in jobs:
            offsets = list(accumulate(self.takes[job], initial=0))
            first = max(at - offset for at, offset in zip(free, offsets, strict=False))
            free = [first + offset for offset in offsets[1:]]
            rows += ({"job": job, "stage": m + 1, "start": first + offsets[m]} for m in range(5))
        return rows

    def changed(self, random: Random) -> list[Row]:
        job, step = random.choice([*self.takes]), random.choice(self.steps)
        moved = [x | {"start": x["start"] + step * (x["job"] == job)} for x in self.rows]
        return random.choice([moved, super().changed(random)])

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        tasks = sorted(joined(rows, self.tables["times"], *self.key), key=lambda x: x["stage"])
        jobs = (spans(some, "time") for some in by(tasks, "job").values())
        return {
            "no wait": all(a[1] == b[0] for some in jobs for a, b in pairwise(some)),
            "machine": all(apart(spans(some, "time")) for some in by(tasks, "stage").values()),
        }

    def cost(self, rows: list[Row]) -> float:
        return float(max(x["start"] + self.takes[x["job"]][x["stage"] - 1] for x in rows))


class Releases(fleets.Curfew):
    """Goods reach the depot during the day, and a vehicle leaves only when all of its own are there."""

    def __init__(self, random: Random) -> None:
        super().__init__(random)
        for line in self.lines(self.rows):
            first = self.stops[line[0]["customer"]]
            leaves = line[0]["start"] - round(self.length(self.fleet["v1"], [first]) / 2)
            for x in line:
                self.stops[x["customer"]]["release"] = max(0, leaves - random.randint(0, 30))

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        way = round(self.length(vehicle, line[:1]) / 2)
        is_loaded = all(line[0]["start"] - way >= x["release"] for x in line if "release" in x)
        return super().allows(vehicle, line) | {"release": is_loaded}
