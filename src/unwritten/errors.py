"""The error that bad input raises, whatever was being read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Data, rules or options that cannot be used. The message says where, what, and what to do."""

    def __init__(
        self, cause: str, file: object = None, line: int | None = None, column: int | None = None
    ) -> None:
        self.cause = cause
        self.file = None if file is None else str(file)
        self.line = line
        self.column = column
        parts = {self.file: self.file, f"line {line}": line, f"column {column}": column}
        place = ", ".join(str(text) for text, known in parts.items() if known)
        super().__init__(f"{place}: {cause}" if place else cause)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, with its leading space; empty if nothing is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few, for a message."""
    listed = list(names)
    return ", ".join(listed[:most]) + f" and {len(listed) - most:,} more" * (len(listed) > most)
