"""Small changes to the examples: the alternatives against which a rule's evidence is measured."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, hstack

from unwritten.evidence.sample import YEAR
from unwritten.ground.arrays import spread
from unwritten.ground.rows import Floats, Ints, Mask

# A change is paired with at most this many others that make up for it.
_PARTNERS = 4
_PER_CHANGE = ("kind", "example", "site", "lot", "share", "reach")


@dataclass(frozen=True, eq=False)
class Changes:
    """Changes in the order of their kinds, examples and sites. Kind 0 is the flips.

    A *site* is what is changed, such as one person's day; its changes are each other's alternatives.
    """

    delta: csc_array  # (rows of the table, changes): +1 turns a decision on, -1 off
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
        examples, fraction = quota(entries / np.maximum(self.per_kind(self.sizes, kept), 1), self.examples)
        kind = self.kind[kept]
        some = self.take(kept[(self.example[kept] < examples[kind]) & (self.lot[kept] < fraction[kind])])
        scale = fraction[some.kind]
        return replace(some, share=some.share / scale, lot=some.lot / scale, examples=examples)

    def paired(self, imbalance: Ints, entries: int) -> Changes:
        """Pairs of changes that upset equations in opposite ways, and so keep them together.

        `imbalance` is a linear hash of what each change does to the equations; 0 leaves a change out.
        """
        upsetting = np.flatnonzero((imbalance != 0) & (self.example < YEAR))
        block = (self.kind * (self.example.max(initial=0) + 1) + self.example)[upsetting]
        order, starts, counts = _opposites(block, imbalance[upsetting])
        tried = np.minimum(counts, _PARTNERS)
        # The pairs are thinned before they are made, since making them is what takes the time.
        sizes = np.bincount(self.kind[upsetting], 2 * tried * self.sizes[upsetting], len(self.examples))
        examples, fraction = quota(entries / np.maximum(sizes, 1), self.examples.clip(max=YEAR))
        fraction = fraction[self.kind[upsetting]]
        first, step = spread(np.zeros(len(counts), np.int64), tried * (self.lot[upsetting] < fraction))
        place = starts[first] + (step * counts[first] // tried[first] + first) % counts[first]
        more, scale = counts[first] / tried[first], fraction[first]
        first, second = upsetting[first], upsetting[order[place]]
        pairs = self.take(first)
        pairs = replace(
            pairs,
            delta=pairs.delta + self.delta[:, second],
            lot=pairs.lot / scale,
            share=pairs.share * self.share[second].clip(max=1) * more / 2 / scale,
            reach=pairs.reach * more,
            examples=examples,
        )
        return pairs.take(np.flatnonzero(pairs.sizes == self.sizes[first] + self.sizes[second]))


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


def quota(fits: Floats, examples: Ints) -> tuple[Ints, Floats]:
    """If only this part of all changes fits: how many examples to take, and what fraction of their sites."""
    taken = np.minimum(examples, np.maximum(YEAR, fits * examples)).astype(np.int64)
    return taken, np.minimum(1.0, fits * examples / taken)
