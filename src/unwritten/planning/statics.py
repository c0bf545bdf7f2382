"""Many traces give the facts that never change, such as roads, in their first state alone."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from unwritten.planning.traces import State, Trace


def _names(state: State) -> set[str]:
    return {atom[0] for atom in (*state.atoms, *state.values)}


def _only_at_first(trace: Trace) -> set[str]:
    return _names(trace.states[0]).difference(*map(_names, trace.states[1:])) if trace.steps else set()


def apparent_statics(traces: Sequence[Trace], constants: Collection[str]) -> set[str]:
    """The predicates and functions that vanish with a first step which cannot have removed them."""
    vanishing, beyond_reach, changing = set[str](), set[str](), set[str]()
    recurring = {step[0] for trace in traces for step in trace.steps[1:]}
    for trace in (trace for trace in traces if trace.steps):
        gone, first, (action, *objects) = _only_at_first(trace), trace.states[0], trace.steps[0]
        named = {*objects, *constants}
        beyond_reach |= gone & {atom[0] for atom in first.atoms if not named.issuperset(atom[1:])}
        beyond_reach |= gone & {atom[0] for atom in first.values}  # no effect takes a value away
        if action in recurring:
            vanishing |= gone
        for before, after in zip(trace.states, trace.states[1:], strict=False):
            changing |= {atom[0] for atom in before.atoms ^ after.atoms} - gone
    # An action that only ever opens a trace may well use up a flag. One that recurs does without it.
    return (beyond_reach | vanishing) - changing if beyond_reach - changing else set()


def with_statics(trace: Trace, statics: Collection[str]) -> Trace:
    """The trace with those of these names that only its first state has carried into every state."""
    carried, first = _only_at_first(trace).intersection(statics), trace.states[0]
    if not carried:
        return trace
    atoms = frozenset(atom for atom in first.atoms if atom[0] in carried)
    values = {atom: value for atom, value in first.values.items() if atom[0] in carried}
    later = (State(state.atoms | atoms, {**state.values, **values}) for state in trace.states[1:])
    return replace(trace, states=(first, *later))
