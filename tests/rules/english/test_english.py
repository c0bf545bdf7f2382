from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings

from tests.rules.english.random_rules import HEADER, rules, rules_without_their_limit
from unwritten.rules.english import case_english, english
from unwritten.rules.english.scopes import opened
from unwritten.rules.english.voice import Voice
from unwritten.rules.parser import parse_model


def sentence(rule, header=HEADER):
    model = parse_model(header + rule)
    return english(model.rules[0], model.decisions)


def sentences():
    """sentences.txt has `decide` lines, each followed by rules under their English."""
    for passage in (Path(__file__).parent / "sentences.txt").read_text(encoding="utf-8").split("\n\n"):
        if passage.startswith("decide"):
            header = f"unwritten 1\n{passage}\n"
        else:
            expected, rule = passage.removeprefix("# ").splitlines()
            yield pytest.param(header, rule, expected, id=rule[:80])


@pytest.mark.parametrize(("header", "rule", "expected"), list(sentences()))
def test_a_rule_reads_as_a_person_would_put_it(header, rule, expected):
    assert sentence(rule, header) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            "for n in nurse: shortest_run(assigned(n, d, _) for d in day) >= 2",
            "shortest_run(assigned(_, d, _) for d in day) >= 2",
        ),
        (
            'for d in day: count(assigned(_, d, {"E", "L"})) <= 2',
            'for d in day: count(n in nurse if assigned(n, d, {"E", "L"})) <= 2',
        ),
        (
            "for n in nurse: count(assigned(n, _, _)) <= 5",
            "for n in nurse: count(d in day if assigned(n, d, _)) <= 5",
        ),
        (
            'assigned("Ann", 1, _) and (assigned("Bo", 1, _) or assigned("Cy", 1, _))',
            'assigned("Ann", 1, _) and assigned("Bo", 1, _) or assigned("Cy", 1, _)',
        ),
        ("prefer 2: assigned(_, 1, _)", "prefer -2: assigned(_, 1, _)"),
    ],
)
def test_rules_that_look_alike_read_differently(one, other):
    assert sentence(one) != sentence(other)


def test_a_name_with_a_line_break_stays_on_one_line():
    assert sentence('not assigned("A\\nB", 1, "N")') == 'Nurse "A\\nB" does not have shift N on day 1.'


@pytest.mark.parametrize(
    ("rule", "where", "expected"),
    [
        (
            'for d in day: count(assigned(n, d, "E") if n.senior) >= 1',
            {"d": 12},
            "day 12 needs at least one senior nurse on shift E",
        ),
        (
            'for n in nurse: count(assigned(n, _, "N")) <= {"Ann": 3, "Bo": 4}[n]',
            {"n": "Bo"},
            "Bo may have shift N on at most 4 days",
        ),
        (
            'for n in nurse, d in day: assigned(n, d, "N") -> not assigned(n, d + 1, "E")',
            {"n": "Ann", "d": date(2025, 2, 28)},
            "if Ann has shift N on 2025-02-28, then Ann must not have shift E on 2025-03-01",
        ),
        (
            "for n in nurse: longest_run(assigned(n, d, _) for d in day) <= 5",
            {"n": "Ann", "d": 3},
            "Ann's days with a shift must come in runs of at most 5",
        ),
        ("for leave(n, d): not assigned(n, d, _)", {"n": "Ann", "d": 4}, "Ann must have no shift on day 4"),
    ],
)
def test_one_case_reads_as_a_demand(rule, where, expected):
    model = parse_model(HEADER + rule)
    assert case_english(model.rules[0], model.decisions, where) == expected


@settings(max_examples=300, derandomize=True, deadline=None)
@given(rules)
def test_any_rule_gets_a_sentence(text):
    for force in ("", "prefer -2: "):
        said = sentence(force + text)
        assert said.endswith(".")
        assert not any(flaw in said for flaw in ("\n", "\0", "None", "  ", " ,"))
    model = parse_model(HEADER + text)
    [rule] = model.rules
    variables = opened(Voice.of(rule, model.decisions), rule.scope)[0]
    demand = case_english(rule, model.decisions, {v: 2 if v.startswith("d") else "X" for v in variables})
    assert any(word in demand for word in ("must", "may", "needs"))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(rules_without_their_limit)
def test_different_bounds_give_different_sentences(text):
    limits = ("0", "1", "2", "3", "2.5", "size(nurse)")
    assert len({sentence(text + limit) for limit in limits}) == len(limits)


def test_a_deeply_nested_rule_is_said_in_full():
    text = "assigned(_, 1, _)"
    for level in range(25):
        text = f"size(day) = sum({text} for d{level} in day)"
    assert sentence(text).count("the total") == 25
