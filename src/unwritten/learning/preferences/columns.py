"""Preferences about a table's columns: quantities, categories, thresholds, and two of these at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from unwritten.data.examples import Example
from unwritten.grammar.prices import choice
from unwritten.ground.rows import Floats
from unwritten.learning.preferences.family import Bounds, Family, as_written
from unwritten.learning.tables.literals import Among, Bound, bounds_between
from unwritten.learning.tables.table import FEW_VALUES
from unwritten.rules import syntax as s
from unwritten.rules.build import number

_QUANTILES = np.linspace(0, 1, 9)[1:-1]
# All pairs of conditions are tried while there are at most so many, times the rows. Else only extensions are.
_PAIR_CELLS, _MOST_PAIRS = 4_000_000, 3000


@dataclass(frozen=True)
class _Test:
    literal: Among | Bound
    price: float


class Columns:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.rows, self.decisions = len(examples), examples[0].instance.decisions
        values = np.array([example.values for example in examples], float).T
        self.price = choice(len(self.decisions))
        self.tests = [
            test for at, cells in enumerate(values) for test in self._about(at, cells[~np.isnan(cells)])
        ]
        self.numbers = [at for at, d in enumerate(self.decisions) if d.sort in (s.Sort.INTEGER, s.Sort.REAL)]

    def _about(self, column: int, cells: Floats) -> Iterator[_Test]:
        levels, decision = np.unique(cells), self.decisions[column]
        literals: list[Among | Bound]
        if decision.sort in (s.Sort.BOOLEAN, s.Sort.CATEGORY):
            size = len(decision.categories) or 2
            literals = [Among(column, frozenset({int(level)}), size) for level in levels]
            literals += [literal.opposite() for literal in literals if size > 2]
        elif len(levels) <= FEW_VALUES:
            literals = [Bound(column, "<=", v) for v in levels[:-1].tolist()]
            literals += [Bound(column, ">=", v) for v in levels[1:].tolist()]
        else:
            above = np.unique(
                np.searchsorted(levels, np.quantile(cells, _QUANTILES)).clip(1, len(levels) - 1)
            )
            literals = [
                bound for at in above for bound in bounds_between(column, *levels[[at - 1, at]].tolist())
            ]
        for literal in literals if len(levels) > 1 else ():
            yield _Test(literal, self.price + choice(len(literals)) + 2 * isinstance(literal, Bound))

    def families(self) -> Iterator[Family]:
        for column in self.numbers:
            name = s.Name(self.decisions[column].name)
            quantity = as_written(s.Rule(s.Scope(), name, s.Force.MINIMISE), self.price)
            yield replace(quantity, offspring=partial(self._only_if, column), plain=True)
            bounds = Bounds(s.Scope(), name)
            yield Family(
                quantity.source, self.price + 1, bounds.shapes, offspring=partial(self._only_if, column)
            )
        for test in self.tests:
            wish = as_written(s.Rule(s.Scope(), test.literal.expression(self.decisions)), test.price)
            clauses = partial(self._clauses, [(other, test) for other in self.tests])
            yield replace(wish, offspring=clauses, plain=isinstance(test.literal, Among))
        plain = [test for test in self.tests if isinstance(test.literal, Among)]
        for tests in (self.tests, plain):
            if len(tests) ** 2 / 2 <= min(_MOST_PAIRS, _PAIR_CELLS / self.rows):
                yield from self._clauses(list(combinations(tests, 2)))
                break

    def _clauses(self, pairs: Sequence[tuple[_Test, _Test]]) -> Iterator[Family]:
        """One test or the other, written as an implication."""
        for one, other in pairs:
            if one.literal.column != other.literal.column:
                first, second = sorted((one.literal, other.literal), key=_awkwardness)
                body = s.Implies(*(part.expression(self.decisions) for part in (first.opposite(), second)))
                yield as_written(s.Rule(s.Scope(), body), one.price + other.price)

    def _only_if(self, column: int) -> Iterator[Family]:
        """A quantity that matters more, or less, under some condition."""
        for test in self.tests:
            if test.literal.column != column:
                condition, name = test.literal.expression(self.decisions), s.Name(self.decisions[column].name)
                rule = s.Rule(s.Scope(), s.Conditional(condition, name, number(0)), s.Force.MINIMISE)
                yield as_written(rule, self.price + test.price + 1)


def _awkwardness(literal: Among | Bound) -> tuple[int, int]:
    """Of the literal's opposite as a premise: `colour = "red" ->` reads better than `colour != "red" ->`."""
    if isinstance(literal, Bound):
        return 1, literal.column
    premise = literal.opposite().allowed
    return 2 * (len(premise) > 1 or (literal.size == 2 and premise == {0})), literal.column
