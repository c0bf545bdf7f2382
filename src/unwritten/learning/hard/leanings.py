"""The preferences that go with the rules of a history."""

import math
from dataclasses import replace

from unwritten.evidence.candidate import Candidate, stated
from unwritten.findings import Finding
from unwritten.learning.hard.habits import habits
from unwritten.learning.hard.selection import MARGIN, Selection
from unwritten.learning.hard.spells import spells
from unwritten.rules.expand import run_limit
from unwritten.rules.syntax import Fold, Force, Rule, Text
from unwritten.rules.walk import descendants

# A tendency is offered as a preference if it pays for itself so many times, and at most so many are.
_AMPLE, _MOST_TENDENCIES = 4, 3
# The weight of a preference that is all but a rule.
_FIRM = 10


def preferences(selection: Selection) -> list[Finding]:
    """Fair shares and habits; then what else a roster's maker leans towards, weighted by how firmly."""
    if not (schema := selection.study.schema).is_history:
        return []
    codes = {label.value for axis in schema.codes for label in schema.constants(axis.objects.labels)}

    def is_offered(candidate: Candidate) -> bool:
        if candidate.nature.kind == ("ban", True):  # one about a code is among the habits
            return not any(isinstance(n, Text) and n.value in codes for n in descendants(candidate.rules[0]))
        return not candidate.era and selection.accepted[candidate].bits >= _AMPLE * (candidate.price + MARGIN)

    def at_stake(rule: Rule) -> float:
        return selection.evidence_for(stated(rule, selection.study.neighbourhood.table)).unbroken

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
    usual = [
        *habits(vocabulary, named),
        *(spells(vocabulary, max(slips), at_stake) if len(slips) > 1 else ()),
    ]
    usual += [Finding(replace(c.wish, force=Force.PREFER, weight=_FIRM), 0) for c in selection.hard if c.wish]
    return [f for f in usual if not ((run := run_limit(f.rule.body)) and run.condition in limited)] + [
        Finding(replace(rule, force=Force.PREFER, weight=max(1, round(-math.log2(e.of_chance)))), e.bits)
        for c in leanings[:_MOST_TENDENCIES]
        for rule in c.rules
        if (e := selection.accepted[c]).of_chance
    ]
