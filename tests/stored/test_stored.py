"""Files that users have stored must open whole in every later release. Those here are never edited."""

import shutil
from pathlib import Path

import pytest

import unwritten
from unwritten.asking.questions import KINDS

FIRST = Path(__file__).parent / "1"


def test_a_rules_file_of_version_1_keeps_its_text_its_ids_and_its_meaning(ward):
    rules = unwritten.Rules.load(FIRST / "ward.rules")
    assert str(rules).split() == (FIRST / "ward.rules").read_text().split()
    assert [rule.id for rule in rules][::4] == ["r582a53e", "rd664fc9", "r18d41bc"]
    checked = unwritten.check(rules, ward / "year")
    assert all(example.valid for example in checked)
    assert [example.cost for example in checked[:3]] == [45, 57, 51]


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("plays", "r537a1e3 r9ded2d6 rf23f214 r41abf6e r76d0e55 r29ce4ed r2883f48"),
        ("table", "r1239f2e r0704e4d rcfa16e3"),
        ("sheet", "r2596736 r6294574 r8773af2 r86b2f28 r6b59202"),
        ("load", "ra34f778 r859a122 r90162d8"),
    ],
)
def test_every_form_of_version_1_opens_whole(name, ids):
    """The ids are those that release 0.1.0 gives. Some names have since become words of the language."""
    rules = unwritten.Rules.load(FIRST / f"{name}.rules")
    assert str(rules).split() == (FIRST / f"{name}.rules").read_text().split()
    assert [rule.id for rule in rules] == ids.split()


def test_saved_answers_of_version_1_are_all_used(tmp_path):
    saved = Path(shutil.copy(FIRST / "graph.rules.answers", tmp_path))
    options = {"output": tmp_path / "graph.rules", "columns": "node,colour", "questions": KINDS}
    answers = len(saved.read_text().splitlines()) - 1
    rules = unwritten.ask(FIRST / "graph", pytest.fail, max_questions=answers, **options)
    assert "for n in node: count(assigned(n, _)) = 1" in [rule.text for rule in rules]


def test_a_later_version_is_refused_with_advice():
    with pytest.raises(unwritten.InputError, match=r"(?i)upgrade"):
        unwritten.Rules.parse("unwritten 2\n")


def test_saved_answers_hold_where_a_plan_now_has_history_and_a_rule_is_no_longer_guessed(tmp_path):
    shutil.copy(FIRST / "rota.rules.answers", tmp_path)
    rules = unwritten.ask(FIRST / "rota", pytest.fail, output=tmp_path / "rota.rules", max_questions=4)
    assert any(rule.text.endswith('2 * count(assigned(p, _, "phone")) <= 11') for rule in rules)
    assert 'off: for d in date: assigned("Ada", d, "phone")' in str(rules)
