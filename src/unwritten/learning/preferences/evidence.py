"""What the data say about preferences, and what a rule's amount is in each of their rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from unwritten.data.examples import Example
from unwritten.evidence.sample import Sample, Table
from unwritten.evidence.signals import Applied, Mix, Signal, Trial, grounded
from unwritten.ground.arrays import position_in
from unwritten.ground.batch import Batch
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, excess
from unwritten.learning.preferences.likelihood import Choices, Likelihood
from unwritten.rules.syntax import Force, Rule

_DECIMALS = 8


@dataclass(frozen=True, eq=False)
class Measured:
    """An amount in each of some cases, as a signal on the evidence's table."""

    signal: Signal
    example: Ints  # per case
    cases: Ints | None = None  # among the signal's own; by default all


@dataclass(frozen=True, eq=False)
class Readings:
    """An amount, in the order of the cases. An *observation* is an example, or a change to one."""

    cases: int
    case: Ints
    observation: Ints
    value: Floats
    before: Floats | None = None  # for a change: the value in the example itself


class Evidence(ABC):
    examples: Sequence[Example]
    likelihood: Likelihood

    @property
    @abstractmethod
    def table(self) -> Table:
        """Only for decisions over dimensions."""

    @property
    @abstractmethod
    def observations(self) -> int: ...

    @abstractmethod
    def readings(self, source: Rule | Measured) -> Readings: ...

    def in_rows(self, amounts: csr_array) -> csr_array:
        """(rules, observations) -> (rules, rows of the likelihood)."""
        return amounts

    def amounts(self, rules: Sequence[Rule]) -> Floats:
        """(rules, rows): what each rule costs at a weight of 1, or of -1 if it is a reward."""
        totals = np.zeros((len(rules), self.observations))
        for total, rule in zip(totals, rules, strict=True):
            seen = self.readings(rule)
            change = seen.value if seen.before is None else seen.value - seen.before
            total += np.bincount(seen.observation, change, len(total)) * (-1 if rule.weight < 0 else 1)
        return np.asarray(self.in_rows(csr_array(totals)).toarray().round(_DECIMALS))


@dataclass(frozen=True, eq=False)
class Rated(Evidence):
    """Examples that were chosen among or scored. Each row is an example less the mean of some others."""

    examples: Sequence[Example]
    likelihood: Likelihood
    example: Ints  # per row
    baseline: Ints  # per row
    baselines: csr_array  # (examples, baselines): the chosen example, or the mean of a group

    @cached_property
    def table(self) -> Table:
        return Sample(self.examples).table()

    @property
    def observations(self) -> int:
        return len(self.examples)

    @cached_property
    def _batch(self) -> Batch:
        return Batch.of(self.examples)

    def readings(self, source: Rule | Measured) -> Readings:
        if isinstance(source, Measured):
            values = source.signal.values if source.cases is None else source.signal.values[source.cases]
            return Readings(len(values), np.arange(len(values)), source.example, values)
        rows = ground(source, self._batch.stack)
        values = rows.values(self._batch.values)
        if source.force is not Force.MINIMISE:
            values = excess(values, rows.low[:, None], rows.high[:, None])
        values = _counted(source, one_hot(rows.case, len(rows.member)) @ np.nan_to_num(values))
        exists = np.bincount(rows.case, minlength=len(values)) > 0
        example = self._batch.example[rows.member]
        case, layer = np.nonzero(exists[:, None] & (example >= 0))
        return Readings(len(values), case, example[case, layer], values[case, layer])

    @cached_property
    def _differences(self) -> csr_array:
        shared = self.baselines @ one_hot(self.baseline, self.baselines.shape[1]) if self._is_sparse else 0
        return one_hot(self.example, len(self.examples)) - shared

    @cached_property
    def _is_sparse(self) -> bool:
        """No baseline is the mean of very many examples, so that one matrix can take them off."""
        return bool(self.baselines.nnz <= 20 * self.baselines.shape[1])

    def in_rows(self, amounts: csr_array) -> csr_array:
        rows = amounts @ self._differences
        if self._is_sparse:
            return rows
        return rows - (amounts @ self.baselines) @ one_hot(self.baseline, self.baselines.shape[1])


@dataclass(frozen=True, eq=False)
class Unrivalled(Evidence):
    """Good solutions. Each row is an allowed change that was not made, and its unit is its example."""

    changed: Table
    likelihood: Choices
    delta: csc_array  # (rows of the table, changes)

    @staticmethod
    def of(table: Table, delta: csc_array, example: Ints, weight: Floats) -> "Unrivalled":
        return Unrivalled(table, Choices(np.arange(len(example)), weight, example), delta)

    def __post_init__(self) -> None:
        object.__setattr__(self, "examples", self.changed.sample.examples)

    @property
    def table(self) -> Table:
        return self.changed

    def with_rivals(self, rivals: Sequence[tuple[int, Floats]], weight: float) -> "Unrivalled":
        """With whole other solutions, each given with the position of the example that it rivals."""
        columns, examples = [self.delta], []
        for example, values in rivals:
            step = values - self.examples[example].values
            changed = np.flatnonzero(step)
            rows = position_in(self.table.cells, self.table.sample.stack.starts[example] + changed)
            if (rows >= 0).all():
                columns.append(csc_array((step[changed], rows, [0, len(rows)]), (len(self.table), 1)))
                examples.append(example)
        return replace(
            self,
            delta=hstack(columns, "csc"),
            likelihood=Choices(
                np.arange(len(self.likelihood) + len(examples)),
                np.append(self.likelihood.weight, np.full(len(examples), weight)),
                np.append(self.likelihood.unit, np.array(examples, np.int64)),
            ),
        )

    @property
    def observations(self) -> int:
        return len(self.likelihood)

    @cached_property
    def _trial(self) -> Trial:
        return Trial(self.delta)

    def readings(self, source: Rule | Measured) -> Readings:
        measured = source if isinstance(source, Measured) else self._measured(source)
        cases = np.arange(len(measured.example)) if measured.cases is None else measured.cases
        case, change, step = Signal.entries(measured.signal, self._trial, cases)
        before = measured.signal.values[cases[case]]
        return Readings(len(cases), case, change, (before + step).round(_DECIMALS), before.round(_DECIMALS))

    def _measured(self, rule: Rule) -> Measured:
        rows = ground(rule, self.table.sample.stack)
        signal = grounded(rows, self.table)
        if rule.force is not Force.MINIMISE:
            signal = Applied(lambda inputs, at: excess(inputs[0], rows.low[at], rows.high[at]), [signal])
        per_case = Mix([(1, signal, one_hot(rows.case, len(rows.member)))])
        return Measured(Applied(lambda inputs, _: _counted(rule, inputs[0]), [per_case]), rows.member)


def one_hot(index: Ints, size: int) -> csr_array:
    """(size, len(index)), with a 1 in each column."""
    return csr_array((np.ones(len(index)), (index, np.arange(len(index)))), (size, len(index)))


def _counted(rule: Rule, amounts: Floats) -> Floats:
    amounts = amounts.round(_DECIMALS - 1)
    return (amounts > 0).astype(float) if rule.force is Force.PREFER else amounts
