"""Candidate preferences come in families, whose members are all read off one grounded rule."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from unwritten.ground.rows import Floats, Ints, excess
from unwritten.learning.candidates.bounds import Filter
from unwritten.learning.candidates.candidate import choice
from unwritten.learning.candidates.wording import bounded_rule
from unwritten.learning.preferences.evidence import Readings
from unwritten.learning.sample import Sample
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts, narrowed, number
from unwritten.rules.walk import substitute

Pick = tuple[Filter, ...]  # the cases that pass all of these
Writer = Callable[[Sequence[s.Expression]], s.Rule]  # is given the tests of a pick

# A quantity with more values than this is bounded at so many quantiles, and later at the values between.
_LEVELS = 12
_MOST_PAIRS = 3000


def _as_it_is(values: Floats, case: Ints) -> Floats:
    return values


def _negated(values: Floats, case: Ints) -> Floats:
    return -values


@dataclass(frozen=True, eq=False)
class Shape:
    """How a case's cost follows from its amount, and the rule that says so."""

    write: Writer
    price: float = 0
    cost: Callable[[Floats, Ints], Floats] = _as_it_is
    nearby: Callable[[], Sequence[Shape]] = tuple  # the same with a bound moved a little


@dataclass(frozen=True, eq=False)
class Family:
    """Every shape with every pick. `rule` gives the amount in each case."""

    rule: s.Rule
    price: float
    shapes: Callable[[Readings], Sequence[Shape]]
    filters: Sequence[Filter] = ()
    picks: Sequence[Pick] = ((),)
    offspring: Callable[[], Iterable[Family]] = tuple
    plain: bool = False  # a term of a linear model: a table's number as it is, or one category


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    """A preference whose weight cannot be negative. A reward is a candidate of its own, with weight -1."""

    family: Family
    shape: Shape
    pick: Pick

    @property
    def rule(self) -> s.Rule:
        rule = self.shape.write([f.test for f in self.pick])
        return _with_names(rule) if self.pick else rule

    def extensions(self) -> Iterator[Family]:
        """What is worth trying once this is accepted: one more condition, or a slightly different bound."""
        used = frozenset[int]().union(*(f.axes for f in self.pick))
        picks = [(*self.pick, f) for f in self.family.filters if f.axes.isdisjoint(used)]
        if picks and self.pick:
            yield replace(self.family, shapes=lambda _: [self.shape], picks=picks)
        if nearby := self.shape.nearby():
            yield replace(self.family, shapes=lambda _: nearby, picks=[self.pick])
        yield from self.family.offspring()


def _with_names(rule: s.Rule) -> s.Rule:
    """Where a scope names two objects of one set, the names take the place of their variables."""
    named: dict[str, s.Expression] = {}
    tests = []
    for test in conjuncts(rule.scope.condition):
        match test:
            case s.Compare((s.Name(variable), s.Text() as label), ("=",)):
                named[variable] = label
            case _:
                tests.append(test)
    pair = [b for b in rule.scope.binders if isinstance(b, s.Each) and b.variable in named]
    if len(named) != 2 or len(pair) != 2 or pair[0].collection != pair[1].collection:
        return rule
    scope = s.Scope(tuple(b for b in rule.scope.binders if b not in pair), all_of(tests))
    if scope.condition and not scope.binders:
        return rule
    return replace(rule, scope=substitute(scope, named), body=substitute(rule.body, named))


def singly(filters: Sequence[Filter]) -> list[Pick]:
    return [(), *((f,) for f in filters)]


def in_pairs(filters: Sequence[Filter]) -> list[Pick]:
    pairs = [pair for pair in combinations(filters, 2) if pair[0].axes.isdisjoint(pair[1].axes)]
    return [*singly(filters), *sorted(pairs, key=price_of)[:_MOST_PAIRS]]


def price_of(pick: Pick) -> float:
    return sum(1 + f.price for f in pick)


def either_way(write: Writer, price: float = 0) -> list[Shape]:
    """A quantity to minimise, and the same to maximise."""
    return [Shape(write, price), Shape(lambda tests: replace(write(tests), weight=-1), price, _negated)]


def as_written(rule: s.Rule, price: float, filters: Sequence[Filter] = ()) -> Family:
    """A preference, perhaps in only some of its cases. A quantity may be minimised or maximised."""
    plain = replace(rule, weight=1, force=s.Force.PREFER if rule.force is s.Force.MUST else rule.force)

    def write(tests: Sequence[s.Expression]) -> s.Rule:
        return replace(plain, scope=narrowed(plain.scope, *tests)) if tests else plain

    both = either_way(write)
    shapes = both if rule.force is s.Force.MINIMISE else [both[rule.weight < 0]]
    return Family(plain, price, lambda _: shapes, filters, singly(filters))


@dataclass(frozen=True, eq=False)
class Quantity:
    """A number in each case of a scope, which is best kept within bounds. `limits` are facts to try."""

    sample: Sample
    scope: s.Scope
    term: s.Expression
    limits: Sequence[s.Expression] = ()

    def family(self, price: float, filters: Sequence[Filter] = ()) -> Family:
        rule = s.Rule(self.scope, self.term, s.Force.MINIMISE)
        return Family(rule, price, self._shapes, filters, singly(filters))

    def _shapes(self, readings: Readings) -> list[Shape]:
        seen = readings.value if readings.before is None else np.append(readings.value, readings.before)
        levels = every = np.unique(seen)
        if len(levels) < 2:
            return []
        if len(levels) > _LEVELS:
            levels = np.unique(np.quantile(seen, np.linspace(0, 1, _LEVELS + 2), method="nearest"))
        shapes = []
        for limit in self.limits:
            values = self.sample.facts(self.scope, limit).values
            if np.nanmax(values, initial=-np.inf) >= every[0] and np.nanmin(values) <= every[-1]:
                shapes += self._bounds(limit, values, choice(len(self.limits)) - 1)
        for level in levels.tolist():
            shapes += self._bounds_at(level, every, choice(len(levels)))
        if len(levels) > 2:
            square = s.Rule(self.scope, s.Arithmetic("*", self.term, self.term), s.Force.MINIMISE)
            write = as_written(square, 0).shapes(readings)[0].write
            shapes.append(Shape(write, 3 + choice(len(levels)), lambda values, _: values**2))
        return shapes

    def _bounds_at(self, level: float, every: Floats, price: float) -> list[Shape]:
        shapes = self._bounds(number(level), np.array([level]), price)
        if len(every) <= _LEVELS:
            return shapes

        def nearby(kind: int) -> list[Shape]:
            at, reach = int(np.searchsorted(every, level)), len(every) // _LEVELS + 2
            around = every[max(at - reach, 0) : at + reach + 1]
            around = around[:: len(around) // _LEVELS + 1]
            return [self._bounds_at(other, every, price + 1)[kind] for other in around.tolist()]

        return [replace(shape, nearby=partial(nearby, kind)) for kind, shape in enumerate(shapes)]

    def _bounds(self, bound: s.Expression, values: Floats, price: float) -> list[Shape]:
        """At most, at least and exactly; by the unit and by the case. `values`: one, or one a case."""

        def shape(low: s.Expression | None, high: s.Expression | None, force: s.Force) -> Shape:
            def cost(amounts: Floats, case: Ints) -> Floats:
                at = values[case] if len(values) > 1 else values
                missed = excess(amounts, at if low else at - np.inf, at if high else at + np.inf)
                return (missed > 0).astype(float) if force is s.Force.PREFER else missed

            def write(tests: Sequence[s.Expression]) -> s.Rule:
                return replace(bounded_rule(self.scope, tests, self.term, low, high), force=force)

            # Where the two forces agree on the examples, the one by the unit also tells worse from bad.
            return Shape(write, price + 2.5 + 0.1 * (force is s.Force.PREFER) + 0.2 * (low == high), cost)

        sides = ((None, bound), (bound, None), (bound, bound))
        return [
            shape(low, high, force) for low, high in sides for force in (s.Force.PREFER_NEAR, s.Force.PREFER)
        ]
