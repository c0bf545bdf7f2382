"""A rule with its looser versions, such as at most 1, 2, 3 and so on. They share one grounding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from unwritten.data.examples import Example
from unwritten.ground.batch import batches
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Floats
from unwritten.rules.syntax import Rule


@dataclass(frozen=True, eq=False)
class Ladder:
    """Each *rung* is a candidate, which lets the strictest rule be missed by its margin."""

    rule: Callable[[float], Rule]  # for a margin
    priors: Floats
    margins: Floats = field(default_factory=lambda: np.zeros(1))  # ascending

    @staticmethod
    def of(rule: Rule, prior: float) -> "Ladder":
        return Ladder(lambda _: rule, np.array([prior]))


def overshoots(ladders: Sequence[Ladder], examples: Sequence[Example]) -> Floats:
    """(examples, ladders): by how much the strictest rule is missed, at worst."""
    worst = np.zeros((len(examples) + 1, len(ladders)))  # the last row is for a batch's empty places
    for batch in batches(examples):
        for i, ladder in enumerate(ladders):
            rows = ground(ladder.rule(0), batch.stack)
            np.maximum.at(worst[:, i], batch.example[rows.member[rows.case]], rows.excess(batch.values))
    return worst[:-1]
