"""The figures and objects behind a rule's broken cases, fetched for all the cases at once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.ground.probe import Probe
from unwritten.rules.build import all_of
from unwritten.rules.syntax import Expression, Scope

Where = Mapping[str, Value]

# Up to this many cases are asked about one by one, at a millisecond or so each. Beyond it, one question
# about every case of the rule is quicker.
_FEW = 30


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
        if len(self.wheres) <= _FEW:
            return [{**where, **case} for case in self.probe.cases(scope, where)]
        if scope not in self._cases:
            found: dict[tuple[Value, ...], list[Where]] = {}
            for case in self.probe.cases(self.around(scope), {}):
                found.setdefault(tuple(case[v] for v in where), []).append(case)
            # Binders such as `leave(n, _)` give one case several times, and its inner cases with it.
            repeats = Counter(tuple(case[v] for v in where) for case in self._everywhere)
            self._cases[scope] = {key: some[: len(some) // repeats[key]] for key, some in found.items()}
        return self._cases[scope].get(tuple(where.values()), [])

    @cached_property
    def _everywhere(self) -> Sequence[Where]:
        return self.probe.cases(self.scope, {})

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
