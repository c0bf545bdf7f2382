"""The groups that some keys make, and the tallies of their rows: as syntax, and as signals."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from scipy.sparse import csr_array

from unwritten.data.instance import Kind
from unwritten.evidence.signals import Mix, Signal, Tally, present
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.features import Feature, lookups, matches
from unwritten.grammar.keys import Key
from unwritten.grammar.schema import Axis
from unwritten.grammar.tests import Test
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.arrays import spread
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, compare, count, number
from unwritten.rules.walk import names, substitute

# A filter on the groups themselves costs at most this, and so do two together.
_MOST_FILTER, _MOST_FILTERS = 7.0, 9.0
# A rule may have begun in the last half of the past, or in its last sixth.
_RECENT = (1 / 2, 1 / 6)
_CROWDED = 0.05


@dataclass(frozen=True, eq=False)
class State:
    """Something that is true of a group or not: it has a row, or one that passes a test."""

    condition: s.Expression
    signal: Signal
    price: float
    test: Test | None = None


class Groups(Cases):
    """A case for each combination of the keys' items, so empty groups count. The last key runs fastest."""

    def __init__(self, vocabulary: Vocabulary, keys: tuple[Key, ...], price: float) -> None:
        self.vocabulary, self.schema, self.keys, self.price = vocabulary, vocabulary.schema, keys, price
        self.axes = frozenset(key.axis for key in keys if key.axis)
        self.free = frozenset(self.schema.axes) - self.axes
        self.scope = s.Scope(tuple(key.binder for key in keys))
        ones = np.ones(len(self.schema.stack), np.int64)
        self._strides = [np.prod([ones, *(k.sizes for k in keys[at + 1 :])], 0) for at in range(len(keys))]
        counts = np.prod([ones, *(key.sizes for key in keys)], 0)
        self._starts = np.cumsum(counts) - counts
        member, place = spread(0 * counts, counts)
        self.items: dict[Key, Ints] = {
            key: key.starts[member] + place // stride[member] % key.sizes[member]
            for key, stride in zip(keys, self._strides, strict=True)
        }
        own = {key.binder.variable: key.items.take(items) for key, items in self.items.items()}
        super().__init__(self.schema.stack, member, own)
        self._tallies: dict[tuple[object, ...], Signal] = {}

    def locate(self, member: Ints, items: Mapping[Key, Ints]) -> Ints:
        """The group with these items, or -1 where one is -1."""
        group: Ints = self._starts[member]
        for key, stride in zip(self.keys, self._strides, strict=True):
            group = group + (items[key] - key.starts[member]) * stride[member]
        for key in self.keys:
            group[items[key] < 0] = -1
        return group

    @cached_property
    def slots(self) -> list[Ints]:
        """Each row's group. Where a row may be in several, there are as many arrays."""
        choices = product(*map(self.vocabulary.items, self.keys))
        member = self.vocabulary.table.member
        return [
            self.locate(member, dict(zip(self.keys, items, strict=True))).astype(np.int32)
            for items in choices
        ]

    def with_key(self, key: Key) -> "tuple[Groups, csr_array]":
        """Finer groups, and the matrix that adds them up to these."""
        finer = Groups(self.vocabulary, (*self.keys, key), self.price + key.price)
        entries = np.ones(len(finer)), (self.locate(finer.member, finer.items), np.arange(len(finer)))
        return finer, csr_array(entries, (len(self), len(finer)))

    @property
    def is_geometric(self) -> bool:
        return any(key.is_geometric for key in self.keys)

    @property
    def is_nobodys(self) -> bool:
        """In a roster, a group holds several people. Rules through time are about one."""
        return self.schema.is_roster and self.axes.isdisjoint(self.schema.people)

    @property
    def is_total(self) -> bool:
        """Each group spans the whole horizon."""
        times = self.schema.times.keys() - {*self.schema.valued}
        return (
            bool(times) and len(self.schema.axes) > 2 and all(key.axes.isdisjoint(times) for key in self.keys)
        )

    @cached_property
    def has_single_rows(self) -> bool:
        """In the examples, hardly a group has two rows."""
        counts = self.tally().values
        return self.vocabulary.sifts and bool(np.sum(counts > 1) <= _CROWDED * np.sum(counts > 0))

    def has_one_row_along(self, key: Key) -> bool:
        """Each combination of the other keys has at most one row, so none follows another."""
        line = self.locate(self.member, self.items | {key: key.starts[self.member]})
        return self.vocabulary.sifts and np.bincount(line, self.tally().values).max(initial=0) <= 1

    def tally(self, tests: Sequence[Test] = (), weight: s.Expression | None = None) -> Signal:
        if (name := (*tests, weight)) not in self._tallies:
            vocabulary = self.vocabulary
            factors: list[Mask | Floats] = [vocabulary.rows.holds(test.condition) for test in tests]
            factors += [vocabulary.weights(weight)] if weight else []
            parts = [Tally(len(self), vocabulary.table.true, slot, tuple(factors)) for slot in self.slots]
            self._tallies[name] = parts[0] if len(parts) == 1 else Mix([(1, part, None) for part in parts])
        return self._tallies[name]

    def rows(self, tests: Sequence[Test] = (), *terms: s.Expression) -> s.Scope:
        """The scope of a group's rows that pass the tests. It binds the variables that the terms need."""
        conditions = [key.test for key in self.keys if key.test]
        others = [*conditions, *terms]
        given: dict[Axis, s.Expression] = {}
        for test in tests:
            rest = [*others, *(t.condition for t in tests if t is not test)]
            named = test.label or (
                test.condition.collection if isinstance(test.condition, s.Member) else None
            )
            if named and not any(names(part) & names(test.condition) for part in rest):
                given[next(iter(test.axes))] = named
            else:
                conditions.append(test.condition)
        used = {name for part in (*conditions, *terms) for name in names(part)}
        atom = self.schema.atom(
            given, [a for a in self.schema.axes if a in self.axes or a.variable.name in used]
        )
        return s.Scope((atom,), all_of(conditions))

    def total(self, tests: Sequence[Test] = (), weight: s.Expression | None = None) -> s.Aggregate:
        """What `tally` measures."""
        if weight:
            return s.Aggregate(s.Fold.SUM, weight, self.rows(tests, weight))
        return s.Aggregate(s.Fold.COUNT, None, self.rows(tests))

    def any(self, tests: Sequence[Test] = ()) -> s.Expression:
        """The group has such a row."""
        scope = self.rows(tests)
        atom = scope.binders[0]
        return (
            atom if isinstance(atom, s.Call) and not scope.condition else s.Aggregate(s.Fold.ANY, None, scope)
        )

    def second(self, node: s.Expression) -> s.Expression:
        """The same, with other variables for the free axes: for a second row beside the first."""
        spare = {a.variable.name: self.schema.spare(f"{a.variable.name}2", *self.own) for a in self.free}
        return substitute(s.Not(node), spare).operand

    def two_rows(self, term: s.Expression, move: Mapping[str, s.Expression] = {}) -> s.Scope:
        """Binds a row of this group, and a `second` one of the group that `move` leads to."""
        one = self.rows((), term)
        other = substitute(self.second(s.Aggregate(s.Fold.ANY, None, one)), move)
        assert isinstance(other, s.Aggregate)
        return s.Scope(one.binders + other.scope.binders, all_of([one.condition, other.scope.condition]))

    @cached_property
    def tests(self) -> list[Test]:
        """Those that tell a group's rows apart, cheapest first."""
        terms = [key.term for key in self.keys]
        # Where objects are grouped by an attribute, one that is named is in just one group.
        terms += [axis.variable for key in self.keys if key.test for axis in key.axes]
        return [t for t in self.vocabulary.tests if t.axes & self.free and t.subject not in terms]

    @cached_property
    def weights(self) -> list[tuple[Feature, float]]:
        """The amounts that differ between a group's rows, each with the price of adding it up."""
        terms, people = [key.term for key in self.keys], {*self.schema.people}
        found = [f for f in self.vocabulary.amounts if f.axes & self.free and f.term not in terms]

        def is_odd(feature: Feature) -> bool:
            """In a roster, shifts and days have lengths to add up. People's numbers are mostly limits."""
            return self.schema.is_roster and (feature.axes <= people or people.isdisjoint(self.axes))

        return [
            (f, prices.SUM + prices.choice(len(found)) + f.price + prices.ODD / 2 * is_odd(f)) for f in found
        ]

    def states(self, most: float) -> list[State]:
        found: dict[object, State] = {}
        for test in [None, *(test for test in self.tests if test.price <= most)]:
            tests = [test] if test else []
            signal = self.tally(tests)
            if (name := ("state", test)) not in self._tallies:
                self._tallies[name] = present(signal) if self.free else signal
            state = State(self.any(tests), self._tallies[name], test.price if test else 0, test)
            on = state.signal.values
            if not self.vocabulary.sifts or 0 < on.sum() < len(on):
                found.setdefault(on.tobytes() if self.vocabulary.sifts else test, state)
        return list(found.values())

    @cached_property
    def filters(self) -> list[Test]:
        """The tests on the groups themselves, such as the weekend days."""
        found = [t for t in self.vocabulary.tests if t.axes <= self.axes and t.price <= _MOST_FILTER]
        return [*found, *self._listed(), *self.whole_periods]

    def _items(self) -> Iterator[tuple[Key, Feature]]:
        """The keys whose items are a column's values, each as a feature that tables may be asked about."""
        for key in self.keys:
            if isinstance(key.binder.collection, s.Attribute):
                term = s.Attribute(key.variable, key.binder.collection.name)
                yield key, Feature(term, frozenset(), key.items.kind)

    def _listed(self) -> Iterator[Test]:
        """A table has a row for the group: `needs(project, skill)`."""
        for key, item in self._items():
            for row, axes, _ in matches(self.schema, self.schema.others(*self.free), item, key.items):
                if axes:
                    listed = s.Call(row.name, (*row.arguments[:-1], key.variable))
                    yield from (
                        Test(test, axes, prices.RELATION + 1, listed) for test in (listed, s.Not(listed))
                    )

    @cached_property
    def whole_periods(self) -> list[Test]:
        """The test that leaves out the weeks which a month has only a part of."""
        found = []
        for key in self.keys:
            if key.step and key.test and len(key.axes) == 1:
                sizes = count(next(iter(key.axes)).binder, where=key.test)
                if (
                    usual := np.median(values := self.values(sizes))
                ) > values.min() and usual == values.max():
                    found.append(Test(compare(sizes, "=", number(usual)), key.axes, prices.WEEK))
        return found

    @cached_property
    def narrowings(self) -> list[tuple[Test, ...]]:
        """No filter, each one, and the pairs that are about different things."""
        pairs = [
            (a, b)
            for a, b in combinations(self.filters, 2)
            if a.axes.isdisjoint(b.axes) and a.price + b.price <= _MOST_FILTERS
        ]
        return [(), *((test,) for test in self.filters), *pairs]

    @cached_property
    def limits(self) -> list[Feature]:
        """The facts about a group that may bound it."""
        found = [f for f in self.vocabulary.amounts if f.axes <= self.axes and not isinstance(f.term, s.Name)]
        for key, item in self._items():
            for entry in lookups(self.schema, self.schema.others(*self.free), item, key.items):
                assert isinstance(entry.term, s.Attribute)
                assert isinstance(entry.term.subject, s.Call)
                row = s.Call(entry.term.subject.name, (*entry.term.subject.arguments[:-1], key.variable))
                if entry.kind is Kind.NUMBER:
                    found.append(Feature(s.Attribute(row, entry.term.name), entry.axes, entry.kind))
        return found

    @cached_property
    def when(self) -> Floats:
        """Per group: its date, or that of its example."""
        sample = self.schema.sample
        dated = [key for key in self.keys if key.axis and key.axis.objects is sample.dates]
        return self.own[dated[0].binder.variable].values if dated else sample.when[self.member]

    @cached_property
    def recent(self) -> list[Mask]:
        """The latest groups, where the examples are a history in which rules may have changed."""
        moments = np.unique(self.when)
        starts = {moments[int(len(moments) * (1 - share))] for share in _RECENT if self.schema.is_history}
        return [self.when >= start for start in sorted(starts) if start > moments[0]]
