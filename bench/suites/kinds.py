"""Kinds of plan that the learner was not built on."""

from collections.abc import Callable
from pathlib import Path

from bench import ROOT
from bench.case import Bench, Case, Result
from bench.kinds import fifth, first, fourth, second, sixth, third
from bench.kinds.kind import Kind
from bench.scoring import Target, judge_folder, read_answers

TARGET = Target(accepted=0.87, rejected=0.93, rules=10, seconds=30)
SHARED_KINDS = ("wedding", "containers", "oncall", "fantasy")


def score_kind(bench: Bench, name: str, folder: Path, true_rules: int | None = None) -> Result:
    learned = bench.learn(name, folder / "train")
    answers = read_answers(folder / "test-answers.csv", "breaks")
    return TARGET.score(
        learned, judge_folder(bench.product, learned.path, folder / "test", answers), true_rules
    )


def case(name: str, run: Callable[[Bench], Result]) -> Case:
    return Case(name, str(TARGET), run)


def shared_case(stem: str) -> Case:
    return case(
        name := f"kind-{stem}", lambda bench: score_kind(bench, name, ROOT / "examples" / "kinds" / stem)
    )


def made_case(batch: int, kind: Kind) -> Case:
    def run(bench: Bench) -> Result:
        return score_kind(bench, name, kind.make(bench.folder(name), bench.seed), len(kind.rules))

    return case(name := f"batch{batch}-{kind.name}", run)


CASES = [
    *map(shared_case, SHARED_KINDS),
    *(
        made_case(batch, kind)
        for batch, module in enumerate([first, second, third, fourth, fifth, sixth], 1)
        for kind in module.KINDS
    ),
]
