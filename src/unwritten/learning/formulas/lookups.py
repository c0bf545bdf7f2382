"""What a record's key fetches from another table: a cell, or a fold of the records that have that key."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from unwritten.learning.formulas.layout import ALIKE, Strip
from unwritten.learning.formulas.operands import Field, Operands, nearness
from unwritten.learning.formulas.target import Part, joined
from unwritten.sheets.book import Content
from unwritten.sheets.evaluation import folded
from unwritten.sheets.grid import BLANK, figures
from unwritten.sheets.terms import Line, Ref, Term, call, refs, stretched
from unwritten.sheets.words import words

_MOST_KEYS, _MOST_LINKS, _MOST_BANDS = 14, 12, 20
_MOST_SCENARIOS = 5  # from worst to best
_SWITCHES = words("scenario case option switch")
_CODES = ("id", "no", "no.", "nr", "code", "number", "#")  # how the title of a key ends
_PRICES = {"SUM": 1, "AVERAGE": 2, "MAX": 3, "MIN": 3}

Link = tuple[Field, Strip, float]  # a field, a list that has its values, and the price of the pair


def literally(key: Term, texts: Iterable[str], *, is_criterion: bool = True) -> Term:
    """A lookup would take "M6*20" for a pattern, and SUMIF would also take "<18" for a comparison."""
    texts = list(texts)
    signs = "".join(sign for sign in "~*?" if any(sign in text for text in texts))
    signs += "=" * (is_criterion and any(text[:1] in ("<", ">", "=") for text in texts))
    return call("LITERALLY", key, signs) if signs else key


def scenarios(operands: Operands) -> Iterator[Part]:
    """The line of a block of alternatives that a cell labelled "Scenario" picks by its number."""
    line, layout = operands.line, operands.layout
    switches = [
        x
        for x in (operands.settings() if len(line) > 1 else ())
        if isinstance(ref := x.term, Ref)
        and operands.value_of(x) in range(1, _MOST_SCENARIOS + 1)
        and words(layout.labels((ref.sheet, *ref.at(0, 0)))[0]) & _SWITCHES
    ]
    if not switches:
        return
    view = layout.view(line)
    is_filled = np.append(view.is_number[line.steps].all(0), False)
    for way in (-1, 1):
        first = line.position + way
        first += way * (first < len(is_filled) - 1 and not is_filled[first])
        block: list[int] = []
        while is_filled[position := first + way * len(block)]:
            if (
                np.ptp(np.diff(values := view.values[line.steps, position].real)) == 0
                and 1900 < values[0] < values[1]
            ):
                break  # the years that head the block
            block.append(position)
        if 1 < len(block) <= _MOST_SCENARIOS:
            yield joined("CHOOSE", 1, switches[0].term, *map(line.beside, sorted(block)))


class Links:
    def __init__(self, operands: Operands) -> None:
        self.operands, self.target, self.grid, self.layout = (
            operands,
            operands.target,
            operands.grid,
            operands.layout,
        )
        self.keyed: list[Link] = []  # in which each value stands once
        self.grouped: list[Link] = []
        for field in operands.fields[: 4 if len(self.target) == 1 else None][: _MOST_KEYS * 2]:
            own = set(self.grid.keys(self.grid.along(field.line[self.target.sample])).tolist()) - {BLANK}
            if len(own) < min(len(self.target), 2) or (len(self.target) == 1 and field.is_later):
                continue
            for strip, count in Counter(x for key in own for x in self.layout.listing.get(key, ())).items():
                if count < 0.5 * len(own) or (strip.content >= Content.TEXT) != (
                    field.content >= Content.TEXT
                ):
                    continue
                if field.content is Content.NUMBER and not self._is_code(field, strip):
                    continue
                if len(self.target) == 1 and self._is_same_block(field.line, strip.body):
                    continue
                is_own = strip in self.layout.through(field.line.cell(len(field.line) // 2))
                is_unique = self.layout.distinct(strip) >= 0.9 * len(strip.body)
                price = (
                    field.part.price / 2
                    + 2 * (field.content is Content.NUMBER)
                    + self.layout.oddness(strip)
                    + 4 * (1 - count / len(own))
                )
                if is_unique and not is_own:
                    self.keyed.append((field, strip, price))
                elif not is_unique and (
                    not is_own or (field.content is Content.TEXT and len(self.target) > 1)
                ):
                    self.grouped.append((field, strip, price + 2 * is_own))
        for links in (self.keyed, self.grouped):
            links[:] = [
                (a, b, price + nearness(rank) / 2)
                for rank, (a, b, price) in enumerate(sorted(links, key=lambda link: link[2])[:_MOST_LINKS])
            ]

    def _is_same_block(self, label: Line, keys: Line) -> bool:
        """Whether a cell's label and the one beside it stand in the same order in the list."""
        listed = self.grid.along(keys[:100]).tolist()
        sheet, row, column = label.cell(0)
        before, own, after = (self.grid[sheet, row + k, column] for k in (-1, 0, 1))
        return bool(own.imag) and not {(before, own), (own, after)}.isdisjoint(pairwise(listed))

    def _is_code(self, field: Field, strip: Strip) -> bool:
        """Amounts recur by chance. Numbers are keys if they lead the table in which each stands once."""
        title = self.layout.view(field.line).title(int(field.line.steps[0]), field.line.position)
        is_named = not words(title).isdisjoint(words(strip.title)) or title == strip.title != ""
        is_unique = self.layout.distinct(strip) >= 0.9 * len(strip.body)
        line = strip.body if is_unique else field.line
        if len(self.target) == 1:
            label = self.layout.labels(field.line.cell(0))[0]
            return is_named or not words(label).isdisjoint(words(strip.title)) or strip.title == label != ""
        return self.layout.view(line).leads(line) or (is_named and strip.title.casefold().endswith(_CODES))

    def _key(self, key: Term, strip: Strip, *, is_criterion: bool) -> Term:
        values = set(self.grid.along(strip.body).tolist()) if strip.content is Content.TEXT else ()
        return literally(key, map(self.grid.text, values), is_criterion=is_criterion)

    def _heads(self) -> Iterator[tuple[Ref, Strip]]:
        """In a cross table, a column's title is a key too. So are the record's other fields."""
        line = self.target.line
        for step in range(line.steps[0] - 1, max(-1, line.steps[0] - (3 if len(line) > 1 else 12)), -1):
            head = replace(line, steps=np.array([step]))
            for strip in self.layout.listing.get(complex(self.grid.keys(self.grid.along(head))[0]), ()):
                if strip not in self.layout.through(head.cell(0)):
                    yield head.whole(), strip
        for field, strip, _ in self.keyed + self.grouped:
            yield field.part.term, strip  # type: ignore[misc]

    def fetched(self) -> Iterator[Part]:
        for field, strip, price in self.keyed:
            keys, key = strip.body, self._key(field.part.term, strip, is_criterion=False)
            yield from self._fetching("LOOKUP", key, keys, price)
            names = [self.grid.text(each).casefold() for each in self.grid.along(keys[:100])]
            if strip.content is Content.TEXT and names == sorted(names):  # where FALSE was left out
                yield from self._fetching("BAND", field.part.term, keys, price + 5)
            for head, tops in (
                self._heads()
                if self.target.content < Content.TEXT
                or strip.line.sheet != self.target.line.sheet
                or len(self.target) == 1
                else ()
            ):
                if (
                    tops.line.across != keys.across
                    and tops.line.sheet == keys.sheet
                    and tops.body.steps[0] - keys.position in (1, 2)
                ):
                    first = Line(keys.sheet, keys.across, int(tops.body.steps[0]), keys.steps).whole()
                    block = stretched(first, tops.body.whole().size, down=keys.across)
                    if self._are_settings(key, replace(keys, position=int(tops.body.steps[0]))):
                        continue
                    ends = [(key, keys.whole()), (head, tops.body.whole())][:: -1 if keys.across else 1]
                    yield joined("CROSS", price + 1, *ends[0], block, *ends[1])
        amounts = self.operands.holding(Content.NUMBER, Content.DATE)[: 3 if len(self.target) == 1 else 10]
        values = figures(self.target.values(amounts))
        for rank, strip in enumerate(self.layout.bands):
            limits = self.grid.along(strip.body).real
            if (
                strip.line.sheet == self.target.line.sheet
                and strip.line.across == self.target.line.across
                and np.isin(self.target.line.steps, strip.body.steps).mean() > 0.8
            ):
                continue
            for amount, row in zip(amounts, values, strict=True):
                bands = np.searchsorted(np.sort(limits), row[row >= limits.min()], "right")
                if len(bands) > 0.7 * len(row) and (len(set(bands)) > 1 or len(row) == 1):
                    name = "BAND" if limits[0] < limits[-1] else "BAND_DOWN"
                    yield from self._fetching(
                        name,
                        amount.term,
                        strip.body,
                        2 + amount.price + nearness(rank) + 2 * (name != "BAND") + 3 * (len(row) == 1),
                    )

    def _are_settings(self, key: Term, listed: Line) -> bool:
        """Labelled figures as unlike as a salary and a rate are read by their addresses, not looked up."""
        values, own = figures(self.grid.along(listed[:50])), self.target.line.cell(0)
        sizes = np.log10(np.abs(values[np.abs(values) > 0]))
        is_titled = self.layout.view(listed).title(int(listed.steps[-1]), listed.position)
        is_label = len(self.target) == 1 and refs(key)[0].at(*own[1:])[0] == own[1]
        return bool(len(sizes) and ((is_label and not is_titled) or sizes.std() > 2 * ALIKE))

    def _fetching(self, name: str, key: Term, keys: Line, price: float) -> Iterator[Part]:
        view = self.layout.view(keys)
        for position in (fields := view.fields(keys)[:30]):
            if self._are_settings(key, replace(keys, position=position)):
                continue
            is_named = self.operands.related(view.title(int(keys.steps[0]), position))
            choice = 0.5 if is_named else 1 + math.log2(len(fields))
            yield joined(
                name, price + choice + 2 * (position < keys.position), key, keys.whole(), keys.whole(position)
            )

    def folds(self) -> Iterator[tuple[Part, bool]]:
        """SUMIF and its kin, each with whether it may be the whole formula. Others may be operands."""
        target, grid = self.target, self.grid
        probes = target.sample[np.argsort(-target.bits[target.sample], kind="stable")[:3]]
        wanted = target.wanted[probes].real
        for rank, (field, strip, price) in enumerate(self.grouped):
            keys, view = strip.body, self.layout.view(strip.line)
            fields = [p for p in view.fields(keys) if view.is_number[keys.steps, p].mean() > 0.3][:24]
            fields = [
                p
                for p in fields
                if (keys.sheet, p) != (target.line.sheet, target.line.position)
                or keys.steps[0] != target.line.steps[0]
            ]
            values = figures(view.values[np.ix_(keys.steps, np.array(fields, int))]).T
            first = (keys.whole(), self._key(field.part.term, strip, is_criterion=True))
            mask = grid.keys(grid.along(keys)) == grid.keys(grid.along(field.line[probes]))[:, None]
            ways: list[tuple[tuple[Term, ...], np.ndarray]] = [(first, mask)]
            for head, other in dict.fromkeys(self._heads()):
                if (
                    other is not strip
                    and head != field.part.term
                    and other.line.position in view.fields(keys)
                    and (other.line.sheet, other.line.across) == (keys.sheet, keys.across)
                ):
                    asked = grid.keys(target.values([Part(head, 0)], probes)[0])
                    also = grid.keys(view.values[keys.steps, other.line.position]) == asked[:, None]
                    ways.append(
                        (
                            (
                                *first,
                                keys.whole(other.line.position),
                                self._key(head, other, is_criterion=True),
                            ),
                            mask & also,
                        )
                    )
            for tests, kept in ways:
                if tests is not first and len(target) > 0.8 * len(keys) and kept.sum(1).max() < 2:
                    continue  # it would only fetch the same record
                extra = price + len(tests) / 2
                if (is_it := self._comes_near(kept.sum(1), wanted)) or (rank < 2 and tests is first):
                    yield joined("COUNTIFS", extra + 1, *tests), bool(is_it)
                chosen = np.where(kept, values[:, None], np.nan)  # (fields, probes, records)
                varies = (folded("MIN", chosen) != folded("MAX", chosen)).any(1)
                for name, own in _PRICES.items():
                    # A product's orders average its price, but they took that from the list.
                    fitting = self._comes_near(folded(name, chosen), wanted) & (varies | (name == "SUM"))
                    for k, position in enumerate(fields):
                        if fitting[k] or (name == "SUM" and rank < 2 and k < 5 and tests is first):
                            yield (
                                joined(
                                    f"{name}IFS",
                                    extra + own + math.log2(len(fields)),
                                    keys.whole(position),
                                    *tests,
                                ),
                                bool(fitting[k]),
                            )

    def _comes_near(self, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        room = 0.51 * self.target.step + 1e-3 * np.abs(wanted)
        return np.asarray((np.abs(values - wanted) <= room).mean(-1) > 0.6)
