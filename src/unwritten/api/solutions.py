"""What `solve`, `repair` and `compare` hand back, and the steps that they share."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from unwritten.api.checking import Violation, judge
from unwritten.api.conflicts import Conflict, Reason, explained
from unwritten.api.data import Data, Reading, named_examples, options_of
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance, Value
from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.ground.rows import Floats
from unwritten.io.read import read_decisions, read_values
from unwritten.io.write import cells, decided, listed, write_examples
from unwritten.io.write_grid import settled
from unwritten.rules.syntax import Force, Model, Sort
from unwritten.solving.breaches import closest
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found
from unwritten.solving.problem import Problem
from unwritten.solving.settled import Pin

__all__ = ["Conflict", "Reason", "explained"]

Status = Literal["optimal", "feasible", "impossible", "unknown"]


@dataclass(frozen=True)
class Solution:
    """`decisions` has each true decision's objects and values or, for a table, each variable's value."""

    example: str
    cost: float
    decisions: tuple[tuple[Value | None, ...], ...]
    violations: tuple[Violation, ...] = field(default=(), kw_only=True)  # of a closest plan, or in the past


@dataclass(frozen=True)
class Solved:
    """The status is "impossible" only where that is proven, and "unknown" where the time ran out first.

    Where it is impossible, `closest` has the plan with the fewest breaches, and `save` writes that.
    """

    status: Status
    solutions: Sequence[Solution] = ()
    conflict: Conflict | None = None
    notes: tuple[str, ...] = ()
    _examples: Examples | None = field(default=None, repr=False, compare=False)
    closest: Sequence[Solution] = field(default=(), kw_only=True)
    _is_final: bool = field(default=False, kw_only=True, repr=False)  # more time would find nothing better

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


def solutions_of(model: Model, examples: Sequence[Example], *, judged: bool = False) -> list[Solution]:
    """Only if `judged` are they checked against the hard rules."""
    rules = tuple(rule for rule in model.active if judged or rule.force is not Force.MUST)
    found = judge(replace(model, rules=rules), [Examples(tuple(examples))], lambda note: None)
    return [
        Solution(example.id, checked.cost + 0.0, decisions_of(example), violations=checked.violations)
        for example, checked in zip(examples, found, strict=True)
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
    """A pin that gives a decided value, such as a start, settles that too."""
    pins, options = [], options_of(reading)
    for source, truth in ((pin, 1.0), (forbid, 0.0)):
        if source is None or (isinstance(source, list | tuple) and not source):
            continue
        values = read_values(source, instance, options) if instance.decided else {}
        if values and not truth:
            raise InputError("--forbid rules out whole rows. To rule out a value, add a rule with != in it")
        pins += [Pin(place, truth) for place in read_decisions(source, instance, options).tolist()]
        pins += [Pin(*value) for value in values.items()]
    return pins


def fallback(
    grounded: Grounded,
    pins: Sequence[Pin],
    effort: Effort,
    example: str,
    *,
    kept: Sequence[Pin] = (),
    near: Floats | None = None,
) -> tuple[Conflict, Floats | None]:
    """Why there is no solution, and the plan that comes closest. A table's row is no plan."""
    problem = Problem.of(grounded)
    is_plan = bool(problem.instance.decisions[0].dimensions)
    limit = Limit.of(effort, "There is no solution. Finding out why", 0, 1 / 2).part(1 / (1 + is_plan))
    conflict = explained(problem, pins, limit, example, kept)
    if not is_plan:
        return conflict, None
    found = closest(
        problem, pins, Limit.of(effort, "Finding the closest plan", 1 / 2, 1 / 2), effort.seed, near
    )
    return conflict, found.values if isinstance(found, Found) else None
