"""Plans that decide when."""

from collections import Counter, defaultdict
from itertools import combinations, pairwise, permutations
from random import Random
from typing import Any, ClassVar

from bench.problems.plans.plan import Plan, Row, apart, by, clock, date, index, joined, moment


class Project(Plan):
    """Activities with predecessors, which need crews of several trades."""

    values, key = ("start",), ("activity",)

    def __init__(self, random: Random) -> None:
        sizes = {trade: random.randint(4, 8) for trade in ("fitters", "painters", "riggers")}
        days = {f"a{i}": random.randint(1, 9) for i in range(random.randint(18, 26))}
        self.tables = {
            "activity": [{"activity": name, "days": length} for name, length in days.items()],
            "trade": [{"trade": trade, "size": size} for trade, size in sizes.items()],
            "needs": [],
            "precedes": [],
        }
        starts, busy = dict[str, int](), Counter[Any]()
        for name, length in days.items():
            earlier = random.sample(list(starts), min(len(starts), random.randint(0, 2)))
            needs = {trade: random.randint(1, 4) for trade in random.sample(list(sizes), 2)}
            start = max((starts[x] + days[x] for x in earlier), default=0) + random.choice([0, 0, 0, 1, 2])
            while any(busy[t, start + d] + n > sizes[t] for t, n in needs.items() for d in range(length)):
                start += 1
            starts[name] = start
            busy.update({(t, start + d): n for t, n in needs.items() for d in range(length)})
            self.tables["needs"] += ({"activity": name, "trade": t, "people": n} for t, n in needs.items())
            self.tables["precedes"] += ({"before": x, "after": name} for x in earlier)
        self.rows = [{"activity": name, "start": start} for name, start in starts.items()]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        start = {row["activity"]: int(row["start"]) for row in rows}
        end = {x["activity"]: start[x["activity"]] + x["days"] for x in self.tables["activity"]}
        busy = Counter[Any]()
        for x in self.tables["needs"]:
            busy.update(
                {(x["trade"], d): x["people"] for d in range(start[x["activity"]], end[x["activity"]])}
            )
        trades = index(self.tables["trade"], "trade")
        return {
            "precedence": all(end[x["before"]] <= start[x["after"]] for x in self.tables["precedes"]),
            "crews": all(n <= trades[trade]["size"] for (trade, _), n in busy.items()),
        }


class Berths(Plan):
    """Ships get a berth and a moment, after they arrive."""

    values, key, choice, steps = ("start",), ("ship",), "berth", (30, 60, 120, 240)
    spell: ClassVar = {"start": moment, "arrival": moment}

    def __init__(self, random: Random) -> None:
        free = dict.fromkeys(("B1", "B2", "B3"), 0)
        arrivals = sorted(random.randrange(0, 4000, 15) for _ in range(random.randint(14, 20)))
        ships = [
            {"ship": f"s{i}", "arrival": at, "hours": random.randint(4, 14)} for i, at in enumerate(arrivals)
        ]
        self.tables, self.rows = {"ship": ships, "berth": [{"berth": name} for name in free]}, []
        for ship in sorted(self.tables["ship"], key=lambda x: x["arrival"] + random.randrange(300)):
            berth = min(free, key=free.__getitem__)
            start = max(free[berth], ship["arrival"]) + random.choice([0, 0, 15, 45])
            free[berth] = start + 60 * ship["hours"]
            self.rows.append({"ship": ship["ship"], "berth": berth, "start": start})

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        ships = index(self.tables["ship"], "ship")
        stays = (
            [(x["start"], x["start"] + 60 * ships[x["ship"]]["hours"]) for x in some]
            for some in by(rows, "berth").values()
        )
        return {
            "arrival": all(row["start"] >= ships[row["ship"]]["arrival"] for row in rows),
            "one ship a berth": all(map(apart, stays)),
        }


class Theatres(Plan):
    """Operations get a day, a theatre and a time, with 15 minutes of cleaning between them."""

    values, key, choice, steps = ("start",), ("case",), "theatre", (5, 10, 15, 30, 60)
    spell: ClassVar = {"start": clock}

    def __init__(self, random: Random) -> None:
        self.tables, self.rows = {"case": []}, []
        for day in ("Mon", "Tue", "Wed"):
            free, surgeons = (
                dict.fromkeys(("T1", "T2", "T3"), 480),
                dict.fromkeys(("Ada", "Bay", "Cox", "Dev"), 0),
            )
            for _ in range(18):
                theatre, surgeon = min(free, key=free.__getitem__), random.choice(list(surgeons))
                start = max(free[theatre], surgeons[surgeon]) + random.choice([0, 0, 0, 5, 20])
                if start + (minutes := random.randrange(30, 150, 5)) <= 17 * 60:
                    free[theatre], surgeons[surgeon] = start + minutes + 15, start + minutes
                    self.rows.append(
                        {"case": f"c{len(self.rows)}", "day": day, "theatre": theatre, "start": start}
                    )
                    self.tables["case"].append(
                        {"case": self.rows[-1]["case"], "surgeon": surgeon, "minutes": minutes}
                    )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        cases = index(self.tables["case"], "case")
        rows = [
            {
                **row,
                **cases[row["case"]],
                "span": (row["start"], row["start"] + cases[row["case"]]["minutes"]),
            }
            for row in rows
        ]
        return {
            "theatre and cleaning": all(
                apart((x["span"] for x in some), 15) for some in by(rows, "day", "theatre").values()
            ),
            "surgeon": all(apart(x["span"] for x in some) for some in by(rows, "day", "surgeon").values()),
            "opens at 8": all(row["start"] >= 480 for row in rows),
            "closes at 17": all(row["span"][1] <= 17 * 60 for row in rows),
        }


class Changeovers(Plan):
    """Batches run on one line, with a changeover that depends on both families, and by their due times."""

    values, key, steps = ("start",), ("batch",), (2, 5, 10, 30)

    def __init__(self, random: Random) -> None:
        families = ("white", "red", "blue", "black")
        setups = {pair: random.randint(15, 28) for pair in permutations(families, 2)}
        self.tables = {
            "batch": [],
            "setup": [{"from": a, "to": b, "minutes": n} for (a, b), n in setups.items()],
        }
        self.rows, now, last = [], 0, ""
        for number in random.sample(range(100), random.randint(12, 18)):
            family, minutes = random.choice(families), random.randint(20, 90)
            start = now + setups.get((last, family), 0) + random.choice([0, 0, 0, 4, 12])
            now, last = start + minutes, family
            self.rows.append({"batch": f"b{number}", "start": start})
            self.tables["batch"].append(
                {
                    "batch": f"b{number}",
                    "family": family,
                    "minutes": minutes,
                    "due": now + random.randrange(200),
                }
            )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        batches, setups = index(self.tables["batch"], "batch"), index(self.tables["setup"], "from", "to")
        run = sorted(({**row, **batches[row["batch"]]} for row in rows), key=lambda row: row["start"])
        gaps = [
            (b["start"] - a["start"] - a["minutes"], setups.get((a["family"], b["family"]), {"minutes": 0}))
            for a, b in pairwise(run)
        ]
        return {
            "changeover": all(gap >= setup["minutes"] for gap, setup in gaps),
            "due": all(row["start"] + row["minutes"] <= row["due"] for row in run),
        }


class ShortestShop(Plan):
    """A job shop as benchmarks publish it: all in numbers, and solved to the least makespan."""

    values, key, examples = ("start",), ("job", "step"), 8

    def __init__(self, random: Random) -> None:
        from ortools.sat.python import cp_model

        steps = [
            {"job": job, "step": step, "machine": machine, "duration": random.randint(1, 60)}
            for job in range(random.randint(5, 7))
            for step, machine in enumerate(random.sample(range(5), 5))
        ]
        model, solver, machines = cp_model.CpModel(), cp_model.CpSolver(), defaultdict(list)
        *starts, last = (model.new_int_var(0, 3000, "") for _ in range(len(steps) + 1))
        for step, start, after in zip(steps, starts, [*starts[1:], last], strict=True):
            model.add(start + step["duration"] <= (after if step["step"] < 4 else last))
            machines[step["machine"]].append(model.new_fixed_size_interval_var(start, step["duration"], ""))
        for intervals in machines.values():
            model.add_no_overlap(intervals)
        model.minimize(last)
        solver.parameters.num_workers = 1
        solver.solve(model)
        self.tables = {"operation": steps}
        self.rows = [
            {"job": x["job"], "step": x["step"], "start": solver.value(at)}
            for x, at in zip(steps, starts, strict=True)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        start = {(int(row["job"]), int(row["step"])): row["start"] for row in rows}
        steps = [
            {**x, "span": ((at := start[x["job"], x["step"]]), at + x["duration"])}
            for x in self.tables["operation"]
        ]
        return {
            "order": all(a["span"][1] <= b["span"][0] for a, b in pairwise(steps) if a["job"] == b["job"]),
            "machine": all(apart(x["span"] for x in some) for some in by(steps, "machine").values()),
        }

    def cost(self, rows: list[Row]) -> float:
        return float(
            max(x["start"] + x["duration"] for x in joined(rows, self.tables["operation"], "job", "step"))
        )


class FlowShop(Plan):
    """Jobs pass the machines in the listed order, and never overtake. The order is NEH's."""

    values, key, examples = ("start",), ("job", "machine"), 10

    def __init__(self, random: Random) -> None:
        machines = ("cut", "weld", "grind", "paint")
        times = {f"J{i}": [random.randint(1, 99) for _ in machines] for i in range(random.randint(8, 12))}

        def timed(order: list[str]) -> list[Row]:
            free, rows = [0] * len(machines), []
            for job in order:
                for at, machine in enumerate(machines):
                    rows.append({"job": job, "machine": machine, "start": max(free[max(at - 1, 0) : at + 1])})
                    free[at] = rows[-1]["start"] + times[job][at]
            return rows

        self.tables = {
            "machine": [{"machine": name, "stage": at} for at, name in enumerate(machines, 1)],
            "processing": [
                {"job": job, "machine": m, "time": n}
                for job in times
                for m, n in zip(machines, times[job], strict=True)
            ],
        }
        order: list[str] = []
        for job in sorted(times, key=lambda job: -sum(times[job])):
            options = ([*order[:at], job, *order[at:]] for at in range(len(order) + 1))
            order = min(options, key=lambda some: timed(some)[-1]["start"] + times[some[-1]][-1])
        self.rows = timed(order)

    def changed(self, random: Random) -> list[Row]:
        if random.random() < 0.9:
            return super().changed(random)
        rows = [dict(row) for row in self.rows]
        random.choice(rows[3:-1:4])["start"] = self.cost(rows)
        return rows

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        rows = joined(
            joined(rows, self.tables["processing"], "job", "machine"), self.tables["machine"], "machine"
        )
        jobs = by(sorted(rows, key=lambda x: x["stage"]), "job").values()
        machines = by(sorted(rows, key=lambda x: x["start"]), "machine").values()
        return {
            "stages": all(a["start"] + a["time"] <= b["start"] for job in jobs for a, b in pairwise(job)),
            "machine": all(apart((x["start"], x["start"] + x["time"]) for x in some) for some in machines),
            "no overtaking": len({tuple(x["job"] for x in some) for some in machines}) == 1,
        }

    def cost(self, rows: list[Row]) -> float:
        return float(
            max(x["start"] + x["time"] for x in joined(rows, self.tables["processing"], "job", "machine"))
        )


class FlexibleShop(Plan):
    """Each operation takes one of the machines that can do it, each at its own speed. Ends are listed too."""

    values, key, choice = ("start",), ("operation",), "machine"

    def __init__(self, random: Random) -> None:
        self.tables, self.rows = {"operation": [], "option": []}, []
        free, done, ready = dict.fromkeys(("M1", "M2", "M3", "M4", "M5"), 0), Counter[str](), Counter[str]()
        for job in random.sample([f"j{i}" for i in range(6)] * 4, 22):
            done[job] += 1
            name = f"{job}-{done[job]}"
            options = {m: random.randint(3, 20) for m in random.sample(list(free), random.randint(1, 3))}
            machine = min(options, key=lambda m: max(free[m], ready[job]) + options[m])
            start = max(free[machine], ready[job])
            free[machine] = ready[job] = start + options[machine]
            self.tables["operation"].append({"operation": name, "job": job, "index": done[job]})
            self.tables["option"] += (
                {"operation": name, "machine": m, "duration": n} for m, n in options.items()
            )
            self.rows.append({"operation": name, "machine": machine, "start": start, "end": free[machine]})

    def changed(self, random: Random) -> list[Row]:
        rows, options = super().changed(random), index(self.tables["option"], "operation", "machine")
        for row in rows if random.random() < 0.8 else ():
            row["end"] = (
                row["start"] + options.get((row["operation"], row["machine"]), {"duration": 3})["duration"]
            )
        return rows

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        options = index(self.tables["option"], "operation", "machine")
        taken = [(row, options.get((row["operation"], row["machine"]))) for row in rows]
        jobs = by(
            sorted(joined(rows, self.tables["operation"], "operation"), key=lambda x: x["index"]), "job"
        )
        return {
            "able": all(option for _, option in taken),
            "length": all(x["end"] - x["start"] == option["duration"] for x, option in taken if option),
            "order": all(a["end"] <= b["start"] for job in jobs.values() for a, b in pairwise(job)),
            "machine": all(
                apart((x["start"], x["end"]) for x in some) for some in by(rows, "machine").values()
            ),
        }


class Library(Plan):
    """Projects as PSPLIB has them: numbered jobs, a column for each resource, and dummies at both ends."""

    values, key, examples = ("start",), ("job",), 12

    def __init__(self, random: Random) -> None:
        resources, last = ("r1", "r2", "r3", "r4"), 32
        limits = {r: random.randint(11, 20) for r in resources}
        jobs = [
            {"job": j, "duration": is_real * random.randint(1, 10)}
            | {
                r: is_real * random.choice([0, random.randint(1, 10), random.randint(1, 10)])
                for r in resources
            }
            for j in range(1, last + 1)
            for is_real in [1 < j < last]
        ]
        arcs = {(random.randrange(1, j), j) for j in range(2, last) for _ in range(random.randint(1, 2))}
        arcs |= {(j, last) for j in range(1, last) if all(a != j for a, _ in arcs)}
        self.tables = {
            "job": jobs,
            "successors": [{"job": a, "successor": b} for a, b in sorted(arcs)],
            "resource": [{"resource": r, "capacity": n} for r, n in limits.items()],
        }

        def scheduled() -> list[Row]:
            ends, busy = dict[int, int](), Counter[Any]()
            while ready := [
                x for x in jobs if x["job"] not in ends and all(a in ends for a, b in arcs if b == x["job"])
            ]:
                job = random.choice(ready)
                start, days = (
                    max((ends[a] for a, b in arcs if b == job["job"]), default=0),
                    range(job["duration"]),
                )
                while any(busy[r, start + d] + job[r] > limits[r] for r in resources for d in days):
                    start += 1
                busy.update({(r, start + d): job[r] for r in resources for d in days})
                ends[job["job"]] = start + job["duration"]
            return [{"job": x["job"], "start": ends[x["job"]] - x["duration"]} for x in jobs]

        self.rows = min((scheduled() for _ in range(12)), key=self.cost)

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        jobs = index(joined(rows, self.tables["job"], "job"), "job")
        running = [[x for x in jobs.values() if 0 <= y["start"] - x["start"] < x["duration"]] for y in rows]
        arcs = [(jobs[x["job"]], jobs[x["successor"]]) for x in self.tables["successors"]]
        return {"precedence": all(a["start"] + a["duration"] <= b["start"] for a, b in arcs)} | {
            r["resource"]: all(sum(x[r["resource"]] for x in some) <= r["capacity"] for some in running)
            for r in self.tables["resource"]
        }

    def cost(self, rows: list[Row]) -> float:
        return float(max(row["start"] for row in rows))


class Runway(Plan):
    """Aircraft land within their windows, apart by a time that depends on both their classes."""

    values, key, steps = ("lands",), ("flight",), (5, 20, 60, 200, 600)

    def __init__(self, random: Random) -> None:
        gaps = {"HH": 96, "HM": 157, "HL": 196, "MH": 60, "MM": 69, "ML": 131, "LH": 60, "LM": 69, "LL": 82}
        self.tables = {
            "flight": [],
            "separation": [{"leader": a, "follower": b, "seconds": n} for (a, b), n in gaps.items()],  # type: ignore[str-unpack]
        }
        self.rows, now, last = [], 0, ""
        arrivals = random.sample(range(2400), random.randint(15, 22))
        for number, earliest in enumerate(sorted(arrivals, key=lambda at: at + random.randrange(300))):
            wake = random.choice("HMML")
            now, last = max(earliest, now + gaps.get(last + wake, 0)) + random.choice([0, 0, 0, 10, 30]), wake
            self.rows.append({"flight": f"F{number}", "lands": now})
            self.tables["flight"].append(
                {
                    "flight": f"F{number}",
                    "wake": wake,
                    "earliest": earliest,
                    "latest": now + random.randrange(600),
                }
            )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        flights = sorted(joined(rows, self.tables["flight"], "flight"), key=lambda x: x["lands"])
        gaps = index(self.tables["separation"], "leader", "follower")
        return {
            "earliest": all(x["lands"] >= x["earliest"] for x in flights),
            "latest": all(x["lands"] <= x["latest"] for x in flights),
            "separation": all(
                b["lands"] - a["lands"] >= gaps[a["wake"], b["wake"]]["seconds"] for a, b in pairwise(flights)
            ),
        }


class Shifts(Plan):
    """Shop staff get a start and an end: 4 to 9 hours, 12 hours of rest, and no more than their contracts."""

    values, steps, examples = ("start", "end"), (30, 60, 120, 180), 12
    spell: ClassVar = {"start": clock, "end": clock}

    def __init__(self, random: Random) -> None:
        self.tables = {
            "person": [{"person": f"p{i}", "max_hours": random.choice([24, 32, 40])} for i in range(7)]
        }
        self.rows = []
        for person in self.tables["person"]:
            left, end = 60 * person["max_hours"], 0
            for number in range(1, 8):
                start, length = (
                    max(random.randrange(300, 960, 30), 420, end - 720),
                    random.randrange(210, 600, 30),
                )
                length, end = min(max(length, 240), 540, left, 1320 - start), 0
                if length >= 240 and random.random() < 0.8:
                    left, end = left - length, start + length
                    self.rows.append({"person": person["person"], "day": number, "start": start, "end": end})

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        weeks = by(
            sorted(joined(rows, self.tables["person"], "person"), key=lambda x: x["day"]), "person"
        ).values()
        return {
            "opens at 7": all(x["start"] >= 420 for x in rows),
            "closes at 22": all(x["end"] <= 1320 for x in rows),
            "4 to 9 hours": all(240 <= x["end"] - x["start"] <= 540 for x in rows),
            "rest": all(
                1440 * (b["day"] - a["day"]) + b["start"] - a["end"] >= 720
                for w in weeks
                for a, b in pairwise(w)
            ),
            "contract": all(sum(x["end"] - x["start"] for x in w) <= 60 * w[0]["max_hours"] for w in weeks),
        }


class Strip(Plan):
    """Rectangles lie on a strip, low and to the left."""

    values, key, steps = ("x", "y"), ("piece",), (1, 2, 3, 5)

    def __init__(self, random: Random) -> None:
        skyline = [0] * random.randint(20, 30)
        self.tables, self.rows = {"piece": [], "strip": [{"strip": "roll", "width": len(skyline)}]}, []
        for number in range(random.randint(14, 20)):
            width, height = random.randint(2, 10), random.randint(2, 10)
            y, x = min((max(skyline[x : x + width]), x) for x in range(len(skyline) - width + 1))
            skyline[x : x + width] = [y + height] * width
            self.tables["piece"].append({"piece": f"r{number}", "width": width, "height": height})
            self.rows.append({"piece": f"r{number}", "x": x, "y": y})

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        pieces = joined(rows, self.tables["piece"], "piece")
        return {
            "on the strip": all(p["x"] + p["width"] <= self.tables["strip"][0]["width"] for p in pieces),
            "no overlap": all(
                any(
                    apart((p[at], p[at] + p[size]) for p in pair)
                    for at, size in (("x", "width"), ("y", "height"))
                )
                for pair in combinations(pieces, 2)
            ),
        }


class Outages(Plan):
    """Units are serviced within their windows and the crews that there are, one of a site at a time."""

    values, key, steps = ("start",), ("unit",), (1440, 2880, 7200, 14400)
    spell: ClassVar = {"start": date, "earliest": date, "finish_by": date}

    def __init__(self, random: Random) -> None:
        crew = random.randint(9, 14)
        self.tables, self.rows = {"unit": [], "year": [{"crew_available": crew}]}, []
        for number in range(random.randint(14, 18)):
            unit: Row = {"unit": f"G{number}", "site": random.choice("ABCDE"), "days": random.randint(4, 14)}
            unit |= {
                "crew": random.randint(2, 6),
                "earliest": 1440 * random.randrange(50),
                "finish_by": 10**9,
            }
            self.tables["unit"].append(unit)
            self.rows.append({"unit": unit["unit"], "start": unit["earliest"] + 1440 * random.randrange(5)})
            while self.broken(self.rows):
                self.rows[-1]["start"] += 1440
            unit["finish_by"] = self.rows[-1]["start"] + 1440 * (unit["days"] + random.randrange(20))

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        units = [
            {**x, "end": x["start"] + 1440 * x["days"]} for x in joined(rows, self.tables["unit"], "unit")
        ]
        busiest = max(sum(x["crew"] for x in units if x["start"] <= y["start"] < x["end"]) for y in units)
        return {
            "window": all(x["earliest"] <= x["start"] and x["end"] <= x["finish_by"] for x in units),
            "crew": busiest <= self.tables["year"][0]["crew_available"],
            "site": all(apart((x["start"], x["end"]) for x in some) for some in by(units, "site").values()),
        }


class Trams(Plan):
    """Trams call at stops in turn, take at least the running time, and stay three minutes apart."""

    values, key, steps, examples = ("departure",), ("trip", "stop"), (1, 2, 3, 5), 6
    spell: ClassVar = {"departure": clock}

    def __init__(self, random: Random) -> None:
        names = random.sample(["Mill", "Park", "Quay", "Gate", "Hill", "Ford", "Bank"], 6)
        stops: list[Row] = [
            {"stop": x, "sequence": at, "run_minutes": random.randint(2, 7)} for at, x in enumerate(names, 1)
        ]
        self.tables, self.rows, last = {"stop": sorted(stops, key=lambda x: x["stop"])}, [], [360] * 6
        for trip in range(14):
            now = last[0] + random.randint(0, 9)
            for at, stop in enumerate(stops):
                last[at] = max(now + random.choice([0, 0, 0, 1, 2]), last[at] + 3)
                self.rows.append({"trip": f"T{trip}", "stop": stop["stop"], "departure": last[at]})
                now = last[at] + stop["run_minutes"]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        calls = sorted(joined(rows, self.tables["stop"], "stop"), key=lambda x: x["sequence"])
        legs = [pair for trip in by(calls, "trip").values() for pair in pairwise(trip)]
        return {
            "running": all(b["departure"] >= a["departure"] + a["run_minutes"] for a, b in legs),
            "headway": all(
                apart((x["departure"], x["departure"] + 3) for x in some)
                for some in by(rows, "stop").values()
            ),
        }


class Visits(Plan):
    """Carers visit clients within their windows and their own hours, with time to drive between districts."""

    values, key, choice, steps = ("start",), ("visit",), "carer", (5, 10, 20, 45)
    spell: ClassVar = dict.fromkeys(("start", "from", "until", "on_duty", "off_duty"), clock)

    def __init__(self, random: Random) -> None:
        places = {name: (random.randrange(25), random.randrange(25)) for name in ("N", "E", "S", "W", "C")}
        drive = {
            (a, b): 5 + abs(p[0] - q[0]) + abs(p[1] - q[1])
            for a, p in places.items()
            for b, q in places.items()
        }
        self.tables = {
            "visit": [],
            "carer": [],
            "drive": [{"origin": a, "destination": b, "minutes": n} for (a, b), n in drive.items()],
        }
        self.rows, numbers = [], random.sample(range(999), 40)
        for carer in ("Ann", "Bo", "Cy", "Di"):
            now = first = random.choice([420, 480, 540])
            last = ""
            for _ in range(random.randint(5, 8)):
                district, length, name = (
                    random.choice(list(places)),
                    random.choice([20, 30, 45, 60]),
                    f"v{numbers.pop()}",
                )
                start = now + drive.get((last, district), 0) + random.choice([0, 0, 5, 15])
                window = {"from": start - random.randrange(60), "until": start + random.randrange(60)}
                self.tables["visit"].append(
                    {"visit": name, "district": district, "minutes": length, **window}
                )
                self.rows.append({"visit": name, "carer": carer, "start": start})
                now, last = start + length, district
            self.tables["carer"].append(
                {"carer": carer, "on_duty": first, "off_duty": now + random.randrange(30)}
            )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        visits = joined(joined(rows, self.tables["visit"], "visit"), self.tables["carer"], "carer")
        drive, days = (
            index(self.tables["drive"], "origin", "destination"),
            by(sorted(visits, key=lambda x: x["start"]), "carer"),
        )
        return {
            "window": all(x["from"] <= x["start"] <= x["until"] for x in visits),
            "hours": all(x["on_duty"] <= x["start"] <= x["off_duty"] - x["minutes"] for x in visits),
            "drive": all(
                b["start"] >= a["start"] + a["minutes"] + drive[a["district"], b["district"]]["minutes"]
                for some in days.values()
                for a, b in pairwise(some)
            ),
        }


class Charging(Plan):
    """Cars charge at a bay between their arrival and departure, within the depot's 50 kW."""

    values, key, choice, steps = ("begins",), ("car",), "bay", (15, 30, 60, 120)
    spell: ClassVar = dict.fromkeys(("begins", "arrives", "leaves"), moment)

    def __init__(self, random: Random) -> None:
        self.tables, self.rows = {"car": []}, []
        for number in range(random.randint(14, 20)):
            car: Row = {
                "car": f"EV{number}",
                "kw": random.choice([7, 11, 22]),
                "minutes": random.randrange(60, 240, 15),
            }
            car |= {"arrives": random.randrange(1020, 1500, 15), "leaves": 10**9}
            self.tables["car"].append(car)
            self.rows.append({"car": car["car"], "bay": "B1", "begins": car["arrives"]})
            while self.broken(self.rows):
                self.rows[-1]["bay"] = f"B{random.randint(1, 5)}"
                self.rows[-1]["begins"] += 15 * (random.random() < 0.3)
            car["leaves"] = self.rows[-1]["begins"] + car["minutes"] + random.randrange(0, 240, 15)

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        cars = [{**x, "end": x["begins"] + x["minutes"]} for x in joined(rows, self.tables["car"], "car")]
        return {
            "stay": all(x["arrives"] <= x["begins"] and x["end"] <= x["leaves"] for x in cars),
            "bay": all(apart((x["begins"], x["end"]) for x in some) for some in by(cars, "bay").values()),
            "power": all(
                sum(x["kw"] for x in cars if x["begins"] <= y["begins"] < x["end"]) <= 50 for y in cars
            ),
        }
