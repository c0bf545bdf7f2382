"""Rows that never occur: those that pass up to three tests, or whose number lies beyond a limit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.instance import Kind
from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import MOST_BROKEN, cliff, shortfall
from unwritten.evidence.signals import Tally
from unwritten.grammar import prices
from unwritten.grammar.features import Feature, are_alike
from unwritten.grammar.forms import Claim, narrowed_rule
from unwritten.grammar.tests import Test
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.rows import Floats
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare

# So many rows of the table stand for all that could be true.
_GLIMPSE = 12_000
# The first of three tests, and the test that goes with a limit, is among the cheapest so many.
_BEAM = 24
# A person's own rule must show in this many examples, or it may be that month's circumstances.
RECURRING = 3
# With fewer values than this, tests against constants already have every limit.
_MANY_VALUES = 12
# Rows that pass all the tests may be this many times as common, by chance, as those that pass only some.
_UNLIKE = 1.5


def of_all(vocabulary: Vocabulary) -> Iterator[Claim]:
    bans = _Bans(vocabulary)
    if bans.tests:
        yield from bans.conjunctions()
    if vocabulary.sifts and len(vocabulary.table.true):
        yield from bans.limits()


class _Bans:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, table = vocabulary, vocabulary.table
        self.tests = [*vocabulary.tests, *vocabulary.people]
        # The stride is irrational, so that it keeps in step with no dimension.
        some = np.unique(
            (np.arange(min(_GLIMPSE, len(table))) * 0.6180339887 % 1 * len(table)).astype(np.int64)
        )
        some = np.arange(len(table)) if len(table) <= _GLIMPSE else some
        self.true, self.any = vocabulary.rows.taken(table.true), vocabulary.rows.taken(some)
        self.seen, self.possible = (
            np.array([cases.holds(test.condition) for test in self.tests], np.float32).reshape(
                len(self.tests), len(cases)
            )
            for cases in (self.true, self.any)
        )
        self.prices = np.array([test.price for test in self.tests])
        self.base = max(len(vocabulary.schema.axes) - 1, 1)

    def conjunctions(self) -> Iterator[Claim]:
        sample = self.vocabulary.schema.sample
        yield from self._within(self.seen, made := set[tuple[int, ...]]())
        if self.vocabulary.sifts and self.vocabulary.schema.is_history:
            recent = sample.when[self.true.member] >= np.quantile(sample.when, 0.7)
            if len(sample) > RECURRING:
                yield from self._within(self.seen[:, recent], made)

    def _within(self, seen: np.ndarray, made: set[tuple[int, ...]]) -> Iterator[Claim]:
        """Each is expected as often as the rarest of its parts allows, so only the smallest are found."""
        possible, count = self.possible, len(self.tests)
        alone, could = seen.sum(1), possible.sum(1)
        evenly = could * seen.shape[1] / possible.shape[1]
        found: dict[tuple[int, ...], float] = {
            (i,): np.inf if self.base + self.prices[i] <= prices.SIMPLE else evenly[i]
            for i in self._rare(alone, evenly, self.prices)[:, 0].tolist()
        }
        both, could_both = seen @ seen.T, possible @ possible.T
        rates = (alone[:, None] - both) / np.maximum(
            could[:, None] - could_both, 1
        )  # of one without the other
        expected = could_both * np.minimum(rates, rates.T)
        subjects = np.array([[a.subject == b.subject for b in self.tests] for a in self.tests])
        is_new = np.triu(~subjects, 1) & (could_both < np.minimum(could[:, None], could))
        price = self.prices[:, None] + self.prices
        for i, j in self._rare(both, expected * is_new, np.where(is_new, price, np.inf)).tolist():
            found[i, j] = expected[i, j]
        rates = both / np.maximum(could_both, 1)
        for i in range(min(count, _BEAM) if self.vocabulary.sifts else 0):
            ours, theirs = seen[:, seen[i] > 0], possible[:, possible[i] > 0]
            lowest = np.minimum(rates, np.minimum(rates[i][:, None], rates[i]))
            expected = (theirs @ theirs.T) * lowest * (is_new & is_new[i] & is_new[i][:, None])
            for j, k in self._rare(5 * (ours @ ours.T), expected, price + self.prices[i] + 2).tolist():
                found[i, j, k] = 2 * expected[j, k]  # the rates of pairs include the ban itself
        for chosen, usual in found.items():
            if chosen not in made:
                made.add(chosen)
                most = _UNLIKE * float(usual) if self.vocabulary.sifts else np.inf
                yield replace(self._claim([self.tests[k] for k in chosen]), most=most)

    def _rare(self, seen: Floats, expected: Floats, price: Floats) -> np.ndarray:
        bits = (seen <= MOST_BROKEN * expected) * shortfall(seen, 1.5 * expected)
        return np.argwhere(self.vocabulary.is_hopeful(bits, self.base + price))

    def limits(self) -> Iterator[Claim]:
        """A number that stops short of where it could go, in all rows or in those that pass a test."""
        vocabulary, features = self.vocabulary, list(self._numbers())
        for feature in features:
            true, possible = self.true.values(feature.term), self.any.values(feature.term)
            if len(np.unique(possible)) < (_MANY_VALUES if feature.name else 3):
                continue
            price = prices.NUMERIC + 1 + feature.surcharge + prices.choice(len(features))
            for side in (1, -1):
                widest = np.inf
                for k in [None, *range(min(len(vocabulary.tests), _BEAM))]:
                    tests = [] if k is None else [self.tests[k]]
                    own, could = (
                        (side * true, side * possible)
                        if k is None
                        else (side * true[self.seen[k] > 0], side * possible[self.possible[k] > 0])
                    )
                    own = own[~np.isnan(own)]
                    if (
                        not len(own)
                        or own.max() >= widest
                        or any(test.subject == feature.term for test in tests)
                    ):
                        continue
                    widest = own.max() if k is None else widest
                    beyond = np.sum(could > own.max()) * len(own) / max(np.sum(could <= own.max()), 1)
                    if vocabulary.is_hopeful(
                        beyond, price + self.base + 6 + sum(test.price for test in tests)
                    ):
                        limit, most = cliff(own, np.inf)
                        value = constant(vocabulary.schema.stack.decode(round(side * limit, 9), feature.kind))
                        test = Test(
                            compare(feature.term, ">" if side > 0 else "<", value), feature.axes, price
                        )
                        claim = self._claim([*tests, test])
                        yield replace(claim, most=most, nature=replace(claim.nature, is_fitted=True))

    def _numbers(self) -> Iterator[Feature]:
        features = [f for f in self.vocabulary.features if f.axes and f.kind not in (Kind.TEXT, Kind.BOOLEAN)]
        yield from (feature for feature in features if feature.kind is not Kind.DATE)
        for a, b in combinations(features, 2):
            if a.axes != b.axes and are_alike(a, b, self.any):
                gap = s.Arithmetic("-", a.term, b.term)
                for term in (gap, call("abs", gap)):
                    yield Feature(
                        term, a.axes | b.axes, Kind.NUMBER, prices.DERIVED + a.surcharge + b.surcharge
                    )

    def _claim(self, tests: Sequence[Test]) -> Claim:
        vocabulary, schema = self.vocabulary, self.vocabulary.schema
        table, axes = vocabulary.table, [a for a in schema.axes if any(a in test.axes for test in tests)]
        rule = s.Rule(schema.scope(axes), s.Not(schema.atom(named=axes)))
        factors = tuple(vocabulary.rows.holds(test.condition) for test in tests)
        examples = np.arange(len(schema.sample))
        signal = Tally(len(examples), table.true, table.member, factors)
        demand = replace(Demand.of(signal, examples, examples, -np.inf, 0), is_ban=True)
        is_personal = any(test.label and not test.axes.isdisjoint(schema.people) for test in tests)
        nature = Nature(("ban", is_personal), is_tentative=is_personal and len(examples) < RECURRING)
        price = self.base + sum(test.price for test in tests)
        return Claim(narrowed_rule(rule, [test.condition for test in tests]), demand, price, nature)
