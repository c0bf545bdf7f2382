"""A rule of each form that the made-up plans lack, planted in random data."""

from random import Random

import unwritten


def found(draw, examples=12):
    random, tables = Random(0), {}
    for example in range(examples):
        for name, rows in draw(random).items():
            tables.setdefault(name, []).extend({"example": example, **row} for row in rows)
    return "\n".join(rule.text for rule in unwritten.learn(tables))


def test_orders_arrive_after_their_lead_time():
    def draw(random):
        item, demand, rows = [], [], []
        for name in "abcd":
            lead = random.randint(1, 3)
            sales = [0] * lead + [random.randrange(40) for _ in range(10 - lead)]
            item.append({"item": name, "lead": lead})
            stock = 0
            for week, wanted in enumerate([*sales[lead:], *[0] * lead], 1):
                quantity = wanted - stock + random.choice([0, 15, 40]) if wanted > stock else 0
                stock += quantity - wanted
                rows.append({"item": name, "week": week, "quantity": quantity})
                demand.append({"item": name, "week": week, "sold": sales[week - 1]})
        return {"item": item, "demand": demand, "solutions": rows}

    assert "if w2 + i.lead <= w" in found(draw)


def test_a_unit_stays_on_for_its_least_time():
    def draw(random):
        units, rows = [{"unit": name, "stays": random.randint(2, 5)} for name in "abcd"], []
        for unit in units:
            spells = (
                [0] * random.randint(1, 3) + [1] * (unit["stays"] + random.randrange(3)) for _ in range(9)
            )
            on = [x for spell in spells for x in spell][:24]
            rows += (
                {"unit": unit["unit"], "hour": h, "mw": x * random.randint(1, 99)} for h, x in enumerate(on)
            )
        return {"unit": units, "solutions": rows}

    assert "shortest_run(mw(u, h) > 0 for h in hour) >= u.stays" in found(draw)


def test_shifts_cover_each_hour():
    def draw(random):
        rows = [{"person": f"p{i}", "start": random.randrange(0, 160)} for i in range(12)]
        needs = [
            {"slot": at, "need": max(0, sum(0 <= at - x["start"] < 60 for x in rows) - random.randrange(2))}
            for at in range(0, 220, 20)
        ]
        return {
            "person": [{"person": x["person"], "length": 60} for x in rows],
            "slot": needs,
            "solutions": rows,
        }

    assert "count(p in person if start(p) <= s < start(p) + p.length) >= s.need" in found(draw)


def test_what_flows_out_of_a_place_less_what_flows_in_is_its_supply():
    def draw(random):
        rows = [{"origin": a, "destination": b, "flow": random.randrange(50)} for a in "pqrs" for b in "pqrs"]
        nets = {
            n: sum(x["flow"] * ((x["origin"] == n) - (x["destination"] == n)) for x in rows) for n in "pqrs"
        }
        return {"node": [{"node": n, "supply": net} for n, net in nets.items()], "solutions": rows}

    assert any(" - sum(flow(" in rule and rule.endswith(".supply") for rule in found(draw).splitlines())


def test_a_day_spans_at_most_nine_hours():
    def draw(random):
        jobs, rows = [], []
        for crew in ("north", "south", "west"):
            first = random.randrange(300, 720, 10)
            for start in (
                first,
                first + random.randrange(60, 400, 10),
                first + random.choice([470, 480, 480]),
            ):
                jobs.append({"job": f"j{len(jobs)}", "crew": crew, "minutes": 60})
                rows.append({"job": jobs[-1]["job"], "start": f"{start // 60:02}:{start % 60:02}"})
        return {"job": jobs, "solutions": rows}

    assert any("max(" in rule and "- min(" in rule for rule in found(draw, 20).splitlines())
