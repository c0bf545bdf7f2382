"""A CP-SAT model as it is built: variables, constraints in their strongest form, and shared gates."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from ortools.sat.python import cp_model

from unwritten.ground.rows import TOLERANCE
from unwritten.solving.linear import LARGEST, Linear, Step, common_step, fraction, scaled

# A literal is a Boolean variable's number, or `~number` for its negation, as in CP-SAT itself.
TRUE = 0
FALSE = ~TRUE


class TooLarge(ArithmeticError):
    """A value would not fit in the solver's 64 bits."""


class Formula:
    """Variable v is a whole number in `lows[v]..highs[v]`, and stands for that many of its `units[v]`.

    It writes to the model's message directly, which is several times faster than the modelling layer.
    """

    def __init__(self) -> None:
        self.proto: Any = cp_model.CpModel().proto
        self.lows: list[int] = []
        self.highs: list[int] = []
        self.units: dict[int, Step] = {}  # 1 where absent
        self._gates: dict[Hashable, int] = {}
        self.variable(1, 1)

    def copy(self) -> "Formula":
        other = Formula()
        other.proto.copy_from(self.proto)
        other.lows, other.highs = self.lows.copy(), self.highs.copy()
        other.units, other._gates = self.units.copy(), self._gates.copy()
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

    def linear(
        self, variables: Sequence[int], factors: Sequence[float], offset: float = 0.0, room: int = LARGEST
    ) -> Linear:
        """The sum of these multiples of what the variables stand for."""
        exact = [fraction(f) * self.units.get(v, 1) for v, f in zip(variables, factors, strict=True)]
        return scaled(variables, exact, [max(-self.lows[v], self.highs[v]) for v in variables], offset, room)

    def total(self, factors: Iterable[tuple[int, float]], room: int = LARGEST) -> Linear:
        """Like `linear`, for variables or literals that may recur."""
        merged: dict[int, float] = {}
        offset = 0.0
        for literal, factor in factors:
            if literal < 0:
                literal, factor, offset = ~literal, -factor, offset + factor
            merged[literal] = merged.get(literal, 0.0) + factor
        offset += merged.pop(TRUE, 0.0)
        variables = [variable for variable in sorted(merged) if merged[variable]]
        return self.linear(variables, [merged[variable] for variable in variables], offset, room)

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
        least, most = self.span(term)
        low, high = term.whole_bounds(low, high)
        low, high = max(low, least), min(high, most)
        if low > high:
            return self.clause([~literal for literal in when])
        if (low, high) == (least, most):
            return None
        if literals := self._literals(term, most - least):
            negations = [~literal for literal in literals]
            for side, fewest, limit in (
                (literals, low - least, high - least),
                (negations, most - high, most - low),
            ):
                if limit == 0:
                    return self._add(when).bool_and.literals.extend([~literal for literal in side])
                if (fewest, limit) == (1, len(side)):
                    return self._add(when).bool_or.literals.extend(side)
                if limit == 1 and not when and (fewest or len(side) > 2):
                    constraint = self._add()
                    return (constraint.exactly_one if fewest else constraint.at_most_one).literals.extend(
                        side
                    )
        return self._among(term, (low, high), when)

    def clause(self, literals: Sequence[int]) -> None:
        self._add().bool_or.literals.extend(literals)

    def any_of(self, literals: Iterable[int]) -> int:
        """A literal that is true exactly if one of these is."""
        key = tuple(sorted(set(literals) - {FALSE}))
        if TRUE in key or len(key) <= 1:
            return TRUE if TRUE in key else next(iter(key), FALSE)
        if key not in self._gates:
            gate = self._gates[key] = self.variable()
            self._add([gate]).bool_or.literals.extend(key)
            self._add([~gate]).bool_and.literals.extend([~literal for literal in key])
        return self._gates[key]

    def within(self, term: Linear, low: float, high: float) -> int:
        """A literal that is true exactly if `low <= term <= high`."""
        least, most = self.span(term)
        low, high = term.whole_bounds(low, high)
        low, high = max(low, least), min(high, most)
        if low > high or (low, high) == (least, most):
            return FALSE if low > high else TRUE
        if literals := self._literals(term, most - least):
            negations = [~literal for literal in literals]
            for side, fewest, limit in (
                (literals, low - least, high - least),
                (negations, most - high, most - low),
            ):
                if limit == 0:
                    return ~self.any_of(side)
                if (fewest, limit) == (1, len(side)):
                    return self.any_of(side)
        if term.weights[0] < 0:
            term = Linear(term.variables, [-weight for weight in term.weights])
            low, high, least, most = -high, -low, -most, -least
        if high == most:
            return ~self._reified(term, least, low - 1, least, most)
        return self._reified(term, low, high, least, most)

    def maximum(self, first: Linear, second: Linear) -> int:
        """A variable that stands for the greater of two terms."""
        key = ("max", *sorted(map(_key, (first, second))))
        if key not in self._gates:
            unit = common_step([first.step, second.step, fraction(first.offset), fraction(second.offset)])
            terms = [_in_units(term, unit) for term in (first, second)]
            lows, highs = zip(*map(self._range, terms), strict=True)
            self._gates[key] = self._define("lin_max", terms, self.variable(max(lows), max(highs), unit))
        return self._gates[key]

    def product(self, first: Linear, second: Linear) -> int:
        """A variable, or a literal, that stands for the product of two terms."""
        if None not in (literals := [self._literal(first), self._literal(second)]):
            return ~self.any_of(~literal for literal in literals if literal is not None)
        key = ("product", *sorted(map(_key, (first, second))))
        if key not in self._gates:
            units = [common_step([term.step, fraction(term.offset)]) for term in (first, second)]
            terms = [_in_units(first, units[0]), _in_units(second, units[1])]
            corners = [a * b for a in self._range(terms[0]) for b in self._range(terms[1])]
            target = self.variable(min(corners), max(corners), units[0] * units[1])
            self._gates[key] = self._define("int_prod", terms, target)
        return self._gates[key]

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

    def minimise(self, term: Linear) -> None:
        self.proto.clear_objective()
        if term.variables:
            self.proto.objective.vars.extend(term.variables)
            self.proto.objective.coeffs.extend(term.weights)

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

    def _among(self, term: Linear, ends: Sequence[float], when: Sequence[int] = ()) -> None:
        """The weighted sum lies in one of the intervals whose ends these are."""
        linear = self._add(when).linear
        linear.vars.extend(term.variables)
        linear.coeffs.extend(term.weights)
        linear.domain.extend([int(end) for end in ends])

    def _reified(self, term: Linear, low: float, high: float, least: int, most: int) -> int:
        key = (tuple(term.variables), tuple(term.weights), low, high)
        if key not in self._gates:
            gate = self._gates[key] = self.variable()
            self._among(term, (low, high), [gate])
            self._among(term, (*((least, low - 1) if low > least else ()), high + 1, most), [~gate])
        return self._gates[key]

    def _literals(self, term: Linear, width: int) -> list[int]:
        """The literals that the weighted sum counts, if that is all it does; `width` is that of its span."""
        if width != len(term.variables) or any(self.lows[v] or self.highs[v] != 1 for v in term.variables):
            return []
        return [v if weight > 0 else ~v for v, weight in zip(term.variables, term.weights, strict=True)]

    def _literal(self, term: Linear) -> int | None:
        if len(term.variables) != 1 or (term.step * term.weights[0], term.offset) not in ((1, 0), (-1, 1)):
            return None
        return next(iter(self._literals(term, 1)), None)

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
            expression = arguments.exprs.add()
            expression.vars.extend(term.variables)
            expression.coeffs.extend(term.weights)
            expression.offset = term.offset
        return target


def _key(term: Linear) -> tuple[tuple[int, ...], tuple[int, ...], Step, float]:
    return tuple(term.variables), tuple(term.weights), term.step, term.offset


def _in_units(term: Linear, unit: Fraction) -> Linear:
    """How many units the term is: its step is 1, and its offset whole."""
    factor = int(term.step / unit)
    return Linear(term.variables, [w * factor for w in term.weights], 1, int(fraction(term.offset) / unit))
