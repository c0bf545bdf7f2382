"""What `solve`, `repair` and `compare` hand back, and the steps that they share."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from unwritten.api.data import Data, Reading, named_examples, options_of
from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance, Value
from unwritten.errors import InputError
from unwritten.io.read import read_decisions
from unwritten.io.write import cells, decided, listed, write_examples
from unwritten.io.write_grid import settled
from unwritten.rules.english import english
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Force, Model, Sort
from unwritten.solving.conflict import conflict
from unwritten.solving.explanation import cases_english, pins_english, ranges_english
from unwritten.solving.limit import Limit
from unwritten.solving.problem import Pin, Problem

Status = Literal["optimal", "feasible", "impossible", "unknown"]


@dataclass(frozen=True)
class Solution:
    """`decisions` has each true decision's objects and values or, for a table, each variable's value."""

    example: str
    cost: float
    decisions: tuple[tuple[Value | None, ...], ...]


@dataclass(frozen=True)
class Reason:
    """One rule's part in a conflict. `rule` is its id, or None for pins and for the ranges of numbers."""

    rule: str | None
    english: str
    cases: tuple[str, ...]


@dataclass(frozen=True)
class Conflict:
    """Demands that cannot all be met. If `minimal`, it is proven that none can be left out."""

    example: str
    reasons: tuple[Reason, ...]
    minimal: bool

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(reason.rule for reason in self.reasons if reason.rule)


@dataclass(frozen=True)
class Solved:
    """The status is "impossible" only where that is proven, and "unknown" where the time ran out first."""

    status: Status
    solutions: Sequence[Solution] = ()
    conflict: Conflict | None = None
    notes: tuple[str, ...] = ()
    _examples: Examples | None = field(default=None, repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the solutions as .csv, .tsv or .xlsx: whole, or not at all."""
        if self._examples is None:
            raise InputError("there are no solutions to write", path)
        write_examples(path, self._examples)

    def to_frame(self) -> Any:
        """The solutions as a pandas data frame, in the form of the .csv file. Without any, it is empty."""
        import pandas  # type: ignore[import-untyped]

        header, *rows = [()] if self._examples is None else listed(self._examples)
        return pandas.DataFrame(rows, columns=header)

    def _repr_html_(self) -> str | None:
        """Without solutions there is nothing to draw, and a notebook shows the status as text."""
        from unwritten.reporting.fragments import examples_html

        return None if self._examples is None else examples_html(self._examples.items, self._examples.titles)


def solutions_of(model: Model, examples: Sequence[Example]) -> list[Solution]:
    preferences = [rule for rule in model.active if rule.force is not Force.MUST]
    costs = [rule.weight for rule in preferences] @ amounts(preferences, examples)
    return [
        Solution(example.id, round(cost, 9) + 0.0, decisions_of(example))
        for example, cost in zip(examples, costs.tolist(), strict=True)
    ]


def decisions_of(example: Example) -> tuple[tuple[Value | None, ...], ...]:
    decision = example.instance.decisions[0]
    return tuple(decided(example) if decision.dimensions else cells(example).items())


def one_example(examples: Examples, wanted: object, model: Model) -> Example:
    """The one whose objects and facts are meant, which among grids is the first that is yet to be planned.

    Its categories are the declared ones, if there are any.
    """
    every = replace(examples, items=(*examples.unplanned, *examples.items))
    named = named_examples(every, wanted)
    first, *others = [one for one in named if one.origin and one.origin.is_unplanned][:1] or named
    if any(other.instance is not first.instance or other.origin for other in others):
        raise InputError(
            f"the {len(examples):,} examples have different objects, facts or filled-in cells. "
            f'Choose one, as in --example "{first.id}"',
            first.source,
        )
    pairs = zip(model.decisions, first.instance.decisions, strict=False)
    decisions = tuple(declared if declared.categories else seen for declared, seen in pairs)
    for decision in decisions:
        if decision.sort is Sort.CATEGORY and not decision.categories:
            raise InputError(
                f'nothing says what {decision.name} can be. List its values, as in category in {{"a", "b"}}',
                model.file,
            )
    return replace(first, instance=replace(first.instance, decisions=decisions or first.instance.decisions))


def kept(example: Example, afresh: bool) -> list[Pin]:
    """What a plan keeps of the grid that it fills in, beside its absences and history."""
    return [] if afresh else [Pin(at, float(example.values[at])) for at in settled(example)]


def pins_of(pin: Data | None, forbid: Data | None, instance: Instance, reading: Reading) -> list[Pin]:
    return [
        Pin(place, value)
        for source, value in ((pin, 1.0), (forbid, 0.0))
        if source is not None
        for place in read_decisions(source, instance, options_of(reading)).tolist()
    ]


def explained(problem: Problem, pins: Sequence[Pin], limit: Limit, example: str) -> Conflict:
    """Why the problem, which is known to have no solution, has none."""
    found, instance = conflict(problem, pins, limit), problem.instance
    reasons = []
    for rule in dict.fromkeys(case.rule for case in found.cases):
        wheres = [problem.rows[rule].binding(case.number) for case in found.cases if case.rule == rule]
        sentence = english(rule, instance.decisions)
        cases = [text for text in cases_english(rule, instance, wheres) if wheres[0] or text.endswith(")")]
        reasons.append(Reason(rule_id(rule), sentence, tuple(cases)))
    for value, sentence in ((1, "Some decisions are pinned."), (0, "Some decisions are forbidden.")):
        if some := [pin for pin in found.pins if pin.value == value]:
            reasons.append(Reason(None, sentence, tuple(pins_english(instance, some))))
    if ranges := ranges_english(problem, [case.rule for case in found.cases]):
        reasons.append(Reason(None, "Values were sought only in these ranges.", tuple(ranges)))
    return Conflict(example, tuple(reasons), found.minimal)
