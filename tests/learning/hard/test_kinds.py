"""Kinds of plan other than rosters and puzzles, and data with nothing to find."""

from dataclasses import replace
from random import Random

import pytest

import unwritten
from bench.kinds import first, second
from bench.scoring import read_answers
from bench.suites.drawn import write_shuffled

KINDS = [first.beds, first.depots, second.committees, second.outages]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_unseen_plans_pass_and_near_misses_fail(tmp_path, kind):
    rules = unwritten.learn(kind.make(tmp_path) / "train")
    answers = read_answers(tmp_path / "test-answers.csv", "breaks")
    wrong = [
        answers[c.example]
        for c in unwritten.check(rules, tmp_path / "test")
        if c.valid == bool(answers[c.example])
    ]
    assert len(wrong) <= 1, wrong
    assert len(rules) <= len(kind.rules) + 1


def test_shuffled_data_keep_only_their_totals(tmp_path, ward):
    rules = unwritten.learn(write_shuffled(ward / "year", tmp_path / "one", "nurse", "day", Random(1)))
    other = write_shuffled(ward / "year", tmp_path / "other", "nurse", "day", Random(2))
    assert all(checked.valid for checked in unwritten.check(rules, other))
    assert len(rules) >= 4
    assert len(rules.hunches) <= 2


def test_a_sparse_plan_over_many_objects_gives_just_its_two_rules():
    rng, rows = Random(0), []
    for example in range(3):
        places = rng.sample([(hour, f"dock{k}") for hour in range(1, 61) for k in range(20)], 500)
        rows += [
            {"example": example, "lorry": f"l{k}", "hour": h, "dock": d} for k, (h, d) in enumerate(places)
        ]
    hours = [{"hour": hour} for hour in range(1, 61)]
    assert sorted(rule.text for rule in unwritten.learn({"solutions": rows, "hour": hours}, values="")) == [
        "for h in hour, d in dock: count(assigned(_, h, d)) <= 1",
        "for l in lorry: count(assigned(l, _, _)) = 1",
    ]


def test_the_left_out_figure_is_told(tmp_path):
    rules = unwritten.learn(replace(first.teams, examples=6).make(tmp_path) / "train")
    assert any("of 6 examples would pass the rules that the others give" in note for note in rules.notes)
