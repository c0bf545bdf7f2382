"""The rules' ground rows -> one linear program."""

import math
from collections.abc import Iterator, Sequence

from unwritten.exporting.flat.program import Program, Sum, exact
from unwritten.exporting.task import Inexpressible, Range, Task
from unwritten.ground.rows import Forms, Gates, Operation, Rows
from unwritten.rules import syntax as s
from unwritten.rules.build import compare
from unwritten.rules.printer import expression_text

_MOST_GATES = 500_000  # of one rule: each takes a few rows, and about a tenth of a millisecond


def flattened(task: Task, rules: Sequence[s.Rule], target: str) -> Program:
    """The decisions are the first variables. A category has one for each of its values."""
    for rule in rules:
        with task.expressing(rule, target):
            if (total := sum(map(len, task.rows(rule).gates))) > _MOST_GATES:
                raise Inexpressible(f"{total:,} conditions to spell out, and the limit is {_MOST_GATES:,}")
    program, ranges = Program(), task.ranges_from(task.rules)
    program.sections.append(("Each category has one value.", []))
    decisions = [
        column
        for decision in task.instance.decisions
        for column in _declared(decision, ranges.get(decision.name), task, program)
    ]
    for rule in rules:
        program.sections.append((task.caption(rule), []))
        rows, columns = task.rows(rule), decisions.copy()
        with task.expressing(rule, target):
            for gates in rows.gates:
                columns += _outputs(gates, columns, program)
        if rule.force is s.Force.MUST:
            for bounded in _bounded(rows, columns):
                program.require(*bounded)
        else:
            program.cost += Sum.of((exact(rule.weight), u) for u in _amounts(rule, rows, columns, program))
    return program


def _declared(decision: s.Decision, sought: Range | None, task: Task, program: Program) -> Iterator[Sum]:
    span = task.instance.spans[decision.name]
    for atom in map(task.atom, range(span.start, span.stop)):
        if decision.sort is s.Sort.CATEGORY:
            meanings = [expression_text(compare(atom, "=", s.Text(text))) for text in decision.categories]
            options = [program.variable(meaning=meaning) for meaning in meanings]
            program.require(Sum.of((1, option) for option in options), 1, 1)
            yield Sum.of(enumerate(options))
        else:
            low, high = map(exact, sought[:2] if sought else (0, 1))
            yield program.variable(low, high, not decision.sort.fractional, expression_text(atom))


def _sums(forms: Forms, columns: Sequence[Sum]) -> Iterator[Sum]:
    ends, used = forms.matrix.indptr.tolist(), forms.matrix.indices.tolist()
    parts = [(exact(weight), columns[k]) for weight, k in zip(forms.matrix.data.tolist(), used, strict=True)]
    for start, stop, offset in zip(ends, ends[1:], forms.offset.tolist(), strict=False):
        yield Sum.of(parts[start:stop], exact(offset))


def _bounded(rows: Rows, columns: Sequence[Sum]) -> Iterator[tuple[Sum, float, float]]:
    return zip(_sums(rows.forms, columns), rows.low.tolist(), rows.high.tolist(), strict=True)


def _outputs(gates: Gates, columns: Sequence[Sum], program: Program) -> list[Sum]:
    inputs = [_sums(forms, columns) for forms in gates.inputs]
    match gates.operation:
        case Operation.WITHIN:
            return list(map(program.within, inputs[0], gates.low.tolist(), gates.high.tolist()))
        case Operation.PRODUCT:
            return list(map(program.product, *inputs))
        case Operation.MAX:
            return list(map(program.maximum, *inputs))
        case Operation.FLOOR:
            return list(map(program.floor, *inputs))


def _amounts(rule: s.Rule, rows: Rows, columns: Sequence[Sum], program: Program) -> Iterator[Sum]:
    """What a preference's weight multiplies."""
    if rule.force is s.Force.MINIMISE:
        yield from _sums(rows.forms, columns)
    elif rule.force is s.Force.PREFER_NEAR:
        for u, low, high in _bounded(rows, columns):
            for beyond in (
                (u - exact(end)) * sign for end, sign in ((high, 1), (low, -1)) if math.isfinite(end)
            ):
                yield program.excess(beyond) if rule.weight > 0 else program.maximum(beyond, Sum())
    else:
        failures: dict[int, list[Sum]] = {}
        for case, bounded in zip(rows.case.tolist(), _bounded(rows, columns), strict=True):
            failures.setdefault(case, []).append(program.within(*bounded) * -1 + 1)
        for some in failures.values():
            yield some[0] if len(some) == 1 else program.at_least(Sum.of((1, u) for u in some), 1)
