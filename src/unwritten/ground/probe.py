"""Questions about one example, put in the rule language."""

from collections.abc import Mapping, Sequence
from datetime import date, time

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Kind, Value
from unwritten.ground.conditions import Conditions
from unwritten.ground.demands import between
from unwritten.ground.frame import Frame, Term
from unwritten.ground.grounder import rows_of
from unwritten.ground.rows import Floats
from unwritten.ground.stack import Facts, Stack
from unwritten.ground.sums import Sums
from unwritten.rules.expand import expanded
from unwritten.rules.syntax import Expression, Rule, Scope, Truth

Where = Mapping[str, Value]


class Probe:
    """`scope`, if given, is the scope that the variables of a `where` come from: it tells their sets."""

    def __init__(self, example: Example, scope: Scope | None = None) -> None:
        self.example = example
        self._stack = Stack([example.instance])
        self._types: dict[str, Facts] = {}
        if scope:
            evaluator = Conditions(self._stack)
            self._types = evaluator.expand(self._expanded(scope, Truth(True)).scope, evaluator.root).own

    def value(self, expression: Expression, where: Where) -> Value | None:
        """None where the expression names nothing. A condition on decisions gives 1 or 0."""
        return self.values(expression, [where])[0]

    def values(self, expression: Expression, wheres: Sequence[Where]) -> list[Value | None]:
        if not wheres:
            return []
        evaluator = Conditions(self._stack)
        frame = self._frame(evaluator, wheres)
        term = evaluator.term(self._expanded(Scope(), expression).body, frame)
        codes = self._codes(term, frame, evaluator)
        void = frame.void | evaluator.root.void[0] | np.isnan(codes)
        if isinstance(term, Sums) and term.categories:
            return [
                None if gone else term.categories[int(code)] for code, gone in zip(codes, void, strict=True)
            ]
        kind = term.kind if isinstance(term, Facts) else Kind.NUMBER
        return [
            None if gone else self._stack.decode(code, kind) for code, gone in zip(codes, void, strict=True)
        ]

    def cases(self, scope: Scope, where: Where) -> list[dict[str, Value]]:
        """The bindings of the scope's own variables that hold in this example."""
        evaluator = Conditions(self._stack)
        frame = evaluator.expand(self._expanded(scope, Truth(True)).scope, self._frame(evaluator, [where]))
        holds = ~frame.void
        for guard in frame.guards:
            holds &= self._codes(guard, frame, evaluator) == 1
        cases = rows_of([between(Sums.of_constants(np.zeros(0)), 0, 0)], frame, evaluator)
        return [cases.binding(case) for case in np.flatnonzero(holds).tolist()]

    def _expanded(self, scope: Scope, body: Expression) -> Rule:
        return expanded(Rule(scope, body), self.example.instance.decisions)

    def _codes(self, term: Term, frame: Frame, evaluator: Conditions) -> Floats:
        if isinstance(term, Facts):
            return term.values
        rows = rows_of([between(term, -np.inf, np.inf)], frame, evaluator)
        return rows.values(self.example.values.astype(float)[:, None])[:, 0].round(9)

    def _frame(self, evaluator: Conditions, wheres: Sequence[Where]) -> Frame:
        zeros = np.zeros(len(wheres), np.int64)
        own = {name: self._facts(name, [where[name] for where in wheres]) for name in wheres[0]}
        return Frame(zeros, evaluator.root, zeros, own)

    def _facts(self, variable: str, values: list[Value]) -> Facts:
        codes = np.array([self._stack.encode(value) for value in values], float)
        if variable in self._types:
            return Facts(codes, self._types[variable].kind, self._types[variable].set)
        kinds = {bool: Kind.BOOLEAN, str: Kind.TEXT, date: Kind.DATE, time: Kind.TIME}
        kind = next((kind for type_, kind in kinds.items() if isinstance(values[0], type_)), Kind.NUMBER)
        owners = [
            name
            for name, arrays in self._stack.sets.items()
            if arrays.labels.kind is kind and np.isin(codes, arrays.labels.values).all()
        ]
        return Facts(codes, kind, owners[0] if len(owners) == 1 else None)
