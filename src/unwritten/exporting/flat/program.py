"""A mixed-integer linear program as it is built, and the gates in terms of its rows."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from unwritten.exporting.task import Inexpressible
from unwritten.ground.rows import MARGIN, TOLERANCE
from unwritten.solving.linear import Step, common_step, fraction


def exact(number: float) -> Step:
    return int(number) if number % 1 == 0 else fraction(number)


@dataclass(frozen=True)
class Sum:
    """`sum(weight * variable) + offset`."""

    weights: Mapping[int, Step] = field(default_factory=dict)
    offset: Step = 0

    @staticmethod
    def of(parts: Iterable[tuple[Step, "Sum"]], offset: Step = 0) -> "Sum":
        weights: dict[int, Step] = {}
        for factor, part in parts:
            offset += factor * part.offset
            for variable, weight in part.weights.items():
                weights[variable] = weights.get(variable, 0) + factor * weight
        return Sum({variable: weight for variable, weight in weights.items() if weight}, offset)

    def __add__(self, other: "Sum | Step") -> "Sum":
        return Sum.of([(1, self), (1, other)]) if isinstance(other, Sum) else Sum.of([(1, self)], other)

    def __sub__(self, other: "Sum | Step") -> "Sum":
        return self + other * -1

    def __mul__(self, factor: Step) -> "Sum":
        return Sum.of([(factor, self)])


@dataclass(frozen=True)
class Variable:
    low: Step
    high: Step
    whole: bool = True
    meaning: str = ""  # the decision that it stands for; empty for an auxiliary variable


@dataclass(frozen=True)
class Row:
    """`low <= sum(weight * variable) <= high`. Over whole variables, all its numbers are whole."""

    weights: Mapping[int, Step]
    low: Step | None
    high: Step | None


class Program:
    """Variables are numbered from 0. The rows are in sections, each with a caption."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self.sections: list[tuple[str, list[Row]]] = []
        self.cost = Sum()
        self._gates: dict[tuple[frozenset[tuple[int, Step]], Step, Step], Sum] = {}

    def variable(self, low: Step = 0, high: Step = 1, whole: bool = True, meaning: str = "") -> Sum:
        self.variables.append(Variable(low, high, whole, meaning))
        return Sum({len(self.variables) - 1: 1})

    def span(self, u: Sum) -> tuple[Step, Step]:
        least = most = u.offset
        for number, weight in u.weights.items():
            ends = weight * self.variables[number].low, weight * self.variables[number].high
            least, most = least + min(ends), most + max(ends)
        return least, most

    def step(self, u: Sum) -> Step:
        """The sum's values are its offset plus multiples of this; 0 if it has a real variable."""
        if not all(self.variables[number].whole for number in u.weights):
            return 0
        step = common_step(set(u.weights.values()))
        return int(step) if step.denominator == 1 else step

    def require(self, u: Sum, low: float = -math.inf, high: float = math.inf) -> None:
        """Bounds that cannot be passed are left out."""
        least, most = self.span(u)
        bottom = self._from(u, low) if low - TOLERANCE > least else None
        top = -self._from(u * -1, -high) if high + TOLERANCE < most else None
        if bottom is not None or top is not None:
            unit = self.step(u) or 1
            weights = u.weights if unit == 1 else {v: _ratio(w, unit) for v, w in u.weights.items()}
            ends = (None if end is None else _ratio(end - u.offset, unit) for end in (bottom, top))
            self.sections[-1][1].append(Row(weights, *ends))

    def _from(self, u: Sum, bound: float) -> Step:
        """The first of the sum's values from the bound up."""
        if not (step := self.step(u)):
            return exact(bound)
        return u.offset + step * math.ceil((bound - u.offset - TOLERANCE) / step)

    def at_least(self, u: Sum, bound: float, gap: Step | None = None) -> Sum:
        """1 if u >= bound, else 0. A real sum is kept out of the `gap` just below the bound."""
        least, most = self.span(u)
        if not least < bound - TOLERANCE <= most:
            return Sum(offset=int(bound - TOLERANCE <= least))
        first, gap = self._from(u, bound), self.step(u) or (exact(MARGIN) if gap is None else gap)
        if self.step(u) and most - least == gap:
            return (u - least) * _ratio(1, gap)
        key = frozenset(u.weights.items()), first - u.offset, gap
        if key not in self._gates:
            gate = self._gates[key] = self.variable()
            self.require(u - least - gate * (first - least), low=0)
            self.require(u - (first - gap) - gate * (most - first + gap), high=0)
        return self._gates[key]

    def within(self, u: Sum, low: float, high: float) -> Sum:
        """1 if low <= u <= high, else 0."""
        if low > high + TOLERANCE:
            return Sum()
        return self.at_least(u, low) + self.at_least(u * -1, -high) - 1

    def maximum(self, u: Sum, v: Sum) -> Sum:
        return v + self._switched(self.at_least(u - v, 0, gap=0), u - v)

    def excess(self, u: Sum) -> Sum:
        """At least max(u, 0): enough for a cost, and it needs no binary variable."""
        slack = self._like(u, 0, max(self.span(u)[1], 0))
        self.require(slack - u, low=0)
        return slack

    def floor(self, u: Sum) -> Sum:
        least, most = self.span(u)
        whole = self.variable(math.floor(least), math.floor(most))
        self.require(u - whole, 0, 1 - MARGIN)
        return whole

    def product(self, u: Sum, v: Sum) -> Sum:
        """The factor with fewer values is written in binary."""
        if not any(map(self.step, (u, v))):
            raise Inexpressible("a product of two reals")
        u, v = sorted((u, v), key=self._steps)
        least, step = self.span(u)[0], self.step(u)
        digits = [(u - least) * _ratio(1, step)]
        if self._steps(u) > 1:
            number, digits = digits[0], [self.variable() for _ in range(int(self._steps(u)).bit_length())]
            self.require(number - Sum.of((2**k, digit) for k, digit in enumerate(digits)), 0, 0)
        return v * least + Sum.of((step * 2**k, self._switched(digit, v)) for k, digit in enumerate(digits))

    def _steps(self, u: Sum) -> float:
        least, most = self.span(u)
        return int((most - least) // self.step(u)) if self.step(u) else math.inf

    def _switched(self, on: Sum, u: Sum) -> Sum:
        """u where `on` is 1, and 0 where it is 0."""
        if not on.weights or not u.weights:
            return on * u.offset if on.weights else u * on.offset
        least, most = self.span(u)
        result, off = self._like(u, min(least, 0), max(most, 0)), on * -1 + 1
        for part, switch in ((result, on), (u - result, off)):
            self.require(part - switch * least, low=0)
            self.require(part - switch * most, high=0)
        return result

    def _like(self, u: Sum, low: Step, high: Step) -> Sum:
        """A new variable that can be 0, and any of the sum's values."""
        if not self.step(u):
            return self.variable(low, high, whole=False)
        unit = common_step([self.step(u), u.offset])
        return self.variable(low // unit, high // unit) * _ratio(unit, 1)


def _ratio(a: Step, b: Step) -> Step:
    """Fractions are slow, so a whole one is an int."""
    return int(a // b) if a % b == 0 else Fraction(a) / b
