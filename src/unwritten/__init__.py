"""Learn the rules behind past solutions, check new ones against them, and make more."""

from importlib import import_module
from typing import TYPE_CHECKING

from unwritten.errors import InputError

if TYPE_CHECKING:
    from unwritten.api.checking import Checked, Violation, check
    from unwritten.api.comparing import Compared, Difference, compare
    from unwritten.api.learning import learn
    from unwritten.api.repairing import Repair, Repaired, repair
    from unwritten.api.reporting import Drawing, Report, draw, report
    from unwritten.api.rules import Rule, Rules
    from unwritten.api.solutions import Conflict, Reason, Solution, Solved
    from unwritten.api.solving import solve

__all__ = [
    "Checked",
    "Compared",
    "Conflict",
    "Difference",
    "Drawing",
    "InputError",
    "Reason",
    "Repair",
    "Repaired",
    "Report",
    "Rule",
    "Rules",
    "Solution",
    "Solved",
    "Violation",
    "check",
    "compare",
    "draw",
    "learn",
    "repair",
    "report",
    "solve",
]

# Each module of `api` loads when one of its names is first used, so that the command starts at once.
_MODULES = {
    "checking": ("Checked", "Violation", "check"),
    "comparing": ("Compared", "Difference", "compare"),
    "learning": ("learn",),
    "repairing": ("Repair", "Repaired", "repair"),
    "reporting": ("Drawing", "Report", "draw", "report"),
    "rules": ("Rule", "Rules"),
    "solutions": ("Conflict", "Reason", "Solution", "Solved"),
    "solving": ("solve",),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"unwritten.api.{module}"), name)
    raise AttributeError(f"module 'unwritten' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
