"""What `solve` makes, before a problem's own checker."""

from pathlib import Path

from bench.case import Bench, Result
from bench.problems.folders import read_solutions
from bench.problems.problem import Problem
from bench.process import Failed


def score_solve(
    bench: Bench,
    rules: Path,
    problem: Problem,
    *arguments: object,
    wanted: int = 1,
    seconds: float | None = None,
) -> Result:
    output = rules.with_name("solved.csv")
    status, run = bench.product.solve(rules, output, *arguments, "-n", wanted)
    try:
        solutions = set(read_solutions(output, problem).values()) if output.exists() else set()
    except LookupError as error:
        raise Failed(f"what solve wrote does not fit the instance: {error}") from error
    broken = [problem.broken(solution) for solution in solutions]
    valid = broken.count(set())
    cells = {
        "Status": status,
        "Valid and distinct": f"{valid}/{wanted}",
        "True rules broken": ", ".join(sorted(set().union(*broken))),
        **run.cells(),
    }
    short = {"solutions": valid != wanted, "time": seconds is not None and run.wall > seconds}
    return Result(cells, [part for part, fell_short in short.items() if fell_short])
