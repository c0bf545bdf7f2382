"""Conditions as bounded sums."""

from dataclasses import dataclass, replace

import numpy as np

from unwritten.ground.frame import Term
from unwritten.ground.operators import as_sums
from unwritten.ground.rows import MARGIN, TOLERANCE, Floats, Ints, Mask, Operation, excess
from unwritten.ground.stack import Facts
from unwritten.ground.sums import Circuit, Sums
from unwritten.rules.syntax import Comparator

MIRRORED: dict[Comparator, Comparator] = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
OPPOSITE: dict[Comparator, Comparator] = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True, eq=False)
class Demand:
    """`low <= sums <= high`. A condition holds in a case if all the rows that belong to the case do."""

    sums: Sums
    low: Floats
    high: Floats
    case: Ints
    is_clause: bool = False  # the sums count true alternatives, and at least one is asked for

    def where(self, kept: Mask) -> "Demand":
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        return Demand(self.sums.take(rows), self.low[rows], self.high[rows], self.case[rows], self.is_clause)

    def of(self, cases: Ints) -> "Demand":
        """The rows as those of wider cases: `cases` has one for each of their own."""
        return replace(self, case=cases[self.case])

    def open(self) -> "Demand":
        """Without the rows that no decision can break."""
        return self.where(self.sums.has_terms | (excess(self.sums.offset, self.low, self.high) > 0))


def between(sums: Sums, low: Floats | float, high: Floats | float) -> Demand:
    zeros = np.zeros(len(sums))
    return Demand(sums, low + zeros, high + zeros, np.arange(len(sums)))


def clause(alternatives: Term) -> Demand:
    demand = replace(between(as_sums(alternatives), 1, np.inf), is_clause=True)
    return demand.where(alternatives.values == 0) if isinstance(alternatives, Facts) else demand


def unless(demand: Demand, excuses: list[Term], circuit: Circuit) -> Demand:
    """The demand, waived in the cases where one of the excuses is true."""
    if not excuses:
        return demand
    for excuse in excuses:
        if isinstance(excuse, Facts):
            demand = demand.where(excuse.values[demand.case] == 0)
    decided = [excuse for excuse in excuses if isinstance(excuse, Sums)]
    if not decided:
        return demand
    demand = demand.open()
    alternatives = demand.sums if demand.is_clause else circuit.within(demand.sums, demand.low, demand.high)
    for excuse in decided:
        alternatives += excuse.take(demand.case)
    return replace(clause(alternatives), case=demand.case)


def only_if(demand: Demand, present: Sums, circuit: Circuit) -> Demand:
    """The demand where `present` is 1. Unlike `unless`, it keeps how far each row is broken.

    Each row has one bound, or two that are equal.
    """
    demand = demand.open()
    bound = np.where(np.isfinite(demand.high), demand.high, demand.low)
    gap = circuit.gate(Operation.PRODUCT, present.take(demand.case), demand.sums.shifted(-bound))
    return Demand(gap, demand.low - bound, demand.high - bound, demand.case)


def truth(demands: list[Demand], cases: int, circuit: Circuit) -> Sums:
    """1 in the cases where all demands are met."""
    failures = Sums.of_constants(np.zeros(cases))
    rows = np.zeros(cases, np.int64)
    for demand in demands:
        failures += circuit.within(demand.sums, demand.low, demand.high).negated().totals(demand.case, cases)
        rows += np.bincount(demand.case, minlength=cases)
    return (failures if rows.max(initial=0) <= 1 else circuit.at_least(failures, 1)).negated()


def holds(left: Floats, operator: Comparator, right: Floats) -> Mask:
    """Compare known values."""
    below, above = left < right - TOLERANCE, left > right + TOLERANCE
    return {"<": below, ">": above, "<=": ~above, ">=": ~below, "!=": below | above, "=": ~(below | above)}[
        operator
    ]


def comparison(left: Sums, operator: Comparator, right: Term, circuit: Circuit) -> Demand:
    if isinstance(right, Facts):
        sums, bound = left, np.nan_to_num(right.values)
    else:
        sums, bound = left - right, np.zeros(len(left))
    match operator:
        case "=":
            return between(sums, bound, bound)
        case "!=":
            return clause(circuit.within(sums, bound, bound).negated())
        case "<=":
            return between(sums, -np.inf, bound)
        case ">=":
            return between(sums, bound, np.inf)
        case "<" if sums.whole:
            return between(sums, -np.inf, np.ceil(bound - sums.offset - TOLERANCE) - 1 + sums.offset)
        case ">" if sums.whole:
            return between(sums, np.floor(bound - sums.offset + TOLERANCE) + 1 + sums.offset, np.inf)
        case "<":
            return between(sums, -np.inf, bound - MARGIN)
    return between(sums, bound + MARGIN, np.inf)
