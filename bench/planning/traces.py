"""Traces: read, walked at random, spoiled, written and scored."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bench.planning.simulator import Atom, Simulator, State


@dataclass(frozen=True)
class Trace:
    objects: dict[str, str]
    states: list[State]
    steps: list[Atom]

    def write(self, path: Path) -> Path:
        lines = [_state_text(self.states[0])]
        for step, state in zip(self.steps, self.states[1:], strict=True):
            lines += [f"(:action ({' '.join(step)}))", _state_text(state)]
        path.write_text("\n".join(["(:trajectory", *lines, ")\n"]), encoding="utf-8")
        return path


def _state_text(state: State) -> str:
    values = [f"(= ({' '.join(atom)}) {value!r})" for atom, value in state.values.items()]
    return " ".join(["(:state", *(f"({' '.join(atom)})" for atom in sorted(state.atoms)), *values]) + ")"


def read_trace(path: Path, objects: dict[str, str]) -> Trace:
    """A public trace, which has each state and each action on a line of its own."""
    states, steps = [], []
    for line in path.read_text(encoding="utf-8").lower().splitlines():
        found = re.findall(r"\(([^():]+)\)(?: ([-+.e0-9]+))?", line)
        if ":state" in line or ":init" in line:
            atoms = frozenset(tuple(atom.split()) for atom, value in found if not value)
            states.append(State(atoms, {tuple(atom.split()): float(value) for atom, value in found if value}))
        elif found:
            steps.append(tuple(found[0][0].split()))
    return Trace(objects, states, steps)


def walk(domain: Simulator, objects: dict[str, str], start: State, length: int, rng: random.Random) -> Trace:
    """Each step picks an applicable action at random, and then its objects."""
    trace, groundings = Trace(objects, [start], []), domain.groundings(objects)
    for _ in range(length):
        allowed = {step: state for step in groundings if (state := domain.successor(trace.states[-1], step))}
        if not allowed:
            break
        name = rng.choice(sorted({step[0] for step in allowed}))
        trace.steps.append(rng.choice([step for step in allowed if step[0] == name]))
        trace.states.append(allowed[trace.steps[-1]])
    return trace


def spoiled(trace: Trace, domain: Simulator, lost: float, misnamed: float, rng: random.Random) -> Trace:
    """States lose a share of their atoms, and a share of the steps name a wrong object of its type."""
    states = [
        replace(state, atoms=frozenset(atom for atom in sorted(state.atoms) if rng.random() >= lost))
        for state in trace.states
    ]
    steps = []
    for step in trace.steps:
        options = domain.options(step[0], trace.objects)
        places = [i for i, some in enumerate(options) if len(some) > 1]
        if places and rng.random() < misnamed:
            i = rng.choice(places)
            step = (*step[: i + 1], rng.choice([o for o in options[i] if o != step[i + 1]]), *step[i + 2 :])
        steps.append(step)
    return Trace(trace.objects, states, steps)


def with_illegal_steps(trace: Trace, domain: Simulator, share: float, rng: random.Random) -> Trace:
    """The paper's noise: a share of the steps give way to an action that their state does not allow."""
    groundings, steps = domain.groundings(trace.objects), []
    for state, step in zip(trace.states, trace.steps, strict=False):
        is_noise = rng.random() < share
        while is_noise and domain.successor(state, step):
            step = rng.choice(groundings)
        steps.append(step)
    return replace(trace, steps=steps)


@dataclass(frozen=True)
class Score:
    """Counted by action. `wrong` has the steps that both domains allow, with different next states."""

    hits: Counter[str]
    false: Counter[str]
    missed: Counter[str]
    wrong: Counter[str]

    @property
    def f1(self) -> float:
        errors = self.false.total() + self.missed.total() + 2 * self.wrong.total()
        return 2 * self.hits.total() / (2 * self.hits.total() + errors)


def score(learned: Simulator, true: Simulator, traces: Sequence[Trace]) -> Score:
    """Judge each step, and every variant of it with one object changed. A hit has the right next state."""
    result = Score(Counter(), Counter(), Counter(), Counter())
    for trace in traces:
        for state, taken in zip(trace.states, trace.steps, strict=False):
            for step in (taken, *true.variants(taken, trace.objects)):
                wanted, found = true.successor(state, step), learned.successor(state, step)
                if wanted and found:
                    (result.hits if wanted.same(found) else result.wrong)[step[0]] += 1
                elif wanted or found:
                    (result.missed if wanted else result.false)[step[0]] += 1
    return result


def inexact_actions(learned: Simulator, true: Simulator, traces: Sequence[Trace]) -> set[str]:
    """The actions whose effects differ in some step or variant, whatever the preconditions say."""
    return {
        step[0]
        for trace in traces
        for state, taken in zip(trace.states, trace.steps, strict=False)
        for step in (taken, *true.variants(taken, trace.objects))
        if (wanted := true.successor(state, step)) and not wanted.same(learned.successor(state, step, True))
    }
