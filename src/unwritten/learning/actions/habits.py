"""Tell traces that pursue a goal from random walks.

The code for choices takes each allowed choice to be as likely as any other. Someone with a goal avoids
pointless steps although they are allowed, and that looks like a precondition. A goal shows in leanings that
no precondition could cause, because they concern the past: towards the objects just used, or towards atoms
not yet reached. It also shows in traces that end alike.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import bdtrc, chdtrc

from unwritten.ground.rows import Floats, Mask
from unwritten.learning.actions.candidates import table
from unwritten.learning.actions.choices import Choices
from unwritten.planning.history import Bindings, History
from unwritten.planning.signature import Symbol
from unwritten.planning.traces import Atom
from unwritten.rules import syntax as s

_SIGNIFICANCE = 0.005  # for each of the five tests: one random walk in 40 is taken to have a goal
_RECENT = 2  # steps, so that one misnamed step does not hide a run


@dataclass(frozen=True)
class Leanings:
    """For each trait, by how much an action's steps exceed what chance gives, and the variance of that."""

    excess: Floats
    variance: Floats


def idle(effects: Sequence[s.Rule], cases: Bindings, history: History) -> Mask:
    """The choices that would change nothing: each effect holds already, or deletes what another adds."""
    bodies = [effect.body for effect in effects]
    holds = table(history, bodies, cases) == 1
    for row, deleted in zip(holds, bodies, strict=True):
        for added in bodies:
            match deleted, added:
                case s.Not(s.Call(name, ours)), s.Call(other, theirs) if name == other:
                    pairs = zip(ours, theirs, strict=True)
                    row |= np.all(
                        [history.objects(a, cases) == history.objects(b, cases) for a, b in pairs], 0
                    )
    unchanged: Mask = np.logical_and(holds.all(0), bool(effects))
    return unchanged


def repeating(cases: Bindings) -> Mask:
    """The choices that give one object to two parameters."""
    same = (one == other for one, other in combinations(cases.objects.values(), 2))
    repeats: Mask = np.any([np.zeros(len(cases), bool), *same], 0)
    return repeats


def goes_on(step: int, history: History) -> bool:
    """Whether the step has the objects of one just before it."""
    recent = range(max(step - _RECENT, history.starts[history.trace[step]]), step)
    return any({*history.steps[step][1:]} <= {*history.steps[i][1:]} for i in recent)


def leanings(
    action: Symbol, effects: Sequence[s.Rule], choices: Choices, allowed: Mask, history: History
) -> Leanings:
    rows = choices.rivals(allowed)
    traits = _traits(action, effects, choices.cases.take(rows), history)
    return Leanings(*np.array([choices.excess(trait, rows) for trait in traits]).T)


def _traits(action: Symbol, effects: Sequence[s.Rule], cases: Bindings, history: History) -> Iterator[Floats]:
    """For each choice, how many of its objects were just used, and ever used; and of its adds, ever true."""
    steps = history.atoms(s.Call(action.word, action.variables), cases)
    states, traces = cases.state.tolist(), history.trace[cases.state].tolist()
    first_used, first_true = history.firsts
    yield np.array(
        [
            len({*step[1:]} & {*history.steps.get(i - 1, ())[1:]})
            for i, step in zip(states, steps, strict=True)
        ]
    )
    yield np.array(
        [
            sum(first_used[k].get(item, i) < i for item in step[1:])
            for i, k, step in zip(states, traces, steps, strict=True)
        ]
    )
    reached = np.zeros(len(cases))
    for call in (effect.body for effect in effects if isinstance(effect.body, s.Call)):
        added: list[Atom] = history.atoms(call, cases)
        reached += [
            first_true[k].get(atom, i + 1) <= i for i, k, atom in zip(states, traces, added, strict=True)
        ]
    yield reached


def _end_alike(history: History) -> bool:
    """Whether some action ends more traces than its share of their second halves would lead one to expect."""
    ends = Counter(trace.steps[-1][0] for trace in history.traces if trace.steps)
    late = Counter(step[0] for trace in history.traces for step in trace.steps[len(trace.steps) // 2 :])
    chance = min(bdtrc(times - 1, ends.total(), late[name] / late.total()) for name, times in ends.items())
    return bool(chance * len(late) < _SIGNIFICANCE)


def have_a_goal(found: Sequence[Leanings], history: History) -> bool:
    """Whether all actions lean one way in some trait, or each its own way, by more than chance."""
    if not found:
        return False
    excess, variance = np.array([f.excess for f in found]), np.array([f.variance for f in found])
    # One is added to each variance, so that a single rare event proves nothing.
    together = chdtrc(1, excess.sum(0) ** 2 / (variance.sum(0) + 1))
    apart = chdtrc(max((variance / (variance + 1)).sum(), 1), (excess**2 / (variance + 1)).sum())
    return bool(min(*together, apart) < _SIGNIFICANCE) or _end_alike(history)
