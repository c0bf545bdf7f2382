"""Whole processes, measured."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


class Failed(Exception):
    """A command crashed, refused its input or ran past the cap."""


@dataclass(frozen=True)
class Run:
    stdout: str
    stderr: str
    status: int
    capped: bool
    wall: float
    cpu: float
    megabytes: float
    """Peak resident memory of the largest process, not the sum over workers."""

    def cells(self) -> dict[str, str]:
        return {"Wall s": f"{self.wall:.1f}", "CPU s": f"{self.cpu:.1f}", "Peak MB": f"{self.megabytes:.0f}"}

    def require(self, what: str, statuses: Sequence[int] = (0,)) -> "Run":
        if self.capped:
            raise Failed(f"{what} was stopped after {self.wall:.0f} s")
        # Python also exits with 1 when it crashes, but then without a result.
        if self.status not in statuses or (self.status and not self.stdout):
            raise Failed(f"{what} exited with {self.status}: {_last_line(self.stderr)}")
        return self


def measure(command: Sequence[object], cap: float) -> Run:
    stopwatch = Path(__file__).with_name("stopwatch.py")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "cost.json"
        arguments = map(str, (sys.executable, "-I", "-S", stopwatch, report, cap, *command))
        done = subprocess.run(
            list(arguments), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        if not report.exists():
            raise Failed(f"could not start {command[0]}: {_last_line(done.stderr)}")
        return Run(done.stdout, done.stderr, **json.loads(report.read_text()))


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]
