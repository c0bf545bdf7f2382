"""Learn from plans that decide times, amounts or positions. docs/numbers.md has the method."""

import warnings
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError
from unwritten.findings import Effort, Finding, Findings
from unwritten.grammar.values.study import Study
from unwritten.io.history import without_history
from unwritten.learning.values import companions, flags
from unwritten.learning.values.objective import Objectives
from unwritten.learning.values.rows import doubted, row_rules
from unwritten.learning.values.search import Search
from unwritten.learning.values.structure import joined, ranged, structure
from unwritten.rules.syntax import Force, Model, Rule, Status

_MOST_ROWS = 4000  # that are searched, in no fewer than _FEWEST examples; the others only confirm
_FEWEST = 5


def learn(examples: Examples, given: Model | None, effort: Effort) -> Findings:
    """First the rules on the values, then those on which rows there are, then what was optimised."""
    if not (valid := [example for example in examples if example.valid is not False]):
        raise InputError("every example is marked invalid. Rules are learned from the valid ones")
    stated = given.rules if given else ()
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)  # NaN is a case that does not exist
        effort.progress("Composing rules on values", 0.05)
        study = Study(_sample(valid, effort.seed))
        search = Search(study, valid, stated, first := effort.part(0.5))
        search.choose()
        unexplained = search.reject([example for example in examples if example.valid is False])
        hunches, is_complete = search.hunches(), not first.expired

        shape = list(structure(study, valid, _hard(stated, [])))
        implied = [x for x in companions.of_values(search) if x.rule not in search.known]
        rest = replace(examples, items=(*valid, *unexplained))
        known = [*stated, *(x.rule for x in shape), *(x.rule for x in implied if search.is_on_rows(x.rule))]
        linked = search.upheld(flags.links(study))
        shape += (*implied, *(x for x in linked if x.rule not in search.known))
        rows = row_rules(rest, known, search, effort.part(0.7, done=0.3, of_whole=0.5))
        kept = doubted(
            [x for x in rows.found if x.rule not in known], study, [x.rule for x in search.accepted]
        )
        kept = companions.of_rows(search, flags.without_echoes(kept, linked))

        effort.progress("Looking for what was optimised", 0.8)
        aims: list[Finding] = []
        if not any(rule.force is Force.MINIMISE for rule in stated):
            objectives = Objectives(search, _hard(stated, [*kept, *shape]), effort)
            aims = objectives.found()
            search.withdraw(objectives.idle)
            kept = doubted(kept, study, [x.rule for x in aims])
    new = [*shape, *kept, *joined(search.findings()), *aims, *hunches]
    rules = {x.rule for x in new}
    new = [x for x in new if x.rule.status is Status.ON or replace(x.rule, status=Status.ON) not in rules]
    lines = examples.decisions[1:] if given and given.decisions else ranged(study)
    return replace(
        rows,
        found=tuple(sorted(new, key=lambda x: x.rule.status is not Status.ON)),
        decisions=(examples.decisions[0], *lines),
        complete=is_complete and rows.complete and not effort.expired,
    )


def _hard(stated: Sequence[Rule], found: Sequence[Finding]) -> list[Rule]:
    rules = (*stated, *(finding.rule for finding in found))
    return [rule for rule in rules if rule.status is Status.ON and rule.force is Force.MUST]


def _sample(valid: Sequence[Example], seed: int) -> list[Example]:
    order = sorted(valid, key=lambda example: zlib.crc32(f"{seed} {example.id}".encode()[::-1]))
    sizes = np.cumsum([example.tensor(example.instance.decisions[0]).sum() for example in order])
    within, at_most = np.searchsorted(sizes, [_MOST_ROWS, 4 * _MOST_ROWS]).tolist()
    return [without_history(example) for example in order[: max(within, min(_FEWEST, at_most), 1)]]
