"""How long a state lasts: at most five days running, at least two days off."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import MOST_BROKEN, Edges, shortfall
from unwritten.evidence.signals import Mix, Signal, absent
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, narrowed_rule
from unwritten.grammar.groups import Groups
from unwritten.grammar.keys import Key
from unwritten.grammar.links import order_price
from unwritten.grammar.productions.windows import following, spans
from unwritten.grammar.tests import Test
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, fold, negate, number

# The limits that are tried where there are no examples to read them off.
_USUAL = (2, 3, 4, 5, 6)


def of_groups(groups: Groups) -> Iterator[Claim]:
    for key in groups.keys:
        price = groups.price + order_price(groups, key) + prices.RUN
        if not (key.axis and key.step == 1) or groups.is_geometric or price > groups.vocabulary.most - 5:
            continue
        if groups.has_one_row_along(key):
            continue
        lines = Lines(groups, key)
        for state in groups.states(groups.vocabulary.most - 3 - price):
            if not (state.test and state.test.axes == key.axes):
                yield from lines.limits(state.condition, state.signal, price + state.price, 1)
                extra = 1 + bool(state.test and state.test.label)
                yield from lines.limits(
                    negate(state.condition), absent(state.signal), price + state.price + extra, 0
                )


@dataclass(frozen=True)
class _Limit:
    term: s.Expression
    values: Floats  # per group
    price: float


class Lines:
    """The groups along one key, a line for each combination of the others."""

    def __init__(self, groups: Groups, key: Key) -> None:
        self.groups, self.key, self.after = groups, key, following(groups, key)
        self.before = np.full(len(groups), -1)
        self.before[self.after[self.after >= 0]] = np.flatnonzero(self.after >= 0)
        # Line after line, so that a step in time is a step in the array.
        self.order = np.lexsort(
            [groups.items[k] for k in (key, *(k for k in groups.keys if k is not key))] + [groups.member]
        )
        limits = [limit for limit in groups.limits if key.axes.isdisjoint(limit.axes)]
        self.facts = [_Limit(f.term, groups.values(f.term), prices.choice(len(limits))) for f in limits]
        filters = [
            test for test in groups.filters if key.axes.isdisjoint(test.axes) and test.price <= prices.ODD
        ]
        self.narrowings: list[tuple[Test | None, Mask]] = [(None, np.ones(len(groups), bool))]
        self.narrowings += [(None, mask) for mask in groups.recent]
        self.narrowings += [(test, groups.holds(test.condition)) for test in filters]

    def runs(self, state: Signal) -> tuple[Ints, Ints, Mask]:
        """Each run's first group and its length, and whether both its ends are in sight."""
        on = state.values[self.order] > 0
        joined = on & (self.after[self.order] >= 0) & np.roll(on, -1)
        starts, ends = np.flatnonzero(on & ~np.roll(joined, 1)), np.flatnonzero(on & ~joined)
        first, lengths = self.order[starts], ends - starts + 1
        return first, lengths, (self.before[first] >= 0) & (self.after[self.order[ends]] >= 0)

    def limits(self, condition: s.Expression, state: Signal, price: float, polarity: int) -> Iterator[Claim]:
        (first, lengths, is_inside), is_history = self.runs(state), self.groups.schema.is_history
        for side, meant in ((1, lengths > 0), (-1, is_inside)):
            made: set[tuple[s.Expression, Test | None]] = set()
            kept: set[s.Expression] = set()
            for test, mask in self.narrowings:
                some = meant & mask[first]
                for limit, most, broken in self._read(
                    side, first[some], lengths[some], price + (test.price if test else 0)
                ):
                    if (limit.term, test) not in made and limit.term not in kept:
                        made.add((limit.term, test))
                        # In a history it is for the screen to find a filter that explains the exceptions.
                        kept |= {limit.term} if mask.all() and (not broken or is_history) else set()
                        yield self._claim(condition, state, side, limit, test, price, most, polarity)

    def _read(
        self, side: int, first: Ints, lengths: Ints, price: float
    ) -> Iterator[tuple[_Limit, float, bool]]:
        """The limits that these runs suggest, each with its pile-up's worth and whether it is broken."""
        vocabulary, longest = self.groups.vocabulary, self.key.sizes.max()

        def fixed(length: float) -> _Limit:
            return _Limit(number(length), np.full(len(self.groups), length, float), prices.INEXACT)

        if not vocabulary.sifts:
            limits = [*self.facts, *(fixed(k) for k in _USUAL[: 5 if side > 0 else 2] if k < longest - 1)]
            yield from (
                (limit, math.inf, False) for limit in limits if price + limit.price <= vocabulary.most
            )
            return
        if len(lengths) < 3:
            return
        stated = set()
        for fact in self.facts:
            own = fact.values[first]
            beyond, at = np.sum(side * lengths > side * own), np.sum(lengths == own)
            is_useful = 1 < np.nanmax(own, initial=0) < longest - 1 and beyond <= MOST_BROKEN * at
            if is_useful and vocabulary.is_hopeful(shortfall(beyond, 1.5 * at), price + fact.price):
                stated |= {own[0]} if (own == own[0]).all() else set()
                yield fact, math.inf, bool(beyond)
        levels, counts = np.unique(side * lengths, return_counts=True)
        edges = Edges.of(levels.astype(float), counts[None].astype(float), 1)
        # Leagues alternate home and away as far as they can, so long runs are rare, yet all limit them. They
        # are therefore set against a tossed coin, and not against the shorter runs.
        if side > 0 and any(axis.shared for axis in self.groups.axes):
            edges = replace(edges, expected=np.maximum(edges.expected, edges.at))
        for at in {len(levels) - 1, int((edges.bits[0] * (side * levels > 1)).argmax())}:
            length = side * levels[at]
            if (
                1 < length < longest - 1
                and length not in stated
                and vocabulary.is_hopeful(edges.bits[0, at], price + 1)
            ):
                yield fixed(length), float(edges.expected[0, at]), bool(edges.beyond[0, at])

    def _claim(
        self,
        condition: s.Expression,
        state: Signal,
        side: int,
        limit: _Limit,
        test: Test | None,
        price: float,
        most: float,
        polarity: int,
    ) -> Claim:
        groups = self.groups
        lengths = np.nan_to_num(limit.values * (groups.holds(test.condition) if test else 1)).astype(np.int64)
        high: Floats | float
        if side > 0:  # no window of one more is full
            at, matrix = spans(self.after, lengths + (lengths > 0))
            signal, high = Mix([(1, state, matrix)]), lengths[at].astype(float)
        else:  # never off, on, and off again too soon
            start = here = np.flatnonzero((self.before >= 0) & (lengths > 1))
            starts, laters = [start[:0]], [start[:0]]
            for step in range(1, int(lengths.max())):
                goes_on = (lengths[start] > step) & (self.after[here] >= 0)
                start, here = start[goes_on], self.after[here[goes_on]]
                starts.append(start)
                laters.append(here)
            at = np.concatenate(starts)
            signal, high = (
                Mix([(-1, state, self.before[at]), (1, state, at), (-1, state, np.concatenate(laters))]),
                0,
            )
        run = fold(s.Fold.LONGEST_RUN if side > 0 else s.Fold.SHORTEST_RUN, condition, self.key.binder)
        owners = tuple(binder for binder in groups.scope.binders if binder != self.key.binder)
        rule = s.Rule(s.Scope(owners), compare(run, "<=" if side > 0 else ">=", limit.term))
        roles = [axis.set for axis in groups.axes if axis.shared]
        twin = (
            (*roles, self.key, side, polarity, limit.term)
            if len(roles) == 1 == len(owners) and not test
            else None
        )
        return Claim(
            narrowed_rule(rule, [test.condition] if test else []),
            Demand.of(signal, np.arange(len(at)), groups.member[at], -np.inf, high),
            price + limit.price + (test.price if test else 0),
            Nature(
                "run",
                twin=twin,
                is_run=True,
                ties=side < 0 < polarity,
                is_fitted=isinstance(limit.term, s.Number),
            ),
            groups,
            at,
            most,
        )
