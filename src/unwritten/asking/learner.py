"""What a session needs of a learner. A learner does no input or output."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum

from unwritten.asking.questions import Critique, Exchange, Question
from unwritten.data.examples import Example
from unwritten.findings import Findings
from unwritten.rules.english import english
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Model, Rule


class Ending(Enum):
    """Why the questions stopped, in words for the person who answered them."""

    SETTLED = "There is nothing left to ask."
    UNKNOWN = 'Stopped after several answers of "Don\'t know" in a row. Some things are still open.'
    UNEXPLAINED = "Stopped without a rule for something that you did not allow. Write it into the rules file."
    CONFLICT = "Stopped because the rules conflict: no solution keeps them all."
    MOST_QUESTIONS = "Stopped at the limit on the number of questions. Some things may still be open."
    OUT_OF_TIME = "Stopped at the time limit. Some things may still be open."


class Learner(ABC):
    """Its state follows from the answers alone, which is what makes undoing and resuming work."""

    ending = Ending.SETTLED  # why `question` last returned None
    conflict: tuple[Rule, ...] = ()  # rules, given or confirmed, that together leave no solution

    @abstractmethod
    def hear(self, exchanges: Sequence[Exchange]) -> None:
        """Take all the answers so far, in place of those heard before.

        Usually there is one more than last time; after an undo there are fewer. They may include questions
        of any kind, which this learner never asked.
        """

    @abstractmethod
    def question(self) -> Question | None:
        """The question that would teach the most, or None when it is done. It avoids any "don't know"."""

    @abstractmethod
    def findings(self) -> Findings:
        """The rules so far. It is called after every answer."""

    @abstractmethod
    def unsettled(self) -> float:
        """The share of the work that is still open, from 1 down to 0."""

    def best(self) -> Example | None:
        """The solution that the preferences so far recommend."""
        return None

    def suggestions(self, question: Critique) -> tuple[Rule, ...]:
        """Rules that might answer a critique."""
        return ()


def with_findings(given: Model, findings: Findings) -> Model:
    """A finding takes the place of the given statement that says the same; the others follow."""
    decisions = findings.decisions or given.decisions
    found = {rule_id(finding.rule): finding.rule for finding in findings.found}
    kept = [replace(found.pop(rule_id(rule), rule), comment=rule.comment) for rule in given.rules]
    new = [replace(rule, comment=rule.comment or english(rule, decisions)) for rule in found.values()]
    stated = {line.set for line in given.known}
    known = (*given.known, *(line for line in findings.known if line.set not in stated))
    return replace(given, decisions=decisions, rules=(*kept, *new), known=known, file=None)
