import time
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from bench.problems.bits import Bits
from bench.problems.colouring import Colouring
from bench.problems.dataset import near_misses
from bench.problems.problem import names
from bench.problems.queens import Queens
from bench.problems.round_robin import DoubleRoundRobin
from bench.problems.sudoku import Sudoku
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance, Kind, Objects
from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.ground.grounder import ground
from unwritten.ground.stack import Stack
from unwritten.learning.urpils import learn
from unwritten.rules.parser import parse_rule
from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Decision, Dimension, Model, Sort, Status


def draw(problem, count, seed=0):
    rng = Random(seed)
    return [(problem, problem.sample(rng)) for _ in range(count)]


def rules_from(examples, given=None):
    return [finding.rule for finding in learn(examples, given, Effort()).found]


def accepted(rules, examples):
    rows = {i: [ground(rule, Stack([i])) for rule in rules] for i in examples.instances}
    return [not any(r.excess(e.values[:, None] * 1.0).any() for r in rows[e.instance]) for e in examples]


@pytest.fixture
def misjudged(examples_of):
    """How many unseen solutions and near misses the rules get wrong, by the problem's own checker."""

    def count(rules, unseen):
        cases = unseen + near_misses(unseen, 5, Random(2))
        verdicts = accepted(rules, examples_of(cases))
        return sum(ok == bool(p.broken(solution)) for ok, (p, solution) in zip(verdicts, cases, strict=True))

    return count


@pytest.mark.parametrize(
    ("problem", "count"),
    [
        (Sudoku(2, 2), 40),
        (Sudoku(2, 2, hidden=True), 120),
        (Sudoku(2, 2, matrix=True), 120),
        (Queens(6), 300),
        (Colouring(Random(0)), 300),
        (DoubleRoundRobin(names("T", 4)), 300),
    ],
    ids=["sudoku", "hidden blocks", "three dimensions", "queens", "colouring", "round robin"],
)
def test_unseen_solutions_pass_and_near_misses_fail(examples_of, misjudged, problem, count):
    rules = rules_from(examples_of(draw(problem, count)))
    assert misjudged(rules, draw(problem, 20, seed=1)) == 0
    assert [parse_rule(rule_text(rule)) for rule in rules] == rules


def test_each_example_may_have_its_own_graph(examples_of, misjudged):
    drawn = [draw(Colouring(Random(seed), colours=6), 1, seed)[0] for seed in range(70)]
    assert misjudged(rules_from(examples_of(drawn[:60])), drawn[60:]) == 0


def test_a_rule_survives_examples_that_break_it(examples_of, misjudged):
    problem, rng = Colouring(Random(0)), Random(3)
    drawn = draw(problem, 300)
    spoiled = [(problem, problem.near_misses(s, rng)["neighbours differ"]) for _, s in drawn[:60]]
    assert misjudged(rules_from(examples_of(spoiled + drawn[60:])), draw(problem, 20, seed=1)) == 0


def test_random_bits_have_no_rules(examples_of):
    assert rules_from(examples_of(draw(Bits(Random(0), 0.5), 100))) == []


@pytest.fixture
def sudokus(examples_of):
    return examples_of(draw(Sudoku(2, 2), 100))


def test_rules_come_best_first_with_the_bits_that_they_save(sudokus):
    bits = [finding.bits for finding in learn(sudokus, None, Effort()).found]
    assert bits == sorted(bits, reverse=True)
    assert bits[-1] > 0
    assert sum(bits) < 100 * 64


def test_given_rules_leave_only_the_rest_to_find(sudokus, misjudged):
    name = sudokus.decisions[0].name
    given = [
        parse_rule(f"for c in cell: count({name}(c, _)) = 1"),
        parse_rule(f"for r in cell.row, v in value: count({name}(c, v) if c.row = r) = 1"),
    ]
    rules = rules_from(sudokus, Model(sudokus.decisions, tuple(given)))
    text = "\n".join(map(rule_text, rules))
    assert ".row" not in text
    assert "v != v2" not in text
    assert "(c, _)" not in text
    assert misjudged(given + rules, draw(Sudoku(2, 2), 20, seed=1)) == 0


def test_given_its_own_rules_it_finds_no_more(sudokus):
    assert rules_from(sudokus, Model(sudokus.decisions, tuple(rules_from(sudokus)))) == []


def test_a_rule_that_is_switched_off_is_not_proposed_again(sudokus):
    rules = rules_from(sudokus)
    (blocks,) = (rule for rule in rules if ".block" in rule_text(rule))
    given = Model(sudokus.decisions, (replace(blocks, status=Status.OFF),))
    assert set(rules_from(sudokus, given)) == set(rules) - {blocks}


def test_examples_marked_invalid_are_left_out(sudokus):
    full = replace(sudokus.items[0], values=np.ones(64, bool), valid=False)
    assert rules_from(Examples((full, *sudokus.items))) == rules_from(sudokus)


def test_progress_rises_to_the_end(sudokus):
    shares = []
    assert learn(sudokus, None, Effort(progress=lambda _, done: shares.append(done))).complete
    assert np.diff(shares).min() > -1e-9
    assert shares[-1] == pytest.approx(1)


def test_a_deadline_returns_the_rules_found_so_far(sudokus, monkeypatch):
    def progress(stage, _):
        if stage == "complex filters":
            monkeypatch.setattr(time, "monotonic", lambda: 2.0)

    monkeypatch.setattr(time, "monotonic", lambda: 0.0)
    findings = learn(sudokus, None, Effort(deadline=1.0, progress=progress))
    assert not findings.complete
    assert len(findings.found) == 4
    assert learn(sudokus, None, Effort(deadline=1.0)).found == ()


def one_example(size, value=False, sort=Sort.BOOLEAN):
    decision = Decision("chosen", (Dimension("item", "item"),), sort)
    instance = Instance((decision,), {"item": Objects(Kind.TEXT, tuple(names("I", size)))})
    return Examples((Example("1", instance, np.full(size, value)),))


@pytest.mark.parametrize(
    ("examples", "cause"),
    [
        (one_example(10_000), "100,000,000 pairs"),
        (one_example(3, 2.0, Sort.INTEGER), "one true/false decision"),
        (one_example(3, np.nan), "unknown decisions"),
        (replace(one_example(3), solved=False), "hold none"),
    ],
)
def test_data_beyond_the_method_are_refused_with_the_cause(examples, cause):
    with pytest.raises(InputError, match=cause):
        learn(examples, None, Effort())


def test_a_single_decision_has_no_rules():
    assert rules_from(one_example(1, True)) == []
