import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference import random_rule, tiny_instance
from unwritten.api.rules import Rules
from unwritten.errors import InputError
from unwritten.rules import syntax as s
from unwritten.rules.parser import parse_model, parse_rule
from unwritten.rules.printer import KEYWORDS, model_text, rule_id, rule_text

HEAD = "unwritten 1\ndecide x(who, day)\n"
WORDS = [*sorted(KEYWORDS), "count", "any", "hunch", "off", "per", "unit", "sum", "define", "within"]
WORDS += ["away", "read", "ignore", "time", "date", "peak", "interval", "gapless", "distance", "distinct"]
NAMES = st.sampled_from([*WORDS, "夜勤", "पाली", "a b", 'a"b', "a`b", "#", "\\"]) | st.text(
    min_size=1, max_size=6
)


def some_rule(seed):
    return random_rule(seed, tiny_instance(seed), list(s.Force)[seed // 8 % 4])


def test_a_printed_rule_is_read_back_unchanged():
    for rule in map(some_rule, range(200)):
        assert parse_rule(rule_text(rule)) == rule


@settings(derandomize=True, max_examples=80, deadline=None)
@given(NAMES, NAMES, NAMES)
def test_any_name_survives_printing(a, b, text):
    call = s.Call(a, (s.Name(b), s.Text(text)))
    each = s.Scope((s.Each(b, s.Name(a)),))
    rules = (
        s.Rule(each, s.Or((call, s.Attribute(s.Name(b), a)))),
        s.Rule(s.Scope(), s.Compare((s.Name(a), s.Number(1)), ("<=",)), status=s.Status.HUNCH),
        s.Rule(s.Scope((s.Each(a, s.Name(b)),)), s.Name(b), s.Force.PREFER, 2),
    )
    decisions = (s.Decision(a, (s.Dimension(b, a),), s.Sort.CATEGORY, categories=(text,)),)
    model = s.Model(decisions, rules, (s.Known(a, (s.Text(text),)),), away=(a, text), reading=((b, text),))
    assert parse_model(model_text(model)) == model


def test_comments_survive_and_leave_the_id_alone():
    text = f'{HEAD}\n# Above.\n#   Indented.\nfor p in who:  # beside\n    x(p, "#1")\n\n# The end.\n'
    model = parse_model(model_text(parse_model(text)))
    assert (model.rules[0].comment, model.footer) == ("Above.\n  Indented.\nbeside", "The end.")
    assert rule_id(model.rules[0]) == rule_id(parse_rule('for p in who: x(p,"#1")'))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(NAMES, max_size=40), st.integers(0, 3))
def test_evidence_survives_the_file_until_the_rule_is_edited(examples, exceptions):
    model = parse_model(f"{HEAD}# Mine.\nfor p in who: count(x(p, _)) <= 4\n")
    text = str(Rules(model, {model.rules[0]: (76.24, tuple(examples), exceptions)}))
    [rule] = Rules.parse(text.replace("\nfor", "\n# Added later.\nfor"))
    assert (rule.bits, rule.broken_in, rule.exceptions) == (76.2, tuple(examples), exceptions)
    edited = Rules.parse(text.replace("<= 4", "<= 5"))
    assert [rule.bits for rule in edited] == [None]
    assert str(edited).endswith("\n\n# Mine.\nfor p in who: count(x(p, _)) <= 5\n")


def test_a_file_counts_the_examples_that_are_too_many_to_name():
    model = parse_model(f"{HEAD}x(1, 1)")
    text = str(Rules(model, {model.rules[0]: (9.0, tuple(map(str, range(1000))))}))
    assert len(text) < 500
    assert [rule.broken for rule in Rules.parse(str(Rules.parse(text)))] == [1000]


def test_mangled_text_is_read_or_refused_with_its_line_and_column():
    pieces = [
        *'()[]{}"`\\:,.#-_=<\0é²',
        "",
        "..",
        " for ",
        " if ",
        " in ",
        "1e999",
        "\n ",
        "count(",
        "prefer 1:",
    ]
    refusals = []
    for seed in range(150):
        draw, text = random.Random(seed), rule_text(some_rule(seed))
        for _ in range(4):
            at = draw.randrange(len(text))
            try:
                parse_model(HEAD + text[:at] + draw.choice(pieces) + text[at + draw.randrange(3) :])
            except InputError as error:
                refusals.append(error)
    assert len(refusals) > 300
    assert [error for error in refusals if not (error.line >= 3 and error.column)] == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x(1)", 'line 1: a rules file starts with "unwritten 1"'),
        ("unwritten 2", "Upgrade unwritten"),
        (HEAD + "for p in who x(p, 1)", 'line 3, column 14: unexpected "x". Is ":" missing?'),
        (HEAD + "count(x(_, 1) <= 2", 'Is ")" missing?'),
        (HEAD + "x('ann', 1)", "Text goes in straight double quotes"),
        (HEAD + 'x("ann, 1)', "this quote is never closed"),
        (HEAD + "for p in who, p.senior: x(p, 1)", 'A condition goes after "if"'),
        (HEAD + "summ(1 for p in who) > 1", 'Did you mean "sum"?'),
        (HEAD + "decide x(day)", '"x" is declared twice'),
        (HEAD + "decide n: integer in 5..1", "lowest first"),
    ],
)
def test_a_typical_mistake_is_explained(text, message):
    with pytest.raises(InputError) as refusal:
        parse_model(text)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "text", ["(" * 5000 + "a" + ")" * 5000, "not " * 5000 + "a", "a" + " + a" * 5000], ids=len
)
def test_deep_nesting_is_refused(text):
    with pytest.raises(InputError, match=r"line 3.*nested more than 100 levels"):
        parse_model(HEAD + text)
