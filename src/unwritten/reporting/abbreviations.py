"""Short forms of names, to fit a picture's cells."""

import re
from collections import Counter
from collections.abc import Sequence

from unwritten.rules.walk import fresh

SHORT = 3  # characters, as in a league table


def abbreviated(names: Sequence[str]) -> list[str]:
    """A different short form for each name: `E` for Early, `Dor` for Borussia Dortmund, `n03` for nurse03."""
    for length in range(1, SHORT):
        starts = [name[:length] for name in names]
        if len(set(starts)) == len(names) and all(start.isalpha() for start in starts):
            return starts
    words = [re.findall(r"\w+", name) or [name] for name in names]
    uses = Counter(word for some in words for word in set(some))
    taken = {name for name in names if len(name) <= SHORT}

    def short(name: str, some: list[str]) -> str:
        word = min(some, key=lambda word: (uses[word], word.isdigit(), -len(word)))
        numbered = re.fullmatch(r"(\D)\D*(\d{1,4})", name if word.isdigit() else word)
        return fresh("".join(numbered.groups()) if numbered else word[:SHORT], taken)

    return [
        name if len(name) <= SHORT else short(name, some) for name, some in zip(names, words, strict=True)
    ]
