"""What one group's state says of a linked group's: never after, always after, apart, together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.cliffs import MOST_BROKEN, shortfall
from unwritten.evidence.signals import Mix, absent, present
from unwritten.grammar import prices
from unwritten.grammar.forms import Claim, narrowed_rule
from unwritten.grammar.groups import Groups, State
from unwritten.grammar.links import Link, links
from unwritten.grammar.productions.windows import following
from unwritten.grammar.tests import Test
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules import syntax as s
from unwritten.rules.build import negate, plus
from unwritten.rules.walk import substitute

# Patterns of three steps are made of the cheapest so many states, and their opposites.
_THREE_STEP_STATES = 10
# A code is followed by one of at most so many others.
_MOST_FOLLOWERS = 4
# Where people slip, a pattern under a test may be broken this often, beside how often it is without the test.
_CLEANER = 0.25


def of_groups(groups: Groups) -> Iterator[Claim]:
    for link in links(groups) if not groups.is_geometric else ():
        if len(link.moves) == 1 and groups.has_one_row_along(link.moves[0].key):
            continue
        states = groups.states(min(groups.vocabulary.most - link.price, prices.ODD + 3))
        if states and len(link.first):
            yield from _Patterns(groups, link, states).claims()


def _opposite(state: State, price: float) -> State:
    return State(negate(state.condition), absent(state.signal), state.price + price, state.test)


def _is_rare(seen: Floats, expected: Floats) -> Floats:
    """The most evidence for never, where so many were seen and so many expected."""
    return np.asarray((seen <= MOST_BROKEN * expected) * shortfall(seen, 1.5 * expected))


class _Patterns:
    def __init__(self, groups: Groups, link: Link, states: list[State]) -> None:
        self.groups, self.link, self.vocabulary, self.count = groups, link, groups.vocabulary, len(states)
        # Where every cell has a code, "always followed by" is as usual as "never".
        required = prices.REQUIRED * (not groups.vocabulary.sifts or not groups.tally().values.all())
        self.states = [*states, *(_opposite(state, required) for state in states)]
        self.on: np.ndarray = np.array([state.signal.values for state in self.states], np.float32)
        own = np.array([state.price for state in self.states])
        self.prices = link.price + own[:, None] + own
        # The same state at both ends is paid for once.
        same = np.arange(len(own)) % self.count
        self.prices -= (same[:, None] == same) * (own[same] - own[same].clip(max=1))
        self.prices[self.count :, self.count :] += 1
        self.prices[self.count :, : self.count] += 0.5  # "always followed by" is commoner than "always after"
        self.steps = sum(move.steps for move in link.moves)
        self._claimed: set[tuple[int, int, Sequence[Test]]] = set()
        self._usual: Floats | float = 0  # without a test: how often two states meet, beside chance

    def claims(self) -> Iterator[Claim]:
        groups, link = self.groups, self.link
        now, then = self.on[:, link.first], self.on[:, link.second]
        yield from self._pairs(now, then, (), np.ones(len(link.first), bool), made := set[tuple[int, int]]())
        if self.vocabulary.sifts:
            for mask in groups.recent:
                yield from self._pairs(now, then, (), mask[link.first], made)
        for test in groups.filters if link.price <= prices.ODD + 1 else ():
            holds = groups.holds(test.condition)
            if test.price <= prices.ODD + 1 and (link.later(test.condition) != test.condition):
                both = (test, replace(test, condition=link.later(test.condition), price=-0.5))
                yield from self._pairs(now, then, both, holds[link.first] & holds[link.second], {*made})
            if test.price <= prices.ODD + 1:
                yield from self._pairs(now, then, (test,), holds[link.first], {*made})
        if self.steps == 1 == len(link.moves):
            yield from self._followers(now[: self.count], then[: self.count])
            yield from self._triples()

    def _pairs(
        self, now: Floats, then: Floats, tests: Sequence[Test], mask: Mask, made: set[tuple[int, int]]
    ) -> Iterator[Claim]:
        """Two states never go together. One may be an opposite, so that the other requires it."""
        if not mask.any():
            return
        now, then = (now, then) if mask.all() else (now[:, mask], then[:, mask])
        seen, expected = now @ then.T, np.outer(now.sum(1), then.sum(1)) / mask.sum()
        price = self.prices + sum(test.price for test in tests) + prices.NARROWED * bool(tests)
        if not tests and mask.all() and self.vocabulary.schema.is_history:
            self._usual = np.minimum(seen / np.maximum(expected, 1), 1)
        bits = _is_rare(seen, expected) * (seen <= (_CLEANER * self._usual * expected if tests else np.inf))
        link, count = self.link, self.count
        cases = np.flatnonzero(mask) if tests else np.arange(len(mask))
        hopeful = self.vocabulary.is_hopeful(bits, price) & (price <= self.vocabulary.most)
        for i, j in np.argwhere(hopeful).tolist():
            if (i, j) not in made and (i, j, tests) not in self._claimed:
                self._claimed.add((i, j, tests))
                made |= {(i, j)} if seen[i, j] <= 0.02 * expected[i, j] else set()
                yield self._never([(i, link.first), (j, link.second)], price[i, j], tests, cases)
        # Both ways at once: the two are alike.
        for i in range(count):
            is_new = (i, -1, tests) not in self._claimed
            if is_new and self.vocabulary.is_hopeful(
                2 * min(bits[i, i + count], bits[i + count, i]), price[i, i]
            ):
                self._claimed.add((i, -1, tests))
                state = self.states[i]
                signal = Mix([(1, state.signal, link.first), (-1, state.signal, link.second)])
                body = s.Iff(state.condition, link.later(state.condition))
                demand = Demand.of(signal, cases, self.groups.member[link.first[cases]], 0, 0)
                yield self._claim(body, demand, price[i, i], "alike", tests, link.first, 1)

    def _claim(
        self,
        body: s.Expression,
        demand: Demand,
        price: float,
        kind: str,
        tests: Sequence[Test],
        at: Ints,
        reach: int,
    ) -> Claim:
        """`reach` is how many links ahead a group must exist."""
        conditions = [test.condition for test in tests]
        for move in self.link.moves:
            if move.steps and not move.key.axis and reach:  # past the end, an attribute's group is just empty
                last = plus(move.key.variable, reach * move.steps * move.key.step)
                conditions.append(s.Member(last, move.key.binder.collection))
        rule = narrowed_rule(s.Rule(self.link.scope, body), conditions)
        return Claim(
            rule,
            demand,
            float(price),
            Nature((kind, self.steps), is_whole=kind == "alike", ties=kind != "never"),
            self.groups,
            at,
        )

    def _never(self, ends: list[tuple[int, Ints]], price: float, tests: Sequence[Test], cases: Ints) -> Claim:
        """The states, each one link further on, do not all hold."""
        signal = Mix([(1, self.states[state].signal, at) for state, at in ends])
        demand = Demand.of(signal, cases, self.groups.member[ends[0][1][cases]], -np.inf, len(ends) - 1)
        conditions = [self.states[state].condition for state, _ in ends]
        conditions[1] = self.link.later(conditions[1])
        if len(ends) == 3:
            key = self.link.moves[0].key
            conditions[2] = substitute(
                s.Not(conditions[2]), {key.binder.variable: plus(key.variable, 2 * key.step)}
            ).operand
            body: s.Expression = s.Not(s.And(tuple(conditions)))
        elif ends[0][0] >= self.count > ends[1][0]:
            body = s.Implies(conditions[1], negate(conditions[0]))
        else:
            body = s.Implies(conditions[0], negate(conditions[1]))
        is_ban = all(state < self.count for state, _ in ends)
        reach = (len(ends) - 1) * (not is_ban)
        return self._claim(body, demand, price, "never" if is_ban else "always", tests, ends[0][1], reach)

    def _triples(self) -> Iterator[Claim]:
        groups, link = self.groups, self.link
        third = following(groups, link.moves[0].key)[link.second]
        ends = [at[third >= 0] for at in (link.first, link.second, third)]
        few = min(self.count, _THREE_STEP_STATES)
        chosen = [*range(few), *range(self.count, self.count + few)]
        own = np.array([self.states[k].price + 1 for k in chosen])
        first, middle, last = (self.on[chosen][:, at] for at in ends)
        for j, between in enumerate(
            middle if link.price + prices.THIRD_STEP <= self.vocabulary.most - 5 else ()
        ):
            before, after = first[:, between > 0], last[:, between > 0]
            seen, expected = before @ after.T, np.outer(before.sum(1), after.sum(1)) / max(between.sum(), 1)
            price = link.price + prices.THIRD_STEP + own[j] + own[:, None] + own - 3
            price -= np.diag(own - own.clip(max=2))
            for i, k in np.argwhere(
                self.vocabulary.is_hopeful(_is_rare(2 * seen, expected), price + 3)
            ).tolist():
                states = [(chosen[n], at) for n, at in zip((i, j, k), ends, strict=True)]
                yield self._never(states, price[i, k], (), np.arange(len(ends[0])))

    def _followers(self, now: Floats, then: Floats) -> Iterator[Claim]:
        """A code is always followed by one of a few."""
        groups, link = self.groups, self.link
        coded = [k for k, state in enumerate(self.states[: self.count]) if state.test and state.test.label]
        named = [test for test in groups.tests if test.label]
        if not self.vocabulary.sifts or len({test.axes for test in named}) != 1:
            return
        both = now @ then[coded].T
        for i in coded:
            tests = [self.states[coded[j]].test for j in np.flatnonzero(both[i])]
            if 2 <= len(tests) <= min(_MOST_FOLLOWERS, len(named) // 2) and both[i].sum() >= now[i].sum():
                labels = s.Listed(tuple(test.label for test in tests if test and test.label))
                either = Test(s.Member(next(iter(named[0].axes)).variable, labels), named[0].axes, 0)
                terms = [
                    (1.0, self.states[i].signal, link.first),
                    (-1, present(groups.tally([either])), link.second),
                ]
                demand = Demand.of(
                    Mix(terms), np.arange(len(link.first)), groups.member[link.first], -np.inf, 0
                )
                body = s.Implies(self.states[i].condition, link.later(groups.any([either])))
                price = (
                    link.price + self.states[i].price + 2 + prices.choice(math.comb(len(named), len(tests)))
                )
                claim = self._claim(body, demand, price, "always", (), link.first, 1)
                yield replace(claim, nature=replace(claim.nature, is_whole=True))
