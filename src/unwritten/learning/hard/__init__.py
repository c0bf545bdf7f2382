"""The default learner: the rules that the examples are least likely to keep by chance. See docs/method.md."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError
from unwritten.evidence.candidate import Candidate, stated
from unwritten.evidence.sample import draw, is_learnable
from unwritten.findings import Effort, Finding, Findings
from unwritten.grammar.productions.bans import RECURRING
from unwritten.io.history import without_history
from unwritten.learning.hard.hunches import hunches
from unwritten.learning.hard.invalid import reject, unrejected
from unwritten.learning.hard.leanings import preferences
from unwritten.learning.hard.naming import declared
from unwritten.learning.hard.notes import changes, left_out
from unwritten.learning.hard.search import search
from unwritten.learning.hard.selection import Selection
from unwritten.learning.hard.study import Generator, Study, on_this_machine
from unwritten.learning.hard.tidy import tidy
from unwritten.rules.syntax import Call, Force, Model, Rule, Status
from unwritten.rules.walk import descendants


def learn(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    selection = select(examples, given, effort)
    valid, invalid = ([e for e in examples if (e.valid is not False) is wanted] for wanted in (True, False))
    if invalid and not effort.expired:
        reject(selection, unrejected(selection.rules, invalid))
    _heed_history(selection, valid)
    effort.progress("Looking for hunches", 0.9)
    found = [_finding(rule, candidate, selection) for candidate in selection.hard for rule in candidate.rules]
    found = tidy([*found, *hunches(selection, valid)], selection.study.schema)
    if not effort.expired:
        known = {replace(rule, status=Status.ON) for rule in given.rules} if given else set()
        found += [finding for finding in preferences(selection) if finding.rule not in known]
    found.sort(
        key=lambda finding: (finding.rule.status is Status.HUNCH, finding.rule.force is not Force.MUST)
    )
    found += [
        Finding(c.rules[0], selection.evidence_for(c).bits) for c in selection.given if not effort.expired
    ]
    notes = [*changes(selection), *left_out(selection)]
    if allowed := [example.id for example in unrejected(selection.rules, invalid)]:
        notes.append(f"no rule was found that rejects the invalid examples {', '.join(allowed)}")
    findings = declared(found, selection.study.schema, rename=given is None and len(examples.decisions) == 1)
    return replace(findings, notes=tuple(notes), complete=not effort.expired)


def select(examples: Examples, given: Model | None, effort: Effort) -> Selection:
    """The search's own result, which also knows every candidate that fell short."""
    if not (valid := _plain(examples)):
        raise InputError("every example is marked invalid. Rules are learned from the valid ones")
    with _generator(effort.scheduler) as generate:
        return search(valid, _about_first(given.rules if given else (), examples), effort, generate)


def evidence(rules: Sequence[Rule], examples: Examples, effort: Effort) -> dict[Rule, float]:
    """Bits for each hard rule or hunch, given the other rules that are switched on."""
    if not is_learnable(examples.decisions) or not (valid := _plain(examples)):
        return {}
    drawn = draw(valid, np.arange(len(valid)), np.zeros(0, np.int64), effort.seed)
    study = Study([valid[at] for at in drawn], effort.seed)
    wanted = [rule for rule in _about_first(rules, examples) if rule.force is Force.MUST]
    candidates = {rule: stated(rule, study.neighbourhood.table) for rule in wanted}
    selection = Selection(study, [c for rule, c in candidates.items() if rule.status is Status.ON], effort)
    return {rule: selection.evidence_for(c).bits for rule, c in candidates.items() if not effort.expired}


def _plain(examples: Examples) -> list[Example]:
    """The valid examples, each with only its own days and its first decision."""
    if not is_learnable(examples.decisions):
        raise InputError(
            "this method needs one true/false decision over dimensions, as in a folder, list or grid"
        )
    valid = [without_history(example) for example in examples if example.valid is not False]
    if len(examples.decisions) == 1:
        return valid
    first = {e.instance: replace(e.instance, decisions=examples.decisions[:1]) for e in valid}
    return [
        replace(e, instance=first[e.instance], values=e.values[: first[e.instance].width] > 0) for e in valid
    ]


def _about_first(rules: Sequence[Rule], examples: Examples) -> list[Rule]:
    values = {decision.name for decision in examples.decisions[1:]}
    return [r for r in rules if not any(isinstance(n, Call) and n.name in values for n in descendants(r))]


def _generator(scheduler: str | None) -> AbstractContextManager[Generator]:
    if scheduler is None:
        return nullcontext(on_this_machine)
    from unwritten.learning.hard.cluster import connected

    return connected(scheduler)


def _heed_history(selection: Selection, valid: list[Example]) -> None:
    """The search does not see the days before each example, where a rule may yet be broken.

    Unless people are known to slip, that refutes a rule which only just pays. And of one or two examples, it
    makes any rule a mere tendency.
    """
    dated = [example for example in valid if without_history(example) is not example]
    for candidate in selection.hard if dated and not any(c.exceptions for c in selection.hard) else ():
        seen = selection.accepted[candidate]
        is_narrow = selection.gain(candidate, seen) < candidate.price
        if candidate.era or not (is_narrow or len(valid) < RECURRING):
            continue
        if broken := amounts(candidate.rules, dated).sum():
            selection.accepted[candidate] = replace(seen, of_chance=min(broken / max(seen.bits, 1), 0.5))
            selection.soft.add(candidate)


def _finding(rule: Rule, candidate: Candidate, selection: Selection) -> Finding:
    sample, bits = selection.study.sample, selection.accepted[candidate].bits
    if not (era := candidate.era):
        return Finding(rule, bits)
    former = (
        example.id for example, when in zip(sample.examples, sample.when, strict=True) if when < era.since
    )
    return Finding(rule, bits, frozenset(former), era.before)
