"""Solve and repair routes without posting them all, which CP-SAT could not search.

The routing library proposes the routes. CP-SAT, which knows every rule, fills in the times, and mends a few
routes at a time where a rule is still broken.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from unwritten.ground.rows import TOLERANCE, Floats, Ints, Mask
from unwritten.rules.syntax import Force
from unwritten.solving.bounds import implied
from unwritten.solving.bridge import Cost
from unwritten.solving.distance import changes, drift, sparing
from unwritten.solving.domains import domains
from unwritten.solving.grounded import Grounded
from unwritten.solving.limit import Limit
from unwritten.solving.narrowing import read_by
from unwritten.solving.network import Network
from unwritten.solving.outcomes import Found, Impossible
from unwritten.solving.problem import Problem
from unwritten.solving.routing import proposal
from unwritten.solving.settled import Pin

_MANY_ARCS = 4_000  # beyond this, CP-SAT does not better the routes that it is given
_WORK = 0.5  # for each try at mending a few routes
_QUICK = 0.5  # for a first proposal
_CHARGE = 0.1  # the least that a try counts for, since posting it takes time too
_AVOIDED = 0.2  # the share of an earlier solution's legs that a further one may not use
_ONE_MOVE = 3  # changes: a stop leaves one route, joins another, and has a new position


def is_large(grounded: Grounded) -> bool:
    return bool(grounded.routes and len(grounded.routes.arcs[2]) > _MANY_ARCS)


def routed(
    grounded: Grounded, pins: Sequence[Pin], limit: Limit, seed: int, unlike: Sequence[Floats] = ()
) -> tuple[Floats | None, bool]:
    """An example's values, and whether they keep the hard rules and the pins."""
    routes, random = grounded.routes, np.random.default_rng(seed)
    assert routes
    sought = domains(grounded.layout, grounded.scale)
    low, high = (
        grounded.per_place([float(getattr(d, end) * d.unit) for d in sought]) for end in ("low", "high")
    )
    for place, value in pins:
        low[place] = high[place] = value
    tails, heads, arcs = routes.arcs
    roads = np.minimum(tails, heads) * routes.size + np.maximum(tails, heads)  # the same either way round
    for values in unlike:
        used = roads[routes.completed(values)[arcs] > 0]
        high[arcs[np.isin(roads, random.permutation(used)[: math.ceil(_AVOIDED * len(used))])]] = 0
    required = list(map(grounded.posted, grounded.hard))
    costs = [(rule.weight, grounded.rows[rule]) for rule in grounded.soft if rule.force is Force.MINIMISE]
    network = Network(routes, required, costs, *implied(low, high, required, passes=1))
    steps = {line.name: float(d.unit) for line, d in zip(grounded.layout.decisions, sought, strict=True)}
    mender = _Mender(grounded, pins, limit, seed)
    # A quick proposal shows whether the library knows all the rules. If not, the time is needed for mending.
    quick, thorough = limit.settled().at_most(_QUICK).part(1 / 2), limit.settled().part(3 / 4)
    if (tours := proposal(network, steps, quick, seed)) is None:
        return None, False
    values = routes.travelled(tours)
    if (timed := mender.timed(values)) is None or mender.faults(timed):
        plain = np.where(np.isnan(values), np.clip(0, network.low, network.high), values)
        mended = mender.mended(grounded.as_written(plain) if timed is None else timed)
        if mender.faults(mended):
            return mended, False
        timed = mender.timed(routes.travelled(routes.tours(mended)))
        return mended if timed is None else timed, True
    has_time = grounded.soft and limit.settled().work > _QUICK
    if has_time and (tours := proposal(network, steps, thorough, seed)) is not None:
        other = mender.timed(routes.travelled(tours))
        if other is not None and not mender.faults(other):
            return min(timed, other, key=mender.cost), True
    return timed, True


def rerouted(
    grounded: Grounded, values: Floats, pins: Sequence[Pin], limit: Limit, seed: int
) -> tuple[Floats, bool]:
    """The example with few changes, and whether it now keeps the hard rules and the pins."""
    mender = _Mender(grounded, pins, limit, seed, values)
    mended = mender.mended(values)
    return mended, not mender.faults(mended)


class _Mender:
    """With `original`, it makes as few changes to that as it can. Otherwise it keeps the cost low."""

    def __init__(
        self, grounded: Grounded, pins: Sequence[Pin], limit: Limit, seed: int, original: Floats | None = None
    ) -> None:
        assert grounded.routes
        self.grounded, self.routes, self.pins, self.original = grounded, grounded.routes, pins, original
        self.limit, self.seed, self.random = (
            limit.at_most(2 * limit.patience),
            seed,
            np.random.default_rng(seed),
        )

    def timed(self, known: Floats) -> Floats | None:
        """The values that are not `known`, such as the times, at the lowest cost and then the earliest."""
        problem = Problem.of(self.grounded, known=known)
        limit = replace(self.limit, work=20 * _WORK, patience=2 * _WORK)
        found = problem.solve(limit, self.seed, ties=sparing(problem), pins=self.pins)
        return found.values if isinstance(found, Found) else None

    def cost(self, values: Floats) -> float:
        """Of the quantities that are minimised."""
        whole = np.nan_to_num(self.routes.completed(values))[:, None]
        aims = (rule for rule in self.grounded.soft if rule.force is Force.MINIMISE)
        return float(sum(rule.weight * self.grounded.rows[rule].values(whole).sum() for rule in aims))

    def faults(self, values: Floats) -> list[Callable[[], Mask]]:
        """For each breach: what marks the places that it depends on."""
        grounded, routes, places = self.grounded, self.routes, np.arange(self.grounded.width)
        whole, proper = np.nan_to_num(routes.completed(values)), routes.travelled(routes.tours(values))
        twice = np.bincount(routes.stop[np.concatenate(routes.tours(values))], minlength=routes.size) > 1
        wrong = [
            *routes.positions[twice | (abs(whole - proper)[routes.positions] > 0)],
            *(place for place, value in self.pins if abs(whole[place] - value) > TOLERANCE),
        ]
        found: list[Callable[[], Mask]] = [partial(np.equal, places, place) for place in wrong]
        for rows in (grounded.rows[rule] for rule in grounded.hard):
            every = np.ones(rows.width + sum(map(len, rows.gates)), bool)
            broken = np.flatnonzero(rows.excess(whole[:, None]))
            found += [partial(read_by, rows, np.array([row]), every) for row in broken]
        return found

    def mended(self, values: Floats) -> Floats:
        """As far as the limit allows. Each step leaves fewer breaches."""
        while faults := self.faults(values):
            better: list[tuple[float, int, Floats]] = []
            for some, is_last in self._neighbourhoods(values, faults[0]()[: self.grounded.width]):
                if self.limit.passed:
                    break
                found = self._within(values, some)
                if found is not None and (left := len(self.faults(found))) < len(faults):
                    better.append((self._changes(values, found), left, found))
                if better and (is_last or min(x[0] for x in better) <= _ONE_MOVE):
                    break
            if not better:
                break
            values = min(better, key=lambda x: (x[1], x[0]))[2]
        return values

    def _changes(self, before: Floats, after: Floats) -> float:
        return 0 if self.original is None else int((abs(after - before) > 0).sum())

    def _neighbourhoods(self, values: Floats, read: Mask) -> Iterator[tuple[set[int], bool]]:
        """The routes of a breach; those with each other route; then with more. Each size has a last one."""
        routes, tours = self.routes, self.routes.tours(values)
        in_use = read & (routes.completed(values) != 0)
        places = (
            routes.among_routes([at], _marked(routes.size, routes.stop[x])) for at, x in enumerate(tours)
        )
        own = {at for at, some in enumerate(places) if (in_use & some).any()}
        if routes.member is not None and len(named := set(routes.route[read[routes.member]].tolist())) <= 2:
            own |= named
        others = [int(number) for number in self.random.permutation(routes.count) if number not in own]
        others.sort(key=lambda number: len(tours[number]) > 0)
        if own:
            yield own, self.original is None
        yield from (({*own, other}, other == others[-1]) for other in others)
        for size in range(2, len(others) + 1):
            for _ in range(max(len(others) // size**2, 1)):
                yield {*own, *self.random.choice(others, size, replace=False).tolist()}, True

    def _within(self, values: Floats, some: set[int]) -> Floats | None:
        """The best values that differ only on these routes, which may take the stops that are on none."""
        routes, tours = self.routes, self.routes.tours(values)
        elsewhere = [stop for at, tour in enumerate(tours) if at not in some for stop in routes.stop[tour]]
        free = routes.among_routes(some, ~_marked(routes.size, np.array(elsewhere, int)))
        for line in self.grounded.instance.decided:
            free[routes.layout.spans[line.name]] |= line.name not in routes.carried
        known = np.where(free, np.nan, np.nan_to_num(routes.completed(values)))
        problem = Problem.of(self.grounded, values, known)
        costs: list[Cost] = [problem.cost]
        ties: Cost = ()
        if self.original is not None:
            costs, ties = [changes(problem, self.original), problem.cost], drift(problem, self.original)
        limit = replace(self.limit, work=_WORK * len(some))
        found = problem.solve(limit, self.seed, costs=costs, ties=ties, pins=self.pins, near=values)
        is_settled = isinstance(found, Impossible) or (isinstance(found, Found) and found.optimal)
        self.limit = self.limit.less(_CHARGE if is_settled else limit.work)
        return found.values if isinstance(found, Found) else None


def _marked(size: int, some: Ints) -> Mask:
    return np.isin(np.arange(size), some)
