"""Preferences about two decisions at a time, and about runs: what follows what, who is with whom."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import product

import numpy as np

from unwritten.data.instance import Kind
from unwritten.learning.candidates.bounds import Filter
from unwritten.learning.candidates.candidate import choice
from unwritten.learning.candidates.counts import subsets, tally
from unwritten.learning.candidates.schema import ODD, WEEK, Axis, Schema
from unwritten.learning.candidates.sequences import Lines, along
from unwritten.learning.preferences.candidates.conditions import Conditions
from unwritten.learning.preferences.candidates.family import Family, Quantity, as_written, in_pairs, price_of
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, count, each, fold, negate, number, plus
from unwritten.rules.walk import substitute

_MOST_STATES = 9
_GAPS = 8  # the shortest gaps between two intervals, which are tried as a least rest
# Every pair of an axis's objects is looked at only while that makes at most this many cases.
_MOST_CASES = 1_000_000
_MOST_NAMED_PAIRS = 300


def sequences(conditions: Conditions) -> Iterator[Family]:
    schema = conditions.schema
    clocked = [axis for axis in schema.times if conditions.clocks(axis)]
    for time in clocked or schema.times:
        for lines in along(schema, time):
            yield from _successions(conditions, lines)
            if not clocked:
                yield from _runs(lines)


def _later(node: s.Expression, axis: Axis, steps: int) -> s.Expression:
    return substitute(node, {axis.variable.name: plus(axis.variable, steps)})


def _successions(conditions: Conditions, lines: Lines) -> Iterator[Family]:
    schema, time, states = lines.schema, lines.time, lines.states[:_MOST_STATES]
    filters = [*conditions.on(lines.owners), *(f for f in conditions.by_facts([time]) if f.price < ODD)]
    for first, second in product(states, repeat=2):
        price = lines.price + 1 + first.price + (min(second.price, 1) if first is second else second.price)
        for steps in (1, 2) if first is second or not second.code else (1,):
            then, extra = _later(second.condition, time, steps), 3 * (steps - 1)
            for conclusion in (s.Not(then), then):
                rule = s.Rule(lines.scope, s.Implies(first.condition, conclusion))
                yield as_written(rule, price + extra + 0.5 * (conclusion is then), filters)
    for state in states:
        alike = s.Iff(state.condition, _later(state.condition, time, 1))
        yield as_written(s.Rule(lines.scope, alike), lines.price + 3 + state.price)
        for flag in schema.flags(time):
            scope = s.Scope(lines.scope.binders, s.And((flag, _later(flag, time, 1))))
            yield as_written(s.Rule(scope, alike), lines.price + 2 + state.price, conditions.on(lines.owners))
    if lines.code:
        axes = [*lines.owners, time, lines.code]
        now, anything = schema.atom(named=axes), schema.atom(named=axes[:-1])
        same = s.Implies(s.And((now, _later(anything, time, 1))), _later(now, time, 1))
        yield as_written(s.Rule(schema.scope(axes), same), lines.price + 2)
        one, other = _two(schema, lines.code)
        for name in _tables_within(schema, lines.code):
            before, after = (schema.atom({lines.code: code}, axes[:-1]) for code in (one, other))
            scope = s.Scope((*lines.scope.binders, call(name, one, other)))
            yield as_written(s.Rule(scope, s.Implies(before, s.Not(_later(after, time, 1)))), lines.price + 1)


def _runs(lines: Lines) -> Iterator[Family]:
    schema, time = lines.schema, lines.time
    scope, limits = schema.scope(lines.owners), schema.numbers(lines.owners)
    for state in lines.states[:_MOST_STATES]:
        price = lines.price + 2 + state.price
        for condition in (state.condition, *[negate(state.condition)] * (not state.code)):
            longest, shortest = (
                fold(k, condition, time.binder) for k in (s.Fold.LONGEST_RUN, s.Fold.SHORTEST_RUN)
            )
            facts = [] if state.code else [k for k in limits if _is_length(schema, scope, k, time)]
            for limit in [*facts, *map(number, range(2, min(WEEK, time.size - 1)))]:
                yield as_written(s.Rule(scope, compare(longest, "<=", limit)), price + 2)
            for limit in [*facts, number(2), number(3)]:
                yield as_written(s.Rule(scope, compare(shortest, ">=", limit)), price + 2)
        if time.size > WEEK and isinstance(state.condition, s.Call):
            week = {time.variable.name: s.Range(time.variable, plus(time.variable, WEEK - 1))}
            yield Quantity(schema.sample, lines.scope, count(substitute(state.condition, week))).family(
                price + 1
            )


def _is_length(schema: Schema, scope: s.Scope, limit: s.Expression, time: Axis) -> bool:
    values = schema.sample.facts(scope, limit).values
    return bool(((values >= 1) & (values < min(time.size, 2 * WEEK)) & (values % 1 == 0)).all())


def rests(conditions: Conditions) -> Iterator[Family]:
    """Two intervals with one owner, such as two shifts of one person, and the time between them."""
    schema = conditions.schema
    for axis in schema.axes:
        spans = [
            span
            for span in schema.intervals(axis)
            if s.Attribute(axis.variable, span[0]) in _numbers(schema, axis)
        ]
        if not spans or len(schema.axes) < 2 or axis.size * schema.stack.width > _MOST_CASES * 4:
            continue
        start, end, is_length = min(spans, key=lambda span: span[2])
        one, other = _two(schema, axis)
        finish: s.Expression = s.Attribute(one, end)
        gap = s.Arithmetic(
            "-", s.Attribute(other, start), plus(s.Attribute(one, start), finish) if is_length else finish
        )
        both = each(one.name, axis.set), each(other.name, axis.set)
        gaps = schema.sample.facts(s.Scope(both), gap).values
        levels = np.unique(gaps[gaps >= 0])[:_GAPS].tolist()
        tests = [
            Filter(substitute(f.test, {axis.variable.name: name}), frozenset({role}), f.price)
            for f in conditions.by_facts([axis])
            for role, name in ((-1, one), (-2, other))
            if f.price < ODD
        ]
        for owner, (rank, level) in product(schema.others(axis), enumerate(levels)):
            first, second = (schema.atom({axis: name}, [owner]) for name in (one, other))
            exact = compare(gap, "=", number(level))
            for near in (exact, s.Compare((number(0), gap, number(level)), ("<=", "<=")))[: 1 + bool(rank)]:
                scope = s.Scope((owner.binder, *both), near)
                price = 3 + 1.5 * choice(1 + rank) + (near is exact and rank > 0)
                family = as_written(
                    s.Rule(scope, s.Implies(first, s.Not(second))), price, [*tests, *conditions.on([owner])]
                )
                yield replace(family, picks=sorted(in_pairs(family.filters), key=price_of)[:100])


def _numbers(schema: Schema, axis: Axis) -> list[s.Attribute]:
    return schema.attributes(axis, Kind.NUMBER)


def company(conditions: Conditions) -> Iterator[Family]:
    """Two objects of one set, related by a table or named: together, apart, or at some distance."""
    schema = conditions.schema
    for axis in (axis for axis in schema.axes if not axis.shared and len(schema.axes) > 1):
        one, other = _two(schema, axis)
        for binders, filters, price, weights in _couples(schema, axis):
            for kept in subsets(schema.others(axis))[:-1]:
                first, second = (schema.atom({axis: name}, kept) for name in (one, other))
                scope = s.Scope((*binders.binders, *(a.binder for a in kept)), binders.condition)
                extra = choice(len(schema.axes) - 1) * 2
                for conclusion in (s.Not(second), second):
                    yield _among(s.Rule(scope, s.Implies(first, conclusion)), price + extra + 1, filters)
                for weight in weights:
                    met = s.Arithmetic("*", weight, s.And((first, second)))
                    yield _among(s.Rule(scope, met, s.Force.MINIMISE), price + extra + 1, filters)
            for distance in _distances(schema, axis):
                for term in (distance, *(s.Arithmetic("*", weight, distance) for weight in weights)):
                    yield _among(s.Rule(binders, term, s.Force.MINIMISE), price, filters)
                family = Quantity(schema.sample, binders, distance).family(price + 1, filters)
                yield replace(family, picks=family.picks[bool(filters) :])


def _among(rule: s.Rule, price: float, couples: list[Filter]) -> Family:
    family = as_written(rule, price, couples)
    return replace(family, picks=family.picks[bool(couples) :])


def _couples(schema: Schema, axis: Axis) -> Iterator[tuple[s.Scope, list[Filter], float, list[s.Expression]]]:
    """A scope of pairs, the filters of which one must be picked, a price, and the pairs' own numbers."""
    one, other = _two(schema, axis)
    for name in _tables_within(schema, axis):
        row, values = call(name, one, other), schema.stack.relations[name].values
        yield (
            s.Scope((row,)),
            [],
            2,
            [s.Attribute(row, n) for n, v in values.items() if v.kind is Kind.NUMBER],
        )
    is_named = axis.objects.labels.kind is Kind.TEXT
    is_calendar = (
        axis in schema.times and axis not in schema.people and (len(schema.axes) > 2 or not is_named)
    )
    if is_calendar or axis.size * schema.stack.width > _MOST_CASES:
        return
    both = each(one.name, axis.set), each(other.name, axis.set)
    for attribute in schema.attributes(axis, Kind.TEXT):
        alike = compare(s.Attribute(one, attribute.name), "=", s.Attribute(other, attribute.name))
        yield s.Scope(both, s.And((compare(one, "<", other), alike))), [], 5, []
    labels = schema.labels(axis)
    pairs = [(a, b) for at, a in enumerate(labels) for b in labels[at + 1 :]]
    if is_named and 0 < len(pairs) <= _MOST_NAMED_PAIRS:
        tests = [s.And((compare(one, "=", a), compare(other, "=", b))) for a, b in pairs]
        yield (
            s.Scope(both),
            [Filter(test, frozenset({axis.index}), choice(len(pairs))) for test in tests],
            3,
            [],
        )


def _distances(schema: Schema, axis: Axis) -> Iterator[s.Expression]:
    """Between two objects that each have one place, on a board or a line. Along a board, it is in steps."""
    places = schema.sample.measure(schema.scope([axis]), tally(schema, [axis]))
    if not (places.values[places.present] == 1).all():
        return
    rest = schema.others(axis)
    spaces: list[tuple[s.Expression, ...]] = [
        b.coordinates for b in schema.boards if axis.index not in b.axes
    ]
    lines = [other.variable for other in rest if other.is_numeric]
    for space in spaces or [tuple(lines)] * bool(lines):
        steps: list[s.Expression] = []
        for coordinate in space:
            at = tally(schema, [axis], weight=coordinate)
            ends = (substitute(at, {axis.variable.name: name}) for name in _two(schema, axis))
            steps.append(call("abs", s.Arithmetic("-", *ends)))
        yield reduce(plus, steps)


def _two(schema: Schema, axis: Axis) -> tuple[s.Name, s.Name]:
    return schema.spare(f"{axis.variable.name}1"), schema.spare(f"{axis.variable.name}2")


def _tables_within(schema: Schema, axis: Axis) -> list[str]:
    return [n for n, table in schema.stack.relations.items() if [k.set for k in table.keys] == [axis.set] * 2]
