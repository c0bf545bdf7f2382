"""Arithmetic of any shape on up to five operands, one of which may be a constant that is yet unknown.

Terms are built from the operands upwards, and what they must equal from the target downwards. The two meet
in the middle, on a few of the target's cells.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats, Ints
from unwritten.learning.formulas.operands import Operands
from unwritten.learning.formulas.target import Part, cheapest, joined
from unwritten.sheets.functions import NUMERIC
from unwritten.sheets.grid import numbers
from unwritten.sheets.terms import Call, Const, Ref, Term, call, name_of, refs

# Each with its price in bits, and whether its sides are swapped.
_OPERATORS = [
    ("+", 2, False),
    ("-", 2, False),
    ("-", 2, True),
    ("*", 2, False),
    ("/", 3, False),
    ("/", 3, True),
]
_EXTREMES = [("MIN", 6, False), ("MAX", 6, False)]
_FUNCTIONS: dict[str, Any] = NUMERIC | {"MIN": np.minimum, "MAX": np.maximum}
_MIX = np.array([1, 0.7548776662, 0.569840291, 0.4301597090, 0.324717957])  # no simple sum of them is 0
_ONES = (Const(1), Const(-1))
# (operands, trials): unrelated values, and in each trial after the first another operand is changed.
_TRIALS = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19])[:, None] + np.eye(8, 9, 1) / 3
_KEPT = 24  # terms that go on to be tried in all the cells
_TRIPLES_WAIT = 4  # bits: there are so many terms of three operands that they would crowd out the pairs
_TIES = 6  # of the terms that equal one needed value


@cache
def _cheap_pairs(left: int, right: int, effort: int) -> tuple[Ints, Ints]:
    """Of two lists that are sorted by price: the places whose product is small, as prices are logarithms."""
    counts = np.minimum(right, effort // np.arange(1, min(left, effort) + 1))
    first = np.repeat(np.arange(len(counts)), counts)
    return first, np.arange(len(first)) - np.repeat(np.cumsum(counts) - counts, counts)


class Bank:
    """The terms of up to three operands, as their values in a few cells, cheapest first."""

    def __init__(self, operands: Sequence[Part], values: Floats, budget: float, effort: int) -> None:
        self.operands, self.budget = operands, budget
        self.values, self.prices = values, np.array([part.price for part in operands])
        self.recipes = np.zeros((len(operands), 3), int)
        singles = np.flatnonzero(np.isfinite(values).all(1) & values.any(1) & (self.prices <= budget))
        first, second = _cheap_pairs(len(singles), len(singles), effort)
        pairs = self._grow(
            singles[first[first <= second]], singles[second[first <= second]], _OPERATORS + _EXTREMES
        )
        first, second = _cheap_pairs(len(pairs), len(singles), 2 * effort)
        triples = self._grow(pairs[first], singles[second], _OPERATORS)
        order = np.concatenate([singles, pairs, triples])
        delay = _TRIPLES_WAIT * (np.arange(len(order)) >= len(singles) + len(pairs))
        self.order = order[np.argsort(self.prices[order] + delay, kind="stable")]
        self.singles = singles

    def _sorted(self, some: Ints) -> Ints:
        return some[np.argsort(self.prices[some], kind="stable")]

    def _grow(self, left: Ints, right: Ints, operators: list[tuple[str, int, bool]]) -> Ints:
        start, made = len(self.prices), [(self.values, self.prices, self.recipes)]
        a, b, both = self.values[left], self.values[right], self.prices[left] + self.prices[right]
        for k, (name, price, is_swapped) in enumerate(operators):
            values = _FUNCTIONS[name](*((b, a) if is_swapped else (a, b)))
            kept = (
                (both + price <= self.budget) & np.isfinite(values).all(1) & ((left != right) | (name == "*"))
            )
            kept &= (a < b).any(1) & (a > b).any(1) if name in ("MIN", "MAX") else True
            made.append(
                (values[kept], both[kept] + price, np.column_stack([left * 0 + k, left, right])[kept])
            )
        self.values, self.prices, self.recipes = (np.concatenate(each) for each in zip(*made, strict=True))
        return self._sorted(np.arange(start, len(self.prices)))

    def part(self, index: int) -> Part:
        if index < len(self.operands):
            return self.operands[index]
        operator, left, right = self.recipes[index].tolist()
        name, price, is_swapped = (_OPERATORS + _EXTREMES)[operator]
        return joined(name, price, *[self.part(left), self.part(right)][:: -1 if is_swapped else 1])


class Needs:
    """What a term must equal, to within some room, for one more step to give the target."""

    def __init__(self, bank: Bank, wanted: Floats, room: Floats, count: int) -> None:
        self.bank, self.known = bank, bank.order[:count]
        x = bank.values[self.known]
        needs = [wanted - x, wanted + x, x - wanted, wanted / x, wanted * x, x / wanted]
        slack = [room + 1e-13 * np.abs(x)] * 3 + [
            room / np.abs(x),
            room * np.abs(x),
            room * np.abs(x) / wanted**2,
        ]
        prices = np.concatenate([[0], *(bank.prices[self.known] + price for _, price, _ in _OPERATORS)])
        values, rooms = np.vstack([wanted, *needs]), np.vstack([room, *slack])
        # A term that adds nothing beyond the room would fit whatever it is.
        kept = np.flatnonzero(np.isfinite(values + rooms).all(1) & (np.abs(values) > 2 * rooms).any(1))
        self.order = kept[np.argsort(prices[kept], kind="stable")]
        self.values, self.rooms, self.prices = values[self.order], rooms[self.order], prices[self.order]

    def met(self, index: int, part: Part) -> Part:
        if not self.order[index]:
            return part
        operator, known = divmod(int(self.order[index]) - 1, len(self.known))
        name, price, is_swapped = _OPERATORS[operator]
        return joined(name, price, *[part, self.bank.part(self.known[known])][:: -1 if is_swapped else 1])


def composed(operands: Operands, bank: Bank, wanted: Floats, room: Floats, effort: int) -> list[Part]:
    if not len(bank.order):
        return []
    needs = Needs(bank, wanted, room, 4 * effort)
    found = [*_meetings(bank, needs), *_with_a_constant(operands, bank, needs, 12 * effort)]
    tidy = (
        Part(tidied(x.term), x.price) for x in cheapest(found) if x.price < bank.budget and _is_tidy(x.term)
    )
    return cheapest((x for x in islice(tidy, 2 * _KEPT) if _is_tidy(x.term)), _KEPT)


def _is_tidy(term: Term) -> bool:
    """Nobody writes a + a, a * 1 or a + b - a. Other values for the operands show what cancels out."""
    leaves, uses = dict[Term, Floats](), Counter[Term]()

    def value(part: Term) -> Any:
        if isinstance(part, Call) and part.name in ("+", "-", "*", "/", "NEG"):
            left, right = part.arguments[0], part.arguments[-1]
            is_idle = (part.name in "*/" and right in _ONES) or (part.name == "*" and left in _ONES)
            is_idle |= part.name == "+" and left == right
            return np.nan if is_idle else NUMERIC[part.name](*map(value, part.arguments))
        if isinstance(part, Const):
            return part.value
        uses[part] += 1
        return leaves.setdefault(part, _TRIALS[len(leaves) % len(_TRIALS)])

    results = value(term) + np.zeros(_TRIALS.shape[1])
    if max(uses.values(), default=0) > 2:
        return False
    matters = np.abs(results[1 : len(leaves) + 1] - results[0]) > 1e-12 * abs(results[0])
    return bool(np.isfinite(results[0]) and matters.all()) and (
        term in leaves or all(abs(x[0] - results[0]) > 1e-9 for x in leaves.values())
    )


def _meetings(bank: Bank, needs: Needs) -> Iterator[Part]:
    mix = _MIX[: bank.values.shape[1]]
    keys = (bank.values[bank.order] @ mix).astype(
        np.float32
    )  # so that equal terms stay in the order of price
    by_key = np.argsort(keys, kind="stable")
    keys, asked = keys[by_key], needs.values @ mix
    room = needs.rooms @ mix + 1e-7 * np.abs(asked)
    low = np.searchsorted(keys, (asked - room).astype(np.float32), "left")
    high = np.searchsorted(keys, (asked + room).astype(np.float32), "right")
    counts = np.minimum(high - low, np.where(np.arange(len(low)) < 50, 500, _TIES))
    need = np.repeat(np.arange(len(low)), counts)
    term = bank.order[by_key[np.arange(len(need)) - np.repeat(np.cumsum(counts) - counts - low, counts)]]
    hits = np.flatnonzero((np.abs(bank.values[term] - needs.values[need]) <= needs.rooms[need]).all(1))
    for k in hits[np.argsort(needs.prices[need[hits]] + bank.prices[term[hits]], kind="stable")[: 2 * _KEPT]]:
        yield needs.met(need[k], bank.part(term[k]))


def _with_a_constant(operands: Operands, bank: Bank, needs: Needs, effort: int) -> Iterator[Part]:
    """A need may be a term times a constant, a constant over a term, or a constant and a term added."""
    is_single = needs.values.shape[1] == 1
    pairs = _cheap_pairs(len(needs.order), len(bank.order), 30 if is_single else effort)
    varying = bank.order[pairs[1]]
    kept = needs.prices[pairs[0]] + bank.prices[varying] < bank.budget - 5
    for name, is_swapped in (("*", False), ("+", False), ("-", True), ("/", True)):
        need, term = pairs[0][kept], varying[kept]
        low, high = np.full(len(need), -np.inf), np.full(len(need), np.inf)
        for cell in range(needs.values.shape[1]):
            y, room, x = needs.values[need, cell], needs.rooms[need, cell], bank.values[term, cell]
            middle = {"*": np.divide, "+": np.subtract, "-": np.add, "/": np.multiply}[name](y, x)
            room = room / np.abs(x) if name == "*" else room * np.abs(x) if name == "/" else room
            low, high = np.fmax(low, middle - room), np.fmin(high, middle + room)
            alive = (low <= high) & ~np.isinf(middle)
            if cell or is_single:
                need, term, low, high = need[alive], term[alive], low[alive], high[alive]
        # A constant that leaves the term as it is would be none.
        alive = (low * high > 0) & ~((low <= 1) & (high >= 1) & (name == "*")) & np.isfinite(high - low)
        alive &= is_single | (np.ptp(bank.values[term], axis=1) > 0) | (np.ptp(needs.values[0]) == 0)
        if not alive.any():
            continue
        hits = np.flatnonzero(alive & _is_namable(operands, name, low, high))
        for k in hits[np.argsort(needs.prices[need[hits]] + bank.prices[term[hits]], kind="stable")[:4]]:
            base = bank.part(term[k])
            made = [
                joined(name, 2 + (name == "/"), *[base, c][:: -1 if is_swapped else 1])
                for c in operands.named(low[k], high[k], 2, base)
            ]
            if name == "*":
                made += [
                    joined("/", 3, base, c)
                    for c in operands.named(1 / high[k], 1 / low[k], 2, base)
                    if _divides(c.term)
                ]
                if not is_single:
                    made += [
                        joined("*", 2, joined("/", 2, base, c), 100)
                        for c in operands.named(100 / high[k], 100 / low[k])
                        if isinstance(c.term, Ref)
                    ]
            yield from (needs.met(need[k], part) for part in made)


def _is_namable(operands: Operands, name: str, low: Floats, high: Floats) -> Any:
    """One cell fits any constant, so there it must be short, or a setting."""
    if len(operands.line) > 1 or not len(low):
        return True
    known = np.sort(np.abs([*operands.factors[1], np.inf]))
    found = np.zeros(len(low), bool)
    for ends in (np.abs([low, high]), *[1 / np.abs([low, high])] * (name == "*")):
        least, most = ends.min(0), ends.max(0)
        unit = 10.0 ** (np.floor(np.log10(most)) - 2)
        found |= (np.ceil(least / unit) * unit <= most) | (known[np.searchsorted(known[:-1], least)] <= most)
    return found


def _divides(term: Term) -> bool:
    """People write * 0.25 and * 0.2, but / 12 and / 1000."""
    return not isinstance(term, Const) or (float(term.value) > 1 and term.value not in (5, 20, 25, 10))


def tidied(term: Term) -> Term:
    """With the parts of each sum and product in the order of the sheet, and what is taken away last."""
    name = name_of(term)
    if not isinstance(term, Call) or name not in ("+", "-", "*", "/"):
        return term
    plus, minus = "+-" if name in "+-" else "*/"
    ups, downs, waiting = list[Term](), list[Term](), [(term, True)]
    while waiting:
        part: Term
        part, is_up = waiting.pop()
        if isinstance(part, Call) and part.name in (plus, minus) and (is_up or plus == "+"):
            waiting += [(part.arguments[1], is_up == (part.name == plus)), (part.arguments[0], is_up)]  # type: ignore[list-item]
        elif plus == "+" and isinstance(part, Const) and float(part.value) < 0:
            (downs if is_up else ups).append(Const(-float(part.value)))
        elif plus == "+" and isinstance(part, Call) and part.name == "NEG":
            (downs if is_up else ups).append(part.arguments[0])
        else:
            (ups if is_up else downs).append(tidied(part))
    ups, downs = (sorted(some, key=lambda x: _place(x, plus)) for some in (ups, downs))
    first = reduce(lambda a, b: call(plus, a, b), ups) if ups else call("NEG", downs.pop(0))
    return reduce(lambda a, b: call(minus, a, b), downs, first)


def _place(term: Term, operator: str) -> tuple[int, ...]:
    if not (read := refs(term)):
        return (-1 if term == Const(1) and operator == "+" else 3,)
    ref = min(read, key=lambda ref: not ref.moves)
    is_factor = operator == "*" and name_of(term) in ("+", "-") and term.arguments[0] == Const(1)  # type: ignore[union-attr]
    return (2 if is_factor else not ref.moves, ref.sheet, ref.row.offset, ref.column.offset)


def signed_sums(operands: Operands, run: Sequence[Part]) -> Iterator[Part]:
    """Four or more of the operands before the target, added or taken away: gross - tax - pension - dues."""
    target, run = operands.target, run[:9][::-1]
    signs, values = _signs(len(run)), np.nan_to_num(numbers(target.values(run)))
    probe = np.argmax(target.bits[target.sample] * (np.arange(len(target.sample)) > 0))
    signs = signs[
        np.abs(signs @ values[:, probe] - target.wanted[target.sample][probe]) <= 2 * target.step + 1e-7
    ]
    signs = signs[target.agrees(signs @ values)]
    reach = len(run) - (signs != 0).argmax(1) if len(signs) else np.zeros(0)
    prices = 3 + reach * 1.6 + 1.2 * (reach - (signs != 0).sum(1))
    for k in np.argsort(prices, kind="stable")[:3]:
        (_, term), *rest = [(sign, part.term) for sign, part in zip(signs[k], run, strict=True) if sign]
        yield Part(reduce(lambda a, b: call("+" if b[0] > 0 else "-", a, b[1]), rest, term), float(prices[k]))


@cache
def _signs(count: int) -> Floats:
    """Rows of 1, -1 and 0, in which the first operand that counts is added."""
    rows = [
        row
        for row in product((1, -1, 0), repeat=count)
        if row.count(0) < count - 3 and next(filter(None, row)) > 0
    ]
    return np.array(rows, float).reshape(len(rows), count)


def weighted_sums(operands: Operands, pool: Sequence[Part], run: Sequence[Part]) -> Iterator[Part]:
    """By least squares. Of any few of `pool`, and any stretch of `run`, the shortest that fit."""
    target, one = operands.target, Part(Const(1), 3)  # its weight is the constant term
    cells = target.sample[target.wanted[target.sample].imag == 0]
    some = list(dict.fromkeys([*pool, *run, one]))
    values, wanted = np.nan_to_num(numbers(target.values(some, cells))), target.wanted[cells].real
    near, ranks = [*range(len(pool)), len(some) - 1], [some.index(part) for part in run]
    for size in range(2, min(max(4, len(run)), len(cells) - 2) + 1):
        subsets = [*combinations(near, size)] if size <= 4 else []
        subsets += [tuple(ranks[start : start + size]) for start in range(len(ranks) - size + 1)]
        if not subsets:
            return
        weights, errors, fits = _regress(values[np.array(subsets)], wanted, target.step)
        best = sorted(np.flatnonzero(fits).tolist(), key=lambda k: sum(some[i].price for i in subsets[k]))
        found = [
            x
            for k in best[:6]
            for x in _written(operands, [some[i] for i in subsets[k]], weights[k], errors[k])
        ]
        yield from found
        if any(part.price < 25 * size for part in found) and size > 2:
            return


def _regress(columns: Floats, wanted: Floats, step: float) -> tuple[Floats, Floats, Floats]:
    """(subsets, size, records) -> each subset's weights, their errors, and whether they fit."""
    subsets, size, records = columns.shape
    scale = np.abs(columns).max(2, keepdims=True) + 1e-300
    columns, kept = columns / scale, np.ones((subsets, records))
    for _ in range(1 + min(3, (records - size - 1) // 3)):  # each time without the cell that fits worst
        used = columns * kept[:, None, :]
        inverse = np.linalg.inv(used @ used.transpose(0, 2, 1) + 1e-13 * np.eye(size))
        weights = np.einsum("sij,sj->si", inverse, used @ wanted)
        misses = np.abs(np.einsum("si,sir->sr", weights, columns) - wanted)
        kept[np.arange(subsets), (misses * kept).argmax(1)] = 0
    least = 1e-7 * np.abs(wanted).max()  # normal equations lose digits
    room = np.where((misses <= least).mean(1) >= 0.8, least, max(least, 0.7 * step))[:, None]
    errors = 2 * np.sqrt(np.abs(np.einsum("sii->si", inverse))) * room
    fits = ((misses <= room).mean(1) >= 0.8) & (np.abs(weights) > errors).all(1)
    return weights / scale[..., 0], errors / scale[..., 0], fits


def _written(operands: Operands, some: list[Part], weights: Floats, errors: Floats) -> Iterator[Part]:
    """A rounded result leaves each weight in doubt, but not all together."""
    target, ways = operands.target, []
    for part, weight, error in zip(some, np.abs(weights), errors, strict=True):
        named = operands.named(weight - error, weight + error, 5, part)
        if part.term == Const(1):
            ways.append([Part(x.term, x.price + 3) for x in named])
        else:
            ways.append(
                [Part(part.term, part.price + 1)]
                if abs(weight - 1) <= error
                else [joined("*", 1, part, x) for x in named]
            )
    if not all(ways):
        return
    is_mean = abs(weights.sum() - 1) <= errors.sum() and weights.min() > 0  # the last weight follows
    most = max(2, int(4000 ** (1 / len(ways))))
    picks = np.array([*product(*(range(min(len(way), most)) for way in ways))])
    sums = sum(
        sign * numbers(target.values(way))[pick]
        for sign, way, pick in zip(np.sign(weights), ways, picks.T, strict=True)
    )
    prices = sum(np.array([x.price for x in way])[pick] for way, pick in zip(ways, picks.T, strict=True))
    misses = (~(np.abs(sums - target.wanted[target.sample]) <= 0.5001 * target.step + 1e-6)).sum(1)
    for pick in dict.fromkeys([tuple(picks[np.argmin(prices + 10 * misses)]), tuple(picks[0])]):
        chosen = [
            way[k] if weight > 0 else joined("NEG", 0, way[k])
            for way, k, weight in zip(ways, pick, weights, strict=True)
        ]
        total = reduce(lambda a, b: joined("+", 1, a, b), chosen)
        yield Part(tidied(total.term), total.price + 2 - 8 * is_mean)
