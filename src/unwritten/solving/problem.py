"""Rules on one instance, posted once and solved many times."""

import copy
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats, Ints, Rows
from unwritten.rules.syntax import Force, Rule, Sort
from unwritten.solving.bridge import Bridge, Cost, post_gates
from unwritten.solving.domains import Domain, domains
from unwritten.solving.formula import FALSE, TRUE, Formula, TooLarge
from unwritten.solving.grounded import Grounded, Memo
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Linear
from unwritten.solving.lowest import lowest
from unwritten.solving.narrowing import narrowed
from unwritten.solving.outcomes import Found, Outcome
from unwritten.solving.polish import polished
from unwritten.solving.search import Assignment
from unwritten.solving.settled import Pin

__all__ = ["Pin", "Problem"]

# The digits of a real, or of a number without a range. Fewer are tried where products would overflow.
_DIGITS = (12, 8, 5, 3)


class Problem(Grounded):
    """The hard `rules` must hold, and the others make up `cost`, whatever their status.

    `watched` rules are only made ready, for `broken` and `amount`. Numbers are sought in their declared
    ranges if `ranged`, and in any case as far as the values in `cover`. What its solver proves holds within
    `domains`; `proof.decided` says whether it holds beyond them.
    """

    _has_circuit: bool
    domains: list[Domain]

    def __init__(
        self,
        instance: Instance,
        rules: Sequence[Rule],
        *,
        watched: Sequence[Rule] = (),
        cover: Floats | None = None,
        ranged: bool = True,
    ) -> None:
        super().__init__(instance, rules, watched)
        self._begin(cover, None, ranged=ranged)

    @classmethod
    def of(cls, grounded: Grounded, cover: Floats | None = None, known: Floats | None = None) -> "Problem":
        """Where `known` has a value for a place of the layout, that is taken as given and is not posted.

        A row that known values break by themselves is then not asked for.
        """
        if isinstance(grounded, Problem) and cover is None and known is None:
            return grounded
        problem = cls.__new__(cls)
        vars(problem).update(vars(grounded))
        problem._begin(cover, known)
        return problem

    def _begin(self, cover: Floats | None, known: Floats | None, *, ranged: bool = True) -> None:
        self._cover, self._ranged, self._plain = cover, ranged, True
        self._known = np.full(self.width, np.nan) if known is None else known
        self._digits = _DIGITS[0]
        self.domains = self._domains()
        if known is not None:
            whole, (low, high) = self.rows, (np.where(np.isnan(known), end, known) for end in self.ends)
            self.rows = Memo(lambda r: narrowed(whole[r], low, high, is_quantity=r.force is Force.MINIMISE))
            self.intervals = Memo(lambda _: None)
        self._post()

    def copy(self) -> "Problem":
        """One that can be added to without changing this one."""
        other = copy.copy(self)
        other.formula, other._columns = self.formula.copy(), self._columns.copy()
        return other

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
        return self._bridge(rule, self.rows[rule])

    def _bridge(self, rule: Rule, rows: Rows) -> Bridge:
        if self.routes and self.routes.concern(rule) and not self._has_circuit:
            self._has_circuit = True
            self.routes.post(self.formula, self.variables, np.isnan(self._known))
            self.formula.rounded |= self.is_confined
        if rows not in self._columns:
            columns = self.variables.copy()
            if rule.force is not Force.MUST and self.history:  # no cost is ever sought with another past
                places, values = np.transpose(self.history)
                is_plain = self.of_sort(Sort.BOOLEAN)[places.astype(int)]
                columns[places[is_plain].astype(int)] = np.where(values[is_plain], TRUE, FALSE)
            self._columns[rows] = post_gates(self.formula, columns, rows)
        return Bridge(self.formula, self._columns[rows], rows)

    def require(self, rule: Rule, cases: Mapping[int, Sequence[int]] | None = None) -> None:
        """As `Bridge.require`, but with the solver's own constraints for intervals."""
        if intervals := self.intervals[rule]:
            self._bridge(rule, intervals.rows).share(intervals, cases)
        else:
            self.bridge(rule).require(cases)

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

    @property
    def ends(self) -> tuple[Floats, Floats]:
        """The least and the most that is sought for each decision."""
        low, high = zip(*((float(d.low * d.unit), float(d.high * d.unit)) for d in self.domains), strict=True)
        return self.per_place(low), self.per_place(high)

    def in_units(self, values: Floats) -> dict[int, int]:
        """The nearest value of each known decision's variable."""
        known = np.flatnonzero(~np.isnan(values) & np.isnan(self._known[: len(values)]))
        units = np.round(values[known] * self._per_unit[known]).astype(np.int64)
        return dict(zip(self.variables[known].tolist(), units.tolist(), strict=True))

    def fix(self, pins: Iterable[tuple[int, float]], when: Sequence[int] = ()) -> None:
        """Settle the decision at each place, if all the literals in `when` are true."""
        for place, value in (pin for pin in pins if np.isnan(self._known[pin[0]])):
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
        start: Floats | None = None,
    ) -> Outcome:
        """The values with the lowest of each of `costs` in turn; by default, of the preferences' `cost`.

        A little work then goes into lowering `ties`. The search looks first at what is `near`. If `start` is
        a solution, the answer is no worse. Nothing is left behind in the problem, so it can be solved again.
        """
        costs = [self.cost] if costs is None else costs
        for on_grid in (False, True):
            problem = self.copy()
            problem.fix([*self.history, *pins])
            if near is not None:
                problem.formula.hint(self.in_units(self._completed(near)))
            if on_grid:
                problem.formula.clause([problem.formula.on_grid])
            first = None if start is None else self.in_units(self._completed(start))
            stays = [v for v in self.variables[self.instance.width :].tolist() if v != TRUE]
            found, proven = lowest(problem.formula, costs, ties, limit, seed, first, stays)
            if not isinstance(found, Assignment):
                return found
            values = np.where(
                np.isnan(self._known), found.values[self.variables] / self._per_unit, self._known
            )
            if (exact := self._exact(values, near, on_grid)) is not None:
                return Found(self.as_written(exact), proven)
        raise TooLarge

    def _completed(self, values: Floats) -> Floats:
        return self.routes.completed(values) if self.routes else values

    def _exact(self, values: Floats, near: Floats | None, on_grid: bool) -> Floats | None:
        """Values that `check` accepts. A real that the solver left at `near` keeps all its digits."""
        real = self.per_place([decision.sort.fractional for decision in self.layout.decisions]) > 0
        if not (self.formula.continuous or self.formula.blurred or self.formula.rounded):
            return values
        required = [self.rows[rule] for rule in self.hard]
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
            self._digits = digits
            self.domains = self._domains()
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
        self.variables, free = np.full(self.width, TRUE), np.flatnonzero(np.isnan(self._known))
        each = (
            self.domains[line] for line in self.per_place(range(len(self.domains)))[free].astype(int).tolist()
        )
        self.variables[free] = [self.formula.variable(d.low, d.high, d.unit) for d in each]
        self.formula.reach = max((d.high - d.low for d in self.domains), default=0)
        self.decisions = self.variables[: self.instance.width]
        self._per_unit = self.per_place([float(1 / domain.unit) for domain in self.domains])
        self._columns: dict[Rows, Ints] = {}
        self._has_circuit = False
        for rule in self.hard:
            self.require(rule)
        with self.formula.pricing():
            self.cost: Cost = [(v, rule.weight * k) for rule in self.soft for v, k in self.amount(rule)]
        for rule in self.watched:
            self.bridge(rule)
