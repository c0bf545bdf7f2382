"""Bounds on a quantity, and how to say them of a count."""

from collections.abc import Callable
from dataclasses import dataclass

from unwritten.rules import syntax as s
from unwritten.rules.english.words import listing, spelt

Limit = tuple[s.Comparator, s.Expression]

MIRRORED: dict[s.Comparator, s.Comparator] = {
    "<": ">",
    "<=": ">=",
    ">": "<",
    ">=": "<=",
    "=": "=",
    "!=": "!=",
}
OPPOSITE: dict[s.Comparator, s.Comparator] = {
    "<": ">=",
    "<=": ">",
    ">": "<=",
    ">=": "<",
    "=": "!=",
    "!=": "=",
}
RELATIONS = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least", "=": "", "!=": "not"}
_COUNTS = RELATIONS | {"<": "fewer than", "=": "exactly", "!=": "more or fewer than"}
_COMPARATIVES = {
    "<": ("fewer", "than"),
    "<=": ("no more", "than"),
    ">": ("more", "than"),
    ">=": ("at least as many", "as"),
    "=": ("exactly as many", "as"),
    "!=": ("more or fewer", "than"),
}


@dataclass(frozen=True)
class Amount:
    """`at most 3` days, or `no more` days ... ` than max_run`, where the tail ends the clause."""

    words: str
    tail: str = ""
    single: bool = False

    @property
    def times(self) -> str:
        if self.single:
            return self.words.removesuffix("one").removesuffix("1") + "once"
        if self.words.removesuffix(" 2") in ("2", *_COUNTS.values()):
            return self.words.removesuffix("2") + "twice"
        return f"{self.words} times"


def bounded(condition: s.Expression) -> tuple[s.Expression, tuple[Limit, ...]] | None:
    """A comparison as one quantity and its limits. An aggregate is the quantity, on whichever side."""
    match condition:
        case s.Compare((s.Number() as limit, quantity), (operator,)):
            return quantity, ((MIRRORED[operator], limit),)
        case s.Compare((s.Attribute() | s.Lookup() as limit, s.Aggregate() as quantity), (operator,)):
            return quantity, ((MIRRORED[operator], limit),)
        case s.Compare((quantity, limit), (operator,)):
            return quantity, ((operator, limit),)
        case s.Compare((low, quantity, high), (first, second)):
            return quantity, ((MIRRORED[first], low), (second, high))
    return None


def extent(limits: tuple[Limit, ...], term: Callable[[s.Expression], str]) -> str:
    """What follows `is` or `add up to`: `at most 40`, `between 2 and 5`."""
    match limits:
        case ((">=", low), ("<=", high)):
            return f"between {term(low)} and {term(high)}"
        case (("!=", limit),):
            return f"anything but {term(limit)}"
    return " and ".join(f"{RELATIONS[operator] or 'exactly'} {term(limit)}" for operator, limit in limits)


def amount(limits: tuple[Limit, ...], term: Callable[[s.Expression], str]) -> Amount:
    match limits:
        case ((operator, s.Number(value)),):
            return Amount(f"{_COUNTS[operator]} {'one' if value == 1 else spelt(value)}", single=value == 1)
        case ((">=", s.Number(int(low))), ("<=", s.Number(int(high)))) if high == low + 1:
            return Amount(f"{low} or {high}")
        case ((_, s.Number()), (_, s.Number())):
            return Amount(extent(limits, term))
        case ((operator, s.Lookup(entries, s.Name()) as table),) if term(table).startswith(cases(entries)):
            return Amount(f"{_COUNTS[operator]} this many", f": {cases(entries)}")
        case ((operator, s.Arithmetic() as formula),):
            return Amount(f"{_COUNTS[operator]} this many", f": {term(formula)}")
        case ((operator, limit),):
            words, link = _COMPARATIVES[operator]
            return Amount(words, f" {link} {term(limit)}")
        case ((">=", low), ("<=", high)) if not isinstance(low, s.Number):
            return Amount("no fewer", f" than {term(low)} and no more than {term(high)}")
    return Amount("this many", f": {extent(limits, term)}")


def cases(entries: tuple[tuple[s.Constant, s.Number], ...]) -> str:
    """`3 for Ann and Cy, and 4 for Bo`."""
    keys: dict[float, list[str]] = {}
    for key, number in entries:
        keys.setdefault(number.value, []).append(spelt(key.value))
    parts = [f"{spelt(number)} for {listing(names)}" for number, names in keys.items()]
    return listing(parts) if len(keys) == len(entries) else "; ".join(parts)
