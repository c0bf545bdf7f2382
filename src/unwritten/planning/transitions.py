"""What effects make of a state, and where the next state of a trace differs from that."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from unwritten.planning.history import History
from unwritten.planning.signature import action_word
from unwritten.planning.traces import Atom, State
from unwritten.rules import syntax as s

# Traces print their numbers in single precision at the least.
RELATIVE_TOLERANCE = 1e-7
_TOLERANCE = 1e-6
# Numbers with this many decimals may have been rounded. With fewer, they are taken to be exact.
_ROUNDED = range(2, 7)


@dataclass
class Change:
    """What one step does to each atom and function, and the effect that does it."""

    truths: dict[Atom, tuple[bool, s.Rule]] = field(default_factory=dict)
    values: dict[Atom, tuple[float, s.Rule]] = field(default_factory=dict)


@dataclass(frozen=True)
class Surprise:
    """A truth or a value that the next state should have had: by an effect, or for want of one."""

    atom: Atom
    expected: bool | float
    effect: s.Rule | None


def changes(effects: Iterable[s.Rule], history: History) -> dict[int, Change]:
    """By step. As in PDDL, adding wins over deleting, and several changes to one value add up."""
    found: dict[int, Change] = defaultdict(Change)
    for rule in sorted(effects, key=lambda effect: not isinstance(effect.body, s.Not)):
        cases = history.widened(history.taken(history.signature.by_word[action_word(rule)]), rule.scope)
        steps = cases.state.tolist()
        match rule.body:
            case (s.Call() as call) | s.Not(s.Call() as call):
                for step, atom in zip(steps, history.atoms(call, cases), strict=True):
                    found[step].truths[atom] = call is rule.body, rule
            case s.Compare((s.Attribute(s.Call() as call) as target, formula)):
                adds_up = isinstance(formula, s.Arithmetic) and formula.left == target
                results = history.evaluate(formula, cases).tolist()
                for step, atom, value in zip(steps, history.atoms(call, cases), results, strict=True):
                    if adds_up and atom in found[step].values:
                        value += found[step].values[atom][0] - history.states[step].values.get(atom, math.nan)
                    found[step].values[atom] = value, rule
    return found


def tolerance(history: History) -> float:
    """By how much a computed value may miss the recorded one, given the decimals that the traces print."""
    values = {value for state in history.states for value in state.values.values()}
    decimals = next((d for d in range(_ROUNDED.stop) if all(round(v, d) == v for v in values)), None)
    # The old value and the new one may each be off by half a unit, and so may the amount.
    return max(1.5 * 10.0**-decimals, _TOLERANCE) if decimals in _ROUNDED and decimals else _TOLERANCE


def surprises(before: State, change: Change, after: State, within: float) -> Iterator[Surprise]:
    """A value that either state lacks is no surprise."""
    for atom in sorted((before.atoms ^ after.atoms) | change.truths.keys()):
        truth, effect = change.truths.get(atom, (atom in before.atoms, None))
        if truth != (atom in after.atoms):
            yield Surprise(atom, truth, effect)
    for atom, found in after.values.items():
        value, effect = change.values.get(atom, (before.values.get(atom, math.nan), None))
        if abs(value - found) > within + RELATIVE_TOLERANCE * abs(found):
            yield Surprise(atom, value, effect)
