"""How close the examples come to a rule's bounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from unwritten.checking.verdict import amounts, judged
from unwritten.data.examples import Example
from unwritten.ground.arrays import groups
from unwritten.ground.rows import Floats, Ints, Mask, excess
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, narrowed, plus
from unwritten.rules.expand import RunLimit, run_limit
from unwritten.rules.walk import descendants

# Runs are looked for this far from their limit. Each step grounds the rule again.
RUN_STEPS = 4


@dataclass(frozen=True, eq=False)
class Spread:
    """A quantity's values over all cases. Where the bound varies, they are `relative` to it, and it is 0."""

    values: Floats  # different, ascending
    counts: Ints
    low: float
    high: float
    relative: bool

    @property
    def outside(self) -> Mask:
        return excess(self.values, np.array(self.low), np.array(self.high)) > 0


@dataclass(frozen=True)
class RunMargin:
    """Of the runs that keep the limit, the closest are `gap` away from it. None is near if `count` is 0."""

    gap: int
    count: int


def spreads(rule: s.Rule, examples: Sequence[Example]) -> list[Spread]:
    """One for a rule's bounds, or one for each if they vary. None for a rule that compares no quantity."""
    decisions, rule = examples[0].instance.decisions, replace(rule, body=_closed(rule.body))
    if not _is_bounded(rule, decisions):
        return []
    value, low, high, counts = _figures(rule, examples)
    sides = [bound for bound in (low, high) if np.isfinite(bound).any()]
    bounds = [np.unique(bound[np.isfinite(bound)]) for bound in sides]
    operands = rule.body.operands if isinstance(rule.body, s.Compare) else ()
    if sides and all(len(b) == 1 for b in bounds) and sum(_mentions(o, decisions) for o in operands) < 2:
        # A chain has a row for each of its ends, with the same value.
        rows = np.isfinite(sides[0])
        return [_spread(value[rows], counts[rows], low.max(), high.min(), relative=False)]
    kinds = [(low == high, low, 0, 0), (np.isinf(high), low, 0, np.inf), (np.isinf(low), high, -np.inf, 0)]
    return [
        _spread((value - bound)[rows], counts[rows], a, b, relative=True)
        for rows, bound, a, b in kinds
        if rows.any()
    ]


def run_margin(rule: s.Rule, examples: Sequence[Example]) -> RunMargin | None:
    """Counts the runs of each length by how many more cases break as the limit is tightened."""
    run = run_limit(rule.body)
    if run is None or rule.force is s.Force.MINIMISE:
        return None
    for gap in range(RUN_STEPS):
        if count := _runs_at(rule, run, gap, examples):
            return RunMargin(gap, count)
    return RunMargin(RUN_STEPS, 0)


def _runs_at(rule: s.Rule, run: RunLimit, gap: int, examples: Sequence[Example]) -> int:
    assert isinstance(rule.body, s.Compare)
    measure, is_longest = rule.body.operands[0], run.fold is s.Fold.LONGEST_RUN
    length = plus(run.limit, -gap if is_longest else gap)
    scope = narrowed(rule.scope, compare(length, ">=", s.Number(1))) if rule.scope.binders else rule.scope

    @cache
    def broken(shift: int) -> int:
        body = compare(measure, "<=" if is_longest else ">=", plus(length, shift))
        return int(amounts([replace(rule, scope=scope, body=body, force=s.Force.MUST)], examples).sum())

    if isinstance(run.limit, s.Number) and is_longest and run.limit.value <= gap:
        return 0
    # A run that is too short breaks one case; one that is too long breaks one for each object too many.
    return broken(-1) - 2 * broken(0) + broken(1) if is_longest else broken(1) - broken(0)


def _closed(body: s.Expression) -> s.Expression:
    """`count(...) <= 3` for `count(...) < 4`."""
    match body:
        case s.Compare((s.Number() as bound, s.Aggregate(s.Fold.COUNT) as count), ("<" | ">" as sign,)):
            return _closed(compare(count, "<" if sign == ">" else ">", bound))
        case s.Compare((s.Aggregate(s.Fold.COUNT) as count, s.Number(int(whole))), ("<" | ">" as sign,)):
            return compare(
                count, "<=" if sign == "<" else ">=", s.Number(whole - 1 if sign == "<" else whole + 1)
            )
    return body


def _is_bounded(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> bool:
    """Whether the rule's rows are its quantity and its bounds, and not a clause about them."""
    match rule.body:
        case s.Compare(operands, operators) if {"<=", "=", ">="}.issuperset(operators) and not run_limit(
            rule.body
        ):
            if len(operands) > 2 and sum(_mentions(operand, decisions) for operand in operands) > 1:
                return False  # a chain of several quantities
        case s.Member(_, s.Range()):
            pass
        case _:
            return False
    categories = [decision for decision in decisions if decision.sort is s.Sort.CATEGORY]
    return (
        rule.force is not s.Force.MINIMISE
        and _mentions(rule.body, decisions)
        and not (_mentions(rule.scope, decisions) or _mentions(rule.body, categories))
    )


def _mentions(node: s.Node, decisions: Sequence[s.Decision]) -> bool:
    names = {d.name for d in decisions}
    single = {d.name for d in decisions if not d.dimensions}
    return any(
        part.name in (names if isinstance(part, s.Call) else single)
        for part in descendants(node)
        if isinstance(part, s.Call | s.Name)
    )


def _figures(rule: s.Rule, examples: Sequence[Example]) -> Floats:
    """(4, kinds of row): the value, the bounds below and above it, and how many rows are like that."""
    found = []
    for one in judged([rule], examples):
        rows, batch = one.rows, one.batch
        values = rows.values(batch.values)
        row, layer = np.nonzero((batch.example[rows.member[rows.case]] >= 0) & ~np.isnan(values))
        figures = np.stack([values[row, layer], rows.low[row], rows.high[row]])
        first, group = groups(list(figures))
        found.append(np.vstack([figures[:, first], np.bincount(group, minlength=len(first))]))
    return np.hstack(found)


def _spread(values: Floats, counts: Floats, low: float, high: float, *, relative: bool) -> Spread:
    different, which = np.unique(values.round(9), return_inverse=True)
    return Spread(different, np.bincount(which, counts).astype(np.int64), float(low), float(high), relative)
