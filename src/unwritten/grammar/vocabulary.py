"""All the parts that rules about one sample can be composed from."""

import copy
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from unwritten.data.instance import Kind
from unwritten.evidence.sample import Table
from unwritten.grammar import features, keys, prices, tests
from unwritten.grammar.cases import Cases
from unwritten.grammar.features import Feature
from unwritten.grammar.keys import Key
from unwritten.grammar.schema import Schema
from unwritten.grammar.tests import Test
from unwritten.ground.rows import Floats, Ints, Mask
from unwritten.rules import syntax as s

# A grouping with more groups than this is passed over: nearly all of them would be empty.
MOST_GROUPS = 450_000
# Only simple forms are hunches. Dearer ones are of use only if they beat their price, by up to so many bits.
_BEYOND_PRICE = 3.5


class Vocabulary:
    """With `sifts`, productions leave out what the examples plainly refute. Without, they see none."""

    def __init__(self, schema: Schema, table: Table, sifts: bool = True, most: float = prices.MOST) -> None:
        self.schema, self.table, self.sifts, self.most = schema, table, sifts, most
        own = {a.variable.name: a.objects.facts(at) for a, at in zip(schema.axes, table.objects, strict=True)}
        self.rows = Cases(schema.stack, table.member, own)
        self.features: list[Feature] = features.features(schema, self.rows)
        self.tests: list[Test] = tests.tests(schema, self.features, self.rows)
        self.people: list[Test] = tests.people(schema)
        self.options = keys.keys(schema, self.features)
        self._items: dict[Key, list[Ints]] = {}
        self._weights: dict[s.Expression, Floats] = {}

    def up_to(self, most: float) -> "Vocabulary":
        """The same parts, for forms up to another price."""
        other = copy.copy(self)
        other.most = most
        vars(other).pop("groupings", None)
        return other

    def key_of(self, index: int) -> Key:
        """The key whose items are a dimension's own objects."""
        return self.options[index][0]

    def items(self, key: Key) -> list[Ints]:
        if key not in self._items:
            self._items[key] = key.of_rows(self.table, self.rows)
        return self._items[key]

    def weights(self, term: s.Expression) -> Floats:
        """Per row. A row without the fact adds nothing."""
        if term not in self._weights:
            self._weights[term] = np.nan_to_num(self.rows.values(term))
        return self._weights[term]

    @cached_property
    def amounts(self) -> list[Feature]:
        """The numbers that can be added up, or be limits."""
        return [f for f in self.features if f.kind is Kind.NUMBER and not f.is_place]

    def is_hopeful(self, bits: Any, price: Any) -> Mask:
        """Whether forms that could have so much evidence are worth making."""
        if not self.sifts:
            return np.asarray(price + 0 * bits <= self.most)
        needed = np.maximum(price + np.clip(price - prices.SIMPLE + 1, 0, _BEYOND_PRICE), 2)
        return np.asarray((bits >= needed) & (price <= self.most + prices.FINISH))

    @cached_property
    def groupings(self) -> list[tuple[tuple[Key, ...], float]]:
        """Each choice of up to three keys, or of all the dimensions, with its price. Cheapest first."""
        schema, base = self.schema, max(len(self.schema.axes) - 1, 1)
        chosen = [some for n in range(4) for some in combinations(self.options, n)]
        chosen += [tuple(self.options[: len(schema.axes)])] * (len(schema.axes) > 3)
        found = []
        for some in chosen:
            own = tuple(key for option in some for key in option)
            axes = [key.axis for key in own if key.axis]
            computed = [option for option in some if not option[0].axis]
            price = base + sum(key.price for key in own)
            if (
                not computed
                and len(axes) > 1
                and len(rest := schema.others(*axes)) == 1
                and rest[0] in schema.codes
            ):
                price = prices.CELL
            elif not computed and len(schema.axes) > 2 and {*axes} <= {*schema.codes} - {*schema.times}:
                price += prices.ODD
            elif schema.is_roster and len(own) == 1 and own[0].axis in schema.times:
                price += prices.ODD / 2  # a day's total over all shifts
            price += prices.ODD / 2 * (len(computed) > 1)
            if (
                price <= max(self.most - 3, min(self.most, prices.SIMPLE))
                and self._go_together(own, computed)
                and self.count(own) <= MOST_GROUPS
            ):
                found.append((tuple(sorted(own, key=self._place)), price))
        return sorted(found, key=lambda grouping: grouping[1])

    def _place(self, key: Key) -> tuple[bool, int]:
        return key.axis is None, min(axis.index for axis in key.axes)

    def count(self, own: tuple[Key, ...]) -> float:
        return float(np.prod([np.ones(len(self.schema.stack)), *(key.sizes for key in own)], 0).sum())

    def _go_together(self, own: tuple[Key, ...], computed: list[tuple[Key, ...]]) -> bool:
        fixed = {key.axis for key in own}
        if len({key.variable for key in own}) < len(own) or any(o[0].axes & fixed for o in computed):
            return False
        for (one, *_), (other, *_) in combinations(computed, 2):
            if (
                one.is_geometric
                or other.is_geometric
                or (one.axes == other.axes and not self._cross(one, other))
            ):
                return False
        return len(computed) < 3

    def _cross(self, one: Key, other: Key) -> bool:
        """Two keys of one axis make more groups than either, and fewer than there are objects."""
        (axis,) = one.axes
        if not (one.term and other.term):
            return False
        cases = self.schema.cases(axis)
        pairs = len(
            np.unique(
                [cases.member, *(np.nan_to_num(cases.values(t)) for t in (one.term, other.term))], axis=1
            ).T
        )
        return max(len(one.member), len(other.member)) < pairs < len(cases)
