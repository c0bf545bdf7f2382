"""URPILS (Algorithm 1) and Filter (Algorithm 2)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TypeVar

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.findings import Effort, Finding, Findings
from unwritten.learning.urpils.batch import Batch
from unwritten.learning.urpils.candidates import count_candidates, simple_candidates
from unwritten.learning.urpils.classify import complex_candidates
from unwritten.learning.urpils.constraints import Constraint, frames, rule_of
from unwritten.learning.urpils.formula import Formula
from unwritten.learning.urpils.model_code import model_bits
from unwritten.learning.urpils.vocabulary import vocabulary_of
from unwritten.rules.syntax import Force, Model, Rule, Sort, Status

# Ordered pairs of decisions, over all instances. Each takes about 30 bytes at the peak: 1.5 GB in all.
MAX_PAIRS = 50_000_000
# Pairs of decisions have two axes for each dimension, and counts group by every subset of the dimensions.
MAX_DIMENSIONS = 8

T = TypeVar("T")


def learn(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    """Add constraints greedily, in three stages, while they shorten L(M) + L(D | M)."""
    batches = batches_of(examples)
    vocabulary = batches[0].vocabulary
    model = starting_model(batches, given)

    model = keep_best(model, simple_candidates(vocabulary), _Stage(effort, "simple rules", 0, 0.3))
    complex_ones = [
        candidate
        for frame in _Stage(effort, "complex filters", 0.3, 0.8).over(frames(vocabulary))
        for candidate in complex_candidates(frame, batches, model.formulas, model.stated, effort)
    ]
    model = keep_best(model, complex_ones, _Stage(effort, "complex rules", 0.8, 0.95))
    model = keep_best(model, count_candidates(batches, vocabulary), _Stage(effort, "counts", 0.95, 1))

    found = [Finding(rule_of(c, vocabulary), bits) for c, bits in zip(model.found, model.saved, strict=True)]
    return Findings(tuple(sorted(found, key=lambda finding: -finding.bits)), complete=not effort.expired)


@dataclass(frozen=True, eq=False)
class Description:
    """The paper's M, grounded on each instance."""

    batches: tuple[Batch, ...]
    formulas: tuple[Formula, ...]
    stated: tuple[Formula, ...]  # the given rules, on or off, which are not to be proposed again
    found: tuple[Constraint, ...] = ()
    saved: tuple[float, ...] = ()  # the bits that each constraint saved when it was added

    @cached_property
    def bits(self) -> float:
        """L(D, M). Given rules cost nothing to describe."""
        return model_bits(self.found, self.batches[0].vocabulary) + sum(f.bits for f in self.formulas)

    def plus(self, constraint: Constraint) -> Description:
        formulas = tuple(b.extend(f, constraint) for b, f in zip(self.batches, self.formulas, strict=True))
        return replace(self, formulas=formulas, found=(*self.found, constraint))

    def repeats(self, constraint: Constraint) -> bool:
        """Whether it says nothing new. The estimate for counts would reward it all the same."""
        alone = [batch.extend(batch.empty, constraint) for batch in self.batches]
        return any(all(map(Formula.entails, known, alone)) for known in (self.formulas, self.stated))


@dataclass(frozen=True)
class _Stage:
    """A part of the search, and its span of the progress bar."""

    effort: Effort
    name: str
    start: float
    end: float

    def over(self, items: Sequence[T]) -> Iterator[T]:
        """The items, for as long as there is time."""
        for done, item in enumerate(items, start=1):
            if self.effort.expired:
                return
            yield item
            self.effort.progress(self.name, self.start + (self.end - self.start) * done / len(items))

    def halves(self) -> tuple[_Stage, _Stage]:
        middle = (self.start + self.end) / 2
        return replace(self, end=middle), replace(self, start=middle)


def keep_best(model: Description, candidates: Iterable[Constraint], stage: _Stage) -> Description:
    """Filter: try the candidates in order of their gain alone, and keep each that shortens the whole."""
    ranking, trying = stage.halves()
    alone = {c: model.plus(c).bits for c in ranking.over(list(dict.fromkeys(candidates)))}
    ranked = sorted(alone, key=alone.__getitem__)
    # The best is tried even when time has run out, so that the ranking was not for nothing.
    for part in (ranked[:1], trying.over(ranked[1:])):
        for candidate in part:
            larger = model.plus(candidate)
            if larger.bits < model.bits and not model.repeats(candidate):
                model = replace(larger, saved=(*model.saved, model.bits - larger.bits))
    return model


def starting_model(batches: Sequence[Batch], given: Model | None) -> Description:
    rules = [rule for rule in given.rules if rule.force is Force.MUST] if given else []
    formulas = [_with_rules(b.empty, b, [r for r in rules if r.status is Status.ON]) for b in batches]
    off = [rule for rule in rules if rule.status is Status.OFF]
    stated = [_with_rules(formula, batch, off) for formula, batch in zip(formulas, batches, strict=True)]
    return Description(tuple(batches), tuple(formulas), tuple(stated))


def _with_rules(formula: Formula, batch: Batch, rules: Sequence[Rule]) -> Formula:
    return reduce(Formula.with_given, map(batch.ground, rules), formula)


def batches_of(examples: Examples) -> list[Batch]:
    """The solutions, by instance. Data that the method cannot take are refused here."""
    decision, *others = examples.decisions
    if others or decision.sort is not Sort.BOOLEAN or not 0 < len(decision.dimensions) <= MAX_DIMENSIONS:
        raise InputError(
            f"--method urpils learns one true/false decision over 1 to {MAX_DIMENSIONS} dimensions, "
            "as in a folder, a list or a grid. Use another --method for these data."
        )
    by_instance: defaultdict[Instance, list[Example]] = defaultdict(list)
    for example in examples:
        if examples.solved and example.valid is not False and example.instance.width:
            if not ((example.values == 0) | (example.values == 1)).all():
                cause = f'example "{example.id}" has unknown decisions, and --method urpils needs them all.'
                raise InputError(f"{cause} Fill them in, or leave the example out.", example.source or None)
            by_instance[example.instance].append(example)
    if not by_instance:
        raise InputError("--method urpils learns from valid solutions, and the data hold none.")
    if (pairs := sum(instance.width**2 for instance in by_instance)) > MAX_PAIRS:
        raise InputError(
            f"--method urpils weighs every pair of decisions. These data have {pairs:,} pairs, "
            f"and its limit is {MAX_PAIRS:,}. Use --method auto."
        )
    vocabulary = vocabulary_of(list(by_instance))
    return [Batch(group, vocabulary) for group in by_instance.values()]
