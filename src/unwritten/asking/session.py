"""One sitting of questions and answers, whoever answers them."""

import math
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from unwritten.asking.journal import Journal, journal_path
from unwritten.asking.learner import Learner, with_findings
from unwritten.asking.questions import Answer, Exchange, Question
from unwritten.data.examples import Examples
from unwritten.findings import Effort
from unwritten.io.files import write_atomically
from unwritten.rules.printer import model_text
from unwritten.rules.syntax import Model


class Session:
    """With an `output`, it takes up the answers that an earlier session left beside it.

    Each answer, and then the rules file, is on disk before the next question is chosen, so a front end has
    nothing to do when it stops. It is for one thread at a time.
    """

    def __init__(
        self,
        learner: Learner,
        examples: Examples,
        given: Model | None = None,
        output: Path | None = None,
        effort: Effort | None = None,
        max_questions: int | None = None,
    ) -> None:
        self.learner = learner
        self.examples = examples
        self.output = output
        self.effort = effort or Effort()
        self.journal = None if output is None else Journal(journal_path(output))
        self.exchanges = tuple(self.journal.load(examples.instances) if self.journal else ())
        self._most = math.inf if max_questions is None else max_questions
        self._given = replace(given or Model(examples.decisions), ignored=examples.ignored)
        learner.hear(self.exchanges)

    @cached_property
    def question(self) -> Question | None:
        """The same one until it is answered. None when nothing is left to ask, or the time is up."""
        is_over = self.effort.expired or len(self.exchanges) >= self._most
        question = None if is_over else self.learner.question()
        if question is None:  # a learner may settle more once it has nothing left to ask
            self._publish()
        return question

    @cached_property
    def rules(self) -> Model:
        """The given statements and what has been learned so far, each with its English as its comment."""
        return with_findings(self._given, self.learner.findings())

    @property
    def unsettled(self) -> float:
        """The share of the work that is still open, from 1 down to 0."""
        return self.learner.unsettled()

    def answer(self, answer: Answer) -> None:
        """Answer `question`. None is "don't know"; `forms.read_answer` makes an answer from JSON."""
        if self.question is None:
            raise ValueError("there is no question to answer")
        self._become((*self.exchanges, Exchange(self.question, answer)))

    def undo(self) -> bool:
        """Take the last answer back, and put its question again. False if there is none."""
        if not self.exchanges:
            return False
        last = self.exchanges[-1].question
        self._become(self.exchanges[:-1])
        self.question = last
        return True

    def _become(self, exchanges: tuple[Exchange, ...]) -> None:
        if self.journal:
            self.journal.save(exchanges)
        self.exchanges = exchanges
        vars(self).pop("question", None)
        self.learner.hear(exchanges)
        self._publish()

    def _publish(self) -> None:
        vars(self).pop("rules", None)
        if self.output and (self.exchanges or journal_path(self.output).exists()):
            write_atomically(self.output, model_text(self.rules))
