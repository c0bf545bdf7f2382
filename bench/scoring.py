"""Learned rules against examples whose answers are known."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.case import Bench, Case, Result
from bench.problems.dataset import Dataset
from bench.problems.folders import read_rows
from bench.process import Failed
from bench.product import Learned, Product

GIGABYTE = 1024


@dataclass(frozen=True)
class Verdict:
    truth: str
    """The true rule that the example breaks; empty for a valid example."""
    accepted: bool
    violated: frozenset[str]
    """Ids of the learned rules that it breaks."""

    @classmethod
    def of(cls, truth: str, checked: Mapping[str, Any]) -> "Verdict":
        return cls(truth, checked["valid"], frozenset(found["rule"] for found in checked["violations"]))


def read_answers(path: Path, column: str = "broken") -> dict[str, str]:
    return {row["example"]: row[column] for row in read_rows(path)}


def judge_folder(product: Product, rules: Path, test: Path, answers: Mapping[str, str]) -> list[Verdict]:
    checked = {str(example["example"]): example for example in product.check(rules, test)}
    if checked.keys() != answers.keys():
        raise Failed(f"check did not list the examples of {test.name}: {len(checked)} for {len(answers)}")
    return [Verdict.of(truth, checked[example]) for example, truth in answers.items()]


def judge_made(product: Product, rules: Path, folder: Path) -> list[Verdict]:
    """Judge a folder's `test/` by its `answers.csv`."""
    return judge_folder(product, rules, folder / "test", read_answers(folder / "answers.csv"))


def judge_files(product: Product, rules: Path, answers: Mapping[Path, str], *options: str) -> list[Verdict]:
    checked = product.check(rules, *answers, *options)
    if len(checked) != len(answers):
        raise Failed(f"check listed {len(checked)} examples for {len(answers)} files")
    return [Verdict.of(*pair) for pair in zip(answers.values(), checked, strict=True)]


def missed(verdicts: Sequence[Verdict]) -> Counter[str]:
    """How many near misses of each true rule were accepted."""
    return Counter(verdict.truth for verdict in verdicts if verdict.truth and verdict.accepted)


def without_false_rules(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The verdicts of the learned rules that no valid example breaks: a false hunch earns nothing."""
    false = frozenset().union(*(verdict.violated for verdict in verdicts if not verdict.truth))
    return [Verdict(v.truth, v.violated <= false, v.violated - false) for v in verdicts]


@dataclass(frozen=True)
class Target:
    accepted: float = 1
    rejected: float = 1
    rules: int | None = None
    seconds: float | None = None
    gigabytes: float | None = None

    def __str__(self) -> str:
        parts = {
            f"accept {self.accepted:.0%}": self.accepted > 0,
            f"reject {self.rejected:.0%}": self.rejected > 0,
            f"≤ {self.rules} rules" if self.rules else "no rules": self.rules is not None,
            f"{self.seconds} s": self.seconds is not None,
            f"{self.gigabytes} GB": self.gigabytes is not None,
        }
        return ", ".join(part for part, applies in parts.items() if applies)

    def score(self, learned: Learned, verdicts: Sequence[Verdict], true_rules: int | None = None) -> Result:
        accepted = [verdict.accepted for verdict in verdicts if not verdict.truth]
        rejected = [not verdict.accepted for verdict in verdicts if verdict.truth]
        totals = Counter(verdict.truth for verdict in verdicts)
        cells = {
            "Accepted": _share(accepted),
            "Rejected": _share(rejected),
            "True rules missed": ", ".join(f"{r} ({n}/{totals[r]})" for r, n in missed(verdicts).items()),
            "Rules (true)": f"{len(learned.rules)}" + ("" if true_rules is None else f" ({true_rules})"),
            **learned.run.cells(),
        }
        short = {
            "accepted": bool(accepted) and sum(accepted) / len(accepted) < self.accepted,
            "rejected": bool(rejected) and sum(rejected) / len(rejected) < self.rejected,
            "rules": self.rules is not None and len(learned.rules) > self.rules,
            "time": self.seconds is not None and learned.run.wall > self.seconds,
            "memory": self.gigabytes is not None and learned.run.megabytes > self.gigabytes * GIGABYTE,
        }
        return Result(cells, [part for part, fell_short in short.items() if fell_short])


def extended(result: Result, column: str, cell: str, met: bool) -> Result:
    """A result with one more measurement that counts towards the target."""
    return Result(result.cells | {column: cell}, [*result.shortfalls, *([] if met else [column.lower()])])


def score_dataset(bench: Bench, dataset: Dataset, target: Target) -> Result:
    learned = bench.learn_dataset(dataset)
    verdicts = judge_made(bench.product, learned.path, bench.folder(dataset.name))
    return target.score(learned, verdicts, len(dataset.problem().rules))


def dataset_case(dataset: Dataset, target: Target | None = None, paper: str = "") -> Case:
    """By default: every verdict right, at most three rules more than the true model, 60 s and 2 GB."""
    target = target or Target(rules=len(dataset.problem().rules) + 3, seconds=60, gigabytes=2)
    return Case(dataset.name, str(target), lambda bench: score_dataset(bench, dataset, target), paper)


def _share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)}/{len(outcomes)}" if outcomes else ""
