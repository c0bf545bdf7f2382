"""Rule x stack of instances -> rows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from scipy.sparse import vstack

from unwritten.data.instance import Value
from unwritten.errors import InputError
from unwritten.ground.conditions import Conditions
from unwritten.ground.demands import Demand, between
from unwritten.ground.frame import Frame
from unwritten.ground.history import eased
from unwritten.ground.midnight import past_midnight
from unwritten.ground.operators import arithmetic, as_sums
from unwritten.ground.rows import Forms, Intervals, Rows
from unwritten.ground.stack import Facts, Stack
from unwritten.rules import syntax as s
from unwritten.rules.expand import expanded


def plain(rule: s.Rule, stack: Stack) -> s.Rule:
    return situated(expanded(rule, tuple(stack.decisions.values())), stack)


def situated(rule: s.Rule, stack: Stack) -> s.Rule:
    """A rule without shorthands, with what midnight and history mean for it spelt out."""
    rule = past_midnight(rule, stack.overnight)
    return stack.horizon.narrowed(rule) if stack.horizon else rule


def ground(rule: s.Rule, stack: Stack) -> Rows:
    """The rule must have passed the type check."""
    return grounded(rule, Conditions(stack))[0]


def grounded(rule: s.Rule, evaluator: Conditions) -> tuple[Rows, Frame]:
    """The rows, and the rule's cases, of which those that do not exist are void."""
    stack = evaluator.stack
    with _located(rule):
        simple = plain(rule, stack)
        frame = evaluator.expand(simple.scope, evaluator.root)
        if rule.force is s.Force.MINIMISE:
            needs = [_quantity(simple, frame, evaluator)]
        elif rule.force is s.Force.PREFER_NEAR and isinstance(simple.body, s.Compare):
            needs = evaluator.misses(simple.body, frame)
        else:
            needs = evaluator.in_each(simple.body, frame)
    if rule.force is not s.Force.MINIMISE and stack.given is None:
        needs = [need.open() for need in needs]
    rows = _existing(needs, frame, evaluator)
    return eased(rows, frame, stack) if stack.has_past else rows, frame


def ground_intervals(rule: s.Rule, stack: Stack) -> Intervals | None:
    """A hard rule that is a `no_overlap`, or a limit on a `peak`, for a back end that has these itself."""
    simple, evaluator = plain(rule, stack), Conditions(stack)
    match simple.body:
        case s.Aggregate(s.Fold.NO_OVERLAP) as aggregate:
            limit: s.Expression = s.Number(1)
        case s.Compare((s.Aggregate(s.Fold.PEAK) as aggregate, limit), ("<=",)):
            pass
        case _:
            return None
    if rule.force is not s.Force.MUST or stack.has_past:
        return None
    with _located(rule):
        frame = evaluator.expand(simple.scope, evaluator.root)
        items, capacity = evaluator.intervals(aggregate, frame), as_sums(evaluator.term(limit, frame))
    if evaluator.guards(frame):
        return None
    rows = _existing([between(capacity, 0, np.inf).open()], frame, evaluator)
    items = items.take(np.flatnonzero(~frame.void[items.case]))
    start, length, amount, present, most = (
        as_sums(term).forms(evaluator.circuit.width) for term in (*items.terms, items.counted, capacity)
    )
    return Intervals(
        rows, start, length, amount, present, items.case, most, aggregate.fold is s.Fold.NO_OVERLAP
    )


@contextmanager
def _located(rule: s.Rule) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        place = (error.line, error.column) if error.line else rule.at or ()
        raise type(error)(error.cause, None, *place) from None


def _quantity(rule: s.Rule, frame: Frame, evaluator: Conditions) -> Demand:
    quantity = evaluator.term(rule.body, frame)
    if (present := evaluator.present(frame)) is not None:
        quantity = arithmetic("*", present, quantity, evaluator.circuit)
    return between(as_sums(quantity), -np.inf, np.inf)


def _existing(needs: list[Demand], frame: Frame, evaluator: Conditions) -> Rows:
    frame.void |= evaluator.root.void[frame.member]
    return rows_of([need.where(~frame.void[need.case]) for need in needs], frame, evaluator)


def rows_of(needs: list[Demand], frame: Frame, evaluator: Conditions) -> Rows:
    stack, circuit = evaluator.stack, evaluator.circuit
    parts = [need.sums.forms(circuit.width) for need in needs]
    forms = parts[0]
    if len(parts) > 1:
        forms = Forms(vstack([p.matrix for p in parts], "csr"), np.concatenate([p.offset for p in parts]))
    where: dict[str, Callable[[int], Value]] = {
        name: partial(_label, stack, facts) for name, facts in frame.own.items() if not name.startswith("\0")
    }
    return Rows(
        stack.width,
        tuple(circuit.gates),
        forms,
        np.concatenate([need.low for need in needs]),
        np.concatenate([need.high for need in needs]),
        np.concatenate([need.case for need in needs]),
        frame.member,
        where,
    )


def _label(stack: Stack, facts: Facts, case: int) -> Value:
    return stack.decode(facts.values[case], facts.kind)
