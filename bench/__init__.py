"""The benchmark. It drives `unwritten` as a process and judges it with checkers of its own."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "bench"
SHARED = ROOT.parent / "shared" / "data"
