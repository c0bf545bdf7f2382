"""The cases of a scope, as arrays."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from unwritten.ground.rows import Ints, Mask
from unwritten.ground.stack import Facts
from unwritten.ground.sums import Sums
from unwritten.rules.syntax import Expression


@dataclass(frozen=True, eq=False)
class Lack:
    """A fact that was asked for and is not there, in some cases."""

    term: Expression  # an attribute, a relation's value, a small table, or an object in quotes
    table: str  # the set or the relation
    member: Ints
    keys: list[Facts]  # what it was asked of


Term = Facts | Sums  # what an expression comes to in each case: a known value, or a sum of decisions


@dataclass(eq=False)
class Frame:
    """A row for each case of a scope. A case exists where all its `guards` are 1 and it is not `void`."""

    member: Ints  # the case's instance
    outer: Frame | None = None  # the cases of the scope around this one
    origin: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # the case's row in `outer`
    own: dict[str, Facts] = field(default_factory=dict)  # the variables that this scope binds
    guards: tuple[Sums, ...] = ()
    void: Mask = field(init=False)  # set while terms are evaluated: one of them named nothing

    def __post_init__(self) -> None:
        self.void = np.zeros(len(self.member), bool)

    def __len__(self) -> int:
        return len(self.member)

    def binds(self, variable: str) -> bool:
        return variable in self.own or (self.outer is not None and self.outer.binds(variable))

    def enter(self) -> Frame:
        """A scope inside this one that binds nothing yet."""
        return Frame(self.member, self, np.arange(len(self)))

    def take(self, rows: Ints, bound: dict[str, Facts] | None = None) -> Frame:
        """These rows, with further variables that have a value for each. Void cases are left out."""
        bound = bound or {}
        if self.void.any():
            kept = np.flatnonzero(~self.void[rows])
            rows, bound = rows[kept], {name: facts.take(kept) for name, facts in bound.items()}
        own = {name: facts.take(rows) for name, facts in self.own.items()} | bound
        guards = tuple(guard.take(rows) for guard in self.guards)
        return Frame(self.member[rows], self.outer, self.origin[rows], own, guards)

    def require(self, facts: Facts) -> Facts:
        """Void the cases in which these facts have no value."""
        self.void |= ~np.isfinite(facts.values)
        return facts
