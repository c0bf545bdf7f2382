"""Bindings of some variables, and the facts about them."""

import numpy as np

from unwritten.ground.conditions import Conditions
from unwritten.ground.frame import Frame
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.ground.stack import Facts, Stack
from unwritten.rules import syntax as s


class Cases:
    def __init__(self, stack: Stack, member: Ints, own: dict[str, Facts]) -> None:
        self.stack, self.member, self.own = stack, member, own
        self._facts: dict[s.Expression, Facts] = {}
        self._holds: dict[s.Expression, Mask] = {}

    @staticmethod
    def of(stack: Stack, *binders: s.Each | s.Call) -> "Cases":
        evaluator = Conditions(stack)
        frame = evaluator.expand(s.Scope(binders), evaluator.root)
        return Cases(stack, frame.member, frame.own)

    def __len__(self) -> int:
        return len(self.member)

    def taken(self, some: Ints) -> "Cases":
        return Cases(self.stack, self.member[some], {name: own.take(some) for name, own in self.own.items()})

    def facts(self, expression: s.Expression) -> Facts:
        """NaN where the expression names nothing."""
        if expression not in self._facts:
            self._facts[expression] = self._evaluated(expression)
        return self._facts[expression]

    def values(self, expression: s.Expression) -> Floats:
        return self.facts(expression).values

    def holds(self, condition: s.Expression) -> Mask:
        if condition not in self._holds:
            self._holds[condition] = self._evaluated(condition).values == 1
        return self._holds[condition]

    def _evaluated(self, expression: s.Expression) -> Facts:
        evaluator = Conditions(self.stack)
        frame = Frame(self.member, evaluator.root, self.member, self.own)
        facts = evaluator.facts(expression, frame)
        void = frame.void | evaluator.root.void[self.member]
        return Facts(np.where(void, np.nan, facts.values), facts.kind, facts.set, facts.objects)
