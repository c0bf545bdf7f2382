from dataclasses import replace

import pytest

from tests.reference import tiny_instance
from unwritten.errors import InputError
from unwritten.ground.typecheck import typecheck
from unwritten.rules.parser import parse_rule


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("for p in woh: x(p, 1)", 'column 10: there is no set "woh". Did you mean "who"?'),
        ("for p in who: p.caps > 1", 'who has no column "caps". Did you mean "cap"?'),
        ("for awya(p, d): x(p, d)", 'the data have no table "awya". Did you mean "away"?'),
        ("for p in who: x(p, d)", 'nothing here is called "d"'),
        ("for p in who: x(p, 1, 2)", "x takes 2 arguments: who, day"),
        ("for p in who, d in day: x(d, p)", "d is an object of day, but an object of who is needed here"),
        ("for p in who: p in day", "p is an object of who, and cannot be compared with an object of day"),
        ("for p in who: 1 / (x(p) in day) < 1", "a divisor cannot depend on decisions"),
        ("for p in who: count(x(p, _))", "is a number, but a condition is needed here"),
        ("for p in who: any(p in who)", '"p" is in use here already'),
        ("for p in who: 1 / count(x(p, _)) < 1", "a divisor cannot depend on decisions"),
        ('for p in who: p.team < "b"', "is text, which has no order"),
        ("prefer 1 per unit: x(_, 1)", '"per unit" needs a comparison'),
        ("longest_run(x(_, d) for d in day) = 2", "a run must be the whole condition"),
    ],
)
def test_a_typical_mistake_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=r"^my.rules, line 1, column") as refusal:
        typecheck([parse_rule(text)], [tiny_instance(0, "numbers")], "my.rules")
    assert message in str(refusal.value)


def test_data_without_any_relation_are_said_to_need_facts():
    bare = replace(tiny_instance(0, "numbers"), relations={})
    with pytest.raises(InputError, match="name that with --facts"):
        typecheck([parse_rule("for leave(p, d): not x(p, d)")], [bare], "my.rules")


def test_a_name_that_no_example_has_gets_a_warning():
    (warning,) = typecheck([parse_rule('x("anne", 1)')], [tiny_instance(0, "numbers")])
    assert 'no example has the who "anne". Did you mean "ann"?' in warning
