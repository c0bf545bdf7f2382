import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unwritten.errors import InputError
from unwritten.planning.forms import Form, parse_forms

WORDS = st.from_regex(r"[?:]?[a-z][a-z0-9_-]{0,4}|-|=|[0-9]\.[0-9]", fullmatch=True)
TREES = st.lists(st.recursive(WORDS, lambda inner: st.lists(inner, max_size=4), max_leaves=15), max_size=4)
GAPS = [" ", "\t", "\n", "\r\n", "\r", "  ; a (comment\n", ";)\r\n"]


def written(tree, rng):
    if isinstance(tree, str):
        return rng.choice([tree, tree.upper()])
    text = "("
    for item in tree:
        part = written(item, rng)
        may_touch = text[-1] in "()" or part[0] in "(?"
        text += rng.choice(GAPS + [""] * 5 * may_touch) + part
    return text + rng.choice([*GAPS, ""]) + ")"


def plain(item):
    return [plain(part) for part in item.items] if isinstance(item, Form) else item


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TREES, st.randoms(use_true_random=False))
def test_case_spacing_line_ends_and_comments_change_nothing(tree, rng):
    assert [plain(form) for form in parse_forms(written(tree, rng))] == [tree]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("(); \r\n?aß-İ", max_size=20))
def test_any_text_is_read_or_refused_with_its_place(text):
    try:
        starts = [text[form.offset] for form in parse_forms(text)]
    except InputError as error:
        starts, culprit = [], text.splitlines()[error.line - 1][error.column - 1]
    else:
        culprit = "("
    assert set(starts) <= {"("}
    assert not culprit.isspace()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a\r\n  (b (c)", 'line 2, column 3: this "\\(" is never closed'),
        ("(a)\n )", "line 2, column 2: .* closes nothing"),
        ("# note\n(a)", "line 1, column 1: .*outside all brackets"),
        ("(" * 100_000, "line 1, column 65: .*nested more than 64"),
    ],
    ids=["unclosed", "unopened", "outside", "deep"],
)
def test_malformed_text_gets_its_line_and_column(text, message):
    with pytest.raises(InputError, match=message):
        parse_forms(text, "d.pddl")
