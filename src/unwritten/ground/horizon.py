"""Which parts of a rule see the history days that come before a plan.

Successions, windows, runs and calendar weeks do. Everything else is about the plan alone, and the rule is
rewritten to say so.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from unwritten.data.instance import Instance
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, call, compare, conjuncts, each
from unwritten.rules.names import normal
from unwritten.rules.walk import descendants, fresh, map_children, names, variables

N = TypeVar("N", bound=s.Node)

# Attributes of a day that name a stretch of the calendar, which may begin before the plan does.
_PERIODS = ("week", "month")


@dataclass(frozen=True)
class Horizon:
    """`day` is the set whose first objects are history."""

    instance: Instance
    day: str

    @staticmethod
    def of(instances: Iterable[Instance]) -> "Horizon | None":
        found = (Horizon(i, name) for i in instances for name, objects in i.sets.items() if objects.history)
        return next(found, None)

    def narrowed(self, node: N, bound: Collection[str] = (), days: Collection[str] = ()) -> N:
        """`bound` has the variables around the node, and `days` those of them that are days."""
        changed: Any
        match node:
            case s.Rule() | s.Aggregate():
                changed = self._scoped(node, set(bound), set(days))
            case s.Attribute(s.Call()):
                changed = node
            case s.Call(name, arguments):
                whole = s.Range(self._end("first"), self._end("last"))
                places = self._places(name)
                narrowed = (
                    whole if i in places and isinstance(a, s.Wildcard) else self.narrowed(a, bound, days)
                    for i, a in enumerate(arguments)
                )
                changed = replace(node, arguments=tuple(narrowed))
            case _:
                changed = map_children(node, lambda child: self.narrowed(child, bound, days))
        result: N = changed
        return result

    def is_seen_by(self, rule: s.Rule) -> bool:
        """False only if the rule, which has no shorthands, is surely about the plan alone."""
        parts = list(descendants(rule))
        days = {day for part in parts if isinstance(part, s.Scope) for day in self.days_of(part)}
        calls = (part for part in parts if isinstance(part, s.Call))
        named = (a for c in calls for i, a in enumerate(c.arguments) if i in self._places(c.name))
        is_plain = all(isinstance(a, s.Wildcard) or (isinstance(a, s.Name) and a.name in days) for a in named)
        return not is_plain or any(_steps(rule, day) for day in days)

    def days_of(self, scope: s.Scope, days: Collection[str] = ()) -> list[str]:
        """The scope's variables that are days, given those around it."""
        found: list[str] = []
        for binder in scope.binders:
            match binder:
                case s.Each(variable, s.Name(self.day)):
                    found.append(variable)
                case s.Each(variable, s.Attribute(s.Name(table), column)):
                    found += [variable] * (column in self._places(table).values())
                case s.Each(variable, s.Range(low, _)) if names(low) & {*days, *found}:
                    found.append(variable)
                case s.Call(name, arguments):
                    found += [
                        a.name
                        for i, a in enumerate(arguments)
                        if i in self._places(name) and isinstance(a, s.Name)
                    ]
        return list(dict.fromkeys(found))

    def _scoped(self, node: s.Rule | s.Aggregate, bound: set[str], days: set[str]) -> s.Node:
        own = [day for day in self.days_of(node.scope, days) if day not in bound]
        inner_bound, inner_days = bound | variables(node.scope), days.union(own)
        # Each case of a rule, or of `all`, stands by itself. The cases of other aggregates make up a total.
        is_total = isinstance(node, s.Aggregate) and node.fold is not s.Fold.ALL
        windows = {
            b.variable
            for b in node.scope.binders
            if isinstance(b, s.Each) and isinstance(b.collection, s.Range)
        }

        def sees(variable: str) -> bool:
            tests = conjuncts(node.scope.condition)
            is_tied = variable in windows or any(_ties(test, variable, days) for test in tests)
            return is_tied or (not is_total and _steps(node, variable))

        def binder(old: s.Each | s.Call) -> s.Each | s.Call:
            match old:
                case s.Each(variable) if sees(variable):
                    return old
                case s.Each(variable, s.Attribute(s.Name(self.day), column)):
                    day = fresh("d", names(node) | bound)
                    scope = s.Scope((each(day, self.day),), self._planned(day))
                    return s.Each(variable, s.Aggregate(s.Fold.SET, s.Attribute(s.Name(day), column), scope))
            return self.narrowed(old, inner_bound, inner_days)

        changed = map_children(node, lambda child: self.narrowed(child, inner_bound, inner_days))
        condition = all_of([*(self._planned(day) for day in own if not sees(day)), changed.scope.condition])
        return replace(changed, scope=s.Scope(tuple(map(binder, node.scope.binders)), condition))

    def _places(self, table: str) -> dict[int, str]:
        """The arguments of a decision or a relation that are days, with their columns' names."""
        keys = next((d.dimensions for d in self.instance.decisions if d.name == table), None)
        if keys is None:
            keys = self.instance.relations[table].keys if table in self.instance.relations else ()
        return {i: normal(key.name) for i, key in enumerate(keys) if key.set == self.day}

    def _end(self, which: str) -> s.Call:
        return call(which, s.Name(self.day))

    def _planned(self, variable: str) -> s.Expression:
        return compare(s.Name(variable), ">=", self._end("first"))


def _is_period(node: s.Node, variable: str) -> bool:
    return isinstance(node, s.Attribute) and node.subject == s.Name(variable) and node.name in _PERIODS


def _steps(node: s.Node, variable: str) -> bool:
    """The node goes from the variable to other days: by `d + 1`, `b - a`, `a..b` or `d.week`."""
    forms = s.Name(variable), call("position", s.Name(variable))
    for part in descendants(node):
        match part:
            case s.Arithmetic("+" | "-", left, right) | s.Range(left, right) if (
                left in forms or right in forms
            ):
                return True
        if _is_period(part, variable):
            return True
    return False


def _ties(test: s.Expression, variable: str, days: set[str]) -> bool:
    """The test keeps the variable within a calendar period, or near one of the days around it."""
    sides = test.operands if isinstance(test, s.Compare) and "=" in test.operators else ()
    if any(_is_period(side, variable) for side in sides):
        return True
    used = names(test)
    return variable in used and any(_steps(test, day) or _steps(test, variable) for day in used & days)
