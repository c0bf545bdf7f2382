"""Short forms of names, to fit a picture's cells."""

import re
from collections import Counter
from collections.abc import Sequence

_SHORT = 3  # characters, as in a league table
_FITS = 5  # a name this short gains nothing by being cut


def abbreviated(names: Sequence[str]) -> list[str]:
    """A different short form for each name: `E` for Early, `Man C` for Manchester City, `n03` for nurse03.

    Names whose forms clash all get longer ones, so that no form could be taken for another's.
    """
    for length in range(1, _SHORT):
        starts = [name[:length] for name in names]
        if len(set(starts)) == len(names) and all(start.isalpha() for start in starts):
            return starts
    uses = Counter(word for name in names for word in set(re.findall(r"\w+", name)))
    ladders = [_forms(name, uses) for name in names]
    while True:
        taken = Counter(forms[0].casefold() for forms in ladders)
        clashing = [forms for forms in ladders if taken[forms[0].casefold()] > 1 and len(forms) > 1]
        if not clashing:
            return [forms[0] for forms in ladders]
        for forms in clashing:
            del forms[0]


def _forms(name: str, uses: Counter[str]) -> list[str]:
    """Ever longer, up to the name itself. They start from the word that the fewest other names have."""
    words = re.findall(r"\w+", name)
    if len(name) <= _FITS or not words:
        return [name]
    if numbered := re.fullmatch(r"(\w)\D*(\d{1,4})", name):
        return ["".join(numbered.groups()), name]
    main = min(words, key=lambda word: (len(word) < _SHORT, uses[word], -len(word)))
    longer = (
        " ".join(word[: max(length, _SHORT) if word == main else length] for word in words)
        for length in range(1, len(name))
    )
    return list(dict.fromkeys([main[:_SHORT], *longer, name]))
