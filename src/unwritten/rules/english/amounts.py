"""Bounds on a quantity, and how to say them of a count."""

from collections.abc import Callable
from dataclasses import dataclass

from unwritten.rules import syntax as s
from unwritten.rules.english.words import joined, listing, spelt
from unwritten.rules.walk import descendants

Limit = tuple[s.Comparator, s.Expression]
Say = Callable[[s.Expression], str]

_SIGNS: tuple[s.Comparator, ...] = ("<", "<=", "=", "!=", ">=", ">")
MIRRORED = dict(zip(_SIGNS, (_SIGNS[i] for i in (5, 4, 2, 3, 1, 0)), strict=True))
OPPOSITE = dict(zip(_SIGNS, (_SIGNS[i] for i in (4, 5, 3, 2, 0, 1)), strict=True))
RELATIONS = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least", "=": "", "!=": "not"}
ORDERS = RELATIONS | {"<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_COUNTS = RELATIONS | {"<": "fewer than", "=": "exactly", "!=": "more or fewer than"}
_COMPARATIVES = {"<": "fewer", "<=": "no more", ">": "more", "!=": "more or fewer"}


@dataclass(frozen=True)
class Amount:
    """`at most 3` days, or `no more` days ... ` than max run`, where the tail ends the clause."""

    words: str
    tail: str = ""
    single: bool = False

    @property
    def times(self) -> str:
        if self.single and self.words.endswith(("more", "fewer")):
            return f"{self.words} time"
        if self.single:
            return self.words.removesuffix("one").removesuffix("1") + "once"
        if self.words.removesuffix(" 2") in ("2", *_COUNTS.values()):
            return self.words.removesuffix("2") + "twice"
        return f"{self.words} times"


def bounded(condition: s.Expression) -> tuple[s.Expression, tuple[Limit, ...]] | None:
    """A comparison as one quantity and its limits. An aggregate is the quantity, on whichever side."""
    match condition:
        case s.Compare((limit, quantity), (operator,)) if isinstance(limit, s.Number) or (
            isinstance(quantity, s.Aggregate) and not has_aggregate(limit)
        ):
            return quantity, ((MIRRORED[operator], limit),)
        case s.Compare((quantity, limit), (operator,)):
            return quantity, ((operator, limit),)
        case s.Compare((low, quantity, high), (first, second)):
            return quantity, ((MIRRORED[first], low), (second, high))
        case s.And((left, right)) if (one := bounded(left)) and (other := bounded(right)):
            if one[0] == other[0] and len(limits := one[1] + other[1]) == 2:
                return one[0], tuple(sorted(limits, key=lambda limit: limit[0] != ">="))
    return None


def has_aggregate(term: s.Expression) -> bool:
    return any(isinstance(part, s.Aggregate) for part in descendants(term))


def multiple(term: s.Expression) -> tuple[float, s.Expression]:
    match term:
        case s.Arithmetic("*", s.Number(factor), rest) | s.Arithmetic("*", rest, s.Number(factor)):
            return factor, rest
    return 1, term


def extent(limits: tuple[Limit, ...], say: Say) -> str:
    """What follows `is` or `add up to`: `at most 40`, `between 2 and 5`."""
    match limits:
        case ((">=", s.Call("floor", (low,))), ("<=", s.Call("ceil", (high,)))) if low == high:
            return f"{say(low)}, rounded up or down"
        case ((">=", s.Arithmetic("-", low, below)), ("<=", s.Arithmetic("+", high, above))) if (
            below == above
        ):
            if low == high or extent(((">=", low), ("<=", high)), say).endswith("up or down"):
                middle = say(low) if low == high else extent(((">=", low), ("<=", high)), say)
                return f"within {say(below)} of {middle}"
    match limits:
        case ((">=", low), ("<=", high)) if low == high:
            return f"exactly {say(low)}"
        case ((">=", low), ("<=", high)):
            return f"between {say(low)} and {say(high)}"
        case (("!=", limit),):
            return f"anything but {say(limit)}"
    return " and ".join(f"{RELATIONS[operator] or 'exactly'} {say(limit)}" for operator, limit in limits)


def comparative(operator: s.Comparator, other: str, factor: float = 1) -> Amount:
    """`no more` ... ` than` the other, or `at most twice as many` ... ` as`."""
    if factor == 1 and operator in _COMPARATIVES:
        return Amount(_COMPARATIVES[operator], f" than {other}")
    times = {1: "", 2: "twice ", 0.5: "half "}.get(factor, f"{spelt(factor)} times ")
    return Amount(f"{_COUNTS[operator]} {times}as many", f" as {other}")


def surplus(operator: s.Comparator, gap: float, *, is_count: bool = False) -> tuple[str, bool]:
    """`a - b <= -2` as `at least 2`, and False for `a` being the smaller."""
    operator = operator if gap > 0 else MIRRORED[operator]
    return joined(
        RELATIONS[operator] or "exactly", "one" if is_count and abs(gap) == 1 else spelt(abs(gap))
    ), gap > 0


def amount(limits: tuple[Limit, ...], say: Say) -> Amount | None:
    """None where the limits are too long to stand inside a clause."""
    match limits:
        case ((">=", low), ("<=", high)) if low == high:
            return amount((("=", low),), say)
        case ((operator, s.Number(value)),):
            return Amount(f"{_COUNTS[operator]} {'one' if value == 1 else spelt(value)}", single=value == 1)
        case ((">=", s.Number(0)), high):
            return amount((high,), say)
        case ((">=", s.Number(int(first))), ("<=", s.Number(int(last)))) if last == first + 1:
            return Amount(f"{first} or {last}")
        case ((_, s.Number()), (_, s.Number())):
            return Amount(extent(limits, say))
        case ((operator, s.Lookup(entries, s.Name())),):
            return Amount(f"{_COUNTS[operator]} this many", f": {cases(entries)}")
        case ((">=", s.Lookup(lows, key)), ("<=", s.Lookup(highs, same))) if key == same:
            if dict(lows).keys() == (tops := dict(highs)).keys():
                spans = ((k, dict.fromkeys(spelt(n.value) for n in (low, tops[k]))) for k, low in lows)
                return Amount("this many", f": {cases(tuple((k, s.Text(' to '.join(n))) for k, n in spans))}")
        case ((operator, s.Attribute() | s.Name() | s.Call("size") as limit),):
            return comparative(operator, say(limit))
        case ((">=", s.Attribute() as low), ("<=", s.Attribute() as high)):
            return Amount("no fewer", f" than {say(low)} and no more than {say(high)}")
    return None


def cases(entries: tuple[tuple[s.Constant, s.Constant], ...]) -> str:
    """`3 for Ann and Cy; 4 for Bo`."""
    keys: dict[str, list[str]] = {}
    for key, figure in entries:
        keys.setdefault(spelt(figure.value), []).append(spelt(key.value))
    parts = [f"{figure} for {listing(names)}" for figure, names in keys.items()]
    return listing(parts) if len(keys) == len(entries) else "; ".join(parts)
