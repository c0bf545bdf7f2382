"""`learn`."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from unwritten.api.data import Data, Reading, example_names, read, require_solutions
from unwritten.api.effort import Progress, effort_of
from unwritten.api.rules import Rules, RulesSource, model_of
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Examples
from unwritten.errors import InputError, did_you_mean
from unwritten.findings import Effort, Findings
from unwritten.rules.english import english
from unwritten.rules.syntax import Force, Known, Model, Status

METHODS = ("auto", "urpils")


def learn(
    data: Data,
    *,
    method: str = "auto",
    given: RulesSource | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Rules:
    """Find the rules that past solutions keep.

    `given` rules are copied into the result, and only what they leave unexplained is sought. At the time
    limit, the best rules so far are returned, with `complete` false. Bad input raises `InputError`.
    """
    effort = effort_of(seed, time_limit, jobs, scheduler, progress)
    if method not in METHODS:
        raise InputError(
            f'--method is one of {", ".join(METHODS)}, not "{method}".{did_you_mean(method, METHODS)}'
        )
    model = None if given is None else model_of(given)
    effort.progress("Reading", 0)
    examples = read(data, reading, model)
    require_solutions(examples)
    return rules_from(_findings(method, examples, model, effort), examples, model)


def _findings(method: str, examples: Examples, given: Model | None, effort: Effort) -> Findings:
    if method == "urpils":
        from unwritten.learning import urpils

        return urpils.learn(examples, given, effort)
    from unwritten.learning import default

    return default.learn(examples, given, effort)


def rules_from(findings: Findings, examples: Examples, given: Model | None) -> Rules:
    """The given statements as they were written, then the new ones, each under its English."""
    given = given or Model(examples.decisions)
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
    broken_in = {rule: tuple(names[row > 0]) for rule, row in zip(judged, amounts(judged, good), strict=True)}
    bits = {finding.rule: finding.bits for finding in findings.found}
    return Rules(
        replace(
            given, decisions=decisions, rules=rules, known=_merged(*given.known, *findings.known), file=None
        ),
        {rule: (round(bits.get(rule, 0.0), 1), broken_in.get(rule, ())) for rule in rules},
        (*examples.notes, *findings.notes),
        findings.complete,
    )


def _merged(*lines: Known) -> tuple[Known, ...]:
    return tuple(
        Known(name, tuple(dict.fromkeys(o for line in lines if line.set == name for o in line.objects)))
        for name in dict.fromkeys(line.set for line in lines)
    )
