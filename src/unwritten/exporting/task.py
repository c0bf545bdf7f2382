"""What every exporter is given."""

import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.instance import Instance, Kind, Relation
from unwritten.errors import InputError
from unwritten.ground.grounder import ground, ground_intervals
from unwritten.ground.rows import Floats, Rows
from unwritten.ground.stack import KINDS, Stack
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, compare, negate
from unwritten.rules.english import english
from unwritten.rules.names import normal
from unwritten.rules.printer import rule_id, rule_text
from unwritten.rules.values import always_there, guarded
from unwritten.rules.walk import fresh
from unwritten.solving.bounds import implied
from unwritten.solving.domains import Domain, Scale, domains
from unwritten.solving.settled import Pin

WIDTH = 100  # of a line that can be broken
_DIGITS = 9  # of a number without a range: Gecode's integers have 32 bits
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Inexpressible(Exception):
    """What a format cannot hold, as a noun phrase. `Task.expressing` adds the rule."""


class Range(NamedTuple):
    """A model with only integers holds the number times `scale`. A table's real has none."""

    low: float
    high: float
    scale: int | None


@dataclass(frozen=True, eq=False)
class Task:
    """The rules have passed the type check. `titles` has the data's spelling of a name."""

    instance: Instance
    rules: tuple[s.Rule, ...]
    titles: Mapping[str, str] = field(default_factory=dict)
    file: str | None = None
    captions: Mapping[s.Rule, str] = field(default_factory=dict)  # of rules that are not the user's
    start: Floats | None = None  # a solution, for the search to start from
    notes: list[str] = field(default_factory=list)  # a writer adds what the user should know
    _rows: dict[s.Rule, Rows] = field(default_factory=dict)

    @cached_property
    def stack(self) -> Stack:
        return Stack([self.instance])

    @cached_property
    def certain(self) -> set[str]:
        """The decided values that always have a row."""
        return always_there(self.rules, self.instance.decisions)

    @cached_property
    def without_past(self) -> "Task":
        return replace(self, instance=replace(self.instance, past=None), _rows={})

    def rows(self, rule: s.Rule) -> Rows:
        if rule not in self._rows:
            stack = self.stack
            if rule in self.captions:  # these settle history too
                sets = {name: replace(objects, history=0) for name, objects in self.instance.sets.items()}
                stack = Stack([replace(self.instance, sets=sets, past=None)])
            certain = self.stack.decisions if rule in self.captions else self.certain
            self._rows[rule] = ground(guarded(rule, self.instance.decisions, certain), stack)
        return self._rows[rule]

    def ranges_from(self, rules: Sequence[s.Rule], settled: str = "") -> dict[str, Range]:
        """Where each number is sought: in its declared range, or else as far as `solve` looks.

        The caller knows better for the line `settled`, which gets no note.
        """
        instance, found = self.instance, {}
        numbers = [line for line in instance.decisions if line.sort not in (s.Sort.BOOLEAN, s.Sort.CATEGORY)]
        if not numbers:
            return {}
        lengths = [spans.length for rule in rules if (spans := ground_intervals(rule, self.stack))]
        scale = Scale.of(instance, list(map(self.rows, rules)), lengths)
        known = [values for values in (self.start, instance.past) if values is not None]
        sought = partial(domains, scale=scale, cover=np.array(known) if known else None, digits=_DIGITS)
        # The narrower the range, the finer the steps that 32 bits allow.
        narrow = self._narrowed(sought(instance), [self.rows(r) for r in rules if r.force is s.Force.MUST])
        for line, ranged, domain in zip(instance.decisions, narrow.decisions, sought(narrow), strict=True):
            if line not in numbers:
                continue
            (low, high), steps = ranged.bounds or (0, 0), math.ceil(1 / domain.unit)
            if line.sort.fractional and not line.dimensions:
                found[line.name] = Range(low, high, None)
            else:
                low, high = (
                    math.floor(round(low * steps, 3)) / steps,
                    math.ceil(round(high * steps, 3)) / steps,
                )
                found[line.name] = Range(low, high, steps)
            if not line.bounds and KINDS[line.sort] is not Kind.DATE and line.name != settled:
                self.notes.append(
                    f'"{line.name}" has no range in its "decide" line, so it is given {low:g}..{high:g}.'
                )
        return found

    def _narrowed(self, sought: list[Domain], required: list[Rows]) -> Instance:
        """With a range on each line. A plan's value that has none gets what the rules leave of its domain."""
        instance, lines = self.instance, []
        ends = np.array([(d.low * d.unit, d.high * d.unit) for d in sought], float)
        sizes = [span.stop - span.start for span in instance.spans.values()]
        least, most = implied(np.repeat(ends[:, 0], sizes), np.repeat(ends[:, 1], sizes), required)
        for line, own, span in zip(instance.decisions, ends.tolist(), instance.spans.values(), strict=True):
            is_known = line.dimensions and span.stop > span.start and (least <= most).all()
            low, high = (least[span].min().round(6), most[span].max().round(6)) if is_known else own
            lines.append(replace(line, bounds=line.bounds or (float(low), float(high))))
        return replace(instance, decisions=tuple(lines))

    def atom(self, place: int) -> s.Expression:
        """The decision at a place in an example's values."""
        instance = self.instance
        line = next(line for line in instance.decisions if place < instance.spans[line.name].stop)
        index = np.unravel_index(place - instance.spans[line.name].start, instance.shape(line))
        labels = (instance.sets[d.set].labels[i] for d, i in zip(line.dimensions, index, strict=True))
        return s.Call(line.name, tuple(map(constant, labels))) if line.dimensions else s.Name(line.name)

    def caption(self, rule: s.Rule) -> str:
        return self.captions.get(rule) or f"{english(rule, self.instance.decisions)} ({rule_id(rule)})"

    def settling(self, pins: Sequence[Pin], word: str) -> "Task":
        """With rules that these decisions have these values. `word` says what they are, as "pinned" does."""
        task, first = self, self.instance.decisions[0]
        listed = (
            self.instance.spans[first.name].stop if first.sort is s.Sort.BOOLEAN and first.dimensions else 0
        )
        for value in (True, False):
            if places := [place for place, wanted in pins if place < listed and bool(wanted) == value]:
                task = task._listing(places, value, word)
        tests = [self._test(pin) for pin in pins if pin.place >= listed and (pin.value or not listed)]
        return (
            task._keeping(s.Rule(s.Scope(), body), f"The {word} values.") if (body := all_of(tests)) else task
        )

    def _test(self, pin: Pin) -> s.Expression:
        line = next(d for d in self.instance.decisions if pin.place < self.instance.spans[d.name].stop)
        value = (
            line.categories[int(pin.value)]
            if line.categories
            else self.stack.decode(pin.value, KINDS[line.sort])
        )
        return compare(self.atom(pin.place), "=", constant(value))

    def _keeping(self, rule: s.Rule, caption: str) -> "Task":
        return replace(self, rules=(*self.rules, rule), captions={**self.captions, rule: caption}, _rows={})

    def _listing(self, places: Sequence[int], value: bool, word: str) -> "Task":
        """With a table of decisions, and a rule that they all have this value."""
        instance, decision = self.instance, self.instance.decisions[0]
        name = fresh(normal(word), {*instance.spans, *instance.sets, *instance.relations})
        rows = np.transpose(np.unravel_index(places, instance.shape(decision))).tolist()
        relations = {**instance.relations, name: Relation(decision.dimensions, tuple(map(tuple, rows)))}
        taken: set[str] = set()
        variables = tuple(s.Name(fresh(dimension.set[:1], taken)) for dimension in decision.dimensions)
        atom = s.Call(decision.name, variables)
        rule = s.Rule(s.Scope((s.Call(name, variables),)), atom if value else negate(atom))
        task = replace(self, instance=replace(instance, relations=relations))
        return task._keeping(rule, f"These {word} decisions are {str(value).lower()}.")

    @contextmanager
    def expressing(self, rule: s.Rule, target: str) -> Iterator[None]:
        try:
            yield
        except Inexpressible as what:
            cause = f"rule {rule_id(rule)} cannot be written as {target}, because it has {what}"
            advice = 'Switch it off with "off:", or choose another format'
            raise InputError(f"{cause}: {rule_text(rule)}. {advice}", self.file, *(rule.at or ())) from None

    def refuse_reals(self, target: str, *, scales: bool = False) -> None:
        """A format that `scales` a plan's values to integers refuses only a table's reals."""
        for decision in self.instance.decisions:
            if decision.sort.fractional and not (scales and decision.dimensions):
                cause = f'{target} has no real variables, and "{decision.name}" is one'
                raise InputError(f"{cause}. Export to lp or minizinc", self.file)


def one_line(text: str) -> str:
    """Text that cannot end the comment that it is in."""
    return _BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def comment(mark: str, text: str) -> list[str]:
    return [f"{mark} {line}" for line in textwrap.wrap(one_line(text), WIDTH, break_on_hyphens=False)]


def remark(mark: str, identifier: str, name: str) -> str:
    """A comment to end a line with, where the identifier does not spell the name."""
    return "" if identifier.lower() == name.replace(" ", "_") else f"  {mark} {one_line(name)}"


def filled(words: Sequence[str], indent: str) -> list[str]:
    """The words on as few lines as they fit. None is broken, whatever spaces it has."""
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(word) < WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(indent + word)
    return lines
