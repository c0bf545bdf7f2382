"""SimpleCands (Algorithm 3) and CountCands."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from unwritten.data.instance import Kind
from unwritten.ground.rows import Ints
from unwritten.learning.urpils.batch import Batch
from unwritten.learning.urpils.constraints import Conjunction, Count, Frame, Pairwise, frames
from unwritten.learning.urpils.vocabulary import Variable, Vocabulary
from unwritten.rules.build import compare, negate
from unwritten.rules.syntax import Comparator

_COMPARATORS: tuple[Comparator, ...] = ("=", "<", "<=", ">", ">=")


def simple_candidates(vocabulary: Vocabulary) -> Iterator[Pairwise]:
    """Every pairwise constraint whose filter uses at most one relation."""
    for frame in frames(vocabulary):
        for conjunction in dict.fromkeys(_simple_filters(frame, vocabulary)):
            yield Pairwise(frame, conjunction, requires=False)
            yield Pairwise(frame, conjunction, requires=True)


def _simple_filters(frame: Frame, vocabulary: Vocabulary) -> Iterator[Conjunction]:
    yield ()
    for predicate in vocabulary.predicates:
        unary = len(predicate.sets) == 1
        for atom in predicate.over(frame.x if unary else frame.variables):
            yield from [(atom,), (negate(atom),)]
        if unary:
            pairs = product(predicate.over(frame.x), predicate.over(frame.y))
            yield from ((a, b) for a, b in pairs if a != b)
    for measure, a, b in product(vocabulary.measures, frame.x, frame.y):
        if a != b and a.set == b.set == measure.set:
            for comparator in _COMPARATORS[:1] if measure.kind is Kind.TEXT else _COMPARATORS:
                yield (compare(measure.of(a), comparator, measure.of(b)),)


def count_candidates(batches: Sequence[Batch], vocabulary: Vocabulary) -> Iterator[Count]:
    """For each way to group the decisions, and each filter, bounds read off the examples."""
    x = vocabulary.x
    for groups in [part for size in range(1, len(x)) for part in combinations(x, size)] or [()]:
        totals = [batch.totals(groups) for batch in batches]
        largest = max(batch.cells(x) // batch.cells(groups) for batch in batches)
        for conjunction in _count_filters(groups, vocabulary):
            masks = (batch.where(conjunction, groups) for batch in batches)
            seen = np.concatenate([t[:, mask].ravel() for t, mask in zip(totals, masks, strict=True)])
            for low, high in _bounds(np.bincount(seen.astype(int))):
                if low > 0 or high < largest:
                    yield Count(groups, conjunction, low, high)


def _bounds(histogram: Ints) -> list[tuple[int, int]]:
    """The least and the greatest count. One that most groups have is tried too: the rest may be noise."""
    if not (seen := np.flatnonzero(histogram).tolist()):
        return []
    usual = np.flatnonzero(2 * histogram > histogram.sum()).tolist()
    return list(dict.fromkeys(product([seen[0], *usual], [seen[-1], *usual])))


def _count_filters(groups: Sequence[Variable], vocabulary: Vocabulary) -> Iterator[Conjunction]:
    yield ()
    for predicate in vocabulary.predicates:
        for atom in predicate.over(groups):
            yield from [(atom,), (negate(atom),)]
