"""Rules on one instance, posted once and solved many times."""

import copy
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from unwritten.data.instance import Instance
from unwritten.ground.grounder import ground
from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.rules.syntax import Force, Rule, Sort
from unwritten.solving.bridge import Bridge, Cost, post_gates
from unwritten.solving.domains import Domain, Scale, domains
from unwritten.solving.formula import Formula, TooLarge
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Linear
from unwritten.solving.outcomes import Found, Outcome
from unwritten.solving.polish import polished
from unwritten.solving.portfolio import search
from unwritten.solving.search import Assignment, Result
from unwritten.solving.settled import Pin, history

__all__ = ["Pin", "Problem"]

# The digits of a real, or of a number without a range. Fewer are tried where products would overflow.
_DIGITS = (12, 8, 5, 3)
_TIE_WORK = 1.0  # for a choice among answers that are equally good


class _Grounded(dict[Rule, Rows]):
    """Each rule is grounded when it is first asked for."""

    def __init__(self, stack: Stack) -> None:
        self.stack = stack

    def __missing__(self, rule: Rule) -> Rows:
        return self.setdefault(rule, ground(rule, self.stack))


class Problem:
    """The hard `rules` must hold, and the others make up `cost`, whatever their status.

    `watched` rules are only made ready, for `broken` and `amount`. Numbers are sought in their declared
    ranges if `ranged`, and in any case as far as the values in `cover`. What its solver proves holds within
    `domains`; `proof.decided` says whether it holds beyond them.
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
        self.layout, self.width, self.history = instance, instance.width, history(instance)
        self.rows = _Grounded(Stack([self.layout]))
        self.scale = Scale.of(self.layout, [self.posted(rule) for rule in (*rules, *watched)])
        self._cover, self._ranged, self._plain = cover, ranged, True
        self._post()

    def posted(self, rule: Rule) -> Rows:
        return self.rows[rule]

    def copy(self) -> "Problem":
        """One that can be added to without changing this one."""
        other = copy.copy(self)
        other.formula, other._columns = self.formula.copy(), self._columns.copy()
        return other

    def covering(self, values: Floats) -> "Problem":
        """A copy, as first made, but with `values` as its cover."""
        other = copy.copy(self)
        other._cover = values
        return self.copy() if other._domains() == self.domains else other._post()

    def widened(self) -> "Problem | None":
        """The problem as first made, but with values that are less plain, if there are any."""
        other = copy.copy(self)
        other._plain = False
        return None if other._domains() == self.domains else other._post()

    def only(self, rules: Sequence[Rule], watched: Sequence[Rule] = ()) -> "Problem":
        """The problem with some of its rules, which are not grounded again."""
        other = copy.copy(self)
        other.rules, other.watched = tuple(rules), tuple(watched)
        other._post_rules()
        return other

    def bridge(self, rule: Rule) -> Bridge:
        """The rule's rows, with its gates posted."""
        if rule not in self._columns:
            self._columns[rule] = post_gates(self.formula, self.variables, self.rows[rule])
        return Bridge(self.formula, self._columns[rule], self.rows[rule])

    def require(self, rule: Rule, cases: Mapping[int, Sequence[int]] | None = None) -> None:
        """As `Bridge.require`."""
        self.bridge(rule).require(cases)

    def cases(self, rule: Rule) -> list[int]:
        """Those that can be broken."""
        return np.unique(self.rows[rule].case).tolist()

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
        return self.per_place([d.sort in sorts for d in self.layout.decisions])[: self.instance.width] > 0

    def per_place(self, per_line: Sequence[float]) -> Floats:
        sizes = [span.stop - span.start for span in self.layout.spans.values()]
        return np.repeat(np.array(per_line, float), sizes)

    @property
    def ends(self) -> tuple[Floats, Floats]:
        """The least and the most that is sought for each decision."""
        low, high = zip(*((float(d.low * d.unit), float(d.high * d.unit)) for d in self.domains), strict=True)
        return self.per_place(low), self.per_place(high)

    def in_units(self, values: Floats) -> dict[int, int]:
        """The nearest value of each known decision's variable."""
        known = np.flatnonzero(~np.isnan(values))
        units = np.round(values[known] * self._per_unit[known]).astype(np.int64)
        return dict(zip(self.variables[known].tolist(), units.tolist(), strict=True))

    def fix(self, pins: Iterable[tuple[int, float]], when: Sequence[int] = ()) -> None:
        """Settle the decision at each place, if all the literals in `when` are true."""
        for place, value in pins:
            variable = int(self.variables[place])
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
            problem.fix([*self.history, *pins])
            if near is not None:
                problem.formula.hint(self.in_units(near))
            if on_grid:
                problem.formula.clause([problem.formula.on_grid])
            found, proven = _lowest(problem.formula, costs, ties, limit, seed)
            if not isinstance(found, Assignment):
                return found
            values = self._exact(found.values[self.variables] / self._per_unit, near, on_grid)
            if values is not None:
                return Found(self.as_written(values), proven)
        raise TooLarge

    def accepts(self, values: Floats) -> bool:
        """Whether values that were found by other means keep the hard rules."""
        hard = (self.rows[rule] for rule in self.rules if rule.force is Force.MUST)
        return not any(rows.excess(values[:, None]).any() for rows in hard)

    def as_written(self, values: Floats) -> Floats:
        return values

    def _exact(self, values: Floats, near: Floats | None, on_grid: bool) -> Floats | None:
        """Values that `check` accepts. A real that the solver left at `near` keeps all its digits."""
        real = self.per_place([decision.sort.fractional for decision in self.layout.decisions]) > 0
        if not (real.any() or self.formula.rounded):
            return values
        required = [self.rows[rule] for rule in self.rules if rule.force is Force.MUST]
        starts = [(values, real)]
        if near is not None:
            near = np.append(near, values[len(near) :])
            kept = real & (np.round(near * self._per_unit) / self._per_unit == values)
            starts.insert(0, (np.where(kept, near, values), real & ~kept))
        for start, movable in starts:
            exact = polished(start, movable, required)
            if exact is not None and (on_grid or self._breaks(exact) == self._breaks(values)):
                return exact
        return None

    def _breaks(self, values: Floats) -> list[bool]:
        return [bool(self.rows[rule].excess(values[:, None]).any()) for rule in self.watched]

    def _domains(self) -> list[Domain]:
        return domains(
            self.layout, self.scale, self._cover, self._digits, ranged=self._ranged, plain=self._plain
        )

    def _post(self) -> "Problem":
        for digits in _DIGITS:
            self._digits: int = digits
            self.domains: list[Domain] = self._domains()
            try:
                self._post_rules()
            except TooLarge:
                continue
            return self
        raise TooLarge

    def _post_rules(self) -> None:
        self.formula: Formula = Formula(
            continuous=any(decision.sort is Sort.REAL for decision in self.layout.decisions),
            blurred=any(domain.blurred for domain in self.domains),
        )
        lines = zip(self.domains, self.layout.spans.values(), strict=True)
        each = (domain for domain, span in lines for _ in range(span.start, span.stop))
        self.variables = np.array([self.formula.variable(d.low, d.high, d.unit) for d in each], np.int64)
        self.decisions = self.variables[: self.instance.width]
        self._per_unit = self.per_place([float(1 / domain.unit) for domain in self.domains])
        self._columns: dict[Rule, Ints] = {}
        cost = []
        for rule in self.rules:
            if rule.force is Force.MUST:
                self.require(rule)
            else:
                cost += [(variable, rule.weight * factor) for variable, factor in self.amount(rule)]
        self.cost: Cost = cost
        for rule in self.watched:
            self.bridge(rule)


def _lowest(
    formula: Formula, costs: Sequence[Cost], ties: Cost, limit: Limit, seed: int
) -> tuple[Result, tuple[bool, ...]]:
    """The assignment, and for each cost whether it is proven lowest."""

    def is_lowest(found: Result) -> bool:
        return isinstance(found, Assignment) and found.optimal and formula.objective.error <= TOLERANCE

    first, *later = costs or [()]
    formula.minimise(first)
    best = search(formula, limit.shared(1 + sum(map(bool, later))), seed)
    if not isinstance(best, Assignment):
        return best, ()
    proven = [is_lowest(best)]
    settled = limit.settled()
    for cost, most in [*((cost, settled) for cost in later), (ties, settled.at_most(_TIE_WORK))]:
        if not cost:
            proven.append(True)
            continue
        formula.keep_objective(formula.objective.at(best.values))
        formula.minimise(cost)
        formula.hint(dict(enumerate(best.values.tolist())))
        found = search(formula, most, seed)
        proven.append(is_lowest(found))
        if isinstance(found, Assignment) and found.objective <= formula.objective.at(best.values):
            best = found
    return best, tuple(proven[: len(costs)])
