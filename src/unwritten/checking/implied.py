"""What every plan must keep without being told: nobody works on an absence, and nothing is listed twice."""

from collections.abc import Iterator

import numpy as np

from unwritten.data.examples import Example, Examples
from unwritten.data.instance import AWAY, Value
from unwritten.rules import syntax as s
from unwritten.rules.build import ANY, negate
from unwritten.rules.english.words import listing, spelt
from unwritten.rules.names import normal
from unwritten.rules.walk import fresh

# Stands in the place of a rule's id, with its sentence.
ONCE = "once"
ONCE_ENGLISH = "Nothing is listed twice."


def absence_rules(examples: Examples) -> tuple[s.Rule, ...]:
    """`for away(n, d): not works(n, d, _)`, if the data have codes for absences."""
    instance = examples.items[0].instance
    if not examples.away or AWAY not in instance.relations:
        return ()
    taken = {decision.name for decision in instance.decisions}
    keys = {key.set: s.Name(fresh(key.set[:1], taken)) for key in instance.relations[AWAY].keys}
    work = instance.decisions[0]
    worked = s.Call(work.name, tuple(keys.get(dimension.set, ANY) for dimension in work.dimensions))
    return (s.Rule(s.Scope((s.Call(AWAY, tuple(keys.values())),)), negate(worked)),)


def repeats(example: Example) -> Iterator[tuple[dict[str, Value], str]]:
    """Each key that has several rows where it can have one: its objects, and a message."""
    lines = {decision.name: decision for decision in example.instance.decisions}
    told: list[dict[str, Value]] = []
    for name, objects, values in example.clashes:
        told.append(where := _where(lines[name], objects))
        yield where, f"{_named(where)} has more than one {name}: {listing(map(spelt, values))}"
    first = example.instance.decisions[0]
    if first.sort is s.Sort.BOOLEAN and first.dimensions and example.values.dtype != bool:
        rows, sets = example.tensor(first), example.instance.sets
        for index in np.argwhere(rows > 1).tolist():
            where = _where(
                first, tuple(sets[d.set].labels[i] for d, i in zip(first.dimensions, index, strict=True))
            )
            if not any(other.items() <= where.items() for other in told):
                yield where, f"{_named(where)} is listed {rows[tuple(index)]:g} times"


def _where(decision: s.Decision, objects: tuple[Value, ...]) -> dict[str, Value]:
    return {normal(d.name): label for d, label in zip(decision.dimensions, objects, strict=True)}


def _named(where: dict[str, Value]) -> str:
    return ", ".join(f"{name} {spelt(label)}" for name, label in where.items())
