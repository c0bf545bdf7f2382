"""Positions without gaps, as routes: a Boolean for each two consecutive stops, and a circuit through them.

Grounded as it is written, `stop(b) = stop(a) + 1` takes a gate for each vehicle and each pair of customers,
and a solver learns nothing from those. So the rules are first rewritten over further decisions.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from unwritten.data.instance import Instance
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Ints, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.rules import syntax as s
from unwritten.rules.build import each
from unwritten.rules.walk import descendants, variables
from unwritten.solving.formula import TRUE, Formula
from unwritten.solving.linear import Linear, common_step, fraction
from unwritten.solving.neighbours import FIRST, LAST, NEXT, Order, so_far

_FINEST = 1e-6  # the step of a running total


@dataclass(frozen=True, eq=False)
class Routes:
    """A *stop* is one place of the position's line, and a *route* one case of the `gapless` rule.

    The arrays have an entry for each stop that a route may have.
    """

    order: Order
    layout: Instance  # after the instance's own lines come NEXT, FIRST, LAST and the running totals
    route: Ints
    stop: Ints
    member: Ints | None  # the place of the decision that puts it there; None where the facts do
    rises: dict[str, Ints]  # for the position and each running total: what each stop adds to it

    @staticmethod
    def among(
        rules: Sequence[s.Rule], watched: Sequence[s.Rule], instance: Instance, certain: Collection[str]
    ) -> "Routes | None":
        """Those of the first hard rule that has the form. The values in `certain` always have a row."""
        orders = (Order.of(rule, instance.decisions, certain) for rule in rules if instance.past is None)
        found = (_routes(order, instance, [*rules, *watched]) for order in orders if order)
        return next(filter(None, found), None)

    @property
    def count(self) -> int:
        return int(self.route.max()) + 1

    @property
    def size(self) -> int:
        return len(self.positions)

    @cached_property
    def positions(self) -> Ints:
        """Each stop's place."""
        return self.places(self.order.position.name)

    def places(self, name: str) -> Ints:
        return np.arange(self.layout.spans[name].start, self.layout.spans[name].stop)

    @cached_property
    def carried(self) -> list[str]:
        """The lines of numbers that have a value for each stop."""
        lines = (line for line in self.layout.decisions if line.sort not in (s.Sort.BOOLEAN, s.Sort.CATEGORY))
        return [line.name for line in lines if line.dimensions == self.order.position.dimensions]

    def origin(self, name: str) -> int:
        """The value of one of the `rises` before the first stop."""
        return self.order.first - 1 if name == self.order.position.name else 0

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
        has = csr_array((np.ones(len(self.stop)), (self.stop, self.route)), (self.size, self.count))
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

    def post(self, formula: Formula, variables: Ints, free: Mask) -> None:
        """The `gapless` rule, and what the further lines mean, on the routes whose places are `free`."""
        entries = np.flatnonzero(free[self.ends(FIRST)])
        tails, heads, places = (part[free[self.arcs[2]]] for part in self.arcs)
        route, stops = self.route[entries], self.stop[entries]
        member = np.full(len(entries), TRUE) if self.member is None else variables[self.member[entries]]
        first, last = (variables[self.ends(name)[entries]] for name in (FIRST, LAST))
        own = np.concatenate([self.places(name) for name in (NEXT, FIRST, LAST)])
        unused = np.setdiff1d(variables[own[free[own]]], np.concatenate([variables[places], first, last]))
        formula.implies(TRUE, (~unused).tolist())
        for literal, *ends in zip(member.tolist(), first.tolist(), last.tolist(), strict=True):
            formula.implies(~literal, [~end for end in ends])
        for number in np.unique(route):
            for ends in (first[route == number].tolist(), last[route == number].tolist()):
                formula.require(Linear(ends, [1] * len(ends)), 0, 1)
        rising = [
            (variables[self.places(x)].tolist(), by.tolist(), self.origin(x)) for x, by in self.rises.items()
        ]
        circuit, route_of = [], {}
        for stop in np.unique(stops).tolist():
            own = np.flatnonzero(stops == stop)
            opens, closes = (formula.any_of(ends[own].tolist()) for ends in (first, last))
            circuit += [(0, stop + 1, opens), (stop + 1, 0, closes)]
            circuit.append((stop + 1, stop + 1, ~formula.any_of(member[own].tolist())))
            for line, by, origin in rising:
                formula.require(Linear([line[stop]], [1]), origin + by[stop], origin + by[stop], [opens])
            if self.member is not None:
                formula.require(Linear(member[own].tolist(), [1] * len(own)), 0, 1)
                route_of[stop] = formula.named(Linear(member[own].tolist(), (route[own] + 1).tolist()))
        for tail, head, arc in zip(tails.tolist(), heads.tolist(), variables[places].tolist(), strict=True):
            circuit.append((tail + 1, head + 1, arc))
            for line, by, _ in rising:
                formula.differ_by(line[head], line[tail], by[head], arc)
            if route_of:
                formula.differ_by(route_of[head], route_of[tail], 0, arc)
        if circuit:
            formula.routes(circuit)

    def tours(self, values: Floats) -> list[Ints]:
        """Each route's entries in an example, in turn."""
        taken = np.flatnonzero(np.ones(len(self.stop)) if self.member is None else values[self.member])
        taken = taken[np.lexsort([values[self.positions[self.stop[taken]]], self.route[taken]])]
        return np.split(taken, np.searchsorted(self.route[taken], np.arange(1, self.count)))

    def completed(self, values: Floats) -> Floats:
        """An example's values, followed by those of the further lines."""
        return np.append(values, self.travelled(self.tours(values))[len(values) :])

    def travelled(self, tours: Sequence[Ints]) -> Floats:
        """The values that follow if each route takes these entries in turn. The rest are unknown."""
        values = np.full(self.layout.width, np.nan)
        values[self.layout.spans[NEXT].start : self.layout.spans[LAST].stop] = 0
        if self.member is not None:
            values[self.member] = 0
            values[self.member[np.concatenate(tours)]] = 1
        shape, axis = self.layout.shape(self.order.position), self.order.axis
        for tour in filter(len, tours):
            stops = self.stop[tour]
            for name, by in self.rises.items():
                values[self.places(name)[stops]] = self.origin(name) + by[stops].cumsum()
            values[[self.ends(FIRST)[tour[0]], self.ends(LAST)[tour[-1]]]] = 1
            heads = np.unravel_index(stops[1:], shape)[axis]
            values[self.layout.spans[NEXT].start + stops[:-1] * shape[axis] + heads] = 1
        return values

    def among_routes(self, routes: Collection[int], stops: Mask) -> Mask:
        """The places that say which of these stops is where on these routes, and what each carries."""
        places, (tails, heads, arcs) = np.zeros(self.layout.width, bool), self.arcs
        entries = stops[self.stop] & np.isin(self.route, list(routes))
        for line in (self.member, self.ends(FIRST), self.ends(LAST)):
            places[line[entries] if line is not None else []] = True
        stops = np.isin(np.arange(self.size), self.stop[entries])
        places[arcs[stops[tails] & stops[heads]]] = True
        for name in self.carried:
            places[self.places(name)[stops]] = True
        return places

    def concern(self, rule: s.Rule) -> bool:
        return any(isinstance(n, s.Call) and n.name == self.order.position.name for n in descendants(rule))


def _routes(order: Order, instance: Instance, rules: Sequence[s.Rule]) -> Routes | None:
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
    size, longest = math.prod(instance.shape(position)), int(np.bincount(route).max())
    bounds = order.first, order.first + longest - 1
    lines = [
        *(replace(line, bounds=bounds) if line is position else line for line in instance.decisions),
        s.Decision(NEXT, (*position.dimensions, replace(position.dimensions[order.axis], name=NEXT))),
        s.Decision(FIRST, ends),
        s.Decision(LAST, ends),
    ]
    rises, totals = {position.name: np.ones(size, np.int64)}, dict[s.Expression, float]()
    for amount in order.amounts(rules):
        rows = ground(s.Rule(scope, amount, s.Force.MINIMISE), stack)
        step = common_step(map(fraction, np.unique(rows.forms.offset).tolist()))
        if not rows.forms.matrix.nnz and len(rows.low) == len(stop) and step >= _FINEST:
            by = rises[name := so_far(len(totals))] = np.zeros(size, np.int64)
            by[stop], totals[amount] = (rows.forms.offset / float(step)).round(), float(step)
            bounds = int(by[by < 0].sum()), int(by[by > 0].sum())
            lines.append(s.Decision(name, position.dimensions, s.Sort.INTEGER, bounds=bounds))
    layout = replace(instance, decisions=tuple(lines))
    return Routes(replace(order, totals=totals), layout, route, stop, member, rises)


def _free(order: Order, instance: Instance) -> Iterator[s.Each]:
    """The aggregate's binder, ranging over all objects whatever is decided."""
    if order.member:
        yield each(order.stop, order.position.dimensions[order.axis].set)
    else:
        yield from (binder for binder in order.scope.binders if isinstance(binder, s.Each))
