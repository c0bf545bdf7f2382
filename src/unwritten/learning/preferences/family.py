"""Candidate preferences come in families, whose members are all read off one measurement."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from unwritten.grammar.forms import bounded_rule
from unwritten.grammar.prices import choice
from unwritten.grammar.tests import Test
from unwritten.ground.rows import Floats, Ints, Mask, excess
from unwritten.learning.preferences.evidence import Measured, Readings
from unwritten.rules import syntax as s
from unwritten.rules.build import narrowed, number

Pick = tuple[Test, ...]  # the cases that pass all of these
Writer = Callable[[Sequence[s.Expression]], s.Rule]  # is given the conditions of a pick

# A quantity with more values than this is bounded at so many quantiles, and later at the values between.
_LEVELS = 12
# In bits, beside the quantity's own price: a bound on it, and its square.
_BOUND, _SQUARE = 2.5, 3.0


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
    """Every shape with every pick. `source` gives the amount in each case."""

    source: s.Rule | Measured
    price: float
    shapes: Callable[[Readings], Sequence[Shape]]
    filters: Sequence[Test] = ()
    passes: Callable[[Test], Mask] = lambda test: np.zeros(0, bool)  # per case
    picks: Sequence[Pick] = ((),)
    offspring: Callable[[], Iterable[Family]] = tuple
    plain: bool = False  # a term of a linear model: a table's number as it is, or one category
    most: float = np.inf  # bits: no dearer member is tried
    is_final: bool = False  # nothing is made from its members, so its measurement can be let go


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    """A preference whose weight cannot be negative. A reward is a candidate of its own, with weight -1."""

    write: Writer
    pick: Pick
    origin: tuple[Family, Shape] | None

    @property
    def rule(self) -> s.Rule:
        return self.write([test.condition for test in self.pick])

    @property
    def is_plain(self) -> bool:
        return self.origin is not None and self.origin[0].plain

    def extensions(self) -> Iterator[Family]:
        """What is worth trying once this is accepted: one more condition, or a slightly different bound."""
        if self.origin is None:
            return
        family, shape = replace(self.origin[0], most=np.inf), self.origin[1]
        others = [f for f in family.filters if all(f.axes.isdisjoint(used.axes) for used in self.pick)]
        if others and self.pick:
            yield replace(family, shapes=lambda _: [shape], picks=[(*self.pick, f) for f in others])
        if nearby := shape.nearby():
            yield replace(family, shapes=lambda _: nearby, picks=[self.pick])
        yield from family.offspring()


def price_of(pick: Pick) -> float:
    return sum(1 + test.price for test in pick)


def writer(rule: s.Rule) -> Writer:
    return lambda tests: replace(rule, scope=narrowed(rule.scope, *tests)) if tests else rule


def either_way(write: Writer, price: float = 0) -> list[Shape]:
    """A quantity to minimise, and the same to maximise."""
    return [Shape(write, price), Shape(lambda tests: replace(write(tests), weight=-1), price, _negated)]


def as_written(rule: s.Rule, price: float) -> Family:
    """One preference. A quantity may be minimised or maximised."""
    plain = replace(rule, weight=1, force=s.Force.PREFER if rule.force is s.Force.MUST else rule.force)
    both = either_way(writer(plain))
    shapes = both if rule.force is s.Force.MINIMISE else [both[rule.weight < 0]]
    return Family(plain, price, lambda _: shapes)


@dataclass(frozen=True, eq=False)
class Bounds:
    """The wishes that a term stay within bounds. `limits` are facts to try, each with its value per case."""

    scope: s.Scope
    term: s.Expression
    limits: Mapping[s.Expression, Floats] = field(default_factory=dict)
    has_constants: bool = True

    def shapes(self, readings: Readings) -> list[Shape]:
        seen = readings.value if readings.before is None else np.append(readings.value, readings.before)
        levels = every = np.unique(seen)
        if len(levels) < 2:
            return []
        if len(levels) > _LEVELS:
            levels = np.unique(np.quantile(seen, np.linspace(0, 1, _LEVELS + 2), method="nearest"))
        shapes = []
        for limit, values in self.limits.items():
            if np.nanmax(values, initial=-np.inf) >= every[0] and np.nanmin(values) <= every[-1]:
                shapes += self._bounds(limit, values, choice(len(self.limits)) - 1)
        for level in levels.tolist() if self.has_constants else ():
            shapes += self._bounds_at(level, every, choice(len(levels)))
        if len(levels) > 2 and self.has_constants:
            square = s.Rule(self.scope, s.Arithmetic("*", self.term, self.term), s.Force.MINIMISE)
            shapes.append(Shape(writer(square), _SQUARE + choice(len(levels)), lambda values, _: values**2))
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
                rule = bounded_rule(self.scope, tests, self.term, low, high)
                if force is s.Force.PREFER_NEAR and not isinstance(rule.body, s.Compare):
                    # "None at all" would cost the same for one as for five.
                    return writer(s.Rule(self.scope, s.Compare((self.term, bound), ("=",)), force))(tests)
                return replace(rule, force=force)

            # Where the two forces agree on the examples, the one by the unit also tells worse from bad.
            return Shape(write, price + _BOUND + 0.1 * (force is s.Force.PREFER) + 0.2 * (low == high), cost)

        sides = ((None, bound), (bound, None), (bound, bound))
        forces = s.Force.PREFER_NEAR, s.Force.PREFER
        return [shape(low, high, force) for low, high in sides for force in forces]
