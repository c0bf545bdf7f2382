"""Plans that decide in what order."""

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate, combinations, pairwise, permutations
from random import Random

from bench.problems.plans.plan import Row, Sequence, by, index, joined


def _between(a: Row, b: Row) -> float:
    return math.dist((a["x"], a["y"]), (b["x"], b["y"]))


def _improved(line: list[Row], cost: Callable[[list[Row]], float]) -> list[Row]:
    """No reversal and no move of one row makes it cheaper."""
    while True:
        pairs = list(combinations(range(len(line) + 1), 2))
        options = [line[:i] + line[i:j][::-1] + line[j:] for i, j in pairs]
        options += (line[:i] + line[i + 1 : j] + line[i : i + 1] + line[j:] for i, j in pairs)
        options += (line[:i] + line[j - 1 : j] + line[i : j - 1] + line[j:] for i, j in pairs)
        best = min([line, *options], key=cost)
        if cost(best) >= cost(line) - 1e-9:
            return line
        line = best


class PaintLine(Sequence):
    """Cars in a row: never white after black, and at most two sunroofs in any four."""

    values, key = ("position",), ("car",)

    def __init__(self, random: Random) -> None:
        cars: list[Row] = []
        for number in random.sample(range(100), random.randint(20, 28)):
            colours = ["black", "red", *["white"] * (not cars or cars[-1]["colour"] != "black")]
            sunroof = random.random() < 0.55 and sum(car["sunroof"] for car in cars[-3:]) < 2
            cars.append({"car": f"c{number}", "colour": random.choice(colours), "sunroof": sunroof})
        self.tables = {"car": sorted(cars, key=lambda car: car["car"])}
        self.rows = [{"car": car["car"], "position": at} for at, car in enumerate(cars, 1)]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        cars = index(self.tables["car"], "car")
        line = [cars[row["car"]] for row in sorted(rows, key=lambda row: row["position"])]
        return {
            "in turn": self.in_turn(rows),
            "no white after black": all(
                (a["colour"], b["colour"]) != ("black", "white") for a, b in pairwise(line)
            ),
            "sunroofs": all(sum(car["sunroof"] for car in line[at : at + 4]) <= 2 for at in range(len(line))),
        }


class Tour(Sequence):
    """A round trip that no reversal shortens."""

    values, key, examples = ("position",), ("city",), 8

    def __init__(self, random: Random) -> None:
        places = [(random.randrange(1000), random.randrange(1000)) for _ in range(random.randint(25, 35))]
        self.tables = {"city": [{"city": f"c{i}", "x": x, "y": y} for i, (x, y) in enumerate(places)]}
        tour = list(range(len(places)))
        for i, j in list(combinations(tour[1:], 2)) * 8:
            a, b, c, d = (places[tour[at % len(tour)]] for at in (i - 1, i, j, j + 1))
            if math.dist(a, c) + math.dist(b, d) < math.dist(a, b) + math.dist(c, d):
                tour[i : j + 1] = reversed(tour[i : j + 1])
        self.rows = [{"city": f"c{city}", "position": at} for at, city in enumerate(tour, 1)]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        return {"in turn": self.in_turn(rows)}

    def cost(self, rows: list[Row]) -> float:
        (line,) = self.lines(joined(rows, self.tables["city"], "city"))
        return sum(_between(a, b) for a, b in pairwise([*line, line[0]]))


class Couriers(Sequence):
    """Parcels are picked up and then delivered by one van, within its capacity and the stops' windows."""

    values, key, choice, examples = ("stop", "arrival"), ("task",), "van", 10

    def __init__(self, random: Random) -> None:
        self.tables, self.rows = {"task": [], "van": [], "request": []}, []
        for van in (f"v{i}" for i in range(random.randint(3, 5))):
            self.tables["van"].append({"van": van, "capacity": 60, "depot_x": 50, "depot_y": 50})
            here, now, aboard, left = {"x": 50, "y": 50}, 0, list[Row](), random.randint(3, 5)
            while left or aboard:
                load = random.randint(10, 35)
                task: Row = {"task": f"t{len(self.rows)}"} | {
                    c: here[c] + random.randint(-15, 15) for c in "xy"
                }
                if (
                    left
                    and sum(x["load"] for x in aboard) + load <= 60
                    and (not aboard or random.random() < 0.7)
                ):
                    left, task["load"] = left - 1, load
                    aboard.append(task)
                else:
                    pickup = aboard.pop(random.randrange(len(aboard)))
                    task["load"] = -pickup["load"]
                    self.tables["request"].append({"pickup": pickup["task"], "delivery": task["task"]})
                now += round(_between(here, task))
                task |= {"ready": max(0, now + random.randint(-150, 15)), "service": 10}
                now = max(now, task["ready"])
                here, now, task["due"] = task, now + 10, now + random.randint(0, 200)
                self.tables["task"].append(task)
                self.rows.append(
                    {"van": van, "stop": sum(x["van"] == van for x in self.rows) + 1, "task": task["task"]}
                )
        self.settle(self.rows)

    def settle(self, rows: list[Row]) -> None:
        tasks = index(self.tables["task"], "task")
        for line in self.lines(rows):
            here, now = {"x": 50, "y": 50}, 0
            for row in line:
                task = tasks[row["task"]]
                row["arrival"] = max(now + round(_between(here, task)), task["ready"])
                here, now = task, row["arrival"] + task["service"]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        tasks = index(joined(rows, self.tables["task"], "task"), "task")
        lines, depot = self.lines(list(tasks.values())), {"x": 50, "y": 50, "arrival": 0, "service": 0}
        pairs = [(tasks[x["pickup"]], tasks[x["delivery"]]) for x in self.tables["request"]]
        return {
            "in turn": self.in_turn(rows),
            "one van": all(a["van"] == b["van"] for a, b in pairs),
            "pickup first": all(a["stop"] < b["stop"] for a, b in pairs if a["van"] == b["van"]),
            "capacity": all(max(accumulate(x["load"] for x in line)) <= 60 for line in lines),
            "window": all(x["ready"] <= x["arrival"] <= x["due"] for x in tasks.values()),
            "travel": all(
                b["arrival"] >= a["arrival"] + a["service"] + round(_between(a, b))
                for line in lines
                for a, b in pairwise([depot, *line])
            ),
        }


class Backhauls(Sequence):
    """Lorries deliver first and collect afterwards, by short routes. Distances are in a table."""

    values, key, choice, examples = ("stop",), ("customer",), "lorry", 10

    def __init__(self, random: Random) -> None:
        customers: list[Row] = [
            {"customer": f"c{i}", "x": random.randint(-99, 99), "y": random.randint(-99, 99)}
            | {"kind": random.choice(["deliver", "deliver", "collect"]), "pallets": random.randint(1, 9)}
            for i in range(random.randint(24, 30))
        ]
        self.km = {
            (a["customer"], b["customer"]): round(_between(a, b)) for a, b in permutations(customers, 2)
        }
        routes: list[list[Row]] = [[]]
        for x in sorted(customers, key=lambda x: math.atan2(x["y"], x["x"])):
            routes += [[]] * (sum(y["pallets"] for y in [x, *routes[-1]] if y["kind"] == x["kind"]) > 24)
            routes[-1].append(x)
        self.tables = {
            "customer": [{c: x[c] for c in ("customer", "kind", "pallets")} for x in customers],
            "lorry": [{"lorry": f"L{i}", "capacity": 24} for i in range(len(routes) + 1)],
            "road": [{"from": a, "to": b, "km": n} for (a, b), n in self.km.items()],
        }
        self.rows = [
            {"lorry": f"L{i}", "stop": at, "customer": x["customer"]}
            for i, route in enumerate(routes)
            for at, x in enumerate(
                _improved(route, lambda line: self._length(line) + 1e4 * self._early(line)), 1
            )
        ]

    def _length(self, line: list[Row]) -> int:
        return sum(self.km[a["customer"], b["customer"]] for a, b in pairwise(line))

    def _early(self, line: list[Row]) -> int:
        return sum((a["kind"], b["kind"]) == ("collect", "deliver") for a, b in combinations(line, 2))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        lines = self.lines(joined(rows, self.tables["customer"], "customer"))
        return {"in turn": self.in_turn(rows), "deliver first": not any(map(self._early, lines))} | {
            kind: all(sum(x["pallets"] for x in line if x["kind"] == kind) <= 24 for line in lines)
            for kind in ("deliver", "collect")
        }

    def cost(self, rows: list[Row]) -> float:
        return sum(map(self._length, self.lines(rows)))


class Queue(Sequence):
    """Orders on one machine meet their deadlines, and the weighted sum of their ends is low."""

    values, key = ("position",), ("order",)

    def __init__(self, random: Random) -> None:
        orders: list[Row] = [
            {"order": f"o{i}", "minutes": random.randint(5, 60), "priority": random.randint(1, 9)}
            for i in range(12)
        ]
        for order, end in zip(orders, accumulate(x["minutes"] for x in orders), strict=True):
            order["deadline"] = end + random.randrange(200)
        self.tables = {"order": orders}
        line = _improved(orders, lambda line: self._waiting(line) + 1e6 * self._is_late(line))
        self.rows = [{"order": x["order"], "position": at} for at, x in enumerate(line, 1)]

    def _ends(self, line: list[Row]) -> list[tuple[Row, int]]:
        return list(zip(line, accumulate(x["minutes"] for x in line), strict=True))

    def _waiting(self, line: list[Row]) -> int:
        return sum(x["priority"] * end for x, end in self._ends(line))

    def _is_late(self, line: list[Row]) -> bool:
        return any(end > x["deadline"] for x, end in self._ends(line))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        (line,) = self.lines(joined(rows, self.tables["order"], "order"))
        return {"in turn": self.in_turn(rows), "deadline": not self._is_late(line)}

    def cost(self, rows: list[Row]) -> float:
        return self._waiting(self.lines(joined(rows, self.tables["order"], "order"))[0])


class Depots(Sequence):
    """Trucks leave from their own depots on short round trips, within their capacities."""

    values, key, choice, examples = ("visit",), ("shop",), "truck", 10

    def __init__(self, random: Random) -> None:
        depots: list[Row] = [
            {"depot": name, "x": x + random.randrange(20), "y": 50}
            for name, x in (("West", 20), ("East", 110))
        ]
        shops: list[Row] = [
            {
                "shop": f"s{i}",
                "x": random.randrange(150),
                "y": random.randrange(100),
                "crates": random.randint(1, 9),
            }
            for i in range(random.randint(28, 36))
        ]
        self.tables, self.rows = {"depot": depots, "shop": shops, "truck": []}, []
        for depot in depots:
            left = [x for x in shops if min(depots, key=lambda d: _between(d, x)) is depot]
            left.sort(key=lambda x: math.atan2(x["y"] - depot["y"], x["x"] - depot["x"]))
            while left:
                truck: Row = {
                    "truck": f"T{len(self.tables['truck'])}",
                    "depot": depot["depot"],
                    "capacity": random.choice([30, 40]),
                }
                size = sum(load <= truck["capacity"] for load in accumulate(x["crates"] for x in left))
                line, left = _improved(left[:size], partial(_round_trip, depot)), left[size:]
                self.tables["truck"].append(truck)
                self.rows += (
                    {"truck": truck["truck"], "visit": at, "shop": x["shop"]} for at, x in enumerate(line, 1)
                )

    def _lines(self, rows: list[Row]) -> list[list[Row]]:
        return self.lines(joined(joined(rows, self.tables["shop"], "shop"), self.tables["truck"], "truck"))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        fits = all(sum(x["crates"] for x in line) <= line[0]["capacity"] for line in self._lines(rows))
        return {"in turn": self.in_turn(rows), "capacity": fits}

    def cost(self, rows: list[Row]) -> float:
        depots = index(self.tables["depot"], "depot")
        return sum(_round_trip(depots[line[0]["depot"]], line) for line in self._lines(rows))


def _round_trip(depot: Row, line: list[Row]) -> float:
    return sum(_between(a, b) for a, b in pairwise([depot, *line, depot]))


class Nodes(Sequence):
    """Routes as VRPLIB has them: numbered nodes, of which the first is the depot."""

    values, key, choice, examples = ("position",), ("node",), "route", 8

    def __init__(self, random: Random) -> None:
        depot, *left = nodes = [
            {
                "node": i,
                "x": random.randrange(100),
                "y": random.randrange(100),
                "demand": (i > 1) * random.randint(1, 30),
            }
            for i in range(1, random.randint(32, 45))
        ]
        capacity = random.choice([100, 120, 140])
        self.tables, self.rows = {"node": nodes, "route": []}, []
        left.sort(key=lambda x: math.atan2(x["y"] - depot["y"], x["x"] - depot["x"]))
        while left:
            size = sum(load <= capacity for load in accumulate(x["demand"] for x in left))
            line, left = _improved(left[:size], partial(_round_trip, depot)), left[size:]
            self.tables["route"].append(
                {"route": (route := len(self.tables["route"]) + 1), "capacity": capacity}
            )
            self.rows += ({"route": route, "position": at, "node": x["node"]} for at, x in enumerate(line, 1))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        loads = (
            sum(x["demand"] for x in line) for line in self.lines(joined(rows, self.tables["node"], "node"))
        )
        return {"in turn": self.in_turn(rows), "capacity": max(loads) <= self.tables["route"][0]["capacity"]}

    def cost(self, rows: list[Row]) -> float:
        lines = self.lines(joined(rows, self.tables["node"], "node"))
        return sum(_round_trip(self.tables["node"][0], line) for line in lines)


class Playlist(Sequence):
    """Songs in turn: an artist at most once in any four, and the tempo changes by at most 20."""

    values, key = ("slot_order",), ("song",)

    def __init__(self, random: Random) -> None:
        songs: list[Row] = []
        for number in random.sample(range(200), random.randint(18, 24)):
            artists = sorted({f"a{i}" for i in range(7)} - {x["artist"] for x in songs[-3:]})
            bpm = (songs[-1]["bpm"] if songs else 120) + random.randint(-20, 20)
            songs.append(
                {
                    "song": f"s{number}",
                    "artist": random.choice(artists),
                    "bpm": bpm,
                    "seconds": random.randint(150, 300),
                }
            )
        self.tables = {"song": sorted(songs, key=lambda song: song["song"])}
        self.rows = [{"song": song["song"], "slot_order": at} for at, song in enumerate(songs, 1)]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        (line,) = self.lines(joined(rows, self.tables["song"], "song"))
        return {
            "in turn": self.in_turn(rows),
            "artist": all(
                b["slot_order"] - a["slot_order"] not in (1, 2, 3)
                for some in by(line, "artist").values()
                for a, b in pairwise(some)
            ),
            "tempo": all(abs(a["bpm"] - b["bpm"]) <= 20 for a, b in pairwise(line)),
        }
