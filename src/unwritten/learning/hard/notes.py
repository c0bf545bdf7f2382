"""What the user is told beside the rules."""

from dataclasses import replace

import numpy as np

from unwritten.data.instance import Kind
from unwritten.learning.hard.selection import Selection
from unwritten.rules.english import english


def changes(selection: Selection) -> list[str]:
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


def left_out(selection: Selection) -> list[str]:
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
