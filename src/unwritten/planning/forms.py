"""Bracketed text, as PDDL and traces are written -> nested forms that know their place in the file."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from unwritten.errors import InputError

# The competitions' domains are under 20 levels deep. Conditions are walked by recursion.
MAX_DEPTH = 64

_WORD = r"\?[^\s()?;]*|[^\s()?;]+"  # a question mark starts a word, as in (aircraft?a)
# A form without forms inside is one token, because a trace is little else.
_TOKEN = re.compile(rf"\((?P<flat>[^();]*)\)|(?P<open>\()|(?P<close>\))|;[^\r\n]*|(?P<word>{_WORD})")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?")


@dataclass(frozen=True)
class Source:
    text: str
    file: object = None

    def place(self, offset: int) -> tuple[int, int]:
        """Line and column."""
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return len(lines), len(lines[-1]) + 1

    def error(self, cause: str, offset: int) -> InputError:
        return InputError(cause, self.file, *self.place(offset))


@dataclass(slots=True, eq=False)
class Form:
    """What stands between two brackets. Its words are in lower case."""

    items: tuple[Form | str, ...]
    source: Source
    offset: int

    @property
    def head(self) -> str:
        """The first word; empty if the form does not start with one."""
        return self.items[0] if self.items and isinstance(self.items[0], str) else ""

    def error(self, cause: str) -> InputError:
        return self.source.error(cause, self.offset)

    def forms(self, start: int = 1) -> Iterator[Form]:
        """The items from `start` on, which must all be forms."""
        for item in self.items[start:]:
            if isinstance(item, str):
                raise self.error(f'"{item}" stands in this list without brackets of its own')
            yield item

    def words(self) -> tuple[str, ...]:
        """The items, which must all be words."""
        for item in self.items:
            if isinstance(item, Form):
                raise item.error('expected a name here. Is a ")" missing before this bracket?')
        if not self.items:
            raise self.error("these brackets are empty")
        return self.items  # type: ignore[return-value]

    def spelling(self, word: str) -> str:
        """One of the form's first words, in the letter case of the file."""
        found = (match[0] for match in re.compile(_WORD).finditer(self.source.text, self.offset))
        return next((text for text in found if text.lower() == word), word)


def parse_forms(text: str, file: object = None) -> list[Form]:
    """The forms at the top level of a file."""
    source = Source(text, file)
    top: list[Form] = []
    unclosed: list[tuple[int, list[Form | str]]] = []
    for token in _TOKEN.finditer(text):
        kind, start = token.lastgroup, token.start()
        if kind in ("flat", "open") and len(unclosed) == MAX_DEPTH:
            raise source.error(f"brackets are nested more than {MAX_DEPTH} levels deep", start)
        if kind == "open":
            unclosed.append((start, []))
        elif kind == "word":
            if not unclosed:
                raise source.error(
                    f'"{token[0][:40]}" is outside all brackets. A comment starts with ";"', start
                )
            unclosed[-1][1].append(token[0].lower())
        elif kind:
            if kind == "flat":
                form = Form(_words(token["flat"]), source, start)
            elif unclosed:
                start, items = unclosed.pop()
                form = Form(tuple(items), source, start)
            else:
                raise source.error('this ")" closes nothing', start)
            (unclosed[-1][1] if unclosed else top).append(form)
    if unclosed:
        raise source.error('this "(" is never closed', unclosed[-1][0])
    return top


@lru_cache(maxsize=1 << 16)  # so that the states of a trace share their atoms
def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(_WORD, text.lower()))


def number_in(item: Form | str) -> float | None:
    """The number that an item spells, if it does."""
    if isinstance(item, str) and _NUMBER.fullmatch(item) and math.isfinite(float(item)):
        return float(item)
    return None
