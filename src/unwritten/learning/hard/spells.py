"""Limits on days running, in a roster whose maker slips.

A limit that is seldom reached, and broken now and then, can hardly be told from chance. But nearly every
workplace limits the days worked running, and a solver left alone would make far longer runs.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np

from unwritten.evidence.cliffs import shortfall
from unwritten.findings import Finding
from unwritten.grammar import prices
from unwritten.grammar.groups import Groups
from unwritten.grammar.productions.runs import Lines
from unwritten.grammar.schema import Axis
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.rows import Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, fold, number

# A run is usual up to the length that this share of the runs of work keep to, or of those of one code.
_USUAL_RUN, _ENOUGH_RUNS = (0.985, 0.965), 100
# Beside a habit's weight of 1.
_WEIGHT = 2
# The limits that workplaces have, and the bits that tell which: that there is one needs no evidence.
_LIMITS, _EVIDENT = (4, 5, 6, 7), 3.0
# With fewer bits at stake, it is the other rules that keep the runs short.
_AT_STAKE = 6.0


def spells(vocabulary: Vocabulary, slips: int, at_stake: Callable[[s.Rule], float]) -> Iterator[Finding]:
    """Preferences and, for days of work, perhaps a rule.

    `slips` is the most exceptions that a rule has, and `at_stake` gives the bits of one that had none.
    """
    schema = vocabulary.schema
    daily = [day for day, step in schema.times.items() if step == 1]
    if not (daily and len(schema.people) == 1 and len(schema.axes) + bool(schema.sample.dates) > 2):
        return
    (axis,), day = schema.people, max(daily, key=lambda day: day.objects is schema.sample.dates)
    cells = Groups(vocabulary, tuple(vocabulary.key_of(a.index) for a in (axis, day)), 0)
    lines, longest = Lines(cells, cells.keys[1]), day.size
    codes: dict[tuple[int, Axis], list[tuple[s.Constant, s.Expression]]] = defaultdict(list)

    def limited(condition: s.Expression, limit: int, *more: s.Each, bits: float = 0) -> Finding:
        body = compare(fold(s.Fold.LONGEST_RUN, condition, day.binder), "<=", number(limit))
        scope = s.Scope((axis.binder, *more))
        return Finding(s.Rule(scope, body) if bits else s.Rule(scope, body, s.Force.PREFER, _WEIGHT), bits)

    for state in cells.states(prices.MOST):
        if len(lengths := lines.runs(state.signal)[1]) < _ENOUGH_RUNS:
            continue
        limit = int(np.quantile(lengths, _USUAL_RUN[bool(state.test)], method="higher"))
        if not state.test:
            bits, longest = max((_evidence(lengths, k, slips), k) for k in _LIMITS)
            found = limited(state.condition, longest, bits=max(bits, _EVIDENT))
            if bits >= _EVIDENT and at_stake(found.rule) >= _AT_STAKE:
                yield found
                continue
            longest = limit  # the runs of one code are limited only if they are shorter
            if limit > 1 and at_stake(limited(state.condition, limit, bits=1).rule):
                yield limited(state.condition, limit)
        elif state.test.label and 2 < limit < longest - 1:
            codes[limit, next(iter(state.test.axes))].append((state.test.label, state.condition))
    for (limit, code), alike in codes.items():
        labels, conditions = zip(*alike, strict=True)
        every = s.Each(code.variable.name, s.Listed(labels))
        yield (
            limited(schema.atom(named=(axis, day, code)), limit, every)
            if alike[1:]
            else limited(conditions[0], limit)
        )


def _evidence(lengths: Ints, limit: int, slips: int) -> float:
    """That longer runs are fewer than the shorter ones let one expect, and few enough to be slips."""
    counts = np.bincount(lengths, minlength=limit + 1)
    seen, fall = (
        counts[limit + 1 :].sum(),
        counts[limit - 1 : limit + 1].sum() / counts[limit - 2 : limit].sum().clip(1),
    )
    if seen > min(slips, counts[limit] / 2):
        return 0
    return float(shortfall(seen, counts[limit] * min(fall, 0.6) / (1 - min(fall, 0.6))))
