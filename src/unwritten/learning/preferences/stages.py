"""Sharing a time limit between stages."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from unwritten.findings import Effort


@dataclass
class Stages:
    effort: Effort
    cut_short: bool = False  # some stage has used up its time

    @contextmanager
    def share(self, share: float) -> Iterator[Effort]:
        """For a stage that must leave the rest of the remaining time to those after it."""
        stage = replace(self.effort, deadline=time.monotonic() + share * self.effort.seconds_left)
        yield stage
        self.cut_short |= stage.expired
