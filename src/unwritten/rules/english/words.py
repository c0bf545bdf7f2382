"""English spelling and small grammar: plurals, articles, prepositions, lists and figures."""

import json
import re
from collections.abc import Iterable
from datetime import date, datetime, time

Label = bool | int | float | str | date | time

LISTED = 10  # the most items that a message lists: a line or so

_IRREGULAR = {"child": "children", "index": "indices", "person": "people", "vertex": "vertices"}
_IRREGULAR |= {"curriculum": "curricula", "man": "men", "shelf": "shelves", "woman": "women"}
_IRREGULAR |= {word: word for word in ("aircraft", "equipment", "personnel", "series", "staff")}

_TIMES = dict.fromkeys(["date", "day", "night", "weekday", "weekend"], "on")
_TIMES |= dict.fromkeys(["hour", "matchday", "month", "period", "quarter", "round", "season", "slot"], "in")
_TIMES |= dict.fromkeys(["session", "term", "timeslot", "week", "year"], "in") | {"step": "at", "time": "at"}
_TIMES |= dict.fromkeys(["afternoon", "evening", "morning", "saturday", "sunday"], "on") | {"sprint": "in"}
_PLACES = dict.fromkeys(["bin", "block", "box", "cell", "col", "column", "curriculum", "department"], "in")
_PLACES |= dict.fromkeys(["bed", "cabin", "class", "container", "hall", "lane", "office"], "in")
_PLACES |= dict.fromkeys(["group", "region", "role", "room", "row", "team", "unit", "ward", "zone"], "in")
_PLACES |= dict.fromkeys(["index", "location", "position", "site", "station", "table", "venue"], "at")
_PLACES |= dict.fromkeys(["duty", "floor", "line", "machine", "route", "shift", "square", "task"], "on")
_PLACES |= {"anti-diagonal": "on", "diagonal": "on", "series": "in"}
_COORDINATES = {"c", "col", "column", "file", "i", "j", "r", "rank", "row", "x", "y"}
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
WEEKDAYS = {
    day[:3]: day for day in ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
}
_SPANS = {("day", 7): "week", ("day", 14): "fortnight", ("hour", 24): "day", ("month", 12): "year"}

# The words that this package puts first. Any other first word is the user's, and keeps its case.
_OPENINGS = re.compile(
    r"(an?(?! (is|must|may|should|and|or|div|mod)\b)(?= [a-z])|any|at|between|each|either|exactly"
    r"|fewer|for|if|in|it|less|more|neither|no|of|on|one|only|over|preferably"
    r"|some|none|the|there|whenever)[ ,]"
)


def is_english(word: str) -> bool:
    """Whether English endings and articles can go with the word. `Team 1`, `x` and `смена` take none."""
    return re.fullmatch(r"[A-Za-z][A-Za-z -]*[A-Za-z]", word) is not None


def is_plural(word: str) -> bool:
    return re.search(r"[a-z][^siu\W]s$", word.lower().partition(" of ")[0]) is not None


def plural(noun: str) -> str:
    if not is_english(noun) or is_plural(noun):
        return noun
    if " or " in noun:
        return " or ".join(map(plural, noun.split(" or ")))
    if " of " in noun:
        head, of, rest = noun.partition(" of ")
        return plural(head) + of + rest
    last = noun.rpartition(" ")[2]
    if irregular := _IRREGULAR.get(last.lower()):
        return noun[: -len(last)] + last[0] + irregular[1:]
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search("(s|x|z|ch|sh)$", noun) else "s")


def spaced(name: str) -> str:
    return name.replace("_", " ").strip() or name


def column_noun(name: str) -> str:
    """What one value of an attribute is called. In the plural it is an amount, not a place or an owner."""
    if name == "weekday":  # which would be taken for Monday to Friday
        return "day of the week"
    noun = spaced(name)
    is_amount = any(is_plural(word) or word in ("least", "max", "min", "most") for word in noun.split())
    return f"value of {noun}" if is_amount else noun


def indefinite(phrase: str, noun: str) -> str:
    """`a senior nurse`, for a phrase built around this noun."""
    if not (is_english(noun) and phrase[0].isascii()) or is_plural(noun):
        return f"some {phrase}"
    vowel = re.match(r"(?!uni|us[ea]|eu|one\b)[aeiou]|hour|hono", phrase.lower())
    return f"{'an' if vowel else 'a'} {phrase}"


def _head(noun: str) -> str:
    word = noun.lower().partition(" of ")[0].rpartition(" ")[2]
    return word[:-1] if is_plural(word) else word


def is_time(noun: str) -> bool:
    return _head(noun) in _TIMES


def is_calendar(noun: str) -> bool:
    """Whether a plan may be longer or shorter by some of these."""
    return noun.lower() in ("date", "day", "matchday", "month", "night", "round", "week")


def is_coordinate(noun: str) -> bool:
    return _head(noun) in _COORDINATES


def span_name(noun: str, length: int) -> str | None:
    """`week`, for 7 days."""
    return _SPANS.get((_head(noun), length))


def preposition(noun: str, otherwise: str = "for") -> str:
    return _TIMES.get(_head(noun)) or _PLACES.get(_head(noun), otherwise)


def modifier(attribute: str) -> str | None:
    """A true/false attribute as a word before a noun, where it can stand there: `senior`, `part-time`."""
    word = attribute.removeprefix("is_").replace("_", "-")
    is_predicate = re.match(r"(can|has|may|needs|no|not|wants|works)-", word)
    return (
        word if is_english(word) and word.count("-") < 2 and not (is_predicate or is_plural(word)) else None
    )


def in_words(number: int) -> str:
    """For a count that follows a name, which may be a figure itself: `shift 2 two days after`."""
    return _NUMBERS[number] if 0 <= number < len(_NUMBERS) else str(number)


def duration(size: float, unit: str) -> str:
    """`2 days`, or `15 minutes` for a part of an hour."""
    if unit == "hour" and size % 1:
        size, unit = round(size * 60, 6), "minute"
    return joined(spelt(size), unit if size == 1 else plural(unit))


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    *others, last = list(items) or ["nothing"]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def abridged(items: list[str]) -> list[str]:
    return items if len(items) <= LISTED else [*items[: LISTED - 2], f"{len(items) - LISTED + 2} more"]


def joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def spelt(label: Label) -> str:
    """A value as people write it. Text is quoted only where it could not be seen otherwise."""
    match label:
        case bool():
            return str(label).lower()
        case float():
            return f"{label + 0.0:.12g}"
        case datetime():
            return f"{label.date()} {spelt(label.time())}"
        case time():
            return label.isoformat("seconds" if label.second else "minutes")
        case str() if not (label and label == label.strip() and label.isprintable()):
            return json.dumps(label, ensure_ascii=False)
    return str(label)


def named(
    noun: str,
    labels: Iterable[Label],
    conjunction: str = "and",
    *,
    subject: bool = False,
    briefly: bool = False,
) -> str:
    """`day 12`, `shift E or L`, `rounds 17 and 18`. A name that speaks for itself stands alone."""
    labels = list(labels)
    texts = [spelt(label) for label in labels]
    text = listing(abridged(texts) if briefly else texts, conjunction)
    if all(_speaks(noun, label, subject) for label in labels):
        return text
    return joined(plural(noun) if len(labels) > 1 and conjunction == "and" else noun, text)


def _speaks(noun: str, label: Label, subject: bool) -> bool:
    if not isinstance(label, str):
        return isinstance(label, date)
    is_code = len(label) < 2 or (label.isascii() and len(label) < 4 and not label[1:].islower())
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d", label) is not None
    return (
        is_date
        or (is_time(noun) and label in (*WEEKDAYS, *WEEKDAYS.values()))
        or label.casefold().startswith(noun.casefold())
        or (subject and not is_code)
    )


def sentence(text: str, nouns: Iterable[str] = ()) -> str:
    """With a full stop, and with a capital unless it starts with a name. `nouns` are not names."""
    is_word = _OPENINGS.match(text) or any(
        text.startswith((f"{n} ", f"{plural(n)} ")) for n in nouns if is_english(n)
    )
    return (text[0].upper() + text[1:] if is_word else text) + "."
