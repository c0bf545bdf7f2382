"""When a search stops."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from unwritten.findings import Effort

# Without a time limit, the work spent on bettering an answer. A proof that it is the best may take for ever.
PATIENCE = 15.0
_HANDOVER = 2.0  # the most seconds of a time limit that are kept for checking and writing the answer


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
    pulse: Callable[[], None] | None = None  # called several times a second; it may raise, to cancel

    @staticmethod
    def of(effort: Effort, stage: str = "", done: float = 0.0, share: float = 1.0) -> "Limit":
        """With a `stage`, its progress is reported as this `share` of the whole, after what is `done`."""
        started, is_open = time.monotonic(), effort.deadline == math.inf
        deadline = effort.deadline - min(effort.seconds_left / 20, _HANDOVER)

        def pulse() -> None:
            spent = time.monotonic() - started
            effort.progress(
                stage, done + share * spent / (spent + (PATIENCE if is_open else effort.seconds_left))
            )

        patience = PATIENCE if is_open else math.inf
        return Limit(deadline=deadline, patience=patience, jobs=effort.jobs, pulse=pulse if stage else None)

    @property
    def passed(self) -> bool:
        return self.work <= 0 or time.monotonic() >= self.deadline

    @property
    def seconds_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)

    def less(self, work: float) -> "Limit":
        return replace(self, work=self.work - work, patience=self.patience - work)

    def at_most(self, work: float) -> "Limit":
        return replace(self, work=min(self.work, work))

    def settled(self) -> "Limit":
        """The limit once there is an answer."""
        return replace(self.at_most(self.patience), deadline=min(self.deadline, self.settle_by))

    def part(self, share: float) -> "Limit":
        """The limit for a step that may take this share of the time that is left."""
        return replace(self, deadline=time.monotonic() + share * self.seconds_left)

    def shared(self, searches: int) -> "Limit":
        """The limit for the first of several searches, which must leave time for the others."""
        now = time.monotonic()
        return replace(self, settle_by=now + (min(self.deadline, self.settle_by) - now) / searches)
