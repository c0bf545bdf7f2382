"""Fast Downward and ENHSP, run as tools from their PyPI packages."""

import re
import shutil
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from bench.case import Skipped
from bench.planning.simulator import Atom, Simulator, initial_state, read_pddl, value_of
from bench.process import measure

SECONDS = 30


def _folder(package: str) -> Path:
    if not (spec := find_spec(package)) or not spec.origin:
        raise Skipped(f"{package} is not installed")
    return Path(spec.origin).parent


def plan(domain: Path, problem: Path, numeric: bool) -> list[Atom] | None:
    """None if the planner finds no plan in time."""
    with tempfile.TemporaryDirectory() as scratch:
        found = Path(scratch) / "plan"
        command: list[object]
        if numeric:
            if not shutil.which("java"):
                raise Skipped("ENHSP needs java")
            jar = _folder("up_enhsp") / "ENHSP" / "enhsp.jar"
            command = ["java", "-jar", jar, "-o", domain, "-f", problem, "-sp", found, "-planner", "sat-hadd"]
        else:
            script = _folder("up_fast_downward") / "downward" / "fast-downward.py"
            files = ["--plan-file", found, "--sas-file", Path(scratch) / "task"]
            command = [sys.executable, script, *files, "--alias", "lama-first", domain, problem]
        measure(command, SECONDS)
        if not found.exists():
            return None
        return [
            tuple(step.split()) for step in re.findall(r"(?m)^[^;(\n]*\((.*?)\)", found.read_text().lower())
        ]


def is_valid(steps: list[Atom], domain: Path, problem: Path, true: Simulator) -> bool:
    task = read_pddl(domain, problem)
    state = initial_state(task)
    for step in steps:
        if not (following := true.successor(state, step)):
            return False
        state = following
    return all(value_of(goal, state, {}) for goal in task.goals)
