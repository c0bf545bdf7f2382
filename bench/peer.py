"""The authors' URPILS as a peer. It is under the GPL, so it lives in its own environment and is only run."""

import sys
from pathlib import Path

from bench import ROOT
from bench.process import Run, measure

HOME = ROOT / "build" / "peer"
PYTHON = HOME / "bin" / "python"
# The package builds only against these versions, and needs a C++ compiler.
BUILD_NEEDS = ("Cython==3.0.10", "setuptools==69.5.1", "wheel", "numpy==1.26.4")
RUN_NEEDS = ("prolothar-common==6.1.0", "graycode==1.0.5")
PACKAGE = "prolothar-constraint-acquisition==3.0.0"
INSTALL_SECONDS = 3600


def install() -> None:
    if (done := HOME / "installed").exists():
        return
    pip = (PYTHON, "-m", "pip", "install", "--quiet")
    for command in (
        (sys.executable, "-m", "venv", HOME),
        (*pip, *BUILD_NEEDS, *RUN_NEEDS),
        (*pip, "--no-build-isolation", "--no-deps", PACKAGE),
    ):
        measure(command, INSTALL_SECONDS).require("installing the peer")
    done.touch()


def learn(train: Path, cap: float) -> Run:
    """The constraints go to peer.txt, beside the folder. Reaching the cap is a result, not a failure."""
    install()
    run = measure([PYTHON, "-I", Path(__file__).with_name("peer_driver.py"), train], cap)
    train.with_name("peer.txt").write_text(run.stdout, encoding="utf-8")
    return run if run.capped else run.require("the peer")
