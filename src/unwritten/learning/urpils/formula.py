"""A model's ground form on one instance: all that the estimates need to know."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unwritten.ground.rows import TOLERANCE, Floats, Mask, Rows
from unwritten.learning.urpils import estimates

# A count's decisions, and its bounds.
Group = tuple[frozenset[int], int, int]


@dataclass(frozen=True, eq=False)
class Formula:
    """Clauses and counts, beside the examples that they are to explain."""

    examples: NDArray[np.float32]  # (examples, decisions); float32 for the speed of its matrix product
    excludes: Mask  # (decisions, decisions), symmetric: not both. On the diagonal: never
    implies: Mask  # (decisions, decisions): the row's decision implies the column's
    counts: tuple[tuple[Group, ...], ...]  # per count constraint
    unsatisfied: Floats  # clauses, per example

    @staticmethod
    def empty(examples: NDArray[np.float32]) -> Formula:
        none = np.zeros((examples.shape[1],) * 2, bool)
        return Formula(examples, none, none, (), np.zeros(len(examples)))

    @property
    def width(self) -> int:
        return len(self.excludes)

    @cached_property
    def assignments(self) -> float:
        """log |F_M|."""
        pairwise = None
        if self.excludes.any() or self.implies.any():
            pairwise = estimates.pairwise_assignments(self.excludes, self.implies)
        if not self.counts:
            return self.width if pairwise is None else pairwise
        return estimates.combined_assignments(pairwise, [self._left_by(groups) for groups in self.counts])

    def _left_by(self, groups: tuple[Group, ...]) -> float:
        """Exact where the groups do not overlap, as in every candidate."""
        lost = sum(len(g) - estimates.count_assignments(len(g), low, high) for g, low, high in groups)
        return max(0.0, self.width - lost)

    @cached_property
    def bits(self) -> float:
        """L(D | M)."""
        errors = estimates.error_bits(self.unsatisfied, self.width)
        return len(self.examples) * self.assignments + float(errors.sum())

    def with_pairs(self, pairs: Mask, requires: bool) -> Formula:
        """Add f(x) -> f(y), or f(x) -> not f(y), for each pair. A clause counts once, however it arose."""
        new = pairs & ~self.implies if requires else (pairs | pairs.T) & ~self.excludes
        if not new.any():
            return self
        partners = self.examples @ new.astype(np.float32)  # (examples, y): the true x that are paired with y
        if requires:
            broken = (partners * (1 - self.examples)).sum(axis=1, dtype=float)
            return replace(self, implies=self.implies | new, unsatisfied=self.unsatisfied + broken)
        broken = ((partners + new.diagonal()) * self.examples).sum(axis=1, dtype=float) / 2
        return replace(self, excludes=self.excludes | new, unsatisfied=self.unsatisfied + broken)

    def with_count(self, rows: Rows) -> Formula:
        """Each decision too many or too few counts as one unsatisfied clause."""
        broken = rows.excess(self.examples.T.astype(float)).sum(axis=0)
        counts = (*self.counts, groups) if (groups := _groups(rows)) else self.counts
        return replace(self, counts=counts, unsatisfied=self.unsatisfied + broken)

    def with_given(self, rows: Rows) -> Formula:
        """Add a rule of any form: the pairs and counts that can be read off its rows, and its violations."""
        excludes, implies = _pairs(rows)
        groups = tuple(group for group in _groups(rows) if len(group[0]) > 2 or group[1] > 0)
        broken = np.count_nonzero(rows.excess(self.examples.T.astype(float)), axis=0)
        counts = (*self.counts, groups) if groups else self.counts
        return Formula(
            self.examples, self.excludes | excludes, self.implies | implies, counts, self.unsatisfied + broken
        )

    def entails(self, other: Formula) -> bool:
        """Whether every clause and count of the other is plainly here already."""
        if (other.excludes & ~self.excludes).any() or (other.implies & ~self.implies).any():
            return False
        bounds: dict[frozenset[int], tuple[int, int]] = {}
        for members, low, high in (group for groups in self.counts for group in groups):
            least, most = bounds.get(members, (low, high))
            bounds[members] = max(least, low), min(most, high)
        return all(
            (members in bounds and low <= bounds[members][0] and bounds[members][1] <= high)
            or (low == 0 and self._allows_at_most(high, members))
            for groups in other.counts
            for members, low, high in groups
        )

    def _allows_at_most(self, high: int, members: frozenset[int]) -> bool:
        free = [decision for decision in members if not self.excludes[decision, decision]]
        clique = self.excludes[np.ix_(free, free)].sum() == len(free) * (len(free) - 1)
        return len(free) <= high or (high >= 1 and bool(clique))


def _linear_rows(rows: Rows) -> list[tuple[NDArray[np.int64], Floats, float, float]]:
    """The rows over decisions alone, each as its decisions, their weights and its bounds."""
    matrix, offset = rows.forms.matrix.copy(), rows.forms.offset
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    spans = map(slice, matrix.indptr[:-1], matrix.indptr[1:])
    return [
        (matrix.indices[span], matrix.data[span], low - TOLERANCE, high + TOLERANCE)
        for span, low, high in zip(spans, rows.low - offset, rows.high - offset, strict=True)
        if span.stop > span.start and matrix.indices[span].max() < rows.width
    ]


def _groups(rows: Rows) -> tuple[Group, ...]:
    groups = []
    for members, weights, low, high in _linear_rows(rows):
        if (weights == weights[0]).all():
            least, most = np.clip(sorted([low / weights[0], high / weights[0]]), 0, len(members))
            groups.append((frozenset(members.tolist()), int(np.ceil(least)), int(most)))
    return tuple(groups)


def _pairs(rows: Rows) -> tuple[Mask, Mask]:
    """The exclusions and implications that single rows enforce, whatever their other decisions are."""
    excludes, implies = np.zeros((2, rows.width, rows.width), bool)
    for members, signed, low, high in _linear_rows(rows):
        for weights, bound in ((signed, high), (-signed, -low)):
            slack = bound - weights[weights < 0].sum()
            if np.abs(weights).sum() <= slack:
                continue
            up, down = weights > 0, weights < 0
            together = weights[up, None] + weights[up] - np.diag(weights[up])
            excludes[np.ix_(members[up], members[up])] |= together > slack
            implies[np.ix_(members[up], members[down])] |= weights[up, None] - weights[down] > slack
    return excludes, implies
