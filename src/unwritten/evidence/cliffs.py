"""An observed extreme is no limit: a limit shows as a pile-up of values at the bound.

Left to chance, values thin out ever faster towards the edge. So the step beyond the highest value would hold
at most as much, beside the last step, as that holds beside the one before it.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from unwritten.ground.rows import TOLERANCE, Floats

# A bound is tried with exceptions if they are at most this many for each value that just keeps it...
MOST_BROKEN = 0.3
# ...and at most this share of what the pile-up lets one expect.
_OF_EXPECTED = 0.4
# Mixed populations thin out more slowly than each of their parts.
_MIXTURE = 1.25
# A pile-up is believed to go on growing by at most this factor a step.
_STEEPEST = 4.0


@dataclass(frozen=True)
class Edges:
    """Per histogram and level, if that level were the upper bound."""

    beyond: Floats  # the values above it
    at: Floats  # those within a step below it
    expected: Floats  # how many there would be above it, were it no limit

    @staticmethod
    def of(levels: Floats, counts: Floats, unit: float) -> "Edges":
        """`levels` ascend, and `counts` is (histograms, levels)."""
        below = np.concatenate([np.zeros((len(counts), 1)), counts.cumsum(1)], 1)
        one, two = (below[:, np.searchsorted(levels, levels - k * unit + TOLERANCE)] for k in (1, 2))
        at = below[:, 1:] - one
        slope = np.minimum(_MIXTURE * at / (one - two + 1), _STEEPEST)
        return Edges(below[:, -1:] - below[:, 1:], at, at * slope)

    @property
    def bits(self) -> Floats:
        """The most evidence that such a bound could have."""
        is_tried = (self.beyond <= MOST_BROKEN * self.at) & (self.beyond <= _OF_EXPECTED * self.expected)
        return np.asarray(is_tried * shortfall(self.beyond, self.expected))


def shortfall(seen: Any, expected: Any) -> Floats:
    """The bits in seeing so few of something rare, where more were expected. Of numbers, or of arrays."""
    ratio = np.maximum(seen, 1e-9) / np.maximum(expected, 1e-9)
    return np.asarray(np.where(ratio < 1, expected - seen + seen * np.log(ratio), 0) / math.log(2))


def unit_of(levels: Floats, counts: Floats, step: float, usual: float = 0) -> float:
    """The width in which to look for a pile-up: a step, or less if the values lie closer together.

    Values that all lie closer than the `usual` amount of one decision are themselves the pile-up.
    """
    if len(levels) < 2 or levels[-1] - levels[0] <= usual:
        return step
    mean = levels @ counts / counts.sum()
    deviation = math.sqrt((levels - mean) ** 2 @ counts / counts.sum())
    return max(min(step, deviation / 2), float(np.median(np.diff(levels))))


def rounded_up(levels: Floats, counts: Floats) -> float:
    """The limit that these values, which reach up to it, suggest. People choose round numbers.

    The highest few lie about as far apart as the highest does from the limit.
    """
    top = np.repeat(levels[-6:], counts[-6:].clip(max=6).astype(int))[-6:]
    highest = float(top[-1])
    room = 3 * (highest - float(top[0])) / max(len(top) - 1, 1) * (counts[-1] < 3)
    for power in range(8, -7, -1):
        for unit in (5 * 10.0**power, 10.0**power):
            if (limit := math.ceil((highest - TOLERANCE) / unit) * unit) <= highest + room + TOLERANCE:
                return round(limit, 9)
    return highest


def cliff(values: Floats, step: float, usual: float = 0) -> tuple[float, float]:
    """The upper limit that these values suggest, and how many more would have been expected beyond it."""
    levels, whole = np.unique(values.round(9), return_counts=True)
    counts = whole.astype(float)
    edges = Edges.of(levels, counts[None], unit_of(levels, counts, step, usual))
    return rounded_up(levels, counts), float(edges.expected[0, -1])
