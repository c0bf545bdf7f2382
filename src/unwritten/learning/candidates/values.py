"""Candidates about integer decisions: all-different, orderings and differences."""

from collections.abc import Iterator

import numpy as np

from unwritten.learning.candidates.bounds import Bounds
from unwritten.learning.candidates.candidate import Candidate, Trait, choice, proposed
from unwritten.learning.candidates.schema import Axis, Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, each, fold, number, plus, size

# Forms that compare all pairs of positions, or of pairs, are tried on lines up to this long.
_LONGEST = 32


def along_positions(schema: Schema, axis: Axis) -> Iterator[Candidate]:
    """Candidates about the values along one axis of positions, for each line that the other axes name."""
    chosen = schema.chosen_value
    if chosen is None or axis is chosen or axis not in schema.times:
        return
    i, lines = axis.variable, schema.others(axis, chosen)
    price = 3 + 2 * len(lines)

    def value(place: s.Expression) -> s.Call:
        return call(schema.decision.name, *schema.atom({axis: place}, lines).arguments[:-1])

    def rise(steps: s.Expression | int) -> s.Expression:
        return s.Arithmetic("-", value(plus(i, steps)), value(i))

    def different(term: s.Expression, *more: s.Each) -> s.Rule:
        return s.Rule(schema.scope(lines, *more), fold(s.Fold.ALLDIFFERENT, term, axis.binder))

    def tried(extra: float, *rules: s.Rule) -> Iterator[Candidate]:
        # Most pairs differ by chance, so a few that do not are no sign of noise.
        found = proposed(schema, rules, price + extra, "value", Trait.STRUCTURAL)
        return (candidate for candidate in found if np.mean(candidate.broken == 0) >= 0.25)

    every = schema.scope([*lines, axis])
    for sign in ("<", "<=", ">", ">="):
        yield from tried(1 + ("=" in sign), s.Rule(every, compare(value(i), sign, value(plus(i, 1)))))
    jumps = schema.sample.measure(every, call("abs", rise(1)))
    yield from Bounds(schema, jumps, price + 3, "value").candidates()
    if not axis.is_numeric or axis.size > _LONGEST or (lines and axis.size > _LONGEST // 3):
        return
    diagonals = [different(s.Arithmetic(sign, value(i), i)) for sign in ("+", "-")]
    yield from tried(0, *diagonals)
    for rule in (*diagonals, different(call("abs", rise(1))), different(rise(1))):
        yield from tried(2, rule)
    k, j = schema.spare("k"), schema.spare("j")
    yield from tried(2, different(rise(k), s.Each(k.name, s.Range(number(1), plus(size(axis.set), -1)))))
    for steps in range(1, min(4, axis.size)):
        gaps = schema.sample.measure(every, call("abs", rise(steps)))
        for gap in sorted({*range(1, min(chosen.size, 5))} - {*gaps.values[gaps.present].tolist()}):
            yield from tried(2 + choice(12), s.Rule(every, compare(gaps.quantity, "!=", number(gap))))
    if lines:
        return
    if axis.size <= _LONGEST // 3:
        spans = fold(
            s.Fold.ALLDIFFERENT,
            s.Arithmetic("-", value(j), value(i)),
            axis.binder,
            each(j.name, axis.set),
            where=compare(i, "<", j),
        )
        yield from tried(3, s.Rule(s.Scope(), spans))
    yield from _triples(schema, axis, chosen, j, price)
    moment = fold(s.Fold.SUM, s.Arithmetic("*", i, value(i)), axis.binder)
    yield from Bounds(
        schema, schema.sample.measure(s.Scope(), moment), price + 4, "value", strict=True
    ).candidates()


def _triples(schema: Schema, axis: Axis, chosen: Axis, j: s.Name, price: float) -> Iterator[Candidate]:
    """Three positions, of which one is a sum or lies in the middle, never share a value."""
    i = axis.variable
    added, beyond = s.Arithmetic("+", i, j), s.Arithmetic("-", s.Arithmetic("*", number(2), j), i)
    before = compare(i, "<", j)
    for third, order in ((added, compare(i, "<=", j)), (added, before), (beyond, before)):
        scope = s.Scope((axis.binder, each(j.name, axis.set), chosen.binder), order)
        alike = s.And(tuple(schema.atom({axis: place}, [chosen]) for place in (i, j, third)))
        for candidate in proposed(schema, [s.Rule(scope, s.Not(alike))], price + 4, "value"):
            if np.mean(candidate.broken == 0) >= 0.25:
                yield candidate
