"""The rows that carry decided values, with what is known of them: features, keys and filters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.instance import Kind
from unwritten.data.instance import Value as Label
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.slots import Slots
from unwritten.grammar.values.terms import EVERY, Term, Test, swapped
from unwritten.ground.arrays import groups
from unwritten.ground.stack import Facts
from unwritten.io.titles import COUNTED, LABELS
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, call, compare, each, fold, negate, number
from unwritten.rules.names import normal
from unwritten.rules.walk import fresh, names

_MOST_FEATURES = 20  # of each type; products of them grow quickly
_MOST_NAMED = 12  # a filter may name one of this many categories
_OFTEN_NONE = 0.2  # if a fact is 0 in so many rows, a filter may ask for the others
SPARSEST = 20  # keys for each row, up to which those without a row are cases too
_AXES = {"x": ("y",), "xcoord": ("ycoord",), "east": ("north",), "easting": ("northing",)} | dict.fromkeys(
    ("lat", "latitude"), ("lon", "lng", "long", "longitude")
)


@dataclass(frozen=True, eq=False)
class Key:
    """A feature by which rows may be grouped."""

    syntax: s.Expression
    binder: s.Each  # over its values
    facts: Facts
    price: float = 0


class Rows:
    """Each case is a row. A rule ranges over the `binders`, or over the true decisions if it needs more."""

    def __init__(
        self,
        study: Slots,
        key: tuple[s.Dimension, ...],
        binders: Sequence[s.Each | s.Call],
        cases: Cases,
        joined: Sequence[Key] = (),
    ) -> None:
        self.study, self.key, self.binders, self.cases, self.joined = study, key, binders, cases, joined
        self.member = cases.member
        self.dimensions = {x: name for x, name in study.variables.items() if name.name in cases.own}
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

    def schedules(self) -> Iterator[tuple[s.Each | s.Call, list[s.Expression]]]:
        """The tables whose rows are not these rows' own, such as the demand by hour, with their columns."""
        stack, own = self.study.stack, {dimension.set for dimension in self.study.variables}
        for row in (row for row, is_single in self.tabled() if not is_single):
            columns = [
                self.study.variable(title, is_whole=True) for title in stack.relations[row.name].values
            ]
            yield call(row.name, *row.arguments, *columns), list(columns)
        for name in (name for name in stack.sets if name not in own):
            one = self.study.variable(name)
            yield each(one.name, name), [one, *(s.Attribute(one, x) for x in stack.sets[name].attributes)]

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
            if not (referring or is_joined) and len(labels := self._labels(name)) <= _MOST_NAMED:
                # A label that is a column's title gives that column's limits, and is no fact of the rows.
                referring = [constant(x) for x in labels if normal(str(x)) not in map(title_of, found)]
            found |= {self.looked_up(x, name, title): None for title in objects.attributes for x in referring}
        return {x: y for x, y in found.items() if not np.isnan(self.cases.values(x)).all()}

    def _labels(self, name: str) -> list[Label]:
        return list(dict.fromkeys(x for e in self.study.examples for x in e.instance.sets[name].labels))

    def looked_up(self, which: s.Expression, name: str, title: str) -> s.Expression:
        """An attribute of an object of the set `name`. The short form is for where it cannot be another's."""
        owners = sum(title in objects.attributes for objects in self.study.stack.sets.values())
        facts = self.cases.facts(which)
        if facts.set == name or (facts.kind is Kind.TEXT and owners == 1):
            return s.Attribute(which, title)
        one = s.Name(fresh(name[0], {*self.study.taken}))
        return fold(
            s.Fold.FIRST, s.Attribute(one, title), each(one.name, name), where=compare(one, "=", which)
        )

    def limits_for(self, fact: Term) -> list[Term]:
        """`"protein".least`: from a table that has a row for each of some columns."""
        found = (
            self.looked_up(constant(label), name, title)
            for name, objects in self.study.stack.sets.items()
            if objects.labels.kind is Kind.TEXT and objects.sizes.max() <= 2 * _MOST_FEATURES
            for label in self._labels(name)
            if normal(str(label)) == title_of(fact.syntax)
            for title, facts in objects.attributes.items()
            if facts.kind is Kind.NUMBER
        )
        return [Term.known(x, self.cases.values(x)) for x in found]

    def facts_of(self, *kinds: Kind) -> list[Term]:
        """A coordinate is no amount, and a machine's number seldom is."""
        found = [x for x in self._features if self.cases.facts(x).kind in kinds]
        found = [x for x in found if not any(x in place for place in self.places)][:_MOST_FEATURES]
        price = prices.choice(len(found))
        return [Term.known(x, self.cases.values(x), price + prices.NUMERIC * _is_label(x)) for x in found]

    def is_own(self, fact: Term) -> bool:
        """It is about the row, and not about the whole example."""
        return not names(fact.syntax).isdisjoint(self.cases.own)

    @cached_property
    def numbers(self) -> list[Term]:
        return self.facts_of(Kind.NUMBER)

    @cached_property
    def places(self) -> list[tuple[s.Expression, s.Expression]]:
        """Pairs of coordinates."""
        titled = [x for x in self._features if self.cases.facts(x).kind is Kind.NUMBER]
        return [
            (x, y)
            for x in titled
            for word in title_of(x).split("_")
            for twin in _AXES.get(word, ())
            if (y := _retitled(x, word, twin)) in titled
        ]

    @cached_property
    def homes(self) -> list[s.Expression]:
        """Objects of the rows' own set from which a sequence may leave: the depot, or a vehicle's."""
        labels = self.study.stack.sets[self.key[0].set].labels
        own = self.dimensions[self.key[0]].name
        named = [
            x
            for x in self._features
            if own not in names(x)
            and (facts := self.cases.facts(x)).kind is labels.kind is Kind.TEXT
            and np.isin(facts.values, labels.values).all()
        ]
        return [*filter(None, [self.study.home]), *named] if len(self.key) == 1 else []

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
            return objects.kind in (Kind.DATE, Kind.TIME) or (
                is_counted and (objects.listed or all(str(x)[-1:].isdigit() for x in objects.labels))
            )

        return list(filter(is_ordered, self.key))

    @cached_property
    def keys(self) -> list[Key]:
        found = [
            Key(name, each(name.name, x.set), self.cases.facts(name)) for x, name in self.dimensions.items()
        ]
        for feature, collection in self._features.items():
            facts = self.cases.facts(feature)
            is_listed = isinstance(collection, s.Name) or _is_label(feature)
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
            elif facts.kind is Kind.NUMBER and np.mean(facts.values == 0) > _OFTEN_NONE:
                found.append((compare(feature, ">", number(0)), prices.PREMISE))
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


def title_of(feature: s.Expression | None) -> str:
    """Of the column that it is read from, if any."""
    if isinstance(feature, s.Aggregate):
        return title_of(feature.term)
    return feature.name if isinstance(feature, s.Attribute) else ""


def _is_label(feature: s.Expression) -> bool:
    return title_of(feature) in LABELS.words


def _retitled(feature: s.Expression, old: str, new: str) -> s.Expression:
    """The same feature, from the column with another word in its title."""
    if isinstance(feature, s.Aggregate) and feature.term:
        return replace(feature, term=_retitled(feature.term, old, new))
    title = "_".join(new if word == old else word for word in title_of(feature).split("_"))
    return replace(feature, name=title) if isinstance(feature, s.Attribute) else feature
