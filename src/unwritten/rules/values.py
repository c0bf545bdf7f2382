"""Decided values, such as `start(talk)`, which exist only where the first decision has a row for them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, conjuncts
from unwritten.rules.expand import expanded
from unwritten.rules.walk import descendants, map_children, names, variables


def value_lines(decisions: Sequence[s.Decision]) -> dict[str, s.Decision]:
    """The `decide` lines that are values of the first line's rows, by name."""
    if not decisions or decisions[0].sort is not s.Sort.BOOLEAN:
        return {}
    columns = set(decisions[0].dimensions)
    return {
        line.name: line
        for line in decisions[1:]
        if line.sort not in (s.Sort.BOOLEAN, s.Sort.CATEGORY)
        and line.dimensions
        and columns.issuperset(line.dimensions)
    }


def always_there(rules: Iterable[s.Rule], decisions: Sequence[s.Decision]) -> set[str]:
    """The values that have a row for every key, because a hard rule plainly says so."""
    filled = [keys for rule in rules if (keys := _filled_by(rule, decisions[0])) is not None]
    lines = value_lines(decisions).values()
    return {line.name for line in lines if any(keys.issuperset(line.dimensions) for keys in filled)}


def _filled_by(rule: s.Rule, rows: s.Decision) -> set[s.Dimension] | None:
    """The dimensions of `t` in `for t in task: count(assigned(t, _)) = 1`, and in rules like it."""
    body: s.Node = rule.body
    match body:
        case s.Compare((s.Aggregate(s.Fold.COUNT, _, scope), s.Number(least)), ("=" | ">=",)) | s.Compare(
            (s.Number(least), s.Aggregate(s.Fold.COUNT, _, scope), _), ("<=", _)
        ) if least > 0:
            body = scope.binders[0]
    is_plain = rule.force is s.Force.MUST and rule.scope.condition is None
    if not (is_plain and isinstance(body, s.Call) and body.name == rows.name):
        return None
    keys = {
        s.Each(argument.name, s.Name(dimension.set)): dimension
        for argument, dimension in zip(body.arguments, rows.dimensions, strict=False)
        if isinstance(argument, s.Name)
    }
    if not all(binder in keys for binder in rule.scope.binders):
        return None
    is_plain = all(isinstance(argument, s.Name | s.Wildcard) for argument in body.arguments)
    return {key for binder, key in keys.items() if binder in rule.scope.binders} if is_plain else None


@dataclass
class _Level:
    """A scope on the way down to a value."""

    scope: s.Scope
    bound: set[str]  # the variables that it binds
    summing: bool = False  # the walk is in the term of its sum
    guards: list[s.Expression] = field(default_factory=list)


def guarded(rule: s.Rule, decisions: Sequence[s.Decision], certain: Collection[str] = ()) -> s.Rule:
    """The rule with what a missing row means spelt out: 0 in the term of a sum, and elsewhere no case.

    The grounder takes every value to be there. Those in `certain` are.
    """
    lines = {name: line for name, line in value_lines(decisions).items() if name not in certain}
    if not any(isinstance(part, s.Call) and part.name in lines for part in descendants(rule)):
        return rule
    rows = decisions[0]

    def value(call: s.Call, levels: list[_Level]) -> s.Expression:
        keys = dict(zip(lines[call.name].dimensions, call.arguments, strict=True))
        row = s.Call(rows.name, tuple(keys.get(dimension, ANY) for dimension in rows.dimensions))
        # A term belongs to the innermost scope that binds one of its variables.
        depth = max((k for k, level in enumerate(levels) if level.bound & names(call)), default=0)
        if any(_implies(level.scope, row) for level in levels[: depth + 1]):
            return call
        if levels[depth].summing:
            return s.Conditional(row, call, s.Number(0))
        levels[depth].guards.append(row)
        return call

    def visit(node: s.Node, levels: list[_Level]) -> Any:
        if isinstance(node, s.Call) and node.name in lines:
            return value(node, levels)
        if not isinstance(node, s.Rule | s.Aggregate):
            return map_children(node, lambda child: visit(child, levels))
        level = _Level(node.scope, variables(node.scope).difference(*(outer.bound for outer in levels)))

        def inside(child: s.Node) -> Any:
            is_sum = isinstance(node, s.Aggregate) and node.fold is s.Fold.SUM
            level.summing = is_sum and child is not level.scope
            return visit(child, [*levels, level])

        changed = map_children(node, inside)
        condition = all_of([*dict.fromkeys(level.guards), changed.scope.condition])
        return replace(changed, scope=replace(changed.scope, condition=condition))

    changed: s.Rule = visit(expanded(rule, tuple(decisions)), [])
    return changed


def _implies(scope: s.Scope, row: s.Call) -> bool:
    return any(
        isinstance(test, s.Call)
        and test.name == row.name
        and all(wanted in (ANY, had) for wanted, had in zip(row.arguments, test.arguments, strict=False))
        for test in (*scope.binders, *conjuncts(scope.condition))
    )
