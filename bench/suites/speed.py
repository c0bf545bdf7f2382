"""Speed and memory of whole processes, with start-up and reading."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bench import peer
from bench.case import Bench, Case, Result, Skipped
from bench.datasets import DATASETS
from bench.football import learn_season
from bench.product import Learned
from bench.scoring import Target, extended
from bench.ward import learn_year

Learner = Callable[[Bench], Learned]
Source = Callable[[Bench], Path]

MOST_GROWTH = 12
TWO_JOB_GAIN, LONG_RUN_SECONDS = 1.6, 10
HELP_SECONDS = 0.3


def cost(seconds: float | None = None, gigabytes: float | None = None) -> Target:
    return Target(accepted=0, rejected=0, seconds=seconds, gigabytes=gigabytes)


def generated(name: str) -> Learner:
    return lambda bench: bench.learn_dataset(DATASETS[name])


def largest_roster(bench: Bench) -> Path:
    return bench.shared("shift-benchmark/13")


def learn_largest_roster(bench: Bench) -> Learned:
    return bench.learn("speed-shift-13", largest_roster(bench))


def timed(name: str, learn: Learner, target: Target) -> Case:
    return Case(f"speed-{name}", str(target), lambda bench: target.score(learn(bench), []))


def against_peer(name: str, target: Target, factor: int, paper: str) -> Case:
    def run(bench: Bench) -> Result:
        learned = generated(name)(bench)
        result = target.score(learned, [])
        if bench.peer_cap is None:
            return replace(result, unmeasured="the peer, without --peer")
        theirs = peer.learn(bench.folder(name) / "train", bench.peer_cap)
        ratio, over = theirs.wall / learned.run.wall, "> " if theirs.capped else ""
        result = replace(result, cells=result.cells | {"Peer s": f"{over}{theirs.wall:.1f}"})
        undecided = theirs.capped and ratio < factor
        result = extended(result, "Ratio", f"{over}{ratio:.1f}", ratio >= factor or undecided)
        return replace(result, unmeasured="the ratio, under so low a --peer-cap" if undecided else "")

    return Case(f"speed-{name}", f"{target}, {factor} times the peer's speed".lstrip(", "), run, paper)


def growth(name: str, small: str, large: str) -> Case:
    target = cost(gigabytes=2)

    def run(bench: Bench) -> Result:
        before, after = generated(small)(bench), generated(large)(bench)
        ratio = after.run.wall / before.run.wall
        return extended(target.score(after, []), "Ratio", f"{ratio:.1f}", ratio <= MOST_GROWTH)

    return Case(f"speed-{name}", f"at most {MOST_GROWTH} times the time of {small}, {target}", run)


def learn_with(bench: Bench, source: Source, name: str, *options: object) -> Learned:
    return bench.learn(name, source(bench), *options)


def same_file(result: Result, one: Learned, other: Learned) -> Result:
    same = one.path.read_bytes() == other.path.read_bytes()
    return extended(result, "Same file", "yes" if same else "no", same)


def two_jobs(name: str, source: Source) -> Case:
    def run(bench: Bench) -> Result:
        one, two = (learn_with(bench, source, f"speed-{name}-jobs-{n}", "--jobs", n) for n in (1, 2))
        ratio, short = one.run.wall / two.run.wall, one.run.wall <= LONG_RUN_SECONDS
        cell = f"{ratio:.2f}" + (f" (one job takes {one.run.wall:.1f} s)" if short else "")
        return same_file(
            extended(cost().score(two, []), "Ratio", cell, short or ratio >= TWO_JOB_GAIN), one, two
        )

    target = f"{TWO_JOB_GAIN} times one job's speed if that takes over {LONG_RUN_SECONDS} s, the same file"
    return Case(f"speed-{name}-jobs-2", target, run)


@contextmanager
def local_cluster() -> Iterator[str]:
    """A scheduler and two worker processes on loopback."""
    try:
        from distributed import LocalCluster
    except ImportError as error:
        raise Skipped("the dask extra is not installed") from error
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        yield cluster.scheduler_address


def large_sudoku(bench: Bench) -> Path:
    return bench.make(DATASETS["sudoku-25"]) / "train"


def on_cluster(bench: Bench) -> Result:
    """The CPU time and the memory are the client's alone."""
    one = learn_with(bench, large_sudoku, "speed-sudoku-25-jobs-1", "--jobs", 1)
    with local_cluster() as address:
        spread = learn_with(bench, large_sudoku, "speed-cluster", "--scheduler", address)
    return same_file(cost().score(spread, []), one, spread)


def start_up(bench: Bench) -> Result:
    """The median of five runs."""
    median = sorted((bench.product.run("--help") for _ in range(5)), key=lambda run: run.wall)[2]
    cells = median.cells() | {"Wall s": f"{median.wall:.2f}", "CPU s": f"{median.cpu:.2f}"}
    return Result(cells, ["time"] if median.wall > HELP_SECONDS else [])


CASES = [
    against_peer("queens-8", cost(5), 100, "1,543 s"),
    against_peer("sudoku-9", cost(5), 100, "8,107 s"),
    against_peer("sudoku-4", cost(), 5, "8 s"),
    against_peer("colouring", cost(), 5, "14 s"),
    timed("ward-year", learn_year, cost(10)),
    timed("bundesliga", lambda bench: learn_season(bench, 1994), cost(10)),
    timed("shift-13", learn_largest_roster, cost(60, 2)),
    timed("sudoku-25", generated("sudoku-25"), cost(60, 2)),
    growth("10000-examples", "queens-8", "queens-8-from-10000"),
    growth("1000-nodes", "colouring-100-nodes", "colouring-1000-nodes"),
    two_jobs("shift-13", largest_roster),
    two_jobs("sudoku-25", large_sudoku),
    Case("speed-cluster", "the same file as from one job", on_cluster),
    Case("speed-help", f"{HELP_SECONDS} s", start_up),
]
