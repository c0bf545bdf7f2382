import os
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest

from bench import ROOT
from bench.datasets import DATASETS, PAPER, PUZZLES
from bench.problems.folders import read_rows, read_solutions
from bench.problems.noise import NOISES
from bench.problems.queens import Queens
from bench.problems.sudoku import Sudoku
from bench.scoring import read_answers

QUICK = [*PAPER, *(puzzle.name for puzzle in PUZZLES), "call-centre-3-months", "fire-station-3-months"]


@pytest.mark.parametrize("name", QUICK)
def test_every_rule_has_a_near_miss_that_breaks_it_alone(name, tmp_path):
    dataset = replace(DATASETS[name], examples=1, unseen=1 if "months" in name else 4, misses=2)
    answers = read_answers(dataset.make(tmp_path) / "answers.csv")
    problem = dataset.problem()
    assert set(answers.values()) == {"", *problem.rules} - set(problem.implied)


def test_samples_reach_every_known_solution():
    rng, sudoku = Random(0), Sudoku(2, 2)
    assert len({sudoku.sample(rng) for _ in range(4000)}) == 288
    assert len(Queens(8).boards) == 92


def test_a_large_sudoku_keeps_no_trace_of_its_starting_pattern():
    sudoku = Sudoku(4, 4, matrix=True)
    solution = sudoku.sample(Random(0))
    segments = {}
    for row, col, value in solution:
        segments.setdefault((row, (col - 1) // 4), set()).add(value)
    assert not sudoku.broken(solution)
    # The pattern has 16 different segments, and a random grid nearly 64.
    assert len(set(map(frozenset, segments.values()))) > 56


def test_unseen_solutions_are_not_among_the_training_examples(tmp_path):
    folder, problem = PAPER["sudoku-4"].make(tmp_path), PAPER["sudoku-4"].problem()
    train, test = (read_solutions(folder / part / "solutions.csv", problem) for part in ("train", "test"))
    assert len(train) == 1000
    assert not set(train.values()) & set(test.values())


@pytest.mark.parametrize("noise", NOISES)
def test_the_stated_share_of_examples_is_spoiled(noise, tmp_path):
    dataset = DATASETS[f"colouring-{noise}-60"]
    problem = dataset.problem()
    train = read_solutions(dataset.make(tmp_path) / "train" / "solutions.csv", problem)
    assert sum(bool(problem.broken(solution)) for solution in train.values()) == 180


def test_only_tables_that_differ_have_an_example_column(tmp_path):
    train = DATASETS["colouring-new-graphs"].make(tmp_path) / "train"
    assert list(read_rows(train / "edge.csv")[0]) == ["example", "node1", "node2"]
    assert list(read_rows(train / "node.csv")[0]) == ["node"]


def test_data_are_written_again_for_another_seed_only(tmp_path):
    dataset, path = DATASETS["bits-dense-from-5"], tmp_path / "train" / "solutions.csv"
    dataset.make(tmp_path)
    path.write_text("kept")
    dataset.make(tmp_path)
    assert path.read_text() == "kept"
    dataset.make(tmp_path, seed=1)
    assert path.read_text() != "kept"


def test_data_do_not_depend_on_the_hash_seed(tmp_path):
    script = """
import sys, dataclasses, pathlib
from bench.datasets import DATASETS
for name in ("queens-8", "sudoku-4", "round-robin", "colouring", "knapsack", "rostering", "exams"):
    small = dataclasses.replace(DATASETS[name], examples=2, spoiled=1, unseen=3, misses=2)
    small.make(pathlib.Path(sys.argv[1]) / name)
"""
    written = []
    for seed in "12":
        command = [sys.executable, "-c", script, tmp_path / seed]
        subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}, check=True)
        written.append([path.read_bytes() for path in sorted((tmp_path / seed).rglob("*.csv"))])
    assert written[0] == written[1] != []
