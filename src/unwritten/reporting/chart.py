"""A quantity's spread as a small bar chart, on a scale from 0 to 100 each way."""

import math
from dataclasses import dataclass

import numpy as np

from unwritten.reporting.margins import Spread
from unwritten.reporting.wording import figure

_BARS = 20  # more values than this are put in bins
_EDGE = 10  # kept free at each end, to show that nothing lies beyond a bound
_LABEL_GAP = 13
_WIDEST, _LOWEST = 9, 5


@dataclass(frozen=True)
class Bar:
    x: float  # its middle
    height: float
    outside: bool
    hint: str


@dataclass(frozen=True)
class Chart:
    bars: list[Bar]
    bar_width: float
    allowed: tuple[float, float]
    ticks: list[tuple[float, str, bool]]  # where, the label, and whether it is a bound


def chart(spread: Spread) -> Chart | None:
    """None where there is nothing to see: every case is at the one value that is allowed."""
    values, outside = spread.values, spread.outside
    bounds = [bound for bound in (spread.low, spread.high) if math.isfinite(bound)]
    least, most = min(values[0], *bounds), max(values[-1], *bounds)
    if least == most:
        return None

    def x(value: float) -> float:
        return round(float(np.clip(_EDGE + (value - least) / (most - least) * (100 - 2 * _EDGE), 0, 100)), 1)

    places = values
    if len(values) > _BARS:
        # The bins start at a bound, and a value that is outside is never rounded back onto it.
        size = (most - least) / _BARS
        steps = (values - bounds[0]) / size
        places = bounds[0] + size * np.where(outside, np.sign(steps) * np.ceil(np.abs(steps)), steps.round())
    groups = np.unique(places, return_inverse=True)[1] * 2 + outside
    members = [groups == group for group in np.unique(groups)]
    counts = [int(spread.counts[member].sum()) for member in members]
    bars = []
    for member, count in zip(members, counts, strict=True):
        first, last = values[member][[0, -1]]
        span = " to ".join(dict.fromkeys([figure(first), figure(last)]))
        height = max(_LOWEST, round(100 * count / max(counts)))
        bars.append(Bar(x(places[member][0]), height, bool(outside[member].any()), f"{span}: {count:,}"))

    ticks: list[tuple[float, str, bool]] = []
    for value in [*bounds, least, most, *values[: _BARS * (len(values) <= _BARS)]]:
        if all(abs(x(value) - other) >= _LABEL_GAP for other, _, _ in ticks):
            label = figure(value)
            if spread.relative:
                label = "+" * bool(value > 0) + label if value else "limit"
            ticks.append((x(value), label, value in bounds))
    step = np.diff(np.unique([bar.x for bar in bars])).min(initial=100)
    width = round(float(np.clip(0.8 * step, 80 / _BARS - 0.5, _WIDEST)), 1)
    allowed = max(0.0, x(spread.low) - width / 2 - 1), min(100.0, x(spread.high) + width / 2 + 1)
    return Chart(bars, width, allowed, ticks)
