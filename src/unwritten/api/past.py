"""Which days `repair` leaves alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from unwritten.api.data import Data, Reading
from unwritten.api.solutions import pins_of
from unwritten.data.examples import Example
from unwritten.data.instance import Instance, Kind, Objects
from unwritten.errors import InputError
from unwritten.ground.rows import Ints
from unwritten.rules.english.words import is_time, spelt
from unwritten.solving.settled import Pin


@dataclass(frozen=True)
class Calendar:
    """The set along which the examples' time passes. Dated examples share one line of time."""

    name: str | None
    is_daily: bool  # they are days, or a grid's columns; slots and rounds are often planned all at once
    shared: Instance | None  # with the objects of all examples

    @staticmethod
    def of(examples: Sequence[Example]) -> "Calendar":
        first, instances = examples[0], dict.fromkeys(example.instance for example in examples)
        decision = first.instance.decisions[0]
        sets = {dimension.set: first.instance.sets[dimension.set] for dimension in decision.dimensions}
        if first.origin:
            daily = [decision.dimensions[first.origin.axes.across].set]
        else:
            daily = [name for name in sets if sets[name].kind is Kind.DATE or name.split("_")[-1] == "day"]
        name = next(iter([*daily, *filter(is_time, sets)]), None)
        if name is None or len(instances) == 1 or any(i.sets[name].kind is not Kind.DATE for i in instances):
            return Calendar(name, bool(daily), None)
        labels: Any = {s: dict.fromkeys(x for i in instances for x in i.sets[s].labels) for s in sets}
        labels[name] = sorted(labels[name])
        pooled = {s: Objects(sets[s].kind, tuple(labels[s])) for s in sets}
        return Calendar(name, True, Instance((decision,), pooled))

    def pins(
        self, pin: Data | None, forbid: Data | None, instances: Sequence[Instance], reading: Reading
    ) -> dict[Instance, list[Pin]]:
        """A date in a list of decisions concerns the examples that have it."""
        if self.shared is None or len(instances[0].decisions) > 1:
            return {instance: pins_of(pin, forbid, instance, reading) for instance in instances}
        listed, found = pins_of(pin, forbid, self.shared, reading), {}
        for instance in instances:
            sets = [dimension.set for dimension in instance.decisions[0].dimensions]
            at = [[self.shared.sets[s].labels.index(x) for x in instance.sets[s].labels] for s in sets]
            places = np.ravel_multi_index(np.ix_(*at), self.shared.shape(self.shared.decisions[0])).ravel()
            own = {int(place): i for i, place in enumerate(places)}
            found[instance] = [Pin(own[place], value) for place, value in listed if place in own]
        return found

    def starts(
        self,
        examples: Sequence[Example],
        day: object,
        pins: Mapping[Instance, Sequence[Pin]],
        reading: Reading,
    ) -> list[int]:
        """For each example, the position of the first day that may change.

        By default that is the first day on which anything is forbidden, or on which a pin calls for a change.
        """
        if self.name is None and day is not None:
            raise InputError("--from names a day, but no dimension of these data is one of days")
        if self.name is None or (day is None and not self.is_daily):
            return [0] * len(examples)
        if day is not None:
            firsts = {i: self._position(day, i, reading) for i in ([self.shared] if self.shared else pins)}
        else:
            firsts = {}
            for one in examples:
                days, own = self._days(one.instance), pins[one.instance]
                days_named = [days[at] for at, value in own if not value or one.values[at] != value]
                if any(not pin.value for pin in own):
                    first = min(*days_named, firsts.get(one.instance, len(days)))
                    firsts[one.instance] = max(int(first), one.instance.sets[self.name].history)
        if not (self.shared and firsts):
            return [firsts.get(one.instance, 0) for one in examples]
        labels: Any = [[instance.sets[self.name].labels[at] for instance, at in firsts.items()]]
        labels += [one.instance.sets[self.name].labels for one in examples]
        return [sum(label < min(labels[0]) for label in own) for own in labels[1:]]

    def frozen(self, example: Example, start: int) -> Instance:
        """The example's instance, with all before the day at `start` as its past."""
        instance = example.instance
        if self.name is None or start <= instance.sets[self.name].history:
            return instance
        return replace(instance, past=np.where(self._days(instance) < start, example.values, np.nan))

    def spelt(self, example: Example, start: int) -> str:
        assert self.name
        days = example.instance.sets[self.name]
        return (
            spelt(days.labels[start])
            if days.kind is Kind.DATE
            else f"{self.name} {spelt(days.labels[start])}"
        )

    def _position(self, day: object, instance: Instance, reading: Reading) -> int:
        column = next(d.name for d in instance.decisions[0].dimensions if d.set == self.name)
        try:
            (first, *_) = pins_of(None, [{column: day}], instance, reading)
        except ValueError:  # an InputError is one, and so is an empty list
            labels = instance.sets[str(self.name)].labels
            example = f'"{spelt(labels[0])}" to "{spelt(labels[-1])}"'
            raise InputError(f'--from "{day}" does not name one {column} of the data: {example}') from None
        return int(self._days(instance)[first.place])

    def _days(self, instance: Instance) -> Ints:
        """For each decision, the position of its day. One that has no day comes after them all."""
        found = []
        for decision in instance.decisions:
            sets, shape = [dimension.set for dimension in decision.dimensions], instance.shape(decision)
            at = (
                np.indices(shape)[sets.index(self.name)]
                if self.name in sets
                else np.full(shape, instance.width)
            )
            found.append(at.ravel())
        return np.concatenate(found)
