from itertools import groupby

import numpy as np
import pytest

from unwritten.reporting.chart import chart
from unwritten.reporting.margins import Spread, run_margin, spreads
from unwritten.reporting.wording import closeness
from unwritten.rules.parser import parse_rule


@pytest.fixture
def roster(example_of):
    true = [(p, d) for p, days in {"A": [1], "B": [1, 2, 3], "C": [2, 3, 5]}.items() for d in days]
    return example_of("x(p, d)", true, {"p": {"most": [4, 3, 5]}}, p="ABC", d=range(1, 7))


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("count(x(a, _)) <= 3", ["The maximum of 3 is reached in 2 of 3 cases."]),
        ("4 > count(x(a, _))", ["The maximum of 3 is reached in 2 of 3 cases."]),
        ("count(x(a, _)) <= 5", ["The maximum of 5 is never met exactly: the closest case is 2 below it."]),
        ("count(x(a, _)) = 3", ["Met exactly in 2 of 3 cases."]),
        ("count(x(a, _)) <= a.most", ["The maximum is reached in 1 of 3 cases."]),
        ("count(x(a, _)) <= 0", ["The limit is broken in all 3 cases."]),
        (
            "1 <= count(x(a, _)) <= 3",
            ["The minimum of 1 is reached in 1 of 3 cases. The maximum of 3 is reached in 2 of 3 cases."],
        ),
        (
            "1 <= count(x(a, _)) <= a.most",
            ["The minimum is reached in 1 of 3 cases.", "The maximum is reached in 1 of 3 cases."],
        ),
        ("count(x(a, _)) != 2", []),
        ("x(a, 1) <= count(x(a, _)) <= 3", []),
        ("x(a, 1) -> count(x(a, _)) <= 3", []),
    ],
)
def test_closeness_to_each_bound_is_counted_over_the_cases(roster, body, said):
    assert [closeness(spread) for spread in spreads(parse_rule(f"for a in p: {body}"), [roster])] == said


def test_a_bound_without_cases_has_no_figures(roster):
    assert spreads(parse_rule("for b in d if b > 9: count(x(_, b)) <= 1"), [roster]) == []


def test_a_scope_that_depends_on_decisions_gives_no_figures_rather_than_wrong_ones(roster):
    assert spreads(parse_rule("for x(a, 1): count(x(a, _)) <= 3"), [roster]) == []


@pytest.mark.parametrize("limit", range(1, 7))
def test_runs_near_their_limit_are_counted_as_by_hand(example_of, limit):
    worked = np.random.default_rng(limit).random((6, 20)) < 0.6
    worked[:, [0, -1]] = False
    example = example_of("x(p, d)", np.argwhere(worked).tolist(), p=range(6), d=range(20))
    lengths = [len(list(run)) for row in worked for on, run in groupby(row) if on]
    for fold, sign, direction in [("longest_run", "<=", -1), ("shortest_run", ">=", 1)]:
        margin = run_margin(parse_rule(f"for a in p: {fold}(x(a, b) for b in d) {sign} {limit}"), [example])
        near = [lengths.count(limit + direction * gap) for gap in range(4)]
        assert (margin.gap, margin.count) == next(((g, n) for g, n in enumerate(near) if n), (4, 0))


def test_a_chart_of_many_values_keeps_those_past_the_bound_beyond_it():
    values = np.array([*np.linspace(0, 100, 500), 100.01])
    drawn = chart(Spread(values, np.ones(501, int), -np.inf, 100, relative=False))
    assert len(drawn.bars) <= 23
    assert [bar.outside for bar in drawn.bars] == [bar.x > drawn.allowed[1] for bar in drawn.bars]
    assert drawn.bars[-1].outside
