"""The examples that a search looks at, and quantities measured on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.ground.batch import Batch
from unwritten.ground.conditions import Conditions
from unwritten.ground.demands import between
from unwritten.ground.frame import Frame
from unwritten.ground.grounder import rows_of
from unwritten.ground.operators import as_sums
from unwritten.ground.rows import Floats, Ints, Mask, Rows
from unwritten.ground.stack import Facts
from unwritten.rules.expand import expanded
from unwritten.rules.syntax import Decision, Expression, Rule, Scope, Sort

# Changes are tried on 12 to 48 examples, as so many decisions allow. The evidence is scaled up to the rest.
FEWEST_STUDIED, _STUDIED, _STUDIED_VALUES = 12, 48, 12_000
# A sample holds this many decisions in all, and this many in its different instances, on which every
# candidate is grounded. A year of months may be up to four times as wide.
_VALUES, _WIDTH, _FEWEST_INSTANCES = 150_000, 30_000, 12


def is_learnable(decisions: Sequence[Decision]) -> bool:
    return len(decisions) == 1 and decisions[0].sort is Sort.BOOLEAN and bool(decisions[0].dimensions)


def draw(examples: Sequence[Example], pool: Ints, needed: Ints, seed: int) -> Ints:
    """As many examples of the pool as a search can afford, at random but with the `needed` ones."""
    order = np.random.default_rng(seed).permutation(pool)
    order = order[np.argsort(~np.isin(order, needed), kind="stable")]
    instances: set[Instance] = set()
    drawn: list[int] = []
    width = values = 0
    for position in order.tolist():
        instance = examples[position].instance
        wider = width + instance.width * (instance not in instances)
        if drawn and (
            values + instance.width > _VALUES
            or (
                wider > _WIDTH
                and wider > width
                and (len(instances) >= _FEWEST_INSTANCES or wider > 4 * _WIDTH)
            )
        ):
            continue
        instances.add(instance)
        drawn.append(position)
        width, values = wider, values + instance.width
    return np.array(drawn if len(drawn) < len(pool) or len(pool) > _STUDIED else sorted(drawn))


class Sample:
    """Examples that all have one Boolean `decide` line."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = tuple(examples)
        self.batch = Batch.of(examples)
        self.stack = self.batch.stack
        self.decision = examples[0].instance.decisions[0]
        self.present: Mask = self.batch.example >= 0  # (members, layers)
        layer, member = np.nonzero(self.present.T)
        # The studied examples, by member and layer: as many different instances as there are.
        affordable = np.searchsorted(np.cumsum(self.stack.widths[member]), _STUDIED_VALUES)
        studied = np.clip(affordable, FEWEST_STUDIED, _STUDIED)
        self.studied_member: Ints = member[:studied]
        self.studied_layer: Ints = layer[:studied]
        layers = self.studied_layer.max() + 1
        self.studied_values: Floats = np.ascontiguousarray(
            self.batch.values[:, :layers].T
        )  # (layers, decisions)
        self.studied: Mask = np.zeros((len(self.stack), layers), bool)
        self.studied[self.studied_member, self.studied_layer] = True
        self._frames: dict[Scope, Frame] = {}
        self._facts: dict[tuple[Scope, Expression], Facts] = {}

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def sizes_vary(self) -> bool:
        return len(set(self.stack.widths.tolist())) > 1

    def per_example(self, member: Ints, amounts: Floats | Mask) -> Floats:
        """Add up (rows, layers) by example. `member` is each row's."""
        example = self.batch.example[member] + 1
        return np.bincount(example.ravel(), amounts.ravel(), len(self) + 1)[1:].astype(float)

    def cases(self, scope: Scope) -> Frame:
        """The cases of a scope without decisions, in a frame of the caller's own."""
        evaluator = Conditions(self.stack)
        if scope not in self._frames:
            self._frames[scope] = evaluator.expand(scope, evaluator.root)
        known = self._frames[scope]
        return Frame(known.member, evaluator.root, known.origin, known.own)

    def facts(self, scope: Scope, expression: Expression) -> Facts:
        """The expression in each case of the scope; NaN where it names nothing."""
        if (scope, expression) not in self._facts:
            evaluator, frame = self._evaluator(scope)
            facts = evaluator.facts(expression, frame)
            values = np.where(frame.void | evaluator.root.void[frame.member], np.nan, facts.values)
            self._facts[scope, expression] = Facts(values, facts.kind, facts.set, facts.objects)
        return self._facts[scope, expression]

    def measure(self, scope: Scope, quantity: Expression) -> "Measure":
        evaluator, frame = self._evaluator(scope)
        sums = as_sums(evaluator.term(expanded(Rule(scope, quantity), (self.decision,)).body, frame))
        exists = ~(frame.void | evaluator.root.void[frame.member])
        rows = rows_of([between(sums, -np.inf, np.inf).where(exists)], frame, evaluator)
        member = rows.member[rows.case]
        return Measure(self, scope, quantity, rows, member, rows.values(self.batch.values).round(9))

    def _evaluator(self, scope: Scope) -> tuple[Conditions, Frame]:
        evaluator, frame = Conditions(self.stack), self.cases(scope)
        assert frame.outer is not None
        evaluator.root = frame.outer
        return evaluator, frame


@dataclass(frozen=True, eq=False)
class Measure:
    """A quantity, such as a count, in each case of a scope and each example."""

    sample: Sample
    scope: Scope
    quantity: Expression
    rows: Rows  # one for each case that exists, without bounds
    member: Ints  # per row
    values: Floats  # (rows, layers)

    @cached_property
    def present(self) -> Mask:
        """(rows, layers): the layer holds an example of the row's instance."""
        return self.sample.present[self.member]

    def facts(self, expression: Expression) -> Floats:
        """Per row."""
        return self.sample.facts(self.scope, expression).values[self.rows.case]
