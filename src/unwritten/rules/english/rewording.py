"""Rules that mean the same as the given one, in forms that are easier to say."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, compare, conjuncts, interval, plus
from unwritten.rules.english.amounts import bounded
from unwritten.rules.english.patterns import shift, uses
from unwritten.rules.walk import descendants, map_children, names, substitute

N = TypeVar("N", bound=s.Node)


def reworded(rule: s.Rule, decisions: Mapping[str, s.Decision]) -> s.Rule:
    rule = _without_spell_binders(rule, decisions)
    for step in with_sole_objects, _without_guards, _without_shared_keys, _from_the_premise, _as_peak:
        rule = step(rule)
    return rule


def without_lookups(node: N) -> N:
    """`first(d.x for d in depot if d = v.depot)` as `v.depot.x`."""

    def visit(part: s.Node) -> Any:
        match part := map_children(part, visit):
            case s.Aggregate(
                s.Fold.FIRST,
                s.Attribute(s.Name(own), name),
                s.Scope((s.Each(same, s.Name()),), s.Compare(sides, ("=",))),
            ) if own == same and sides[0] == s.Name(own) and own not in names(sides[1]):
                return s.Attribute(sides[1], name)
        return part

    plain: N = visit(node)
    return plain


def with_sole_objects(rule: s.Rule) -> s.Rule:
    """`for n in nurse if n = "Ann": ...`, or a table that has only Ann, with Ann in the place of n."""
    tests, body = conjuncts(rule.scope.condition), rule.body
    if (
        isinstance(body, s.Compare)
        and isinstance(table := body.operands[-1], s.Lookup)
        and len(table.entries) == 1
    ):
        [(key, limit)] = table.entries
        tests, body = (
            (*tests, compare(table.key, "=", key)),
            replace(body, operands=(*body.operands[:-1], limit)),
        )
    owners = {node.subject for node in descendants(rule) if isinstance(node, s.Attribute)}
    for test in tests:
        match test:
            case s.Compare(
                (s.Name(variable) as name, (s.Text() | s.Call("first" | "last")) as label), ("=",)
            ) if name not in owners:
                binders = tuple(b for b in rule.scope.binders if getattr(b, "variable", "") != variable)
                if binders != rule.scope.binders:
                    scope = s.Scope(binders, all_of(other for other in tests if other is not test))
                    return substitute(replace(rule, scope=scope, body=body), {variable: label})
    return rule


def _without_shared_keys(rule: s.Rule) -> s.Rule:
    """`for r in player.role, ... if a.role = r and b.role = r` as `... if a.role = b.role`."""
    for binder in rule.scope.binders:
        if not (isinstance(binder, s.Each) and isinstance(binder.collection, s.Attribute)):
            continue
        key, tests = s.Name(binder.variable), conjuncts(rule.scope.condition)
        own = [t for t in tests if isinstance(t, s.Compare) and t == compare(t.operands[0], "=", key)]
        if len(own) == uses(key.name, rule) == 2:
            same = compare(own[0].operands[0], "=", own[1].operands[0])
            binders = tuple(other for other in rule.scope.binders if other != binder)
            scope = s.Scope(binders, all_of([same, *(test for test in tests if test not in own)]))
            return _without_shared_keys(replace(rule, scope=scope))
    return rule


def _without_spell_binders(rule: s.Rule, decisions: Mapping[str, s.Decision]) -> s.Rule:
    """`for leave(n, a, b), d in day if a <= d <= b` as `for n, d in day if any(leave(n, a, b) if ...)`."""
    tests = conjuncts(rule.scope.condition)
    sets = {
        argument: s.Name(dimension.set)
        for call in descendants(rule.body)
        if isinstance(call, s.Call) and call.name in decisions
        for argument, dimension in zip(call.arguments, decisions[call.name].dimensions, strict=False)
    }
    for binder, test in ((b, t) for b in rule.scope.binders for t in tests):
        match binder, test:
            case s.Call(_, (s.Name(who), s.Name() as first, s.Name() as last)), s.Compare(
                (a, _, b), ("<=", "<=")
            ):
                is_own = (a, b) == (first, last) and uses(first.name, rule) == uses(last.name, rule) == 2
            case _:
                continue
        if is_own and s.Name(who) in sets and isinstance(binder, s.Call):
            during = s.Aggregate(s.Fold.ANY, None, s.Scope((binder,), test))
            binders = tuple(s.Each(who, sets[s.Name(who)]) if b == binder else b for b in rule.scope.binders)
            return replace(rule, scope=s.Scope(binders, all_of(during if t == test else t for t in tests)))
    return rule


def _without_guards(rule: s.Rule) -> s.Rule:
    """Without `k + 1 in job.step`, which says only that there is a next one."""
    own = {(s.Name(b.variable), b.collection) for b in rule.scope.binders if isinstance(b, s.Each)}
    tests = [
        test
        for test in conjuncts(rule.scope.condition)
        if not (
            isinstance(test, s.Member) and (step := shift(test.item)) and (step[0], test.collection) in own
        )
    ]
    return replace(rule, scope=s.Scope(rule.scope.binders, all_of(tests)))


def _from_the_premise(rule: s.Rule) -> s.Rule:
    """`works(n, d + 1, "A") -> works(n, d, "N")` with the premise on the day itself."""
    match rule.body:
        case s.Implies(s.Call() as premise, s.Call() as conclusion):
            steps = [(argument, step) for argument in premise.arguments if (step := shift(argument))]
        case _:
            return rule
    match steps:
        case [(moved, (s.Name(day) as base, gap))] if (
            base in conclusion.arguments and uses(day, rule) == 2 and gap > 0
        ):
            earlier = substitute(conclusion, {day: plus(base, -gap)})
            now = replace(premise, arguments=tuple(base if a == moved else a for a in premise.arguments))
            return replace(rule, body=s.Implies(now, earlier))
    return rule


def _as_peak(rule: s.Rule) -> s.Rule:
    """`for s in shift: count(assigned(e, t) if t.start <= s.start < t.end) <= 1` as `no_overlap`, or `peak`.

    The most that is under way at any time is under way when something starts.
    """
    match bounded(rule.body):
        case s.Aggregate(s.Fold.COUNT | s.Fold.SUM, load, over), (("<=", limit),):
            tests = conjuncts(over.condition)
        case _:
            return rule
    for test in tests:
        match test:
            case s.Compare(
                (s.Attribute(s.Name(own), name) as start, s.Attribute(s.Name(at), same), end), ("<=", "<")
            ):
                binder = next((b for b in rule.scope.binders if getattr(b, "variable", "") == at), None)
            case _:
                continue
        if name != same or not binder or uses(at, rule) != 1 or own not in names(end):
            continue
        scope = s.Scope(tuple(b for b in rule.scope.binders if b != binder), rule.scope.condition)
        over, length = s.Scope(over.binders, all_of(t for t in tests if t != test)), _length(start, end)
        if load is None and limit == s.Number(1):
            return s.Rule(scope, s.Aggregate(s.Fold.NO_OVERLAP, interval(start, length), over))
        peak = s.Aggregate(s.Fold.PEAK, interval(start, length, load or s.Number(1)), over)
        return s.Rule(scope, s.Compare((peak, limit), ("<=",)))
    return rule


def _length(start: s.Expression, end: s.Expression) -> s.Expression:
    match end:
        case s.Arithmetic("+", left, length) if left == start:
            return length
        case s.Arithmetic("+", left, s.Number() as gap):
            return s.Arithmetic("+", _length(start, left), gap)
    return s.Arithmetic("-", end, start)
