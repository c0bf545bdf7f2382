"""Schedules and amounts as the benchmark libraries publish them: most are proven to be the best."""

from collections import defaultdict
from itertools import accumulate, combinations, pairwise, permutations, product
from random import Random
from typing import Any, ClassVar

from ortools.sat.python import cp_model

from bench.problems.plans.plan import Plan, Row, apart, by, clock, index, joined


def best(model: cp_model.CpModel, cost: Any, work: float = 0.5) -> cp_model.CpSolver:
    model.minimize(cost)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_deterministic_time = 1, work
    assert solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return solver


def peak(tasks: list[Row], amount: str) -> int:
    return max(
        sum(x[amount] for x in tasks if x["start"] <= one["start"] < x["start"] + x["duration"])
        for one in tasks
    )


def spans(tasks: list[Row], length: str = "duration") -> list[tuple[float, float]]:
    return [(x["start"], x["start"] + x[length]) for x in tasks]


def last_end(tasks: list[Row]) -> float:
    return float(max(x["start"] + x["duration"] for x in tasks))


class Modes(Plan):
    """PSPLIB's projects with modes: a quicker mode needs more. Two resources renew, and two are used up."""

    values, key, choice, examples, steps = ("start",), ("job",), "mode", 20, (1, 2, 3)

    def __init__(self, random: Random) -> None:
        jobs, resources = range(1, random.randint(12, 16)), ("R1", "R2", "N1", "N2")
        modes: list[Row] = []
        for job in jobs:
            days = sorted(random.sample(range(1, 11), 3))
            needs = {r: sorted(random.choices(range(1, 11), k=3), reverse=True) for r in resources}
            modes += (
                {"job": job, "mode": m + 1, "duration": days[m]} | {r: needs[r][m] for r in resources}
                for m in range(3)
            )
        self.most = {r: random.randint(14, 22) for r in resources[:2]}
        self.most |= {r: sum(x[r] for x in modes) // 3 + random.randint(0, 4) for r in resources[2:]}
        links = [(a, b) for a, b in combinations(jobs, 2) if random.random() < 0.18]
        self.tables = {
            "modes": modes,
            "precedence": [{"job": a, "successor": b} for a, b in links],
            "resource": [{"resource": r, "capacity": n} for r, n in self.most.items()],
        }
        model = cp_model.CpModel()
        starts, last = {j: model.new_int_var(0, 150, "") for j in jobs}, model.new_int_var(0, 160, "")
        taken, ends = [model.new_bool_var("") for _ in modes], dict[int, Any](starts)
        intervals = []
        for x, is_taken in zip(modes, taken, strict=True):
            ends[x["job"]] += x["duration"] * is_taken
            intervals.append(
                model.new_optional_fixed_size_interval_var(starts[x["job"]], x["duration"], is_taken, "")
            )
        for at, job in enumerate(jobs):
            model.add_exactly_one(taken[3 * at : 3 * at + 3])
            model.add(ends[job] <= last)
        for a, b in links:
            model.add(ends[a] <= starts[b])
        for r in resources[:2]:
            model.add_cumulative(intervals, [x[r] for x in modes], self.most[r])
        for r in resources[2:]:
            model.add(sum(x[r] * is_taken for x, is_taken in zip(modes, taken, strict=True)) <= self.most[r])
        solver = best(model, last)
        self.rows = [
            {"job": x["job"], "mode": x["mode"], "start": solver.value(starts[x["job"]])}
            for x, is_taken in zip(modes, taken, strict=True)
            if solver.value(is_taken)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        tasks = joined(rows, self.tables["modes"], "job", "mode")
        job = index(tasks, "job")
        pairs = ((job[x["job"]], job[x["successor"]]) for x in self.tables["precedence"])
        return {"precedence": all(a["start"] + a["duration"] <= b["start"] for a, b in pairs)} | {
            r: (peak(tasks, r) if r[0] == "R" else sum(x[r] for x in tasks)) <= most
            for r, most in self.most.items()
        }

    def cost(self, rows: list[Row]) -> float:
        return last_end(joined(rows, self.tables["modes"], "job", "mode"))


class OpenShop(Plan):
    """Taillard's open shops: each job visits each machine, in any order."""

    values, key, examples = ("start",), ("job", "machine"), 10

    def __init__(self, random: Random) -> None:
        size, model, busy = random.randint(4, 6), cp_model.CpModel(), defaultdict(list)
        steps: list[Row] = [
            {"job": f"J{j + 1}", "machine": f"M{m + 1}", "duration": random.randint(1, 99)}
            for j, m in product(range(size), repeat=2)
        ]
        *starts, last = (model.new_int_var(0, 2000, "") for _ in range(len(steps) + 1))
        for x, start in zip(steps, starts, strict=True):
            model.add(start + x["duration"] <= last)
            for name in (x["job"], x["machine"]):
                busy[name].append(model.new_fixed_size_interval_var(start, x["duration"], ""))
        for intervals in busy.values():
            model.add_no_overlap(intervals)
        solver, self.tables = best(model, last), {"processing": steps}
        self.rows = [
            {"job": x["job"], "machine": x["machine"], "start": solver.value(at)}
            for x, at in zip(steps, starts, strict=True)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        tasks = joined(rows, self.tables["processing"], *self.key)
        return {c: all(apart(spans(some)) for some in by(tasks, c).values()) for c in self.key}

    def cost(self, rows: list[Row]) -> float:
        return last_end(joined(rows, self.tables["processing"], *self.key))


class Landings(Plan):
    """OR-Library's aircraft: a separation for each two, two runways, and costs for missing a target."""

    values, key, choice, examples = ("time",), ("plane",), "runway", 12

    def __init__(self, random: Random) -> None:
        planes: list[Row] = []
        for number in range(random.randint(12, 16)):
            target, rate = random.randint(90, 170), random.choice([1, 3])
            planes.append(
                {"plane": f"p{number + 1}", "earliest": target - random.randint(3, 25), "target": target}
                | {
                    "latest": target + random.randint(15, 200),
                    "early_cost": 10 * rate,
                    "late_cost": 15 * rate,
                }
            )
        self.gap = {
            (a["plane"], b["plane"]): {20: 3, 40: 15, 60: 8}[a["early_cost"] + b["early_cost"]]
            for a, b in permutations(planes, 2)
        }
        self.tables = {
            "plane": planes,
            "separation": [{"leader": a, "follower": b, "gap": n} for (a, b), n in self.gap.items()],
        }
        model = cp_model.CpModel()
        time = {x["plane"]: model.new_int_var(x["earliest"], x["latest"], "") for x in planes}
        left, costs = {name: model.new_bool_var("") for name in time}, []
        for a, b in combinations(time, 2):
            first, same = model.new_bool_var(""), model.new_bool_var("")
            model.add(left[a] != left[b]).only_enforce_if(~same)
            model.add(time[b] >= time[a] + self.gap[a, b]).only_enforce_if(first, same)
            model.add(time[a] >= time[b] + self.gap[b, a]).only_enforce_if(~first, same)
        for x in planes:
            costs.append(cost := model.new_int_var(0, 10_000, ""))
            model.add(cost >= x["early_cost"] * (x["target"] - time[x["plane"]]))
            model.add(cost >= x["late_cost"] * (time[x["plane"]] - x["target"]))
        solver = best(model, sum(costs))
        self.rows = [
            {"plane": name, "runway": "RL"[solver.value(left[name])], "time": solver.value(at)}
            for name, at in time.items()
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        planes = joined(rows, self.tables["plane"], "plane")
        return {
            "earliest": all(x["earliest"] <= x["time"] for x in planes),
            "separation": all(
                b["time"] - a["time"] >= self.gap[a["plane"], b["plane"]]
                for a, b in permutations(planes, 2)
                if a["runway"] == b["runway"] and a["time"] <= b["time"]
            ),
        }

    def cost(self, rows: list[Row]) -> float:
        return 1.0 + sum(
            max(x["early_cost"] * (x["target"] - x["time"]), x["late_cost"] * (x["time"] - x["target"]))
            for x in joined(rows, self.tables["plane"], "plane")
        )


class Commitment(Plan):
    """The cheapest outputs of thermal units, which cost something to start and then stay on for a while."""

    values, examples, steps = ("mw",), 12, (5, 10, 20, 40)

    def __init__(self, random: Random) -> None:
        units: list[Row] = []
        for number, most in enumerate(sorted(random.sample(range(60, 400, 10), 5), reverse=True)):
            units.append(
                {"unit": f"G{number + 1}", "p_min": most * random.randint(2, 4) // 10, "p_max": most}
                | {"min_up": random.randint(2, 4), "marginal_cost": 15 + 4 * number + random.randint(0, 5)}
                | {"startup_cost": random.randint(2, 9) * 50}
            )
        shape, whole = (35, 30, 40, 60, 80, 70, 55, 60, 85, 75, 50, 35), sum(x["p_max"] for x in units)
        loads = [whole * (share + random.randint(-8, 8)) // 100 for share in shape]
        self.tables = {"unit": units, "hour": [{"hour": h + 1, "demand": n} for h, n in enumerate(loads)]}
        model, costs, made = cp_model.CpModel(), [], {}
        for x in units:
            on = [model.new_bool_var("") for _ in loads]
            for hour, is_on in enumerate(on):
                mw, begins = model.new_int_var(0, x["p_max"], ""), model.new_bool_var("")
                made[x["unit"], hour + 1] = mw
                model.add(mw >= x["p_min"] * is_on)
                model.add(mw <= x["p_max"] * is_on)
                model.add(begins >= is_on - on[max(hour - 1, 0)])
                for later in on[hour : hour + x["min_up"]]:
                    model.add(later >= begins)
                costs.append(x["marginal_cost"] * mw + x["startup_cost"] * begins)
        for hour, load in enumerate(loads, 1):
            model.add(sum(made[x["unit"], hour] for x in units) == load)
        solver = best(model, sum(costs))
        self.rows = [{"unit": u, "hour": h, "mw": solver.value(mw)} for (u, h), mw in made.items()]

    def changed(self, random: Random) -> list[Row]:
        rows = [dict(row) for row in self.rows]
        one, other = random.sample(random.choice([*by(rows, "hour").values()]), 2)
        moved = min(one["mw"], random.choice([*self.steps, 999, 999]))
        one["mw"], other["mw"] = one["mw"] - moved, other["mw"] + moved * (random.random() < 0.9)
        return rows

    def _outputs(self, rows: list[Row]) -> list[tuple[Row, list[int]]]:
        mw = {(x["unit"], x["hour"]): x["mw"] for x in rows}
        return [(x, [mw.get((x["unit"], h + 1), 0) for h in range(12)]) for x in self.tables["unit"]]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        outputs = self._outputs(rows)
        return {
            "demand": all(
                sum(mw[x["hour"] - 1] for _, mw in outputs) == x["demand"] for x in self.tables["hour"]
            ),
            "most": all(max(mw) <= x["p_max"] for x, mw in outputs),
            "least": all(n == 0 or n >= x["p_min"] for x, mw in outputs for n in mw),
            "stays on": all(
                all(mw[h : h + x["min_up"]])
                for x, mw in outputs
                for h in range(1, 12)
                if mw[h] and not mw[h - 1]
            ),
        }

    def cost(self, rows: list[Row]) -> float:
        return float(
            sum(
                x["marginal_cost"] * sum(mw)
                + x["startup_cost"] * sum(b and not a and 1 for a, b in pairwise(mw))
                for x, mw in self._outputs(rows)
            )
        )


class LotSizes(Plan):
    """Trigeiro's lots: the cheapest, where set-ups take some of each period's capacity."""

    values, examples, steps = ("quantity",), 12, (5, 10, 30, 60)

    def __init__(self, random: Random) -> None:
        items: list[Row] = [
            {"item": f"i{i + 1}", "setup_time": random.randint(1, 5) * 10}
            | {"setup_cost": random.randint(2, 10) * 100, "holding_cost": random.randint(1, 5)}
            for i in range(random.randint(3, 5))
        ]
        periods = range(1, 9)
        self.wanted = {x["item"]: [random.randint(20, 180) * (p > 1) for p in periods] for x in items}
        self.room = 165 * len(items) + random.randint(0, 40)
        self.tables = {
            "item": items,
            "period": [{"period": p, "capacity": self.room} for p in periods],
            "demand": [
                {"item": i, "period": p, "demand": some[p - 1]}
                for i, some in self.wanted.items()
                for p in periods
            ],
        }
        model, made, used, costs = cp_model.CpModel(), {}, defaultdict(list), []
        for x in items:
            stock: Any = 0
            for p in periods:
                lot, is_set = model.new_int_var(0, self.room, ""), model.new_bool_var("")
                made[x["item"], p], stock = lot, stock + lot - self.wanted[x["item"]][p - 1]
                model.add(lot <= self.room * is_set)
                model.add(stock >= 0)
                used[p].append(lot + x["setup_time"] * is_set)
                costs.append(x["setup_cost"] * is_set + x["holding_cost"] * stock)
        for some in used.values():
            model.add(sum(some) <= self.room)
        solver = best(model, sum(costs))
        self.rows = [{"item": i, "period": p, "quantity": solver.value(lot)} for (i, p), lot in made.items()]

    def _stocks(self, rows: list[Row], item: str) -> list[int]:
        made = {x["period"]: x["quantity"] for x in rows if x["item"] == item}
        return list(accumulate(made.get(p, 0) - n for p, n in enumerate(self.wanted[item], 1)))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        lots = by((x for x in joined(rows, self.tables["item"], "item") if x["quantity"]), "period")
        return {
            "demand": all(min(self._stocks(rows, item)) >= 0 for item in self.wanted),
            "capacity": all(
                sum(x["quantity"] + x["setup_time"] for x in some) <= self.room for some in lots.values()
            ),
        }

    def cost(self, rows: list[Row]) -> float:
        items = self.tables["item"]
        setups = sum(x["setup_cost"] for x in joined(rows, items, "item") if x["quantity"])
        return float(setups + sum(x["holding_cost"] * sum(self._stocks(rows, x["item"])) for x in items))


class Programme(Plan):
    """A conference's days: a track keeps to one room, with uneven breaks. Some people speak twice."""

    values, key, choice, examples = ("start",), ("event",), "room", 4
    steps, spell = (5, 10, 15, 30, 60), {"start": clock}
    rooms: ClassVar[int] = 12

    def __init__(self, random: Random) -> None:
        self.tables, self.rows, busy = {"event": [], "presents": []}, [], defaultdict(list)
        rooms = [f"{house}.{number}" for house in "HKU" for number in range(101, 101 + self.rooms // 3)]
        for number, room in enumerate(random.sample(rooms, self.rooms - random.randint(1, 4))):
            now, pause = random.choice([540, 540, 570, 630]), random.choice([0, 0, 5, 10])
            lengths = random.choice([(25, 25, 50), (15,), (20, 30, 40, 60), (50,), (5, 10, 25, 30, 120)])
            is_shared, closes = random.random() < 0.3, random.choice([1020, 1080, 1140])
            while now < closes:
                event, length = f"e{random.randrange(10**9)}", random.choice(lengths)
                track = f"track {number}{'b' * (is_shared and now > 800)}"
                self.tables["event"].append(
                    {
                        "event": event,
                        "track": track,
                        "type": "devroom" if number > 1 else "main",
                        "duration": length,
                    }
                )
                self.rows.append({"event": event, "room": room, "start": now})
                for person in random.sample(range(500), random.choice([1, 1, 1, 2])):
                    if apart([*busy[person], (now, now + length)]):
                        busy[person].append((now, now + length))
                        self.tables["presents"].append({"event": event, "person": f"p{person}"})
                now += length + pause + random.choice([0] * 12 + [5, 10, 30, 60])

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        events = joined(rows, self.tables["event"], "event")
        talks = joined(self.tables["presents"], events, "event")
        return {
            "room": all(apart(spans(some)) for some in by(events, "room").values()),
            "person": all(apart(spans(some)) for some in by(talks, "person").values() if some[1:]),
        }

    def changed(self, random: Random) -> list[Row]:
        """An event moves in time, in its own room."""
        rows = [dict(row) for row in self.rows]
        one, other = random.sample(rows, 2)
        one["start"] = random.choice([other["start"], one["start"] + random.choice(self.steps), 1200])
        return rows


class Congress(Programme):
    """The same, as large as FOSDEM."""

    rooms, examples = 30, 3


class Blocks(Plan):
    """A timetable's trips, chained into buses' days: the next one leaves from where the last arrived."""

    values, key, choice, examples = ("sequence",), ("trip",), "bus", 6
    spell: ClassVar = {"departs": clock, "arrives": clock}

    def __init__(self, random: Random) -> None:
        trips: list[Row] = []
        for line, end in enumerate(random.sample(["Airport", "Harbour", "Mill", "College", "Zoo"], 3)):
            every, takes = random.choice([40, 60]), random.randint(18, 50)
            for way in (("Centre", end), (end, "Centre")):
                trips += (
                    {
                        "trip": f"T{line}{way[0][:2]}{at}",
                        "line": f"L{line}",
                        "origin": way[0],
                        "destination": way[1],
                    }
                    | {"departs": at, "arrives": at + takes + random.randint(0, 4)}
                    for at in range(360 + random.randrange(every), 840, every)
                )
        buses: list[list[Row]] = []
        for x in sorted(trips, key=lambda x: x["departs"]):
            free = [day for day in buses if all(self._follows(day[-1], x).values())]
            buses += [[]] * (not free)
            min(free, key=lambda day: day[-1]["arrives"], default=buses[-1]).append(x)
        self.tables = {"trip": trips, "bus": [{"bus": f"B{i}"} for i in range(len(buses) + 1)]}
        self.rows = [
            {"bus": f"B{i}", "sequence": at, "trip": x["trip"]}
            for i, day in enumerate(buses)
            for at, x in enumerate(day, 1)
        ]

    def _follows(self, a: Row, b: Row) -> dict[str, bool]:
        return {"place": a["destination"] == b["origin"], "layover": a["arrives"] + 5 <= b["departs"]}

    def _days(self, rows: list[Row]) -> list[list[Row]]:
        ordered = sorted(joined(rows, self.tables["trip"], "trip"), key=lambda x: x["sequence"])
        return list(by(ordered, "bus").values())

    def changed(self, random: Random) -> list[Row]:
        """Two buses exchange the rest of their days."""
        one, other = random.sample(self._days(self.rows), 2)
        i, j = random.randrange(len(one)), random.randrange(len(other))
        days = {one[0]["bus"]: one[:i] + other[j:], other[0]["bus"]: other[:j] + one[i:]}
        return [x for x in self.rows if x["bus"] not in days] + [
            {"bus": bus, "sequence": at, "trip": x["trip"]}
            for bus, day in days.items()
            for at, x in enumerate(day, 1)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        days = self._days(rows)
        links = [self._follows(a, b) for day in days for a, b in pairwise(day)]
        return {rule: all(x[rule] for x in links) for rule in ("place", "layover")} | {
            "in turn": all(x["sequence"] == at for day in days for at, x in enumerate(day, 1))
        }


class Stations(Plan):
    """Scholl's assembly lines: tasks in as few numbered stations as their order and the cycle time allow."""

    values, key, steps = ("station",), ("task",), (1, 1, 2)

    def __init__(self, random: Random) -> None:
        times = {f"t{i + 1}": random.randint(2, 30) for i in range(random.randint(18, 26))}
        self.links = [(a, b) for a, b in combinations(times, 2) if random.random() < 0.12]
        self.cycle, model = random.randint(45, 70), cp_model.CpModel()
        *places, last = (model.new_int_var(1, 15, "") for _ in range(len(times) + 1))
        station = dict(zip(times, places, strict=True))
        for a, b in self.links:
            model.add(station[a] <= station[b])
        model.add_max_equality(last, places)
        model.add(last * self.cycle >= sum(times.values()))
        intervals = [model.new_fixed_size_interval_var(x, 1, "") for x in places]
        model.add_cumulative(intervals, list(times.values()), self.cycle)
        solver = best(model, last)
        self.tables = {
            "task": [{"task": name, "time": n} for name, n in times.items()],
            "precedence": [{"before": a, "after": b} for a, b in self.links],
            "station": [{"station": i + 1, "cycle_time": self.cycle} for i in range(solver.value(last) + 1)],
        }
        self.rows = [{"task": name, "station": solver.value(at)} for name, at in station.items()]

    def changed(self, random: Random) -> list[Row]:
        rows = super().changed(random)
        return rows if all(0 < x["station"] <= len(self.tables["station"]) for x in rows) else self.rows

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        station = {x["task"]: x["station"] for x in rows}
        loads = by(joined(rows, self.tables["task"], "task"), "station").values()
        return {
            "order": all(station[a] <= station[b] for a, b in self.links),
            "cycle": all(sum(x["time"] for x in some) <= self.cycle for some in loads),
        }
