"""What productions yield: quantities whose bound is still open, and claims that are whole rules."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.evidence.candidate import Demand, Nature
from unwritten.evidence.signals import Signal
from unwritten.grammar.groups import Groups
from unwritten.ground.rows import Ints
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, compare, conjuncts
from unwritten.rules.walk import descendants, substitute


@dataclass(frozen=True, eq=False)
class Quantity:
    """A number in each case of a scope."""

    groups: Groups
    term: s.Expression
    signal: Signal
    price: float
    nature: Nature
    step: float = 1  # about the most that one decision adds
    least: float = 0  # what it is with no decisions; -inf if it has a sign
    at: Ints | None = None  # per case: the group that filters and limits are about, if not its own
    own_scope: s.Scope | None = None  # by default that of the groups
    wider: tuple[Signal, ...] = ()  # the same without one of its tests. It must be bounded more tightly
    premise: Signal | None = None  # it is only asked of the cases where this is 1
    sides: tuple[int, ...] = (1, -1)  # it may be bounded above, below, or both
    is_strict: bool = False  # only "exactly" and "at most one" are tried
    has_constants: bool = True  # or only facts may bound it
    has_filters: bool = True  # its groups' filters and limits apply
    usual: float = 0  # of a sum: what one decision adds on average
    top: float = math.inf  # to be at least this is to have one of each, which a plain count says better

    @property
    def scope(self) -> s.Scope:
        return self.own_scope or self.groups.scope

    @property
    def is_about_rows(self) -> bool:
        """Its cases are true decisions, and so differ from one solution to the next."""
        decisions = self.groups.stack.decisions
        return any(isinstance(binder, s.Call) and binder.name in decisions for binder in self.scope.binders)

    @property
    def group(self) -> Ints:
        return np.arange(len(self.groups)) if self.at is None else self.at


@dataclass(frozen=True, eq=False)
class Claim:
    rule: s.Rule
    demand: Demand
    price: float
    nature: Nature
    groups: Groups | None = None
    at: Ints | None = None  # per case of the demand's signal: its group
    most: float = math.inf  # see `Candidate`


Form = Quantity | Claim


def bounded_rule(
    scope: s.Scope,
    tests: Sequence[s.Expression],
    quantity: s.Expression,
    low: s.Expression | None,
    high: s.Expression | None,
) -> s.Rule:
    """`for scope if tests: low <= quantity <= high`, as a modeller would write it."""
    return narrowed_rule(s.Rule(scope, _bounded(quantity, low, high)), tests)


def narrowed_rule(rule: s.Rule, tests: Sequence[s.Expression]) -> s.Rule:
    rule = s.Rule(s.Scope(rule.scope.binders, all_of([rule.scope.condition, *tests])), rule.body)
    for test in tests:
        rule = _absorbed(rule, test)
    return rule


def _bounded(quantity: s.Expression, low: s.Expression | None, high: s.Expression | None) -> s.Expression:
    match quantity, low, high:
        case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call() as atom,), None)), None, s.Number(0):
            return s.Not(atom)
        case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call() as atom,), None)), s.Number(1), s.Number(1) if (
            all(isinstance(argument, s.Name | s.Constant) for argument in atom.arguments)
        ):
            return atom
    if low and high:
        return compare(quantity, "=", low) if low == high else s.Compare((low, quantity, high), ("<=", "<="))
    return compare(quantity, ">=", low) if low else compare(quantity, "<=", high or s.Number(0))


def _absorbed(rule: s.Rule, test: s.Expression) -> s.Rule:
    """Move a condition into the binders or the body, where that says the same more briefly."""
    binders = list(rule.scope.binders)
    variables = [
        b.variable if isinstance(b, s.Each) and isinstance(b.collection, s.Name) else None for b in binders
    ]
    rest = all_of(part for part in conjuncts(rule.scope.condition) if part != test)
    match test:
        case s.Compare((s.Name(variable), value), ("=",)) if variable in variables:
            is_needed = _is_opened(s.Rule(s.Scope(rule.scope.binders, rest), rule.body), variable)
            sets = {b.variable: b.collection for b in binders if isinstance(b, s.Each)}
            is_kin = isinstance(value, s.Name) and sets.get(value.name) == sets[variable]
            if (isinstance(value, s.Constant) or is_kin) and not is_needed:
                del binders[variables.index(variable)]
                return substitute(s.Rule(s.Scope(tuple(binders), rest), rule.body), {variable: value})
        case s.Member(s.Name(variable), s.Listed() as some) if variable in variables and not _is_opened(
            rule, variable
        ):
            binders[variables.index(variable)] = s.Each(variable, some)
            return s.Rule(s.Scope(tuple(binders), rest), rule.body)
        case s.Call(_, arguments) if all(isinstance(a, s.Name) and a.name in variables for a in arguments):
            others = [
                b for b, v in zip(binders, variables, strict=True) if v is None or s.Name(v) not in arguments
            ]
            return s.Rule(s.Scope((test, *others), rest), rule.body)
    return rule


def _is_opened(rule: s.Rule, variable: str) -> bool:
    """The rule asks for more of the variable than its name, so it must range over objects."""
    return any(
        isinstance(node, s.Attribute | s.Arithmetic | s.Compare) and s.Name(variable) in _parts(node)
        for node in descendants(rule)
    )


def _parts(node: s.Attribute | s.Arithmetic | s.Compare) -> tuple[s.Expression, ...]:
    if isinstance(node, s.Compare):
        return node.operands
    return (node.subject,) if isinstance(node, s.Attribute) else (node.left, node.right)
