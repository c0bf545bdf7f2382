"""The seven kinds of question, and their answers. `None` always means "don't know"."""

from dataclasses import dataclass, field
from typing import ClassVar, Final, Literal

from unwritten.data.instance import Instance, Value
from unwritten.rules.syntax import Rule

# A decision: its objects in dimension order, or for a table `(column, value)`.
Pick = tuple[Value, ...]
Picks = tuple[Pick, ...]


@dataclass(frozen=True)
class _About:
    """The objects and facts that a question is about. `example` names them where the data have several."""

    instance: Instance = field(kw_only=True, repr=False)
    example: str | None = field(default=None, kw_only=True, compare=False)


@dataclass(frozen=True)
class Valid(_About):
    """Is this allowed so far? Decisions that are not shown are open. The answer is a bool."""

    kind: ClassVar[str] = "valid"
    true: Picks
    false: Picks = ()

    @property
    def size(self) -> int:
        return len(self.true) + len(self.false)

    @property
    def is_whole(self) -> bool:
        """Nothing is open. A decided value goes with its row, and is not counted."""
        first = self.instance.decisions[0]
        return self.size == (
            self.instance.spans[first.name].stop if first.dimensions else self.instance.width
        )


@dataclass(frozen=True)
class IsRule(_About):
    """Is this a rule? The answer is a bool."""

    kind: ClassVar[str] = "rule"
    rule: Rule


@dataclass(frozen=True)
class Equivalent(_About):
    """Are these all the rules? The answer is True or a `CounterExample`."""

    kind: ClassVar[str] = "equivalent"
    rules: tuple[Rule, ...]
    draft: Picks = field(default=(), compare=False)  # a solution of theirs, to edit into a counter-example


@dataclass(frozen=True)
class Score(_About):
    """How good is this solution? The answer is a float, and higher is better."""

    kind: ClassVar[str] = "score"
    true: Picks


@dataclass(frozen=True)
class Compare(_About):
    """Which of these solutions is best? The answer is its index from 0, or `EQUAL`."""

    kind: ClassVar[str] = "compare"
    options: tuple[Picks, ...]


@dataclass(frozen=True)
class Improve(_About):
    """Can you make this solution better? The answer is the better one's `Picks`."""

    kind: ClassVar[str] = "improve"
    true: Picks


@dataclass(frozen=True)
class Critique(_About):
    """Why is one better than the other? The answer is the missing `Rule`."""

    kind: ClassVar[str] = "critique"
    worse: Picks
    better: Picks


@dataclass(frozen=True)
class CounterExample:
    """A whole solution on which the rules are wrong, and what it really is."""

    true: Picks
    valid: bool


Question = Valid | IsRule | Equivalent | Score | Compare | Improve | Critique
EQUAL: Final = "equal"  # the options are about as good as each other
Answer = bool | int | float | Picks | Rule | CounterExample | Literal["equal"] | None

RULE_KINDS = (Valid.kind, IsRule.kind, Equivalent.kind)
PREFERENCE_KINDS = (Score.kind, Compare.kind, Improve.kind, Critique.kind)
KINDS = (*RULE_KINDS, *PREFERENCE_KINDS)


@dataclass(frozen=True)
class Exchange:
    question: Question
    answer: Answer
