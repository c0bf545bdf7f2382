"""Plans that decide how much."""

from itertools import accumulate, pairwise, product
from random import Random

import numpy as np
from scipy.optimize import linprog

from bench.problems.plans.plan import Plan, Row, by, index, joined


class Blends(Plan):
    """Petrols from stocks, each with its own octane and sulphur limits, and at most 30% of cracked stocks."""

    values, steps = ("tonnes",), (2, 5, 10, 30)

    def __init__(self, random: Random) -> None:
        stocks: list[Row] = [
            {
                "stock": f"s{i}",
                "octane": random.randint(80, 105),
                "sulphur": random.randint(2, 40),
                "cracked": i % 3 == 0,
            }
            for i in range(random.randint(5, 7))
        ]
        self.tables, self.rows = {"stock": stocks, "petrol": []}, []
        for petrol in ("regular", "plus", "super"):
            while True:
                mix = [random.choice([0, *[random.randint(5, 90)] * 4]) for _ in stocks]
                if sum(mix) and np.average([x["cracked"] for x in stocks], weights=mix) <= 0.3:
                    break
            octane, sulphur = (np.average([x[c] for x in stocks], weights=mix) for c in ("octane", "sulphur"))
            self.tables["petrol"].append(
                {
                    "petrol": petrol,
                    "order": sum(mix),
                    "min_octane": int(octane - 1e-6),
                    "max_sulphur": int(sulphur) + random.randint(1, 2),
                }
            )
            self.rows += (
                {"petrol": petrol, "stock": x["stock"], "tonnes": n} for x, n in zip(stocks, mix, strict=True)
            )
        for stock, rows in zip(stocks, by(self.rows, "stock").values(), strict=True):
            stock["available"] = sum(row["tonnes"] for row in rows) + random.choice([0, 5, 20, 60])

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        stocks, mixes = index(self.tables["stock"], "stock"), by(rows, "petrol")

        def excess(petrol: Row, column: str, limit: float) -> float:
            return round(
                sum(x["tonnes"] * (stocks[x["stock"]][column] - limit) for x in mixes[petrol["petrol"]]), 6
            )

        petrols = self.tables["petrol"]
        return {
            "order": all(sum(x["tonnes"] for x in mixes[p["petrol"]]) == p["order"] for p in petrols),
            "octane": all(excess(p, "octane", p["min_octane"]) >= 0 for p in petrols),
            "sulphur": all(excess(p, "sulphur", p["max_sulphur"]) <= 0 for p in petrols),
            "cracked": all(excess(p, "cracked", 0.3) <= 0 for p in petrols),
            "available": all(
                sum(x["tonnes"] for x in some) <= stocks[s]["available"]
                for s, some in by(rows, "stock").items()
            ),
        }


class Lots(Plan):
    """Lots in whole packs, with set-up times, opening stock and a store. A week without a lot has no row."""

    values, steps = ("quantity",), (1, 5, 10, 20, 40)

    def __init__(self, random: Random) -> None:
        self.tables, self.rows, used = {"item": [], "demand": []}, [], [0] * 8
        for item in (f"i{i}" for i in range(random.randint(4, 6))):
            pack, rate, setup = random.choice([5, 10, 20]), random.randint(1, 3), random.randint(10, 50)
            stock = opening = most = random.randrange(30)
            for week in range(8):
                demand = random.randrange(40)
                if stock < demand:
                    lot = pack * (-((stock - demand) // pack) + random.randrange(4))
                    stock, used[week] = stock + lot, used[week] + setup + rate * lot
                    self.rows.append({"item": item, "week": week + 1, "quantity": lot})
                stock -= demand
                most = max(most, stock)
                self.tables["demand"].append({"item": item, "week": week + 1, "wanted": demand})
            self.tables["item"].append(
                {
                    "item": item,
                    "pack": pack,
                    "rate": rate,
                    "setup": setup,
                    "opening": opening,
                    "store": most + random.randrange(15),
                }
            )
        self.tables["week"] = [
            {"week": week, "capacity": n + random.randrange(40)} for week, n in enumerate(used, 1)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        items, made = (
            index(self.tables["item"], "item"),
            {(x["item"], int(x["week"])): x["quantity"] for x in rows},
        )
        stocks = [
            (items[item]["opening"] + stock, items[item]["store"])
            for item, weeks in by(self.tables["demand"], "item").items()
            for stock in accumulate(made.get((item, x["week"]), 0) - x["wanted"] for x in weeks)
        ]
        work = [
            sum(x["setup"] + x["rate"] * n for i, x in items.items() if (n := made.get((i, week), 0)))
            for week in range(1, 9)
        ]
        return {
            "packs": all(n % items[item]["pack"] == 0 for (item, _), n in made.items()),
            "demand": all(stock >= 0 for stock, _ in stocks),
            "store": all(stock <= store for stock, store in stocks),
            "capacity": all(n <= week["capacity"] for n, week in zip(work, self.tables["week"], strict=True)),
        }


class Doses(Plan):
    """Daily doses in steps of 5 mg: they start low, rise by at most 10, and stay within 1 mg a kilogram."""

    values, steps, examples = ("mg",), (2, 5, 10, 15), 12

    def __init__(self, random: Random) -> None:
        self.tables = {"patient": [{"patient": f"p{i}", "weight": random.randint(35, 90)} for i in range(5)]}
        self.rows = []
        for patient in self.tables["patient"]:
            dose = random.choice([5, 10, 15, 20, 20])
            for day in range(1, 15):
                self.rows.append({"patient": patient["patient"], "day": day, "mg": dose})
                dose = max(
                    5, min(dose + random.choice([10, 10, 5, 5, 0, 0, -5, -20]), patient["weight"] // 5 * 5)
                )

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        patients = index(self.tables["patient"], "patient")
        courses = [
            [x["mg"] for x in sorted(some, key=lambda x: int(x["day"]))]
            for some in by(rows, "patient").values()
        ]
        return {
            "fives": all(row["mg"] % 5 == 0 for row in rows),
            "starts low": all(course[0] <= 20 for course in courses),
            "rises slowly": all(b - a <= 10 for course in courses for a, b in pairwise(course)),
            "by weight": all(row["mg"] <= patients[row["patient"]]["weight"] for row in rows),
        }


class Shipments(Plan):
    """The cheapest shipments from plants to shops. Only the lanes that are used have a row."""

    values = ("pallets",)

    def __init__(self, random: Random) -> None:
        wanted = [random.randint(10, 60) for _ in range(random.randint(6, 9))]
        supply = [sum(wanted) // 4 + random.randint(1, 20) for _ in range(4)]
        lanes = [(f"p{p}", f"s{s}", random.randint(3, 40)) for p, s in product(range(4), range(len(wanted)))]
        out, into = np.kron(np.eye(4), np.ones(len(wanted))), np.tile(np.eye(len(wanted)), 4)
        best = linprog([cost for *_, cost in lanes], out, supply, into, wanted).x.round()
        self.tables = {
            "plant": [{"plant": f"p{i}", "supply": n} for i, n in enumerate(supply)],
            "shop": [{"shop": f"s{i}", "wanted": n} for i, n in enumerate(wanted)],
            "lane": [{"plant": plant, "shop": shop, "cost": cost} for plant, shop, cost in lanes],
        }
        self.rows = [
            {"plant": x[0], "shop": x[1], "pallets": int(n)} for x, n in zip(lanes, best, strict=True) if n
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        def total(column: str, row: Row) -> float:
            return sum(x["pallets"] for x in rows if x[column] == row[column])

        return {
            "supply": all(total("plant", x) <= x["supply"] for x in self.tables["plant"]),
            "wanted": all(total("shop", x) == x["wanted"] for x in self.tables["shop"]),
        }

    def cost(self, rows: list[Row]) -> float:
        return float(
            sum(x["cost"] * x["pallets"] for x in joined(rows, self.tables["lane"], "plant", "shop"))
        )


class Generators(Plan):
    """Each hour's load is met by units that ramp slowly, and are off or between their least and most."""

    values, examples = ("mw",), 10

    def __init__(self, random: Random) -> None:
        units: list[Row] = [
            {
                "unit": f"u{i}",
                "least": random.randint(15, 30),
                "most": random.randint(80, 200),
                "ramp": random.randint(30, 60),
            }
            for i in range(random.randint(4, 6))
        ]
        self.rows = []
        for unit in units:
            mw = random.randint(unit["least"], unit["most"])
            for hour in range(24):
                self.rows.append({"unit": unit["unit"], "hour": hour, "mw": mw})
                wanted = min(mw + round(unit["ramp"] * max(-1, min(1, random.gauss(0, 0.7)))), unit["most"])
                mw = wanted if wanted >= unit["least"] else 0 if mw <= unit["ramp"] else unit["least"]
        loads = [
            {"hour": hour, "load": sum(x["mw"] for x in some)} for hour, some in by(self.rows, "hour").items()
        ]
        self.tables = {"unit": units, "hour": loads}

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        units, mw = self.tables["unit"], {(row["unit"], int(row["hour"])): row["mw"] for row in rows}
        runs = [(unit, [mw[unit["unit"], hour] for hour in range(24)]) for unit in units]
        return {
            "load": all(sum(run[x["hour"]] for _, run in runs) == x["load"] for x in self.tables["hour"]),
            "off or least": all(n == 0 or n >= unit["least"] for unit, run in runs for n in run),
            "most": all(max(run) <= unit["most"] for unit, run in runs),
            "ramp": all(abs(b - a) <= unit["ramp"] for unit, run in runs for a, b in pairwise(run)),
        }


class Diet(Plan):
    """The cheapest servings that keep each nutrient within its limits. What foods contain is a long table."""

    values, key, steps, examples = ("servings",), ("food",), (0.1, 0.3, 1, 2), 20

    def __init__(self, random: Random) -> None:
        names, foods = ("energy", "protein", "fat", "salt", "iron"), [f"f{i}" for i in range(12)]
        contents = np.array([[random.randint(0, 40) for _ in foods] for _ in names])
        prices, most = [random.randint(20, 300) / 100 for _ in foods], [random.randint(2, 5) for _ in foods]
        usual = contents @ [random.uniform(0.3, 2) for _ in foods]
        low, high = (0.85 * usual).round(), (1.1 * usual).round()
        limits = np.concatenate([-low - 0.2, high - 0.2])  # with room for rounding
        best = linprog(prices, np.vstack([-contents, contents]), limits, bounds=[(0, n) for n in most]).x
        self.tables = {
            "food": [
                {"food": f, "price": p, "max_servings": n}
                for f, p, n in zip(foods, prices, most, strict=True)
            ],
            "nutrient": [
                {"nutrient": x, "min": a, "max": b} for x, a, b in zip(names, low, high, strict=True)
            ],
            "contains": [
                {"food": foods[f], "nutrient": names[n], "amount": x}
                for (n, f), x in np.ndenumerate(contents)
            ],
        }
        self.rows = [
            {"food": f, "servings": round(float(x), 3) + 0.0} for f, x in zip(foods, best, strict=True)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        parts = by(joined(self.tables["contains"], rows, "food"), "nutrient")
        totals = [
            (n, sum(x["amount"] * x["servings"] for x in parts[n["nutrient"]]))
            for n in self.tables["nutrient"]
        ]
        return {
            "servings": all(
                x["servings"] <= x["max_servings"] for x in joined(rows, self.tables["food"], "food")
            ),
            "enough": all(total >= n["min"] - 1e-4 for n, total in totals),
            "not too much": all(total <= n["max"] + 1e-4 for n, total in totals),
        }

    def cost(self, rows: list[Row]) -> float:
        return float(sum(x["price"] * x["servings"] for x in joined(rows, self.tables["food"], "food")))


class Portfolio(Plan):
    """The holdings that yield most, with at most 15% in a share, 35% in a sector, and a beta of 1.1."""

    values, steps, examples = ("weight",), (0.005, 0.01, 0.03), 24

    def __init__(self, random: Random) -> None:
        sectors = ("tech", "energy", "health", "banks", "retail")
        shares: list[Row] = [
            {"share": f"s{i}", "sector": sectors[i % 5], "beta": random.randint(50, 170) / 100}
            for i in range(25)
        ]
        for share in shares:
            share["yield"] = round(4 * share["beta"] + random.gauss(0, 1) + (share["sector"] == "tech"), 2)
        rows = [[x["beta"] for x in shares], *([x["sector"] == sector for x in shares] for sector in sectors)]
        best = linprog(
            [-x["yield"] for x in shares], rows, [1.099] + [0.35] * 5, [[1] * 25], [1], (0, 0.15)
        ).x
        self.tables = {"share": shares}
        self.rows = [
            {"share": x["share"], "weight": round(float(n), 4)}
            for x, n in zip(shares, best, strict=True)
            if n > 1e-4
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        held = joined(rows, self.tables["share"], "share")
        return {
            "all invested": abs(sum(x["weight"] for x in held) - 1) < 1e-3,
            "share": all(x["weight"] <= 0.1501 for x in held),
            "sector": all(sum(x["weight"] for x in some) <= 0.351 for some in by(held, "sector").values()),
            "beta": sum(x["beta"] * x["weight"] for x in held) <= 1.101,
        }

    def cost(self, rows: list[Row]) -> float:
        return -float(sum(x["yield"] * x["weight"] for x in joined(rows, self.tables["share"], "share")))


class Battery(Plan):
    """A battery holds 40 kWh, takes 10 an hour and gives no more than the house uses, at least cost."""

    values, key, steps = ("charge", "discharge"), ("hour",), (1, 2, 4)

    def __init__(self, random: Random) -> None:
        hours = [
            {"hour": h, "price": random.randint(5, 20) + 15 * (h % 12 > 6), "use": random.randint(2, 14)}
            for h in range(24)
        ]
        prices, stored = [x["price"] for x in hours], np.hstack([np.tri(24), -np.tri(24)])
        bounds = [(0, 10)] * 24 + [(0, x["use"]) for x in hours]
        costs = [*prices, *(0.01 - price for price in prices)]
        best = linprog(costs, np.vstack([stored, -stored]), [40] * 24 + [0] * 24, bounds=bounds).x.round()
        self.tables = {"hour": hours}
        self.rows = [{"hour": h, "charge": int(best[h]), "discharge": int(best[24 + h])} for h in range(24)]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        hours = sorted(joined(rows, self.tables["hour"], "hour"), key=lambda x: x["hour"])
        stored = list(accumulate(x["charge"] - x["discharge"] for x in hours))
        return {
            "rate": all(x["charge"] <= 10 for x in hours),
            "use": all(x["discharge"] <= x["use"] for x in hours),
            "empty": min(stored) >= 0,
            "full": max(stored) <= 40,
        }

    def cost(self, rows: list[Row]) -> float:
        hours = joined(rows, self.tables["hour"], "hour")
        return float(sum(x["price"] * (x["use"] + x["charge"] - x["discharge"]) for x in hours))


class Reservoir(Plan):
    """Water is let out in gentle steps: enough for the town, and the lake stays within its limits."""

    values, key, steps = ("release",), ("week",), (2, 5, 10, 25)

    def __init__(self, random: Random) -> None:
        lake = {
            "initial": random.randint(80, 160),
            "lowest": random.choice([40, 50, 60]),
            "highest": random.randint(180, 240),
        }
        self.tables, self.rows, level, release = {"lake": [lake], "week": []}, [], lake["initial"], 40
        for week in range(1, 27):
            release = max(15, release + random.randint(-12, 12))
            wanted = level + random.randint(-25, 25) + (30 if week % 13 < 6 else -30)
            inflow = max(0, min(max(wanted, lake["lowest"]), lake["highest"]) - level + release)
            level += inflow - release
            self.tables["week"].append(
                {"week": week, "inflow": inflow, "town": release - random.randrange(15)}
            )
            self.rows.append({"week": week, "release": release})

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        weeks, (lake,) = (
            sorted(joined(rows, self.tables["week"], "week"), key=lambda x: x["week"]),
            self.tables["lake"],
        )
        levels = list(accumulate((x["inflow"] - x["release"] for x in weeks), initial=lake["initial"]))
        return {
            "town": all(x["release"] >= x["town"] for x in weeks),
            "gentle": all(abs(a["release"] - b["release"]) <= 12 for a, b in pairwise(weeks)),
            "lowest": min(levels) >= lake["lowest"],
            "highest": max(levels) <= lake["highest"],
        }


class Crops(Plan):
    """The hectares that earn most, within each farm's land and water and each crop's quota."""

    values, key, steps = ("hectares",), ("farm", "crop"), (0.5, 2, 5, 15)

    def __init__(self, random: Random) -> None:
        farms: list[Row] = [
            {"farm": f"F{i}", "land": random.randint(60, 200), "water": random.randint(150, 700)}
            for i in range(4)
        ]
        crops: list[Row] = [
            {
                "crop": name,
                "thirst": n,
                "profit": 100 * n + random.randint(50, 250),
                "quota": random.randint(60, 160),
            }
            for name, n in (("beet", 5), ("maize", 4), ("wheat", 2.5), ("oats", 2), ("beans", 3))
        ]
        uses = [
            np.kron(np.eye(4), np.ones(5)),
            np.kron(np.eye(4), [x["thirst"] for x in crops]),
            np.tile(np.eye(5), 4),
        ]
        limits = [*(x["land"] for x in farms), *(x["water"] for x in farms), *(x["quota"] for x in crops)]
        best = (
            np.floor(linprog([-x["profit"] for x in crops] * 4, np.vstack(uses), limits).x * 10 + 1e-6) / 10
        )
        self.tables = {"farm": farms, "crop": crops}
        self.rows = [
            {"farm": f["farm"], "crop": c["crop"], "hectares": float(n)}
            for (f, c), n in zip(product(farms, crops), best, strict=True)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        rows = joined(joined(rows, self.tables["farm"], "farm"), self.tables["crop"], "crop")

        def within(group: str, limit: str, rate: str = "") -> bool:
            return all(
                sum(x["hectares"] * x.get(rate, 1) for x in some) <= some[0][limit] + 1e-4
                for some in by(rows, group).values()
            )

        return {
            "land": within("farm", "land"),
            "water": within("farm", "water", "thirst"),
            "quota": within("crop", "quota"),
        }

    def cost(self, rows: list[Row]) -> float:
        return -float(sum(x["profit"] * x["hectares"] for x in joined(rows, self.tables["crop"], "crop")))


class Batches(Plan):
    """The cheapest lots, for set-ups and for holding stock. The closing stock is listed too."""

    values, key, steps, examples = ("make",), ("part", "month"), (5, 10, 30, 60), 12

    def __init__(self, random: Random) -> None:
        self.tables, self.rows = {"part": [], "forecast": []}, []
        for name in ("axle", "bolt", "cog", "disc"):
            setup, holding, sales = (
                random.randint(80, 300),
                random.randint(1, 3),
                [random.randint(5, 70) for _ in range(10)],
            )
            best: list[tuple[int, list[int]]] = [(0, [])]  # as Wagner and Whitin find them
            for end in range(1, 11):
                lots = [
                    (
                        best[at][0] + setup + holding * sum(n * x for n, x in enumerate(sales[at:end])),
                        best[at][1] + [sum(sales[at:end])] + [0] * (end - at - 1),
                    )
                    for at in range(end)
                ]
                best.append(min(lots))
            self.tables["part"].append({"part": name, "setup_cost": setup, "holding_cost": holding})
            self.tables["forecast"] += (
                {"part": name, "month": m, "sales": n} for m, n in enumerate(sales, 1)
            )
            self.rows += ({"part": name, "month": m, "make": n} for m, n in enumerate(best[-1][1], 1))
        self._restock(self.rows)

    def _restock(self, rows: list[Row]) -> list[Row]:
        sales = index(self.tables["forecast"], "part", "month")
        for some in by(sorted(rows, key=lambda x: x["month"]), "part").values():
            for row, n in zip(
                some, accumulate(x["make"] - sales[x["part"], x["month"]]["sales"] for x in some), strict=True
            ):
                row["stock"] = n
        return rows

    def changed(self, random: Random) -> list[Row]:
        rows = [dict(row) for row in super().changed(random)]
        return self._restock(rows) if random.random() < 0.5 else rows

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        return {
            "balance": rows == self._restock([dict(row) for row in rows]),
            "no backlog": all(x["stock"] >= 0 for x in rows),
        }

    def cost(self, rows: list[Row]) -> float:
        parts = joined(rows, self.tables["part"], "part")
        return float(sum(x["setup_cost"] * (x["make"] > 0) + x["holding_cost"] * x["stock"] for x in parts))


class Cutting(Plan):
    """Pieces are cut from rolls: each order is met, within a roll's width and its six knives."""

    values = ("pieces",)

    def __init__(self, random: Random) -> None:
        orders: list[Row] = [
            {"order": f"o{i}", "width": random.randint(12, 70), "wanted": random.randint(3, 12)}
            for i in range(7)
        ]
        self.tables, self.rows, left = (
            {"order": orders, "roll": []},
            [],
            {x["order"]: x["wanted"] for x in orders},
        )
        while any(left.values()):
            roll: Row = {"roll": f"R{len(self.tables['roll'])}", "length": random.choice([180, 200, 240])}
            room, knives = roll["length"], 6
            for order in random.sample(orders, len(orders)):
                if n := min(left[order["order"]], room // order["width"], knives, random.randint(1, 4)):
                    left[order["order"]], room, knives = (
                        left[order["order"]] - n,
                        room - n * order["width"],
                        knives - n,
                    )
                    self.rows.append({"roll": roll["roll"], "order": order["order"], "pieces": n})
            self.tables["roll"].append(roll)

    def changed(self, random: Random) -> list[Row]:
        rows = [dict(row) for row in self.rows]
        one = random.choice(rows)
        one["pieces"] += 1
        random.choice([x for x in rows if x["order"] == one["order"]])["pieces"] -= random.choice([1, 1, 2])
        return rows if all(x["pieces"] > 0 for x in rows) else self.rows

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        rolls = by(
            joined(joined(rows, self.tables["order"], "order"), self.tables["roll"], "roll"), "roll"
        ).values()
        return {
            "orders": all(
                sum(x["pieces"] for x in rows if x["order"] == o["order"]) == o["wanted"]
                for o in self.tables["order"]
            ),
            "width": all(sum(x["pieces"] * x["width"] for x in some) <= some[0]["length"] for some in rolls),
            "knives": all(sum(x["pieces"] for x in some) <= 6 for some in rolls),
        }


class Dispatch(Plan):
    """The cheapest outputs that meet the load, within each plant's capacity and ramp, and a cap on CO2."""

    values, key, steps, examples = ("output",), ("plant", "hour"), (1, 5, 15, 40), 8

    def __init__(self, random: Random) -> None:
        plants: list[Row] = [
            {
                "plant": name,
                "cost": cost + random.randint(0, 9),
                "co2": co2,
                "capacity": random.randint(150, 260),
                "ramp": ramp + random.randint(0, 15),
            }
            for name, cost, co2, ramp in (
                ("coal", 20, 0.9, 20),
                ("gas", 45, 0.4, 40),
                ("bio", 60, 0.1, 30),
                ("peaker", 90, 0.6, 150),
            )
        ]
        loads = [round(300 - 130 * np.cos(hour / 3.8) + random.randint(-20, 20)) for hour in range(24)]
        cap, steps = round(0.58 * sum(loads)), np.kron(np.eye(4), np.diff(np.eye(24), axis=0))
        cost, co2, capacity = (np.repeat([x[c] for x in plants], 24) for c in ("cost", "co2", "capacity"))
        limits = [*np.tile(np.repeat([x["ramp"] for x in plants], 23), 2), cap]
        best = linprog(
            cost,
            np.vstack([steps, -steps, co2]),
            limits,
            np.tile(np.eye(24), 4),
            loads,
            [(0, n) for n in capacity],
        ).x
        self.tables = {
            "plant": plants,
            "hour": [{"hour": h, "load": n} for h, n in enumerate(loads)],
            "permit": [{"tonnes": cap}],
        }
        self.rows = [
            {"plant": x["plant"], "hour": h, "output": round(float(n), 2) + 0.0}
            for (x, h), n in zip(product(plants, range(24)), best, strict=True)
        ]

    def keeps(self, rows: list[Row]) -> dict[str, bool]:
        rows = sorted(
            joined(joined(rows, self.tables["plant"], "plant"), self.tables["hour"], "hour"),
            key=lambda x: x["hour"],
        )
        return {
            "load": all(
                abs(sum(x["output"] for x in some) - some[0]["load"]) <= 0.05
                for some in by(rows, "hour").values()
            ),
            "capacity": all(x["output"] <= x["capacity"] for x in rows),
            "ramp": all(
                abs(a["output"] - b["output"]) <= a["ramp"] + 0.05
                for some in by(rows, "plant").values()
                for a, b in pairwise(some)
            ),
            "permit": sum(x["co2"] * x["output"] for x in rows) <= self.tables["permit"][0]["tonnes"] + 0.5,
        }

    def cost(self, rows: list[Row]) -> float:
        return float(sum(x["cost"] * x["output"] for x in joined(rows, self.tables["plant"], "plant")))
