"""Linear terms in whole numbers, which are all that CP-SAT takes."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from unwritten.ground.rows import TOLERANCE, Ints

# CP-SAT refuses sums that could pass 2^62, and does better with room to spare for its own arithmetic.
LARGEST = 2**58

Step = int | Fraction


class Linear(NamedTuple):
    """`step * sum(weights * variables) + offset`, give or take `error` where weights had to be rounded."""

    variables: Sequence[int]
    weights: Sequence[int]
    step: Step = 1
    offset: float = 0.0
    error: float = 0.0

    def at(self, values: Ints) -> int:
        """The weighted sum, given every variable's value."""
        return int(values[list(self.variables)] @ np.array(self.weights, np.int64))

    def whole_bounds(self, low: float, high: float) -> tuple[float, float]:
        """The bounds on the weighted sum that keep the term within these. Each is whole or infinite."""
        if self.step == 1 and not self.error:
            low, high = low - self.offset - TOLERANCE, high - self.offset + TOLERANCE
            return low if low == -math.inf else math.ceil(low), high if high == math.inf else math.floor(high)
        offset, give = fraction(self.offset), Fraction(TOLERANCE / 2 - min(self.error, (high - low) / 4))
        return (
            low if low == -math.inf else math.ceil((fraction(low) - offset - give) / self.step),
            high if high == math.inf else math.floor((fraction(high) - offset + give) / self.step),
        )


@lru_cache(maxsize=2**14)
def fraction(number: float) -> Fraction:
    """The fraction that a float stands for: 1/3 for 0.333..., and 3/10 for 0.1 + 0.2."""
    simple = Fraction(number).limit_denominator(10**4)
    if math.isclose(simple, number, rel_tol=1e-15 * 4):  # a few roundings
        return simple
    return Fraction(f"{number:.15g}")


def common_step(numbers: Iterable[Step]) -> Fraction:
    """The largest step of which all are whole multiples."""
    numbers = [number for number in numbers if number] or [1]
    return Fraction(math.gcd(*(n.numerator for n in numbers)), math.lcm(*(n.denominator for n in numbers)))


def scaled(variables: Sequence[int], factors: Sequence[Step], sizes: Sequence[int], offset: float) -> Linear:
    """`sum(factors * variables) + offset`, exactly if that fits. `sizes` bound the variables."""
    step = common_step(factors)
    span = sum(max(factor, -factor) * size for factor, size in zip(factors, sizes, strict=True))
    if span <= step * LARGEST:
        return Linear(variables, [int(factor / step) for factor in factors], step, offset)
    step = Fraction(10) ** math.ceil(math.log10(span / LARGEST))
    weights = [round(factor / step) for factor in factors]
    error = sum(
        abs(w * step - factor) * size for w, factor, size in zip(weights, factors, sizes, strict=True)
    )
    kept = [i for i, weight in enumerate(weights) if weight]
    return Linear([variables[i] for i in kept], [weights[i] for i in kept], step, offset, float(error))
