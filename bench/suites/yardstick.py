"""The time to a first roster, beside a CP-SAT model that is written by hand."""

import sys
from pathlib import Path

from bench import ROOT
from bench.case import Bench, Case, Result
from bench.problems.folders import read_solutions
from bench.problems.problem import Problem
from bench.problems.recorded import ShiftInstance, Ward
from bench.process import measure
from bench.ward import WARD

RATIO = 1.5
TARGET = f"a valid roster in at most {RATIO} times the time by hand"
UP_TO_60_STAFF = (*range(1, 13), *range(14, 20))


def race(bench: Bench, name: str, kind: str, data: Path, problem: Problem) -> Result:
    """Both are whole processes, from the true rules and the same folder."""
    ours, theirs = (bench.folder(name) / f"{who}.csv" for who in ("solve", "by-hand"))
    script = [sys.executable, ROOT / "bench" / "by_hand.py", kind, data, theirs]
    by_hand = measure(script, bench.product.cap).require("the model by hand")
    _, run = bench.product.solve(ROOT / "bench" / "rules" / f"{kind}.rules", ours, data)
    broken = {rule for path in (ours, theirs) for rule in problem.broken(read_solutions(path, problem)["1"])}
    cells = {
        **run.cells(),
        "By hand, wall s": f"{by_hand.wall:.1f}",
        "By hand, CPU s": f"{by_hand.cpu:.1f}",
        "Ratio": f"{run.wall / by_hand.wall:.2f}",
    }
    return Result(cells, [*sorted(broken), *["time"] * (run.wall > RATIO * by_hand.wall)])


def ward(bench: Bench) -> Result:
    return race(bench, "first-ward", "ward", WARD / "next", Ward(WARD / "next", "1"))


def shift_case(number: int) -> Case:
    def run(bench: Bench) -> Result:
        data = bench.shared(f"shift-benchmark/{number:02}")
        return race(bench, name, "shift-benchmark", data, ShiftInstance(data))

    return Case(name := f"first-shift-{number:02}", TARGET, run)


CASES = [Case("first-ward", TARGET, ward), *map(shift_case, UP_TO_60_STAFF)]
