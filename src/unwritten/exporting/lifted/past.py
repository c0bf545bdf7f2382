"""History, said in the rule language, since a model's loops know nothing of the grounder's eased rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from unwritten.data.constants import constant
from unwritten.exporting.task import Task
from unwritten.ground.history import unattainable
from unwritten.ground.rows import Forms, Operation, Rows
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, any_of, call, compare, narrowed, negate, number


def after_slips(rule: s.Rule, plain: s.Rule, task: Task) -> list[s.Rule]:
    """`plain` without the cases that history has already broken, and then what is still asked in those."""
    if task.instance.past is None or rule in task.captions:
        return [plain]
    uneased = task.without_past.rows(rule)
    lost = np.unique(uneased.case[unattainable(uneased, task.stack)]).tolist()
    if not lost:
        return [plain]
    rows = task.rows(rule)
    left = [
        [
            _Reader(rows, task).bounded(rows.forms, k, rows.low[k], rows.high[k])
            for k in np.flatnonzero(rows.case == case).tolist()
        ]
        for case in lost
    ]
    # Each unit that is missed costs, whichever row misses it. Otherwise a case counts once.
    is_near = rule.force is s.Force.PREFER_NEAR
    bodies = [body for some in left for body in (some if is_near else [all_of(some)])]
    found = [replace(plain, scope=s.Scope(), body=body) for body in bodies if body]
    cases = [
        all_of(compare(s.Name(name), "=", constant(label)) for name, label in rows.binding(case).items())
        for case in lost
    ]
    if all(cases):
        found.insert(0, replace(plain, scope=narrowed(plain.scope, negate(any_of(*filter(None, cases))))))
    return found


class _Reader:
    """Rows -> expressions about named decisions, with history's values put in."""

    def __init__(self, rows: Rows, task: Task) -> None:
        self.rows, self.task = rows, task

    def bounded(self, forms: Forms, row: int, low: float, high: float) -> s.Expression:
        ends = [[number(end)] if math.isfinite(end) else [] for end in (low, high)]
        operands = (*ends[0], self._form(forms, row), *ends[1])
        return s.Compare(operands, ("<=", "<=") if len(operands) == 3 else ("<=",))

    def _form(self, forms: Forms, row: int) -> s.Expression:
        part, past = slice(*forms.matrix.indptr[row : row + 2]), self.task.stack.past
        terms, offset = [], forms.offset[row]
        for column, weight in zip(forms.matrix.indices[part].tolist(), forms.matrix.data[part], strict=True):
            if column < len(past) and not np.isnan(past[column]):
                offset += weight * past[column]
            else:
                terms.append(s.Arithmetic("*", number(weight), self._column(column)))
        return _added([*terms, number(offset)])

    def _column(self, column: int) -> s.Expression:
        if column < self.rows.width:
            return self.task.atom(column)
        column -= self.rows.width
        for gates in self.rows.gates:
            if column < len(gates):
                break
            column -= len(gates)
        if gates.operation is Operation.WITHIN:
            return self.bounded(gates.inputs[0], column, gates.low[column], gates.high[column])
        inputs = [self._form(forms, column) for forms in gates.inputs]
        if gates.operation is Operation.PRODUCT:
            return s.Arithmetic("*", *inputs)
        return call(gates.operation.name.lower(), *inputs)


def _added(terms: Sequence[s.Expression]) -> s.Expression:
    """In halves, so that a long sum is not deep."""
    half = len(terms) // 2
    return s.Arithmetic("+", _added(terms[:half]), _added(terms[half:])) if half else terms[0]
