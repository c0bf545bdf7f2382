"""Routes as the benchmark libraries publish them: each is the best that a long search found."""

import math
from abc import abstractmethod
from itertools import accumulate, pairwise
from random import Random
from typing import ClassVar

from bench.problems.plans.plan import Row, Sequence, by, index, joined

_ROUNDS = 120  # of taking some stops out and putting each back where it costs least


def _between(a: Row, b: Row) -> float:
    return math.dist((a["x"], a["y"]), (b["x"], b["y"]))


def _places(random: Random, name: str, low: int, high: int, size: int = 100) -> list[Row]:
    return [
        {name: f"{name[0]}{i + 1}", "x": random.randint(0, size), "y": random.randint(0, size)}
        for i in range(random.randint(low, high))
    ]


def _window(random: Random, first: int, last: int, widths: tuple[int, int]) -> dict[str, int]:
    opens = random.randint(first, last)
    return {"opens": opens, "closes": opens + random.randint(*widths)}


class _Fleet(Sequence):
    """`stops` and `fleet` are the facts of each stop and each vehicle, by name."""

    values: ClassVar[tuple[str, ...]] = ("stop",)
    key: ClassVar[tuple[str, ...]] = ("customer",)
    choice, examples, thing = "vehicle", 10, "customer"

    def search(self, random: Random, stops: list[Row], fleet: list[Row], units: list[list[Row]]) -> None:
        """The stops of a unit go to one vehicle, in their order."""
        self.stops, self.fleet = index(stops, self.thing), index(fleet, self.choice)
        best: dict[str, list[Row]] = {name: [] for name in self.fleet}
        lowest = math.inf
        for turn in range(_ROUNDS):
            seed = random.choice(stops)
            near = sorted(units, key=lambda unit: _between(unit[0], seed) * random.uniform(1, 2))
            gone = {id(x) for unit in near[: random.randint(2, 7)] for x in unit}
            lines = {name: [x for x in line if id(x) not in gone] for name, line in best.items()}
            placed = {id(x) for line in lines.values() for x in line}
            waiting = [unit for unit in units if id(unit[0]) not in placed]
            for unit in random.sample(waiting, min(len(waiting), 9) if turn else len(waiting)):
                self._insert(unit, lines, random.choice([1, 1, 4]) if turn else 10)
            # To take a stop out can break a rule too: the next may then wait longer.
            kept = (all(self.allows(self.fleet[name], x).values()) for name, x in lines.items() if x)
            if (cost := self._total(lines)) < lowest and all(kept):
                best, lowest = lines, cost
        self.rows = [
            {self.choice: name, "stop": at, self.thing: x[self.thing]}
            for name, line in best.items()
            for at, x in enumerate(line, 1)
        ]
        self.settle(self.rows)

    def _insert(self, unit: list[Row], lines: dict[str, list[Row]], zeal: int) -> None:
        options = []
        for name, line in lines.items():
            longer = [[*line[:at], unit[0], *line[at:]] for at in range(len(line) + 1)]
            for last in unit[1:]:
                longer = [
                    [*x[:at], last, *x[at:]] for i, x in enumerate(longer) for at in range(i + 1, len(x) + 1)
                ]
            usual = self.price(self.fleet[name], line)
            options += [(self.price(self.fleet[name], x) - usual, name, x) for x in longer]
        for more, name, line in sorted(options, key=lambda option: option[0]):
            if more < zeal * self.forgone(unit[0]) and all(self.allows(self.fleet[name], line).values()):
                lines[name] = line
                return

    def _total(self, lines: dict[str, list[Row]]) -> float:
        made = {x[self.thing] for line in lines.values() for x in line}
        return sum(self.price(self.fleet[name], line) for name, line in lines.items()) + sum(
            self.forgone(x) for name, x in self.stops.items() if name not in made
        )

    def forgone(self, stop: Row) -> float:
        """The cost of leaving it out."""
        return 1e6

    def home(self, vehicle: Row) -> Row:
        return {"x": vehicle["depot_x"], "y": vehicle["depot_y"]}

    def length(self, vehicle: Row, line: list[Row]) -> float:
        home = self.home(vehicle)
        return sum(_between(a, b) for a, b in pairwise([home, *line, home]))

    def price(self, vehicle: Row, line: list[Row]) -> float:
        return self.length(vehicle, line)

    @abstractmethod
    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]: ...

    def _routes(self, rows: list[Row]) -> dict[str, list[Row]]:
        lines = self.lines(joined(rows, self.stops.values(), self.thing))
        return {line[0][self.choice]: line for line in lines}

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        each = [self.allows(self.fleet[name], line) for name, line in self._routes(rows).items()]
        return {"in turn": self.in_turn(rows), "once": len(by(rows, self.thing)) == len(rows)} | {
            rule: all(one[rule] for one in each) for rule in (each[0] if each else ())
        }

    def cost(self, rows: list[Row]) -> float:
        return self._total(self._routes(rows))


class _Timed(_Fleet):
    """A visit starts as soon as it can. Travel takes the distance, rounded."""

    values = ("stop", "start")

    def starts(self, vehicle: Row, line: list[Row]) -> list[int]:
        found, now = [], 0
        for a, b in pairwise([self.home(vehicle), *line]):
            found.append(now := max(now + a.get("service", 0) + round(_between(a, b)), b["opens"]))
        return found

    def settle(self, rows: list[Row]) -> None:
        for line in self.lines(rows):
            starts = self.starts(self.fleet[line[0][self.choice]], [self.stops[x[self.thing]] for x in line])
            for row, start in zip(line, starts, strict=True):
                row["start"] = start

    def on_time(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        starts = [x["start"] for x in line] if "start" in line[0] else self.starts(vehicle, line)
        legs = zip(pairwise([self.home(vehicle), *line]), pairwise([0, *starts]), strict=True)
        return {
            "opens": all(x["opens"] <= at for x, at in zip(line, starts, strict=True)),
            "closes": all(at <= x["closes"] for x, at in zip(line, starts, strict=True)),
            "travel": all(t >= s + a.get("service", 0) + round(_between(a, b)) for (a, b), (s, t) in legs),
        }


def _fits(vehicle: Row, line: list[Row], amount: str = "demand") -> bool:
    return bool(sum(x[amount] for x in line) <= vehicle["capacity"])


def _vehicles(count: int, **facts: int) -> list[Row]:
    return [{"vehicle": f"v{i + 1}", **facts, "depot_x": 50, "depot_y": 50} for i in range(count)]


class Prizes(_Timed):
    """A customer is visited only if the prize is worth the way, within windows and capacities."""

    key = ()

    def __init__(self, random: Random) -> None:
        stops = [
            x
            | {"demand": random.randint(1, 20), "prize": random.randint(1, 45), "service": 10}
            | _window(random, 40, 300, (40, 120))
            for x in _places(random, "customer", 34, 44)
        ]
        fleet = _vehicles(5, capacity=random.choice([70, 80, 90]))
        self.tables = {"customer": stops, "vehicle": fleet}
        self.search(random, stops, fleet, [[x] for x in stops])

    def forgone(self, stop: Row) -> float:
        return float(stop["prize"])

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        return {"capacity": _fits(vehicle, line), **self.on_time(vehicle, line)}


class Orienteering(_Fleet):
    """A team collects as many points as it can, each runner within a budget of distance."""

    key, choice, thing = (), "runner", "control"

    def __init__(self, random: Random) -> None:
        stops = [x | {"score": random.randint(1, 10) * 5} for x in _places(random, "control", 32, 42)]
        budget = random.randint(110, 170)
        fleet: list[Row] = [
            {"runner": f"r{i}", "budget": budget, "base_x": 50, "base_y": 40} for i in range(3)
        ]
        self.tables = {"control": stops, "runner": fleet}
        self.search(random, stops, fleet, [[x] for x in stops])

    def home(self, vehicle: Row) -> Row:
        return {"x": vehicle["base_x"], "y": vehicle["base_y"]}

    def price(self, vehicle: Row, line: list[Row]) -> float:
        return self.length(vehicle, line) / 1000

    def forgone(self, stop: Row) -> float:
        return float(stop["score"])

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        return {"budget": self.length(vehicle, line) <= vehicle["budget"]}


class MixedFleet(_Fleet):
    """Vehicles differ in capacity, in the cost of using them at all, and in their cost for a kilometre."""

    def __init__(self, random: Random) -> None:
        stops = [x | {"demand": random.randint(3, 25)} for x in _places(random, "customer", 28, 36)]
        fleet = _vehicles(10)
        for at, x in enumerate(fleet):
            size = at % 3
            x |= {"capacity": (40, 80, 130)[size] + stops[0]["demand"], "fixed_cost": (20, 70, 150)[size]}
            x["km_cost"] = (1.0, 1.3, 1.7)[size]
        self.tables = {"customer": stops, "vehicle": fleet}
        self.search(random, stops, fleet, [[x] for x in stops])

    def price(self, vehicle: Row, line: list[Row]) -> float:
        return float(vehicle["fixed_cost"] * bool(line) + vehicle["km_cost"] * self.length(vehicle, line))

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        return {"capacity": _fits(vehicle, line)}


class Sites(_Timed):
    """Several depots, in a table of their own. A customer admits only some vehicles, and has a window."""

    def __init__(self, random: Random) -> None:
        stops = [
            x
            | {"demand": random.randint(1, 25), "service": random.randint(1, 20)}
            | _window(random, 60, 400, (90, 180))
            for x in _places(random, "customer", 30, 38)
        ]
        self.depots, room = index(_places(random, "depot", 2, 3), "depot"), random.randint(85, 110)
        fleet: list[Row] = [
            {"vehicle": f"v{i + 1}", "depot": name, "capacity": room}
            for i, name in enumerate([*self.depots] * (9 // len(self.depots)))
        ]
        self.admits = {(x["customer"], v["vehicle"]) for x in stops for v in random.sample(fleet, 6)}
        self.tables = {"customer": stops, "vehicle": fleet, "depot": [*self.depots.values()]}
        self.tables["allowed"] = [{"vehicle": v, "customer": c} for c, v in sorted(self.admits)]
        self.search(random, stops, fleet, [[x] for x in stops])

    def home(self, vehicle: Row) -> Row:
        return self.depots[vehicle["depot"]]

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        is_admitted = all((x["customer"], vehicle["vehicle"]) in self.admits for x in line)
        return {"capacity": _fits(vehicle, line), "allowed": is_admitted, **self.on_time(vehicle, line)}


class Requests(_Timed):
    """Pick-ups and deliveries as Li and Lim list them: a delivery names its pick-up, and unloads."""

    key, thing = ("task",), "task"

    def __init__(self, random: Random) -> None:
        stops, units = _places(random, "task", 24, 30), []
        for a, b in zip(stops[::2], stops[1::2], strict=False):
            load = random.randint(10, 40)
            a |= {"demand": load, **_window(random, 40, 400, (60, 240)), "service": 10, "pickup": ""}
            b |= {"demand": -load, **_window(random, a["opens"] + 30, a["opens"] + 200, (130, 240))}
            b |= {"service": 10, "pickup": a["task"]}
            units.append([a, b])
        stops, fleet = [x for unit in units for x in unit], _vehicles(6, capacity=random.choice([60, 70]))
        self.tables = {"task": random.sample(stops, len(stops)), "vehicle": fleet}
        self.search(random, stops, fleet, units)

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        place = {x["task"]: at for at, x in enumerate(line)}
        pairs = [(place.get(x["pickup"]), at) for at, x in enumerate(line) if x["pickup"]]
        return {
            "one vehicle": 2 * len(pairs) == len(line) and all(a is not None for a, _ in pairs),
            "pick up first": all(a is None or a < b for a, b in pairs),
            "capacity": max(accumulate(x["demand"] for x in line)) <= vehicle["capacity"],
            **self.on_time(vehicle, line),
        }


class Returns(_Fleet):
    """Each customer takes a delivery and hands goods back, and the load on board always fits."""

    def __init__(self, random: Random) -> None:
        stops = [
            x | {"delivery": random.randint(0, 30), "pickup": random.randint(0, 30)}
            for x in _places(random, "customer", 30, 38)
        ]
        fleet = _vehicles(8, capacity=random.randint(110, 150))
        self.tables = {"customer": stops, "vehicle": fleet}
        self.search(random, stops, fleet, [[x] for x in stops])

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        loads = accumulate(
            (x["pickup"] - x["delivery"] for x in line), initial=sum(x["delivery"] for x in line)
        )
        return {"load": max(loads) <= vehicle["capacity"]}


class Linehauls(_Fleet):
    """Deliveries come before collections, and each has a column of its own."""

    def __init__(self, random: Random) -> None:
        stops = _places(random, "customer", 30, 38)
        for x in stops:
            amount, is_back = random.randint(5, 30), random.random() < 0.33
            x |= {"linehaul": amount * (not is_back), "backhaul": amount * is_back}
        fleet = _vehicles(8, capacity=random.randint(80, 110))
        self.tables = {"customer": stops, "vehicle": fleet}
        self.search(random, stops, fleet, [[x] for x in stops])

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        return {kind: _fits(vehicle, line, kind) for kind in ("linehaul", "backhaul")} | {
            "deliver first": not any(a["backhaul"] and b["linehaul"] for a, b in pairwise(line))
        }


class WorkingDay(_Fleet):
    """Christofides's routes with a longest duration, which takes in the time at each customer."""

    def __init__(self, random: Random) -> None:
        service = random.choice([10, 15, 20])
        stops = [
            x | {"demand": random.randint(3, 30), "service": service}
            for x in _places(random, "customer", 30, 38)
        ]
        fleet = _vehicles(9, capacity=random.randint(110, 150), max_duration=140 + 7 * service)
        self.tables = {"customer": stops, "vehicle": fleet}
        self.search(random, stops, fleet, [[x] for x in stops])

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        duration = self.length(vehicle, line) + sum(x["service"] for x in line)
        return {"capacity": _fits(vehicle, line), "duration": duration <= vehicle["max_duration"]}


class Curfew(_Timed):
    """Solomon's routes: the depot closes too, and every vehicle must be back by then."""

    def __init__(self, random: Random) -> None:
        stops, closes = _places(random, "customer", 32, 40), random.randint(230, 280)
        for x in stops:
            way = round(_between(x, {"x": 50, "y": 50}))
            x |= {
                "demand": random.randint(1, 30),
                **_window(random, way, closes - way - 15, (20, 90)),
                "service": 10,
            }
        fleet = _vehicles(14, capacity=random.choice([80, 90]), back_by=closes)
        self.tables = {"customer": stops, "vehicle": fleet}
        self.search(random, stops, fleet, [[x] for x in stops])

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        last = line[-1].get("start") or self.starts(vehicle, line)[-1]
        is_back = last + 10 + round(_between(line[-1], self.home(vehicle))) <= vehicle["back_by"]
        return {"capacity": _fits(vehicle, line), "back": is_back, **self.on_time(vehicle, line)}


class Clusters(_Fleet):
    """Of each cluster of customers, just one is visited."""

    key = ()

    def __init__(self, random: Random) -> None:
        stops: list[Row] = []
        for number, centre in enumerate(_places(random, "customer", 16, 20)):
            demand = random.randint(5, 25)
            for _ in range(random.randint(1, 3)):
                place = {c: centre[c] + random.randint(-12, 12) for c in "xy"}
                stops.append(
                    {"customer": f"c{len(stops)}", **place, "demand": demand, "cluster": f"k{number}"}
                )
        fleet = _vehicles(5, capacity=random.randint(75, 100))
        chosen = [
            min(some, key=lambda x: _between(x, {"x": 50, "y": 50})) for some in by(stops, "cluster").values()
        ]
        self.tables = {"customer": stops, "vehicle": fleet}
        self.search(random, chosen, fleet, [[x] for x in chosen])
        self.stops = index(stops, "customer")

    def changed(self, random: Random) -> list[Row]:
        rows = super().changed(random)
        if random.random() < 0.2:
            random.choice(rows)["customer"] = random.choice(sorted(self.stops.keys() - by(rows, "customer")))
        return rows

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        return {"capacity": _fits(vehicle, line)}

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        visited = sorted(self.stops[x["customer"]]["cluster"] for x in rows)
        return super().keeps(rows) | {"one of each": visited == sorted(by(self.stops.values(), "cluster"))}

    def cost(self, rows: list[Row]) -> float:
        return sum(self.length(self.fleet[name], line) for name, line in self._routes(rows).items())


class _Rounds(_Fleet):
    """A vehicle makes several rounds, told apart by a further column. Each is sought as a vehicle's."""

    round: ClassVar[str]

    def name(self, row: Row) -> str:
        return f"{row['vehicle']} {row[self.round]}"

    def split(self, rows: list[Row]) -> list[Row]:
        return [
            x | {"vehicle": x["vehicle"].split()[0], self.round: int(x["vehicle"].split()[1])} for x in rows
        ]

    def whole(self, rows: list[Row]) -> list[Row]:
        return [x | {"vehicle": self.name(x)} for x in rows]

    def changed(self, random: Random) -> list[Row]:
        usual, self.rows = self.rows, self.whole(self.rows)
        rows, self.rows = super().changed(random), usual
        return self.split(rows)

    def allows(self, vehicle: Row, line: list[Row]) -> dict[str, bool]:
        return {"capacity": _fits(vehicle, line)}

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        return super().keeps(self.whole(rows))

    def cost(self, rows: list[Row]) -> float:
        return super().cost(self.whole(rows))


class Trips(_Rounds):
    """Small vans go back to the depot to load again."""

    round = "trip"

    def __init__(self, random: Random) -> None:
        stops = [x | {"demand": random.randint(3, 25)} for x in _places(random, "customer", 30, 38)]
        vans = _vehicles(3, capacity=random.randint(75, 95))
        self.tables = {"customer": stops, "vehicle": vans}
        fleet = [x | {"vehicle": f"{x['vehicle']} {trip}"} for trip in (1, 2, 3) for x in vans]
        self.search(random, stops, fleet, [[x] for x in stops])
        self.rows = self.split(self.rows)


class Periodic(_Rounds):
    """Customers are visited on one, two or all of three days."""

    key, round, examples = (), "day", 8

    def __init__(self, random: Random) -> None:
        stops = [
            x | {"demand": random.randint(3, 25), "visits": random.choice([1, 1, 2, 3])}
            for x in _places(random, "customer", 18, 22)
        ]
        vans, rows = _vehicles(4, capacity=random.randint(70, 90)), []
        days = {x["customer"]: random.sample([1, 2, 3], x["visits"]) for x in stops}
        fleet = [x | {"vehicle": f"{x['vehicle']} {day}"} for day in (1, 2, 3) for x in vans]
        for day in (1, 2, 3):
            due = [x for x in stops if day in days[x["customer"]]]
            self.search(random, due, fleet[4 * day - 4 : 4 * day], [[x] for x in due])
            rows += self.rows
        self.tables, self.rows = {"customer": stops, "vehicle": vans}, self.split(rows)
        self.stops, self.fleet = index(stops, "customer"), index(fleet, "vehicle")

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        made = by(rows, "customer")
        return super().keeps(rows) | {
            "once": len(by(rows, "customer", "day")) == len(rows),
            "visits": all(len(made[name]) == x["visits"] for name, x in self.stops.items()),
        }
