"""Description length: the bits that cells take to write down, which a formula saves."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from unwritten.ground.rows import Floats
from unwritten.sheets.grid import FALSE, Grid
from unwritten.sheets.terms import Line

MARGIN = 5.0  # on top of a formula's own price, so that chance seldom pays for one
HINT = 6.0  # a title that names the operation makes it 64 times as likely
SURE = 30.0  # a number of so many bits has more digits than anyone types
MOST_BITS = 45.0  # of one number; more digits prove nothing further
_MOST_DECIMALS = 7  # a number with more was not typed or rounded by anyone
UNROUNDED = 99  # in place of a count of decimals
_DIGITS = np.arange(-6, _MOST_DECIMALS + 1)
_SCALES = 10.0**_DIGITS
_LETTER, _MOST_TEXT = 4.0, 24.0  # bits
_DUST = 8.0  # bits: arithmetic leaves 0.30000000000000004, and typing never does


def decimals(values: Any) -> Any:
    """Of each number: -2 for hundreds, and 99 where it is not rounded."""
    values = np.asarray(values, float)
    values = values[..., None]
    is_round = np.abs(values - np.rint(values * _SCALES) / _SCALES) <= 3e-13 * np.abs(values)
    return np.where(is_round.any(-1), _DIGITS[is_round.argmax(-1)], UNROUNDED)


def literals(values: Any) -> Any:
    """Each number on its own: its digits without the zeros at either end, and where the point goes."""
    digits = decimals(values)
    zeros = np.where(values == 0, 0, np.clip(-digits, 0, 3) * 0.7)
    return np.minimum(MOST_BITS, 3 + zeros + np.log2(np.maximum(1, np.abs(values) * 10.0**digits)))


def step_of(values: Floats) -> float:
    """What the numbers are multiples of, but for a stray few; 0 if they are not rounded."""
    values = values[np.abs(values) > 0]
    own = np.sort(decimals(values))
    digits = int(own[-1 - min(len(own) // 12, 3)]) if len(own) else 0
    if digits > _MOST_DECIMALS or np.abs(values).max(initial=0) * 10.0**digits > 1e15:
        return 0
    if len(np.unique(values)) < 3:
        return 10.0 ** -max(digits, 0)
    common = np.gcd.reduce((values[decimals(values) <= digits] * 10.0**digits).round().astype(int))
    return float(next(k for k in (25, 5, 1) if common % k == 0) * 10.0**-digits)


def surprise(grid: Grid, line: Line) -> Floats:
    """Per cell, sent in order: afresh, as a repeat of an earlier one, or as the next of a series."""
    values = grid.along(line)
    is_number = values.imag == 0
    bits = np.zeros(len(line))
    if is_number.any():
        is_clock = grid.clocks[line.sheet][line.places][is_number]
        bits[is_number] = _of_numbers(
            np.where(is_clock, (values.real[is_number] * 1440).round(4), values.real[is_number])
        )
    texts = [grid.text(value) for value in values[~is_number].tolist()]
    bits[~is_number] = [_of_text(text, before) for text, before in zip(texts, ["", *texts], strict=False)]
    bits[(values.imag > 0) & (values.imag <= FALSE.imag)] = _LETTER
    # Two long numbers that are equal are a result and a link to it, and the result may be either.
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.where(is_number & (bits > 20) & (counts[which] == 2), bits, np.minimum(bits, repeats(values)))


def repeats(values: Any) -> Floats:
    """The bits for naming an earlier value; infinite for a new one. A sorted column costs little."""
    seen: Counter[complex] = Counter()
    found, same, before = np.full(len(values), np.inf), 0, None
    for index, value in enumerate(values.tolist()):
        if seen[value]:
            found[index] = (index + 1) / max(seen[value], (same + 0.5) * (value == before))
        seen[value] += 1
        same, before = same + (value == before), value
    return np.asarray(np.log2(found))


def common_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: next((k for k, letter in enumerate(first) if letter != last[k]), len(first))]


def _of_text(text: str, before: str) -> float:
    shared = len(common_start([text, before]))
    shared += len(common_start([text[shared:][::-1], before[shared:][::-1]]))
    if shared and (digits := re.findall(r"\d{1,9}", before)):
        following = str(int(digits[-1]) + 1).zfill(len(digits[-1]))
        if following.join(before.rsplit(digits[-1], 1)) == text:
            return 0
    return min(_MOST_TEXT, _LETTER * max(1, len(text) - shared))


def _of_numbers(values: Floats) -> Floats:
    bits: Floats = literals(values)
    if len(values) > 2 and (step := step_of(values)):
        # One of the steps that their spread covers, judged by its middle, unless it lies far from the rest.
        apart, moves = np.abs(values - np.median(values)), np.abs(np.diff(values))
        spread = min(5 * np.sort(apart)[: len(values) - len(values) // 5].mean(), 4 * moves.mean())
        leaps = 4 * np.minimum(apart, np.append(0, moves))
        among = np.log2(2 + np.maximum(spread or 2 * moves.mean(), leaps) / step)
        bits[1:] = np.where(decimals(values) == UNROUNDED, bits, np.minimum(bits, among))[1:]
    bits += _DUST * (np.abs(values - values.round(_MOST_DECIMALS)) > 0) * (decimals(values) < _MOST_DECIMALS)
    if len(values) > 1:
        moves = np.diff(values).round(9)
        is_next = np.append(False, moves == np.append(1, moves[:-1]))
        bits[is_next] = np.minimum(bits, np.where(np.append(0, moves) == 1, 0, 1.5))[is_next]
    return bits
