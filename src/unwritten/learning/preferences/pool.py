"""Candidates with their amounts in every row of the evidence."""

import copy
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile

import numpy as np
from scipy.sparse import csr_array, vstack

from unwritten.findings import Effort
from unwritten.ground.arrays import TooLarge
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.preferences.evidence import Evidence, Readings
from unwritten.learning.preferences.family import Candidate, Family, price_of
from unwritten.rules.syntax import Rule

# A pool holds at most so many candidates, and so many amounts of 8 bytes. The dearest make room.
_MOST_CANDIDATES, _MOST_AMOUNTS = 30_000, 12_000_000
_DUST = 1e-7


class Pool:
    """Of candidates that cost the same in every row, up to a factor, only the cheapest is kept."""

    def __init__(self, evidence: Evidence, refused: frozenset[Rule] = frozenset()) -> None:
        self.evidence = evidence
        rows = len(evidence.likelihood)
        self.candidates: list[Candidate] = []
        self.prices: Floats = np.zeros(0)  # in bits
        self.amounts = csr_array((0, rows), dtype=np.float32)  # scaled, so that a typical one is 1
        self._probe = np.random.default_rng(0).standard_normal((rows, 2))
        self._prints: dict[tuple[float, ...], float] = {}  # the lowest price of each direction that was seen
        self._banned = {self._print(csr_array(row[None]))[1][0] for row in evidence.amounts(list(refused))}

    def __len__(self) -> int:
        return len(self.candidates)

    def extended(self, families: Iterable[Family], effort: Effort) -> "Pool":
        """A pool with these too, after its own."""
        pool = copy.copy(self)
        pool._prints = dict(self._prints)
        batch = _Batch(pool._prints, _MOST_AMOUNTS // (1 + bool(len(self))))
        for family in takewhile(lambda _: not effort.expired, families):
            with suppress(TooLarge):
                if members := self._members(family, min(batch.ceiling, family.most)):
                    candidates, prices, amounts = members
                    batch.add(candidates, prices, *self._print(amounts), self._banned)
        batch.trim()
        pool.candidates = [*self.candidates, *batch.candidates]
        pool.prices = np.append(self.prices, batch.prices)
        pool.amounts = vstack([self.amounts, *batch.blocks], "csr")
        return pool

    def dense(self, which: Ints) -> Floats:
        return np.asarray(self.amounts[which].toarray(), float)

    def _print(self, amounts: csr_array) -> tuple[csr_array, list[tuple[float, ...]]]:
        """The amounts, scaled, and a fingerprint of each candidate's. It is (0, 0) if there are none."""
        amounts.data[np.abs(amounts.data) < _DUST] = 0
        amounts.eliminate_zeros()
        filled = np.diff(amounts.indptr)
        squares = np.bincount(np.repeat(np.arange(len(filled)), filled), amounts.data**2, len(filled))
        lengths = np.sqrt(squares) + _DUST**2
        prints = (amounts @ self._probe / lengths[:, None]).round(6)
        amounts.data = (amounts.data * np.repeat(np.sqrt(filled) / lengths, filled)).astype(np.float32)
        return amounts, list(map(tuple, prints.tolist()))

    def _members(self, family: Family, ceiling: float) -> tuple[list[Candidate], Floats, csr_array] | None:
        """Those that cost less than the ceiling, with their prices and amounts."""
        picks = [pick for pick in family.picks if family.price + price_of(pick) < ceiling]
        if not picks or not len((readings := self.evidence.readings(family.source)).case):
            return None
        prices = family.price + np.array([price_of(pick) for pick in picks])
        masks = {test: family.passes(test) for pick in picks for test in pick}
        passed = [np.all([masks[test] for test in pick], 0) if pick else None for pick in picks]
        candidates, own_prices, rows = [], [], []
        for shape in family.shapes(readings):
            affordable = np.flatnonzero(prices + shape.price < ceiling)
            if not len(affordable):
                continue
            costs = shape.cost(readings.value, readings.case)
            if readings.before is not None:
                costs = costs - shape.cost(readings.before, readings.case)
            if len(some := np.flatnonzero(costs)):
                rows += [
                    self._by_observation(readings, costs, some, passed[at]) for at in affordable.tolist()
                ]
                origin = None if family.is_final else (family, shape)
                candidates += [Candidate(shape.write, picks[at], origin) for at in affordable.tolist()]
                own_prices.append(prices[affordable] + shape.price)
        if not rows:
            return None
        # One matrix for the whole family: to make each costs more than to fill it.
        ends = np.cumsum([0, *(len(where) for _, where in rows)])
        amounts, where = map(np.concatenate, zip(*rows, strict=True))
        matrix = csr_array((amounts, where, ends), (len(rows), self.evidence.observations))
        return candidates, np.concatenate(own_prices), self.evidence.in_rows(matrix)

    def _by_observation(
        self, readings: Readings, costs: Floats, some: Ints, passed: Mask | None
    ) -> tuple[Floats, Ints]:
        """The totals that are not 0, and their observations, of `some` readings whose cases have passed."""
        some = some if passed is None else some[passed[readings.case[some]]]
        totals = np.bincount(readings.observation[some], costs[some]).astype(float)
        where = np.flatnonzero(totals)
        return totals[where], where


class _Batch:
    """New candidates, as they are gathered."""

    def __init__(self, lowest: dict[tuple[float, ...], float], room: int) -> None:
        self.lowest, self.room, self.size = lowest, room, 0
        self.ceiling = np.inf  # no candidate at this price has room
        self.candidates: list[Candidate] = []
        self.prices: list[float] = []
        self.prints: list[tuple[float, ...]] = []
        self.blocks: list[csr_array] = []

    def add(
        self,
        candidates: list[Candidate],
        prices: Floats,
        amounts: csr_array,
        prints: list[tuple[float, ...]],
        banned: set[tuple[float, ...]],
    ) -> None:
        new = []
        for at, (key, price) in enumerate(zip(prints, prices.tolist(), strict=True)):
            if any(key) and key not in banned and price < self.lowest.get(key, np.inf):
                self.lowest[key] = price
                new.append(at)
                self.candidates.append(candidates[at])
                self.prices.append(price)
                self.prints.append(key)
        if new:
            self.blocks.append(amounts if len(new) == len(prints) else amounts[new])
            self.size += self.blocks[-1].nnz
        if self.size > 1.5 * self.room or len(self.prices) > 1.5 * _MOST_CANDIDATES:
            self.trim()

    def trim(self) -> None:
        """Drop those that a cheaper one has replaced, and the dearest that have no room."""
        if not self.blocks:
            return
        amounts, prices = vstack(self.blocks, "csr"), np.array(self.prices)
        order = np.argsort(prices, kind="stable")
        order = order[[self.lowest[self.prints[at]] == prices[at] for at in order.tolist()]]
        fits = int(np.searchsorted(np.cumsum(np.diff(amounts.indptr)[order]), self.room, "right"))
        if (fits := min(fits, _MOST_CANDIDATES)) < len(order):
            self.ceiling = prices[order[fits]]
        kept = order[:fits].tolist()
        self.candidates, self.prices = [self.candidates[at] for at in kept], prices[kept].tolist()
        self.prints, self.blocks = [self.prints[at] for at in kept], [amounts[kept]]
        self.size = self.blocks[0].nnz
