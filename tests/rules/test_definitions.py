import pytest

from unwritten.errors import InputError
from unwritten.rules.english import english
from unwritten.rules.parser import parse_model, parse_rule
from unwritten.rules.printer import model_text, rule_text

SENTENCES = {
    "define within 0.005: for r in orders: r.total = r.unit_price * (1 - r.off)": (
        "In orders, total is unit price × (1 - off), to within 0.005."
    ),
    "define: for r in orders: r.price = first(x.price for x in goods if x.code = r.code)": (
        "In orders, price is the price in the first row of goods where code is this row's code."
    ),
    "define: for r in marks: r.mean = mean(x for x in filled(r.a, r.b))": (
        "In marks, mean is the average of a and b."
    ),
    "define: for r in marks: r.place = 1 + count(x in marks if x.a > r.a)": (
        "In marks, place is the rank of a, highest first."
    ),
    "define within 1e-09: for r in bank: r.left = (r - 1).left - r.out": (
        "In bank, left is the previous left - out."
    ),
    "for r in goods: count(x in goods if x.code = r.code) = 1": "In goods, no two rows have the same code.",
    "for r in orders: any(x in goods if x.code = r.item)": (
        "In orders, each item is listed under code in goods."
    ),
    "for r in orders: r.day >= (r - 1).day": "In orders, day never falls from one row to the next.",
}


@pytest.mark.parametrize("text", SENTENCES)
def test_a_rule_about_tables_needs_no_decide_line_and_reads_back(text):
    model = parse_model(f"unwritten 1\n{text}\n")
    assert rule_text(model.rules[0]) == text
    assert parse_model(model_text(model)) == model
    assert english(model.rules[0], ()) == SENTENCES[text]


def test_define_and_within_stay_free_as_names():
    for text in ("for within in define: within.define = 1", "define <= within"):
        assert rule_text(parse_rule(text)) == text


def test_a_definition_can_be_switched_off():
    assert not parse_model("unwritten 1\noff: define: for r in t: r.a = r.b").active


def test_a_definition_must_name_its_column_first():
    with pytest.raises(InputError, match="a definition has the form"):
        parse_rule("define: for r in t: r.a + r.b = r.c")


def test_rules_about_decisions_still_need_their_decide_line():
    with pytest.raises(InputError, match='no "decide" line'):
        parse_model("unwritten 1\nfor n in nurse: count(works(n, _)) <= n.most")
