"""Where the solver looks for each decision's value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from unwritten.data.instance import Instance, number_of
from unwritten.ground.rows import Floats, Forms, Mask, Operation, Rows
from unwritten.rules.syntax import Decision, Sort
from unwritten.solving.bounds import implied
from unwritten.solving.linear import Step, fraction

# Reals are sought in steps of 10^-6, the margin by which `<` differs from `<=`.
DECIMALS = 6
SECOND = Fraction(1, 3600)
_CLOCK_STEPS = (Fraction(1, 4), Fraction(1, 12), Fraction(1, 60), SECOND)  # in hours
_DAY = 24
_DECADE = 3653  # days
_EARLIEST = date(1900, 1, 1).toordinal()


@dataclass(frozen=True)
class Domain:
    """`low..high` units."""

    low: int
    high: int
    unit: Step = 1
    blurred: bool = False  # a value to be covered lies between two units
    wide: bool = True  # it spans the declared range, or all that the sort can be
    fine: bool = True  # no value lies between its units


class Scale(NamedTuple):
    """What some rules say of the size of numbers."""

    reach: float  # a power of ten well beyond the values that they call for
    constants: Floats  # of the rules about numbers
    low: Floats  # per decision: a bound that one row states
    high: Floats

    @staticmethod
    def of(instance: Instance, grounded: Sequence[Rows], timing: Sequence[Forms] = ()) -> "Scale":
        """The reach is the rules' constants times their ratios. `timing` has starts and lengths."""
        numeric = np.zeros(instance.width, bool)
        for decision in instance.decisions:
            numeric[instance.spans[decision.name]] = decision.sort not in (Sort.BOOLEAN, Sort.CATEGORY)
        endless = np.full(instance.width, np.inf)
        if not numeric.any():
            return Scale(1.0, np.zeros(0), -endless, endless)
        found, ratio, telling = [forms.offset for forms in timing], 1.0, []
        for rows in grounded:
            sides = [(rows.forms, rows.low, rows.high)]
            sides += [(forms, gates.low, gates.high) for gates in rows.gates for forms in gates.inputs]
            if mentions(rows, numeric):
                telling.append(rows)
                found += [part for forms, *ends in sides for part in (forms.offset, *ends)]
                for factors in (abs(forms.matrix.data) for forms, _, _ in sides):
                    ratio = max(ratio, factors.max(initial=1) / factors[factors > 0].min(initial=1))
        constants = abs(np.concatenate([[0.0], *found]))
        constants = constants[np.isfinite(constants)]
        multiplies = any(gates.operation is Operation.PRODUCT for rows in telling for gates in rows.gates)
        in_a_row = sum(abs(forms.offset).sum() for forms in timing[1::2]) / 50  # the tasks, one after another
        most = max(constants.max(), in_a_row, 1) ** (1 + multiplies) * ratio
        reach = float(10 ** math.ceil(math.log10(most) + 2))
        return Scale(reach, np.unique(constants), *implied(-endless, endless, telling, passes=1))


def mentions(rows: Rows, places: Mask, more: Sequence[Forms] = ()) -> bool:
    """Whether the rows, their gates or `more` forms over their columns read any of the marked decisions."""
    read = (forms.matrix.indices for forms in (rows.forms, *more, *(u for g in rows.gates for u in g.inputs)))
    return any(places[columns[columns < rows.width]].any() for columns in read)


def domains(
    instance: Instance,
    scale: Scale,
    cover: Floats | None = None,
    digits: int = 12,
    ranged: bool = True,
    plain: bool = True,
) -> list[Domain]:
    """One for each `decide` line, wide enough for the values in `cover`.

    Declared ranges count only if `ranged`. A real has at most `digits` digits. If `plain`, a plan's values
    are those that a person would write: round, and not negative without cause.
    """
    covered = np.zeros((0, instance.width)) if cover is None else np.atleast_2d(cover).astype(float)
    found = []
    for decision, span in zip(instance.decisions, instance.spans.values(), strict=True):
        if decision.sort in (Sort.BOOLEAN, Sort.CATEGORY):
            found.append(
                Domain(0, 1 if decision.sort is Sort.BOOLEAN else max(len(decision.categories) - 1, 0))
            )
            continue
        seen = covered[:, span][~np.isnan(covered[:, span])]
        stated = np.concatenate([scale.low[span], scale.high[span]])
        number = _Number(
            decision, scale, seen, stated[np.isfinite(stated)], _dates(instance, decision), digits, plain
        )
        found.append(number.domain(decision.bounds if ranged else None))
    return found


def _dates(instance: Instance, decision: Decision) -> list[float]:
    if decision.sort not in (Sort.DATE, Sort.MOMENT):
        return []
    columns = [column for objects in instance.sets.values() for column in objects.attributes.values()]
    columns += [column for relation in instance.relations.values() for column in relation.values.values()]
    facts = [*(column.values for column in columns), *(objects.labels for objects in instance.sets.values())]
    return [number_of(fact) for some in facts for fact in some if isinstance(fact, date)]


class _Number(NamedTuple):
    decision: Decision
    scale: Scale
    seen: Floats
    stated: Floats
    dates: list[float]  # among the facts
    digits: int
    plain: bool

    def domain(self, declared: tuple[float, float] | None) -> Domain:
        sort, ends = self.decision.sort, [*(declared or self._range()), *self.seen.tolist()]
        low, high = fraction(float(min(ends))), fraction(float(max(ends)))
        unit: Step = self._step(max(-low, high)) if sort is Sort.REAL else 1
        if is_clock := sort in (Sort.TIME, Sort.MOMENT):
            unit = self._clock_step(1 if sort is Sort.TIME else _DAY)
        wide = bool(declared) or sort is Sort.TIME or (sort in (Sort.DATE, Sort.MOMENT) and not self.plain)
        fine = not sort.fractional or (is_clock and not self.plain and _fits(self._known, unit))
        blurred = sort.fractional and not _fits(self.seen, unit, 1e-6 * is_clock)
        return Domain(math.floor(low / unit), math.ceil(high / unit), unit, blurred, wide, fine)

    @property
    def _known(self) -> Floats:
        return np.concatenate([self.scale.constants, self.seen])

    @property
    def _is_plain(self) -> bool:
        return self.plain and bool(self.decision.dimensions)

    def _range(self) -> tuple[float, float]:
        known = [*(self.decision.bounds or ()), *self.seen.tolist(), *self.stated.tolist()]
        if self.decision.sort is Sort.TIME:
            return min([0, *known]), _DAY * math.ceil(max([_DAY, *known]) / _DAY)
        if self.decision.sort in (Sort.DATE, Sort.MOMENT):
            dates = [day for day in (*known, *self.dates) if day > _EARLIEST] or [_EARLIEST]
            return (math.floor(min(dates)), max(dates) + _DECADE) if self.plain else (1, date.max.toordinal())
        beyond = (10 ** math.ceil(math.log10(abs(end)) + 1) for end in known if end)
        reach = max([min(self.scale.reach * (1 if self.plain else 100), 10.0**self.digits), *beyond])
        return 0 if self._is_plain and min(known, default=0) >= 0 else -reach, reach

    def _clock_step(self, hours: int) -> Fraction:
        """The roundest that the facts keep to, for a value that counts in this many hours."""
        *steps, minute, second = (step / hours for step in _CLOCK_STEPS)
        otherwise = minute if self.plain and _fits(self.seen, minute) else second
        return next((step for step in (*steps * self.plain, minute) if _fits(self._known, step)), otherwise)

    def _step(self, greatest: Fraction) -> Fraction:
        size = math.ceil(math.log10(greatest or 1))
        finest = Fraction(10) ** max(size - self.digits, min(size, 0) - DECIMALS)
        if not self._is_plain:
            return finest
        # Four digits of the typical amount, and as many more as the facts have.
        typical = abs(self.stated).max(initial=0) or abs(self._known).max() or 1
        steps = [Fraction(10) ** (min(math.ceil(math.log10(typical)) - 4, -1) - more) for more in range(3)]
        otherwise = steps[-1] if _fits(self.seen, steps[-1]) else finest
        return max(finest, next((step for step in steps if _fits(self._known, step)), otherwise))


def _fits(numbers: Floats, step: Step, dust: float = 1e-3) -> bool:
    """Whether all are whole multiples of the step. The usual dust takes in the margin of a `<`."""
    steps = numbers / float(step)
    return bool((abs(steps - steps.round()) <= dust + 1e-14 * abs(steps)).all())
