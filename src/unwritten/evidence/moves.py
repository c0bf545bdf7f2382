"""The kinds of small change: flipping one decision, and letting two objects trade places."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.sparse import csc_array

from unwritten.evidence.changes import Changes, joined, quota
from unwritten.evidence.fingerprints import canonical_order
from unwritten.evidence.sample import YEAR, Sample, Table
from unwritten.ground.arrays import groups, position_in, spread
from unwritten.ground.rows import Ints

# Changed decisions held for one kind of change, and for all. A season of 20 teams needs 110,000 of a kind.
ENTRIES, _ALL_ENTRIES = 120_000, 1_400_000
# A site is tried with at most this many other objects.
_TARGETS = 64
# Changes are tried on a year's worth of examples, or on more that have this many true decisions in all.
_MOST_STUDIED, _STUDIED_TRUE = 64, 1_500
# Up to this many decisions, the table simply has a row for each.
_DENSE = 400_000
# So many steps move together. That holds most runs whole, and most weekends.
_STRETCH = 4


def small_changes(
    sample: Sample, boards: Mapping[int, Ints], times: Sequence[int], seed: int
) -> tuple[Table, Changes, Ints]:
    """The table, the changes to it, and the studied examples.

    `boards` has, for a dimension whose objects lie in full rows and columns, each one's two coordinates.
    `times` are the dimensions along which several steps running may move together.
    """
    places, random = _Places(sample, boards), np.random.default_rng(seed)
    wanted = [*((moved, fixed, None) for moved, fixed in _exchanges(places.sets)), *places.stretches(times)]
    wanted = wanted if len(places.example) else []
    entries = min(ENTRIES, _ALL_ENTRIES // (len(wanted) + 1))
    kinds = [places.exchanges(moved, fixed, coarse, entries, random) for moved, fixed, coarse in wanted]
    changes = joined([places.flips(entries, random), *kinds])
    delta = changes.delta
    if sample.stack.width <= _DENSE and sample.stack.width == sample.widths.sum():
        return sample.table(np.arange(sample.stack.width)), changes, places.studied
    cells, row = np.unique(np.concatenate([delta.indices, sample.true]), return_inverse=True)
    delta = csc_array((delta.data, row[: delta.nnz], delta.indptr), (len(cells), len(changes)))
    return sample.table(cells), replace(changes, delta=delta), places.studied


class _Places:
    """The true decisions of the studied examples, by coordinates. A board's rows and columns are two."""

    def __init__(self, sample: Sample, boards: Mapping[int, Ints]) -> None:
        order, true = canonical_order(sample), sample.table()
        counts = np.bincount(true.member, minlength=len(sample))[order.examples]
        affordable = np.searchsorted(np.cumsum(counts), _STUDIED_TRUE)
        self.sample, self.studied = sample, order.examples[: np.clip(affordable, YEAR, _MOST_STUDIED)]
        self.sets: list[str] = []
        # Per dimension: its coordinates' numbers, and its objects in the order of those coordinates.
        self._layout: dict[int, tuple[range, Ints]] = {}
        at: list[Ints] = []
        extents = []
        for k in order.dimensions:
            objects = sample.sets[k]
            own = boards[k] if k in boards else order.ranks[objects.name][None]
            self._layout[k] = range(len(at), len(at) + len(own)), np.lexsort([*own[::-1], objects.member])
            self.sets += [f"{k} rows", f"{k} columns"] if k in boards else [objects.name]
            for coordinate in own:
                at.append(coordinate[true.objects[k]])
                extents.append(np.zeros(len(sample), np.int64))
                np.maximum.at(extents[-1], objects.member, coordinate + 1)
        example = np.argsort(order.examples)[true.member]
        rows = np.lexsort([*at[::-1], example])
        rows = rows[example[rows] < len(self.studied)]
        self.example, self.member, self.cell = example[rows], true.member[rows], true.cells[rows]
        self.at, self._extents = np.array(at)[:, rows], np.array(extents)

    def _cells(self, member: Ints, at: Ints) -> Ints:
        objects = []
        for k, arrays in enumerate(self.sample.sets):
            coordinates, in_order = self._layout[k]
            place = at[coordinates[0]]
            for coordinate in coordinates[1:]:
                place = place * self._extents[coordinate][member] + at[coordinate]
            objects.append(in_order[arrays.starts[member] + place])
        return self.sample.stack.column(self.sample.decision, member, objects)

    def flips(self, entries: int, random: np.random.Generator) -> Changes:
        """Turn one decision on or off. Where there are too many false ones, some stand for the rest."""
        widths = self.sample.widths[self.studied]
        tried = np.ceil(widths * min(1, entries / max(widths.sum(), 1))).astype(np.int64)
        example, step = spread(0 * tried, tried)
        share = widths[example] / tried[example]
        place = ((step + random.random(len(step)) * (share > 1)) * share).astype(np.int64)
        member, at = self.studied[example], []
        for extent in self._extents[::-1]:
            place, coordinate = np.divmod(place, extent[member])
            at.append(coordinate)
        cell = self._cells(member, np.array(at[::-1]))
        new = np.flatnonzero(position_in(self.sample.true, cell) < 0)
        order = np.argsort(example := np.append(self.example, example[new]), kind="stable")
        sign = np.repeat([-1.0, 1.0], [len(self.cell), len(new)])[order]
        share = np.append(np.ones(len(self.cell)), share[new])[order]
        sites = np.arange(len(order))
        entry = sign, np.append(self.cell, cell[new])[order], np.arange(len(sites) + 1)
        delta = csc_array(entry, (self.sample.stack.width, len(sites)))
        lots, ones = random.random(len(sites)), np.ones(len(sites))
        return Changes(delta, 0 * sites, example[order], sites, lots, share, ones, np.array([len(widths)]))

    def stretches(
        self, times: Sequence[int]
    ) -> Iterator[tuple[tuple[int, ...], tuple[int, ...], int | None]]:
        """Where rules tie days together, only a stretch of them can move: in time, or to someone else."""
        for time in (coordinates[0] for k, (coordinates, _) in self._layout.items() if k in times):
            others = [c for c in range(len(self.sets)) if c != time]
            if others and self._extents[time].min() >= 3 * _STRETCH:
                owner = max(others, key=lambda c: self._extents[c].sum())
                yield from (((time,), (owner,), time), ((owner,), (time,), time))

    def exchanges(
        self,
        moved: tuple[int, ...],
        fixed: tuple[int, ...],
        coarse: int | None,
        entries: int,
        random: np.random.Generator,
    ) -> Changes:
        """Two objects trade places in the `moved` coordinates, among the decisions that agree on `fixed`.

        The `coarse` coordinate counts whole stretches.
        """
        places, extents, whole = self.at.copy(), self._extents.copy(), np.arange(len(self.cell))
        if coarse is not None:
            places[coarse] //= _STRETCH
            extents[coarse] //= _STRETCH
            whole = np.flatnonzero(places[coarse] < extents[coarse][self.member])
        decision = np.tile(whole, len(moved))
        who = places[list(moved)][:, whole].ravel()
        line = groups([self.example[decision], *places[list(fixed)][:, decision]])[1]
        most = int(extents[moved[0]].max())
        order = np.argsort(line * most + who, kind="stable")
        # A site is one object on one line, with all its decisions there.
        keys, starts, counts = np.unique((line * most + who)[order], return_index=True, return_counts=True)
        lead = decision[order[starts]]
        others = extents[moved[0]][self.member[lead]] - 1
        tried = np.minimum(others, _TARGETS)
        needed = np.maximum(3 * (tried * counts).sum(), 1)
        examples, fraction = quota(entries / needed, np.array([len(self.studied)]))
        lot = random.random(len(keys)) / fraction
        tried *= (self.example[lead] < examples) & (lot < 1)

        site, step = spread(np.zeros(len(keys), np.int64), tried)
        shift = step * others[site] // tried[site] + random.integers(most, size=len(keys))[site]
        source = keys[site] % most
        target = (source + shift % others[site] + 1) % (others[site] + 1)
        partner = position_in(keys, keys[site] - source + target)
        ends = np.concatenate([site, partner])
        change, place = spread(starts[ends], np.where(ends < 0, 0, counts[ends]))
        change, touched = change % max(len(site), 1), decision[order[place]]
        if len(moved) > 1:  # a decision about both objects is listed under each
            change, touched = np.divmod(np.unique(change * len(self.cell) + touched), len(self.cell))
        at, one, other = places[:, touched], source[change], target[change]
        for k in moved:
            at[k] = np.where(at[k] == one, other, np.where(at[k] == other, one, at[k]))
        if coarse is not None:
            at[coarse] = at[coarse] * _STRETCH + self.at[coarse, touched] % _STRETCH
        cells = np.concatenate([self.cell[touched], self._cells(self.member[touched], at)])
        entry = np.repeat([-1.0, 1.0], len(touched)), (cells, np.tile(change, 2))
        delta = csc_array(entry, (self.sample.stack.width, len(site)))
        delta.eliminate_zeros()
        reach = others[site] / tried[site]
        share = reach * np.where(partner < 0, 1, 0.5) / fraction
        changes = Changes(delta, 0 * site, self.example[lead[site]], site, lot[site], share, reach, examples)
        return changes.take(np.flatnonzero(changes.sizes))


def _exchanges(sets: Sequence[str]) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """Of two people's day, of two whole rounds, of two rows of a board, and so on."""
    together = [tuple(i for i, other in enumerate(sets) if other == name) for name in dict.fromkeys(sets)]
    for moved in dict.fromkeys([*((i,) for i in range(len(sets))), *together]):
        rest = [i for i in range(len(sets)) if i not in moved]
        # With many dimensions: a move, the exchange of one fibre, and the exchange of whole slices.
        for n in range(len(rest) + 1):
            if n == 0 or n >= len(rest) - 1:
                yield from ((moved, fixed) for fixed in combinations(rest, n))
