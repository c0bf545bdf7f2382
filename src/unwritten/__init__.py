"""Learn the rules behind past solutions, check new ones against them, and make more."""

from importlib import import_module
from typing import TYPE_CHECKING

from unwritten.errors import InputError

if TYPE_CHECKING:
    from unwritten.api.actions import ActionRule, Domain, actions, check_traces
    from unwritten.api.asking import ask
    from unwritten.api.checking import Checked, Violation, check
    from unwritten.api.comparing import Compared, Difference, compare
    from unwritten.api.effort import OutOfTime
    from unwritten.api.exporting import Exported, export
    from unwritten.api.formulas import Formula, Recovered, Undecided, WrongCell, formulas
    from unwritten.api.inferring import Belief, Inferred, infer
    from unwritten.api.learned import Learned, Slip
    from unwritten.api.learning import learn
    from unwritten.api.preferring import Preferences, prefer
    from unwritten.api.repairing import Repair, Repaired, repair
    from unwritten.api.reporting import Drawing, Report, draw, report
    from unwritten.api.rules import Rule, Rules
    from unwritten.api.solutions import Conflict, Reason, Solution, Solved
    from unwritten.api.solving import solve

__all__ = [
    "ActionRule",
    "Belief",
    "Checked",
    "Compared",
    "Conflict",
    "Difference",
    "Domain",
    "Drawing",
    "Exported",
    "Formula",
    "Inferred",
    "InputError",
    "Learned",
    "OutOfTime",
    "Preferences",
    "Reason",
    "Recovered",
    "Repair",
    "Repaired",
    "Report",
    "Rule",
    "Rules",
    "Slip",
    "Solution",
    "Solved",
    "Undecided",
    "Violation",
    "WrongCell",
    "actions",
    "ask",
    "check",
    "check_traces",
    "compare",
    "draw",
    "export",
    "formulas",
    "infer",
    "learn",
    "prefer",
    "repair",
    "report",
    "solve",
]

# Each module of `api` loads when one of its names is first used, so that the command starts at once.
_MODULES = {
    "actions": ("ActionRule", "Domain", "actions", "check_traces"),
    "asking": ("ask",),
    "checking": ("Checked", "Violation", "check"),
    "comparing": ("Compared", "Difference", "compare"),
    "effort": ("OutOfTime",),
    "exporting": ("Exported", "export"),
    "formulas": ("Formula", "Recovered", "Undecided", "WrongCell", "formulas"),
    "inferring": ("Belief", "Inferred", "infer"),
    "learned": ("Learned", "Slip"),
    "learning": ("learn",),
    "preferring": ("Preferences", "prefer"),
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
