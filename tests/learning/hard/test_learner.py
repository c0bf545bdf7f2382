"""The default learner on small generated problems, judged by their own checkers."""

import time
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from random import Random

import pytest

import unwritten
from bench.datasets import DATASETS, noisy, sized
from bench.problems.bits import Bits
from bench.problems.dataset import Dataset
from bench.problems.folders import write_folder, write_rows
from bench.problems.problem import Example
from bench.problems.queens import Queens
from bench.scoring import read_answers


def texts(rules):
    return [rule.text for rule in rules]


def misjudged(rules, folder):
    answers = read_answers(folder / "answers.csv")
    return [
        answers[c.example]
        for c in unwritten.check(rules, folder / "test")
        if c.valid == bool(answers[c.example])
    ]


def made(dataset, folder):
    return replace(dataset, unseen=8, misses=2).make(folder)


@pytest.mark.parametrize(
    "dataset",
    [
        sized("queens-8", 30),
        sized("sudoku-9-hidden", 10),
        sized("knapsack", 100),
        DATASETS["colouring-new-graphs"],
        DATASETS["queens-5-spoiled"],
        noisy("colouring", 60, "moved"),
        noisy("queens-8", 60, "flipped"),
        noisy("knapsack", 60, "flipped"),
    ],
    ids=lambda dataset: dataset.name,
)
def test_unseen_solutions_pass_and_near_misses_fail(tmp_path, dataset):
    rules = unwritten.learn(made(dataset, tmp_path) / "train")
    assert misjudged(rules, tmp_path) == []
    assert len(rules) <= len(dataset.problem().rules) + 3


@pytest.mark.parametrize(("density", "examples"), [(0.5, 5), (0.1, 30), (0.5, 1000), (0.1, 1000)])
def test_random_bits_give_no_rules(tmp_path, density, examples):
    dataset = Dataset("bits", partial(Bits, density=density), examples)
    assert texts(unwritten.learn(made(dataset, tmp_path) / "train")) == []


def test_the_spoiled_example_is_named(tmp_path):
    problem, rng = Queens(6), Random(1)
    boards = [problem.sample(rng) for _ in range(30)]
    boards[7] |= {min({(q, s) for q, _ in boards[7] for s in problem.places} - boards[7])}
    write_folder(tmp_path, [Example(f"b{i}", problem, board) for i, board in enumerate(boards)])
    assert {name for rule in unwritten.learn(tmp_path) for name in rule.broken_in} == {"b7"}


def test_an_attribute_that_names_the_blocks_is_used_rather_than_arithmetic(tmp_path):
    found = texts(unwritten.learn(made(sized("sudoku-4", 60), tmp_path) / "train"))
    assert any(".block" in text for text in found)
    assert not any("div" in text for text in found)


def test_a_year_of_the_ward_judges_every_test_month(ward):
    rules = unwritten.learn(ward / "year")
    answers = read_answers(ward / "test-answers.csv", "breaks")
    assert {c.example: c.valid for c in unwritten.check(rules, ward / "test")} == {
        e: not b for e, b in answers.items()
    }
    assert len(rules) <= 15
    assert 'for d in day: count(assigned(_, d, "N")) = 1' in texts(rules)


def days_off(counts):
    """Rows of one month in which each person has so many days off."""
    rng, rows = Random(0), []
    for person, count in enumerate(counts):
        off = rng.sample(range(1, 29), count)
        codes = ("off" if day in off else rng.choice("AB") for day in range(1, 29))
        rows += [{"person": f"P{person}", "day": day, "code": code} for day, code in enumerate(codes, 1)]
    return rows


def test_a_count_with_one_exception_still_gives_the_bound_that_everyone_keeps():
    rules = unwritten.learn(days_off([8] * 29 + [9]))
    assert unwritten.check(rules, days_off([8] * 29 + [9]))[0].valid
    assert not unwritten.check(rules, days_off([8] * 29 + [7]))[0].valid


def test_given_rules_are_kept_and_not_found_again(tmp_path):
    train = made(sized("colouring", 50), tmp_path) / "train"
    mine = "for x in node: count(paints(x, _)) = 1"
    rules = unwritten.learn(
        train, given=unwritten.Rules.parse(f"unwritten 1\ndecide paints(node, colour)\n{mine}")
    )
    assert texts(rules)[0] == mine
    assert len(rules) == 2
    assert misjudged(rules, tmp_path) == []


def test_a_rule_that_is_switched_off_is_not_proposed_again(tmp_path):
    train = made(sized("colouring", 50), tmp_path) / "train"
    first = unwritten.learn(train)
    unwanted = texts(first)[-1]
    given = unwritten.Rules.parse(str(first).replace(f"\n{unwanted}", f"\noff: {unwanted}"))
    assert unwanted not in texts(unwritten.learn(train, given=given))


def test_invalid_examples_prove_a_rule_that_few_valid_ones_cannot(tmp_path):
    problem, rng = DATASETS["knapsack"].problem(), Random(2)
    valid = [problem.sample(rng) for _ in range(2)]
    invalid = [problem.near_misses(solution, rng)["capacity"] for solution in valid]
    examples = [Example(f"e{i}", problem, solution) for i, solution in enumerate(valid + invalid)]
    write_folder(tmp_path / "valid", examples[:2])
    write_folder(tmp_path / "both", examples)
    write_rows(
        tmp_path / "both/examples.csv", [{"example": e.name, "valid": e.solution in valid} for e in examples]
    )
    assert not any("capacity" in text for text in texts(unwritten.learn(tmp_path / "valid")))
    checked = unwritten.check(unwritten.learn(tmp_path / "both"), tmp_path / "both")
    assert [c.valid for c in checked] == [True] * 2 + [False] * 2


def test_an_invalid_example_that_no_rule_rejects_is_listed(tmp_path):
    train = made(sized("colouring", 50), tmp_path) / "train"
    write_rows(train / "examples.csv", [{"example": f"e{i}", "valid": i != 3} for i in range(1, 51)])
    assert "no rule was found that rejects the invalid examples e3" in unwritten.learn(train).notes


def test_the_time_limit_gives_an_incomplete_result(ward):
    assert not unwritten.learn(ward / "year", time_limit=0).complete


def test_two_sets_with_the_same_names_are_not_mixed_in_a_rule():
    rng, people = Random(0), [{"giver": name, "age": 20 + i} for i, name in enumerate("ABCDEFGHIJKLMN")]
    gifts = [
        {
            "example": k,
            "giver": giver["giver"],
            "taker": rng.choice([p for p in people if p is not giver])["giver"],
        }
        for k in range(60)
        for giver in people
    ]
    data = {"solutions": gifts, "giver": people, "taker": [{"taker": p["giver"], "age": 1} for p in people]}
    rules = unwritten.learn(data)
    assert "for g in giver: count(assigned(g, _)) = 1" in texts(rules)
    assert all(checked.valid for checked in unwritten.check(rules, data))


def guards(weeks, short=()):
    """Weekdays have two on the gate and weekends one. The patrol is nearly always full."""
    rng, rows = Random(0), []
    for day in (date(2025, 1, 6) + timedelta(k) for k in range(7 * weeks)):
        posts = ["gate"] * (1 + (day.weekday() < 5) - (day in short)) + ["patrol"] * (
            3 - (rng.random() < 0.08)
        )
        people = rng.sample("ABCDEFGHIJKL", len(posts))
        rows += [{"guard": who, "date": day, "post": post} for who, post in zip(people, posts, strict=True)]
    return rows


def test_cover_that_is_always_at_the_top_of_a_wider_range_is_exact():
    rules = unwritten.learn(guards(16))
    assert unwritten.check(rules, guards(20))[0].valid
    assert not unwritten.check(rules, guards(16, short=[date(2025, 1, 8)]))[0].valid


def test_one_month_gives_its_limit_on_nights_running_as_a_hunch():
    rng, rows = Random(1), []
    for nurse in range(10):
        nights, start = set(), rng.randrange(-2, 11)
        while start <= 31:
            length = rng.choice([3, 4, 4])
            nights |= set(range(start, start + length))
            start += length + rng.randrange(12, 15)
        for day in range(1, 32):
            rows.append(
                {"nurse": f"n{nurse}", "day": day, "shift": "N" if day in nights else rng.choice("DO")}
            )
    rules = unwritten.learn(rows)
    assert 'for n in nurse: longest_run(assigned(n, d, "N") for d in day) <= 4' in texts(rules.hunches)
    assert len(rules.hunches) <= 10


def duties(odd=(), **facts):
    """One porter a day, but for the `odd` days."""
    rng, first = Random(0), date(2025, 3, 3)
    rows = [
        {"porter": who, "day": first + timedelta(k)}
        for k in range(70)
        for who in rng.sample("ABCDEF", dict(odd).get(k, 1))
    ]
    return {"solutions": rows, **facts}


def test_a_few_slips_either_way_leave_exactly_one_a_rule():
    (rule,) = (rule for rule in unwritten.learn(duties({2: 2, 9: 2, 25: 0})) if rule.weight is None)
    assert (rule.text, rule.exceptions) == ("for d in day: count(assigned(_, d)) = 1", 3)


def test_a_rule_that_is_switched_off_is_not_proposed_in_another_spelling():
    given = unwritten.Rules.parse(
        "unwritten 1\ndecide on(porter, day)\noff: for x in day: 1 = count(on(_, x))"
    )
    assert "for d in day: count(on(_, d)) = 1" not in texts(unwritten.learn(duties(), given=given))


def test_a_number_too_large_to_add_up_is_passed_over():
    porters = [{"porter": who, "wealth": k * 1e300} for k, who in enumerate("ABCDEF", 1)]
    assert texts(unwritten.learn(duties(porter=porters))) == ["for d in day: count(assigned(_, d)) = 1"]


@pytest.mark.parametrize("learner", ["learn", "prefer"])
def test_reading_that_overruns_the_limit_gives_incomplete_rules(monkeypatch, learner):
    def endless(*_):
        while True:
            time.sleep(0.01)

    monkeypatch.setattr("unwritten.api.effort.GRACE", 0.05)
    monkeypatch.setattr("unwritten.api.data.read_examples", endless)
    rules = getattr(unwritten, learner)(duties(), time_limit=0.05)
    assert (len(rules), rules.complete) == (0, False)
