"""Rules and costs that small changes to the values cannot show."""

import math
from itertools import accumulate, pairwise, permutations, product
from random import Random

import pytest

import unwritten
from bench.problems.plans import layouts
from bench.problems.plans.plan import write_plans


def learned(draw, examples=10):
    random, tables = Random(0), {}
    for example in range(examples):
        for name, rows in draw(random).items():
            tables.setdefault(name, []).extend({"example": example, **row} for row in rows)
    return [rule.text for rule in unwritten.learn(tables)]


def legs(line):
    return [math.dist(a, b) for a, b in pairwise([(0, 0), *((x["x"], x["y"]) for x in line), (0, 0)])]


def rounds(random, **van):
    """Three vans, each with the shortest trip through five customers."""
    tables = {"customer": [], "van": [], "solutions": []}
    for name in "uvw":
        some = [
            {"customer": f"{name}{i}", "x": random.randrange(99), "y": random.randrange(99)} for i in range(5)
        ]
        line = min(permutations(some), key=lambda line: sum(legs(line)))
        tables["customer"] += line
        tables["van"].append(
            {"van": name, "depot_x": 0, "depot_y": 0} | {c: random.choice(x) for c, x in van.items()}
        )
        tables["solutions"] += (
            {"van": name, "stop": at, "customer": x["customer"]} for at, x in enumerate(line, 1)
        )
    return tables


def test_optional_stops_earn_their_prizes():
    def draw(random):
        tables = rounds(random)
        tables["customer"] = [x | {"prize": random.randint(50, 150)} for x in tables["customer"]]
        tables["customer"] += (
            {"customer": f"z{i}", "x": 99, "y": i, "prize": random.randint(1, 9)} for i in range(4)
        )
        return tables

    rules = learned(draw)
    assert "maximise 1: sum(c.prize for assigned(_, c))" in rules
    assert any(rule.startswith("minimise 1: sum(distance(") for rule in rules)


def test_vans_have_a_fixed_cost_and_a_rate():
    rules = learned(lambda random: rounds(random, fixed_cost=(50, 90), km_cost=(1, 2)))
    assert "minimise 1: sum(v.fixed_cost for v in van if assigned(v, _))" in rules
    assert any(rule.startswith("minimise 1: sum(v.km_cost * distance(") for rule in rules)


def test_linked_stops_share_a_van_and_the_first_is_reached_from_the_depot():
    def draw(random):
        tables, starts = rounds(random), []
        for at in range(0, 15, 5):
            line = tables["customer"][at : at + 5]
            starts += list(accumulate(map(round, legs(line)[:-1]), initial=200))[1:]
            for place, x in enumerate(line):
                x["pickup"] = line[place - 2]["customer"] if place in (2, 3) else ""
        return tables | {
            "solutions": [x | {"start": at} for x, at in zip(tables["solutions"], starts, strict=True)]
        }

    rules = "\n".join(learned(draw))
    assert "if b.pickup = a: assigned(v, a) <-> assigned(v, b)" in rules
    assert "start(c) >= round(distance(v.depot_x, v.depot_y, c.x, c.y))" in rules


def test_a_column_that_a_table_of_limits_names_is_capped_in_total():
    def draw(random):
        modes = [{"job": f"j{j}", "mode": m, "fuel": random.randint(1, 9)} for j in range(8) for m in "ab"]
        taken = [random.choice(modes[at : at + 2]) for at in range(0, 16, 2)]
        return {
            "modes": modes,
            "resource": [{"resource": "fuel", "stock": sum(x["fuel"] for x in taken) + random.randrange(3)}],
            "solutions": [
                {"job": x["job"], "mode": x["mode"], "start": random.randrange(200)} for x in taken
            ],
        }

    assert 'sum(modes(j, m).fuel for assigned(j, m)) <= "fuel".stock' in learned(draw)


def test_each_trip_leaves_from_where_the_last_arrived():
    def draw(random):
        trips, rows = [], []
        for bus in "uvw":
            for at, (a, b) in enumerate(pairwise(random.choices("ABCD", k=7)), 1):
                trips.append({"trip": f"{bus}{at}", "origin": a, "destination": b})
                rows.append({"bus": bus, "sequence": at, "trip": f"{bus}{at}"})
        return {"trip": random.sample(trips, len(trips)), "solutions": rows}

    assert any(
        rule.endswith((".destination = j.origin", ".destination = b.origin")) for rule in learned(draw, 5)
    )


@pytest.mark.parametrize(("off", "on", "label"), [(0, 1, "1"), ("idle", "running", '"running"')])
def test_a_flag_is_tied_to_its_amount(off, on, label):
    def draw(random):
        rows = [
            {"press": press, "week": week, "kg": random.choice([0, random.randint(20, 90)])}
            for press, week in product("abcd", range(1, 7))
        ]
        return {"solutions": [x | {"state": on if x["kg"] else off} for x in rows]}

    assert f"for p in press, w in week: assigned(p, w, {label}) <-> kg(p, w) > 0" in learned(draw)


def test_ends_that_mostly_meet_the_deadline_of_the_starts_are_no_rule():
    def draw(random):
        jobs = [{"job": f"j{i}", "release": random.randrange(900), "minutes": 60} for i in range(40)]
        jobs = [x | {"deadline": x["release"] + 500} for x in jobs]
        return {
            "job": jobs,
            "solutions": [
                {"job": x["job"], "start": x["release"] + int(random.triangular(0, 500, 0))} for x in jobs
            ],
        }

    assert [x for x in learned(draw, 16) if "deadline" in x] == [
        "for j in job: j.release <= start(j) <= j.deadline"
    ]


def test_jobs_that_never_wait_still_take_turns_on_a_machine(tmp_path):
    write_plans(layouts.NoWait, tmp_path, 0)
    rule = "for s in stage: no_overlap(interval(start(j, s), times(j, s).time) for j in job)"
    assert rule in [x.text for x in unwritten.learn(tmp_path / "train")]


def test_a_table_of_requests_is_no_table_of_distances_and_a_capacity_is_no_constant(tmp_path):
    write_plans(layouts.Rides, tmp_path, 0)
    *rules, objective = (x.text for x in unwritten.learn(tmp_path / "train"))
    assert objective.startswith("minimise 1: sum(distance(")
    assert any(x.endswith("<= v.capacity") for x in rules)
