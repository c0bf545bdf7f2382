"""Whether the examples share a set that the data do not list, such as the shifts."""

from collections import Counter

import numpy as np

from unwritten.data.instance import Kind
from unwritten.io.objects import Ids, Universe

MAX_POOLED = 64  # objects; codes, colours and board positions are fewer
_BY_CHANCE = 3  # an object that is used this often at most, where it is used, may well go unused
_RARE = 0.25  # and so may a code that is used this often, relative to the commonest


class Census:
    """Counts how the examples use a small set, to tell an object that went unused from one that is absent."""

    def __init__(self, universe: Universe) -> None:
        self.universe = universe
        self.uses = np.zeros(len(universe.labels), np.int64)
        self.present = np.zeros(len(universe.labels), np.int64)  # in how many examples
        self.examples = 0
        self.even = 0  # examples that use all their objects equally often
        self.sizes: Counter[int] = Counter()

    def add(self, ids: Ids) -> None:
        uses = np.bincount(ids, minlength=len(self.uses))
        used = uses > 0
        size = int(np.count_nonzero(used))
        self.uses += uses
        self.present += used
        self.examples += 1
        self.even += size * int(uses.max(initial=0)) == len(ids)
        self.sizes[size] += 1

    @property
    def size(self) -> float:
        """How many objects an example uses, on average."""
        return float(self.present.sum() / max(1, self.examples))

    def is_choice(self, is_smallest: bool) -> bool:
        """Whether it is a stock of codes, each missing only where it could be by chance.

        Staff who come and go are not: each has many shifts wherever they have any. Nor are the rows of boards
        of several sizes, which are all used equally.
        """
        if self.universe.kind is Kind.DATE or 2 * self.size < np.count_nonzero(self.present):
            return False
        uses = self._usual_uses(missing=True)
        is_rare = uses <= _RARE * self._usual_uses(missing=False) * is_smallest
        return is_rare or (uses <= _BY_CHANCE and 2 * self.even < self.examples)

    def has_holes(self) -> bool:
        """Whether many examples have every object, and the others seem to lack one by a fault of theirs."""
        size = int(np.count_nonzero(self.present))
        whole = self.sizes[size]
        is_rare = self._usual_uses(missing=True) <= _BY_CHANCE and self.universe.kind is not Kind.DATE
        return is_rare and whole >= max(3, self.examples / 3) and self.size >= size - 1

    def _usual_uses(self, missing: bool) -> float:
        """The most that an object is used on average, where it is used; or only one that is ever missing."""
        among = (self.present > 0) & (self.present < self.examples + (not missing))
        return float((self.uses[among] / self.present[among]).max(initial=0))
