"""One run of `ask` against an oracle program, and what the oracle noted."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench import ROOT
from bench.case import Bench
from bench.product import Learned

LONGEST_WAIT, MOST_MEGABYTES = 1, 1024


@dataclass(frozen=True)
class Sitting:
    learned: Learned
    waits: list[float]
    """Seconds before each question. The first is left out, since it includes start-up and learning."""
    shown: list[int]
    """The decisions in each question."""

    @property
    def wait(self) -> float:
        """What 95% of the waits stay under."""
        return float(np.quantile(self.waits or [0], 0.95))

    @property
    def shortfalls(self) -> list[str]:
        return ["wait"] * (self.wait > LONGEST_WAIT) + ["memory"] * (
            self.learned.run.megabytes > MOST_MEGABYTES
        )


def sit(bench: Bench, folder: Path, oracle: list[object], *arguments: object) -> Sitting:
    """`oracle` is a module of the benchmark and its arguments, to which the path of its log is added."""
    output, log = folder / "asked.rules", folder / "questions.jsonl"
    for stale in folder.glob("asked.rules*"):
        stale.unlink()
    start = (
        f"import runpy, sys; sys.path[0] = {str(ROOT)!r}; runpy.run_module(sys.argv.pop(1), None, '__main__')"
    )
    command = shlex.join(map(str, [sys.executable, "-c", start, *oracle, log]))
    options = "--oracle", command, "--oracle-timeout", bench.product.cap
    learned = bench.product.learn(output, *arguments, *options, command="ask")
    entries = [json.loads(line) for line in log.read_text().splitlines()]
    return Sitting(learned, [entry[0] for entry in entries[1:]], [sum(entry[2:]) for entry in entries])
