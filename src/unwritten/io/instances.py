"""Each example's objects, facts and decisions, from the tables of a schema."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from unwritten.data.examples import Example
from unwritten.data.instance import Column, Instance, Kind, Objects, Relation, Value
from unwritten.errors import InputError, did_you_mean
from unwritten.io.cells import spell
from unwritten.io.dates import calendar
from unwritten.io.kinds import Interpreter, Typed
from unwritten.io.labels import read_labels
from unwritten.io.objects import MAX_POOLED, Census, Ids, Universe, find_universe
from unwritten.io.schema import Link, Listing, Part, Schema
from unwritten.io.tables import Field, Rows, Table
from unwritten.rules.names import normal
from unwritten.rules.syntax import Dimension, Model

MAX_DECISIONS = 20_000_000  # per example; 500 staff by 365 days by 20 shifts are 3.7 million
_REMEMBERED = 64  # instances that are found again from their rows, without being built


@dataclass(frozen=True)
class _Members:
    """An example's objects of one set."""

    ids: Ids
    positions: Ids  # of each object of the universe among them, or -1
    listed_in: Table | None


class Assembler:
    """Reads all sources' columns together, so that every instance has the same sets, facts and kinds."""

    def __init__(
        self, schema: Schema, reader: Interpreter, model: Model | None, labels: Table | None
    ) -> None:
        self.labels = read_labels(labels, reader)  # those of --facts
        self.schema = schema
        self.reader = reader
        self.dimensions = schema.decision.dimensions
        self.universes = self._universes(model)
        self.attributes: dict[str, dict[str, Typed]] = {
            name: self._typed([x.attributes for part in schema.parts for x in part.listings if x.set == name])
            for name in self.universes
        }
        self.keys = self._relation_keys()
        self.values = {
            name: self._typed([x.values for part in schema.parts for x in part.links if x.name == name])
            for name in self.keys
        }
        self.ids = {part: part.folder.examples() for part in schema.parts}
        self.pooled: dict[str, Ids] = {}  # what every example has
        self.whole: dict[str, Ids] = {}  # what an example has, unless it is a smaller instance
        self._pool()
        self._recent: dict[object, tuple[Instance, dict[str, _Members]]] = {}
        self._interned: WeakValueDictionary[object, Instance] = WeakValueDictionary()

    def examples(self) -> Iterator[Example]:
        for part, ids in self.ids.items():
            labels = read_labels(part.folder.labels, self.reader) or self.labels
            for id_ in ids:
                rows, decided = self._decided(part, id_)
                instance, members = self._instance(part, id_, decided)
                values = np.zeros(instance.width, bool)
                if len(rows):
                    where = tuple(
                        self._locate(dimension.set, column, rows, objects, members[dimension.set])
                        for dimension, column, objects in zip(
                            self.dimensions, part.columns, decided, strict=True
                        )
                    )
                    values.reshape(instance.shape(self.schema.decision))[where] = True
                yield Example(id_, instance, values, part.folder.source, **labels.get(id_, {}))

    def _universes(self, model: Model | None) -> dict[str, Universe]:
        fields: dict[str, dict[Field, None]] = {dimension.set: {} for dimension in self.dimensions}
        listing: dict[str, dict[Field, None]] = defaultdict(dict)
        codes = set()
        for part in self.schema.parts:
            for dimension, column in zip(self.dimensions, part.columns, strict=False):
                fields[dimension.set][column] = None
                if part.folder.headings and column.index not in part.folder.headings:
                    codes.add(dimension.set)
            for listed in part.listings:
                fields.setdefault(listed.set, {})[listed.key] = None
                if listed.key.table not in part.folder.headings.values():
                    listing[listed.set][listed.key] = None
            for link in part.links:
                for dimension, column in link.keys.items():
                    fields[dimension.set][column] = None
        self.codes = codes
        known = {line.set: [item.value for item in line.objects] for line in (model.known if model else ())}
        for name in known:
            fields.setdefault(name, {})
        return {
            name: find_universe(
                list(columns), list(listing[name]), known.get(name, ()), name in codes, self.reader
            )
            for name, columns in fields.items()
        }

    def _typed(self, tables: Sequence[Any]) -> dict[str, Typed]:
        columns: dict[str, dict[Field, None]] = defaultdict(dict)
        for table in tables:
            for name, column in table.items():
                columns[name][column] = None
        return {name: self.reader.measures(list(columns[name])) for name in sorted(columns)}

    def _relation_keys(self) -> dict[str, tuple[Dimension, ...]]:
        first: dict[str, Link] = {}
        for link in (link for part in self.schema.parts for link in part.links):
            other = first.setdefault(link.name, link)
            if [key.set for key in link.keys] != [key.set for key in other.keys]:
                raise link.table.error(
                    f"its keys are not those of {other.table.place}: {', '.join(key.name for key in other.keys)}"
                )
        return {name: tuple(first[name].keys) for name in sorted(first)}

    def _pool(self) -> None:
        sets = dict.fromkeys(dimension.set for dimension in self.dimensions)
        unlisted = {n for part in self.ids for n in sets if all(x.set != n for x in part.listings)}
        small = {
            n: Census(self.universes[n]) for n in unlisted if len(self.universes[n].labels) <= MAX_POOLED
        }
        for part, ids in self.ids.items():
            for id_ in ids if small and part.columns else ():
                rows, decided = self._decided(part, id_)
                for name, census in small.items() if len(rows) else ():
                    census.add(np.concatenate(self._of_set(name, decided)))
        sizes = {
            name: small[name].size if name in small else len(self.universes[name].labels) for name in sets
        }
        for name in unlisted:
            everything = np.arange(len(self.universes[name].labels))
            is_smallest = all(sizes[name] < size for other, size in sizes.items() if other != name)
            may_be_codes = name in small and (is_smallest or name == self.dimensions[-1].set)
            if name in self.codes or (may_be_codes and small[name].is_choice(is_smallest)):
                self.pooled[name] = everything
            elif name in small and small[name].has_holes():
                self.whole[name] = np.flatnonzero(small[name].present)

    def _of_set(self, name: str, decided: Sequence[Ids]) -> list[Ids]:
        return [
            ids for dimension, ids in zip(self.dimensions, decided, strict=False) if dimension.set == name
        ]

    def _decided(self, part: Part, id_: str) -> tuple[Rows, list[Ids]]:
        """The rows of an example's true decisions, and their objects in each dimension."""
        if part.folder.solutions is None:
            return np.empty((0, 1), np.int32), []
        rows = part.folder.solutions.rows_of(id_)
        if len(rows) == 1 and all(column.cells[rows[0, column.index]] == "" for column in part.columns):
            rows = rows[:0]  # an id alone stands for an example in which nothing is true
        return rows, [
            self.universes[dimension.set].read(column, rows)
            for dimension, column in zip(self.dimensions, part.columns, strict=True)
        ]

    def _instance(self, part: Part, id_: str, decided: list[Ids]) -> tuple[Instance, dict[str, _Members]]:
        tables = [listing.key.table for listing in part.listings] + [link.table for link in part.links]
        own = {table: _rows_for(table, part, id_) for table in tables if table.example}
        listed = {listing.set for listing in part.listings}
        seen = {
            name: np.unique(np.concatenate([universe.known, *self._of_set(name, decided)]))
            for name, universe in self.universes.items()
            if name not in listed and name not in self.pooled
        }
        signature = (
            part,
            *(ids.tobytes() for ids in seen.values()),
            *(rows[:, [column.index for column in table.titled]].tobytes() for table, rows in own.items()),
        )
        if signature not in self._recent:
            if len(self._recent) == _REMEMBERED:
                del self._recent[next(iter(self._recent))]
            rows = {table: own[table] if table in own else table.rows() for table in tables}
            self._recent[signature] = self._build(part, id_, rows, seen)
        return self._recent[signature]

    def _build(
        self, part: Part, id_: str, rows: dict[Table, Rows], seen: dict[str, Ids]
    ) -> tuple[Instance, dict[str, _Members]]:
        members = {name: self._members(name, part, id_, rows, seen) for name in self.universes}
        self._check_size(part, id_, members)
        sets = {name: self._objects(name, part, rows, members[name]) for name in members}
        links = {link.name: link for link in part.links}
        relations = {name: self._relation(name, links.get(name), part, rows, members) for name in self.keys}
        content = (
            *((x.labels, x.listed, *x.attributes.items()) for x in sets.values()),
            *((x.rows, *x.values.values()) for x in relations.values()),
        )
        return self._interned.setdefault(content, Instance((self.schema.decision,), sets, relations)), members

    def _members(
        self, name: str, part: Part, id_: str, rows: dict[Table, Rows], seen: dict[str, Ids]
    ) -> _Members:
        universe = self.universes[name]
        listing = next((listing for listing in part.listings if listing.set == name), None)
        if listing:
            table = listing.key.table
            ids = np.array(list(self._listed(listing, rows[table])), np.intp)
            if not len(ids) and any(dimension.set == name for dimension in self.dimensions):
                raise InputError(f'there is no {name} for example "{id_}". Add its rows', table.place)
            ids = ids if universe.kind is Kind.TEXT else np.sort(ids)
        elif name in self.pooled:
            ids = self.pooled[name]
        else:
            # A table for all examples may speak of people and days that this one does not have.
            is_alone = len(self.ids[part]) == 1
            mentioned = [
                universe.read(column, rows[link.table])
                for link in part.links
                for key, column in link.keys.items()
                if key.set == name and (link.table.example or not part.columns or (link.is_own and is_alone))
            ]
            ids = np.unique(np.concatenate([seen[name], *mentioned]))
            whole = self.whole.get(name, ids)
            if not len(ids):
                ids = np.arange(len(universe.labels))
            elif not np.array_equal(ids, whole[: len(ids)]):
                ids = np.union1d(ids, whole)
        positions = np.full(len(universe.labels), -1, np.intp)
        positions[ids] = np.arange(len(ids))
        return _Members(ids, positions, listing.key.table if listing else None)

    def _listed(self, listing: Listing, rows: Rows) -> dict[int, list[int]]:
        """Each object's row. One that is listed again must have the same attributes."""
        universe = self.universes[listing.set]
        typed = self.attributes[listing.set]
        found: dict[int, list[int]] = {}
        for object_, row in zip(universe.read(listing.key, rows).tolist(), rows.tolist(), strict=True):
            first = found.setdefault(object_, row)
            for name, column in listing.attributes.items() if first is not row else ():
                values = typed[name].values[column]
                if values[first[column.index]] != values[row[column.index]]:
                    raise InputError(
                        f'{listing.key.title} "{universe.labels[object_]}" is also on line {first[-1]}, '
                        f'with another "{column.title}". Keep one of the rows',
                        listing.key.table.place,
                        row[-1],
                    )
        return found

    def _check_size(self, part: Part, id_: str, members: dict[str, _Members]) -> None:
        shape = [len(members[dimension.set].ids) for dimension in self.dimensions]
        if 0 in shape:
            name = self.dimensions[shape.index(0)].set
            raise InputError(f"nothing says which {name} there are. Add {name}.csv", part.folder.source)
        if math.prod(shape) > MAX_DECISIONS:
            sizes = " x ".join(f"{n:,} {d.name}" for n, d in zip(shape, self.dimensions, strict=True))
            raise InputError(
                f'example "{id_}" has {sizes}, over the limit of {MAX_DECISIONS:,} decisions. '
                "Pick only the dimensions with --columns, or pass --layout grid or --layout table",
                part.folder.source,
            )

    def _objects(self, name: str, part: Part, rows: dict[Table, Rows], members: _Members) -> Objects:
        universe = self.universes[name]
        ids = members.ids.tolist()
        labels = tuple(universe.labels[i] for i in ids)
        typed = self.attributes[name]
        attributes = {title: Column(column.kind, (None,) * len(ids)) for title, column in typed.items()}
        given = set()
        for listing in (listing for listing in part.listings if listing.set == name):
            table = listing.key.table
            found = self._listed(listing, rows[table])
            for missing in (i for i in ids if i not in found and members.listed_in):
                assert members.listed_in
                cause = _unlisted(name, universe.labels[missing], table, [universe.labels[i] for i in found])
                raise InputError(cause, members.listed_in.place)
            for title, column in listing.attributes.items():
                values = typed[title].values[column]
                attributes[title] = Column(
                    typed[title].kind, tuple(values[found[i][column.index]] for i in ids)
                )
                given.add(title)
        if universe.kind is Kind.DATE:
            for title, derived in calendar([day for day in labels if isinstance(day, date)]).items():
                if title not in given and attributes.get(title, derived).kind is derived.kind:
                    attributes[title] = derived
        return Objects(universe.kind, labels, attributes, listed=members.listed_in is not None)

    def _relation(
        self,
        name: str,
        link: Link | None,
        part: Part,
        tables: dict[Table, Rows],
        members: dict[str, _Members],
    ) -> Relation:
        typed = self.values[name]
        entries: list[tuple[Any, ...]] = []
        arity = len(self.keys[name])
        if link:
            rows = tables[link.table]
            keys = []
            for key, column in link.keys.items():
                ids, among = self.universes[key.set].read(column, rows), members[key.set]
                # Only a table with the same reach as the listing can be wrong in going beyond it.
                in_full = (
                    among.listed_in and link.is_own and (link.table.example or not among.listed_in.example)
                )
                keys.append(
                    self._locate(key.set, column, rows, ids, among) if in_full else among.positions[ids]
                )
                self._note_strangers(key.set, column, ids[keys[-1] < 0])
            inside = np.min(keys, axis=0) >= 0
            parts: list[Sequence[Any]] = [positions[inside].tolist() for positions in keys]
            for title, values in typed.items():
                if (field := link.values.get(title)) is None:
                    parts.append([None] * len(parts[0]))
                else:
                    parts.append([values.values[field][cell] for cell in rows[inside, field.index].tolist()])
            entries = sorted(set(zip(*parts, strict=True)), key=_row_order(arity) if typed else None)
        columns = {
            title: Column(values.kind, tuple(entry[at] for entry in entries))
            for at, (title, values) in enumerate(typed.items(), arity)
        }
        return Relation(self.keys[name], tuple(entry[:arity] for entry in entries), columns)

    def _note_strangers(self, name: str, column: Field, ids: Ids) -> None:
        """A name that only this column has is more likely a slip than somebody from another month."""
        universe = self.universes[name]
        if len(ids) and universe.kind is Kind.TEXT:
            others = [ids for field, ids in universe.ids.items() if field.table is not column.table]
            for stranger in np.setdiff1d(ids, np.concatenate([universe.known, *others]))[:3]:
                note = f'{column.table.place}: no example has {name} "{universe.labels[stranger]}"; its rows are left out.'
                if note not in self.reader.notes:
                    self.reader.notes.append(note)

    def _locate(self, name: str, column: Field, rows: Rows, ids: Ids, members: _Members) -> Ids:
        positions: Ids = members.positions[ids]
        if members.listed_in and positions.min(initial=0) < 0:
            labels, at = self.universes[name].labels, positions.argmin()
            cause = _unlisted(
                column.title, labels[ids[at]], members.listed_in, [labels[i] for i in members.ids]
            )
            raise InputError(cause, column.table.place, int(rows[at, -1]))
        return positions


def _rows_for(table: Table, part: Part, id_: str) -> Rows:
    """A table of --facts may call the example by its file's stem or its sheet's name, in any letter case."""
    if id_ not in table.spans and table not in part.folder.tables.values():
        names = part.folder.ids if id_ == part.folder.ids[0] else (id_, *part.folder.ids)
        spelled = {normal(name): name for name in table.spans}
        id_ = next((spelled[normal(name)] for name in names if normal(name) in spelled), id_)
    return table.rows_of(id_)


def _unlisted(title: str, label: Value, table: Table, listed: Sequence[Value]) -> str:
    hint = did_you_mean(label, map(spell, listed)) if isinstance(label, str) else ""
    scope = " for this example" if table.example else ""
    return f'{title} "{spell(label)}" is not in {table.place}{scope}.{hint or " Add it there, or correct it"}'


def _row_order(arity: int) -> Callable[[tuple[Any, ...]], Any]:
    return lambda entry: (entry[:arity], [(value is not None, value) for value in entry[arity:]])
