"""The candidate rules that questions choose among, whatever the shape of the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from unwritten.asking.belief import Belief
from unwritten.asking.questions import Valid
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.findings import Finding, Findings
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules.syntax import Rule

# What a question that breaks these candidates is worth: 0 if it should not be asked.
Worth = Callable[[Valid, Mask], float]


@dataclass(frozen=True)
class Stated:
    """A rule that comes with a chance of its own: given, or learned from the examples."""

    rule: Rule
    prior: float
    bits: float = 0.0


class Space(Protocol):
    """Candidates are numbered, with the stated rules first. Questions are made up about `instance`."""

    instance: Instance
    priors: Floats

    def rule(self, candidate: int) -> Rule: ...

    def find(self, rule: Rule) -> int | None: ...

    def twins(self, candidate: int) -> list[int]:
        """The candidates that say the same as a stated one, itself among them."""

    def stricter(self, candidate: int) -> Ints:
        """Candidates that are known to imply this one, itself among them."""

    def broken(self, question: Valid) -> Mask:
        """The candidates that are broken however the open decisions are made."""

    def broken_by(self, examples: Sequence[Example]) -> Mask:
        """(examples, candidates)."""

    def proposal(
        self, belief: Belief, targets: Floats, worth: Worth, rng: np.random.Generator
    ) -> Valid | None:
        """The best question found. `targets` says how much each candidate needs one."""

    def adds_to(self, belief: Belief, candidate: int, rng: np.random.Generator) -> bool:
        """It forbids something that the rules so far are seen to allow."""

    def solution(self, belief: Belief, rng: np.random.Generator, turn: int) -> Valid | None:
        """A whole solution of the likeliest rules, of a kind that changes from turn to turn."""

    def suspect(self, refused: Valid) -> None:
        """Add candidates that forbid this, every part of which is needed to make it invalid."""

    def tidied(self, found: list[Finding]) -> Findings: ...
