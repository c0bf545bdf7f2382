"""Hard rules by asking.

Without examples, only `valid` questions are put, and a case reports the worst of its runs.
"""

from collections.abc import Callable
from pathlib import Path
from statistics import median

from bench import peer, ward
from bench.asking import exactness
from bench.asking.sitting import Sitting, sit
from bench.asking.truths import TRUTHS
from bench.case import Bench, Case, Result
from bench.datasets import DATASETS
from bench.scoring import Target, Verdict, judge_made

ANSWERS_WITH_EXAMPLES = 25
TRUE_RULES = Path(exactness.__file__).parent


def scored(sittings: list[Sitting], verdicts: list[Verdict], most: int | None) -> Result:
    counts = sorted(len(sitting.shown) for sitting in sittings)
    result = Target().score(max((s.learned for s in sittings), key=lambda x: x.run.megabytes), verdicts)
    cells = {
        "Questions": ", ".join(map(str, counts)),
        **{heading: cell for heading, cell in result.cells.items() if heading not in ("Wall s", "CPU s")},
        "Median shown": f"{median(n for sitting in sittings for n in sitting.shown):g}",
        "95% wait s": f"{max(sitting.wait for sitting in sittings):.2f}",
    }
    slow = dict.fromkeys(part for sitting in sittings for part in sitting.shortfalls)
    return Result(cells, [*result.shortfalls, *["questions"] * bool(most and counts[-1] > most), *slow])


def from_nothing(
    name: str, most: int | None = None, runs: int = 1, wrong: float = 0, rival: tuple[str, int] | None = None
) -> Case:
    label = f"ask-{name}" + f"-{wrong:.0%}-wrong".replace("%", "") * bool(wrong)

    def run(bench: Bench) -> Result:
        folder, truth = bench.folder(label), TRUTHS[name]()
        options = (
            truth.write(folder / "data"),
            "--columns",
            ",".join(truth.dimensions),
            "--questions",
            "valid",
        )
        sittings, verdicts = [], []
        for seed in range(bench.seed, bench.seed + runs):
            oracle = ["bench.asking.oracle", name, seed, wrong]
            sittings.append(sit(bench, folder, oracle, *options, "--seed", seed))
            verdicts += exactness.judge(
                bench.product, sittings[-1].learned.path, truth, folder / "test", seed
            )
        result = scored(sittings, verdicts, most)
        if rival and bench.peer_cap:
            asked = (peer.ask(algorithm, *rival, bench.peer_cap) for algorithm in ("QuAcq", "GrowAcq"))
            result.cells["PyConA (longest wait)"] = ", ".join(asked)
        return result

    return Case(label, "exact" + f" in {most} questions" * bool(most), run)


def from_months(
    name: str, prepare: Callable[[Bench, Path], Callable[[Path], list[Verdict]]], is_one: bool = False
) -> Case:
    """`prepare` writes three months, or one, to `train`, and returns the judge of a rules file."""
    label = f"ask-{name}" + "-1-month" * is_one

    def run(bench: Bench) -> Result:
        folder = bench.folder(label)
        judge = prepare(bench, folder)
        oracle = ["bench.asking.expert", TRUE_RULES / f"{name}.rules", folder / "train"]
        sitting = sit(bench, folder, oracle, folder / "train", "--max-questions", ANSWERS_WITH_EXAMPLES)
        return scored([sitting], judge(sitting.learned.path), None)

    months = "one month" if is_one else "three months"
    return Case(label, f"from {months}, every true rule after {ANSWERS_WITH_EXAMPLES} answers", run)


def _ward(months: int) -> Case:
    return from_months("ward", lambda bench, folder: ward.split_year(bench, folder, months), months == 1)


def _workplace(name: str) -> Case:
    def prepare(bench: Bench, folder: Path) -> Callable[[Path], list[Verdict]]:
        DATASETS[f"{name}-3-months"].make(folder, bench.seed)
        return lambda rules: judge_made(bench.product, rules, folder)

    return from_months(name, prepare)


NAMED = {
    "sudoku-4": from_nothing("sudoku-4", 60, 3, rival=("sudoku", 4)),
    "sudoku-9": from_nothing("sudoku-9", 100, 2),
    "queens-8": from_nothing("queens-8", 100, 3, rival=("queens", 8)),
    "colouring": from_nothing("colouring", 60, 3),
}
CASES = [
    *NAMED.values(),
    from_nothing("sudoku-4", 150, 10, wrong=0.05),
    *map(_ward, (1, 3)),
    *map(_workplace, ("call-centre", "fire-station")),
    *(from_nothing(name) for name in TRUTHS if name not in NAMED),
]
