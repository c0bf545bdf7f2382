"""A plan whose cells a person edits. templates/grid.html draws it, and grid.js makes it work."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.checking.message import messages
from unwritten.data.examples import Example
from unwritten.errors import InputError
from unwritten.ground.rows import Ints
from unwritten.reporting.breaches import broken_in_order
from unwritten.reporting.layout import Layout
from unwritten.reporting.marks import each_case
from unwritten.reporting.picture import Picture
from unwritten.reporting.values import marked_rows
from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Force, Rule

_MOST_DECISIONS = 300_000  # the page lists them all
_MOST_MESSAGES = 15  # for one rule: wording them is what takes the time


@dataclass(frozen=True, eq=False)
class Grid:
    """`picture` shows `values`. A form sends back decisions as their positions there, and cells by number."""

    picture: Picture
    values: NDArray[Any]
    locked: Collection[int] | None = None  # without it, cells cannot be locked
    breaches: Sequence[Mapping[str, object]] = ()
    mended: Collection[int] = ()  # cells that are marked as changed from the start

    @property
    def true(self) -> str:
        return " ".join(map(str, np.flatnonzero(self.values[: self.picture.layout.size] == 1)))

    @property
    def settings(self) -> dict[str, object]:
        layout = self.picture.layout
        if layout.size > _MOST_DECISIONS:
            raise InputError(
                f"a plan with more than {_MOST_DECISIONS:,} decisions cannot be edited on a page"
            )
        cells, codes = layout.locate(np.arange(layout.size))
        return {
            "cells": cells.tolist(),
            "codesAt": codes.tolist(),
            "codes": [asdict(code) for code in layout.codes],
            "width": len(layout.across),
            "isList": layout.is_list,
            "original": self.true,
            "breaches": list(self.breaches),
            "mended": list(self.mended),
        }


def numbers_in(text: str | None, limit: int) -> Ints:
    """The form's field `true`, of which the limit is `layout.size`, or its field `locked`."""
    words = ["?"] if text is None else text.split()
    if not all(word.isdecimal() and len(word) < 10 and int(word) < limit for word in words):
        raise InputError("the changed cells could not be read. Load the page again")
    return np.unique(np.array([int(word) for word in words], np.int64))


def decisions_in(layout: Layout, cells: Collection[int]) -> Ints:
    """Every decision of these cells, true or false."""
    return np.flatnonzero(np.isin(layout.locate(np.arange(layout.size))[0], list(cells)).any(axis=1))


def breaches_of(
    rules: Sequence[Rule], example: Example, layout: Layout, worded: dict[object, str] | None = None
) -> list[dict[str, object]]:
    """For grid.js: each broken case of these rules, with its message and its cells.

    `worded` keeps the messages from one edit of a plan to the next, which leaves most as they are.
    """
    worded = {} if worded is None else worded
    found: list[dict[str, object]] = []
    for rule in rules:
        if rule.force is Force.MUST and (wheres := broken_in_order(rule, example)):
            cases = each_case(rule, example, wheres)
            keys = [
                (rule, *where.values(), some.tobytes(), example.values[some].tobytes())
                for where, some in zip(wheres[:_MOST_MESSAGES], cases, strict=False)
            ]
            new = {key: where for key, where in zip(keys, wheres, strict=False) if key not in worded}
            worded.update(zip(new, messages(rule, example, [*new.values()]), strict=True))
            said = [worded[key] for key in keys]
            cells = [
                layout.cells_of(marked_rows(example.instance, example.values, some)).tolist()
                for some in cases
            ]
            counts = [1] * len(said)
            if rest := cells[len(said) :]:
                counts.append(len(rest))
                said.append(f"{len(rest)} more like that")
                cells[_MOST_MESSAGES:] = [sorted(set().union(*rest))]
            found += [
                {"rule": rule_id(rule), "message": message, "cells": own, "count": count}
                for message, own, count in zip(said, cells, counts, strict=True)
            ]
    return found
