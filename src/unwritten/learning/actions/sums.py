"""Sums of weighted terms, as syntax and as bits."""

from collections.abc import Iterable

from unwritten.learning.codes import real
from unwritten.rules import syntax as s
from unwritten.rules.build import number

ONE = s.Number(1)

Weighted = tuple[float, s.Expression]


def total(terms: Iterable[Weighted]) -> s.Expression:
    """The sum as a person would write it: what is added first, and a constant last."""
    found: s.Expression | None = None
    for weight, term in sorted(terms, key=lambda pair: (pair[0] < 0, pair[1] == ONE)):
        size = weight if found is None else abs(weight)
        if weight:
            part = (
                number(size) if term == ONE else term if size == 1 else s.Arithmetic("*", number(size), term)
            )
            found = part if found is None else s.Arithmetic("+" if weight > 0 else "-", found, part)
    return found or number(0)


def weight_bits(weight: float) -> float:
    """Most weights are 1 or -1."""
    return 2 if abs(weight) == 1 else 1 + real(weight)
