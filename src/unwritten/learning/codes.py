"""Code lengths in bits, for learners that choose rules by minimum description length."""

import math
from collections.abc import Iterable
from decimal import Decimal

# Rissanen (1983): with this constant, the code for the integers meets Kraft's inequality.
_NORMALISER = 2.865064


def universal(n: int) -> float:
    """Rissanen's code for an integer from 1: log c + log n + log log n + ..., the positive terms only."""
    if n < 1:
        raise ValueError(f"the universal code starts at 1, not {n}")
    bits, term = math.log2(_NORMALISER), math.log2(n)
    while term > 0:
        bits += term
        term = math.log2(term)
    return bits


def log_binomial(n: int, k: int) -> float:
    """Which k of n things."""
    if not 0 <= k <= n:
        raise ValueError(f"cannot choose {k} of {n}")
    return (math.lgamma(n + 1) - (math.lgamma(k + 1) + math.lgamma(n - k + 1))) / math.log(2)


def real(value: float, precision: int = 6) -> float:
    """A sign, a decimal shift and the shifted digits, after Marx and Vreeken (2019).

    The shift stops once the number is whole or has `precision` digits, so round numbers are cheap.
    Shift and digits may be 0, so each is sent plus one.
    """
    digits, shift = abs(Decimal(str(value))), 0
    while digits != int(digits) and digits < 10 ** (precision - 1):
        digits, shift = digits * 10, shift + 1
    return 1 + universal(shift + 1) + universal(math.ceil(digits) + 1)


def prequential(counts: Iterable[int], smoothing: float = 0.5) -> float:
    """A sequence in which each symbol occurs so often, each sent at its smoothed frequency so far.

    The order of the sequence makes no difference. Symbols that never occur must be listed, with 0.
    """
    counts = list(counts)
    start = smoothing * len(counts)
    nats = math.lgamma(sum(counts) + start) - math.lgamma(start)
    nats -= sum(math.lgamma(count + smoothing) - math.lgamma(smoothing) for count in counts)
    return nats / math.log(2)
