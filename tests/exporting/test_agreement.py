"""Each export, run in its real tool, against brute force."""

import itertools
import random

import pytest

from tests.exporting import tools
from tests.reference import FAMILIES, assignments, cost, random_rule, solutions, tiny_instance
from unwritten.exporting.flat import clauses
from unwritten.exporting.flat.dimacs import dimacs
from unwritten.exporting.flat.lp import lp
from unwritten.exporting.lifted.cpmpy import cpmpy
from unwritten.exporting.lifted.minizinc import minizinc
from unwritten.exporting.task import Task
from unwritten.rules.parser import parse_rule
from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Force

ONE_EACH = "for p in who: count(x(p, _)) = 1"
WRITTEN = [
    ("names", [ONE_EACH, "for d in day: count(x(_, d)) <= 1"]),
    ("numbers", [ONE_EACH, "for d in day: count(x(_, d)) = 1"]),
    ("values", [ONE_EACH, "alldifferent(x(p) + position(p) for p in who)"]),
    ("values", ["alldifferent(x(p) for p in who)"]),
    ("dates", ["for p in who: shortest_run(x(p, d) for d in day) >= 2"]),
    ("numbers", ["sum(0.3 * d.load for x(_, d)) <= mean(d.load for d in day)"]),
    ("numbers", ["for d in day: count(x(_, d)) = d div sqrt(size(who) + 2)"]),
    ("numbers", ["for p in who: longest_run(x(p, d) for d in day) <= p.cap / 2 + 0.75", 'x("ann") in day']),
    ("dates", ["for p in who: product(x(p, d) for d in day) != 1"]),
    ("mixed", ["no_overlap(interval(level(p), 2) for p in who)"]),
    ("mixed", ["for p in who: x(p, _)", "no_overlap(interval(level(p), p.cap / 2) for p in who)"]),
    ("mixed", ["for d in day: peak(interval(level(p), 2, 1.5) for x(p, d)) <= 2.5"]),
    ("mixed", ["distinct(level(p) for p in who) = 2 or gapless(level(p) + 1 for x(p, 1))"]),
    ("numbers", ["for p in who: max(d for x(p, d)) - min(d for x(p, d)) < distinct(d.load for x(_, d))"]),
    ("table", ["colour = shade -> (n - 2) mod 3 = m", "n * m < 1.5"]),
]
PREFERENCES = [
    "prefer 1.5: for p in who, d in day: x(p, d) -> x(p, d + 1)",
    "prefer 2 per unit: for d in day: 1 <= count(x(_, d)) <= 1",
    "maximise 0.25: sum(d.load for x(_, d))",
    'not x("ann", last(day))',
]


@pytest.fixture(scope="module")
def problems():
    """Tasks that have some solutions and some that are not, with their solutions."""
    found = []
    for family, texts in WRITTEN:
        task = Task(tiny_instance(1, family), tuple(map(parse_rule, texts)))
        found.append((task, solutions(task.rules, task.instance)))
    for seed in itertools.count():
        instance = tiny_instance(seed, FAMILIES[seed % 7])  # all but the reals
        if len(assignments(instance)) <= 150:
            task = Task(instance, (random_rule(seed, instance),))
            if 0 < len(expected := solutions(task.rules, instance)) < len(assignments(instance)):
                found.append((task, expected))
        if len(found) == 41:
            return found


def said(task):
    return list(map(rule_text, task.rules))


def test_minizinc_has_the_same_solutions(problems, tmp_path):
    for task, expected in problems[:27]:
        printed = tools.minizinc(minizinc(task), tmp_path, "--all-solutions")
        assert {tools.from_csv(text, task.instance) for text in printed} == tools.as_printed(
            expected, task.instance
        ), said(task)


def test_cpmpy_has_the_same_solutions(problems):
    for task, expected in problems:
        assert tools.cpmpy_solutions(cpmpy(task), task.instance) == tools.as_printed(
            expected, task.instance
        ), said(task)


def test_lp_has_the_same_solutions(problems, tmp_path):
    for task, expected in problems:
        found = tools.lp_costs(lp(task), task.instance, tmp_path, assignments(task.instance))
        assert set(found) == expected, said(task)


@pytest.mark.parametrize("nodes", [clauses._NODES, 0], ids=["diagrams", "adders"])
def test_dimacs_has_one_model_for_each_solution(problems, nodes, monkeypatch):
    monkeypatch.setattr(clauses, "_NODES", nodes)
    for task, expected in problems:
        assert sorted(tools.dimacs_solutions(dimacs(task), task.instance)) == sorted(expected), said(task)


@pytest.mark.parametrize("seed", range(4))
def test_every_format_finds_the_lowest_cost(seed, tmp_path):
    instance = tiny_instance(seed, FAMILIES[seed])
    rules = (
        *map(parse_rule, PREFERENCES),
        random_rule(seed, instance, (Force.PREFER, Force.MINIMISE)[seed % 2]),
    )
    task, costs = Task(instance, rules), {v: cost(rules, instance, v) for v in solutions(rules, instance)}
    lowest = pytest.approx(min(costs.values()))
    some = random.Random(seed).sample(sorted(costs), 10)
    assert tools.lp_costs(lp(task), instance, tmp_path, some) == pytest.approx({v: costs[v] for v in some})
    best, stated = tools.wcnf_best(dimacs(task, weighted=True), instance)
    assert costs[best] == lowest == stated
    assert costs[tools.cpmpy_solutions(cpmpy(task), instance).pop()] == lowest
    assert costs[tools.from_csv(tools.minizinc(minizinc(task), tmp_path)[-1], instance)] == lowest


@pytest.mark.parametrize(
    ("family", "texts"),
    [
        ("table", ['prefer 1 per unit: colour = "blue"', 'prefer 1.5: colour = "red"']),
        ("names", ["prefer 1 per unit: for x(p, d): d <= first(day)", "maximise 1.5: count(x(_, _))"]),
        ("numbers", ["prefer 1 per unit: for x(p, d): count(x(p, _)) <= 1", "maximise 2.5: count(x(_, _))"]),
    ],
)
def test_units_missed_cost_the_same_in_every_format(family, texts, tmp_path):
    task = Task(instance := tiny_instance(0, family), rules := tuple(map(parse_rule, texts)))
    costs = {values: cost(rules, instance, values) for values in assignments(instance)}
    best, stated = tools.wcnf_best(dimacs(task, weighted=True), instance)
    assert costs[best] == min(costs.values()) == stated
    assert costs[tools.cpmpy_solutions(cpmpy(task), instance).pop()] == stated
    assert costs[tools.from_csv(tools.minizinc(minizinc(task), tmp_path)[-1], instance)] == stated


def test_minizinc_keeps_a_real_off_a_strict_bound(tmp_path):
    task = Task(tiny_instance(0, "reals"), (parse_rule("0 < (if flag then m else m) <= 2"),))
    assert tools.from_csv(tools.minizinc(minizinc(task), tmp_path)[0], task.instance)[-1] > 0


def test_lp_agrees_on_reals(tmp_path):
    for seed in range(12):
        instance = tiny_instance(seed, "reals")
        task = Task(instance, (random_rule(seed, instance), parse_rule("flag -> 2 * m < n")))
        some = random.Random(seed).sample(assignments(instance), 20)
        found = tools.lp_costs(lp(task), instance, tmp_path, some)
        assert set(found) == solutions(task.rules, instance) & set(some), said(task)
