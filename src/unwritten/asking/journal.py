"""The answers on disk: a line that gives the format's version, then a line of JSON for each answer."""

import hashlib
import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from unwritten.asking.forms import answer_json, question_json, read_answer, read_question
from unwritten.asking.questions import Exchange, IsRule
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.io.files import read_text, write_atomically
from unwritten.io.history import without_history
from unwritten.rules.parser import parse_model
from unwritten.rules.printer import model_text
from unwritten.rules.syntax import Model

_FORMAT = "unwritten answers"
_VERSION = 1


def journal_path(output: Path) -> Path:
    return output.with_name(f"{output.name}.answers")


class Journal:
    """Answers about other objects or facts than today's stay in the file, and are not used.

    The first line also has the rules file as it was last `written`, by which edits to it are told, and those
    `edits` so far.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unused: list[str] = []
        self.written: str | None = None
        self.edits: Model | None = None

    def load(self, instances: Sequence[Instance]) -> list[Exchange]:
        lines = read_text(self.path).split("\n") if self.path.exists() else []
        entries = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
        if not entries:
            return []
        self._read_header(*entries[0])
        by_digest = {_digest(instance): instance for instance in instances}
        exchanges = []
        for number, line in entries[1:]:
            match self._parsed(number, line):
                case {"question": dict(asked), "answer": answer, "data": str(digest)}:
                    # A rule holds whatever the objects and facts.
                    instance = by_digest.get(
                        digest, instances[0] if asked.get("ask") == IsRule.kind else None
                    )
                case _:
                    raise self._damaged(number)
            if instance and (exchange := _exchange(asked, answer, instance)):
                exchanges.append(exchange)
            else:
                self.unused.append(line)
        return exchanges

    def save(self, exchanges: Sequence[Exchange]) -> None:
        header = {_FORMAT: _VERSION, "written": self.written, "edits": self.edits and model_text(self.edits)}
        lines = [json.dumps(header), *self.unused, *map(_line, exchanges)]
        write_atomically(self.path, "\n".join(lines) + "\n")

    def _read_header(self, number: int, line: str) -> None:
        header = self._parsed(number, line)
        if not isinstance(header, dict) or _FORMAT not in header:
            raise InputError("is not a file of answers. Move it, or choose another output", self.path)
        if header[_FORMAT] != _VERSION:
            raise InputError("was written by a later release of unwritten. Upgrade to read it", self.path)
        # Without a record of what was written, any of the file's statements may be a person's own.
        self.written = str(header.get("written") or "")
        try:
            self.edits = parse_model(str(header["edits"])) if header.get("edits") else None
        except InputError:
            raise self._damaged(number) from None

    def _parsed(self, number: int, line: str) -> Any:
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            raise self._damaged(number) from None

    def _damaged(self, number: int) -> InputError:
        return InputError(
            "this is not a saved answer. Delete the line, or the file to start again", self.path, number
        )


def _exchange(asked: dict[str, Any], answer: object, instance: Instance) -> Exchange | None:
    try:
        question = read_question(asked, instance)
        return Exchange(question, read_answer(question, answer))
    except InputError:  # it names something that the data no longer have
        return None


def _line(exchange: Exchange) -> str:
    question = exchange.question
    entry = {"question": question_json(question), "answer": answer_json(exchange.answer)}
    return json.dumps(entry | {"data": _digest(question.instance)}, ensure_ascii=False)


@lru_cache(maxsize=64)
def _digest(instance: Instance) -> str:
    """Part of the file format: the same objects and facts must give the same digest in every release."""
    if instance.past is not None:  # the days before a plan are not its own
        instance = without_history(Example("", instance, np.zeros(instance.width))).instance
    sets = {
        name: [objects.labels, {title: column.values for title, column in objects.attributes.items()}]
        for name, objects in instance.sets.items()
    }
    relations = {
        name: [relation.rows, {title: column.values for title, column in relation.values.items()}]
        for name, relation in instance.relations.items()
    }
    return hashlib.sha256(json.dumps([sets, relations], sort_keys=True, default=str).encode()).hexdigest()[
        :12
    ]
