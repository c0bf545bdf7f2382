"""Greedy choice among formulas: at most one for a cell, and none that depends on itself."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.ground.rows import Ints, Mask
from unwritten.sheets import terms as t
from unwritten.sheets.book import Page, Place
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import MAX_ACROSS, Vector

# A vector's records are alike, so a circle shows in the first of them. A table that is read both ways has
# no more records than this, and is followed cell by cell.
_FOLLOWED = MAX_ACROSS + 1


@dataclass
class Selection:
    chosen: list[Formula] = field(default_factory=list)
    _taken: dict[Page, Mask] = field(default_factory=dict)
    _reads: dict[Hashable, list[Hashable]] = field(default_factory=dict)  # by cell, or by span of a vector

    def is_free(self, vector: Vector) -> Mask:
        """Per record: the cell has no formula yet."""
        return np.asarray(~self._grid(vector)[_index(vector, np.arange(len(vector.table)))])

    def _grid(self, vector: Vector) -> Mask:
        page = vector.table.page
        if page not in self._taken:
            self._taken[page] = np.zeros(page.content.shape, bool)
        return self._taken[page]

    def offer_best_first(self, formulas: Iterable[Formula]) -> None:
        for formula in sorted(formulas, key=lambda formula: -formula.gain):
            self.offer(formula)

    def offer(self, formula: Formula) -> bool:
        """Take it for its cells that are still free, if those are most of them and pay for it."""
        kept = formula.records[self.is_free(formula.target)[formula.records]]
        if 2 * len(kept) <= len(formula.records) or (formula := replace(formula, records=kept)).gain <= 0:
            return False
        reads = dict(_reads(formula))
        if _has_circle(reads, self._reads):
            return False
        self._reads |= reads
        self._grid(formula.target)[_index(formula.target, kept)] = True
        self.chosen.append(formula)
        return True

    def settled(self) -> list[Formula]:
        """The formulas, without the exceptions that another formula explains or has already named."""
        named: set[Place] = set()
        found = []
        for formula in self.chosen:
            free = formula.exceptions[self.is_free(formula.target)[formula.exceptions]]
            new = [record for record in free.tolist() if formula.target.place(record) not in named]
            found.append(replace(formula, exceptions=np.array(new, int)))
            named.update(formula.places(free))
        return found


def _index(vector: Vector, records: Ints) -> tuple[Ints | int, Ints | int]:
    lines = vector.table.lines[records]
    return (vector.position, lines) if vector.table.across else (lines, vector.position)


def _reads(formula: Formula) -> Iterator[tuple[Hashable, list[Hashable]]]:
    beside, lagged, spans = t.beside(formula.term), t.lagged(formula.term), t.spans(formula.term)
    for vector, span in spans:
        yield (vector, span), [vector.place(record) for record in (*span[:_FOLLOWED], span[-1])]
    for record in [*formula.records[:_FOLLOWED].tolist(), int(formula.records[-1])]:
        cells = [v.place(record) for v in beside] + [v.place(record - 1) for v in lagged]
        yield formula.target.place(record), [*cells, *spans]


def _has_circle(new: dict[Hashable, list[Hashable]], old: dict[Hashable, list[Hashable]]) -> bool:
    """A depth-first search from the new nodes alone, since the old ones have no circle among them."""
    is_open: dict[Hashable, bool] = {}
    path: list[tuple[Hashable, Iterator[Hashable]]] = [(None, iter(new))]
    while path:
        node = next(path[-1][1], None)
        if node is None:
            is_open[path.pop()[0]] = False
        elif is_open.get(node):
            return True
        elif node not in is_open:
            is_open[node] = True
            path.append((node, iter(new.get(node) or old.get(node, []))))
    return False
