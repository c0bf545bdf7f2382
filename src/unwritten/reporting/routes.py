"""Routes as lines on a map. Which attributes are coordinates is read off the rules' distances."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind, number_of
from unwritten.ground.rows import Floats, Ints
from unwritten.reporting.axes import readable
from unwritten.reporting.values import marked_rows, true_rows, value_places
from unwritten.rules import syntax as s
from unwritten.rules.walk import descendants

_MOST_STOPS, _NAMED = 5000, 15
_USUAL = [("x", "y"), ("lon", "lat"), ("longitude", "latitude")]  # where no rule has a distance


@dataclass(frozen=True)
class Stop:
    """Positions are from 0 to 100, with north at the top."""

    x: float
    y: float
    name: str
    marked: bool


@dataclass(frozen=True)
class Route:
    name: str
    stops: list[Stop]
    depot: tuple[float, float] | None

    @property
    def marked(self) -> bool:
        return any(stop.marked for stop in self.stops)


@dataclass(frozen=True)
class Map:
    routes: list[Route]
    top: float  # of the stops and depots, which lie evenly about the middle

    @property
    def is_named(self) -> bool:
        """Whether the marked stops are few enough to have their names beside them."""
        return sum(stop.marked for route in self.routes for stop in route.stops) <= _NAMED


def route_map(rules: Sequence[s.Rule], example: Example, marked: Ints) -> Map | None:
    """For a plan that gives places an order, each perhaps within a group that has a place of its own."""
    instance, first = example.instance, example.instance.decisions[0]
    nodes = [node for rule in rules for node in descendants(rule)]
    pairs = [
        (x.name, y.name)
        for node in nodes
        if isinstance(node, s.Call) and node.name == "distance"
        for x, y in (node.arguments[:2], node.arguments[2:])
        if isinstance(x, s.Attribute) and isinstance(y, s.Attribute)
    ]
    rows = true_rows(instance, example.values)
    for order in (d for d in instance.decided if d.sort is s.Sort.INTEGER and len(d.dimensions) == 1):
        places, numbers = (
            _coordinates(instance, order.dimensions[0].set, pairs),
            example.values[value_places(instance, order, rows)],
        )
        # An amount is a whole number too, but an order counts up from its start.
        if (
            places is not None
            and 0 < len(rows) <= _MOST_STOPS
            and numbers.min() <= 1
            and numbers.max() <= len(rows)
        ):
            break
    else:
        return None
    (axis,), index = instance.axes(order), np.unravel_index(rows, instance.shape(first))
    others = [k for k in range(len(index)) if k != axis]
    homes = ((k, _coordinates(instance, first.dimensions[k].set, pairs)) for k in others)
    depots = next((home[index[k]] for k, home in homes if home is not None), np.zeros((0, 2)))
    points = np.vstack([places[index[axis]], depots]) * [1, -1]
    points = (points - (points.min(0) + points.max(0)) / 2) * 100 / (np.ptp(points, axis=0).max() or 1) + 50
    points = points.round(1).tolist()
    is_marked = np.isin(rows, marked_rows(instance, example.values, marked))

    def label(k: int, row: int) -> str:
        return readable(instance.sets[first.dimensions[k].set].labels[index[k][row]])

    routes: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for row in np.argsort(numbers, kind="stable").tolist():
        routes[tuple(index[k][row] for k in others)].append(row)
    return Map(
        [
            Route(
                " ".join(label(k, some[0]) for k in others),
                [
                    Stop(points[row][0], points[row][1], label(axis, row), bool(is_marked[row]))
                    for row in some
                ],
                tuple(points[len(rows) + some[0]]) if len(depots) else None,
            )
            for _, some in sorted(routes.items())
        ],
        min(y for _, y in points),
    )


def _coordinates(instance: Instance, set_name: str, pairs: list[tuple[str, str]]) -> Floats | None:
    """(objects, 2), if each object of the set has a place."""
    columns = {
        name: [number_of(value) for value in column.values]
        for name, column in instance.sets[set_name].attributes.items()
        if column.kind is Kind.NUMBER and None not in column.values
    }
    usual = [
        (name, name.removesuffix(x) + y)
        for name in columns
        for x, y in _USUAL
        if f"_{name}".endswith(f"_{x}")
    ]
    return next(
        (
            np.transpose([columns[x], columns[y]])
            for x, y in [*pairs, *usual]
            if x in columns and y in columns
        ),
        None,
    )
