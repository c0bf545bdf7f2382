"""Routes, against trying every order, and at a size where only parts of them reach CP-SAT."""

import itertools
import random
from dataclasses import replace

import numpy as np
import pytest

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects
from unwritten.rules.parser import parse_model
from unwritten.solving import portfolio, rerouting
from unwritten.solving.breaches import closest
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Impossible
from unwritten.solving.problem import Problem
from unwritten.solving.repair import mended
from unwritten.solving.variety import outcomes_of

BASE = """unwritten 1
decide on(van, shop)
decide stop(shop): integer
for s in shop: count(on(_, s)) = 1
for v in van: gapless(stop(s) + {shift} for on(v, s))
for v in van: sum(s.crates for on(v, s)) <= v.room
minimise 1: sum(distance(a.x, a.y, b.x, b.y) for v in van, on(v, a), on(v, b) if {following})
minimise 1: sum(distance(0, 0, s.x, s.y) for on(v, s) if stop(s) + {shift} = 1)
minimise 1: for v in van: sum(distance(0, 0, s.x, s.y) for on(v, s) if count(on(v, _)) - {shift} = stop(s))
"""
FURTHER = {
    "nothing": "",
    "backhauls": "for v in van, on(v, a), on(v, b) if a.crates > 2 and b.crates <= 2: stop(b) > stop(a)",
    "a pair": "for v in van: on(v, 1) <-> on(v, 2)\nstop(2) < stop(1)",
    "apart": "for v in van: not (on(v, 1) and on(v, 3))",
    "a load so far": "for on(v, a): sum(b.crates - 2 for on(v, b) if stop(b) <= stop(a)) <= 2",
    "a length": "for v in van: sum(distance(a.x, a.y, b.x, b.y) "
    "for on(v, a), on(v, b) if stop(b) = stop(a) + 1) <= 35",
    "a place": "stop(3) = 2",
    "a fixed cost": "minimise 40: count(v in van if any(on(v, _)))",
}
UNREAD = "for v in van: distinct(s.crates for on(v, s)) <= 2"
TO_COME = "for on(v, a): sum(b.crates - 2 for on(v, b) if stop(b) > stop(a)) <= 0"
BRIEF = Limit(patience=0.3)


def plan(shops, vans, further="", shift=0, following="stop(b) = stop(a) + 1", room=None):
    model, draw = parse_model(BASE.format(shift=shift, following=following) + further), random.Random(shops)
    facts = {name: [draw.randint(-20, 20) for _ in range(shops)] for name in "xy"}
    facts["crates"] = [1 + shop % 3 for shop in range(shops)]
    sets = {"shop": facts, "van": {"room": [room or 3 * shops // vans] * vans}}
    objects = {
        name: Objects(
            Kind.NUMBER,
            tuple(range(1, count + 1)),
            {title: Column(Kind.NUMBER, tuple(values)) for title, values in sets[name].items()},
        )
        for name, count in (("shop", shops), ("van", vans))
    }
    return Grounded(Instance(model.decisions, objects), model.rules)


def judged(grounded, plans):
    """Whether each keeps the rules as they are written, and its cost."""
    examples = [Example("", grounded.instance, values) for values in plans]
    costs = [rule.weight for rule in grounded.soft] @ amounts(grounded.soft, examples)
    return ~amounts(grounded.hard, examples).any(axis=0), costs


def every_plan(shops, first):
    for order, cut in itertools.product(itertools.permutations(range(shops)), range(shops + 1)):
        on, stop = np.zeros((2, shops)), np.zeros(shops)
        for van, some in enumerate((list(order[:cut]), list(order[cut:]))):
            on[van, some], stop[some] = 1, np.arange(len(some)) + first
        yield np.append(on, stop)


@pytest.fixture
def _large(monkeypatch):
    monkeypatch.setattr(rerouting, "_MANY_ARCS", 0)


@pytest.mark.parametrize(
    ("further", "shift", "following"),
    [
        *((text, 0, "stop(b) = stop(a) + 1") for text in (*FURTHER.values(), UNREAD, TO_COME)),
        ("", 1, "stop(b) - stop(a) = 1"),
        ("minimise 1: sum(b.crates for on(v, a), on(v, b) if stop(a) > stop(b))", 1, "stop(b) - 1 = stop(a)"),
    ],
)
def test_the_best_routes_are_those_that_trying_all_finds(further, shift, following):
    grounded = plan(4, 2, further, shift, following)
    valid, costs = judged(grounded, list(every_plan(4, 1 - shift)))
    _, (found,) = outcomes_of(grounded, BRIEF, 1, 0, [])
    keeps, cost = judged(grounded, [found.values])
    assert grounded.routes
    assert keeps.all()
    assert cost.item() == pytest.approx(costs[valid].min())


@pytest.mark.parametrize("further", FURTHER)
def test_the_routing_library_is_told_enough_to_need_no_mending(further, monkeypatch):
    monkeypatch.delattr(rerouting._Mender, "mended")
    grounded = plan(14, 3, FURTHER[further])
    values, is_valid = rerouting.routed(grounded, [], BRIEF, 0)
    assert is_valid
    assert judged(grounded, [values])[0].all()


@pytest.mark.usefixtures("_large")
def test_a_rule_that_the_library_cannot_read_is_kept_all_the_same():
    grounded = plan(10, 4, UNREAD)
    values, is_valid = rerouting.routed(grounded, [], Limit(patience=3), 0)
    assert is_valid
    assert judged(grounded, [values])[0].all()


@pytest.mark.usefixtures("_large")
def test_further_solutions_take_other_legs():
    grounded = plan(10, 2)
    _, found = outcomes_of(grounded, BRIEF, 2, 0, [])
    valid, costs = judged(grounded, [one.values for one in found])
    assert valid.all()
    assert costs[0] != pytest.approx(costs[1])


@pytest.mark.usefixtures("_large")
@pytest.mark.parametrize(("slip", "most"), [("gap", 1), ("lost", 1), ("twice", 1), ("overload", 3)])
def test_a_repair_changes_only_the_routes_at_fault(slip, most):
    grounded = plan(12, 4, room=7)
    on, stop = np.repeat(np.eye(4), 3, axis=1), np.tile([1.0, 2, 3], 4)
    match slip:
        case "gap":
            stop[2] = 5
        case "lost":
            on[0, 2], stop[2] = 0, np.nan
        case "twice":
            on[1, 2] = 1
        case "overload":
            on[:2, 2], stop[2] = (0, 1), 4
    values = np.append(on, stop)
    _, found = mended(grounded, values, grounded.instance.decisions, [], Limit(patience=3), 0)
    assert not judged(grounded, [values])[0].any()
    assert judged(grounded, [found.values])[0].all()
    assert (abs(found.values - values) > 0).sum() <= most


@pytest.mark.usefixtures("_large")
def test_too_small_a_fleet_is_impossible_and_the_closest_plan_leaves_stops_out():
    grounded = plan(9, 2, room=8)
    assert outcomes_of(grounded, BRIEF, 1, 0, [])[1] == [Impossible()]
    found = closest(Problem.of(grounded), [], Limit(patience=1), 0)
    assert isinstance(found, Found)
    assert amounts(grounded.hard, [Example("", grounded.instance, found.values)]).ravel().tolist() == [
        1,
        0,
        0,
    ]


def test_the_routing_library_knows_the_windows_of_optional_stops(monkeypatch):
    monkeypatch.delattr(rerouting._Mender, "mended")
    model = parse_model(
        "unwritten 1\ndecide on(van, shop)\ndecide stop(shop): integer\ndecide at(shop): integer\n"
        "for s in shop: count(on(_, s)) <= 1\nfor v in van: gapless(stop(s) for on(v, s))\n"
        "for s in shop: s.x + 20 <= at(s) <= s.x + 25\nmaximise 1: sum(s.crates for on(_, s))\n"
        "for on(v, a), on(v, b) if stop(b) = stop(a) + 1: at(b) >= at(a) + 15"
    )
    instance = Instance(model.decisions, plan(14, 3).instance.sets)
    values, is_valid = rerouting.routed(Grounded(instance, model.rules), [], BRIEF, 0)
    assert is_valid
    assert values[: 3 * 14].sum() >= 6


def test_a_limit_on_lengths_that_the_best_routes_keep_does_not_change_the_optimum():
    costs = []
    for further in ("", FURTHER["a length"].replace("<= 35", "<= 90")):
        grounded = plan(6, 4, further, room=9)
        found = Problem.of(grounded).solve(Limit())
        costs.append(judged(grounded, [found.values])[1][0])
    assert costs[1] == pytest.approx(costs[0])


def test_a_plan_in_hand_outweighs_the_solvers_word_that_there_is_none(monkeypatch):
    problem = Problem.of(plan(4, 2))
    problem.formula.minimise(problem.cost)
    best = replace(portfolio.search(problem.formula, Limit(), 0), bound=0)
    monkeypatch.setattr(portfolio, "results", lambda *_: (answer for answer in [Impossible()]))
    assert portfolio.search(problem.formula, BRIEF, 0, best=best) is best
