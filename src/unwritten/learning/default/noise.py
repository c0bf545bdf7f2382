"""Tell a true rule that noise has broken from a preference.

Noise strikes at random, so it breaks each true rule about as often as a random slip would.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.candidates.candidate import FEWEST_CLEAN, RECURRING, Candidate, Trait
from unwritten.learning.default.alternatives import Neighbourhood
from unwritten.learning.default.weighing import Evidence
from unwritten.rules.syntax import Compare

# Noise may strike one rule at this many times the odds that random slips would.
_SLACK = 3.0
_UNLIKELY = 0.01
# A rule can be the only one that noise breaks if this share of some kind of slip would break no other,
# and there are this many examples.
_ALONE, _ENOUGH = 0.9, 10
# A rule is broken by noise if this share of the examples that break it are spoiled anyway.
_TOGETHER = 0.8
# No true rule is broken more often than this, beside what chance would give.
_MOST_OF_CHANCE = 0.4
# The share of examples that may fall short of a count before it is a true "at most".
_FEW_SHORT = 0.15
# A rule dearer than this, in bits, needs so many times its price before its exceptions count as noise.
_NARROW, _AMPLE = 5.0, 6.0
# A slip changes this many decisions at most: two games exchange their home teams, say.
_SLIP = 8
_SLIP_ENTRIES = 6000


def soft_rules(
    broken: Mapping[Candidate, Floats], evidence: Mapping[Candidate, Evidence], neighbourhood: Neighbourhood
) -> set[Candidate]:
    """The rules that are broken more than noise explains. `broken` has the violations per example."""
    suspects = [c for c in broken if broken[c].any()]
    if not suspects:
        return set()
    judge = _Judge(broken, neighbourhood)
    noisy: list[Candidate] = []
    # One or two examples cannot show what is usual, so there only a slip in the plain counts is told.
    is_scant = len(broken[suspects[0]]) < RECURRING
    for rule in sorted(
        (c for c in suspects if not is_scant or Trait.BASIC in c.traits), key=judge.noise_level
    ):
        own = evidence.get(rule, Evidence(0))
        could_be_true = own.of_chance <= _MOST_OF_CHANCE and (
            not own.is_tendency or (Trait.FITTED not in rule.traits and judge.leaves_clean([rule]))
        )
        could_be_true &= not is_near_by_luck(rule, own)
        is_doubtful = own.is_tendency and Trait.STRUCTURAL not in rule.traits
        if could_be_true and (not noisy or judge.is_in_line(rule, noisy, one_kind=is_doubtful)):
            noisy.append(rule)
    while noisy and not judge.could_spare([c for c in broken if c not in suspects], noisy):
        noisy.pop()
    return {*suspects} - {*noisy}


def is_near_by_luck(rule: Candidate, evidence: Evidence) -> bool:
    """Among many narrow rules, a few always come close to holding."""
    return rule.price > _NARROW and bool(rule.broken.any()) and evidence.bits < _AMPLE * rule.price


def nearly_exact(accepted: Collection[Candidate], others: Iterable[Candidate]) -> list[Candidate]:
    """Counts that were accepted as "at least" or "at most", and are "exactly" in all but the same examples.

    A stray decision upsets several counts at once, yet is no surprise once each has a bound on one side. To
    leave things out is common enough that "at most" is doubted only if few examples do so.
    """
    signs = {}
    for rule in (rule for candidate in accepted for rule in candidate.rules):
        if isinstance(rule.body, Compare) and rule.body.operators in (("<=",), (">=",)):
            signs[replace(rule, body=replace(rule.body, operators=("=",))),] = rule.body.operators[0]
    exact = [
        c
        for c in others
        if Trait.BASIC | Trait.STRUCTURAL in c.traits
        and c.rules in signs
        and c.broken.any()
        and np.mean(c.broken > 0) <= (_FEW_SHORT if signs[c.rules] == "<=" else 1 - FEWEST_CLEAN)
    ]
    spoiled = np.any([c.broken for c in exact], 0)
    together = [c for c in exact if np.mean(c.broken[spoiled] > 0) >= _TOGETHER]
    return together if len(together) > 1 else []


class _Judge:
    def __init__(self, broken: Mapping[Candidate, Floats], neighbourhood: Neighbourhood) -> None:
        changes = neighbourhood.changes
        is_slip = changes.per_kind(changes.sizes) <= _SLIP * changes.per_kind()
        slips = changes.thinned(_SLIP_ENTRIES, np.flatnonzero(is_slip[changes.kind]))
        self.broken = broken
        self.kind = 2 * slips.kind + (slips.delta.sum(0) > 0)  # turning on and turning off are two kinds
        self.hits = {rule: neighbourhood.violations(rule, slips)[0] for rule in broken}

    def _per_slip(self, *rules: Candidate) -> Floats:
        """Per kind of slip, and last for flips either way: the violations of these rules that one causes."""
        hits = np.sum([self.hits[rule] for rule in rules], 0)
        rates = np.bincount(self.kind, hits, 2) / np.maximum(np.bincount(self.kind, minlength=2), 1)
        return np.append(rates, rates[:2].mean())

    def _total(self, *rules: Candidate) -> Floats:
        return np.asarray(np.sum([self.broken[rule] for rule in rules], 0))

    def noise_level(self, rule: Candidate) -> float:
        """How many slips it would take to break the rule as often as it is."""
        return float(self.broken[rule].sum() / (self._per_slip(rule).max() + 1e-9))

    def leaves_clean(self, rules: list[Candidate]) -> bool:
        return bool(np.mean(self._total(*rules) == 0) >= FEWEST_CLEAN)

    def is_in_line(self, rule: Candidate, noisy: list[Candidate], one_kind: bool) -> bool:
        """The noise that breaks those rules breaks this one as often. It mixes kinds, unless `one_kind`."""
        from scipy.special import bdtrc  # slow to load, and clean data never get here

        spoiled = self._total(*noisy) > 0
        if self.leaves_clean([rule, *noisy]) and spoiled[self.broken[rule] > 0].mean() >= _TOGETHER:
            return True
        rules = [rule, *noisy]
        total, per_slip = int(self._total(*rules).sum()), self._per_slip(*rules) + 1e-9
        fits = np.ones(len(per_slip), bool)
        for one in rules if one_kind else [rule]:
            share = self._per_slip(one) / per_slip
            fits &= (
                bdtrc(self.broken[one].sum() - 1, total, _SLACK * share / (_SLACK * share + 1 - share))
                >= _UNLIKELY
            )
        return bool(fits.any())

    def could_spare(self, perfect: list[Candidate], noisy: list[Candidate]) -> bool:
        """Some kind of slip could have broken the noisy rules so often, and never a perfect one."""
        strikes = np.any([self.hits[rule] for rule in noisy], 0)
        spares = strikes & ~np.any([0 * strikes, *(self.hits[rule] for rule in perfect)], 0)
        chance = np.max(np.bincount(self.kind, spares, 1) / np.maximum(np.bincount(self.kind, strikes, 1), 1))
        # A rule or two may as well be preferences, unless they say what a solution is at all.
        is_telling = len(noisy) > 2 or (len(noisy) == 2 and any(Trait.BASIC in rule.traits for rule in noisy))
        if chance >= _ALONE:
            return is_telling or (self.leaves_clean(noisy) and len(self._total(*noisy)) >= _ENOUGH)
        slips = max(np.count_nonzero(self._total(*noisy)), max(self.broken[rule].sum() for rule in noisy) / 2)
        return is_telling and bool(chance**slips >= _UNLIKELY)
