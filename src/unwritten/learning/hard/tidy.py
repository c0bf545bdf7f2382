"""Turn the accepted candidates into the list that a modeller would write. Meanings stay as they are."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

from unwritten.evidence.candidate import demand_of
from unwritten.findings import Finding
from unwritten.grammar.schema import Axis, Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, call, compare, conjuncts, count, fold, number, size
from unwritten.rules.walk import children, descendants, map_children, names, substitute


def tidy(found: list[Finding], schema: Schema) -> list[Finding]:
    found = _merged(found, _both_bounds)
    for premises in (False, True):  # "after N neither E nor L" reads better than "after L or N no E"
        found = _merged(found, partial(_both_constants, schema=schema, premises=premises))
    found = _merged(found, _both_values)
    if value := chosen_value(found, schema):
        found = [replace(f, rule=_with_values(f.rule, schema, value)) for f in found]
    return found


def chosen_value(found: list[Finding], schema: Schema) -> Axis | None:
    """The last axis, if the rules say that each position takes one of its numbers."""
    *positions, last = schema.axes
    one_each = s.Rule(schema.scope(positions), compare(count(schema.atom(named=positions)), "=", number(1)))
    return last if last in schema.valued and one_each in [finding.rule for finding in found] else None


def _merged(found: list[Finding], merge: Callable[[s.Rule, s.Rule], s.Rule | None]) -> list[Finding]:
    for (i, one), (j, other) in combinations(enumerate(found), 2):
        are_alike = one.rule.status is other.rule.status is s.Status.ON and not (one.former or other.former)
        if are_alike and (rule := merge(one.rule, other.rule)):
            both = Finding(rule, one.bits + other.bits)
            return _merged([*found[:i], both, *found[i + 1 : j], *found[j + 1 :]], merge)
    return found


def _both_bounds(one: s.Rule, other: s.Rule) -> s.Rule | None:
    for lower, upper in ((one, other), (other, one)):
        match lower.body, upper.body:
            case s.Compare((quantity, low), (">=",)), s.Compare((same, high), ("<=",)) if (
                quantity == same and one.scope == other.scope
            ):
                both = s.Compare((low, quantity, high), ("<=", "<="))
                return replace(one, body=compare(quantity, "=", low) if low == high else both)
    return None


def _items(node: s.Node) -> tuple[s.Constant, ...]:
    return node.items if isinstance(node, s.Listed) else (node,) if isinstance(node, s.Constant) else ()


def _differences(
    one: s.Node, other: s.Node, path: tuple[s.Node, ...] = ()
) -> list[tuple[tuple[s.Node, ...], s.Node]]:
    """Where two trees differ: the path down to each such node of the first, and the node of the second."""
    path = (*path, one)
    if one == other:
        return []
    if _items(one) or map_children(one, lambda _: ANY) != map_children(other, lambda _: ANY):
        return [(path, other)]
    return [d for a, b in zip(children(one), children(other), strict=True) for d in _differences(a, b, path)]


def _both_constants(one: s.Rule, other: s.Rule, schema: Schema, premises: bool) -> s.Rule | None:
    """One rule for two that differ only in an object that they name."""
    differences = _differences(one, other)
    if len(differences) != 1:
        return _into_list(one, other)
    (*path, atom, ours), theirs = differences[0]
    if not (
        isinstance(atom, s.Call) and atom.name == schema.decision.name and _items(ours) and _items(theirs)
    ):
        return None
    both = s.Listed(tuple(sorted({*_items(ours), *_items(theirs)}, key=lambda item: str(item.value))))

    def with_argument(node: s.Node, argument: s.Expression) -> Any:
        return argument if node is ours else map_children(node, lambda child: with_argument(child, argument))

    if sum(node is ours for node in descendants(one)) > 1:
        return None
    match path[1:]:
        case [s.Not()] | [s.Implies(), s.Not()]:
            return with_argument(one, both)  # type: ignore[no-any-return]
        case [s.Implies(premise)] if premises and premise is atom:
            return with_argument(one, both)  # type: ignore[no-any-return]
        case [s.Compare(), s.Aggregate(s.Fold.COUNT), s.Scope()] if isinstance(
            ours, s.Constant
        ) and isinstance(theirs, s.Constant):
            variable = schema.axes[[a is ours for a in atom.arguments].index(True)].variable
            merged: s.Rule = with_argument(one, variable)
            return replace(
                merged, scope=replace(one.scope, binders=(*one.scope.binders, s.Each(variable.name, both)))
            )
    return None


def _both_values(one: s.Rule, other: s.Rule) -> s.Rule | None:
    """One rule for two that differ only in the text that an attribute must have, such as the weekday."""
    tests = [conjuncts(rule.scope.condition) for rule in (one, other)]
    own = [[test for test in some if test not in others] for some, others in (tests, tests[::-1])]
    if (one.body, one.scope.binders) != (other.body, other.scope.binders) or [*map(len, own)] != [1, 1]:
        return None
    subjects, values = set(), set[s.Constant]()
    for (test,) in own:
        match test:
            case s.Compare((s.Attribute() as subject, s.Text() as some), ("=",)) | s.Member(
                s.Attribute() as subject, s.Listed() as some
            ):
                subjects.add(subject)
                values |= {*_items(some)}
            case _:
                return None
    either = s.Member(subjects.pop(), s.Listed(tuple(sorted(values, key=lambda item: str(item.value)))))
    condition = all_of(either if test in own[0] else test for test in tests[0])
    return None if subjects else replace(one, scope=replace(one.scope, condition=condition))


def _into_list(one: s.Rule, other: s.Rule) -> s.Rule | None:
    """Add the other rule's object to a rule that ranges over a list."""
    match one.scope.binders[-1:]:
        case (s.Each(variable, s.Listed(items)),):
            template = replace(one, scope=replace(one.scope, binders=one.scope.binders[:-1]))
            for item in (node for node in descendants(other) if isinstance(node, s.Constant)):
                if substitute(template, {variable: item}) == other:
                    binder = s.Each(variable, s.Listed((*items, item)))
                    return replace(one, scope=replace(one.scope, binders=(*template.scope.binders, binder)))
    return None


def _with_values(rule: s.Rule, schema: Schema, value: Axis) -> s.Rule:
    """Where each position has one value, write sums of values and `alldifferent` as such."""
    match rule.body:
        case s.Compare((s.Aggregate(kind, term, s.Scope((s.Call(_, arguments),), test)), bound), (sign,)):
            pass
        case _:
            return rule
    bound_outside = {name for binder in rule.scope.binders for name in names(binder)} & {
        b.variable for b in rule.scope.binders if isinstance(b, s.Each)
    }
    inner = [
        axis
        for axis, argument in zip(schema.axes[:-1], arguments, strict=False)
        if argument == ANY or (argument == axis.variable and axis.variable.name not in bound_outside)
    ]
    if not inner or arguments[-1] != value.variable or (test and value.variable.name in names(test)):
        return rule
    if not all(isinstance(binder, s.Each) for binder in rule.scope.binders):
        return rule
    chosen = call(
        schema.decision.name, *(a.variable if a in inner else arguments[a.index] for a in schema.axes[:-1])
    )
    binders = [axis.binder for axis in inner]
    if kind is s.Fold.SUM and term == value.variable:
        return replace(rule, body=compare(fold(kind, chosen, *binders, where=test), sign, bound))
    if (
        kind is not s.Fold.COUNT
        or bound != number(1)
        or sign == ">="
        or value.binder not in rule.scope.binders
    ):
        return rule
    if any(value.variable.name in names(part) for part in conjuncts(rule.scope.condition)):
        return rule
    if sign == "=":  # as good as "at most one" only in groups with as many positions as there are values
        positions = count(*binders, where=test)
        is_full = s.Rule(rule.scope, compare(positions, "=", size(value.set)))
        if demand_of(is_full, schema.sample.table()).broken.any():
            return rule
    scope = replace(rule.scope, binders=tuple(b for b in rule.scope.binders if b != value.binder))
    return replace(rule, scope=scope, body=fold(s.Fold.ALLDIFFERENT, chosen, *binders, where=test))
