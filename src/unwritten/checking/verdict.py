"""Evaluate rules on examples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from unwritten.checking.blanks import lacking
from unwritten.data.examples import Example
from unwritten.data.instance import Value
from unwritten.ground.batch import Batch, batches
from unwritten.ground.conditions import Conditions
from unwritten.ground.frame import Frame, Lack
from unwritten.ground.grounder import grounded
from unwritten.ground.horizon import Horizon
from unwritten.ground.rows import Floats, Ints, Rows
from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts, narrowed
from unwritten.rules.expand import expanded, run_limit
from unwritten.rules.values import guarded

Where = dict[str, Value]

_MANY = 200_000  # cases; fewer are listed within a few hundredths of a second


@dataclass(frozen=True)
class Verdict:
    """`broken` has the broken cases of each hard rule, in date order; `costs` the cost of each preference."""

    broken: dict[s.Rule, list[Where]] = field(default_factory=dict)
    costs: dict[s.Rule, float] = field(default_factory=dict)
    # The rules without a case, each with whether that is because its terms named nothing.
    idle: dict[s.Rule, bool] = field(default_factory=dict)
    lacks: dict[s.Rule, list[str]] = field(default_factory=dict)  # the facts that it needed, and did not find


@dataclass(frozen=True, eq=False)
class Judged:
    """One rule on one batch of examples."""

    number: int  # of the rule
    batch: Batch
    rows: Rows
    frame: Frame
    lacks: list[Lack]


def judged(rules: Sequence[s.Rule], examples: Sequence[Example]) -> Iterator[Judged]:
    """The cheapest way to `rows.values(batch.values)` for each rule and example."""
    horizon, decisions = (
        Horizon.of(e.instance for e in examples),
        examples[0].instance.decisions if examples else (),
    )
    kinds: dict[tuple[bool, bool], list[tuple[int, s.Rule]]] = {}
    for number, rule in enumerate(rules):
        looks_back = horizon is not None and horizon.is_seen_by(expanded(rule, decisions))
        kinds.setdefault((not _needs_columns(rule), looks_back), []).append((number, rule))
    for (given, looks_back), some in kinds.items():
        for batch in batches(examples, given=given, looks_back=looks_back):
            for number, rule in some:
                evaluator = Conditions(batch.stack)
                rows, frame = grounded(_fitted(rule, batch), evaluator)
                yield Judged(number, batch, rows, frame, evaluator.lacks)


def _needs_columns(rule: s.Rule) -> bool:
    """By how much `<` is missed depends on whether the decisions are whole, which facts do not say."""
    is_strict = isinstance(rule.body, s.Compare) and not {"<", ">"}.isdisjoint(rule.body.operators)
    return is_strict and rule.force is s.Force.PREFER_NEAR


def _fitted(rule: s.Rule, batch: Batch) -> s.Rule:
    """A rule with many cases is narrowed to those whose premises hold, which a join finds."""
    stack = batch.stack
    rule = guarded(rule, stack.instances[0].decisions, batch.certain)
    sets = [b.collection for b in rule.scope.binders if isinstance(b, s.Each)]
    cases = math.prod(int(stack.sets[c.name].sizes.max()) for c in sets if isinstance(c, s.Name))
    if stack.given is None or cases < _MANY or rule.force is s.Force.MINIMISE:
        return rule
    match rule.body:
        case s.Implies(premise) | s.Not(premise):
            return replace(rule, scope=narrowed(rule.scope, *conjuncts(premise)))
    return rule


def amounts(rules: Sequence[s.Rule], examples: Sequence[Example]) -> Floats:
    """(rules, examples): the cases broken, the units missed, or the quantity, as each rule's force says.

    A preference costs its weight times its amount.
    """
    found = np.zeros((len(rules), len(examples)))
    for one in judged(rules, examples):
        _, example, amount = _cases(rules[one.number], one.rows, one.batch)
        found[one.number] += np.bincount(example, amount, len(examples))
    return found


def verdicts(rules: Sequence[s.Rule], examples: Sequence[Example]) -> list[Verdict]:
    found = [Verdict() for _ in examples]
    for one in judged(rules, examples):
        rule, batch = rules[one.number], one.batch
        _note_blanks(rule, one, found)
        case, example, amount = _cases(rule, one.rows, batch)
        if rule.force is not s.Force.MUST:
            totals = np.bincount(example, amount, len(examples))
            for k in batch.example[batch.example >= 0].tolist():
                found[k].costs[rule] = float(rule.weight * totals[k])
            continue
        wheres: dict[int, list[Where]] = {}
        for k, broken in zip(example.tolist(), case.tolist(), strict=True):
            wheres.setdefault(k, []).append(one.rows.binding(broken))
        for k, some in wheres.items():
            found[k].broken[rule] = sorted(_once_per_run(rule, some, examples[k]), key=_when)
    return found


def blanks(rules: Sequence[s.Rule], examples: Sequence[Example]) -> list[Verdict]:
    """Verdicts that have only what the rules could not see."""
    found = [Verdict() for _ in examples]
    for one in judged(rules, examples):
        _note_blanks(rules[one.number], one, found)
    return found


def _note_blanks(rule: s.Rule, one: Judged, found: list[Verdict]) -> None:
    def of(member: int) -> list[Verdict]:
        return [found[k] for k in one.batch.example[member].tolist() if k >= 0]

    frame, members = one.frame, len(one.batch.stack)
    voided, existing = (
        np.bincount(frame.member[some], minlength=members) for some in (frame.void, ~frame.void)
    )
    for member in np.flatnonzero(existing == 0).tolist():
        for verdict in of(member):
            verdict.idle[rule] = bool(voided[member])
    for member, facts in lacking(one.lacks, one.batch.stack).items():
        for verdict in of(member):
            verdict.lacks[rule] = facts


def _when(where: Where) -> tuple[str, float]:
    """A case's first date, or else its first number."""
    dates = (label.isoformat() for label in where.values() if isinstance(label, date))
    return next(dates, ""), next((label for label in where.values() if isinstance(label, int | float)), 0)


def _cases(rule: s.Rule, rows: Rows, batch: Batch) -> tuple[Ints, Ints, Floats]:
    """The cases and examples whose amount is not zero, and that amount."""
    per_row = (
        np.nan_to_num(rows.values(batch.values))
        if rule.force is s.Force.MINIMISE
        else rows.excess(batch.values)
    )
    row, layer = np.nonzero(per_row)
    layers = batch.values.shape[1]
    keys, which = np.unique(rows.case[row] * layers + layer, return_inverse=True)
    counted = rule.force in (s.Force.MUST, s.Force.PREFER)
    amount = np.ones(len(keys)) if counted else np.bincount(which, per_row[row, layer]).astype(float)
    case = keys // layers
    example = batch.example[rows.member[case], keys % layers]
    return case[example >= 0], example[example >= 0], amount[example >= 0]


def _once_per_run(rule: s.Rule, wheres: list[Where], example: Example) -> list[Where]:
    """A run that is too long breaks a case for each window in it. Keep the first."""
    run = run_limit(rule.body)
    if run is None or run.fold is not s.Fold.LONGEST_RUN:
        return wheres
    place = {label: i for i, label in enumerate(example.instance.sets[run.set].labels)}
    starts = [(tuple(where.values())[:-1], place[where[run.variable]]) for where in wheres]
    broken = set(starts)
    return [where for where, (who, i) in zip(wheres, starts, strict=True) if (who, i - 1) not in broken]
