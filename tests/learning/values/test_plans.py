"""Made-up plans, judged by checkers that do not use the learner's code."""

from random import Random

import pytest

import unwritten
from bench.problems.folders import read_rows
from bench.problems.plans import amounts, libraries, orders, published, schedules
from bench.problems.plans.plan import write_plans
from bench.scoring import read_answers


def learned(kind, folder, **options):
    plan = write_plans(kind, folder, seed=0)
    return plan, unwritten.learn(folder / "train", **options)


def texts(rules):
    return [rule.text for rule in rules]


@pytest.mark.parametrize(
    "kind",
    [
        *(schedules.Project, schedules.Runway, schedules.Outages, schedules.Visits, schedules.Shifts),
        *(amounts.Reservoir, amounts.Doses, orders.PaintLine, orders.Playlist),
    ],
)
def test_unseen_plans_are_accepted_and_near_misses_rejected(kind, tmp_path):
    _, rules = learned(kind, tmp_path)
    answers = read_answers(tmp_path / "test-answers.csv", "breaks")
    verdicts = {x.example: x.valid for x in unwritten.check(rules, tmp_path / "test")}
    assert verdicts == {example: not broken for example, broken in answers.items()}
    assert len(texts(rules)) <= 10


@pytest.mark.parametrize(
    "kind",
    [amounts.Portfolio, amounts.Battery, schedules.ShortestShop, published.Warehouses, libraries.Commitment],
)
def test_solve_does_as_well_as_the_optimal_examples(kind, tmp_path):
    plan, rules = learned(kind, tmp_path)
    unwritten.solve(rules, tmp_path / "test", example="1").save(tmp_path / "solved.csv")
    rows = [plan.parsed(row) for row in read_rows(tmp_path / "solved.csv")]
    assert not plan.broken(rows)
    assert plan.cost(rows) == pytest.approx(plan.cost(plan.rows), rel=0.01)


@pytest.mark.parametrize("kind", [orders.Tour, orders.Depots, amounts.Batches])
def test_the_objective_is_the_true_cost(kind, tmp_path):
    plan, rules = learned(kind, tmp_path)
    assert unwritten.check(rules, tmp_path / "test")[0].cost == pytest.approx(plan.cost(plan.rows))


def tasks(seed, start):
    random = Random(seed)
    facts = [
        {"example": e, "task": f"t{t}", "release": random.randrange(200), "minutes": random.randint(5, 40)}
        for e in range(12)
        for t in range(20)
    ]
    rows = [{"example": x["example"], "task": x["task"], "start": start(random, x)} for x in facts]
    return {"task": facts, "solutions": rows}


def soon_after_release(random, task):
    return task["release"] + int(random.expovariate(0.1))


RELEASE = "for t in task: start(t) >= t.release"


@pytest.mark.parametrize("seed", range(3))
def test_random_values_have_no_rules_and_no_objective(seed):
    data = tasks(seed, lambda random, _: round(random.gauss(500, 100)))
    plain = {"assigned(t)", "start(t) >= 0", "start(t) >= t.release"}  # the last by its title
    assert set(texts(unwritten.learn(data))) <= {f"for t in task: {rule}" for rule in plain}


def test_a_rule_survives_a_few_slips():
    data = tasks(0, soon_after_release)
    for at in (7, 90, 200):
        data["task"][at]["release"] = data["solutions"][at]["start"] + 30
    (rule,) = [rule for rule in unwritten.learn(data) if rule.text == RELEASE]
    assert len(rule.broken_in) == 3


def test_the_order_of_rows_and_columns_changes_no_rule():
    data = tasks(0, soon_after_release)
    turned = {name: [dict(reversed(row.items())) for row in reversed(rows)] for name, rows in data.items()}
    assert set(texts(unwritten.learn(turned))) == set(texts(unwritten.learn(data))) >= {RELEASE}


@pytest.mark.parametrize("prefix", ["", "off: "])
def test_a_given_rule_is_not_found_again(prefix, tmp_path):
    given = tmp_path / "given.rules"
    given.write_text(f"unwritten 1\ndecide assigned(task)\ndecide start(task): integer\n{prefix}{RELEASE}\n")
    unwritten.learn(tasks(0, soon_after_release), given=given).save(tmp_path / "all.rules")
    assert (tmp_path / "all.rules").read_text().count(RELEASE) == 1


def test_the_time_limit_gives_the_rules_so_far(tmp_path):
    _, rules = learned(schedules.Berths, tmp_path, time_limit=1e-3)
    assert not rules.complete
    assert "for s in ship: count(assigned(s, _)) = 1" in texts(rules)


def test_a_depot_among_the_customers_is_never_visited(tmp_path):
    assert "not assigned(_, first(node))" in texts(learned(orders.Nodes, tmp_path)[1])
