"""The default learner: the rules that the examples are least likely to keep by chance. See docs/method.md."""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Kind
from unwritten.errors import InputError
from unwritten.evidence.candidate import Candidate, stated
from unwritten.evidence.sample import draw, is_learnable
from unwritten.evidence.weighing import Evidence
from unwritten.findings import Effort, Finding, Findings
from unwritten.io.history import without_history
from unwritten.learning.hard.habits import habits
from unwritten.learning.hard.hunches import hunches
from unwritten.learning.hard.invalid import reject, unrejected
from unwritten.learning.hard.naming import declared
from unwritten.learning.hard.search import search
from unwritten.learning.hard.selection import MARGIN, Selection
from unwritten.learning.hard.spells import spells
from unwritten.learning.hard.study import Generator, Study, on_this_machine
from unwritten.learning.hard.tidy import tidy
from unwritten.rules.english import english
from unwritten.rules.expand import run_limit
from unwritten.rules.syntax import Call, Fold, Force, Model, Rule, Status, Text
from unwritten.rules.walk import descendants

# A tendency is offered as a preference if it pays for itself so many times, and at most so many are.
_AMPLE, _MOST_TENDENCIES = 4, 3
# The weight of a preference that is all but a rule.
_FIRM = 10


def learn(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    selection = select(examples, given, effort)
    schema, statements = selection.study.schema, given.rules if given else ()

    def rules() -> list[Rule]:
        return [rule for candidate in (*selection.given, *selection.hard) for rule in candidate.rules]

    invalid = [example for example in examples if example.valid is False]
    if invalid and not effort.expired:
        reject(selection, unrejected(rules(), invalid))
    valid = [example for example in examples if example.valid is not False]
    _drop_refuted(selection, valid)
    effort.progress("Looking for hunches", 0.9)
    found = [
        Finding(rule, selection.accepted[c].bits, _former(c, selection), c.era.before if c.era else None)
        for c in selection.hard
        for rule in c.rules
    ]
    doubtful = {
        rule: e.bits for c, e in hunches(selection).items() for rule in c.rules if rule not in rules()
    }
    # The search may have seen only some examples. One that keeps all the rules can refute a hunch.
    broken = amounts([*rules(), *doubtful], valid) > 0
    is_refuted = np.asarray((broken[len(rules()) :] & ~broken[: len(rules())].any(0)).any(1))
    doubtful = {
        rule: doubtful[rule] for rule, refuted in zip(doubtful, is_refuted, strict=True) if not refuted
    }
    found = tidy(
        [*found, *(Finding(replace(r, status=Status.HUNCH), bits) for r, bits in doubtful.items())], schema
    )
    refused = {replace(rule, status=Status.ON) for rule in statements}
    preferences = [] if effort.expired else [f for f in _preferences(selection) if f.rule not in refused]
    found = sorted(
        [*found, *preferences], key=lambda f: (f.rule.status is Status.HUNCH, f.rule.force is not Force.MUST)
    )
    found += [
        Finding(c.rules[0], selection.evidence_for(c).bits) for c in selection.given if not effort.expired
    ]
    notes = [*_changes(selection), *_left_out(selection, rules(), examples)]
    if allowed := [example.id for example in unrejected(rules(), invalid)]:
        notes.append(f"no rule was found that rejects the invalid examples {', '.join(allowed)}")
    findings = declared(found, schema, rename=given is None and len(examples.decisions) == 1)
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


def _preferences(selection: Selection) -> list[Finding]:
    """Fair shares and habits; then what else a roster's maker leans towards, weighted by how firmly."""
    if not selection.study.schema.is_history:
        return []

    schema = selection.study.schema
    codes = {label.value for axis in schema.codes for label in schema.constants(axis.objects.labels)}

    def is_offered(candidate: Candidate) -> bool:
        if candidate.nature.kind == ("ban", True):  # one about a code is among the habits
            return not any(isinstance(n, Text) and n.value in codes for n in descendants(candidate.rules[0]))
        return not candidate.era and selection.accepted[candidate].bits >= _AMPLE * (candidate.price + MARGIN)

    leanings = sorted(
        filter(is_offered, (c for c in selection.accepted if c in selection.soft)),
        key=lambda c: -selection.accepted[c].bits,
    )
    limited = {
        run.condition
        for c in selection.hard
        for rule in c.rules
        if (run := run_limit(rule.body)) and run.fold is Fold.LONGEST_RUN
    }
    vocabulary, slips = selection.study.vocabulary, [c.exceptions for c in selection.hard if c.exceptions]
    named = {node for c in selection.hard for rule in c.rules for node in descendants(rule)}
    usual = [*habits(vocabulary, named), *(spells(vocabulary, max(slips)) if len(slips) > 1 else ())]
    usual += [Finding(replace(c.wish, force=Force.PREFER, weight=_FIRM), 0) for c in selection.hard if c.wish]
    return [f for f in usual if not ((run := run_limit(f.rule.body)) and run.condition in limited)] + [
        Finding(replace(rule, force=Force.PREFER, weight=max(1, round(-math.log2(e.of_chance)))), e.bits)
        for c in leanings[:_MOST_TENDENCIES]
        for rule in c.rules
        if (e := selection.accepted[c]).of_chance
    ]


def _drop_refuted(selection: Selection, valid: list[Example]) -> None:
    """The search does not see the days before each example. A rule that only just pays must hold there."""
    narrow = [
        c
        for c in selection.hard
        if not (c.exceptions or c.era) and selection.gain(c, selection.accepted[c]) < c.price
    ]
    dated = [example for example in valid if without_history(example) is not example]
    for candidate in narrow if dated and not any(c.exceptions for c in selection.hard) else ():
        if amounts(candidate.rules, dated).any():
            selection.drop(candidate, Evidence(0))


def _former(candidate: Candidate, selection: Selection) -> frozenset[str]:
    sample, since = selection.study.sample, candidate.era.since if candidate.era else -math.inf
    return frozenset(
        example.id for example, when in zip(sample.examples, sample.when, strict=True) if when < since
    )


def _changes(selection: Selection) -> list[str]:
    sample, notes = selection.study.sample, []
    for candidate in (c for c in selection.hard if c.era):
        assert candidate.era
        since, before = candidate.era.since, candidate.era.before
        last = int(np.where(sample.when < since, sample.when, -np.inf).argmax())
        when = f"Until {sample.examples[last].id}"
        if sample.dates:
            when = f"Before {sample.stack.decode(since, Kind.DATE)} (until {sample.examples[last].id})"
        now, then = (rule and english(rule, (sample.decision,)) for rule in (candidate.rules[0], before))
        notes.append(
            f'a rule changed: "{now}" {when} ' + (f'it was: "{then}"' if then else "it did not hold.")
        )
    return notes


def _left_out(selection: Selection, rules: list[Rule], examples: Examples) -> list[str]:
    """Would each example have passed the rules that the others give?

    It would not if it breaks a rule, or if it alone keeps a candidate from being one.
    """
    sample = selection.study.sample
    if len(sample) < 3 or not selection.hard:
        return []
    fails = np.any([c.exceptions_in(len(sample)) for c in selection.hard], 0)
    for candidate, seen in (selection.last_seen | selection.accepted).items():
        without = replace(seen, bits=seen.unbroken * (1 - 1 / len(sample)))
        if candidate.exceptions and selection.gain(candidate, without) > 0:
            breaks = candidate.exceptions_in(len(sample)) > 0
            fails |= breaks & (breaks.sum() == 1)
    if fails.all():
        return []
    passed = f"{np.sum(~fails)} of {len(sample)} examples"
    return [f"left out in turn, {passed} would pass the rules that the others give"]
