"""A term's value in every record at once, as a spreadsheet would work it out. NaN stands for an error."""

from dataclasses import replace
from typing import Any

import numpy as np

from unwritten.ground.arrays import position_in
from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Fold
from unwritten.sheets import terms as t
from unwritten.sheets.book import Content
from unwritten.sheets.tables import Vector

OPERATORS: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
OPERATORS |= {"min": np.minimum, "max": np.maximum}
# Whole numbers this large, in a text file, may be amounts shown without their cents.
_LARGE = 100


def evaluate(term: t.Term, records: int) -> Floats:
    with np.errstate(all="ignore"):
        values = np.full(records, _value(term), float)
    values[np.isinf(values)] = np.nan
    return values


def _value(term: t.Term) -> Any:
    match term:
        case t.Const(value):
            return np.float64(value)
        case t.Own(vector):
            return _operand(vector)
        case t.Previous(vector):
            return np.append(np.nan, _operand(vector)[:-1])
        case t.Fixed(vector, record):
            return vector.values[record]
        case t.Op(operator, left, right):
            return OPERATORS[operator](_value(left), _value(right))
        case t.Across(fold, vectors):
            return folded(fold, np.stack([vector.values for vector in vectors]))
        case t.Over(fold, vector, span):
            return folded(fold, vector.values[span.start : span.stop])
        case t.SumProduct(first, second):
            return np.nansum(first.values * second.values)
        case t.Grouped():
            return _grouped(term)
        case t.Lookup():
            return _looked_up(term)
        case t.Rank(vector, ascending):
            values = vector.values if ascending else -vector.values
            return np.where(vector.filled, np.searchsorted(np.sort(values), values) + 1, np.nan)
        case t.Payment(rate, periods, principal):
            return _value(principal) * _value(rate) / (1 - (1 + _value(rate)) ** -_value(periods))
    raise AssertionError(term)


def _operand(vector: Vector) -> Floats:
    """In arithmetic an empty cell is 0."""
    has_gaps = vector.content is Content.NUMBER and vector.empty.any()
    return np.where(vector.empty, 0, vector.values) if has_gaps else vector.values


def folded(fold: Fold, values: Floats) -> Any:
    """Along the first axis, passing over empty cells."""
    count = (~np.isnan(values)).sum(0)
    match fold:
        case Fold.COUNT:
            return count.astype(float)
        case Fold.SUM:
            return np.nansum(values, 0)
        case Fold.MEAN:
            return np.nansum(values, 0) / count
        case Fold.PRODUCT:
            return np.where(count, np.nanprod(values, 0), 0)
    return np.where(count, (np.fmin if fold is Fold.MIN else np.fmax).reduce(values, 0), 0)


def _grouped(term: t.Grouped) -> Any:
    known, own = np.unique(term.key.values, return_inverse=True)
    group = position_in(known, term.keys.values)
    kept = (group >= 0) & term.values.filled
    if term.also:
        kept &= term.also.vector.values == term.also.code
    group, values = group[kept], term.values.values[kept]
    counts = np.bincount(group, minlength=len(known)).astype(float)
    if term.fold in (Fold.MIN, Fold.MAX):
        results = np.full(len(known), np.nan)
        (np.fmin if term.fold is Fold.MIN else np.fmax).at(results, group, values)
        return np.nan_to_num(results)[own]
    sums = np.bincount(group, values, len(known))
    return (counts if term.fold is Fold.COUNT else sums if term.fold is Fold.SUM else sums / counts)[own]


def _looked_up(term: t.Lookup) -> Floats:
    known, first = np.unique(term.keys.values, return_index=True)
    wanted = term.key.values
    place = position_in(known, wanted) if term.exact else np.searchsorted(known, wanted, "right") - 1
    return np.where((place < 0) | ~term.key.filled, np.nan, _operand(term.values)[first[place]])


def slack(term: t.Term, records: int) -> Floats:
    """How far off the value may be if the cells that it reads show fewer digits than they once had."""
    with np.errstate(all="ignore"):
        return np.asarray(np.nan_to_num(np.full(records, _slack(term), float), posinf=0))


def _slack(term: t.Term) -> Any:
    match term:
        case t.Own(vector) | t.Previous(vector) | t.Lookup(_, _, vector):
            return _half_unit(vector)
        case t.Fixed(vector, record):
            return _half_unit(vector) * (abs(vector.values[record]) > 1)  # rates are typed in, and exact
        case t.Op("*" | "/" as operator, left, right):
            a, b = np.abs(_value(left)), np.abs(_value(right))
            crossed = _slack(left) * b + _slack(right) * a
            return crossed if operator == "*" else crossed / b**2
        case t.Op(_, left, right):
            return _slack(left) + _slack(right)
        case t.Across(fold, vectors):
            return _of_fold(fold, max(map(_half_unit, vectors)), len(vectors))
        case t.Over(fold, vector, span):
            return _of_fold(fold, _half_unit(vector), len(span))
        case t.Grouped(fold, _, _, values):
            return _of_fold(fold, _half_unit(values), _value(replace(term, fold=Fold.COUNT)))
    return 0.0


def _of_fold(fold: Fold, each: float, count: Any) -> Any:
    """Rounding errors mostly cancel: twice the root of their number is 3.5 standard deviations."""
    return each * np.minimum(count, 2 * np.sqrt(count)) if fold is Fold.SUM else each * (fold is Fold.MEAN)


def _half_unit(vector: Vector) -> float:
    if vector.decimals is None or vector.content is not Content.NUMBER or not vector.filled.any():
        return 0.0
    if vector.decimals == 0:
        is_shown = vector.table.page.formats is not None
        return 0.5 * bool(is_shown and np.nanmax(np.abs(vector.values)) >= _LARGE)
    return 0.5 * 10.0**-vector.decimals
