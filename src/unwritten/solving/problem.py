"""Rules on one instance, posted once and solved many times."""

import copy
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from unwritten.data.instance import Instance
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.rules.syntax import Force, Rule, Sort
from unwritten.solving.bridge import Bridge, Cost, post_gates
from unwritten.solving.domains import Domain, domains, reach_of
from unwritten.solving.formula import Formula, TooLarge
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Linear
from unwritten.solving.outcomes import Found, Outcome
from unwritten.solving.polish import polished
from unwritten.solving.portfolio import search
from unwritten.solving.search import Assignment, Result

# The digits of a real, or of a number without a range. Fewer are tried where products would overflow.
_DIGITS = (12, 8, 5, 3)
_TIE_WORK = 1.0  # for a choice among answers that are equally good


class Pin(NamedTuple):
    """A decision that is settled."""

    place: int  # in an example's values
    value: float


class Problem:
    """The hard `rules` must hold, and the others make up `cost`, whatever their status.

    `watched` rules are only made ready, for `broken` and `amount`. Numbers are sought in their declared
    ranges if `ranged`, and in any case as far as the values in `cover`.
    """

    def __init__(
        self,
        instance: Instance,
        rules: Sequence[Rule],
        *,
        watched: Sequence[Rule] = (),
        cover: Floats | None = None,
        ranged: bool = True,
    ) -> None:
        self.instance, self.rules, self.watched = instance, tuple(rules), tuple(watched)
        stack = Stack([instance])
        self.rows: dict[Rule, Rows] = {rule: ground(rule, stack) for rule in (*rules, *watched)}
        self._reach, self._ranged = reach_of(list(self.rows.values())), ranged
        self._post(cover)

    def copy(self) -> "Problem":
        """One that can be added to without changing this one."""
        other = copy.copy(self)
        other.formula, other._columns = self.formula.copy(), self._columns.copy()
        return other

    def covering(self, values: Floats) -> "Problem":
        """A copy, as first made, but with `values` as its cover."""
        if self._domains(values) == self.domains:
            return self.copy()
        other = copy.copy(self)
        other._post(values)
        return other

    def only(self, rules: Sequence[Rule], watched: Sequence[Rule] = ()) -> "Problem":
        """The problem with some of its rules, which are not grounded again."""
        other = copy.copy(self)
        other.rules, other.watched = tuple(rules), tuple(watched)
        other._post_rules()
        return other

    def bridge(self, rule: Rule) -> Bridge:
        """The rule's rows, with its gates posted."""
        if rule not in self._columns:
            self._columns[rule] = post_gates(self.formula, self.decisions, self.rows[rule])
        return Bridge(self.formula, self._columns[rule], self.rows[rule])

    def broken(self, rule: Rule) -> int:
        """A literal that is true exactly if some case of the rule is broken."""
        return self.formula.any_of(self.bridge(rule).broken())

    def amount(self, rule: Rule) -> Cost:
        """The rule's cost at weight 1. For a hard rule, that is the number of cases broken."""
        return self.bridge(rule).amount(rule.force)

    def weighted(self, weights: Floats) -> Cost:
        """The cost `weights @ values`."""
        used = np.flatnonzero(weights)
        return list(zip(self.decisions[used].tolist(), weights[used].astype(float).tolist(), strict=True))

    def of_sort(self, *sorts: Sort) -> Mask:
        return self._per_place([decision.sort in sorts for decision in self.instance.decisions]) > 0

    def in_units(self, values: Floats) -> dict[int, int]:
        """The nearest value of each known decision's variable."""
        known = np.flatnonzero(~np.isnan(values))
        units = np.round(values[known] * self._per_unit[known]).astype(np.int64)
        return dict(zip(self.decisions[known].tolist(), units.tolist(), strict=True))

    def fix(self, pins: Iterable[tuple[int, float]], when: Sequence[int] = ()) -> None:
        """Settle the decision at each place, if all the literals in `when` are true."""
        for place, value in pins:
            variable = int(self.decisions[place])
            term = Linear([variable], [1], self.formula.units.get(variable, 1))
            self.formula.require(term, value, value, when)

    def solve(
        self,
        limit: Limit,
        seed: int = 0,
        *,
        costs: Sequence[Cost] | None = None,
        ties: Cost = (),
        pins: Sequence[tuple[int, float]] = (),
        near: Floats | None = None,
    ) -> Outcome:
        """The values with the lowest of each of `costs` in turn; by default, of the preferences' `cost`.

        A little work then goes into lowering `ties`. The search starts from `near`. Nothing is left behind in
        the problem, so it can be solved again with other arguments.
        """
        costs = [self.cost] if costs is None else costs
        for on_grid in (False, True):
            problem = self.copy()
            problem.fix(pins)
            if near is not None:
                problem.formula.hint(self.in_units(near))
            if on_grid:
                problem.formula.clause([problem.formula.on_grid])
            found, proven = _lowest(problem.formula, costs, ties, limit, seed)
            if not isinstance(found, Assignment):
                return found
            values = self._exact(found.values[self.decisions] / self._per_unit, near, on_grid)
            if values is not None:
                return Found(values, proven)
        raise TooLarge

    def _exact(self, values: Floats, near: Floats | None, on_grid: bool) -> Floats | None:
        """Values that `check` accepts. A real that the solver left at `near` keeps all its digits."""
        if not (real := self.of_sort(Sort.REAL)).any():
            return values
        required = [self.rows[rule] for rule in self.rules if rule.force is Force.MUST]
        starts = [(values, real)]
        if near is not None:
            kept = real & (np.round(near * self._per_unit) / self._per_unit == values)
            starts.insert(0, (np.where(kept, near, values), real & ~kept))
        for start, movable in starts:
            exact = polished(start, movable, required)
            if exact is not None and (on_grid or self._breaks(exact) == self._breaks(values)):
                return exact
        return None

    def _breaks(self, values: Floats) -> list[bool]:
        return [bool(self.rows[rule].excess(values[:, None]).any()) for rule in self.watched]

    def _per_place(self, per_line: Sequence[float]) -> Floats:
        sizes = [span.stop - span.start for span in self.instance.spans.values()]
        return np.repeat(np.array(per_line, float), sizes)

    def _domains(self, cover: Floats | None) -> list[Domain]:
        return domains(self.instance, self._reach, cover, self._digits, self._ranged)

    def _post(self, cover: Floats | None) -> None:
        for digits in _DIGITS:
            self._digits: int = digits
            self.domains: list[Domain] = self._domains(cover)
            try:
                return self._post_rules()
            except TooLarge:
                continue
        raise TooLarge

    def _post_rules(self) -> None:
        self.formula: Formula = Formula(blurred=any(domain.blurred for domain in self.domains))
        lines = zip(self.domains, self.instance.spans.values(), strict=True)
        each = [domain for domain, span in lines for _ in range(span.start, span.stop)]
        self.decisions = np.array([self.formula.variable(d.low, d.high, d.unit) for d in each], np.int64)
        self._per_unit = self._per_place([float(1 / domain.unit) for domain in self.domains])
        self._columns: dict[Rule, Ints] = {}
        cost = []
        for rule in self.rules:
            if rule.force is Force.MUST:
                self.bridge(rule).require()
            else:
                cost += [(variable, rule.weight * factor) for variable, factor in self.amount(rule)]
        self.cost: Cost = cost
        for rule in self.watched:
            self.bridge(rule)


def _lowest(
    formula: Formula, costs: Sequence[Cost], ties: Cost, limit: Limit, seed: int
) -> tuple[Result, tuple[bool, ...]]:
    """The assignment, and for each cost whether it is proven lowest."""
    first, *later = costs or [()]
    formula.minimise(first)
    best = search(formula, limit.shared(1 + sum(map(bool, later))), seed)
    if not isinstance(best, Assignment):
        return best, ()
    proven = [best.optimal]
    settled = limit.settled()
    for cost, most in [*((cost, settled) for cost in later), (ties, settled.at_most(_TIE_WORK))]:
        if not cost:
            proven.append(True)
            continue
        formula.keep_objective(formula.objective.at(best.values))
        formula.minimise(cost)
        formula.hint(dict(enumerate(best.values.tolist())))
        found = search(formula, most, seed)
        proven.append(isinstance(found, Assignment) and found.optimal)
        if isinstance(found, Assignment) and found.objective <= formula.objective.at(best.values):
            best = found
    return best, tuple(proven[: len(costs)])
