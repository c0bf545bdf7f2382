"""Good routes to start from, by OR-Tools' routing library. CP-SAT alone finds few beyond some dozen stops.

The library is told what can be read off the rows: costs, limits on each route's sums, and times of arrival.
It may overlook other rules, so its routes are only a proposal.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.rows import TOLERANCE, Floats, Gates, Ints, Operation, Rows
from unwritten.solving.limit import Limit
from unwritten.solving.neighbours import FIRST, LAST, NEXT
from unwritten.solving.routes import Routes

_RESOLUTION = 1e6  # the whole number that the longest leg, or the greatest limit, is scaled to at most
_MOST_SUMS = 8
_SOLUTIONS_PER_WORK = 120
_STALL = 1.0  # it ends after this many solutions without a better one, times the square of the stops


class Task(NamedTuple):
    """`low` and `high` bound each decision. `steps` has the step of each value that a stop carries."""

    routes: Routes
    required: Sequence[Rows]
    costs: Sequence[tuple[float, Rows]]
    low: Floats
    high: Floats
    steps: dict[str, float]
    optional: bool  # a stop may be left out


class _Legs:
    """Linear forms as a figure for each leg of each route. Node 0 is where routes begin and end."""

    def __init__(self, routes: Routes) -> None:
        self.count, self.nodes, width = int(routes.route.max()) + 1, routes.size + 1, routes.layout.width
        # For each place: its route, the node before and the node after. -1 is any, and -2 no part of a route.
        self.of = np.full((width, 3), -2)
        tails, heads, places = routes.arcs
        anywhere, nowhere = np.full(len(routes.stop), -1), np.zeros(len(routes.stop), int)
        self.of[routes.layout.spans[NEXT]] = -1, 0, 0
        self.of[places] = np.column_stack([0 * tails - 1, tails + 1, heads + 1])
        self.of[routes.ends(FIRST)] = np.column_stack([routes.route, nowhere, routes.stop + 1])
        self.of[routes.ends(LAST)] = np.column_stack([routes.route, routes.stop + 1, nowhere])
        if routes.member is not None:
            self.of[routes.member] = np.column_stack([routes.route, anywhere, routes.stop + 1])

    def terms(self, rows: Rows, form: "_Row") -> tuple[Ints, Floats]:
        """The (route, before, after) and factor of each term. A product with a stop's route is opened up."""
        own = form.indices < rows.width
        legs, factors = [self.of[form.indices[own]]], [form.data[own]]
        for column, factor in zip(form.indices[~own], form.data[~own], strict=True):
            gates, at = _gate(rows, column)
            inputs = [_row(forms.matrix, at) for forms in gates.inputs]
            route = self.of[min(inputs[0].indices[0], rows.width - 1), 0] if inputs[0].nnz else -2
            is_plain = all((form.indices < rows.width).all() for form in inputs) and route >= 0
            if is_plain and gates.operation is Operation.PRODUCT and inputs[0].nnz == 1:
                legs.append(self.of[inputs[1].indices])
                legs[-1][legs[-1][:, 0] == -1, 0] = route
                factors.append(factor * inputs[0].data * inputs[1].data)
            else:  # "any stop is on the route" is paid as it sets out
                is_use = is_plain and gates.operation is Operation.WITHIN and gates.low[at] == 1
                is_use = is_use and (self.of[inputs[0].indices, :2] == (route, -1)).all()
                legs.append(np.array([[route, 0, -1] if is_use else [-2] * 3]))
                factors.append(np.array([factor]))
        return np.concatenate(legs), np.concatenate(factors)

    def matrix(self, legs: Ints, factors: Floats, route: int) -> Floats:
        """(nodes, nodes)."""
        own = np.isin(legs[:, 0], (-1, route))
        found = np.zeros((self.nodes + 1, self.nodes + 1))  # "any" falls on the last row or column
        np.add.at(found, (legs[own, 1], legs[own, 2]), factors[own])
        matrix: Floats = found[:-1, :-1] + found[-1:, :-1] + found[:-1, -1:]
        np.fill_diagonal(matrix, 0)
        return matrix


def proposal(task: Task, limit: Limit, seed: int) -> Floats | None:
    """The routes, as `Routes.travelled` gives them."""
    from ortools.constraint_solver import pywrapcp

    routes, legs = task.routes, _Legs(task.routes)
    manager = pywrapcp.RoutingIndexManager(legs.nodes, legs.count, 0)
    model = _Model(pywrapcp.RoutingModel(manager), manager, legs, task)
    model.add_costs(seed)
    model.add_choices()
    for number, sums in zip(range(_MOST_SUMS), _sums(task, legs), strict=False):
        model.add_sums(f"sum {number}", sums)
    for name, step in task.steps.items():
        model.add_arrivals(name, step)
    tours = model.search(pywrapcp.DefaultRoutingSearchParameters(), limit)
    entry = {
        pair: at for at, pair in enumerate(zip(routes.route.tolist(), routes.stop.tolist(), strict=True))
    }
    if not tours:
        return None
    return routes.travelled([np.array([entry[r, n - 1] for n in tour], int) for r, tour in enumerate(tours)])


_Sums = dict[int, tuple[Floats, float, float]]  # for some routes: each leg's figure, the least and the most


def _sums(task: Task, legs: _Legs) -> Iterator[_Sums]:
    """Limits on a sum along one route, such as its load or its length."""
    for rows in task.required:
        found: list[_Sums] = []
        for row in np.flatnonzero(np.diff(rows.forms.matrix.indptr) > 0)[: _MOST_SUMS * legs.count]:
            some, factors = legs.terms(rows, _row(rows.forms.matrix, row))
            sign = np.sign(factors.sum())
            route, *others = (
                np.unique(some[:, 0]).tolist() if legs.count > 1 else [min(some[:, 0].min() + 1, 0)]
            )
            if route >= 0 and not others and (sign * factors >= 0).all():
                low, high = sorted(
                    sign * (end[row] - rows.forms.offset[row]) for end in (rows.low, rows.high)
                )
                found += [{}] * all(route in sums for sums in found)
                free = next(sums for sums in found if route not in sums)
                free[route] = legs.matrix(some, sign * factors, route), low, high
        yield from found


class _Model:
    def __init__(self, routing: Any, manager: Any, legs: _Legs, task: Task) -> None:
        self.routing, self.manager, self.legs, self.task = routing, manager, legs, task
        self._registered: dict[bytes, int] = {}
        self._penalty = 0

    def _transit(self, matrix: Floats) -> int:
        """Routes with equal figures share them, by which the library knows that they are alike."""
        whole = np.ceil(matrix - 1e-6).astype(np.int64)
        if whole.tobytes() not in self._registered:
            self._registered[whole.tobytes()] = self.routing.RegisterTransitMatrix(whole.tolist())
        return self._registered[whole.tobytes()]

    def add_costs(self, seed: int) -> None:
        legs, parts = self.legs, [(np.zeros((0, 3), int), np.zeros(0))]
        for weight, rows in self.task.costs:
            total = csr_array(np.full((1, len(rows.low)), float(weight))) @ rows.forms.matrix
            parts.append(legs.terms(rows, _row(total, 0)))
        some, factors = map(np.concatenate, zip(*parts, strict=True))
        costs = np.array([legs.matrix(some, factors, route) for route in range(legs.count)])
        # The library takes no negative costs, so what a stop earns is charged for leaving it out.
        prizes = np.maximum(-costs.min(axis=(0, 1)), 0)
        scale = _RESOLUTION / ((costs + prizes).max() or 1)
        # Without costs any routes will do, and the seed says which. With them it only breaks ties.
        noise = np.random.default_rng(seed).integers(
            10 if factors.any() else int(_RESOLUTION), size=costs.shape[1:]
        )
        for route, matrix in enumerate(costs):
            self.routing.SetArcCostEvaluatorOfVehicle(self._transit((matrix + prizes) * scale + noise), route)
        self._penalty = int(_RESOLUTION * 20)
        for node in range(1, legs.nodes):
            price = int(prizes[node] * scale) if self.task.optional else self._penalty
            self.routing.AddDisjunction([self.manager.NodeToIndex(node)], price)

    def add_choices(self) -> None:
        """What the bounds rule out, and what they settle."""
        routes, index, low, high = self.task.routes, self.manager.NodeToIndex, self.task.low, self.task.high
        allowed = np.zeros((self.legs.nodes, self.legs.count), bool)
        allowed[routes.stop + 1, routes.route] = (
            True if routes.member is None else high[routes.member] > 1 / 2
        )
        for entry in [] if routes.member is None else np.flatnonzero(low[routes.member] > 1 / 2):
            allowed[routes.stop[entry] + 1] = np.arange(self.legs.count) == routes.route[entry]
        for node in np.flatnonzero(~allowed[1:].all(axis=1)).tolist():
            self.routing.VehicleVar(index(node + 1)).SetValues(
                [-1, *np.flatnonzero(allowed[node + 1]).tolist()]
            )
        tails, heads, places = routes.arcs
        for arc in np.flatnonzero(high[places] < 1 / 2):
            self.routing.NextVar(index(int(tails[arc]) + 1)).RemoveValue(index(int(heads[arc]) + 1))

    def add_sums(self, name: str, sums: _Sums) -> None:
        nothing = np.zeros((self.legs.nodes,) * 2), 0.0, 0.0
        matrices, lows, highs = zip(
            *(sums.get(route, nothing) for route in range(self.legs.count)), strict=True
        )
        most = [min(high, matrix.max(axis=0).sum()) for matrix, high in zip(matrices, highs, strict=True)]
        scale = 10.0 ** math.floor(math.log10(_RESOLUTION / max(*most, TOLERANCE)))
        transits = [self._transit(matrix * scale) for matrix in matrices]
        capacities = [max(math.floor(high * scale + 1e-6), 0) for high in most]
        self.routing.AddDimensionWithVehicleTransitAndCapacity(transits, 0, capacities, True, name)
        for route, low in enumerate(lows):
            if low > 0:
                self.routing.SetVehicleUsedWhenEmpty(True, route)
                self.routing.GetDimensionOrDie(name).SetCumulVarSoftLowerBound(
                    self.routing.End(route), math.ceil(low * scale), math.ceil(self._penalty / (low * scale))
                )

    def add_arrivals(self, name: str, step: float) -> None:
        """A value that grows along each route, such as the time, within its bounds at each stop."""
        span, legs = self.task.routes.layout.spans[name], self.legs
        origin, horizon = self.task.low[span].min(), self.task.high[span].max()
        gaps = np.zeros((legs.count, legs.nodes, legs.nodes))
        for rows in self.task.required:
            for (route, before, after), form, low, high in _conditional(rows, legs):
                factors = dict(zip((form.indices - span.start + 1).tolist(), form.data.tolist(), strict=True))
                rate = factors.get(after) or -factors.get(before, 0)
                if rate and factors == {n: k for n, k in ((before, -rate), (after, rate)) if n}:
                    least = min(low / rate, high / rate) + (
                        horizon if not after else 0 if before else -origin
                    )
                    at = slice(None) if route < 0 else route, before, after
                    gaps[at] = np.maximum(gaps[at], least)
        if not gaps.any():
            return
        transits, most = [self._transit(matrix / step) for matrix in gaps], round((horizon - origin) / step)
        self.routing.AddDimensionWithVehicleTransits(transits, most, most, True, name)
        arrival = self.routing.GetDimensionOrDie(name).CumulVar
        for node, (low, high) in enumerate(zip(self.task.low[span], self.task.high[span], strict=True), 1):
            first, last = math.ceil((low - origin) / step - 1e-6), math.floor((high - origin) / step + 1e-6)
            arrival(self.manager.NodeToIndex(node)).SetRange(
                min(first, last, most), min(max(first, last), most)
            )

    def search(self, parameters: Any, limit: Limit) -> list[list[int]]:
        """Each route's nodes. It counts solutions and not seconds, so that it repeats."""
        from ortools.constraint_solver import routing_enums_pb2 as ways

        routing, best, since, stops = self.routing, math.inf, 0, self.legs.nodes
        raised: list[BaseException] = []
        parameters.first_solution_strategy = ways.FirstSolutionStrategy.PARALLEL_CHEAPEST_INSERTION
        parameters.local_search_metaheuristic = ways.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
        parameters.solution_limit = max(int(min(limit.work * _SOLUTIONS_PER_WORK, 2**40)), 1)
        parameters.time_limit.FromMilliseconds(int(1000 * min(limit.seconds_left, 1e6)))

        def watch() -> None:
            nonlocal best, since
            try:
                cost = routing.CostVar().Value()
                best, since = min(best, cost), 0 if cost < best else since + 1
                if limit.pulse:
                    limit.pulse()
            except BaseException as error:  # such as Ctrl-C, which cannot pass through the library
                raised.append(error)
            if raised or since > _STALL * stops**2 or (not self.task.costs and best < self._penalty):
                routing.CancelSearch()

        routing.AddAtSolutionCallback(watch)
        found = routing.SolveWithParameters(parameters)
        if raised:
            raise raised[0]
        tours: list[list[int]] = []
        for route in range(self.legs.count if found else 0):
            tours.append([])
            at = routing.Start(route)
            while not routing.IsEnd(at := found.Value(routing.NextVar(at))):
                tours[-1].append(self.manager.IndexToNode(at))
        return tours


def _conditional(rows: Rows, legs: _Legs) -> Iterator[tuple[list[int], "_Row", float, float]]:
    """Each row that says "if this leg is travelled, then low <= form <= high"."""
    matrix = rows.forms.matrix
    for row in (
        np.flatnonzero(np.isin(np.diff(matrix.indptr), (2, 3)) & np.isinf(rows.high)) if rows.gates else ()
    ):
        form = _row(matrix, int(row))
        guards, (column, *others) = form.indices[form.data < 0], [*form.indices[form.data > 0], -1]
        if column < rows.width or others != [-1] or (guards >= rows.width).any():
            continue
        gates, at = _gate(rows, column)
        some = legs.of[guards]
        leg = [int(some[:, 0].max()), *some[some[:, 1].argmax(), 1:].tolist()]
        if gates.operation is Operation.WITHIN and some.min() > -2 and min(leg[1:]) >= 0:
            offset = gates.inputs[0].offset[at]
            yield leg, _row(gates.inputs[0].matrix, at), gates.low[at] - offset, gates.high[at] - offset


def _gate(rows: Rows, column: int) -> tuple[Gates, int]:
    at = column - rows.width
    for gates in rows.gates:
        if at < len(gates):
            break
        at -= len(gates)
    return gates, at


class _Row(NamedTuple):
    """One row of a sparse matrix. Slicing the matrix itself is a hundred times slower."""

    indices: Ints
    data: Floats

    @property
    def nnz(self) -> int:
        return len(self.data)


def _row(matrix: csr_array, row: int) -> _Row:
    own = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return _Row(matrix.indices[own], matrix.data[own])
