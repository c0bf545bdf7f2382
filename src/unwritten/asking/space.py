"""The candidate rules that questions choose among, whatever the shape of the data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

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


@dataclass(frozen=True, eq=False)
class Wanted:
    """What the next `valid` question is for."""

    belief: Belief
    targets: Floats  # per candidate: how much it needs a question
    worth: Worth
    rng: np.random.Generator
    is_brief: bool  # a rule that takes many decisions to break can be put in words, and is left out


class Space(ABC):
    """Candidates are numbered, with the stated rules first. Questions are made up about `instance`."""

    instance: Instance
    priors: Floats
    # Sets of candidates that differ only in the objects that they name. Either many are rules, or few.
    siblings: Sequence[Ints] = ()

    @abstractmethod
    def rule(self, candidate: int) -> Rule: ...

    @abstractmethod
    def find(self, rule: Rule) -> int | None: ...

    def adopt(self, rule: Rule) -> None:  # noqa: B027
        """Make it a candidate, if it can be one. An earlier sitting asked about it."""

    def twins(self, candidate: int) -> list[int]:
        """The candidates that say the same as a stated one, itself among them."""
        return [candidate]

    def stricter(self, candidate: int) -> Ints:
        """Candidates that are known to imply this one, and last itself."""
        return np.array([candidate])

    @abstractmethod
    def broken(self, question: Valid, firm: Mask | None = None) -> Mask:
        """The candidates that are broken however the open decisions are made, within the `firm` rules."""

    @abstractmethod
    def faults(self, examples: Sequence[Example]) -> Floats:
        """(examples, candidates): how far each is from being kept. 0 if it is kept."""

    @abstractmethod
    def proposal(self, wanted: Wanted) -> Valid | None:
        """The best question found."""

    @abstractmethod
    def adds_to(self, belief: Belief, candidate: int, rng: np.random.Generator) -> bool:
        """It forbids something that the rules so far are seen to allow."""

    @abstractmethod
    def solution(self, belief: Belief, rng: np.random.Generator, turn: int) -> Valid | None:
        """A whole solution of the likeliest rules, of a kind that changes from turn to turn."""

    @abstractmethod
    def suspect(self, refused: Valid) -> None:
        """Add candidates that forbid this, every part of which is needed to make it invalid."""

    def tidied(self, found: list[Finding]) -> Findings:
        return Findings(tuple(found))
