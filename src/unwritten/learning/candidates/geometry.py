"""Strides, blocks and diagonals in bare matrices, after ModelSeeker (Beldiceanu and Simonis, 2012)."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from unwritten.learning.candidates.bounds import Bounds
from unwritten.learning.candidates.candidate import Candidate, choice, together
from unwritten.learning.candidates.counts import per_key, subsets, tally
from unwritten.learning.candidates.schema import Axis, Board, Schema, block
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, number, plus, size


def _divisors(sizes: list[int]) -> list[int]:
    common = math.gcd(*sizes)
    return [k for k in range(2, common + 1) if common % k == 0 and k < max(sizes)]


def _outside(schema: Schema, axes: frozenset[int]) -> list[tuple[Axis, ...]]:
    return subsets([axis for axis in schema.axes if axis.index not in axes])


def strides(schema: Schema, axis: Axis) -> Iterator[Candidate]:
    """Groups of k neighbours, and of every k-th object."""
    if not axis.is_numeric or axis is schema.chosen_value:
        return
    lengths, first = _divisors(axis.objects.sizes.tolist()), int(np.nanmin(axis.objects.labels.values))
    for length in lengths:
        for term in (
            block(axis.variable, first, number(length)),
            s.Arithmetic("mod", plus(axis.variable, -first), number(length)),
        ):
            if schema.is_named(frozenset({axis.index}), [term]):
                continue
            key = schema.grouped_by(frozenset({axis.index}), [term], 0)
            for kept in _outside(schema, key.axes):
                yield from per_key(schema, kept, key, len(schema.axes) + 3 + choice(len(lengths)))


def blocks(schema: Schema, board: Board) -> Iterator[Candidate]:
    heights, widths = ([extent[i] for extent in board.extents] for i in (0, 1))
    shapes: list[tuple[s.Expression, s.Expression]] = []
    if heights == widths and all(math.isqrt(side) ** 2 == side for side in heights):
        sides = [name for name, arrays in schema.stack.sets.items() if arrays.sizes.tolist() == heights]
        shapes += [(root := call("sqrt", size(name)), root) for name in sides[:1]]
    squares = {(math.isqrt(heights[0]),) * 2} if shapes else set()
    shapes += [
        (number(h), number(w)) for h in _divisors(heights) for w in _divisors(widths) if (h, w) not in squares
    ]
    for shape in shapes:
        terms = list(map(block, board.coordinates, board.first, shape))
        if schema.is_named(board.axes, terms):
            continue
        key = schema.grouped_by(board.axes, terms, 0)
        for kept in _outside(schema, board.axes):
            yield from per_key(schema, kept, key, len(schema.axes) + 1 + choice(len(shapes)))
    for term in board.coordinates:
        if (
            isinstance(term, s.Arithmetic) and schema.sample.sizes_vary
        ):  # `strides` knows only constant lengths
            for kept in _outside(schema, board.axes):
                yield from per_key(
                    schema, kept, schema.grouped_by(board.axes, [term], 0), len(schema.axes) + 2
                )


def diagonals(schema: Schema, board: Board) -> Iterator[Candidate]:
    row, column = board.coordinates
    keys = [schema.grouped_by(board.axes, [s.Arithmetic(sign, row, column)], 0) for sign in ("-", "+")]
    for kept in _outside(schema, board.axes):
        yield from _with_twins(*(list(per_key(schema, kept, key, len(schema.axes) + 2)) for key in keys))
    if any(height != width for height, width in board.extents):
        return
    sides = [
        name
        for name, arrays in schema.stack.sets.items()
        if arrays.sizes.tolist() == [h for h, _ in board.extents]
    ]
    side = size(sides[0]) if sides else number(board.extents[0][0])
    main = compare(plus(row, board.first[1] - board.first[0]), "=", column)
    counter = compare(
        s.Arithmetic("+", row, column),
        "=",
        plus(side, sum(board.first) - 1) if sides else number(board.extents[0][0] + sum(board.first) - 1),
    )
    for kept in _outside(schema, board.axes):
        value = schema.chosen_value
        for weight in [None, *([value.variable] if value and value not in kept else [])]:
            measures = (
                schema.sample.measure(schema.scope(kept), tally(schema, kept, t, weight))
                for t in (main, counter)
            )
            found = [
                list(Bounds(schema, m, len(schema.axes) + 3, "diagonal", strict=True).candidates())
                for m in measures
            ]
            yield from _with_twins(*found)


def _with_twins(ones: list[Candidate], others: list[Candidate]) -> Iterator[Candidate]:
    """The candidates for two diagonals, and both together where they have the same bound."""
    yield from ones + others
    for one, other in product(ones, others):
        match one.rules[0].body, other.rules[0].body:
            case s.Compare((_, bound), signs), s.Compare((_, same), same_signs) if (bound, signs) == (
                same,
                same_signs,
            ):
                yield together(one, other)
