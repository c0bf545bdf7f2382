"""Totals over what is under way at a moment, in the form that says so."""

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts, interval
from unwritten.rules.english.amounts import bounded
from unwritten.rules.english.patterns import uses
from unwritten.rules.walk import names


def as_peak(rule: s.Rule) -> s.Rule:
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
