"""The tables of some examples, and the values that changes may move."""

from functools import cached_property

import numpy as np

from unwritten.evidence.shifts import Movable
from unwritten.grammar.cases import Cases
from unwritten.grammar.values.features import SPARSEST
from unwritten.grammar.values.slots import Slots
from unwritten.grammar.values.table import Table, Value
from unwritten.ground.arrays import groups
from unwritten.rules import syntax as s
from unwritten.rules.build import each


class Study(Slots):
    @cached_property
    def tables(self) -> list[Table]:
        """One for each key of a value, and further ones that join it with a relation."""
        found = []
        rows = Cases.of(self.stack, self.atom)
        for key in dict.fromkeys(line.dimensions for line in self.lines):
            own = [each(self.variables[dimension].name, dimension.set) for dimension in key]
            size = np.prod([self.stack.sets[dimension.set].sizes for dimension in key], 0).sum()
            is_key = len(groups([rows.member, *(rows.values(self.variables[x]) for x in key)])[0]) == len(
                rows
            )
            if not is_key or (len(key) == len(self.variables) and size <= SPARSEST * len(rows)):
                found.append(Table(self, key, own, Cases.of(self.stack, *own)))
            if not is_key or not found or found[-1].key != key:
                found.append(Table(self, key, own if is_key else [self.atom], rows))
        return [*found, *(joined for table in found for joined in table.joins())]

    @cached_property
    def values(self) -> list[Value]:
        """Each in the first table that has it."""
        return [
            next(x for table in self.tables for x in table.values if x.line == line) for line in self.lines
        ]

    @cached_property
    def ordered(self) -> list[s.Dimension]:
        return [dimension for table in self.tables for dimension in table.ordered]

    @cached_property
    def movables(self) -> list[Movable]:
        found = []
        for value in self.values:
            table, has = value.table, value.slots >= 0
            others = (x for x in table.values if x is not value and x.is_moment and not value.is_amount)
            found.append(
                Movable(
                    value.slots[has],
                    table.member[has],
                    [
                        groups.index[has]
                        for groups in table.groupings
                        if len(groups.keys) < 2 or groups.is_plain
                    ],
                    value.grain,
                    value.is_amount,
                    value.sequence.index[has] if value.sequence else None,
                    [other.slots[has] for other in others],
                )
            )
        return found
