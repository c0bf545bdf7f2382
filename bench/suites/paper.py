"""The paper's data sets, noise, few examples and real leagues.

The published figures are from Wiegand, Klakow and Vreeken, "What Are the Rules?" (AAAI 2024).
"""

from bench.case import Bench, Case, Result
from bench.datasets import BITS, FEW, NEW_GRAPHS, PAPER, noisy, sized
from bench.football import TYPICAL_YEARS, bundesliga_case, england
from bench.scoring import Target, dataset_case, extended, score_dataset

PUBLISHED = {
    "queens-8": "1,543 s",
    "sudoku-4": "8 s",
    "sudoku-4-hidden": "9 s",
    "sudoku-9": "8,107 s",
    "sudoku-9-hidden": "3,735 s; blocks in 1 run of 10",
    "round-robin": "950 s",
    "colouring": "14 s",
    "knapsack": "cannot express the capacity",
    "rostering": "5,930 s",
    "bits-dense-from-1000": "no rules; 87 s",
    "queens-5-spoiled": "F1 of 1",
}


def noise_case(name: str, percent: int, noise: str) -> Case:
    dataset = noisy(name, percent, noise)

    def run(bench: Bench) -> Result:
        result = score_dataset(bench, dataset, Target())
        clean = set(bench.learn_dataset(sized(name, dataset.examples)).rules)
        found = set(bench.learn_dataset(dataset).rules)
        difference = "same" if found == clean else f"{len(clean - found)} lost, {len(found - clean)} new"
        return extended(result, "Against clean", difference, found == clean)

    paper = "recovered up to 60%" if name == "colouring" else ""
    return Case(dataset.name, f"{Target()}, the same rules as without noise", run, paper)


CASES = [
    *(dataset_case(dataset, paper=PUBLISHED[name]) for name, dataset in PAPER.items()),
    *(dataset_case(bits, Target(rejected=0, rules=0), PUBLISHED.get(bits.name, "")) for bits in BITS),
    *(noise_case(name, percent, "flipped") for name in PAPER for percent in (20, 60)),
    *(
        noise_case(name, percent, noise)
        for name in ("colouring", "sudoku-9-hidden")
        for noise in ("moved", "random")
        for percent in (20, 60)
    ),
    *(dataset_case(dataset, paper=PUBLISHED.get(dataset.name, "")) for dataset in (*FEW, NEW_GRAPHS)),
    *map(bundesliga_case, TYPICAL_YEARS),
    Case("england-2015", "no mirror rule", england),
]
