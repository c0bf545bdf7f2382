"""What is known about a row: its objects' attributes, what tables say of them, and what follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from unwritten.data.instance import Kind
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.schema import WEEK, Axis, Schema
from unwritten.ground.arrays import groups
from unwritten.ground.stack import Facts, RelationArrays
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, number, plus

ORDERED = (Kind.NUMBER, Kind.DATE, Kind.TIME)
# Coordinates have at least this many different values, and one spreads at most so many times as far.
_SCATTERED, _OBLONG = 8, 4
# A number may name a week or a slot if its values span this share of them.
_SHARED = 0.125


@dataclass(frozen=True)
class Feature:
    term: s.Expression
    axes: frozenset[Axis]
    kind: Kind
    price: float = 0  # beyond that of choosing among its like
    is_place: bool = False  # it says where an object lies, as a week or a row does, and is no amount
    is_length: bool = False  # of a code, such as a shift's hours: it is added up, and seldom compared

    @property
    def surcharge(self) -> float:
        """On any use but adding it up."""
        return self.price + prices.ODD / 2 * self.is_length

    @property
    def name(self) -> str:
        """The title of its column, if it has one."""
        return self.term.name if isinstance(self.term, s.Attribute) else ""


def features(schema: Schema, rows: Cases) -> list[Feature]:
    own = [feature for axis in schema.axes for feature in _own(schema, axis)]
    tabled = [
        Feature(s.Attribute(row, name), axes, facts.kind)
        for row, axes in relations(schema, schema.axes)
        if is_keyed(table := schema.stack.relations[row.name])
        for name, facts in sorted(table.values.items())
    ]
    looked_up = [
        found
        for feature in own
        if feature.name
        for found in lookups(schema, schema.axes, feature, rows.facts(feature.term))
    ]
    return [*own, *tabled, *looked_up, *_distances(own, rows)]


def _own(schema: Schema, axis: Axis) -> Iterator[Feature]:
    cases, only = schema.cases(axis), frozenset({axis})
    for attribute in schema.attributes(axis, *Kind):
        facts = cases.facts(attribute)
        steps = np.diff(facts.values)[np.diff(cases.member) == 0]
        counts_up = axis in schema.times and bool(np.isin(steps, (0, 1)).all() and steps.any())
        is_place = counts_up or any(attribute in board.coordinates for board in schema.boards)
        is_number = facts.kind is Kind.NUMBER
        yield Feature(
            attribute,
            only,
            facts.kind,
            0,
            is_place and is_number,
            is_number and axis in schema.codes and len(schema.axes) > 2,
        )
    if axis.kind in ORDERED and not axis.shared:
        yield Feature(axis.variable, only, axis.kind, is_place=axis not in schema.valued)
    elif axis in schema.times:
        yield Feature(call("position", axis.variable), only, Kind.NUMBER, prices.DERIVED, is_place=True)
    if holds_weeks(schema, axis) and not axis.objects.attributes:
        weekday = s.Arithmetic("mod", plus(axis.variable, -int(axis.labels.min())), number(WEEK))
        yield Feature(weekday, only, Kind.NUMBER, prices.WEEK, is_place=True)


def holds_weeks(schema: Schema, axis: Axis) -> bool:
    """It numbers the days of whole weeks, or of a month."""
    sizes = axis.objects.sizes
    is_long = (sizes >= 2 * WEEK) & ((sizes % WEEK == 0) | ((sizes >= 28) & (sizes <= 31)))
    return (
        axis.kind is Kind.NUMBER
        and schema.times.get(axis) == 1
        and axis not in schema.valued
        and is_long.all()
    )


def relations(schema: Schema, axes: Sequence[Axis]) -> Iterator[tuple[s.Call, frozenset[Axis]]]:
    """Every relation that can be asked about these axes' variables, with the axes that it uses."""
    for name, relation in sorted(schema.stack.relations.items()):
        for chosen in product(*([a for a in axes if a.set == key.set] for key in relation.keys)):
            if len(set(chosen)) == len(chosen) and len(relation.member):
                yield call(name, *(axis.variable for axis in chosen)), frozenset(chosen)


def is_keyed(relation: RelationArrays, *values: str) -> bool:
    """Its keys, with these of its values, pick out one row."""
    columns = [c for name, c in relation.columns.items() if name not in relation.values or name in values]
    return len(groups([relation.member, *(c.values for c in columns)])[0]) == len(relation.member)


def matches(
    schema: Schema, axes: Sequence[Axis], feature: Feature, facts: Facts
) -> Iterator[tuple[s.Call, frozenset[Axis], str]]:
    """`offers(r, c.needs)`: the tables with a column of the feature's values, and its title."""
    for row, used in relations(schema, axes):
        for place, (name, column) in enumerate(schema.stack.relations[row.name].values.items()):
            is_alike = column.kind is facts.kind and (name == feature.name or facts.kind is Kind.TEXT)
            if is_alike and np.isin(column.values, facts.values).any():
                yield call(row.name, *row.arguments, *[ANY] * place, feature.term), used | feature.axes, name


def lookups(schema: Schema, axes: Sequence[Axis], feature: Feature, facts: Facts) -> Iterator[Feature]:
    """`demand(d, s, n.grade).heads`: what else such a table says."""
    for row, used, matched in matches(schema, axes, feature, facts):
        table = schema.stack.relations[row.name]
        for name, column in sorted(table.values.items()) if is_keyed(table, matched) else ():
            if name != matched:
                yield Feature(s.Attribute(row, name), used, column.kind)


def are_alike(one: Feature, other: Feature, rows: Cases) -> bool:
    """They are of one kind, and their values overlap, so that comparing them may mean something."""
    if one.kind is not other.kind or one.kind is Kind.BOOLEAN:
        return False
    ours, theirs = (np.unique(rows.values(feature.term)) for feature in (one, other))
    if one.kind is Kind.TEXT:
        return bool(np.isin(ours, theirs).any())
    overlap = min(np.nanmax(ours), np.nanmax(theirs)) - max(np.nanmin(ours), np.nanmin(theirs))
    if one.is_place == other.is_place:
        return bool(overlap >= 0)
    places = ours if one.is_place else theirs
    return bool(overlap >= _SHARED * (np.nanmax(places) - np.nanmin(places)))


def coordinates(own: list[Feature], rows: Cases) -> list[tuple[Feature, Feature]]:
    """The pairs of attributes that may say where an object is: both vary widely, over like ranges."""
    values = {f: rows.values(f.term) for f in own if f.name and f.kind is Kind.NUMBER}
    spans = {f: np.nanstd(v) for f, v in values.items() if f.is_place or len(np.unique(v)) >= _SCATTERED}
    return [
        (x, y)
        for x, y in combinations(spans, 2)
        if x.axes == y.axes and max(spans[x], spans[y]) <= _OBLONG * min(spans[x], spans[y])
    ]


def _distances(own: list[Feature], rows: Cases) -> Iterator[Feature]:
    """Between the objects of two axes, where both have the same pair of coordinates."""
    for (x1, y1), (x2, y2) in combinations(coordinates(own, rows), 2):
        if x1.axes != x2.axes and (x1.name, y1.name) == (x2.name, y2.name):
            term = call("distance", x1.term, y1.term, x2.term, y2.term)
            yield Feature(term, x1.axes | x2.axes, Kind.NUMBER)
