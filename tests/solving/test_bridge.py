"""Each gate and each kind of constraint, by counting models."""

import itertools

import numpy as np
import pytest

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.rules.parser import parse_model, parse_rule
from unwritten.solving.implication import Found, Impossible, Unknown, counterexample
from unwritten.solving.limit import Limit
from unwritten.solving.problem import Problem
from unwritten.solving.variety import varied

SMALL = """unwritten 1
decide x: integer in -2..2
decide y: integer in 0..2
decide a: boolean
decide kind: category in {"p", "q"}
"""
EVERYTHING = np.array(list(itertools.product(range(-2, 3), range(3), range(2), range(2))), float)
BOOLEANS = "unwritten 1\n" + "".join(f"decide {name}: boolean\n" for name in "abcd")
REALS = "unwritten 1\ndecide x: real\ndecide y: real in 0..10\n"


def problem_of(text):
    model = parse_model(text)
    return Problem(Instance(model.decisions), model.rules)


def amounts_at(problem, values):
    return amounts(problem.rules, [Example("", problem.instance, row) for row in values])


@pytest.mark.parametrize(
    "rule",
    [
        "x * y = 2",
        "x * x * y >= 4 <-> a",
        "abs(x) = max(y, 1) and not a",
        "min(x, y / 2) > 0.25",
        "x div 2 = -1 and (x + y) mod 3 = 1",
        "round(x / 2) + ceil(y / 3) = 2",
        "floor(0.7 * x + 0.1) = y - 2 and a",
        "0.1 * x + 0.2 * y = 0.3",
        "x / 3 + y / 7 >= 19 / 21",
        'kind = "p" -> x + 3 * a = 5',
        "(if a then x else y) = -2 or x != x",
        "a * (not a) + (x > 1) * (y < 1) = 1",
        "x + y > 4",
    ],
)
def test_the_solutions_are_those_that_check_accepts(rule):
    problem = problem_of(SMALL + rule)
    *found, end = varied(problem, Limit(), 1000)
    valid = EVERYTHING[amounts_at(problem, EVERYTHING)[0] == 0]
    assert isinstance(end, Impossible)
    assert sorted(tuple(one.values) for one in found) == sorted(map(tuple, valid))


@pytest.mark.parametrize(
    "preferences",
    [
        "prefer 3: x > 1 and y = 0\nprefer 1.5: x < 0",
        "prefer 2 per unit: x = y + 1.5\nminimise 0.3: y + 7",
        "prefer -1 per unit: -1 <= x + y <= 1\nprefer -2: a",
        "maximise 0.123456789: x * y - abs(x) / 3",
    ],
)
def test_every_kind_of_preference_is_minimised(preferences):
    problem = problem_of(SMALL + preferences)
    weights = np.array([rule.weight for rule in problem.rules])
    found = problem.solve(Limit())
    assert found.optimal
    assert weights @ amounts_at(problem, [found.values]) == pytest.approx(
        min(weights @ amounts_at(problem, EVERYTHING))
    )


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        ("a or not b or c", "bool_or"),
        ("a + b + c <= 1", "at_most_one"),
        ("a + b + c >= 2", "at_most_one"),
        ("8 * a + 8 * b + 8 * c = 8", "exactly_one"),
        ("a + b + c + d = 2", "linear"),
    ],
)
def test_a_count_is_posted_in_its_strongest_form(rule, kind):
    problem = problem_of(BOOLEANS + rule)
    (constraint,) = problem.formula.proto.constraints
    assert getattr(constraint, f"has_{kind}")()


def test_rules_share_their_equal_gates():
    one = problem_of(SMALL + "x + y >= 2 <-> a")
    two = problem_of(SMALL + 'x + y >= 2 <-> a\n-2 * x - 2 * y > -4 <-> kind = "p"')
    assert len(two.formula.lows) == len(one.formula.lows)


@pytest.mark.parametrize(
    "rules",
    [
        "3 * x = 1",
        "x + y = 1\nx = 2 * y",
        "0.123456789 * x + y = 7.7\ny > 9",
        "x * y >= 30\nx < 4",
        "x > 12345",
    ],
)
def test_reals_pass_the_check_exactly(rules):
    problem = problem_of(REALS + rules)
    found = [one.values for one in varied(problem, Limit(), 2) if isinstance(one, Found)]
    assert len(found) == (1 if "2 * y" in rules else 2)
    assert not amounts_at(problem, found).any()


def test_solving_leaves_the_problem_as_it_was():
    problem = problem_of(SMALL + "x + y <= 2")
    highest_x = problem.weighted(np.array([-1, 0, 0, 0]))
    assert problem.solve(Limit(), costs=[highest_x], pins=[(1, 2)]).values[0] == 0
    assert problem.solve(Limit(), costs=[highest_x]).values[0] == 2


def test_numbers_too_large_for_the_solver_are_refused():
    with pytest.raises(InputError, match="narrower range"):
        problem_of("unwritten 1\ndecide x: integer in 1..10000000000\nx * x * x = 8")


@pytest.mark.parametrize(
    ("given", "rule", "work", "outcome"),
    [
        ("x <= 2\ny <= 3", "x + y <= 5", 5, Impossible),
        ("x <= 2\ny <= 3", "x + y < 5", 5, Found),
        ("3 * x + y = 1\ny >= 1", "x <= 0", 5, Impossible),
        ("3 * x = 1", "x > 1", 5, Found),
        ("x = 1", "y <= 10", 5, Found),  # a declared range is not a rule
        ("x <= 2", "x <= 3", 0, Unknown),
    ],
)
def test_a_counterexample_is_found_ruled_out_or_left_open(given, rule, work, outcome):
    model = parse_model(REALS + given)
    assert (
        type(counterexample(model.rules, parse_rule(rule), Instance(model.decisions), work=work)) is outcome
    )


def test_the_greatest_of_many_terms_takes_few_layers_of_gates():
    model = parse_model("unwritten 1\ndecide x: integer in 0..60\nminimise 1: max(abs(x - k) for k in 1..51)")
    problem = Problem(Instance(model.decisions), model.rules)
    assert len(problem.rows[model.rules[0]].gates) < 10
    assert problem.solve(Limit()).values.tolist() == [26]
