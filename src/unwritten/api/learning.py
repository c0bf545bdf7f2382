"""`learn`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Unpack

import numpy as np

from unwritten.api.data import Data, Reading, example_names, read, require_solutions
from unwritten.api.effort import OutOfTime, Progress, bounded, effort_of
from unwritten.api.learned import Learned
from unwritten.api.rules import Rules, RulesSource, model_of
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Examples
from unwritten.errors import InputError, did_you_mean
from unwritten.findings import Effort, Finding, Findings
from unwritten.rules.english import english
from unwritten.rules.names import normal
from unwritten.rules.printer import support_of
from unwritten.rules.syntax import Force, Known, Model, Rule, Status

TABLE_METHODS = ("find-s", "k-cnf", "version-space", "sat", "local-search", "incalp")
METHODS = ("auto", "urpils", *TABLE_METHODS)


def learn(
    data: Data,
    *,
    method: str = "auto",
    k: int = 3,
    dnf: bool = False,
    given: RulesSource | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Learned:
    """Find the rules that past solutions keep.

    `given` rules are copied into the result, and only what they leave unexplained is sought. At the time
    limit, the best rules so far are returned, with `complete` false. Bad input raises `InputError`.

    For a table, `k` is the most literals in a clause. With `dnf`, the method `sat` writes one formula of at
    most `k` alternatives instead.
    """
    effort = effort_of(seed, time_limit, jobs, scheduler, progress)
    if method not in METHODS:
        raise InputError(
            f'--method is one of {", ".join(METHODS)}, not "{method}".{did_you_mean(method, METHODS)}'
        )
    if k < 1:
        raise InputError(f"--k is 1 or more, not {k}")
    if dnf and method not in ("auto", "sat"):
        raise InputError(f"--dnf goes with --method sat, not {method}")
    model = None if given is None else model_of(given)
    effort.progress("Reading", 0)
    try:
        with bounded(time_limit):
            examples = _read_all(data, reading, model)
            require_solutions(examples)
            findings = _by_method(examples, method, k, dnf, model, effort)
            return Learned(rules_from(findings, examples, model), findings, examples, effort)
    except OutOfTime:
        return Learned(Rules(model or Model(()), complete=False), Findings(()), None, effort)


def _by_method(
    examples: Examples, method: str, k: int, dnf: bool, model: Model | None, effort: Effort
) -> Findings:
    if method != "urpils" and not any(decision.dimensions for decision in examples.decisions):
        from unwritten.learning import tables

        return tables.learn(
            examples, example_names(examples.items), model, effort, "dnf" if dnf else method, k
        )
    if method in TABLE_METHODS or dnf:
        raise InputError(
            f"{'--dnf' if dnf else f'--method {method}'} learns from a table with a row per example. "
            "Add --layout table if the data are one, or else use --method auto"
        )
    return _findings(method, examples, model, effort)


def _read_all(data: Data, reading: Reading, given: Model | None) -> Examples:
    """A table's columns are all learned from, whether or not the given rules declare them."""
    if given is None or not given.decisions or any(decision.dimensions for decision in given.decisions):
        return read(data, reading, given)
    if reading.get("layout") not in (None, "table") or isinstance(data, Iterator):
        return read(data, reading, given)
    seen = read(data, {**reading, "layout": "table"})
    declared = {normal(decision.name): decision for decision in given.decisions}
    decisions = [declared.pop(decision.name, decision) for decision in seen.decisions]
    examples = read(data, reading, replace(given, decisions=(*decisions, *declared.values())))
    return replace(examples, notes=tuple(dict.fromkeys((*seen.notes, *examples.notes))))


def _findings(method: str, examples: Examples, given: Model | None, effort: Effort) -> Findings:
    if method == "urpils":
        from unwritten.learning import urpils

        return urpils.learn(examples, given, effort)
    from unwritten.learning import hard

    if not examples.items[0].instance.decided:
        return hard.learn(examples, given, effort)
    from unwritten.learning import values

    return values.learn(examples, given, effort)


def rules_from(findings: Findings, examples: Examples, given: Model | None) -> Rules:
    """The given statements as they were written, then the new ones, each under its English."""
    given = replace(
        given or Model(examples.decisions),
        ignored=examples.ignored,
        away=examples.away,
        reading=examples.reading,
    )
    examples = examples.redeclared(findings.decisions) if findings.decisions else examples
    decisions = examples.decisions
    stated = {replace(rule, status=Status.ON) for rule in given.rules}
    new = [finding.rule for finding in findings.found if finding.rule not in given.rules]
    new = [rule for rule in new if rule.status is Status.ON or replace(rule, status=Status.ON) not in stated]
    confirmed = {replace(rule, status=Status.HUNCH) for rule in new}
    kept = [rule for rule in given.rules if rule not in confirmed]
    rules = (*kept, *(replace(rule, comment=rule.comment or english(rule, decisions)) for rule in new))

    good = [example for example in examples if example.valid is not False]
    names = np.array(example_names(good), object)
    judged = [r for r in rules if r.force is not Force.MINIMISE and (r.status is Status.ON or r in new)]
    cases = dict(zip(judged, amounts(judged, good), strict=True))
    found = {finding.rule: finding for finding in findings.found}

    def evidence(rule: Rule) -> tuple[float, tuple[str, ...], int]:
        finding, broken = found.get(rule, Finding(rule, 0)), cases.get(rule, np.zeros(len(good)))
        slips = broken[[example.id not in finding.former for example in good]].sum() * (
            rule.force is Force.MUST
        )
        # A given rule that these examples break as they did before keeps what was found about it then.
        if (before := support_of(rule)) and before.broken_in == tuple(names[broken > 0]) != ():
            return before.bits, before.broken_in, before.exceptions
        return finding.bits or (before.bits if before else 0), tuple(names[broken > 0]), int(slips)

    return Rules(
        replace(
            given, decisions=decisions, rules=rules, known=_merged(*given.known, *findings.known), file=None
        ),
        {rule: evidence(rule) for rule in rules},
        (*examples.notes, *findings.notes),
        findings.complete,
    )


def _merged(*lines: Known) -> tuple[Known, ...]:
    return tuple(
        Known(name, tuple(dict.fromkeys(o for line in lines if line.set == name for o in line.objects)))
        for name in dict.fromkeys(line.set for line in lines)
    )
