"""How a column's title becomes a name of the language."""

import unicodedata
from itertools import groupby


def normal(title: str) -> str:
    """`" Max. Hours"` becomes `max_hours`. Two titles match when this makes them equal."""
    folded = unicodedata.normalize("NFKC", title).casefold()
    # Marks count as letters: many scripts write their vowels with them.
    runs = groupby(folded, lambda character: unicodedata.category(character)[0] in "LMN")
    return "_".join("".join(run) for is_word, run in runs if is_word) or folded.strip()
