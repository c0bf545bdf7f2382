"""Rules on one instance, as the rows that a solver is given."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Instance
from unwritten.ground.grounder import ground, ground_intervals
from unwritten.ground.rows import Floats, Mask, Rows
from unwritten.ground.stack import Stack
from unwritten.rules import syntax as s
from unwritten.rules.values import always_there, guarded
from unwritten.solving.domains import Scale, mentions
from unwritten.solving.routes import Routes
from unwritten.solving.settled import history

Made = TypeVar("Made")


class Memo(dict[s.Rule, Made]):
    """What is made of each rule when it is first asked for."""

    def __init__(self, make: Callable[[s.Rule], Made]) -> None:
        self._make = make

    def __missing__(self, rule: s.Rule) -> Made:
        return self.setdefault(rule, self._make(rule))


class Grounded:
    """The rows' columns are the decisions of `layout`: the instance's own, and then those of its routes."""

    def __init__(self, instance: Instance, rules: Sequence[s.Rule], watched: Sequence[s.Rule] = ()) -> None:
        self.instance, self.rules, self.watched = instance, tuple(rules), tuple(watched)
        self.history = history(instance)
        self.certain = certain = always_there(rules, instance.decisions)
        self.routes = routes = Routes.among(rules, watched, instance, certain)
        self.layout = routes.layout if routes else instance
        self.width, stack = self.layout.width, Stack([self.layout])

        def prepared(rule: s.Rule) -> s.Rule:
            rule = _without_abs(routes.order.rewritten(rule) if routes else rule)
            return guarded(rule, instance.decisions, certain)

        self.rows = Memo(lambda rule: ground(prepared(rule), stack))
        self.intervals = Memo(lambda rule: ground_intervals(prepared(rule), stack))
        spans = [some for rule in self.hard if (some := self.intervals[rule])]
        timing = [forms for some in spans for forms in (some.start, some.length)]
        self.scale = Scale.of(
            self.layout, [*map(self.posted, rules), *(self.rows[r] for r in watched)], timing
        )
        self.is_confined = bool(routes and not routes.are_exclusive(list(map(self.posted, self.hard))))

    @property
    def hard(self) -> list[s.Rule]:
        return [rule for rule in dict.fromkeys(self.rules) if rule.force is s.Force.MUST]

    @property
    def soft(self) -> list[s.Rule]:
        return [rule for rule in self.rules if rule.force is not s.Force.MUST]

    def posted(self, rule: s.Rule) -> Rows:
        """Rows that follow from the rule, with its cases' labels. They leave out what its intervals say."""
        return intervals.rows if (intervals := self.intervals[rule]) else self.rows[rule]

    def cases(self, rule: s.Rule) -> list[int]:
        """Those that can be broken."""
        timed = intervals.case.tolist() if (intervals := self.intervals[rule]) else ()
        return sorted({*timed, *self.posted(rule).case.tolist()})

    def reads(self, rule: s.Rule, places: Mask) -> bool:
        """Whether the rule depends on any of the marked decisions."""
        some = self.intervals[rule]
        forms = (some.start, some.length, some.amount, some.present, some.capacity) if some else ()
        return mentions(self.posted(rule), places, forms)

    def of_sort(self, *sorts: s.Sort) -> Mask:
        return self.per_place([d.sort in sorts for d in self.layout.decisions])[: self.instance.width] > 0

    def per_place(self, per_line: Sequence[float]) -> Floats:
        sizes = [span.stop - span.start for span in self.layout.spans.values()]
        return np.repeat(np.array(per_line, float), sizes)

    def accepts(self, values: Floats) -> bool:
        """Whether values that were found by other means keep the hard rules."""
        return not any(self.rows[rule].excess(values[:, None]).any() for rule in self.hard)

    def as_written(self, values: Floats) -> Floats:
        """As an example holds them: without the routes' own decisions, and with no value that has no row."""
        example = Example("", self.instance, values[: self.instance.width].copy())
        for line in self.instance.decided:
            rows, axes = example.tensor(self.instance.decisions[0]), self.instance.axes(line)
            keyed = np.moveaxis(rows, axes, range(len(axes))).reshape(*self.instance.shape(line), -1)
            example.tensor(line)[~keyed.any(axis=-1)] = np.nan
        return example.values


def _without_abs(rule: s.Rule) -> s.Rule:
    """`abs(x) <= 2` as `-2 <= x <= 2`, which takes no gate."""
    match rule.body:
        case s.Compare((s.Call("abs", (inner,)), s.Number() | s.Attribute() as most), ("<=",)):
            least = (
                s.Number(-most.value) if isinstance(most, s.Number) else s.Arithmetic("-", s.Number(0), most)
            )
            return replace(rule, body=s.Compare((least, inner, most), ("<=", "<=")))
    return rule
