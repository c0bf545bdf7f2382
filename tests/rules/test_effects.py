import pytest

from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.ground.typecheck import typecheck
from unwritten.rules.english import english
from unwritten.rules.english.actions import action_english
from unwritten.rules.parser import parse_model, parse_rule
from unwritten.rules.printer import model_text, rule_id

MODEL = """unwritten 1
decide load(crate, truck)

effect: for load(c, t): in_hold(c, t)

hunch: effect: for load(c, t), o in crate if on(o, c): not clear(o)

effect: for load(c, t): cargo(t).value = cargo(t).value + 2 * (weight(c).value - 1)
"""


def test_effects_print_as_they_were_written():
    assert model_text(parse_model(MODEL)) == MODEL


def test_an_effect_is_not_the_precondition_with_the_same_words():
    effect, precondition = parse_rule("effect: for go(a): here(a)"), parse_rule("for go(a): here(a)")
    assert effect != precondition
    assert rule_id(effect) != rule_id(precondition)


def test_effect_is_still_free_as_a_name():
    assert not parse_rule("for effect in drug, e in effect: effect(e) -> effect.strong").effect


@pytest.mark.parametrize(
    "text", ["for a in crate: clear(a)", "for go(a): p(a) or q(a)", "for go(a): f(a).value < 1"]
)
def test_an_effect_must_add_delete_or_set(text):
    with pytest.raises(InputError, match="an effect is"):
        parse_rule(f"effect: {text}")


def test_solutions_cannot_be_checked_against_an_effect():
    model = parse_model(MODEL)
    with pytest.raises(InputError, match=r"line 4.*next state of a trace"):
        typecheck(model.active, [Instance(model.decisions)])


def test_effects_and_preconditions_have_english():
    model = parse_model(MODEL)
    assert [english(rule, model.decisions) for rule in model.active] == [
        'After load(c, t), "in hold" holds for crate c and truck t.',
        "After load(c, t), the cargo of truck t is higher by 2 times (the weight of crate c minus 1).",
    ]
    need = parse_rule("for load(c, t): not on(c, t)")
    assert action_english(need, model.decisions) == "Before load(c, t), crate c must not be on truck t."
