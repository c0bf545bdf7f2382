"""What a rule's card says: its sentence, evidence, exceptions and picture. templates/card.html draws it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

import numpy as np

from unwritten.checking.implied import ONCE_ENGLISH, absence_rules, repeats
from unwritten.checking.verdict import amounts, verdicts
from unwritten.data.examples import Example, Examples
from unwritten.data.instance import Instance
from unwritten.errors import InputError
from unwritten.findings import Effort
from unwritten.ground.rows import Floats
from unwritten.ground.typecheck import typecheck
from unwritten.reporting.breaches import breaches, first_day, in_date_order
from unwritten.reporting.chart import Chart, chart
from unwritten.reporting.drawings import Drawings, drawings
from unwritten.reporting.facts import facts_in
from unwritten.reporting.layout import Layout, layout_of
from unwritten.reporting.margins import run_margin, spreads
from unwritten.reporting.marks import Marks, broken_cases, telling_case
from unwritten.reporting.picture import Picture, excerpt
from unwritten.reporting.wording import closeness, run_closeness
from unwritten.rules.english import case_english, english
from unwritten.rules.english.words import spelt
from unwritten.rules.printer import rule_id, rule_text, support_of
from unwritten.rules.syntax import Force, Rule, Scope, Status, Truth

# For one rule, and for one preference: the messages, the examples that have any, and those with a picture.
# A page with more is too slow to open. `check` lists them all.
_LIMITS = {True: (5000, 300, 12), False: (200, 24, 1)}
_FAR_MORE = 4  # times as many broken cases: swaps and sick days vary less than this from month to month
_ALIKE = 0.6  # a comment this close to the rule's sentence is that sentence, from before an edit


@dataclass(frozen=True)
class Figure:
    """Some cases in one example, drawn."""

    marks: Marks
    name: str  # the example's
    caption: str
    picture: Picture
    drawings: Drawings


@dataclass(frozen=True)
class Exceptions:
    """What one example does against the rule."""

    example: Example
    name: str
    messages: Sequence[str] = ()
    more: int = 0
    figure: Figure | None = None
    count: int = 0  # the cases of a hard rule that it breaks


@dataclass(frozen=True)
class Entry:
    rule: Rule
    english: str
    bits: float | None = None
    unchecked: str = ""  # why it was not held against the examples
    lacks: Sequence[str] = ()  # facts that it needed and did not find
    is_implied: bool = False  # every plan keeps it without being told, so it is in no file
    total: int = 0  # the examples that it was held against
    exceptions: Sequence[Exceptions] = ()
    since: str = ""  # the example from which it holds, where the earlier ones plainly kept another rule
    earlier: int = 0  # how many those are. They come first among the exceptions
    costs: Floats | None = None  # of a preference, per example that is not marked invalid
    margins: Sequence[tuple[str, Chart | None]] = ()
    figure: Figure | None = None

    @property
    def id(self) -> str:
        return rule_id(self.rule)

    @property
    def text(self) -> str:
        return rule_text(self.rule)

    @property
    def comment(self) -> str:
        """What a person wrote above the rule."""
        lines = self.rule.comment.splitlines()
        return "\n".join(x for x in lines if SequenceMatcher(None, x, self.english, False).ratio() < _ALIKE)

    @property
    def sentence(self) -> tuple[str, str]:
        """The English, and apart from it the price of a preference."""
        found = (
            None
            if self.is_hard
            else re.fullmatch(r"(.*) (\(a (?:penalty|reward) of [^()]*\))\.", self.english)
        )
        return (found[1], f" {found[2]}.") if found else (self.english, "")

    @property
    def is_hard(self) -> bool:
        return self.rule.force is Force.MUST

    @property
    def mean_cost(self) -> float:
        return 0.0 if self.costs is None or not len(self.costs) else float(self.costs.mean())


@dataclass(frozen=True)
class _Record:
    """The examples that statements are held against, in date order."""

    rules: Sequence[Rule]
    names: Mapping[Example, str]
    titles: Mapping[str, str]
    effort: Effort
    _layouts: dict[Instance, Layout] = field(default_factory=dict)

    @property
    def good(self) -> list[Example]:
        return [example for example in self.names if example.valid is not False]

    def figure(self, rule: Rule, marks: Marks | None, broken: bool = False) -> Figure | None:
        if marks is None or not len(marks.decisions):
            return None
        example = marks.example
        if example.instance not in self._layouts:
            self._layouts[example.instance] = layout_of(example.instance, example.values, self.titles)
        above, marked = drawings(self.rules, example, rule, marks.decisions, broken), marks.decisions
        if above.timeline and above.timeline.overlapping is not None:
            marked = above.timeline.overlapping
        picture = excerpt(self._layouts[example.instance], example.values, marked, facts_in(rule))
        return Figure(marks, self.names[example], _caption(rule, marks), picture, above)


def entries(
    rules: Sequence[Rule],
    examples: Examples,
    names: Sequence[str] = (),
    effort: Effort | None = None,
    *,
    brief: bool = False,
) -> list[Entry]:
    """`names` has what to call each example; by default, its id. `brief` leaves out messages and pictures.

    When time is short, every rule's verdict comes before any messages, and those before any picture.
    """
    named = dict(zip(examples, names or [example.id for example in examples], strict=True))
    record = _Record(
        rules, {e: named[e] for e in in_date_order(examples.items)}, examples.titles, effort or Effort()
    )
    found = [_judged(rule, record) for rule in rules]
    for step in () if brief else (_explained, _drawn):
        found = [one if one.unchecked or record.effort.expired else step(one, record) for one in found]
    return found


def implied_entries(
    rules: Sequence[Rule], examples: Examples, names: Sequence[str], effort: Effort
) -> list[Entry]:
    """What `check` holds against an example besides these rules, where any example breaks it."""
    found = entries([rule for rule in absence_rules(examples) if rule not in rules], examples, names, effort)
    twice = [
        Exceptions(example, name, said)
        for example, name in zip(examples, names, strict=True)
        if (said := [message for _, message in repeats(example)])
    ]
    found.append(Entry(Rule(Scope(), Truth(True)), ONCE_ENGLISH, total=len(examples), exceptions=twice))
    return [replace(entry, is_implied=True) for entry in found if entry.exceptions]


def _judged(rule: Rule, record: _Record) -> Entry:
    examples, support = list(record.names), support_of(rule)
    entry = Entry(rule, english(rule, examples[0].instance.decisions), support.bits if support else None)
    if record.effort.expired:
        return replace(entry, unchecked="Not checked: the time ran out")
    try:
        if rule.status is not Status.ON:  # only those that are on have to fit the data
            typecheck([rule], list(dict.fromkeys(example.instance for example in examples)), None)
        found = verdicts([rule], examples)
    except InputError as error:
        if rule.status is Status.ON:
            raise
        return replace(entry, unchecked=f"Does not fit these data: {error.cause}")
    lacks = list(dict.fromkeys(fact for verdict in found for fact in verdict.lacks.get(rule, ())))
    if all(rule in verdict.idle for verdict in found):
        return replace(entry, unchecked="Not checked: no example has a case of it", lacks=lacks)
    amount = [len(v.broken.get(rule, ())) for v in found] if entry.is_hard else amounts([rule], examples)[0]
    broken = [] if rule.force is Force.MINIMISE else np.flatnonzero(amount).tolist()
    counts = [int(some) * entry.is_hard for some in amount]
    earlier = _before_it_held(counts) if all(first_day(e) and e.valid is not False for e in examples) else 0
    costs = np.array(
        [v.costs.get(rule, 0) for e, v in zip(examples, found, strict=True) if e.valid is not False]
    )
    return replace(
        entry,
        lacks=lacks,
        total=len(examples),
        exceptions=[Exceptions(examples[k], record.names[examples[k]], count=counts[k]) for k in broken],
        since=record.names[examples[earlier]] if earlier else "",
        earlier=earlier,
        costs=None if entry.is_hard or not len(costs) else costs,
    )


def _before_it_held(counts: Sequence[int]) -> int:
    """How many of the first examples each break a rule far more often than any later one does."""
    lowest, highest = np.minimum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    splits = np.flatnonzero(lowest[:-1] >= _FAR_MORE * np.maximum(highest[1:], 2))
    return int(splits[-1]) + 1 if len(splits) and splits[-1] + 2 < len(counts) else 0


def _explained(entry: Entry, record: _Record) -> Entry:
    def told() -> Iterator[Exceptions]:
        room, most, _ = _LIMITS[entry.is_hard]
        for number, some in enumerate(entry.exceptions):
            if number < most and room > 0 and not record.effort.expired:
                said, more = breaches(entry.rule, some.example, room)
                some, room = replace(some, messages=said, more=more), room - len(said)
            yield some

    return replace(entry, exceptions=list(told()))


def _drawn(entry: Entry, record: _Record) -> Entry:
    rule, good, most = entry.rule, record.good, _LIMITS[entry.is_hard][2]
    exceptions = [
        replace(some, figure=record.figure(rule, broken_cases(rule, some.example), broken=True))
        if number < most and not record.effort.expired
        else some
        for number, some in enumerate(entry.exceptions)
    ]
    margins = [(closeness(spread), chart(spread)) for spread in spreads(rule, good)] if good else []
    if good and (margin := run_margin(rule, good)):
        margins.append((run_closeness(margin), None))
    figure = record.figure(rule, telling_case(rule, good or list(record.names)))
    return replace(entry, exceptions=exceptions, margins=margins, figure=figure)


def _caption(rule: Rule, marks: Marks) -> str:
    if rule.force is Force.MINIMISE or rule.weight < 0 or not marks.where:
        return ", ".join(map(spelt, marks.where.values()))
    demand = case_english(rule, marks.example.instance.decisions, marks.where)
    return demand if rule.force is Force.MUST else f"for this to cost nothing, {demand}"
