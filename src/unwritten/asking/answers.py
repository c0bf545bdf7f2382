"""What the answers so far say about the candidates."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

from unwritten.asking.belief import STATED_ERROR, Belief, Observation
from unwritten.asking.picks import is_table, picks_at, picks_of, values_of
from unwritten.asking.questions import CounterExample, Equivalent, Exchange, IsRule, Valid
from unwritten.asking.start import Start
from unwritten.data.examples import Example
from unwritten.ground.rows import Ints, Mask

# A refusal is this many times as likely to come from a rule that is no candidate as from a slip.
_STRANGERS_PER_SLIP = 2


def whole(example: Example, name: str | None = None) -> Valid:
    """The question whether an example is valid."""
    instance = example.instance
    false = () if is_table(instance) else picks_at(instance, np.flatnonzero(example.values == 0))
    return Valid(picks_of(instance, example.values), false, instance=instance, example=name)


class Breakages:
    """The candidates that each question breaks, kept until the space gains candidates."""

    def __init__(self, start: Start) -> None:
        self._space, self._examples = start.space, [*start.invalid, *start.pool]
        self.invalid = [whole(example) for example in start.invalid]
        self._known: dict[Valid, Ints] = {}
        self._size = -1

    def __getitem__(self, question: Valid) -> Ints:
        if self._size != len(self._space.priors):
            self._size = len(self._space.priors)
            broken = self._space.broken_by(self._examples)
            self._known = {
                whole(e): np.flatnonzero(row) for e, row in zip(self._examples, broken, strict=True)
            }
        if question not in self._known:
            self._known[question] = np.flatnonzero(self._space.broken(question))
        return self._known[question]


class Answers:
    def __init__(self, start: Start, breakages: Breakages, exchanges: Sequence[Exchange]) -> None:
        space = start.space
        size = len(space.priors)
        self.observations = [(q, Observation(breakages[q], False, STATED_ERROR)) for q in breakages.invalid]
        self.verdicts = np.zeros(
            size
        )  # in words: the times each was called a rule, less the times it was not
        self.put = np.zeros(size, np.int64)  # the times each was put in words
        self.shown = np.zeros(size, np.int64)  # the times each was broken in a question
        self.unknown = np.zeros(size, np.int64)  # the times that this got a "don't know"
        implied = np.zeros(size)
        refusals: Counter[Valid] = Counter()
        for exchange in exchanges:
            match exchange.question, exchange.answer:
                case Valid() as question, None:
                    self.unknown[breakages[question]] += 1
                case Valid() as question, bool(valid):
                    self.shown[breakages[question]] += 1
                    if valid:
                        self.observations.append(
                            (question, Observation(breakages[question], True, start.error))
                        )
                    else:
                        refusals[question] += 1
                case Equivalent(instance=instance), CounterExample(true, valid):
                    question = whole(
                        Example("", instance, values_of(instance, true)), exchange.question.example
                    )
                    self.observations.append(
                        (question, Observation(breakages[question], valid, STATED_ERROR))
                    )
                case IsRule(rule), answer if (candidate := space.find(rule)) is not None:
                    self.put[candidate] += 1
                    self.verdicts[candidate] += (answer is True) - (answer is False)
                    implied[space.stricter(candidate)[:-1]] -= answer is False
        for question, times in refusals.items():
            # Asking again rules out a slip, but not a rule that is no candidate.
            otherwise = start.error**times + _STRANGERS_PER_SLIP * start.error
            self.observations.append((question, Observation(breakages[question], False, otherwise)))
        priors = expit(logit(space.priors) - logit(STATED_ERROR) * (self.verdicts + implied))
        priors[start.barred] = 0
        self.belief = Belief(priors, [seen for _, seen in self.observations])

    @property
    def unexplained(self) -> list[Valid]:
        return [q for q, seen in self.observations if not seen.valid and self.belief.is_unexplained(seen)]

    def mask(self, candidates: Ints) -> Mask:
        mask = np.zeros(len(self.put), bool)
        mask[candidates] = True
        return mask
