"""The grammar's forms as preferences: a claim costs where it is broken, a quantity where it is far out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from unwritten.evidence.sample import Table
from unwritten.evidence.signals import Applied
from unwritten.grammar import forms, prices
from unwritten.grammar.forms import Claim, Quantity, narrowed_rule
from unwritten.grammar.groups import Groups
from unwritten.grammar.schema import Schema
from unwritten.grammar.tests import Test
from unwritten.grammar.vocabulary import Vocabulary
from unwritten.ground.rows import Floats, Ints, Mask, excess
from unwritten.learning.preferences.evidence import Measured
from unwritten.learning.preferences.family import Bounds, Family, Shape, as_written, either_way, writer
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, conjuncts, count, fold
from unwritten.rules.walk import names

# In bits. No dearer form is tried: nothing is sifted out beforehand, as a preference may be broken anywhere.
MOST = 11.0
_MOST_PATTERN = 7.5  # beyond this there are thousands, each with two conditions or more
_FILTERED, _BOUNDED = 2.0, 2.5  # what a filter on its cases may add to that, and a filter with a bound
# An objective is most often a total, although a hard limit on one is rare.
_TOTAL = 1.0
# One count against another comes in very many versions, and is seldom a wish.
_CONTRAST = 4.0
# To count the decisions that a table does not list is a roundabout way to count those that it does.
_UNLISTED = 4.0


def vocabulary_of(table: Table, most: float = MOST) -> Vocabulary:
    return Vocabulary(Schema(table.sample), table, sifts=False, most=most)


def softened(vocabulary: Vocabulary) -> Iterator[Family]:
    for form in forms(vocabulary):
        if form.nature.kind in ("premise", "contrast"):
            form = replace(form, price=form.price + _CONTRAST)
        is_pattern = isinstance(form, Claim) and form.nature.production not in ("ban", "named")
        if form.price > min(vocabulary.most, _MOST_PATTERN if is_pattern else MOST):
            continue
        if isinstance(form, Quantity):
            yield from _of_quantity(form)
        else:
            yield _of_ban(form) if form.nature.production == "ban" else _of_claim(form)


def _of_quantity(quantity: Quantity) -> Iterator[Family]:
    groups, scope, signal = quantity.groups, quantity.scope, quantity.signal
    is_about_rows = quantity.is_about_rows
    if quantity.premise:
        signal = Applied(lambda inputs, _: inputs[0] * inputs[1], [signal, quantity.premise])
    elif is_about_rows:  # its signal has only the worst pair of rows, and a preference would cost them all
        return
    if quantity.price > groups.vocabulary.most - 1.5 and scope.binders:  # no bound on it could be afforded
        return
    shapes: list[Shape] = []
    # A linear quantity summed over its groups is just a total, which is tried as such.
    if not scope.binders or quantity.nature.kind in ("distinct", "difference", "distance", "aim"):
        rebate = groups.price - _TOTAL if not groups.keys else 0
        shapes = either_way(writer(s.Rule(scope, quantity.term, s.Force.MINIMISE)), -rebate)
    limits = {f.term: groups.values(f.term)[quantity.group] for f in groups.limits if quantity.has_filters}
    bounds = Bounds(scope, quantity.term, limits, quantity.has_constants)
    filters = [*groups.filters, *_people(groups, scope)] if quantity.has_filters else []
    room = groups.vocabulary.most + _FILTERED - quantity.price - 1
    yield Family(
        Measured(signal, groups.member[quantity.group]),
        quantity.price,
        lambda readings: shapes + ([] if is_about_rows or quantity.is_strict else bounds.shapes(readings)),
        filters,
        partial(_passes, groups, quantity.group),
        [(), *((test,) for test in filters if test.price <= room)],
        most=groups.vocabulary.most + _BOUNDED,
    )
    if len(groups.axes) == 1 == len(groups.keys) and scope == groups.scope and not is_about_rows:
        yield from _evenly(quantity)


def _evenly(quantity: Quantity) -> Iterator[Family]:
    """The gap between the groups that have most and least, and each of those."""
    is_linear = quantity.nature.production in ("count", "sum", "some")
    if is_linear and (price := quantity.price + prices.BALANCE) <= quantity.groups.vocabulary.most - 2:
        most, least = (
            fold(kind, quantity.term, *quantity.scope.binders) for kind in (s.Fold.MAX, s.Fold.MIN)
        )
        for term in (s.Arithmetic("-", most, least), most, least):
            yield as_written(s.Rule(s.Scope(), term, s.Force.MINIMISE), price)


def _people(groups: Groups, scope: s.Scope) -> list[Test]:
    bound = names(scope)
    return [t for t in groups.vocabulary.people if t.axes <= groups.axes and names(t.condition) <= bound]


def _passes(groups: Groups, at: Ints, test: Test) -> Mask:
    return groups.holds(test.condition)[at]


def _of_claim(claim: Claim) -> Family:
    demand, rule = claim.demand, claim.rule
    # A run is measured by the steps that it is too long or too short.
    force = s.Force.PREFER_NEAR if claim.nature.is_run else s.Force.PREFER

    def write(tests: Sequence[s.Expression]) -> s.Rule:
        return replace(narrowed_rule(rule, tests), force=force)

    def cost(values: Floats, case: Ints) -> Floats:
        return (excess(values, demand.low[case], demand.high[case]) > 0).astype(float)

    family = Family(
        Measured(demand.signal, demand.member, demand.cases),
        claim.price,
        lambda _: [Shape(write, cost=cost)],
        is_final=True,
    )
    if claim.groups is None or claim.at is None or not (people := _people(claim.groups, rule.scope)):
        return family
    if claim.price + 1 + people[0].price > MOST + _FILTERED:
        return family
    passes = partial(_passes, claim.groups, claim.at[demand.cases])
    return replace(family, passes=passes, picks=[(), *((test,) for test in people)])


def _of_ban(claim: Claim) -> Family:
    """Each such decision costs, or earns."""
    scope, body = claim.rule.scope, claim.rule.body
    assert isinstance(body, s.Not)
    atom = body.operand
    assert isinstance(atom, s.Call)
    rows = [binder for binder in scope.binders if isinstance(binder, s.Call)]
    total = s.Rule(s.Scope(), count(atom, where=all_of([*rows, scope.condition])), s.Force.MINIMISE)
    cost, reward = either_way(writer(total))
    if ANY not in atom.arguments:
        cost = replace(cost, write=writer(replace(claim.rule, force=s.Force.PREFER)))
        if len(rows) == len(scope.binders) and not scope.condition:  # a table of wishes
            reward = replace(reward, write=writer(s.Rule(scope, atom, s.Force.PREFER)))
    is_unlisted = any(
        isinstance(c, s.Not) and isinstance(c.operand, s.Call) for c in conjuncts(scope.condition)
    )
    measured = Measured(claim.demand.signal, np.arange(len(claim.demand.cases)))
    return Family(measured, claim.price + _UNLISTED * is_unlisted, lambda _: [cost, reward], is_final=True)
