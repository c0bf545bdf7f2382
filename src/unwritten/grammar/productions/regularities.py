"""Solutions that repeat themselves, and arithmetic on chosen numbers, after ARNOLD and COUNT-CP.

These are few, so they are written out and grounded: first on a few examples, and on all if they pass.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.candidate import Nature, demand_of
from unwritten.evidence.sample import Sample
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim
from unwritten.grammar.prices import choice
from unwritten.grammar.schema import WEEK, Axis, Schema
from unwritten.grammar.vocabulary import MOST_GROUPS, Vocabulary
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, each, fold, number, plus, size

# The longest lines on which all pairs of positions are compared, and all pairs of pairs.
_LONGEST, _SHORT = 32, 12
_GLIMPSED, _GLIMPSED_WIDTH = 4, 8_000
# A symmetry is tried if at most this share of the true decisions lack their image.
_ASTRAY = 0.1


def of_all(vocabulary: Vocabulary) -> Iterator[Claim]:
    schema, sample = vocabulary.schema, vocabulary.schema.sample
    if sample.widths.sum() > MOST_GROUPS:
        return
    few = np.argsort(-sample.widths, kind="stable")[
        : int(np.clip(_GLIMPSED_WIDTH // sample.widths.max(initial=1), 1, _GLIMPSED))
    ]
    glimpse = Sample([sample.examples[k] for k in few]).table()
    written = [(*found, "symmetry") for found in _symmetries(schema)]
    written += [(*found, "arithmetic") for value in schema.valued for found in _arithmetic(schema, value)]
    for rule, price, kind in written:
        if vocabulary.sifts:
            demand = demand_of(rule, glimpse)
            broken = np.bincount(demand.member, demand.broken, len(few))
            allowed = _ASTRAY * len(glimpse.true) / len(few) if kind == "symmetry" else 0
            if not len(demand.cases) or np.median(broken) > allowed + 0.5:
                continue
        if price <= vocabulary.most:
            yield Claim(rule, demand_of(rule, vocabulary.table), price, Nature(kind, is_structural=True))


def _symmetries(schema: Schema) -> Iterator[tuple[s.Rule, float]]:
    """The solution comes again later, or backwards, perhaps with two roles exchanged."""
    squares = [
        (a, b)
        for a, b in combinations(schema.axes, 2)
        if a.kind is b.kind is Kind.NUMBER and np.array_equal(a.labels, b.labels)
    ]
    exchanges = [{a: b.variable, b: a.variable} for a, b in dict.fromkeys(schema.roles + squares)]
    changes: list[tuple[dict[Axis, s.Expression], float]] = [({**exchange}, 1.0) for exchange in exchanges]
    for axis in (axis for axis, step in schema.times.items() if step == 1):
        moves = [(plus(axis.variable, s.Arithmetic("/", size(axis.set), number(2))), 0.0)]
        moves += [(plus(axis.variable, period), 1 + choice(axis.size)) for period in _periods(schema, axis)]
        if axis.kind is Kind.NUMBER:
            ends = s.Arithmetic("+", call("first", s.Name(axis.set)), call("last", s.Name(axis.set)))
            moves.append((s.Arithmetic("-", ends, axis.variable), 2.0))
        for move, price in moves:
            changes += [({axis: move, **e}, price) for e in [{}, *exchanges] if axis not in e]
    for change, price in changes:
        body = s.Iff(schema.atom(named=schema.axes), schema.atom(change, schema.axes))
        yield s.Rule(schema.scope(schema.axes), body), prices.SYMMETRY + price


def _periods(schema: Schema, axis: Axis) -> list[int]:
    """The shortest offset, other than half the horizon, at which the first example repeats."""
    tensor = np.moveaxis(schema.sample.examples[0].tensor(schema.decision), axis.index, 0)
    periods = (k for k in range(1, (len(tensor) + 1) // 2) if np.array_equal(tensor[k:], tensor[:-k]))
    return [WEEK] if not tensor.any() else [period] if (period := next(periods, 0)) else []


def _arithmetic(schema: Schema, chosen: Axis) -> Iterator[tuple[s.Rule, float]]:
    """About the numbers along one line of positions."""
    (axis, *others) = schema.others(chosen)
    if others or axis.kind is not Kind.NUMBER or axis not in schema.times or axis.size > _LONGEST:
        return
    i, j, k = axis.variable, schema.spare("j"), schema.spare("k")
    # Where either axis could hold the values, the last does so more briefly.
    price = prices.ARITHMETIC + 0.1 * (chosen is not schema.axes[-1])

    def value(place: s.Expression) -> s.Expression:
        if chosen is schema.axes[-1]:
            return call(schema.decision.name, place)
        return fold(s.Fold.SUM, chosen.variable, schema.atom({axis: place}, [chosen]))

    def rise(steps: s.Expression | int) -> s.Expression:
        return s.Arithmetic("-", value(plus(i, steps)), value(i))

    def different(term: s.Expression, *outer: s.Each) -> s.Rule:
        return s.Rule(s.Scope(outer), fold(s.Fold.ALLDIFFERENT, term, axis.binder))

    yield from ((different(term), price) for term in (call("abs", rise(1)), rise(1)))
    yield different(rise(k), s.Each(k.name, s.Range(number(1), plus(size(axis.set), -1)))), price
    for steps in range(1, min(4, axis.size)):
        for gap in range(1, min(chosen.size, 5)):
            yield (
                s.Rule(schema.scope([axis]), compare(call("abs", rise(steps)), "!=", number(gap))),
                price + choice(12),
            )
    before = compare(i, "<", j)
    if axis.size <= _SHORT:
        span = s.Arithmetic("-", value(j), value(i))
        yield (
            s.Rule(
                s.Scope(), fold(s.Fold.ALLDIFFERENT, span, axis.binder, each(j.name, axis.set), where=before)
            ),
            price + 1,
        )
    # Three positions, of which one is a sum or lies in the middle, never share a value.
    added, beyond = s.Arithmetic("+", i, j), s.Arithmetic("-", s.Arithmetic("*", number(2), j), i)
    for third, order in ((added, compare(i, "<=", j)), (added, before), (beyond, before)):
        scope = s.Scope((axis.binder, each(j.name, axis.set), chosen.binder), order)
        yield (
            s.Rule(scope, s.Not(s.And(tuple(schema.atom({axis: p}, [chosen]) for p in (i, j, third))))),
            price + 2,
        )
