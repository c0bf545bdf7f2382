"""`prefer`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from unwritten.api.data import Data, Reading, example_names, require_solutions
from unwritten.api.effort import OutOfTime, Progress, bounded, effort_of
from unwritten.api.learning import _read_all as read_all
from unwritten.api.learning import rules_from
from unwritten.api.rules import Rules, RulesSource, model_of
from unwritten.data.examples import Examples
from unwritten.errors import InputError, did_you_mean
from unwritten.findings import Effort, Findings
from unwritten.io.atoms import are_atoms
from unwritten.learning import preferences
from unwritten.learning.preferences.stages import Stages
from unwritten.learning.preferences.statements import active_preferences, reweighed, unweighted, with_hard
from unwritten.learning.preferences.validation import HeldOut
from unwritten.rules.syntax import Force, Model, Rule, Status

METHODS = ("auto", "weights", "l1", "two-step", "combined", "markov")


class Preferences(Rules):
    """Rules with learned weights. `held_out` says how well they predict, where that could be measured."""

    def __init__(self, rules: Rules, held_out: HeldOut | None) -> None:
        super().__init__(rules._model, None, rules.notes, rules.complete)
        self.held_out = held_out


def prefer(
    data: Data,
    *,
    given: RulesSource | None = None,
    hard: bool = False,
    method: str = "auto",
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Preferences:
    """Find soft rules and their weights, from scores, from choices, or from good solutions alone.

    `given` hard rules are kept, and say what else was allowed. Given preferences get new weights, and those
    that the data do not support are switched off. With `hard`, hard rules are learned too. At the time limit,
    the best rules so far are returned, with `complete` false. Bad input raises `InputError`.
    """
    effort = effort_of(seed, time_limit, jobs, scheduler, progress)
    if method not in METHODS:
        raise InputError(
            f'--method is one of {", ".join(METHODS)}, not "{method}".{did_you_mean(method, METHODS)}'
        )
    if are_atoms(data):
        if method not in ("auto", "markov"):
            raise InputError(f".db files go with --method markov, not {method}")
        method = "markov"
    if hard and method == "markov":
        raise InputError("Markov logic learns no hard rules. Drop --hard, and name any with --given")
    model = None if given is None else model_of(given)
    effort.progress("Reading", 0)
    try:
        with bounded(time_limit):
            return _preferences(read_all(data, reading, model), model, hard, method, effort)
    except OutOfTime:
        return Preferences(Rules(model or Model(()), complete=False), None)


def _preferences(
    examples: Examples, model: Model | None, hard: bool, method: str, effort: Effort
) -> Preferences:
    require_solutions(examples)
    if method == "markov":
        from unwritten.learning import markov

        return _result(Findings(()), markov.learn(examples, model, effort), examples, model, None)
    firm = (
        _hard_rules(examples, model, effort) if hard or _lacks_hard_rules(examples, model) else Findings(())
    )
    if hard and firm.decisions:
        examples = examples.redeclared(firm.decisions)
    # The hard learner's own preferences are only candidates here: all are weighed together.
    hunches = [f.rule for f in firm.found if f.rule.status is Status.HUNCH or f.rule.force is not Force.MUST]
    firm = replace(firm, found=tuple(f for f in firm.found if f.rule.force is Force.MUST))
    learned = preferences.learn(examples, with_hard(model, firm, examples), effort, method, hunches)
    if not hard and firm.found:
        note = (
            "the examples were compared with what their own hard rules allow. To write those too, add --hard"
        )
        firm = Findings((), notes=(note,), complete=firm.complete)
    return _result(firm, learned.findings, examples, model, learned.held_out)


def _lacks_hard_rules(examples: Examples, given: Model | None) -> bool:
    """Good solutions alone say nothing until it is known what else was allowed."""
    return (
        any(decision.dimensions for decision in examples.decisions)
        and all(example.score is None and example.chosen is None for example in examples)
        and not (given and any(rule.force is Force.MUST for rule in given.active))
    )


def _hard_rules(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    early = replace(effort, progress=lambda name, done: effort.progress(name, 0.3 * done))
    with Stages(early).share(0.6) as stage:
        if any(decision.dimensions for decision in examples.decisions):
            from unwritten.learning import hard

            # With a model, the decision keeps its name, which the preferences will use too.
            return hard.learn(examples, given or Model(examples.decisions), stage)
        from unwritten.learning import tables

        return tables.learn(examples, example_names(examples.items), given, stage, "auto", 3)


def _result(
    firm: Findings, soft: Findings, examples: Examples, given: Model | None, held_out: HeldOut | None
) -> Preferences:
    model, weighed, dropped = reweighed(given, soft.found, examples.decisions, keep_rest=not soft.complete)
    now_soft = {unweighted(finding.rule).body: finding.rule.scope for finding in weighed}
    strict = [
        f for f in firm.found if f.rule.status is Status.ON or now_soft.get(f.rule.body) != f.rule.scope
    ]
    findings = Findings(
        (*strict, *weighed),
        (*firm.known, *soft.known),
        soft.decisions or firm.decisions,
        (*firm.notes, *soft.notes, *_switched_off(dropped, given)),
        firm.complete and soft.complete,
    )
    rules = rules_from(findings, examples, model)
    if any(finding.rule.status is Status.ON for finding in firm.found):
        rules.notes += (_kinds(rules),)
    return Preferences(rules, held_out)


def _switched_off(dropped: Sequence[Rule], given: Model | None) -> list[str]:
    if not dropped:
        return []
    total = len(active_preferences(given))
    return [f'the data do not support {len(dropped):,} of the {total:,} given preferences, now marked "off:"']


def _kinds(rules: Rules) -> str:
    hard = [rule for rule in rules if rule.weight is None]
    noisy = sum(bool(rule.broken) for rule in hard)
    return (
        f"never broken: {len(hard) - noisy}; hard, but broken by slips: {noisy}; "
        f"only preferred: {len(rules) - len(hard)}"
    )
