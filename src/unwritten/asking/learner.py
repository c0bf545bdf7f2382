"""What a session needs of a learner. A learner does no input or output."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from unwritten.asking.questions import Exchange, Question
from unwritten.findings import Findings
from unwritten.rules.english import english
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Model


class Learner(Protocol):
    """Its state follows from the answers alone, which is what makes undoing and resuming work."""

    def hear(self, exchanges: Sequence[Exchange]) -> None:
        """Take all the answers so far, in place of those heard before.

        Usually there is one more than last time; after an undo there are fewer. They may include questions
        of any kind, which this learner never asked.
        """

    def question(self) -> Question | None:
        """The question that would teach the most, or None when it is done. It avoids any "don't know"."""

    def findings(self) -> Findings:
        """The rules so far. It is called after every answer."""

    def unsettled(self) -> float:
        """The share of the work that is still open, from 1 down to 0."""


def with_findings(given: Model, findings: Findings) -> Model:
    """A finding takes the place of the given statement that says the same; the others follow."""
    decisions = findings.decisions or given.decisions
    found = {rule_id(finding.rule): finding.rule for finding in findings.found}
    kept = [replace(found.pop(rule_id(rule), rule), comment=rule.comment) for rule in given.rules]
    new = [replace(rule, comment=rule.comment or english(rule, decisions)) for rule in found.values()]
    stated = {line.set for line in given.known}
    known = (*given.known, *(line for line in findings.known if line.set not in stated))
    return replace(given, decisions=decisions, rules=(*kept, *new), known=known, file=None)
