"""What a formula may read, each with the bits that it takes to name: neighbours, settings and constants."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.learning.formulas.evidence import SURE, literals
from unwritten.learning.formulas.target import Part, Target, cheapest, joined
from unwritten.sheets.book import Content
from unwritten.sheets.grid import BLANK
from unwritten.sheets.terms import Call, Cell, Const, Line, Ref, Term, call, moved, parts, pinned, refs
from unwritten.sheets.words import Hint, hints, names_a_source, stated, words

_MOST_FIELDS = 120  # of its own sheet, and of others, that one target is tried with
_HEAD_ROWS = 12  # in which the titles of a sheet's periods are sought
_CALENDAR = words("monthly annual yearly payments periods")
_LATER = 2.0  # bits: formulas mostly read what comes before them
_SHARED_WORD = 3.0  # bits: "Tax" is likelier to read "Tax rate" than any other setting
_TAKE_SETTINGS = {*"+-*/^<>", "<=", ">=", "IF", "MIN", "MAX", "EDATE", "WORKDAY", "PMT", "FV", "PV"}
_UNITS = {1: 3.0} | dict.fromkeys([2, 4, 7, 12, 24, 52, 60, 100, 365, 1000, 0.5, 1.5], 5.0)
_UNITS |= dict.fromkeys([3, 5, 10, 30, 40, 360, 365.25, 1440, 3600], 7.5)


class Field(NamedTuple):
    """The cells beside a line, in the same records."""

    part: Part
    line: Line
    content: Content
    is_later: bool


def nearness(rank: float) -> float:
    """The bits for the first, second, ... of a list, counted from 0."""
    return 1 + 1.5 * math.log2(rank + 1)


@lru_cache(maxsize=4096)
def _plain_price(value: float) -> float:
    return _UNITS.get(value) or 4 + 1.1 * float(literals(value))


def roundings(low: float, high: float, most: int = 2) -> list[float]:
    """The shortest decimals between the two, of up to six digits. A final 5 is a little shorter."""
    middle = (low + high) / 2
    rounded = dict.fromkeys(float(f"{k * middle:.{digits}g}") / k for digits in range(1, 7) for k in (1, 2))
    return [each for each in rounded if low <= each <= high][:most]


@dataclass(eq=False)
class Operands:
    target: Target

    def __post_init__(self) -> None:
        self.layout, self.grid, self.line = self.target.layout, self.target.grid, self.target.line
        # A cell on its own may belong to its row or to its column.
        self._words = words(self.target.title)
        self._sorted: dict[Content, list[Part]] = {}
        self._outlines: dict[bool, list[int]] = {}
        first = self.line[:1]
        self.readings = [self.line]
        if len(self.line) == 1:
            self.readings.append(
                Line(first.sheet, not first.across, int(first.steps[0]), np.array([first.position]))
            )

    def related(self, text: str) -> bool:
        return not words(text).isdisjoint(self._words)

    @cached_property
    def fields(self) -> list[Field]:
        """Cheapest first."""
        return sorted((x for line in self.readings for x in self._fields(line)), key=lambda x: x.part.price)

    def _fields(self, line: Line) -> Iterator[Field]:
        view = self.layout.view(line)
        content = view.content[line.steps[self.target.sample]]
        counts = np.array([(content == kind).mean(0) for kind in Content])
        usual = counts[1:].argmax(0) + 1
        is_used = (counts[Content.EMPTY] < 0.7) | (counts[Content.EMPTY] < 1) & view.inside[
            line.steps[self.target.sample]
        ].all(0)
        is_used[line.position] = False
        distances = (np.flatnonzero(is_used) - line.position).tolist()
        ranks: Counter[bool] = Counter()
        before = [
            line.position + d for d in distances if d < 0 and usual[line.position + d] == Content.NUMBER
        ]
        # A subtotal stands for its parts, and a table's first figure, such as a wage, is read from afar.
        likely = {p: nearness(k) + 0.5 for k, p in enumerate(self.outline(line)[::-1])}
        likely |= {p: min(4.5, likely.get(p, 9)) for p in before[:1]}
        heads = view.values[line.steps[0] - 1].tolist()
        if (
            line.steps[0] and len(line) > 1 and heads[line.position] != BLANK
        ):  # the same week of another block
            likely |= {p: min(2.5, likely.get(p, 9)) for p in before if heads[p] == heads[line.position]}
        for distance in sorted(distances, key=lambda d: 2 * d + 0.5 if d > 0 else -d)[:_MOST_FIELDS]:
            position = line.position + distance
            kind = Content(usual[position])
            is_text = kind >= Content.TEXT
            price = (
                min(nearness(ranks[is_text]), likely.get(position, 99))
                + _LATER * (distance > 0)
                + self._either_way
            )
            price -= min(2, price / 3) * self.related(view.title(int(line.steps[0]), position))
            if len(line) == 1:
                cell = replace(line, position=position).cell(0)
                price = min(price + 3 * self._is_entry(cell), self._if_unread(cell))
            own = view.values[line.steps[self.target.sample], position]
            price += 2 * (
                len(own) > 5 and not line.across and bool((own == own[0]).all())
            )  # it may only equal a constant
            ranks[is_text] += 1
            yield Field(
                Part(line.beside(position), price), replace(line, position=position), kind, distance > 0
            )

    def _is_entry(self, cell: Cell) -> bool:
        """Whether it is one period of a long row, under which a labelled figure just happens to stand."""
        own, theirs = (self.layout.through(x)[1] for x in (self.line.cell(0), cell))
        return bool(theirs and len(theirs.body) > 5 and (not own or len(own.line) == 1))

    @cached_property
    def _either_way(self) -> bool:
        """A bit, for a cell on its own that has figures both beside it and above it."""
        views = ((self.layout.view(line), line) for line in self.readings)
        return len(self.readings) > 1 and all(
            x.is_number[line.steps[0], max(0, line.position - 2) : line.position].any() for x, line in views
        )

    def outline(self, line: Line) -> list[int]:
        """The positions of the figures before the line, without those that a later one has summed up."""
        if line.across not in self._outlines:
            view, steps = self.layout.view(line), line.steps[self.target.sample[:6]]
            positions = np.flatnonzero((view.content[steps, : line.position] == Content.NUMBER).any(0))
            positions = positions[-_MOST_FIELDS:]
            values, kept = view.values[np.ix_(steps, positions)].real.T, list[int]()
            for k, own in enumerate(values):
                if kept and own.any():
                    rows = values[kept[::-1]]
                    sums, room = rows.cumsum(0), 1e-9 * np.abs(own).max()
                    fits = (np.abs(sums - own).max(1) <= room) | (
                        np.abs(2 * rows - sums - own).max(1) <= room
                    )
                    fits[0] &= len(set(own.tolist())) > 2
                    if fits.any():
                        del kept[-1 - int(fits.argmax()) :]
                kept.append(k)
            self._outlines[line.across] = positions[kept].tolist()
        return self._outlines[line.across]

    def holding(self, *contents: Content) -> list[Part]:
        return [field.part for field in self.fields if field.content in contents]

    @cached_property
    def numbers(self) -> list[Part]:
        """With the digits that stand in text, as in a piece that was cut from a code."""
        texts = [joined("VALUE", 1, part) for part in self.holding(Content.TEXT)[:6]]
        values = self.target.values(texts)
        return cheapest(
            [
                *self.holding(Content.NUMBER),
                *(x for x, row in zip(texts, values, strict=True) if np.isnan(row).mean() < 0.3),
            ]
        )

    @cached_property
    def previous(self) -> list[Part]:
        """Cells of the record before. Those after the target are likelier, as closing balances are."""
        line = self.line
        some = [x for x in self.fields if x.content < Content.TEXT and x.line.across == line.across][:30]
        found = [Part(line.beside(x.line.position, -1), x.part.price + 3 - 3 * x.is_later) for x in some]
        return [Part(line.beside(line.position, -1), 2), *found] if len(line) > 1 else found[:4]

    @cached_property
    def aligned(self) -> list[Part]:
        """The same record of other tables, as in Actual!B2 - Budget!B2."""
        line = self.line
        if len(line) == 1:
            return self._same_period() if self.target.bits[0] > SURE else []
        shifts = {(sheet, 0): 2.0 for sheet in range(len(self.grid.values)) if sheet != line.sheet}
        # Where the records' names or years recur.
        for field in sorted(self.fields, key=lambda x: x.line.position)[:3]:
            first, last = self.grid.keys(self.grid.along(field.line[[0, -1]])).tolist()
            for names in self.layout.listing.get(first, [])[:20] if first != last else ():
                keys = self.grid.keys(self.grid.along(names.body))
                if names.line.across == line.across and last in keys:
                    start, stop = (names.body.steps[np.argmax(keys == key)] for key in (first, last))
                    if stop - start == line.steps[-1] - line.steps[0]:
                        shifts[names.line.sheet, int(start - line.steps[0])] = 0
        found = []
        for strip in self.layout.lists:
            other, shift = strip.body, int(strip.body.steps[0] - line.steps[0])
            if strip.content >= Content.TEXT:
                continue
            prices = {shift: 2.0 + 2 * (other.across != line.across)} if len(other) == len(line) > 2 else {}
            for (sheet, known), price in shifts.items() if other.across == line.across else ():
                if (
                    sheet == other.sheet
                    and other.steps[0] <= line.steps[len(line) // 2] + known <= other.steps[-1]
                ):
                    prices[known] = price
            for shift, price in prices.items():
                if (other.sheet, other.across, shift) != (line.sheet, line.across, 0):
                    is_related = self.related(f"{strip.title} {self.grid.book.pages[other.sheet].name}")
                    if other.sheet == line.sheet and strip.title == self.target.title:
                        price += 2  # another scenario, which has a formula of its own
                    elif is_related or Hint.DRIVER in hints(strip.title):
                        price -= _SHARED_WORD
                    found.append(Part(line.paired(replace(other, steps=line.steps + shift)), price))
        found = [Part(x.term, x.price + 3.5 + math.log2(len(found))) for x in cheapest(found, _MOST_FIELDS)]
        return found + [
            Part(moved(x.term, 0, -1), x.price + 2.5)
            for x in found[:60]
            if line.across and isinstance(x.term, Ref)
        ]

    def _same_period(self) -> list[Part]:
        """For a cell on its own: the figures of other sheets' columns with its title, and of those before."""
        sheet, row, column = self.line.cell(0)
        above = self.grid.values[sheet][:row, column]
        heads = above[(above.imag > 1) | ((above.real >= 1990) & (above.real <= 2100))][-3:]
        cells = [
            (other, k, there)
            for other, values in enumerate(self.grid.values)
            for there in np.flatnonzero(np.isin(values[:_HEAD_ROWS], heads).any(0))[:1].tolist()
            for k in np.flatnonzero(
                (values[:_MOST_FIELDS, there].imag == 0) & (values[:_MOST_FIELDS, there] != 0)
            ).tolist()
            if other != sheet
        ]
        found = [
            Part(
                pinned(*x), 3 + math.log2(len(cells)) - _SHARED_WORD * self.related(self.layout.labels(x)[0])
            )
            for x in cells
        ]
        return [
            *cheapest(found, 60),
            *(
                Part(moved(x.term, 0, -1), x.price + 2)
                for x in cheapest(found, 20)
                if isinstance(x.term, Ref)
            ),
        ]

    def around(self) -> list[Part]:
        """For a cell on its own: the sheet's other figures, nearest first."""
        sheet, row, column = self.line.cell(0)
        top = max(0, row - _MOST_FIELDS)
        cells = np.argwhere(self.layout.views[sheet, False].is_number[top : row + 20]) + np.array([top, 0])
        order = np.argsort(np.abs(cells - (row, column)).sum(1) + 20 * (cells[:, 0] > row), kind="stable")
        found = enumerate(cells[order[1:_MOST_FIELDS]].tolist())
        # The last period of a row is likelier than the others.
        return [
            Part(pinned(sheet, i, j), nearness(k) + 3 * (self.grid[sheet, i, j + 1] != BLANK))
            for k, (i, j) in found
        ]

    @cached_property
    def _settings(self) -> list[tuple[Cell, float]]:
        """Cheapest first: those whose label shares a word with the target's, then the nearest."""
        line, view = self.line, self.target.view
        sheet, row, column = line.cell(0)
        first, last = int(line.steps[0]), int(line.steps[-1])
        found: dict[Cell, float] = {}
        joined_to = view.fields(line)
        ordered = sorted(
            self.layout.settings,
            key=lambda x: (x[0][0] != sheet, x[1] > 2, abs(x[0][1] - row) + 2 * abs(x[0][2] - column)),
        )
        for cell, price in ordered[: _MOST_FIELDS * (2 if len(line) > 1 else 1)]:
            step, position = cell[:0:-1] if line.across else cell[1:]
            if cell[0] == sheet and first <= step <= last and (strip := view.strip(step, position)):
                is_field = strip.line.steps[0] <= first + 1 and strip.line.steps[-1] >= last - 1
                is_field &= position == line.position or position in joined_to
                if (len(line) == 1 and position == line.position) or (
                    len(line) > 1 and is_field and step > first
                ):
                    continue
                if is_field and 1 < (self.target.wanted == self.grid[cell]).sum() < len(line):
                    continue  # the first record's own value of a class
                price += 3 * (is_field and len(line) > 1 and position != line.position)
            if len(line) > 1 and self.layout.is_derived(cell):
                if self._is_chance(cell):
                    continue
                price += 4 * (cell[1] > row)
            label, value = " ".join(self.layout.labels(cell)), self.grid[cell].real
            price += 2 + nearness(len(found)) + self._away(cell[0]) + 3 * (not label.strip())
            if self.related(label):
                price = min(price - 1, 4 + price / 5)
            elif value in _UNITS and Hint.RATIO not in hints(label):
                price += 4 * (value in (1, 12, 24, 60, 100) or cell[0] != sheet)
            is_band = any(
                x in self.layout.bands and len(x.body) > 3 and self.layout.view(x.line).leads(x.line)
                for x in self.layout.through(cell)
                if x
            )
            found[cell] = min(price + 4 * is_band, self._if_unread(cell))
        # A figure that heads a field or closes it: the marks that were possible, a weight, a total.
        heads = [x for x in self.fields if x.content is Content.NUMBER][:12]
        for field in [*heads, Field(Part(Const(0), 3), line, Content.NUMBER, False)] if len(line) > 1 else ():
            steps = [
                *range(first - 1, max(-1, first - 5), -1),
                *range(last + 1, min(last + 4, len(view.content))),
            ]
            for rank, step in enumerate(s for s in steps if view.is_number[s, field.line.position]):
                cell = view.line(field.line.position, [step]).cell(0)
                if step > last and self.layout.is_derived(cell) and self._is_chance(cell):
                    continue
                found[cell] = min(
                    found.get(cell, math.inf),
                    1.5
                    + field.part.price / 2
                    + rank
                    + (step > last)
                    * (1 if hints(view.label(step, field.line.position)) & {Hint.TOTAL, Hint.SETTING} else 5),
                )
        return sorted(found.items(), key=lambda each: each[1])

    def _away(self, sheet: int) -> float:
        """One cell seldom reads a setting of another sheet, unless that is a sheet of inputs."""
        is_apart = len(self.line) == 1 and not names_a_source(self.grid.book.pages[sheet].name)
        return (sheet != self.line.sheet) * (1 + 5 * is_apart)

    def _if_unread(self, cell: Cell) -> float:
        """A model has no input that it does not use, so one that no formula reads is missing from some."""
        unread, own = self.layout.unread, self.line.cell(0)
        if cell[0] != own[0] and not names_a_source(self.grid.book.pages[cell[0]].name):
            return math.inf
        return math.log2(len(unread)) - 2 + 5 * (cell > own) if cell in unread else math.inf

    def settings(self, content: Content = Content.NUMBER) -> list[Part]:
        if content not in self._sorted:
            pages, kind = self.grid.book.pages, int(content)
            self._sorted[content] = [
                Part(pinned(*at), price)
                for at, price in self._settings
                if pages[at[0]].content.item(at[1:]) == kind
            ]
        return self._sorted[content]

    @cached_property
    def rates(self) -> list[tuple[Part, float]]:
        return [(x, value) for x in self.settings()[:12] if 0 < (value := self.value_of(x)) < 1]

    def is_in_years(self, part: Part) -> bool:
        if not isinstance(ref := part.term, Ref):
            return False
        label = " ".join(self.layout.labels((ref.sheet, *ref.at(*self.line.cell(0)[1:]))))
        return bool(re.search(r"\b(years|yrs)\b", label, re.I))

    def value_of(self, setting: Part) -> float:
        (ref,) = refs(setting.term)
        return float(self.grid.values[ref.sheet][ref.at(0, 0)].real)

    @cached_property
    def factors(self) -> tuple[list[Part], Floats]:
        """The settings, and how they become factors: a mark-up, a discount, a year's rate by the month."""
        settings = [(part, self.value_of(part)) for part in self.settings()]
        made = [*settings, *((joined("NEG", 2, part), -value) for part, value in settings[:40])]
        made += [x for part, value in settings[:40] for x in as_factors(part, value)]
        for (a, x), (b, y) in permutations([each for each in settings[:8] if each[1]], 2):
            made += [(joined("*", 3, a, b), x * y), (joined("/", 3, a, b), x / y)]
        made += [(joined("*", 0, part, 12), 12 * x) for part, x in settings[:12] if self.is_in_years(part)]
        made += [(joined("*", 4, part, k), k * x) for part, x in settings[:4] for k in (1.5, 2) if x > 12]
        made.append((Part(call("PI"), 7), math.pi))
        return [part for part, _ in made], np.array([value for _, value in made])

    def named(self, low: float, high: float, most: int = 2, partner: Part | None = None) -> list[Part]:
        """Ways to write a number that lies between the two: with settings, and as a constant.

        Of two settings with that value, the one in the column of `partner`, or named after it, is its own.
        """
        made, values = self.factors
        found = cheapest((made[k] for k in np.flatnonzero((low <= values) & (values <= high))), 12)
        found = cheapest(
            (Part(x.term, min(x.price - 0.5, 2) if self._belongs(x, partner) else x.price) for x in found), 3
        )
        constants = [
            self.constant(value) for value in roundings(low, high, most) if self._may_be_typed(value)
        ]
        return cheapest([*found, *constants])

    def _may_be_typed(self, value: float) -> bool:
        """Some constant leads from any cell to any other, so one cell may have only the usual ones."""
        if len(self.line) > 1 or value in self.stated or value in self.layout.stated[self.line.sheet]:
            return abs(value) > 1e-5 and (len(self.line) > 8 or bool(literals(value) < 17))
        is_rate = (
            0 < value < 1.5
            and round(value * (400 if Hint.PERCENTAGE in self.target.hints else 20), 9) % 1 == 0
        )
        return (
            value in _UNITS
            or is_rate
            or (value > 0 and value % 1 == 0 and len(f"{value:.0f}".strip("0")) <= 2)
        )

    def labelled(self, part: Part) -> Part:
        """With settings in place of constants, since a formula should follow a setting when it changes.

        A small whole number equals some cell by chance, so that cell's label must speak for it.
        """

        def change(term: Term) -> Term:
            if isinstance(term, Call):
                fixed = 99 if term.name in _TAKE_SETTINGS else 0
                return Call(
                    term.name, tuple(change(x) if fixed or isinstance(x, Call) else x for x in term.arguments)
                )
            if not isinstance(term, Const) or isinstance(term.value, str) or term.value in (0, 1):
                return term
            for setting in self.named(term.value - 1e-12, term.value + 1e-12, 0):
                ref, others = next(iter(refs(setting.term)), None), refs(setting.term)[1:]
                label = " ".join(self.layout.labels((ref.sheet, *ref.at(0, 0)))) if ref else ""
                is_meant = self.related(label) or "per " in label.casefold()
                is_meant |= bool(ref and setting.term != ref and self.is_in_years(Part(ref, 0)))
                is_telling = (
                    term.value not in (*_UNITS, *self.stated)
                    and (len(self.line) > 1 or setting.price < 9)
                    and setting.price < 15 - 4 * (term.value % 1 == 0 and term.value < 100)
                )
                is_telling &= ref is not None and not self.layout.is_derived((ref.sheet, *ref.at(0, 0)))
                if ref and not others and ((is_meant and setting.price < 12) or is_telling):
                    return setting.term
            return term

        return (
            Part(change(part.term), part.price)
            if any(isinstance(x, Const) for x in parts(part.term))
            else part
        )

    def _is_chance(self, cell: Cell) -> bool:
        """Of a statistic or a counter: whether it is so short that a constant explains it better."""
        return bool(literals(self.grid[cell].real) < 9) and Hint.TOTAL not in hints(
            self.layout.labels(cell)[0]
        )

    def _belongs(self, setting: Part, partner: Part | None) -> bool:
        field = next((x.line for x in self.fields if x.part == partner), None)
        if field is None or not isinstance(ref := setting.term, Ref):
            return False
        cell = (ref.sheet, *ref.at(0, 0))
        title = self.layout.view(field).title(int(field.steps[0]), field.position)
        is_over = cell[0] == field.sheet and cell[1 if field.across else 2] == field.position
        is_over &= cell[2 if field.across else 1] not in field.steps
        label = " ".join(self.layout.labels(cell))
        return (bool(title) and title.casefold() in self.layout.labels(cell)[field.across].casefold()) or (
            is_over
            and (
                abs(cell[2 if field.across else 1] - field.steps[0]) <= 3
                or not words(title).isdisjoint(words(label))
            )
        )

    @cached_property
    def stated(self) -> set[float]:
        return {
            round(x, 8) for k in stated(self.target.title) for x in ((k, 1 + k, 1 - k) if k < 1 else (k,))
        }

    def constant(self, value: float) -> Part:
        """What a title states costs next to nothing, and taxes and discounts are round percentages."""
        price = _plain_price(abs(value))
        if 0 < value < 1.3 and round(value * 200, 9) % 1 == 0 and Hint.PERCENTAGE in self.target.hints:
            price = min(price, 5 if value <= 0.3 else 8)
        if value in self.layout.stated[self.line.sheet]:
            price = min(price, 5)
        price -= 3 * (value == 100 and self.target.is_percentage)
        price -= 2 * (value == 12 and not self._words.isdisjoint(_CALENDAR))
        if len(self.line) == 1 and value not in (1, 12, 100):
            price += 3 + 3 * (round(value * 100, 9) % 1 > 0)
        return Part(Const(value), (3 if value in self.stated else price) + (value < 0))


def as_factors(part: Part, value: float) -> Iterator[tuple[Part, float]]:
    """What is commonly made of a rate or a percentage before it multiplies. `value` is a typical one."""
    if 1 < value <= 100:
        yield from ((joined("/", 3, part, 100), value / 100),)
        part, value = joined("/", 2, part, 100), value / 100
    if abs(value) < 1:
        yield joined("+", 2, 1, part), 1 + value
        yield joined("-", 2, 1, part), 1 - value
        yield (monthly := joined("/", 3, part, 12)), value / 12
        yield joined("+", 1, 1, monthly), 1 + value / 12
