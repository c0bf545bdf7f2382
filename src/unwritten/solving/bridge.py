"""The bridge from a rule's rows to CP-SAT."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.rows import TOLERANCE, Floats, Forms, Gates, Intervals, Ints, Operation, Rows
from unwritten.rules.syntax import Force
from unwritten.solving.formula import TRUE, Formula, Task, TooLarge
from unwritten.solving.linear import LARGEST, Linear, fraction
from unwritten.solving.thinning import thinned

Cost = Sequence[tuple[int, float]]  # the sum of these multiples of variables or literals


def post_gates(formula: Formula, decisions: Ints, rows: Rows) -> Ints:
    """The variable or literal for each of the rows' columns, given those for the decisions."""
    columns = decisions
    for gates in rows.gates:
        columns = np.append(columns, Bridge(formula, columns, rows).outputs(gates))
    return columns


@dataclass(frozen=True, eq=False)
class Bridge:
    """One rule's rows in one formula."""

    formula: Formula
    columns: Ints
    rows: Rows

    def require(self, cases: Mapping[int, Sequence[int]] | None = None) -> None:
        """The rows must hold. With `cases`, only those must, and each only if its literals are true."""
        chosen = (
            self._post_clauses() if cases is None else np.flatnonzero(np.isin(self.rows.case, list(cases)))
        )
        for case, term, low, high in self.bounded(chosen):
            self.formula.require_roughly(term, low, high, () if cases is None else cases[case])

    def share(self, intervals: Intervals, cases: Mapping[int, Sequence[int]] | None = None) -> None:
        """Like `require`, for the intervals whose rows these are."""
        formula, tasks = self.formula, dict[int, list[Task]]()
        parts = map(self._terms, (intervals.start, intervals.length, intervals.amount, intervals.present))
        for case, start, length, amount, present in zip(intervals.case.tolist(), *parts, strict=True):
            if cases is None or case in cases:
                needed = [formula.within(present, 1, math.inf), *(cases[case] if cases else ())]
                tasks.setdefault(case, []).append(
                    Task(start, length, amount, ~formula.any_of(~x for x in needed))
                )
        capacities = list(self._terms(intervals.capacity))
        for case, some in tasks.items():
            formula.share(some, None if intervals.exclusive else capacities[case])
        self.require(cases)

    def _post_clauses(self) -> Ints:
        """Post the rows that are clauses, and return the others. Most are, so they are spotted in bulk."""
        formula, (matrix, offsets) = self.formula, self._over_variables(self.rows.forms)
        boolean = (np.array(formula.lows) == 0) & (np.array(formula.highs) == 1)
        boolean[list(formula.units)] = False
        size = np.diff(matrix.indptr)
        ups, downs = ((matrix == sign) @ (boolean * 1) for sign in (1, -1))
        low, high, plain = (
            self.rows.low - offsets,
            self.rows.high - offsets,
            (ups + downs == size) & (size > 0),
        )
        rising, falling = (
            plain & (low == 1 - downs) & (high >= ups),
            plain & (high == ups - 1) & (low <= -downs),
        )
        literals = np.where(
            (matrix.data > 0) == np.repeat(rising, size), matrix.indices, ~matrix.indices
        ).tolist()
        ends, pairs = matrix.indptr.tolist(), dict[int, list[int]]()
        for row in np.flatnonzero(rising | falling).tolist():
            if len(clause := literals[ends[row] : ends[row + 1]]) == 2:
                pairs.setdefault(~clause[0], []).append(clause[1])
            else:
                formula.clause(clause)
        for premise, conclusions in pairs.items():
            formula.implies(premise, conclusions)
        return np.flatnonzero(~(rising | falling))

    def broken(self) -> list[int]:
        """For each case that has rows, a literal that is true exactly if it is broken."""
        failures: dict[int, list[int]] = {}
        for case, term, low, high in self.bounded():
            failures.setdefault(case, []).append(~self.formula.within(term, low, high))
        return [self.formula.any_of(literals) for literals in failures.values()]

    def amount(self, force: Force) -> Cost:
        """What a preference's weight multiplies: the cases broken, the units missed, or the quantity."""
        if force is Force.MINIMISE:
            matrix, offsets = self._over_variables(self.rows.forms)
            return [
                (TRUE, float(offsets.sum())),
                *zip(matrix.indices.tolist(), matrix.data.tolist(), strict=True),
            ]
        if force is not Force.PREFER_NEAR:
            return [(literal, 1.0) for literal in self.broken()]
        beyond = []
        for _, term, low, high in self.bounded():
            if high < math.inf:
                beyond.append(term._replace(offset=term.offset - high))
            if low > -math.inf:
                beyond.append(term._replace(weights=[-w for w in term.weights], offset=low - term.offset))
        return [part for term in beyond for part in self._above_zero(term)]

    def _above_zero(self, term: Linear) -> Cost:
        """By how much. An offset between two steps is a blend of the steps on either side of it.

        That keeps the variables small and whole, and shows the linear relaxation what miss is unavoidable.
        """
        formula, steps = self.formula, fraction(term.offset) / term.step
        if formula.continuous or term.error:
            return [(formula.maximum(term, Linear((), ())), 1.0)]
        blend = {math.floor(steps): 1 - steps % 1, math.floor(steps) + 1: steps % 1}
        return [
            (
                formula.maximum(Linear(term.variables, term.weights, 1, at), Linear((), ())),
                float(share * term.step),
            )
            for at, share in blend.items()
            if share
        ]

    def bounded(self, chosen: Ints | None = None) -> Iterator[tuple[int, Linear, float, float]]:
        """The case, the term and the bounds of all rows, or of the chosen ones."""
        forms, which = self.rows.forms, slice(None) if chosen is None else chosen
        terms = self._terms(forms if chosen is None else Forms(forms.matrix[chosen], forms.offset[chosen]))
        case, low, high = (array[which].tolist() for array in (self.rows.case, self.rows.low, self.rows.high))
        return zip(case, terms, low, high, strict=True)

    def outputs(self, gates: Gates) -> Sequence[int]:
        formula, inputs = self.formula, [self._terms(forms) for forms in gates.inputs]
        match gates.operation:
            case Operation.WITHIN:
                return list(map(formula.within, inputs[0], gates.low.tolist(), gates.high.tolist()))
            case Operation.PRODUCT:
                return list(map(formula.product, *inputs))
            case Operation.MAX:
                return list(map(formula.maximum, *inputs))
            case Operation.FLOOR:
                return list(map(formula.floor, *inputs))

    def _terms(self, forms: Forms) -> Iterator[Linear]:
        matrix, offsets = thinned(self.formula, *self._over_variables(forms))
        formula, variables, ends = self.formula, matrix.indices.tolist(), matrix.indptr.tolist()
        size = max(-min(formula.lows), max(formula.highs))
        plain = not (matrix.data % 1).any() and abs(matrix.data).sum() * size < LARGEST
        plain = plain and formula.units.keys().isdisjoint(variables)
        factors = (matrix.data.astype(np.int64) if plain else matrix.data).tolist()
        for start, stop, offset in zip(ends, ends[1:], offsets.tolist(), strict=False):
            some, weights = variables[start:stop], factors[start:stop]
            if not plain:
                term = formula.linear(some, weights, offset)
                if (
                    term.error >= 1 / 2 and not formula.continuous
                ):  # whole numbers would be taken for each other
                    raise TooLarge
                formula.rounded |= term.error > TOLERANCE
                yield term
            elif (step := math.gcd(*weights)) > 1:
                yield Linear(some, [weight // step for weight in weights], step, offset)
            else:
                yield Linear(some, weights, 1, offset)

    def _over_variables(self, forms: Forms) -> tuple[csr_array, Floats]:
        """The forms with each column replaced by its variable; a negated literal is 1 minus its variable."""
        columns = self.columns[: forms.matrix.shape[1]]
        negated = columns < 0
        variables, signs = np.where(negated, ~columns, columns), np.where(negated, -1.0, 1.0)
        constant = variables == TRUE
        offsets = forms.offset + forms.matrix @ (negated + signs * constant)
        shape = (len(columns), len(self.formula.lows))
        matrix = forms.matrix @ csr_array((signs * ~constant, variables, np.arange(len(columns) + 1)), shape)
        matrix.eliminate_zeros()
        matrix.sort_indices()
        return matrix, offsets
