"""Exports of history, routes and decided values, run in the real tools."""

import csv
import io
import itertools
import subprocess
import sys

import pytest

import unwritten
from tests.exporting import tools
from tests.ground.test_history import CASES, roster
from unwritten.checking.verdict import amounts
from unwritten.exporting.flat.dimacs import dimacs
from unwritten.exporting.lifted.cpmpy import cpmpy
from unwritten.exporting.task import Task
from unwritten.rules.parser import parse_rule
from unwritten.solving.settled import history


@pytest.mark.parametrize(("text", "past"), [(rule, text) for rule, text, _ in CASES[:-2:2] if len(text) < 10])
def test_a_model_after_history_has_the_plans_that_check_accepts(text, past):
    before, days = past.split("|")
    rules = parse_rule(text), parse_rule("for d in day: count(works(d, _)) <= 1")
    plans = [roster(f"{before}|{''.join(plan)}") for plan in itertools.product("EN.", repeat=len(days))]
    valid = {
        tuple(plan.values)
        for plan, broken in zip(plans, amounts(rules, plans).T, strict=True)
        if not any(broken)
    }
    instance = plans[0].instance
    task = Task(instance, rules).settling(history(instance), "past")
    assert set(tools.dimacs_solutions(dimacs(task), instance)) == valid
    unprinted = (0,) * 2 * len(before)
    assert tools.cpmpy_solutions(cpmpy(task), instance) == {
        unprinted + plan[len(unprinted) :] for plan in valid
    }


def printed(rules, folder, to, tmp_path, **options):
    text = str(unwritten.export(rules, folder, to=to, **options))
    if to == "minizinc":
        return tools.minizinc(text, tmp_path)[-1], text
    return subprocess.run(
        [sys.executable, "-c", text], capture_output=True, text=True, check=True
    ).stdout, text


def folder_of(path, **tables):
    (path / "data").mkdir()
    for name, text in tables.items():
        (path / "data" / f"{name}.csv").write_text(text.replace(" ", "\n") + "\n")
    return path / "data"


ROUTES = """unwritten 1
decide visits(van, shop)
decide stop(shop): integer
for c in shop: count(visits(_, c)) = 1
for v in van: gapless(stop(c) for visits(v, c))
for v in van: count(visits(v, _)) <= 3
minimise 1: sum(distance(a.x, a.y, b.x, b.y) for visits(v, a), visits(v, b) if stop(b) = stop(a) + 1)
minimise 1: sum(distance(v.at, 0, c.x, c.y) for visits(v, c) if stop(c) = 1)
minimise 2: sum(distance(c.x, c.y, v.at, 0) for visits(v, c) if stop(c) = count(visits(v, _)))
"""


@pytest.mark.parametrize(("to", "warm"), [("minizinc", True), ("minizinc", False), ("cpmpy", False)])
def test_routes_become_a_circuit_with_the_lowest_cost(tmp_path, to, warm):
    folder = folder_of(tmp_path, van="van,at u,0 v,7 w,90", shop="shop,x,y a,1,5 b,2,9 c,8,3 d,6,1")
    rules = unwritten.Rules.parse(ROUTES)
    solution, text = printed(rules, folder, to, tmp_path, warm_start=warm)
    rows = [
        f"{k},{van},{shop},{vans[: i + 1].count(van)}"
        for k, (shops, vans) in enumerate(
            itertools.product(
                itertools.permutations("abcd"), itertools.combinations_with_replacement("uvw", 4)
            ),
            2,
        )
        for i, (shop, van) in enumerate(zip(shops, vans, strict=True))
    ]
    (folder / "solutions.csv").write_text(solution + "\n".join(rows))
    found, *others = unwritten.check(rules, folder)
    assert "circuit(" in text.lower()
    assert found.valid
    assert found.cost == pytest.approx(min(other.cost for other in others if other.valid), abs=0.01)


VALUES = """unwritten 1
decide held(talk)
decide start(talk): time
decide day(talk): date
decide fee(talk): real
for t in talk: held(t)
no_overlap(interval(start(t), t.minutes / 60) for t in talk)
for t in talk: start(t) >= "09:05" and day(t) = t.due + 2 and 4 * fee(t) = t.minutes + 1
minimise 1: max(start(t) + t.minutes / 60 for t in talk) + start("a")
"""


@pytest.mark.parametrize("to", ["minizinc", "cpmpy"])
def test_times_dates_and_decimals_are_printed_as_they_are_read(tmp_path, to):
    folder = folder_of(tmp_path, talk="talk,minutes,due a,20,2028-02-27 b,45,2027-12-30")
    solution, _ = printed(unwritten.Rules.parse(VALUES), folder, to, tmp_path)
    header, *rows = csv.reader(io.StringIO(solution))
    assert header == ["example", "talk", "start", "day", "fee"]
    assert [(*row[1:4], float(row[4])) for row in rows] == [
        ("a", "09:05", "2028-02-29", 5.25),
        ("b", "09:25", "2028-01-01", 11.5),
    ]


def test_a_grid_keeps_its_absences_and_unless_afresh_its_shifts(tmp_path):
    rules = unwritten.Rules.parse(
        'unwritten 1\ndecide on(who, day, shift)\nobjects shift: "E"\naway: "AL"\n'
        'for d in day: count(on(_, d, _)) = 1\nmaximise 1: count(on("Al", _, _))'
    )
    days = ",".join(f"2026-03-0{day}" for day in range(2, 9))
    (tmp_path / "week.csv").write_text(f"Who,{days}\nAl,AL,,,,,,\nBo,,E,,,,,\n")
    for afresh, shifts in ((False, 2), (True, 1)):
        solution, _ = printed(
            rules, tmp_path / "week.csv", "minizinc", tmp_path, afresh=afresh, layout="grid"
        )
        assert solution.count("Bo") == shifts


def test_a_model_with_too_many_decisions_is_refused(tmp_path):
    folder = folder_of(tmp_path, **{name: " ".join([name, *map(str, range(200))]) for name in "abc"})
    with pytest.raises(unwritten.InputError, match="8,000,000 decisions"):
        unwritten.export(unwritten.Rules.parse("unwritten 1\ndecide x(a, b, c)\nx(_, _, _)"), folder, to="lp")


@pytest.mark.parametrize("price", ["1234567.89", "123456789012"])
def test_gecode_runs_large_numbers_or_another_solver_is_named(tmp_path, price):
    rules = unwritten.Rules.parse(
        f"unwritten 1\ndecide n: integer in 0..900\n{price} * n <= 3 * {price}\nmaximise 1: n"
    )
    exported = unwritten.export(rules, [{"n": 1}], to="minizinc")
    if "." in price:
        assert tools.minizinc(str(exported), tmp_path)[-1].split() == ["example,n", "1,3"]
    else:
        assert "--solver cp-sat" in str(exported)
        assert "32 bits" in exported.notes[-1]


def test_long_routes_start_from_the_routing_library(tmp_path):
    shops = " ".join(f"s{i},{i * 37 % 101},{i * 59 % 103}" for i in range(66))
    folder = folder_of(tmp_path, van="van,at u,0 v,7 w,90", shop=f"shop,x,y {shops}")
    exported = unwritten.export(unwritten.Rules.parse(ROUTES.replace("<= 3", "<= 23")), folder, to="cpmpy")
    assert "solution_hint" in str(exported)
    assert "fix_variables_to_their_hinted_value" in str(exported)
