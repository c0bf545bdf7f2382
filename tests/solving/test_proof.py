"""A status holds for every value that `check` accepts, and not just for those that CP-SAT can see."""

import numpy as np
import pytest

import unwritten
from unwritten.data.instance import Instance
from unwritten.ground.grounder import ground
from unwritten.ground.stack import Stack
from unwritten.rules.parser import parse_model
from unwritten.solving.bounds import implied

CHAIN = "p >= 1\nq >= 900 * p\nr >= 900 * q\ns >= 900 * r\n"


def rules_of(sort, text):
    return unwritten.Rules.parse("unwritten 1\n" + "".join(f"decide {v}: {sort}\n" for v in "pqrs") + text)


def row(*values):
    return [dict(zip("pqrs", values, strict=True))]


def solved(sort, text, **options):
    rules = rules_of(sort, text)
    result = unwritten.solve(rules, row(0, 0, 0, 0), layout="table", **options)
    for solution in result.solutions:
        assert unwritten.check(rules, [dict(solution.decisions)], layout="table")[0].valid
    return result


@pytest.mark.parametrize(
    ("sort", "text"),
    [
        ("integer", "p >= 700000\nq >= 2\nr >= 1\np * q * r <= 3000000"),
        ("integer", CHAIN),
        ("integer", CHAIN.replace(">=", "<=").replace("<= 1", "<= -1")),
        ("real in 0..1", "p >= 1\np > 0.5 -> 7 * q = 1"),
        ("real in 0..1000000000000", "0.2 <= p <= 0.7\np < 0.3 or q > 1"),
    ],
)
def test_a_solution_outside_the_solvers_grid_is_found(sort, text):
    assert solved(sort, text).solutions


@pytest.mark.parametrize(
    ("sort", "text"),
    [
        ("integer", "p < q\nq < r\nr < p"),
        ("integer", "2 * p + 4 * q = 7"),
        ("integer", "p >= 5\np <= 3"),
        ("real", "p + q <= 1\np >= 0.6\nq >= 0.6"),
        ("integer in 0..9", "p + q >= 19"),
    ],
)
def test_what_is_impossible_for_all_numbers_is_still_said_to_be(sort, text):
    result = solved(sort, text)
    assert result.status == "impossible"
    assert result.conflict.rules


def test_what_cannot_be_settled_is_unknown():
    assert solved("integer", "p * p = 2 * q * q\nq >= 1", time_limit=1).status == "unknown"


@pytest.mark.parametrize(
    ("sort", "text", "status"),
    [
        ("integer", "minimise 1: p\np <= 3", "feasible"),  # there is no least
        ("integer", "p >= 0\nq >= 0\np + q >= 3\nminimise 1: 2 * p + 3 * q", "optimal"),
        ("integer", "prefer 1: p >= 4\nprefer 2: p <= q - 1", "optimal"),
        ("integer", "".join(f"prefer 1: {line}\n" for line in CHAIN.splitlines()), "feasible"),
        ("real in 0..10", "3 * p >= 1\nminimise 1: p", "optimal"),
        ("real in 0..1000000000000", "3 * p >= 1\nminimise 1: p", "feasible"),
        (
            "integer in 0..4000000000",
            "p >= 3000000000\nq <= 1\nminimise 7000000: p\nmaximise 0.0001: q",
            "feasible",
        ),
    ],
)
def test_optimal_means_that_nothing_costs_less(sort, text, status):
    assert solved(sort, text).status == status


def test_a_count_of_solutions_is_claimed_only_where_all_were_seen():
    rest = "\nq = 0\nr = 0\ns = 0"
    assert "only 2 solutions" in solved("integer", "1 <= p <= 2" + rest, n=3).notes[-1]
    assert "only" not in solved("real in 0..1000000000000", "1 <= p <= 2" + rest, n=3).notes[-1]


def test_a_repair_is_the_smallest_only_if_no_far_value_does_better():
    rules = rules_of("integer", "q >= 900 * p\nr >= 900 * q\ns >= 900 * r\np != 0 or s = 77")
    (repair,) = unwritten.repair(rules, row(0, 0, 0, 0), layout="table").solutions
    assert (repair.changed, repair.minimal) == (1, True)
    (repair,) = unwritten.repair(rules_of("integer", CHAIN), row(0, 0, 0, 0), layout="table").solutions
    assert dict(repair.decisions)["s"] >= 900**3


@pytest.mark.parametrize(
    ("other", "status"), [(CHAIN + "s <= 5", "different"), (CHAIN + "s >= 900", "equivalent")]
)
def test_compare_looks_beyond_the_solvers_range(other, status):
    first, second = rules_of("integer", CHAIN), rules_of("integer", other)
    assert unwritten.compare(first, second, row(0, 0, 0, 0), layout="table").status == status


def test_bounds_follow_through_rows_and_from_a_cost():
    text = "p >= 2\nq >= p + 3\nr = 2 * q\nminimise 1: max(q, s)"
    model = parse_model(str(rules_of("integer", text)))
    *hard, cost = (ground(rule, Stack([Instance(model.decisions)])) for rule in model.rules)
    low, high = implied(np.full(4, -np.inf), np.full(4, np.inf), hard, [(2, cost)], 20)
    assert (low.round().tolist(), high.round().tolist()) == ([2, 5, 10, -np.inf], [7, 10, 20, 10])
