"""The text of a rules file -> syntax tree."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path

from lark import Lark, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from unwritten.errors import InputError
from unwritten.rules.names import normal
from unwritten.rules.nodes import statement_of
from unwritten.rules.support import split_support
from unwritten.rules.syntax import (
    FORMAT_VERSION,
    Attribute,
    Call,
    Codes,
    Decision,
    Known,
    Model,
    ReadWith,
    Rule,
    Statement,
)
from unwritten.rules.walk import descendants

# Rules that people write are under 15 levels deep; Python's stack would hold about 150.
MAX_DEPTH = 100

_CODE = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`|[^#])*""")
_HINTS = {"COLON": '":"', "RPAR": '")"', "RBRACE": '"}"', "RSQB": '"]"', "THEN": '"then"', "ELSE": '"else"'}


@dataclass
class _Passage:
    """A statement's lines, with the comments above and beside them."""

    line: int
    code: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)


def parse_model(text: str, file: object = None) -> Model:
    """Read a whole rules file. `file` is only for messages."""
    try:
        return replace(_model(list(_passages(text))), file=None if file is None else str(file))
    except InputError as error:
        raise InputError(error.cause, file, error.line, error.column) from None


def parse_rule(text: str) -> Rule:
    """Read one rule, without a version line."""
    statement = _statement(text, 1)
    if not isinstance(statement, Rule):
        raise InputError("expected a rule, not a declaration", line=1)
    return statement


def _model(passages: list[_Passage]) -> Model:
    first, *rest, end = passages if len(passages) > 1 else [_Passage(1), *passages]
    _check_version(first)
    decisions: dict[str, Decision] = {}
    rules, known, header = [], [], first.comments
    ignored: list[str] = []
    away: list[str] = []
    reading: dict[str, str] = {}
    for passage in rest:
        statement = _statement("\n".join(passage.code).rstrip(), passage.line)
        if isinstance(statement, Rule):
            comment, support = split_support("\n".join(passage.comments))
            rules.append(replace(statement, comment=comment, support=support))
            continue
        header += passage.comments
        if isinstance(statement, Known):
            known.append(statement)
        elif isinstance(statement, Codes):
            (away if statement.away else ignored).extend(statement.codes)
        elif isinstance(statement, ReadWith):
            reading.update(statement.options)
        elif decisions.setdefault(statement.name, statement) is not statement:
            raise InputError(f'"{statement.name}" is declared twice', line=passage.line)
    if not decisions and not _is_about_tables(rules):
        raise InputError('there is no "decide" line, such as: decide works(nurse, day, shift)')
    comments = "\n".join(header), "\n".join(end.comments)
    return Model(
        _spelt_alike(list(decisions.values())),
        tuple(rules),
        tuple(known),
        *comments,
        ignored=tuple(ignored),
        away=tuple(away),
        reading=tuple(reading.items()),
    )


def _spelt_alike(lines: list[Decision]) -> tuple[Decision, ...]:
    """A dimension that the first line has too is spelt as it is there, so that the two are equal."""
    first = {(normal(d.name), d.set): d for line in lines[:1] for d in line.dimensions}
    return tuple(
        replace(line, dimensions=tuple(first.get((normal(d.name), d.set), d) for d in line.dimensions))
        for line in lines
    )


def _is_about_tables(rules: list[Rule]) -> bool:
    """There is a definition, or else all the rules speak of columns and none of a decision."""
    parts = [{type(part) for part in descendants(rule)} for rule in rules]
    plain = bool(rules) and all(Attribute in kinds and Call not in kinds for kinds in parts)
    return plain or any(rule.precision is not None for rule in rules)


def _check_version(passage: _Passage) -> None:
    found = re.fullmatch(r"unwritten\s+([0-9]{1,9})", " ".join(passage.code).strip(), re.IGNORECASE)
    if not found:
        raise InputError(f'a rules file starts with "unwritten {FORMAT_VERSION}"', line=passage.line)
    if not 1 <= int(found[1]) <= FORMAT_VERSION:
        cause = f"this file has format version {found[1]}, and this release reads up to {FORMAT_VERSION}"
        raise InputError(f"{cause}. Upgrade unwritten.", line=passage.line)


def _passages(text: str) -> Iterator[_Passage]:
    """The statements, and last a passage without code for the comments at the end."""
    current: _Passage | None = None
    waiting: list[str] = []
    margin = 0
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff")), 1):
        code = line[: found.end()] if (found := _CODE.match(line)) else line
        if len(code) < len(line):
            waiting.append(line[len(code) + 1 :].removeprefix(" ").rstrip())
        if not code.strip():
            continue
        indent = len(code) - len(code.lstrip())
        if current and indent > margin:
            current.code += [""] * (number - current.line - len(current.code))
        else:
            if current:
                yield current
            current, margin = _Passage(number), indent
        current.code.append(code)
        current.comments += waiting
        waiting = []
    if current:
        yield current
    yield _Passage(0, comments=waiting)


@cache
def _lark() -> Lark:
    """The tables take 0.3 s to build, so they are kept beside the compiled modules, which are as trusted."""
    kept = Path(cache_from_source(__file__)).with_suffix(".lark")
    options = {"cache": str(kept)} if os.access(kept.parent, os.W_OK) else {}
    return Lark.open(
        "grammar.lark", __file__, start="statement", parser="lalr", propagate_positions=True, **options
    )


def _statement(code: str, line: int) -> Statement:
    try:
        tree = _lark().parse(code)
    except UnexpectedInput as error:
        raise _explained(error, code, line) from None
    level = [tree]
    for _ in range(MAX_DEPTH + 3):  # the statement, and a name at the bottom, are no levels of their own
        level = [child for parent in level for child in parent.children if isinstance(child, Tree)]
    if level:
        raise InputError(f"this rule is nested more than {MAX_DEPTH} levels deep. Split it.", line=line)
    return statement_of(tree, line)


def _explained(error: UnexpectedInput, code: str, line: int) -> InputError:
    if isinstance(error, UnexpectedCharacters):
        cause = "this quote is never closed" if error.char in '"`' else f"unexpected {error.char!r}"
        if error.char in "'‘’“”":
            cause += '. Text goes in straight double quotes: "N".'
        return InputError(cause, line=line + error.line - 1, column=error.column)
    assert isinstance(error, UnexpectedToken)
    wanted = [hint for name, hint in _HINTS.items() if name in (error.accepts or ())]
    advice = f". Is {' or '.join(wanted)} missing?" if wanted else ""
    if error.token.type == "$END":
        lines = code.split("\n")
        return InputError(f"the line ends too soon{advice}", None, line + len(lines) - 1, len(lines[-1]) + 1)
    return InputError(f'unexpected "{error.token}"{advice}', None, line + error.line - 1, error.column)
