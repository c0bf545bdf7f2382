"""Check traces against a domain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.planning.history import History
from unwritten.planning.signature import Domain, action_word, changed_by
from unwritten.planning.statics import with_statics
from unwritten.planning.traces import Atom, State, Trace, atom_text, misfits
from unwritten.planning.transitions import Surprise, changes, surprises, tolerance
from unwritten.planning.writer import Spelling, number_text
from unwritten.rules import syntax as s
from unwritten.rules.printer import rule_id
from unwritten.rules.walk import descendants

# In the place of a rule's id: a change that no effect accounts for, and an object of the wrong type.
FRAME, TYPE = "frame", "type"


@dataclass(frozen=True)
class Failure:
    """`step` counts from 1. `literal` is in PDDL, with the step's objects."""

    step: int
    action: Atom
    rule: str
    literal: str
    cause: str


def failures(domain: Domain, trace: Trace) -> list[Failure]:
    """In the order of the steps. Each step starts from the recorded state, so one fault is told once."""
    quantified = [
        tuple(node.collection.name.split(" or "))
        for rule in domain.rules
        for node in descendants(rule)
        if isinstance(node, s.Each) and isinstance(node.collection, s.Name)
    ]
    signature = domain.signature
    statics = {*signature.predicates, *signature.functions} - changed_by(domain.rules, signature)
    trace = with_statics(trace, statics)
    history = History(domain.signature, [trace], quantified)
    found = [
        Failure(i + 1, step, TYPE, f"{item} - {wanted}", f"{item} is not of type {wanted}")
        for i, step in enumerate(trace.steps)
        for item, wanted in misfits(step, trace, domain.signature)
    ]
    found += _preconditions([rule for rule in domain.rules if not rule.effect], history)
    found += _effects([rule for rule in domain.rules if rule.effect], history)
    return sorted(found, key=lambda failure: failure.step)


def _preconditions(rules: Sequence[s.Rule], history: History) -> Iterator[Failure]:
    for rule in rules:
        action = history.signature.by_word[action_word(rule)]
        taken = history.taken(action)
        failed = taken.take(history.evaluate(rule.body, taken) != 1)
        fluents = [node for node in dict.fromkeys(descendants(rule.body)) if isinstance(node, s.Attribute)]
        if any(isinstance(node, s.Aggregate) for node in descendants(rule.body)):
            fluents = []
        values = [history.evaluate(node, failed) for node in fluents]
        for row, i in enumerate(failed.state.tolist()):
            step = history.steps[i]
            objects = {p.word: item for p, item in zip(action.parameters, step[1:], strict=True)}
            spelling = Spelling(history.signature, objects)
            literal = spelling.formula(rule.body)
            figures = [_having(spelling.formula(f), v[row]) for f, v in zip(fluents, values, strict=True)]
            cause = f"the precondition {literal} does not hold" + f": {', '.join(figures)}" * bool(figures)
            yield Failure(i + 1, step, rule_id(rule), literal, cause)


def _having(text: str, value: float) -> str:
    return f"{text} has no value" if np.isnan(value) else f"{text} is {number_text(value)}"


def _effects(rules: Sequence[s.Rule], history: History) -> Iterator[Failure]:
    predicted, within = changes(rules, history), tolerance(history)
    for i, step in history.steps.items():
        before, after, change = history.states[i], history.states[i + 1], predicted[i]
        for surprise in surprises(before, change, after, within):
            rule = rule_id(surprise.effect) if surprise.effect else FRAME
            yield Failure(i + 1, step, rule, *_described(surprise, after))
        # A function that the trace never records, such as total-cost, cannot be checked.
        for atom in sorted(before.values.keys() ^ after.values.keys()):
            if atom in before.values or atom not in change.values:
                verb = "loses its" if atom in before.values else "gains a"
                yield Failure(i + 1, step, FRAME, atom_text(atom), f"{atom_text(atom)} {verb} value")
        for atom, (value, effect) in change.values.items():
            if np.isnan(value) and atom in after.values:
                cause = f"the effect on {atom_text(atom)} needs a value that the state lacks"
                yield Failure(i + 1, step, rule_id(effect), atom_text(atom), cause)


def _described(surprise: Surprise, after: State) -> tuple[str, str]:
    """The literal that should hold in the next state, and the cause in words."""
    atom = atom_text(surprise.atom)
    if isinstance(surprise.expected, bool):
        literal = atom if surprise.expected else f"(not {atom})"
        found = "false" if surprise.expected else "true"
    else:
        literal = f"(= {atom} {number_text(surprise.expected)})"
        found = number_text(after.values[surprise.atom])
    if surprise.effect:
        return literal, f"the effect {literal} is missing: {atom} is {found} in the next state"
    return literal, f"{atom} becomes {found}, but no effect changes it"
