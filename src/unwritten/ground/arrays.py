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


def matches(left: Sequence[NDArray[Any]], right: Sequence[NDArray[Any]]) -> tuple[Ints, Ints, Ints]:
    """Left row i equals the right rows order[starts[i]:][:counts[i]]. NaN equals nothing."""
    left_key, right_key = np.zeros(len(left[0]), np.int64), np.zeros(len(right[0]), np.int64)
    for ours, theirs in zip(left, right, strict=True):
        known, rank = np.unique(theirs, return_inverse=True)
        found = position_in(known, ours)
        left_key = np.where((found < 0) | (left_key < 0), -1, left_key * len(known) + found)
        right_key = right_key * len(known) + rank
        if right_key.max(initial=0) > MAX_CASES:  # renumber, so that the next column cannot overflow
            known, right_key = np.unique(right_key, return_inverse=True)
            left_key = position_in(known, left_key)
    order = np.argsort(right_key, kind="stable")
    starts = np.searchsorted(right_key[order], left_key)
    return order, starts, np.searchsorted(right_key[order], left_key, side="right") - starts


def join(left: Sequence[NDArray[Any]], right: Sequence[NDArray[Any]]) -> tuple[Ints, Ints]:
    """All pairs of a left and a right row that are equal, in the order of the left rows."""
    order, starts, counts = matches(left, right)
    parent, place = spread(starts, counts)
    return parent, order[place]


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
