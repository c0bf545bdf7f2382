"""Arithmetic on a few operands. Every shape is tried on a sample of the records, and few go further."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats, Ints
from unwritten.learning.formulas.operands import Operand, constant, is_common
from unwritten.sheets import terms as t
from unwritten.sheets.evaluation import OPERATORS, evaluate
from unwritten.sheets.tables import Vector
from unwritten.sheets.words import Hint, hints, percentages

Shape = Callable[..., Any]  # of terms, or of arrays

_SAMPLE = 40  # records
_AGREE = 0.7  # the share of the sample in which a shape must come near, to be tried on all records
_CACHED = 20_000_000  # values, of 8 bytes
_KEPT = 4  # of each shape


def _extreme(name: t.Operator, a: Any, b: Any) -> Any:
    return t.Op(name, a, t.as_term(b)) if isinstance(a, t.Term) else OPERATORS[name](a, b)


# Each with its price in bits: the shapes that are written most often are the cheapest.
PAIRS: list[tuple[float, Shape]] = [
    (2, lambda a, b: a + b),
    (2, lambda a, b: a - b),
    (2, lambda a, b: a * b),
    (3, lambda a, b: a / b),
    (4, lambda a, b: (a - b) / b),
    (4, lambda a, b: (a - b) / a),
    (4, lambda a, b: a * (1 - b)),
    (4, lambda a, b: a * (1 + b)),
    (6, lambda a, b: a / (a + b)),
    (6, lambda a, b: a / (1 + b)),
    (6, lambda a, b: a / (1 - b)),
    (6, lambda a, b: a * (1 - b / 100)),
    (6, lambda a, b: a * (1 + b / 100)),
    (7, lambda a, b: a / (b * b)),
    (6, lambda a, b: _extreme("max", a - b, 0)),
    (6, lambda a, b: _extreme("min", a, b)),
    (6, lambda a, b: _extreme("max", a, b)),
]
TRIPLES: list[tuple[float, Shape]] = [
    (4, lambda a, b, c: a + b + c),
    (3, lambda a, b, c: a + b - c),
    (4, lambda a, b, c: a - b - c),
    (4, lambda a, b, c: a * b * c),
    (5, lambda a, b, c: a * b + c),
    (5, lambda a, b, c: a * b - c),
    (6, lambda a, b, c: a - b * c),
    (5, lambda a, b, c: a * b * (1 - c)),
    (5, lambda a, b, c: a * b * (1 + c)),
    (7, lambda a, b, c: a * b * (1 - c / 100)),
    (5, lambda a, b, c: (a + b) * c),
    (5, lambda a, b, c: (a - b) * c),
    (6, lambda a, b, c: (a + b) / c),
    (6, lambda a, b, c: (a - b) / c),
    (6, lambda a, b, c: a * b / c),
    (7, lambda a, b, c: a / (b + c)),
    (7, lambda a, b, c: a * (1 + b) + c),
    (7, lambda a, b, c: a * (1 - b) + c),
    (7, lambda a, b, c: (a + b) * (1 + c)),
    (7, lambda a, b, c: (a - b) * (1 + c)),
    (8, lambda a, b, c: _extreme("max", a - b, 0) * c),
]
# How a setting becomes a factor: a rate, a mark-up, a discount, a year's rate by the month.
_FACTORS: list[tuple[float, Shape]] = [
    (2, lambda c: 1 + c),
    (2, lambda c: 1 - c),
    (3, lambda c: c / 12),
    (3, lambda c: c / 100),
    (4, lambda c: 1 + c / 12),
    (4, lambda c: 1 + c / 100),
    (4, lambda c: 1 - c / 100),
    (5, lambda c: c / 100 / 12),
]


@dataclass
class Sample:
    """Some records of a target, in which it is not 0 if there are enough of those."""

    target: Vector
    settings: Sequence[Operand]
    cache: dict[t.Term, Floats] = field(default_factory=dict)  # of whole terms, shared within a table

    @cached_property
    def records(self) -> Ints:
        filled = np.flatnonzero(self.target.filled)
        filled = filled[1:] if len(filled) > 2 and filled[0] == 0 else filled  # it has no previous record
        telling = filled[self.target.values[filled] != 0]
        filled = telling if len(telling) > 3 else filled
        return np.take(filled, np.linspace(0, len(filled) - 1, min(len(filled), _SAMPLE)).astype(int))

    @cached_property
    def wanted(self) -> Floats:
        return self.target.values[self.records]

    @cached_property
    def room(self) -> Floats:
        """Generous, because rounded operands add their errors to the target's own."""
        digits = self.target.digits
        if digits is None:
            return self.target.dust[self.records]
        rounded = digits > 0 or self.target.table.page.formats is not None
        return 10.0**-digits * (1.6 if rounded else 0.51) + rounded * 1e-3 * np.abs(self.wanted)

    def values(self, operands: Sequence[Operand]) -> Floats:
        """(operands, records of the sample)."""
        rows = [self._whole(operand.term)[self.records] for operand in operands]
        return np.array(rows).reshape(len(operands), len(self.records))

    def _whole(self, term: t.Term) -> Floats:
        if (values := self.cache.get(term)) is None:
            values = evaluate(term, len(self.target.values))
            if len(self.cache) * len(values) < _CACHED:
                self.cache[term] = values
        return values

    def agreement(self, values: Floats) -> Floats:
        """(..., records of the sample) -> (...): the share that come near."""
        return np.asarray((np.abs(values - self.wanted) <= self.room).mean(-1))

    def agrees(self, values: Floats) -> Any:
        return self.agreement(values) >= min(_AGREE, 0.66 if len(self.records) == 3 else 1)

    def like(self, operands: Sequence[Operand]) -> list[Operand]:
        return [operands[i] for i in np.flatnonzero(self.agrees(self.values(operands)))[: 2 * _KEPT]]

    @cached_property
    def _factors(self) -> tuple[list[Operand], Floats]:
        rates = [setting for setting in self.settings if not is_common(setting.term)]
        made = [*self.settings]
        made += [Operand(shape(s.term), price + s.price) for price, shape in _FACTORS for s in rates]
        for a, b in permutations(rates[:8], 2):
            made += [Operand(term, 5 + a.price + b.price) for term in (a.term * b.term, a.term / b.term)]
        return made, np.array([evaluate(factor.term, 1)[0] for factor in made])

    def factors(self, value: float, error: float, most: int = 2) -> list[Operand]:
        """Ways to write a number that is known to within an error: with settings, then as a constant."""
        made, values = self._factors
        found = sorted(
            (made[i] for i in np.flatnonzero(np.abs(values - value) <= error)), key=lambda f: f.price
        )
        price = constant if found else self.constant
        return found[:2] + [price(rounded) for rounded in roundings(value, error, most)]

    @cached_property
    def _stated(self) -> set[float]:
        table = self.target.table
        texts = [table.label, *(vector.title for vector in table.vectors)]
        return {round(x, 6) for rate in percentages(" ".join(texts)) for x in (rate, 1 + rate, 1 - rate)}

    def constant(self, value: float) -> Operand:
        """A rate that a title states costs next to nothing, and taxes and discounts are round percentages."""
        if value in self._stated:
            return Operand(t.Const(value), 2)
        is_expected = Hint.PERCENTAGE in self.target.hints | hints(self.target.table.label)
        is_round = 0 < value <= 0.3 and round(value * 200, 9) % 1 == 0
        return Operand(t.Const(value), 5) if is_expected and is_round else constant(value)


def roundings(value: float, error: float, most: int = 2) -> list[float]:
    """The shortest decimals within the error, of up to six digits. A final 5 is a little shorter."""
    rounded = dict.fromkeys(
        each
        for digits in range(1, 7)
        for each in (float(f"{value:.{digits}g}"), float(f"{2 * value:.{digits}g}") / 2)
    )
    return [each for each in rounded if each and abs(each - value) <= error][:most]


def combinations(sample: Sample, operands: Sequence[Operand], arity: int) -> Iterator[Operand]:
    values, prices = sample.values(operands), np.array([operand.price for operand in operands])
    # A shape that holds comes near in two of three records, unless exceptions fall on two of them.
    probes = np.unique(np.linspace(0, len(sample.records) - 1, 4).astype(int))
    grids = (
        [
            values[:, probes].T.reshape(len(probes), *(-1 if k == axis else 1 for k in range(arity)))
            for axis in range(arity)
        ]
        if len(operands) >= arity
        else []
    )
    wanted, room = (each[probes].reshape(-1, *[1] * arity) for each in (sample.wanted, sample.room))
    for price, shape in (PAIRS if arity == 2 else TRIPLES) if grids else ():
        picks = np.argwhere((np.abs(shape(*grids) - wanted) <= room).sum(0) >= min(2, len(probes)))
        picks = picks[(np.diff(np.sort(picks), axis=1) != 0).all(1)]
        results = shape(*values[picks.T])
        picks, results = picks[kept := sample.agrees(results)], results[kept]
        # Of a + b and b + a, the one in the order of the sheet comes first.
        places = np.array([position(operand.term) for operand in operands])[picks]
        disorder = (np.diff(places, axis=1) < 0).sum(1) / 100
        costs = price + prices[picks].sum(1) + disorder
        exactness = (np.abs(results - sample.wanted) <= sample.room / 3).mean(-1) + sample.agreement(results)
        for k in np.argsort(costs - 20 * exactness, kind="stable")[:_KEPT]:
            yield Operand(shape(*(operands[i].term for i in picks[k])), float(costs[k]))


def position(term: t.Term) -> float:
    """For writing operands in the order of the sheet."""
    return (
        term.vector.position if isinstance(term, t.Own) else -1 if isinstance(term, t.Previous) else math.inf
    )


def scaled(sample: Sample, singles: Sequence[Operand], paired: Sequence[Operand]) -> Iterator[Operand]:
    """An operand, or a pair of them, times a constant or a setting. A single one may also be offset."""
    yield from _times(sample, sample.values(singles), lambda k: singles[k])
    yield from _offset(sample, singles)
    values = sample.values(paired)
    first, second = np.nonzero(~np.eye(len(paired), dtype=bool))
    for price, shape in PAIRS[:8]:

        def pair(k: int, price: float = price, shape: Shape = shape) -> Operand:
            a, b = paired[first[k]], paired[second[k]]
            disorder = (position(a.term) > position(b.term)) / 100
            return Operand(shape(a.term, b.term), price + a.price + b.price + disorder)

        yield from _times(sample, shape(values[first], values[second]), pair)


def _times(sample: Sample, values: Floats, operand: Callable[[int], Operand]) -> Iterator[Operand]:
    # The largest numbers give the rate to the most digits.
    largest = np.argsort(-np.abs(sample.wanted))[: max(3, len(sample.records) // 3)]
    rates = np.sort(sample.wanted[largest] / values[:, largest], axis=1)[:, len(largest) // 2]
    share = float(np.median(sample.room[largest] / np.maximum(np.abs(sample.wanted[largest]), 1e-12)))
    near = np.flatnonzero(sample.agrees(values * rates[:, None]) & (np.abs(rates - 1) > 1e-9) & (rates != 0))
    for k in sorted(near.tolist(), key=lambda k: operand(k).price)[: 2 * _KEPT]:
        base, rate = operand(k), float(rates[k])
        if rate < 0 and isinstance(base.term, t.Op) and base.term.operator == "-":
            continue
        if abs(rate - 1) > share:
            yield from _rated(sample, base, rate, share)
            if sample.target.digits is not None and len(sample.records) > 3:
                yield from _rated(sample, base, *_narrowed(sample, values[k], rate, share))


def _rated(sample: Sample, base: Operand, rate: float, share: float) -> Iterator[Operand]:
    """`share` is the rate's relative error. People write * 0.25, / 1000 and / 60 * 100."""
    for factor in sample.factors(rate, abs(rate) * share):
        is_tiny = isinstance(factor.term, t.Const) and abs(rate) < 0.011
        yield Operand(_product(base.term, factor.term), base.price + factor.price + 2 + 2 * is_tiny)
    for divisor in sample.factors(1 / rate, share / abs(rate)):
        if not isinstance(divisor.term, t.Const):
            yield Operand(base.term / divisor.term, base.price + divisor.price + 3.5)
        elif divisor.term.value > 1:
            is_percentage = divisor.term.value in (4, 5, 20, 25)
            yield Operand(base.term / divisor.term, base.price + divisor.price + 3.5 + 4 * is_percentage)
    is_short = abs(round(rate, 2) - rate) < 1e-9
    for most in sample.factors(100 / rate, 100 * share / abs(rate)):
        if not isinstance(most.term, t.Const) or (most.term.value in range(5, 1001, 5) and not is_short):
            yield Operand(base.term / most.term * 100, base.price + most.price + 5)


def _narrowed(sample: Sample, values: Floats, rate: float, share: float) -> tuple[float, float]:
    """Each rounded result allows an interval of rates. This is where most of them overlap."""
    half = 0.5 * 10.0 ** -(sample.target.digits or 0)
    lows, highs = np.sort([(sample.wanted - half) / values, (sample.wanted + half) / values], axis=0)
    inside = (lows <= lows[:, None]) & (lows[:, None] <= highs)
    best = inside[inside.sum(1).argmax()]
    low, high = lows[best].max(initial=-np.inf), highs[best].min(initial=np.inf)
    is_known = np.isfinite(high - low) and low * high > 0
    return (
        (float(low + high) / 2, float(abs((high - low) / (high + low))) * 1.001)
        if is_known
        else (rate, share)
    )


def _product(base: t.Term, factor: t.Term) -> t.Term:
    """Without needless brackets: a * rate / 12."""
    if isinstance(factor, t.Op) and factor.operator in "*/":
        return t.Op(factor.operator, _product(base, factor.left), factor.right)
    return base * factor


def _offset(sample: Sample, singles: Sequence[Operand]) -> Iterator[Operand]:
    values, error = sample.values(singles), float(sample.room.min())
    for sign in (1, -1):
        offsets = np.sort(sample.wanted - sign * values, axis=1)[:, len(sample.records) // 2]
        for k in np.flatnonzero(sample.agrees(sign * values + offsets[:, None]))[:_KEPT].tolist():
            term = singles[k].term
            for amount in roundings(float(offsets[k]), error):
                moved = amount - term if sign < 0 else term + amount if amount > 0 else term - -amount
                yield Operand(moved, singles[k].price + constant(amount).price + 4)
    # Overtime: whatever lies above a threshold.
    over = sample.wanted > 0
    if over.sum() > 2 and (sample.target.values == 0).any():
        limits = np.median(values[:, over] - sample.wanted[over], axis=1)
        for k in np.flatnonzero(sample.agrees(np.maximum(values - limits[:, None], 0)))[:_KEPT].tolist():
            for limit in roundings(float(limits[k]), error):
                yield Operand(
                    _extreme("max", singles[k].term - limit, 0), singles[k].price + constant(limit).price
                )
