"""The conditions that a preference may be limited by: the hard learner's, and a few looser ones."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from unwritten.data.instance import Kind
from unwritten.learning.candidates.bounds import Filter
from unwritten.learning.candidates.candidate import choice
from unwritten.learning.candidates.counts import filters, subsets
from unwritten.learning.candidates.schema import ODD, WEEK, Axis, Schema
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, number

HOURS_A_DAY = 24
_MOST_NAMED = 60


class Conditions:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._own = cache(lambda axis: list(self._about(axis)))

    def on(self, kept: Sequence[Axis]) -> list[Filter]:
        """Each test once, at its lowest price."""
        groupings = [some for some in subsets(kept) if len(some) in (2, len(kept))]
        found = [f for some in groupings for f in filters(self.schema, some, bans=True)]
        found += [f for axis in kept for f in self._own(axis)]
        cheapest: dict[s.Expression, Filter] = {}
        for f in sorted(found, key=lambda f: f.price):
            cheapest.setdefault(f.test, f)
        return list(cheapest.values())

    def by_facts(self, kept: Sequence[Axis]) -> list[Filter]:
        """Those that name no object, other than a code."""
        names = [axis.variable for axis in kept if axis not in self.schema.codes]
        return [
            f for f in self.on(kept) if not (isinstance(f.test, s.Compare) and f.test.operands[0] in names)
        ]

    def clocks(self, axis: Axis) -> list[s.Attribute]:
        """The starts of intervals that may be counted in hours, over several days."""
        starts = dict.fromkeys(
            s.Attribute(axis.variable, start) for start, _, _ in self.schema.intervals(axis)
        )
        numeric = self.schema.attributes(axis, Kind.NUMBER)
        hours = {start: self.schema.facts(axis, start).values for start in starts if start in numeric}
        long = [start for start in hours if np.ptp(hours[start]) >= 2 * HOURS_A_DAY]
        return sorted(long, key=lambda start: hours[start].sum())[:1]

    def moments(self) -> list[s.Attribute]:
        """The numbers that say when something starts or ends, and make no sense added up."""
        return [
            s.Attribute(axis.variable, name)
            for axis in self.schema.axes
            for start, end, is_length in self.schema.intervals(axis)
            if s.Attribute(axis.variable, start) in self.clocks(axis)
            for name in [start, *[end] * (not is_length)]
        ]

    def _about(self, axis: Axis) -> Iterator[Filter]:
        schema, only = self.schema, frozenset({axis.index})
        labels = schema.labels(axis)
        if len(labels) <= _MOST_NAMED and axis.objects.labels.kind is not Kind.DATE:
            price = choice(len(labels)) + 1 + ODD * (axis in schema.times and axis not in schema.people)
            yield from (Filter(compare(axis.variable, "=", label), only, price) for label in labels)
        for attribute in schema.attributes(axis, Kind.NUMBER):
            values = schema.facts(axis, attribute).values
            if len(np.unique(values)) > 3:
                for cut in np.unique(np.nanquantile(values, [0.25, 0.5, 0.75], method="higher")).tolist():
                    yield Filter(compare(attribute, ">=", number(cut)), only, 2 + ODD)
                    yield Filter(compare(attribute, "<", number(cut)), only, 2 + ODD)
        days: list[s.Expression] = [s.Arithmetic("div", t, number(HOURS_A_DAY)) for t in self.clocks(axis)]
        if axis in schema.times and axis.is_numeric and axis.size >= 2 * WEEK:
            days.append(axis.variable)
        for day in days:
            weekday = s.Arithmetic("mod", day, number(WEEK))
            yield Filter(compare(weekday, ">=", number(WEEK - 2)), only, ODD)
            yield Filter(s.Member(weekday, s.Listed((number(WEEK - 1), number(0)))), only, ODD)
            yield from (Filter(compare(weekday, "=", number(k)), only, ODD + 2) for k in range(WEEK))
