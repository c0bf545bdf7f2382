"""The two array operations behind every scope: spreading rows out, and joining them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.errors import InputError
from unwritten.ground.rows import Ints

# About 2 GB of index arrays. A year for 200 people with 20 shifts, in windows of a week, needs 10 million.
MAX_CASES = 50_000_000


class TooLarge(InputError):
    """A rule has more cases than can be held."""


def spread(starts: NDArray[Any], counts: NDArray[Any]) -> tuple[Ints, Ints]:
    """Row i becomes counts[i] rows, numbered from starts[i]. Returns each new row's parent and number."""
    total = counts.sum(dtype=float)
    if total > MAX_CASES:
        raise TooLarge(f"this rule has {total:,.0f} cases or terms here, and the limit is {MAX_CASES:,}")
    counts = counts.astype(np.int64, copy=False)
    parent = np.repeat(np.arange(len(counts)), counts)
    return parent, np.arange(len(parent)) + np.repeat(starts - (np.cumsum(counts) - counts), counts)


def position_in(known: NDArray[Any], values: NDArray[Any]) -> Ints:
    """Each value's position in the ascending array `known`, or -1."""
    if not len(known):
        return np.full(len(values), -1)
    position = np.minimum(np.searchsorted(known, values), len(known) - 1)
    return np.where(known[position] == values, position, -1)


class Index:
    """Rows, sorted so that equal ones are found quickly. NaN equals nothing."""

    def __init__(self, columns: Sequence[NDArray[Any]]) -> None:
        # For each column: its different values, and the different keys so far where they were renumbered.
        self._levels: list[tuple[NDArray[Any], Ints | None]] = []
        key = np.zeros(len(columns[0]), np.int64)
        for column in columns:
            known, rank = np.unique(column, return_inverse=True)
            key, keys = key * len(known) + rank, None
            if key.max(initial=0) > MAX_CASES:  # renumber, so that the next column cannot overflow
                keys, key = np.unique(key, return_inverse=True)
            self._levels.append((known, keys))
        self.order = np.argsort(key, kind="stable")
        self._keys = key[self.order]

    def find(self, columns: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
        """For each of these rows, where its equals start in `order`, and how many there are."""
        key = np.zeros(len(columns[0]), np.int64)
        for column, (known, keys) in zip(columns, self._levels, strict=True):
            found = position_in(known, column)
            key = np.where((found < 0) | (key < 0), -1, key * len(known) + found)
            if keys is not None:
                key = position_in(keys, key)
        starts = np.searchsorted(self._keys, key)
        return starts, np.searchsorted(self._keys, key, side="right") - starts

    def join(self, columns: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
        parent, place = spread(*self.find(columns))
        return parent, self.order[place]


def join(left: Sequence[NDArray[Any]], right: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
    """All pairs of a left and a right row that are equal, in the order of the left rows."""
    return Index(right).join(left)


def groups(columns: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
    """Number the different rows in ascending order. Returns each group's first row and each row's group."""
    order = np.lexsort(columns[::-1])
    new = np.zeros(len(order), bool)
    new[:1] = True
    for column in columns:
        ordered = column[order]
        new[1:] |= ordered[1:] != ordered[:-1]
    group = np.empty(len(order), np.int64)
    group[order] = np.cumsum(new) - 1
    return order[new], group
