"""The terms that might be a vector's formula, each with its price."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import permutations, product
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.formulas.arithmetic import Sample, combinations, scaled
from unwritten.learning.formulas.direction import twins
from unwritten.learning.formulas.evidence import HINT, MARGIN, Evidence
from unwritten.learning.formulas.operands import (
    Operand,
    Surroundings,
    are_alike,
    is_criterion,
    nearness,
    neighbours,
)
from unwritten.learning.formulas.weights import signed_sums, weighted_sums
from unwritten.rules.syntax import Fold
from unwritten.sheets import terms as t
from unwritten.sheets.book import Content
from unwritten.sheets.formula import Formula
from unwritten.sheets.tables import Table, Vector
from unwritten.sheets.words import Hint, hints

FOLD_PRICES = {Fold.SUM: 1, Fold.MEAN: 2, Fold.MAX: 3, Fold.MIN: 3, Fold.COUNT: 4, Fold.PRODUCT: 6}
FOLD_HINTS = {Fold.SUM: Hint.TOTAL, Fold.MEAN: Hint.MEAN, Fold.MAX: Hint.MAX, Fold.MIN: Hint.MIN}
FOLD_HINTS |= {Fold.COUNT: Hint.COUNT}
_SIDEWAYS = 8.0  # bits, for reading a table the less likely way
# How many operands the shapes draw on. The work grows with the square, and with the cube.
_PAIRED, _TRIPLED = 30, 11
_MOST_PERIODS = 1200  # of a loan
_MOST_CROSSED = 200  # columns of a cross table
_MOST_BANDS = 6  # in a table of thresholds and amounts, both of which are typed


def candidates(
    target: Vector, around: Surroundings, evidence: Evidence, cache: dict[t.Term, Floats]
) -> list[Formula]:
    """Those that save bits. `cache` serves all the vectors of a table."""
    table = target.table
    if not target.filled.any() or target.content is Content.TRUTH:
        return []
    if len(table) == 1 and len(table.vectors) > _TRIPLED and not (table.is_main or target.hints):
        return []  # one entry of a list, such as a price
    extra = MARGIN + _SIDEWAYS * (not (table.is_main or target.hints))
    cells = len(table.holding(Content.NUMBER))
    extra += 2 * math.log2(max(1, cells / 3)) if table.parent else 0  # one odd cell in a long line
    hinted = target.hints | hints(table.label)
    found: list[Formula] = []

    def keep(operands: Iterator[Operand]) -> None:
        for each in dict.fromkeys(operands):
            if _is_sound(target, each.term):
                price = extra + each.price - _hinted(each.term, hinted)
                found.extend(filter(None, [evidence.fit(target, each.term, price)]))

    sample = Sample(target, around.settings(target) if target.content < Content.TEXT else [], cache)
    fetched = [o for o in around.looked_up(table) if target not in t.beside(o.term)]
    keep(iter(sample.like([o for o in fetched if _content(o.term) is target.content])))
    if target.content is Content.TEXT:
        keep(iter(sample.like(neighbours(target, Content.TEXT))))
        return found
    keep(_grouped(sample, around))
    keep(_dated(sample))
    if target.content is Content.NUMBER:
        keep(_across(sample))
        keep(_ranks(target))
        # Arithmetic on a table that has this very vector would only be a roundabout copy.
        copied = {v.table for formula in found for v in twins(target, formula.term)}
        fetched = [
            o
            for o in fetched
            if _content(o.term) is Content.NUMBER
            and not any(v.table in copied for v in twins(target, o.term))
        ]
        keep(_arithmetic(sample, _not_at_hand(sample, fetched)))
        if table.is_plausible and not any(map(_is_plain, found)):
            own = neighbours(target)
            before = [o for o in own if t.beside(o.term)[0].position < target.position]
            keep(weighted_sums(sample, [*own[:8], Operand(t.Previous(target), 3), *own[8:]], before))
            if len(table) > 3 and not any(map(_is_plain, found)):
                keep(_with_folds(sample, _not_at_hand(sample, around.folds(target)), before))
                keep(
                    iter(sample.like(list(_payments(before[:_TRIPLED] + list(sample.settings[:2]), sample))))
                )
    return found


def _with_folds(sample: Sample, folds: list[Operand], own: list[Operand]) -> Iterator[Operand]:
    if not folds:
        return
    yield from combinations(sample, folds + own[:_TRIPLED] + list(sample.settings[:4]), 2)
    yield from scaled(sample, folds, folds[:4] + own[:3])
    means = [o for o in folds if isinstance(o.term, t.Across) and o.term.fold is Fold.MEAN]
    inside = {vector for o in means for vector in t.beside(o.term)}
    if means:
        yield from weighted_sums(sample, means + [o for o in own if inside.isdisjoint(t.beside(o.term))], [])
    for operand in folds:
        if isinstance(term := operand.term, t.Grouped):
            fold, values = term.fold, term.values
            share = term / t.Over(fold, values, range(len(values.table)))
            yield from sample.like(
                [Operand(share, operand.price + 2), Operand(share * 100, operand.price + 4)]
            )


def _not_at_hand(sample: Sample, fetched: list[Operand]) -> list[Operand]:
    """Nobody looks up a price that the record has in a cell of its own."""
    own = sample.values(neighbours(sample.target))
    alike = (sample.values(fetched)[:, None] == own).mean(-1).max(1, initial=0)
    return [operand for operand, share in zip(fetched, alike, strict=True) if share < 0.8]


def _is_plain(formula: Formula) -> bool:
    is_forward = all(v.position < formula.target.position for v in t.beside(formula.term))
    is_odd = any(isinstance(x, t.Const) and len(f"{x.value:g}") > 5 for x in t.leaves(formula.term))
    return is_forward and not (len(formula.exceptions) or formula.loose or is_odd)


def _content(term: t.Term) -> Content:
    return term.values.content if isinstance(term, t.Lookup) else t.beside(term)[0].content


def _hinted(term: t.Term, hinted: frozenset[Hint]) -> float:
    match term:
        case t.Across(fold) | t.Grouped(fold):
            return HINT * (FOLD_HINTS.get(fold) in hinted)
        case t.Rank():
            return HINT * (Hint.RANK in hinted)
        case t.Op("+" | "-" as operator) if (Hint.TOTAL if operator == "+" else Hint.REMAINDER) in hinted:
            return HINT
        case t.Op("*") if Hint.PERCENTAGE in hinted:
            return HINT
        case t.Op() | t.Payment():
            return HINT / 2 * bool(hinted & {Hint.TOTAL, Hint.REMAINDER, Hint.RESULT, Hint.MEAN})
    return 0


def _is_sound(target: Vector, term: t.Term) -> bool:
    """Some things hold of typed numbers without anybody's having worked them out."""
    read = [*t.beside(term), *t.lagged(term)]
    parts = list(t.leaves(term))
    if isinstance(term, t.Lookup) and target.is_key and target.position < term.key.position:
        return term.key.content is Content.TEXT  # names are not looked up by their amounts
    if target.distinct == 1 < len(target.table) and not isinstance(term, t.Grouped):
        # A fixed payment is the sum of its interest and principal, but it is they that follow from it.
        is_count = isinstance(term, t.Across) and term.fold is Fold.COUNT and Hint.COUNT in target.hints
        return is_count or (target not in read and all(vector.distinct == 1 for vector in read))
    if abs(target.step) == 1 and isinstance(term, t.Op | t.Across):
        return False
    if any(isinstance(part, t.Const) for part in parts) and target.step:
        # Years, order numbers and thresholds all go up in steps, and so are linear in one another.
        reads_setting = any(isinstance(part, t.Fixed) for part in parts)
        return not all(vector.step for vector in read) or reads_setting or _is_a_schedule(target, read)
    return term != t.Previous(target) and not all(isinstance(part, t.Const) for part in parts)


def _is_a_schedule(target: Vector, read: list[Vector]) -> bool:
    """A balance that falls evenly, or an amount that follows from an earlier vector which goes in steps."""
    if len(target.table) <= _MOST_BANDS:
        return False
    if read == [target]:
        return Hint.REMAINDER in target.hints and target.step < 0
    is_named = target.hints & {Hint.RESULT, Hint.PERCENTAGE, Hint.REMAINDER, Hint.TOTAL}
    return bool(is_named) and all(v.position < target.position and v.step != 1 for v in read)


def _consolidated(fetched: list[Operand]) -> Iterator[Operand]:
    """The sum of the vectors that have one name in several tables, as in Jan!C2 + Feb!C2 + Mar!C2."""
    alike: dict[object, dict[Table, t.Term]] = defaultdict(dict)
    for term in (operand.term for operand in fetched):
        if isinstance(term, t.Own | t.Fixed) or (isinstance(term, t.Lookup) and term.exact):
            vector = term.values if isinstance(term, t.Lookup) else term.vector
            if not isinstance(term, t.Fixed) or len(vector.table) == 1:
                alike[type(term), vector.name, vector.table.label].setdefault(vector.table, term)
    for terms in alike.values():
        if len(terms) > 1:
            total = reduce(lambda a, b: a + b, terms.values())
            yield Operand(total, math.log2(len(alike)) + 1 + isinstance(next(t.leaves(total)), t.Lookup))


def _arithmetic(sample: Sample, fetched: list[Operand]) -> Iterator[Operand]:
    target, settings = sample.target, list(sample.settings)
    table, own = target.table, neighbours(target)
    if len(table) == 1:
        pool = sorted([*own, *settings], key=lambda operand: operand.price)
        yield from (Operand(o.term, o.price + HINT) for o in sample.like(pool))
        yield from combinations(sample, pool[:_PAIRED], 2)
        yield from combinations(sample, pool[:_TRIPLED], 3)
        yield from scaled(sample, pool[:4], [])
        yield from signed_sums(sample, _above(target, pool))
        yield from sample.like(list(_consolidated(settings)))
        yield from (Operand(o.term * k, o.price + 3) for o in pool[:6] for k in (12, 52))
        yield from (Operand(o.term / k, o.price + 3) for o in pool[:6] for k in (12, 52))
        yield from sample.like(list(_payments(pool[:7], sample)))
        return
    itself = [Operand(t.Previous(target), 2)]
    previous = [Operand(t.Previous(t.beside(o.term)[0]), o.price + 2) for o in own[:_TRIPLED]]
    if not table.is_plausible:
        yield from combinations(sample, own[:_PAIRED] + itself, 2)
        yield from combinations(sample, own[:6] + itself, 3)
        yield from scaled(sample, own[:4], [])
        return
    singles = own[:_PAIRED] + itself + previous + fetched[: 2 * _PAIRED]
    yield from (Operand(o.term, o.price + 2) for o in sample.like(own + previous + settings))
    yield from combinations(sample, singles + settings[:_TRIPLED], 2)
    yield from combinations(sample, own[:_TRIPLED] + itself + fetched[:8] + settings[:6], 3)
    yield from scaled(sample, singles, own[:8] + fetched[:4] + itself)
    yield from signed_sums(sample, _above(target, own))
    yield from sample.like([*_relative(target, own[:_PAIRED]), *_consolidated(fetched)])
    if target.distinct == 1:
        yield from sample.like(list(_payments(settings[:7], sample)))
        if len(table) > 3 and sample.wanted[0] not in range(13):
            yield from sample.like(list(_repeated(settings[:7])))


def _above(target: Vector, operands: list[Operand]) -> list[Operand]:
    """Those that come before the target in its own line of the sheet, nearest first."""
    here = target.place(0)
    found = {}
    for operand in operands:
        term = operand.term
        there = term.place if isinstance(term, t.Fixed) else t.beside(term)[0].place(0)
        down, along = here.row - there.row, here.column - there.column
        if there.page is here.page and min(down, along) == 0 < max(down, along):
            found[down + along, along] = operand
    return [found[distance] for distance in sorted(found)]


def _repeated(settings: list[Operand]) -> Iterator[Operand]:
    """Repeats cost no bits. Yet a number that fills a vector and follows from the settings was not typed."""
    yield from (Operand(o.term, o.price / 10 - MARGIN) for o in settings)
    for a, b in permutations(settings, 2):
        price = (a.price + b.price) / 10 - MARGIN
        yield from (Operand(term, price + 3) for term in (a.term / b.term, a.term * b.term))
        yield from (Operand(term / 12, price + 5) for term in (a.term / b.term, a.term * b.term))


def _relative(target: Vector, operands: list[Operand]) -> Iterator[Operand]:
    """A vector against its own total, mean, greatest or previous value; as a fraction or out of 100."""
    for operand in operands:
        cell, (vector,) = operand.term, t.beside(operand.term)
        total, mean, most = (
            t.Over(f, vector, range(len(vector.table))) for f in (Fold.SUM, Fold.MEAN, Fold.MAX)
        )
        change = (cell - t.Previous(vector)) / t.Previous(vector)
        for term in (cell / total, change, cell / most):
            yield Operand(term, operand.price + 4)
            yield Operand(term * 100, operand.price + 6)
        yield from (Operand(term, operand.price + 6) for term in (cell - mean, cell / mean, most - cell))
        yield Operand(t.Previous(target) + cell / total, operand.price + 8)
        yield Operand((t.Previous(vector) + cell) / 2, operand.price + 8)


def _payments(operands: list[Operand], sample: Sample) -> Iterator[Operand]:
    values = dict(zip(operands, sample.values(operands), strict=True))
    rates = [o for o in operands if ((values[o] > 0) & (values[o] < 1)).all()]
    counts = [o for o in operands if ((values[o] % 1 == 0) & (values[o] <= _MOST_PERIODS)).all()]
    sums = [o for o in operands if (values[o] > sample.wanted).mean() > 0.7]
    for rate, periods, principal in product(rates, counts, sums):
        price = rate.price + periods.price + principal.price
        yield Operand(t.Payment(rate.term, periods.term, principal.term), price)
        yield Operand(t.Payment(rate.term / 12, periods.term, principal.term), price)
        yield Operand(t.Payment(rate.term / 12, periods.term * 12, principal.term), price + 1)


def _dated(sample: Sample) -> Iterator[Operand]:
    """Days between two dates, and a date so many days after another."""
    target = sample.target
    dates, numbers = neighbours(target, Content.DATE)[:6], neighbours(target)[:_TRIPLED]
    if target.content is Content.NUMBER:
        spans = [Operand(a.term - b.term, a.price + b.price + 2) for a, b in permutations(dates, 2)]
        whole = [Operand(o.term + 1, o.price + 2) for o in spans]
        priced = [Operand(o.term * n.term, o.price + n.price + 2) for o in spans for n in numbers]
        yield from sample.like(spans + whole + priced)
        return
    moved = [
        Operand(d.term + n.term, d.price + n.price + 2) for d in dates for n in [*numbers, *sample.settings]
    ]
    for operand, values in zip(dates, sample.values(dates), strict=True):
        if (days := float(np.median(sample.wanted - values))) > 0:
            moved.append(Operand(operand.term + days, operand.price + 20))
    yield from sample.like(dates + moved)


def _across(sample: Sample) -> Iterator[Operand]:
    """Folds of every run of neighbouring vectors that starts or ends near the target."""
    target = sample.target
    numbers = target.table.holding(Content.NUMBER)
    dates = [vector.position for vector in target.table.holding(Content.DATE)]
    here = numbers.index(target)
    for side, backwards in ((numbers[:here][::-1], 0), (numbers[here + 1 :], 1)):
        values = np.array([vector.values[sample.records] for vector in side])
        for gap in range(min(len(side) - 1, 8)):
            for fold, fold_price in FOLD_PRICES.items():
                fitting = (np.flatnonzero(sample.agrees(_running(fold, values[gap:]))[1:]) + 2).tolist()
                for length in dict.fromkeys(fitting[:3] + fitting[-3:]):
                    run = sorted(side[gap : gap + length], key=lambda vector: vector.position)
                    if not any(run[0].position < position < run[-1].position for position in dates):
                        price = (
                            fold_price + nearness(gap) + 2 * backwards + _oddness(run, side[gap + length :])
                        )
                        yield Operand(t.Across(fold, tuple(run)), price)


def _running(fold: Fold, values: Floats) -> Any:
    """(vectors, records) -> the fold of the first one, the first two, and so on."""
    match fold:
        case Fold.MIN | Fold.MAX:
            return np.nan_to_num((np.fmin if fold is Fold.MIN else np.fmax).accumulate(values))
        case Fold.PRODUCT:
            return np.nancumprod(values, 0)
    sums, counts = np.nancumsum(values, 0), np.cumsum(~np.isnan(values), 0).astype(float)
    return sums if fold is Fold.SUM else counts if fold is Fold.COUNT else sums / counts


def _oddness(run: list[Vector], beyond: list[Vector]) -> float:
    """A maximum fits many runs. The one meant is a whole block of like vectors, with no total among them."""

    def is_alike(a: Vector, b: Vector) -> bool:
        is_derived = b.step or bool(b.hints - a.hints - {Hint.RESULT, Hint.REMAINDER})
        return are_alike(a, b) and not is_derived

    is_cut = bool(beyond) and (is_alike(run[0], beyond[0]) or is_alike(run[-1], beyond[0]))
    return (
        1
        + 2 * is_cut
        + sum(bool(v.hints & {*FOLD_HINTS.values()}) + bool(v.step) for v in run)
        + len(run) / 100
    )


def _ranks(target: Vector) -> Iterator[Operand]:
    table = target.table
    is_place = target.decimals == 0 and np.nanmin(target.values) >= 1 and target.distinct > 2
    if is_place and table.is_main and len(table.sections) == 1:
        for operand in neighbours(target)[:_PAIRED]:
            (vector,) = t.beside(operand.term)
            if not vector.step:
                price = operand.price - 2 * (Hint.TOTAL in vector.hints)
                yield Operand(t.Rank(vector, ascending=False), price + 1)
                yield Operand(t.Rank(vector, ascending=True), price + 3)


def _grouped(sample: Sample, around: Surroundings) -> Iterator[Operand]:
    """SUMIF and its kin, by any vector whose values recur in another table or in this one."""
    target, table = sample.target, sample.target.table
    pairs = around.groupings(table)
    for rank, (key, keys) in enumerate(pairs):
        if key is target:
            continue
        sources = [v for v in keys.table.holding(target.content) if v not in (keys, target)]
        price = nearness(rank) + 2 * (keys.table is table)
        made = [Operand(t.Grouped(Fold.COUNT, key, keys, keys), price + 2)] * (
            target.content is Content.NUMBER
        )
        made += [
            Operand(t.Grouped(fold, key, keys, values), price + FOLD_PRICES[fold] + math.log2(len(sources)))
            for values in sources
            for fold in (Fold.SUM, Fold.MEAN, Fold.MIN, Fold.MAX)[2 * (target.content is Content.DATE) :]
        ]
        made += (
            [o for each in _crossed(target, keys) for o in _also(made, each)]
            if keys.table is not table
            else []
        )
        yield from (operand for operand in sample.like(made) if _is_a_real_fold(sample, operand))


def _crossed(target: Vector, keys: Vector) -> Iterator[t.Match]:
    """In a cross table, a column's title is one of the values of a second vector."""
    texts = keys.table.page.texts
    for vector in keys.table.holding(Content.TEXT) if target.title else ():
        if vector is not keys and vector.distinct <= _MOST_CROSSED and is_criterion(vector):
            for code in np.unique(vector.values[vector.filled]).astype(int).tolist():
                if texts[code].casefold() == target.title.casefold():
                    yield t.Match(vector, code)


def _also(operands: list[Operand], match: t.Match) -> list[Operand]:
    return [Operand(replace(o.term, also=match), o.price) for o in operands if isinstance(o.term, t.Grouped)]


def _is_a_real_fold(sample: Sample, operand: Operand) -> bool:
    """The average price of a product's orders is its price, but the orders took it from the list."""
    term = operand.term
    if not isinstance(term, t.Grouped) or term.fold in (Fold.SUM, Fold.COUNT):
        return True
    ends = [Operand(replace(term, fold=fold), 0) for fold in (Fold.MIN, Fold.MAX)]
    least, most = sample.values(ends)
    return bool((least != most).mean() > 0.3)
