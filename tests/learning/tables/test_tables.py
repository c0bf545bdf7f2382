"""The table learners on hidden formulas and polytopes, and the other commands on what they write."""

from itertools import product

import numpy as np
import pytest

import unwritten
from bench.problems import hidden_tables


def rows_of(columns):
    return [
        dict(zip(columns, cells, strict=True))
        for cells in zip(*(c.tolist() for c in columns.values()), strict=True)
    ]


def learn(rows, **options):
    return unwritten.learn(rows, layout="table", **options)


def verdicts(rules, rows):
    return [checked.valid for checked in unwritten.check(rules, rows)]


def accuracy(rules, hidden, random):
    valid, invalid = (
        np.mean(verdicts(rules, rows_of(draw(random, 400)))) for draw in (hidden.valid, hidden.invalid)
    )
    return (valid + 1 - invalid) / 2


def truth_table(formula, names="abcde"):
    return [
        dict(zip(names, row, strict=True)) | {"valid": bool(formula(*row))}
        for row in product((False, True), repeat=5)
    ]


@pytest.mark.parametrize("method", ["k-cnf", "version-space", "sat", "local-search", "auto"])
def test_a_hidden_cnf_is_found(method):
    random = np.random.default_rng(1)
    hidden = hidden_tables.cnf(random)
    rules = learn(rows_of(hidden.labelled(random, 1000, 0)), method=method)
    assert accuracy(rules, hidden, random) >= 0.99
    assert method != "sat" or len(rules) <= 7


def test_wrong_labels_are_outvoted_and_named():
    random = np.random.default_rng(2)
    hidden = hidden_tables.cnf(random)
    rules = learn(rows_of(hidden.labelled(random, 1000, 0.05)))
    assert accuracy(rules, hidden, random) >= 0.98
    assert any(note.startswith("Suspect") for note in rules.notes)
    assert any(note.startswith("auto picked clauses") for note in rules.notes)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("method", ["k-cnf", "sat"])
def test_a_whole_truth_table_is_fitted_exactly(method, seed):
    random = np.random.default_rng(seed)
    clauses = [(random.choice(5, 3, replace=False), random.random(3) < 0.5) for _ in range(4)]
    rows = truth_table(lambda *row: all((np.array(row)[at] == signs).any() for at, signs in clauses))
    rules = learn(rows, method=method)
    assert verdicts(rules, rows) == [row["valid"] for row in rows]
    assert method != "sat" or len(rules) <= 4


def test_find_s_keeps_the_literals_of_every_valid_row():
    rules = learn(truth_table(lambda a, b, c, d, e: a and not d), method="find-s")
    assert {rule.text for rule in rules} == {"a", "not d"}


def test_the_smallest_dnf_is_one_rule():
    rows = truth_table(lambda a, b, c, d, e: (a and b) or (c and not d and e))
    rules = learn(rows, method="sat", dnf=True)
    assert len(rules) == 1
    assert verdicts(rules, rows) == [row["valid"] for row in rows]


def test_an_empty_version_space_names_the_rows_that_contradict_each_other():
    rows = truth_table(lambda a, b, *_: a or b)
    notes = learn([*rows, rows[-1] | {"valid": False}], method="version-space").notes
    assert "Row 33 is invalid, but row 32 is the same and valid." in notes


def test_an_empty_cell_is_unknown_and_breaks_nothing():
    rules = learn(truth_table(lambda a, b, *_: a or b), method="sat")
    rest = {"c": True, "d": True, "e": True}
    assert verdicts(rules, [{"a": False, "b": None} | rest, {"a": False, "b": False} | rest]) == [True, False]


def test_a_method_that_needs_invalid_rows_says_so():
    with pytest.raises(unwritten.InputError, match="needs invalid rows"):
        learn([row for row in truth_table(lambda a, *_: a) if row["valid"]], method="incalp")


def test_unrelated_columns_give_no_rules():
    assert len(learn(rows_of(hidden_tables.unrelated(np.random.default_rng(0), 500)))) == 0


def test_valid_rows_alone_give_a_configurators_rules():
    random, hidden = np.random.default_rng(0), hidden_tables.configurator()
    rules = learn(rows_of(hidden.valid(random, 5000)))
    assert accuracy(rules, hidden, random) >= 0.99


@pytest.fixture(scope="module")
def mixes():
    """Two amounts on very different scales, under one budget."""
    random = np.random.default_rng(0)
    litres, grams = random.uniform(0, 10, 300).round(2), random.uniform(0, 10_000, 300).round(1)
    return rows_of({"litres": litres, "grams": grams, "valid": 2000 * litres + grams <= 14_000})


@pytest.mark.parametrize("method", ["incalp", "auto"])
def test_one_inequality_is_found_across_scales(mixes, method):
    rules = learn(mixes, method=method)
    assert len(rules) == 1
    assert verdicts(rules, mixes) == [row["valid"] for row in mixes]


def test_valid_rows_alone_are_enclosed():
    random = np.random.default_rng(0)
    hidden = hidden_tables.polytope(random)
    rules = learn(rows_of(hidden.valid(random, 1500)))
    assert accuracy(rules, hidden, random) >= 0.95
    assert len(rules) <= 14


def test_the_other_commands_work_on_real_columns(mixes, tmp_path):
    rules = learn(mixes)
    unwritten.solve(rules, mixes, n=3).save(tmp_path / "new.csv")
    assert verdicts(rules, tmp_path / "new.csv") == [True] * 3
    unwritten.repair(rules, [{"litres": 9.5, "grams": 9000.5}]).save(tmp_path / "mended.csv")
    assert verdicts(rules, tmp_path / "mended.csv") == [True]
    assert "litres" in unwritten.export(rules, mixes, to="lp").text
    assert "litres" in unwritten.report(rules, mixes).html
