"""What rules are worth: the bits that they save in telling the valid rows from the others.

The others are the rows marked invalid or, where there are none, shuffled copies of the valid rows. The
labels of the rows that the rules accept, and of those that they reject, are sent in two prequential codes.
A wrong label therefore costs a few bits, and labels drawn at random cannot be compressed.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from scipy.special import gammaln

from unwritten.ground.rows import Floats, Mask
from unwritten.learning.tables.table import Table
from unwritten.rules.syntax import Decision, Expression

# Chance leaves a corner empty in any table. A rule from valid rows must save this much more than it costs.
MARGIN_BITS = 8
_SHARPNESS = 0.58  # a rule's edge measures about 1, and the tail of a bell curve about 0.3


class Constraint(Protocol):
    """A rule as the table learners hold it."""

    @property
    def columns(self) -> tuple[int, ...]: ...

    def rejects(self, values: Floats) -> Mask: ...

    def price(self, width: int) -> float: ...

    def expression(self, decisions: Sequence[Decision]) -> Expression: ...


def rejected(constraints: Iterable[Constraint], values: Floats) -> Mask:
    broken = np.zeros(len(values), bool)
    for constraint in constraints:
        broken |= constraint.rejects(values)
    return broken


class Cut(NamedTuple):
    """Rejecting what lies above `inside`, the highest valid value kept, saves `gain` bits."""

    gain: float
    inside: float
    outside: float  # the next value of a row that is not valid


@dataclass(frozen=True, eq=False)
class Evidence:
    """The first `split` rows are valid. `open` marks the rows that the rules so far accept."""

    values: Floats
    split: int
    open: Mask
    log_factorials: Floats  # (2, rows + 1): log2 of Γ(n + 1) and of Γ(n + 1/2)
    shuffled: bool = False
    exception_bits: float = 0  # a further price for each valid row that is rejected
    discount: float = 1  # the share of its price that a rule must pay

    @staticmethod
    def of(valid: Floats, others: Floats, *, shuffled: bool = False, exception_bits: float = 0) -> "Evidence":
        values = np.asfortranarray(np.vstack([valid, others]))
        logs = gammaln(np.arange(len(values) + 1) + np.array([[1], [0.5]])) / math.log(2)
        return Evidence(values, len(valid), np.ones(len(values), bool), logs, shuffled, exception_bits)

    @staticmethod
    def labelled(table: Table) -> "Evidence":
        return Evidence.of(table.values[table.valid], table.values[~table.valid])

    @property
    def width(self) -> int:
        return int(self.values.shape[1])

    def after(self, constraints: Iterable[Constraint]) -> "Evidence":
        return replace(self, open=self.open & ~rejected(constraints, self.values))

    def sides(self, numbers: Floats, where: Mask | None = None) -> tuple[Floats, Floats]:
        """A number or row for each row -> those of the open valid rows, and of the open others."""
        chosen = self.open if where is None else self.open & where
        return numbers[: self.split][chosen[: self.split]], numbers[self.split :][chosen[self.split :]]

    def count(self, rows: Mask) -> tuple[int, int]:
        """How many of these rows are open and valid, and how many open and not."""
        both = rows & self.open
        return int(np.count_nonzero(both[: self.split])), int(np.count_nonzero(both[self.split :]))

    @cached_property
    def accepted(self) -> tuple[int, int]:
        return self.count(self.open)

    @cached_property
    def bits(self) -> float:
        return float(self._bits(*self.accepted))

    def _bits(self, valid: Any, others: Any) -> Any:
        """The length of the labels if these numbers of rows are accepted."""
        whole, half = self.log_factorials
        lost, caught = self.split - valid, len(self.values) - self.split - others
        inside = whole[valid + others] - half[valid] - half[others]
        return inside + whole[lost + caught] - half[lost] - half[caught] + self.exception_bits * lost

    def gain(self, valid: Any, others: Any) -> Any:
        """The bits saved by rejecting so many more rows; none unless most of them are rightly rejected."""
        saved = self.bits - self._bits(self.accepted[0] - valid, self.accepted[1] - others)
        telling = (others > valid) & (others * self.accepted[0] > valid * self.accepted[1])
        return np.where(telling, saved, np.minimum(saved, 0))

    def saving(self, constraint: Constraint) -> float:
        return float(self.gain(*self.count(constraint.rejects(self.values))))

    def profit(self, constraint: Constraint) -> float:
        return self.saving(constraint) - self.discount * constraint.price(self.width)

    def length(self, constraints: Sequence[Constraint]) -> float:
        """The description length: the rules, then the labels."""
        return self.after(constraints).bits + self.discount * sum(c.price(self.width) for c in constraints)

    def errors(self, constraints: Iterable[Constraint]) -> int:
        """How many open rows the rules misjudge."""
        valid, others = self.after(constraints).accepted
        return self.accepted[0] - valid + others

    def best_cut(self, valid: Floats, others: Floats) -> Cut:
        """The best upper limit for a quantity, given its values in some open rows."""
        valid, others = np.sort(valid[~np.isnan(valid)]), np.sort(others[~np.isnan(others)])
        if not len(valid) or not len(others):
            return Cut(0, math.inf, math.inf)
        tops = valid[-1 - len(valid) // 8 :] if self.shuffled else valid
        edges = tops + 1e-12 * abs(tops)  # sums that differ by their rounding are equal
        below = np.searchsorted(others, edges, "right")
        gains = self.gain(len(valid) - np.searchsorted(valid, edges, "right"), len(others) - below)
        best = len(gains) - 1 - int(np.argmax(gains[::-1]))
        outside = others[below[best]] if below[best] < len(others) else math.inf
        return Cut(float(gains[best]), float(tops[best]), float(outside))

    def thinned(self, most_valid: int, most_others: int) -> "Evidence":
        """Evenly spaced rows, for a search whose results are then weighed on all."""
        others = len(self.values) - self.split
        if self.split <= most_valid and others <= most_others:
            return self
        first = np.linspace(0, self.split, min(self.split, most_valid), endpoint=False).astype(int)
        wanted = most_others if self.shuffled else most_valid * others / max(self.split, most_valid)
        size = min(others, most_others, max(int(wanted), most_valid))
        rows = np.append(first, self.split + np.linspace(0, others, size, endpoint=False).astype(int))
        return replace(
            self, values=np.asfortranarray(self.values[rows]), split=len(first), open=self.open[rows]
        )

    def is_sharp(self, valid_slack: Floats, other_slack: Floats, freedom: int) -> bool:
        """Whether valid rows come right up to a limit, as they do to a rule, and do not peter out before it.

        The strip next to the limit must be nearly as rich in valid rows as the wider one behind it. A limit
        with `freedom` numbers can be made to touch as many rows, so those do not count.
        """
        beyond, inside = -valid_slack[valid_slack < 0], np.sort(valid_slack[valid_slack >= 0])
        if not self.shuffled or not len(inside):
            return True
        if len(distinct := np.unique(inside.round(9))) > max(len(inside) / 10, 100):
            inside = distinct  # of measurements, equal ones are copies
        strips = inside[
            np.minimum(np.array([1, 8]) * (4 * freedom + 4 + len(inside) // 100), len(inside) - 1)
        ]
        near, far = np.searchsorted(inside, strips, "right") - freedom
        near -= 2 * np.count_nonzero(beyond <= strips[0])  # an edge that was made by shaving a tail
        crowd, throng = np.searchsorted(np.sort(other_slack[other_slack >= 0]), strips, "right")
        return bool(near * throng >= _SHARPNESS * crowd * far)
