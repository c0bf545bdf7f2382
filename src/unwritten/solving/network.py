"""What rows say of routes, in the terms of a routing problem: costs, loads, windows and pairs.

This reads the rows and not the rules, so it does not matter how a rule is spelt. A *node* is a stop's number
plus 1, and node 0 is where routes begin and end. A *leg* is a route, the node before and the node after.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unwritten.ground.rows import Floats, Forms, Ints, Mask, Operation, Rows, excess
from unwritten.solving.neighbours import FIRST, LAST, NEXT
from unwritten.solving.routes import Routes

ANY, NONE = -1, -2  # in a leg: whichever; and the mark of a column that is no part of a route
_MOST_SUMS = 8  # limits on each route, from one rule


class Sums(NamedTuple):
    """For each route: a figure for each leg, and the least and the most that they may add up to."""

    figures: list[Floats]
    low: Floats
    high: Floats


class Gaps(NamedTuple):
    """Where `leg` is travelled, the value at `later` is at least `least` above that at `earlier`.

    A leg of ANY, ANY, ANY is no condition, and node 0 has the value 0.
    """

    line: Ints  # among `Routes.carried`
    earlier: Ints
    later: Ints
    least: Floats
    leg: Ints  # (gaps, 3)

    def where(self, kept: Mask) -> "Gaps":
        return Gaps(*(part[kept] for part in self))  # type: ignore[arg-type]


class Network:
    """`low` and `high` bound each place of the routes' layout."""

    def __init__(
        self,
        routes: Routes,
        required: Sequence[Rows],
        costs: Sequence[tuple[float, Rows]],
        low: Floats,
        high: Floats,
    ) -> None:
        self.routes, self._required, self.low, self.high = routes, required, low.copy(), high.copy()
        self.count, self.nodes, width = routes.count, routes.size + 1, routes.layout.width
        self._leg = np.full((width, 3), NONE)
        tails, heads, places = routes.arcs
        anywhere, nowhere = np.full(len(routes.stop), ANY), np.zeros(len(routes.stop), int)
        self._leg[routes.layout.spans[NEXT]] = ANY, 0, 0
        self._leg[places] = np.column_stack([np.full(len(tails), ANY), tails + 1, heads + 1])
        self._leg[routes.ends(FIRST)] = np.column_stack([routes.route, nowhere, routes.stop + 1])
        self._leg[routes.ends(LAST)] = np.column_stack([routes.route, routes.stop + 1, nowhere])
        if routes.member is not None:
            self._leg[routes.member] = np.column_stack([routes.route, anywhere, routes.stop + 1])
        # For each value that a stop carries: its line, its node, and what it is above that line's value.
        self._line, self._node, self._shift = np.full(width, -1), np.zeros(width, int), np.zeros(width)
        for number, name in enumerate(routes.carried):
            self._line[routes.places(name)], self._node[routes.places(name)] = number, range(1, self.nodes)
        self._join_lines()
        # A round trip may begin anywhere, so it is begun at the stop that has the earliest place to keep.
        self._anchor, self.opening = int(high[routes.positions].argmin()) + 1, 0
        self.weights = np.zeros((len(routes.carried), self.nodes))  # the cost of each carried value
        self.costs = self._costs(costs)

    def _costs(self, costs: Sequence[tuple[float, Rows]]) -> list[Floats]:
        parts = [(np.zeros((0, 3), int), np.zeros(0))]
        for weight, rows in costs:
            total = csr_array(np.full((1, len(rows.low)), float(weight))) @ rows.forms.matrix
            parts.append(self._terms(rows, self._legs(rows), total.indices, total.data))
            own = np.flatnonzero(total.indices < rows.width)
            own = own[self._line[total.indices[own]] >= 0]
            np.add.at(
                self.weights,
                (self._line[total.indices[own]], self._node[total.indices[own]]),
                total.data[own],
            )
        legs, factors = map(np.concatenate, zip(*parts, strict=True))
        return self.figures(legs, factors)

    def figures(self, legs: Ints, factors: Floats, merge: np.ufunc = np.add) -> list[Floats]:
        """(nodes, nodes) for each route. Routes with equal figures share one array."""

        def spread(own: Mask) -> Floats:
            found = np.zeros((self.nodes + 1, self.nodes + 1))  # ANY falls on the last row or column
            merge.at(found, (legs[own, 1], legs[own, 2]), factors[own])
            matrix: Floats = merge(merge(found[:-1, :-1], found[-1:, :-1]), found[:-1, -1:])
            np.fill_diagonal(matrix, 0)
            return matrix

        common, made, matrices = spread(legs[:, 0] == ANY), dict[bytes, Floats](), []
        for route in range(self.count):
            own = legs[:, 0] == route
            order = np.lexsort(legs[own, 1:].T)
            if (key := legs[own][order, 1:].tobytes() + factors[own][order].tobytes()) not in made:
                made[key] = merge(common, spread(own))
            matrices.append(made[key])
        return matrices

    def _legs(self, rows: Rows) -> Ints:
        """The leg of each column, the gates' included."""
        legs = self._leg
        for gates in rows.gates:
            own, first = np.full((len(gates), 3), NONE), gates.inputs[0]
            if gates.operation is Operation.PRODUCT:
                (one, factor), (other, second) = (_short(forms, 1) for forms in gates.inputs)
                is_plain = (factor * second == 1)[:, 0] & (first.offset == 0) & (gates.inputs[1].offset == 0)
                own[is_plain] = self._both(legs[one[is_plain, 0]], legs[other[is_plain, 0]])
            elif gates.operation is Operation.WITHIN:
                (columns, factors), least = _short(first, 2), gates.low - first.offset
                is_and = (factors == 1).all(1) & (least == 2)
                own[is_and] = self._both(legs[columns[is_and, 0]], legs[columns[is_and, 1]])
                for at in np.flatnonzero((least == 1) & (np.diff(first.matrix.indptr) > 1)).tolist():
                    if (
                        len(some := legs[_row(first.matrix, at)[0]]) > 2
                        and (some[:, :2] == (some[0, 0], ANY)).all()
                    ):
                        own[at] = some[0, 0], 0, ANY  # "it has any stop" is paid as a route sets out
                    elif len(some) == self.count and (some[:, 1:] == (ANY, some[0, 2])).all():
                        own[at] = ANY, ANY, some[0, 2]  # an optional stop is made
            legs = np.concatenate([legs, own])
        return legs

    def _both(self, one: Ints, other: Ints) -> Ints:
        """The leg that says what two legs say together, where there is one."""
        swapped = (one[:, 1] < other[:, 1])[:, None]
        one, other = np.where(swapped, other, one), np.where(swapped, one, other)
        legs = np.column_stack([np.maximum(one[:, 0], other[:, 0]), one[:, 1:]])
        is_member = (other[:, 1] == ANY) & (one[:, 1:] == other[:, 2:]).any(1)
        is_round = (one[:, 2] == 0) & (other[:, 1] == 0) & (self.count == 1)
        if is_round.any():
            self.opening = self._anchor
        return np.where((is_member | is_round & (other[:, 2] == self._anchor))[:, None], legs, NONE)

    def _terms(self, rows: Rows, legs: Ints, columns: Ints, factors: Floats) -> tuple[Ints, Floats]:
        """The leg and the factor of each term. The product of a stop's route with a sum is opened up."""
        found, start = [(legs[columns], factors)], rows.width
        for gates in rows.gates:
            own = (columns >= start) & (columns < start + len(gates)) & (legs[columns, 0] == NONE)
            for at in np.flatnonzero(own) if gates.operation is Operation.PRODUCT else ():
                sides = sorted(
                    (_row(x.matrix, columns[at] - start) for x in gates.inputs), key=lambda x: len(x[0])
                )
                (member, factor), (others, more) = sides
                if len(member) == 1:
                    opened = self._both(legs[others], np.repeat(legs[member], len(others), axis=0))
                    found.append((opened, factors[at] * factor * more))
            start += len(gates)
        some, figures = map(np.concatenate, zip(*found, strict=True))
        return some[some[:, 0] != NONE], figures[some[:, 0] != NONE]

    def sums(self) -> Iterator[Sums]:
        """Limits on a sum along one route, such as its load or its length."""
        for rows in self._required:
            matrix, found = rows.forms.matrix, list[dict[int, tuple[Ints, Floats, float, float]]]()
            long = np.flatnonzero(np.diff(matrix.indptr) > 3)[: _MOST_SUMS * self.count]
            legs = self._legs(rows) if len(long) else self._leg
            for row in long.tolist():
                some, factors = self._terms(rows, legs, *_row(matrix, row))
                sign, routes = np.sign(factors.sum()), np.unique(some[:, 0] * (self.count > 1)).tolist()
                if len(routes) == 1 and routes[0] >= 0 and sign and (sign * factors >= 0).all():
                    low, high = sorted(
                        sign * (end[row] - rows.forms.offset[row]) for end in (rows.low, rows.high)
                    )
                    found += [{}] * all(routes[0] in limits for limits in found)
                    next(x for x in found if routes[0] not in x)[routes[0]] = some, sign * factors, low, high
            for limits in found:
                parts, figures, lows, highs = zip(*limits.values(), strict=True)
                ends = np.zeros((2, self.count))
                ends[:, list(limits)] = lows, highs
                yield Sums(self.figures(np.concatenate(parts), np.concatenate(figures)), *ends)

    def needed(self) -> dict[tuple[int, ...], int]:
        """Sets of nodes, each with how many of them the routes must take. Most are of a single node."""
        if self.routes.member is None:
            return {(node,): 1 for node in (self.routes.stop + 1).tolist()}
        found, sizes = {}, np.bincount(self.routes.stop + 1)
        for rows in (rows for rows in self._required if not rows.gates):
            matrix, low, high = rows.forms.matrix, rows.low - rows.forms.offset, rows.high - rows.forms.offset
            for row in np.flatnonzero((low > 0) & (np.diff(matrix.indptr) > 0)).tolist():
                columns, factors = _row(matrix, row)
                if (self._leg[columns, 1] == ANY).all():
                    nodes = np.unique(self._leg[columns, 2])
                    is_choice = (
                        low[row] == high[row] and (factors == 1).all() and sizes[nodes].sum() == len(columns)
                    )
                    if len(nodes) == 1 or is_choice:
                        found[tuple(nodes.tolist())] = round(low[row]) if is_choice else 1
        return found

    def pairs(self) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
        """The nodes that some route takes both or neither of, and those that it cannot take both of."""
        together, apart = set[tuple[int, int]](), set[tuple[int, int]]()
        for rows in (rows for rows in self._required if self.routes.member is not None):
            columns, factors = _short(rows.forms, 2)
            gate_columns, gate_factors, ends = _comparisons(rows)
            # A row of one gate is read as that gate's own comparison.
            at = np.where(factors[:, 1] == 0, columns[:, 0], 0)
            is_gate = (
                (gate_factors[at] != 0).all(1) & (factors[:, 0] == 1) & (rows.low - rows.forms.offset == 1)
            )
            columns[is_gate], factors[is_gate] = gate_columns[at[is_gate]], gate_factors[at[is_gate]]
            low, high = np.where(is_gate, ends[at].T, np.array([rows.low, rows.high]) - rows.forms.offset)
            legs = self._leg[np.where(columns < rows.width, columns, 0)]
            is_pair = (columns < rows.width).all(1) & (factors != 0).all(1) & (legs[:, :, 1] == ANY).all(1)
            is_pair &= legs[:, 0, 0] == legs[:, 1, 0]
            one, other, both = (excess(x, low, high) > 0 for x in (*factors.T, factors.sum(1)))
            for found, kept in ((together, (one | other) & ~both), (apart, both & ~one & ~other)):
                found.update(map(tuple, np.unique(np.sort(legs[is_pair & kept][:, :, 2]), axis=0).tolist()))
        return together, apart

    def _join_lines(self) -> None:
        """A value that follows from another of its stop, as an end does from a start, is read as that one."""
        for rows in (rows for rows in self._required if not rows.gates):
            columns, factors = _short(rows.forms, 2)
            line, node = self._line[columns], self._node[columns]
            tied = (
                (line >= 0).all(1) & (node[:, 0] == node[:, 1]) & (factors.sum(1) == 0) & (factors[:, 0] != 0)
            )
            tied &= ~np.isin(line, [self.routes.carried.index(name) for name in self.routes.rises]).any(1)
            for row in np.flatnonzero(tied & (line[:, 0] != line[:, 1])).tolist():
                ends = (np.array([rows.low[row], rows.high[row]]) - rows.forms.offset[row]) / factors[row, 1]
                (base, place), shift = columns[row], ends[np.abs(ends).argmin()]
                self.low[base] = max(self.low[base], self.low[place] - shift)
                self.high[base] = min(self.high[base], self.high[place] - shift)
                self._line[place], self._shift[place] = self._line[base], self._shift[base] + shift

    def gaps(self) -> Gaps:
        """Each row that bounds a carried value, or the difference of two, perhaps if a leg is travelled."""
        found = [Gaps(*(np.zeros(0, int),) * 3, np.zeros(0), np.zeros((0, 3), int))]
        for rows in self._required:
            ends = np.column_stack([rows.low, rows.high]) - rows.forms.offset[:, None]
            found += self._gaps(*_short(rows.forms, 2), ends, np.full((len(ends), 3), ANY))
            columns, factors = _short(rows.forms, 4)
            is_clause = (
                np.isinf(rows.high) & (ends[:, 0] == 1 - (factors < 0).sum(1)) & ((factors > 0).sum(1) == 1)
            )
            columns, factors = columns[is_clause], factors[is_clause]
            guards = np.where((factors < 0)[..., None], self._legs(rows)[columns], ANY)  # (rows, 4, 3)
            leg = guards[np.arange(len(guards)), guards[:, :, 1].argmax(1)]
            leg[:, 0] = guards[:, :, 0].max(1)
            is_known, gate = (guards > NONE).all((1, 2)), columns[factors > 0]
            columns, factors, ends = (part[gate[is_known]] for part in _comparisons(rows))
            found += self._gaps(columns, factors, ends, leg[is_known])
        return Gaps(*map(np.concatenate, zip(*found, strict=True)))

    def _gaps(self, columns: Ints, factors: Floats, ends: Floats, legs: Ints) -> Iterator[Gaps]:
        is_single, is_own = factors[:, 1] == 0, (columns < len(self._line)).all(1) & (factors[:, 0] != 0)
        columns = np.where(is_own[:, None], columns, 0)
        line, node = self._line[columns], self._node[columns] * (factors != 0)
        is_difference = (factors.sum(1) == 0) & (line[:, 0] == line[:, 1]) & (node[:, 0] != node[:, 1])
        kept = is_own & (line[:, 0] >= 0) & (is_single | is_difference)
        ends = (ends - (factors * self._shift[columns]).sum(1)[:, None])[kept]
        low, high = np.sort(ends / factors[kept, :1]).T
        one, other = node[kept].T
        yield Gaps(line[kept, 0], other, one, low, legs[kept]).where(np.isfinite(low))
        yield Gaps(line[kept, 0], one, other, -high, legs[kept]).where(np.isfinite(high))


def _comparisons(rows: Rows) -> tuple[Any, Any, Any]:
    """For each column: the columns, factors and bounds of what it compares, if that has at most two terms."""
    parts = [(np.zeros((rows.width, 2), int), np.zeros((rows.width, 2)), np.zeros((rows.width, 2)))]
    for gates in rows.gates:
        columns, factors = _short(forms := gates.inputs[0], 2)
        if gates.operation is Operation.WITHIN:
            parts.append((columns, factors, np.column_stack([gates.low, gates.high]) - forms.offset[:, None]))
        else:
            parts.append((columns, 0 * factors, 0 * factors))
    columns, factors, ends = map(np.concatenate, zip(*parts, strict=True))
    return columns, factors, ends


def _short(forms: Forms, most: int) -> tuple[Ints, Floats]:
    """(forms, most): the columns and factors of each form, padded with zeros. A longer form has none."""
    matrix, sizes = forms.matrix, np.diff(forms.matrix.indptr)
    is_term = (np.arange(most) < sizes[:, None]) & (sizes <= most)[:, None]
    at = (matrix.indptr[:-1, None] + np.arange(most))[is_term]
    columns, factors = np.zeros(is_term.shape, np.int64), np.zeros(is_term.shape)
    columns[is_term], factors[is_term] = matrix.indices[at], matrix.data[at]
    return columns, factors


def _row(matrix: csr_array, row: int) -> tuple[Ints, Floats]:
    """Its columns and factors. Slicing the matrix itself is a hundred times slower."""
    own = slice(matrix.indptr[row], matrix.indptr[row + 1])
    return matrix.indices[own], matrix.data[own]
