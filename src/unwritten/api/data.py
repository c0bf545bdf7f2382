"""Turning what a caller passes as data into examples."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypedDict

from unwritten.data.examples import Example, Examples
from unwritten.errors import InputError, did_you_mean
from unwritten.ground.typecheck import typecheck
from unwritten.io.options import DataOptions, DateOrder, Decimal, Layout
from unwritten.io.read import read_examples
from unwritten.rules.syntax import Model

# A path, a data frame, rows, or a mapping of table names to frames or rows; or a list of any of these.
Data = Any


class Reading(TypedDict, total=False):
    """The options for reading data, which every function that takes data accepts."""

    layout: Layout | None
    columns: str | Sequence[str]
    values: str | Sequence[str] | None
    facts: str | os.PathLike[str] | None
    off: str | Sequence[str]
    away: str | Sequence[str] | None
    sheets: str | Sequence[str]
    grid_range: str | None
    date_order: DateOrder | None
    decimal: Decimal | None
    text: str | Sequence[str]
    encoding: str


def options_of(reading: Reading) -> DataOptions:
    given: dict[str, Any] = dict(reading)
    return DataOptions(**given)


def read(data: Data, reading: Reading, model: Model | None = None) -> Examples:
    """With a model, the data are matched to it, and its active rules are checked against them."""
    examples = read_examples(data, options_of(reading), model)
    return examples if model is None else typechecked(examples, model)


def typechecked(examples: Examples, model: Model) -> Examples:
    """The examples, with the type check's warnings among their notes."""
    warnings = typecheck(model.active, examples.instances, model.file)
    return replace(examples, notes=(*examples.notes, *warnings))


def require_solutions(examples: Examples) -> None:
    if not examples.solved:
        raise InputError(
            "there is no solutions.csv, or it has no rows, so there are no examples", examples.items[0].source
        )


def example_names(examples: Sequence[Example]) -> list[str]:
    """The ids, with their path where two paths have the same id."""
    uses = Counter(example.id for example in examples)
    return [e.id if uses[e.id] == 1 else f"{e.source}:{e.id}" for e in examples]


def named_examples(examples: Examples, wanted: object) -> list[Example]:
    """The example with this id, or all for None. Each has an id of its own."""
    names = example_names(examples.items)
    items = [replace(example, id=name) for example, name in zip(examples, names, strict=True)]
    if wanted is not None and str(wanted) not in names:
        some = ", ".join(names[:5]) + ", ..." * (len(names) > 5)
        hint = did_you_mean(str(wanted), names) or f" The ids are {some}"
        raise InputError(f'there is no example "{wanted}".{hint}', items[0].source)
    return [example for example in items if wanted is None or example.id == str(wanted)]
