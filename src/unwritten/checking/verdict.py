"""Evaluate rules on examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.ground.batch import Batch, batches
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Rows
from unwritten.rules.expand import run_limit
from unwritten.rules.syntax import Fold, Force, Rule

Where = dict[str, Value]


def amounts(rules: Sequence[Rule], examples: Sequence[Example]) -> Floats:
    """(rules, examples): the cases broken, the units missed, or the quantity, as each rule's force says.

    A preference costs its weight times its amount.
    """
    found = np.zeros((len(rules), len(examples)))
    for i, rows, batch in _grounded(rules, examples):
        _, example, amount = _cases(rules[i], rows, batch)
        found[i] += np.bincount(example, amount, len(examples))
    return found


@dataclass(frozen=True)
class Verdict:
    """`broken` has the broken cases of each hard rule, `costs` the cost of each preference."""

    broken: dict[Rule, list[Where]]
    costs: dict[Rule, float]


def verdicts(rules: Sequence[Rule], examples: Sequence[Example]) -> list[Verdict]:
    found = [Verdict({}, {}) for _ in examples]
    for i, rows, batch in _grounded(rules, examples):
        rule = rules[i]
        case, example, amount = _cases(rule, rows, batch)
        if rule.force is not Force.MUST:
            totals = np.bincount(example, amount, len(examples))
            for k in batch.example[batch.example >= 0].tolist():
                found[k].costs[rule] = float(rule.weight * totals[k])
            continue
        wheres: dict[int, list[Where]] = {}
        for k, broken in zip(example.tolist(), case.tolist(), strict=True):
            wheres.setdefault(k, []).append(rows.binding(broken))
        for k, some in wheres.items():
            found[k].broken[rule] = _once_per_run(rule, some, examples[k])
    return found


def _grounded(rules: Sequence[Rule], examples: Sequence[Example]) -> Iterator[tuple[int, Rows, Batch]]:
    for batch in batches(examples):
        for i, rule in enumerate(rules):
            yield i, ground(rule, batch.stack), batch


def _cases(rule: Rule, rows: Rows, batch: Batch) -> tuple[Ints, Ints, Floats]:
    """The cases and examples whose amount is not zero, and that amount."""
    per_row = (
        np.nan_to_num(rows.values(batch.values))
        if rule.force is Force.MINIMISE
        else rows.excess(batch.values)
    )
    row, layer = np.nonzero(per_row)
    layers = batch.values.shape[1]
    keys, which = np.unique(rows.case[row] * layers + layer, return_inverse=True)
    counted = rule.force in (Force.MUST, Force.PREFER)
    amount = np.ones(len(keys)) if counted else np.bincount(which, per_row[row, layer]).astype(float)
    case = keys // layers
    example = batch.example[rows.member[case], keys % layers]
    return case[example >= 0], example[example >= 0], amount[example >= 0]


def _once_per_run(rule: Rule, wheres: list[Where], example: Example) -> list[Where]:
    """A run that is too long breaks a case for each window in it. Keep the first."""
    run = run_limit(rule.body)
    if run is None or run.fold is not Fold.LONGEST_RUN:
        return wheres
    place = {label: i for i, label in enumerate(example.instance.sets[run.set].labels)}
    starts = [(tuple(where.values())[:-1], place[where[run.variable]]) for where in wheres]
    broken = set(starts)
    return [where for where, (who, i) in zip(wheres, starts, strict=True) if (who, i - 1) not in broken]
