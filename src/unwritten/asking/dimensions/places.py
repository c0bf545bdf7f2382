"""Groups that come from where objects lie: diagonals, blocks, and the lines of a numbered board."""

import copy
import math
from collections.abc import Iterator
from itertools import combinations, product

from unwritten.learning.candidates.counts import subsets
from unwritten.learning.candidates.schema import Axis, Board, Schema, block
from unwritten.rules import syntax as s
from unwritten.rules.build import call, compare, number, plus

# The axes kept, further binders, the test that picks a group's decisions, and how likely a rule about it is.
Group = tuple[tuple[Axis, ...], tuple[s.Each, ...], s.Expression, float]


def geometric_groups(schema: Schema) -> Iterator[Group]:
    for board in _boards(schema):
        outside = [axis for axis in schema.axes if axis.index not in board.axes]
        # With three dimensions or more, the last is seldom a coordinate.
        likely = 0.05 if len(schema.axes) > 2 and len(schema.axes) - 1 in board.axes else 1
        for kept, (binders, test, share) in product(subsets(outside), _groups(schema, board)):
            yield kept, binders, test, likely * share


def _boards(schema: Schema) -> list[Board]:
    """Without examples it is not known whether the last axis holds values, so both readings are tried."""
    boards = []
    for value in dict.fromkeys([None, schema.axes[-1] if schema.axes[-1].is_numeric else None]):
        reading = copy.copy(schema)
        vars(reading).pop("boards", None)
        reading.chosen_value = value
        boards += reading.boards
    placed = {index for board in boards for index in board.axes}
    for one, other in combinations([a for a in schema.axes if a.index not in placed and not a.shared], 2):
        if one.size == other.size > 2:
            coordinates = call("position", one.variable), call("position", other.variable)
            boards.append(Board(frozenset({one.index, other.index}), coordinates, (1, 1), ((one.size,) * 2,)))
    return list(dict.fromkeys(boards))


def _groups(schema: Schema, board: Board) -> Iterator[tuple[tuple[s.Each, ...], s.Expression, float]]:
    row, column = board.coordinates
    height, width = board.extents[0]
    terms: list[tuple[list[s.Expression], float]] = [
        ([s.Arithmetic(sign, row, column)], 0.3) for sign in ("-", "+")
    ]
    terms += [([term], 0.7) for term in board.coordinates if isinstance(term, s.Arithmetic)]
    for shape in product(range(2, height), range(2, width)):
        if height % shape[0] == 0 and width % shape[1] == 0:
            sides = list(map(block, board.coordinates, board.first, map(number, shape)))
            terms.append((sides, 0.3 if math.prod(shape) == height else 0.03))
    for some, share in terms:
        key = schema.grouped_by(board.axes, some, 0)
        yield key.binders, key.test, share
    if height == width:
        yield (), compare(plus(row, board.first[1] - board.first[0]), "=", column), 0.1
        yield (), compare(s.Arithmetic("+", row, column), "=", number(height + sum(board.first) - 1)), 0.1
