"""Preferences by asking.

A recommendation is what `solve` makes of the rules file. Its share is of the way from the worst valid
solution to the best, by the chooser's hidden values.
"""

from pathlib import Path
from random import Random
from statistics import mean

from bench.asking.sitting import sit
from bench.case import Bench, Case, Result
from bench.elicitation.chooser import Chooser
from bench.elicitation.choosers import CHOOSERS
from bench.problems.folders import read_rows
from bench.problems.problem import Decision

QUESTIONS, SHARE, DRAWS = 30, 0.95, 5


def recommended(bench: Bench, chooser: Chooser, rules: Path, data: list[object]) -> set[Decision]:
    output = rules.with_name("recommended.csv")
    bench.product.solve(rules, output, *data)
    rows = [{k: cell for k, cell in row.items() if k != "example"} for row in read_rows(output)]
    written = set(rows[0].items()) if chooser.rows else {tuple(row.values()) for row in rows}
    return {decision for decision in chooser.decisions if tuple(map(_as_written, decision)) in written}


def _as_written(cell: object) -> str:
    return str(int(cell) if isinstance(cell, bool) else cell)


def case(name: str, kinds: str, wrong: float = 0) -> Case:
    label = f"elicit-{name}-{kinds.replace(',', '-')}" + f"-{round(100 * wrong)}-wrong" * bool(wrong)

    def run(bench: Bench) -> Result:
        folder, sittings, shares = bench.folder(label), [], []
        for seed in range(bench.seed, bench.seed + DRAWS):
            chooser = CHOOSERS[name](Random(seed))
            data, oracle = chooser.write(folder), ["bench.elicitation.oracle", name, seed, wrong]
            options = "--given", folder / "given.rules", "--questions", kinds, "--max-questions", QUESTIONS
            sittings.append(sit(bench, folder, oracle, *data, *options))
            shares.append(chooser.share(recommended(bench, chooser, sittings[-1].learned.path, data)))
        cells = {
            "Mean share": f"{mean(shares):.1%}",
            "Worst share": f"{min(shares):.1%}",
            "Mean questions": f"{mean(len(sitting.shown) for sitting in sittings):.0f}",
            "95% wait s": f"{max(sitting.wait for sitting in sittings):.2f}",
            "Peak MB": f"{max(sitting.learned.run.megabytes for sitting in sittings):.0f}",
        }
        slow = dict.fromkeys(part for sitting in sittings for part in sitting.shortfalls)
        return Result(cells, [*["share"] * (mean(shares) < SHARE), *slow])

    return Case(label, f"{SHARE:.0%} after {QUESTIONS} questions, on average over {DRAWS} choosers", run)


CASES = [
    *(case(name, "compare") for name in CHOOSERS),
    case("knapsack-traits", "compare", wrong=0.1),
    case("knapsack-items", "score"),
    case("knapsack-items", "improve"),
    case("week", "improve,critique"),
]
