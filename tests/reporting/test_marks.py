from dataclasses import replace

import numpy as np
import pytest

from unwritten.reporting.layout import layout_of
from unwritten.reporting.marks import broken_cases, telling_case
from unwritten.rules.parser import parse_rule


@pytest.fixture
def roster(example_of):
    true = [("Ann", 1, "E"), ("Ann", 3, "E"), ("Bo", 2, "E"), ("Bo", 3, "N"), ("Bo", 6, "E")]
    return example_of("x(p, d, s)", true, p=["Ann", "Bo"], d=range(1, 7), s="EN")


def marked(marks):
    values = np.isin(np.arange(len(marks.example.values)), marks.decisions)
    return set(replace(marks.example, values=values).true(marks.example.instance.decisions[0]))


def test_an_implication_is_shown_where_its_premise_holds_with_the_decisions_behind_its_gates(roster):
    marks = telling_case(parse_rule('for a in p, b in d: x(a, b, "N") -> not x(a, b + 1, _)'), [roster])
    assert marks.where == {"a": "Bo", "b": 3}
    assert marked(marks) == {("Bo", 3, "N"), ("Bo", 4, "E"), ("Bo", 4, "N")}


def test_a_scope_over_decisions_is_shown_where_the_decision_is_true(roster):
    marks = telling_case(parse_rule('for x(a, b, "N"): not x(a, b + 1, "E")'), [roster])
    assert marks.where == {"a": "Bo", "b": 3}


def test_a_bound_is_shown_where_it_is_reached(roster):
    assert telling_case(parse_rule("for b in d: count(x(_, b, _)) <= 2"), [roster]).where == {"b": 3}


def test_a_limit_on_runs_is_shown_on_a_run_and_not_on_scattered_days(roster):
    marks = telling_case(parse_rule("for a in p: longest_run(x(a, b, _) for b in d) <= 2"), [roster])
    assert marks.where == {"a": "Bo", "b": 2}


def test_the_case_that_is_shown_is_kept_and_the_broken_ones_are_marked_together(roster):
    rule = parse_rule("for b in d: count(x(_, b, _)) >= 1")
    assert telling_case(rule, [roster]).where["b"] in {1, 2, 6}
    assert {day for _, day, _ in marked(broken_cases(rule, roster))} == {4, 5}


def test_a_later_example_is_shown_if_the_premise_never_holds_in_the_first(roster):
    empty = replace(roster, values=np.zeros_like(roster.values))
    rule = parse_rule('for a in p, b in d: x(a, b, "N") -> not x(a, b + 1, _)')
    assert telling_case(rule, [empty, roster]).example is roster


def test_a_rule_without_cases_has_nothing_to_show(roster):
    assert telling_case(parse_rule('for b in d if b > 9: x("Bo", b, _)'), [roster]) is None


def test_a_rule_about_one_team_marks_only_its_row(example_of):
    league = example_of("x(r, h: t, a: t)", [(1, "A", "B")], t="ABCD", r=[1, 2])
    marks = telling_case(parse_rule('count(x(1, "B", _)) + count(x(1, _, "B")) = 1'), [league])
    assert layout_of(league.instance).cells_of(marks.decisions).tolist() == [2]
