"""Bounds that are neither one constant nor a fact: proportions, expressions of the sizes, and own limits."""

from functools import cached_property
from itertools import permutations

import numpy as np

from unwritten.evidence.cliffs import Edges, cliff
from unwritten.grammar.prices import choice
from unwritten.grammar.productions.bans import RECURRING
from unwritten.grammar.schema import Schema
from unwritten.ground.rows import TOLERANCE, Floats
from unwritten.rules import syntax as s
from unwritten.rules.build import call, number, plus, size

# The chance that anyone at all is given a limit for staying below the others by luck.
_BY_LUCK = 0.02
_MOST_OWNERS = 200
# So many of the most extreme ratios are tried as proportions, and one needs a pile-up of so many bits.
_RATIOS, _REACHED_EXACTLY = 3, 12.0
# A size's expression is reached in this share of the examples, if they have three sizes or more; else in all.
_REACHED = 0.7


def own_limits(values: Floats, owner: Floats) -> dict[float, float]:
    """The owners whose values have an upper limit below the common one, with that limit.

    People fall into a few levels. Someone stays in the level above their highest value unless they would have
    gone higher there, and a lower level must have been reached several times.
    """
    owners, which = np.unique(owner, return_inverse=True)
    highest = np.full(len(owners), -np.inf)
    np.maximum.at(highest, which, values)
    if not 1 < len(owners) <= _MOST_OWNERS or not np.ptp(highest):
        return {}
    cases, reached = np.bincount(which), np.bincount(which, values == highest[which])
    limits = np.full(len(owners), level := highest.max())
    peers = highest == level
    for lower in np.unique(highest)[-2::-1]:
        people = highest == lower
        as_low = np.mean(values[peers[which]] <= lower)
        apart = people & (as_low**cases < _BY_LUCK / len(owners)) & (cases >= RECURRING)
        limits[people] = level
        peers |= people & ~apart
        if reached[apart].sum() >= RECURRING and lower:
            limits[apart] = level = lower
            peers = apart
    listed = limits < highest.max()
    return dict(zip(owners[listed].tolist(), limits[listed].tolist(), strict=True))


def proportion(counts: Floats, facts: Floats, side: int) -> tuple[float, float]:
    """The number by which the facts divide to a bound on the counts; and how many were expected beyond it.

    That is the one which no count passes, or one that many counts reach exactly, if few pass it.
    """
    ratios, times = np.unique((facts / counts).round(6), return_counts=True)
    each, expected = cliff(-side * facts / counts, np.inf)
    best = abs(each), expected * (round(each, 2) == each)  # nobody divides by 5.333
    bits = _REACHED_EXACTLY
    for each in ratios[(times >= RECURRING) & (ratios * 2 % 1 == 0)][::side][:_RATIOS].tolist():
        levels, cases = np.unique(np.ceil(side * (counts - facts / each) - TOLERANCE), return_counts=True)
        edges, at = Edges.of(levels, cases[None].astype(float), 1), np.searchsorted(levels, 0)
        if edges.bits[0, at] > bits:
            best, bits = (each, float(edges.expected[0, at])), edges.bits[0, at]
    return best


class Sizes:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema

    @cached_property
    def _terms(self) -> list[s.Expression]:
        """Simplest first."""
        sizes = [size(name) for name in sorted({axis.set for axis in self.schema.axes})]
        two = number(2)
        terms: list[s.Expression] = [plus(a, k) for k in (0, -1, 1, -2, 2) for a in sizes]
        terms += [s.Arithmetic(o, plus(a, k), two) for o in ("div", "*") for k in (0, -1, 1) for a in sizes]
        terms += [s.Arithmetic(o, a, b) for o in ("div", "*", "-", "+") for a, b in permutations(sizes, 2)]
        terms += [call("ceil", s.Arithmetic("/", a, b)) for a, b in permutations(sizes, 2)]
        halves = [s.Arithmetic("*", a, plus(b, k)) for k in (1, -1) for a in sizes for b in sizes]
        terms += [s.Arithmetic("/", term, two) for term in halves]
        return terms + [
            s.Arithmetic(o, a, number(k)) for o in ("div", "*") for k in range(3, 11) for a in sizes
        ]

    @cached_property
    def _values(self) -> Floats:
        """(terms, examples)."""
        return np.array([self.schema.cases().values(term) for term in self._terms])

    def fitting(self, extremes: Floats, side: int) -> tuple[s.Expression, Floats, float] | None:
        """The term that each example's highest (or lowest) value reaches, with its values and its price."""
        known = np.isfinite(extremes)
        kinds = len(np.unique(extremes[known]))
        if kinds < 2:
            return None
        gaps = side * (self._values - extremes)[:, known]
        reached = np.mean(gaps == 0, 1) * (gaps >= 0).all(1)
        best = int(reached.argmax())
        if reached[best] < (_REACHED if kinds > 2 else 1):
            return None
        return self._terms[best], self._values[best], choice(len(self._terms)) / 2
