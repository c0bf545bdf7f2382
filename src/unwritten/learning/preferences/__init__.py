"""Soft rules and their weights. See docs/preferences.md."""

from unwritten.learning.preferences.learner import Preferred, learn
from unwritten.learning.preferences.listing import soft_candidates

__all__ = ["Preferred", "learn", "soft_candidates"]
