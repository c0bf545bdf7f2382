"""The candidates for one true/false decision over dimensions, and the questions that tell them apart."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from unwritten.asking.belief import SURE, Belief
from unwritten.asking.completion import Completions
from unwritten.asking.dimensions.catalogue import Catalogue
from unwritten.asking.dimensions.guesses import MOST, MOST_KEPT, guesses
from unwritten.asking.dimensions.ladders import Ladder
from unwritten.asking.dimensions.nogoods import nogoods
from unwritten.asking.dimensions.proposals import Proposals
from unwritten.asking.picks import places_of, values_of, whole
from unwritten.asking.questions import Valid
from unwritten.asking.space import Space, Stated, Wanted
from unwritten.data.examples import Example, Examples
from unwritten.evidence import candidate as weighed
from unwritten.evidence.sample import draw
from unwritten.evidence.weighing import weigh
from unwritten.findings import Effort, Finding, Findings
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.batch import batches
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.io.history import without_history
from unwritten.learning.hard.naming import declared
from unwritten.learning.hard.study import Study
from unwritten.learning.hard.tidy import tidy
from unwritten.rules.syntax import Call, Rule
from unwritten.rules.walk import descendants
from unwritten.solving.outcomes import Found

# Examples raise a guess's odds by this share of its evidence. The rest is put down to habits, which it is not
# weighed against, and to the many guesses that say much the same. None becomes likelier than the next number.
_TRUSTED, _LIKELIEST = 0.7, 0.3
# A guess that no small change to the examples would break is this much less likely to be missing.
_IDLE = 0.1
_MOST_KEPT = 700  # of the guesses that have been weighed; each is then grounded
_ADOPTED = 0.1  # the prior of a rule that was once thought worth asking about


class DimensionSpace(Space):
    """`valid` examples rule candidates out, and suggest their bounds."""

    def __init__(
        self, completions: Completions, stated: Sequence[Stated], valid: Sequence[Example], effort: Effort
    ) -> None:
        self.instance, self._completions = completions.instance, completions
        self._catalogue = Catalogue(self.instance, [pin.place for pin in completions.settled])
        for one in stated:
            self._catalogue.add(Ladder.of(one.rule, one.prior), always=True)
        drawn = [valid[at] for at in draw(valid, np.arange(len(valid)), np.zeros(0, np.int64), effort.seed)]
        blank = Example("", self.instance, np.zeros(self.instance.width))
        plain = Examples(tuple(map(without_history, drawn or [blank]))).without_values()
        study = Study(plain.items, effort.seed)
        self._schema = study.schema
        ladders = _guessed(study, stated, {line.name for line in self.instance.decisions[1:]}, effort)
        # Examples that were not drawn, and the days that join two months, may break some more.
        if len(drawn) < len(valid) or any(example.instance.past is not None for example in valid):
            others = list(batches(valid))
            ladders = [ladder.kept_by(others) for ladder in ladders]
        self._catalogue.extend(ladders, effort)
        self._connect()

    def _connect(self) -> None:
        self._catalogue.connect()
        self._proposals = Proposals(self._catalogue, self._completions)
        self.priors, self.siblings = self._catalogue.priors, self._catalogue.siblings

    def rule(self, candidate: int) -> Rule:
        return self._catalogue.rule(candidate)

    def find(self, rule: Rule) -> int | None:
        return self._catalogue.find(rule)

    def adopt(self, rule: Rule) -> None:
        self._catalogue.add(Ladder.of(rule, _ADOPTED), always=True)
        self._connect()

    def stricter(self, candidate: int) -> Ints:
        return np.arange(self._catalogue.rungs(candidate)[0], candidate + 1)

    def broken(self, question: Valid, firm: Mask | None = None) -> Mask:
        instance = question.instance
        if question.is_whole:
            return np.asarray(self.faults([Example("", instance, values_of(instance, question.true))])[0] > 0)
        if instance is not self.instance:
            return np.zeros(len(self.priors), bool)
        false = [instance.width + place for place in places_of(instance, question.false)]
        draft = self._catalogue.circuit.draft(np.array(places_of(instance, question.true) + false, np.int64))
        if firm is not None and firm.any():
            self._catalogue.implied(draft, firm)
        return self._catalogue.broken_in(draft)

    def faults(self, examples: Sequence[Example]) -> Floats:
        return self._catalogue.faults(examples)

    def proposal(self, wanted: Wanted) -> Valid | None:
        return self._proposals.best(wanted)

    def adds_to(self, belief: Belief, candidate: int, rng: np.random.Generator) -> bool:
        return self._proposals.adds_to(belief, candidate, rng)

    def solution(self, belief: Belief, rng: np.random.Generator, turn: int) -> Valid | None:
        found = self._completions.solution(self._catalogue.rules(belief.likeliest), turn=turn)
        return whole(Example("", self.instance, found.values)) if isinstance(found, Found) else None

    def suspect(self, refused: Valid) -> None:
        if refused.instance is self.instance:
            for ladder in nogoods(self._schema, refused):
                self._catalogue.add(ladder)
            self._connect()

    def tidied(self, found: list[Finding]) -> Findings:
        return declared(tidy(found, self._schema), self._schema, rename=False)


def _guessed(study: Study, stated: Sequence[Stated], values: Collection[str], effort: Effort) -> list[Ladder]:
    """Likeliest first. With examples, each is weighed as the default learner would weigh it."""
    sample, known = study.sample, [one.rule for one in stated if one.prior >= SURE]
    guessed = partial(guesses, known=len(known), given=sum(one.prior == 1 for one in stated), effort=effort)
    if not len(sample.true):
        vocabulary = Vocabulary(study.schema, sample.table(np.arange(sample.stack.width)), False, MOST)
        return [ladder for ladder, _ in guessed(vocabulary)]
    around, ladders = study.neighbourhood, []
    on_rows = [r for r in known if not any(isinstance(n, Call) and n.name in values for n in descendants(r))]
    alternatives = around.allowed(tuple(weighed.stated(rule, around.table) for rule in on_rows))
    for ladder, strictest in guessed(Vocabulary(study.schema, around.table, False, MOST_KEPT)):
        bits, priors = weigh(strictest, alternatives).bits, ladder.priors.copy()
        priors[0] = min(priors[0] * 2 ** (_TRUSTED * min(bits, 100)), _LIKELIEST)
        ladders.append(replace(ladder, priors=priors if bits else priors * _IDLE))
    return sorted(ladders, key=lambda ladder: -ladder.priors.sum())[:_MOST_KEPT]
