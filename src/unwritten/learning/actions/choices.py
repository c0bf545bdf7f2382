"""The code for when an action was taken, and with which objects, given its preconditions.

After Wiegand, Klakow and Vreeken (2024): a prequential code says whether a step keeps the preconditions,
and an index picks its objects among all that do, or all that do not. One part is added, to say in which of
the states that allow the action it was taken. Without it, a precondition without parameters could save
nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.ground.arrays import groups, spread
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.actions.candidates import table
from unwritten.learning.codes import prequential
from unwritten.planning.history import Bindings, History
from unwritten.planning.signature import Parameter, Symbol
from unwritten.rules import syntax as s
from unwritten.rules.walk import names

# The choices that are kept in each state: of those that keep the likely preconditions, and of those that
# break any one of them, or several. The rest are stood for by weights.
_KEEPING, _BREAKING = 32, 4
# States in which the action was taken, and others: enough to count within a few percent.
_MOST_STEPS, _MOST_OTHERS = 400, 100
_MOST_ROWS = 2_000_000  # while one parameter is bound: about 300 MB


@dataclass(frozen=True)
class Tally:
    """The steps of all traces that the effects explain, and those that they do not."""

    right: int
    wrong: int


@dataclass(frozen=True)
class _Sample:
    cases: Bindings
    slot: Ints  # the position of each choice's state among the sampled states
    weight: Floats

    def take(self, rows: Ints | Mask) -> "_Sample":
        return _Sample(self.cases.take(rows), self.slot[rows], self.weight[rows])


class Choices:
    """A weighted sample of the objects that an action could have been given, in a sample of states.

    Counting them all would take the product of the parameters' sets. The sample is drawn one parameter at a
    time, and is dense where it matters: among the choices that break at most one of the `likely` conditions.
    """

    def __init__(
        self,
        action: Symbol,
        steps: Bindings,
        likely: Sequence[s.Expression],
        history: History,
        tally: Tally,
        rng: np.random.Generator,
    ) -> None:
        self._history, self._tally, self._rng = history, tally, rng
        self._members = {
            p.word: [history.members(trace, p.type) for trace in range(len(history.traces))]
            for p in action.parameters
        }
        widest = max((len(some) for sets in self._members.values() for some in sets), default=1)
        room = max(_MOST_ROWS // (widest * _KEEPING) // 2, 10)
        self._steps = steps.take(np.sort(rng.permutation(len(steps))[: min(_MOST_STEPS, room)]))
        self._scale = len(steps) / len(self._steps)
        others = [state for state, step in history.steps.items() if step[0] != action.key]
        some = rng.permutation(np.array(others, np.int64))[: min(_MOST_OTHERS, room)]
        self._other_weight = len(others) / max(len(some), 1) / self._scale
        self._states = np.concatenate([self._steps.state, some])
        sample = self._sample(action, likely)
        self.cases, self._slot, self._weight = sample.cases, sample.slot, sample.weight
        self.taken = np.arange(len(self.cases)) < len(self._steps)
        self._all = np.bincount(self._slot, self._weight)[: len(self._steps)]
        self._last: tuple[Mask | None, float] = None, 0  # most questions are asked beside the same conditions
        sizes = [[len(some) - 1 for some in sets] for sets in self._members.values()]
        near = 1 + np.array(sizes, float).reshape(-1, len(history.traces)).sum(0)
        self._near = near[history.trace[self._steps.state]]  # the choices with one other object

    def bits(self, allowed: Mask) -> float:
        """The length of the code, if these choices keep the preconditions."""
        steps = len(self._steps)
        counts = np.bincount(self._slot, self._weight * allowed, len(self._states))
        valid, inside = allowed[self.taken], np.maximum(counts[:steps], 1)
        # A wrong step is as a rule a right one with one object changed, which is often the shorter index.
        outside = np.clip(self._all - counts[:steps], 1, inside * self._near)
        which = np.log2(np.where(valid, inside, outside)).sum()
        wrong = int(steps - valid.sum())
        whether = prequential([max(self._tally.right - wrong, 0), self._tally.wrong + wrong])
        when = prequential([steps, round(np.count_nonzero(counts[steps:]) * self._other_weight)])
        return float(which + whether + when) * self._scale

    def saved(self, allows: Mask, allowed: Mask) -> float:
        """The bits that one more condition saves."""
        if allowed is not self._last[0]:
            self._last = allowed, self.bits(allowed)
        return self._last[1] - self.bits(allowed & allows) if (allowed & ~allows).any() else 0

    def rivals(self, allowed: Mask) -> Ints:
        """The allowed choices, in the states where one of them was taken."""
        return np.flatnonzero(allowed & np.isin(self._slot, self._slot[self.taken & allowed]))

    def excess(self, trait: Floats, rivals: Ints) -> tuple[float, float]:
        """By how much the steps have more of a trait than picks at random would, and the variance of that."""
        slot = groups([self._slot[rivals]])[1]
        share = self._weight[rivals] / np.bincount(slot, self._weight[rivals])[slot]
        deviation = trait - np.bincount(slot, share * trait)[slot]
        return float(deviation[self.taken[rivals]].sum()), float((share * deviation**2).sum())

    def _sample(self, action: Symbol, likely: Sequence[s.Expression]) -> _Sample:
        """The steps, then the other choices that break no condition, each one alone, and several."""
        steps = len(self._steps)
        parts = [_Sample(self._steps, np.arange(steps), np.ones(steps))]
        for free in None, *range(len(likely)):
            drawn = self._drawn(action, [c for i, c in enumerate(likely) if i != free])
            if free is not None:
                drawn = drawn.take(self._history.evaluate(likely[free], drawn.cases) == 0)
            parts.append(self._thinned(self._others(drawn), _KEEPING if free is None else _BREAKING))
        anything = self._others(self._thinned(self._drawn(action, []), _BREAKING))
        parts.append(anything.take((table(self._history, likely, anything.cases) == 0).sum(0) > 1))
        objects = {word: np.concatenate([p.cases.objects[word] for p in parts]) for word in self._members}
        slot = np.concatenate([part.slot for part in parts])
        return _Sample(Bindings(self._states[slot], objects), slot, np.concatenate([p.weight for p in parts]))

    def _drawn(self, action: Symbol, conditions: Sequence[s.Expression]) -> _Sample:
        """Choices that keep the conditions. Each is tested as soon as its parameters are bound."""
        count = len(self._states)
        drawn = _Sample(Bindings(self._states, {}), np.arange(count), np.ones(count))
        waiting = {condition: names(condition) for condition in conditions}
        unbound = list(action.parameters)
        while True:
            for condition in [c for c, needed in waiting.items() if needed <= drawn.cases.objects.keys()]:
                drawn = drawn.take(self._history.evaluate(condition, drawn.cases) != 0)
                del waiting[condition]
            if not unbound:
                return drawn
            parameter = self._next(unbound, waiting)
            unbound.remove(parameter)
            drawn = self._spread(self._thinned(drawn, _KEEPING if conditions else _BREAKING), parameter.word)

    def _others(self, drawn: _Sample) -> _Sample:
        """Without the choices that were taken."""
        taken = drawn.slot < len(self._steps)
        for word, objects in drawn.cases.objects.items():
            taken[taken] = objects[taken] == self._steps.objects[word][drawn.slot[taken]]
        return drawn.take(~taken)

    def _next(self, unbound: list[Parameter], waiting: dict[s.Expression, set[str]]) -> Parameter:
        """The narrowest parameter of the condition that will leave the fewest choices."""
        size = {word: max(1, *map(len, sets)) for word, sets in self._members.items()}
        free = {parameter.word for parameter in unbound}

        def growth(condition: s.Expression) -> float:
            if isinstance(condition, s.Call):
                return self._history.abundance(condition) / math.prod(
                    size[w] for w in waiting[condition] - free
                )
            return math.prod(size[word] for word in waiting[condition] & free)

        wanted = waiting[min(waiting, key=growth)] if waiting else free
        return min((p for p in unbound if p.word in wanted), key=lambda parameter: size[parameter.word])

    def _spread(self, drawn: _Sample, word: str) -> _Sample:
        """Every pair of a choice so far and an object for this parameter."""
        sizes = np.array([len(some) for some in self._members[word]])
        trace = self._history.trace[drawn.cases.state]
        rows, place = spread((np.cumsum(sizes) - sizes)[trace], sizes[trace])
        objects = np.array([i for some in self._members[word] for i in some], np.int64)[place]
        wider = drawn.take(rows)
        return replace(wider, cases=Bindings(wider.cases.state, {**wider.cases.objects, word: objects}))

    def _thinned(self, drawn: _Sample, most: int) -> _Sample:
        """At most so many choices in each state, picked at random. They take on the weight of the rest."""
        sizes = np.bincount(drawn.slot)
        order = np.argsort(drawn.slot + self._rng.random(len(drawn.slot)))
        rank = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[drawn.slot[order]]
        kept = drawn.take(order[rank < most])
        return replace(kept, weight=kept.weight * np.maximum(sizes[kept.slot] / most, 1))
