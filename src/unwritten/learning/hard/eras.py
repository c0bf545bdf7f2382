"""When a rule began or ended: the moment that best divides its cases into broken and kept."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from unwritten.evidence.candidate import Demand
from unwritten.evidence.sample import Table
from unwritten.grammar import prices
from unwritten.ground.rows import Floats

# On one side of the moment, the rule is broken at least this many times as often as on the other.
_CONTRAST = 5.0
# Each side has at least this share of the cases. A week of trouble is no new rule.
_SHORTEST = 0.06
# Exceptions come in bunches, which makes a difference look this much surer than it is.
_BUNCHING = 1.5


@dataclass(frozen=True)
class Turn:
    moment: float  # the first of the later part
    is_start: bool  # the rule holds from then on, rather than until then


def turning_point(demand: Demand, when: Floats, table: Table) -> Turn | None:
    """`when` is given for each case."""
    moments, at = np.unique(when, return_inverse=True)
    if len(moments) < 2:
        return None
    rows = np.bincount(table.member[table.true], minlength=len(table.sample))[demand.member]
    counts = (demand.values, rows) if demand.is_ban else (demand.broken, demand.near)
    broken, cases = (np.cumsum(np.bincount(at, some), dtype=float) for some in counts)

    def fit(broken: Floats, cases: Floats) -> Floats:
        share = broken / np.maximum(cases, 1)
        return np.asarray(xlogy(broken, share) + xlogy(cases - broken, 1 - share))

    early, late = (broken[:-1], cases[:-1]), (broken[-1] - broken[:-1], cases[-1] - cases[:-1])
    gain = (fit(*early) + fit(*late) - fit(broken[-1:], cases[-1:])) / math.log(2) / _BUNCHING
    gain *= np.minimum(early[1], late[1]) >= _SHORTEST * cases[-1]
    best = int(gain.argmax())
    before, after = (part[0][best] / max(part[1][best], 1) for part in (early, late))
    if gain[best] < prices.SINCE + prices.choice(len(moments)) or max(before, after) < _CONTRAST * min(
        before, after
    ):
        return None
    return Turn(float(moments[best + 1]), bool(after < before))
