import pytest

from unwritten import InputError
from unwritten.reporting.changing import Blank, blanks, changed, standing_of
from unwritten.rules.parser import parse_model, parse_rule
from unwritten.rules.syntax import Status

DECISIONS = parse_model("unwritten 1\ndecide works(nurse, day, shift)").decisions
COVER = "for d in day if d > 4: {} <= count(works(_, d..d + 6, _)) <= {}"


def test_a_rules_limits_are_blanks_in_its_sentence_and_its_other_numbers_are_not():
    parts = blanks(parse_rule(COVER.format(2, 3)), DECISIONS)
    assert [part for part in parts if isinstance(part, Blank)] == [Blank("limit0", 2), Blank("limit1", 3)]
    assert not blanks(parse_rule('for n in nurse: not works(n, 3, "N")'), DECISIONS)


def test_a_form_changes_the_limit_and_the_standing():
    rule = changed(parse_rule(COVER.format(2, 3)), {"limit1": "4.5", "standing": "prefer"})
    assert rule == parse_rule("prefer 1: " + COVER.format(2, 4.5))
    assert changed(rule, {"standing": "prefer", "weight": "3"}).weight == 3
    assert changed(rule, {"standing": "must", "weight": "3"}) == parse_rule(COVER.format(2, 4.5))
    assert standing_of(changed(rule, {"standing": "off"})) == "off"


def test_a_hunch_stays_one_until_its_standing_is_chosen():
    (hunch,) = parse_model("unwritten 1\ndecide works(nurse, day, shift)\nhunch: " + COVER.format(2, 3)).rules
    assert changed(hunch, {"limit0": "1"}).status is Status.HUNCH
    assert changed(hunch, {"standing": "must"}).status is Status.ON


@pytest.mark.parametrize("text", ["", "many", "nan", "1e999"])
def test_a_limit_must_be_a_number(text):
    with pytest.raises(InputError, match="number"):
        changed(parse_rule(COVER.format(2, 3)), {"limit0": text})
