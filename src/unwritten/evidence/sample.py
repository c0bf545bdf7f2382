"""The examples that a search looks at, as a table with a row for each decision that matters."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Kind
from unwritten.ground.rows import Floats, Ints
from unwritten.ground.stack import SetArrays, Stack
from unwritten.rules.syntax import Decision, Sort

# A sample has a year of months if it can. It grows beyond that only while it is small.
YEAR = 12
_MOST_EXAMPLES, _SMALL_WIDTH, _MOST_TRUE = 120, 30_000, 30_000


def is_learnable(decisions: Sequence[Decision]) -> bool:
    """The first decision is true or false for each combination of some objects."""
    return bool(decisions) and decisions[0].sort is Sort.BOOLEAN and bool(decisions[0].dimensions)


def draw(examples: Sequence[Example], pool: Ints, needed: Ints, seed: int) -> Ints:
    """As many examples of the pool as a search can afford, with the `needed` ones, in their own order.

    The lots are drawn on the examples' ids, so the order of the rows in a file plays no part.
    """
    lots = [zlib.crc32(f"{seed} {examples[at].id}".encode()[::-1]) for at in pool.tolist()]
    drawn: list[int] = []
    width = true = 0
    for at in pool[np.lexsort([np.array(lots), ~np.isin(pool, needed)])][:_MOST_EXAMPLES].tolist():
        width, true = width + examples[at].instance.width, true + int(np.count_nonzero(examples[at].values))
        if drawn and (true > _MOST_TRUE or (len(drawn) >= YEAR and width > _SMALL_WIDTH)):
            break
        drawn.append(at)
    return np.array(sorted(drawn))


class Sample:
    """Each example is one member of the stack. A *cell* is a decision's number there, true or not."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = tuple(examples)
        self.decision = examples[0].instance.decisions[0]
        self.stack = Stack([example.instance for example in examples])
        self.sets: list[SetArrays] = [self.stack.sets[d.set] for d in self.decision.dimensions]
        self.widths: Ints = np.prod([objects.sizes for objects in self.sets], 0)
        self.true: Ints = np.concatenate(
            [
                start + np.flatnonzero(example.values[:width] > 0)
                for example, start, width in zip(examples, self.stack.starts, self.widths, strict=True)
            ]
        )

    def __len__(self) -> int:
        return len(self.examples)

    @cached_property
    def sizes_vary(self) -> bool:
        return any(np.ptp(objects.sizes) for objects in self.sets)

    @cached_property
    def dates(self) -> SetArrays | None:
        """The dimension that dates the examples, if one does."""
        dated = [s for s in self.sets if s.labels.kind is Kind.DATE and s.sizes.all()]
        return max(dated, key=lambda objects: len(objects.member), default=None)

    @cached_property
    def when(self) -> Floats:
        """Per example: its first date or, without dates, its place in the input."""
        if self.dates is None:
            return np.arange(len(self), dtype=float)
        return self.dates.labels.values[self.dates.starts]

    def table(self, cells: Ints | None = None) -> "Table":
        """`cells` ascend, and include the true ones. By default they are just those."""
        cells = self.true if cells is None else cells
        member = np.searchsorted(self.stack.starts, cells, side="right") - 1
        place, objects = cells - self.stack.starts[member], []
        for arrays in reversed(self.sets):
            place, own = np.divmod(place, arrays.sizes[member])
            objects.append(own + arrays.starts[member])
        return Table(self, cells, member, tuple(objects[::-1]), np.searchsorted(cells, self.true))


@dataclass(frozen=True, eq=False)
class Table:
    """A row for each true decision, and for each that a small change would make true."""

    sample: Sample
    cells: Ints
    member: Ints
    objects: tuple[Ints, ...]  # per dimension: each row's object
    true: Ints  # the rows that are true

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def is_whole(self) -> bool:
        """Every decision has a row."""
        return len(self.cells) == int(self.sample.widths.sum())
