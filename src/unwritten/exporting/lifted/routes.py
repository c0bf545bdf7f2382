"""For stops that count 1, 2, 3 along each route, a modeller has each stop's successor, and `circuit`.

The *nodes* are the stops and then a depot for each vehicle. A route runs from its depot to the next one's.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from unwritten.exporting.lifted.views import mentions
from unwritten.exporting.task import Task
from unwritten.ground.rows import Floats
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, all_of, call, conjuncts, count, each, plus
from unwritten.rules.values import value_lines
from unwritten.rules.walk import map_children, variables

# Calls that no rules file can name: (a, b), (vehicle, stop) and (vehicle, stop).
NEXT, FIRST, LAST = "\0next", "\0first", "\0last"


@dataclass(frozen=True)
class Routes:
    """`rule` makes the `position` of the `stops` gapless: for each of the `vehicles`, or for all at once."""

    rule: s.Rule
    rows: s.Decision
    position: str
    stops: str
    vehicles: str | None

    def row(self, vehicle: s.Expression, stop: s.Expression) -> s.Call:
        return call(self.rows.name, *(stop if d.set == self.stops else vehicle for d in self.rows.dimensions))

    def successors(self, task: Task, values: Floats) -> list[int]:
        """Each node's, counted from 0, in a solution."""
        instance = task.instance
        positions = values[instance.spans[self.position]]
        owners, depots = np.zeros(len(positions)), 1
        if self.vehicles:
            axis = [d.set for d in self.rows.dimensions].index(self.vehicles)
            owners = values[instance.spans[self.rows.name]].reshape(instance.shape(self.rows)).argmax(axis)
            depots = len(instance.sets[self.vehicles])
        tour = np.lexsort([np.append(positions, np.zeros(depots)), np.append(owners, np.arange(depots))])
        return list(np.roll(tour, -1)[np.argsort(tour)].tolist())

    def linked(self, rule: s.Rule) -> s.Rule:
        """The rule with successors in the place of positions, where its scopes pick neighbours or ends."""

        def visit(node: s.Node, bound: set[str]) -> Any:
            if not isinstance(node, s.Rule | s.Aggregate):
                return map_children(node, lambda child: visit(child, bound))
            changed = map_children(node, lambda child: visit(child, bound | variables(node.scope)))
            for test in conjuncts(changed.scope.condition):
                changed = self._link(changed, test, bound) or changed
            return changed

        found: s.Rule = visit(rule, set())
        return found

    def _link(
        self, node: s.Rule | s.Aggregate, test: s.Expression, bound: set[str]
    ) -> s.Rule | s.Aggregate | None:
        match test:
            case s.Compare((s.Call(self.position, (s.Name() as b,)), other), ("=",)):
                vehicle = self._vehicle(node.scope, b)
            case _:
                return None
        match other:
            case _ if vehicle is None:
                return None
            case s.Number(1):
                link = call(FIRST, vehicle, b)
            case _ if other in (
                count(self.row(vehicle, ANY)),
                *[call("size", s.Name(self.stops))] * (not self.vehicles),
            ):
                link = call(LAST, vehicle, b)
            case s.Arithmetic(_, s.Call(self.position, (s.Name() as a,)) as before) if (
                other == plus(before, 1) and self._vehicle(node.scope, a) == vehicle
            ):
                link = call(NEXT, a, b)
            case _:
                return None
        tests = [link if one == test else one for one in conjuncts(node.scope.condition)]
        node = self._without(
            replace(node, scope=s.Scope(node.scope.binders, all_of(tests))), vehicle, b, bound
        )
        if link.name == NEXT and isinstance(vehicle, s.Name) and vehicle.name not in bound:
            # Each stop has one vehicle, so a vehicle that nothing else asks about need not be sought.
            shorter = self._without(node, vehicle, a, bound)
            if mentions(shorter, vehicle.name) == 1:  # its loop
                kept = tuple(
                    one for one in shorter.scope.binders if one != each(vehicle.name, self.vehicles or "")
                )
                return replace(shorter, scope=replace(shorter.scope, binders=kept))
        return node

    def _vehicle(self, scope: s.Scope, stop: s.Name) -> s.Expression | None:
        """The vehicle that the scope gives the stop."""
        if not self.vehicles:
            return s.Number(1)
        calls = (one for one in (*scope.binders, *conjuncts(scope.condition)) if isinstance(one, s.Call))
        return next(
            (v for c in calls for v in c.arguments if isinstance(v, s.Name) and c == self.row(v, stop)), None
        )

    def _without(
        self, node: s.Rule | s.Aggregate, vehicle: s.Expression, stop: s.Name, bound: set[str]
    ) -> s.Rule | s.Aggregate:
        """The node with loops in the place of the stop's row, which the link implies."""
        row, known = self.row(vehicle, stop), set(bound)
        binders: list[s.Each | s.Call] = []
        for binder in node.scope.binders:
            places = zip(row.arguments, self.rows.dimensions, strict=True)
            loops = [each(a.name, d.set) for a, d in places if isinstance(a, s.Name) and a.name not in known]
            binders += loops if binder == row else [binder]
            known |= variables(s.Scope((binder,)))
        tests = (test for test in conjuncts(node.scope.condition) if test != row)
        return replace(node, scope=s.Scope(tuple(binders), all_of(tests)))


def routes_of(task: Task, axes: Mapping[str, int]) -> Routes | None:
    """`axes` has the axis along which a decision has exactly one true."""
    lines = value_lines(task.instance.decisions)
    for rule in task.rules if task.instance.past is None else ():
        match rule.force, rule.body:
            case s.Force.MUST, s.Aggregate(
                s.Fold.GAPLESS, s.Call(name, (s.Name() as stop,)), s.Scope((binder,), None)
            ) if name in task.certain and lines[name].sort is s.Sort.INTEGER:
                rows, stops = task.instance.decisions[0], lines[name].dimensions[0].set
            case _:
                continue
        others = [d.set for d in rows.dimensions if d.set != stops]
        if not task.instance.sets[stops].labels or rule.scope.condition:
            continue
        alone = Routes(rule, rows, name, stops, None)
        if not rule.scope.binders and (
            binder == each(stop.name, stops) or (binder == alone.row(ANY, stop) and len(rows.dimensions) == 1)
        ):
            return alone
        match rule.scope.binders:
            case (s.Each(vehicle, s.Name(vehicles)),) if others == [vehicles] and rows.name in axes:
                is_chosen = len(rows.dimensions) == 2 and rows.dimensions[axes[rows.name]].set == vehicles
                if is_chosen and binder == alone.row(s.Name(vehicle), stop):
                    return replace(alone, vehicles=vehicles)
    return None
