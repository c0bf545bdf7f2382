"""Rosters, timetables and puzzles that others made, and two generated workplaces."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from bench import ward
from bench.case import Bench, Case, Result
from bench.datasets import WORKPLACES
from bench.problems.dataset import Dataset, near_misses, write_test
from bench.problems.folders import read_solutions
from bench.problems.grids import SHEETS, Grid
from bench.problems.recorded import ShiftInstance, Timetable
from bench.scoring import (
    Target,
    Verdict,
    dataset_case,
    extended,
    judge_files,
    judge_folder,
    judge_made,
    missed,
    read_answers,
    without_false_rules,
)

SHIFTS = Target(accepted=0.9, rejected=0.9, rules=16)
EDITS_PER_ROSTER = 50
GRID_OPTIONS = ("--layout", "grid", "--columns", "staff,day,shift")
CHALLENGE = Target(rejected=0.99)
CHALLENGES = ("queens", "sudoku", "schur", "all-interval", "magic-square", "costas", "queens-variant")


def shift_benchmark(bench: Bench) -> Result:
    data, folder = bench.shared("shift-benchmark"), bench.folder("shift-benchmark")
    learned = bench.learn("shift-benchmark", *(data / f"{number:02}" for number in range(4, 10)))
    verdicts: list[Verdict] = []
    for name in map(str, range(10, 20)):
        instance = ShiftInstance(data / name)
        roster = read_solutions(data / name / "solutions.csv", instance)["1"]
        edits = instance.single_cell_misses(roster, EDITS_PER_ROSTER, Random(bench.seed))
        write_test(folder / name, [(instance, solution) for solution in (roster, *edits)])
        # A rule that the roster itself breaks would reject every edit, whatever the edit did.
        own = judge_made(bench.product, learned.path, folder / name)
        verdicts += [own[0], *without_false_rules(own)[1:]]
    return SHIFTS.score(learned, verdicts, len(instance.rules))


def grid_case(stem: str) -> Case:
    name = f"grid-{stem}"

    def run(bench: Bench) -> Result:
        path = bench.shared(f"roster-grids/{stem}.csv")
        learned, grid = bench.learn(name, path, *GRID_OPTIONS), Grid(path)
        edits = dict(write_edits(grid, bench.folder(name), bench.seed))
        firm = {path: ""} | {edit: rule for edit, rule in edits.items() if rule not in grid.limits}
        limits = {path: ""} | {edit: rule for edit, rule in edits.items() if rule in grid.limits}
        verdicts = judge_files(bench.product, learned.path, firm, *GRID_OPTIONS)
        result = Target().score(learned, [verdicts[0], *without_false_rules(verdicts)[1:]], len(grid.rules))
        hinted = judge_files(bench.product, learned.with_hunches(), limits, *GRID_OPTIONS)
        lost = missed(without_false_rules(hinted))
        found = f"{len(grid.limits) - len(lost)}/{len(grid.limits)}" + "".join(
            f", not {rule}" for rule in lost
        )
        return extended(result, "Limits", found, not lost)

    return Case(name, "daily counts and successions as rules, limits as rules or hunches", run)


def write_edits(grid: Grid, folder: Path, seed: int) -> Iterator[tuple[Path, str]]:
    for number, (_, miss) in enumerate(near_misses([(grid, grid.original)], 3, Random(seed)), 1):
        grid.write(path := folder / f"miss-{number}.csv", miss)
        yield path, grid.broken(miss).pop()


def timetables(bench: Bench) -> Result:
    """Only two timetables exist, so the valid examples are the ones learned from."""
    sources = [bench.shared(f"timetables/{name}") for name in ("comp01", "comp04")]
    learned = bench.learn("timetables", *sources)
    verdicts: list[Verdict] = []
    for source in sources:
        problem, folder = Timetable(source), bench.folder("timetables") / source.name
        valid = [(problem, read_solutions(source / "solutions.csv", problem)["1"])]
        write_test(folder, valid + near_misses(valid, 5, Random(bench.seed)))
        verdicts += judge_made(bench.product, learned.path, folder)
    return Target().score(learned, verdicts, len(Timetable.rules))


def challenge_case(kind: str) -> Case:
    def run(bench: Bench) -> Result:
        data = bench.shared(f"pthg21/{kind}")
        learned = bench.learn(f"pthg21-{kind}", data / "train1", data / "train2")
        labels = read_answers(data / "test" / "examples.csv", "valid")
        answers = {example: "" if valid == "true" else "unnamed" for example, valid in labels.items()}
        return CHALLENGE.score(learned, judge_folder(bench.product, learned.path, data / "test", answers))

    return Case(f"pthg21-{kind}", str(CHALLENGE), run)


THREE_MONTHS = Target(accepted=0.9, rejected=0.7)


def workplace_case(dataset: Dataset) -> Case:
    """These are held to the ward's targets."""
    return dataset_case(dataset, THREE_MONTHS if dataset.examples == 3 else None)


CASES = [
    Case("ward-year", str(ward.YEAR), ward.year),
    Case("ward-next", "a roster that keeps every true rule", ward.next_month),
    ward.months_case("ward-3-months", 3, THREE_MONTHS),
    ward.months_case("ward-1-month", 1, replace(THREE_MONTHS, rejected=0.3)),
    Case("shift-benchmark", str(SHIFTS), shift_benchmark),
    *map(grid_case, SHEETS),
    Case("timetables", str(Target()), timetables),
    *map(challenge_case, CHALLENGES),
    *map(workplace_case, WORKPLACES),
]
