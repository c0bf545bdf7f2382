"""Text that is joined from pieces of other cells: the cheapest way to spell a few of the target's cells.

The search is that of FlashFill (Gulwani, 2011): a shortest path through the places that the pieces reach.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from unwritten.learning.formulas.evidence import common_start
from unwritten.learning.formulas.operands import Operands
from unwritten.learning.formulas.special import dates, moments
from unwritten.learning.formulas.target import Part, cheapest, joined, spread
from unwritten.sheets.book import Content
from unwritten.sheets.functions import DATE_FORMATS, TEXTUAL
from unwritten.sheets.terms import Const, call

Piece = tuple[Part, tuple[str, ...]]  # with its text in each probed cell

_MARKS = [" ", ", ", ",", "-", " - ", "@", ".", "/", "_", ":", "(", ")", ";", "|", "#"]
_LONGEST = 12  # of a piece that is cut by counting
_MOST_STEPS = 3000


def _changed(piece: Piece, name: str, price: float, *arguments: str | int) -> Iterator[Piece]:
    """Nothing where it fails, changes nothing or leaves nothing."""
    try:
        texts = tuple(str(TEXTUAL[name](text, *map(str, arguments))) for text in piece[1])
    except (ValueError, OverflowError):
        return
    if any(texts) and texts != piece[1]:
        yield joined(name, price, piece[0], *arguments), texts


def _cut(whole: Piece) -> Iterator[Piece]:
    yield whole
    longest = min(_LONGEST, max(map(len, whole[1])))
    marks = [mark for mark in _MARKS if any(mark in text for text in whole[1])]
    for size in range(1, longest + 1):
        yield from (x for name in ("LEFT", "RIGHT") for x in _changed(whole, name, 3 + size / 3, size))
        yield from (x for name in ("FROM", "BUT_LAST") for x in _changed(whole, name, 5.5 + size / 3, size))
        for start in range(2, longest + 1) if size < 9 else ():
            yield from _changed(whole, "MID", 5 + (start + size) / 4, start, size)
    for mark in marks:
        for other in ("", " ", "-", "_", ".", "/"):
            yield from _changed(whole, "SUBSTITUTE", 6, mark, other)
        for name, price in (("BEFORE", 3), ("AFTER", 3), ("AFTER_LAST", 5)):
            for piece in _changed(whole, name, price, mark):
                yield piece
                yield from _changed(piece, "LEFT", 3, 1)
                yield from (x for end in marks for x in _changed(piece, "BEFORE", 3, end) if name == "AFTER")


def _pieces(operands: Operands, cells: Sequence[int]) -> Iterator[Piece]:
    target, grid = operands.target, operands.grid

    def read(some: list[Part]) -> list[Piece]:
        rows = zip(some, target.values(some, cells).tolist(), strict=True)
        return [(part, tuple(map(grid.text, row))) for part, row in rows if not np.isnan(row).any()]

    days = dates(operands)[:3]
    spans = [(a, b) for a in days for b in [*days, *moments(operands)] if a != b]
    yield from read(
        [joined(name, 2, *span) for span in spans for name in ("YEARS", "ODD_MONTHS", "ODD_DAYS")]
    )
    yield from read([joined(name, 3, day) for day in days for name in ("YEAR", "MONTH", "DAY", "QUARTER")])
    yield from (x for day in read(days) for shape in DATE_FORMATS for x in _changed(day, "TEXT", 3, shape))
    for number in read(operands.holding(Content.NUMBER)[:8]):
        yield from _cut(number) if len(number[1][0]) > 4 and number[1][0].isdigit() else [number]
        for shape in ("00", "000", "0000", "00000", "000000", "0", "0.0", "0.00", "#,##0", "#,##0.00"):
            yield from _changed(number, "TEXT", 4, shape)
    # A cell on its own is made from its own row. Any label is some piece of the labels above it.
    for whole in read(
        [
            x.part
            for x in operands.fields
            if x.content is Content.TEXT and (len(target) > 1 or not x.line.across)
        ][:10]
    ):
        cleaned = [whole, *_changed(whole, "CLEAN", 3)]
        yield from (
            x
            for each in [*cleaned, *(y for x in cleaned for y in _changed(x, "TRIM", 2))]
            for x in _cut(each)
        )


def joins(operands: Operands) -> Iterator[Part]:
    target = operands.target
    firsts = np.sort(np.unique(target.wanted, return_index=True)[1])
    # Other cells are tried too, in case a probe was typed over or is too regular to tell the pieces apart.
    for cells in {
        tuple(spread(firsts[start:], 4 - start // 2).tolist())
        for start in (1, 0, 2, 3)
        if len(firsts) > start
    } | {tuple(spread(firsts[:-1], 6).tolist())} - {()}:
        wanted = [target.grid.text(value) for value in target.wanted[list(cells)]]
        pieces = [
            x
            for x in _pieces(operands, list(cells))
            if all(a.casefold() in b.casefold() for a, b in zip(x[1], wanted, strict=True))
        ]
        pieces += [y for x in pieces for name in ("UPPER", "LOWER", "PROPER") for y in _changed(x, name, 2)]
        found = cheapest(_spelt(pieces, wanted, target.budget), 6)
        yield from (part if target.content is Content.TEXT else joined("VALUE", 2, part) for part in found)


def _spelt(pieces: list[Piece], wanted: list[str], budget: float) -> Iterator[Part]:
    by_start = defaultdict(list)
    for piece in pieces:
        by_start[piece[1][0][:1]].append(piece)
    order, visits = count(), defaultdict[tuple[int, ...], int](int)
    waiting: list[tuple[float, int, tuple[int, ...], tuple[Part, ...]]] = [(0, 0, (0,) * len(wanted), ())]
    for _ in range(_MOST_STEPS if pieces else 0):
        if not waiting or waiting[0][0] > budget:
            return
        price, _, places, used = heapq.heappop(waiting)
        visits[places] += 1
        if visits[places] > 4:  # rivals that agree in these cells may not in others
            continue
        rests = [text[place:] for text, place in zip(wanted, places, strict=True)]
        if not any(rests):
            yield Part(used[0].term if len(used) == 1 else call("&", *(x.term for x in used)), price)
            continue
        shared = "" if used and isinstance(used[-1].term, Const) else common_start(rests)
        words = [shared[:size] for size in range(1, len(shared) + 1)]
        literal = [
            (Part(Const(x), 1 + min(20, sum(4 if c.isalnum() else 0.7 for c in x))), (x,) * len(rests))
            for x in words
        ]
        for part, texts in (*by_start[rests[0][:1]], *(by_start[""] if rests[0] else ()), *literal):
            if all(map(str.startswith, rests, texts)):
                reached = tuple(place + len(text) for place, text in zip(places, texts, strict=True))
                heapq.heappush(
                    waiting, (price + part.price + bool(used), next(order) + 1, reached, (*used, part))
                )
