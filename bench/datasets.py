"""Every generated data set, by name."""

from dataclasses import replace
from functools import partial

from bench.problems.bin_packing import BinPacking
from bench.problems.bits import Bits
from bench.problems.call_centre import CallCentre
from bench.problems.car_sequencing import CarSequencing
from bench.problems.colouring import Colouring
from bench.problems.dataset import Dataset
from bench.problems.exams import Exams
from bench.problems.fire_station import FireStation
from bench.problems.knapsack import Knapsack
from bench.problems.noise import NOISES
from bench.problems.problem import names
from bench.problems.queens import Queens
from bench.problems.rostering import Rostering
from bench.problems.round_robin import DoubleRoundRobin, SingleRoundRobin
from bench.problems.sudoku import Sudoku

PAPER = {
    dataset.name: dataset
    for dataset in (
        Dataset("queens-8", lambda _: Queens(8), 1000),
        Dataset("sudoku-4", lambda _: Sudoku(2, 2), 1000),
        Dataset("sudoku-4-hidden", lambda _: Sudoku(2, 2, hidden=True), 1000),
        Dataset("sudoku-9", lambda _: Sudoku(3, 3), 1000),
        Dataset("sudoku-9-hidden", lambda _: Sudoku(3, 3, hidden=True), 1000),
        Dataset("round-robin", lambda _: DoubleRoundRobin(names("T", 8)), 1000),
        Dataset("colouring", Colouring, 1000),
        Dataset("knapsack", Knapsack, 1000),
        Dataset("rostering", lambda _: Rostering(), 1000),
    )
}


def sized(name: str, examples: int) -> Dataset:
    return replace(PAPER[name], name=f"{name}-from-{examples}", examples=examples)


def noisy(name: str, percent: int, noise: str) -> Dataset:
    return replace(sized(name, 300), name=f"{name}-{noise}-{percent}", spoiled=3 * percent, noise=noise)


BITS = [
    Dataset(f"bits-{kind}-from-{examples}", partial(Bits, density=density), examples)
    for kind, density in (("dense", 0.5), ("sparse", 0.1))
    for examples in (5, 30, 1000)
]
FEW = [
    sized("sudoku-9-hidden", 10),
    sized("queens-8", 30),
    sized("round-robin", 20),
    Dataset("queens-5-spoiled", lambda _: Queens(5), 10, spoiled=1),
]
NEW_GRAPHS = Dataset("colouring-new-graphs", Colouring, 30, varied=True)
LARGE = [
    Dataset("sudoku-25", lambda _: Sudoku(5, 5), 20, unseen=5, misses=3),
    Dataset("colouring-100-nodes", partial(Colouring, nodes=100), 100, unseen=10),
    Dataset("colouring-1000-nodes", partial(Colouring, nodes=1000), 100, unseen=10),
    sized("queens-8", 10_000),
]
WORKPLACES = [
    Dataset(f"{name}-{months}-months", workplace, months, varied=True, unseen=10, misses=5)
    for name, workplace in (("call-centre", CallCentre), ("fire-station", FireStation))
    for months in (12, 3)
]
PUZZLES = [
    Dataset("latin-square", lambda _: Sudoku(1, 7, matrix=True), 30),
    Dataset("sudoku-2x3", lambda _: Sudoku(2, 3, hidden=True), 30),
    Dataset("sudoku-diagonals", lambda _: Sudoku(3, 3, diagonals=True, matrix=True), 30),
    Dataset("bin-packing", BinPacking, 50, varied=True),
    Dataset("single-round-robin", lambda _: SingleRoundRobin(names("club", 10)), 20),
    Dataset("exams", Exams, 30, varied=True),
    Dataset("car-sequencing", CarSequencing, 50, varied=True),
]

DATASETS = PAPER | {
    dataset.name: dataset
    for dataset in (
        *(sized(name, examples) for name in PAPER for examples in (100, 300)),
        *(noisy(name, percent, noise) for name in PAPER for percent in (20, 60) for noise in NOISES),
        *BITS,
        *FEW,
        NEW_GRAPHS,
        *LARGE,
        *PUZZLES,
        *WORKPLACES,
    )
}
