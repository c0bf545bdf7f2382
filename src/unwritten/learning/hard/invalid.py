"""Examples that are marked invalid, as evidence for the candidates that reject them."""

import math
from collections.abc import Sequence

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example
from unwritten.evidence.weighing import Evidence
from unwritten.learning.hard.selection import MARGIN, Selection
from unwritten.rules.syntax import Rule

# Each is checked on every invalid example, so only the likeliest so many candidates are.
_MOST_TRIED = 300


def unrejected(rules: Sequence[Rule], invalid: Sequence[Example]) -> list[Example]:
    return [example for example, row in zip(invalid, amounts(rules, invalid).T, strict=True) if not row.any()]


def reject(selection: Selection, invalid: Sequence[Example]) -> None:
    """Accept the candidates that best explain why these examples, which the rules allow, are invalid."""
    gain = {
        c: selection.gain(c, e) + MARGIN
        for c, e in selection.last_seen.items()
        if c not in selection.accepted and not (c.exceptions or c.era) and e.bits > 0
    }
    hopeful = sorted(gain, key=lambda c: -gain[c])[:_MOST_TRIED]
    if not invalid or not hopeful:
        return
    rules = [rule for candidate in hopeful for rule in candidate.rules]
    firsts = np.cumsum([0, *(len(candidate.rules) for candidate in hopeful[:-1])])
    rejects = np.add.reduceat(amounts(rules, invalid), firsts) > 0  # (candidates, examples)
    # A bound that n valid examples happen to keep is broken by one example in n + 1.
    per_example = math.log2(len(selection.study.sample) + 1)
    gains = np.array([gain[c] for c in hopeful])
    while rejects.any():
        scores = np.where(rejects.any(1), gains + per_example * rejects.sum(1), -np.inf)
        best = int(np.argmax(scores))
        if scores[best] <= 0:
            return
        bits = selection.last_seen[hopeful[best]].bits + per_example * rejects[best].sum()
        selection.accept(hopeful[best], Evidence(bits))
        rejects &= ~rejects[best]
