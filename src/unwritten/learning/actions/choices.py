"""The code for when an action was taken, and with which objects, given its preconditions.

After Wiegand, Klakow and Vreeken (2024): a prequential code says whether a step keeps the preconditions,
and an index picks its objects among all that do, or all that do not. One part is added, to say in which of
the states that allow the action it was taken. Without it, a precondition without parameters could save
nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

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
_KEEPING, _BREAKING = 32, 3
# States in which the action was taken, and others: enough to count within a few percent.
_MOST_STEPS, _MOST_OTHERS = 400, 100
_MOST_ROWS = 2_000_000  # while one parameter is bound: about 300 MB
_NONE, _SEVERAL = -1, -2


@dataclass(frozen=True)
class Tally:
    """The steps of all traces that the effects explain, and those that they do not."""

    right: int
    wrong: int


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
        room = max(_MOST_ROWS // (widest * (_KEEPING + _BREAKING * len(likely))) // 2, 10)
        self._steps = steps.take(np.sort(rng.permutation(len(steps))[: min(_MOST_STEPS, room)]))
        self._scale = len(steps) / len(self._steps)
        others = [state for state, step in history.steps.items() if step[0] != action.key]
        some = rng.permutation(np.array(others, np.int64))[: min(_MOST_OTHERS, room)]
        self._other_weight = len(others) / max(len(some), 1) / self._scale
        self._states = np.concatenate([self._steps.state, some])
        self.cases, self._slot, self._weight, self.taken = self._sample(action, likely)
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

    def _sample(self, action: Symbol, likely: Sequence[s.Expression]) -> tuple[Bindings, Ints, Floats, Mask]:
        """The choices, the position of each one's state, their weights, and which of them were taken."""
        steps, slot = self._steps, np.arange(len(self._states))
        cases, weight, taken = Bindings(self._states, {}), np.ones(len(slot)), slot < len(steps)
        broken = np.full(len(slot), _NONE)
        waiting = {i: names(condition) for i, condition in enumerate(likely)}
        unbound = list(action.parameters)
        while unbound:
            word = (parameter := self._next(unbound, waiting, set(cases.objects))).word
            unbound.remove(parameter)
            rows, objects = self._spread(cases, word)
            cases = Bindings(cases.state[rows], {**cases.take(rows).objects, word: objects})
            slot, weight, taken, broken = slot[rows], weight[rows], taken[rows], broken[rows]
            taken[taken] = objects[taken] == steps.objects[word][slot[taken]]
            ready = [i for i, needed in waiting.items() if needed <= cases.objects.keys()]
            for i, holds in zip(ready, table(self._history, [likely[i] for i in ready], cases), strict=True):
                broken = np.where(holds != 0, broken, np.where(broken == _NONE, i, _SEVERAL))
                del waiting[i]
            rows, share = self._thinned(slot, broken, taken)
            cases, slot, taken, broken = cases.take(rows), slot[rows], taken[rows], broken[rows]
            weight = weight[rows] / share
        return cases, slot, weight, taken

    def _next(self, unbound: list[Parameter], waiting: dict[int, set[str]], bound: set[str]) -> Parameter:
        """The parameter that comes nearest to completing conditions; of equals, the narrowest."""

        def promise(parameter: Parameter) -> tuple[float, int]:
            nearness = sum(
                4.0 ** -len(needed - bound) for needed in waiting.values() if parameter.word in needed
            )
            return nearness, -sum(map(len, self._members[parameter.word]))

        return max(unbound, key=promise)

    def _spread(self, cases: Bindings, word: str) -> tuple[Ints, Ints]:
        """Every pair of a case and an object for this parameter."""
        sizes = np.array([len(some) for some in self._members[word]])
        trace = self._history.trace[cases.state]
        rows, place = spread((np.cumsum(sizes) - sizes)[trace], sizes[trace])
        return rows, np.array([i for some in self._members[word] for i in some], np.int64)[place]

    def _thinned(self, slot: Ints, broken: Ints, taken: Mask) -> tuple[Ints, Floats]:
        """The rows that stay, in order, and the chance that each had."""
        shuffled = self._rng.permutation(len(slot))
        key = (slot * (broken.max(initial=0) + 3) + broken + 2) * 2 + taken
        stratum = groups([key])[1]
        order = shuffled[np.argsort(stratum[shuffled], kind="stable")]
        sizes = np.bincount(stratum)
        rank = np.empty(len(slot), np.int64)
        rank[order] = np.arange(len(slot)) - (np.cumsum(sizes) - sizes)[stratum[order]]
        most = np.where(broken == _NONE, _KEEPING, _BREAKING)
        rows = np.flatnonzero(rank < most)
        return rows, np.minimum(most[rows] / sizes[stratum[rows]], 1)
