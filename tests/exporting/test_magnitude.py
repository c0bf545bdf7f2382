"""Gecode's integers have 32 bits, and prices or weights with decimals soon pass them once scaled."""

import pytest

import unwritten
from tests.exporting import tools

HEAD = "unwritten 1\ndecide a: integer in 0..900\ndecide b: integer in 0..900\na + b >= 700\n"


def exported(rules, head=HEAD):
    return unwritten.export(unwritten.Rules.parse(head + rules), [{"a": 1, "b": 1}], to="minizinc")


@pytest.mark.parametrize(
    ("rules", "best"),
    [
        ("51000.25 * a + 72000.75 * b <= 40000000\nmaximise 1: b", "1,496,204"),
        ("minimise 3.1415926: a\nminimise 2.7182818: b", "1,0,700"),
    ],
)
def test_gecode_runs_a_model_with_large_amounts(tmp_path, rules, best):
    model = exported(rules)
    assert model.notes == ()
    assert tools.minizinc(model.text, tmp_path)[-1].split() == ["example,a,b", best]


def test_a_note_names_another_solver_where_the_decisions_are_too_large():
    model = exported("a >= 3 * b", HEAD.replace("900", "9000000000"))
    assert ["cp-sat" in note for note in model.notes] == [True]
    assert "--solver cp-sat" in model.text
