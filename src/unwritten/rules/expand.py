"""Rewrite the language's shorthands (runs, chosen values, precision) in terms of its other forms."""

import math
from dataclasses import dataclass, replace
from typing import Any

from unwritten.rules import syntax as s
from unwritten.rules.build import compare, count, each, fold, negate, plus
from unwritten.rules.walk import descendants, fresh, map_children, names, substitute

RUNS = (s.Fold.LONGEST_RUN, s.Fold.SHORTEST_RUN)


@dataclass(frozen=True)
class RunLimit:
    """The parts of `longest_run(condition for variable in set) <= limit`, or of its `shortest_run` twin."""

    fold: s.Fold
    condition: s.Expression
    variable: str
    set: str
    limit: s.Expression
    rounds_up: bool  # how a limit that is not whole becomes a length

    @property
    def length(self) -> s.Expression:
        """The longest, or the shortest, run that is allowed."""
        if isinstance(self.limit, s.Number):
            return self.limit
        # Not `floor`, since a table of that name would hide it.
        return (
            s.Call("ceil", (self.limit,)) if self.rounds_up else s.Arithmetic("div", self.limit, s.Number(1))
        )


def run_limit(body: s.Expression) -> RunLimit | None:
    match body:
        case s.Compare(
            (s.Aggregate(kind, term, s.Scope((s.Each(variable, s.Name(set_name)),), None)), limit), (sign,)
        ) if term and kind in RUNS and sign[0] == ("<" if kind is s.Fold.LONGEST_RUN else ">"):
            shift, up = {"<": -1, ">": 1}.get(sign, 0), sign in ("<", ">=")
            if isinstance(limit, s.Number):
                whole = math.ceil(limit.value) if up else math.floor(limit.value)
                return RunLimit(kind, term, variable, set_name, s.Number(whole + shift), up)
            return RunLimit(kind, term, variable, set_name, plus(limit, shift), up)
    return None


def expanded(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> s.Rule:
    """The same rule without runs, and with all of every decision's arguments."""
    taken = names(rule) | {decision.name for decision in decisions}
    if rule.precision and isinstance(rule.body, s.Compare):
        rule = replace(rule, body=_near(*rule.body.operands, precision=rule.precision), precision=None)
    if run := run_limit(rule.body):
        scope = replace(rule.scope, binders=(*rule.scope.binders, each(run.variable, run.set)))
        rule = replace(rule, scope=scope, body=_windows(run, taken))
    return _without_values(rule, {d.name: len(d.dimensions) for d in decisions}, taken)


def _near(*sides: s.Expression, precision: float) -> s.Expression:
    """A spreadsheet keeps 15 digits, so a large number is allowed that much more."""
    dust = s.Arithmetic("*", s.Number(1e-13), s.Call("abs", sides[:1]))
    return compare(s.Call("abs", (s.Arithmetic("-", *sides),)), "<=", plus(dust, precision))


def _windows(run: RunLimit, taken: set[str]) -> s.Expression:
    """What the limit asks of the run that starts at `run.variable`."""
    start, other = s.Name(run.variable), fresh(run.variable, taken)

    def at(place: s.Expression) -> s.Expression:
        return substitute(run.condition, {run.variable: place})

    if run.fold is s.Fold.LONGEST_RUN:
        window = s.Each(other, s.Range(start, plus(start, run.length)))
        return compare(count(window, where=at(s.Name(other))), "<=", run.length)
    step = s.Name(fresh("step", taken))
    later = plus(start, step)
    no_gap = compare(count(s.Each(other, s.Range(start, later))), "=", plus(step, 1))
    last = s.Number(run.limit.value - 1) if isinstance(run.limit, s.Number) else plus(run.length, -1)
    goes_on = fold(s.Fold.ALL, at(later), s.Each(step.name, s.Range(s.Number(1), last)), where=no_gap)
    return s.Implies(s.And((negate(at(plus(start, -1))), run.condition)), goes_on)


def _without_values(rule: s.Rule, arity: dict[str, int], taken: set[str]) -> s.Rule:
    def is_value(node: s.Node) -> bool:
        return isinstance(node, s.Call) and arity.get(node.name) == len(node.arguments) + 1

    def completed(value: Any) -> tuple[s.Name, s.Call]:
        chosen = s.Name(fresh("v", taken), at=value.at)
        return chosen, replace(value, arguments=(*value.arguments, chosen))

    def swap(node: s.Node, old: s.Node, new: s.Node) -> Any:
        return new if node == old else map_children(node, lambda child: swap(child, old, new))

    def visit(node: s.Node) -> Any:
        if is_value(node):
            return fold(s.Fold.SUM, *completed(node))
        if isinstance(node, s.Aggregate) and node.fold is s.Fold.ALLDIFFERENT and node.term:
            parts = list(descendants(node.term))
            values = set(filter(is_value, parts))
            if len(values) == 1 and not any(isinstance(part, s.Aggregate) for part in parts):
                # A count for each number is far stronger in a solver than a disequality for each pair.
                chosen, binder = completed(value := values.pop())
                scope = replace(node.scope, binders=(*node.scope.binders, binder))
                node = replace(node, term=swap(node.term, value, chosen), scope=scope)
        return map_children(node, visit)

    changed: s.Rule = visit(rule) if any(map(is_value, descendants(rule))) else rule
    return changed
