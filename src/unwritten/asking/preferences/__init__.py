"""Preferences from scores, comparisons, improvements and critiques."""

from unwritten.asking.preferences.elicitation import Elicitation

__all__ = ["Elicitation"]
