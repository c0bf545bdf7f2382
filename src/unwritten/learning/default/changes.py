"""Small changes to the examples: the alternatives against which a rule's evidence is measured."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.sparse import csc_array, hstack

from unwritten.ground.arrays import groups, position_in, spread
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.learning.candidates.schema import Schema
from unwritten.learning.sample import FEWEST_STUDIED

# Changed decisions held for one kind of change. A season of 20 teams needs 110,000 for its exchanges.
_ENTRIES = 160_000
# A site is tried with at most this many other objects.
_TARGETS = 64
# A change is paired with at most this many others that make up for it.
_PARTNERS = 4


@dataclass(frozen=True, eq=False)
class Changes:
    """Changes in the order of their kinds, examples and sites. Kind 0 is the flips.

    A *site* is what is changed, such as one person's day; its changes are each other's alternatives.
    """

    delta: csc_array  # (decisions, changes): +1 turns a decision on, -1 off
    kind: Ints
    example: Ints  # among the studied examples
    site: Ints
    lot: Floats  # drawn for the site, between 0 and 1: the lowest are kept where not all can be
    share: Floats  # how many changes this one stands for: 1/2 if it is listed from both its ends
    reach: Floats  # how many alternatives at its site it stands for
    examples: Ints  # per kind: the first so many studied examples were tried

    def __len__(self) -> int:
        return len(self.site)

    @cached_property
    def sizes(self) -> Ints:
        """Per change: how many decisions it alters."""
        sizes: Ints = np.diff(self.delta.indptr)
        return sizes

    def per_kind(self, amounts: Floats | Ints | Mask | None = None, kept: Ints | slice = np.s_[:]) -> Floats:
        """Add up amounts over the kept changes of each kind, or count them."""
        weights = None if amounts is None else amounts[kept]
        return np.bincount(self.kind[kept], weights, len(self.examples)).astype(float)

    def take(self, kept: Ints) -> Changes:
        parts = {name: getattr(self, name)[kept] for name in _PER_CHANGE}
        return Changes(self.delta[:, kept], **parts, examples=self.examples)

    def thinned(self, entries: int, kept: Ints | None = None) -> Changes:
        """Of the kept changes, whole sites with at most about so many entries for each kind."""
        kept = np.arange(len(self)) if kept is None else kept
        examples, fraction = _quota(entries / np.maximum(self.per_kind(self.sizes, kept), 1), self.examples)
        kind = self.kind[kept]
        some = self.take(kept[(self.example[kept] < examples[kind]) & (self.lot[kept] < fraction[kind])])
        scale = fraction[some.kind]
        return replace(some, share=some.share / scale, lot=some.lot / scale, examples=examples)

    def paired(self, imbalance: Ints) -> Changes:
        """Pairs of changes that upset equations in opposite ways, and so keep them together.

        `imbalance` is a linear hash of what each change does to the equations; 0 leaves a change out.
        """
        upsetting = np.flatnonzero((imbalance != 0) & (self.example < FEWEST_STUDIED))
        block = (self.kind * (self.example.max(initial=0) + 1) + self.example)[upsetting]
        order, starts, counts = _opposites(block, imbalance[upsetting])
        tried = np.minimum(counts, _PARTNERS)
        first, step = spread(np.zeros(len(counts), np.int64), tried)
        place = starts[first] + (step * counts[first] // tried[first] + first) % counts[first]
        more = counts[first] / tried[first]
        first, second = upsetting[first], upsetting[order[place]]
        pairs = self.take(first)
        share = pairs.share * self.share[second].clip(max=1) * more / 2
        pairs = replace(
            pairs,
            delta=pairs.delta + self.delta[:, second],
            share=share,
            reach=pairs.reach * more,
            examples=self.examples.clip(max=FEWEST_STUDIED),
        )
        return pairs.thinned(
            _ENTRIES // 2, np.flatnonzero(pairs.sizes == self.sizes[first] + self.sizes[second])
        )


_PER_CHANGE = ("kind", "example", "site", "lot", "share", "reach")


def _opposites(block: Ints, hashes: Ints) -> tuple[Ints, Ints, Ints]:
    """Entry i is undone by order[starts[i]:][:counts[i]]: those of its block with the negative of its hash.

    A hash's low bits give way to its position, since sorting values is ten times as fast as `argsort`. The
    rare false pair does no harm: every pair is tried against the rules.
    """
    low = (1 << len(hashes).bit_length()) - 1
    position, salt = np.arange(len(hashes)), block * 0x2545F4914F6CDD1D  # any large odd number
    offered, sought = (np.sort((salt + sign * hashes) & ~low | position) for sign in (1, -1))
    starts, counts = np.empty((2, len(hashes)), np.int64)
    first = np.searchsorted(offered, sought & ~low)
    starts[sought & low] = first
    counts[sought & low] = np.searchsorted(offered, sought | low, side="right") - first
    return offered & low, starts, counts


def joined(parts: Sequence[Changes]) -> Changes:
    """Each part's kinds are numbered on from those before it."""
    firsts = np.cumsum([0, *(len(part.examples) for part in parts)])
    parts = [replace(part, kind=part.kind + first) for part, first in zip(parts, firsts, strict=False)]
    arrays = [np.concatenate([getattr(part, name) for part in parts]) for name in (*_PER_CHANGE, "examples")]
    return Changes(hstack([part.delta for part in parts], "csc"), *arrays)


def _quota(fits: Floats, examples: Ints) -> tuple[Ints, Floats]:
    """If only this part of all changes fits: how many examples to take, and what fraction of their sites."""
    taken = np.minimum(examples, np.maximum(FEWEST_STUDIED, fits * examples)).astype(np.int64)
    return taken, np.minimum(1.0, fits * examples / taken)


class _Places:
    """The true decisions of the studied examples, by coordinates. A board's rows and columns are two."""

    def __init__(self, schema: Schema) -> None:
        sample, stack = schema.sample, schema.stack
        scope = schema.scope(schema.axes)
        cases = sample.cases(scope)  # in the order of the decisions
        coordinates, self.sets = [], []
        for axis in schema.axes:
            board = next((b for b in schema.boards if b.axes == {axis.index}), None)
            if board:
                coordinates += [
                    sample.facts(scope, c).values - low
                    for c, low in zip(board.coordinates, board.first, strict=True)
                ]
                self.sets += [f"{axis.index} rows", f"{axis.index} columns"]
            else:
                objects = np.asarray(cases.own[axis.variable.name].objects)
                coordinates.append(objects - axis.objects.starts[cases.member])
                self.sets.append(axis.set)
        every = np.array(coordinates, np.int64)  # (coordinates, decisions)
        extents = np.zeros((len(every), len(stack)), np.int64)
        for extent, values in zip(extents, every, strict=True):
            np.maximum.at(extent, cases.member, values + 1)
        self._extents, self._starts = extents, stack.starts
        self._column = np.empty(stack.width, np.int64)
        self._column[self._flat(cases.member, every)] = np.arange(stack.width)
        member = sample.studied_member
        self.all_examples, self.all_columns = spread(stack.starts[member], stack.widths[member])
        self.all_true = sample.studied_values[sample.studied_layer[self.all_examples], self.all_columns] == 1
        self.example, self.column = self.all_examples[self.all_true], self.all_columns[self.all_true]
        self.member, self.at = member[self.example], every[:, self.column]
        self.examples, self.width = len(member), stack.width

    def _flat(self, member: Ints, at: Ints) -> Ints:
        place = np.zeros(len(member), np.int64)
        for extent, values in zip(self._extents, at, strict=True):
            place = place * extent[member] + values
        return place + self._starts[member]

    def flips(self, random: np.random.Generator) -> Changes:
        """Turn one decision on or off."""
        sites, ones = np.arange(len(self.all_true)), np.ones(len(self.all_true))
        entries = np.where(self.all_true, -1.0, 1.0), self.all_columns, np.arange(len(sites) + 1)
        delta = csc_array(entries, (self.width, len(sites)))
        lots = random.random(len(sites))
        return Changes(
            delta, 0 * sites, self.all_examples, sites, lots, ones, ones, np.array([self.examples])
        ).thinned(_ENTRIES)

    def exchanges(
        self, moved: tuple[int, ...], fixed: tuple[int, ...], random: np.random.Generator
    ) -> Changes:
        """Two objects trade places in the `moved` coordinates, among the decisions that agree on `fixed`."""
        decision = np.tile(np.arange(len(self.column)), len(moved))
        who = self.at[list(moved)].ravel()
        line = groups([self.example[decision], *self.at[list(fixed)][:, decision]])[1]
        most = int(self._extents[moved[0]].max())
        order = np.argsort(line * most + who, kind="stable")
        keys, starts, counts = np.unique((line * most + who)[order], return_index=True, return_counts=True)
        lead = decision[order[starts]]
        others = self._extents[moved[0]][self.member[lead]] - 1
        tried = np.minimum(others, _TARGETS)
        examples, fraction = _quota(
            _ENTRIES / np.maximum(3 * (tried * counts).sum(), 1), np.array([self.examples])
        )
        lot = random.random(len(keys)) / fraction
        tried *= (self.example[lead] < examples) & (lot < 1)

        site, step = spread(np.zeros(len(keys), np.int64), tried)
        shift = (step * others[site] // tried[site] + random.integers(most, size=len(keys))[site]) % others[
            site
        ] + 1
        source = keys[site] % most
        target = (source + shift) % (others[site] + 1)
        partner = position_in(keys, keys[site] - source + target)
        ends = np.concatenate([site, partner])
        change, place = spread(starts[ends], np.where(ends < 0, 0, counts[ends]))
        change, touched = change % max(len(site), 1), decision[order[place]]
        if len(moved) > 1:  # a decision about both objects is listed under each
            change, touched = np.divmod(np.unique(change * len(self.column) + touched), len(self.column))
        at = self.at[:, touched]
        for k in moved:
            at[k] = np.where(
                at[k] == source[change],
                target[change],
                np.where(at[k] == target[change], source[change], at[k]),
            )
        columns = np.concatenate([self.column[touched], self._column[self._flat(self.member[touched], at)]])
        delta = csc_array(
            (np.repeat([-1.0, 1.0], len(touched)), (columns, np.tile(change, 2))), (self.width, len(site))
        )
        delta.eliminate_zeros()
        reach = others[site] / tried[site]
        share = reach * np.where(partner < 0, 1, 0.5) / fraction
        changes = Changes(delta, 0 * site, self.example[lead[site]], site, lot[site], share, reach, examples)
        return changes.take(np.flatnonzero(changes.sizes))


def small_changes(schema: Schema, seed: int) -> Changes:
    """Flips, and every kind of exchange: of two people's day, of two rounds, of two rows of a board."""
    places, random = _Places(schema), np.random.default_rng(seed)
    kinds = [places.flips(random)]
    if len(places.column):
        kinds += [places.exchanges(moved, fixed, random) for moved, fixed in _exchanges(places.sets)]
    return joined(kinds)


def _exchanges(sets: Sequence[str]) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    together = [tuple(i for i, other in enumerate(sets) if other == name) for name in dict.fromkeys(sets)]
    for moved in dict.fromkeys([*((i,) for i in range(len(sets))), *together]):
        rest = [i for i in range(len(sets)) if i not in moved]
        # With many dimensions: a move, the exchange of one fibre, and the exchange of whole slices.
        for n in range(len(rest) + 1):
            if n == 0 or n >= len(rest) - 1:
                yield from ((moved, fixed) for fixed in combinations(rest, n))
