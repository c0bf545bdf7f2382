"""The candidates for one true/false decision over dimensions, and the questions that tell them apart."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from unwritten.asking.belief import Belief
from unwritten.asking.completion import Completions
from unwritten.asking.dimensions import guesses, patterns
from unwritten.asking.dimensions.catalogue import Catalogue
from unwritten.asking.dimensions.ladders import Ladder
from unwritten.asking.dimensions.proposals import Proposals
from unwritten.asking.picks import places_of, values_of, whole
from unwritten.asking.questions import Valid
from unwritten.asking.space import Space, Stated, Wanted
from unwritten.data.examples import Example
from unwritten.findings import Effort, Finding, Findings
from unwritten.ground.arrays import TooLarge
from unwritten.ground.batch import batches
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.candidates import basic_sources, further_sources, generate
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.default.naming import declared
from unwritten.learning.default.tidy import tidy
from unwritten.learning.sample import Sample, draw
from unwritten.rules.syntax import Rule
from unwritten.solving.outcomes import Found

_SOURCES = (
    guesses.exceptions,
    guesses.counts,
    patterns.related,
    patterns.strangers,
    patterns.overlaps,
    patterns.sequences,
    guesses.some_counts,
)
# Of the other candidates that the examples keep, the simplest are asked about.
_MOST_MINED = 100


class DimensionSpace(Space):
    """`valid` examples rule candidates out, and suggest more."""

    def __init__(
        self, completions: Completions, stated: Sequence[Stated], valid: Sequence[Example], effort: Effort
    ) -> None:
        self.instance = instance = completions.instance
        self._completions = completions
        self._schema = Schema(Sample([Example("", instance, np.zeros(instance.width, bool))]))
        self._catalogue = catalogue = Catalogue(instance, [pin.place for pin in completions.settled])
        for one in stated:
            catalogue.add(Ladder.of(one.rule, one.prior), always=True)
        drawn = [valid[i] for i in draw(valid, np.arange(len(valid)), np.zeros(0, np.int64), effort.seed)]
        for source in _SOURCES:
            with suppress(TooLarge):
                ladders = _kept_by(source(self._schema), drawn)
                known = sum(one.prior >= 0.9 for one in stated)
                k = 1 if source is guesses.exceptions else 1 / (1 + known**2 / 8)
                catalogue.extend((replace(x, priors=x.priors * k) for x in ladders), effort)
        if drawn:
            catalogue.extend(_mined(drawn, effort), effort)
        self._connect()

    def _connect(self) -> None:
        self._catalogue.connect()
        self._proposals = Proposals(self._catalogue, self._completions)
        self.priors, self.siblings = self._catalogue.priors, self._catalogue.siblings

    def rule(self, candidate: int) -> Rule:
        return self._catalogue.rule(candidate)

    def find(self, rule: Rule) -> int | None:
        return self._catalogue.find(rule)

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
        if firm is not None:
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
            for ladder in patterns.nogoods(self._schema, refused):
                self._catalogue.add(ladder)
            self._connect()

    def tidied(self, found: list[Finding]) -> Findings:
        return declared(tidy(found, self._schema), self._schema, rename=False)


def _kept_by(ladders: Iterable[Ladder], examples: Sequence[Example]) -> Iterator[Ladder]:
    """Without the rungs that an example breaks. A bound that no example comes near is less likely."""
    if not examples:
        yield from ladders
        return
    batched = list(batches(examples))
    for ladder in ladders:
        if (kept := ~ladder.faults(batched).any(0)).any():
            nearness = 1 / (1 + np.arange(kept.sum()) / 2) ** 2
            yield replace(ladder, priors=ladder.priors[kept] * nearness, margins=ladder.margins[kept])


def _mined(examples: Sequence[Example], effort: Effort) -> Iterator[Ladder]:
    """The default learner's other candidates, which have more forms than can be tried without examples."""
    schema = Schema(Sample(examples))
    found = generate([*basic_sources(schema), *further_sources(schema)], effort)
    for candidate in sorted((c for c in found if not c.broken.any()), key=lambda c: c.price)[:_MOST_MINED]:
        for rule in candidate.rules:
            yield Ladder.of(rule, min(0.1, 2 ** -(0.7 * candidate.price)))
