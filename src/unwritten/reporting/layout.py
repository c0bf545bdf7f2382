"""Where each decision of an instance goes in a picture. The choice rests on structure, never on names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby, pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Column, Instance, Kind, Objects
from unwritten.ground.rows import Ints
from unwritten.reporting.abbreviations import abbreviated
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Decision, Sort

TONES = 8  # the colours in picture.css
PAGE_COLUMNS = 38  # five weeks, or a season of 20 teams
_LINE = 100  # the characters that fit across a page
# Codes stay readable while few of the filled cells hold more than one.
_CROWDED = 0.1
# What is most like time runs across.
_ACROSS = {Kind.DATE: 2, Kind.TIME: 2, Kind.NUMBER: 1}


@dataclass(frozen=True)
class Axis:
    """A picture's rows or its columns. Each label has a part for each title, where dimensions are folded."""

    titles: tuple[str, ...] = ("",)
    labels: tuple[tuple[str, ...], ...] = (("",),)
    shaded: frozenset[int] = frozenset()
    shading: str = ""  # the true/false attribute that the shaded ones have
    ruled: frozenset[int] = frozenset()  # those with a line after them, which ends a block or a fold

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class Code:
    """What a true decision writes in its cell. With `value_of`, it writes its value instead."""

    text: str = "●"
    name: str = ""  # in full
    tone: int | None = None
    mirrored: bool = False  # the row's object has the second of two roles
    value_of: Decision | None = None


@dataclass(frozen=True, eq=False)
class Layout:
    """A grid of cells, numbered row by row. A decision has one *place* in it, or in a league two."""

    name: str
    down: Axis
    across: Axis
    codes: tuple[Code, ...]
    decision: Ints  # (decisions, places): the position in an example's values
    cell: Ints  # (decisions, places)
    code: Ints  # (decisions, places)
    legend: str = ""

    def cells_of(self, decisions: Ints) -> Ints:
        """The cells of these decisions. Where all are about one team of a league, only that team's."""
        cells = self.cell[np.isin(self.decision[:, 0], decisions)]
        rows = cells // max(len(self.across), 1)
        common = [row for row in rows[:1].flat if (rows == row).any(axis=1).all()]
        return np.unique(cells[np.isin(rows, common)] if common else cells)


def layouts(
    instance: Instance, values: NDArray[Any] | None = None, titles: Mapping[str, str] | None = None
) -> list[Layout]:
    """One for each `decide` line with dimensions, and one for all the others.

    `values`, those of a typical example, help to tell which dimension belongs inside the cells.
    """
    values = np.zeros(instance.width, bool) if values is None else values
    found = [_layout(instance, d, values[instance.spans[d.name]]) for d in instance.decisions if d.dimensions]
    if single := [decision for decision in instance.decisions if not decision.dimensions]:
        across = Axis(("",), tuple(((titles or {}).get(d.name, d.name),) for d in single))
        starts = np.array([[instance.spans[d.name].start] for d in single])
        order = np.arange(len(single))[:, None]
        found.append(
            Layout("", Axis(), across, tuple(Code(value_of=d) for d in single), starts, order, order)
        )
    return found


@dataclass(frozen=True, eq=False)
class _Side:
    """An axis, and each decision's position on it."""

    axis: Axis
    position: Ints
    objects: Objects


def _layout(instance: Instance, decision: Decision, values: NDArray[Any]) -> Layout:
    shape = instance.shape(decision)
    sides = [
        _Side(_axis(dimension.name, instance.sets[dimension.set]), position, instance.sets[dimension.set])
        for dimension, position in zip(
            decision.dimensions, np.indices(shape).reshape(len(shape), -1), strict=True
        )
    ]
    places = instance.spans[decision.name].start + np.arange(len(values))[:, None]
    if decision.sort is not Sort.BOOLEAN:
        return _grid(decision.name, sides, places, Code(value_of=decision))
    sets = [dimension.set for dimension in decision.dimensions]
    if len(sets) == 3 and len(set(sets)) == 2:
        rounds, first, second = sorted(sides, key=lambda side: sets.count(sets[sides.index(side)]))
        return _league(decision.name, rounds, first, second, places)
    inside = _inside(sides, (values == 1).reshape(shape))
    if inside is None:
        return _grid(decision.name, sides, places, Code(tone=0))
    grid = _grid(decision.name, [side for side in sides if side is not inside], places, Code())
    return replace(
        grid,
        codes=_codes(inside.objects, len(grid.across)),
        code=inside.position[:, None],
        legend=f"In the cells: {inside.axis.titles[0]}.",
    )


def _inside(sides: list[_Side], true: NDArray[np.bool_]) -> _Side | None:
    """The dimension whose objects are written in the cells: the smallest that seldom has two in one."""

    def crowded(index: int) -> bool:
        counts = true.sum(axis=index)
        return bool((counts > 1).sum() > _CROWDED * (counts > 0).sum())

    options = list(range(len(sides)))
    if len(sides) == 2:
        options = [i for i in options if _board(sides[1 - i]) and not crowded(i)]
    if len(sides) == 1 or not options:
        return None
    return sides[min(options, key=lambda i: (crowded(i), len(sides[i].axis), -i))]


def _grid(name: str, sides: list[_Side], places: Ints, code: Code) -> Layout:
    if len(sides) == 1:
        sides = _board(sides[0]) or sides
    else:
        sides = sorted(sides, key=lambda side: _ACROSS.get(side.objects.kind, 0))
    half = len(sides) // 2 or int(
        len(sides[0].axis) > PAGE_COLUMNS
    )  # a lone dimension runs across if it fits
    (down, row), (across, column) = _folded(sides[:half]), _folded(sides[half:])
    cell = (row * len(across) + column)[:, None]
    return Layout(name, down, across, (code,), places, cell, np.zeros_like(cell))


def _league(name: str, rounds: _Side, first: _Side, second: _Side, places: Ints) -> Layout:
    """Each meeting stands in the rows of both sides."""
    codes = _codes(first.objects, len(rounds.axis))
    one, other = first.axis.titles[0], second.axis.titles[0]
    return Layout(
        name,
        replace(first.axis, titles=("",), labels=tuple((code.name,) for code in codes)),
        rounds.axis,
        (*(replace(c, tone=0) for c in codes), *(replace(c, tone=None, mirrored=True) for c in codes)),
        np.hstack([places, places]),
        np.stack([first.position, second.position], 1) * len(rounds.axis) + rounds.position[:, None],
        np.stack([second.position, first.position + len(codes)], 1),
        f"Upright: the row is {one}, and the cell {other}. Italic: the other way round.",
    )


def _board(side: _Side) -> list[_Side]:
    """Two attributes that put the objects on a full grid, one to a square; or nothing."""
    columns = {
        name: column
        for name, column in side.objects.attributes.items()
        if None not in column.values and column.kind is not Kind.BOOLEAN and len(set(column.values)) > 1
    }
    for pair in combinations(columns, 2):
        rows, cols = (columns[name].values for name in pair)
        if len(set(zip(rows, cols, strict=True))) == len(set(rows)) * len(set(cols)) == len(side.objects):
            others = [column for name, column in columns.items() if name not in pair]
            # Squares are listed row by row, so the attribute that changes less often runs down.
            ordered = sorted(pair, key=lambda name: len(list(groupby(columns[name].values))))
            return [_coordinate(name, columns[name], others, side.position) for name in ordered]
    return []


def _coordinate(name: str, column: Column, others: list[Column], position: Ints) -> _Side:
    labels: list[Any] = list(dict.fromkeys(column.values))
    objects = Objects(column.kind, tuple(sorted(labels) if column.kind is Kind.NUMBER else labels))
    places = np.array([objects.labels.index(value) for value in column.values])
    axis = _axis(name, objects)
    for other in others:
        blocks = [{other.values[k] for k in np.flatnonzero(places == i)} for i in range(len(objects))]
        ends = frozenset(i for i, (here, after) in enumerate(pairwise(blocks)) if not here & after)
        if 0 < len(ends) < len(objects) - 1:
            axis = replace(axis, ruled=ends)
    return _Side(axis, places[position], objects)


def _axis(title: str, objects: Objects) -> Axis:
    axis = Axis((title,), tuple((spelt(label),) for label in objects.labels))
    for name, column in objects.attributes.items():
        if column.kind is Kind.BOOLEAN and any(column.values):
            return replace(axis, shaded=frozenset(i for i, v in enumerate(column.values) if v), shading=name)
    return axis


def _folded(sides: Sequence[_Side]) -> tuple[Axis, Ints]:
    if len(sides) < 2:
        return (sides[0].axis, sides[0].position) if sides else (Axis(), np.zeros(1, np.int64))
    axes = [side.axis for side in sides]
    labels = tuple(sum(parts, ()) for parts in product(*(axis.labels for axis in axes)))
    position = np.ravel_multi_index([side.position for side in sides], [len(axis) for axis in axes])
    ends = frozenset(i for i, (here, after) in enumerate(pairwise(labels)) if here[0] != after[0])
    return Axis(tuple(axis.titles[0] for axis in axes), labels, ruled=ends), np.asarray(position)


def _codes(objects: Objects, columns: int) -> tuple[Code, ...]:
    names = [spelt(label) for label in objects.labels]
    is_text = objects.kind is Kind.TEXT
    is_wide = is_text and max(map(len, names), default=0) * columns > _LINE
    return tuple(
        Code(text, name, i % TONES if is_text or len(names) < columns else None)
        for i, (text, name) in enumerate(zip(abbreviated(names) if is_wide else names, names, strict=True))
    )
