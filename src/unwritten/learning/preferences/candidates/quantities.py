"""Preferences about counts and sums: a price on each decision, a bound in each group, an even spread."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from unwritten.learning.candidates.candidate import choice
from unwritten.learning.candidates.counts import subsets, tally
from unwritten.learning.candidates.schema import ODD, WEEK, Axis, Key, Schema, block
from unwritten.learning.candidates.wording import bounded_rule
from unwritten.learning.preferences.candidates.conditions import HOURS_A_DAY, Conditions
from unwritten.learning.preferences.candidates.family import (
    Family,
    Quantity,
    Shape,
    as_written,
    either_way,
    in_pairs,
    singly,
)
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, count, fold, number
from unwritten.rules.walk import names, substitute


def prices(conditions: Conditions) -> Iterator[Family]:
    """Each true decision of some kind costs or earns a constant, or a number from the facts."""
    schema = conditions.schema
    scope, atom, filters = (
        schema.scope(schema.axes),
        schema.atom(named=schema.axes),
        conditions.on(schema.axes),
    )

    def total(weight: s.Expression | None, price: float = 0) -> list[Shape]:
        return either_way(
            lambda tests: s.Rule(s.Scope(), _some(schema, (), tests, weight), s.Force.MINIMISE), price
        )

    def wish(low: int | None, high: int) -> Shape:
        def write(tests: Sequence[s.Expression]) -> s.Rule:
            least = None if low is None else number(low)
            return replace(bounded_rule(scope, tests, count(atom), least, number(high)), force=s.Force.PREFER)

        return Shape(write, -0.1, lambda values, _: values if low is None else 1 - values)

    counted = s.Rule(scope, count(atom), s.Force.MINIMISE)
    yield Family(counted, 1, lambda _: [wish(None, 0), total(None)[1]], filters, in_pairs(filters))
    rows = [row for row, _ in schema.relations(schema.axes)]
    listed = [(f,) for f in filters if f.test in rows and len(f.axes) == len(schema.axes)]
    yield Family(counted, 1, lambda _: [wish(1, 1)], filters, listed)
    for weight, price in _weights(schema):
        rule = s.Rule(scope, tally(schema, schema.axes, weight=weight), s.Force.MINIMISE)
        shapes = total(weight)
        yield Family(rule, 1 + price, lambda _, shapes=shapes: shapes, filters, singly(filters))  # type: ignore[misc]


def _some(
    schema: Schema,
    kept: Sequence[Axis],
    tests: Sequence[s.Expression | None],
    weight: s.Expression | None = None,
) -> s.Expression:
    """A tally in which an object that a test names is an argument: `count(works(n, _, "N"))`."""
    for test in tests:
        match test:
            case s.Compare((s.Name(variable), s.Text() | s.Number() as label), ("=",)):
                others = [other for other in tests if other is not test]
                if not any(part and variable in names(part) for part in (*others, weight)):
                    axis = next(axis for axis in schema.axes if axis.variable.name == variable)
                    return substitute(_some(schema, [*kept, axis], others, weight), {variable: label})
    return tally(schema, kept, all_of(tests), weight)


def _weights(schema: Schema) -> Iterator[tuple[s.Expression, float]]:
    numbers = schema.numbers(schema.axes)
    yield from ((term, choice(len(numbers))) for term in numbers)
    yield from ((axis.variable, 2 + choice(len(numbers))) for axis in schema.axes if axis.is_numeric)
    pairs = [(a, b) for a, b in combinations(numbers, 2) if names(a).isdisjoint(names(b))]
    for a, b in pairs if len(pairs) <= 12 else ():
        yield s.Arithmetic("*", a, b), 3 + choice(len(pairs))
        yield s.Call("abs", (s.Arithmetic("-", a, b),)), ODD + choice(len(pairs))


def loads(conditions: Conditions) -> Iterator[Family]:
    """Bounds on what each group has, and how evenly the groups share it."""
    schema = conditions.schema
    for kept in subsets(schema.axes)[1:]:
        scope, limits = schema.scope(kept), schema.numbers(kept)
        # A bound on the whole solution seldom carries over to another instance.
        base = 2 + ODD * (not kept and len(schema.axes) > 1)
        for term, price in _tallies(conditions, kept):
            yield Quantity(schema.sample, scope, term, limits).family(base + price, conditions.on(kept))
            if len(kept) == 1:
                most, least = (fold(kind, term, *scope.binders) for kind in (s.Fold.MAX, s.Fold.MIN))
                for spread in (s.Arithmetic("-", most, least), most, least):
                    yield as_written(s.Rule(s.Scope(), spread, s.Force.MINIMISE), base + price + 4)
        keys = _keys(conditions, kept)
        for key in keys if len(kept) < 2 else ():
            for term, price in _tallies(conditions, kept, key):
                quantity = Quantity(schema.sample, schema.scope(kept, *key.binders), term, limits)
                yield quantity.family(3 + choice(len(keys)) + key.price + price, conditions.on(kept))
        for term, price in _groups_used(conditions, kept, keys) if len(kept) < 2 else ():
            filters = conditions.on(kept)
            yield as_written(s.Rule(scope, term, s.Force.MINIMISE), 3 + price, filters)
            yield Quantity(schema.sample, scope, term, limits).family(base + 1 + price, filters)


def _tallies(
    conditions: Conditions, kept: Sequence[Axis], key: Key | None = None
) -> Iterator[tuple[s.Expression, float]]:
    schema, within = conditions.schema, key.test if key else None
    summed = schema.others(*kept)
    yield tally(schema, kept, within), 0
    for f in conditions.by_facts(summed):
        if f.price < ODD + 1 and (key is None or (f.price < ODD and len(kept) == 1)):
            yield _some(schema, kept, [within, f.test]), 1 + f.price
    unfit = [*schema.numbers(kept), *conditions.moments()]
    weights = [weight for weight in schema.numbers(schema.axes) if weight not in unfit]
    for weight in weights:
        if key is None or not names(weight) <= names(key.test):
            yield tally(schema, kept, within, weight), 1 + choice(len(weights))


def _keys(conditions: Conditions, kept: Sequence[Axis]) -> list[Key]:
    schema, keys = conditions.schema, []
    for axis in schema.others(*kept):
        keys += schema.keys(axis)
        for start in conditions.clocks(axis):
            spans = (block(start, 0, number(hours)) for hours in (HOURS_A_DAY, HOURS_A_DAY * WEEK))
            keys += [schema.grouped_by(frozenset({axis.index}), [span], 1, geometric=False) for span in spans]
    return keys


def _groups_used(
    conditions: Conditions, kept: Sequence[Axis], keys: Sequence[Key]
) -> Iterator[tuple[s.Expression, float]]:
    """Bins used, rooms that a course has, weekends worked."""
    schema = conditions.schema
    summed = schema.others(*kept)
    for axis in summed if len(summed) > 1 else ():
        yield count(axis.binder, where=schema.atom(named=[*kept, axis])), choice(len(summed))
    for key in keys:
        axis = schema.axes[min(key.axes)]
        flags = schema.flags(axis)
        for flag in [None, *flags]:
            scope = s.Scope((schema.atom(named=[*kept, axis]),), all_of([key.test, flag]))
            price = choice(len(keys)) + key.price + choice(1 + len(flags))
            yield count(*key.binders, where=s.Aggregate(s.Fold.ANY, None, scope)), price
