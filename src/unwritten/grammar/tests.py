"""The conditions that pick some rows: a feature against a constant, a set, or a feature of like type."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import chain, combinations, permutations, product

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.instance import Kind
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.features import ORDERED, Feature, are_alike, matches, relations
from unwritten.grammar.prices import choice
from unwritten.grammar.schema import WEEK, Axis, Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, number, plus, size

# A feature with more values than this is grouped by, but no rule singles one out.
_MOST_CATEGORIES = 12
# A number is cut between any two of its values if it has this few, and else at about so many round numbers.
_ALL_CUTS, _ROUND_CUTS = 16, 8
# Two codes are tried together if they are among the commonest so many.
_COMMON_CODES = 6
_MOST_PEOPLE = 200
# Weekdays are found to be alike if each comes so often, and this share of days have the usual number.
_OFTEN, _MOSTLY = 4, 0.75


@dataclass(frozen=True)
class Test:
    condition: s.Expression
    axes: frozenset[Axis]
    price: float
    subject: Hashable = None  # the term that it asks about
    label: s.Constant | None = None  # where it names one object
    twin: Hashable = None


def tests(schema: Schema, features: list[Feature], rows: Cases) -> list[Test]:
    """Cheapest first. Of tests that pick the same rows, only the cheapest is kept."""
    rivals = Counter(feature.axes for feature in features)
    found = [
        Test(condition, feature.axes, price + feature.surcharge + choice(rivals[feature.axes]), feature.term)
        for feature in features
        if feature.axes and not any(feature.term == axis.variable for axis in schema.codes)
        for condition, price in chain(_against_constants(schema, feature, rows), _alike_days(schema, feature))
    ]
    found += [test for axis in schema.axes for test in _of_objects(schema, axis)]
    found += [
        *_memberships(schema, features, rows),
        *_comparisons(schema, features, rows),
        *_diagonals(schema),
    ]
    different: dict[bytes, Test] = {}
    for test in sorted(found, key=lambda test: test.price):
        holds = rows.holds(test.condition)
        if holds.any() and not holds.all():
            different.setdefault(np.packbits(holds).tobytes(), test)
    return list(different.values())


def people(schema: Schema) -> list[Test]:
    """Those that name one person."""
    found = []
    for axis in schema.regulars:
        labels = schema.constants(axis.objects.labels)
        price = prices.PERSON + choice(len(labels))
        for label in labels if len(labels) <= _MOST_PEOPLE else ():
            found.append(
                Test(compare(axis.variable, "=", label), frozenset({axis}), price, axis.variable, label)
            )
    return found


def _against_constants(schema: Schema, feature: Feature, rows: Cases) -> Iterator[tuple[s.Expression, float]]:
    term = feature.term
    if feature.kind is Kind.BOOLEAN:
        yield from ((term, 0.9), (s.Not(term), 1.0))  # of two that say the same, the plain one is kept
        return
    if feature.kind is Kind.DATE:  # next month has other dates
        return
    cases = schema.cases(*feature.axes) if len(feature.axes) == 1 else rows
    values = schema.constants(cases.facts(term))
    is_flag = values == [number(0), number(1)]
    surcharge = 0 if feature.kind is Kind.TEXT or is_flag else prices.NUMERIC
    if len(values) <= (_MOST_CATEGORIES if feature.kind is Kind.TEXT else _MOST_CATEGORIES * 2 // 3):
        price = choice(len(values)) + surcharge
        yield from ((compare(term, "=", value), price) for value in values)
        if feature.kind is Kind.TEXT and 2 < len(values) <= WEEK:
            yield from ((compare(term, "!=", value), price + prices.NEGATED) for value in values)
    if feature.kind is not Kind.TEXT:
        is_few = len(values) <= _ALL_CUTS
        cuts = values[1:] if is_few else _round_cuts(cases.values(term), feature.kind, schema)
        # A round number itself is more often the last that is allowed than the first that is not.
        signs: dict[s.Comparator, float] = {">=": 0, "<": 0} if is_few else {">": 0, "<": 0, ">=": 1, "<=": 1}
        for cut, (sign, extra) in product(cuts, signs.items()):
            yield compare(term, sign, cut), surcharge + 1 + choice(len(cuts)) + extra


def _alike_days(schema: Schema, feature: Feature) -> Iterator[tuple[s.Expression, float]]:
    """The weekdays that mostly have the same number of rows, or of rows of one code: closed days, for one."""
    if not (feature.kind is Kind.TEXT and len(feature.axes) == 1 and feature.axes <= schema.times.keys()):
        return
    (axis,), table = feature.axes, schema.sample.table()
    codes = [code.labels[table.objects[code.index][table.true]] for code in schema.codes]
    days, steps = schema.cases(axis).facts(feature.term), table.objects[axis.index][table.true]
    values, weekday, times = np.unique(days.values, return_inverse=True, return_counts=True)
    if len(values) > WEEK or times.min() < _OFTEN:
        return
    for some in (np.s_[:], *(own == code for own in codes for code in np.unique(own))):
        counts = np.bincount(steps[some], minlength=len(weekday))
        usual = np.array([np.bincount(counts[weekday == k]).argmax() for k in range(len(values))])[weekday]
        for is_alike in (usual == level for level in np.unique(usual) if np.mean(counts == usual) >= _MOSTLY):
            listed = min(
                (schema.constants(days.take(np.flatnonzero(at))) for at in (is_alike, ~is_alike)), key=len
            )
            test, price = (
                s.Member(feature.term, s.Listed(tuple(listed))),
                choice(len(values)) + bool(counts[is_alike].any()),
            )
            yield from ((test, price), (s.Not(test), price)) if len(listed) > 1 else ()


def _round_cuts(values: np.ndarray, kind: Kind, schema: Schema) -> list[s.Constant]:
    low, high = np.nanquantile(values, (0.02, 0.98))
    power = 10.0 ** np.floor(np.log10(max(high - low, 1e-9) / _ROUND_CUTS))
    step = next(k * power for k in (1, 2, 5, 10) if (high - low) / (k * power) <= 1.5 * _ROUND_CUTS)
    cuts = step * np.arange(np.floor(low / step) + 1, np.floor(high / step) + 1)
    return [constant(schema.stack.decode(cut, kind)) for cut in cuts.round(9).tolist()]


def _of_objects(schema: Schema, axis: Axis) -> Iterator[Test]:
    variable, only = axis.variable, frozenset({axis})
    if axis in schema.codes:
        labels = schema.constants(axis.objects.labels)
        price = choice(len(labels)) + prices.NUMERIC * (axis.kind is Kind.NUMBER)
        # Where every cell has a code, some codes mean rest, and work is "other than those".
        other = 1 if len(schema.sample.true) * axis.size >= 0.9 * schema.sample.widths.sum() else prices.SET
        for label in labels:
            yield Test(compare(variable, "=", label), only, price, variable, label)
            rest = s.Listed(tuple(code for code in labels if code != label))
            without = s.Member(variable, rest) if len(labels) == 3 else compare(variable, "!=", label)
            extra = prices.ODD - other if len(labels) > 3 and other > 1 else 0
            yield Test(without, only, price + prices.NEGATED + other + extra, variable)
        chosen = axis.labels[schema.sample.table().objects[axis.index]]
        uses = {label: np.sum(chosen == schema.stack.constants([label], axis.kind)) for label in labels}
        common = sorted(labels, key=lambda label: -uses[label])[:_COMMON_CODES]
        pairs = list(combinations([label for label in labels if label in common], 2))
        for pair in pairs if len(labels) > 3 else ():
            yield Test(
                s.Member(variable, s.Listed(pair)), only, prices.SET + choice(len(pairs)) + other, variable
            )
    elif axis in schema.times and axis.kind is not Kind.DATE:
        for period in (
            (2, 3) if axis.kind is Kind.NUMBER and schema.times[axis] == 1 and not schema.boards else ()
        ):
            phase = s.Arithmetic("mod", variable, number(period))
            signs: tuple[s.Comparator, ...] = ("=", "!=")
            for k, sign in product(range(period if 2 * period <= axis.size else 0), signs):
                yield Test(compare(phase, sign, number(k)), only, prices.PHASE * (period - 1), variable)
        for end in ("first", "last") if axis not in schema.valued else ():
            yield Test(compare(variable, "=", call(end, s.Name(axis.set))), only, prices.END + 1, variable)


def _memberships(schema: Schema, features: list[Feature], rows: Cases) -> Iterator[Test]:
    """A table has a row for these objects, perhaps with a certain value, or for a spell around this date."""
    price = prices.RELATION + choice(len(schema.stack.relations))
    found = [(row, axes, price) for row, axes in relations(schema, schema.axes) if axes]
    for row, axes, _ in list(found):
        for column in list(schema.stack.relations[row.name].values.values())[:1]:
            values = schema.constants(column) if column.kind is Kind.TEXT else []
            for value in values if len(values) <= _MOST_CATEGORIES else ():
                found.append((call(row.name, *row.arguments, value), axes, price + choice(len(values))))
    for feature in (f for f in features if f.name and len(f.axes) == 1):
        found += [
            (row, axes, price + 1)
            for row, axes, _ in matches(schema, schema.axes, feature, rows.facts(feature.term))
            if axes != feature.axes
        ]
    conditions: list[tuple[s.Expression, frozenset[Axis], float]] = [*found]
    conditions += [(spell, axes, price) for spell, axes in _spells(schema, features)]
    for condition, axes, cost in conditions:
        yield from (
            Test(condition, axes, cost, condition),
            Test(s.Not(condition), axes, cost + 0.1, condition),
        )


def _spells(schema: Schema, features: list[Feature]) -> Iterator[tuple[s.Expression, frozenset[Axis]]]:
    begin, end = schema.spare("a"), schema.spare("b")
    for name, table in sorted(schema.stack.relations.items()):
        columns = list(table.columns.values())
        for first, last in permutations(range(len(columns)), 2):
            one, other = columns[first], columns[last]
            is_spell = one.kind is other.kind and one.kind in ORDERED and (one.values <= other.values).all()
            if not (is_spell and (one.values < other.values).any()):
                continue
            owners = {
                at: axis
                for at, key in enumerate(table.keys)
                for axis in schema.axes
                if axis.set == key.set and at not in (first, last)
            }
            known = {at: axis.variable for at, axis in owners.items()} | {first: begin, last: end}
            row = call(name, *(known.get(at, s.Wildcard()) for at in range(max(known) + 1)))
            for moment in features:
                is_moment = moment.kind is one.kind and (moment.is_place or one.kind is not Kind.NUMBER)
                if is_moment and len(moment.axes) == 1 and moment.axes.isdisjoint(owners.values()):
                    during = s.Compare((begin, moment.term, end), ("<=", "<="))
                    yield (
                        s.Aggregate(s.Fold.ANY, None, s.Scope((row,), during)),
                        moment.axes | {*owners.values()},
                    )


def _comparisons(schema: Schema, features: list[Feature], rows: Cases) -> Iterator[Test]:
    for one, other in schema.roles:
        # A shade cheaper than no filter, so that "each pair meets once" beats "at most once".
        both = frozenset({one, other})
        yield Test(compare(one.variable, "!=", other.variable), both, -0.25, one.set)
        yield Test(compare(other.variable, "=", one.variable), both, prices.COMPARISON, one.set)
    pairs = [(a, b) for a, b in combinations(features, 2) if a.axes != b.axes and are_alike(a, b, rows)]
    for a, b in pairs:
        signs: tuple[s.Comparator, ...] = (
            ("=", "!=") if a.kind is Kind.TEXT else ("<", ">", "<=", ">=", "=", "!=")
        )
        price = (
            prices.COMPARISON
            + choice(len(pairs))
            + a.surcharge
            + b.surcharge
            + prices.ODD * (a.is_place != b.is_place) / 2
        )
        for sign in signs:
            is_odd = a.kind is not Kind.TEXT and sign not in ("<", ">")
            yield Test(compare(a.term, sign, b.term), a.axes | b.axes, price + 1 + is_odd, (a.term, b.term))


def _diagonals(schema: Schema) -> Iterator[Test]:
    """The two main diagonals of a square board."""
    for board in schema.boards:
        (row, column), heights = board.coordinates, list(board.extents[0])
        if board.extents[0] == board.extents[1]:
            sides = [
                size(name) for name, arrays in schema.stack.sets.items() if arrays.sizes.tolist() == heights
            ]
            shift = sum(board.first) - 1
            across = plus(sides[0], shift) if sides else number(heights[0] + shift)
            main = compare(plus(row, board.first[1] - board.first[0]), "=", column)
            for condition in (main, compare(s.Arithmetic("+", row, column), "=", across)):
                yield Test(condition, frozenset(board.axes), prices.DIAGONAL - 1.1, board, twin=board)
