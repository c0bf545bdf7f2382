"""Sharing a time limit between stages."""

import time
from dataclasses import replace

from unwritten.findings import Effort


def share_of(effort: Effort, share: float) -> Effort:
    """For a stage that must leave time for those after it."""
    return replace(effort, deadline=time.monotonic() + share * effort.seconds_left)
