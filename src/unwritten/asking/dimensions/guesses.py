"""Candidate rules from the objects and facts alone, each with a prior.

The priors are rough judgements of how often models have each form. They decide the order of the questions,
and how many answers a rule takes.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from unwritten.asking.dimensions.ladders import Ladder
from unwritten.asking.dimensions.places import geometric_groups
from unwritten.ground.rows import Floats
from unwritten.learning.candidates.counts import filters, subsets, tally
from unwritten.learning.candidates.pairs import roles
from unwritten.learning.candidates.schema import Axis, Schema
from unwritten.learning.candidates.wording import bounded_rule
from unwritten.learning.sample import Measure
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, count, each, number

# Of a plain count: at most one, at least one, some other constant on either side, and a fact as its limit.
_AT_MOST_ONE, _AT_LEAST_ONE, _CONSTANT, _FACT = 0.3, 0.2, 0.06, 0.2
_BAN = 0.15
# A sum's constant bounds are tried in steps of its unit, or of ten or a hundred units if there are more.
_MOST_RUNGS = 600
_MOST_BANS = 300


def counts(schema: Schema) -> Iterator[Ladder]:
    """In every group, a count or a sum of the decisions lies within bounds."""
    for kept in subsets(schema.axes):
        yield from _bounded(
            schema, kept, schema.scope(kept), tally(schema, kept), 1 if kept else 0.5, narrow=True
        )
        yield from _bans(schema, kept)
        yield from _sums(schema, kept, schema.scope(kept), None, 1)
    for kept in subsets(schema.axes):
        keys = [key for axis in schema.others(*kept) for key in schema.keys(axis)]
        for key in keys:
            scope, share = schema.scope(kept, *key.binders), 2**-key.price * min(0.7, 3 / len(keys))
            yield from _bounded(schema, kept, scope, tally(schema, kept, key.test), share)
            if len(schema.axes) > 2:
                yield from _sums(schema, kept, scope, key.test, share / 4)
    yield from _roles(schema)
    for kept, binders, test, share in geometric_groups(schema):
        scope, quantity = schema.scope(kept, *binders), tally(schema, kept, test)
        yield Ladder.of(bounded_rule(scope, [], quantity, None, number(1)), share * _AT_MOST_ONE)


def some_counts(schema: Schema) -> Iterator[Ladder]:
    """Counts of those decisions of a group that pass a test, such as the seniors on a shift."""
    for kept in subsets(schema.axes):
        tests = [test for axis in schema.others(*kept) for test in schema.tests(axis)]
        for test in tests:
            share = min(0.2, 1 / len(tests)) / (1 if kept else 2)
            yield from _bounded(
                schema, kept, schema.scope(kept), tally(schema, kept, test), share, narrow=True
            )


def exceptions(schema: Schema) -> Iterator[Ladder]:
    for a, b in combinations(schema.axes, 2):
        if not a.is_numeric and not b.is_numeric and a.size * b.size < 200:
            for x in schema.labels(a):
                for y in schema.labels(b):
                    yield Ladder.of(s.Rule(s.Scope(), s.Not(schema.atom({a: x, b: y}))), 0.02)


def _sums(
    schema: Schema, kept: Sequence[Axis], scope: s.Scope, test: s.Expression | None, share: float
) -> Iterator[Ladder]:
    coordinates = [term for board in schema.boards for term in board.coordinates]
    weights = [w for w in schema.numbers(schema.axes) if w not in (*schema.numbers(kept), *coordinates)]
    last = schema.axes[-1]
    if last.is_numeric and last not in kept and len(schema.axes) > 1 and kept:
        weights.append(last.variable)
    for weight in weights:
        likely = share * min(1, 2 / len(weights)) * (0.1 if weight == last.variable else 1)
        yield from _bounded(schema, kept, scope, tally(schema, kept, test, weight), likely, is_sum=True)


def _roles(schema: Schema) -> Iterator[Ladder]:
    for one, other in roles(schema):
        who = schema.spare(one.variable.name[:-1])
        for kept in subsets(schema.others(one, other)):
            either = s.Arithmetic("+", *(count(schema.atom({axis: who}, kept)) for axis in (one, other)))
            yield from _bounded(schema, kept, schema.scope(kept, each(who.name, one.set)), either, 0.7)
            swapped = count(schema.atom({one: other.variable, other: one.variable}, kept))
            pairs = s.Scope(
                schema.scope([*kept, one, other]).binders, compare(one.variable, "!=", other.variable)
            )
            meetings = s.Arithmetic("+", tally(schema, [*kept, one, other]), swapped)
            yield from _bounded(schema, kept, pairs, meetings, 0.5)


def _bans(schema: Schema, kept: Sequence[Axis]) -> Iterator[Ladder]:
    """Nothing is decided where one or two conditions hold. They speak of all the kept axes."""
    conditions = filters(schema, kept, bans=True)
    chosen = [
        some
        for some in [*combinations(conditions, 1), *combinations(conditions, 2)]
        if sorted(i for f in some for i in f.axes) == [axis.index for axis in kept]
    ]
    chosen.sort(key=lambda some: sum(f.price for f in some))
    for some in chosen[:_MOST_BANS]:
        rule = bounded_rule(schema.scope(kept), [f.test for f in some], tally(schema, kept), None, number(0))
        named = sum(
            isinstance(f.test, s.Compare) and isinstance(f.test.operands[1], s.Constant) for f in some
        )
        price = sum(f.price for f in some) - 1 + 2 * named
        yield Ladder.of(rule, _BAN * 2 ** -max(0, 0.7 * price))


def _bounded(
    schema: Schema,
    kept: Sequence[Axis],
    scope: s.Scope,
    quantity: s.Expression,
    share: float,
    *,
    narrow: bool = False,
    is_sum: bool = False,
) -> Iterator[Ladder]:
    """With `narrow`, also where one or two conditions on the kept axes hold."""
    measure = schema.sample.measure(scope, quantity)
    if np.diff(measure.rows.forms.matrix.indptr).max(initial=0) < 2:
        return
    coordinates = [term for board in schema.boards for term in board.coordinates]
    limits = [limit for limit in schema.numbers(kept) if limit not in coordinates]
    for limit in limits:
        prior = share * _FACT * min(1, 2 / len(limits))
        yield Ladder.of(bounded_rule(scope, [], quantity, None, limit), prior)
        yield Ladder.of(bounded_rule(scope, [], quantity, limit, None), prior / 2)
    yield from _constants(measure, [], share, is_sum)
    conditions = [f for f in filters(schema, kept) if _is_plain(schema, f.test)] if narrow else []
    for f in conditions:
        yield from _constants(measure, [f.test], share * (1 if f.price <= 0 else 0.3 * 2**-f.price))
    for one, other in combinations(conditions if share == 1 else (), 2):
        if one.axes.isdisjoint(other.axes):
            yield from _constants(measure, [one.test, other.test], 0.3 * 2 ** -(one.price + other.price))


def _is_plain(schema: Schema, test: s.Expression) -> bool:
    """It does not single out one of a run of numbers, such as a Sudoku's values."""
    return not (
        isinstance(test, s.Compare)
        and isinstance(test.operands[1], s.Number)
        and any(test.operands[0] == axis.variable for axis in schema.axes)
    )


def _constants(
    measure: Measure, tests: list[s.Expression], share: float, is_sum: bool = False
) -> Iterator[Ladder]:
    matrix = measure.rows.forms.matrix
    meant = np.all([np.ones(matrix.shape[0], bool), *(measure.facts(test) == 1 for test in tests)], 0)
    ceilings = matrix.maximum(0).sum(1)[meant]
    if not ceilings.any():
        return
    step = _unit(matrix.data) if is_sum else 1.0
    while is_sum and ceilings.max() / step > _MOST_RUNGS:
        step *= 10

    def priors(bounds: Floats, at_one: float) -> Floats:
        spread = np.ones(len(bounds)) if is_sum else 1 / bounds
        chances = _CONSTANT * (1 + is_sum) * spread / max(spread.sum(), 1)
        return share * np.where((bounds == 1) & (not is_sum), at_one, chances)

    def at_most(margin: float) -> s.Rule:
        return bounded_rule(measure.scope, tests, measure.quantity, None, number(step + margin))

    def at_least(margin: float) -> s.Rule:
        return bounded_rule(measure.scope, tests, measure.quantity, number(lows[0] - margin), None)

    highs = step * np.arange(1, min(math.ceil(ceilings.max() / step), _MOST_RUNGS))
    lows = step * np.arange(1, min(math.ceil(ceilings.min() / step), _MOST_RUNGS))[::-1]
    if len(highs):
        yield Ladder(at_most, priors(highs, _AT_MOST_ONE), highs - step)
    if len(lows):
        yield Ladder(at_least, priors(lows, _AT_LEAST_ONE) / (1 + is_sum), lows[0] - lows)


def _unit(weights: Floats) -> float:
    """The largest number, to three decimals, of which all the weights are multiples."""
    return max(1, math.gcd(*(round(1000 * w) for w in np.unique(weights).tolist()))) / 1000
