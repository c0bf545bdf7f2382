"""One sitting of questions and answers, whoever answers them."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from unwritten.asking.edits import edits_between, with_edits
from unwritten.asking.journal import Journal, journal_path
from unwritten.asking.learner import Ending, Learner, with_findings
from unwritten.asking.questions import Answer, Exchange, Question
from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.ground.typecheck import typecheck
from unwritten.io.files import read_text, write_atomically
from unwritten.rules.parser import parse_model
from unwritten.rules.printer import model_text
from unwritten.rules.syntax import Model, Rule


class Session:
    """With an `output`, it takes up the answers that an earlier session left beside it.

    Each answer, and then the rules file, is on disk before the next question is chosen, so a front end has
    nothing to do when it stops. What a person writes into that file counts as given from the next answer on,
    which is why `make` builds the learner from the given rules. A session is for one thread at a time.
    """

    def __init__(
        self,
        make: Callable[[Model], Learner],
        examples: Examples,
        given: Model | None = None,
        output: Path | None = None,
        effort: Effort | None = None,
        max_questions: int | None = None,
    ) -> None:
        self.examples, self.output, self.effort = examples, output, effort or Effort()
        self.journal = None if output is None else Journal(journal_path(output))
        self.exchanges = tuple(self.journal.load(examples.instances) if self.journal else ())
        self.file_error: str | None = None  # why the rules file is left as it is, while an edit spoils it
        self._make, self._most = make, math.inf if max_questions is None else max_questions
        given = replace(given or Model(examples.decisions), ignored=examples.ignored, away=examples.away)
        given = replace(given, reading=examples.reading or given.reading)
        self._given = with_edits(given, self.journal.edits if self.journal else None)
        if self.journal and self.journal.written is None:
            self.journal.written = self._file_text()  # what was there before the sitting is no edit
        self._take_edits()
        self.learner = make(self._given)
        self.learner.hear(self.exchanges)

    @cached_property
    def question(self) -> Question | None:
        """The same one until it is answered. If there is none, `ending` says why."""
        question = None if self._limit_reached else self.learner.question()
        if question is None:  # a learner may settle more once it has nothing left to ask
            self._publish()
        return question

    @property
    def ending(self) -> Ending | None:
        """Why there is no question. None while there is one."""
        return None if self.question else self._limit_reached or self.learner.ending

    @property
    def _limit_reached(self) -> Ending | None:
        if len(self.exchanges) >= self._most:
            return Ending.MOST_QUESTIONS
        return Ending.OUT_OF_TIME if self.effort.expired else None

    @cached_property
    def rules(self) -> Model:
        """The given statements and what has been learned so far, each with its English as its comment."""
        return with_findings(self._given, self.learner.findings())

    @property
    def conflict(self) -> tuple[Rule, ...]:
        """Rules, given or confirmed, that together leave no solution. Empty if there are none."""
        return self.learner.conflict

    @property
    def best(self) -> Example | None:
        """The solution that the preferences so far recommend. None before there are any."""
        return self.learner.best()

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

    def finish(self) -> None:
        """Take in any edit since the last answer, before the rules are saved for the last time."""
        self._publish()

    def _become(self, exchanges: tuple[Exchange, ...]) -> None:
        if self.journal:
            self.journal.save(exchanges)
        self.exchanges = exchanges
        vars(self).pop("question", None)
        self.learner.hear(exchanges)
        self._publish()

    def _publish(self) -> None:
        vars(self).pop("rules", None)
        text = model_text(self.rules)
        if self._take_edits():  # looked for last, since the file may be saved while the learner thinks
            self.learner = self._make(self._given)
            self.learner.hear(self.exchanges)
            self._publish()
        elif self.journal and self.output and self.journal.path.exists() and not self.file_error:
            write_atomically(self.output, text)
            self.journal.written = text
            self.journal.save(self.exchanges)

    def _take_edits(self) -> bool:
        """Whether the file has been edited since it was last written or read."""
        self.file_error = None
        if not self.journal:
            return False
        try:
            if not (text := self._file_text()) or text == self.journal.written:
                return False
            edits = edits_between(self._last_written(), parse_model(text, self.output))
            typecheck(edits.rules, self.examples.instances, edits.file)
        except InputError as error:
            self.file_error = f"The answers are saved, but the rules are not until this is mended: {error}"
            return False
        self._given = with_edits(self._given, edits)
        self.journal.edits = with_edits(self.journal.edits or edits, edits)
        self.journal.written = text
        return True

    def _last_written(self) -> Model:
        try:
            return parse_model((self.journal and self.journal.written) or "")
        except InputError:  # there was no file, or it held no rules
            return Model(())

    def _file_text(self) -> str:
        return read_text(self.output) if self.output and self.output.is_file() else ""
