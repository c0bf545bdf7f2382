"""A picture's rows and columns, and the objects that they stand for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import combinations, groupby, pairwise, product
from typing import Any

import numpy as np

from unwritten.data.instance import Column, Instance, Kind, Objects, Value
from unwritten.ground.rows import Ints
from unwritten.rules.english.words import spelt
from unwritten.rules.syntax import Dimension

_SATURDAY = 5


@dataclass(frozen=True, eq=False)
class Axis:
    """Each label has a part for each title: a month and a day, or the objects of folded dimensions."""

    titles: tuple[str, ...] = ("",)
    labels: tuple[tuple[str, ...], ...] = (("",),)
    members: tuple[tuple[str, Ints], ...] = ()  # per dimension: its set, and its object at each position
    shaded: frozenset[int] = frozenset()
    shading: str = ""  # what the shaded ones are
    ruled: frozenset[int] = frozenset()  # those with a line after them, which ends a block or a fold
    history: int = 0

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True, eq=False)
class Side:
    """What a dimension, or one coordinate of its objects, would be as an axis."""

    index: int  # among the decision's dimensions
    axis: Axis
    position: Ints  # per object of the dimension
    objects: Objects


def side_of(instance: Instance, dimension: Dimension, index: int) -> Side:
    objects = instance.sets[dimension.set]
    position = np.arange(len(objects))
    axis = replace(_axis(dimension.name, objects), members=((dimension.set, position),))
    return Side(index, axis, position, objects)


def readable(label: Value) -> str:
    """A value as it stands on a calendar or a clock: `Mon 6 Jan 2025`."""
    if not isinstance(label, date):
        return spelt(label)
    day = f"{label:%a} {label.day} {label:%b} {label.year}"
    return f"{day} {spelt(label.time())}" if isinstance(label, datetime) else day


def as_header(side: Side) -> Side:
    """Dates that run across take two lines: the month, and `Mon 6` under it."""
    if side.objects.kind is not Kind.DATE:
        return side
    words = [readable(label).split() for label in side.objects.labels]
    labels = tuple((" ".join(said[2:4]), " ".join(said[:2] + said[4:])) for said in words)
    return replace(side, axis=replace(side.axis, titles=("", *side.axis.titles), labels=labels))


def folded(sides: Sequence[Side]) -> Axis:
    """One axis for all the sides, of which the last changes fastest."""
    if len(sides) < 2:
        return sides[0].axis if sides else Axis()
    axes = [side.axis for side in sides]
    labels = tuple(sum(parts, ()) for parts in product(*(axis.labels for axis in axes)))
    positions = np.indices([len(axis) for axis in axes]).reshape(len(axes), -1)
    return Axis(
        sum((axis.titles for axis in axes), ()),
        labels,
        tuple((axis.members[0][0], own) for axis, own in zip(axes, positions, strict=True)),
        ruled=frozenset(np.flatnonzero(np.diff(positions[0])).tolist()),
    )


def board(side: Side) -> dict[str, Side]:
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
            return {name: _coordinate(side.index, name, columns[name], others) for name in ordered}
    return {}


def _coordinate(index: int, name: str, column: Column, others: list[Column]) -> Side:
    labels: list[Any] = list(dict.fromkeys(column.values))
    objects = Objects(column.kind, tuple(sorted(labels) if column.kind is Kind.NUMBER else labels))
    places = np.array([objects.labels.index(value) for value in column.values])
    axis = _axis(name, objects)
    for other in others:
        blocks = [{other.values[k] for k in np.flatnonzero(places == i)} for i in range(len(objects))]
        ends = frozenset(i for i, (here, after) in enumerate(pairwise(blocks)) if not here & after)
        if 0 < len(ends) < len(objects) - 1:
            axis = replace(axis, ruled=ends)
    return Side(index, axis, places, objects)


def _axis(title: str, objects: Objects) -> Axis:
    flags = {n: c.values for n, c in objects.attributes.items() if c.kind is Kind.BOOLEAN and any(c.values)}
    if objects.kind is Kind.DATE:
        flags = {
            "weekend": tuple(isinstance(d, date) and d.weekday() >= _SATURDAY for d in objects.labels)
        } | flags
    shading, shaded = next(iter(flags.items()), ("", ()))
    return Axis(
        (title,),
        tuple((readable(label),) for label in objects.labels),
        shaded=frozenset(i for i, flag in enumerate(shaded) if flag),
        shading=shading,
        history=objects.history,
    )
