import numpy as np
import pandas as pd
import pytest

from unwritten.errors import InputError
from unwritten.io.options import DataOptions
from unwritten.io.read import read_examples
from unwritten.rules.syntax import Decision, Model, Sort

TABLE = DataOptions(layout="table")
PARTS = """
    ID;Wi-Fi;Cores;Price (€);CPU;Notes;Valid;score
    a7;yes;4;1.250,5;Intel;sold twice;1;2,5
    a9;No;;99,9;none;;no;
"""


def test_each_column_is_a_variable_of_its_sort(write):
    examples = read_examples(write("parts.csv", PARTS), TABLE)
    assert examples.decisions == (
        Decision("wi_fi"),
        Decision("cores", (), Sort.INTEGER, (4, 4)),
        Decision("price", (), Sort.REAL, (99.9, 1250.5)),
        Decision("cpu", (), Sort.CATEGORY, categories=("Intel", "none")),
    )
    np.testing.assert_array_equal([e.values for e in examples], [[1, 4, 1250.5, 0], [0, np.nan, 99.9, 1]])
    assert [(e.id, e.valid, e.score) for e in examples] == [("a7", True, 2.5), ("a9", False, None)]
    assert examples.titles["price"] == "Price (€)"
    assert [note.split(";")[0] for note in examples.notes] == ['"ID" is an id', '"Notes" is free text']


def test_the_rules_variables_are_used_with_new_categories_after_theirs(write):
    rules = Model(
        (Decision("cpu", (), Sort.CATEGORY, categories=("AMD", "intel")), Decision("cores", (), Sort.REAL))
    )
    examples = read_examples(write("parts.csv", PARTS), model=rules)
    assert examples.decisions[0].categories == ("AMD", "intel", "none")
    assert examples.items[0].values.tolist() == [1, 4]


def test_a_counter_and_unique_names_are_set_aside_unless_asked_for():
    frame = pd.DataFrame({"n": range(1, 21), "tag": [f"t{i}" for i in range(20)], "x": np.arange(20) / 8})
    assert [d.name for d in read_examples(frame, TABLE).decisions] == ["x"]
    assert [d.name for d in read_examples(frame, DataOptions("table", ("n", "x"))).decisions] == ["n", "x"]


def test_a_row_of_totals_is_no_example(write):
    assert len(read_examples(write("t.csv", "name,x\na,1\nb,2\nTotal,3\n"), TABLE)) == 2


def test_a_row_of_unknowns_but_for_its_label_is_kept(write):
    assert [e.valid for e in read_examples(write("t.csv", "x,y,valid\n1,2,1\n,,0\n"), TABLE)] == [True, False]


@pytest.mark.parametrize(
    ("text", "decision", "message"),
    [
        ("x,valid\n1,maybe\n", None, 'line 2: valid "maybe" must be true or false'),
        ("x,y\n1,1\n2,1\n3,1\n4x,1\n", None, 'line 5: x "4x" is not a number'),
        ("1,2\n3,4\n", None, "looks like data"),
        ("x\n2\n", Decision("x"), "must be true or false"),
        ("x\n2.5\n", Decision("x", (), Sort.INTEGER), "not whole"),
        ("cores\n2\n", Decision("core"), 'no column "core". Did you mean "cores"'),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(write, text, decision, message):
    with pytest.raises(InputError, match=message):
        read_examples(write("t.csv", text), TABLE, decision and Model((decision,)))
