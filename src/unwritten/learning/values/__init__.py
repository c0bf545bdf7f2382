"""Learn the rules on decided values, given those on which rows there are. docs/numbers.md has the method."""

import math
import warnings
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.examples import Example, Examples
from unwritten.findings import Effort, Finding, Findings
from unwritten.grammar.values.table import Study
from unwritten.io.history import without_history
from unwritten.learning import hard
from unwritten.learning.values.objective import objectives
from unwritten.learning.values.search import Search
from unwritten.learning.values.structure import ranged, structure
from unwritten.rules.syntax import Force, Model, Status

_MOST_ROWS = 4000  # that are searched, in no fewer than _FEWEST examples; the others only confirm
_FEWEST = 5


def learn(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    half = replace(
        effort,
        deadline=effort.deadline - effort.seconds_left / 2 if math.isfinite(effort.deadline) else math.inf,
    )
    rows = hard.learn(examples, given, half)
    valid = [example for example in examples if example.valid is not False]
    stated = given.rules if given else ()
    known = [rule for rule in (*stated, *(x.rule for x in rows.found)) if rule.status is Status.ON]
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # NaN is a case that does not exist
        study = Study(_sample(valid, effort.seed))
        search = Search(study, valid, stated, effort)
        found = [
            *structure(study, valid, [rule for rule in known if rule.force is Force.MUST]),
            *search.rules(),
        ]
        hunches = search.hunches()
        has_aim = any(rule.force is Force.MINIMISE for rule in stated)
        aims = (
            [] if has_aim or effort.expired else objectives(study, search, [*known, *(x.rule for x in found)])
        )
    new: list[Finding] = [*rows.found, *found, *aims, *hunches]
    lines = examples.decisions[1:] if given and given.decisions else ranged(study)
    return replace(
        rows,
        found=tuple(sorted(new, key=lambda x: x.rule.status is not Status.ON)),
        decisions=((rows.decisions or examples.decisions)[0], *lines),
        complete=rows.complete and not effort.expired,
    )


def _sample(valid: Sequence[Example], seed: int) -> list[Example]:
    order = sorted(valid, key=lambda example: zlib.crc32(f"{seed} {example.id}".encode()[::-1]))
    sizes = np.cumsum([example.tensor(example.instance.decisions[0]).sum() for example in order])
    size = max(
        int(np.searchsorted(sizes, _MOST_ROWS)), min(_FEWEST, int(np.searchsorted(sizes, 4 * _MOST_ROWS))), 1
    )
    return [without_history(example) for example in order[:size]]
