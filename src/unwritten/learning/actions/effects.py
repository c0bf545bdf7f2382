"""The atoms that an action adds and deletes.

Each next state is sent as the prediction of the effects and a list of its errors. An effect is worth having
if the errors that it removes cost more than it does. Errors are counted on ground atoms, so an object that
fills two parameters makes one error and not two, and an atom that is both deleted and added stays true.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from unwritten.findings import Finding
from unwritten.ground.arrays import groups
from unwritten.ground.rows import Ints, Mask
from unwritten.learning.actions.candidates import afterwards, table
from unwritten.learning.actions.noise import Noise, by_chance
from unwritten.planning.history import Bindings, History
from unwritten.planning.signature import Symbol
from unwritten.rules import syntax as s

_Effect = tuple[bool, int]  # whether it adds, and which candidate


def adds_and_deletes(
    action: Symbol, atoms: Sequence[s.Call], steps: Bindings, history: History, noise: Noise
) -> Iterator[Finding]:
    before, after = (table(history, atoms, cases) == 1 for cases in (steps, afterwards(steps)))
    changing = np.flatnonzero((before != after).any(1)).tolist()
    error_bits, price = -math.log2(noise.drift), math.log2(2 * max(len(atoms), 1))
    for predicate in history.signature.predicates.values():
        rows = [row for row in changing if atoms[row].name == predicate.word]
        if not rows:
            continue
        calls = [atoms[row] for row in rows]
        prediction = _Prediction(ground_numbers(calls, steps, history), before[rows], after[rows])
        for (adds, i), errors in prediction.best(noise).items():
            body = calls[i] if adds else s.Not(calls[i])
            yield Finding(s.Rule(action.scope, body, effect=True), max(errors * error_bits - price, 0))


def ground_numbers(calls: Sequence[s.Call], steps: Bindings, history: History) -> Ints:
    """(calls, steps): the same number where, in one step, calls of one name have the same objects."""
    places = zip(*(call.arguments for call in calls), strict=True)
    columns = [np.concatenate([history.objects(argument, steps) for argument in place]) for place in places]
    return groups([np.tile(steps.state, len(calls)), *columns])[1].reshape(len(calls), len(steps))


class _Prediction:
    """The effects on one predicate. The arguments are (candidates, steps)."""

    def __init__(self, ground: Ints, before: Mask, after: Mask) -> None:
        self.ground = ground
        self.before, self.after = np.zeros((2, ground.max() + 1), bool)
        self.before[ground], self.after[ground] = before, after

    def errors(self, effects: Sequence[_Effect]) -> int:
        predicted = self.before.copy()
        for adds, i in sorted(effects):
            predicted[self.ground[i]] = adds
        return int((predicted != self.after).sum())

    def best(self, noise: Noise) -> dict[_Effect, int]:
        """The effects, chosen greedily and then pruned, each with the errors that it removes."""
        options = [(adds, i) for adds in (False, True) for i in range(len(self.ground))]
        chosen: list[_Effect] = []
        while True:
            now = self.errors(chosen)
            removed = {option: now - self.errors([*chosen, option]) for option in options}
            useful = [option for option in options if self._is_real(option, removed[option], noise)]
            if not useful:
                break
            chosen.append(max(useful, key=removed.__getitem__))
        for effect in list(chosen):
            if self._removed_by(effect, chosen) <= 0:
                chosen.remove(effect)
        return {effect: self._removed_by(effect, chosen) for effect in sorted(chosen)}

    def _removed_by(self, effect: _Effect, chosen: list[_Effect]) -> int:
        return self.errors([other for other in chosen if other != effect]) - self.errors(chosen)

    def _is_real(self, effect: _Effect, removed: int, noise: Noise) -> bool:
        """An atom that stays true seems to be added whenever the state before has lost it."""
        adds, i = effect
        if removed <= 0:
            return False
        true = int((self.after if adds else self.before)[self.ground[i]].sum())
        steps = self.ground.shape[1]
        is_noise = by_chance(removed, true, noise.lost) or by_chance(removed, steps, noise.invented)
        return removed >= steps or not is_noise
