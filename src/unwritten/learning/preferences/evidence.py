"""What the data say about preferences, and what a rule's amount is in each of their rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array, hstack

from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Rows, excess
from unwritten.learning.candidates.candidate import Watched
from unwritten.learning.default.effects import Trial, effects
from unwritten.learning.preferences.likelihood import Choices, Likelihood
from unwritten.learning.sample import Sample
from unwritten.rules.syntax import Force, Rule

# Under a bound this far below it, what a change does to a row's excess is what it does to its value.
_FAR_BELOW = -1e5
_DECIMALS = 8


@dataclass(frozen=True, eq=False)
class Readings:
    """A rule's amount, case by case. An *observation* is an example, or a change to one."""

    cases: int
    case: Ints
    observation: Ints
    value: Floats
    before: Floats | None = None  # for a change: the value in the example itself


class Evidence(ABC):
    sample: Sample
    likelihood: Likelihood

    @property
    @abstractmethod
    def observations(self) -> int: ...

    @abstractmethod
    def readings(self, rule: Rule) -> Readings: ...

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

    sample: Sample
    likelihood: Likelihood
    example: Ints  # per row
    baseline: Ints  # per row
    baselines: csr_array  # (examples, baselines): the chosen example, or the mean of a group

    @property
    def observations(self) -> int:
        return len(self.sample)

    def readings(self, rule: Rule) -> Readings:
        rows = ground(rule, self.sample.stack)
        values = _per_case(rule, rows, rows.values(self.sample.batch.values))
        exists = np.bincount(rows.case, minlength=len(values)) > 0
        example = self.sample.batch.example[rows.member]
        case, layer = np.nonzero(exists[:, None] & (example >= 0))
        return Readings(len(values), case, example[case, layer], _counted(rule, values[case, layer]))

    @cached_property
    def _selectors(self) -> tuple[csr_array, csr_array]:
        return one_hot(self.example, len(self.sample)), one_hot(self.baseline, self.baselines.shape[1])

    def in_rows(self, amounts: csr_array) -> csr_array:
        own, shared = self._selectors
        return amounts @ own - (amounts @ self.baselines) @ shared


@dataclass(frozen=True, eq=False)
class Unrivalled(Evidence):
    """Good solutions. Each row is an allowed change that was not made."""

    sample: Sample
    likelihood: Choices
    delta: csc_array  # (decisions of the sample's stack, changes)
    layer: Ints  # per change

    @staticmethod
    def of(sample: Sample, delta: csc_array, example: Ints, weight: Floats) -> "Unrivalled":
        layer = places(sample)[1][example]
        return Unrivalled(sample, Choices(np.arange(len(example)), weight, example), delta, layer)

    def with_rivals(self, rivals: Sequence[tuple[int, Floats]], weight: float) -> "Unrivalled":
        """With whole other solutions, each given with the position of the example that it rivals."""
        starts, columns = self.sample.stack.starts[places(self.sample)[0]], [self.delta]
        for example, values in rivals:
            step = values - self.sample.examples[example].values
            changed = np.flatnonzero(step)
            entries = step[changed], starts[example] + changed, [0, len(changed)]
            columns.append(csc_array(entries, (self.delta.shape[0], 1)))
        return Unrivalled.of(
            self.sample,
            hstack(columns, "csc"),
            np.append(self.likelihood.unit, np.array([example for example, _ in rivals], np.int64)),
            np.append(self.likelihood.weight, np.full(len(rivals), weight)),
        )

    @property
    def observations(self) -> int:
        return len(self.layer)

    @cached_property
    def _trial(self) -> Trial:
        values = self.sample.batch.values[:, : self.layer.max(initial=0) + 1]
        return replace(Trial.of(self.delta, self.layer, self.sample), values=values.T.ravel())

    def readings(self, rule: Rule) -> Readings:
        rows, layers = ground(rule, self.sample.stack), self._trial.layers
        values = rows.values(self.sample.batch.values[:, :layers])
        when = self.sample.present[rows.member[rows.case], :layers]
        low, high = np.full(len(values), -np.inf), np.full(len(values), values.min(initial=0) + _FAR_BELOW)
        found = effects(Watched(rows, np.arange(len(values)), low, high, when), self._trial)
        row, layer = (index[found.place] for index in np.nonzero(when))
        old = values[row, layer]
        new = (old + found.worsens).round(_DECIMALS)
        if rule.force is not Force.MINIMISE:
            old, new = (excess(value, rows.low[row], rows.high[row]) for value in (old, new))
        moved = np.flatnonzero(new != old)
        keys, which = np.unique(
            rows.case[row[moved]] * self.observations + found.change[moved], return_inverse=True
        )
        case, change = np.divmod(keys, self.observations)
        before = _per_case(rule, rows, values)[case, self.layer[change]]
        after = before + np.bincount(which, (new - old)[moved], len(keys))
        return Readings(len(rows.member), case, change, _counted(rule, after), _counted(rule, before))


def places(sample: Sample) -> tuple[Ints, Ints]:
    """Each example's member and layer."""
    member, layer = np.nonzero(sample.present)
    order = np.argsort(sample.batch.example[member, layer])
    return member[order], layer[order]


def one_hot(index: Ints, size: int) -> csr_array:
    """(size, len(index)), with a 1 in each column."""
    return csr_array((np.ones(len(index)), (index, np.arange(len(index)))), (size, len(index)))


def _per_case(rule: Rule, rows: Rows, values: Floats) -> Floats:
    """(rows, layers) -> (cases, layers): the quantity, or the units missed."""
    if rule.force is Force.MINIMISE:
        amounts = np.nan_to_num(values)
    else:
        amounts = excess(values, rows.low[:, None], rows.high[:, None])
    return np.asarray(one_hot(rows.case, len(rows.member)) @ amounts)


def _counted(rule: Rule, amounts: Floats) -> Floats:
    amounts = amounts.round(_DECIMALS - 1)
    return (amounts > 0).astype(float) if rule.force is Force.PREFER else amounts
