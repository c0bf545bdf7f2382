"""A rule with its looser versions, such as at most 1, 2, 3 and so on. They share one grounding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.ground.batch import Batch
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats, Rows
from unwritten.rules.syntax import Rule


@dataclass(frozen=True, eq=False)
class Ladder:
    """Each *rung* is a candidate, which lets the strictest rule be missed by its margin."""

    rule: Callable[[float], Rule]  # for a margin
    priors: Floats
    margins: Floats = field(default_factory=lambda: np.zeros(1))  # ascending
    kin: object = None  # equal for ladders that differ only in the objects that they name

    @staticmethod
    def of(rule: Rule, prior: float, kin: object = None) -> "Ladder":
        return Ladder(lambda _: rule, np.array([prior]), kin=kin)

    def scaled(self, factor: float) -> "Ladder":
        return replace(self, priors=self.priors * factor)

    def kept_by(self, batches: Sequence[Batch]) -> "Ladder":
        kept = ~self.faults(batches).any(0)
        return replace(self, priors=self.priors[kept], margins=self.margins[kept])

    def faults(self, batches: Sequence[Batch], rows: Rows | None = None) -> Floats:
        """(examples, rungs): by how much the rung is missed, over all its cases. `rows` save grounding it."""
        # The last row is for a batch's empty places.
        totals = np.zeros((1 + sum(int((batch.example >= 0).sum()) for batch in batches), len(self.margins)))
        for batch in batches:
            own = rows or ground(self.rule(0), batch.stack)
            excess = own.excess(batch.values)
            row, layer = np.nonzero(excess)
            missed = (excess[row, layer, None] - self.margins - 1e-7).clip(0)
            np.add.at(totals, batch.example[own.member[own.case[row]], layer], missed)
        return totals[:-1]
