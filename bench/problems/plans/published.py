"""Plans in the layouts in which their makers publish them."""

from collections import defaultdict
from itertools import combinations, pairwise, permutations, product
from random import Random
from typing import Any, ClassVar

from ortools.sat.python import cp_model

from bench.problems.plans.libraries import best, last_end, peak, spans
from bench.problems.plans.plan import Plan, Row, Sequence, apart, by, clock, index, joined, moment


class Pentabarf(Plan):
    """A congress of several days, as its schedule file has it: a day, a room, and lengths such as 00:45."""

    values, key, choice, examples = ("start",), ("event",), "room", 3
    steps, spell = (5, 10, 15, 30, 60), {"start": clock, "duration": clock}

    def __init__(self, random: Random) -> None:
        self.tables, self.rows, busy = {"event": [], "speakers": []}, [], defaultdict(list)
        for day, room in product((1, 2, 3), ("Ada", "Borg", "Clarke", "Dijkstra")):
            now = random.choice([660, 690, 690, 750])
            while now < 1380:
                event, length = str(10_000 + len(self.rows) * 7), random.choice([30, 40, 40, 60, 60, 60, 90])
                self.tables["event"].append(
                    {"event": event, "duration": length, "language": random.choice(["en", "en", "de"])}
                    | {"track": random.choice(["Security", "Science", "Art", "Ethics", "Hardware"])}
                )
                self.rows.append({"event": event, "day": day, "room": room, "start": now})
                for person in random.sample(range(250), random.choice([1, 1, 2])):
                    if apart([*busy[person, day], (now, now + length)]):
                        busy[person, day].append((now, now + length))
                        self.tables["speakers"].append({"event": event, "speaker": f"s{person}"})
                now += length + random.choice([15, 20, 20, 20, 20, 30, 80])

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        events = joined(rows, self.tables["event"], "event")
        talks = joined(self.tables["speakers"], events, "event")
        return {
            "room": all(apart(spans(some)) for some in by(events, "day", "room").values()),
            "speaker": all(apart(spans(some)) for some in by(talks, "day", "speaker").values()),
        }

    def changed(self, random: Random) -> list[Row]:
        """An event moves in time, or to the end of a day's talk in another room."""
        rows = [dict(row) for row in self.rows]
        one, other = random.sample(rows, 2)
        one |= random.choice([{c: other[c] for c in ("day", "start")}, {"start": one["start"] + 30}])
        return rows


class Festival(Plan):
    """Sets from the afternoon into the night, with their ends. A stage takes a while to change over."""

    values, key, choice, examples = ("start",), ("act",), "stage", 4
    steps, spell = (10, 20, 30, 60), {"start": moment, "end": moment}

    def __init__(self, random: Random) -> None:
        self.tables, self.rows = {"act": []}, []
        for day, stage in product(range(3), ("Main", "Tent", "Forest", "Club")):
            now = 1440 * day + random.choice([780, 840, 900, 1020])
            while now < 1440 * day + 1560:
                act, length = f"act {len(self.rows)}", random.choice([30, 40, 45, 60, 60, 75, 90])
                self.tables["act"].append(
                    {"act": act, "genre": random.choice(["rock", "folk", "dance"]), "minutes": length}
                )
                self.rows.append({"act": act, "stage": stage, "start": now, "end": now + length})
                now += length + random.choice([0, 15, 20, 30, 30, 45, 60])

    def changed(self, random: Random) -> list[Row]:
        rows, length = super().changed(random), index(self.tables["act"], "act")
        if rows is self.rows or random.random() < 0.1:
            return rows
        return [x | {"end": x["start"] + length[x["act"]]["minutes"]} for x in rows]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        acts = joined(rows, self.tables["act"], "act")
        return {
            "length": all(x["end"] == x["start"] + x["minutes"] for x in acts),
            "stage": all(apart(spans(some, "minutes")) for some in by(acts, "stage").values()),
        }


class Taillard(Plan):
    """Job shops of some size, by job and machine. The plans are good, but not the best."""

    values, key, examples = ("start",), ("job", "machine"), 6

    def __init__(self, random: Random) -> None:
        size, model, busy = random.choice([8, 10]), cp_model.CpModel(), defaultdict(list)
        steps: list[Row] = [
            {"job": job + 1, "machine": machine + 1, "order": at + 1, "duration": random.randint(1, 99)}
            for job in range(random.choice([10, 15]))
            for at, machine in enumerate(random.sample(range(size), size))
        ]
        *starts, last = (model.new_int_var(0, 3000, "") for _ in range(len(steps) + 1))
        for x, start, after in zip(steps, starts, [*starts[1:], last], strict=True):
            model.add(start + x["duration"] <= (after if x["order"] < size else last))
            busy[x["machine"]].append(model.new_fixed_size_interval_var(start, x["duration"], ""))
        for some in busy.values():
            model.add_no_overlap(some)
        solver, free = best(model, last, 0.05), defaultdict[Any, int](int)
        self.tables, self.rows = {"operations": steps}, []
        for x, _ in sorted(zip(steps, starts, strict=True), key=lambda pair: solver.value(pair[1])):
            now = max(free["job", x["job"]], free["machine", x["machine"]])
            free["job", x["job"]] = free["machine", x["machine"]] = now + x["duration"]
            self.rows.append({"job": x["job"], "machine": x["machine"], "start": now})

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        tasks = sorted(joined(rows, self.tables["operations"], *self.key), key=lambda x: x["order"])
        return {
            "order": all(
                a[1] <= b[0] for some in by(tasks, "job").values() for a, b in pairwise(spans(some))
            ),
            "machine": all(apart(spans(some)) for some in by(tasks, "machine").values()),
        }

    def cost(self, rows: list[Row]) -> float:
        return last_end(joined(rows, self.tables["operations"], *self.key))


class Lags(Plan):
    """RCPSP/max: each lag is from a start to a start, and a negative one is a deadline."""

    values, key, steps = ("start",), ("activity",), (1, 2, 3, 5)

    def __init__(self, random: Random) -> None:
        days = {f"A{i}": random.randint(1, 10) for i in range(random.randint(14, 20))}
        self.most = {f"R{i}": random.randint(7, 12) for i in (1, 2, 3)}
        self.needs = {a: {r: random.randint(0, 5) for r in self.most} for a in days}
        self.lags = [
            (a, b, random.randint(0, 2 * days[a])) for a, b in combinations(days, 2) if random.random() < 0.15
        ]
        model = cp_model.CpModel()
        start, last = {a: model.new_int_var(0, 300, "") for a in days}, model.new_int_var(0, 310, "")
        for a, b, lag in self.lags:
            model.add(start[b] >= start[a] + lag)
        for a, length in days.items():
            model.add(start[a] + length <= last)
        tasks = [model.new_fixed_size_interval_var(start[a], n, "") for a, n in days.items()]
        for r, most in self.most.items():
            model.add_cumulative(tasks, [self.needs[a][r] for a in days], most)
        solver = best(model, last, 0.05)
        self.rows = [{"activity": a, "start": solver.value(at)} for a, at in start.items()]
        self.lags += [
            (b, a, solver.value(start[a] - start[b]) - random.randint(0, 4)) for a, b, _ in self.lags[::4]
        ]
        self.tables = {
            "activity": [{"activity": a, "duration": n} for a, n in days.items()],
            "lags": [{"from": a, "to": b, "lag": n} for a, b, n in self.lags],
            "resource": [{"resource": r, "availability": n} for r, n in self.most.items()],
            "requests": [
                {"activity": a, "resource": r, "amount": n} for a in days for r, n in self.needs[a].items()
            ],
        }

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        tasks = [x | self.needs[x["activity"]] for x in joined(rows, self.tables["activity"], "activity")]
        start = {x["activity"]: x["start"] for x in rows}
        return {
            "lags": all(start[b] >= start[a] + lag for a, b, lag in self.lags),
            "resources": all(peak(tasks, r) <= most for r, most in self.most.items()),
        }

    def cost(self, rows: list[Row]) -> float:
        return last_end(joined(rows, self.tables["activity"], "activity"))


class Unrelated(Plan):
    """Parallel machines, each with its own time for each job, and a set-up for each two jobs."""

    values, key, choice, examples = ("start",), ("job",), "machine", 12

    def __init__(self, random: Random) -> None:
        jobs, machines = [f"j{i}" for i in range(random.randint(14, 18))], ("m1", "m2", "m3")
        self.takes = {pair: random.randint(15, 99) for pair in product(jobs, machines)}
        self.setup = {pair: random.randint(5, 20) for pair in permutations(jobs, 2)}
        self.tables = {
            "times": [{"job": j, "machine": m, "p": n} for (j, m), n in self.takes.items()],
            "setups": [{"previous": a, "next": b, "s": n} for (a, b), n in self.setup.items()],
        }
        self.rows = min(
            (self._listed(random.sample(jobs, len(jobs)), machines) for _ in range(300)), key=self.cost
        )

    def _listed(self, jobs: list[str], machines: tuple[str, ...]) -> list[Row]:
        rows, last = [], dict.fromkeys(machines, ("", 0))
        for job in jobs:
            starts = {m: end + self.setup.get((before, job), 0) for m, (before, end) in last.items()}
            machine = min(machines, key=lambda m: starts[m] + 2 * self.takes[job, m])
            last[machine] = job, starts[machine] + self.takes[job, machine]
            rows.append({"job": job, "machine": machine, "start": starts[machine]})
        return rows

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        lines = by(sorted(rows, key=lambda x: x["start"]), "machine").items()
        return {
            "set-ups": all(
                b["start"] >= a["start"] + self.takes[a["job"], m] + self.setup[a["job"], b["job"]]
                for m, line in lines
                for a, b in pairwise(line)
            )
        }

    def cost(self, rows: list[Row]) -> float:
        return float(max(x["start"] + self.takes[x["job"], x["machine"]] for x in rows))


class Ordering(Sequence):
    """TSPLIB's sequential ordering: a short path by a table of costs, with some nodes before others."""

    values, key, examples = ("position",), ("node",), 10

    def __init__(self, random: Random) -> None:
        nodes = list(range(1, random.randint(16, 22)))
        self.costs = {pair: random.randint(1, 200) for pair in permutations(nodes, 2)}
        line = random.sample(nodes, len(nodes))
        self.before = [pair for pair in combinations(line, 2) if random.random() < 0.07]
        for _ in range(4000):
            i, j, k = sorted(random.sample(range(len(line) + 1), 3))
            other = line[:i] + line[j:k] + line[i:j] + line[k:]
            if self._length(other) < self._length(line) and all(
                other.index(a) < other.index(b) for a, b in self.before
            ):
                line = other
        self.tables = {
            "cost": [{"from": a, "to": b, "cost": n} for (a, b), n in self.costs.items()],
            "precedes": [{"first": a, "second": b} for a, b in self.before],
        }
        self.rows = [{"position": at, "node": node} for at, node in enumerate(line, 1)]

    def _length(self, line: list[int]) -> int:
        return sum(self.costs[pair] for pair in pairwise(line))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        place = {x["node"]: x["position"] for x in rows}
        return {"in turn": self.in_turn(rows), "before": all(place[a] <= place[b] for a, b in self.before)}

    def cost(self, rows: list[Row]) -> float:
        return float(self._length([x["node"] for x in self.lines(rows)[0]]))


class Warehouses(Plan):
    """OR-Library's warehouses: a cost for opening each, and only the deliveries that are made have a row."""

    values, examples, steps = ("amount",), 12, (1, 5, 10, 20)

    def __init__(self, random: Random) -> None:
        self.sites = {f"w{i}": (random.randint(150, 300), random.randint(3, 9) * 100) for i in range(6)}
        self.wanted = {f"c{i}": random.randint(10, 70) for i in range(random.randint(12, 16))}
        self.rates = {pair: random.randint(2, 20) for pair in product(self.sites, self.wanted)}
        self.tables = {
            "warehouse": [
                {"warehouse": w, "capacity": n, "fixed_cost": c} for w, (n, c) in self.sites.items()
            ],
            "customer": [{"customer": c, "demand": n} for c, n in self.wanted.items()],
            "costs": [{"warehouse": w, "customer": c, "unit_cost": n} for (w, c), n in self.rates.items()],
        }
        model = cp_model.CpModel()
        sent = {(w, c): model.new_int_var(0, self.wanted[c], "") for w, c in self.rates}
        costs = [self.rates[pair] * x for pair, x in sent.items()]
        for w, (most, cost) in self.sites.items():
            model.add(sum(sent[w, c] for c in self.wanted) <= most * (is_open := model.new_bool_var("")))
            costs.append(cost * is_open)
        for c, wanted in self.wanted.items():
            model.add(sum(sent[w, c] for w in self.sites) == wanted)
        solver = best(model, sum(costs))
        self.rows = [
            {"warehouse": w, "customer": c, "amount": solver.value(x)}
            for (w, c), x in sent.items()
            if solver.value(x)
        ]

    def changed(self, random: Random) -> list[Row]:
        rows = super().changed(random)
        one, other = random.sample(rows, 2)
        if rows is self.rows or (other["warehouse"], one["customer"]) in by(rows, "warehouse", "customer"):
            return rows
        return random.choice(
            [
                rows,
                [
                    x | {"warehouse": other["warehouse"]}
                    if (x["warehouse"], x["customer"]) == (one["warehouse"], one["customer"])
                    else x
                    for x in self.rows
                ],
            ]
        )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        sent, got = by(rows, "warehouse"), by(rows, "customer")
        return {
            "demand": all(sum(x["amount"] for x in got[c]) == n for c, n in self.wanted.items()),
            "capacity": all(sum(x["amount"] for x in sent[w]) <= n for w, (n, _) in self.sites.items()),
        }

    def cost(self, rows: list[Row]) -> float:
        opened = sum(self.sites[w][1] for w in {x["warehouse"] for x in rows if x["amount"]})
        return float(opened + sum(self.rates[x["warehouse"], x["customer"]] * x["amount"] for x in rows))


class Flows(Plan):
    """DIMACS's cheapest flows: nodes have a supply or a demand, and arcs a capacity and a cost."""

    values, examples, steps = ("flow",), 12, (1, 2, 5)

    def __init__(self, random: Random) -> None:
        nodes = [f"n{i}" for i in range(random.randint(9, 12))]
        ring = set(pairwise([*nodes, nodes[0]]))
        self.arcs = {
            pair: (99, 40) if pair in ring else (random.randint(4, 20), random.randint(1, 15))
            for pair in permutations(nodes, 2)
            if pair in ring or random.random() < 0.3
        }
        amounts = [random.randint(10, 30) for _ in range(3)]
        self.supply = dict(
            zip(random.sample(nodes, len(nodes)), [*amounts, *(-n for n in amounts), *[0] * 6], strict=False)
        )
        self.tables = {
            "node": [{"node": x, "supply": self.supply[x]} for x in nodes],
            "arcs": [
                {"tail": a, "head": b, "capacity": n, "cost": c} for (a, b), (n, c) in self.arcs.items()
            ],
        }
        model = cp_model.CpModel()
        flow = {pair: model.new_int_var(0, most, "") for pair, (most, _) in self.arcs.items()}
        for node, supply in self.supply.items():
            model.add(sum(x * ((a == node) - (b == node)) for (a, b), x in flow.items()) == supply)
        solver = best(model, sum(x * self.arcs[pair][1] for pair, x in flow.items()))
        self.rows = [{"tail": a, "head": b, "flow": solver.value(x)} for (a, b), x in flow.items()]

    def changed(self, random: Random) -> list[Row]:
        """A step on one arc, or round a triangle."""
        a, b, c = random.sample(sorted(self.supply), 3)
        moves, step = {(a, b): 1, (b, c): 1, (c, a): 1}, random.choice([3, 8, 15])
        if not moves.keys() <= self.arcs.keys():
            return super().changed(random)
        return [x | {"flow": x["flow"] + step * moves.get((x["tail"], x["head"]), 0)} for x in self.rows]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        net = {n: sum(x["flow"] * ((x["tail"] == n) - (x["head"] == n)) for x in rows) for n in self.supply}
        fits = all(x["flow"] <= self.arcs.get((x["tail"], x["head"]), (0,))[0] for x in rows)
        return {"balance": net == self.supply, "capacity": fits}

    def cost(self, rows: list[Row]) -> float:
        return float(sum(x["flow"] * self.arcs[x["tail"], x["head"]][1] for x in rows if x["flow"]))


class Sheets(Plan):
    """Berkey and Wang's rectangles, on as few sheets as a good heuristic needs."""

    values, key, examples, steps = ("x", "y"), ("item",), 12, (1, 2, 5, 10)

    def __init__(self, random: Random) -> None:
        self.size = random.choice([40, 50, 60]), random.choice([40, 50, 60])
        items: list[Row] = [
            {"item": f"i{i}", "width": random.randint(5, 30), "height": random.randint(5, 30)}
            for i in range(24)
        ]
        placed: list[Row] = []
        for item in sorted(items, key=lambda x: -x["width"] * x["height"]):
            for sheet in (f"s{i}" for i in range(len(items))):
                own = [x for x in placed if x["sheet"] == sheet]
                xs, ys = (
                    {0, *(x[at] + x[size] for x in own)} for at, size in (("x", "width"), ("y", "height"))
                )
                tries = (item | {"sheet": sheet, "x": x, "y": y} for y, x in sorted(product(ys, xs)))
                if found := next(
                    (x for x in tries if self._fits(x) and all(self._clear(x, y) for y in own)), None
                ):
                    placed.append(found)
                    break
        sheets = [f"s{i}" for i in range(len(by(placed, "sheet")) + 1)]
        self.tables = {
            "item": items,
            "sheet": [{"sheet": x, "width": self.size[0], "height": self.size[1]} for x in sheets],
        }
        self.rows = [{c: x[c] for c in ("item", "sheet", "x", "y")} for x in placed]

    def _fits(self, x: Row) -> bool:
        return bool(x["x"] + x["width"] <= self.size[0] and x["y"] + x["height"] <= self.size[1])

    def _clear(self, a: Row, b: Row) -> bool:
        return any(
            p[at] + p[size] <= q[at]
            for p, q in ((a, b), (b, a))
            for at, size in (("x", "width"), ("y", "height"))
        )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        items = joined(rows, self.tables["item"], "item")
        pairs = (pair for some in by(items, "sheet").values() for pair in combinations(some, 2))
        return {"inside": all(map(self._fits, items)), "apart": all(self._clear(a, b) for a, b in pairs)}


class StopTimes(Plan):
    """A timetable as GTFS has it: arrivals and departures, with running times, dwells and a headway."""

    values, key, examples, steps = ("arrival_time", "departure_time"), ("trip_id", "stop_id"), 5, (1, 2, 3)
    spell: ClassVar = dict.fromkeys(values, lambda at: f"{clock(at)}:00")

    def __init__(self, random: Random) -> None:
        self.stops: list[Row] = [
            {
                "stop_id": f"S{n}",
                "stop_sequence": at,
                "run_minutes": random.randint(2, 9),
                "dwell_minutes": random.randint(0, 2),
            }
            for at, n in enumerate(random.sample(range(100), random.randint(6, 8)), 1)
        ]
        self.tables, self.rows, left = {"stops": self.stops}, [], defaultdict[str, int](int)
        now = first = 1260
        for trip in range(random.randint(12, 16)):
            now = first = first + random.choice([3, 4, 8, 15, 30])
            for x in self.stops:
                arrives = max(now + x["run_minutes"] + random.choice([0, 0, 0, 1]), left[x["stop_id"]] + 2)
                now = left[x["stop_id"]] = arrives + x["dwell_minutes"] + random.choice([0, 0, 0, 1])
                self.rows.append(
                    {
                        "trip_id": f"T{trip}",
                        "stop_id": x["stop_id"],
                        "arrival_time": arrives,
                        "departure_time": now,
                    }
                )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        calls = sorted(joined(rows, self.stops, "stop_id"), key=lambda x: x["stop_sequence"])
        legs = [pair for some in by(calls, "trip_id").values() for pair in pairwise(some)]
        stays = (
            [(x["arrival_time"], x["departure_time"]) for x in some] for some in by(calls, "stop_id").values()
        )
        return {
            "dwell": all(x["departure_time"] >= x["arrival_time"] + x["dwell_minutes"] for x in calls),
            "run": all(b["arrival_time"] >= a["departure_time"] + b["run_minutes"] for a, b in legs),
            "headway": all(apart(some, 2) for some in stays),
        }
