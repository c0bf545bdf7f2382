"""Where the solver looks for each decision's value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats, Operation, Rows
from unwritten.rules.syntax import Decision, Sort
from unwritten.solving.linear import Step

# Reals are sought in steps of 10^-6, the margin by which `<` differs from `<=`.
DECIMALS = 6


@dataclass(frozen=True)
class Domain:
    """`low..high` units."""

    low: int
    high: int
    unit: Step = 1
    blurred: bool = False  # a value to be covered lies between two units


def domains(
    instance: Instance, reach: float, cover: Floats | None, digits: int, ranged: bool
) -> list[Domain]:
    """One for each `decide` line, wide enough for the values in `cover`.

    A number without a declared range, or any number unless `ranged`, is sought up to `reach` from zero.
    A real has at most `digits` digits.
    """
    seen = np.zeros((0, instance.width)) if cover is None else np.atleast_2d(cover).astype(float)
    return [_domain(d, reach, seen[:, instance.spans[d.name]], digits, ranged) for d in instance.decisions]


def _domain(decision: Decision, reach: float, seen: Floats, digits: int, ranged: bool) -> Domain:
    if decision.sort is Sort.BOOLEAN:
        return Domain(0, 1)
    if decision.sort is Sort.CATEGORY:
        return Domain(0, max(len(decision.categories) - 1, 0))
    ends = [*(decision.bounds or ()), *seen[~np.isnan(seen)].tolist()]
    if not (ranged and decision.bounds):
        reach = max(
            [min(reach, 10.0**digits), *(10 ** math.ceil(math.log10(abs(end)) + 1) for end in ends if end)]
        )
        ends = [-reach, reach]
    low, high = Fraction(str(min(ends))), Fraction(str(max(ends)))
    if decision.sort is Sort.INTEGER:
        return Domain(math.floor(low), math.ceil(high))
    size = math.ceil(math.log10(max(-low, high) or 1))
    unit = Fraction(10) ** max(size - digits, min(size, 0) - DECIMALS)
    blurred = any(Fraction(str(value)) % unit for value in seen[~np.isnan(seen)].tolist())
    return Domain(math.floor(low / unit), math.ceil(high / unit), unit, blurred)


def reach_of(grounded: Sequence[Rows]) -> float:
    """A power of ten well beyond the values that these rows call for: their constants, times their ratios."""
    constant = ratio = 1.0
    for rows in grounded:
        sides = [(rows.forms, rows.low, rows.high)]
        sides += [(forms, gates.low, gates.high) for gates in rows.gates for forms in gates.inputs]
        for forms, low, high in sides:
            numbers = abs(np.concatenate([forms.offset, low, high]))
            constant = max(constant, numbers[np.isfinite(numbers)].max(initial=0))
            factors = abs(forms.matrix.data)
            ratio = max(ratio, factors.max(initial=1) / factors[factors > 0].min(initial=1))
    multiplies = any(gates.operation is Operation.PRODUCT for rows in grounded for gates in rows.gates)
    return float(10 ** math.ceil(math.log10(constant * ratio * (constant if multiplies else 1)) + 2))
