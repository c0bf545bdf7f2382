"""Positions without gaps, as routes: a Boolean for each two consecutive stops, and a circuit through them.

Grounded as it is written, `stop(b) = stop(a) + 1` takes a gate for each vehicle and each pair of customers,
and a solver learns nothing from those. So the rules are first rewritten over three further decisions.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from unwritten.data.instance import Instance
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Rows
from unwritten.ground.stack import Stack
from unwritten.rules import syntax as s
from unwritten.rules.build import each
from unwritten.rules.walk import descendants, variables
from unwritten.solving.formula import TRUE, Formula
from unwritten.solving.linear import Linear
from unwritten.solving.neighbours import FIRST, LAST, NEXT, Order


@dataclass(frozen=True, eq=False)
class Routes:
    """A *stop* is one place of the position's line, and a *route* one case of the `gapless` rule.

    The arrays have an entry for each stop that a route may have.
    """

    order: Order
    layout: Instance  # with the lines NEXT, FIRST and LAST after the instance's own
    route: Ints
    stop: Ints
    member: Ints | None  # the place of the decision that puts it there; None where the facts do

    @staticmethod
    def among(rules: Sequence[s.Rule], instance: Instance, certain: Collection[str]) -> "Routes | None":
        """Those of the first hard rule that has the form. The values in `certain` always have a row."""
        orders = (Order.of(rule, instance.decisions, certain) for rule in rules)
        found = (_routes(order, instance) for order in orders if order and instance.past is None)
        return next(filter(None, found), None)

    @property
    def size(self) -> int:
        return len(self.positions)

    @cached_property
    def positions(self) -> Ints:
        """Each stop's place."""
        return np.arange(self.layout.width)[self.layout.spans[self.order.position.name]]

    def ends(self, name: str) -> Ints:
        """For each entry, its place in the line FIRST or LAST."""
        return np.array(self.stop if self.member is None else self.member) + int(
            self.layout.spans[name].start
        )

    @cached_property
    def arcs(self) -> tuple[Ints, Ints, Ints]:
        """The stop before, the stop after and the place of each NEXT that is possible."""
        shape, axis = self.layout.shape(self.order.position), self.order.axis
        tail, other = np.divmod(np.arange(self.size * shape[axis]), shape[axis])
        index = list(np.unravel_index(tail, shape))
        index[axis] = other
        head = np.ravel_multi_index(tuple(index), shape)
        has = csr_array((np.ones(len(self.stop)), (self.stop, self.route)), (self.size, self.route.max() + 1))
        kept = np.flatnonzero(((has @ has.T)[tail, head] > 0) & (tail != head))
        return tail[kept], head[kept], kept + self.layout.spans[NEXT].start

    def are_exclusive(self, required: Sequence[Rows]) -> bool:
        """Whether these rows keep each stop to one route, as the circuit does."""
        if self.member is None:
            return True
        sizes = np.bincount(self.stop, minlength=self.size)
        members = csr_array(
            (np.ones(len(self.stop)), (self.member, self.stop)), (self.layout.width, self.size)
        )
        kept = sizes <= 1
        for rows in (rows for rows in required if not rows.gates):
            matrix = rows.forms.matrix
            is_limit = (rows.high - rows.forms.offset < 2) & ((matrix != 0).sum(1) == (matrix == 1).sum(1))
            shared = (matrix[is_limit] @ members[: matrix.shape[1]]).tocoo()
            kept[shared.col[shared.data == sizes[shared.col]]] = True
        return bool(kept.all())

    def post(self, formula: Formula, variables: Ints) -> None:
        """The `gapless` rule, and what NEXT, FIRST and LAST mean."""
        tails, heads, places = self.arcs
        position = variables[self.positions].tolist()
        member = np.full(len(self.stop), TRUE) if self.member is None else variables[self.member]
        first, last = variables[self.ends(FIRST)], variables[self.ends(LAST)]
        unused = np.setdiff1d(variables[self.layout.spans[NEXT].start :], [*variables[places], *first, *last])
        formula.implies(TRUE, (~unused).tolist())
        for own, *ends in zip(member.tolist(), first.tolist(), last.tolist(), strict=True):
            formula.implies(~own, [~end for end in ends])
        for route in np.unique(self.route):
            for ends in (first[self.route == route].tolist(), last[self.route == route].tolist()):
                formula.require(Linear(ends, [1] * len(ends)), 0, 1)
        circuit, route_of = [], {}
        for stop in np.unique(self.stop).tolist():
            own = np.flatnonzero(self.stop == stop)
            opens, closes = (formula.any_of(ends[own].tolist()) for ends in (first, last))
            circuit += [(0, stop + 1, opens), (stop + 1, 0, closes)]
            circuit.append((stop + 1, stop + 1, ~formula.any_of(member[own].tolist())))
            formula.require(Linear([position[stop]], [1]), 1, 1, [opens])
            if len(own) > 1 or self.member is not None:
                formula.require(Linear(member[own].tolist(), [1] * len(own)), 0, 1)
                route_of[stop] = formula.named(Linear(member[own].tolist(), self.route[own].tolist()))
        for tail, head, arc in zip(tails.tolist(), heads.tolist(), variables[places].tolist(), strict=True):
            circuit.append((tail + 1, head + 1, arc))
            formula.differ_by(position[head], position[tail], 1, arc)
            if route_of:
                formula.differ_by(route_of[head], route_of[tail], 0, arc)
        formula.routes(circuit)

    def completed(self, values: Floats) -> Floats:
        """An example's values, followed by those of NEXT, FIRST and LAST."""
        taken = np.flatnonzero(np.ones(len(self.stop)) if self.member is None else values[self.member])
        taken = taken[np.lexsort([values[self.positions[self.stop[taken]]], self.route[taken]])]
        whole = self.travelled(np.split(taken, np.flatnonzero(np.diff(self.route[taken])) + 1))
        return np.append(values, whole[len(values) :])

    def travelled(self, tours: Sequence[Ints]) -> Floats:
        """The values that follow if each route takes these entries in turn. The rest are unknown."""
        values = np.full(self.layout.width, np.nan)
        values[self.layout.spans[NEXT].start :] = 0
        tails, heads, places = self.arcs
        arc = dict(zip(zip(tails.tolist(), heads.tolist(), strict=True), places.tolist(), strict=True))
        if self.member is not None:
            values[self.member] = 0
            values[self.member[np.concatenate(tours)]] = 1
        for tour in filter(len, tours):
            stops = self.stop[tour].tolist()
            values[self.positions[stops]] = np.arange(len(stops)) + 1
            values[[self.ends(FIRST)[tour[0]], self.ends(LAST)[tour[-1]]]] = 1
            values[[arc[pair] for pair in zip(stops, stops[1:], strict=False) if pair in arc]] = 1  # noqa: RUF007
        return values

    def concern(self, rule: s.Rule) -> bool:
        return any(isinstance(n, s.Call) and n.name == self.order.position.name for n in descendants(rule))


def _routes(order: Order, instance: Instance) -> Routes | None:
    """The grounder says which stops each route may have, given a statement with a case for each such pair."""
    rule, stack = order.rule, Stack([instance])
    binders = (*rule.scope.binders, *_free(order, instance))
    tests = tuple(filter(None, [rule.scope.condition, order.scope.condition]))
    scope = s.Scope(binders, s.And(tests) if len(tests) > 1 else next(iter(tests), None))
    found = [
        ground(s.Rule(scope, term, s.Force.MINIMISE), stack) for term in (order.term, order.member) if term
    ]
    if any(
        rows.gates or not len(rows.low) or (np.diff(rows.forms.matrix.indptr) != 1).any() for rows in found
    ):
        return None
    stop = found[0].forms.matrix.indices.astype(np.int64) - instance.spans[order.position.name].start
    member = found[1].forms.matrix.indices.astype(np.int64) if order.member else None
    numbers: dict[tuple[object, ...], int] = {}
    labels = [found[0].where[name] for name in sorted(variables(rule.scope))]
    keys = (tuple(label(case) for label in labels) for case in found[0].case.tolist())
    route = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    if len(np.unique(stop if member is None else member)) < len(stop):
        return None
    position, ends = order.position, (instance.decisions[0] if order.member else order.position).dimensions
    lines = [
        *(
            replace(d, bounds=(1, int(np.bincount(route).max()))) if d is position else d
            for d in instance.decisions
        ),
        s.Decision(NEXT, (*position.dimensions, replace(position.dimensions[order.axis], name=NEXT))),
        s.Decision(FIRST, ends),
        s.Decision(LAST, ends),
    ]
    return Routes(order, replace(instance, decisions=tuple(lines)), route, stop, member)


def _free(order: Order, instance: Instance) -> Iterator[s.Each]:
    """The aggregate's binder, ranging over all objects whatever is decided."""
    if order.member:
        yield each(order.stop, order.position.dimensions[order.axis].set)
    else:
        yield from (binder for binder in order.scope.binders if isinstance(binder, s.Each))
