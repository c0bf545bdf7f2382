"""The figures that the paper's appendix works out. docs/urpils.md explains those that differ."""

import math
from itertools import accumulate
from random import Random

import numpy as np
import pytest

from bench.problems.sudoku import Sudoku
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance, Kind, Objects
from unwritten.findings import Effort
from unwritten.learning.codes import universal
from unwritten.learning.urpils import learn
from unwritten.learning.urpils.candidates import count_candidates, simple_candidates
from unwritten.learning.urpils.constraints import Count, Pairwise, frames
from unwritten.learning.urpils.estimates import count_assignments
from unwritten.learning.urpils.model_code import model_bits
from unwritten.learning.urpils.search import Description, batches_of, starting_model
from unwritten.rules.parser import parse_rule
from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Decision, Dimension

C1, C2, C3 = Count((), (), 1, 1), Count((), (), 0, 1), Count((), (), 1, 2)


@pytest.fixture
def one_of_a_hundred():
    ten = Objects(Kind.TEXT, tuple("abcdefghij"))
    decision = Decision("f", (Dimension("one", "one"), Dimension("two", "two")))
    instance = Instance((decision,), {"one": ten, "two": ten})
    examples = Examples(tuple(Example(str(i), instance, row) for i, row in enumerate(np.eye(100) == 1)))
    return starting_model(batches_of(examples), None)


@pytest.fixture
def exact(one_of_a_hundred):
    """L(D, M) with the true number of valid assignments, which is what the counterexamples use."""

    def bits(*counts):
        valid = count_assignments(100, max(c.low for c in counts), min(c.high for c in counts))
        return model_bits(counts, one_of_a_hundred.batches[0].vocabulary) + 100 * (valid + universal(1))

    return bits


@pytest.mark.parametrize(("count", "low", "high"), [(C1, 2, 2), (C2, 1, 2), (C3, 2, 3)])
def test_a_count_costs_what_the_appendix_says(one_of_a_hundred, count, low, high):
    expected = math.log2(3 * 8 * 7) + universal(low) + 2 + universal(high)
    assert model_bits([count], one_of_a_hundred.batches[0].vocabulary) == pytest.approx(
        universal(2) + expected
    )


def test_the_score_is_not_monotone(one_of_a_hundred, exact):
    assert int(one_of_a_hundred.bits) == 10153
    assert int(one_of_a_hundred.plus(C1).bits) == int(exact(C1)) == 833
    assert int(exact(C1, C2)) == 847


def test_the_score_is_not_submodular(exact):
    assert exact(C1, C3) + exact(C2, C3) == pytest.approx(1698, abs=1.3)
    assert exact(C1, C2, C3) + exact(C3) == pytest.approx(2265, abs=0.5)
    apart, together = exact(C1, C2) + exact(C1, C3), exact(C1, C2, C3) + exact(C1)
    assert (apart, together) == pytest.approx((1697.1, 1696.6), abs=1)
    assert apart - together == pytest.approx(1697.1 - 1696.6, abs=0.05)


def test_the_estimate_for_two_counts_differs_from_the_counterexample(one_of_a_hundred):
    assert round(one_of_a_hundred.plus(C1).plus(C2).bits) == 751


@pytest.fixture
def sudokus(examples_of):
    problem, rng = Sudoku(2, 2, hidden=True), Random(0)
    return examples_of([(problem, problem.sample(rng)) for _ in range(40)])


def test_the_sudoku_trace_starts_from_the_papers_score_plus_the_error_counts(sudokus):
    assert round(starting_model(batches_of(sudokus), None).bits - 40 * universal(1)) == 2562


def test_the_sudoku_trace_has_the_papers_numbers_of_candidates(sudokus):
    (batch,) = batches_of(sudokus)
    # The paper's values are names. Here they are numbers, which is one more relation to compare.
    simple = [c for c in simple_candidates(batch.vocabulary) if "'v'" not in repr(c.filter)]
    assert len(simple) == 46
    assert len(list(count_candidates([batch], batch.vocabulary))) == 2


def test_the_sudoku_trace_has_the_documented_scores(sudokus):
    model = starting_model(batches_of(sudokus), None)
    vocabulary = model.batches[0].vocabulary
    _, same_value, same_cell = frames(vocabulary)
    filters = [
        ["c.row = c2.row"],
        ["c.col = c2.col"],
        ["ceil(c.row / 2) = ceil(c2.row / 2)", "ceil(c.col / 2) = ceil(c2.col / 2)"],
    ]
    steps = [
        Pairwise(same_cell, (), requires=False),
        *(Pairwise(same_value, tuple(parse_rule(a).body for a in f), requires=False) for f in filters),
        *count_candidates(model.batches, vocabulary),
    ]
    scores = [round(step.bits) for step in accumulate(steps, Description.plus, initial=model)]
    assert scores == [2622, 1582, 1247, 1055, 1108, 1083, 1081]


def test_forty_sudokus_give_the_traces_rules_but_for_the_blocks(sudokus):
    apart = "for c in cell, v in value, c2 in cell if c != c2 and {}: assigned(c, v) -> not assigned(c2, v)"
    assert {rule_text(finding.rule) for finding in learn(sudokus, None, Effort()).found} == {
        "for c in cell, v in value, v2 in value if v != v2: assigned(c, v) -> not assigned(c, v2)",
        apart.format("c.row = c2.row"),
        apart.format("c.col = c2.col"),
        "for c in cell: count(assigned(c, _)) = 1",
        "for v in value: count(assigned(_, v)) = 4",
    }
