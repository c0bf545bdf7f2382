"""Weighted sums of a few operands, by least squares on a sample that forgives a few wrong cells."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, product

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.formulas.arithmetic import Sample, position
from unwritten.learning.formulas.operands import Operand
from unwritten.sheets import terms as t

_ANY_OF = 9  # the nearest operands, of which any few are tried
_FEW = 5
_RUN = 10  # so many neighbouring columns are tried too
_SIGNED = 8  # each sign of so many operands is tried
_KEPT = 3
_TRIED = 4000  # choices of all the weights together
_MISS = 10.0  # about the bits of an exception
ONE = Operand(t.Const(1), 3)  # its weight is the constant term


def weighted_sums(sample: Sample, operands: Sequence[Operand], run: Sequence[Operand]) -> Iterator[Operand]:
    """`run` has the vectors before the target, nearest first. Only the shortest sums that fit are given."""
    pool = list(dict.fromkeys([*operands[:_ANY_OF], *run[: _RUN + 2], ONE]))
    values = np.nan_to_num(sample.values(pool))
    near = [*range(min(_ANY_OF, len(operands))), len(pool) - 1]
    ranks = [pool.index(operand) for operand in run[: _RUN + 2]]
    for size in range(2, min(_RUN, len(sample.records) - 2) + 1):
        subsets = [*combinations(near, size)] if size <= _FEW else []
        subsets += [tuple(ranks[start : start + size]) for start in range(len(ranks) - size + 1)]
        if not subsets:
            return
        weights, errors, fits = _regress(sample, values[np.array(subsets)])
        best = sorted(np.flatnonzero(fits).tolist(), key=lambda k: sum(pool[i].price for i in subsets[k]))
        found = [
            made
            for k in best[: 4 * _KEPT]
            for made in _written(sample, [pool[i] for i in subsets[k]], weights[k], errors[k])
        ]
        yield from found
        if any(operand.price < 25 * size for operand in found) and size > 2:
            return


def signed_sums(sample: Sample, run: Sequence[Operand]) -> Iterator[Operand]:
    """Four or more of the operands before the target, added or taken away: gross - tax - pension - dues."""
    run = run[:_SIGNED][::-1]
    signs, values = _signs(len(run)), sample.values(run)
    signs = signs[
        (np.abs(signs @ np.nan_to_num(values[:, :4]) - sample.wanted[:4]) <= sample.room[:4]).mean(1) >= 0.5
    ]
    signs = signs[sample.agrees(signs @ np.nan_to_num(values))]
    reach = len(run) - (signs != 0).argmax(1) if len(signs) else np.zeros(0)
    prices = 3 + reach * 1.2 + 2 * (reach - (signs != 0).sum(1))
    for k in np.argsort(prices, kind="stable")[:_KEPT]:
        (_, term), *rest = [(sign, o.term) for sign, o in zip(signs[k], run, strict=True) if sign]
        for sign, part in rest:
            term = term + part if sign > 0 else term - part
        yield Operand(term, float(prices[k]))


@cache
def _signs(count: int) -> Floats:
    """Rows of 1, -1 and 0, in which the first operand that counts is added."""
    rows = [row for row in product((1, -1, 0), repeat=count) if sum(map(abs, row)) > 3]
    rows = [row for row in rows if next(filter(None, row)) > 0]
    return np.array(rows, float).reshape(len(rows), count)


def _regress(sample: Sample, columns: Floats) -> tuple[Floats, Floats, Floats]:
    """(subsets, size, records) -> each subset's weights, their likely errors, and whether they fit."""
    subsets, size, records = columns.shape
    scale = np.abs(columns).max(2, keepdims=True) + 1e-300
    columns = columns / scale
    kept = np.ones((subsets, records))
    for _ in range(1 + min(4, (records - size - 1) // 3)):
        used = columns * kept[:, None, :]
        inverse = np.linalg.inv(used @ used.transpose(0, 2, 1) + 1e-13 * np.eye(size))
        weights = np.einsum("sij,sj->si", inverse, used @ sample.wanted)
        results = np.einsum("si,sir->sr", weights, columns)
        kept[np.arange(subsets), (np.abs(results - sample.wanted) * kept).argmax(1)] = 0
    room = np.maximum(sample.room, 1e-7 * np.abs(sample.wanted).max())  # normal equations lose digits
    errors = np.sqrt(np.abs(np.einsum("sii->si", inverse))) * np.median(room)
    fits = ((np.abs(results - sample.wanted) <= room).mean(1) >= 0.7) & (np.abs(weights) > errors).all(1)
    return weights / scale[..., 0], errors / scale[..., 0], fits


def _written(sample: Sample, operands: list[Operand], weights: Floats, errors: Floats) -> Iterator[Operand]:
    """With the short weights that fit best together, and with the shortest; additions first."""
    order = sorted(range(len(operands)), key=lambda i: (weights[i] < 0, position(operands[i].term)))
    if weights[order[0]] < 0:
        return
    ways = [_ways(sample, operands[i], abs(float(weights[i])), float(errors[i])) for i in order]
    if not all(ways):
        return
    for picks in _best(sample, ways, np.sign(weights[order])):
        first, *rest = parts = [way[pick] for way, pick in zip(ways, picks, strict=True)]
        term = first.term
        for i, part in zip(order[1:], rest, strict=True):
            term = term + part.term if weights[i] > 0 else term - part.term
        yield Operand(term, 5 + sum(part.price for part in parts))


def _best(sample: Sample, ways: list[list[Operand]], signs: Floats) -> list[tuple[int, ...]]:
    """Which way to write each part. A rounded result leaves each weight in doubt, but not all together."""
    most = max(2, int(_TRIED ** (1 / len(ways))))
    picks = np.array([*product(*(range(min(len(way), most)) for way in ways))])
    sums = sum(sign * sample.values(way)[pick] for sign, way, pick in zip(signs, ways, picks.T, strict=True))
    prices = sum(np.array([o.price for o in way])[pick] for way, pick in zip(ways, picks.T, strict=True))
    digits = sample.target.digits
    room = sample.room if digits is None else 0.5001 * 10.0**-digits
    errors = np.abs(sums - sample.wanted)
    costs = prices + _MISS * ((errors > room).sum(1) + (errors > sample.room).sum(1))
    return list(dict.fromkeys([tuple(picks[np.argmin(costs)]), tuple(picks[0])]))


def _ways(sample: Sample, operand: Operand, weight: float, error: float) -> list[Operand]:
    error *= 2  # to three and a half standard deviations of the rounding
    if operand is not ONE and abs(weight - 1) <= error:
        return [Operand(operand.term, operand.price + 1)]
    factors = sample.factors(weight, error, most=5)
    # Of two settings with this value, the one in the operand's own column is its weight.
    own = [s for s in sample.settings if _is_weight_of(s.term, operand.term, weight, error)]
    plain = [f for f in factors if not isinstance(f.term, t.Op) or f.term.right == t.Const(100)]
    return [
        Operand(factor.term if operand is ONE else operand.term * factor.term, operand.price + factor.price)
        for factor in own[:1] or plain
    ]


def _is_weight_of(setting: t.Term, term: t.Term, weight: float, error: float) -> bool:
    if (
        not (isinstance(setting, t.Fixed) and isinstance(term, t.Own))
        or abs(setting.place.code - weight) > error
    ):
        return False
    here, there = term.vector.place(0), setting.place
    labels = [
        setting.vector.title,
        *(str(v.place(setting.record).value) for v in setting.vector.table.vectors),
    ]
    is_named = any(term.vector.title and term.vector.title.casefold() in label.casefold() for label in labels)
    return is_named or (
        here.page is there.page and here.column == there.column and len(setting.vector.table) == 1
    )
