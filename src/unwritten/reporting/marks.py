"""The case that best shows what a rule is about, and the decisions that it looks at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from unwritten.checking.verdict import Where
from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Value
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Forms, Ints, Mask, Rows, excess
from unwritten.ground.stack import Stack
from unwritten.reporting.values import marked_rows
from unwritten.rules.build import compare
from unwritten.rules.expand import expanded, run_limit
from unwritten.rules.syntax import Compare, Decision, Fold, Implies, Not, Rule, Truth

# How far to look for a telling case: each instance is grounded anew.
_INSTANCES, _EXAMPLES = 4, 200


@dataclass(frozen=True, eq=False)
class Marks:
    """Cases of a rule in one example. `where` is empty unless there is just one."""

    example: Example
    where: dict[str, Value]
    decisions: Ints  # positions in the example's values
    broken: bool = False


def telling_case(rule: Rule, examples: Sequence[Example]) -> Marks | None:
    """A case that is kept and whose premise holds, in the first example that has one.

    Failing that, any that is kept. None if there is none in the examples that were looked at.
    """
    fallback = None
    for example, rows, denial in islice(_grounded(rule, examples), _EXAMPLES):
        values = example.values.astype(float)[:, None]
        amounts = rows.values(values)[:, 0]
        is_broken = _broken(rows, amounts)[rows.case]
        if is_broken.all():
            continue
        idle = ~_broken(denial, denial.values(values)[:, 0])[rows.case]
        slack = np.minimum(rows.high - amounts, amounts - rows.low)
        ranks = np.stack(
            [-_true_below(rows, values[:, 0]), np.nan_to_num(slack, nan=np.inf), idle, is_broken]
        )
        best = np.flatnonzero((ranks == ranks[:, np.lexsort(ranks)[:1]]).all(axis=0))
        row = best[len(best) // 3]  # away from the corner, so that it has neighbours on all sides
        case = int(rows.case[row])
        marks = Marks(example, rows.binding(case), decisions_of(rows, rows.case == case))
        if not idle[row]:
            return marks
        fallback = fallback or marks
    return fallback


def broken_cases(rule: Rule, example: Example) -> Marks:
    """All of them at once."""
    rows = ground(rule, Stack([example.instance]))
    is_broken = _broken(rows, rows.values(example.values.astype(float)[:, None])[:, 0])
    return Marks(example, {}, decisions_of(rows, is_broken[rows.case]), broken=True)


def each_case(rule: Rule, example: Example, wheres: Sequence[Where]) -> list[Ints]:
    """The decisions that each of these broken cases looks at. A run that is too long is one case."""
    instance = example.instance
    rows = ground(rule, Stack([instance]))
    is_broken = _broken(rows, rows.values(example.values.astype(float)[:, None])[:, 0])
    cases: dict[tuple[Value, ...], list[int]] = {tuple(where.values()): [] for where in wheres}
    own: list[int] = []
    for case in np.flatnonzero(is_broken).tolist():
        (own := cases.get(tuple(rows.binding(case).values()), own)).append(case)
    found = (decisions_of(rows, np.isin(rows.case, cases[tuple(where.values())])) for where in wheres)
    return [marked_rows(instance, example.values, some) for some in found]


def decisions_of(rows: Rows, which: Mask) -> Ints:
    """The decisions that some of the rows depend on, directly or through gates."""
    stop = rows.width + sum(map(len, rows.gates))
    used = np.zeros(stop, bool)
    used[rows.forms.matrix[np.flatnonzero(which)].indices] = True
    for gates in reversed(rows.gates):
        outputs = np.flatnonzero(used[stop - len(gates) : stop])
        stop -= len(gates)
        for forms in gates.inputs:
            used[forms.matrix[outputs].indices] = True
    return np.flatnonzero(used[: rows.width])


def _grounded(rule: Rule, examples: Sequence[Example]) -> Iterator[tuple[Example, Rows, Rows]]:
    """Each example with the rows of the rule and of its denied premise, whose cases are numbered alike."""
    found: dict[Instance, tuple[Rows, Rows]] = {}
    for example in examples:
        instance = example.instance
        if instance not in found:
            if len(found) == _INSTANCES:
                return
            stack = Stack([instance])
            found[instance] = ground(rule, stack), ground(_denial(rule, instance.decisions), stack)
        yield example, *found[instance]


def _denial(rule: Rule, decisions: tuple[Decision, ...]) -> Rule:
    """Broken in the cases worth showing: the scope and any "if" hold, or a run is as long as it may be."""
    run = run_limit(rule.body)
    if run and run.fold is Fold.LONGEST_RUN and isinstance(rule.body, Compare):
        return Rule(rule.scope, compare(rule.body.operands[0], "<", run.limit))
    plain = expanded(rule, decisions)
    return Rule(plain.scope, Not(plain.body.premise) if isinstance(plain.body, Implies) else Truth(False))


def _broken(rows: Rows, amounts: Floats) -> Mask:
    """Per case."""
    return np.bincount(rows.case, excess(amounts, rows.low, rows.high), len(rows.member)) > 0


def _true_below(rows: Rows, values: Floats) -> Floats:
    """Per row: how many true decisions lie under it. The more there are, the more there is to see."""
    counts = (np.nan_to_num(values) != 0).astype(float)

    def under(forms: Forms) -> Floats:
        totals: Floats = (forms.matrix != 0) @ counts[: forms.matrix.shape[1]]
        return totals

    for gates in rows.gates:
        counts = np.concatenate([counts, np.sum([under(forms) for forms in gates.inputs], axis=0)])
    return under(rows.forms)
