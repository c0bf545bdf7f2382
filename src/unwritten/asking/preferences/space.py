"""Solutions as points whose coordinates are features, and weights as the rules that they stand for."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress

import numpy as np

from unwritten.asking.preferences.belief import Prior
from unwritten.asking.preferences.guesses import Guesses, near_to, round_figure
from unwritten.asking.preferences.solutions import Solutions
from unwritten.ground.rows import Floats, Mask
from unwritten.rules.build import number
from unwritten.rules.syntax import Force, Rule

_TARIFF = 0.5  # how far single objects' values move the cost, beside a feature that matters
_TRUST = 0.6  # a given weight is a first guess, of this size beside the doubt about it
_WISH = 0.8, 0.4  # the mean and the spread of a guessed wish's weight
_LEVEL = 25.0  # the variance of what all scores have in common
_MOST_TOTALS, _MOST_PATTERNS = 60, 24  # each is a hypothesis to fit after every answer
_KNOTS, _MOST_PEAKS = 5, 18  # the places where a number's worth may peak: for each number, and in all
_NEW = 0.1  # the share of a pattern's variance that the plainer features must leave unexplained


class Space:
    """The features are the `stated` preferences, the `guesses`, each tariff's objects, and a constant.

    Each is scaled to vary by about 1 among the `assorted` solutions. The `blends` tell features apart.
    """

    def __init__(
        self, solutions: Solutions, assorted: Floats, blends: Floats, stated: Sequence[Rule], guesses: Guesses
    ) -> None:
        self._solutions, self.stated = solutions, tuple(stated)
        self.tariffs = tuple(tariff for tariff in guesses.tariffs if tariff.counts(assorted).std(0).any())
        totals, patterns = (
            list(compress(some, solutions.amounts(some, assorted).std(0) > 1e-9))
            for some in (guesses.totals, guesses.patterns)
        )
        self._totals = _distinct(solutions.amounts([*stated, *totals], blends), totals)[:_MOST_TOTALS]
        plain = [
            solutions.amounts([*stated, *self._totals], blends),
            *(t.counts(blends) for t in self.tariffs),
        ]
        amounts = solutions.amounts(patterns, blends)
        is_new = _unexplained(amounts, np.hstack(plain)) > _NEW
        patterns = _distinct(amounts[:, is_new], list(compress(patterns, is_new)))[:_MOST_PATTERNS]
        self._peaks = _peaks(self._totals, solutions.amounts(self._totals, assorted))
        self.guesses = (*self._totals, *self._peaks, *patterns)
        self._rules = (*self.stated, *self.guesses)
        sizes = [*[1] * len(self._rules), *(len(tariff.labels) for tariff in self.tariffs), 1]
        self._family = np.repeat(np.arange(len(sizes)), sizes)  # per feature
        raw = self._raw(assorted)
        spreads = np.sqrt(np.bincount(self._family, raw.var(0)))
        self._centre = np.append(raw.mean(0)[:-1], 0)
        self._scale = np.where(spreads > 0, spreads, 1)[self._family]
        # A tariff's values lie around a common one, which is the weight of the count of all decisions.
        self._counted = bool(self.tariffs) and self.guesses[:1] == (self.tariffs[0].count,)

    def points(self, solutions: Floats) -> Floats:
        """(solutions, decisions) -> (solutions, features)."""
        found: Floats = (self._raw(solutions) - self._centre) / self._scale
        return found

    @cached_property
    def prior(self) -> Prior:
        family, stated = self._family, len(self.stated)
        mean, variance = np.zeros(len(family)), np.where(family < len(self._rules), 1, _TARIFF**2)
        mean[:stated] = [rule.weight for rule in self.stated] * self._scale[:stated]
        mean *= _TRUST / (np.abs(mean).max() or 1)
        for i, rule in enumerate(self.guesses, stated):
            if rule.force is not Force.MINIMISE:  # a wish is seldom meant the other way round
                mean[i], variance[i] = np.sign(rule.weight) * _WISH[0], _WISH[1] ** 2
        variance[-1] = _LEVEL
        families = [
            (family == i) | ((family == stated) & self._counted & (i >= len(self._rules)))
            for i in range(stated, family[-1])
        ]
        totals, tariffs = range(len(self._totals)), range(len(self.guesses), len(families))
        peaks = range(totals.stop, totals.stop + len(self._peaks))
        usual = {
            frozenset(some): 0.0 for some in (totals, *([i] for i in tariffs), [*totals, *tariffs]) if some
        }
        usual |= {frozenset([*totals, peak]): -math.log(len(peaks)) for peak in peaks}
        return Prior(
            mean,
            variance,
            (family < stated) | (family == family[-1]),
            families,
            frozenset(range(totals.stop, tariffs.start)),
            usual,
            frozenset(peaks),
        )

    def best(self, weights: Floats, near: Floats, random: np.random.Generator, changes: int | None) -> Floats:
        """A solution that is as cheap as can be found quickly."""
        plain = weights / self._scale
        weighted = [(rule, float(w)) for rule, w in zip(self._rules, plain, strict=False) if w]
        costs = np.zeros(len(near))
        for i, tariff in enumerate(self.tariffs, len(self._rules)):
            costs[: len(tariff.position)] += plain[self._family == i][tariff.position]
        return self._solutions.best(weighted, costs, near, random, changes)

    def statements(self, weights: Floats, unit: float | None) -> list[tuple[Rule, Mask]]:
        """The preferences, each with its features. Without a `unit`, the largest weight is 10."""
        plain = weights / self._scale
        plain[-1] = 0
        tariffs = [(tariff, self._family == i) for i, tariff in enumerate(self.tariffs, len(self._rules))]
        tariffs = [(tariff, features) for tariff, features in tariffs if plain[features].any()]
        if tariffs and self._counted:
            plain[tariffs[0][1]] += plain[len(self.stated)]
            plain[len(self.stated)] = 0
        plain *= unit or 10 / (np.abs(plain).max() or 1)
        # Three digits of the feature that matters most, and as fine a step in the cost for the others.
        step = np.abs(plain * self._scale).max() / self._scale / 100
        digits = -np.floor(np.log10(np.where(step > 0, step, 1))).astype(int)
        plain = np.array([round(w, n) for w, n in zip(plain.tolist(), digits.tolist(), strict=True)])
        rules = [
            (replace(rule, weight=number(plain[i]).value), self._family == i)
            for i, rule in enumerate(self._rules)
            if plain[i] or i < len(self.stated)
        ]
        return rules + [(tariff.rule(plain[features].tolist()), features) for tariff, features in tariffs]

    def _raw(self, solutions: Floats) -> Floats:
        counts = (tariff.counts(solutions).reshape(-1, len(tariff.labels)) for tariff in self.tariffs)
        return np.hstack(
            [self._solutions.amounts(self._rules, solutions), *counts, np.ones((len(solutions), 1))]
        )


def _peaks(totals: Sequence[Rule], amounts: Floats) -> list[Rule]:
    """Wishes that a total be near some middle value. With the total's own weight, each side has its slope."""
    numbers = [
        (rule.body, levels)
        for rule, seen in zip(totals, amounts.T, strict=True)
        if len(levels := np.unique(seen)) > 2
    ]
    most = min(_KNOTS, max(_MOST_PEAKS // max(len(numbers), 1), 1))
    peaks = []
    for term, levels in numbers[:_MOST_PEAKS]:
        evenly = np.linspace(levels[0], levels[-1], most + 2)[1:-1]
        knots = levels[1:-1] if len(levels) <= most + 2 else np.unique(list(map(round_figure, evenly)))
        peaks += [near_to(term, knot) for knot in knots.tolist()]
    return peaks


def _distinct(amounts: Floats, guesses: Sequence[Rule]) -> list[Rule]:
    """Those that are not in step with an earlier one. They are the last columns of `amounts`."""
    centred = amounts - amounts.mean(0)
    directions = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    repeats = np.triu(np.abs(directions.T @ directions) > 1 - 1e-9, 1).any(0)
    return list(compress(guesses, ~repeats[amounts.shape[1] - len(guesses) :]))


def _unexplained(amounts: Floats, plain: Floats) -> Floats:
    """Per column, the share of its variance that no linear function of the `plain` columns explains."""
    amounts, plain = amounts - amounts.mean(0), plain - plain.mean(0)
    fit, _, rank, _ = np.linalg.lstsq(plain, amounts)
    left = ((amounts - plain @ fit) ** 2).sum(0) / max(len(amounts) - rank, 1)
    return np.asarray(left / np.maximum(amounts.var(0), 1e-12))
