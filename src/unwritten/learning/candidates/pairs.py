"""Candidates about two objects of one set: opponents, neighbours in a graph, people kept apart."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from unwritten.ground.arrays import groups
from unwritten.learning.candidates.bounds import Bounds
from unwritten.learning.candidates.candidate import RECURRING, Candidate, Trait, choice, proposed
from unwritten.learning.candidates.counts import filters, subsets, tally
from unwritten.learning.candidates.schema import Axis, Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, count, each, number, plus, size

# Every pair of an axis's objects is compared only while that makes at most this many terms.
_MOST_TERMS = 400_000


def roles(schema: Schema) -> list[tuple[Axis, Axis]]:
    """The pairs of axes that share a set, such as home and away."""
    return [(one, other) for one, other in combinations(schema.axes, 2) if one.set == other.set]


def either_role(schema: Schema) -> Iterator[Candidate]:
    for one, other in roles(schema):
        who = schema.spare(one.variable.name[:-1])
        for kept in subsets(schema.others(one, other)):
            price = len(schema.axes) - 1
            once = s.Arithmetic("+", *(count(schema.atom({axis: who}, kept)) for axis in (one, other)))
            measure = schema.sample.measure(schema.scope(kept, each(who.name, one.set)), once)
            yield from Bounds(schema, measure, price, "role", basic=True).candidates(filters(schema, kept))
            swapped = schema.atom({one: other.variable, other: one.variable}, kept)
            meetings = s.Arithmetic("+", tally(schema, [*kept, one, other]), count(swapped))
            scope = s.Scope(
                schema.scope([*kept, one, other]).binders, compare(one.variable, "!=", other.variable)
            )
            yield from Bounds(
                schema, schema.sample.measure(scope, meetings), price + 1, "role", basic=True
            ).candidates()


def symmetries(schema: Schema) -> Iterator[Candidate]:
    """The solution repeats itself later, or backwards, perhaps with two roles exchanged."""
    squares = [
        (a, b)
        for a, b in combinations(schema.axes, 2)
        if a.is_numeric and b.is_numeric and (a.objects.sizes == b.objects.sizes).all()
    ]
    exchanges: list[dict[Axis, s.Expression]] = [
        {a: b.variable, b: a.variable} for a, b in dict.fromkeys(roles(schema) + squares)
    ]
    changes = [(exchange, 3.0) for exchange in exchanges]
    for axis in schema.times:
        moves = [(plus(axis.variable, s.Arithmetic("/", size(axis.set), number(2))), 2.0)]
        moves += [(plus(axis.variable, period), 3 + choice(axis.size)) for period in _periods(schema, axis)]
        if axis.is_numeric:
            ends = s.Arithmetic("+", call("first", s.Name(axis.set)), call("last", s.Name(axis.set)))
            moves.append((s.Arithmetic("-", ends, axis.variable), 4.0))
        for move, price in moves:
            changes += [({axis: move} | e, price) for e in [{}, *exchanges] if axis not in e]
    for change, price in changes:
        rule = s.Rule(
            schema.scope(schema.axes), s.Iff(schema.atom(named=schema.axes), schema.atom(change, schema.axes))
        )
        # Most rows of such a rule hold by chance, when both sides are false.
        for candidate in proposed(schema, [rule], price, "symmetry", Trait.STRUCTURAL):
            if candidate.broken.sum() < 0.1 * schema.sample.batch.values.sum():
                yield candidate


def _periods(schema: Schema, axis: Axis) -> list[int]:
    """The shortest offset, other than half the horizon, at which the first example repeats."""
    tensor = np.moveaxis(schema.sample.examples[0].tensor(schema.decision), axis.index, 0)
    periods = (k for k in range(1, (len(tensor) + 1) // 2) if np.array_equal(tensor[k:], tensor[:-k]))
    return [period] if (period := next(periods, 0)) else []


def _two(schema: Schema, axis: Axis) -> tuple[s.Name, s.Name]:
    return schema.spare(f"{axis.variable.name}1"), schema.spare(f"{axis.variable.name}2")


def related(schema: Schema, axis: Axis) -> Iterator[Candidate]:
    """Objects that a table relates never, or always, have the same decisions; or one comes first."""
    one, other = _two(schema, axis)
    tables = [
        name
        for name, table in schema.stack.relations.items()
        if [key.set for key in table.keys] == [axis.set] * 2
    ]
    for name in tables if not axis.shared else ():
        pair = call(name, one, other)
        price = len(schema.axes) + choice(len(tables))
        for kept in subsets(schema.others(axis))[:-1]:
            scope = s.Scope((pair, *schema.scope(kept).binders))
            first, second = schema.atom({axis: one}, kept), schema.atom({axis: other}, kept)
            for body in (
                s.Implies(first, s.Not(second)),
                s.Iff(first, second),
                s.Implies(first, second),
                s.Implies(second, first),
            ):
                yield from proposed(
                    schema,
                    [s.Rule(scope, body)],
                    price
                    + isinstance(body, s.Implies) * isinstance(getattr(body, "conclusion", None), s.Call),
                    "related",
                )
        if schema.chosen_value and len(schema.axes) == 2 and axis.index == 0:
            values = call(schema.decision.name, one), call(schema.decision.name, other)
            for sign in ("<", "<=", ">", ">="):
                yield from proposed(
                    schema,
                    [s.Rule(s.Scope((pair,)), compare(values[0], sign, values[1]))],
                    price + 2,
                    "related",
                )


def companions(schema: Schema, axis: Axis) -> Iterator[Candidate]:
    """Two named people who never, or always, work together."""
    if axis not in schema.people or len(schema.sample) < RECURRING or axis.size > 200:
        return
    labels = schema.labels(axis)
    for kept in subsets(schema.others(axis))[:-1]:
        if len(schema.axes) > 2 and all(other in schema.codes for other in kept):
            continue  # to have the same codes at some time or other is not to be together
        measure = schema.sample.measure(schema.scope([*kept, axis]), schema.atom(named=[*kept, axis]))
        who = np.unique(measure.facts(axis.variable), return_inverse=True)[1]
        place = groups([measure.member, *(measure.facts(a.variable) for a in kept)])[1]
        if (place.max() + 1) * measure.values.shape[1] * len(labels) > 20 * _MOST_TERMS:
            continue
        on, there = np.zeros((2, len(labels), place.max() + 1, measure.values.shape[1]))
        on[who, place], there[who, place] = measure.values * measure.present, measure.present
        on, there = on.reshape(len(labels), -1), there.reshape(len(labels), -1)
        both, each_on = on @ on.T, on @ there.T
        expected = each_on * each_on.T / np.maximum(there @ there.T, 1)
        price = len(schema.axes) + 1 + choice(len(labels) * (len(labels) - 1) // 2)
        for i, j in zip(*np.nonzero(np.triu(expected >= 4, 1)), strict=True):
            first, second = schema.atom({axis: labels[i]}, kept), schema.atom({axis: labels[j]}, kept)
            if both[i, j] == 0:
                yield from proposed(
                    schema, [s.Rule(schema.scope(kept), s.Implies(first, s.Not(second)))], price, "apart"
                )
            elif both[i, j] == each_on[i, j] == each_on[j, i]:
                yield from proposed(
                    schema, [s.Rule(schema.scope(kept), s.Iff(first, second))], price, "together"
                )
            elif both[i, j] in (each_on[i, j], each_on[j, i]):
                body = s.Implies(first, second) if both[i, j] == each_on[i, j] else s.Implies(second, first)
                yield from proposed(schema, [s.Rule(schema.scope(kept), body)], price + 2, "together")


def meetings(schema: Schema, axis: Axis) -> Iterator[Candidate]:
    """How often any two objects have the same decision: a scalar product of two slices."""
    if (
        axis.shared
        or axis is schema.chosen_value
        or not 2 < axis.size <= _MOST_TERMS / schema.stack.width
        or len(schema.axes) < 2
    ):
        return
    slices = (
        np.moveaxis(e.tensor(schema.decision), axis.index, 0) for e in schema.sample.examples[:RECURRING]
    )
    flats = [t.reshape(len(t), -1).astype(float) for t in slices if t.size]
    if all(flat.sum(1).max() <= 1 for flat in flats):  # with one decision each, no two can meet twice
        return
    products = [(flat @ flat.T)[np.triu_indices(len(flat), 1)] for flat in flats]
    if not all(p.any() and (p.max() == 1 or np.ptp(p) == 0) for p in products):
        return
    one, other = _two(schema, axis)
    rest = schema.others(axis)
    scope = s.Scope((each(one.name, axis.set), each(other.name, axis.set)), compare(one, "<", other))
    shared = count(schema.atom({axis: one}, rest), where=schema.atom({axis: other}, rest))
    yield from Bounds(
        schema, schema.sample.measure(scope, shared), len(schema.axes) + 4, "meet", strict=True
    ).candidates()
