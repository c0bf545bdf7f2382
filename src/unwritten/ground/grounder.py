"""Rule x stack of instances -> rows."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import vstack

from unwritten.data.instance import Value
from unwritten.errors import InputError
from unwritten.ground.conditions import Conditions
from unwritten.ground.demands import Demand, between
from unwritten.ground.frame import Frame
from unwritten.ground.operators import arithmetic, as_sums
from unwritten.ground.rows import Forms, Rows
from unwritten.ground.stack import Facts, Stack
from unwritten.rules.expand import expanded
from unwritten.rules.syntax import Compare, Force, Rule


def ground(rule: Rule, stack: Stack) -> Rows:
    """The rule must have passed the type check."""
    evaluator = Conditions(stack)
    try:
        plain = expanded(rule, tuple(stack.decisions.values()))
        frame = evaluator.expand(plain.scope, evaluator.root)
        if rule.force is Force.MINIMISE:
            needs = [_quantity(plain, frame, evaluator)]
        elif rule.force is Force.PREFER_NEAR and isinstance(plain.body, Compare):
            needs = [need.open() for need in evaluator.misses(plain.body, frame)]
        else:
            needs = [need.open() for need in evaluator.in_each(plain.body, frame)]
    except InputError as error:
        raise type(error)(
            error.cause, None, *((error.line, error.column) if error.line else rule.at or ())
        ) from None
    void = frame.void | evaluator.root.void[frame.member]
    return rows_of([need.where(~void[need.case]) for need in needs], frame, evaluator)


def _quantity(rule: Rule, frame: Frame, evaluator: Conditions) -> Demand:
    quantity = evaluator.term(rule.body, frame)
    if (present := evaluator.present(frame)) is not None:
        quantity = arithmetic("*", present, quantity, evaluator.circuit)
    return between(as_sums(quantity), -np.inf, np.inf)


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
