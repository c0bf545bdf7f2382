"""A CP-SAT model as it is built: variables, constraints in their strongest form, and shared gates."""

import copy
import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

from ortools.sat.python import cp_model_helper as sat

from unwritten.errors import InputError
from unwritten.ground.rows import TOLERANCE
from unwritten.solving.linear import LARGEST, Linear, Step, common_step, fraction, scaled

# A literal is a Boolean variable's number, or `~number` for its negation, as in CP-SAT itself.
TRUE = 0
FALSE = ~TRUE
_FINEST = Fraction(1, 10**8)  # step of a sum of Booleans that goes into a gate
_SPARSE = 8  # a weight above this leaves wide gaps among a sum's values


class TooLarge(InputError):
    """A value would not fit in the solver's 64 bits."""

    def __init__(self) -> None:
        super().__init__(
            "the rules work with numbers too large or too fine for the solver. "
            'Give each number a narrower range, as in "decide cores: integer in 1..64"'
        )


class _Allowed(NamedTuple):
    """A weighted sum can be `least..most`, and is asked to be `low..high`."""

    least: int
    low: int
    high: int
    most: int

    @property
    def nothing(self) -> bool:
        return self.low > self.high

    @property
    def everything(self) -> bool:
        return self.low == self.least and self.high == self.most


class Task(NamedTuple):
    start: Linear
    length: Linear
    amount: Linear
    present: int  # a literal


class Resource(NamedTuple):
    """A constraint on intervals. If they must not overlap, those that are present fill at most `span`."""

    constraint: int
    lengths: Sequence[tuple[int, int]] = ()  # each task's literal, and the least that it takes
    span: int = 0


class Formula:
    """Variable v is a whole number in `lows[v]..highs[v]`, and stands for that many of its `units[v]`.

    It writes to the model's message directly, which is several times faster than the modelling layer and
    spares loading pandas.
    It is `continuous` if some decisions are reals, and `blurred` if given values lie between the steps.
    """

    def __init__(self, *, continuous: bool = False, blurred: bool = False) -> None:
        self.proto: Any = sat.CpModelProto()
        self.lows: list[int] = []
        self.highs: list[int] = []
        self.units: dict[int, Step] = {}  # 1 where absent
        self.totals: list[tuple[Sequence[int], int]] = []  # Booleans, and how many of them must be true
        self.starts: tuple[int, ...] = ()  # the variables of the intervals' starts
        self.reach = 0  # the most steps that a decision's range has
        self.resources: tuple[Resource, ...] = ()
        self.lags: list[tuple[int, int, int]] = []  # one variable, another, and how far that must be above it
        self._gates: dict[Hashable, int] = {}
        self._maxima: dict[Hashable, list[Linear]] = {}  # what each such gate is the greatest of
        self._pricing = range(0), range(0)  # the variables and the constraints that only work out costs
        self.variable(1, 1)
        self.objective = Linear((), ())
        self.continuous, self.blurred = continuous, blurred
        self.rounded = False  # some row's factors had to be rounded by more than a check allows
        self.on_grid = self.variable()  # a literal: the rows that `require_roughly` posts hold exactly

    def copy(self) -> "Formula":
        other = copy.copy(self)
        other.proto = sat.CpModelProto()
        other.proto.copy_from(self.proto)
        other.lows, other.highs, other.totals = self.lows.copy(), self.highs.copy(), self.totals.copy()
        other.lags = self.lags.copy()
        other.units, other._gates, other._maxima = self.units.copy(), self._gates.copy(), self._maxima.copy()
        return other

    @contextmanager
    def pricing(self) -> Iterator[None]:
        """What is posted in this block only works out costs. Nothing later shares its gates."""
        gates, variables, constraints = self._gates.copy(), len(self.lows), len(self.proto.constraints)
        yield
        self._gates = gates
        self._pricing = range(variables, len(self.lows)), range(constraints, len(self.proto.constraints))

    def unpriced(self) -> tuple["Formula", range] | None:
        """A copy without the `pricing`, if there is any, and the variables that mean nothing in it."""
        variables, constraints = self._pricing
        if not constraints:
            return None
        return self.without(constraints), variables

    def without(self, constraints: Iterable[int]) -> "Formula":
        other, nothing = self.copy(), sat.ConstraintProto()
        for at in constraints:
            other.proto.constraints[at].copy_from(nothing)
        return other

    def variable(self, low: int = 0, high: int = 1, unit: Step = 1) -> int:
        if max(-low, high) > LARGEST:
            raise TooLarge
        self.proto.variables.add().domain.extend((low, high))
        self.lows.append(low)
        self.highs.append(high)
        if unit != 1:
            self.units[len(self.lows) - 1] = unit
        return len(self.lows) - 1

    def linear(self, variables: Sequence[int], factors: Sequence[float], offset: float = 0.0) -> Linear:
        """The sum of these multiples of what the variables stand for."""
        # Fractions are slow, so the terms with one factor and one unit are scaled as one.
        kinds = [(factor, self.units.get(v, 1)) for v, factor in zip(variables, factors, strict=True)]
        sizes = dict.fromkeys(kinds, 0)
        for variable, kind in zip(variables, kinds, strict=True):
            sizes[kind] += max(-self.lows[variable], self.highs[variable])
        exact = [fraction(factor) * unit for factor, unit in sizes]
        term, listed = scaled(range(len(sizes)), exact, list(sizes.values()), offset), list(sizes)
        weights = {listed[at]: weight for at, weight in zip(term.variables, term.weights, strict=True)}
        kept = [(v, weights[kind]) for v, kind in zip(variables, kinds, strict=True) if kind in weights]
        return term._replace(variables=[v for v, _ in kept], weights=[weight for _, weight in kept])

    def total(self, factors: Iterable[tuple[int, float]]) -> Linear:
        """Like `linear`, for variables or literals that may recur."""
        merged: dict[int, float] = {}
        offset = 0.0
        for literal, factor in factors:
            if literal < 0:
                literal, factor, offset = ~literal, -factor, offset + factor
            merged[literal] = merged.get(literal, 0.0) + factor
        offset += merged.pop(TRUE, 0.0)
        variables = [variable for variable in sorted(merged) if merged[variable]]
        return self.linear(variables, [merged[variable] for variable in variables], offset)

    def span(self, term: Linear) -> tuple[int, int]:
        """The least and the most that the weighted sum can be."""
        least = most = 0
        for variable, weight in zip(term.variables, term.weights, strict=True):
            low, high = weight * self.lows[variable], weight * self.highs[variable]
            if weight < 0:
                low, high = high, low
            least += low
            most += high
        return least, most

    def require(self, term: Linear, low: float, high: float, when: Sequence[int] = ()) -> None:
        """`low <= term <= high`, if all the literals in `when` are true."""
        allowed = self._allowed(term, low, high)
        if allowed.nothing:
            return self.clause([~literal for literal in when])
        if allowed.everything:
            return None
        for literals, fewest, most in self._counts(term, allowed):
            if fewest == most and not when and min(literals) >= 0:
                self.totals.append((literals, most))
            if most == 0:
                return self._post("bool_and", [~literal for literal in literals], when)
            if (fewest, most) == (1, len(literals)):
                return self._post("bool_or", literals, when)
            if most == 1 and not when and (fewest or len(literals) > 2):
                return self._post("exactly_one" if fewest else "at_most_one", literals)
        if not when and sorted(term.weights) == [-1, 1]:
            one, other = term.variables[:: term.weights[1]]
            self.lags += [(one, other, allowed.low)] * (allowed.low >= 0)
            self.lags += [(other, one, -allowed.high)] * (allowed.high <= 0)
        return self._among(term, (allowed.low, allowed.high), when)

    def require_roughly(self, term: Linear, low: float, high: float, when: Sequence[int] = ()) -> None:
        """Like `require`, but where reals may need values between their steps, the nearest step will do."""
        if not (self.continuous or self.blurred):
            return self.require(term, low, high, when)
        reals = [abs(w) for v, w in zip(term.variables, term.weights, strict=True) if v in self.units]
        fewest, most = term.whole_bounds(low, high) if reals else (0, 0)
        if reals and (self.blurred or fewest > most or (low == high and max(reals) > 1)):
            give = float(term.step) * sum(reals) / 2 + term.error
            self.require(term._replace(error=0.0), low - give, high + give, when)
            when = [*when, self.on_grid]
        return self.require(term, low, high, when)

    def clause(self, literals: Sequence[int]) -> None:
        self._post("bool_or", literals)

    def implies(self, premise: int, literals: Sequence[int]) -> None:
        self._post("bool_and", literals, [premise])

    def any_of(self, literals: Iterable[int]) -> int:
        """A literal that is true exactly if one of these is."""
        key = tuple(sorted(set(literals) - {FALSE}))
        if TRUE in key or len(key) <= 1:
            return TRUE if TRUE in key else next(iter(key), FALSE)
        if key not in self._gates:
            gate = self._gates[key] = self.variable()
            self._post("bool_or", key, [gate])
            self._post("bool_and", [~literal for literal in key], [~gate])
        return self._gates[key]

    def within(self, term: Linear, low: float, high: float) -> int:
        """A literal that is true exactly if `low <= term <= high`."""
        allowed = self._allowed(term, low, high)
        if allowed.nothing or allowed.everything:
            return FALSE if allowed.nothing else TRUE
        for literals, fewest, most in self._counts(term, allowed):
            if most == 0:
                return ~self.any_of(literals)
            if (fewest, most) == (1, len(literals)):
                return self.any_of(literals)
        # One spelling for each comparison, so that `x >= 3`, `-x <= -3` and `x <= 2` share a gate.
        if term.weights[0] < 0:
            term = Linear(term.variables, [-weight for weight in term.weights])
            allowed = _Allowed(*(-end for end in reversed(allowed)))
        if allowed.high == allowed.most:
            return ~self._reified(term, allowed._replace(low=allowed.least, high=allowed.low - 1))
        return self._reified(term, allowed)

    def maximum(self, first: Linear, second: Linear) -> int:
        """A variable that stands for the greater of two terms.

        A maximum of maxima is posted over all their terms, which is how the solver knows a last end.
        """
        first, second = self._coarser(first), self._coarser(second)
        key = ("max", *sorted(map(_key, (first, second))))
        if key not in self._gates:
            parts = [part for term in (first, second) for part in self._maxima.get(_key(term), [term])]
            unit = _unit(parts)
            terms = [_in_units(term, unit) for term in parts]
            # CP-SAT's presolve lists each value that such a sum can have, which may take it many minutes.
            terms = [self._affine(t) if max(map(abs, t.weights), default=0) > _SPARSE else t for t in terms]
            lows, highs = zip(*map(self._range, terms), strict=True)
            gate = self._gates[key] = self._define(
                "lin_max", terms, self.variable(max(lows), max(highs), unit)
            )
            self._maxima[_key(Linear([gate], [1], unit))] = parts
        return self._gates[key]

    def product(self, first: Linear, second: Linear) -> int:
        """A variable, or a literal, that stands for the product of two terms."""
        if None not in (literals := [self._literal(first), self._literal(second)]):
            return ~self.any_of(~literal for literal in literals if literal is not None)
        first, second = self._coarser(first), self._coarser(second)
        key = ("product", *sorted(map(_key, (first, second))))
        if key not in self._gates:
            units = [_unit([first]), _unit([second])]
            terms = [_in_units(first, units[0]), _in_units(second, units[1])]
            corners = [a * b for a in self._range(terms[0]) for b in self._range(terms[1])]
            target = self.variable(min(corners), max(corners), units[0] * units[1])
            on, term = (literals[0], terms[1]) if literals[0] is not None else (literals[1], terms[0])
            if on is None:
                self._define("int_prod", terms, target)
            else:  # for a product, CP-SAT's presolve would list each value of a sum, in any amount of memory
                self._among(
                    Linear([*term.variables, target], [*term.weights, -1]), (-int(term.offset),) * 2, [on]
                )
                self._among(Linear([target], [1]), (0, 0), [~on])
            self._gates[key] = target
        return self._gates[key]

    def _coarser(self, term: Linear) -> Linear:
        """Distances have all of a float's digits, which leaves a gate's output no room to be added up."""
        if term.step >= _FINEST or not term.variables or not all(map(self._is_boolean, term.variables)):
            return term
        self.rounded = True
        weights = [round(weight * term.step / _FINEST) for weight in term.weights]
        return Linear(term.variables, weights, _FINEST, round(term.offset, 8))

    def floor(self, term: Linear) -> int:
        """A variable that stands for the term rounded down."""
        key = ("floor", _key(term))
        if key not in self._gates:
            offset = fraction(term.offset) + Fraction(TOLERANCE)
            least, most = (math.floor(term.step * end + offset) for end in self.span(term))
            gate = self._gates[key] = self.variable(least, most)
            factors = [*(term.step * weight for weight in term.weights), -1]
            variables = [*term.variables, gate]
            rest = scaled(variables, factors, [max(-self.lows[v], self.highs[v]) for v in variables], 0.0)
            self._among(rest, (math.ceil(-offset / rest.step), math.ceil((1 - offset) / rest.step) - 1))
        return self._gates[key]

    def named(self, term: Linear) -> int:
        """A variable that equals the weighted sum."""
        key = ("named", tuple(term.variables), tuple(term.weights))
        if len(term.variables) == 1 and term.weights[0] == 1 and term.variables[0] not in self.units:
            return term.variables[0]
        if key not in self._gates:
            self._gates[key] = self.variable(*self.span(term))
            self._among(Linear([*term.variables, self._gates[key]], [*term.weights, -1]), (0, 0))
        return self._gates[key]

    def differ_by(self, greater: int, smaller: int, amount: int, when: int) -> None:
        self._among(Linear((greater, smaller), (1, -1)), (amount, amount), [when])

    def routes(self, arcs: Sequence[tuple[int, int, int]]) -> None:
        """The arcs whose literals are true are loops from node 0 that pass once through each other node."""
        numbers = {node: at for at, node in enumerate(sorted({tail for tail, _, _ in arcs}))}
        routes = self._add().routes
        routes.tails.extend([numbers[tail] for tail, _, _ in arcs])
        routes.heads.extend([numbers[head] for _, head, _ in arcs])
        routes.literals.extend([literal for _, _, literal in arcs])

    def share(self, tasks: Sequence[Task], capacity: Linear | None) -> None:
        """At no moment do the tasks' amounts pass the capacity. Without one, no two tasks overlap."""
        # Tasks begin only on their steps, so a fixed length may as well be rounded up to the next.
        unit = _unit(
            [task.start for task in tasks] + [task.length for task in tasks if task.length.variables]
        )
        intervals, lengths, ends = [], [], list[int]()
        for start, length, _, present in tasks:
            start = self._affine(_in_units(start, unit))
            whole = math.ceil((length.offset - TOLERANCE) / unit)
            length = self._affine(_in_units(length, unit)) if length.variables else Linear((), (), 1, whole)
            end = self.total(
                (v, w) for t in (start, length) for v, w in zip(t.variables, t.weights, strict=True)
            )
            end = self._affine(_in_units(end._replace(offset=start.offset + length.offset), Fraction(1)))
            intervals.append(len(self.proto.constraints))
            interval = self._add([present] * (present != TRUE)).interval
            for part, term in ((interval.start, start), (interval.size, length), (interval.end, end)):
                _write(part, term)
            lengths.append((present, self._range(length)[0]))
            ends += self._range(start)[0], self._range(end)[1]
        begun = (self.proto.constraints[at].interval.start.vars for at in intervals)
        self.starts = tuple(dict.fromkeys([*self.starts, *(v for some in begun for v in some)]))
        if capacity is None:
            self.resources += (Resource(len(self.proto.constraints), lengths, max(ends) - min(ends)),)
            self._add().no_overlap.intervals.extend(intervals)
            return
        unit = _unit([capacity, *(task.amount for task in tasks)])
        most, *amounts = (
            self._affine(_in_units(t, unit)) for t in (capacity, *(task.amount for task in tasks))
        )
        self.resources += (Resource(len(self.proto.constraints)),)
        cumulative = self._add().cumulative
        cumulative.intervals.extend(intervals)
        _write(cumulative.capacity, most)
        for amount in amounts:
            _write(cumulative.demands.add(), amount)

    def _affine(self, term: Linear) -> Linear:
        """A term in whole units, with at most one variable, which has no unit of its own."""
        self._range(term)
        if not term.variables or (len(term.variables) == 1 and term.variables[0] not in self.units):
            return term
        return Linear([self.named(term)], [1], 1, term.offset)

    def minimise(self, cost: Iterable[tuple[int, float]]) -> None:
        term = self.objective = self.total(cost)
        self.proto.clear_objective()
        if term.variables:
            self.proto.objective.vars.extend(term.variables)
            self.proto.objective.coeffs.extend(term.weights)

    def keep_objective(self, most: int) -> None:
        """From now on, what has been minimised may be no higher than this."""
        self.require(Linear(self.objective.variables, self.objective.weights), -math.inf, most)

    def settle(self, values: Mapping[int, int]) -> None:
        """These variables must have these values."""
        literals = [v if value else ~v for v, value in values.items() if self._is_boolean(v)]
        self.implies(TRUE, literals)
        for variable in (v for v in values if not self._is_boolean(v)):
            self._among(Linear([variable], [1]), (values[variable],) * 2)

    def hint(self, values: Mapping[int, int]) -> None:
        """Values for the search to start from."""
        self.proto.clear_solution_hint()
        self.proto.solution_hint.vars.extend(list(values))
        self.proto.solution_hint.values.extend(list(values.values()))

    def _add(self, when: Sequence[int] = ()) -> Any:
        constraint = self.proto.constraints.add()
        if when:
            constraint.enforcement_literal.extend(when)
        return constraint

    def _post(self, kind: str, literals: Sequence[int], when: Sequence[int] = ()) -> None:
        getattr(self._add(when), kind).literals.extend(literals)

    def _among(self, term: Linear, ends: Sequence[int], when: Sequence[int] = ()) -> None:
        """The weighted sum lies in one of the intervals whose ends these are."""
        linear = self._add(when).linear
        linear.vars.extend(term.variables)
        linear.coeffs.extend(term.weights)
        linear.domain.extend(ends)

    def _reified(self, term: Linear, allowed: _Allowed) -> int:
        least, low, high, most = allowed
        key = (tuple(term.variables), tuple(term.weights), low, high)
        if key not in self._gates:
            gate = self._gates[key] = self.variable()
            self._among(term, (low, high), [gate])
            self._among(term, (*((least, low - 1) if low > least else ()), high + 1, most), [~gate])
        return self._gates[key]

    def _allowed(self, term: Linear, low: float, high: float) -> _Allowed:
        least, most = self.span(term)
        low, high = term.whole_bounds(low, high)
        return _Allowed(least, int(max(low, least)), int(min(high, most)), most)

    def _counts(self, term: Linear, allowed: _Allowed) -> list[tuple[list[int], int, int]]:
        """If the term only counts literals: those with the bounds on their count, then their negations."""
        least, low, high, most = allowed
        if most - least != len(term.variables) or not all(map(self._is_boolean, term.variables)):
            return []
        literals = [v if weight > 0 else ~v for v, weight in zip(term.variables, term.weights, strict=True)]
        negations = [~literal for literal in literals]
        return [(literals, low - least, high - least), (negations, most - high, most - low)]

    def _is_boolean(self, variable: int) -> bool:
        return self.lows[variable] == 0 and self.highs[variable] == 1

    def _literal(self, term: Linear) -> int | None:
        if len(term.variables) != 1 or not self._is_boolean(variable := term.variables[0]):
            return None
        readings: dict[tuple[Step, float], int] = {(1, 0): variable, (-1, 1): ~variable}
        return readings.get((term.step * term.weights[0], term.offset))

    def _range(self, term: Linear) -> tuple[int, int]:
        least, most = (end + int(term.offset) for end in self.span(term))
        if max(-least, most) > LARGEST:
            raise TooLarge
        return least, most

    def _define(self, kind: str, terms: Sequence[Linear], target: int) -> int:
        arguments = getattr(self._add(), kind)
        arguments.target.vars.append(target)
        arguments.target.coeffs.append(1)
        for term in terms:
            _write(arguments.exprs.add(), term)
        return target


def _write(expression: Any, term: Linear) -> None:
    expression.vars.extend(term.variables)
    expression.coeffs.extend(term.weights)
    expression.offset = term.offset


def _unit(terms: Iterable[Linear]) -> Fraction:
    """The largest of which each term is a whole number."""
    return common_step(step for t in terms for step in (t.step * bool(t.variables), fraction(t.offset)))


def _key(term: Linear) -> tuple[tuple[int, ...], tuple[int, ...], Step, float]:
    return tuple(term.variables), tuple(term.weights), term.step, term.offset


def _in_units(term: Linear, unit: Fraction) -> Linear:
    """How many units the term is: its step is 1, and its offset whole."""
    factor = int(term.step / unit)
    return Linear(term.variables, [w * factor for w in term.weights], 1, int(fraction(term.offset) / unit))
