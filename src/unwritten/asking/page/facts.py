"""The facts that an answer may depend on, as small tables."""

from collections.abc import Sequence
from dataclasses import dataclass

from unwritten.data.instance import Instance, Value
from unwritten.rules.english.words import spelt

_MOST_ROWS = 200


@dataclass(frozen=True)
class FactTable:
    name: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left_out: int


def fact_tables(instance: Instance) -> list[FactTable]:
    found = [
        _table(
            name, [(name, objects.labels), *((title, c.values) for title, c in objects.attributes.items())]
        )
        for name, objects in instance.sets.items()
        if objects.attributes
    ]
    for name, relation in instance.relations.items():
        keys = [
            (key.name, [instance.sets[key.set].labels[row[i]] for row in relation.rows])
            for i, key in enumerate(relation.keys)
        ]
        found.append(_table(name, [*keys, *((title, c.values) for title, c in relation.values.items())]))
    return [table for table in found if table.rows]


def _table(name: str, columns: Sequence[tuple[str, Sequence[Value | None]]]) -> FactTable:
    rows = list(zip(*(values for _, values in columns), strict=True))
    texts = [["" if value is None else spelt(value) for value in row] for row in rows[:_MOST_ROWS]]
    return FactTable(name, [title for title, _ in columns], texts, len(rows) - len(texts))
