"""The ratios of a financial model, and the forecasts that are made from them.

Their operands lie anywhere in the statements, too far off for the general search. But one cell of endless
digits, or three of fewer, pick the right pair out of millions.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats, Ints
from unwritten.learning.formulas.arithmetic import tidied
from unwritten.learning.formulas.evidence import SURE
from unwritten.learning.formulas.operands import Operands
from unwritten.learning.formulas.target import Part, Target, cheapest, joined
from unwritten.sheets.grid import numbers
from unwritten.sheets.terms import Ref, moved

_MOST_LINES = 100
_SCALES = (1, 100, 365, 360)  # a share, a percentage, and the days of a year
_MIX = np.array([1, 0.7548776662, 0.569840291])  # no simple sum of them is 0
_DIGITS = 9  # of a logarithm, that rounding errors leave alone


class _Amounts:
    """Each line in this period and in the one before; and the sum, difference and mean of any two."""

    def __init__(self, lines: list[Part]) -> None:
        self.lines = lines
        self.before = [Part(moved(x.term, 0, -1), 1) for x in lines if isinstance(x.term, Ref)]
        own, (first, second) = np.arange(len(lines)), np.triu_indices(len(lines), 1)
        self._first, self._second = np.append(first, own), np.append(second, own + len(lines))
        self._some = [*lines, *self.before]
        prices = np.array([x.price for x in self._some])
        pairs = prices[self._first] + prices[self._second] + 2
        self.prices = np.concatenate([prices[own], prices[own] + 2, pairs, pairs, pairs, pairs])

    def values(self, target: Target, cells: Ints) -> Floats:
        values = numbers(target.values(self._some, cells))
        a, b = values[self._first], values[self._second]
        return np.concatenate([values, a + b, a - b, b - a, (a + b) / 2])

    def part(self, index: int) -> Part:
        if index < len(self._some):
            return Part(self._some[index].term, self.prices[index])
        form, pair = divmod(index - len(self._some), len(self._first))
        a, b = self._some[self._first[pair]], self._some[self._second[pair]]
        return joined(("+", "-", "-", "AVERAGE")[form], 2, *((b, a) if form == 2 else (a, b)))


def _key(values: Any) -> Any:
    """That of a product is the sum of its factors'."""
    return np.log(np.abs(values)) @ _MIX[: values.shape[-1]]


def ratios(operands: Operands) -> Iterator[Part]:
    """A quotient or a product of two amounts, and a line's growth."""
    target, sample = operands.target, operands.target.sample
    lines = [x for x in cheapest([*operands.numbers, *operands.aligned]) if isinstance(x.term, Ref)]
    if not lines or not (target.line.across or len(target) == 1):
        return
    endless, filled = sample[target.bits[sample] > SURE], sample[target.wanted[sample].real != 0]
    probes = [endless[:1], endless[1:][-1:]] if len(endless) else [filled[-3:]] * (len(filled) > 2)
    amounts = _Amounts(lines[:_MOST_LINES])
    for cells in filter(len, probes):
        values, wanted = amounts.values(target, cells), target.wanted[cells].real
        yield from _pairs(amounts, values, wanted)
        now, before = values[: 2 * len(amounts.lines)].reshape(2, len(amounts.lines), -1)
        for k in np.flatnonzero((np.abs(now / before - 1 - wanted) < 1e-12).all(1)).tolist():
            yield joined("-", 1, joined("/", 2, amounts.lines[k], amounts.before[k]), 1)


def _pairs(amounts: _Amounts, values: Floats, wanted: Floats) -> Iterator[Part]:
    keys, prices = _key(values), amounts.prices
    order = np.lexsort((prices, values[:, 0] < 0, keys.round(_DIGITS)))
    listed = keys[order].round(_DIGITS)
    for name, scale in product("/*", _SCALES):
        needed = _key(wanted / scale) + keys if name == "/" else _key(wanted * scale) - keys
        found = order[listed.searchsorted(needed.round(_DIGITS)).clip(max=len(order) - 1)]
        hits = np.flatnonzero(np.abs(keys[found] - needed) < 1e-11)
        signs = np.sign(values[hits, 0] * values[found[hits], 0] * wanted[0])
        dearness = prices[hits] + prices[found[hits]] + (values[hits, 0] < 0)
        for k in np.argsort(dearness, kind="stable")[:4].tolist():
            made = joined(name, 2, amounts.part(int(found[hits[k]])), amounts.part(int(hits[k])))
            made = joined("*" if name == "/" else "/", 3, made, scale) if scale > 1 else made
            made = Part(tidied(made.term), made.price) if name == "*" else made
            yield made if signs[k] > 0 else joined("NEG", 2, made)
