"""Run PyConA on its own model of a puzzle: pycona_driver.py ALGORITHM sudoku|queens SIZE

It prints the number of questions and the longest wait. This script runs in the peer's own environment.
"""

import json
import sys
from math import isqrt

import pycona
from pycona.benchmarks.nqueens import construct_nqueens_problem
from pycona.benchmarks.sudoku import construct_sudoku

if __name__ == "__main__":
    algorithm, puzzle, size = sys.argv[1], sys.argv[2], int(sys.argv[3])
    block = isqrt(size)
    problem = construct_sudoku(block, block, size) if puzzle == "sudoku" else construct_nqueens_problem(size)
    learner = getattr(pycona, algorithm)()
    learner.learn(*problem)
    print(json.dumps([learner.env.metrics.membership_queries_count, learner.env.metrics.max_waiting_time]))
