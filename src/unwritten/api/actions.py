"""`actions` and `check_traces`."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from unwritten.api.checking import Checked, Violation
from unwritten.api.effort import Progress, effort_of, time_limited
from unwritten.api.rules import Rule
from unwritten.errors import InputError
from unwritten.findings import Finding
from unwritten.io.files import PathLike, read_text, write_atomically
from unwritten.learning.actions import Learned, learn
from unwritten.planning import signature as planning
from unwritten.planning.declarations import parse_signature
from unwritten.planning.formulas import parse_domain
from unwritten.planning.statics import apparent_statics, with_statics
from unwritten.planning.traces import atom_text, parse_traces, read_traces, trace_files
from unwritten.planning.transitions import changes, surprises, tolerance
from unwritten.planning.validation import failures
from unwritten.planning.writer import Spelling, domain_text
from unwritten.rules import syntax as s
from unwritten.rules.english.actions import action_english
from unwritten.rules.english.words import abridged, listing
from unwritten.rules.printer import rule_id, rule_text

Traces = PathLike | Iterable[PathLike]

_HEADER = """Learned by unwritten from {steps:,} steps. Bits are the evidence for a line.
A hunch always held, but the traces do not prove that it is needed."""


@dataclass(frozen=True, kw_only=True)
class ActionRule(Rule):
    """A precondition or an effect. `broken_in` names steps."""

    action: str
    pddl: str
    effect: bool
    kept: bool  # false for a hunch that is only a comment in the domain


@dataclass(frozen=True)
class Domain:
    """A learned planning domain. `str` gives its PDDL."""

    rules: tuple[ActionRule, ...]
    hunches: tuple[ActionRule, ...]
    unseen: tuple[str, ...]  # actions that no trace has. They are never applicable
    notes: tuple[str, ...]
    complete: bool  # false if a time limit left actions unlearned. They are never applicable either
    _text: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the PDDL whole, or not at all."""
        write_atomically(path, self._text)

    def __str__(self) -> str:
        return self._text


@time_limited
def actions(
    signature: PathLike,
    traces: Traces,
    *,
    minimal: bool = False,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> Domain:
    """Learn the preconditions and effects of the actions that a PDDL domain declares.

    With `minimal`, only the preconditions that the traces prove are kept. Bad input raises `InputError`.
    """
    effort = effort_of(seed, time_limit, progress=progress)
    effort.progress("Reading", 0)
    declared = parse_signature(read_text(signature), os.fspath(signature))
    recorded = read_traces(_paths(traces), declared)
    taken = Counter(step[0] for trace in recorded for step in trace.steps)
    if not taken:
        raise InputError("there is no action in the traces, so there is nothing to learn from")
    statics = apparent_statics(recorded, declared.constants)
    learned = learn(declared, [with_statics(trace, statics) for trace in recorded], effort)
    broken = _broken_effects(learned)
    rules: list[ActionRule] = []
    hunches: list[ActionRule] = []
    statements: list[s.Rule] = []
    for action in declared.actions.values():
        if action not in learned.preconditions:
            reason = "not learned" if taken[action.key] else "never seen in the traces"
            statements.append(s.Rule(action.scope, s.Truth(False), comment=f"{reason}, so never applicable"))
            continue
        for finding, is_hunch, kept in _statements(action, learned, minimal):
            steps = broken[finding.rule] if finding.rule.effect else _broken(finding.rule, learned)
            described = _described(finding, steps, kept, learned)
            (hunches if is_hunch else rules).append(described)
            status = s.Status.ON if kept else s.Status.HUNCH
            statements.append(replace(finding.rule, status=status, comment=_comment(described, is_hunch)))
    unseen = tuple(action.name for action in declared.actions.values() if not taken[action.key])
    text = domain_text(planning.Domain(declared, tuple(statements)), _HEADER.format(steps=taken.total()))
    notes = tuple(_notes(learned, unseen, taken, statics))
    return Domain(tuple(rules), tuple(hunches), unseen, notes, learned.complete, text)


def check_traces(domain: Domain | PathLike, traces: Traces) -> list[Checked]:
    """Say, for each trace, which steps break a precondition or do not have the domain's effects."""
    if isinstance(domain, Domain):
        parsed = parse_domain(str(domain))
    else:
        parsed = parse_domain(read_text(domain), os.fspath(domain))
    checked = []
    for file in trace_files(_paths(traces)):
        for trace in parse_traces(read_text(file), parsed.signature, str(file)):
            violations = (
                Violation(
                    failure.rule,
                    {"step": failure.step, "action": atom_text(failure.action), "literal": failure.literal},
                    f"step {failure.step}, {atom_text(failure.action)}: {failure.cause}",
                )
                for failure in failures(parsed, trace)
            )
            checked.append(Checked(trace.name, trace.source, tuple(violations), {}))
    return checked


def _paths(traces: Traces) -> Iterable[PathLike]:
    return [traces] if isinstance(traces, str | os.PathLike) else traces


def _statements(
    action: planning.Symbol, learned: Learned, minimal: bool
) -> Iterator[tuple[Finding, bool, bool]]:
    """Each finding, whether it is a hunch, and whether it is kept."""
    found = learned.preconditions[action]
    yield from ((finding, False, True) for finding in found.proven)
    yield from ((finding, True, not minimal) for finding in found.cautious)
    yield from ((finding, True, False) for finding in found.unproven)
    yield from ((e, False, True) for e in learned.effects if planning.action_word(e.rule) == action.word)


def _broken(precondition: s.Rule, learned: Learned) -> list[int]:
    history = learned.history
    steps = history.taken(history.signature.by_word[planning.action_word(precondition)])
    return list(steps.state[history.evaluate(precondition.body, steps) == 0].tolist())


def _broken_effects(learned: Learned) -> dict[s.Rule | None, list[int]]:
    history, broken = learned.history, defaultdict(list)
    predicted, within = changes([effect.rule for effect in learned.effects], history), tolerance(history)
    for i in learned.unexplained:
        for surprise in surprises(history.states[i], predicted[i], history.states[i + 1], within):
            broken[surprise.effect].append(i)
    return broken


def _described(finding: Finding, broken: list[int], kept: bool, learned: Learned) -> ActionRule:
    rule, signature = finding.rule, learned.history.signature
    action = signature.by_word[planning.action_word(rule)]
    return ActionRule(
        rule_id(rule),
        rule_text(rule),
        action_english(rule, signature.decisions),
        bits=round(max(float(finding.bits), 0), 1),
        broken_in=tuple(map(learned.history.step_name, broken)),
        action=action.name,
        pddl=Spelling(signature, {p.word: p.name for p in action.parameters}).statement(rule),
        effect=rule.effect,
        kept=kept,
    )


def _comment(rule: ActionRule, is_hunch: bool) -> str:
    exceptions = f", broken in {rule.broken:,} of the steps" * bool(rule.broken)
    return f"{'hunch, ' * is_hunch}{rule.bits:,.0f} bits{exceptions}. {rule.english}"


def _notes(
    learned: Learned, unseen: tuple[str, ...], taken: Counter[str], statics: set[str]
) -> Iterator[str]:
    history = learned.history
    if statics:
        yield f"given only in a trace's first state, and taken to hold throughout: {listing(sorted(statics))}"
    if absent := history.signature.predicates.keys() - {a[0] for x in history.states for a in x.atoms}:
        yield f"true in no state, so no action can be seen to need it: {listing(sorted(absent))}"
    if unseen:
        yield f"never seen in the traces, and so never applicable: {listing(unseen)}"
    unlearned = [
        a for a in history.signature.actions.values() if taken[a.key] and a not in learned.preconditions
    ]
    if unlearned:
        cause = "their objects never fit their types" if learned.complete else "the time limit ran out"
        yield f"not learned, because {cause}, and so never applicable: {listing(a.name for a in unlearned)}"
    if learned.noise.spoils_states:
        yield f"some atoms come and go at random ({learned.noise.lost:.1%} are lost). The states were mended"
    if learned.unexplained and learned.complete:
        steps = "; ".join(abridged([history.step_name(i) for i in learned.unexplained]))
        yield (
            f"the effects do not explain {len(learned.unexplained):,} of {taken.total():,} steps ({steps}). "
            "These are noise, or have effects that depend on a condition or touch other objects"
        )
