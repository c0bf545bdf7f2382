"""The evidence for a rule on decided values: how many cases the changes break, given the other rules."""

import math
from dataclasses import dataclass

import numpy as np

from unwritten.evidence.cliffs import shortfall
from unwritten.ground.rows import Floats, Ints, Mask

TOLERANCE = 1e-6  # sums of dates and decimals leave dust of up to this size
# However many changes break one case, it could have been kept by luck. An equation is harder to meet.
NATS_A_CASE, NATS_AN_EQUATION = 1.5, 3.0
# Where the other rules allow less than this share of the changes, most rows have no alternative at all.
_FEWEST_ALLOWED = 0.15
# A pile-up or a bound that tracks its quantity is evidence too, but knows nothing of the other rules. So it
# counts only up to this multiple of what the changes show.
_BORNE_OUT = 4.0
_OF_EXPECTED = 0.15  # with more exceptions than this share of what chance gives, it is only a tendency
_LN2 = math.log(2)


@dataclass(frozen=True, eq=False)
class Breaches:
    """An entry for each change and each case that it breaks. A change is one plan of one example."""

    change: Ints
    case: Ints
    per_case: float = NATS_A_CASE
    hinted: float = 0  # the breaches that a pile-up at the bound, or other cases' bounds, let one expect
    most: float = math.inf  # no more are believed, whatever the changes show
    exceptions: int = 0
    least: float = 0  # for a rule that only large changes break

    def bits(self, allowed: Mask, weights: Floats) -> float:
        """`weights` has, for each change, how many of its example's values it stands for."""
        some = allowed[self.change]
        change = self.change[some]
        # A change that breaks several cases, as it does a running total, is still one chance.
        share = weights[change] / np.bincount(change)[change] / max(allowed.mean(), _FEWEST_ALLOWED)
        rates = np.bincount(self.case[some], share)
        expected = float(np.minimum(rates, self.per_case).sum() + 1e-3 * np.log1p(rates.sum()))
        expected = min(max(expected, min(self.hinted, _BORNE_OUT * expected), self.least), self.most)
        if self.exceptions > _OF_EXPECTED * expected:
            return 0
        return (
            float(shortfall(np.array(self.exceptions), np.array(expected)))
            if self.exceptions
            else expected / _LN2
        )


def optimality(gains: Floats, allowed: Mask, weights: Floats) -> tuple[float, float]:
    """The bits in so few of the allowed changes being gains, and their share. Chance gives half.

    `gains` and `allowed` are (plans, examples).
    """
    better, worse = ((allowed & some).sum(0) for some in (gains > 0, gains < 0))
    tried = better + worse
    # At a corner of the rules hardly any change is allowed, but each that is could have been a gain.
    chances = np.maximum(
        tried * weights[: len(tried)] / max(allowed.mean(), _FEWEST_ALLOWED), np.minimum(tried, 2)
    )
    share = float(chances @ (better / np.maximum(tried, 1)) / chances.sum()) if tried.any() else 0
    entropy = -sum(p * math.log2(p) for p in (share, 1 - share) if p > 0)
    return float(chances.sum() * (1 - entropy) * (share < 0.5)), share
