"""`report` and `draw`."""

import html
import os
from dataclasses import dataclass, field, replace
from typing import Unpack

from unwritten.api.data import Data, Reading, example_names, named_examples, read, require_solutions
from unwritten.api.effort import GRACE, OutOfTime, Progress, bounded, effort_of, time_limited
from unwritten.api.rules import RulesSource, model_of
from unwritten.data.examples import Examples
from unwritten.findings import Effort
from unwritten.io.files import write_atomically
from unwritten.reporting.entries import Entry, entries, implied_entries
from unwritten.reporting.fragments import examples_html
from unwritten.reporting.page import page
from unwritten.rules.syntax import Status


@dataclass(frozen=True)
class Report:
    """A page that needs nothing else. A notebook shows it in a frame."""

    html: str = field(repr=False)
    notes: tuple[str, ...] = ()  # how the data were understood

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file whole, or not at all."""
        write_atomically(path, self.html)

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe title="Report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


@time_limited
def report(
    rules: RulesSource,
    data: Data,
    *,
    seed: int = 0,
    time_limit: float | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Report:
    """One page for the person who knows the domain: the rules, and how the examples keep them.

    At the time limit, the page lacks what is not done yet, and says which rules were not checked.
    """
    effort = effort_of(seed, time_limit, progress=progress)
    model = model_of(rules)
    effort.progress("Reading", 0)
    examples = read(data, reading, model)
    require_solutions(examples)
    effort.progress("Checking and drawing", 0.1)
    names = example_names(examples.items)
    implied = implied_entries(model.active, examples, names, effort)
    found = entries(model.rules, examples, names, effort)
    effort.progress("Weighing the evidence", 0.5)
    return Report(page(model, examples, [*_weighed(found, examples, effort), *implied]), examples.notes)


def _weighed(found: list[Entry], examples: Examples, effort: Effort) -> list[Entry]:
    """A learned rule keeps the evidence in its file. One written or edited by hand is weighed here."""
    hard = [e for e in found if e.is_hard and not e.unchecked and e.rule.status is not Status.OFF]
    if effort.expired or all(entry.bits is not None for entry in hard):
        return found
    from unwritten.learning.hard import evidence

    try:
        with bounded(max(effort.seconds_left - GRACE, 0)):  # the page matters more than the evidence
            bits = evidence([entry.rule for entry in hard], examples, effort)
    except OutOfTime:
        return found
    return [e if e.bits is not None else replace(e, bits=bits.get(e.rule)) for e in found]


@dataclass(frozen=True)
class Drawing:
    """A fragment of HTML, which a notebook displays."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html


def draw(data: Data, example: str | int | None = None, **reading: Unpack[Reading]) -> Drawing:
    """The example with this id, or else the first few, as the grid or table that its owner knows."""
    examples = read(data, reading)
    require_solutions(examples)
    return Drawing(examples_html(named_examples(examples, example), examples.titles))
