"""What may matter in a solution: the grammar's totals and patterns, and a value for each object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance
from unwritten.evidence.sample import Sample, is_learnable
from unwritten.grammar.groups import Groups
from unwritten.grammar.tests import Test
from unwritten.ground.rows import Floats, Ints
from unwritten.io.history import without_history
from unwritten.learning.preferences import soft_candidates
from unwritten.learning.preferences.softening import vocabulary_of
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, call, compare, count, fold, number
from unwritten.rules.printer import rule_id

_PLAIN = 4.0  # bits: the decisions that pass a test no dearer than this have a total of their own
_MOST_PATTERNS = 120  # each is grounded before the first question
_MOST_OBJECTS = 200  # a few dozen answers say nothing about more values than this


@dataclass(frozen=True, eq=False)
class Tariff:
    """A value for each object of one dimension. Its features count each object's true decisions."""

    variable: s.Name
    atom: s.Call
    labels: tuple[s.Constant, ...]
    position: Ints  # per decision: its object

    def counts(self, solutions: Floats) -> Floats:
        """(solutions, decisions) -> (solutions, objects)."""
        rows = solutions[:, : len(self.position)]
        return np.array([np.bincount(self.position, values, len(self.labels)) for values in rows])

    @property
    def count(self) -> s.Rule:
        """The feature that is the sum of these."""
        return _objective(count(replace(self.atom, arguments=(ANY,) * len(self.atom.arguments))))

    def rule(self, costs: Sequence[float]) -> s.Rule:
        """It lists rewards or penalties, whichever most of them are."""
        sign = -1 if np.median(costs) < 0 else 1
        entries = tuple((label, number(sign * cost)) for label, cost in zip(self.labels, costs, strict=True))
        return _objective(fold(s.Fold.SUM, s.Lookup(entries, self.variable), self.atom), sign)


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
    examples = [Example(str(i), instance, one) for i, one in enumerate(solutions)]
    if is_table:
        totals = [rule for one in instance.decisions for rule in _of_column(one)]
        return Guesses(totals, soft_candidates(examples, _MOST_PATTERNS))
    examples = list(Examples(tuple(map(without_history, examples))).without_values())
    sample, first = Sample(examples[:1]), instance.decisions[0]
    vocabulary = vocabulary_of(sample.table(np.arange(sample.stack.width)))
    schema, whole = vocabulary.schema, Groups(vocabulary, (), 0)
    sums = [whole.total(), *(whole.total((), feature.term) for feature, _ in whole.weights)]
    sums += [whole.total([test]) for test in whole.tests if test.price <= _PLAIN and _is_positive(test)]
    for line in instance.decided:
        value = call(line.name, *(schema.axes[at].variable for at in instance.axes(line)))
        sums += [fold(kind, value, schema.atom(named=schema.axes)) for kind in (s.Fold.SUM, s.Fold.MAX)]
    tariffs = [
        Tariff(
            axis.variable,
            schema.atom(named=[axis]),
            tuple(map(constant, objects.labels)),
            np.indices(instance.shape(first))[axis.index].ravel(),
        )
        for axis in schema.axes
        if 1 < axis.size <= _MOST_OBJECTS and not (objects := instance.sets[axis.set]).history
    ]
    return Guesses(list(map(_objective, sums)), soft_candidates(examples, _MOST_PATTERNS), tariffs)


def _is_positive(test: Test) -> bool:
    """A total's weight may have either sign, so the opposite test would add nothing."""
    match test.condition:
        case s.Not() | s.Member() | s.Compare(_, ("!=" | "<",)):
            return False
    return True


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
