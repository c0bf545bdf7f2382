"""The examples in one stack, with a *slot* for each value that a row gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from unwritten.data.constants import constant
from unwritten.data.examples import Example
from unwritten.evidence.shifts import Plans
from unwritten.grammar.cases import Cases
from unwritten.ground.rows import Floats, Ints
from unwritten.ground.stack import Stack
from unwritten.rules import syntax as s
from unwritten.rules.build import call
from unwritten.rules.printer import KEYWORDS
from unwritten.rules.walk import fresh


class Slots:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples, self.decision = examples, examples[0].instance.decisions[0]
        self.lines = examples[0].instance.decided
        bare = [replace(e.instance, decisions=(self.decision,)) for e in examples]
        self.stack = Stack(bare, [e.values[: x.width] >= 1 for e, x in zip(examples, bare, strict=True)])
        self.taken = {
            *KEYWORDS,
            *self.stack.sets,
            *self.stack.relations,
            *("min", "max", "size", "first", "last", "position", "distance"),
            *(line.name for line in self.lines),
        }
        self.variables = {dimension: self.variable(dimension.name) for dimension in self.decision.dimensions}
        self.atom = call(self.decision.name, *self.variables.values())
        parts = [e.values[e.instance.spans[line.name]] for line in self.lines for e in examples]
        self._starts = np.cumsum([0, *map(len, parts)])[:-1].reshape(len(self.lines), -1)
        is_given = ~np.isnan(values := np.concatenate(parts))
        self._given = is_given
        self._slots = np.where(is_given, is_given.cumsum() - 1, -1)
        self.plans = Plans(np.append(values[is_given], np.nan)[None])

    def examples_with(self, plan: Floats) -> Iterator[Example]:
        values = np.full(len(self._given), np.nan)
        values[self._given] = plan[:-1]
        for starts, example in zip(self._starts.T.tolist(), self.examples, strict=True):
            spans = (example.instance.spans[line.name] for line in self.lines)
            own = (
                values[start : start + span.stop - span.start]
                for start, span in zip(starts, spans, strict=True)
            )
            yield replace(example, values=np.concatenate([example.tensor(self.decision).ravel(), *own]))

    def variable(self, title: str, is_whole: bool = False) -> s.Name:
        """A new one: the title's initial, or the whole title if that is free."""
        if is_whole and title.isidentifier() and title not in self.taken:
            return s.Name(title)
        stem = title.lower() if title[:2].isascii() and title[:2].isalpha() else "x"
        return s.Name(fresh(stem[:2] if stem[0] in self.taken else stem[0], self.taken))

    def slots(self, line: s.Decision, cases: Cases) -> Ints:
        place = np.zeros(len(cases), np.int64)
        for dimension in line.dimensions:
            objects = self.stack.sets[dimension.set]
            found = objects.find(cases.member, cases.values(self.variables[dimension]))
            place = place * objects.sizes[cases.member] + found - objects.starts[cases.member]
        return np.asarray(self._slots[self._starts[self.lines.index(line), cases.member] + place])

    @cached_property
    def home(self) -> s.Expression | None:
        """The one object that never has a row, if there is one: a depot that is listed with the customers."""
        line = self.lines[0]
        if len(line.dimensions) > 1:
            return None
        name = line.dimensions[0].set
        absent = [np.flatnonzero(np.isnan(example.tensor(line))).tolist() for example in self.examples]
        if any(len(places) != 1 for places in absent):
            return None
        labels = {e.instance.sets[name].labels[at] for e, (at,) in zip(self.examples, absent, strict=True)}
        if len(labels) == 1 and isinstance(label := labels.pop(), str):
            return constant(label)
        ends = ("first", [0] * len(absent)), ("last", self.stack.sets[name].sizes - 1)
        return next((call(end, s.Name(name)) for end, at in ends if (np.ravel(absent) == at).all()), None)
