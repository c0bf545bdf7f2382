"""The learner: Bayesian elicitation, with coactive learning and critiquing (Teso and others 2017)."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from unwritten.asking import questions as q
from unwritten.asking.learner import Ending, Learner
from unwritten.asking.picks import picks_of
from unwritten.asking.preferences.answers import Answers, shown, stacked
from unwritten.asking.preferences.belief import Belief
from unwritten.asking.preferences.outlook import Outlook
from unwritten.asking.preferences.setting import Setting
from unwritten.asking.preferences.summary import summary
from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError
from unwritten.findings import Effort, Finding, Findings
from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Force, Model, Rule

GOOD_ENOUGH = 0.02  # see `Outlook.regret`
MOST_QUESTIONS = 60  # nobody sits through more, and the wait grows with the cube of their number
_FEWEST_QUESTIONS = 10  # so that no single answer settles the matter
_PATIENCE = 3  # a kind of question is dropped after "don't know" so many times running
_SURPRISE = 0.3  # an answer that the stated preferences made less likely than this calls for a critique
_DRAWS = 1000
_PROBES, _LAST_PROBES = 2, 6  # searches under drawn weights: for each question, and before stopping
_SUGGESTIONS = 6


class Elicitation(Learner):
    """It asks about solutions of the first example's objects and facts that keep the given hard rules."""

    def __init__(
        self, examples: Examples, given: Model | None, kinds: Collection[str], effort: Effort
    ) -> None:
        self._kinds = [kind for kind in (q.Compare.kind, q.Improve.kind, q.Score.kind) if kind in kinds]
        self._critiques = q.Critique.kind in kinds
        if self._critiques and not {q.Compare.kind, q.Improve.kind} & set(kinds):
            raise InputError(
                "a critique says why one solution is better: add compare or improve to --questions"
            )
        self._seed = effort.seed
        self._instance = examples.items[0].instance
        self._name = examples.items[0].id if len(examples.instances) > 1 else None
        first = Setting.of(examples, given or Model(examples.decisions), self._critiques, effort)
        self._settings: dict[tuple[tuple[Rule, q.Picks], ...], Setting] = {(): first}
        self.hear(())

    def hear(self, exchanges: Sequence[q.Exchange]) -> None:
        self._exchanges = [
            one
            for one in exchanges
            if one.question.kind in q.PREFERENCE_KINDS and one.question.instance is self._instance
        ]
        self._answers = Answers.of(self._exchanges, self._instance)
        for stale in ("_fit", "_draws", "_outlook"):
            vars(self).pop(stale, None)

    def question(self) -> q.Question | None:
        if len(self._exchanges) >= MOST_QUESTIONS:
            self.ending = Ending.MOST_QUESTIONS
            return None
        self.ending = Ending.SETTLED if any(map(self._is_welcome, self._kinds)) else Ending.UNKNOWN
        asked = {_gist(exchange.question) for exchange in self._exchanges}
        questions = chain(self._critique(), self._informative())
        return next((replace(one, example=self._name) for one in questions if _gist(one) not in asked), None)

    def findings(self) -> Findings:
        """A preference's bits are the evidence that its weight is not zero."""
        found = [Finding(rule, 0.0) for rule in self._setting.added if rule.force is Force.MUST]
        if all(exchange.answer is None for exchange in self._exchanges):
            return Findings(())
        space, (_, unit), draws = self._setting.space, self._fit, self._draws
        weights = summary(draws, [space.points(self._setting.blends), self._outlook.contenders], space.prior)
        for rule, features in space.statements(weights, unit):
            doubt = np.mean(draws[:, features] @ weights[features] <= 0)
            found.append(Finding(rule, -math.log2(max(float(doubt), 1 / _DRAWS))))
        return Findings(tuple(found))

    def best(self) -> Example | None:
        if all(exchange.answer is None for exchange in self._exchanges):
            return None
        return Example(self._name or "1", self._instance, self._outlook.solutions[self._outlook.order[0]])

    def unsettled(self) -> float:
        if not self._exchanges:
            return 1.0
        doubt = math.log(max(self._outlook.regret, GOOD_ENOUGH) / GOOD_ENOUGH) / -math.log(GOOD_ENOUGH)
        early = 1 - len(self._exchanges) / _FEWEST_QUESTIONS
        return max(0.0, min(max(doubt, early), 1 - len(self._exchanges) / MOST_QUESTIONS))

    def suggestions(self, question: q.Critique) -> tuple[Rule, ...]:
        """Preferences that would explain it. Those that agree with most other answers come first."""
        solutions, answers = self._setting.solutions, self._answers
        guesses = [*self._setting.guesses.totals, *self._setting.guesses.patterns]
        worse, better = stacked(self._instance, [question.worse, question.better])
        gaps = solutions.amounts(guesses, np.vstack([worse, answers.worse]))
        gaps -= solutions.amounts(guesses, np.vstack([better, answers.better]))
        signs = np.sign(gaps.round(9))
        agreement = (signs * signs[0]).sum(0)
        return tuple(
            replace(guesses[i], weight=int(signs[0, i]))
            for i in np.argsort(-agreement, kind="stable")
            if signs[0, i] > 0 or (signs[0, i] < 0 and guesses[i].force is Force.MINIMISE)
        )[:_SUGGESTIONS]

    def _informative(self) -> Iterator[q.Question]:
        """The kinds take turns."""
        kinds = [kind for kind in self._kinds if self._is_welcome(kind)]
        if not kinds or len(self._setting.assorted) < 2 or self._is_settled(self._outlook):
            return
        outlook, instance = self._outlook, self._instance

        def picks(i: int) -> q.Picks:
            return picks_of(instance, outlook.solutions[i])

        for kind in sorted(kinds, key=lambda kind: len(self._answers_to(kind))):
            if kind == q.Compare.kind:
                random = self._random()  # so that the favourite is not always on the same side
                for options in outlook.choices():
                    yield q.Compare(tuple(map(picks, random.permutation(options))), instance=instance)
            elif kind == q.Improve.kind:
                yield from (q.Improve(picks(i), instance=instance) for i in outlook.order)
            else:
                yield from (q.Score(picks(i), instance=instance) for i in outlook.doubtful())

    def _critique(self) -> Iterator[q.Critique]:
        """Of the last answer, if the stated preferences do not explain it."""
        answers = self._answers
        if not (self._critiques and self._is_welcome(q.Critique.kind) and len(answers.worse)):
            return
        stated = next(one for one in self._fit[0].hypotheses if one.is_strict and not one.families)
        space, last = self._setting.space, len(answers.worse) - 1
        pair = np.array([answers.worse[last], answers.better[last]])
        is_blind = not np.ptp(space.points(pair)[:, : len(space.stated)], axis=0).any()
        if is_blind or stated.foreseen[last] < _SURPRISE:
            yield q.Critique(*(picks_of(self._instance, values) for values in pair), instance=self._instance)

    def _is_settled(self, outlook: Outlook) -> bool:
        """Improvements alone have no more to teach once the recommendation cannot be improved."""
        is_perfect = (self._answers.perfect == outlook.solutions[outlook.order[0]]).all(1).any()
        is_good = outlook.regret <= GOOD_ENOUGH or (is_perfect and self._kinds == [q.Improve.kind])
        return bool(is_good) and len(self._exchanges) >= _FEWEST_QUESTIONS

    def _is_welcome(self, kind: str) -> bool:
        return self._answers_to(kind)[-_PATIENCE:] != [None] * _PATIENCE

    def _answers_to(self, kind: str) -> list[q.Answer]:
        return [exchange.answer for exchange in self._exchanges if exchange.question.kind == kind]

    @property
    def _setting(self) -> Setting:
        """Only a critique changes it."""
        critiques = tuple(
            (one.answer, one.question.better)
            for one in self._exchanges
            if isinstance(one.question, q.Critique) and isinstance(one.answer, Rule)
        )
        for count in range(1, len(critiques) + 1):
            if critiques[:count] not in self._settings:
                earlier = self._settings[critiques[: count - 1]]
                self._settings[critiques[:count]] = earlier.criticised(*critiques[count - 1])
        return self._settings[critiques]

    @cached_property
    def _fit(self) -> tuple[Belief, float | None]:
        assorted, space = self._setting.assorted, self._setting.space
        evidence, unit = self._answers.evidence(space, assorted)
        return Belief(space.prior, evidence), unit

    @cached_property
    def _draws(self) -> Floats:
        """Weights drawn from the belief. Without scores their scale means nothing, so all get the same."""
        (belief, unit), setting = self._fit, self._setting
        draws = belief.samples(_DRAWS, self._random())
        if unit is None:
            draws /= (draws @ setting.space.points(setting.assorted).T).std(1)[:, None].clip(1e-9)
        return draws

    @cached_property
    def _outlook(self) -> Outlook:
        solutions, assorted, space = self._setting.solutions, self._setting.assorted, self._setting.space
        random = self._random()
        weights = self._draws
        seen = stacked(self._instance, [picks for one in self._exchanges for picks in shown(one.question)])
        seen = np.vstack([seen, self._answers.better])
        outlook = Outlook(space, weights, np.vstack([assorted, seen[solutions.allowed(seen)]]))
        outlook = outlook.widened(np.vstack([weights.mean(0), outlook.dissenters(_PROBES)]), random)
        if self._is_settled(outlook):
            return outlook.widened(outlook.dissenters(_LAST_PROBES), random)
        return outlook.widened(
            outlook.camps(), random, q.Compare.kind in self._kinds and outlook.is_far_apart
        )

    def _random(self) -> np.random.Generator:
        return np.random.default_rng([self._seed, len(self._exchanges)])


def _gist(question: q.Question) -> tuple[str, frozenset[frozenset[q.Pick]]]:
    return question.kind, frozenset(map(frozenset, shown(question)))
