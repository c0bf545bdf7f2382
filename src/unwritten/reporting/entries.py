"""All that the report says about one statement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from unwritten.checking.message import messages
from unwritten.checking.verdict import amounts, verdicts
from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.ground.rows import Floats
from unwritten.ground.typecheck import typecheck
from unwritten.reporting.chart import Chart, chart
from unwritten.reporting.layout import Layout, layouts
from unwritten.reporting.margins import run_margin, spreads
from unwritten.reporting.marks import Marks, telling_case
from unwritten.reporting.picture import Picture, excerpt
from unwritten.reporting.wording import closeness, run_closeness
from unwritten.rules.english import case_english, english
from unwritten.rules.english.words import spelt
from unwritten.rules.printer import rule_id, rule_text
from unwritten.rules.syntax import Force, Rule, Status

# Messages for each rule, and for each preference. `check` lists all of a rule's.
_EXCEPTIONS_SHOWN, _MISSES_SHOWN = 8, 3


@dataclass(frozen=True)
class Figure:
    """One case, drawn. `cells` has its cells in each of the example's layouts."""

    example: Example
    caption: str
    broken: bool
    pictures: list[Picture]
    cells: list[list[int]]


@dataclass(frozen=True)
class Breach:
    """What one example does against the rule."""

    example: Example
    messages: list[str]
    more: int


@dataclass(frozen=True)
class Entry:
    rule: Rule
    english: str
    bits: float | None = None
    unchecked: str = ""  # why a statement that is switched off does not fit the data
    broken_in: Sequence[Example] = ()
    rejected: Sequence[Example] = ()  # of those marked invalid
    costs: Floats | None = None  # of a preference, per example
    margins: Sequence[tuple[str, Chart | None]] = ()
    figure: Figure | None = None
    breaches: Sequence[Breach] = ()
    breach_figure: Figure | None = None

    @property
    def id(self) -> str:
        return rule_id(self.rule)

    @property
    def text(self) -> str:
        return rule_text(self.rule)

    @property
    def is_hard(self) -> bool:
        return self.rule.force is Force.MUST

    @property
    def mean_cost(self) -> float:
        return 0.0 if self.costs is None or not len(self.costs) else float(self.costs.mean())


@dataclass(frozen=True)
class Record:
    """The examples that statements are held against. Pictures are of the first good one where they can be."""

    good: Sequence[Example]
    invalid: Sequence[Example]
    titles: Mapping[str, str]
    _layouts: dict[Instance, list[Layout]] = field(default_factory=dict)

    def layouts(self, example: Example) -> list[Layout]:
        if example.instance not in self._layouts:
            self._layouts[example.instance] = layouts(example.instance, example.values, self.titles)
        return self._layouts[example.instance]


def entry(rule: Rule, record: Record, bits: float | None) -> Entry:
    examples = [*record.good, *record.invalid]
    plain = Entry(rule, english(rule, examples[0].instance.decisions), bits, misfit(rule, examples))
    return plain if plain.unchecked else _examined(plain, record)


def misfit(rule: Rule, examples: Sequence[Example]) -> str:
    """Why a statement cannot be applied to the examples, if so. Only those that are on have to fit."""
    if rule.status is Status.ON:
        return ""
    instances = list(dict.fromkeys(example.instance for example in examples))
    try:
        typecheck([rule], instances, None)
        amounts([rule], examples[:1])
    except InputError as error:
        return error.cause
    return ""


def _examined(plain: Entry, record: Record) -> Entry:
    rule, good = plain.rule, record.good
    if plain.is_hard and record.invalid:
        plain = replace(plain, rejected=_breaking(record.invalid, amounts([rule], record.invalid)[0]))
    if not good:
        return plain
    (amount,) = amounts([rule], good)
    broken_in = [] if rule.force is Force.MINIMISE else _breaking(good, amount)
    margins = [(closeness(spread), chart(spread)) for spread in spreads(rule, good)]
    if margin := run_margin(rule, good):
        margins.append((run_closeness(margin), None))
    figure = _figure(rule, telling_case(rule, good), record)
    is_shown = figure is not None and figure.broken
    return replace(
        plain,
        broken_in=broken_in,
        costs=None if plain.is_hard else rule.weight * amount,
        margins=margins,
        figure=figure,
        breaches=_breaches(rule, broken_in, _EXCEPTIONS_SHOWN if plain.is_hard else _MISSES_SHOWN),
        breach_figure=None if is_shown else _figure(rule, telling_case(rule, broken_in, broken=True), record),
    )


def _breaking(examples: Sequence[Example], amount: Floats) -> list[Example]:
    return [examples[k] for k in np.flatnonzero(amount > 0).tolist()]


def _breaches(rule: Rule, examples: Sequence[Example], most: int) -> list[Breach]:
    """At most this many messages, from as many examples as may be."""
    rule, examples = replace(rule, force=Force.MUST), examples[:most]
    found = []
    for example, verdict in zip(examples, verdicts([rule], examples), strict=True):
        wheres = verdict.broken[rule]
        shown = messages(rule, example, wheres[: most // len(examples)])
        found.append(Breach(example, shown, len(wheres) - len(shown)))
    return found


def _figure(rule: Rule, marks: Marks | None, record: Record) -> Figure | None:
    if marks is None or not len(marks.decisions):
        return None
    example, grids = marks.example, record.layouts(marks.example)
    cells = [layout.cells_of(marks.decisions).tolist() for layout in grids]
    drawn = [
        excerpt(g, example.values, marks.decisions) for g, some in zip(grids, cells, strict=True) if some
    ]
    if rule.force is Force.MINIMISE or rule.weight < 0 or not marks.where:
        caption = ", ".join(map(spelt, marks.where.values()))
    else:
        caption = case_english(rule, example.instance.decisions, marks.where)
        caption = caption if rule.force is Force.MUST else f"for this to cost nothing, {caption}"
    return Figure(example, caption, marks.broken, drawn, cells)
