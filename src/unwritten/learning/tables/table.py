"""A table's rows as one array, less those that the given rules already account for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unwritten.data.examples import Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.rules.syntax import Decision, Force, Model, Sort, Status

# A column of numbers with at most this many values is a menu, such as sizes of memory, and not a measurement.
FEW_VALUES = 12
_NAMES_SHOWN = 20


@dataclass(frozen=True, eq=False)
class Table:
    """`values` is (rows, columns). A category is its position, and NaN is unknown."""

    decisions: tuple[Decision, ...]
    values: Floats
    valid: Mask
    names: tuple[str, ...]
    given: tuple[Rows, ...] = ()
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(examples: Examples, names: Sequence[str], given: Model | None) -> "Table":
        """A rule that is switched off accounts for rows too, so that it does not come back in other words."""
        stack = Stack([Instance(examples.decisions)])
        stated = [r for r in given.rules if r.force is Force.MUST] if given else []
        grounded = tuple(ground(rule, stack) for rule in stated if rule.status is not Status.HUNCH)
        values = np.array([example.values for example in examples], float, order="F")
        valid = np.array([example.valid is not False for example in examples])
        if not valid.any():
            raise InputError("every row is marked invalid. Add some valid rows", examples.items[0].source)
        table = Table(examples.decisions, values, valid, tuple(names), grounded)
        marking = {example.source for example in examples if example.valid is not None}
        unmarked = np.array([e.valid is None and e.source in marking for e in examples])
        unmarked &= (valid & ~unmarked).any()  # where only the invalid rows are marked, the rest are valid
        table = table.without(unmarked, 'Left out, as "valid" is empty')
        return table.without(table.ruled_out(table.values) & ~table.valid)

    def ruled_out(self, values: Floats) -> Mask:
        """The rows that break a given rule."""
        broken = np.zeros(len(values), bool)
        for rows in self.given:
            broken |= rows.excess(values.T).any(0)
        return broken

    def without(self, rows: Mask, why: str = "") -> "Table":
        if not rows.any():
            return self
        return replace(
            self,
            values=np.asfortranarray(self.values[~rows]),
            valid=self.valid[~rows],
            names=tuple(name for name, gone in zip(self.names, rows, strict=True) if not gone),
            notes=(*self.notes, *self.naming(rows, why)) if why else self.notes,
        )

    def without_vague_invalid(self) -> "Table":
        """No rule can be asked to reject a row whose fault may lie in an empty cell."""
        vague = ~self.valid & np.isnan(self.values).any(1)
        return self.without(vague, "Left out, as they are invalid and have empty cells")

    def naming(self, rows: Mask, what: str) -> tuple[str, ...]:
        """A note that lists the rows, if there are any."""
        names = [self.names[row] for row in np.flatnonzero(rows)]
        more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
        listing = f"row{'s' * (len(names) > 1)} {', '.join(names[:_NAMES_SHOWN])}{more}"
        return (f"{what}: {listing}.",) if names else ()

    @cached_property
    def levels(self) -> list[Floats]:
        """The different values of each column, ascending. A Boolean has both, whichever were seen."""
        return [
            np.array([0.0, 1.0]) if decision.sort is Sort.BOOLEAN else np.unique(column[~np.isnan(column)])
            for decision, column in zip(self.decisions, self.values.T, strict=True)
        ]

    def columns(self, *sorts: Sort) -> list[int]:
        """The columns of these sorts that are not constant."""
        return [
            at
            for at, decision in enumerate(self.decisions)
            if decision.sort in sorts and len(self.levels[at]) > 1
        ]

    @cached_property
    def numbers(self) -> list[int]:
        return self.columns(Sort.INTEGER, Sort.REAL)

    @cached_property
    def summable(self) -> list[int]:
        return self.columns(Sort.BOOLEAN, Sort.INTEGER, Sort.REAL)

    @cached_property
    def measurements(self) -> list[int]:
        return [column for column in self.numbers if len(self.levels[column]) > FEW_VALUES]
