"""What the data offer to build rules from. Only types and sizes are looked at, never names."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations, product

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.instance import Kind
from unwritten.ground.arrays import groups
from unwritten.ground.stack import Facts, SetArrays
from unwritten.learning.sample import Sample
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, compare, count, each, number, plus, size
from unwritten.rules.printer import KEYWORDS
from unwritten.rules.walk import fresh, names

WEEK = 7
# Rules name the objects of a dimension freely if it has at most a week's worth...
_FEW = WEEK
# ...or if it is the smallest dimension and has no more than a ward has shift codes.
_MOST_CODES = 32
# A category with more values than this is grouped by, but no rule singles one out.
_MOST_CATEGORIES = 12
# The surcharge, in bits, on a form that real rules seldom have.
ODD = 4.0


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
    def is_numeric(self) -> bool:
        return self.objects.labels.kind is Kind.NUMBER


@dataclass(frozen=True)
class Key:
    """A way to put objects in groups: `binders` name a group, and `test` picks its objects."""

    axes: frozenset[int]
    binders: tuple[s.Each, ...]
    test: s.Expression
    price: float = 0
    # Groups from arithmetic on positions. So many are tried that only "exactly" and "at most one" count.
    geometric: bool = False


@dataclass(frozen=True)
class Board:
    """Two whole-number coordinates that together name a place: rows and columns."""

    axes: frozenset[int]
    coordinates: tuple[s.Expression, s.Expression]
    first: tuple[int, int]  # the lowest value of each
    extents: tuple[tuple[int, int], ...]  # per member


class Schema:
    def __init__(self, sample: Sample) -> None:
        self.sample, self.stack, self.decision = sample, sample.stack, sample.decision
        sets = [dimension.set for dimension in self.decision.dimensions]
        self._taken = {*KEYWORDS, self.decision.name}
        self.axes = tuple(
            Axis(i, s.Name(self._variable(i, sets)), self.stack.sets[name], sets.count(name) > 1)
            for i, name in enumerate(sets)
        )

    def _variable(self, index: int, sets: list[str]) -> str:
        name = sets[index]
        others = [other for other in sets if other != name]
        length = next((n for n in range(1, len(name)) if all(o[:n] != name[:n] for o in others)), len(name))
        stem = name[:length] if name[:length].isidentifier() else "x"
        return fresh(stem + str(sets[: index + 1].count(name)) * (sets.count(name) > 1), self._taken)

    def spare(self, stem: str, *taken: str) -> s.Name:
        """A variable that no axis uses."""
        return s.Name(fresh(stem if stem.isidentifier() else "k", {*self._taken, *taken}))

    def atom(self, arguments: dict[Axis, s.Expression] | None = None, named: Sequence[Axis] = ()) -> s.Call:
        """The decision, with these arguments, the variables of the `named` axes, and `_` elsewhere."""
        given = {axis: axis.variable for axis in named} | (arguments or {})
        return call(self.decision.name, *(given.get(axis, ANY) for axis in self.axes))

    def scope(self, axes: Sequence[Axis], *more: s.Each | s.Call) -> s.Scope:
        return s.Scope((*(axis.binder for axis in axes), *more))

    def others(self, *axes: Axis) -> list[Axis]:
        return [axis for axis in self.axes if axis not in axes]

    def facts(self, axis: Axis, expression: s.Expression) -> Facts:
        """Per object."""
        return self.sample.facts(self.scope([axis]), expression)

    def constants(self, facts: Facts) -> list[s.Constant]:
        values = np.unique(facts.values[~np.isnan(facts.values)])
        return [constant(self.stack.decode(value, facts.kind)) for value in values]

    def labels(self, axis: Axis) -> list[s.Constant]:
        return self.constants(axis.objects.labels)

    @cached_property
    def codes(self) -> list[Axis]:
        """The axes whose objects rules may name, such as the shifts."""
        plain = [a for a in self.axes if not a.shared and a.objects.labels.kind is not Kind.DATE]
        found = [a for a in plain if not a.is_numeric and len(self.labels(a)) <= _FEW and len(self.axes) > 1]
        if plain and len(self.axes) > 1:
            smallest = min(reversed(plain), key=lambda axis: axis.size)
            last = [axis for axis in plain[-1:] if len(self.axes) > 2 and not axis.is_numeric]
            small = [smallest] if len(self.axes) > 2 or smallest.size <= _MOST_CATEGORIES else []
            found += [
                a for a in small + last if len(self.labels(a)) <= (_FEW + 2 if a.is_numeric else _MOST_CODES)
            ]
        return [axis for axis in self.axes if axis in found and axis.size > 1]

    @cached_property
    def people(self) -> list[Axis]:
        """The axes whose objects rules name only as exceptions, and only if they recur in the examples."""
        return [
            axis
            for axis in self.axes
            if not axis.shared
            and axis not in self.codes
            and (axis.objects.labels.kind is Kind.TEXT or axis.index == 0)
            and axis.objects.labels.kind in (Kind.TEXT, Kind.NUMBER)
            and not self._grids(axis)
            and (axis not in self.times or (len(self.axes) > 2 and self.chosen_value is None))
        ]

    @cached_property
    def times(self) -> list[Axis]:
        """The axes along which one object follows another."""

        def steps(axis: Axis) -> bool:
            gaps = np.diff(axis.objects.labels.values[:-1])
            return bool(len(gaps)) and np.mean(gaps == 1) >= 0.5

        long = [axis for axis in self.axes if axis.size > 2 and not axis.shared and not self._grids(axis)]
        counted = [axis for axis in long if axis.objects.labels.kind is not Kind.TEXT and steps(axis)]
        named = [
            a for a in long if a.objects.labels.kind is Kind.TEXT and (a not in self.codes or a.size >= 5)
        ]
        numbers = {
            a: [np.diff(self.facts(a, n).values) for n in self.attributes(a, Kind.NUMBER)] for a in named
        }
        ranked = [
            a
            for a in named
            if any(np.mean(gaps == 1) >= 0.5 and not (gaps == 0).any() for gaps in numbers[a])
        ]
        # Things with sizes, or with a table of which touch which, are not steps in time.
        linked = {
            keys[0].set
            for table in self.stack.relations.values()
            if len(keys := table.keys) == 2 and keys[0].set == keys[1].set
        }
        return (
            counted
            or ranked
            or [a for a in named if a.set not in linked and (len(self.axes) > 2 or not numbers[a])]
        )

    @cached_property
    def chosen_value(self) -> Axis | None:
        """The last axis, if it holds numbers of which each position takes one."""
        *positions, last = self.axes
        if not positions or not last.is_numeric or last.shared:
            return None
        counts = self.sample.measure(self.scope(positions), count(self.atom(named=positions)))
        return last if np.mean(counts.values[counts.present] == 1) > 0.95 else None

    def attributes(self, axis: Axis, *kinds: Kind) -> list[s.Attribute]:
        return [
            s.Attribute(axis.variable, name)
            for name, facts in axis.objects.attributes.items()
            if facts.kind in kinds and not np.isnan(facts.values).all()
        ]

    def relations(self, axes: Sequence[Axis]) -> Iterator[tuple[s.Call, frozenset[Axis]]]:
        """Every relation that can be asked about these axes' variables, with the axes that it uses."""
        for name, relation in self.stack.relations.items():
            for chosen in product(*([a for a in axes if a.set == key.set] for key in relation.keys)):
                if len(set(chosen)) == len(chosen) and len(relation.member):
                    yield call(name, *(axis.variable for axis in chosen)), frozenset(chosen)

    def numbers(self, axes: Sequence[Axis]) -> list[s.Expression]:
        """The numeric facts about these axes' variables: possible weights and bounds."""
        found: list[s.Expression] = [
            a for axis in axes for a in self.attributes(axis, Kind.NUMBER) if not self._is_place(axis, a)
        ]
        for row, _ in self.relations(axes):
            relation = self.stack.relations[row.name]
            keys = [
                relation.member,
                *(column.values for column in list(relation.columns.values())[: len(relation.keys)]),
            ]
            if len(groups(keys)[0]) == len(relation.member):
                found += [
                    s.Attribute(row, n) for n, facts in relation.values.items() if facts.kind is Kind.NUMBER
                ]
        return found

    def _is_place(self, axis: Axis, attribute: s.Attribute) -> bool:
        """It says where an object lies, as a week or a row does, and is no amount."""
        if any(attribute in board.coordinates for board in self.boards):
            return True
        steps = np.diff(self.facts(axis, attribute).values)[np.diff(axis.objects.member) == 0]
        return axis in self.times and bool(np.isin(steps, (0, 1)).all() and steps.any())

    def flags(self, axis: Axis) -> list[s.Expression]:
        """The true/false facts about an axis's variable."""
        rows = [
            row for row, used in self.relations([axis]) if used and not self.stack.relations[row.name].values
        ]
        marks = [
            compare(a, "=", number(1)) for a in self.attributes(axis, Kind.NUMBER) if self._is_mark(axis, a)
        ]
        return [*self.attributes(axis, Kind.BOOLEAN), *rows, *marks]

    def _is_mark(self, axis: Axis, attribute: s.Attribute) -> bool:
        return self.constants(self.facts(axis, attribute)) == [s.Number(0), s.Number(1)]

    def tests(self, axis: Axis) -> list[s.Expression]:
        """The conditions that pick some of an axis's objects by their facts."""
        tests = [test for flag in self.flags(axis) for test in (flag, s.Not(flag))]
        for attribute in self.attributes(axis, Kind.TEXT, Kind.NUMBER):
            facts = self.facts(axis, attribute)
            values = self.constants(facts)
            if facts.kind is Kind.TEXT and len(values) <= _MOST_CATEGORIES:
                tests += [compare(attribute, "=", value) for value in values]
                tests += [compare(attribute, "!=", value) for value in values if 2 < len(values) <= 4]
            elif len(values) <= 3 and not (
                self._is_mark(axis, attribute) or self._grids(axis) or axis in self.codes
            ):
                tests += [compare(attribute, "=", value) for value in values]
        for row, used in self.relations([axis]):
            for facts in list(self.stack.relations[row.name].values.values())[: len(used)]:
                if facts.kind is Kind.TEXT and len(values := self.constants(facts)) <= _MOST_CATEGORIES:
                    for listed in (call(row.name, axis.variable, value) for value in values):
                        tests += [listed, s.Not(listed)]
        different = {self.facts(axis, test).values.tobytes(): test for test in reversed(tests)}
        return [
            t for t in tests if t in different.values() and 0 < np.mean(self.facts(axis, t).values == 1) < 1
        ]

    def keys(self, axis: Axis) -> list[Key]:
        """The groups that facts put an axis's objects in."""
        keys, only = [], frozenset({axis.index})
        for attribute in self.attributes(axis, Kind.TEXT, Kind.NUMBER, Kind.DATE, Kind.TIME):
            values = self.facts(axis, attribute).values
            if len(self.stack) < len(groups([axis.objects.member, np.nan_to_num(values)])[0]) < len(values):
                group = self.spare(attribute.name[0])
                binder = s.Each(group.name, s.Attribute(s.Name(axis.set), attribute.name))
                keys.append(
                    Key(
                        only,
                        (binder,),
                        compare(attribute, "=", group),
                        ODD * self._is_amount(axis, attribute),
                    )
                )
        for row, used in self.relations([axis]):
            for name, facts in list(self.stack.relations[row.name].values.items())[: len(used)]:
                if facts.kind is Kind.TEXT or row.name not in map(_table_of, self.numbers([axis])):
                    group = self.spare(name[0])
                    binder = s.Each(group.name, s.Attribute(s.Name(row.name), name))
                    keys.append(Key(only, (binder,), call(row.name, axis.variable, group)))
        if (
            axis in self.times
            and axis.is_numeric
            and self._holds_weeks(axis)
            and axis is not self.chosen_value
        ):
            week = block(axis.variable, int(np.nanmin(axis.objects.labels.values)), number(WEEK))
            if not self.is_named(only, [week]):
                keys.append(self.grouped_by(only, [week], price=1, geometric=False))
        return keys

    def is_named(self, axes: frozenset[int], terms: list[s.Expression]) -> bool:
        """An attribute already puts the objects in the same groups as these terms do."""
        if len(axes) > 1:
            return False
        axis = self.axes[min(axes)]
        group = groups([axis.objects.member, *(self.facts(axis, term).values for term in terms)])[1]
        for attribute in self.attributes(axis, Kind.NUMBER, Kind.TEXT):
            named = groups([axis.objects.member, self.facts(axis, attribute).values])[1]
            if named.max() == group.max() == groups([group, named])[1].max():
                return True
        return False

    def _is_amount(self, axis: Axis, attribute: s.Attribute) -> bool:
        """Its values look like hours or weights, not like the numbers of rows, weeks or teams."""
        facts = self.facts(axis, attribute)
        gaps = np.diff(np.unique(facts.values[~np.isnan(facts.values)]))
        return (
            facts.kind is Kind.NUMBER
            and axis not in self.times
            and len(self.axes) > 2
            and bool((gaps != 1).any())
        )

    def _holds_weeks(self, axis: Axis) -> bool:
        sizes = axis.objects.sizes
        return bool(((sizes >= 2 * WEEK) & ((sizes % WEEK == 0) | ((sizes >= 28) & (sizes <= 31)))).all())

    def grouped_by(
        self, axes: frozenset[int], terms: list[s.Expression], price: float, geometric: bool = True
    ) -> Key:
        """A group for each value of the terms."""
        binders: list[s.Each] = []
        tests = []
        for term in terms:
            group = self.spare("k" if len(terms) == 1 else "ij"[len(binders)], *(b.variable for b in binders))
            over = self.scope([a for a in self.axes if a.index in axes and a.variable.name in names(term)])
            binders.append(s.Each(group.name, s.Aggregate(s.Fold.SET, term, over)))
            tests.append(compare(term, "=", group))
        return Key(
            axes, tuple(binders), tests[0] if len(tests) == 1 else s.And(tuple(tests)), price, geometric
        )

    @cached_property
    def boards(self) -> list[Board]:
        boards = [board for axis in self.axes for board in self._grids(axis)]
        numeric = [axis for axis in self.axes if axis.is_numeric and axis in self.times]
        if self.chosen_value in numeric:
            numeric.remove(self.chosen_value)
            if (
                len(self.axes) == 2
                and numeric
                and (side := math.isqrt(numeric[0].size)) ** 2 == numeric[0].size > 4
            ):
                place = plus(numeric[0].variable, -int(np.nanmin(numeric[0].objects.labels.values)))
                width = call("sqrt", size(numeric[0].set)) if self.sample.sizes_vary else number(side)
                boards += self._board(
                    numeric, s.Arithmetic("div", place, width), s.Arithmetic("mod", place, width)
                )
        for pair in combinations(numeric, 2):
            boards += self._board(pair, pair[0].variable, pair[1].variable)
        return boards

    def _grids(self, axis: Axis) -> list[Board]:
        """The first two attributes, if any, that lay an axis's objects out in full rows and columns."""
        pairs = combinations(self.attributes(axis, Kind.NUMBER), 2)
        return next(filter(None, (self._board([axis], *pair) for pair in pairs)), [])

    def _board(self, axes: Sequence[Axis], row: s.Expression, column: s.Expression) -> list[Board]:
        scope = self.scope(axes)
        member = self.sample.cases(scope).member
        rows, columns = (self.sample.facts(scope, term).values for term in (row, column))
        if not len(rows) or ((rows % 1 != 0) | (columns % 1 != 0)).any():
            return []
        first = int(rows.min()), int(columns.min())
        extents = np.zeros((2, len(self.stack)), np.int64)
        for extent, values, low in zip(extents, (rows, columns), first, strict=True):
            np.maximum.at(extent, member, (values - low + 1).astype(np.int64))
        full = (extents.prod(0) == np.bincount(member, minlength=len(self.stack))).all()
        if not full or extents.min() < 2 or len(groups([member, rows, columns])[0]) < len(member):
            return []
        return [
            Board(
                frozenset(a.index for a in axes),
                (row, column),
                first,
                tuple((high, wide) for high, wide in extents.T.tolist()),
            )
        ]

    def intervals(self, axis: Axis) -> Iterator[tuple[str, str, bool]]:
        """Attributes that may be a start and an end, or (if the flag is set) a start and a length."""
        for kind in (Kind.NUMBER, Kind.TIME, Kind.DATE):
            for start, end in permutations(self.attributes(axis, kind), 2):
                starts, ends = self.facts(axis, start).values, self.facts(axis, end).values
                if len(np.unique(starts)) > 2 and not self._grids(axis):
                    if (starts < ends).all():
                        yield start.name, end.name, False
                    elif kind is Kind.NUMBER and (ends > 0).all() and ends.max() < starts.max():
                        yield start.name, end.name, True


def _table_of(number: s.Expression) -> str | None:
    return (
        number.subject.name
        if isinstance(number, s.Attribute) and isinstance(number.subject, s.Call)
        else None
    )


def block(coordinate: s.Expression, first: int, length: s.Expression) -> s.Expression:
    return s.Arithmetic("div", plus(coordinate, -first), length)
