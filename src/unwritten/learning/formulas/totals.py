"""Folds: of the cells beside the target, of a list elsewhere, and of the records that meet a condition."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats, Ints
from unwritten.learning.formulas.evidence import HINT
from unwritten.learning.formulas.layout import SUMMARIES
from unwritten.learning.formulas.lookups import literally
from unwritten.learning.formulas.operands import Operands, nearness
from unwritten.learning.formulas.target import Part, Target, cheapest, joined
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import folded
from unwritten.sheets.grid import BLANK, figures
from unwritten.sheets.terms import Const, Line, Ref, Term, call, refs, stretched
from unwritten.sheets.words import Hint, hints, words

PRICES: dict[str, float] = {"SUM": 1, "AVERAGE": 2, "MAX": 4, "MIN": 4, "COUNT": 5, "PRODUCT": 7}
RARE = {"MEDIAN": 6, "STDEV": 6, "STDEVP": 8, "VAR": 8}
_GAP = 8  # figures that may lie between a fold and its range


def _running(name: str, values: Floats) -> Any:
    """(fields, records) -> the fold of the first one, the first two, and so on."""
    if name in ("MIN", "MAX"):
        return (np.fmin if name == "MIN" else np.fmax).accumulate(values)
    if name == "PRODUCT":
        return np.nancumprod(values, 0)
    sums, counts = (
        np.where(values == values, values, 0).cumsum(0),
        np.cumsum(values == values, 0).astype(float),
    )
    return sums if name == "SUM" else counts if name == "COUNT" else sums / counts


class Side:
    """The figures before a line, or after it, nearest first, and where their blocks begin and end."""

    def __init__(self, target: Target, line: Line, way: int) -> None:
        self.line, self.view = line, target.layout.view(line)
        view, steps = self.view, line.steps[target.sample]
        other = target.layout.views[line.sheet, not line.across]
        is_own = (view.content[steps] == Content.DATE).mean(0) < 0.5
        is_own = view.is_number[steps].any(0) & (~is_own if target.content is Content.DATE else is_own)
        is_own &= view.is_text[steps].mean(0) < 0.5
        self.positions = np.flatnonzero(is_own & (way * (np.arange(len(is_own)) - line.position) > 0))[::way]
        self.values = figures(view.values[np.ix_(steps, self.positions)]).T
        self.is_total = other.summary[np.ix_(self.positions, steps)].mean(1) > 0.5
        strips = other.strip_at[np.ix_(self.positions, steps)]
        is_new = ((strips[1:] != strips[:-1]) & (strips[1:] >= 0) & (strips[:-1] >= 0)).mean(1) > 0.5
        is_new |= (np.abs(np.diff(self.positions)) > 1) & (len(steps) > 2)
        is_new |= self.is_total[1:] | self.is_total[:-1]
        if strip := other.strip(int(self.positions[0]), int(steps[0])) if len(self.positions) else None:
            is_new |= np.diff(self.positions < strip.body.steps[0])  # a figure that heads the list
        near = self.positions[:100].tolist()
        self.titles = [view.title(int(steps[0]), position) for position in near]
        stems = [re.sub(r"\d+", "", title) for title in self.titles]
        sizes = folded("AVERAGE", np.abs(self.values[:100]))
        # The bits for a range to end between two neighbours, and those that it pays for running on there.
        self.stop = np.append(np.where(is_new, 0.0, 3.0), 0.0)
        self.through = np.append(0, np.where(is_new, 2.0, 0)) + 2 * self.is_total[: len(is_new) + 1]
        for k in range(len(near) - 1):
            is_unlike = len(steps) > 2 and max(sizes[k : k + 2]) > 2.5 * min(sizes[k : k + 2])
            is_edge = stems[k] != stems[k + 1] and (
                stems[k] in stems[k - 1 : k] or stems[k + 1] in stems[k + 2 : k + 3]
            )
            if is_unlike or is_edge or hints(self.titles[k]) != hints(self.titles[k + 1]):
                self.stop[k], self.through[k + 1] = min(self.stop[k], 0.7), max(self.through[k + 1], 0.5)
            elif abs(near[k] - near[k + 1]) > 1:
                self.stop[k] = min(self.stop[k], 1)
        self.price = 3.0 * (way > 0)

    def span(self, near: int, far: int) -> Part:
        low, high = sorted(self.positions[[near, far]].tolist())
        skipped = int((~self.is_total[:near]).sum())
        price = self.price + nearness(skipped) + (self.stop[near - 1] if near else 0) / 2 + self.stop[far]
        price += (
            min(5, self.through[near + 1 : far + 1].sum())
            + (self.stop[far] > 1) * math.log2(far - near + 1) / 2
        )
        return Part(
            self.line.beside(low, length=high - low + 1), price + 3.3 * (far - near == 1) + 1 / (far + 2)
        )

    def blocks(self) -> list[Part]:
        """The nearest runs of like figures."""
        ends = np.flatnonzero(self.stop < 1)[:6].tolist() if len(self.positions) else []
        starts = [0, *(end + 1 for end in ends)]
        found = [self.span(a, b) for a, b in zip(starts, ends, strict=False) if b - a > 1][:3]
        end = int(np.argmax(self.stop == 0))  # of all the adjoining figures, whatever their titles
        return cheapest([*found, self.span(0, end)] if end > 1 else found)

    def scattered(self, outline: list[int]) -> Iterator[tuple[Ints, float]]:
        """Figures that belong together with others between them: the subtotals, or every second column."""
        groups = [
            np.flatnonzero(self.is_total)[:250][start:count]
            for start in (0, 1)
            for count in (2, 3, 4, 5, 250)
        ]
        count = min(len(self.positions), 40)
        groups += [np.arange(start, count, stride) for stride in (2, 3, 4) for start in range(stride + 2)]
        groups += [each[:-1] for each in groups[10:]]
        yield from ((x, self.price + (3 if k < 10 else 7)) for k, x in enumerate(groups) if len(x) > 1)
        tops = np.flatnonzero(np.isin(self.positions, outline))[:30]
        yield from ((tops[:k], 3 + math.log2(k)) for k in range(2, len(tops) + 1) if tops[k - 1] >= k)


def sides(operands: Operands) -> list[Side]:
    found = (Side(operands.target, line, way) for line in operands.readings for way in (-1, 1))
    return [side for side in found if len(side.positions) > 1]


def across(operands: Operands, side: Side) -> Iterator[Part]:
    target = operands.target
    for near in range(
        min(
            len(side.positions) - 1,
            2
            if side.price and len(target) == 1
            else _GAP
            if len(target) == 1 or len(side.values) > 500
            else 3 * _GAP,
        )
    ):
        for name, price in list(PRICES.items())[: 6 if near < _GAP else 2]:
            if name != "SUM" and not is_statistic(target, name):
                continue
            fitting = near + 1 + np.flatnonzero(target.agrees(_running(name, side.values[near:]))[1:])
            for far in fitting[np.argsort(side.stop[fitting], kind="stable")[:4]].tolist():
                price = 3 if name == "PRODUCT" and len(target) == 1 else price
                yield joined(name, price + wordiness(target) * (name == "COUNT"), side.span(near, far))
    made: list[Part] = []
    for block in side.blocks()[:3] if not side.price else ():
        made += _paired(operands, side.line, block)
        made += [
            joined(name, price, block)
            for name, price in RARE.items()
            if Hint.SPREAD in target.hints or not target.step
        ]
        made += [
            joined(name, 7, block, k)
            for name in ("LARGE", "SMALL")
            for k in (2, 3)
            if target.hints & {Hint.MIN, Hint.MAX}
        ]
    yield from target.like(made)
    for group, price in side.scattered([] if side.price else operands.outline(side.line)):
        for name in ("SUM", "AVERAGE", "MAX", "MIN")[: 4 if len(target) > 1 and not side.price else 1]:
            if target.agrees(folded(name, side.values[group].T)):
                cells: list[Term] = [
                    side.line.beside(position) for position in sorted(side.positions[group].tolist())
                ]
                is_short = name == "SUM" and len(cells) < 9
                yield Part(
                    reduce(lambda a, b: call("+", a, b), cells) if is_short else call(name, *cells),
                    price + PRICES[name],
                )


def is_statistic(target: Target, name: str) -> bool:
    """An extreme equals some cell, as any input may. Among typed cells, a label must speak for it."""
    line = target.line
    if (
        name not in ("MIN", "MAX", "AVERAGE", "MEDIAN")
        or target.hints & SUMMARIES
        or (len(line) > 1 and not target.is_record)
    ):
        return True
    sheet, row, column = line.cell(0)
    is_last = not any(
        x and line.cell(0) in x.body.cells[:-1] for x in target.layout.through((sheet, row, column))
    )
    return (is_last and len(line) == 1) or (name == "AVERAGE" and target.bits.mean() > 14)


def marks(operands: Operands) -> Iterator[Part]:
    """Counts of the marks beside a record, as in a register of attendance."""
    for line in operands.readings if operands.target.step >= 1 else ():
        view = operands.layout.view(line)
        near = view.is_text[line.steps[:50], : line.position].any(0)
        stop = int(np.max(np.flatnonzero(near), initial=-1)) + 1
        start = stop
        while (
            start
            and len(set(texts := view.values[line.steps[:50], start - 1].tolist())) <= 6
            and not view.is_number[line.steps[:50], start - 1].any()
        ):
            if view.is_title[line.steps[0], start - 1] or max(len(operands.grid.text(x)) for x in texts) > 8:
                break
            start -= 1
        for first in (start, start + 1) if line.position - stop < _GAP else ():
            known = set(view.values[line.steps[:50], first:stop].ravel().tolist()) - {BLANK}
            if stop - first > 2 and 0 < len(known) <= 8:
                block, texts = line.beside(first, length=stop - first), sorted(map(operands.grid.text, known))
                yield from (
                    joined(
                        "COUNTIFS", 3 + first - start + math.log2(len(texts)), block, literally(Const(x), [x])
                    )
                    for x in texts
                )
                yield joined("COUNTA", 4 + first - start, block)


def wordiness(target: Target) -> float:
    """The bits against a plain count, where the label seems to state a condition."""
    return HINT * (len(target) == 1 and len(words(target.title)) > 3)


def _paired(operands: Operands, line: Line, block: Part) -> Iterator[Part]:
    """The block times the figures that lie alongside it: a row of weights, or a column of quantities."""
    (ref,) = refs(block.term)
    top, left = ref.at(*line.cell(0)[1:])
    own = Line(
        line.sheet, not line.across, int(line.steps[0]), np.arange(ref.size) + (top if line.across else left)
    )
    view = operands.layout.view(own)
    others = np.flatnonzero(view.is_number[own.steps].mean(0) > 0.8)
    others = others[~np.isin(others, line.steps)]
    for rank, position in enumerate(
        sorted(others.tolist(), key=lambda p: abs(p - own.position))[: 8 if len(line) > 1 else 3]
    ):
        yield joined("SUMPRODUCT", 3 + nearness(rank), block, own.whole(position))
        yield joined(
            "/",
            3,
            joined("SUMPRODUCT", 3 + nearness(rank), block, own.whole(position)),
            call("SUM", own.whole(position)),
        )
    for strip in operands.layout.lists if len(line) > 1 else ():
        if (
            strip.body.whole().size == ref.size
            and strip.body.across == own.across
            and strip.content is Content.NUMBER
        ):
            yield joined("SUMPRODUCT", 9, block, strip.body.whole())


def of_own_list(operands: Operands) -> Iterator[Part]:
    """A field against the whole of itself: its total, mean or greatest, its rank, and its last few cells."""
    line = operands.line
    for field in [x for x in operands.fields if x.content is Content.NUMBER][:8] if len(line) > 2 else ():
        whole, price = field.line.whole(), field.part.price
        if np.ptp(operands.grid.along(field.line).real) == 0:
            continue
        share = joined("/", 4, field.part, call("SUM", whole))
        yield from operands.target.like([share, joined("*", 3, share, 100)])
        alone = 8 * (np.ptp(operands.target.wanted.real) == 0)  # few columns repeat one statistic
        yield from (
            joined(name, 2 + alone + price / 2 + PRICES[name], whole)
            for name in ("SUM", "AVERAGE", "MAX", "MIN")
        )
        if (
            operands.target.step == 1
            and 1 <= operands.target.wanted.real.min() < operands.target.wanted.real.max() <= len(line)
        ):
            yield joined(
                "RANK",
                2
                - 2
                * (Hint.TOTAL in hints(operands.target.view.title(int(line.steps[0]), field.line.position))),
                field.part,
                whole,
            )
            yield joined("RANK", 4, field.part, whole, 1)
        for size in (2, 3, 4, 5, 6, 7, 12) if price < 3 else ():
            window = stretched(line.beside(field.line.position, 1 - size), size, down=not line.across)
            yield from operands.target.like([joined(name, price + 8, window) for name in ("AVERAGE", "SUM")])


def consolidated(aligned: list[Part]) -> Iterator[Part]:
    """The sum of the same cell of several sheets, as in Jan!C2 + Feb!C2 + Mar!C2."""
    alike = defaultdict(list)
    for part in aligned:
        if isinstance(ref := part.term, Ref):
            alike[ref.row, ref.column].append(ref)
    for some in (each for each in alike.values() if len(each) > 1):
        some.sort(key=lambda ref: ref.sheet)
        yield Part(reduce(lambda a, b: call("+", a, b), some[1:], some[0]), 3 + math.log2(len(alike)))  # type: ignore[arg-type,return-value]
        yield Part(call("AVERAGE", *some), 5 + math.log2(len(alike)))


def carried(operands: Operands) -> Iterator[Part]:
    """A forecast that keeps one figure of the past: its mean, or the yearly growth of another line."""
    target, line = operands.target, operands.line
    strip = target.view.strip(int(line.steps[-1]), line.position)
    if len(line) < 2 or not line.across or not strip or target.wanted[-1] != target.wanted[-2]:
        return
    is_same = operands.grid.along(strip.line) == target.wanted[-1]
    if target.bits[target.wanted == target.wanted[-1]].max() < 15 and is_same[0]:
        return
    last = int(line.steps[-1])
    while target.view.values[last, line.position] == target.wanted[-1] and last:
        last -= 1
    for first in range(max(0, last - 6), last):
        past = replace(line, steps=np.arange(first, last + 1))
        if target.view.is_number[first, line.position]:
            yield joined("AVERAGE", 3 + 2 * (first > strip.line.steps[0]), past.whole())
        for field in [x for x in operands.fields if x.content is Content.NUMBER][:40]:
            if field.line.across and target.view.is_number[first, field.line.position]:
                ends = (past[which].whole(field.line.position) for which in ([-1], [0]))
                yield joined(
                    "-", 3, joined("^", field.part.price, call("/", *ends), call("/", 1, last - first)), 1
                )
