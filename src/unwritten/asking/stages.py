"""First the hard rules, then the preferences among the solutions that they allow."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from unwritten.asking.learner import Learner, with_findings
from unwritten.asking.questions import PREFERENCE_KINDS, Critique, Exchange, Question
from unwritten.data.examples import Example
from unwritten.findings import Findings
from unwritten.rules.syntax import Model, Rule


class Stages(Learner):
    """`later` makes the second learner from the rules that the first has found."""

    def __init__(self, first: Learner, later: Callable[[Model], Learner], given: Model) -> None:
        self._first, self._later, self._given = first, later, given
        self._second: Learner | None = None
        self._heard: tuple[Exchange, ...] | None = None
        self._wishes: list[Exchange] = []

    def hear(self, exchanges: Sequence[Exchange]) -> None:
        about_rules = tuple(e for e in exchanges if e.question.kind not in PREFERENCE_KINDS)
        self._wishes = [e for e in exchanges if e.question.kind in PREFERENCE_KINDS]
        if about_rules != self._heard:
            self._heard, self._second = about_rules, None
            self._first.hear(about_rules)
            self.conflict = self._first.conflict
        if self._second:
            self._second.hear(self._wishes)
        elif self._wishes:  # they must show in the rules from the start of a resumed session
            self.question()

    def question(self) -> Question | None:
        if not self._second and (question := self._first.question()):
            return question
        last = self._first if self.conflict else self._second or self._begun()
        question, self.ending = last.question(), last.ending
        return question

    def _begun(self) -> Learner:
        self._second = self._later(with_findings(self._given, self._first.findings()))
        self._second.hear(self._wishes)
        return self._second

    def findings(self) -> Findings:
        first = self._first.findings()
        if not self._second:
            return first
        second = self._second.findings()
        return replace(first, found=first.found + second.found, notes=first.notes + second.notes)

    def unsettled(self) -> float:
        return (self._first.unsettled() + (self._second.unsettled() if self._second else 1)) / 2

    def best(self) -> Example | None:
        return (self._second or self._first).best()

    def suggestions(self, question: Critique) -> tuple[Rule, ...]:
        return (self._second or self._first).suggestions(question)
