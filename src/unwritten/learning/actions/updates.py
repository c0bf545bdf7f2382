"""The values that an action increases, decreases or assigns.

A formula is a weighted sum of a few terms: a constant, functions, and products of two functions. Its weights
are fitted to a handful of steps at a time, so that some fit is free of noise, and the formula that saves the
most bits on all the steps wins.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, islice

import numpy as np

from unwritten.findings import Finding
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.actions.candidates import afterwards, table
from unwritten.learning.actions.effects import ground_numbers
from unwritten.learning.actions.sums import ONE, total, weight_bits
from unwritten.learning.codes import real
from unwritten.planning.history import Bindings, History
from unwritten.planning.signature import Symbol
from unwritten.planning.transitions import RELATIVE_TOLERANCE
from unwritten.rules import syntax as s
from unwritten.rules.build import compare

_MOST_TERMS = 3  # beyond this, only the sum of all the functions is tried
_MOST_FORMULAS = 8000  # of one length: about a second's work
_MOST_STEPS = 200  # that a formula is chosen on
# With one step in ten spoiled, six draws of five steps all fail once in 200 times.
_DRAWS, _SPARE_STEPS = 6, 2
_ASSIGNING_BITS = 6  # a step from 1 to 0 is far more often a decrease than an assignment


@dataclass(frozen=True)
class _Formula:
    assigns: bool  # or else the sum is added to the old value
    terms: tuple[int, ...]
    weights: tuple[float, ...]
    right: int  # the steps that it gets right
    bits: float


def updates(
    action: Symbol,
    fluents: Sequence[s.Attribute],
    steps: Bindings,
    history: History,
    tolerance: float,
    rng: np.random.Generator,
) -> Iterator[Finding]:
    before, after = (table(history, fluents, cases) for cases in (steps, afterwards(steps)))
    changed = np.abs(after - before) > 0
    changed |= np.isnan(before) & ~np.isnan(after) & np.isnan(before).all(1, keepdims=True)
    if not changed.any():
        return
    terms, values, prices = _terms(fluents, before)
    settled: list[int] = []
    for i in np.flatnonzero(changed.any(1)).tolist():
        usable = _alone(i, fluents, steps, history, settled) & ~np.isnan(after[i])
        if not changed[i, usable].any():
            continue
        rows = rng.permutation(np.flatnonzero(usable))[:_MOST_STEPS]
        search = _Search(values[:, rows], prices, before[i, rows], after[i, rows], tolerance)
        if formula := search.best(sum(not isinstance(term, s.Arithmetic) for term in terms), rng):
            settled.append(i)
            body = _assignment(fluents[i], formula, terms)
            yield Finding(s.Rule(action.scope, body, effect=True), formula.bits * usable.sum() / len(rows))


def _alone(
    i: int, fluents: Sequence[s.Attribute], steps: Bindings, history: History, settled: list[int]
) -> Mask:
    """The steps in which no other candidate stands for the same value as this one.

    If there are none, the first of the candidates that always coincide takes the change.
    """
    calls = {
        k: other.subject
        for k, other in enumerate(fluents)
        if isinstance(other.subject, s.Call)
        and other.subject.name == getattr(fluents[i].subject, "name", None)
    }
    ground = dict(zip(calls, ground_numbers(list(calls.values()), steps, history), strict=True))
    shared = {k: numbers == ground[i] for k, numbers in ground.items() if k != i}
    nowhere = np.zeros(len(steps), bool)
    alone: Mask = ~np.any([nowhere, *shared.values()], 0)
    return alone if alone.any() else ~np.any([nowhere, *(shared[k] for k in settled if k in shared)], 0)


def _terms(fluents: Sequence[s.Attribute], values: Floats) -> tuple[list[s.Expression], Floats, Floats]:
    """The terms, their values by step, and their prices. Of functions that agree, the first will do."""
    first: dict[bytes, int] = {}
    for i, row in enumerate(values):
        if np.nan_to_num(row).any():
            first.setdefault(row.tobytes(), i)
    single = list(first.values())
    pairs = list(combinations_with_replacement(single, 2))
    terms: list[s.Expression] = [
        ONE,
        *(fluents[i] for i in single),
        *(s.Arithmetic("*", fluents[i], fluents[k]) for i, k in pairs),
    ]
    rows = [np.ones(values.shape[1]), *values[single], *(values[i] * values[k] for i, k in pairs)]
    choice = 1 + math.log2(len(fluents))
    return terms, np.array(rows), np.repeat([1, choice, 2 * choice], [1, len(single), len(pairs)])


def _assignment(target: s.Attribute, formula: _Formula, terms: Sequence[s.Expression]) -> s.Expression:
    weighted = [(weight, terms[i]) for weight, i in zip(formula.weights, formula.terms, strict=True)]
    if formula.assigns:
        return compare(target, "=", total(weighted))
    if (-1, target) in weighted:
        return compare(target, "=", total(pair for pair in weighted if pair != (-1, target)))
    if max(formula.weights) > 0:
        return compare(target, "=", s.Arithmetic("+", target, total(weighted)))
    return compare(
        target, "=", s.Arithmetic("-", target, total((-weight, term) for weight, term in weighted))
    )


class _Search:
    """The formulas for one function. `values` is (terms, steps)."""

    def __init__(
        self, values: Floats, prices: Floats, before: Floats, after: Floats, tolerance: float
    ) -> None:
        self.values, self.prices = values, prices
        self.wanted = {False: after - before, True: after}
        self.within = tolerance + RELATIVE_TOLERANCE * np.abs(after)
        self.unchanged = int((after == before).sum())
        # A value that no formula predicts is flagged, at about a byte, and spelt out.
        self.value_bits = 8 + float(np.mean([real(value) for value in after.tolist()]))

    def best(self, linear: int, rng: np.random.Generator) -> _Formula | None:
        """The first `linear` terms are not products. A formula must get most steps right."""
        steps, found = len(self.within), []
        for supports in self._supports(linear):
            found += [f for assigns in (False, True) for f in self._fitted(supports, assigns, rng)]
            if any(formula.right == steps for formula in found):
                break
        sound = [formula for formula in found if formula.right > max(steps / 2, self.unchanged)]
        return max(sound, key=lambda formula: formula.bits, default=None)

    def _supports(self, linear: int) -> Iterator[Ints]:
        """(formulas, terms), shortest first. A long formula has at most one product."""
        count = len(self.values)
        for size in range(1, min(_MOST_TERMS, count) + 1):
            every = (
                (*rest, last)
                for last in range(count)
                for rest in combinations(range(min(last, linear)), size - 1)
            )
            if supports := list(islice(every, _MOST_FORMULAS)):
                yield np.array(supports)
        if _MOST_TERMS < linear < len(self.within) - _SPARE_STEPS:
            yield np.arange(linear)[None]

    def _fitted(self, supports: Ints, assigns: bool, rng: np.random.Generator) -> Iterator[_Formula]:
        """The formulas that get the most steps right."""
        wanted, inputs = (
            self.wanted[assigns],
            self.values[supports].transpose(0, 2, 1),
        )  # (formulas, steps, terms)
        right = np.zeros(inputs.shape[:2], bool)
        for _ in range(_DRAWS):
            rows = rng.permutation(len(wanted))[: supports.shape[1] + _SPARE_STEPS]
            weights = np.linalg.pinv(np.nan_to_num(inputs[:, rows])) @ np.nan_to_num(wanted[rows])
            hits = np.abs((inputs @ weights[..., None])[..., 0] - wanted) <= self.within
            better = hits.sum(1) > right.sum(1)
            right[better] = hits[better]
        counts = right.sum(1)
        order = np.lexsort([self.prices[supports].sum(1), -counts])
        for i in order[:_DRAWS]:
            if counts[i]:
                yield self._rounded(assigns, supports[i], inputs[i], right[i])

    def _rounded(self, assigns: bool, support: Ints, inputs: Floats, right: Mask) -> _Formula:
        """Fitted to the steps that it gets right, with the fewest decimals that do as well."""
        wanted = self.wanted[assigns]
        exact = np.linalg.lstsq(inputs[right], wanted[right])[0]
        roundings = [exact.round(decimals) for decimals in range(13)]
        hits = [int((np.abs(inputs @ weights - wanted) <= self.within).sum()) for weights in roundings]
        weights = roundings[hits.index(max(hits))]
        terms, weights = support[weights != 0], weights[weights != 0]
        price = (
            1 + _ASSIGNING_BITS * assigns + self.prices[terms].sum() + sum(map(weight_bits, weights.tolist()))
        )
        bits = (max(hits) - self.unchanged) * self.value_bits - price
        return _Formula(assigns, tuple(terms.tolist()), tuple(weights.tolist()), max(hits), float(bits))
