import numpy as np

from unwritten.checking.verdict import verdicts
from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind, Objects
from unwritten.rules.parser import parse_model, parse_rule

DECISIONS = parse_model("unwritten 1\ndecide on(day)").decisions


def example(pattern):
    days = Objects(Kind.NUMBER, tuple(range(1, len(pattern) + 1)))
    return Example(pattern, Instance(DECISIONS, {"day": days}), np.array([mark == "#" for mark in pattern]))


def test_each_example_gets_its_own_broken_cases():
    rule = parse_rule("for d in day: on(d) -> not on(d + 1)")
    found = verdicts([rule], [example(".##.##"), example("#.#"), example("##")])
    assert [v.broken for v in found] == [{rule: [{"d": 2}, {"d": 5}]}, {}, {rule: [{"d": 1}]}]


def test_a_long_run_is_reported_once_at_its_start():
    rule = parse_rule("longest_run(on(d) for d in day) <= 2")
    assert verdicts([rule], [example(".#####.###")])[0].broken == {rule: [{"d": 2}, {"d": 8}]}


def test_preferences_cost_and_break_nothing():
    texts = [
        "prefer 3: for d in day: on(d)",
        "prefer 2 per unit: count(on(_)) <= 1",
        "maximise 1: count(on(_))",
    ]
    (verdict,) = verdicts(list(map(parse_rule, texts)), [example("###.")])
    assert (verdict.broken, list(verdict.costs.values())) == ({}, [3, 4, -3])
