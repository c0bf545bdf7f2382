"""Where each decision of an instance goes in a picture. The choice rests on structure, never on names."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Instance, Kind, Objects, Value
from unwritten.ground.rows import Ints
from unwritten.reporting.abbreviations import abbreviated
from unwritten.reporting.axes import Axis, Side, as_header, board, folded, readable, side_of
from unwritten.rules.syntax import Sort

TONES = 8  # the colours in picture.css
MAX_CELLS = 20_000  # a browser lays out this many in about a second
_LINE = 100  # the characters that fit across a page
_CROWDED = 0.1  # codes stay readable while few of the filled cells hold more than one
_MATRIX = 400  # with more cells than this, a matrix that has one dot to a line reads better as lists
_SELECTION = 60  # and so does a choice among more objects than this
_ACROSS = {Kind.DATE: 2, Kind.TIME: 2, Kind.NUMBER: 1}  # what is most like time runs across


@dataclass(frozen=True)
class Code:
    """What a true decision writes in its cell."""

    text: str = "●"
    name: str = ""  # in full
    tone: int | None = None
    mirrored: bool = False  # the row's object has the second of two roles
    counted: bool = False  # the decision is one of those that are marked


@dataclass(frozen=True, eq=False)
class _Place:
    """A decision's cell and code are sums with a term for each of its objects, so no array is large."""

    cell: Sequence[tuple[int, Ints]]  # a dimension, and the term for each of its objects
    code: Sequence[tuple[int, Ints]] = ()


@dataclass(frozen=True, eq=False)
class Layout:
    """A grid of cells, numbered row by row. A decision has one place in it, or in a league two.

    The decisions are those of the first `decide` line, or the columns of a table.
    """

    instance: Instance
    down: Axis
    across: Axis
    places: tuple[_Place, ...]
    codes: tuple[Code, ...] = (Code(tone=0),)
    legend: str = ""
    inside: str | None = None  # the set whose objects the codes name
    squares: Mapping[str, Ints] = field(default_factory=dict)  # on a board: the object in each cell, by set
    coordinates: tuple[str, ...] = ()  # on a board: the attributes that its axes show
    is_list: bool = False  # each row has one cell, with all its objects

    @property
    def is_table(self) -> bool:
        return not self.instance.decisions[0].dimensions

    @property
    def shape(self) -> tuple[int, ...]:
        return self.instance.shape(self.instance.decisions[0]) or (self.instance.width,)

    @property
    def size(self) -> int:
        """The number of its decisions. They come first in an example's values."""
        return math.prod(self.shape)

    def locate(self, decisions: Ints) -> tuple[Ints, Ints]:
        """The cells and the codes of these decisions, each as (decisions, places)."""
        index = np.unravel_index(decisions, self.shape) if len(decisions) else [decisions] * len(self.shape)

        def total(terms: Sequence[tuple[int, Ints]]) -> Ints:
            return sum((of[index[i]] for i, of in terms), np.zeros(len(decisions), np.int64))

        return (
            np.stack([total(place.cell) for place in self.places], 1),
            np.stack([total(place.code) for place in self.places], 1),
        )

    def cells_of(self, decisions: Ints) -> Ints:
        """The cells of these decisions. Where all are about one team of a league, only that team's."""
        cells, _ = self.locate(decisions)
        rows = cells // max(len(self.across), 1)
        common = [row for row in rows[:1].flat if (rows == row).any(axis=1).all()]
        return np.unique(cells[np.isin(rows, common)] if common else cells)

    def objects_at(self, cell: int) -> list[tuple[str, Value]]:
        """The set and the label of each object that a cell stands for."""
        row, column = divmod(cell, len(self.across))
        parts = ((self.down.members, row), (self.across.members, column), (self.squares.items(), cell))
        return [(name, self.instance.sets[name].labels[of[at]]) for some, at in parts for name, of in some]


def layout_of(
    instance: Instance, values: NDArray[Any] | None = None, titles: Mapping[str, str] | None = None
) -> Layout:
    """`values`, those of a typical example, help to tell which dimension belongs inside the cells."""
    decision = instance.decisions[0]
    if not decision.dimensions:
        across = Axis(("",), tuple(((titles or {}).get(d.name, d.name),) for d in instance.decisions))
        return Layout(instance, Axis(), across, (_Place([(0, np.arange(len(across)))]),), (Code(),))
    sides = [side_of(instance, dimension, i) for i, dimension in enumerate(decision.dimensions)]
    sets = [dimension.set for dimension in decision.dimensions]
    if decision.sort is not Sort.BOOLEAN:
        return _grid(instance, sides)
    if len(sets) == 3 and len(set(sets)) == 2:
        return _league(instance, *sorted(sides, key=lambda side: sets.count(sets[side.index])))
    true = (
        np.zeros(0, np.int64)
        if values is None
        else np.flatnonzero(values[instance.spans[decision.name]] == 1)
    )
    inside = None if instance.decided and len(sides) < 3 else _inside(sides, true)
    listed = None if inside else _listed(instance, sides, true)
    valued = ", ".join(value.name for value in instance.decided)
    if not (coded := inside or listed):
        return replace(_grid(instance, sides), legend=valued and f"In the cells: {valued}.")
    others = [side for side in sides if side is not coded]
    grid = _placed(instance, others, []) if listed else _grid(instance, others)
    return replace(
        grid,
        places=(_Place(grid.places[0].cell, [(coded.index, coded.position)]),),
        codes=_codes(coded.objects, 0 if listed else len(grid.across)),
        legend=f"In the cells: {coded.axis.titles[0]}{valued and f' ({valued})'}.",
        inside=sets[coded.index],
        is_list=bool(listed),
    )


def _is_crowded(side: Side, sides: list[Side], true: Ints) -> bool:
    """Whether many cells would hold more than one of this side's objects."""
    if not len(true):
        return False
    lengths = [len(other.objects) for other in sides]
    step = math.prod(lengths[side.index + 1 :])
    _, counts = np.unique(true - true // step % lengths[side.index] * step, return_counts=True)
    return bool((counts > 1).sum() > _CROWDED * len(counts))


def _inside(sides: list[Side], true: Ints) -> Side | None:
    """The dimension whose objects are written in the cells: the smallest that seldom has two in one."""

    def rank(side: Side) -> tuple[bool, int, int, int]:
        cells = math.prod(len(other.objects) for other in sides if other is not side)
        return _is_crowded(side, sides, true), max(cells, MAX_CELLS), len(side.objects), -side.index

    if len(sides) > 2:
        return min(sides, key=rank)
    options = [s for s in sides if len(sides) == 2 and board(sides[1 - s.index]) and not rank(s)[0]]
    return min(options, key=rank, default=None)


def _listed(instance: Instance, sides: list[Side], true: Ints) -> Side | None:
    """The dimension whose objects are best listed by what they are given to, such as guests by table."""
    valued = [d.dimensions for d in instance.decided]
    if len(sides) == 1:
        return sides[0] if len(sides[0].objects) > _SELECTION and not valued and not board(sides[0]) else None
    for side in sorted(sides, key=lambda side: -len(side.objects)):
        other = sides[1 - side.index]
        if (instance.decisions[0].dimensions[side.index],) in valued:
            return side
        is_large = len(side.objects) * len(other.objects) > _MATRIX and len(true) > len(other.objects)
        if is_large and _ACROSS.get(side.objects.kind, 0) < 2 and not _is_crowded(other, sides, true):
            return side
    return None


def _grid(instance: Instance, sides: list[Side]) -> Layout:
    if len(sides) == 1 and not instance.decided and (coordinates := board(sides[0])):
        down, across = coordinates.values()
        squares = {
            sides[0].axis.members[0][0]: np.argsort(down.position * len(across.axis) + across.position)
        }
        return replace(_placed(instance, [down], [across]), squares=squares, coordinates=tuple(coordinates))
    sides = sorted(sides, key=lambda side: _ACROSS.get(side.objects.kind, 0))
    return _placed(instance, sides[: len(sides) // 2], sides[len(sides) // 2 :])


def _placed(instance: Instance, down: list[Side], across: list[Side]) -> Layout:
    sides = [*down, *across]
    lengths = [len(side.axis) for side in sides]
    cell = [(side.index, side.position * math.prod(lengths[k + 1 :])) for k, side in enumerate(sides)]
    return Layout(instance, folded(down), folded([as_header(side) for side in across]), (_Place(cell),))


def _league(instance: Instance, rounds: Side, first: Side, second: Side) -> Layout:
    """Each meeting stands in the rows of both sides."""
    codes = _codes(first.objects, len(rounds.axis))
    home, away = (_placed(instance, [side], [rounds]) for side in (first, second))
    return Layout(
        instance,
        replace(first.axis, titles=("",)),
        home.across,
        (
            _Place(home.places[0].cell, [(second.index, second.position)]),
            _Place(away.places[0].cell, [(first.index, first.position + len(codes))]),
        ),
        (*(replace(c, tone=0) for c in codes), *(replace(c, tone=None, mirrored=True) for c in codes)),
        f"Upright: the row is {first.axis.titles[0]}, and the cell {second.axis.titles[0]}. "
        "Italic: the other way round.",
    )


def _codes(objects: Objects, columns: int) -> tuple[Code, ...]:
    names = [readable(label) for label in objects.labels]
    is_text = objects.kind is Kind.TEXT
    is_wide = is_text and max(map(len, names), default=0) * columns > _LINE
    return tuple(
        Code(text, name, i % TONES if columns and (is_text or len(names) < columns) else None)
        for i, (text, name) in enumerate(zip(abbreviated(names) if is_wide else names, names, strict=True))
    )
