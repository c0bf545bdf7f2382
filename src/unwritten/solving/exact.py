"""Rows over numbers of any size and precision, for Z3.

CP-SAT sees whole numbers within bounds, so what it proves holds only for those. Z3 has neither restriction,
but is far slower, so it is only asked to confirm a proof.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

import numpy as np

from unwritten.ground.rows import TOLERANCE, Floats, Forms, Operation, Rows
from unwritten.rules.syntax import Force
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Step, fraction
from unwritten.solving.outcomes import Found, Impossible, Outcome, Unknown

_RESOURCES_PER_WORK = 1_000_000  # Z3's own repeatable measure; this many take it about a second


class Exact:
    """Statements in SMT-LIB about the decisions. Each is a whole number of its step, or any real for 0."""

    def __init__(self, steps: Sequence[Step], low: Floats, high: Floats) -> None:
        self._steps, self._lines = steps, list[str]()
        self.decisions = [f"x{place}" for place in range(len(steps))]
        for name, step, least, most in zip(self.decisions, steps, low, high, strict=True):
            self._lines.append(f"(declare-const _{name} {'Int' if step else 'Real'})")
            value = f"(* {number(step)} (to_real _{name}))" if step else f"_{name}"
            self._lines.append(f"(define-fun {name} () Real {value})")
            self.require(within(name, least, most))

    def require(self, condition: str) -> None:
        self._lines.append(f"(assert {condition})")

    def holds(self, rows: Rows) -> str:
        return _all(map(within, self._values(rows), rows.low, rows.high))

    def amount(self, rows: Rows, force: Force) -> str:
        """As `Bridge.amount`."""
        bounded = list(zip(self._values(rows), rows.low, rows.high, strict=True))
        if force is Force.MINIMISE:
            return total(value for value, _, _ in bounded)
        if force is Force.PREFER_NEAR:
            above = [f"(- {value} {number(high)})" for value, _, high in bounded if high < math.inf]
            below = [f"(- {number(low)} {value})" for value, low, _ in bounded if low > -math.inf]
            return total(_greater(beyond, "0.0") for beyond in above + below)
        cases: dict[int, list[str]] = {}
        for case, row in zip(rows.case.tolist(), bounded, strict=True):
            cases.setdefault(case, []).append(within(*row))
        return total(f"(ite {_all(conditions)} 0.0 1.0)" for conditions in cases.values())

    def solve(self, limit: Limit, *conditions: str) -> Outcome:
        """The limit must have an end in work."""
        import z3

        if limit.passed:
            return Unknown()
        context = z3.Context()
        solver = z3.Solver(ctx=context)
        seconds = min(limit.seconds_left, 10 * limit.work)  # it may not count nonlinear work
        solver.set(rlimit=math.ceil(limit.work * _RESOURCES_PER_WORK), timeout=max(int(1000 * seconds), 1))
        solver.set(ctrl_c=False)
        solver.from_string("\n".join([*self._lines, f"(assert {_all(conditions)})"]))
        if (verdict := solver.check()) != z3.sat:
            return Impossible() if verdict == z3.unsat else Unknown()
        model, values = solver.model(), []
        for name, step in zip(self.decisions, self._steps, strict=True):
            value = model.eval((z3.Int if step else z3.Real)(f"_{name}", context), model_completion=True)
            value = value.approx(20) if z3.is_algebraic_value(value) else value
            values.append(float(Fraction(value.as_string()) * (step or 1)))
        return Found(np.array(values))

    def _values(self, rows: Rows) -> list[str]:
        columns = self.decisions.copy()
        for gates in rows.gates:
            u, *others = (_sums(forms, columns) for forms in gates.inputs)
            match gates.operation:
                case Operation.WITHIN:
                    outputs = [f"(ite {test} 1.0 0.0)" for test in map(within, u, gates.low, gates.high)]
                case Operation.PRODUCT:
                    outputs = [f"(* {a} {b})" for a, b in zip(u, others[0], strict=True)]
                case Operation.MAX:
                    outputs = list(map(_greater, u, others[0]))
                case Operation.FLOOR:
                    outputs = [f"(to_real (to_int (+ {a} {number(TOLERANCE)})))" for a in u]
            for output in outputs:
                columns.append(f"g{len(self._lines)}")
                self._lines.append(f"(define-fun {columns[-1]} () Real {output})")
        return _sums(rows.forms, columns)


def number(value: float | Step) -> str:
    exact = fraction(float(value)) if isinstance(value, float) else Fraction(value)
    size = f"(/ {abs(exact.numerator)}.0 {exact.denominator}.0)"
    return f"(- {size})" if exact < 0 else size


def total(terms: Iterable[str]) -> str:
    return f"(+ 0.0 0.0 {' '.join(terms)})"


def within(term: str, low: float, high: float) -> str:
    ends = ((">=", low), ("<=", high))
    return _all(f"({sign} {term} {number(end)})" for sign, end in ends if math.isfinite(end))


def _all(conditions: Iterable[str]) -> str:
    return f"(and true {' '.join(conditions)})"


def _greater(a: str, b: str) -> str:
    return f"(ite (> {a} {b}) {a} {b})"


def _sums(forms: Forms, columns: Sequence[str]) -> list[str]:
    matrix = forms.matrix
    terms = [f"(* {number(k)} {columns[at]})" for k, at in zip(matrix.data, matrix.indices, strict=True)]
    rows = zip(forms.offset, matrix.indptr, matrix.indptr[1:], strict=False)
    return [total([number(offset), *terms[start:stop]]) for offset, start, stop in rows]
