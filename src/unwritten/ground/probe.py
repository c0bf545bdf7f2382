"""Questions about one example, put in the rule language."""

from collections.abc import Mapping, Sequence
from datetime import date, time

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Hours, Kind, Value
from unwritten.ground.batch import completed
from unwritten.ground.conditions import Conditions
from unwritten.ground.frame import Frame
from unwritten.ground.midnight import past_midnight
from unwritten.ground.stack import Facts, Stack
from unwritten.rules.expand import expanded
from unwritten.rules.syntax import Aggregate, Expression, Fold, Rule, Scope
from unwritten.rules.values import guarded

Where = Mapping[str, Value]


class Probe:
    """`scope`, if given, is the scope that the variables of a `where` come from: it tells their sets."""

    def __init__(self, example: Example, scope: Scope | None = None) -> None:
        self.example = example
        values, self._certain = completed(example)
        self._stack = Stack([example.instance], [values])
        self._types: dict[str, Facts] = {}
        if scope:
            evaluator, none = Conditions(self._stack), np.zeros(0, np.int64)
            self._types = evaluator.expand(self._scope(scope, {}), Frame(none, evaluator.root, none)).own

    def value(self, expression: Expression, where: Where) -> Value | None:
        """None where the expression names nothing."""
        return self.values(expression, [where])[0]

    def values(self, expression: Expression, wheres: Sequence[Where]) -> list[Value | None]:
        if not wheres:
            return []
        evaluator = Conditions(self._stack)
        frame = self._frame(evaluator, wheres)
        rule = self._plain(expression, frame.own)
        facts = evaluator.facts(rule.body, frame)
        void = frame.void | evaluator.root.void[0]
        if rule.scope.condition:
            void |= evaluator.facts(rule.scope.condition, frame).values == 0
        codes = facts.values.round(9) if evaluator.uses(expression)[1] else facts.values
        return [
            None if gone else self._stack.decode(code, facts.kind)
            for code, gone in zip(codes, void | np.isnan(codes), strict=True)
        ]

    def cases(self, scope: Scope, where: Where) -> list[dict[str, Value]]:
        """The bindings of the scope's own variables that hold in this example."""
        return self.cases_of_each(scope, [where])[0]

    def cases_of_each(self, scope: Scope, wheres: Sequence[Where]) -> list[list[dict[str, Value]]]:
        evaluator = Conditions(self._stack)
        outer = self._frame(evaluator, wheres)
        frame = evaluator.expand(self._scope(scope, outer.own), outer)
        named = {name: facts for name, facts in frame.own.items() if not name.startswith("\0")}
        found: list[list[dict[str, Value]]] = [[] for _ in wheres]
        for case in np.flatnonzero(~frame.void).tolist():
            binding = {name: self._stack.decode(f.values[case], f.kind) for name, f in named.items()}
            found[frame.origin[case]].append(binding)
        return found

    def _scope(self, scope: Scope, around: Mapping[str, Facts]) -> Scope:
        counted = self._plain(Aggregate(Fold.COUNT, None, scope), around).body
        assert isinstance(counted, Aggregate)
        return counted.scope

    def _plain(self, expression: Expression, around: Mapping[str, Facts]) -> Rule:
        """The body is the expression as the grounder takes it, and the condition says if it exists."""
        decisions, horizon = self.example.instance.decisions, self._stack.horizon
        rule = guarded(expanded(Rule(Scope(), expression), decisions), decisions, self._certain)
        body = past_midnight(rule.body, self._stack.overnight)
        if horizon:
            body = horizon.narrowed(body, around, [v for v, f in around.items() if f.set == horizon.day])
        return Rule(rule.scope, body)

    def _frame(self, evaluator: Conditions, wheres: Sequence[Where]) -> Frame:
        zeros = np.zeros(len(wheres), np.int64)
        own = {name: self._facts(name, [where[name] for where in wheres]) for name in wheres[0]}
        return Frame(zeros, evaluator.root, zeros, own)

    def _facts(self, variable: str, values: list[Value]) -> Facts:
        codes = np.array([self._stack.encode(value) for value in values], float)
        if variable in self._types:
            return Facts(codes, self._types[variable].kind, self._types[variable].set)
        kinds = {bool: Kind.BOOLEAN, str: Kind.TEXT, date: Kind.DATE, time: Kind.TIME, Hours: Kind.TIME}
        kind = next((kind for type_, kind in kinds.items() if isinstance(values[0], type_)), Kind.NUMBER)
        owners = [
            name
            for name, arrays in self._stack.sets.items()
            if arrays.labels.kind is kind and np.isin(codes, arrays.labels.values).all()
        ]
        return Facts(codes, kind, owners[0] if len(owners) == 1 else None)
