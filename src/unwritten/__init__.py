"""Learn the rules behind past solutions, check new ones against them, and make more."""

from importlib import import_module
from typing import TYPE_CHECKING

from unwritten.errors import InputError

if TYPE_CHECKING:
    from unwritten.api.checking import Checked, Violation, check
    from unwritten.api.learning import learn
    from unwritten.api.rules import Rule, Rules

__all__ = ["Checked", "InputError", "Rule", "Rules", "Violation", "check", "learn"]

# Each module of `api` loads when one of its names is first used, so that the command starts at once.
_MODULES = {
    "checking": ("Checked", "Violation", "check"),
    "learning": ("learn",),
    "rules": ("Rule", "Rules"),
}


def __getattr__(name: str) -> object:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"unwritten.api.{module}"), name)
    raise AttributeError(f"module 'unwritten' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
