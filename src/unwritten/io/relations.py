"""The rows of each relation that concern one example."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from unwritten.data.instance import Column, Kind, Relation, number_of
from unwritten.errors import InputError, some
from unwritten.io.cells import spell
from unwritten.io.kinds import Interpreter, Typed
from unwritten.io.objects import Ids, Members
from unwritten.io.schema import Link
from unwritten.io.tables import Field, Rows, Table
from unwritten.io.titles import DAYS, is_span
from unwritten.rules.syntax import Dimension


class Relations:
    """Every relation of any source. An example has them all, empty where it has no table."""

    def __init__(self, links: Sequence[Link], reader: Interpreter, counts_days: bool) -> None:
        self.links = list(dict.fromkeys(links))
        first: dict[str, Link] = {}
        for link in self.links:
            other = first.setdefault(link.name, link)
            if [key.set for key in link.keys] != [key.set for key in other.keys]:
                names = ", ".join(key.name for key in other.keys)
                raise link.table.error(f"its keys are not those of {other.table.place}: {names}")
        self.keys: dict[str, tuple[Dimension, ...]] = {
            name: tuple(first[name].keys) for name in sorted(first)
        }
        self.values: dict[str, dict[str, Typed]] = {}
        for name, keys in self.keys.items():
            own = [link for link in self.links if link.name == name]
            values = reader.by_name(link.values for link in own)
            titles = _spell(values, counts_days and not DAYS.among(key.set for key in keys))
            self.values[name] = {title: values[title] for title in (*titles, *values)}
            for link in own if titles and is_span(*titles) else ():
                if link.values.keys() >= {*titles}:
                    _check_spells(link, values, titles, reader.notes)
        self.notes = reader.notes
        self.used = {link: np.zeros(link.table.last_line + 1, bool) for link in self.links}  # by line
        self.sides: dict[Link, set[bool]] = defaultdict(set)  # whether other days lie before one, or after it
        self.strangers: dict[Link, str] = {}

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
            places = tuple(entry[: len(keys)] for entry in entries)
            relations[name] = Relation(keys, places, columns)
        return relations

    def repeat(self, links: Sequence[Link], rows: Mapping[Table, Rows]) -> None:
        """These rows are the same as those that an earlier example was built from."""
        for link in (link for link in links if link.table in rows):
            self.used[link][rows[link.table][:, -1]] |= self.used[link].any()

    def unmatched(self) -> Iterator[Link]:
        """The tables of which no example took a row, unless the examples fall in a gap between their days."""
        return (x for x in self.links if x.table.length and not self.used[x].any() and len(self.sides[x]) < 2)

    def refuse(self, link: Link, ids: Sequence[str]) -> InputError:
        table = link.table
        first = ", ".join(
            f'{c.title} "{spell(c.cells[table.rows(0, 1)[0, c.index]])}"' for c in link.keys.values()
        )
        cause = self.strangers.get(link) or f"the first is about {first}"
        if table.example and not any(map(table.has, ids)):
            cause = f"they are for {some(table.spans)}, and the examples are {some(ids)}"
        return InputError(
            f"no row matches an example: {cause}. Correct the rows; or if there are none for these examples, "
            'list the examples under the title "example" in an examples.csv beside it',
            table.place,
        )

    def _entries(self, link: Link, rows: Rows, members: Mapping[str, Members]) -> list[tuple[Any, ...]]:
        """The distinct rows about the example's objects, sorted. Each has positions, then values."""
        keys = [self._positions(link, column, rows, members[key.set]) for key, column in link.keys.items()]
        outside = np.array(keys).reshape(len(keys), len(rows)) < 0
        inside = ~outside.any(axis=0)
        self.used[link][rows[inside, -1]] = True
        for (key, column), is_out in zip(link.keys.items(), outside, strict=True):
            if off := members[key.set].off:  # the user asked for these to be left out
                self.used[link][rows[np.isin(members[key.set].read(column, rows), off), -1]] = True
            # A row about other days as well as other people is simply about another month.
            self._account(link, column, rows[is_out & (outside.sum(axis=0) == 1)], members[key.set])
        parts: list[list[Any]] = [positions[inside].tolist() for positions in keys]
        for title, typed in self.values[link.name].items():
            if field := link.values.get(title):
                parts.append([typed.values[field][cell] for cell in rows[inside, field.index].tolist()])
            else:
                parts.append([None] * int(inside.sum()))
        return sorted(set(zip(*parts, strict=True)), key=lambda entry: [(x is not None, x) for x in entry])

    def _positions(self, link: Link, column: Field, rows: Rows, members: Members) -> Ids:
        ids = members.read(column, rows)
        # A table for all examples may speak of people and days that one example's listing does not have.
        if members.listed_in and link.is_own and (link.table.example or not members.listed_in.example):
            return members.locate(column, rows, ids)
        positions: Ids = members.positions[ids]
        return positions

    def _account(self, link: Link, column: Field, rows: Rows, members: Members) -> None:
        """A name that only this table has is more likely a slip than somebody from another month."""
        universe = members.universe
        if not len(rows) or link in self.strangers:
            return
        ids = members.read(column, rows)
        if universe.kind is not Kind.TEXT:
            self.sides[link].update((ids > members.ids[0]).tolist() if not link.table.example else ())
            return
        others = [ids for field, ids in universe.ids.items() if field.table is not column.table]
        strangers = np.setdiff1d(ids, np.concatenate([universe.known, *others, members.off]))
        if names := some(f'"{universe.labels[i]}"' for i in strangers):
            self.strangers[link] = f"no example has {names}"
            self.notes.append(f"{column.table.place}: no example has {names}; those rows are left out.")

    def note_unused(self) -> None:
        for link in (link for link in self.links if link not in self.strangers):
            lines = (rows[:, -1] for rows in link.table.scan())
            if unused := sorted(line for x in lines for line in x[~self.used[link][x]].tolist()):
                self.notes.append(
                    f"{link.table.place}: left out as being about other examples, days or objects: "
                    f"line {some(map(str, unused))}."
                )


def _spell(values: Mapping[str, Typed], counts_days: bool) -> Sequence[str]:
    """The first and the last day, if the values have them. Day numbers are known only by their titles."""
    kinds = (Kind.DATE, Kind.NUMBER) if counts_days else (Kind.DATE,)
    days = [name for name, typed in values.items() if typed.kind in kinds]
    for pair in permutations(days, 2):
        if is_span(*pair):
            return pair

    def extent(name: str) -> tuple[float, float]:
        numbers = [number_of(day) for column in values[name].values.values() for day in column if day]
        return min(numbers), max(numbers)

    dated = [name for name in days if values[name].kind is Kind.DATE]
    return sorted(dated, key=extent) if len(dated) == 2 else ()


def _check_spells(link: Link, values: Mapping[str, Typed], titles: Sequence[str], notes: list[str]) -> None:
    """No day lies within a spell that lacks an end, or that ends before it starts."""
    rows = link.table.rows()
    first, last = (
        np.array(list(map(number_of, values[title].values[link.values[title]])))[
            rows[:, link.values[title].index]
        ]
        for title in titles
    )
    for lines, fault in (
        (np.isnan(first + last), "lacks its start or its end"),
        (last < first, "ends before it starts"),
    ):
        if lines.any():
            where = some(map(str, rows[lines, -1].tolist()))
            notes.append(f"{link.table.place}: the spell on line {where} {fault}, so no day is within it.")
