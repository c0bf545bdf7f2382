"""Examples: past solutions, each with its instance."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Instance, Value, value_of
from unwritten.rules.syntax import Decision

# A key that the rows give more than one value: the value's name, the key's objects, and those values.
Clash = tuple[str, tuple[Value, ...], tuple[Value, ...]]


@dataclass(frozen=True, eq=False, slots=True)
class Example:
    """`values` has an entry per decision, laid out by `Instance.spans`.

    Its type is bool where every decision is Boolean and known. Otherwise it is float64: a category is its
    position in `Decision.categories`, and NaN is unknown. With decided values, the first line holds the
    number of rows, and a value without a row is NaN.
    """

    id: str
    instance: Instance
    values: NDArray[Any]
    source: str = ""  # the path that it came from; ids are unique only within one
    valid: bool | None = None
    score: float | None = None
    group: str | None = None
    chosen: bool | None = None
    origin: Any = None  # the grid that it stands on
    clashes: tuple[Clash, ...] = ()

    def tensor(self, decision: Decision) -> NDArray[Any]:
        """One `decide` line's values, with an axis per dimension."""
        return self.values[self.instance.spans[decision.name]].reshape(self.instance.shape(decision))

    def true(self, decision: Decision) -> list[tuple[Value, ...]]:
        """The objects of each true decision."""
        labels = [self.instance.sets[dimension.set].labels for dimension in decision.dimensions]
        return [
            tuple(objects[i] for objects, i in zip(labels, index, strict=True))
            for index in np.argwhere(self.tensor(decision) >= 1).tolist()
        ]

    def rows(self) -> list[tuple[Value | None, ...]]:
        """Each true decision's objects, and then the values that it carries."""
        first = self.instance.decisions[0]
        places = np.argwhere(self.tensor(first) >= 1)
        columns = [
            [
                value_of(x, one.sort)
                for x in self.tensor(one)[tuple(places[:, self.instance.axes(one)].T)].tolist()
            ]
            for one in self.instance.decided
        ]
        return [(*objects, *values) for objects, *values in zip(self.true(first), *columns, strict=True)]

    def without_values(self, instance: Instance) -> "Example":
        """Only which rows there are, in an instance that has only the first `decide` line."""
        return replace(self, instance=instance, values=self.values[: instance.width] >= 1, clashes=())


@dataclass(frozen=True, eq=False)
class Examples:
    """Examples in input order, at least one. All have the same `decide` lines and the same sets by name.

    A folder without solutions gives examples in which nothing is true, and `solved` is false.
    """

    items: tuple[Example, ...]
    solved: bool = True
    notes: tuple[str, ...] = ()  # how the input was understood, for the user
    titles: Mapping[str, str] = field(default_factory=dict)  # a name's spelling in the data's header
    ignored: tuple[str, ...] = ()  # the codes that were read as no decision
    # By set: the attributes that stood on a grid itself, and so are not in any table of facts.
    margins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    away: tuple[str, ...] = ()  # the codes that were read as absences, into the relation `away`
    unplanned: tuple[Example, ...] = ()  # sheets that are yet to be planned, beside filled ones
    reading: tuple[tuple[str, str], ...] = ()  # the options that later data will need too, as typed

    @property
    def decisions(self) -> tuple[Decision, ...]:
        return self.items[0].instance.decisions

    @property
    def instances(self) -> list[Instance]:
        return list(dict.fromkeys(example.instance for example in self.items))

    @property
    def columns(self) -> list[str]:
        """The names of the parts of `Example.rows`."""
        return [x.name for x in self.decisions[0].dimensions] + [
            x.name for x in self.items[0].instance.decided
        ]

    def without_values(self) -> "Examples":
        """The same examples with only the first `decide` line, if the others are decided values."""
        if not self.items[0].instance.decided:
            return self
        bare = {x: replace(x, decisions=x.decisions[:1]) for x in self.instances}
        for instance, new in bare.items():
            bare[instance] = new if new.past is None else replace(new, past=new.past[: new.width])
        return replace(self, items=tuple(e.without_values(bare[e.instance]) for e in self.items))

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Example]:
        return iter(self.items)

    def redeclared(self, decisions: tuple[Decision, ...]) -> "Examples":
        """The same examples, under `decide` lines with other names or bounds."""
        instances = {instance: replace(instance, decisions=decisions) for instance in self.instances}
        return replace(self, items=tuple(replace(e, instance=instances[e.instance]) for e in self.items))
