"""The literals that clauses over a table are made of, listed once in lexicographic order."""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from unwritten.ground.rows import Floats, Mask
from unwritten.learning.tables.numerals import roundest
from unwritten.learning.tables.table import FEW_VALUES, Table
from unwritten.rules.build import compare, number
from unwritten.rules.syntax import Comparator, Decision, Expression, Listed, Member, Name, Not, Sort, Text

_HOLDS = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
    ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
OPPOSITE: dict[Comparator, Comparator] = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_QUANTILES = np.linspace(0, 1, 7)[1:-1]
# Comparisons grow with the square of the width. Past this many, those that valid rows break least are kept.
_MOST_COMPARISONS = 300


@dataclass(frozen=True)
class Among:
    """A Boolean or a category takes one of `allowed`, which are positions among its `size` values."""

    column: int
    allowed: frozenset[int]
    size: int

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def fails(self, values: Floats) -> Mask:
        """Where it is known to be false."""
        cells = values[:, self.column]
        if len(barred := self.opposite().allowed) == 1:
            return np.equal(cells, min(barred))
        verdicts = np.array([position in barred for position in range(self.size + 1)])
        return verdicts[np.fmin(cells, self.size).astype(np.intp)]

    def opposite(self) -> "Among":
        return replace(self, allowed=frozenset(range(self.size)) - self.allowed)

    def expression(self, decisions: Sequence[Decision]) -> Expression:
        decision = decisions[self.column]
        name = Name(decision.name)
        if decision.sort is Sort.BOOLEAN:
            return name if 1 in self.allowed else Not(name)
        direct = 2 * len(self.allowed) <= self.size
        texts = [
            Text(decision.categories[at]) for at in sorted((self if direct else self.opposite()).allowed)
        ]
        if len(texts) == 1:
            return compare(name, "=" if direct else "!=", texts[0])
        return Member(name, Listed(tuple(texts))) if direct else Not(Member(name, Listed(tuple(texts))))


@dataclass(frozen=True)
class Bound:
    """A number against a constant."""

    column: int
    comparator: Comparator
    value: float

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    def fails(self, values: Floats) -> Mask:
        return _fails(values[:, self.column] - self.value, self.comparator)

    def opposite(self) -> "Bound":
        return replace(self, comparator=OPPOSITE[self.comparator])

    def expression(self, decisions: Sequence[Decision]) -> Expression:
        return compare(Name(decisions[self.column].name), self.comparator, number(self.value))


@dataclass(frozen=True)
class Comparison:
    """Two columns. For categories, `translation` has the left's position for each of the right's, or -1."""

    left: int
    comparator: Comparator
    right: int
    translation: tuple[int, ...] = ()

    @property
    def columns(self) -> tuple[int, ...]:
        return self.left, self.right

    def fails(self, values: Floats) -> Mask:
        right = values[:, self.right]
        if self.translation:
            right = np.array([*self.translation, np.nan])[
                np.fmin(right, len(self.translation)).astype(np.intp)
            ]
        return _fails(values[:, self.left] - right, self.comparator)

    def opposite(self) -> "Comparison":
        return replace(self, comparator=OPPOSITE[self.comparator])

    def expression(self, decisions: Sequence[Decision]) -> Expression:
        return compare(Name(decisions[self.left].name), self.comparator, Name(decisions[self.right].name))


Literal = Among | Bound | Comparison


def _fails(differences: Floats, comparator: Comparator) -> Mask:
    failed: Mask = abs(differences) > 0 if comparator == "=" else _HOLDS[OPPOSITE[comparator]](differences, 0)
    return failed


@dataclass(frozen=True, eq=False)
class Space:
    """Each literal has an *extent*: a bit for each value of its columns at which it holds.

    Among literals about the same columns, one implies another exactly if its extent is a subset.
    """

    literals: tuple[Literal, ...]
    extents: tuple[int, ...]

    @staticmethod
    def of(table: Table) -> "Space":
        cuts = _telling_cuts(table)
        found = [pair for at in range(len(table.decisions)) for pair in _about(table, at, cuts.get(at, []))]
        comparisons = list(_comparisons(table))
        if len(comparisons) > _MOST_COMPARISONS:
            some = np.asfortranarray(table.values[table.valid][:2000])
            rarest = np.argsort([literal.fails(some).sum() for literal, _ in comparisons], kind="stable")
            comparisons = [comparisons[at] for at in sorted(rarest[:_MOST_COMPARISONS])]
        found += comparisons
        return Space(tuple(literal for literal, _ in found), tuple(extent for _, extent in found))

    def __len__(self) -> int:
        return len(self.literals)

    def failures(self, values: Floats) -> Mask:
        """(literals, rows)."""
        return np.array([literal.fails(values) for literal in self.literals], bool).reshape(
            len(self), len(values)
        )

    def kin(self) -> list[list[int]]:
        """For each literal, all that are about the same columns."""
        groups: dict[tuple[int, ...], list[int]] = {}
        for at, literal in enumerate(self.literals):
            groups.setdefault(literal.columns, []).append(at)
        return [groups[literal.columns] for literal in self.literals]


def _about(table: Table, column: int, cuts: Sequence[float]) -> Iterator[tuple[Literal, int]]:
    """One column's literals, each extent once."""
    decision, levels = table.decisions[column], table.levels[column]
    literals: list[Literal]
    if decision.sort in (Sort.BOOLEAN, Sort.CATEGORY):
        levels = np.arange(float(len(decision.categories) or 2))
        literals = [Among(column, frozenset([at]), len(levels)) for at in reversed(range(len(levels)))]
        literals += [literal.opposite() for literal in literals]
    elif len(levels) <= FEW_VALUES:
        comparators: tuple[Comparator, ...] = (
            ("=", "<=", ">=", "!=") if len(levels) < 3 else ("<=", ">=", "=", "!=")
        )
        literals = [Bound(column, comparator, v) for comparator in comparators for v in levels.tolist()]
        levels = np.append(levels, levels + 1) if len(levels) == 1 else levels
    else:
        ends = levels[np.searchsorted(levels, cuts, "right").clip(1, len(levels) - 1)[:, None] - [1, 0]]
        literals = [
            bound for low, high in np.unique(ends, axis=0) for bound in bounds_between(column, low, high)
        ]
        levels = np.unique(ends)
    probe = np.broadcast_to(levels[:, None], (len(levels), column + 1))
    seen = {0, 2 ** len(levels) - 1}
    for literal in literals:
        if (extent := _extent(~literal.fails(probe))) not in seen:
            seen.add(extent)
            yield literal, extent


def bounds_between(column: int, low: float, high: float) -> tuple[Bound, Bound]:
    """The literals, with a round constant, that hold up to `low` and from `high`."""
    cut = roundest(low, high)
    below = Bound(column, "<" if cut >= high else "<=", cut)
    return below, below.opposite()


def _extent(holds: Mask) -> int:
    return sum(1 << int(at) for at in np.flatnonzero(holds))


def _telling_cuts(table: Table) -> dict[int, list[float]]:
    """Where to cut each measurement: at quantiles, around the valid rows, and where a decision tree does."""
    cuts: dict[int, list[float]] = {}
    for column in table.measurements:
        cells = table.values[:, column]
        good = cells[table.valid & ~np.isnan(cells)]
        ends = [math.nextafter(good.min(), -math.inf), good.max()] if len(good) else []
        inside = [end for end in ends if np.nanmin(cells) <= end < np.nanmax(cells)]
        cuts[column] = [*np.nanquantile(cells, _QUANTILES), *inside]
    if cuts and not table.valid.all():
        from sklearn.tree import DecisionTreeClassifier

        # The tree works in single precision, so it is shown each value's rank.
        ranks = np.column_stack(
            [np.searchsorted(levels, c) for levels, c in zip(table.levels, table.values.T, strict=True)]
        )
        tree = DecisionTreeClassifier(max_leaf_nodes=24, random_state=0).fit(ranks, table.valid).tree_
        for column, rank in zip(tree.feature.tolist(), tree.threshold.tolist(), strict=True):
            if column in cuts:
                cuts[column].append(table.levels[column][int(rank)])
    return cuts


def _comparisons(table: Table) -> Iterator[tuple[Literal, int]]:
    """Between numbers whose ranges overlap, and between categories that share values."""
    for left, right in combinations(table.numbers, 2):
        (a, b), (c, d) = table.levels[left][[0, -1]], table.levels[right][[0, -1]]
        if min(b, d) - max(a, c) >= 0.1 * max(b - a, d - c):
            ties = bool(np.intersect1d(table.levels[left], table.levels[right]).size)
            is_real = Sort.REAL in (table.decisions[left].sort, table.decisions[right].sort)
            comparators: list[Comparator] = ["<=", ">="]
            comparators += ["<", ">", "=", "!="] if ties and not is_real else []
            for comparator in comparators:
                yield (
                    Comparison(left, comparator, right),
                    _extent(~_fails(np.array([-1.0, 0, 1]), comparator)),
                )
    for left, right in combinations(table.columns(Sort.CATEGORY), 2):
        position = {name: at for at, name in enumerate(table.decisions[left].categories)}
        translation = tuple(position.get(name, -1) for name in table.decisions[right].categories)
        if sum(at >= 0 for at in translation) > 1:
            yield Comparison(left, "=", right, translation), 0b01
            yield Comparison(left, "!=", right, translation), 0b10
