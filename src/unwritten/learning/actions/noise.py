"""Measure the noise in traces, and mend the states that it has touched.

An atom keeps its truth until an action changes it. So one that is missing from a single state, between two
steps that do not name its objects, was lost in the recording. The share of such gaps gives the rate of loss,
and each atom's likeliest course then follows by the Viterbi algorithm.
"""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.special import bdtrc

from unwritten.ground.rows import Floats, Mask
from unwritten.planning.history import History
from unwritten.planning.traces import Atom, Trace
from unwritten.planning.transitions import Change

# An action changes about one in four of the atoms about its objects.
_OPEN_CHANGE_BITS = 2.0
# What has less than this chance of being noise is not noise.
_SIGNIFICANCE = 0.01
_PRIOR_TRIALS = 100  # without noise, added to every count, so that short traces get small rates
_EXPECTED_LOSSES = 10  # a predicate that should have lost so many atoms, and lost none, was spared
_UNDOING = 5  # brief turns for each lasting one: a random walk among the towers of Hanoi has about two


@dataclass(frozen=True)
class Noise:
    """The chances that an atom is unlisted though true, is listed though false, and changes for no cause."""

    lost: float
    invented: float
    drift: float

    @property
    def spoils_states(self) -> bool:
        return self.lost + self.invented > 0


def by_chance(times: int, trials: int, rate: float) -> bool:
    """Whether noise at this rate could well strike so often."""
    return times == 0 or bool(bdtrc(times - 1, trials, rate) >= _SIGNIFICANCE)


@dataclass(frozen=True)
class _Course:
    """One trace as arrays."""

    atoms: list[Atom]
    listed: Mask  # (states, atoms)
    named: Mask  # (steps, atoms): the step names all the atom's objects, so it may be what changes it

    @staticmethod
    def of(trace: Trace, constants: Collection[str], further: Collection[Atom] = ()) -> "_Course":
        atoms = sorted(set(further).union(*(state.atoms for state in trace.states)))
        column = {atom: i for i, atom in enumerate(atoms)}
        listed = np.zeros((len(trace.states), len(atoms)), bool)
        for row, state in zip(listed, trace.states, strict=True):
            row[[column[atom] for atom in state.atoms]] = True
        place = {item: i for i, item in enumerate(trace.types)}
        about = np.zeros((len(place), len(atoms)), np.int8)
        for atom, i in column.items():
            about[[place[item] for item in atom[1:] if item not in constants], i] = 1
        needed = about.sum(0)
        named = [about[[place[item] for item in set(step[1:])]].sum(0) == needed for step in trace.steps]
        return _Course(atoms, listed, np.array(named, bool).reshape(len(trace.steps), len(atoms)))


def measure(history: History) -> Noise:
    """Misnamed steps make atoms turn for one state too, when one undoes another. But they also cause lasting
    turns, and they spare the predicates that no action changes.
    """
    brief, lasting = _turns(history)
    (invented, lost), (arising, ceasing) = (
        (turns[0].sum(1) / (turns[1].sum(1) + _PRIOR_TRIALS)).tolist() for turns in (brief, lasting)
    )
    spared = ((brief[0, 1] == 0) & (brief[1, 1] * lost > _EXPECTED_LOSSES)).any()
    if lost <= ceasing * (_UNDOING if spared else 1):
        lost = 0
    # A true atom that is lost twice, either side of one state, looks invented.
    if invented <= arising * _UNDOING or by_chance(int(brief[0, 0].sum()), int(brief[1, 1].sum()), lost**2):
        invented = 0
    return Noise(lost, invented, float((lasting[0].sum() + 1) / (lasting[1].sum() + 10 * _PRIOR_TRIALS)))


def _turns(history: History) -> tuple[Floats, Floats]:
    """Turns of truth that no step accounts for: for one state, and for longer.

    Each is (those seen and those possible, the truth at first, predicates).
    """
    place = {name: i for i, name in enumerate(history.signature.predicates)}
    brief, lasting = np.zeros((2, 2, 2, len(place)))
    for trace in history.traces:
        course = _Course.of(trace, history.signature.constants)
        quiet, predicate = ~course.named, np.array([place[atom[0]] for atom in course.atoms], np.int64)
        for truth in 0, 1:
            x = course.listed == truth
            between = quiet[:-1] & quiet[1:] & x[:-2] & x[2:]
            steady = quiet[1:-1] & x[:-3] & x[1:-2] & (x[2:-1] == x[3:])
            for counts, possible, kept in (brief, between, x[1:-1]), (lasting, steady, x[2:-1]):
                for row, times in enumerate((possible & ~kept, possible)):
                    counts[row, truth] += np.bincount(predicate, times.sum(0), len(place))
    return brief, lasting


def local_steps(history: History) -> set[int]:
    """The steps that change something, and only what is about their own objects."""
    local = set()
    for i, step in history.steps.items():
        before, after = history.states[i], history.states[i + 1]
        changed = [
            *(before.atoms ^ after.atoms),
            *(a for a, v in after.values.items() if before.values.get(a, v) != v),
        ]
        if changed and {item for atom in changed for item in atom[1:]} <= {
            *step[1:],
            *history.signature.constants,
        }:
            local.add(i)
    return local


def mended(recorded: History, noise: Noise, effects: Mapping[int, Change]) -> History:
    """The likeliest true states. A step that is not in `effects` may do anything to its own objects."""
    if not noise.spoils_states:
        return recorded
    traces = []
    for trace, start in zip(recorded.traces, recorded.starts, strict=True):
        known = {i: effects[start + i].truths for i in range(len(trace.steps)) if start + i in effects}
        course = _Course.of(trace, recorded.signature.constants, {a for some in known.values() for a in some})
        truths = _likeliest(course.listed, _step_costs(course, known, noise), noise)
        states = (
            replace(state, atoms=frozenset(compress(course.atoms, row)))
            for state, row in zip(trace.states, truths.tolist(), strict=True)
        )
        traces.append(replace(trace, states=tuple(states)))
    return History(recorded.signature, traces)


def _bits(chance: float) -> float:
    return -math.log2(chance) if chance else math.inf


def _step_costs(
    course: _Course, known: Mapping[int, Mapping[Atom, tuple[bool, object]]], noise: Noise
) -> Iterator[Floats]:
    """For each step, (truth before, truth after, atoms)."""
    column = {atom: i for i, atom in enumerate(course.atoms)}
    drift = _bits(noise.drift)
    for i, named in enumerate(course.named):
        costs = np.zeros((2, 2, len(named)))
        costs[0, 1] = costs[1, 0] = drift if i in known else np.where(named, _OPEN_CHANGE_BITS, drift)
        for atom, (truth, _) in known.get(i, {}).items():
            costs[:, :, column[atom]] = (drift, 0) if truth else (0, drift)
        yield costs


def _likeliest(listed: Mask, step_costs: Iterator[Floats], noise: Noise) -> Mask:
    """(states, atoms): the cheapest course of each atom."""
    recording = np.array([[0, _bits(noise.invented)], [_bits(noise.lost), 0]])  # (truth, listed)
    best = recording[:, listed[0].astype(int)]
    origins = []
    for row, costs in zip(listed[1:], step_costs, strict=True):
        routes = best[:, None] + costs
        origins.append(routes[1] < routes[0])
        best = routes.min(0) + recording[:, row.astype(int)]
    course = [best[1] < best[0]]
    for origin in reversed(origins):
        course.append(np.where(course[-1], origin[1], origin[0]))
    return np.array(course[::-1])
