"""The rows that carry decided values, with their features, filters and groups."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, permutations, product

import numpy as np
from scipy import sparse

from unwritten.data.constants import constant
from unwritten.data.examples import Example
from unwritten.data.instance import Kind
from unwritten.evidence.shifts import Movable, Plans
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.terms import EVERY, Term, Test, swapped
from unwritten.ground.arrays import groups
from unwritten.ground.rows import Floats, Ints
from unwritten.ground.stack import Facts, Stack
from unwritten.io.titles import COUNTED, ENDS, LABELS, LENGTHS, is_measure, is_moment, is_span
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, call, compare, each, fold, negate, number
from unwritten.rules.printer import KEYWORDS
from unwritten.rules.walk import descendants, fresh, names

_MOST_FEATURES = 14  # of each type; products of them grow quickly
_MOST_NAMED = 12  # a filter may name one of this many categories
_SPARSEST = 20  # keys for each row, up to which those without a row are cases too
_AXES = (
    {"x": "y"},
    {"lat": "lon"},
    {"lat": "lng"},
    {"latitude": "longitude"},
    {"east": "north"},
    {"easting": "northing"},
)
# How many of a fact's units make one of a time's or a date's, if its title names the unit.
_UNITS = {
    s.Sort.TIME: {"hours": 1, "minutes": 60, "mins": 60, "min": 60},
    s.Sort.DATE: {"days": 1, "hours": 24, "minutes": 1440, "mins": 1440, "min": 1440},
}


class Study:
    """The examples in one stack. Each value that a row gives has a *slot* in `plans`."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples, self.decision = examples, examples[0].instance.decisions[0]
        self.lines = examples[0].instance.decided
        bare = [replace(e.instance, decisions=(self.decision,)) for e in examples]
        self.stack = Stack(bare, [e.values[: x.width] >= 1 for e, x in zip(examples, bare, strict=True)])
        self._taken = {
            *KEYWORDS,
            *self.stack.sets,
            *self.stack.relations,
            *(line.name for line in self.lines),
        }
        self.variables = {dimension: self.variable(dimension.name) for dimension in self.decision.dimensions}
        self.atom = call(self.decision.name, *self.variables.values())
        parts = [e.values[e.instance.spans[line.name]] for line in self.lines for e in examples]
        self._starts = np.cumsum([0, *map(len, parts)])[:-1].reshape(len(self.lines), -1)
        is_given = ~np.isnan(values := np.concatenate(parts))
        self._given = is_given
        self._slots = np.where(is_given, is_given.cumsum() - 1, -1)
        self.plans = Plans(np.append(values[is_given], np.nan)[None])

    def examples_with(self, plan: Floats) -> Iterator[Example]:
        values = np.full(len(self._given), np.nan)
        values[self._given] = plan[:-1]
        for starts, example in zip(self._starts.T.tolist(), self.examples, strict=True):
            spans = (example.instance.spans[line.name] for line in self.lines)
            own = (
                values[start : start + span.stop - span.start]
                for start, span in zip(starts, spans, strict=True)
            )
            yield replace(example, values=np.concatenate([example.tensor(self.decision).ravel(), *own]))

    def variable(self, title: str) -> s.Name:
        stem = title.lower() if title[:2].isascii() and title[:2].isalpha() else "x"
        return s.Name(fresh(stem[:2] if stem[0] in self._taken else stem[0], self._taken))

    def slots(self, line: s.Decision, cases: Cases) -> Ints:
        place = np.zeros(len(cases), np.int64)
        for dimension in line.dimensions:
            objects = self.stack.sets[dimension.set]
            found = objects.find(cases.member, cases.values(self.variables[dimension]))
            place = place * objects.sizes[cases.member] + found - objects.starts[cases.member]
        return np.asarray(self._slots[self._starts[self.lines.index(line), cases.member] + place])

    @cached_property
    def tables(self) -> list["Table"]:
        """One for each key of a value, and further ones that join it with a relation."""
        found = []
        rows = Cases.of(self.stack, self.atom)
        for key in dict.fromkeys(line.dimensions for line in self.lines):
            own = [each(self.variables[dimension].name, dimension.set) for dimension in key]
            size = np.prod([self.stack.sets[dimension.set].sizes for dimension in key], 0).sum()
            is_key = len(groups([rows.member, *(rows.values(self.variables[x]) for x in key)])[0]) == len(
                rows
            )
            if not is_key or (len(key) == len(self.variables) and size <= _SPARSEST * len(rows)):
                found.append(Table(self, key, own, Cases.of(self.stack, *own)))
            if not is_key or not found or found[-1].key != key:
                found.append(Table(self, key, own if is_key else [self.atom], rows))
        return [*found, *(joined for table in found for joined in table.joins())]

    @cached_property
    def movables(self) -> list[Movable]:
        found: dict[s.Decision, Movable] = {}
        for table in self.tables:
            for value in (value for value in table.values if value.line not in found):
                has = value.slots >= 0
                others = (x for x in table.values if x is not value and x.is_moment and not value.is_amount)
                found[value.line] = Movable(
                    value.slots[has],
                    table.member[has],
                    [grouping.index[has] for grouping in table.groupings if len(grouping.keys) < 2],
                    value.grain,
                    value.is_amount,
                    value.sequence.index[has] if value.sequence else None,
                    [other.slots[has] for other in others],
                )
        return list(found.values())


@dataclass(frozen=True, eq=False)
class Key:
    """A feature by which rows may be grouped."""

    syntax: s.Expression
    binder: s.Each  # over its values
    facts: Facts
    price: float = 0


class Value:
    """A decided value in a table. Without a telling title or sort, it may be a moment or an amount."""

    def __init__(self, line: s.Decision, table: "Table") -> None:
        study = table.study
        self.line, self.table, self.slots = line, table, study.slots(line, table.cases)
        syntax = call(line.name, *(study.variables[dimension] for dimension in line.dimensions))
        self.term = Term(syntax, lambda plans: plans.values[:, self.slots])
        self.seen = self.term.at(study.plans)[0]
        self.is_dated = line.sort not in (s.Sort.INTEGER, s.Sort.REAL)
        self._is_moment = self.is_dated or is_moment(line.name)

    @property
    def is_moment(self) -> bool:
        return self._is_moment or not (is_measure(self.line.name) or self.sequence)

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
            return 5 / 60 / (1 if self.line.sort is s.Sort.TIME else 24)
        return next((10.0**-n for n in range(4) if np.allclose(seen, seen.round(n), 0, 1e-9)), 1e-4)

    @cached_property
    def lengths(self) -> list[Term]:
        """The facts that can be added to it, in its own unit."""
        return [length for fact in self.table.numbers for length in self.in_units(fact)]

    def in_units(self, fact: Term) -> list[Term]:
        units = (
            _UNITS.get(s.Sort.TIME if self.line.sort is s.Sort.TIME else s.Sort.DATE)
            if self.is_dated
            else None
        )
        words = fact.syntax.name.split("_") if isinstance(fact.syntax, s.Attribute) else []
        divisors = (
            [units[word] for word in words if word in units] or sorted({*units.values()}) if units else [1]
        )
        return [fact.over(divisor).dearer(prices.choice(len(divisors))) for divisor in divisors]

    @cached_property
    def points(self) -> list[Term]:
        """The facts that it can be compared with."""
        kind = Kind.TIME if self.line.sort is s.Sort.TIME else Kind.DATE
        return self.table.facts_of(kind) if self.is_dated else self.table.numbers

    @cached_property
    def ends(self) -> list[tuple[Term, Term]]:
        """The lengths and ends that an interval may have which begins with it."""
        if not self.is_moment or self.line.name in ENDS:
            return []
        own = [
            x for x in self.lengths if self.table.is_own(x) and np.nanmin(x.at(self.table.study.plans)) >= 0
        ]
        titled = [
            x for x in own if LENGTHS.among(getattr(part, "name", "") for part in descendants(x.syntax))
        ]
        lengths = [x.dearer(prices.ODD * bool(titled and x not in titled)) for x in own]
        lengths += [x.term for x in self.table.values if x is not self and x.is_amount and not self.is_dated]
        decided = [x.term for x in self.table.values if is_span(self.line.name, x.line.name)]
        return [(x, self.term + x) for x in lengths] + [
            ((end - self.term).dearer(3), end.dearer(3)) for end in decided
        ]


class Table:
    """Each case is a row. A rule ranges over the `binders`, or over the true decisions if it needs more."""

    def __init__(
        self,
        study: Study,
        key: tuple[s.Dimension, ...],
        binders: Sequence[s.Each | s.Call],
        cases: Cases,
        joined: Sequence[Key] = (),
    ) -> None:
        self.study, self.key, self.binders, self.cases, self.joined = study, key, binders, cases, joined
        self.member = cases.member
        self.dimensions = {x: name for x, name in study.variables.items() if name.name in cases.own}
        self.values = [Value(line, self) for line in study.lines if set(line.dimensions) <= set(key)]
        self.price = prices.RELATION * bool(joined)

    def scope(
        self, used: Iterable[s.Expression | None], bound: Iterable[str] = (), *tests: s.Expression | None
    ) -> s.Scope:
        """The rows, for terms that use these variables, inside a scope that has bound some."""
        wanted = {name for term in (*used, *tests) if term for name in names(term)}
        others = {name.name for x, name in self.dimensions.items() if x not in self.key}
        calls = [binder for binder in self.binders if isinstance(binder, s.Call)]
        calls = list(dict.fromkeys([*[self.study.atom] * bool(wanted.union(bound) & others), *calls]))
        covered = set(bound).union(*map(names, calls))
        free = [x for x in self.binders if isinstance(x, s.Each) and x.variable not in covered]
        keys = {self.dimensions[x].name for x in self.key}
        unused = {s.Name(name): ANY for name in covered - wanted - keys - set(bound)}
        return s.Scope((*(swapped(x, unused) for x in calls), *free), all_of(tests))

    def rule_scope(self, test: Test = EVERY) -> Callable[[s.Expression], s.Scope]:
        return lambda body: self.scope([body], (), test.syntax)

    def tabled(self) -> Iterator[tuple[s.Call, bool]]:
        """The relations that are keyed by the rows' objects, each with whether a key has at most one row."""
        for name, relation in sorted(self.study.stack.relations.items()):
            arguments = []
            for key in relation.keys:
                fitting = [
                    x for x in self.dimensions if x.set == key.set and self.dimensions[x] not in arguments
                ]
                arguments += [
                    self.dimensions[x] for x in sorted(fitting, key=lambda x: x.name != key.name)[:1]
                ]
            if (
                len(arguments) == len(relation.keys)
                and len(relation.member)
                and name != self.study.decision.name
            ):
                keys = [column.values for column in list(relation.columns.values())[: len(arguments)]]
                yield call(name, *arguments), len(groups([relation.member, *keys])[0]) == len(relation.member)

    def joins(self) -> Iterator["Table"]:
        stack = self.study.stack
        for row, is_single in self.tabled():
            columns = stack.relations[row.name].values
            if (
                columns
                and not is_single
                and (row.arguments or all(x.kind is not Kind.TEXT for x in columns.values()))
            ):
                variables = {title: self.study.variable(title) for title in columns}
                binder = call(row.name, *row.arguments, *variables.values())
                own = [self.study.atom] if len(self.dimensions) > len(self.key) else self.binders
                cases = Cases.of(stack, *own, binder)
                joined = [
                    Key(name, s.Each(name.name, self._collection(row.name, title)), cases.facts(name))
                    for title, name in variables.items()
                ]
                if 0 < len(cases) <= _SPARSEST * len(self.cases):
                    yield Table(self.study, self.key, [*self.binders, binder], cases, joined)

    def _collection(self, owner: str, title: str) -> s.Expression:
        return s.Name(title) if title in self.study.stack.sets else s.Attribute(s.Name(owner), title)

    @cached_property
    def _features(self) -> dict[s.Expression, s.Expression | None]:
        """Each with the collection of its values, if rows can be grouped by it."""
        stack, found = self.study.stack, dict[s.Expression, s.Expression | None]()
        for dimension, variable in self.dimensions.items():
            for title in stack.sets[dimension.set].attributes:
                found[s.Attribute(variable, title)] = self._collection(dimension.set, title)
        for row in (row for row, is_single in self.tabled() if is_single):
            found |= {
                s.Attribute(row, x): self._collection(row.name, x) for x in stack.relations[row.name].values
            }
        found |= {key.syntax: key.binder.collection for key in self.joined}
        own = {dimension.set for dimension in self.study.variables}
        for name, objects in ((name, x) for name, x in stack.sets.items() if name not in own):
            referring = [feature for feature, collection in found.items() if collection == s.Name(name)]
            is_joined = any(name in relation.columns for relation in stack.relations.values())
            for title in objects.attributes:
                found |= {self._looked_up(feature, name, title): None for feature in referring}
                if (
                    not (referring or is_joined)
                    and len(labels := np.unique(objects.labels.values[:-1])) <= _MOST_NAMED
                ):
                    named = (constant(stack.decode(label, objects.labels.kind)) for label in labels)
                    found |= {self._looked_up(label, name, title): None for label in named}
        return {x: y for x, y in found.items() if not np.isnan(self.cases.values(x)).all()}

    def _looked_up(self, which: s.Expression, name: str, title: str) -> s.Expression:
        if not isinstance(which, s.Constant) and self.cases.facts(which).kind is Kind.TEXT:
            return s.Attribute(which, title)
        one = s.Name(fresh(name[0], {*self.study._taken}))
        return fold(
            s.Fold.FIRST, s.Attribute(one, title), each(one.name, name), where=compare(one, "=", which)
        )

    def facts_of(self, *kinds: Kind) -> list[Term]:
        found = [x for x in self._features if self.cases.facts(x).kind in kinds and not self._is_label(x)]
        found = found[-_MOST_FEATURES:]
        return [Term.known(x, self.cases.values(x), prices.choice(len(found))) for x in found]

    def is_own(self, fact: Term) -> bool:
        """It is about the row, and not about the whole example."""
        return not names(fact.syntax).isdisjoint(self.cases.own)

    def _is_label(self, feature: s.Expression) -> bool:
        """A machine's number, or a coordinate, is no amount."""
        title = feature.name if isinstance(feature, s.Attribute) else ""
        return title in LABELS.words or any(feature in place for place in self.places)

    @cached_property
    def numbers(self) -> list[Term]:
        return self.facts_of(Kind.NUMBER)

    @cached_property
    def places(self) -> list[tuple[s.Expression, s.Expression]]:
        """Pairs of coordinates."""
        titled = [
            x
            for x in self._features
            if isinstance(x, s.Attribute) and self.cases.facts(x).kind is Kind.NUMBER
        ]
        return [
            (x, y)
            for x, y in permutations(titled, 2)
            if x.subject == y.subject
            and any([axes.get(w, w) for w in x.name.split("_")] == y.name.split("_") for axes in _AXES)
        ]

    @cached_property
    def ordered(self) -> list[s.Dimension]:
        """The dimensions of the key that have a "next". Numbers that are all there is to a row are its id."""

        def is_ordered(dimension: s.Dimension) -> bool:
            objects, is_counted = (
                self.study.examples[0].instance.sets[dimension.set],
                dimension.set in COUNTED,
            )
            if objects.kind is Kind.NUMBER:
                return is_counted or (len(self.key) > 1 and dimension.set not in LABELS)
            return objects.kind in (Kind.DATE, Kind.TIME) or (objects.listed and is_counted)

        return list(filter(is_ordered, self.key))

    @cached_property
    def keys(self) -> list[Key]:
        found = [
            Key(name, each(name.name, x.set), self.cases.facts(name)) for x, name in self.dimensions.items()
        ]
        for feature, collection in self._features.items():
            facts = self.cases.facts(feature)
            is_listed = isinstance(collection, s.Name) or self._is_label(feature)
            if collection and facts.kind is not Kind.BOOLEAN and not (np.nan_to_num(facts.values) % 1).any():
                variable = feature if isinstance(feature, s.Name) else self._variables(feature)
                price = prices.ATTRIBUTE + prices.ODD * (facts.kind is not Kind.TEXT and not is_listed)
                found.append(Key(feature, s.Each(variable.name, collection), facts, price))
        return [key for key in found if not any(key.syntax in place for place in self.places)][
            :_MOST_FEATURES
        ]

    def _variables(self, feature: s.Expression) -> s.Name:
        return self.study.variable(feature.name if isinstance(feature, s.Attribute) else "k")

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

    @cached_property
    def tests(self) -> list[Test]:
        """No filter, and then each filter of one test."""
        found: list[tuple[s.Expression, float]] = [
            (row, prices.RELATION) for row, _ in self.tabled() if row.arguments
        ]
        for feature in self._features:
            facts = self.cases.facts(feature)
            if facts.kind is Kind.BOOLEAN:
                found += [(feature, 0), (negate(feature), prices.NEGATED)]
            elif facts.kind is Kind.NUMBER and np.isin(facts.values, (0, 1)).all():
                found.append((compare(feature, "=", number(1)), 0))
        for key in (key for key in self.keys if key.facts.kind is Kind.TEXT):
            labels = np.unique(key.facts.values[~np.isnan(key.facts.values)])
            price = prices.PERSON * isinstance(key.syntax, s.Name)
            named = (
                sorted(str(self.study.stack.decode(x, Kind.TEXT)) for x in labels)
                if len(labels) <= _MOST_NAMED
                else []
            )
            found += [(compare(key.syntax, "=", s.Text(label)), price) for label in named]
        for dimension, end in product(self.ordered, ("first", "last")):
            found.append(
                (compare(self.dimensions[dimension], "=", call(end, s.Name(dimension.set))), prices.END)
            )
        share = prices.FILTER + prices.choice(len(found))
        tests = (Test(syntax, self.cases.holds(syntax), price + share) for syntax, price in found)
        return [EVERY, *(test for test in tests if 0 < test.holds.mean() < 1)]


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
        return [fact.mapped(lambda x: x[..., self.first]) for fact in self.shared(self.table.numbers)]

    @cached_property
    def weights(self) -> list[Term]:
        """The facts that differ within a group."""
        return [fact for fact in self.table.numbers if not self.shared([fact])]

    def total(self, term: Term, test: Test = EVERY) -> Term:
        syntax = s.Aggregate(s.Fold.SUM, term.syntax, self.rows(term.syntax, test=test))
        return term.where(test).mapped(self.added, syntax)

    def added(self, values: Floats) -> Floats:
        return np.asarray(self._matrix @ np.where(np.isnan(values), 0, values).T).T
