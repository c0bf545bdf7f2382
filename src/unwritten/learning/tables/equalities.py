"""Linear equalities among the valid rows: exact, or within the rounding of their cells."""

from collections.abc import Iterator, Sequence

import numpy as np

from unwritten.findings import Effort
from unwritten.ground.rows import TOLERANCE, Floats
from unwritten.learning.tables.face_search import roundings
from unwritten.learning.tables.linear import Linear, Terms, total
from unwritten.learning.tables.numerals import roundest, significant
from unwritten.learning.tables.table import Table

_FITTED_ROWS = 600
_EXCEPTIONS = 0.06  # the greatest share of the rows that may break an equality
_THIN = 0.02  # an equality's give, as a share of its column's spread


def equalities(table: Table, effort: Effort) -> Iterator[tuple[int, Linear]]:
    """Each column that follows from earlier ones, with the rule that says how."""
    random = np.random.default_rng(effort.seed)
    rows = random.permutation(table.values[table.valid])[:20_000]
    free: list[int] = []
    for column in table.summable:
        if effort.expired:
            return
        terms = _regression(rows, free, column, random) if free else None
        rule = terms and _equality(terms, column, rows, table)
        if rule:
            yield column, rule
        elif np.isnan(rows[:, column]).mean() < 0.2:
            free.append(column)


def _regression(rows: Floats, free: Sequence[int], column: int, random: np.random.Generator) -> Terms | None:
    """Least trimmed squares, so that a few wrong rows do not bend the fit."""
    cells = rows[:, [*free, column]]
    cells = cells[~np.isnan(cells).any(1)][:_FITTED_ROWS]
    if len(cells) < 2 * len(free) + 4 or not (spread := _spread(cells))[-1]:
        return None
    spread[spread == 0] = 1
    scaled = (cells - np.median(cells, 0)) / spread
    inputs, output = np.column_stack([scaled[:, :-1], np.ones(len(cells))]), scaled[:, -1]
    keep = len(cells) - int(_EXCEPTIONS * len(cells))
    for start in (
        np.argsort(abs(scaled).max(1))[:keep],
        *(random.permutation(len(cells))[: 2 * len(free) + 4] for _ in range(3)),
    ):
        chosen = start
        for _ in range(4):
            weights = np.linalg.lstsq(inputs[chosen], output[chosen])[0]
            misses = abs(inputs @ weights - output)
            chosen = np.argsort(misses)[:keep]
        if (miss := misses[chosen].max()) < _THIN:
            needed = np.flatnonzero(abs(weights[:-1]) > max(miss, 1e-9))
            weights = np.linalg.lstsq(inputs[chosen][:, [*needed, -1]], output[chosen])[0][:-1]
            factors = (-weights * spread[-1] / spread[needed]).tolist()
            return (
                (*zip([free[int(at)] for at in needed], factors, strict=True), (column, 1.0))
                if factors
                else None
            )
    return None


def _spread(cells: Floats) -> Floats:
    """Each column's deviation, with its wildest cells reined in."""
    spread: Floats = np.clip(cells, *np.quantile(cells, [0.02, 0.98], 0)).std(0)
    return spread


def _equality(terms: Terms, column: int, rows: Floats, table: Table) -> Linear | None:
    """The cheapest spelling that fits about as well as the best."""
    if len(terms) == 2 and not any(at in table.numbers for at, _ in terms):
        return None  # two Booleans that agree read better as clauses
    precise = tuple((at, significant(weight, 10)) for at, weight in terms)
    rules = [_band(option, rows) for option in (*roundings(terms), precise)]
    gives = [(rule.high - rule.low) / abs(dict(rule.terms)[column]) for rule in rules]
    snug = [rule for rule, give in zip(rules, gives, strict=True) if give <= 1.5 * min(gives)]
    return min(snug, key=lambda rule: rule.price(len(table.decisions)))


def _band(terms: Terms, rows: Floats) -> Linear:
    sums = total(terms, rows)
    sums = sums[~np.isnan(sums)]
    centre = float(np.median(sums))
    usual = float(np.quantile(abs(sums - centre), 1 - _EXCEPTIONS, method="lower"))
    if usual <= TOLERANCE:
        centre = roundest(centre - TOLERANCE / 2, centre + TOLERANCE / 2)
        return Linear(terms, centre, centre)
    centre = roundest(centre - usual / 2, centre + usual / 2)
    misses = abs(sums - centre)
    widest = float(misses[misses <= 4 * usual].max())
    give = roundest(widest * (1 - 1e-9), 1.3 * widest)
    return Linear(terms, significant(centre - give, 12), significant(centre + give, 12))
