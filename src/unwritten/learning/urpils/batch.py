"""The examples of one instance, and what filters and constraints come to on it."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Example
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Ints, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.learning.urpils.constraints import Constraint, Count, Frame, rule_of
from unwritten.learning.urpils.formula import Formula
from unwritten.learning.urpils.vocabulary import Variable, Vocabulary
from unwritten.rules.build import call, compare, number, plus
from unwritten.rules.syntax import Arithmetic, Expression, Force, Rule, Scope
from unwritten.rules.walk import names


class Batch:
    """Its tensors have an axis for each variable of x and then of y, of length 1 where it plays no part."""

    def __init__(self, examples: Sequence[Example], vocabulary: Vocabulary) -> None:
        instance = examples[0].instance
        self.vocabulary = vocabulary
        self.empty = Formula.empty(np.array([example.values for example in examples], np.float32))
        self._stack = Stack([instance])
        self._sizes = {v: len(instance.sets[v.set]) for v in vocabulary.x + vocabulary.y}
        self._truths: dict[Expression, Mask] = {}

    def shape(self, variables: Sequence[Variable]) -> tuple[int, ...]:
        return tuple(size if variable in variables else 1 for variable, size in self._sizes.items())

    def variables_in(self, atom: Expression) -> tuple[Variable, ...]:
        mentioned = names(atom)
        return tuple(variable for variable in self._sizes if variable.name in mentioned)

    def ground(self, rule: Rule) -> Rows:
        return ground(rule, self._stack)

    def truth(self, atom: Expression) -> Mask:
        """Where an atom holds. The grounder lists those cases, each with its place in the tensor."""
        if atom not in self._truths:
            variables = self.variables_in(atom)
            place: Expression = number(0)
            for variable in variables:
                earlier = Arithmetic("*", place, number(self._sizes[variable]))
                place = plus(earlier, plus(call("position", variable.term), -1))
            scope = Scope(tuple(variable.binder for variable in variables), atom)
            truth = np.zeros(self.shape(variables), bool)
            truth.flat[self.ground(Rule(scope, place, Force.MINIMISE)).forms.offset.astype(int)] = True
            self._truths[atom] = truth
        return self._truths[atom]

    def where(self, atoms: Sequence[Expression], variables: Sequence[Variable] = ()) -> Mask:
        """Where all the atoms hold, with at least these variables' axes in full."""
        mask = np.ones(self.shape(()), bool)
        for atom in atoms:
            mask = mask & self.truth(atom)
        return mask & np.ones(self.shape(variables), bool)

    def framed(self, pairs: NDArray[Any], frame: Frame) -> NDArray[Any]:
        """A (decisions, decisions) matrix as a tensor over the frame's variables."""
        return pairs[self._decisions(frame.x), self._decisions(frame.y)]

    def _decisions(self, variables: Sequence[Variable]) -> Ints:
        index = np.zeros(self.shape(()), np.int64)
        for variable in variables:
            size = self._sizes[variable]
            index = index * size + np.arange(size).reshape(self.shape([variable]))
        return index

    def totals(self, groups: Sequence[Variable]) -> NDArray[np.float32]:
        """(examples, *tensor): the true decisions in each group."""
        x = self.vocabulary.x
        tensors = self.empty.examples.reshape(-1, *self.shape(x))
        summed = tuple(1 + axis for axis, variable in enumerate(x) if variable not in groups)
        totals: NDArray[np.float32] = tensors.sum(axis=summed, keepdims=True)
        return totals

    def cells(self, variables: Sequence[Variable]) -> int:
        return math.prod(self.shape(variables))

    def extend(self, formula: Formula, constraint: Constraint) -> Formula:
        if isinstance(constraint, Count):
            return formula.with_count(self.ground(rule_of(constraint, self.vocabulary)))
        x, y = self.vocabulary.x, self.vocabulary.y
        frame = (
            compare(a.term, "=" if a == chosen else "!=", b.term)
            for a, b, chosen in zip(x, y, constraint.frame.y, strict=True)
        )
        pairs = reduce(np.logical_and, map(self._pairs, [*frame, *constraint.filter]))
        return formula.with_pairs(pairs, constraint.requires)

    def _pairs(self, atom: Expression) -> Mask:
        """(decisions, decisions): where an atom holds. Copying rows is far quicker than broadcasting."""
        truth, dimensions = self.truth(atom), len(self.vocabulary.x)
        full = self.shape(self.vocabulary.x)[:dimensions]
        rows, columns = (
            np.broadcast_to(np.arange(math.prod(side)).reshape(side), full).ravel()
            for side in (truth.shape[:dimensions], truth.shape[dimensions:])
        )
        return truth.reshape(rows[-1] + 1, -1).take(columns, axis=1).take(rows, axis=0)
