"""Other puzzles, in other encodings."""

from bench.datasets import PUZZLES
from bench.scoring import dataset_case

CASES = [dataset_case(dataset) for dataset in PUZZLES]
