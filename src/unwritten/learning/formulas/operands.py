"""What a formula may read, each with the bits that it takes to name: neighbours, settings, other tables."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from unwritten.learning.formulas.evidence import literal
from unwritten.rules.names import normal
from unwritten.rules.syntax import Fold
from unwritten.sheets import terms as t
from unwritten.sheets.book import Content, Place
from unwritten.sheets.evaluation import evaluate, folded
from unwritten.sheets.tables import Table, Vector
from unwritten.sheets.words import Hint, hints

_SHORT = 20  # records: a list of settings, or of bands, is no longer
_MOST_SETTINGS = 40  # that one vector is tried with
_MOST_LINKS = 24  # to other tables, from one
_LISTED = 0.7  # the share of its cells that a vector must find in a key to refer to it
_SHARED_WORD = 3.0  # bits: "Tax" is likelier to read "Tax rate" than any other setting


@dataclass(frozen=True)
class Operand:
    term: t.Term
    price: float


def nearness(rank: int) -> float:
    """The bits for the first, second, ... of a list, counted from 0."""
    return 1 + 1.5 * math.log2(rank + 1)


def neighbours(target: Vector, content: Content = Content.NUMBER) -> list[Operand]:
    """The table's other vectors, nearest first. Formulas mostly read what comes before them."""
    others = [v for v in target.table.holding(content) if v is not target and v.filled.any()]
    others.sort(
        key=lambda v: (
            target.position - v.position
            if v.position < target.position
            else 2 * (v.position - target.position)
        )
    )
    return [Operand(t.Own(vector), nearness(rank)) for rank, vector in enumerate(others)]


def _words(*texts: str) -> set[str]:
    return {word for text in texts for word in normal(text).split("_") if len(word) > 2}


@dataclass
class Surroundings:
    """The tables of one book, and the ways in which one can refer to another."""

    tables: Sequence[Table]
    _looked_up: dict[Table, list[Operand]] = field(default_factory=dict)
    _groupings: dict[Table, list[tuple[Vector, Vector]]] = field(default_factory=dict)

    def order(self, place: Place) -> tuple[int, int, int]:
        """For reading order."""
        return self._pages[place.page.name], place.row, place.column

    @cached_property
    def _pages(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(dict.fromkeys(table.page.name for table in self.tables))}

    @cached_property
    def _settings(self) -> list[tuple[t.Fixed, set[str]]]:
        """The cells that stand alone, or in a short list of names and numbers; with their labels' words."""
        found: dict[Place, tuple[t.Fixed, set[str]]] = {}
        for table in sorted(self.tables, key=len):
            numbers = table.holding(Content.NUMBER)
            is_list = len(table) == 1 or (len(table) <= _SHORT and len(numbers) <= 2 and table.is_main)
            labels = table.holding(Content.TEXT)[:1] if len(table) > 1 else []
            # A labelled number that lies close to a table is taken for a line of it, with one cell filled.
            for vector in (
                v for v in numbers if is_list or (v.title and v.filled[0] and v.filled.sum() == 1)
            ):
                for record in np.flatnonzero(vector.filled & (vector.values != 0)).tolist():
                    words = _words(vector.title, table.label, *(str(v.place(record).value) for v in labels))
                    found.setdefault(vector.place(record), (t.Fixed(vector, record), words))
        return list(found.values())

    def settings(self, target: Vector) -> list[Operand]:
        """Likeliest first: those whose label shares a word with the target's, then the nearest."""
        table, here = target.table, target.place(0)
        words = _words(target.title, table.label)

        def remoteness(setting: tuple[t.Fixed, set[str]]) -> tuple[bool, bool, bool, int]:
            cell, place = setting[0], setting[0].place
            is_total = len(table) > 1 and cell.vector.table.parent is not None
            steps = abs(place.row - here.row) + 3 * abs(place.column - here.column)
            return not words & setting[1], is_total, place.page is not here.page, steps

        def is_usable(cell: t.Fixed) -> bool:
            other = cell.vector.table
            if (other.page, other.area) != (table.page, table.area):
                return True
            # A table's totals follow from its records. A share of one is written with its SUM.
            is_total = other.parent is table and bool(hints(other.label) - {Hint.SETTING, Hint.RESULT})
            is_total |= other.parent is table and not other.label
            return (
                other.parent is not None
                and other is not table
                and other.across == table.across
                and not is_total
            )

        near = sorted((each for each in self._settings if is_usable(each[0])), key=remoteness)
        return [
            Operand(cell, 3 + nearness(rank) + (-_SHARED_WORD if words & label else 5 * is_common(cell)))
            for rank, (cell, label) in enumerate(near[:_MOST_SETTINGS])
        ]

    def others(self, table: Table) -> Iterator[Table]:
        """The lists elsewhere in the book."""
        return (o for o in self.tables if len(o) > 1 and (o.page, o.area) != (table.page, table.area))

    @cached_property
    def _values(self) -> dict[Vector, frozenset[float]]:
        vectors = (vector for table in self.tables if len(table) > 1 for vector in table.vectors)
        return {vector: frozenset(vector.values[vector.filled].tolist()) for vector in vectors}

    def shares(self, vector: Vector) -> Iterator[tuple[Vector, float]]:
        """The vectors elsewhere that have some of its values, each with the share of them that it has."""
        if (own := self._values.get(vector)) and not (vector.content is Content.NUMBER and vector.decimals):
            for table in self.others(vector.table):
                for other in table.holding(vector.content):
                    if not own.isdisjoint(self._values[other]):
                        yield other, len(own & self._values[other]) / len(own)

    def links(self, table: Table) -> list[tuple[Vector, Vector]]:
        """Pairs of one of its vectors and a key of another table that lists its values."""
        found = [
            (vector, keys)
            for vector in table.vectors
            if vector.distinct > 1
            for keys, share in self.shares(vector)
            if share >= 0.5
            and keys.distinct >= 0.9 * keys.filled.sum()
            and (vector.content is not Content.NUMBER or keys.table.is_main or keys is keys.table.vectors[0])
            and np.isin(vector.values[vector.filled], keys.values).mean() >= _LISTED
        ]
        found.sort(key=lambda link: (link[1].table.vectors.index(link[1]), link[0].content is Content.NUMBER))
        return found[:_MOST_LINKS]

    def groupings(self, table: Table) -> list[tuple[Vector, Vector]]:
        """Pairs of one of its vectors and a vector in which those values recur."""
        if table not in self._groupings:
            usable = [vector for vector in table.vectors if len(table) > 1 and is_criterion(vector)]
            found = [
                (key, keys)
                for key in usable
                for keys, share in self.shares(key)
                if share >= 0.5 and (keys.table.is_main or not keys.table.across) and not keys.is_key
            ]
            found.sort(key=lambda pair: (not pair[0].is_key, pair[0].content is Content.NUMBER))
            found += [(key, key) for key in usable if key.content is Content.TEXT and not key.is_key]
            self._groupings[table] = found[:_MOST_LINKS]
        return self._groupings[table]

    def looked_up(self, table: Table) -> list[Operand]:
        """All that its records can fetch from other tables, cheapest first."""
        if table not in self._looked_up:
            found = (
                [*self._exact(table), *self._banded(table), *self._aligned(table)] if len(table) > 1 else []
            )
            self._looked_up[table] = sorted(found, key=lambda operand: operand.price)
        return self._looked_up[table]

    def folds(self, target: Vector) -> list[Operand]:
        """Folds that are worked out on the way: the average of the tests, the sum spent on a category."""
        table = target.table
        found = [
            Operand(t.Across(fold, block), 4 + nearness(rank) + price)
            for rank, block in enumerate(_blocks(target)[:2])
            for fold, price in ((Fold.SUM, 0), (Fold.MEAN, 0), (Fold.MIN, 1), (Fold.MAX, 1))
        ]
        for rank, (key, keys) in enumerate(self.groupings(table)[:2]):
            sources = [v for v in keys.table.holding(Content.NUMBER) if v is not keys and v is not target]
            price = 5 + nearness(rank) + math.log2(len(sources) + 1)
            if key is not target and key.content is Content.TEXT:
                found += [Operand(t.Grouped(Fold.SUM, key, keys, v), price) for v in sources[-4:]]
                found.append(Operand(t.Grouped(Fold.COUNT, key, keys, keys), price + 1))
        return found

    def _exact(self, table: Table) -> Iterator[Operand]:
        for rank, (key, keys) in enumerate(self.links(table)):
            for values in keys.table.vectors:
                if values is not keys and values.filled.any():
                    leftwards = 2 * (values.position < keys.position)
                    price = nearness(rank) + math.log2(len(keys.table.vectors)) + leftwards
                    yield Operand(t.Lookup(key, keys, values), price)

    def _banded(self, table: Table) -> Iterator[Operand]:
        numbers = table.holding(Content.NUMBER)
        for bands in self.others(table) if table.is_main else ():
            if len(bands) > _SHORT or len(bands.vectors) > 6:
                continue
            for keys in bands.holding(Content.NUMBER):
                steps = np.diff(keys.values)
                if not ((steps > 0).all() or (steps < 0).all()):
                    continue
                price = 3 + math.log2(len(numbers) * len(bands.vectors) + 1) + 2 * (steps[0] < 0)
                for key in numbers:
                    band = evaluate(t.Lookup(key, keys, keys, exact=False), len(table))
                    if np.isnan(band).mean() < 1 - _LISTED and len(np.unique(band[~np.isnan(band)])) > 1:
                        for values in (v for v in bands.vectors if v is not keys and v.filled.all()):
                            yield Operand(
                                t.Lookup(key, keys, values, exact=False),
                                price + 2 * (values.position < keys.position),
                            )

    def _aligned(self, table: Table) -> Iterator[Operand]:
        """The same record of a table that is as long, as in Actual!B2 - Budget!B2."""
        alike = [other for other in self.others(table) if len(other) == len(table) > 2]
        for other in alike:
            numbers = other.holding(Content.NUMBER)
            price = 2 + math.log2(len(alike) * len(numbers) + 1) + 2 * (other.across != table.across)
            yield from (Operand(t.Own(vector), price) for vector in numbers if vector.distinct > 1)


def _blocks(target: Vector) -> list[tuple[Vector, ...]]:
    """Runs of three or more like vectors before the target, nearest first: Quiz 1 to Quiz 5, say."""
    before = [v for v in target.table.holding(Content.NUMBER) if v.position < target.position]
    by_title = groupby(before, lambda v: re.sub(r"\d+", "", v.name))
    blocks = [run for _, some in by_title if len(run := tuple(some)) > 2]
    typed = [v for v in before if v.filled.any() and not (v.step or v.hints)]
    cuts = [k for k, pair in enumerate(pairwise(typed), 1) if not are_alike(*pair)]
    blocks += [
        tuple(typed[start:stop]) for start, stop in pairwise([0, *cuts, len(typed)]) if stop - start > 2
    ]
    return sorted(dict.fromkeys(blocks), key=lambda block: -block[-1].position)


def are_alike(a: Vector, b: Vector) -> bool:
    """Neighbours with numbers of about the same size."""
    sizes = [float(folded(Fold.MEAN, np.abs(vector.values))) for vector in (a, b)]
    return abs(a.position - b.position) == 1 and not max(sizes) > 3 * min(sizes)


def is_common(cell: t.Term) -> bool:
    """A small whole number in a list equals the constant in some formula by chance."""
    return isinstance(cell, t.Fixed) and len(cell.vector.table) > 1 and cell.place.code in range(13)


def is_criterion(vector: Vector) -> bool:
    """SUMIF would take "<18" for a comparison, and "A*" for a pattern."""
    codes = np.unique(vector.values[vector.filled]).astype(int) if vector.content is Content.TEXT else ()
    return not any(re.search(r"^[<>=]|[*?~]", vector.table.page.texts[code]) for code in codes)


def constant(value: float) -> Operand:
    """Dearer than any setting with that value, since a formula should follow the setting when it changes."""
    return Operand(t.Const(value), 5 + 1.3 * literal(value))
