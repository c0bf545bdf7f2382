"""Write a bounded quantity as the rule that a modeller would."""

from collections.abc import Sequence

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, compare, conjuncts
from unwritten.rules.walk import descendants, substitute


def bounded_rule(
    scope: s.Scope,
    tests: Sequence[s.Expression],
    quantity: s.Expression,
    low: s.Expression | None,
    high: s.Expression | None,
) -> s.Rule:
    """`for scope if tests: low <= quantity <= high`."""
    rule = s.Rule(s.Scope(scope.binders, all_of([scope.condition, *tests])), _bounded(quantity, low, high))
    for test in tests:
        rule = _absorbed(rule, test)
    return rule


def _bounded(quantity: s.Expression, low: s.Expression | None, high: s.Expression | None) -> s.Expression:
    match quantity, low, high:
        case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call() as atom,), None)), None, s.Number(0):
            return s.Not(atom)
        case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call() as atom,), None)), s.Number(1), s.Number(1) if (
            s.Wildcard() not in atom.arguments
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
            owns_attribute = any(
                isinstance(n, s.Attribute) and n.subject == s.Name(variable) for n in descendants(rule)
            )
            sets = {b.variable: b.collection for b in binders if isinstance(b, s.Each)}
            is_kin = isinstance(value, s.Name) and sets.get(value.name) == sets[variable]
            if (isinstance(value, s.Constant) or is_kin) and not owns_attribute:
                del binders[variables.index(variable)]
                return substitute(s.Rule(s.Scope(tuple(binders), rest), rule.body), {variable: value})
        case s.Call(_, arguments) if all(isinstance(a, s.Name) and a.name in variables for a in arguments):
            others = [
                b for b, v in zip(binders, variables, strict=True) if v is None or s.Name(v) not in arguments
            ]
            return s.Rule(s.Scope((test, *others), rest), rule.body)
    return rule
