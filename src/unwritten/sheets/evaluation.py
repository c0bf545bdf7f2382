"""A term's value in many cells at once, as a spreadsheet would work it out."""

import operator
import warnings
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats, Ints
from unwritten.sheets.functions import NUMERIC, TEXTUAL
from unwritten.sheets.grid import BLANK, FALSE, TRUE, Grid, Values, figures, numbers
from unwritten.sheets.terms import Call, Const, Line, Ref, Term, call

COMPARISONS: dict[str, Any] = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def _mode(values: Floats) -> float:
    """The first of the commonest, unless none repeats."""
    value, count = (Counter(values[values == values].tolist()).most_common(1) or [(np.nan, 0)])[0]
    return value if count > 1 else np.nan


# Along the last axis, passing over NaN.
FOLDS: dict[str, Callable[[Floats], Any]] = {
    "SUM": lambda x: np.where(x == x, x, 0).sum(-1),
    "AVERAGE": lambda x: np.where(x == x, x, 0).sum(-1) / (x == x).sum(-1),
    "MAX": lambda x: np.where((x == x).any(-1), np.fmax.reduce(x, -1, initial=np.nan), 0),
    "MIN": lambda x: np.where((x == x).any(-1), np.fmin.reduce(x, -1, initial=np.nan), 0),
    "COUNT": lambda x: (x == x).sum(-1),
    "PRODUCT": lambda x: np.nanprod(x, -1) * (x == x).any(-1),
    "MEDIAN": lambda x: np.nanmedian(x, -1),
    "MODE": lambda x: np.apply_along_axis(_mode, -1, x),
    "STDEV": lambda x: np.nanstd(x, -1, ddof=1),
    "STDEVP": lambda x: np.nanstd(x, -1),
    "VAR": lambda x: np.nanvar(x, -1, ddof=1),
}
LOOKUPS = ("LOOKUP", "BAND", "BAND_DOWN")  # of a key, keys and values: exact, or in rising or falling keys


def evaluate(term: Term, grid: Grid, line: Line, shifts: Mapping[Ref, float] | None = None) -> Values:
    """`shifts` are added to the numbers that some references read."""
    if not len(line):
        return np.zeros(0, complex)
    if isinstance(term, Ref) and term.moves and not shifts:
        return grid.read(term.sheet, *term.at(*line.places))
    with np.errstate(all="ignore"):
        values: Values = np.zeros(len(line), complex) + _Cells(grid, *line.places, shifts or {}).value(term)
    values[~np.isfinite(values)] = np.nan
    return values


def folded(name: str, values: Floats) -> Any:
    if name in ("SUM", "AVERAGE", "MAX", "MIN", "COUNT"):
        return FOLDS[name](values)
    with warnings.catch_warnings(action="ignore"):  # about empty ranges
        return FOLDS[name](values)


def internal_rate(flows: Floats) -> float:
    from scipy.optimize import brentq

    try:
        return float(brentq(lambda rate: np.polyval(flows[::-1], 1 / (1 + rate)), -0.9, 10, xtol=1e-14))
    except (ValueError, RuntimeError):
        return np.nan


@dataclass(frozen=True)
class _Cells:
    grid: Grid
    rows: Ints
    columns: Ints
    shifts: Mapping[Ref, float] = field(default_factory=dict)

    def value(self, term: Term) -> Any:
        """One value for each cell, or one for all."""
        match term:
            case Const(value):
                return np.complex128(self.grid.code(value))
            case Ref():
                values = self.grid.read(term.sheet, *term.at(self.rows, self.columns))
                return values + self.shifts[term] * (values.imag == 0) if term in self.shifts else values
        name, arguments = term.name, term.arguments
        if name in NUMERIC:
            return np.asarray(NUMERIC[name](*[numbers(self.value(argument)) for argument in arguments]))
        if name in TEXTUAL:
            given = [x.tolist() for x in np.broadcast_arrays(self.rows, *map(self.value, arguments))[1:]]
            return self.grid.coded(self._textual(name, row) for row in zip(*given, strict=True))
        if name in FOLDS:
            blocks = [self._block(argument) for argument in arguments]
            count = max(map(len, blocks))
            joined = np.concatenate([x if len(x) == count else x.repeat(count, 0) for x in blocks], 1)
            return np.where(np.isnan(joined).any(1), np.nan, folded(name, figures(joined)))
        if name in (*LOOKUPS, "CROSS", "RANK", "LARGE", "SMALL", "QUARTILE", "IRR") or name.endswith("IFS"):
            ranges = [each for each in arguments if isinstance(each, Ref) and each.size > 1]
            if any(len(self._block(each)) > 1 for each in ranges):
                cells = zip(self.rows[:, None], self.columns[:, None], strict=True)
                return np.hstack(
                    [replace(self, rows=row, columns=column).value(term) for row, column in cells]
                )
            return self._of_lists(term)
        return self._other(name, arguments)

    def _textual(self, name: str, values: tuple[complex, ...]) -> str | float | None:
        try:
            return TEXTUAL[name](*map(self.grid.text, values)) if all(x == x for x in values) else None
        except (ValueError, OverflowError):
            return None

    def _block(self, term: Term) -> Values:
        """(cells, or 1 if all read the same range; the range's cells)."""
        if not isinstance(term, Ref):
            return np.asarray(self.value(term), complex).reshape(-1, 1)
        is_same = term.at(self.rows[0], self.columns[0]) == term.at(self.rows[-1], self.columns[-1])
        rows, columns = term.at(
            self.rows[: 1 if is_same else None, None], self.columns[: 1 if is_same else None, None]
        )
        down, along = np.divmod(np.arange(term.size)[None], term.width)
        values = self.grid.read(term.sheet, rows + down, columns + along)
        return values + self.shifts[term] * (values.imag == 0) if term in self.shifts else values

    def _other(self, name: str, arguments: tuple[Term, ...]) -> Any:
        if name == "COUNTA":
            return (self._block(arguments[0]) != BLANK).sum(1)
        if name == "COUNTBLANK":
            return (self._block(arguments[0]) == BLANK).sum(1)
        if name == "SUMPRODUCT":
            return np.nansum(figures(self._block(arguments[0])) * figures(self._block(arguments[1])), 1)
        if name == "NPV":
            flows = figures(self._block(arguments[1]))
            return np.nansum(
                flows / (1 + numbers(self._block(arguments[0]))) ** np.cumsum(flows == flows, 1), 1
            )
        first, *rest = map(self.value, arguments)
        match name:
            case "LITERALLY":  # a key, spelt so that none of its characters is taken for a wildcard
                return first
            case "IF":
                return np.where(np.isnan(first), np.nan, np.where(first == TRUE, *rest))
            case "CHOOSE":
                return np.select([first == k + 1 for k in range(len(rest))], rest, np.nan)
            case "IFERROR":
                return np.where(np.isfinite(first), first, rest[0])
            case "AND" | "OR":
                holds = (np.all if name == "AND" else np.any)(
                    np.array(np.broadcast_arrays(first, *rest)) == TRUE, 0
                )
            case "=" | "<>":
                holds = (self.grid.keys(first) == self.grid.keys(rest[0])) == (name == "=")
            case _:
                first, rest = numbers(first), [numbers(rest[0])]
                holds = COMPARISONS[name](first.round(10), rest[0].round(10))
        return np.where(np.isnan(first + sum(rest)), np.nan, np.where(holds, TRUE, FALSE))

    def _of_lists(self, term: Call) -> Any:
        """The functions whose ranges are the same for all the cells."""
        name, arguments = term.name, term.arguments

        def listed(index: int) -> Values:
            return np.asarray(self._block(arguments[index])[0])

        if name.endswith("IFS"):
            return self._conditional(name[:-3], arguments)
        if name in ("LARGE", "SMALL", "QUARTILE", "IRR"):
            some = figures(listed(0))[listed(0).imag == 0]
            if name == "IRR":
                return internal_rate(some)
            if name == "QUARTILE":
                return np.quantile(some, numbers(self.value(arguments[1])) / 4) if len(some) else np.nan
            ordered = np.append(np.sort(some)[:: 1 if name == "SMALL" else -1], np.nan)
            return ordered[
                np.nan_to_num(numbers(self.value(arguments[1])) - 1).clip(-1, len(some)).astype(int)
            ]
        key = self.value(arguments[0])
        if name == "RANK":
            sign = 1 if len(arguments) > 2 else -1
            return (
                np.searchsorted(np.sort(sign * figures(listed(1))), sign * figures(key))
                + 1
                + 0 * figures(key)
            )
        place = self._place(name, key, listed(1))
        if name == "CROSS":  # of a key down the side, its keys, the values, a key along the top, and its keys
            along = self._place(name, self.value(arguments[3]), listed(4))
            place = np.where(np.minimum(place, along) < 0, -1, place * len(listed(4)) + along)
        values = listed(2)[place]
        return np.where(place < 0, np.nan, np.where(values == BLANK, 0, values))

    def _place(self, name: str, key: Any, keys: Values) -> Any:
        if name == "BAND" and keys[0].imag:
            known = [self.grid.text(each).casefold() for each in keys]
            return np.array(
                [
                    bisect(known, self.grid.text(each).casefold()) - 1
                    for each in np.nan_to_num(np.atleast_1d(key))
                ]
            )
        if name.startswith("BAND"):
            place = np.searchsorted(np.sort(keys.real), numbers(key).round(10), "right") - 1
            place = place if name == "BAND" else len(keys) - 1 - place
            return np.where(np.isnan(numbers(key)) | (place == len(keys)), -1, place)
        listed, first = np.unique(self.grid.keys(keys), return_index=True)
        place = np.searchsorted(listed, key := self.grid.keys(key)).clip(max=len(listed) - 1)
        return np.where((listed[place] == key) & (key != BLANK), first[place], -1)

    def _conditional(self, fold: str, arguments: tuple[Term, ...]) -> Any:
        """The values, unless it counts; then pairs of a range and a criterion."""
        tests = arguments[fold != "COUNT" :]
        ranges = [self.grid.keys(self._block(each)[0]) for each in tests[::2]]
        values = np.ones(len(ranges[0])) if fold == "COUNT" else figures(self._block(arguments[0])[0])
        criteria = [
            x if isinstance(x, Call) and x.name in (*COMPARISONS, "LIKE") else call("=", x)
            for x in tests[1::2]
        ]
        asked = np.broadcast_arrays(
            self.rows, *(self.grid.keys(self.value(x.arguments[0])) for x in criteria)
        )[1:]
        rows = list(zip(*(each.tolist() for each in asked), strict=True))
        results = {}
        for wanted in set(rows):
            kept = np.all([self._meets(*each) for each in zip(criteria, ranges, wanted, strict=True)], 0)
            results[wanted] = folded(fold, values[kept])
        return np.array([results[wanted] for wanted in rows], float)

    def _meets(self, criterion: Call, cells: Values, wanted: complex) -> Any:
        if criterion.name == "LIKE":
            start = self.grid.text(wanted).casefold()
            return [bool(x.imag) and self.grid.text(x).casefold().startswith(start) for x in cells.tolist()]
        if criterion.name == "=":
            return (cells == wanted) & (wanted != BLANK)
        return COMPARISONS[criterion.name](figures(cells), numbers(wanted))
