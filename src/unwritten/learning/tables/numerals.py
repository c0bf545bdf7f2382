"""Round numbers, and what a number costs to write down whatever its unit."""

import math
from decimal import Decimal
from functools import lru_cache

from unwritten.learning.codes import universal
from unwritten.rules.build import number

_EXPONENT_BITS = 2  # a power of ten other than the first, which the column's scale all but gives away
_DIGITS = 12  # as many as `number` keeps


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


@lru_cache(1 << 14)
def numeral_bits(value: float) -> float:
    """A sign and the significant digits, so 3000 and 0.003 cost the same."""
    if value == 0:
        return 1
    _, digits, exponent = Decimal(f"{value:.{_DIGITS}g}").normalize().as_tuple()
    return 1 + universal(int("".join(map(str, digits)))) + _EXPONENT_BITS * (exponent != 0)


def roundest(low: float, high: float) -> float:
    """The number in `low..high` with the fewest digits, a last 5 being half of one; of those, the midmost."""
    dust = 1e-13 * max(abs(low), abs(high))
    if low <= 0 <= high:
        return 0.0
    top = math.ceil(math.log10(max(abs(low), abs(high))))
    for exponent in range(top, top - _DIGITS, -1):
        for step in (10.0**exponent, 10.0**exponent / 2):
            near = significant(round((low + high) / 2 / step) * step, _DIGITS)
            if low - dust <= near <= high + dust:
                return near
    return float(number((low + high) / 2).value)
