"""The ways to put rows in groups: by an object, by an attribute, by a table's column, or by arithmetic."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.sample import Table
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.features import Feature, holds_weeks, is_keyed, relations
from unwritten.grammar.prices import choice
from unwritten.grammar.schema import WEEK, Axis, Board, Schema, usual_step
from unwritten.ground.arrays import Index, groups
from unwritten.ground.rows import Floats, Ints
from unwritten.ground.stack import Facts
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, number, plus, size
from unwritten.rules.walk import substitute

# Where objects have more numbers than this, those are mostly limits, and seldom sort them into kinds.
_FEW_NUMBERS = 3


@dataclass(frozen=True, eq=False)
class Key:
    """`binder` ranges over the key's *items*, and `test` picks the rows of one."""

    schema: Schema
    binder: s.Each
    axes: frozenset[Axis]  # those that it asks about
    test: s.Expression | None = None  # None where the items are an axis's own objects
    term: s.Expression | None = None  # a row's item, where it has just one
    price: float = 0
    is_geometric: bool = False  # so many of these are tried that only "exactly" and "at most one" count
    twin: Hashable = None

    @property
    def variable(self) -> s.Name:
        return s.Name(self.binder.variable)

    @property
    def axis(self) -> Axis | None:
        return next(iter(self.axes)) if self.test is None else None

    @cached_property
    def _items(self) -> Cases:
        return Cases.of(self.schema.stack, self.binder)

    @property
    def items(self) -> Facts:
        return self._items.own[self.binder.variable]

    @property
    def member(self) -> Ints:
        return self._items.member

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.member, minlength=len(self.schema.stack))

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def step(self) -> float:
        """From one item to the next, or 0 if they are in no order."""
        if self.axis:
            return self.schema.times.get(self.axis, 0)
        is_count = (
            self.items.kind in (Kind.NUMBER, Kind.DATE) and not self.is_geometric and self.price < prices.ODD
        )
        return float(is_count and self.sizes.max() > 2 and usual_step(self.items.values) == 1)

    @cached_property
    def _index(self) -> Index:
        return Index([self.member, self.items.values.round(9)])

    def find(self, member: Ints, values: Floats) -> Ints:
        """The item with each value, or -1."""
        starts, counts = self._index.find([member, values.round(9)])
        return np.where(counts > 0, np.append(self._index.order, -1)[starts], -1)

    def after(self, steps: int) -> Ints:
        """Per item: the one that is so many steps later, or -1."""
        if self.items.kind is not Kind.TEXT:
            return self.find(self.member, self.items.values + steps * self.step)
        later = np.arange(len(self.member)) + steps
        return np.where(later < (self.starts + self.sizes)[self.member], later, -1)

    def of_rows(self, table: Table, rows: Cases) -> list[Ints]:
        """Each row's item, or -1. Where a row may have several, there are as many arrays."""
        if self.axis:
            return [table.objects[self.axis.index]]
        if isinstance(self.test, s.Or):  # either role
            return [table.objects[index] for index in sorted(axis.index for axis in self.axes)]
        if len(self.axes) > 1:
            return [self.find(rows.member, rows.values(self.term))] if self.term else []
        (axis,) = self.axes
        if self.term:
            own = self.find(axis.objects.member, self.schema.cases(axis).values(self.term))
            return [own[table.objects[axis.index]]]
        assert isinstance(self.test, s.Call)
        pairs = Cases.of(self.schema.stack, self.test)
        owner = np.asarray(pairs.own[axis.variable.name].objects)
        order = np.argsort(owner, kind="stable")
        place = np.arange(len(order)) - np.searchsorted(owner[order], owner[order])
        slots = np.full((place.max(initial=0) + 1, len(axis.objects.member)), -1)
        slots[place, owner[order]] = self.find(pairs.member, pairs.values(self.variable))[order]
        return [slot[table.objects[axis.index]] for slot in slots]


def keys(schema: Schema, features: list[Feature]) -> list[tuple[Key, ...]]:
    """Each entry is one choice: most often one key, but a board's block has two."""
    named = [key for axis in schema.axes for key in _named(schema, axis, features)]
    plain = sum(key.price < prices.ODD for key in named)  # odd keys make no plain one dearer
    rivals = {key: choice(plain if key.price < prices.ODD else len(named)) for key in named}
    found: list[tuple[Key, ...]] = [
        (Key(schema, a.binder, frozenset({a}), term=a.variable),) for a in schema.axes
    ]
    found += [(replace(key, price=key.price + min(rivals[key], 2.9)),) for key in named]
    found += [(_either(schema, *roles),) for roles in schema.roles if schema.times]
    known = [_partition(schema, option) for option in found[len(schema.axes) :]]
    computed = [option for axis in schema.times for option in _strides(schema, axis)]
    computed += [option for board in schema.boards for option in _shapes(schema, board)]
    for option in sorted(computed, key=lambda option: sum(key.price for key in option)):
        if (partition := _partition(schema, option)) not in known:  # an attribute says it better
            known.append(partition)
            found.append(option)
    return _apart(schema, found)


def _apart(schema: Schema, options: list[tuple[Key, ...]]) -> list[tuple[Key, ...]]:
    """Give the keys of different terms different variables, where they may meet in one scope."""
    taken: list[str] = []

    def renamed(key: Key) -> Key:
        if key.test is None or key.is_geometric:
            return key
        variable = schema.spare(key.binder.variable, *taken, *"kij")
        taken.append(variable.name)
        test = substitute(s.Not(key.test), {key.binder.variable: variable}).operand
        return replace(key, binder=s.Each(variable.name, key.binder.collection), test=test)

    return [tuple(map(renamed, option)) for option in options]


def _partition(schema: Schema, option: tuple[Key, ...]) -> Hashable:
    """The same for two options that put the same objects together."""
    axes = sorted(option[0].axes, key=lambda axis: axis.index)
    if not all(key.term for key in option):
        return option
    cases = schema.cases(*axes)
    first, group = groups(
        [cases.member, *(np.nan_to_num(cases.values(key.term)) for key in option if key.term)]
    )
    return tuple(axes), first[group].tobytes()


def _named(schema: Schema, axis: Axis, features: list[Feature]) -> Iterator[Key]:
    cases, only = schema.cases(axis), frozenset({axis})
    for feature in features:
        if feature.axes != only or not feature.name or feature.kind is Kind.BOOLEAN:
            continue
        values = np.nan_to_num(cases.values(feature.term))
        first = groups([cases.member, values])[0]
        is_run = feature.kind is not Kind.TEXT and usual_step(values[first]) == 1
        # An attribute that tells all objects apart is of use only if it puts them in an order.
        if len(first) == len(schema.stack) or (
            len(first) == len(values) and (axis in schema.times or not is_run)
        ):
            continue
        is_amount = feature.kind is Kind.NUMBER and not is_run
        is_odd = is_amount and (len(schema.axes) > 2 or len(first) > 0.7 * len(values))
        assert isinstance(feature.term, s.Attribute)
        table = feature.term.subject.name if isinstance(feature.term.subject, s.Call) else axis.set
        group = schema.spare(feature.name[0])
        binder = s.Each(group.name, s.Attribute(s.Name(table), feature.name))
        price = prices.ATTRIBUTE + (prices.ODD if is_odd else is_amount)
        if is_run and not feature.is_place and len(schema.attributes(axis, Kind.NUMBER)) > _FEW_NUMBERS:
            price += prices.ODD
        yield Key(schema, binder, only, compare(feature.term, "=", group), feature.term, price)
    for row, used in relations(schema, [axis]):
        relation = schema.stack.relations[row.name]
        for name in list(relation.values)[:1] if used and not is_keyed(relation) else ():
            group = schema.spare(name[0])
            binder = s.Each(group.name, s.Attribute(s.Name(row.name), name))
            yield Key(schema, binder, only, call(row.name, axis.variable, group), None, prices.ATTRIBUTE)


def _either(schema: Schema, one: Axis, other: Axis) -> Key:
    """An object's rows, whichever of two roles it has in them."""
    who = schema.spare(one.set[0])
    test = s.Or((compare(one.variable, "=", who), compare(other.variable, "=", who)))
    return Key(
        schema, s.Each(who.name, one.binder.collection), frozenset({one, other}), test, price=prices.EITHER
    )


def _by(schema: Schema, axes: tuple[Axis, ...], price: float, *terms: s.Expression) -> tuple[Key, ...]:
    """A group for each value of the terms."""
    found = []
    for term, stem in zip(terms, "k" if len(terms) == 1 else "ij", strict=True):
        group = schema.spare(stem)
        binder = s.Each(group.name, s.Aggregate(s.Fold.SET, term, schema.scope(axes)))
        found.append(
            Key(schema, binder, frozenset(axes), compare(term, "=", group), term, price / len(terms), True)
        )
    return tuple(found)


def _block(coordinate: s.Expression, first: int, length: s.Expression) -> s.Expression:
    return s.Arithmetic("div", plus(coordinate, -first), length)


def _divisors(sizes: tuple[int, ...]) -> list[int]:
    common = math.gcd(*sizes)
    return [k for k in range(2, common + 1) if common % k == 0 and k < max(sizes)]


def _strides(schema: Schema, axis: Axis) -> Iterator[tuple[Key, ...]]:
    """Weeks, groups of k neighbours, and every k-th object."""
    if axis.kind is not Kind.NUMBER or schema.times[axis] != 1:
        return
    lengths, first = _divisors(tuple(axis.objects.sizes.tolist())), int(axis.labels.min())
    if holds_weeks(schema, axis):
        (week,) = _by(schema, (axis,), prices.WEEK + 1, _block(axis.variable, first, number(WEEK)))
        yield (replace(week, is_geometric=False),)
    for length in map(number, lengths):
        for term in (
            _block(axis.variable, first, length),
            s.Arithmetic("mod", plus(axis.variable, -first), length),
        ):
            yield _by(schema, (axis,), prices.STRIDE + choice(len(lengths)), term)


def _shapes(schema: Schema, board: Board) -> Iterator[tuple[Key, ...]]:
    """A board's diagonals and blocks, after ModelSeeker (Beldiceanu and Simonis, 2012)."""
    heights, widths = board.extents
    for sign in ("-", "+"):
        (diagonal,) = _by(schema, board.axes, prices.DIAGONAL, s.Arithmetic(sign, *board.coordinates))
        yield (replace(diagonal, twin=board),)
    for term in board.coordinates:
        if isinstance(term, s.Arithmetic):
            yield _by(schema, board.axes, prices.DIAGONAL, term)
    shapes: list[tuple[s.Expression, s.Expression]] = []
    if heights == widths and all(math.isqrt(side) ** 2 == side for side in heights):
        sides = [name for name, arrays in schema.stack.sets.items() if tuple(arrays.sizes) == heights]
        shapes += [(root := call("sqrt", size(name)), root) for name in sides[-1:]]
    shapes += [(number(h), number(w)) for h in _divisors(heights) for w in _divisors(widths)]
    for shape in shapes:
        terms = map(_block, board.coordinates, board.first, shape)
        yield _by(schema, board.axes, prices.BLOCK + choice(len(shapes)), *terms)
