"""Greedy choice among formulas: at most one for a cell, and none that depends on itself."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from unwritten.ground.rows import Mask
from unwritten.learning.formulas.layout import LONG, Layout
from unwritten.learning.formulas.target import Fit
from unwritten.sheets.grid import BLANK
from unwritten.sheets.terms import Cell, Formula, Line, Ref, refs

FREE, KEPT = -1, -2  # in place of a formula's number: the cell has none; it must stay as it is
Node = tuple[int, ...]  # a cell, or a range: its top left cell, height and width


class Selection:
    def __init__(self, layout: Layout, kept: Sequence[Mask]) -> None:
        self.layout, self.fits = layout, list[Fit]()
        self._owners = [np.where(mask, KEPT, FREE) for mask in kept]
        self._refs: list[list[Ref]] = []

    def is_free(self, line: Line) -> Mask:
        return np.asarray(self._owners[line.sheet][line.places] == FREE)

    def is_computed(self, line: Line) -> Mask:
        return np.asarray(self._owners[line.sheet][line.places] >= 0)

    def has_formulas(self, sheet: int) -> bool:
        return any(fit.formula.line.sheet == sheet for fit in self.fits)

    def is_read(self) -> list[Mask]:
        """For each sheet, the cells that have a formula, or that the first or last cell of one reads."""
        found = [owners != FREE for owners in self._owners]
        for fit, read in zip(self.fits, self._refs, strict=True):
            for ref, index in product(read, (0, -1)):
                row, column = ref.at(*fit.formula.line.cell(index)[1:])
                found[ref.sheet][max(0, row) : row + ref.height, max(0, column) : column + ref.width] = True
        return found

    def keep(self, line: Line) -> None:
        self._owners[line.sheet][line[self.is_free(line)].places] = KEPT

    def owner(self, cell: Cell) -> int:
        return int(self._owners[cell[0]][cell[1:]])

    def offer(self, fit: Fit) -> bool:
        """Take it for its cells that are still free, if those are most of them or pay for it."""
        whole = fit.formula.line
        line = whole[self.is_free(whole)]
        worth = self.layout.bits[line.sheet][line.places].sum()
        if (
            fit.gain <= 0
            or not len(line)
            or (2 * len(line) <= len(whole) and worth < fit.price + 2 * fit.target.doubt)
        ):
            return False
        self.fits.append(replace(fit, formula=replace(fit.formula, line=line)))
        self._refs.append(refs(fit.formula.term))
        self._owners[line.sheet][line.places] = len(self.fits) - 1
        if self._sources(line) is None:
            self._owners[line.sheet][line.places] = FREE
            del self.fits[-1], self._refs[-1]
            return False
        return True

    def swap(self, index: int, fit: Fit) -> bool:
        """Give a chosen formula's cells to another, which may have more."""
        old, line = self.fits[index], fit.formula.line
        owners = self._owners[line.sheet]
        line = line[np.isin(before := owners[line.places], (FREE, index))]
        before = owners[line.places]
        if (before == index).sum() < len(old.formula.line):
            return False
        self.fits[index], self._refs[index] = (
            replace(fit, formula=replace(fit.formula, line=line)),
            refs(fit.formula.term),
        )
        owners[line.places] = index
        if self._sources(line) is None:
            owners[line.places] = before
            self.fits[index], self._refs[index] = old, refs(old.formula.term)
            return False
        return True

    def read_by(self, fit: Fit) -> set[int]:
        """The chosen formulas whose cells its last cell reads."""
        cells = ((ref.sheet, *ref.at(*fit.formula.line.cell(-1)[1:])) for ref in refs(fit.formula.term))
        return {
            k
            for sheet, row, column in cells
            for k in self._owners[sheet][row : row + 1, column : column + 1].flat
            if k >= 0
        }

    def inputs(self, index: int, rival: Fit | None = None) -> set[Node] | None:
        """The typed cells that a formula's first few rest on, or would with its rival. None for a circle."""
        own = self._refs[index]
        self._refs[index] = refs(rival.formula.term) if rival else own
        found = self._sources(self.fits[index].formula.line[:3])
        self._refs[index] = own
        return found

    def _sources(self, line: Line) -> set[Node] | None:
        """A depth-first search. A list's records are alike, so a circle shows in the first of them."""
        is_open: dict[Node, bool] = {}
        found: set[Node] = set()
        path: list[tuple[Node, Iterator[Node]]] = [
            ((), iter(line[: LONG if len(line) <= LONG else 20].cells))
        ]
        while path:
            node = next(path[-1][1], None)
            if node is None:
                is_open[path.pop()[0]] = False
            elif is_open.get(node):
                return None
            elif node not in is_open:
                is_open[node] = True
                path.append((node, iter(self._reads(node, found))))
        return found

    def _reads(self, node: Node, inputs: set[Node]) -> Iterable[Node]:
        sheet, row, column, *size = node
        owners = self._owners[sheet][max(0, row) :, max(0, column) :][
            : size[0] if size else 1, : size[1] if size else 1
        ]
        if size:
            cells = np.argwhere(owners >= FREE + KEPT)
            if len(cells) > LONG:  # the first cells, and the first of each formula
                cells = cells[np.union1d(np.arange(20), np.unique(owners, return_index=True)[1])]
            return [(sheet, row + i, column + j) for i, j in cells.tolist()]
        if not owners.size or (owner := owners.item()) < 0:
            inputs.update(
                [node] if owners.size and self.layout.grid.values[sheet][row, column] != BLANK else []
            )
            return ()
        return [
            (x.sheet, *x.at(row, column), *([x.height, x.width] if x.size > 1 else []))
            for x in self._refs[owner]
        ]

    def settled(self) -> list[Formula]:
        """The formulas, without the exceptions that another formula explains or has already named."""
        found = []
        for formula in (fit.formula for fit in self.fits):
            odd = formula.exceptions[self.is_free(formula.exceptions)]
            self.keep(odd)
            found.append(replace(formula, exceptions=odd))
        return found
