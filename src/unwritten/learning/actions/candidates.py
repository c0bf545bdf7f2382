"""What an action's statements can be about: predicates and functions applied to its parameters.

This is PlanningCands (Wiegand, Klakow and Vreeken 2024, algorithm 5), with subtypes and constants.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, product

import numpy as np

from unwritten.errors import InputError
from unwritten.ground.rows import Floats
from unwritten.planning.history import Bindings, History
from unwritten.planning.signature import Symbol, Type, fluent
from unwritten.planning.traces import Atom
from unwritten.rules import syntax as s
from unwritten.rules.build import compare

# Ten parameters without types, under a predicate of four. A thousand steps then take about 100 MB.
MAX_CANDIDATES = 20_000


class Candidates:
    """A constant is tried only in the places where some state has it."""

    def __init__(self, history: History) -> None:
        self.history, self.signature = history, history.signature
        states = history.states
        seen = set[Atom]().union(*(state.atoms for state in states), *(state.values for state in states))
        self._constants: dict[tuple[str, int], set[str]] = defaultdict(set)
        for name, *objects in seen:
            for place, item in enumerate(objects):
                if item in self.signature.constants:
                    self._constants[name, place].add(item)
        self._always = frozenset.intersection(*(state.atoms for state in states))

    def atoms(self, action: Symbol) -> list[s.Call]:
        """The plainest first. A fixed fact about constants alone says nothing about the action."""
        return [
            s.Call(predicate.word, arguments)
            for predicate, arguments in self._applied(self.signature.predicates.values(), action)
            if not (
                arguments and (predicate.key, *(getattr(a, "value", "") for a in arguments)) in self._always
            )
        ]

    def fluents(self, action: Symbol) -> list[s.Attribute]:
        return [fluent(*pair) for pair in self._applied(self.signature.functions.values(), action)]

    def equations(self, action: Symbol) -> list[s.Compare]:
        """`a = b`, for two parameters, or a parameter and a constant, that could be one object."""
        terms = self._terms(action, self.signature.constants)
        return [
            compare(left, "=", right)
            for (left, one), (right, other) in combinations(terms, 2)
            if isinstance(left, s.Name) and self.signature.subtypes(one) & self.signature.subtypes(other)
        ]

    def _terms(self, action: Symbol, constants: Iterable[str]) -> list[tuple[s.Expression, Type]]:
        return [
            *((s.Name(parameter.word), parameter.type) for parameter in action.parameters),
            *((s.Text(name), self.signature.constants[name]) for name in sorted(constants)),
        ]

    def _applied(
        self, symbols: Iterable[Symbol], action: Symbol
    ) -> list[tuple[Symbol, tuple[s.Expression, ...]]]:
        found: list[tuple[Symbol, tuple[s.Expression, ...]]] = []
        for symbol in symbols:
            places = [
                [
                    term
                    for term, type_ in self._terms(action, self._constants[symbol.key, place])
                    if self.signature.fits(type_, parameter.type)
                ]
                for place, parameter in enumerate(symbol.parameters)
            ]
            if len(found) + math.prod(map(len, places)) > MAX_CANDIDATES:
                raise InputError(
                    f"the parameters of {action.name} fit the predicates in over {MAX_CANDIDATES:,} ways. "
                    f"Give types to them and to those of {symbol.name}"
                )
            found += [(symbol, arguments) for arguments in product(*places)]
        # Each constant and each repeated parameter makes a candidate less plain.
        return sorted(
            found, key=lambda pair: len(pair[1]) - len({a for a in pair[1] if isinstance(a, s.Name)})
        )


def table(history: History, expressions: Iterable[s.Expression], cases: Bindings) -> Floats:
    """(expressions, cases). Atoms of one predicate are evaluated together."""
    expressions = list(expressions)
    values = np.empty((len(expressions), len(cases)))
    calls: dict[str, dict[int, s.Call]] = defaultdict(dict)
    for row, expression in enumerate(expressions):
        if isinstance(expression, s.Call):
            calls[expression.name][row] = expression
        else:
            values[row] = history.evaluate(expression, cases)
    for word, some in calls.items():
        variables = history.signature.by_word[word].variables
        objects = {
            variable.name: np.concatenate(
                [history.objects(call.arguments[i], cases) for call in some.values()]
            )
            for i, variable in enumerate(variables)
        }
        together = Bindings(np.tile(cases.state, len(some)), objects)
        values[list(some)] = history.evaluate(s.Call(word, variables), together).reshape(
            len(some), len(cases)
        )
    return values


def afterwards(steps: Bindings) -> Bindings:
    """The same objects, in the states that the steps lead to."""
    return Bindings(steps.state + 1, steps.objects)
