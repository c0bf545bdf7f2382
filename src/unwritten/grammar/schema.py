"""The part that each dimension plays. It follows from types and sizes, never from names or column order."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby, permutations

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.instance import Kind
from unwritten.evidence.sample import Sample
from unwritten.grammar.cases import Cases
from unwritten.ground.arrays import groups
from unwritten.ground.rows import Floats, Ints
from unwritten.ground.stack import Facts, SetArrays
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, each, number, plus, size
from unwritten.rules.printer import KEYWORDS
from unwritten.rules.walk import fresh

WEEK = 7
# Rules name the objects of a dimension freely if it has at most a week's worth, or if it is the smallest
# dimension and has no more than a ward has shift codes. Beside only one other dimension it must have fewer,
# and no attributes to tell them apart by.
_FEW, _MOST_CODES, _MOST_CODES_OF_TWO = WEEK, 32, 12
# The share of cases that must bear a role out.
_NEARLY_ALL = 0.9
# A column with such a number cannot be added up or squared.
_HUGE = 1e100
_LONGEST_HISTORY = 60  # examples


@dataclass(frozen=True, eq=False)
class Axis:
    """A dimension of the decision."""

    index: int
    variable: s.Name
    objects: SetArrays
    shared: bool  # another dimension has the same set

    @property
    def set(self) -> str:
        return self.objects.name

    @property
    def binder(self) -> s.Each:
        return each(self.variable.name, self.set)

    @property
    def size(self) -> int:
        return int(self.objects.sizes.max())

    @property
    def kind(self) -> Kind:
        return self.objects.labels.kind

    @property
    def labels(self) -> Floats:
        return self.objects.labels.values[:-1]


@dataclass(frozen=True)
class Board:
    """Two whole-number coordinates that together name a place: rows and columns."""

    axes: tuple[Axis, ...]
    coordinates: tuple[s.Expression, s.Expression]
    first: tuple[int, int]  # the lowest value of each
    extents: tuple[tuple[int, ...], tuple[int, ...]]  # of each, per example


class Schema:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.stack, self.decision = sample, sample.stack, sample.decision
        sets = [dimension.set for dimension in self.decision.dimensions]
        self._taken = {*KEYWORDS, *self.stack.decisions}
        self.axes = tuple(
            Axis(i, s.Name(self._variable(i, sets)), self.stack.sets[name], sets.count(name) > 1)
            for i, name in enumerate(sets)
        )
        self._cases: dict[tuple[Axis, ...], Cases] = {}
        self._rows: dict[Axis, list[tuple[s.Attribute, s.Attribute]]] = {}

    def _variable(self, index: int, sets: list[str]) -> str:
        name = sets[index]
        others = [other for other in sets if other != name]
        length = next((n for n in range(1, len(name)) if all(o[:n] != name[:n] for o in others)), len(name))
        stem = name[:length] if name[:length].isidentifier() else "x"
        return fresh(stem + str(sets[: index + 1].count(name)) * (sets.count(name) > 1), self._taken)

    def spare(self, stem: str, *taken: str) -> s.Name:
        """A variable that no axis uses."""
        return s.Name(fresh(stem if stem.isidentifier() else "k", {*self._taken, *taken}))

    def atom(self, arguments: Mapping[Axis, s.Expression] = {}, named: Iterable[Axis] = ()) -> s.Call:
        """The decision, with these arguments, the variables of the `named` axes, and `_` elsewhere."""
        given = {**{axis: axis.variable for axis in named}, **arguments}
        return call(self.decision.name, *(given.get(axis, ANY) for axis in self.axes))

    def scope(self, axes: Sequence[Axis]) -> s.Scope:
        return s.Scope(tuple(axis.binder for axis in self.axes if axis in axes))

    def others(self, *axes: Axis) -> list[Axis]:
        return [axis for axis in self.axes if axis not in axes]

    def cases(self, *axes: Axis) -> Cases:
        """Every combination of these axes' objects."""
        if axes not in self._cases:
            self._cases[axes] = Cases.of(self.stack, *(axis.binder for axis in axes))
        return self._cases[axes]

    def constants(self, facts: Facts) -> list[s.Constant]:
        """The different values, in order."""
        values = np.unique(facts.values[~np.isnan(facts.values)]).tolist()
        found = [constant(self.stack.decode(value, facts.kind)) for value in values]
        return sorted(found, key=lambda text: str(text.value)) if facts.kind is Kind.TEXT else found

    def attributes(self, axis: Axis, *kinds: Kind) -> list[s.Attribute]:
        return [
            s.Attribute(axis.variable, name)
            for name, facts in sorted(axis.objects.attributes.items())
            if facts.kind in kinds
            and (np.abs(facts.values) < _HUGE).any()
            and not (np.abs(facts.values) >= _HUGE).any()
        ]

    @cached_property
    def roles(self) -> list[tuple[Axis, Axis]]:
        """The pairs of axes that share a set, such as home and away."""
        return [(one, other) for one, other in combinations(self.axes, 2) if one.set == other.set]

    @cached_property
    def codes(self) -> list[Axis]:
        """The axes whose objects rules may name, such as the shifts."""
        plain = [a for a in self.axes if not a.shared and a.kind is not Kind.DATE and a.size > 1]
        smallest = min((axis.size for axis in plain), default=0)
        has_calendar = len(self.axes) > 2 and any(axis.kind is not Kind.TEXT for axis in plain)

        def is_code(axis: Axis) -> bool:
            labels = len(np.unique(axis.labels))
            if axis.kind is not Kind.TEXT:
                return axis.size == smallest and labels <= _FEW + 2 and len(self.axes) > 2
            is_small = axis.size == smallest or (has_calendar and self._fills_cells(axis))
            most = (
                _MOST_CODES if len(self.axes) > 2 else _FEW if axis.objects.attributes else _MOST_CODES_OF_TWO
            )
            most = most if is_small else _FEW
            return labels <= most and (len(self.axes) > 2 or self._is_stable(axis))

        return [axis for axis in plain if len(self.axes) > 1 and is_code(axis)]

    def _is_stable(self, axis: Axis) -> bool:
        """A name means the same in each example: it is in most, and is a word or keeps its facts."""
        _, first, label = np.unique(axis.labels, return_index=True, return_inverse=True)
        facts = [np.nan_to_num(column.values[:-1]) for column in axis.objects.attributes.values()]
        facts *= _are_ids(self.stack.instances[0].sets[axis.set].labels)
        is_same = np.all([label >= 0, *(values == values[first][label] for values in facts)], 0)
        return bool(is_same.sum() >= _NEARLY_ALL * len(first) * len(self.sample))

    @cached_property
    def regulars(self) -> list[Axis]:
        """The people whose names mean the same in each example: most of their facts stay as they are."""

        def stays(axis: Axis) -> bool:
            order = np.argsort(axis.labels, kind="stable")
            again = np.diff(axis.labels[order]) == 0
            facts = [np.nan_to_num(column.values[order]) for column in axis.objects.attributes.values()]
            kept = [np.mean(np.diff(values)[again] == 0) >= _NEARLY_ALL for values in facts if again.any()]
            return bool(2 * sum(kept) >= len(kept))

        return list(filter(stays, self.people))

    def _counts_without(self, axis: Axis) -> Ints:
        """How many of the axis's objects are chosen for each combination of the others that has any."""
        true = self.sample.table()
        rest = [true.objects[other.index] for other in self.others(axis)]
        return np.bincount(groups([true.member, *rest])[1])

    def _fills_cells(self, axis: Axis) -> bool:
        counts = self._counts_without(axis)
        is_reused = len(counts) > 2 * len(axis.labels)
        return is_reused and bool(np.mean(counts == 1) > _NEARLY_ALL)

    @cached_property
    def people(self) -> list[Axis]:
        """The axes whose objects rules name only as exceptions."""
        return [
            axis
            for axis in self.axes
            if not (axis.shared or axis in self.codes or axis in self.coordinates or self._grids(axis))
            and (
                (axis.kind is Kind.TEXT and (axis not in self.times or len(self.axes) > 2))
                or (axis.kind is Kind.NUMBER and len(self.axes) > 2 and self.sample.dates is not None)
            )
        ]

    @cached_property
    def is_roster(self) -> bool:
        """People get codes over a horizon of some length."""
        is_long = any(axis.size > WEEK for axis in self.times)
        return len(self.axes) > 2 and bool(self.people and self.codes) and is_long

    @cached_property
    def is_history(self) -> bool:
        """The examples are plans for people through time, and few enough to follow one another."""
        return (
            bool(self.times and self.people and len(self.sample.true))
            and len(self.sample) <= _LONGEST_HISTORY
        )

    @cached_property
    def times(self) -> dict[Axis, float]:
        """The axes along which one object follows another, each with its usual step."""
        long = [axis for axis in self.axes if axis.size > 2 and not axis.shared and not self._grids(axis)]
        counted = {a: step for a in long if a.kind is not Kind.TEXT and (step := usual_step(a.labels))}
        return counted or dict.fromkeys(filter(self._is_in_order, long), 1.0)

    def _is_in_order(self, axis: Axis) -> bool:
        """Names are in an order only if a table lists them, always alike, and they are not things."""
        listed = [instance.sets[axis.set] for instance in self.stack.instances]
        longest = max(listed, key=len).labels
        if axis.kind is not Kind.TEXT or not all(o.listed and o.labels == longest[: len(o)] for o in listed):
            return False
        numbers = [
            self.cases(axis).values(n) for n in self.attributes(axis, Kind.NUMBER, Kind.DATE, Kind.TIME)
        ]
        within = np.diff(axis.objects.member) == 0
        if any((np.diff(values)[within] > 0).all() for values in numbers):
            return True
        is_linked = any([key.set for key in r.keys] == [axis.set] * 2 for r in self.stack.relations.values())
        # Things that are numbered are in the order of their ids, which means nothing.
        is_thing = is_linked or (len(self.axes) < 3 and (_are_ids(longest) or bool(axis.objects.attributes)))
        is_thing |= not all(_is_regular(column.values) for column in listed[0].attributes.values())
        return len(self.axes) > 1 and not is_thing and (axis not in self.codes or axis.size >= 5)

    @cached_property
    def valued(self) -> list[Axis]:
        """The axes of numbers, of which each combination of the other axes takes one."""

        def is_valued(axis: Axis) -> bool:
            if not len(self.sample.true):
                return axis is self.axes[-1]
            places = (self.sample.widths / np.maximum(axis.objects.sizes, 1)).sum()
            return bool(np.sum(self._counts_without(axis) == 1) > 0.95 * places)

        numeric = [axis for axis in self.axes if axis.kind is Kind.NUMBER and not axis.shared]
        return [axis for axis in numeric if len(self.axes) > 1 and is_valued(axis)]

    @cached_property
    def boards(self) -> list[Board]:
        boards = [board for axis in self.axes for board in self._grids(axis)]
        numeric = [axis for axis in self.times if axis.kind is Kind.NUMBER]
        for line in numeric if len(self.axes) == 2 and self.others(*self.valued) else ():
            sides = np.sqrt(line.objects.sizes)
            if line not in self.valued and (sides % 1 == 0).all() and line.size > 4:
                place = plus(line.variable, -int(line.labels.min()))
                width = call("sqrt", size(line.set)) if np.ptp(sides) else number(math.isqrt(line.size))
                boards += self._board(
                    (line,), s.Arithmetic("div", place, width), s.Arithmetic("mod", place, width)
                )
        for pair in combinations(numeric, 2):
            boards += self._board(pair, pair[0].variable, pair[1].variable)
        return boards

    @cached_property
    def coordinates(self) -> list[Axis]:
        """The axes that are a board's rows or columns."""
        return [axis for board in self.boards if len(board.axes) == 2 for axis in board.axes]

    @cached_property
    def layouts(self) -> dict[int, Ints]:
        """For each axis that is a whole board: its objects' rows and columns, from 0."""
        return {
            board.axes[0].index: np.array(
                [
                    self.cases(*board.axes).values(c) - low
                    for c, low in zip(board.coordinates, board.first, strict=True)
                ],
                np.int64,
            )
            for board in self.boards
            if len(board.axes) == 1
        }

    def rows_of(self, axis: Axis) -> list[tuple[s.Attribute, s.Attribute]]:
        """The pairs of attributes that name each object by a row, and by its number along that row."""
        if axis not in self._rows:
            cases, self._rows[axis] = self.cases(axis), []
            for row, place in permutations(self.attributes(axis, Kind.NUMBER, Kind.TEXT), 2):
                rows, places = (np.nan_to_num(cases.values(term)) for term in (row, place))
                order = np.lexsort([places, rows, cases.member])
                within = (np.diff(cases.member[order]) == 0) & (np.diff(rows[order]) == 0)
                steps = np.diff(places[order])[within]
                is_numbered = cases.facts(place).kind is Kind.NUMBER and 2 * len(steps) >= len(order)
                if is_numbered and steps.all() and np.mean(steps == 1) >= _NEARLY_ALL:
                    self._rows[axis].append((row, place))
        return self._rows[axis]

    def _grids(self, axis: Axis) -> list[Board]:
        """The first two attributes, if any, that lay an axis's objects out in full rows and columns."""
        pairs = combinations(self.attributes(axis, Kind.NUMBER), 2)
        return next(filter(None, (self._board((axis,), *pair) for pair in pairs)), [])

    def _board(self, axes: tuple[Axis, ...], row: s.Expression, column: s.Expression) -> list[Board]:
        cases = self.cases(*axes)
        member, rows, columns = cases.member, cases.values(row), cases.values(column)
        if not len(rows) or ((rows % 1 != 0) | (columns % 1 != 0)).any():
            return []
        first = int(rows.min()), int(columns.min())
        extents = np.zeros((2, len(self.stack)), np.int64)
        for extent, values, low in zip(extents, (rows, columns), first, strict=True):
            np.maximum.at(extent, member, (values - low + 1).astype(np.int64))
        full = (extents.prod(0) == np.bincount(member, minlength=len(self.stack))).all()
        if not full or extents.min() < 2 or len(groups([member, rows, columns])[0]) < len(member):
            return []
        return [Board(axes, (row, column), first, (tuple(extents[0].tolist()), tuple(extents[1].tolist())))]


def _is_regular(values: Sequence[object]) -> bool:
    """As the facts of a calendar are: equal ones come together, or they repeat within a week."""
    is_blocked = len(list(groupby(values))) == len(set(values)) < len(values) / 2
    return is_blocked or len(values) <= WEEK or any(values[k:] == values[:-k] for k in range(2, WEEK + 1))


def _are_ids(labels: Sequence[object]) -> bool:
    """Such as table1, table2 and table3."""
    return len({str(label).rstrip("0123456789") for label in labels}) == 1


def usual_step(values: Floats) -> float:
    """The gap that most neighbours have between them, or 0."""
    gaps, counts = np.unique(np.diff(values).round(9), return_counts=True)
    return float(max(gaps[counts.argmax()], 0)) if len(gaps) and 2 * counts.max() >= counts.sum() else 0.0
