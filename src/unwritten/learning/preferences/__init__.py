"""Soft rules and their weights. See docs/preferences.md."""

from unwritten.learning.preferences.listing import soft_candidates

__all__ = ["soft_candidates"]
