import numpy as np
import pytest

from unwritten.checking.verdict import verdicts
from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects
from unwritten.errors import InputError
from unwritten.ground.probe import Probe
from unwritten.ground.typecheck import typecheck
from unwritten.rules.parser import parse_rule


def table(**columns):
    attributes = {
        name: Column(Kind.TEXT if isinstance(values[0], str) else Kind.NUMBER, tuple(values))
        for name, values in columns.items()
    }
    rows = len(next(iter(columns.values())))
    return Objects(Kind.NUMBER, tuple(range(1, rows + 1)), attributes, listed=True)


SETS = {"t": table(a=[4, None, 4, 1], b=[2, None, None, 1.004]), "u": table(low=[2, 4, 4], word="xyz")}
EXAMPLE = Example("sheet", Instance((), SETS), np.zeros(0))


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("mean(x for x in filled(r.a, r.b))", [3, None, 4, 1.002]),
        ("count(x in filled(r.a, r.b, (r - 1).a))", [2, 1, 1, 3]),
        ("mean(x.a for x in t)", [3, 3, 3, 3]),
        ("first(x.word for x in u if x.low = r.a)", ["y", None, "y", None]),
        ("last(x.word for x in u if x.low <= r.a)", ["z", None, "z", None]),
        ("count(x in t if x.a > r.a)", [0, None, 0, 2]),
        ("count(x in t if x.a < r.a)", [1, None, 1, 0]),
    ],
)
def test_means_lookups_and_ranks_pass_over_empty_cells(term, values):
    rule = parse_rule(f"for r in t: {term} = {term}")
    typecheck([rule], [EXAMPLE.instance])
    assert (
        Probe(EXAMPLE, rule.scope).values(rule.body.operands[0], [{"r": r} for r in (1, 2, 3, 4)]) == values
    )


@pytest.mark.parametrize(("opening", "rows"), [("define", [1, 4]), ("define within 0.005", [1])])
def test_a_definition_holds_to_its_precision(opening, rows):
    rule = parse_rule(f"{opening}: for r in t: r.b = r.a")
    assert verdicts([rule], [EXAMPLE])[0].broken[rule] == [{"r": row} for row in rows]


def test_text_has_no_precision():
    with pytest.raises(InputError, match="a number is needed"):
        typecheck([parse_rule("define within 1: for r in u: r.word = r.word")], [EXAMPLE.instance])


def test_a_long_table_is_ranked_without_listing_its_pairs():
    long = Instance((), {"t": table(a=range(20_000), place=range(20_000, 0, -1))})
    rule = parse_rule("define: for r in t: r.place = 1 + count(x in t if x.a > r.a)")
    assert not verdicts([rule], [Example("sheet", long, np.zeros(0))])[0].broken
