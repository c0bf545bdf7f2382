"""`report` and `draw`."""

import html
import os
from dataclasses import dataclass, field
from typing import Unpack

from unwritten.api.data import Data, Reading, example_names, named_examples, read, require_solutions
from unwritten.api.effort import Progress, effort_of
from unwritten.api.rules import RulesSource, model_of
from unwritten.data.examples import Examples
from unwritten.findings import Effort
from unwritten.io.files import write_atomically
from unwritten.reporting.entries import misfit
from unwritten.reporting.fragments import examples_html
from unwritten.reporting.page import page
from unwritten.rules.syntax import Force, Model, Rule, Status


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

    The time limit is for weighing the evidence. Rules that are not weighed by then are shown without it.
    """
    effort = effort_of(seed, time_limit, progress=progress)
    model = model_of(rules)
    effort.progress("Reading", 0)
    examples = read(data, reading, model)
    require_solutions(examples)
    effort.progress("Weighing the evidence", 0)
    bits = _evidence(model, examples, effort)
    effort.progress("Drawing", 0.9)
    return Report(page(model, examples, example_names(examples.items), bits), examples.notes)


def _evidence(model: Model, examples: Examples, effort: Effort) -> dict[Rule, float]:
    from unwritten.learning.default import evidence

    hard = [rule for rule in model.rules if rule.force is Force.MUST and rule.status is not Status.OFF]
    weighed = [rule for rule in hard if not misfit(rule, examples.items)]
    return evidence(weighed, examples, effort) if weighed else {}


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
