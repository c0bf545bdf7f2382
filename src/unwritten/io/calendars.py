"""The names of months and weekdays in every language that is official somewhere, from Babel."""

import gc
import pickle
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from typing import Any

Meanings = frozenset[tuple[str, int]]  # languages, each with a month from 1, or a weekday from Monday as 0

_WORD_FOR_DAY = re.compile("^(星期|礼拜|禮拜|周|週|ال|יום|วัน)(?=.)")
_ENGLISH = ("en",)
_REGIONAL = {"de_AT", "ar_SY", "ar_DZ"}  # where the months have names of their own
_OLDER = {"mrz": "marz"}  # as German spreadsheets still write it


def letters(text: str) -> str:
    """Without accents, punctuation or the word for "day" that some languages put first."""
    plain = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return _WORD_FOR_DAY.sub("", "".join(filter(str.isalnum, plain)))


@lru_cache(4096)
def weekdays(text: str, english: bool = False) -> Meanings:
    """What the text may stand for: a name, a usual short form, or the start of a name, down to one letter.

    With `english`, no other language is tried, which saves loading them (half a second, once).
    """
    return _look_up(text, "days", english, shortest=1)


@lru_cache(4096)
def months(text: str, english: bool = False) -> Meanings:
    """What the text may stand for: a name, a usual short form, or three letters or more of a name."""
    return _look_up(text, "months", english, shortest=3)


def month(text: str, languages: Collection[str] = ()) -> int | None:
    """The month, unless these languages, or else all, disagree: "listopad" is October only in Croatian."""
    found = (not languages or "en" in languages) and months(text, english=True)
    found = found or (months(text) if set(languages) != {"en"} else frozenset())
    numbers = {n for language, n in found if not languages or language in languages}
    return numbers.pop() if len(numbers) == 1 else None


@cache
def weekend(language: str) -> tuple[int, ...]:
    """The two days of rest where most of the language's speakers live."""
    from babel import Locale
    from babel.core import get_global

    territory = get_global("likely_subtags").get(language, "en_GB").rpartition("_")[2]
    last = Locale.parse(f"und_{territory}").weekend_end
    return last - 1, last


def _look_up(text: str, unit: str, english: bool, shortest: int) -> Meanings:
    word = _OLDER.get(word := letters(text), word)
    if not word or word.isdecimal():
        return frozenset()
    names, starts = _index(_ENGLISH if english else _languages())[unit]
    exact = names.get(word, set())
    begun = starts.get(word, set()) if len(word) >= shortest else set()
    if unit == "months":  # "mar" begins November in Finnish, but nobody shortens it so
        return frozenset(exact or begun)
    return frozenset(exact | begun)


@cache
def _languages() -> tuple[str, ...]:
    from babel import localedata
    from babel.core import get_global

    spoken = (item for place in get_global("territory_languages").values() for item in place.items())
    official = {name for name, about in spoken if about["official_status"]}
    return tuple(sorted(filter(localedata.exists, official | _REGIONAL)))


_Words = Mapping[str, set[tuple[str, int]]]


@cache
def _index(languages: tuple[str, ...]) -> dict[str, tuple[_Words, _Words]]:
    """For days and for months: the meanings of whole names, and of their beginnings."""
    index: dict[str, Any] = {unit: (defaultdict(set), defaultdict(set)) for unit in ("days", "months")}
    for language in languages:
        data = _locale(language)
        for unit, (names, starts) in index.items():
            spelled = {
                (name, number)
                for context in data.get(unit, {}).values()
                for width, forms in context.items()
                if isinstance(forms, dict) and (unit, width) != ("months", "narrow")
                for number, name in forms.items()
            }
            for name, number in spelled:
                word = letters(name)
                names[word].add((language, number))
                for length in range(1, len(word)):
                    starts[word[:length]].add((language, number))
    return index


def _locale(language: str) -> dict[str, Any]:
    """Babel's own loader keeps every locale whole, which for all of them takes 140 MB and over a second."""
    from babel.localedata import resolve_locale_filename

    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with open(resolve_locale_filename(language), "rb") as file:
            return dict(pickle.load(file))
    finally:
        if was_collecting:
            gc.enable()
