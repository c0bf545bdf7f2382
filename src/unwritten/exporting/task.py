"""What every exporter is given."""

import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from unwritten.data.instance import Instance, Relation
from unwritten.errors import InputError
from unwritten.ground.grounder import ground
from unwritten.ground.rows import Rows
from unwritten.ground.stack import Stack
from unwritten.rules import syntax as s
from unwritten.rules.build import negate
from unwritten.rules.english import english
from unwritten.rules.printer import rule_id, rule_text
from unwritten.rules.walk import fresh
from unwritten.solving.domains import Scale, domains

WIDTH = 100  # of a line that can be broken
_DIGITS = 9  # of a number without a range: Gecode's integers have 32 bits
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Inexpressible(Exception):
    """What a format cannot hold, as a noun phrase. `Task.expressing` adds the rule."""


@dataclass(frozen=True, eq=False)
class Task:
    """The rules have passed the type check. `titles` has the data's spelling of a name."""

    instance: Instance
    rules: tuple[s.Rule, ...]
    titles: Mapping[str, str] = field(default_factory=dict)
    file: str | None = None
    captions: Mapping[s.Rule, str] = field(default_factory=dict)  # of rules that are not the user's

    @cached_property
    def stack(self) -> Stack:
        return Stack([self.instance])

    @cached_property
    def rows(self) -> dict[s.Rule, Rows]:
        return {rule: ground(rule, self.stack) for rule in self.rules}

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """Where each integer and real is sought: in its declared range, or else as far as `solve` looks."""
        found: dict[str, tuple[float, float]] = {}
        for i, decision in enumerate(self.instance.decisions):
            if decision.sort in (s.Sort.INTEGER, s.Sort.REAL):
                low, high = decision.bounds or self._reach(i)
                whole = decision.sort is s.Sort.INTEGER
                found[decision.name] = (math.floor(low), math.ceil(high)) if whole else (low, high)
        return found

    def _reach(self, position: int) -> tuple[float, float]:
        domain = domains(self.instance, Scale.of(self.instance, list(self.rows.values())), digits=_DIGITS)[
            position
        ]
        return float(domain.low * domain.unit), float(domain.high * domain.unit)

    def caption(self, rule: s.Rule) -> str:
        return self.captions.get(rule) or f"{english(rule, self.instance.decisions)} ({rule_id(rule)})"

    def settling(self, places: Sequence[int], value: bool) -> "Task":
        """With a table of decisions, and a rule that they all have this value."""
        if not places:
            return self
        instance, (decision,) = self.instance, self.instance.decisions
        word = "pinned" if value else "forbidden"
        name = fresh(word, {decision.name, *instance.sets, *instance.relations})
        rows = np.transpose(np.unravel_index(places, instance.shape(decision))).tolist()
        relations = {**instance.relations, name: Relation(decision.dimensions, tuple(map(tuple, rows)))}
        taken: set[str] = set()
        variables = tuple(s.Name(fresh(dimension.set[:1], taken)) for dimension in decision.dimensions)
        atom = s.Call(decision.name, variables)
        rule = s.Rule(s.Scope((s.Call(name, variables),)), atom if value else negate(atom))
        return replace(
            self,
            instance=replace(instance, relations=relations),
            rules=(*self.rules, rule),
            captions={**self.captions, rule: f"The {word} decisions are {str(value).lower()}."},
        )

    @contextmanager
    def expressing(self, rule: s.Rule, target: str) -> Iterator[None]:
        try:
            yield
        except Inexpressible as what:
            cause = f"rule {rule_id(rule)} cannot be written as {target}, because it has {what}"
            advice = 'Switch it off with "off:", or choose another format'
            raise InputError(f"{cause}: {rule_text(rule)}. {advice}", self.file, *(rule.at or ())) from None

    def refuse_reals(self, target: str) -> None:
        for decision in self.instance.decisions:
            if decision.sort is s.Sort.REAL:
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
