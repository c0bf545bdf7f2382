"""`compare`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Unpack

import numpy as np

from unwritten.api.checking import Violation
from unwritten.api.data import Data, Reading, read, typechecked
from unwritten.api.effort import Progress, effort_of, time_limited
from unwritten.api.rules import RulesSource, model_of
from unwritten.api.solutions import decisions_of, one_example
from unwritten.checking.message import messages
from unwritten.checking.verdict import verdicts
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Value
from unwritten.errors import InputError
from unwritten.io.write import write_examples
from unwritten.rules import syntax as s
from unwritten.rules.english import english
from unwritten.rules.printer import decision_text, rule_id
from unwritten.rules.walk import map_children
from unwritten.solving.comparison import only_allowed_by
from unwritten.solving.limit import Limit
from unwritten.solving.outcomes import Found, Unknown


@dataclass(frozen=True)
class Difference:
    """An example that one file allows, with the other file's `violations` in it."""

    allowed_by: Literal["first", "second"]
    decisions: tuple[tuple[Value | None, ...], ...]
    violations: tuple[Violation, ...]


@dataclass(frozen=True)
class Compared:
    """If `complete`, a file that has no difference to its name is proven to allow nothing more."""

    status: Literal["equivalent", "different", "unknown"]
    differences: tuple[Difference, ...]
    complete: bool
    notes: tuple[str, ...] = ()
    _examples: Examples | None = field(default=None, repr=False, compare=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the differences as the examples "first" and "second"."""
        if self._examples is None:
            raise InputError("there are no differences to write", path)
        write_examples(path, self._examples)


@time_limited
def compare(
    first: RulesSource,
    second: RulesSource,
    data: Data,
    *,
    example: str | int | None = None,
    seed: int = 0,
    time_limit: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Compared:
    """Say whether two sets of hard rules allow the same solutions, for the data's objects and facts."""
    effort = effort_of(seed, time_limit, jobs, None, progress)
    one, other = model_of(first), model_of(second)
    model = replace(one, decisions=_common_decisions(one, other), known=_common_objects(one, other))
    renamed = {_renamed(rule, other, model): rule for rule in other.active}
    examples = typechecked(read(data, reading, model), replace(other, rules=tuple(renamed)))
    start = _start(one_example(examples, example, model))
    ours, theirs = _hard_ids({rule: rule for rule in one.active}), _hard_ids(renamed)
    sides: dict[Literal["first", "second"], Any] = {"first": (ours, theirs), "second": (theirs, ours)}
    differences: list[Difference] = []
    items, complete = [], True
    for done, (side, (allowing, forbidding)) in enumerate(sides.items()):
        effort.progress("Comparing", done / 2)
        limit = Limit.of(effort, "Comparing", done / 2, 1 / 2).shared(2 - done)
        # Once they are known to differ, the other direction is not worth an endless search.
        limit = limit.settled() if differences else replace(limit, deadline=limit.settle_by)
        found = only_allowed_by(list(allowing), list(forbidding), start, limit, seed)
        complete &= not isinstance(found, Unknown)
        if isinstance(found, Found):
            items.append(replace(start, id=side, values=found.values, origin=None, clashes=()))
            differences.append(Difference(side, decisions_of(items[-1]), _violations(forbidding, items[-1])))
    notes = tuple(dict.fromkeys(examples.notes))
    if any(rule.force is not s.Force.MUST for rule in (*one.active, *other.active)):
        notes += ("Preferences forbid nothing, so they were not compared.",)
    if differences:
        return Compared(
            "different", tuple(differences), complete, notes, replace(examples, items=tuple(items))
        )
    return Compared("equivalent" if complete else "unknown", (), complete, notes)


def _common_decisions(one: s.Model, other: s.Model) -> tuple[s.Decision, ...]:
    """The first file's, with ranges and categories wide enough for both. A table's variables are pooled."""
    common = {decision.name: decision for decision in one.decisions}
    for decision in other.decisions:
        twin = one.decisions[0] if decision.dimensions else common.setdefault(decision.name, decision)
        sets = [[dimension.set for dimension in d.dimensions] for d in (one.decisions[0], decision)]
        if sets[0] != sets[1] or twin.sort is not decision.sort:
            theirs, ours = decision_text(decision), decision_text(one.decisions[0] if any(sets) else twin)
            raise InputError(
                f'"{theirs}" does not match "{ours}" in the first file. Give both the same decide line',
                other.file,
            )
        ends = (*twin.bounds, *decision.bounds) if twin.bounds and decision.bounds else ()
        common[twin.name] = replace(
            twin,
            bounds=(min(ends), max(ends)) if ends else twin.bounds or decision.bounds,
            categories=tuple(dict.fromkeys(twin.categories + decision.categories)),
        )
    return tuple(common.values())


def _common_objects(one: s.Model, other: s.Model) -> tuple[s.Known, ...]:
    objects: dict[str, tuple[s.Constant, ...]] = {}
    for line in one.known + other.known:
        objects[line.set] = tuple(dict.fromkeys(objects.get(line.set, ()) + line.objects))
    return tuple(s.Known(name, some) for name, some in objects.items())


def _renamed(rule: s.Rule, source: s.Model, target: s.Model) -> s.Rule:
    """One file may call `works` what the other calls `assigned`."""
    old, new = source.decisions[0], target.decisions[0]

    def visit(node: s.Node) -> Any:
        if isinstance(node, s.Call) and node.name == old.name:
            node = replace(node, name=new.name)
        return map_children(node, visit)

    changed: s.Rule = visit(rule) if old.dimensions else rule
    return changed


def _start(example: Example) -> Example:
    """The example, without the categories that neither file declares."""
    values = example.values.astype(float)
    for decision, span in zip(example.instance.decisions, example.instance.spans.values(), strict=True):
        if decision.categories:
            values[span] = np.where(values[span] < len(decision.categories), values[span], np.nan)
    return replace(example, values=values)


def _hard_ids(written: Mapping[s.Rule, s.Rule]) -> dict[s.Rule, str]:
    """For each hard rule, the id that it has as its own file writes it."""
    return {rule: rule_id(original) for rule, original in written.items() if rule.force is s.Force.MUST}


def _violations(ids: Mapping[s.Rule, str], example: Example) -> tuple[Violation, ...]:
    return tuple(
        Violation(ids[rule], where, message, english(rule, example.instance.decisions))
        for rule, wheres in verdicts(list(ids), [example])[0].broken.items()
        for where, message in zip(wheres, messages(rule, example, wheres), strict=True)
    )
