"""Figures about a whole list, which a cell on its own may hold: its total, or a count with a condition."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from unwritten.learning.formulas.evidence import HINT
from unwritten.learning.formulas.layout import SUMMARIES, Layout, Strip
from unwritten.learning.formulas.lookups import literally
from unwritten.learning.formulas.operands import Operands
from unwritten.learning.formulas.target import Part, joined
from unwritten.learning.formulas.totals import PRICES, RARE, is_statistic, wordiness
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import COMPARISONS, folded, internal_rate
from unwritten.sheets.grid import figures
from unwritten.sheets.terms import Const, Term, call, stretched
from unwritten.sheets.words import Hint

_MOST_LISTS = 80  # that one cell is tried with
_MOST_CLASSES = 60  # of a list that conditions are tried on
_NAMED = -7.0  # bits, for a condition that the cell's label states
_ORDINALS = ({"second", "2nd"}, {"third", "3rd"}, {"fourth", "4th"}, {"fifth", "5th"})
_CONDITIONAL = ("SUM", "AVERAGE", "MAX", "MIN")

Test = tuple[tuple[Term | Part, ...], Any]  # ranges and their criteria, and the records that meet them


class Summaries:
    def __init__(self, layout: Layout) -> None:
        self.lists = [_List(layout, strip) for strip in layout.lists]

    def of(self, operands: Operands) -> Iterator[Part]:
        layout = operands.layout
        sheet, row, column = cell = operands.line.cell(0)
        own = [x for x in layout.through(cell) if x and (column if x.line.across else row) in x.body.steps]

        def remoteness(each: _List) -> tuple[bool, bool, bool, int]:
            there = each.end
            steps = (abs(there[1] - row) + 2 * abs(there[2] - column)) // len(each.line)
            return not operands.related(each.name), layout.oddness(each.strip) > 1, there[0] != sheet, steps

        lists = sorted((x for x in self.lists if x.strip not in own), key=remoteness)[:_MOST_LISTS]
        for rank, each in enumerate(lists):
            price = 2 + math.log2(2 * rank + 2 if operands.related(each.name) else len(lists) + rank)
            # What stands above a list is mostly what the list is made from.
            price += (
                HINT
                / 2
                * (
                    cell < each.line.cell(0)
                    and sheet == each.line.sheet
                    and not operands.target.hints & SUMMARIES
                )
            )
            for part in (*each.plain(operands), *each.conditional(operands)):
                yield Part(part.term, part.price + price + layout.oddness(each.strip))


class _List:
    """Its figures are worked out once, for all the cells that might hold them."""

    def __init__(self, layout: Layout, strip: Strip) -> None:
        self.grid, self.strip, self.line, self.view = layout.grid, strip, strip.body, layout.view(strip.line)
        self.name, self.end = (
            f"{strip.title} {self.grid.book.pages[self.line.sheet].name}",
            self.line.cell(-1),
        )

    @cached_property
    def _fields(self) -> dict[int, Any]:
        """The table's numbers, by position."""
        some = {
            p: figures(self.view.values[self.line.steps, p])
            for p in [self.line.position, *self.view.fields(self.line)[:20]]
        }
        return {
            p: values
            for p, values in some.items()
            if (self.view.content[self.line.steps, p] == Content.NUMBER).mean() > 0.5
        }

    @cached_property
    def _plain(self) -> tuple[tuple[Part, ...], Any]:
        found = list(self._figures())
        return tuple(part for part, _ in found), np.array([value for _, value in found], float)

    def _figures(self) -> Iterator[tuple[Part, Any]]:
        line, whole, values = self.line, self.line.whole(), figures(self.grid.along(self.line))
        # Subtotals within the list are left out of its ranges.
        before = np.searchsorted(np.setdiff1d(self.strip.line.steps, line.steps), line.steps)
        runs = [line[before == k].whole() for k in np.unique(before)[:251]]
        if len(runs) == 1 < len(line) - 1:
            yield (
                joined(
                    "COUNT" if self.strip.content < Content.TEXT else "COUNTA",
                    2 * (not self.view.leads(line)),
                    whole,
                ),
                len(line),
            )
        if self.strip.content >= Content.TEXT or len(runs) > 250:
            return
        yield from (
            (joined(name, price + 8 * (np.ptp(values) == 0), *runs), folded(name, values))
            for name, price in (PRICES | RARE).items()
            if name == "SUM" or (name != "COUNT" and np.nanmax(values) > np.nanmin(values))
        )
        if len(runs) > 1 or line.position not in self._fields:
            return
        for name, ordered in (("SMALL", np.sort(values)), ("LARGE", -np.sort(-values))):
            yield from (
                (joined(name, 8, whole, k), value)
                for k, value in enumerate(ordered[1 : min(5, len(line) // 2)], 2)
            )
        yield joined("-", 3, call("MAX", whole), call("MIN", whole)), np.nanmax(values) - np.nanmin(values)
        for position, other in list(self._fields.items())[1:]:
            made = joined(
                "SUMPRODUCT",
                2 + math.log2(len(self._fields)),
                *map(line.whole, sorted([position, line.position])),
            )
            yield made, (total := np.nansum(values * other))
            if np.ptp(other):
                yield joined("/", 3, made, call("SUM", whole)), total / np.nansum(values)
        width = 1
        while line.position + width in self._fields:
            width += 1
            block = np.concatenate([self._fields[line.position + k] for k in range(width)])
            area = stretched(whole, width, down=line.across)
            price = 3 + 2 * (line.position + width in self._fields) - width / 100
            yield from (
                (joined(name, PRICES[name] + price, area), folded(name, block)) for name in _CONDITIONAL
            )
        if len(line) <= 60 and values[0] < 0 < values.max():
            yield joined("IRR", 4, whole), internal_rate(values)

    def plain(self, operands: Operands) -> Iterator[Part]:
        target, line, (parts, values) = operands.target, self.line, self._plain
        for part in (parts[k] for k in np.flatnonzero(target.is_near(values))):
            name = getattr(part.term, "name", "")
            if name.startswith("COUNT"):
                # A schedule has as many lines as its "number of periods" says, not the other way round.
                is_schedule = target.line.cell(0) < line.cell(0) and any(
                    (np.diff(x) == 1).all() and x[0] < 2 for x in self._fields.values()
                )
                if target.hints & {Hint.COUNT, Hint.TOTAL} and not is_schedule:
                    yield Part(part.term, part.price + wordiness(target))
            elif self.strip.content is target.content and is_statistic(
                target, name
            ):  # an extreme equals some cell, as any input may
                yield Part(
                    part.term,
                    part.price
                    + 3
                    * (name in ("MIN", "MAX", "MEDIAN", "SMALL", "LARGE"))
                    * (not target.hints & {Hint.MIN, Hint.MAX, Hint.SPREAD}),
                )
        yield from self._named(operands)
        if target.bits[0] > 18 and len(line) <= 60 and self.strip.content is Content.NUMBER:
            flows = self.grid.along(line).real
            for rate, value in operands.rates:
                worth = np.polyval(flows[::-1], 1 / (1 + value))
                if target.is_near(np.array([worth, worth / (1 + value), worth - flows[0]])).any():
                    later = joined("NPV", 4, rate, line[1:].whole())
                    yield from (
                        joined("NPV", 4, rate, line.whole()),
                        later,
                        joined("+", 1, later, line[:1].whole()),
                    )

    def _named(self, operands: Operands) -> Iterator[Part]:
        """Figures that equal a typed cell too easily, and so are tried only where the label asks for them."""
        target, whole = operands.target, self.line.whole()
        label = set(
            re.findall(r"\w+", (operands.layout.labels(target.line.cell(0))[0] or target.title).casefold())
        )
        found = []
        if label & {"blank", "blanks", "countblank", "empty", "missing"}:
            found.append(call("COUNTBLANK", whole))
        if self.strip.content is Content.NUMBER:
            found += [call(name, whole) for name in ("MODE", "MEDIAN") if name.casefold() in label]
            found += [call("QUARTILE", whole, k) for k in (1, 3) if "quartile" in label]
            found += [
                call(name, whole, k)
                for k, ordinal in enumerate(_ORDINALS, 2)
                for name, hint in (("LARGE", Hint.MAX), ("SMALL", Hint.MIN))
                if label & ordinal and hint in target.hints
            ]
        yield from target.like([Part(term, 0) for term in found]) if found else ()

    @cached_property
    def _classes(self) -> dict[str, Any]:
        values = self.grid.along(self.line)
        known, first = np.unique(keys := self.grid.keys(values), return_index=True)
        is_classed = self.strip.content is Content.TEXT and len(known) <= min(_MOST_CLASSES, 0.7 * len(keys))
        return (
            {self.grid.text(values[k]): keys == key for key, k in zip(known, first, strict=True)}
            if is_classed
            else {}
        )

    @cached_property
    def _by_class(self) -> Any:
        return self._folds(list(self._classes.values()))

    def _folds(self, masks: list[Any]) -> Any:
        """(tests, figures): the count, its share, and each fold of each field."""
        counts = np.sum(masks, 1)
        found = [counts, counts / len(self.line)]
        found += [
            np.where(counts > 1, folded(name, np.where(masks, values, np.nan)), np.nan)
            for values in self._fields.values()
            for name in _CONDITIONAL
        ]
        return np.where(counts < len(self.line), found, np.nan).T

    def _stated(self, operands: Operands) -> Iterator[tuple[Part, Any]]:
        """The criteria that the cell's label names, each with the records that meet it."""
        title = operands.target.title
        for text, mask in self._classes.items():
            if text.casefold() in title.casefold() and re.search(
                rf"(?<!\w){re.escape(text)}(e?s|e?d|ing)?(?!\w)", title, re.I if len(text) > 1 else 0
            ):
                yield Part(literally(Const(text), [text]), _NAMED), mask
        if self.strip.content is Content.TEXT:
            for start in re.findall(r"(?:start|begin)\w* with (?:the letter )?\W?(\w+)", title, re.I):
                yield (
                    Part(call("LIKE", start), _NAMED),
                    np.array(
                        [
                            self.grid.text(x).casefold().startswith(start.casefold())
                            for x in self.grid.along(self.line)
                        ]
                    ),
                )
            return
        is_low = bool(re.search(r"<|less|under|below|fewer|before|at most|fail", title, re.I))
        is_even = bool(
            re.search(r"=|or (more|less|above|below|over|under)|at (least|most)|equal|\+|pass", title, re.I)
        )
        limits = [(Part(Const(value), _NAMED + 2), value) for value in operands.stated]
        limits += [
            (x, operands.value_of(x))
            for x in operands.settings(self.strip.content)[:2]
            if x.price < 6 and operands.target.hints & {Hint.COUNT, Hint.TOTAL}
        ]
        values = figures(self.grid.along(self.line)) if limits else np.zeros(0)
        for limit, value in (each for each in limits if values.min() <= each[1] <= values.max()):
            for sign, holds in COMPARISONS.items():
                yield (
                    joined(sign, 1 + 2 * (("<" in sign) != is_low) + 2 * (("=" in sign) != is_even), limit),
                    holds(values, value),
                )
            yield Part(limit.term, limit.price + 4), values == value

    def conditional(self, operands: Operands) -> Iterator[Part]:
        line, whole = self.line, self.line.whole()
        if len(line) < 4:
            return
        if self._classes:
            texts, price = list(self._classes), 4 + math.log2(len(self._classes))
            for test, figure in np.argwhere(operands.target.is_near(self._by_class))[:20].tolist():
                yield self._written(figure, whole, Part(literally(Const(texts[test]), [texts[test]]), price))
        named = list(self._stated(operands))
        tests: list[Test] = [((whole, part), mask) for part, mask in named]
        for position in self.view.fields(line)[:16] if named else ():
            if other := self.view.strip(int(line.steps[len(line) // 2]), position):
                second = _List(
                    operands.layout, replace(other, body=replace(line, position=position))
                )._stated(operands)
                tests += [
                    ((whole, a, line.whole(position), Part(b.term, max(1, b.price + 5))), x & y)
                    for b, y in second
                    for a, x in named
                ]
        for (a, x), (b, y) in combinations(named, 2):
            if self.strip.content is not Content.TEXT:
                tests.append(((whole, a, whole, Part(b.term, max(1, b.price + 5))), x & y))
            elif operands.target.is_near((x | y).sum()):
                yield joined("+", 5, joined("COUNTIFS", 2, whole, a), joined("COUNTIFS", 2, whole, b))
        if tests:
            for test, figure in np.argwhere(
                operands.target.is_near(self._folds([mask for _, mask in tests]))
            ).tolist():
                yield self._written(figure, *tests[test][0])

    def _written(self, figure: int, *test: Term | Part) -> Part:
        if figure < 2:
            count = joined("COUNTIFS", 2, *test)
            return joined("/", 4, count, call("COUNTA", self.line.whole())) if figure else count
        field, fold = divmod(figure - 2, len(_CONDITIONAL))
        name, values = _CONDITIONAL[fold], self.line.whole(list(self._fields)[field])
        return joined(f"{name}IFS", PRICES[name] + 1 + math.log2(len(self._fields)), values, *test)
