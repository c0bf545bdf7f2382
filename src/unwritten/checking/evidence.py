"""The figures and objects behind a rule's broken cases, fetched for all the cases at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.ground.probe import Probe
from unwritten.rules.build import all_of
from unwritten.rules.syntax import Expression, Scope

Where = Mapping[str, Value]


class Evidence:
    """Answers about some of a scope's cases in one example."""

    def __init__(self, example: Example, scope: Scope, wheres: Sequence[Where]) -> None:
        self.example = example
        self.scope = scope
        self.wheres = wheres
        self.probe = Probe(example, scope if scope.binders else None)
        self._values: dict[Expression, list[Value | None]] = {}
        self._cases: dict[Scope, dict[tuple[Value, ...], list[Where]]] = {}

    def values(self, expression: Expression) -> list[Value | None]:
        if expression not in self._values:
            self._values[expression] = self.probe.values(expression, self.wheres)
        return self._values[expression]

    def cases(self, scope: Scope, where: Where) -> list[Where]:
        """The cases of a scope that lies within this one, each with all its variables."""
        if scope not in self._cases:
            found = zip(self.wheres, self.probe.cases_of_each(scope, self.wheres), strict=True)
            self._cases[scope] = {tuple(w.values()): [{**w, **case} for case in some] for w, some in found}
        return self._cases[scope].get(tuple(where.values()), [])

    def around(self, scope: Scope) -> Scope:
        return Scope((*self.scope.binders, *scope.binders), all_of([self.scope.condition, scope.condition]))


@dataclass(frozen=True)
class Case:
    """One of the evidence's cases."""

    evidence: Evidence
    number: int

    @property
    def where(self) -> Where:
        return self.evidence.wheres[self.number]

    def value(self, expression: Expression) -> Value | None:
        return self.evidence.values(expression)[self.number]

    def bindings(self, scope: Scope) -> list[Where]:
        return self.evidence.cases(scope, self.where)

    def within(self, scope: Scope) -> list["Case"]:
        inner = Evidence(self.evidence.example, self.evidence.around(scope), self.bindings(scope))
        return [Case(inner, number) for number in range(len(inner.wheres))]
