"""Rows with their decided values, and the ways of grouping them."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import combinations, permutations, product

import numpy as np
from scipy import sparse

from unwritten.data.instance import Kind
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.features import SPARSEST, Key, Rows, title_of
from unwritten.grammar.values.terms import EVERY, Term, Test, literal, swapped
from unwritten.ground.arrays import groups
from unwritten.ground.rows import Floats
from unwritten.io.titles import ENDS, LENGTHS, MONEY, is_measure, is_moment
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare
from unwritten.rules.walk import names

# How many of a fact's units make one of a time's or a date's, if its title names the unit.
_UNITS = {
    s.Sort.TIME: {"hours": 1, "minutes": 60, "mins": 60, "min": 60},
    s.Sort.DATE: {"days": 1, "hours": 24, "minutes": 1440, "mins": 1440, "min": 1440},
}
_MOST_COMBINED = 4  # amounts of one row, up to which pairs of them are added and subtracted
# A fact is itself a moment, and no length, if it goes with the value this closely and is not much smaller.
_CORRELATED, _COMPARABLE = 0.5, 0.4
_OFTEN_NOTHING = 0.3  # a value that is 0 in so many periods is an amount


class Value:
    """A decided value in a table. Without a telling title or sort, it may be a moment or an amount."""

    is_derived = False

    def __init__(self, line: s.Decision, table: "Table") -> None:
        study = table.study
        self.line, self.table, self.slots = line, table, study.slots(line, table.cases)
        syntax = call(line.name, *(study.variables[dimension] for dimension in line.dimensions))
        self.term = Term(syntax, lambda plans: plans.values[:, self.slots])
        self.seen = self.term.at(study.plans)[0]
        self.is_dated = line.sort not in (s.Sort.INTEGER, s.Sort.REAL)
        self._is_moment = self.is_dated or is_moment(line.name)

    def derived(self, term: Term) -> "Value":
        """An amount that follows from this value and another."""
        other = copy(self)
        other.term, other.seen = term.dearer(prices.DIFFERENCE), term.at(self.table.study.plans)[0]
        other.is_derived = True
        return other

    @cached_property
    def is_moment(self) -> bool:
        is_flow = bool(self.table.ordered) and np.mean(self.seen == 0) > _OFTEN_NOTHING
        return self._is_moment or not (is_measure(self.line.name) or self.sequence or is_flow)

    @property
    def is_amount(self) -> bool:
        return not (self._is_moment or self.sequence)

    @cached_property
    def sequence(self) -> "Groups | None":
        """The groups within which it counts 1, 2, 3 or 0, 1, 2, if it is a position."""
        rows = np.flatnonzero(self.slots >= 0)
        for grouping in (
            self.table.groupings if self.line.sort is s.Sort.INTEGER and not self._is_moment else ()
        ):
            order = rows[np.lexsort([self.seen[rows], grouping.index[rows]])]
            group = grouping.index[order]
            places = np.arange(len(order)) - np.searchsorted(group, group)
            if places.mean() > 0.5 and np.mean(self.seen[order] == places + self.least) > 0.95:
                return grouping
        return None

    @property
    def least(self) -> int:
        return int(np.nanmin(self.seen) > 0)

    @cached_property
    def grain(self) -> float:
        seen = self.seen[self.slots >= 0]
        if self.is_dated and (self.line.sort is s.Sort.TIME or (seen % 1).any()):
            minutes = 60 if self.line.sort is s.Sort.TIME else 1440
            return (1 if ((seen * minutes).round(2) % 5).any() else 5) / minutes
        return next((10.0**-n for n in range(4) if np.allclose(seen, seen.round(n), 0, 1e-9)), 1e-4)

    @cached_property
    def moments(self) -> list[Term]:
        """The facts that are moments like itself, such as a release or a due time."""
        if self.is_dated or not self.is_moment:
            return self.points if self.is_moment else []

        def is_like(fact: Term) -> bool:
            values = fact.at(self.table.study.plans)
            has = ~np.isnan(values + self.seen)
            is_close = np.corrcoef(values[has], self.seen[has])[0, 1] > _CORRELATED
            return bool(is_close and values[has].mean() > _COMPARABLE * self.seen[has].mean())

        return [x for x in self.table.numbers if title_of(x.syntax) not in LENGTHS and is_like(x)]

    @cached_property
    def lengths(self) -> list[Term]:
        """The facts that can be added to it, in its own unit."""
        return [x for fact in self._spells for x in self.in_units(fact)]

    @cached_property
    def _spells(self) -> list[Term]:
        facts = (x for x in self.table.numbers if x not in self.moments and title_of(x.syntax) not in MONEY)
        return [x for x in facts if np.nanmin(x.at(self.table.study.plans)) >= 0]

    @property
    def _units(self) -> dict[str, int]:
        return _UNITS[s.Sort.TIME if self.line.sort is s.Sort.TIME else s.Sort.DATE] if self.is_dated else {}

    def named_units(self, fact: Term) -> list[int]:
        title = fact.syntax.name if isinstance(fact.syntax, s.Name | s.Call) else title_of(fact.syntax)
        return [self._units[word] for word in title.split("_") if word in self._units]

    def in_units(self, fact: Term) -> list[Term]:
        divisors = self.named_units(fact) or sorted({1, *self._units.values()})
        return [fact.over(divisor).dearer(prices.choice(len(divisors))) for divisor in divisors]

    @cached_property
    def points(self) -> list[Term]:
        """The facts that it can be compared with."""
        kind = Kind.TIME if self.line.sort is s.Sort.TIME else Kind.DATE
        return self.table.facts_of(kind) if self.is_dated else self.table.numbers

    @cached_property
    def decided_ends(self) -> list[Term]:
        """The other moments of its row that never come before it."""
        later = (x for x in self.table.values if x is not self and x.is_dated == self.is_dated)
        are_moments = (x for x in later if x.is_moment and self.is_moment and self.line.name not in ENDS)
        return [
            x.term for x in are_moments if np.mean(x.seen < self.seen) < 0.05 < np.mean(x.seen > self.seen)
        ]

    @cached_property
    def ends(self) -> list[tuple[Term, Term]]:
        """The lengths and ends that an interval may have which begins with it."""
        table = self.table
        if not self.is_moment or self.line.name in ENDS:
            return []
        facts = list(filter(table.is_own, self._spells))
        titled = [x for x in facts if title_of(x.syntax) in LENGTHS or self.named_units(x)]
        lengths = [x.dearer(prices.ODD * bool(titled and x not in titled)) for x in facts]
        # The work of one object, at the speed of another.
        for work, rate in permutations(facts if len(facts) <= _MOST_COMBINED and not table.joined else (), 2):
            if (
                names(work.syntax).isdisjoint(names(rate.syntax))
                and np.nanmin(rate.at(table.study.plans)) > 0
            ):
                both = [work / rate, *([work * rate] if facts.index(work) < facts.index(rate) else [])]
                lengths += (x.dearer(prices.MULTIPLE) for x in both)
        lengths += (x.term for x in table.values if x is not self and x.is_amount and not x.is_moment)
        converted = (x for length in lengths for x in self.in_units(length))
        decided = (end.dearer(1) for end in self.decided_ends)
        return [*((x, self.term + x) for x in converted), *((end - self.term, end) for end in decided)]


class Table(Rows):
    @cached_property
    def values(self) -> list[Value]:
        return [Value(line, self) for line in self.study.lines if set(line.dimensions) <= set(self.key)]

    @cached_property
    def amounts(self) -> list[Value]:
        """The decided ones; the sum and difference of two; and the time from a start to a decided end."""
        own = [value for value in self.values if value.is_amount]
        pairs = list(combinations(own, 2)) if len(own) <= _MOST_COMBINED else []
        found = [
            a.derived(term) for a, b in pairs for term in (a.term + b.term, a.term - b.term, b.term - a.term)
        ]
        for value in self.values:
            scales = {1, *(n for fact in self.numbers for n in value.named_units(fact))}
            for end, scale in product(value.decided_ends, sorted(scales)):
                length = end - value.term
                found.append(value.derived(length if scale == 1 else literal(scale) * length))
        return [*own, *found]

    def joins(self) -> Iterator["Table"]:
        stack = self.study.stack
        for row, is_single in self.tabled():
            columns = stack.relations[row.name].values
            if (
                columns
                and not is_single
                and (row.arguments or all(x.kind is not Kind.TEXT for x in columns.values()))
            ):
                variables = {
                    title: self.study.variable(title, x.kind is not Kind.TEXT) for title, x in columns.items()
                }
                binder = call(row.name, *row.arguments, *variables.values())
                own = [self.study.atom] if len(self.dimensions) > len(self.key) else self.binders
                cases = Cases.of(stack, *own, binder)
                joined = [
                    Key(name, s.Each(name.name, self._collection(row.name, title)), cases.facts(name))
                    for title, name in variables.items()
                ]
                if 0 < len(cases) <= SPARSEST * len(self.cases):
                    yield Table(self.study, self.key, [*self.binders, binder], cases, joined)

    @cached_property
    def groupings(self) -> list["Groups"]:
        """By up to two keys. A joined table is grouped by what it adds, or its rows would count twice."""
        chosen = [keys for size in range(3) for keys in combinations(self.keys, size)]
        chosen = [keys for keys in chosen if len(keys) < 2 or sum(key.price for key in keys) < prices.ODD]
        added = {key.syntax for key in self.joined}
        found: dict[bytes, Groups] = {}
        for keys in sorted(chosen, key=lambda keys: len(keys) + sum(key.price for key in keys)):
            if not added or any(key.syntax in added for key in keys):
                grouping = Groups(self, keys, prices.choice(len(self.keys)) * len(keys))
                if not keys or (grouping.index >= 0).sum() > len(grouping.member):
                    found.setdefault(
                        grouping.first[grouping.index].tobytes() + bytes(len(grouping.limits)), grouping
                    )
        return list(found.values())


class Groups:
    """The rows of a table by some keys. `index` has each row's group, or -1 where a key is empty."""

    def __init__(self, table: Table, keys: Sequence[Key], price: float) -> None:
        self.table, self.keys = table, keys
        self.price = table.price + price + sum(key.price for key in keys)
        rows = np.flatnonzero(np.all([table.member >= 0, *(~np.isnan(key.facts.values) for key in keys)], 0))
        first, index = groups([table.member[rows], *(key.facts.values[rows] for key in keys)])
        self.first, self.member = rows[first], table.member[rows[first]]
        self.index = np.full(len(table.member), -1)
        self.index[rows] = index
        self._matrix = sparse.csr_array((np.ones(len(rows)), (index, rows)), (len(first), len(table.member)))
        self.is_plain = all(key.price < prices.ODD for key in keys)  # none of its keys is an amount
        self.bound = [key.binder.variable for key in keys]
        self._named = {key.syntax: s.Name(key.binder.variable) for key in keys}
        self.links = [compare(x, "=", name) for x, name in self._named.items() if x != name]

    def scope(self, _: object = None) -> s.Scope:
        return s.Scope(tuple(key.binder for key in self.keys))

    def rows(self, *used: s.Expression, test: Test = EVERY) -> s.Scope:
        return self.table.scope(used, self.bound, *self.links, test.syntax)

    def shared(self, facts: Iterable[Term]) -> list[Term]:
        """Those of the facts that are the group's own, in its terms, and still with an entry per row."""
        renamed = (replace(fact, syntax=swapped(fact.syntax, self._named)) for fact in facts)
        return [fact for fact in renamed if names(fact.syntax) & set(self.table.cases.own) <= set(self.bound)]

    @cached_property
    def limits(self) -> list[Term]:
        return self.per_group(self.shared(self.table.numbers))

    def per_group(self, facts: Iterable[Term]) -> list[Term]:
        return [fact.mapped(lambda x: x[..., self.first]) for fact in facts]

    @cached_property
    def weights(self) -> list[Term]:
        """The facts that differ within a group."""
        return [fact for fact in self.table.numbers if not self.shared([fact])]

    def total(self, term: Term, test: Test = EVERY) -> Term:
        syntax = s.Aggregate(s.Fold.SUM, term.syntax, self.rows(term.syntax, test=test))
        return term.where(test).mapped(self.added, syntax)

    def added(self, values: Floats) -> Floats:
        return np.asarray(self._matrix @ np.where(np.isnan(values), 0, values).T).T

    def extreme(self, kind: s.Fold, term: Term) -> Term:
        """The greatest or the least."""
        order = np.argsort(self.index, kind="stable")
        starts = np.searchsorted(self.index[order], np.arange(len(self.member)))
        fold = np.fmax if kind is s.Fold.MAX else np.fmin
        syntax = s.Aggregate(kind, term.syntax, self.rows(term.syntax))
        return term.mapped(lambda x: fold.reduceat(x[:, order], starts, 1), syntax)
