"""Candidates about a few decisions together: related objects, overlaps, successions, runs and nogoods."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from unwritten.asking.dimensions.ladders import Ladder
from unwritten.asking.questions import Valid
from unwritten.data.constants import constant
from unwritten.learning.candidates.counts import subsets
from unwritten.learning.candidates.schema import Axis, Schema
from unwritten.learning.candidates.sequences import Lines, along
from unwritten.rules import syntax as s
from unwritten.rules.build import any_of, call, compare, count, fold, negate, number, plus

# Successions are tried between every two codes only if there are this few.
_MOST_CODES = 6
_MOST_INTERVALS = 300


def related(schema: Schema) -> Iterator[Ladder]:
    """Objects that a table relates never, or always, have the same decisions; or one comes first."""
    for axis in (axis for axis in schema.axes if not axis.shared):
        one, other = _two(schema, axis)
        for name in _tables_between(schema, axis):
            pair = call(name, one, other)
            for kept in subsets(schema.others(axis)):
                scope = s.Scope((pair, *schema.scope(kept).binders))
                first, second = schema.atom({axis: one}, kept), schema.atom({axis: other}, kept)
                share = 1 if kept or len(schema.axes) == 1 else 0.3
                yield Ladder.of(s.Rule(scope, s.Implies(first, s.Not(second))), 0.3 * share)
                yield Ladder.of(s.Rule(scope, s.Implies(first, second)), 0.05 * share)
                yield Ladder.of(s.Rule(scope, s.Implies(second, first)), 0.05 * share)
            if len(schema.axes) == 2 and axis.index == 0 and schema.axes[1].is_numeric:
                yield from _ordered(schema, pair, one, other)


def strangers(schema: Schema) -> Iterator[Ladder]:
    for axis in schema.axes if len(schema.axes) == 2 else ():
        if axis.is_numeric or axis.size > 30 or axis.objects.attributes or schema.stack.relations:
            continue
        kept = schema.others(axis)
        for one, other in combinations(schema.labels(axis), 2):
            body = s.Implies(schema.atom({axis: one}, kept), s.Not(schema.atom({axis: other}, kept)))
            yield Ladder.of(s.Rule(schema.scope(kept), body), 0.3, axis.index)


def _ordered(schema: Schema, pair: s.Call, one: s.Name, other: s.Name) -> Iterator[Ladder]:
    early, late = _two(schema, schema.axes[1])
    times = s.Name(schema.axes[1].set)
    binders = pair, s.Each(early.name, times), s.Each(late.name, times)
    body = s.Implies(call(schema.decision.name, one, early), s.Not(call(schema.decision.name, other, late)))
    for sign in (">=", ">", "<=", "<"):
        yield Ladder.of(s.Rule(s.Scope(binders, compare(early, sign, late)), body), 0.03)


def overlaps(schema: Schema) -> Iterator[Ladder]:
    """Intervals that share an object are never under way at once."""
    for axis in (axis for axis in schema.axes if axis.size <= _MOST_INTERVALS):
        other = _two(schema, axis)[1]
        for (start, end, is_length), owner in product(schema.intervals(axis), schema.others(axis)):
            begins, ends = s.Attribute(other, start), s.Attribute(other, end)
            until = s.Arithmetic("+", begins, ends) if is_length else ends
            during = s.Compare((begins, s.Attribute(axis.variable, start), until), ("<=", "<"))
            body = compare(count(schema.atom({axis: other}, [owner]), where=during), "<=", number(1))
            yield Ladder.of(s.Rule(schema.scope([owner, axis]), body), 0.05)


def sequences(schema: Schema) -> Iterator[Ladder]:
    for time in schema.times:
        for lines in along(schema, time):
            # Where the codes are numbers, or there are none, this is a puzzle more often than a roster.
            share = 0.5 ** (lines.price - 1) * (1 if lines.code and not lines.code.is_numeric else 0.1)
            for rule, prior in (*_successions(lines), *_runs(lines)):
                yield Ladder.of(rule, share * prior)


def _state(lines: Lines, code: s.Expression | None, steps: int = 0) -> s.Call:
    arguments = {lines.time: plus(lines.time.variable, steps)}
    return lines.schema.atom(arguments | ({lines.code: code} if lines.code and code else {}), lines.owners)


def _codes(lines: Lines) -> Sequence[s.Constant]:
    code = lines.code
    return lines.schema.labels(code) if code and not code.is_numeric and code.size <= _MOST_CODES else []


def _successions(lines: Lines) -> Iterator[tuple[s.Rule, float]]:
    def never(first: s.Expression | None, second: s.Expression | None, *binders: s.Each | s.Call) -> s.Rule:
        body = s.Implies(_state(lines, first), s.Not(_state(lines, second, 1)))
        return s.Rule(s.Scope((*lines.scope.binders, *binders)), body)

    yield never(None, None), 0.03
    for first, second in product(_codes(lines), [None, *_codes(lines)]):
        yield never(first, second), 0.2 / len(_codes(lines))
    if lines.code:
        yield never(lines.code.variable, lines.code.variable, lines.code.binder), 0.03
        one, other = _two(lines.schema, lines.code)
        for name in _tables_between(lines.schema, lines.code):
            yield never(one, other, call(name, one, other)), 0.3


def _runs(lines: Lines) -> Iterator[tuple[s.Rule, float]]:
    working = _state(lines, None)
    states = [(working, 1.0), (negate(working), 0.5), *((_state(lines, code), 0.2) for code in _codes(lines))]
    for state, share in states:
        facts = lines.schema.numbers(lines.owners) if share > 0.2 else []
        for kind, lengths in ((s.Fold.LONGEST_RUN, range(2, 8)), (s.Fold.SHORTEST_RUN, range(2, 4))):
            run = fold(kind, state, lines.time.binder)
            short = [f for f in facts if lines.schema.sample.facts(lines.scope, f).values.max() <= 14]
            for limit in [*short, *(number(k) for k in lengths if k < lines.time.size - 1)]:
                body = compare(run, "<=" if kind is s.Fold.LONGEST_RUN else ">=", limit)
                yield s.Rule(lines.schema.scope(lines.owners), body), 0.05 * share


def nogoods(schema: Schema, refused: Valid) -> Iterator[Ladder]:
    """Never just these decisions; and the same for any object in the place of one that they all share."""
    picks = refused.true + refused.false
    shared = [axis for axis in schema.axes if len({pick[axis.index] for pick in picks}) == 1]
    for lifted in subsets(shared):
        atoms = [
            schema.atom({axis: constant(pick[axis.index]) for axis in schema.others(*lifted)}, lifted)
            for pick in picks
        ]
        true, false = atoms[: len(refused.true)], atoms[len(refused.true) :]
        if not false:
            true, false = true[:-1], []
        conclusion = any_of(*false) if false else s.Not(atoms[-1])
        body = s.Implies(s.And(tuple(true)) if true[1:] else true[0], conclusion) if true else conclusion
        yield Ladder.of(s.Rule(schema.scope(lifted), body), 0.2 if lifted else 0.1)


def _two(schema: Schema, axis: Axis) -> tuple[s.Name, s.Name]:
    return schema.spare(f"{axis.variable.name}1"), schema.spare(f"{axis.variable.name}2")


def _tables_between(schema: Schema, axis: Axis) -> list[str]:
    relations = schema.stack.relations.items()
    return [name for name, table in relations if [key.set for key in table.keys] == [axis.set] * 2]
