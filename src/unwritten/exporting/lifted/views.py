"""For "exactly one at each position", a modeller has an integer for each, and `alldifferent`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from unwritten.exporting.task import Task
from unwritten.rules import syntax as s
from unwritten.rules.build import each
from unwritten.rules.walk import descendants


def mentions(node: s.Node, variable: str) -> int:
    parts = descendants(node)
    return sum(
        part == s.Name(variable) or (isinstance(part, s.Each) and part.variable == variable) for part in parts
    )


def _count_of_one(rule: s.Rule) -> tuple[s.Scope, s.Comparator] | None:
    match rule.force, rule.body:
        case s.Force.MUST, s.Compare(
            (s.Aggregate(s.Fold.COUNT, _, scope), s.Number(1)), ("=" | "<=" as sign,)
        ):
            return scope, sign
    return None


def views(task: Task) -> dict[str, tuple[int, s.Rule]]:
    """For a decision, the last axis along which exactly one is true, and the rule that says so."""
    found: dict[str, tuple[int, s.Rule]] = {}
    for rule in task.rules if task.instance.past is None else ():  # history need not have kept the rule
        match _count_of_one(rule):
            case s.Scope((s.Call(name) as call,), None), "=" if name in task.stack.decisions:
                axis = _free_axis(call, rule.scope, task)
                if axis is not None and (name not in found or axis > found[name][0]):
                    found[name] = axis, rule
    return found


def _free_axis(call: s.Call, scope: s.Scope, task: Task) -> int | None:
    """The one argument that the scope does not bind, if it binds each of the others to its whole set."""
    sets = [dimension.set for dimension in task.stack.decisions[call.name].dimensions]
    wanted = [
        each(a.name, of) if isinstance(a, s.Name) else a for a, of in zip(call.arguments, sets, strict=True)
    ]
    free = [i for i, binder in enumerate(wanted) if binder not in scope.binders]
    if (
        scope.condition
        or len(free) != 1
        or not 0 < len(scope.binders) == len(set(wanted)) - 1 == len(sets) - 1
    ):
        return None
    argument = call.arguments[free[0]]
    is_free = (
        mentions(scope, argument.name) == 0 if isinstance(argument, s.Name) else argument == s.Wildcard()
    )
    return free[0] if is_free and task.instance.sets[sets[free[0]]].labels else None


def with_alldifferent(rule: s.Rule, axes: Mapping[str, int], task: Task) -> s.Rule:
    """`for v in value: count(x(r, _, v)) <= 1` becomes `alldifferent(v for x(r, _, v))`.

    So does `= 1`, where there are as many positions as values.
    """
    scope, sign = _count_of_one(rule) or (s.Scope(), "=")
    for call in (binder for binder in scope.binders if isinstance(binder, s.Call) and binder.name in axes):
        variable = call.arguments[axes[call.name]]
        values = task.stack.decisions[call.name].dimensions[axes[call.name]].set
        if not isinstance(variable, s.Name) or mentions(rule, variable.name) != 2:
            continue
        others = tuple(binder for binder in rule.scope.binders if binder != each(variable.name, values))
        if len(others) == len(rule.scope.binders) or (rule.scope.condition and not others):
            continue
        rows = task.rows(rule)
        lengths, weights = np.diff(rows.forms.matrix.indptr), rows.forms.matrix.data
        is_full = (
            not rows.gates and (lengths == len(task.instance.sets[values])).all() and (weights == 1).all()
        )
        if sign == "<=" or is_full:
            body = s.Aggregate(s.Fold.ALLDIFFERENT, variable, scope)
            return replace(rule, scope=replace(rule.scope, binders=others), body=body)
    return rule
