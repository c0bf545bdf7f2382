"""Two objects that a table relates or a rule names: in the same place, in different ones, or how far apart.

These are mostly wishes, and there are many. A sifted search finds the few that are rules in `companions`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.signals import Applied, Mix, absolute
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, Form, Quantity
from unwritten.grammar.groups import Groups
from unwritten.grammar.keys import Key
from unwritten.grammar.links import links, tabled_numbers
from unwritten.ground.rows import Floats, Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import call, plus
from unwritten.rules.walk import substitute

# Pairs are named among at most so many objects, which make 435 pairs.
_MOST_NAMED = 30


@dataclass(frozen=True, eq=False)
class _Couples:
    """Pairs of groups that differ in one key."""

    key: Key
    names: tuple[s.Expression, s.Expression]
    first: Ints
    second: Ints
    scope: s.Scope
    price: float
    weights: list[tuple[s.Expression, Floats]]  # the table's own numbers, per pair

    def both(self, term: s.Expression) -> list[s.Expression]:
        return [substitute(s.Not(term), {self.key.binder.variable: name}).operand for name in self.names]


def of_groups(groups: Groups) -> Iterator[Form]:
    if groups.vocabulary.sifts or len(groups.axes) < len(groups.keys) or len(groups.schema.axes) < 2:
        return
    if len(groups.keys) > 1:
        for key in groups.keys:
            for couples in _named(groups, key):
                yield from _together(groups, couples)
        for couples in _related(groups):
            yield from _weighted_meetings(groups, couples)
    elif groups.keys and (groups.tally().values == 1).all():
        for couples in (*_related(groups), *_named(groups, groups.keys[0])):
            yield from _distances(groups, couples)


def _named(groups: Groups, key: Key) -> Iterator[_Couples]:
    schema, axis = groups.schema, key.axis
    assert axis
    labels = schema.constants(key.items)
    # In a roster, to have the same codes at some time or other is not to be together.
    is_together = len(schema.axes) == 2 or (
        axis in schema.people and (len(groups.keys) == 1 or not groups.axes - {axis} <= {*schema.codes})
    )
    is_thing = axis.kind is Kind.TEXT or (axis not in schema.valued and not axis.objects.attributes)
    if axis.shared or not (is_together and is_thing) or len(labels) > _MOST_NAMED:
        return
    price = groups.price + prices.NAMED_PAIR + prices.choice(len(labels) * (len(labels) - 1) // 2)
    scope = s.Scope(tuple(binder for binder in groups.scope.binders if binder != key.binder))
    codes, who = groups.stack.constants(labels, axis.kind), groups.values(key.variable)
    for (one, ours), (other, theirs) in combinations(zip(labels, codes, strict=True), 2):
        first = np.flatnonzero(who == ours)
        member, items = groups.member[first], {k: some[first] for k, some in groups.items.items()}
        second = groups.locate(member, items | {key: key.find(member, np.full(len(first), theirs))})
        if (second >= 0).any():
            yield _Couples(key, (one, other), first[second >= 0], second[second >= 0], scope, price, [])


def _related(groups: Groups) -> Iterator[_Couples]:
    for link in links(groups):
        (move, *others), row = link.moves, link.moves[0].binders[0]
        if others or not isinstance(row, s.Call):
            continue
        weights = list(tabled_numbers(groups, link))
        names = move.key.variable, move.target
        yield _Couples(move.key, names, link.first, link.second, link.scope, link.price, weights)


def _together(groups: Groups, couples: _Couples) -> Iterator[Claim]:
    """Never in the same place, or always."""
    (state,) = groups.states(-np.inf)
    one, other = couples.both(state.condition)
    cases, member = np.arange(len(couples.first)), groups.member[couples.first]
    for is_apart in (True, False):
        signal = Mix(
            [(1, state.signal, couples.first), (1 if is_apart else -1, state.signal, couples.second)]
        )
        rule = s.Rule(couples.scope, s.Implies(one, s.Not(other) if is_apart else other))
        nature = Nature(("named", is_apart), stem=(couples.key.axis, couples.scope))
        demand = Demand.of(signal, cases, member, -np.inf, float(is_apart))
        yield Claim(rule, demand, couples.price + (not is_apart), nature)


def _weighted_meetings(groups: Groups, couples: _Couples) -> Iterator[Quantity]:
    (state,) = groups.states(-np.inf)
    total = Mix([(1, state.signal, couples.first), (1, state.signal, couples.second)])
    met = s.And(tuple(couples.both(state.condition)))
    for weight, values in couples.weights:
        signal = Applied(lambda u, at, values=values: (u[0] > 1.5) * values[at], [total])
        yield _aim(groups, couples, s.Arithmetic("*", weight, met), signal, prices.SUM, "aim")


def _distances(groups: Groups, couples: _Couples) -> Iterator[Quantity]:
    """Each object has one place, on a board or a line. On a board, the distance is in steps."""
    schema = groups.schema
    spaces: list[tuple[s.Expression, ...]] = [
        b.coordinates for b in schema.boards if {*b.axes} <= groups.free
    ]
    line = tuple(axis.variable for axis in schema.others(*groups.axes) if axis.kind is Kind.NUMBER)
    for space in spaces or [line] * bool(line):
        gaps = (s.Arithmetic("-", *couples.both(groups.total((), term))) for term in space)
        lengths: list[s.Expression] = [call("abs", gap) for gap in gaps]
        term = reduce(plus, lengths)
        places = [groups.tally((), coordinate) for coordinate in space]
        steps = [absolute(Mix([(1, at, couples.first), (-1, at, couples.second)])) for at in places]
        signal = Mix([(1, step, None) for step in steps])
        yield _aim(groups, couples, term, signal, 0, "distance")
        for weight, values in couples.weights:
            weighted = Applied(lambda u, at, values=values: u[0] * values[at], [signal])
            yield _aim(groups, couples, s.Arithmetic("*", weight, term), weighted, prices.SUM, "aim")


def _aim(
    groups: Groups, couples: _Couples, term: s.Expression, signal: Mix | Applied, price: float, kind: str
) -> Quantity:
    return Quantity(
        groups,
        term,
        signal,
        couples.price + price,
        Nature(kind),
        at=couples.first,
        own_scope=couples.scope,
        has_constants=kind == "distance",
        has_filters=False,
    )
