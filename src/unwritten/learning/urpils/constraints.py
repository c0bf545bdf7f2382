"""The two forms of constraint that the search proposes, and how they read in the rule language."""

from dataclasses import dataclass
from itertools import product

from unwritten.learning.urpils.vocabulary import Variable, Vocabulary
from unwritten.rules.build import ANY, all_of, call, compare, count, negate, number
from unwritten.rules.syntax import Compare, Expression, Implies, Name, Rule, Scope
from unwritten.rules.walk import substitute

Conjunction = tuple[Expression, ...]


@dataclass(frozen=True)
class Frame:
    """The paper's C_F^1: x and y share the objects of some dimensions, and differ in all the others.

    Where they share one, `y` holds x's variable.
    """

    x: tuple[Variable, ...]
    y: tuple[Variable, ...]

    @property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys(self.x + self.y))

    @property
    def differences(self) -> Conjunction:
        return tuple(compare(a.term, "!=", b.term) for a, b in zip(self.x, self.y, strict=True) if a != b)


def frames(vocabulary: Vocabulary) -> list[Frame]:
    """x and y differ everywhere, or agree in one dimension, or differ in one."""
    x, y = vocabulary.x, vocabulary.y
    return [
        Frame(x, tuple(a if same else b for a, b, same in zip(x, y, shared, strict=True)))
        for shared in product([False, True], repeat=len(x))
        if not all(shared) and sum(shared) in (0, 1, len(x) - 1)
    ]


@dataclass(frozen=True)
class Pairwise:
    """Where the frame and the filter hold, f(x) -> f(y) if `requires`, and f(x) -> not f(y) if not."""

    frame: Frame
    filter: Conjunction
    requires: bool


@dataclass(frozen=True)
class Count:
    """For each binding of `groups` that passes the filter, the sum over the other dimensions is bounded."""

    groups: tuple[Variable, ...]
    filter: Conjunction
    low: int
    high: int


Constraint = Pairwise | Count


def rule_of(constraint: Constraint, vocabulary: Vocabulary) -> Rule:
    if isinstance(constraint, Count):
        return _count_rule(constraint, vocabulary)
    return _pairwise_rule(constraint, vocabulary.decision.name)


def _pairwise_rule(constraint: Pairwise, decision: str) -> Rule:
    frame = constraint.frame
    x, y = (call(decision, *(variable.term for variable in side)) for side in (frame.x, frame.y))
    body = Implies(x, y if constraint.requires else negate(y))
    variables = {variable.name: variable for variable in frame.variables}
    conditions = [*frame.differences, *constraint.filter]
    # Two variables that are said to be equal read better as one.
    while equal := next(filter(None, (_equated(c, variables) for c in conditions)), None):
        kept, dropped = sorted(equal, key=list(variables).index)
        del variables[dropped]
        body = substitute(body, {dropped: Name(kept)})
        conditions = [substitute(condition, {dropped: Name(kept)}) for condition in conditions]
        conditions = [c for c in conditions if c != compare(Name(kept), "=", Name(kept))]
    distinct: list[Expression] = []
    for condition in conditions:
        if condition not in distinct and _mirrored(condition) not in distinct:
            distinct.append(condition)
    return Rule(Scope(tuple(variable.binder for variable in variables.values()), all_of(distinct)), body)


def _equated(condition: Expression, variables: dict[str, Variable]) -> tuple[str, str] | None:
    match condition:
        case Compare((Name(a), Name(b)), ("=",)) if a != b and variables[a].set == variables[b].set:
            return a, b
    return None


def _mirrored(condition: Expression) -> Expression:
    match condition:
        case Compare((left, right), ("!=",)):
            return compare(right, "!=", left)
    return condition


def _count_rule(constraint: Count, vocabulary: Vocabulary) -> Rule:
    arguments = (variable.term if variable in constraint.groups else ANY for variable in vocabulary.x)
    total = count(call(vocabulary.decision.name, *arguments))
    low, high = number(constraint.low), number(constraint.high)
    if low == high or constraint.low == 0:
        body = compare(total, "=" if low == high else "<=", high)
    else:
        body = Compare((low, total, high), ("<=", "<="))
    return Rule(
        Scope(tuple(variable.binder for variable in constraint.groups), all_of(constraint.filter)), body
    )
