"""Cases on the ward: a year, a few months, and next month's roster."""

from collections.abc import Callable
from pathlib import Path

from bench import ROOT
from bench.case import Bench, Case, Result
from bench.problems.folders import read_rows, read_solutions, write_folder
from bench.problems.problem import Example
from bench.problems.recorded import Ward
from bench.product import Learned
from bench.scoring import Target, Verdict, extended, judge_folder, missed, read_answers, without_false_rules
from bench.solutions import score_solve

WARD = ROOT / "examples" / "ward"
YEAR = Target(rules=15, seconds=60, gigabytes=2)
FIRST_HUNCHES = 10


def read_months(folder: Path) -> list[Example]:
    names = dict.fromkeys(row["example"] for row in read_rows(folder / "nurse.csv"))
    wards = {name: Ward(folder, name) for name in names}
    return [
        Example(name, ward, read_solutions(folder / "solutions.csv", ward, name)[name])
        for name, ward in wards.items()
    ]


def learn_year(bench: Bench) -> Learned:
    return bench.learn("ward-year", WARD / "year")


def judge_test(bench: Bench, rules: Path) -> list[Verdict]:
    return judge_folder(
        bench.product, rules, WARD / "test", read_answers(WARD / "test-answers.csv", "breaks")
    )


def year(bench: Bench) -> Result:
    learned = learn_year(bench)
    return YEAR.score(learned, judge_test(bench, learned.path), len(Ward(WARD / "year", "1").rules))


def next_month(bench: Bench) -> Result:
    return score_solve(bench, learn_year(bench).path, Ward(WARD / "next", "1"), WARD / "next")


def split_year(bench: Bench, folder: Path, count: int) -> Callable[[Path], list[Verdict]]:
    """Write the first months to `train`, and return a judge of rules that also tries the other months."""
    months = read_months(WARD / "year")
    write_folder(folder / "train", months[:count])
    write_folder(folder / "later", months[count:])
    later = {month.name: "" for month in months[count:]}
    return lambda rules: (
        judge_test(bench, rules) + judge_folder(bench.product, rules, folder / "later", later)
    )


def months_case(name: str, count: int, target: Target) -> Case:
    def run(bench: Bench) -> Result:
        judge = split_year(bench, bench.folder(name), count)
        learned = bench.learn(name, bench.folder(name) / "train")
        verdicts = judge(learned.path)
        others = missed(verdicts).keys()
        hinted = others - missed(without_false_rules(judge(learned.with_hunches(FIRST_HUNCHES)))).keys()
        result = target.score(learned, verdicts, len(Ward(WARD / "year", "1").rules))
        most = not others or 2 * len(hinted) > len(others)
        return extended(result, "Others among hunches", f"{len(hinted)}/{len(others)}", most)

    return Case(name, f"{target}, most other rules among the first ten hunches", run)
