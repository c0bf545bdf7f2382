"""What may matter in a solution, read from the types of its objects and facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.ground.rows import Floats, Ints
from unwritten.learning.candidates.schema import Axis, Schema
from unwritten.learning.preferences import soft_candidates
from unwritten.learning.sample import Sample, is_learnable
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, compare, count, fold, number
from unwritten.rules.printer import rule_id
from unwritten.rules.walk import names

_MOST_PATTERNS = 120  # each is grounded before the first question
_MOST_OBJECTS = 200  # a few dozen answers say nothing about more values than this


@dataclass(frozen=True, eq=False)
class Tariff:
    """A value for each object of one dimension. Its features count each object's true decisions."""

    axis: Axis
    atom: s.Call
    labels: tuple[s.Constant, ...]
    position: Ints  # per decision: its object

    def counts(self, solutions: Floats) -> Floats:
        """(solutions, decisions) -> (solutions, objects)."""
        return np.array([np.bincount(self.position, values, len(self.labels)) for values in solutions])

    @property
    def count(self) -> s.Rule:
        """The feature that is the sum of these."""
        return _objective(count(replace(self.atom, arguments=(ANY,) * len(self.atom.arguments))))

    def rule(self, costs: Sequence[float]) -> s.Rule:
        """It lists rewards or penalties, whichever most of them are."""
        sign = -1 if np.median(costs) < 0 else 1
        entries = tuple((label, number(sign * cost)) for label, cost in zip(self.labels, costs, strict=True))
        return _objective(fold(s.Fold.SUM, s.Lookup(entries, self.axis.variable), self.atom), sign)


@dataclass(frozen=True)
class Guesses:
    """Preferences that nobody has stated, simplest first."""

    totals: Sequence[s.Rule] = ()
    patterns: Sequence[s.Rule] = ()  # there are many, and each is less likely
    tariffs: Sequence[Tariff] = ()

    def without(self, rules: Sequence[s.Rule]) -> "Guesses":
        known = set(map(rule_id, rules))
        totals, patterns = (
            [r for r in some if rule_id(r) not in known] for some in (self.totals, self.patterns)
        )
        return Guesses(totals, patterns, self.tariffs)


def guesses_from(instance: Instance, solutions: Floats) -> Guesses:
    is_table = not is_learnable(instance.decisions)
    examples = [Example(str(i), instance, one if is_table else one == 1) for i, one in enumerate(solutions)]
    patterns = soft_candidates(examples, None, _MOST_PATTERNS) if len(examples) > 1 else []
    patterns = list(filterfalse(_pairs_objects, patterns))
    if is_table:
        return Guesses([rule for one in instance.decisions for rule in _of_column(one)], patterns)
    schema = Schema(Sample(examples))
    shape = instance.shape(schema.decision)
    tariffs = [
        Tariff(
            axis,
            schema.atom(named=[axis]),
            tuple(map(constant, instance.sets[axis.set].labels)),
            np.indices(shape)[axis.index].ravel(),
        )
        for axis in schema.axes
        if 1 < axis.size <= _MOST_OBJECTS
    ]
    return Guesses([_objective(term) for term in _totals(schema)], patterns, tariffs)


def _objective(term: s.Expression, weight: float = 1) -> s.Rule:
    return s.Rule(s.Scope(), term, s.Force.MINIMISE, weight)


def near_to(term: s.Expression, level: float) -> s.Rule:
    return s.Rule(s.Scope(), compare(term, "=", number(level)), s.Force.PREFER_NEAR)


def round_figure(level: float) -> float:
    return float(f"{level:.3g}") if abs(level) < 10 else round(float(f"{level:.3g}"))


def category_tests(column: s.Decision) -> list[s.Rule]:
    """For each category of a table's column, the feature that says whether it is chosen."""
    categories = () if column.dimensions else column.categories
    return [_objective(compare(s.Name(column.name), "=", s.Text(category))) for category in categories]


def _of_column(column: s.Decision) -> list[s.Rule]:
    return category_tests(column) or [_objective(s.Name(column.name))]


def _pairs_objects(rule: s.Rule) -> bool:
    """Such a pattern is slow to ground, and has too many variants for a few answers to tell apart."""
    sets = [binder.collection for binder in rule.scope.binders if isinstance(binder, s.Each)]
    return len(set(sets)) < len(sets)


def _totals(schema: Schema) -> Iterator[s.Expression]:
    def atom(term: s.Expression) -> s.Call:
        return schema.atom(named=[axis for axis in schema.axes if axis.variable.name in names(term)])

    yield count(schema.atom())
    for term in schema.numbers(schema.axes):
        yield fold(s.Fold.SUM, term, atom(term))
    tests = [test for axis in schema.axes for test in schema.tests(axis) if not _is_negation(test)]
    tests += [row for row, used in schema.relations(schema.axes) if len(used) > 1]
    for test in tests:
        yield count(atom(test), where=test)
    for axis in schema.codes:
        for label in schema.labels(axis):
            yield count(schema.atom({axis: label}))


def _is_negation(test: s.Expression) -> bool:
    return isinstance(test, s.Not) or (isinstance(test, s.Compare) and test.operators == ("!=",))
