"""What every learner is told, and what it hands back."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from unwritten.rules.syntax import Decision, Known, Rule


@dataclass(frozen=True)
class Finding:
    """A rule or a hunch (see `Rule.status`), with the evidence for it."""

    rule: Rule
    bits: float
    former: frozenset[str] = frozenset()  # the ids of the examples that began before the rule did
    before: Rule | None = None  # what held in those


@dataclass(frozen=True)
class Findings:
    """New rules, then hunches, best first. A given rule may be among them, to state its evidence."""

    found: tuple[Finding, ...]
    known: tuple[Known, ...] = ()
    decisions: tuple[Decision, ...] | None = None  # set by a learner that renames or bounds the decisions
    notes: tuple[str, ...] = ()
    complete: bool = True  # false if the time limit cut the search short


def _silently(stage: str, done: float) -> None:
    """Report no progress."""


@dataclass(frozen=True)
class Effort:
    """How a search may run. `progress` is told the stage and the share of the whole that is done."""

    seed: int = 0
    deadline: float = math.inf  # on the clock of time.monotonic
    jobs: int = 1
    scheduler: str | None = None
    progress: Callable[[str, float], None] = _silently

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.deadline - time.monotonic())

    @property
    def expired(self) -> bool:
        return self.seconds_left == 0

    def part(self, share: float, done: float = 0, of_whole: float = 1) -> "Effort":
        """For a step that may take this share of the time left, and is so much of the whole progress."""
        return replace(
            self,
            deadline=time.monotonic() + share * self.seconds_left,
            progress=partial(_within, self.progress, done, of_whole),
        )


def _within(
    progress: Callable[[str, float], None], start: float, width: float, stage: str, done: float
) -> None:
    progress(stage, start + width * done)
