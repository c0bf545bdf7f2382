"""A rule that the examples keep, or nearly keep, before its evidence is known."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from unwritten.data.constants import constant
from unwritten.ground.grounder import ground
from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask, Rows
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.sample import Sample
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, narrowed

# A candidate is dropped unseen if it is broken more often than this, for each time that it is just kept...
MOST_BROKEN = 0.3
# ...unless this share of the examples keep it throughout: the others may be spoiled.
FEWEST_CLEAN = 0.25
# A person's own rule must show in this many examples, or it may be that month's circumstances.
RECURRING = 3


class Trait(Flag):
    NONE = 0
    BASIC = auto()  # a plain count over dimensions; these are chosen first
    STRUCTURAL = auto()  # "exactly" or "at most one": part of what a solution is, so kept unless implied
    RUN = auto()  # a limit on runs, which a liking for short or long runs explains away only in part
    TENTATIVE = auto()  # can only be a hunch
    WHOLE = auto()  # a list of all that may follow a code, which people state as one rule
    FITTED = auto()  # its bound is the most or the least that was seen


@dataclass(frozen=True, eq=False)
class Watched:
    """Some of a rule's rows, with their bounds, in some of the studied examples."""

    rows: Rows
    row: Ints
    low: Floats
    high: Floats
    when: Mask  # (row, layers)


@dataclass(frozen=True, eq=False)
class Candidate:
    """Rules that stand or fall together, such as the two diagonals; most often one."""

    rules: tuple[s.Rule, ...]
    price: float  # bits to single it out among all that are tried
    family: str  # relatives of an accepted rule are cheaper; more so if what follows a colon is the same too
    tight: tuple[Watched, ...]  # the rows that one small change could break in a studied example
    broken: Floats  # rows, per example of the sample
    exposure: Floats  # per example of the sample: its rows at a bound; those near one count in part
    traits: Trait = Trait.NONE
    stem: object = None  # the quantity that it bounds; a second bound on it need not pay for it again
    stem_price: float = 0


def together(one: Candidate, other: Candidate) -> Candidate:
    """Twins, which are likelier both than either alone."""
    price = min(one.price, other.price) - 1
    return Candidate(
        one.rules + other.rules,
        price,
        one.family,
        one.tight + other.tight,
        one.broken + other.broken,
        one.exposure + other.exposure,
        one.traits,
    )


def choice(options: int) -> float:
    """Bits to pick one option."""
    return math.log2(max(options, 1))


@dataclass(frozen=True)
class Standing:
    """How the examples stand to some bounded rows."""

    rows: Rows
    kept: Ints  # which of the rows are meant
    low: Floats  # per kept row
    high: Floats
    broken: Mask  # (kept rows, layers)
    closeness: Floats  # (kept rows, layers): 1 at a bound or beyond it, falling to 0 one step inside

    @staticmethod
    def of(
        schema: Schema, rows: Rows, values: Floats, kept: Ints, low: Floats, high: Floats, step: Floats
    ) -> "Standing":
        """`values` and `step` are given for all the rows."""
        present = schema.sample.present[rows.member[rows.case[kept]]]
        values = values[kept]
        slack = np.minimum(values - low[:, None], high[:, None] - values)
        steps_inside = (slack + TOLERANCE) / np.maximum(step[kept, None], TOLERANCE)
        closeness = present * (1 - steps_inside.clip(0, 1))
        return Standing(rows, kept, low, high, present & (slack < -TOLERANCE), closeness)

    @cached_property
    def near(self) -> Mask:
        return self.closeness > 0

    @property
    def member(self) -> Ints:
        return self.rows.member[self.rows.case[self.kept]]

    def without(self, dropped: Mask) -> "Standing":
        k = ~dropped
        return Standing(self.rows, self.kept[k], self.low[k], self.high[k], self.broken[k], self.closeness[k])

    def tight(self, sample: Sample) -> Watched:
        when = self.near[:, : sample.studied.shape[1]] & sample.studied[self.member]
        some = np.flatnonzero(when.any(1))
        return Watched(self.rows, self.kept[some], self.low[some], self.high[some], when[some])


def steps(matrix: csr_array) -> Floats:
    """Per row: the most that one column can change it."""
    step = np.zeros(matrix.shape[0])
    filled = np.flatnonzero(np.diff(matrix.indptr))
    step[filled] = np.maximum.reduceat(np.abs(matrix.data), matrix.indptr[filled])
    return step


def proposed(
    schema: Schema, rules: Sequence[s.Rule], price: float, family: str, traits: Trait = Trait.NONE
) -> Iterator[Candidate]:
    """The rules as a candidate, if the examples give it a chance."""
    yield from candidates_of(schema, rules, [standing(schema, rule) for rule in rules], price, family, traits)


def stated(schema: Schema, rule: s.Rule) -> Candidate:
    """A rule that a person wrote, however the examples stand to it."""
    return candidate_of(schema, [rule], [standing(schema, rule)], 0, "given", Trait.RUN)


def restated(schema: Schema, candidate: Candidate) -> Candidate:
    """The same candidate, on another sample."""
    standings = [standing(schema, rule) for rule in candidate.rules]
    return candidate_of(
        schema, candidate.rules, standings, candidate.price, candidate.family, candidate.traits
    )


def standing(schema: Schema, rule: s.Rule) -> Standing:
    rows = ground(rule, schema.stack)
    values = rows.values(schema.sample.batch.values)
    return Standing.of(
        schema, rows, values, np.arange(len(values)), rows.low, rows.high, steps(rows.forms.matrix)
    )


def candidate_of(
    schema: Schema,
    rules: Sequence[s.Rule],
    standings: Sequence[Standing],
    price: float,
    family: str,
    traits: Trait,
) -> Candidate:
    sample = schema.sample
    broken = np.zeros(len(sample))
    for part in standings:
        if part.broken.any():
            broken += sample.per_example(part.member, part.broken)
    tight = tuple(part.tight(sample) for part in standings)
    # The chance that a change crosses the gap, and the odds of staying across, both fall with the gap.
    exposure = np.sum([sample.per_example(part.member, part.closeness**3) for part in standings], 0)
    return Candidate(tuple(rules), price, family, tight, broken, exposure, traits)


def candidates_of(
    schema: Schema,
    rules: Sequence[s.Rule],
    standings: Sequence[Standing],
    price: float,
    family: str,
    traits: Trait,
) -> Iterator[Candidate]:
    """The candidate, and if one person alone breaks it, the same with that exception."""
    near, broken = sum(int(p.near.sum()) for p in standings), sum(int(p.broken.sum()) for p in standings)
    if near - broken < 2:
        return
    if broken <= MOST_BROKEN * (near - broken) or Trait.BASIC in traits:
        candidate = candidate_of(schema, rules, standings, price, family, traits)
        if broken <= MOST_BROKEN * (near - broken) or np.mean(candidate.broken == 0) >= FEWEST_CLEAN:
            yield candidate
    if broken and len(rules) == 1:
        yield from _excepted(schema, rules[0], standings[0], price, family, traits)


def _excepted(
    schema: Schema, rule: s.Rule, part: Standing, price: float, family: str, traits: Trait
) -> Iterator[Candidate]:
    for axis in schema.people:
        label = part.rows.where.get(axis.variable.name)
        if label is None or axis.binder not in rule.scope.binders or axis.size < 4:
            continue
        cases = part.rows.case[part.kept]
        culprits = cases[part.broken.any(1)].tolist()
        person = label(culprits[0])
        if any(label(case) != person for case in culprits[::-1]):
            continue
        examples = np.count_nonzero(schema.sample.per_example(part.member, part.broken))
        if examples >= min(2, len(schema.sample)):
            rest = part.without(np.array([label(case) == person for case in cases.tolist()]))
            scope = narrowed(rule.scope, compare(axis.variable, "!=", constant(person)))
            traits &= ~(Trait.BASIC | Trait.STRUCTURAL)
            if part.broken.sum() < RECURRING:
                traits |= Trait.TENTATIVE
            yield candidate_of(
                schema, [replace(rule, scope=scope)], [rest], price + 2 + choice(axis.size), family, traits
            )
