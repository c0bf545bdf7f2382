"""The global constraints, which speak of all of an aggregate's terms at once, as rows and gates."""

from dataclasses import dataclass, replace

import numpy as np

from unwritten.ground import operators
from unwritten.ground.arrays import groups, join
from unwritten.ground.demands import Demand, between, clause, comparison, unless
from unwritten.ground.frame import Term
from unwritten.ground.operators import arithmetic, as_sums, number
from unwritten.ground.rows import TOLERANCE, Ints
from unwritten.ground.stack import Facts
from unwritten.ground.sums import Circuit, Sums
from unwritten.rules.syntax import Fold


@dataclass(frozen=True, eq=False)
class Items:
    """The cases of an aggregate's scope."""

    terms: list[Term]
    present: Sums | None  # which of them count, where decisions settle that
    case: Ints  # of the scope around the aggregate; it ascends
    cases: int

    def take(self, rows: Ints) -> "Items":
        present = None if self.present is None else self.present.take(rows)
        return Items([term.take(rows) for term in self.terms], present, self.case[rows], self.cases)

    @property
    def counted(self) -> Term:
        """1 for each item that counts."""
        return number(np.ones(len(self.case))) if self.present is None else self.present

    def absent(self, *which: Ints) -> list[Term]:
        return [] if self.present is None else [self.present.negated().take(rows) for rows in which]

    def pairs(self) -> tuple[Ints, Ints]:
        """Each item with each later one of its case."""
        one, other = join([self.case], [self.case])
        return one[one < other], other[one < other]


def total(terms: Term, group: Ints, count: int) -> Term:
    if isinstance(terms, Sums):
        return terms.totals(group, count)
    return number(np.bincount(group, terms.values, count).astype(float))


def _at_least(left: Term, right: Term, circuit: Circuit) -> Term:
    gap = arithmetic("-", left, right, circuit)
    return (
        circuit.at_least(gap, 0)
        if isinstance(gap, Sums)
        else number((gap.values >= -TOLERANCE).astype(float))
    )


def all_different(items: Items, circuit: Circuit) -> Demand:
    (terms,) = items.terms
    if isinstance(terms, Facts):
        first, group = groups([items.case, terms.values.round(9)])
        counts = between(as_sums(total(items.counted, group, len(first))), -np.inf, 1)
        return replace(counts, case=items.case[first]).where(np.bincount(group, minlength=len(first)) > 1)
    one, other = items.pairs()
    differ = comparison(terms.take(one), "!=", terms.take(other), circuit)
    return unless(differ, items.absent(one, other), circuit).of(items.case[one])


def distinct(items: Items, circuit: Circuit) -> Term:
    (terms,) = items.terms
    if isinstance(terms, Facts):
        first, group = groups([items.case, terms.values.round(9)])
        if items.present is None:
            return total(number(np.ones(len(first))), items.case[first], items.cases)
        return circuit.at_least(items.present.totals(group, len(first)), 1).totals(
            items.case[first], items.cases
        )
    one, other = items.pairs()
    zeros, counted = np.zeros(len(one)), as_sums(items.counted)
    repeats = circuit.within(terms.take(one) - terms.take(other), zeros, zeros)
    if items.present is not None:
        repeats = circuit.at_least(repeats + counted.take(one), 2)
    return circuit.at_least(counted - repeats.totals(other, len(terms)), 1).totals(items.case, items.cases)


def gapless(items: Items, circuit: Circuit) -> list[Demand]:
    """n different whole numbers between 1 and n."""
    (term,) = items.terms
    sums, size = as_sums(term), total(items.counted, items.case, items.cases).take(items.case)
    needs = [between(sums, 1, np.inf), comparison(sums, "<=", size, circuit)]
    if not sums.whole or (sums.offset % 1).any():
        needs.append(comparison(sums, "=", operators.function("floor", [term], circuit), circuit))
    absent = items.absent(np.arange(len(sums)))
    return [all_different(items, circuit), *(unless(n, absent, circuit).of(items.case) for n in needs)]


def intervals(items: Items, circuit: Circuit) -> Items:
    """With a start, a length and an amount each. Empty intervals and negative amounts do not count."""
    start, length, *rest = items.terms
    ones, zeros = (number(np.full(len(start), value)) for value in (1.0, 0.0))
    amount = operators.function("max", [*rest, zeros], circuit) if rest else ones
    items, is_empty = replace(items, terms=[start, length, amount]), _at_least(zeros, length, circuit)
    if isinstance(is_empty, Facts):
        return items.take(np.flatnonzero(is_empty.values == 0))
    return replace(items, present=circuit.at_least(as_sums(items.counted) - is_empty, 1))


def loads(items: Items, circuit: Circuit) -> Term:
    """The load at the start of each interval. The greatest in a case is its peak."""
    start, length, amount = items.terms
    end = arithmetic("+", start, length, circuit)
    if (
        items.present is None
        and isinstance(start, Facts)
        and isinstance(end, Facts)
        and isinstance(amount, Facts)
    ):
        order = np.lexsort([np.append(start.values, end.values - TOLERANCE), np.tile(items.case, 2)])
        running = np.empty(len(order))
        running[order] = np.cumsum(np.append(amount.values, -amount.values)[order], dtype=np.longdouble)
        return number(running[: len(start)].round(9))
    one, other = join([items.case], [items.case])
    begun, over = (_at_least(start.take(one), edge.take(other), circuit) for edge in (start, end))
    covers, counted = arithmetic("-", begun, over, circuit), items.counted.take(other)
    if isinstance(covers, Sums):
        running_then = circuit.at_least(covers + as_sums(counted), 2)
        return total(arithmetic("*", running_then, amount.take(other), circuit), one, len(start))
    shares = arithmetic("*", items.counted, amount, circuit).take(other)
    return total(arithmetic("*", covers, shares, circuit), one, len(start))


def peak(items: Items, circuit: Circuit) -> Term:
    highest = operators.reduce(Fold.MAX, loads(items, circuit), items.case, items.cases, circuit)
    is_used = number((np.bincount(items.case, minlength=items.cases) > 0).astype(float))
    return arithmetic("*", is_used, highest, circuit)


def no_overlap(items: Items, circuit: Circuit) -> Demand:
    start, length, _ = items.terms
    if isinstance(start, Facts) and isinstance(length, Facts):
        return between(as_sums(loads(items, circuit)), -np.inf, 1).of(items.case)
    one, other = items.pairs()
    end = arithmetic("+", start, length, circuit)
    before, after = (
        as_sums(_at_least(start.take(a), end.take(b), circuit)) for a, b in ((one, other), (other, one))
    )
    return unless(clause(before + after), items.absent(one, other), circuit).of(items.case[one])
