"""URPILS: Wiegand, Klakow and Vreeken, "What Are the Rules? Discovering Constraints from Data" (2024)."""

from unwritten.learning.urpils.search import learn

__all__ = ["learn"]
