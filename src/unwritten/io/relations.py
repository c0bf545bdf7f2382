"""The rows of each relation that concern one example."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from unwritten.data.instance import Column, Kind, Relation
from unwritten.io.kinds import Interpreter
from unwritten.io.objects import Ids, Members
from unwritten.io.schema import Link
from unwritten.io.tables import Field, Rows, Table
from unwritten.rules.syntax import Dimension


class Relations:
    """Every relation of any source. An example has them all, empty where it has no table."""

    def __init__(self, links: Sequence[Link], reader: Interpreter) -> None:
        first: dict[str, Link] = {}
        for link in links:
            other = first.setdefault(link.name, link)
            if [key.set for key in link.keys] != [key.set for key in other.keys]:
                names = ", ".join(key.name for key in other.keys)
                raise link.table.error(f"its keys are not those of {other.table.place}: {names}")
        self.keys: dict[str, tuple[Dimension, ...]] = {
            name: tuple(first[name].keys) for name in sorted(first)
        }
        self.values = {name: reader.by_name(x.values for x in links if x.name == name) for name in first}
        self.notes = reader.notes
        self.noted: set[Field] = set()

    def build(
        self, links: Sequence[Link], rows: Mapping[Table, Rows], members: Mapping[str, Members]
    ) -> dict[str, Relation]:
        found = {link.name: self._entries(link, rows[link.table], members) for link in links}
        relations = {}
        for name, keys in self.keys.items():
            entries = found.get(name, [])
            columns = {
                title: Column(typed.kind, tuple(entry[at] for entry in entries))
                for at, (title, typed) in enumerate(self.values[name].items(), len(keys))
            }
            relations[name] = Relation(keys, tuple(entry[: len(keys)] for entry in entries), columns)
        return relations

    def _entries(self, link: Link, rows: Rows, members: Mapping[str, Members]) -> list[tuple[Any, ...]]:
        """The distinct rows about the example's objects, sorted. Each has positions, then values."""
        keys = [self._positions(link, column, rows, members[key.set]) for key, column in link.keys.items()]
        outside = np.array(keys) < 0
        inside = ~outside.any(axis=0)
        for (key, column), is_out in zip(link.keys.items(), outside, strict=True):
            # A row about other days as well as other people is simply about another month.
            self._note_strangers(column, rows[is_out & (outside.sum(axis=0) == 1)], members[key.set])
        parts: list[list[Any]] = [positions[inside].tolist() for positions in keys]
        for title, typed in self.values[link.name].items():
            if field := link.values.get(title):
                parts.append([typed.values[field][cell] for cell in rows[inside, field.index].tolist()])
            else:
                parts.append([None] * len(parts[0]))
        return sorted(set(zip(*parts, strict=True)), key=lambda entry: [(x is not None, x) for x in entry])

    def _positions(self, link: Link, column: Field, rows: Rows, members: Members) -> Ids:
        ids = members.universe.read(column, rows)
        # A table for all examples may speak of people and days that one example's listing does not have.
        if members.listed_in and link.is_own and (link.table.example or not members.listed_in.example):
            return members.locate(column, rows, ids)
        positions: Ids = members.positions[ids]
        return positions

    def _note_strangers(self, column: Field, rows: Rows, members: Members) -> None:
        """A name that only this table has is more likely a slip than somebody from another month."""
        universe = members.universe
        if universe.kind is not Kind.TEXT or column in self.noted or not len(rows):
            return
        others = [ids for field, ids in universe.ids.items() if field.table is not column.table]
        strangers = np.setdiff1d(universe.read(column, rows), np.concatenate([universe.known, *others]))
        strangers = strangers[~np.isin(strangers, members.off)]
        if names := ", ".join(f'"{universe.labels[i]}"' for i in strangers[:5]):
            self.noted.add(column)
            self.notes.append(f"{column.table.place}: no example has {names}; those rows are left out.")
