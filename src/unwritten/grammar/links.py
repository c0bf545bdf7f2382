"""Pairs of groups: one and the next in some order, or two that a table or an attribute relates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np

from unwritten.data.instance import Kind
from unwritten.grammar import prices
from unwritten.grammar.cases import Cases
from unwritten.grammar.features import is_keyed
from unwritten.grammar.groups import Groups
from unwritten.grammar.keys import Key
from unwritten.grammar.prices import choice
from unwritten.grammar.vocabulary import MOST_GROUPS
from unwritten.ground.arrays import join
from unwritten.ground.rows import Floats, Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare, plus
from unwritten.rules.walk import substitute

# Every pair of a key's items is listed only where an example has at most so many.
_FEW_ITEMS, _MOST_RANKED, _MOST_PLACES = 12, 60, 200


@dataclass(frozen=True, eq=False)
class Move:
    """From some items of one key to others."""

    key: Key
    first: Ints
    second: Ints
    target: s.Expression  # the second item
    binders: tuple[s.Each | s.Call, ...]  # in the place of the key's own
    price: float
    condition: s.Expression | None = None
    steps: int = 0  # where it goes along an order
    is_dense: bool = False  # it pairs most items with most others


@dataclass(frozen=True, eq=False)
class Link:
    moves: tuple[Move, ...]
    first: Ints  # groups
    second: Ints
    scope: s.Scope
    price: float

    @property
    def targets(self) -> Mapping[str, s.Expression]:
        return {move.key.binder.variable: move.target for move in self.moves}

    def later(self, expression: s.Expression) -> s.Expression:
        """The same, of the second group."""
        return substitute(s.Not(expression), self.targets).operand


def order_price(groups: Groups, key: Key) -> float:
    """Of looking along this key. A line is most often one person's, through time."""
    schema, owners = groups.schema, [other for other in groups.keys if other is not key]
    is_unusual = len(schema.axes) > 2 and (
        not any(other.axes.isdisjoint(schema.codes) for other in owners)
        or not key.axes.isdisjoint([*schema.codes, *schema.people])
        or not groups.free
    )
    # Where a number is chosen for each step along another order, that is the one to look along.
    is_value = key.axis in schema.valued and bool(schema.times.keys() - {*schema.valued})
    oddities = is_unusual + is_value + 1.5 * groups.is_nobodys
    return 0.5 + choice(len(schema.times)) + prices.ODD / 2 * oddities + (key.axis is None)


def onward(groups: Groups, key: Key, steps: int) -> Move:
    after = key.after(steps)
    first, target = np.flatnonzero(after >= 0), plus(key.variable, steps * key.step)
    price = order_price(groups, key) + prices.NEXT.get(steps, 0)
    return Move(key, first, after[first], target, (key.binder,), price, steps=steps)


def linked(groups: Groups, *moves: Move) -> Link:
    first, items = np.arange(len(groups)), dict(groups.items)
    for move in moves:
        kept, pair = join([items[move.key]], [move.first])
        first, items = first[kept], {key: some[kept] for key, some in items.items()}
        items[move.key] = move.second[pair]
    own = {move.key: move.binders for move in moves}
    binders = [binder for key in groups.keys for binder in own.get(key, (key.binder,))]
    binders.sort(key=lambda binder: isinstance(binder, s.Each))
    scope = s.Scope(tuple(binders), all_of(move.condition for move in moves))
    price = groups.price + sum(move.price for move in moves)
    return Link(moves, first, groups.locate(groups.member[first], items), scope, price)


def links(groups: Groups, ranked: bool = False) -> Iterator[Link]:
    """By one move, or by two on different keys. With `ranked`, attributes pair objects too."""
    moves = {key: list(_moves(groups, key, ranked)) for key in groups.keys}
    chosen: list[tuple[Move, ...]] = [
        (move,) for some in moves.values() for move in some if ranked or not move.is_dense
    ]
    chosen += [
        pair
        for one, other in combinations(moves.values(), 2)
        for pair in product(one, other)
        if sum(move.steps for move in pair) < 2
    ]
    for some in chosen:
        growth = np.prod([len(move.first) / max(len(move.key.member), 1) for move in some])
        is_cheap = groups.price + sum(move.price for move in some) <= groups.vocabulary.most - 2
        if is_cheap and 0 < growth * len(groups) <= MOST_GROUPS:
            yield linked(groups, *some)


def tabled_numbers(groups: Groups, link: Link) -> Iterator[tuple[s.Expression, Floats]]:
    """The numbers that the table which links two groups has for them, such as a lag."""
    (move, *others), row = link.moves, link.moves[0].binders[0]
    if others or not isinstance(row, s.Call) or not isinstance(move.target, s.Name):
        return
    own = groups.own[move.key.binder.variable]
    ends = {move.key.binder.variable: own.take(link.first), move.target.name: own.take(link.second)}
    pairs, table = Cases(groups.stack, groups.member[link.first], ends), groups.stack.relations[row.name]
    for name, column in sorted(table.values.items()) if table.keys and is_keyed(table) else ():
        if column.kind is Kind.NUMBER and not np.isnan(values := pairs.values(s.Attribute(row, name))).any():
            yield s.Attribute(row, name), values


def _moves(groups: Groups, key: Key, ranked: bool) -> Iterator[Move]:
    if key.step:
        yield from (onward(groups, key, steps) for steps in prices.NEXT if 2 * steps <= key.sizes.max())
    if key.axis and key.axis.shared:
        return
    other = groups.schema.spare(f"{key.binder.variable}2", *groups.own)
    tables = [name for name in sorted(groups.stack.relations) if _relates(groups, name, key)]
    for name in tables:
        row, price = call(name, key.variable, other), prices.TABLED + choice(len(tables))
        yield _move(key, other, (row,), None, price)
        if key.sizes.max() <= _FEW_ITEMS:
            both = key.binder, s.Each(other.name, key.binder.collection)
            yield replace(_move(key, other, both, s.Not(row), price + prices.UNLISTED), is_dense=True)
    yield from _beside(groups, key, other)
    if ranked and key.axis and key.sizes.max() <= _MOST_RANKED and len(groups.keys) == 1:
        own = [f for f in groups.vocabulary.features if f.axes == key.axes and f.name]
        ranks = [f.term for f in own if f.kind in (Kind.NUMBER, Kind.DATE, Kind.TIME)]
        kinds = [None, *(f.term for f in own if f.kind is Kind.TEXT)]
        for rank, kind in product(ranks, kinds):
            theirs = [
                substitute(s.Not(term), {key.binder.variable: other}).operand for term in (rank, kind or rank)
            ]
            condition = all_of([kind and compare(kind, "=", theirs[1]), compare(rank, "<", theirs[0])])
            both = key.binder, s.Each(other.name, key.binder.collection)
            price = prices.RANKED + choice(len(ranks) * len(kinds))
            yield replace(_move(key, other, both, condition, price), is_dense=True)


def _beside(groups: Groups, key: Key, other: s.Name) -> Iterator[Move]:
    """From a place to the next in its row, where a row and a number name each place: desks, or berths."""
    if not key.axis or key.step or key.sizes.max() > _MOST_PLACES:
        return
    both = key.binder, s.Each(other.name, key.binder.collection)
    for row, place in groups.schema.rows_of(key.axis):
        theirs = [substitute(s.Not(term), {key.binder.variable: other}).operand for term in (row, place)]
        condition = all_of([compare(theirs[0], "=", row), compare(theirs[1], "=", plus(place, 1))])
        yield _move(key, other, both, condition, prices.BESIDE)


def _relates(groups: Groups, name: str, key: Key) -> bool:
    """The table's first two columns hold the key's items."""
    table = groups.stack.relations[name]
    columns = list(table.columns.values())[:2]
    if key.axis:
        return [dimension.set for dimension in table.keys] == [key.axis.set] * 2 and bool(len(table.member))
    return (
        not table.keys
        and len(columns) == 2
        and all(
            c.kind is key.items.kind is Kind.TEXT and np.isin(c.values, key.items.values).any()
            for c in columns
        )
    )


def _move(
    key: Key,
    other: s.Name,
    binders: tuple[s.Each | s.Call, ...],
    condition: s.Expression | None,
    price: float,
) -> Move:
    pairs = Cases.of(key.schema.stack, *binders)
    first, second = (
        key.find(pairs.member, pairs.own[name].values) for name in (key.binder.variable, other.name)
    )
    kept = (first >= 0) & (second >= 0) & (pairs.holds(condition) if condition else True)
    return Move(key, first[kept], second[kept], other, binders, price, condition)
