"""Peers: the authors' URPILS, and PyConA. Each lives in an environment of its own, and is only run."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from bench import ROOT
from bench.process import Run, measure

# URPILS is under the GPL. It builds only against these versions, and needs a C++ compiler.
URPILS = (
    (
        "Cython==3.0.10",
        "setuptools==69.5.1",
        "wheel",
        "numpy==1.26.4",
        "prolothar-common==6.1.0",
        "graycode==1.0.5",
    ),
    ("--no-build-isolation", "--no-deps", "prolothar-constraint-acquisition==3.0.0"),
)
PYCONA = (("pycona==0.4.1",),)
INSTALL_SECONDS = 3600


def installed(name: str, steps: Sequence[Sequence[str]]) -> Path:
    """The Python of an environment in which pip has taken these steps."""
    home = ROOT / "build" / "peers" / name
    python, done = home / "bin" / "python", home / "installed"
    if not done.exists():
        pip = python, "-m", "pip", "install", "--quiet"
        for command in (sys.executable, "-m", "venv", home), *((*pip, *step) for step in steps):
            measure(command, INSTALL_SECONDS).require(f"installing {name}")
        done.touch()
    return python


def learn(train: Path, cap: float) -> Run:
    """The constraints go to peer.txt, beside the folder. Reaching the cap is a result, not a failure."""
    run = measure([installed("urpils", URPILS), "-I", Path(__file__).with_name("peer_driver.py"), train], cap)
    train.with_name("peer.txt").write_text(run.stdout, encoding="utf-8")
    return run if run.capped else run.require("the peer")


def ask(algorithm: str, puzzle: str, size: int, cap: float) -> str:
    """PyConA's questions and its longest wait, on its own model of the puzzle."""
    driver = ROOT / "bench" / "asking" / "pycona_driver.py"
    run = measure([installed("pycona", PYCONA), "-I", driver, algorithm, puzzle, size], cap)
    if run.capped:
        return f"{algorithm} unfinished after {cap:.0f} s"
    questions, wait = json.loads(run.require("PyConA").stdout.splitlines()[-1])
    return f"{algorithm} {questions:,} ({wait:.1f} s)"
