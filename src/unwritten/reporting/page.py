"""The report: one page that needs nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from unwritten.checking.verdict import amounts
from unwritten.data.examples import Example, Examples
from unwritten.reporting.entries import Record, entry
from unwritten.reporting.picture import is_table, pictures
from unwritten.reporting.templating import environment
from unwritten.reporting.wording import STRENGTHS
from unwritten.rules.printer import model_text
from unwritten.rules.syntax import Force, Model, Rule, Status

# In a longer section the details start folded away, so that it can be read as a list.
_UNFOLDED = 20


def page(model: Model, examples: Examples, names: Sequence[str], bits: Mapping[Rule, float]) -> str:
    """`names` has what to call each example, and `bits` the evidence for the rules that have any."""
    good = _best_first([example for example in examples if example.valid is not False], model)
    record = Record(good, [example for example in examples if example.valid is False], examples.titles)
    entries = [entry(rule, record, bits.get(rule)) for rule in model.rules]
    # Numbered as they stand on the page, and each with its place in the file.
    sections = {
        "rules": [(i, e) for i, e in enumerate(entries) if e.rule.status is not Status.HUNCH and e.is_hard],
        "preferences": [
            (i, e) for i, e in enumerate(entries) if e.rule.status is not Status.HUNCH and not e.is_hard
        ],
        "hunches": [(i, e) for i, e in enumerate(entries) if e.rule.status is Status.HUNCH],
    }
    ordered = [place for section in sections.values() for place, _ in section]
    binding = [e for e in entries if e.is_hard and e.rule.status is Status.ON]
    rejected = {example for e in binding for example in e.rejected}
    shown = good or record.invalid
    return (
        environment()
        .get_template("report.html")
        .render(
            **sections,
            numbers={place: number for number, place in enumerate(ordered, 1)},
            entries=entries,
            record=record,
            names=dict(zip(examples, names, strict=True)),
            sources=list(dict.fromkeys(_source(example) for example in examples)),
            breaking={example for e in binding for example in e.broken_in},
            accepted=[example for example in record.invalid if example not in rejected],
            featured=shown[0],
            is_table=is_table(shown[0]),
            whole=pictures(shown, examples.titles),
            notes=examples.notes,
            folded={place for some in sections.values() if len(some) > _UNFOLDED for place, _ in some},
            strengths=STRENGTHS,
            file=_file(model),
        )
    )


def _source(example: Example) -> str:
    """The end of its path. The page may be sent to others, and a folder's own name often says little."""
    path = PurePath(example.source)
    return path.name if path.suffix else PurePath(path.parent.name, path.name).as_posix()


def _best_first(examples: list[Example], model: Model) -> list[Example]:
    """In input order, but for the first that breaks the fewest rules."""
    if not examples:
        return []
    hard = [rule for rule in model.active if rule.force is Force.MUST]
    best = int(np.argmin((amounts(hard, examples) > 0).sum(axis=0)))
    return [examples[best], *examples[:best], *examples[best + 1 :]]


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
