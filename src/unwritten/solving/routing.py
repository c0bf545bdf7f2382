"""Good routes by OR-Tools' routing library. CP-SAT alone finds few beyond some dozen stops.

The library is told only what a `Network` can read off the rows, so its routes are a proposal.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from unwritten.ground.rows import TOLERANCE, Floats, Ints
from unwritten.solving.limit import Limit
from unwritten.solving.network import ANY, Gaps, Network, Sums

_RESOLUTION = 10**6  # the whole number that the dearest leg, or the greatest limit, is scaled to at most
_PENALTY = 50 * _RESOLUTION  # for leaving out a stop that must be made
_MOST_SUMS = 8
_SOLUTIONS_PER_WORK = 120  # about a second's worth, on 150 stops
_ROUNDS_PER_WORK = 600  # the same, of taking stops out and putting them back
_ROUNDS_A_NODE, _MOST_ROUNDS, _FEW_ROUTES = 25, 3000, 15
_LONGER = 4  # times the usual work, while stops are left out
_DUST = 1e-6


def proposal(network: Network, steps: Mapping[str, float], limit: Limit, seed: int) -> list[Ints] | None:
    """Each route's entries in turn. `steps` are those of the carried values."""
    gaps, (together, apart), routes = network.gaps(), network.pairs(), network.routes
    limits = list(islice(network.sums(), _MOST_SUMS))

    def built() -> _Model:
        model = _Model(network)
        model.add_costs(seed)
        for number, sums in enumerate(limits):
            model.add_sums(f"sum {number}", sums)
        for at, name in enumerate(routes.carried):
            model.add_gauge(name, steps[name], gaps.where(gaps.line == at), network.weights[at], together)
        model.add_choices(together, apart)
        return model

    model = built()
    if model.has_costs and model.is_plain and not limit.passed:
        rebuilt, work = model.rebuilt(limit)
        tours = built().search(limit.less(work), rebuilt) or rebuilt
    else:
        tours = model.search(limit, [])
    entry = {
        pair: at for at, pair in enumerate(zip(routes.route.tolist(), routes.stop.tolist(), strict=True))
    }
    return [np.array([entry[r, node - 1] for node in tour], int) for r, tour in enumerate(tours)] or None


class _Model:
    def __init__(self, network: Network) -> None:
        from ortools.constraint_solver import pywrapcp

        self.network, self._needed = network, network.needed()
        self.manager: Any = pywrapcp.RoutingIndexManager(network.nodes, network.count, 0)
        self.routing: Any = pywrapcp.RoutingModel(self.manager)
        self.parameters: Any = pywrapcp.DefaultRoutingSearchParameters()
        self.index = [self.manager.NodeToIndex(node) for node in range(network.nodes)]
        self._banned = np.zeros((network.nodes,) * 2, bool)
        self._paired: set[int] = set()
        self._scale, self.has_costs = 1.0, False
        self.is_plain = True  # the library's insertions know all its constraints

    def _transits(self, matrices: Sequence[Floats], scale: float, extra: Floats | float = 0) -> list[int]:
        """Routes with equal figures share them, by which the library knows that they are alike."""
        distinct = {id(matrix): matrix for matrix in matrices}
        whole = {key: np.ceil(x * scale + extra - _DUST).astype(np.int64) for key, x in distinct.items()}
        numbers = {key: self.routing.RegisterTransitMatrix(x.tolist()) for key, x in whole.items()}
        return [numbers[id(matrix)] for matrix in matrices]

    def add_costs(self, seed: int) -> None:
        network = self.network
        costs = np.array(list({id(matrix): matrix for matrix in network.costs}.values()))
        # The library takes no negative costs, so what a stop earns is charged for leaving it out.
        prizes = np.maximum(-costs.min(axis=(0, 1)), 0)
        spans = [np.ptp(np.concatenate(self._ends(name))) for name in network.routes.carried]
        dearest = (costs + prizes).max() + (network.weights.clip(0).max(1) * spans).sum() * network.nodes / 20
        self._scale, self.has_costs = _RESOLUTION / (dearest or 1), bool(dearest)
        # Without costs any routes will do, and the seed says which. With them it only breaks ties.
        noise = np.random.default_rng(seed).integers(10 if dearest else _RESOLUTION, size=costs.shape[1:])
        for route, transit in enumerate(
            self._transits(network.costs, self._scale, prizes * self._scale + noise)
        ):
            self.routing.SetArcCostEvaluatorOfVehicle(transit, route)
        self.is_plain &= not prizes.any()  # they would put back every stop that fits, whatever it earns
        chosen = {node for nodes in self._needed for node in nodes}
        for node in range(1, network.nodes):
            price = _PENALTY if (node,) in self._needed else int(prizes[node] * self._scale)
            if price or node not in chosen:
                self.routing.AddDisjunction([self.index[node]], price)
        for nodes, wanted in self._needed.items():
            if len(nodes) > 1:
                self.routing.AddDisjunction([self.index[node] for node in nodes], _PENALTY, wanted)

    def add_sums(self, name: str, sums: Sums) -> None:
        most = [min(high, x.max(axis=0).sum()) for x, high in zip(sums.figures, sums.high, strict=True)]
        scale = 10.0 ** math.floor(math.log10(_RESOLUTION / max(*most, TOLERANCE)))
        capacities = [max(math.floor(high * scale + _DUST), 0) for high in most]
        transits = self._transits(sums.figures, scale)
        self.routing.AddDimensionWithVehicleTransitAndCapacity(transits, 0, capacities, True, name)
        for route in np.flatnonzero(sums.low > 0).tolist():
            least = math.ceil(sums.low[route] * scale)
            self.routing.SetVehicleUsedWhenEmpty(True, route)
            self.routing.GetDimensionOrDie(name).SetCumulVarSoftLowerBound(
                self.routing.End(route), least, math.ceil(_PENALTY / least)
            )

    def _ends(self, name: str) -> tuple[Floats, Floats]:
        places = self.network.routes.places(name)
        return self.network.low[places], self.network.high[places]

    def add_gauge(
        self, name: str, step: float, gaps: Gaps, weights: Floats, together: set[tuple[int, int]]
    ) -> None:
        """A value that each stop carries: a position, a running total, or one that may wait, like a time."""
        network, (low, high) = self.network, self._ends(name)
        rises, is_leg = network.routes.rises.get(name), gaps.leg[:, 1] != ANY
        travel = gaps.where(is_leg & (gaps.leg[:, 1] == gaps.earlier) & (gaps.leg[:, 2] == gaps.later))
        if rises is None and not (travel.earlier * travel.later).any():
            return
        # An optional stop's window binds only if the stop is made, so it is not among the decisions' bounds.
        window = gaps.where((gaps.leg[:, :2] == ANY).all(1) & (gaps.earlier * gaps.later == 0))
        opens, closes = window.where(window.earlier == 0), window.where(window.later == 0)
        np.maximum.at(low, opens.later - 1, opens.least)
        np.minimum.at(high, closes.earlier - 1, -closes.least)
        first = network.routes.origin(name)
        origin = low.min() if rises is None else min(first, math.ceil(low.min() - _DUST))
        horizon = high.max()
        # What each route allows at each stop. An order between two stops rules out the leg that reverses it.
        is_bound = ~is_leg & (gaps.leg[:, 0] >= 0) & (gaps.earlier * gaps.later == 0)
        floors, ceilings = (np.tile(np.append(0, end), (network.count, 1)) for end in (low, high))
        above, below = gaps.where(is_bound & (gaps.earlier == 0)), gaps.where(is_bound & (gaps.later == 0))
        np.maximum.at(floors, (above.leg[:, 0], above.later), above.least)
        np.minimum.at(ceilings, (below.leg[:, 0], below.earlier), -below.least)
        low, high = floors.min(0)[1:], ceilings.max(0)[1:]
        orders = gaps.where(~is_leg & (gaps.earlier * gaps.later > 0) & (gaps.least >= 0))
        if rises is None or (rises > 0).all():
            self._banned[orders.later, orders.earlier] = True
        pairs = zip(
            orders.earlier.tolist(), orders.later.tolist(), orders.least, orders.leg[:, 0], strict=True
        )
        firm = {
            (a, b): least
            for a, b, least, route in pairs
            if route == ANY or network.count == 1 or (min(a, b), max(a, b)) in together
        }
        most = max(round((horizon - origin) / step), 0)
        if rises is None:
            parts = [travel, above, below]
            legs = np.concatenate([np.column_stack([x.leg[:, 0], x.earlier, x.later]) for x in parts])
            least = (
                np.concatenate([x.least for x in parts])
                + horizon * (legs[:, 2] == 0)
                - origin * (legs[:, 1] == 0)
            )
            transits = self._transits(network.figures(legs, least, np.maximum), 1 / step)
            self.routing.AddDimensionWithVehicleTransits(transits, most, most, True, name)
        else:
            is_free = low.max() <= first + rises[rises < 0].sum() + rises.clip(0).min()
            if is_free and high.min() >= first + rises.clip(0).sum() and not firm and not weights.any():
                return
            transits = [self.routing.RegisterUnaryTransitVector([0, *rises.tolist()])] * network.count
            capacities = np.floor(ceilings[:, 1:].max(1).clip(first) - origin + _DUST).astype(int).tolist()
            self.routing.AddDimensionWithVehicleTransitAndCapacity(transits, 0, capacities, False, name)
            for route in range(network.count):
                start = self.routing.GetDimensionOrDie(name).CumulVar(self.routing.Start(route))
                start.SetValue(round(first - origin))
        dimension = self.routing.GetDimensionOrDie(name)
        value = dimension.CumulVar
        # The library has a running total as it is before each stop's own part.
        own = np.zeros(len(low)) if rises is None else rises
        for node in range(1, network.nodes):
            ends = (np.array([low[node - 1], high[node - 1]]) - origin - own[node - 1]) / step
            value(self.index[node]).SetRange(
                *sorted(np.clip([math.ceil(ends[0] - _DUST), math.floor(ends[1] + _DUST)], 0, most).tolist())
            )
            if weights[node] > 0:
                dimension.SetCumulVarSoftUpperBound(
                    self.index[node], 0, math.ceil(weights[node] * step * self._scale)
                )
        for (a, b), least in firm.items():
            gap = math.ceil((least + own[a - 1] - own[b - 1]) / step - _DUST)
            self.routing.solver().Add(value(self.index[a]) + gap <= value(self.index[b]))
        uses = Counter(node for pair in firm for node in pair)
        for a, b in firm:
            is_pair = (min(a, b), max(a, b)) in together or network.count == 1
            if is_pair and uses[a] == uses[b] == 1 and self._paired.isdisjoint((a, b)):
                self._paired |= {a, b}
                self.routing.AddPickupAndDelivery(self.index[a], self.index[b])
            else:
                self.is_plain &= {a, b} <= self._paired and uses[a] == uses[b] == 1

    def add_choices(self, together: set[tuple[int, int]], apart: set[tuple[int, int]]) -> None:
        """What the bounds rule out or settle, and which stops share a route."""
        network, routing, index = self.network, self.routing, self.index
        routes, low, high = network.routes, network.low, network.high
        allowed = np.zeros((network.nodes, network.count), bool)
        allowed[routes.stop + 1, routes.route] = (
            True if routes.member is None else high[routes.member] > 1 / 2
        )
        for entry in [] if routes.member is None else np.flatnonzero(low[routes.member] > 1 / 2):
            allowed[routes.stop[entry] + 1] = np.arange(network.count) == routes.route[entry]
        for node in (np.flatnonzero(~allowed[1:].all(axis=1)) + 1).tolist():
            routing.VehicleVar(index[node]).SetValues([-1, *np.flatnonzero(allowed[node]).tolist()])
        tails, heads, places = routes.arcs
        self._banned[tails + 1, heads + 1] |= high[places] < 1 / 2
        for node in np.flatnonzero(self._banned.any(axis=1)).tolist():
            routing.NextVar(index[node]).RemoveValues([index[x] for x in np.flatnonzero(self._banned[node])])
        if network.opening:
            routing.NextVar(routing.Start(0)).SetValues([index[network.opening], routing.End(0)])
        self.is_plain &= not apart and all({*pair} <= self._paired for pair in together)
        for a, b in sorted(together):
            routing.solver().Add(routing.VehicleVar(index[a]) == routing.VehicleVar(index[b]))
        for node in sorted({node for pair in apart for node in pair}):
            routing.SetVisitType(index[node], node, routing.TYPE_ADDED_TO_VEHICLE)
        for a, b in sorted(apart):
            routing.AddHardTypeIncompatibility(a, b)

    def rebuilt(self, limit: Limit) -> tuple[list[list[int]], float]:
        """Routes from which strings of stops are taken out and put back, and the work that this took.

        That is Christiaens and Vanden Berghe's method (2020), which gets further than guided local search.
        The library cannot cancel it, so it is given only some seconds' worth.
        """
        from ortools.constraint_solver import routing_enums_pb2 as ways

        parameters, nodes = self.parameters, self.network.nodes
        pace = min(1, _FEW_ROUTES / self.network.count)  # a round takes longer with more routes
        work = min(min(_ROUNDS_A_NODE * nodes, _MOST_ROUNDS) / _ROUNDS_PER_WORK, limit.work)
        parameters.first_solution_strategy = ways.FirstSolutionStrategy.PARALLEL_CHEAPEST_INSERTION
        parameters.use_iterated_local_search, parameters.solution_limit = (
            True,
            math.ceil(work * pace * _ROUNDS_PER_WORK),
        )
        parameters.time_limit.FromMilliseconds(int(1000 * min(limit.seconds_left / 2, nodes / 2, 60)) + 1)
        own = parameters.iterated_local_search_parameters
        own.improve_perturbed_solution = False
        own.reference_solution_acceptance_strategy.greedy_descent.SetInParent()
        strings = own.ruin_recreate_parameters.ruin_strategies.add().sisr
        strings.max_removed_sequence_size, strings.avg_num_removed_visits = 10, 10
        strings.bypass_factor = 0.01
        return self._tours(self.routing.SolveWithIteratedLocalSearch(parameters)), work

    def search(self, limit: Limit, start: list[list[int]]) -> list[list[int]]:
        """Each route's nodes. It counts solutions and not seconds, so that it repeats."""
        from ortools.constraint_solver import routing_enums_pb2 as ways

        routing, parameters, raised = self.routing, self.parameters, list[BaseException]()
        best, seen, since, is_whole = math.inf, 0, 0, False
        parameters.first_solution_strategy = ways.FirstSolutionStrategy.PARALLEL_CHEAPEST_INSERTION
        parameters.local_search_metaheuristic = ways.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
        parameters.time_limit.FromMilliseconds(int(1000 * min(limit.seconds_left, 1e6)))

        def watch() -> None:
            nonlocal best, seen, since, is_whole
            try:
                if (cost := routing.CostVar().Value()) < best:
                    best, since = cost, 0
                    is_whole = is_whole or all(
                        sum(routing.NextVar(self.index[n]).Value() != self.index[n] for n in nodes) >= wanted
                        for nodes, wanted in self._needed.items()
                    )
                seen, since = seen + 1, since + 1
                if limit.pulse:
                    limit.pulse()
            except BaseException as error:  # such as Ctrl-C, which cannot pass through the library
                raised.append(error)
            is_spent = seen >= limit.work * _SOLUTIONS_PER_WORK * (1 if is_whole else _LONGER)
            if raised or is_spent or since > self.network.nodes**2 or (is_whole and not self.has_costs):
                routing.CancelSearch()

        routing.AddAtSolutionCallback(watch)
        routing.CloseModelWithParameters(parameters)
        first = start and routing.ReadAssignmentFromRoutes([[self.index[n] for n in x] for x in start], True)
        if start and (limit.seconds_left <= 0 or not first):
            return start
        found = routing.SolveFromAssignmentWithParameters(first or None, parameters)
        if raised:
            raise raised[0]
        return self._tours(found)

    def _tours(self, found: Any) -> list[list[int]]:
        routing = self.routing
        tours: list[list[int]] = []
        for route in range(self.network.count if found else 0):
            tours.append([])
            at = routing.Start(route)
            while not routing.IsEnd(at := found.Value(routing.NextVar(at))):
                tours[-1].append(self.manager.IndexToNode(at))
        return tours
