"""When a search stops."""

import math
import time
from dataclasses import dataclass, replace

from unwritten.findings import Effort

# Without a time limit, the work spent on bettering an answer. A proof that it is the best may take for ever.
PATIENCE = 20.0


@dataclass(frozen=True)
class Limit:
    """Work is CP-SAT's deterministic time: roughly seconds, but it repeats. Times are `time.monotonic`'s.

    `work` and `deadline` end any search. `patience` and `settle_by` end one that already has an answer.
    """

    work: float = math.inf
    deadline: float = math.inf
    patience: float = math.inf
    settle_by: float = math.inf
    jobs: int = 1  # threads; they change how soon the answer comes, and not what it is

    @staticmethod
    def of(effort: Effort) -> "Limit":
        patience = PATIENCE if effort.deadline == math.inf else math.inf
        return Limit(deadline=effort.deadline, patience=patience, jobs=effort.jobs)

    @property
    def passed(self) -> bool:
        return self.work <= 0 or time.monotonic() >= self.deadline

    def less(self, work: float) -> "Limit":
        return replace(self, work=self.work - work, patience=self.patience - work)

    def at_most(self, work: float) -> "Limit":
        return replace(self, work=min(self.work, work))

    def settled(self) -> "Limit":
        """The limit once there is an answer."""
        return replace(self.at_most(self.patience), deadline=min(self.deadline, self.settle_by))

    def shared(self, searches: int) -> "Limit":
        """The limit for the first of several searches, which must leave time for the others."""
        now = time.monotonic()
        return replace(self, settle_by=now + (min(self.deadline, self.settle_by) - now) / searches)
