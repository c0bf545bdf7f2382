"""Bounds that are neither one constant nor a fact: expressions of the sizes, and people's own limits."""

from itertools import permutations

import numpy as np

from unwritten.ground.rows import Floats, Ints
from unwritten.learning.candidates.candidate import RECURRING
from unwritten.learning.candidates.schema import Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import number, plus, size

# The chance that anyone at all is given a limit for staying below the others by luck.
_BY_LUCK = 0.02


def own_limits(values: Floats, owner: Ints) -> Floats:
    """Per owner: an upper limit below the common one, or NaN. `values` is (rows, layers), `owner` per row.

    People fall into a few levels. Someone stays in the level above their highest value unless they would have
    gone higher there, and a lower level must have been reached several times.
    """
    owners = owner.max() + 1
    own = [values[owner == k][~np.isnan(values[owner == k])] for k in range(owners)]
    highest = np.array([some.max() for some in own])
    limits = np.full(owners, highest.max())
    level, peers = highest.max(), np.concatenate([own[k] for k in np.flatnonzero(highest == highest.max())])
    for lower in np.unique(highest)[-2::-1]:
        people = np.flatnonzero(highest == lower)
        apart = [
            k
            for k in people
            if np.mean(peers <= lower) ** len(own[k]) < _BY_LUCK / owners and len(own[k]) >= RECURRING
        ]
        limits[people] = level
        peers = np.concatenate([peers, *(own[k] for k in people if k not in apart)])
        if sum(np.sum(own[k] == lower) for k in apart) >= RECURRING:
            limits[apart] = level = lower
            peers = np.concatenate([own[k] for k in apart])
    return np.where(limits < highest.max(), limits, np.nan)


def size_terms(schema: Schema) -> list[s.Expression]:
    """Simplest first."""
    sizes = [size(name) for name in dict.fromkeys(axis.set for axis in schema.axes)]
    two = number(2)
    terms: list[s.Expression] = [plus(a, k) for k in (0, -1, 1, -2, 2) for a in sizes]
    terms += [s.Arithmetic(o, plus(a, k), two) for o in ("div", "*") for k in (0, -1, 1) for a in sizes]
    terms += [s.Arithmetic(o, a, b) for o in ("div", "*", "-", "+") for a, b in permutations(sizes, 2)]
    terms += [
        s.Arithmetic("/", s.Arithmetic("*", a, plus(b, k)), two)
        for k in (1, -1)
        for a in sizes
        for b in sizes
    ]
    return terms + [s.Arithmetic(o, a, number(k)) for o in ("div", "*") for k in range(3, 11) for a in sizes]
