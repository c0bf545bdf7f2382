"""Rules on one instance, posted once and solved many times."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.ground.grounder import ground, ground_intervals
from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.rules.syntax import Call, Compare, Force, Number, Rule, Sort
from unwritten.rules.values import always_there, guarded
from unwritten.solving.bounds import implied
from unwritten.solving.bridge import Bridge, Cost, post_gates
from unwritten.solving.domains import Domain, Scale, domains, mentions
from unwritten.solving.formula import Formula, TooLarge
from unwritten.solving.limit import Limit
from unwritten.solving.linear import Linear
from unwritten.solving.outcomes import Found, Outcome
from unwritten.solving.polish import polished
from unwritten.solving.portfolio import search
from unwritten.solving.routes import Routes
from unwritten.solving.routing import Task, proposal
from unwritten.solving.search import Assignment, Result
from unwritten.solving.settled import Pin, history

__all__ = ["Pin", "Problem"]
Made = TypeVar("Made")

# The digits of a real, or of a number without a range. Fewer are tried where products would overflow.
_DIGITS = (12, 8, 5, 3)
_MANY_ARCS = 4_000  # beyond this, CP-SAT does not better the routes that it is given
_TIE_WORK = 1.0  # for a choice among answers that are equally good


class _Memo(dict[Rule, Made]):
    """What is made of each rule when it is first asked for."""

    def __init__(self, make: Callable[[Rule], Made]) -> None:
        self._make = make

    def __missing__(self, rule: Rule) -> Made:
        return self.setdefault(rule, self._make(rule))


class Problem:
    """The hard `rules` must hold, and the others make up `cost`, whatever their status.

    `watched` rules are only made ready, for `broken` and `amount`. Numbers are sought in their declared
    ranges if `ranged`, and in any case as far as the values in `cover`. What its solver proves holds within
    `domains`; `proof.decided` says whether it holds beyond them.
    """

    _has_circuit: bool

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
        self.history, self._hard = history(instance), [rule for rule in rules if rule.force is Force.MUST]
        self._certain = certain = always_there(rules, instance.decisions)
        self.routes = routes = Routes.among(self._hard, instance, certain)
        self.layout = routes.layout if routes else instance  # what the rows' columns are the decisions of
        self.width, stack = self.layout.width, Stack([self.layout])

        def prepared(rule: Rule) -> Rule:
            rule = _without_abs(rule)
            return guarded(routes.order.rewritten(rule) if routes else rule, instance.decisions, certain)

        self.rows = _Memo(lambda rule: ground(prepared(rule), stack))
        self._intervals = _Memo(lambda rule: ground_intervals(prepared(rule), stack))
        spans = [some for rule in self._hard if (some := self._intervals[rule])]
        timing = [forms for some in spans for forms in (some.start, some.length)]
        self.scale = Scale.of(
            self.layout, [*map(self.posted, rules), *(self.rows[r] for r in watched)], timing
        )
        self._cover, self._ranged, self._plain = cover, ranged, True
        self._post()

    def posted(self, rule: Rule) -> Rows:
        """Rows that follow from the rule, with its cases' labels. They leave out what its intervals say."""
        return intervals.rows if (intervals := self._intervals[rule]) else self.rows[rule]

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
        return self._bridge(rule, self.rows[rule])

    def _bridge(self, rule: Rule, rows: Rows) -> Bridge:
        if self.routes and self.routes.concern(rule) and not self._has_circuit:
            self._has_circuit = True
            self.routes.post(self.formula, self.variables)
            self.formula.rounded |= not self.routes.are_exclusive(list(map(self.posted, self._hard)))
        if rows not in self._columns:
            self._columns[rows] = post_gates(self.formula, self.variables, rows)
        return Bridge(self.formula, self._columns[rows], rows)

    def require(self, rule: Rule, cases: Mapping[int, Sequence[int]] | None = None) -> None:
        """As `Bridge.require`, but with the solver's own constraints for intervals."""
        if intervals := self._intervals[rule]:
            self._bridge(rule, intervals.rows).share(intervals, cases)
        else:
            self.bridge(rule).require(cases)

    def cases(self, rule: Rule) -> list[int]:
        """Those that can be broken."""
        timed = intervals.case.tolist() if (intervals := self._intervals[rule]) else ()
        return sorted({*timed, *self.posted(rule).case.tolist()})

    def reads(self, rule: Rule, places: Mask) -> bool:
        """Whether the rule depends on any of the marked decisions."""
        some = self._intervals[rule]
        forms = (some.start, some.length, some.amount, some.present, some.capacity) if some else ()
        return mentions(self.posted(rule), places, forms)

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
                problem.formula.hint(self.in_units(self.routes.completed(near) if self.routes else near))
            if on_grid:
                problem.formula.clause([problem.formula.on_grid])
            start, stays = None, self.variables[self.instance.width :].tolist()
            if self._has_circuit and near is None and not self.watched:
                start = problem._routed(costs[0] if costs else (), pins, limit, seed)
            found, proven = _lowest(problem.formula, costs, ties, limit, seed, start, stays)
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
        """As an example holds them: without the routes' own decisions, and with no value that has no row."""
        example = Example("", self.instance, values[: self.instance.width].copy())
        for line in self.instance.decided:
            rows, axes = example.tensor(self.instance.decisions[0]), self.instance.axes(line)
            keyed = np.moveaxis(rows, axes, range(len(axes))).reshape(*self.instance.shape(line), -1)
            example.tensor(line)[~keyed.any(axis=-1)] = np.nan
        return example.values

    def _routed(
        self, cost: Cost, pins: Sequence[tuple[int, float]], limit: Limit, seed: int
    ) -> Assignment | None:
        """A solution on the routes that the routing library proposes. Failing that, they become the hint."""
        assert self.routes
        low, high = self.ends
        for place, value in pins:
            low[place] = high[place] = value
        required, position = list(map(self.posted, self._hard)), self.routes.order.position
        task = Task(
            self.routes,
            required,
            [(rule.weight, self.rows[rule]) for rule in self.rules if rule.force is Force.MINIMISE],
            *implied(low, high, required, passes=1),
            {
                line.name: float(domain.unit)
                for line, domain in zip(self.layout.decisions, self.domains, strict=True)
                if line.dimensions == position.dimensions and line.sort not in (Sort.BOOLEAN, Sort.CATEGORY)
            },
            position.name not in self._certain,
        )
        values = proposal(task, limit.settled().part(3 / 4), seed)
        if values is None:
            return None
        self.formula.hint(self.in_units(values))
        fixed = self.formula.copy()
        fixed.settle(self.in_units(values))
        fixed.minimise(cost)
        found = search(fixed, limit.at_most(_TIE_WORK * 10), seed)
        return replace(found, bound=fixed.span(fixed.objective)[0]) if isinstance(found, Assignment) else None

    def _exact(self, values: Floats, near: Floats | None, on_grid: bool) -> Floats | None:
        """Values that `check` accepts. A real that the solver left at `near` keeps all its digits."""
        real = self.per_place([decision.sort.fractional for decision in self.layout.decisions]) > 0
        if not (self.formula.continuous or self.formula.blurred or self.formula.rounded):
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
        self._columns: dict[Rows, Ints] = {}
        self._has_circuit = False
        cost = []
        for rule in sorted(self.rules, key=lambda rule: rule.force is not Force.MUST):
            if rule.force is Force.MUST:
                self.require(rule)
            else:
                cost += [(variable, rule.weight * factor) for variable, factor in self.amount(rule)]
        self.cost: Cost = cost
        for rule in self.watched:
            self.bridge(rule)


def _without_abs(rule: Rule) -> Rule:
    """`abs(x) <= 2` as `-2 <= x <= 2`, which takes no gate."""
    match rule.body:
        case Compare((Call("abs", (inner,)), Number(most)), ("<=",)) if most >= 0:
            return replace(rule, body=Compare((Number(-most), inner, Number(most)), ("<=", "<=")))
    return rule


def _lowest(
    formula: Formula,
    costs: Sequence[Cost],
    ties: Cost,
    limit: Limit,
    seed: int,
    start: Assignment | None,
    stays: Sequence[int],
) -> tuple[Result, tuple[bool, ...]]:
    """The assignment, and for each cost whether it is proven lowest. No tie changes those in `stays`."""

    def is_lowest(found: Result) -> bool:
        return isinstance(found, Assignment) and found.optimal and formula.objective.error <= TOLERANCE

    first, *later = costs or [()]
    formula.minimise(first)
    most = limit.at_most(0) if start and len(stays) > _MANY_ARCS else limit.shared(1 + sum(map(bool, later)))
    best = search(formula, most, seed, best=start)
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
        if cost is ties:
            formula.settle({variable: int(best.values[variable]) for variable in stays})
        found = search(formula, most, seed)
        proven.append(is_lowest(found))
        if isinstance(found, Assignment) and found.objective <= formula.objective.at(best.values):
            best = found
    return best, tuple(proven[: len(costs)])
