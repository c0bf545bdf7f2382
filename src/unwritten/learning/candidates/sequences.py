"""Candidates about what follows what: successions, runs, sliding windows and whole weekends."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product

import numpy as np

from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.candidates.bounds import Bounds
from unwritten.learning.candidates.candidate import Candidate, Trait, choice, proposed
from unwritten.learning.candidates.schema import WEEK, Axis, Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, count, each, fold, narrowed, negate, number, plus
from unwritten.rules.expand import run_limit
from unwritten.rules.walk import substitute

# Lengths of sliding windows, with their prices: a week is likelier than any other.
_WINDOWS = {3: 3.0, 4: 3.0, 5: 3.0, 6: 3.5, WEEK: 1.0, 8: 4.0, 10: 4.0, 2 * WEEK: 3.0}
# A succession is tried if chance would give it this often, and the examples have it half as often or less.
_FEWEST_EXPECTED = 1.5
# Of the runs at a limit, this share may go beyond it in a candidate that is tried.
_MOST_BEYOND = 0.15


@dataclass(frozen=True, eq=False)
class _State:
    """Something that is true of a line at some times: working, on nights."""

    condition: s.Expression
    price: float
    on: Mask  # (cases, layers)
    code: s.Constant | None = None


class Lines:
    """Sequences along the axis `time`, one for each object of `owner` (or one in all, without an owner)."""

    def __init__(self, schema: Schema, time: Axis, owner: Axis | None) -> None:
        self.schema, self.time, self.owner = schema, time, owner
        self.owners = [owner] if owner else []
        self.scope = schema.scope([*self.owners, time])
        self.code = next(
            (axis for axis in reversed(schema.others(time, *self.owners)) if axis in schema.codes), None
        )
        unusual = (
            owner is None or owner in schema.codes or time in schema.codes or time is schema.chosen_value
        )
        self.price = 1 + choice(len(schema.times)) + 2 * (unusual and len(schema.axes) > 2)
        self.present = schema.sample.present[schema.sample.cases(self.scope).member]
        # Cases lie line after line, in order, so a step in time is a step in the array.
        self.goes_on: Mask = (
            schema.sample.facts(self.scope, call("position", plus(time.variable, 1))).values > 0
        )

    def _atom(self, code: s.Expression | None = None) -> s.Call:
        return self.schema.atom({self.code: code} if self.code and code else {}, [*self.owners, self.time])

    def _later(self, condition: s.Expression, steps: int) -> s.Expression:
        return substitute(condition, {self.time.variable.name: plus(self.time.variable, steps)})

    @cached_property
    def states(self) -> list[_State]:
        conditions: list[tuple[s.Expression, float, s.Constant | None]] = [(self._atom(), 0, None)]
        if self.code:
            labels, tests = self.schema.labels(self.code), self.schema.tests(self.code)
            conditions += [(self._atom(label), choice(len(labels)), label) for label in labels]
            atom = self._atom(self.code.variable)
            conditions += [
                (s.Aggregate(s.Fold.ANY, None, s.Scope((atom,), t)), 1 + choice(len(tests)), None)
                for t in tests
            ]
        states: dict[bytes, _State] = {}
        for condition, price, code in conditions:
            measure = self.schema.sample.measure(self.scope, condition)
            on = np.zeros(self.present.shape, bool)
            on[measure.rows.case] = (measure.values > 0) & measure.present
            if 0 < on.sum() < self.present.sum():
                states.setdefault(on.tobytes(), _State(condition, price, on, code))
        return list(states.values())

    def _starts(self, steps: int) -> Ints:
        """The cases that have this many more after them in their line."""
        starts = np.arange(len(self.goes_on))
        for step in range(steps):
            starts = starts[self.goes_on[starts + step]]
        return starts

    def _propose(
        self, body: s.Expression, price: float, family: str, *tests: s.Expression
    ) -> Iterator[Candidate]:
        return proposed(self.schema, [s.Rule(narrowed(self.scope, *tests), body)], self.price + price, family)

    def successions(self) -> Iterator[Candidate]:
        for steps in (1, 2, 3):
            starts = self._starts(steps)
            cases = self.present[starts].sum()
            if not cases or not self.states:
                return
            now, then = (
                np.array([state.on[starts + k].ravel() for state in self.states], np.float32)
                for k in (0, steps)
            )
            both = (now @ then.T).astype(float)
            expected = np.outer(now.sum(1), then.sum(1)) / cases
            for i, j in np.argwhere(
                (expected >= _FEWEST_EXPECTED) & (both <= expected / (2 if steps == 1 else 20))
            ):
                first, second = self.states[i], self.states[j]
                if steps < 3 or i == j or not second.code:
                    price = first.price + (min(second.price, 1) if i == j else second.price) + 3 * (steps - 1)
                    body = s.Implies(first.condition, s.Not(self._later(second.condition, steps)))
                    yield from self._propose(body, price, f"never after {steps}")
            if steps < 3:
                yield from self._required(both, now.sum(1), then.sum(1) / cases, steps)
                yield from self._required(both.T, then.sum(1), now.sum(1) / cases, -steps)

    def _required(self, both: Floats, occurs: Floats, share: Floats, steps: int) -> Iterator[Candidate]:
        """A state that is always followed (or preceded) by another, or by one of a few codes."""
        codes = [j for j, state in enumerate(self.states) if state.code]
        for i, first in enumerate(self.states):
            price = 1 + first.price + 3 * (abs(steps) - 1) + (steps < 0)
            for j, second in enumerate(self.states):
                if occurs[i] - both[i, j] <= 0.1 * occurs[i] * (1 - share[j]):
                    yield from self._propose(
                        s.Implies(first.condition, self._later(second.condition, steps)),
                        price + second.price,
                        "after",
                    )
            seen = [j for j in codes if both[i, j]]
            if (
                abs(steps) == 1
                and 2 <= len(seen) <= min(4, len(codes) // 2)
                and both[i, seen].sum() >= occurs[i]
            ):
                listed = self._atom(s.Listed(tuple(filter(None, (self.states[j].code for j in seen)))))
                price += choice(math.comb(len(codes), len(seen))) + 1
                rule = s.Rule(self.scope, s.Implies(first.condition, self._later(listed, steps)))
                traits = Trait.WHOLE if steps > 0 else Trait.NONE
                yield from proposed(self.schema, [rule], self.price + price, "after", traits)

    def tabled_successions(self) -> Iterator[Candidate]:
        """Successions for every code at once: the same code again, or the pairs in a table."""
        for axis in self.schema.others(self.time, *self.owners):
            one, other = (self.schema.spare(f"{axis.variable.name}{k}") for k in (1, 2))
            first, second = (self.schema.atom({axis: v}, [*self.owners, self.time]) for v in (one, other))
            for name, relation in self.schema.stack.relations.items():
                if [key.set for key in relation.keys] != [axis.set] * 2:
                    continue
                row = call(name, one, other)
                listed = s.Scope((*self.scope.binders, row))
                unlisted = s.Scope(
                    (*self.scope.binders, each(one.name, axis.set), each(other.name, axis.set)), s.Not(row)
                )
                for scope, steps, price in ((listed, 1, 1), (listed, -1, 3), (unlisted, 1, 3)):
                    if axis.size <= 12 or scope is listed:
                        rule = s.Rule(scope, s.Implies(first, s.Not(self._later(second, steps))))
                        yield from proposed(self.schema, [rule], self.price + price, "tabled")
                rule = s.Rule(listed, s.Implies(first, self._later(second, 1)))
                yield from proposed(self.schema, [rule], self.price + 3, "tabled")

    def _runs(self, on: Mask) -> tuple[Ints, Ints, Mask]:
        """Each run's first case and its length, and whether both its ends are in sight."""
        on, goes_on = (on & self.present).T.ravel(), np.tile(self.goes_on, len(on.T))
        joined = on & goes_on & np.roll(on, -1)
        starts, ends = np.flatnonzero(on & ~np.roll(joined, 1)), np.flatnonzero(on & ~joined)
        return starts % len(self.goes_on), ends - starts + 1, np.roll(goes_on, 1)[starts] & goes_on[ends]

    def _run_states(self) -> Iterator[_State]:
        for state in self.states:
            yield state
            yield _State(negate(state.condition), state.price + 1 + bool(state.code), ~state.on)
        coded = [state for state in self.states if state.code]
        if len(coded) > 3 and coded == self.states[: len(coded)]:  # every day has a code, so some mean rest
            for one, other in combinations(sorted(coded, key=lambda state: -state.on.sum())[:8], 2):
                either = self._atom(s.Listed(tuple(filter(None, (one.code, other.code)))))
                yield _State(s.Not(either), one.price + other.price + 1, ~(one.on | other.on))

    def run_limits(self) -> Iterator[tuple[s.Rule, float]]:
        limits = self.schema.numbers(self.owners)
        facts = [self.schema.sample.facts(self.scope, limit).values for limit in limits]
        for state in self._run_states():
            first, length, inside = self._runs(state.on)
            for kind, sign, meant in ((s.Fold.LONGEST_RUN, 1, length > 0), (s.Fold.SHORTEST_RUN, -1, inside)):
                if meant.sum() < 3:
                    continue
                lengths = length[meant]
                stated = [
                    (limit, values[first[meant]], choice(len(limits)))
                    for limit, values in zip(limits, facts, strict=True)
                ]
                extremes = np.unique(lengths)[::-sign][:3].tolist()
                fixed = [(number(k), np.full(len(lengths), k), 1.0) for k in extremes]
                tried: set[bytes] = set()
                for limit, values, price in stated + fixed:
                    beyond, at = np.sum(sign * lengths > sign * values), np.sum(lengths == values)
                    useful = np.nanmax(values, initial=0) > 1 and np.nanmax(values) < self.time.size - 1
                    if (
                        useful
                        and at >= 2
                        and beyond <= _MOST_BEYOND * at
                        and values.astype(float).tobytes() not in tried
                    ):
                        tried.add(values.astype(float).tobytes())
                        body = compare(
                            fold(kind, state.condition, self.time.binder), "<=" if sign > 0 else ">=", limit
                        )
                        yield s.Rule(self.schema.scope(self.owners), body), self.price + state.price + price

    def runs(self) -> Iterator[Candidate]:
        for rule, price in self.run_limits():
            yield from proposed(self.schema, [rule], price, "run", Trait.RUN)

    def windows(self) -> Iterator[Candidate]:
        for length, price in _WINDOWS.items():
            if 2 * length > self.time.size + 4:
                continue
            starts = self._starts(length - 1)
            window = {
                self.time.variable.name: s.Range(self.time.variable, plus(self.time.variable, length - 1))
            }
            for state in self.states if len(starts) else ():
                sums = sum(state.on[starts + k].astype(np.int8) for k in range(length))
                seen = np.bincount(np.asarray(sums)[self.present[starts]], minlength=length + 1)
                share = state.on.sum() / self.present.sum()
                chance = reduce(np.convolve, [np.array([1 - share, share])] * length) * seen.sum() / length
                low, high = np.flatnonzero(seen > 0.005 * seen.sum())[[0, -1]]
                if (high < length - 1 and chance[high + 1 :].sum() > 1.5) or (
                    low > 1 and chance[:low].sum() > 1.5
                ):
                    condition = substitute(state.condition, window)
                    assert isinstance(condition, s.Aggregate | s.Call)
                    quantity = (
                        s.Aggregate(s.Fold.COUNT, None, condition.scope)
                        if isinstance(condition, s.Aggregate)
                        else count(condition)
                    )
                    measure = self.schema.sample.measure(self.scope, quantity)
                    bounds = Bounds(self.schema, measure, self.price + 1 + price + state.price, "window")
                    yield from bounds.candidates((), self.schema.numbers(self.owners))

    def whole_spells(self) -> Iterator[Candidate]:
        """Neighbouring days of one kind, such as a weekend, are alike."""
        flags = self.schema.flags(self.time)
        for flag in flags:
            for state in self.states[: 1 + 32 * (not self.states or bool(self.states[0].code))]:
                body = s.Iff(state.condition, self._later(state.condition, 1))
                yield from self._propose(
                    body, 1 + choice(len(flags)) + state.price, "whole", flag, self._later(flag, 1)
                )
            if self.code:
                atom = self._atom(self.code.variable)
                scope = narrowed(
                    self.schema.scope([*self.owners, self.time, self.code]), flag, self._later(flag, 1)
                )
                yield from proposed(
                    self.schema,
                    [s.Rule(scope, s.Iff(atom, self._later(atom, 1)))],
                    self.price + 2 + choice(len(flags)),
                    "whole",
                )


def along(schema: Schema, time: Axis) -> list[Lines]:
    owners = [
        axis
        for axis in schema.others(time)
        if axis is not schema.chosen_value and (axis not in schema.codes or len(schema.axes) == 2)
    ]
    if time is schema.chosen_value:
        return []
    alone = [None] if len(schema.axes) < 3 else []
    return [Lines(schema, time, owner) for owner in [*(owners or list(schema.others(time))[:1]), *alone]]


def role_runs(schema: Schema, time: Axis) -> Iterator[Candidate]:
    """One limit on the runs in each of two roles."""
    limits = [dict(lines.run_limits()) for lines in along(schema, time) if lines.owner and lines.owner.shared]
    for one, other in combinations(limits, 2):
        for (first, price), second in product(one.items(), other):
            runs = run_limit(first.body), run_limit(second.body)
            if (
                runs[0]
                and runs[1]
                and (runs[0].fold, runs[0].limit, type(runs[0].condition))
                == (runs[1].fold, runs[1].limit, type(runs[1].condition))
            ):
                yield from proposed(schema, [first, second], price - 1, "run", Trait.RUN)


def repeats(schema: Schema, time: Axis) -> Iterator[Candidate]:
    """No decision holds twice running, whatever it is about."""
    if len(schema.axes) > 1 and time is not schema.chosen_value:
        atom = schema.atom(named=schema.axes)
        rule = s.Rule(
            schema.scope(schema.axes),
            s.Implies(atom, s.Not(schema.atom({time: plus(time.variable, 1)}, schema.axes))),
        )
        for candidate in proposed(schema, [rule], 3 + choice(len(schema.times)), "never after 1"):
            if candidate.broken.sum() < 0.02 * schema.sample.batch.values.sum():
                yield candidate
