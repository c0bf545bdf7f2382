"""What the answers so far say about the candidates."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from scipy.special import expit, logit

from unwritten.asking.belief import STATED_ERROR, SURE, Belief, Observation
from unwritten.asking.picks import values_of, whole
from unwritten.asking.questions import CounterExample, Equivalent, Exchange, IsRule, Picks, Valid
from unwritten.asking.start import Start
from unwritten.data.examples import Example
from unwritten.ground.rows import Floats, Ints, Mask

# A refusal is this many times as likely to come from a rule that is no candidate as from a slip.
_STRANGERS_PER_SLIP = 2
# A counter-example that differs from the draft in at most so many decisions was made by editing it. What the
# edit breaks is then so many times as likely to be the missing rule.
_EDITED, _MEANT = 12, 30.0
# The rate of rules among siblings starts from their prior, which counts as this many rules found.
_RATE_WEIGHT, _HIGHEST_RATE = 0.6, 0.45


class Breakages:
    """The candidates that each question breaks, kept until the space gains candidates."""

    def __init__(self, start: Start) -> None:
        self._space, self._examples = start.space, [*start.invalid, *start.pool]
        self.invalid = [whole(example) for example in start.invalid]
        self._known: dict[Valid, Ints] = {}
        self._faults: dict[tuple[Equivalent, Picks], Floats] = {}
        self._size = -1

    def __getitem__(self, question: Valid) -> Ints:
        self._refresh()
        if question not in self._known:
            self._known[question] = np.flatnonzero(self._space.broken(question))
        return self._known[question]

    def faults(self, question: Equivalent, true: Picks) -> Floats:
        """Of a whole solution for the question's objects and facts."""
        self._refresh()
        if (question, true) not in self._faults:
            example = Example("", question.instance, values_of(question.instance, true))
            self._faults[question, true] = self._space.faults([example])[0]
        return self._faults[question, true]

    def _refresh(self) -> None:
        if self._size != len(self._space.priors):
            self._size, self._faults = len(self._space.priors), {}
            faults = zip(self._examples, self._space.faults(self._examples), strict=True)
            self._known = {whole(example): np.flatnonzero(row) for example, row in faults}


class Answers:
    """`impossible` candidates are known to leave no solution beside the firm rules."""

    def __init__(
        self, start: Start, breakages: Breakages, exchanges: Sequence[Exchange], impossible: Collection[int]
    ) -> None:
        self._start, self._breakages = start, breakages
        space, size = start.space, len(start.space.priors)
        self.observations = [(q, Observation(breakages[q], False, STATED_ERROR)) for q in breakages.invalid]
        # Per candidate: the times that it was put in words, and its latest run of yeses (+) or noes (-).
        self.put, self.verdicts = np.zeros((2, size), np.int64)
        # Per candidate: the questions that broke it and had an answer, and those that got a "don't know".
        self.shown, self.unknown = np.zeros((2, size), np.int64)
        self._odds = logit(space.priors)
        self._hear(exchanges)
        # Some candidates are broken by what the firm rules force in any solution.
        is_impossible = self.mask(impossible) | space.broken(Valid((), instance=space.instance), self.firm)
        self._odds[(is_impossible & ~self.firm) | self.mask(start.barred)] = -np.inf
        self.belief = self._weighed()
        if self._adapt_siblings():
            self.belief = self._weighed()

    @property
    def firm(self) -> Mask:
        """The rules that were given, called rules, or proven by the examples."""
        return np.asarray((self.verdicts > 0) | ((self._start.space.priors >= SURE) & (self.verdicts == 0)))

    @property
    def unexplained(self) -> list[Valid]:
        return [q for q, seen in self.observations if not seen.valid and self.belief.is_unexplained(seen)]

    def mask(self, candidates: Ints | Collection[int]) -> Mask:
        mask = np.zeros(len(self.put), bool)
        mask[np.fromiter(candidates, np.int64)] = True
        return mask

    def _weighed(self) -> Belief:
        return Belief(expit(self._odds), [seen for _, seen in self.observations])

    def _hear_verdict(self, question: IsRule, answer: object) -> None:
        if (candidate := self._start.space.find(question.rule)) is None:
            return
        self.put[candidate] += 1
        if answer is True:
            self.verdicts[candidate] = max(self.verdicts[candidate], 0) + 1
            self._odds[candidate] = max(self._odds[candidate], 0) - logit(STATED_ERROR)
        elif answer is False:  # the last word counts, since a rule is asked again only to be thought over
            self.verdicts[candidate] = min(self.verdicts[candidate], 0) - 1
            stricter = self._start.space.stricter(candidate)
            open_ = stricter[self._start.space.priors[stricter] < 1]
            self._odds[open_] = np.minimum(self._odds[open_], 0) + logit(STATED_ERROR)

    def _hear(self, exchanges: Sequence[Exchange]) -> None:
        error, refusals = self._start.error, Counter[Valid]()
        for exchange in exchanges:
            match exchange.question, exchange.answer:
                case Valid() as question, None:
                    self.unknown[self._breakages[question]] += 1
                case Valid() as question, bool(valid):
                    self.shown[self._breakages[question]] += 1
                    if valid:
                        self.observations.append(
                            (question, Observation(self._breakages[question], True, error))
                        )
                    else:
                        refusals[question] += 1
                case IsRule() as question, answer:
                    self._hear_verdict(question, answer)
                case Equivalent() as question, CounterExample() as example:
                    self._hear_counter_example(question, example)
        for question, times in refusals.items():
            broken = self._breakages[question]
            if self.firm.any() and not question.is_whole:
                # A person also refuses what the firm rules leave no way to complete.
                implied = self._start.space.broken(question, self.firm) & ~self.firm
                broken = np.union1d(broken, np.flatnonzero(implied))
            # Asking again rules out a slip, but not a rule that is no candidate.
            otherwise = error**times + _STRANGERS_PER_SLIP * error
            self.observations.append((question, Observation(broken, False, otherwise)))

    def _hear_counter_example(self, question: Equivalent, example: CounterExample) -> None:
        faults = self._breakages.faults(question, example.true)
        broken = faults > 0
        if not example.valid:
            # It is meant to show a rule that is missing, even if it was edited without care for the others.
            broken &= ~self.firm
            # It is most likely a near miss. A candidate that it is far from is seldom even possible.
            self._odds[broken] -= np.log(np.maximum(faults[broken], 1))
            if question.draft and 0 < len(set(question.draft) ^ set(example.true)) <= _EDITED:
                worse = faults > self._breakages.faults(question, question.draft)
                self._odds[broken & ~worse] -= np.log(_MEANT)
        shown = whole(
            Example("", question.instance, values_of(question.instance, example.true)), question.example
        )
        self.observations.append((shown, Observation(np.flatnonzero(broken), example.valid, STATED_ERROR)))

    def _adapt_siblings(self) -> bool:
        """Give those that are untested the rate of rules among the tested. Returns whether there were any."""
        tested, adapted = (self.shown > 0) | (self.verdicts != 0), False
        for siblings in self._start.space.siblings:
            if len(seen := siblings[tested[siblings]]):
                prior = self._start.space.priors[siblings].mean()
                rate = (self.belief.chances[seen].sum() + _RATE_WEIGHT) / (len(seen) + _RATE_WEIGHT / prior)
                self._odds[siblings] += logit(min(rate, _HIGHEST_RATE)) - logit(prior)
                adapted = True
        return adapted
