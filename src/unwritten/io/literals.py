"""The text of a `.db` file, as Alchemy and pracmln write it: a ground atom on each line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from unwritten.errors import InputError
from unwritten.io.cells import clean, spell, text_lines

_WORD = r"""[^\s(){},;=!?"“”#/]+"""
_TOKEN = re.compile(rf"""//.*|#.*|/\*|"(?:[^"\\]|\\.)*"|“[^”]*”|'[^']*'|{_WORD}|\S""")
_SIGNS = {"!": False, "¬": False, "?": None}


@dataclass(frozen=True, slots=True)
class Literal:
    predicate: str
    constants: tuple[str, ...]
    truth: bool | None  # None for `?Smokes(Anna)`
    line: int
    column: int


@dataclass
class World:
    """One example. `domains` has the lines such as `person = {Anna, Bob}`."""

    file: Path
    literals: list[Literal] = field(default_factory=list)
    domains: dict[str, list[str]] = field(default_factory=dict)


def read_worlds(file: Path, encoding: str) -> list[World]:
    """A line of dashes parts several worlds in one file."""
    worlds = [World(file)]
    for line, tokens in _tokens(file, encoding):
        if len(tokens) == 1 and re.fullmatch("-{3,}", tokens[0][0]):
            worlds.append(World(file))
        elif tokens:
            _Statement(file, line, tokens).add_to(worlds[-1])
    return [world for world in worlds if world.literals or world.domains] or worlds[:1]


def _tokens(file: Path, encoding: str) -> Iterator[tuple[int, list[re.Match[str]]]]:
    """Each line's tokens, without comments."""
    opened: tuple[int, int] | None = None  # where a comment began that has not ended
    for line, text in enumerate(text_lines(file, encoding), 1):
        tokens, at = [], 0
        while True:
            if opened:
                if (end := text.find("*/", at)) < 0:
                    break
                opened, at = None, end + 2
            if (token := _TOKEN.search(text, at)) is None or token[0].startswith(("//", "#")):
                break
            if token[0] == "/*":
                opened = line, token.start() + 1
            elif clean(token[0]):
                tokens.append(token)
            at = token.end()
        yield line, tokens
    if opened:
        raise InputError("this comment never ends. Close it with */", file, *opened)


class _Statement:
    def __init__(self, file: Path, line: int, tokens: list[re.Match[str]]) -> None:
        self.file, self.line, self.tokens, self.at = file, line, tokens, 0

    def add_to(self, world: World) -> None:
        if [token[0] for token in self.tokens[1:3]] == ["=", "{"]:
            name, self.at = self.tokens[0][0], 3
            world.domains.setdefault(name, []).extend(self._constants("}"))
        else:
            world.literals.append(self._literal())
        self._skip(".")
        if self._next:
            self._refuse(f'expected the end of the line, not "{self._next}". Write one atom a line')

    @property
    def _next(self) -> str:
        return self.tokens[self.at][0] if self.at < len(self.tokens) else ""

    def _skip(self, text: str) -> bool:
        found = self._next == text
        self.at += found
        return found

    def _literal(self) -> Literal:
        column = self.tokens[0].start() + 1
        truth: bool | None = True
        if re.fullmatch(r"\d*\.?\d+", self._next):
            if float(self._next) not in (0, 1):
                self._refuse("evidence cannot have a probability. Write the atom as true, !false or ?unknown")
            truth, self.at = float(self._next) == 1, 1
        elif self._next in _SIGNS:
            truth, self.at = _SIGNS[self._next], 1
        predicate = spell(clean(self._next))
        if not re.fullmatch(r"[^\W\d_][^'~¬\\+]*", predicate):
            self._refuse("expected an atom, such as Friends(Anna, Bob) or !Smokes(Anna)")
        self.at += 1
        constants = self._constants(")") if self._skip("(") and not self._skip(")") else ()
        return Literal(predicate.removesuffix("."), constants, truth, self.line, column)

    def _constants(self, closing: str) -> tuple[str, ...]:
        constants = [self._constant()]
        while self._skip(","):
            constants.append(self._constant())
        if not self._skip(closing):
            self._refuse(f'expected "," or "{closing}". A name with spaces or signs goes in double quotes')
        return tuple(constants)

    def _constant(self) -> str:
        text = self._next
        if len(text) > 1 and text[0] + text[-1] in ('""', "''", "“”"):
            text = re.sub(r'\\(["\\])', r"\1", text[1:-1])
        elif not re.fullmatch(_WORD, text):
            text = ""
        if not (name := spell(clean(text))):
            self._refuse("expected the name of an object")
        self.at += 1
        return name

    def _refuse(self, cause: str) -> NoReturn:
        start = self.tokens[self.at].start() if self._next else self.tokens[-1].end()
        raise InputError(cause, self.file, self.line, start + 1)


def atom_text(predicate: str, constants: list[str]) -> str:
    """An atom as it is read back."""
    shown = (
        name if re.fullmatch(r"[\w.-]+", name) else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'
        for name in constants
    )
    return f"{predicate}({', '.join(shown)})" if constants else predicate
