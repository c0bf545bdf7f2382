"""Figures, put in words for a reader who knows the domain and not the method."""

import math

import numpy as np

from unwritten.reporting.margins import RUN_STEPS, RunMargin, Spread
from unwritten.rules.english.words import plural

# Among thousands of candidates, luck alone gives one of them 10 to 15 bits, and hardly ever 30.
STRENGTHS = ((100, "Very strong"), (30, "Strong"), (10, "Some"), (-math.inf, "Little"))


def strength(bits: float) -> str:
    return next(word for least, word in STRENGTHS if bits >= least)


def figure(value: float) -> str:
    """To six digits, with thousands marked."""
    text = f"{value + 0.0:,.0f}" if abs(value) >= 1e5 else f"{value + 0.0:,.6g}"
    return text.replace("-", "−")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number:,} times")


def closeness(spread: Spread) -> str:
    total, outside = int(spread.counts.sum()), spread.outside

    def share(count: int) -> str:
        if total == 1:
            return "the only case"
        return f"all {total:,} cases" if count == total else f"{count:,} of {total:,} cases"

    if spread.low == spread.high:
        return f"Met exactly in {share(int(spread.counts[~outside].sum()))}."
    said = []
    for bound, name, side in ((spread.low, "minimum", "above"), (spread.high, "maximum", "below")):
        if math.isinf(bound) or outside.all():
            continue
        limit = f"The {name}" + ("" if spread.relative else f" of {figure(bound)}")
        gaps = np.abs(spread.values[~outside] - bound).round(9)
        if gaps.min() == 0:
            said.append(f"{limit} is reached in {share(int(spread.counts[~outside][gaps == 0].sum()))}.")
        else:
            said.append(f"{limit} is never met exactly: the closest case is {figure(gaps.min())} {side} it.")
    if beyond := int(spread.counts[outside].sum()):
        said.append(f"The limit is broken in {share(beyond)}.")
    return " ".join(said)


def run_closeness(margin: RunMargin) -> str:
    if not margin.count:
        return f"No run that keeps the limit comes within {RUN_STEPS - 1} of it."
    runs = f"{counted(margin.count, 'run')} {'is' if margin.count == 1 else 'are'}"
    return (
        f"No run is at the limit; {runs} {margin.gap} from it."
        if margin.gap
        else f"{runs} exactly at the limit."
    )
