"""The report: one page that needs nothing else."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePath

from unwritten.data.examples import Example, Examples
from unwritten.reporting.breaches import in_date_order
from unwritten.reporting.drawings import drawings
from unwritten.reporting.entries import Entry, Exceptions
from unwritten.reporting.picture import picture_of
from unwritten.reporting.templating import environment
from unwritten.reporting.wording import STRENGTHS
from unwritten.rules.printer import model_text
from unwritten.rules.syntax import Model, Status


def page(model: Model, examples: Examples, entries: Sequence[Entry]) -> str:
    """`entries` are those of the model's statements, and then any that are implied."""
    sections: dict[str, list[tuple[int, Entry]]] = {"rules": [], "preferences": [], "hunches": []}
    for place, entry in enumerate(entries):
        section = (
            "hunches" if entry.rule.status is Status.HUNCH else "rules" if entry.is_hard else "preferences"
        )
        sections[section].append((place, entry))
    # Statements are numbered as they stand on the page, and known to the script by their place in the file.
    numbers = {place: k for k, (place, _) in enumerate(chain(*sections.values()), 1)}
    binding = [(place, entry) for place, entry in sections["rules"] if entry.rule.status is Status.ON]
    faults: dict[Example, list[tuple[int, Exceptions]]] = {e: [] for e in in_date_order(examples.items)}
    for place, entry in binding:
        for some in entry.exceptions:
            faults[some.example].append((numbers[place], some))
    best = min(faults, key=lambda example: (example.valid is False, len(faults[example])))
    whole = picture_of([best, *(example for example in examples if example is not best)], examples.titles)
    return (
        environment()
        .get_template("report.html")
        .render(
            **sections,
            numbers=numbers,
            binding=[entry for _, entry in binding],
            total=len(examples),
            faults={example: found for example, found in faults.items() if found},
            invalid=[example for example in examples if example.valid is False],
            sources=list(dict.fromkeys(_source(example) for example in examples)),
            featured=best,
            whole=whole,
            drawings=drawings(model.rules, best),
            notes=[
                _without_folders(note, [model.file or "", *(e.source for e in examples)])
                for note in examples.notes
            ],
            strengths=STRENGTHS,
            file=_file(model),
        )
    )


def _source(example: Example) -> str:
    """The end of its path. The page may be sent to others, and a folder's own name often says little."""
    path = PurePath(example.source)
    return path.name if path.suffix else PurePath(path.parent.name, path.name).as_posix()


def _without_folders(note: str, paths: Sequence[str]) -> str:
    """A path says who made the page, and where they keep their files."""
    folders = {folder for path in set(paths) for folder in PurePath(path).parents if folder.name}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        note = re.sub(rf"(?<![^\s\"(]){re.escape(folder + os.sep)}", "", note)
    return note


def _file(model: Model) -> dict[str, object]:
    """The rules file with everything switched on, and the line of each rule, for the page to edit."""
    rules = tuple(replace(rule, status=Status.ON) for rule in model.rules)
    lines = model_text(replace(model, rules=rules)).split("\n")
    statements = [number for number, line in enumerate(lines) if line and not line.startswith("#")]
    return {
        "name": PurePath(model.file or "learned.rules").name,
        "lines": lines,
        "rules": statements[len(statements) - len(rules) :],
    }
