"""Each example's objects, facts and decisions, from the tables of a schema."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from unwritten.data.examples import Clash, Example
from unwritten.data.instance import Column, Instance, Kind, Objects, Relation, value_of
from unwritten.errors import InputError, some
from unwritten.io.cells import spell
from unwritten.io.census import MAX_POOLED, Census
from unwritten.io.cycles import first_gap
from unwritten.io.dates import calendar
from unwritten.io.days import missing_days
from unwritten.io.grid.roles import code_set
from unwritten.io.kinds import Interpreter, Typed, fold
from unwritten.io.labels import read_labels
from unwritten.io.objects import Ids, Members, Universe, find_universe
from unwritten.io.relations import Relations
from unwritten.io.schema import Listing, Part, Schema
from unwritten.io.tables import Field, Rows, Table, id_key
from unwritten.io.titles import DAYS
from unwritten.rules.days import counts_days
from unwritten.rules.names import normal
from unwritten.rules.syntax import Dimension, Model

MAX_DECISIONS = 20_000_000  # per example; 500 staff by 365 days by 20 shifts are 3.7 million
_REMEMBERED = 64  # instances that are found again from their rows, without being built


class Assembler:
    """Reads all sources' columns together, so that every instance has the same sets, facts and kinds."""

    def __init__(
        self,
        schema: Schema,
        reader: Interpreter,
        model: Model | None,
        labels: Table | None,
        away: Sequence[str],
    ) -> None:
        self.labels = read_labels(labels, reader)  # those of --facts
        self.schema = schema
        self.reader = reader
        self.dimensions = schema.decision.dimensions
        self.codes: set[str] = set()  # the sets of the codes in grids
        self.universes = self._universes(model)
        self.attributes: dict[str, dict[str, Typed]] = {
            name: reader.by_name(
                [x.attributes for part in schema.parts for x in part.listings if x.set == name]
            )
            for name in self.universes
        }
        self.off = {name: self._coded(name, reader.options.off) for name in self.universes}
        self.away = self._coded(code_set(schema.decision), away) if away else None
        counts_days = any(name in DAYS and x.kind is Kind.NUMBER for name, x in self.universes.items())
        self.relations = Relations([x for part in schema.parts for x in part.links], reader, counts_days)
        self.ids = {part: part.folder.examples() for part in schema.parts}
        self.pooled: dict[str, Ids] = {}  # what every example has
        self.whole: dict[str, Ids] = {}  # what an example has, unless it is a smaller instance
        self._pool()
        self._recent: dict[object, tuple[Instance, dict[str, Members]]] = {}
        self._interned: WeakValueDictionary[object, Instance] = WeakValueDictionary()

    def examples(self) -> Iterator[Example]:
        for part, ids in self.ids.items():
            labels = read_labels(part.folder.labels, self.reader) or self.labels
            self._note_empty(part, ids)
            for id_ in ids:
                rows, decided = self._decided(part, id_)
                instance, members = self._instance(part, id_, decided)
                if self.reader.options.off and len(rows):
                    pairs = zip(self.dimensions, decided, strict=True)
                    kept = ~np.any([np.isin(objects, self.off[d.set]) for d, objects in pairs], axis=0)
                    rows, decided = rows[kept], [objects[kept] for objects in decided]
                where = tuple(
                    members[dimension.set].locate(column, rows, objects)
                    for dimension, column, objects in zip(
                        self.dimensions, part.columns, decided, strict=False
                    )
                )
                values, clashes = self._values(part, instance, rows, where)
                more = labels.get(id_key(id_), {})
                yield Example(
                    id_,
                    instance,
                    values,
                    part.folder.source,
                    origin=part.folder.origin,
                    clashes=clashes,
                    **more,
                )
        self._account()

    def _values(
        self, part: Part, instance: Instance, rows: Rows, where: tuple[Ids, ...]
    ) -> tuple[NDArray[Any], tuple[Clash, ...]]:
        values = np.zeros(instance.width, float if self.schema.values else bool)
        shape = instance.shape(self.schema.decision)
        values[math.prod(shape) :] = np.nan
        if not len(rows):
            return values, ()
        places = np.ravel_multi_index(where, shape)
        if not self.schema.values:
            values[places] = True
            if np.count_nonzero(values) < len(rows) and not part.folder.headings:
                self._note_repeats(part, rows, where)
            return values, ()
        np.add.at(values, places, 1)
        clashes = []
        for (value, read), column in zip(self.schema.values.items(), part.values, strict=True):
            numbers = read.numbers[column][rows[:, column.index]]
            if np.isnan(numbers).any() and not np.isnan(read.numbers[column]).all():
                line = int(rows[np.isnan(numbers).argmax(), -1])
                raise InputError(
                    f'"{column.title}" is empty. Fill it in, or delete the row', column.table.place, line
                )
            keys = tuple(where[axis] for axis in instance.axes(value))
            own = instance.spans[value.name].start + np.ravel_multi_index(keys, instance.shape(value))
            values[own[::-1]] = numbers[::-1]  # the first row holds
            for at in {own[at]: at for at in np.flatnonzero(np.abs(values[own] - numbers) > 0)}.values():
                objects = (
                    instance.sets[x.set].labels[key[at]]
                    for x, key in zip(value.dimensions, keys, strict=True)
                )
                rivals: Any = (value_of(number, value.sort) for number in np.unique(numbers[own == own[at]]))
                clashes.append((value.name, tuple(objects), tuple(rivals)))
        return values, tuple(clashes)

    def _account(self) -> None:
        for link in self.relations.unmatched():
            examples = [(part, id_) for part in self.ids if link in part.links for id_ in self.ids[part]]
            if not self._may_have_none(link.table, examples):
                raise self.relations.refuse(link, [id_ for _, id_ in examples])
        self.relations.note_unused()

    def _may_have_none(self, table: Table, examples: Sequence[tuple[Part, str]]) -> bool:
        """Whether other tables know the examples, so that no slip in an id explains why this one does not."""
        if table.example and any(len(_rows_for(table, *example)) for example in examples):
            return False
        for part, id_ in examples:
            names = (id_, *part.folder.ids)
            others = [x.table for x in part.links] + [x.key.table for x in part.listings]
            if part.folder.labels or any(id_key(name) in self.labels for name in names):
                return True
            if table.example and any(other.has(name) for other in others for name in names):
                return True
        return False

    def _note_repeats(self, part: Part, rows: Rows, where: Sequence[Ids]) -> None:
        lines: dict[tuple[int, ...], list[str]] = defaultdict(list)
        for *key, line in np.column_stack([*where, rows[:, -1]]).tolist():
            lines[tuple(key)].append(str(line))
        repeats = some((" and ".join(same) for same in lines.values() if len(same) > 1), 3)
        self.reader.notes.append(
            f"{part.columns[0].table.place}: lines {repeats} list the same decision, which counts only once. "
            "If it was taken twice, add a column that tells them apart."
        )

    def _coded(self, name: str | None, wanted: Sequence[str]) -> list[int]:
        """The objects with these codes, which stand for no decision. A grid is rid of them already."""
        codes = set(map(fold, wanted)) if name == code_set(self.schema.decision) else None
        labels = self.universes[name].labels if name else ()
        return [i for i, label in enumerate(labels) if fold(spell(label)) in codes] if codes else []

    def _note_empty(self, part: Part, ids: list[str]) -> None:
        """An id that is spelled in two ways gives an empty example, or one without its facts."""
        solutions = part.folder.solutions
        if solutions and solutions.spans and (empty := [id_ for id_ in ids if not solutions.has(id_)]):
            self.reader.notes.append(f"{solutions.place}: no decision is true in example {some(empty)}.")

    def _universes(self, model: Model | None) -> dict[str, Universe]:
        fields: dict[str, dict[Field, None]] = {dimension.set: {} for dimension in self.dimensions}
        listing: dict[str, dict[Field, None]] = defaultdict(dict)
        facts: set[Field] = set()
        for part in self.schema.parts:
            for dimension, column in zip(self.dimensions, part.columns, strict=False):
                fields[dimension.set][column] = None
                if part.folder.headings and column.index not in part.folder.headings:
                    self.codes.add(dimension.set)
            for listed in part.listings:
                fields.setdefault(listed.set, {})[listed.key] = None
                if listed.key.table not in part.folder.headings.values():
                    listing[listed.set][listed.key] = None
                if listed is not next(x for x in part.listings if x.set == listed.set):
                    facts.add(listed.key)
            for link in part.links:
                for dimension, column in link.keys.items():
                    fields[dimension.set][column] = None
                    facts.add(column)
        known = {line.set: [item.value for item in line.objects] for line in (model.known if model else ())}
        for name in known:
            fields.setdefault(name, {})
        return {
            name: find_universe(
                name,
                list(columns),
                list(listing[name]),
                facts.intersection(columns),
                known.get(name, ()),
                name in self.codes,
                model is not None and counts_days(model, name),
                self.reader,
            )
            for name, columns in fields.items()
        }

    def _pool(self) -> None:
        sets = dict.fromkeys(dimension.set for dimension in self.dimensions)
        unlisted = {n for part in self.ids for n in sets if all(x.set != n for x in part.listings)}
        small = {n: Census(self.universes[n]) for n in unlisted if len(self.universes[n].seen) <= MAX_POOLED}
        for part, ids in self.ids.items():
            for id_ in ids if small and part.columns else ():
                rows, decided = self._decided(part, id_)
                for name, census in small.items() if len(rows) else ():
                    census.add(np.concatenate(self._of_set(name, decided)))
        sizes = {name: small[name].size if name in small else len(self.universes[name].seen) for name in sets}
        for name in unlisted:
            is_smallest = all(sizes[name] < size for other, size in sizes.items() if other != name)
            may_be_codes = name in small and (is_smallest or name == self.dimensions[-1].set)
            if name in self.codes:
                self.pooled[name] = self.universes[name].seen
            elif may_be_codes and small[name].is_choice(is_smallest):
                self.pooled[name] = np.union1d(
                    np.flatnonzero(small[name].present), self.universes[name].known
                )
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

    def _instance(self, part: Part, id_: str, decided: list[Ids]) -> tuple[Instance, dict[str, Members]]:
        tables = [listing.key.table for listing in part.listings] + [link.table for link in part.links]
        own = {table: _rows_for(table, part, id_) for table in tables if table.example}
        listed = {listing.set for listing in part.listings}
        seen = {
            name: np.unique(np.concatenate([universe.known, *self._of_set(name, decided)]))
            for name, universe in self.universes.items()
            if name not in listed and name not in self.pooled
        }
        absent = self._absent(decided)
        signature = (
            part,
            *(ids.tobytes() for ids in absent.values()),
            *(ids.tobytes() for ids in seen.values()),
            *(rows[:, [column.index for column in table.titled]].tobytes() for table, rows in own.items()),
        )
        if signature not in self._recent:
            if len(self._recent) == _REMEMBERED:
                del self._recent[next(iter(self._recent))]
            rows = {table: own[table] if table in own else table.rows() for table in tables}
            self._recent[signature] = self._build(part, id_, rows, seen, absent)
        else:
            self.relations.repeat(part.links, own)
        return self._recent[signature]

    def _absent(self, decided: Sequence[Ids]) -> dict[Dimension, Ids]:
        """In a list or a folder, the person and the day of each row whose code is an absence."""
        if self.away is None:
            return {}
        columns = dict(
            zip(self.dimensions, decided or [np.empty(0, np.intp)] * len(self.dimensions), strict=True)
        )
        codes = columns.pop(next(x for x in reversed(columns) if x.set == code_set(self.schema.decision)))
        return {dimension: ids[np.isin(codes, self.away)] for dimension, ids in columns.items()}

    def _build(
        self,
        part: Part,
        id_: str,
        rows: dict[Table, Rows],
        seen: dict[str, Ids],
        absent: dict[Dimension, Ids],
    ) -> tuple[Instance, dict[str, Members]]:
        members = {name: self._members(name, part, id_, rows, seen) for name in self.universes}
        self._check_size(part, id_, members)
        sets = {name: self._objects(name, part, rows, members[name]) for name in members}
        relations = self.relations.build(part.links, rows, members)
        away = relations.get("away", Relation(tuple(absent), ()))
        if absent and not away.values and [x.set for x in away.keys] == [x.set for x in absent]:
            places = zip(*(members[x.set].positions[ids].tolist() for x, ids in absent.items()), strict=True)
            relations["away"] = Relation(
                away.keys, tuple(sorted({*away.rows, *(x for x in places if -1 not in x)}))
            )
        content = (
            *((x.labels, x.listed, *x.attributes.items()) for x in sets.values()),
            *((x.rows, *x.values.values()) for x in relations.values()),
        )
        return self._interned.setdefault(
            content, Instance((self.schema.decision, *self.schema.values), sets, relations)
        ), members

    def _members(
        self, name: str, part: Part, id_: str, rows: dict[Table, Rows], seen: dict[str, Ids]
    ) -> Members:
        universe = self.universes[name]
        listing = next((listing for listing in part.listings if listing.set == name), None)
        if listing:
            table = listing.key.table
            ids = np.array(
                list(self._listed(listing, rows[table], universe.read(listing.key, rows[table]))), np.intp
            )
            if not len(ids) and any(dimension.set == name for dimension in self.dimensions):
                raise InputError(f'there is no {name} for example "{id_}". Add its rows', table.place)
            ids = ids if universe.kind is Kind.TEXT else np.sort(ids)
        else:
            # A table for all examples may speak of people and days that this one does not have.
            is_for_all = len(self.ids[part]) == 1 or name in self.pooled
            mentioned = [
                universe.read(column, rows[link.table])
                for link in part.links
                for key, column in link.keys.items()
                if key.set == name
                and column not in universe.numbered
                and (link.table.example or not part.columns or (link.is_own and is_for_all))
            ]
            ids = np.unique(np.concatenate([seen[name] if name in seen else self.pooled[name], *mentioned]))
            whole = self.whole.get(name, ids)
            if not len(ids):
                ids = universe.seen
            elif not np.array_equal(ids, whole[: len(ids)]):
                ids = np.union1d(ids, whole)
            if part.columns and (universe.kind is Kind.DATE or name in DAYS):
                ids = np.union1d(ids, self._skipped(name, part, ids))
        if self.off[name]:
            ids = ids[~np.isin(ids, self.off[name])]
        return Members(universe, ids, listing.key.table if listing else None, self.off[name])

    def _skipped(self, name: str, part: Part, ids: Ids) -> Ids:
        """A day on which nobody works has no row, and is a day all the same."""
        labels = self.universes[name].labels
        days = set(missing_days([labels[i] for i in ids]))
        skipped = [i for i in range(ids[0], ids[-1]) if labels[i] in days] if days else []
        if skipped:
            self.reader.notes.append(
                f"{part.folder.source}: no row has {name} {some(spell(labels[i]) for i in skipped)}, "
                f"so nothing is decided then. If there is no such {name}, list the others in {name}.csv."
            )
        return np.array(skipped, np.intp)

    def _listed(self, listing: Listing, rows: Rows, ids: Ids) -> dict[int, list[int]]:
        """Each object's row. One that is listed again must have the same attributes."""
        universe = self.universes[listing.set]
        typed = self.attributes[listing.set]
        found: dict[int, list[int]] = {}
        for object_, row in zip(ids.tolist(), rows.tolist(), strict=True):
            first = found.setdefault(object_, row)
            for name, column in listing.attributes.items() if first is not row and object_ >= 0 else ():
                values = typed[name].values[column]
                if values[first[column.index]] != values[row[column.index]]:
                    raise InputError(
                        f'{listing.key.title} "{universe.labels[object_]}" is also on line {first[-1]}, '
                        f'with another "{column.title}". Keep one of the rows',
                        listing.key.table.place,
                        row[-1],
                    )
        return found

    def _check_size(self, part: Part, id_: str, members: dict[str, Members]) -> None:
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

    def _objects(self, name: str, part: Part, rows: dict[Table, Rows], members: Members) -> Objects:
        universe = self.universes[name]
        ids = members.ids.tolist()
        labels = tuple(universe.labels[i] for i in ids)
        typed = self.attributes[name]
        attributes = {title: Column(column.kind, (None,) * len(ids)) for title, column in typed.items()}
        given = set()
        for listing in (listing for listing in part.listings if listing.set == name):
            table = listing.key.table
            found = self._listed(listing, rows[table], members.read(listing.key, rows[table]))
            # A grid may begin with the last days of the month before, which its facts need not have.
            carried = (
                part.folder.origin.history if part.folder.origin and universe.kind is not Kind.TEXT else 0
            )
            if members.listed_in and (missing := [i for i in ids[carried:] if i not in found]):
                raise InputError(universe.unlisted(name, missing[0], table, found), members.listed_in.place)
            for title, column in listing.attributes.items():
                values = typed[title].values[column]
                attributes[title] = Column(
                    typed[title].kind,
                    tuple(values[found[i][column.index]] if i in found else None for i in ids),
                )
                given.add(title)
        if universe.kind is Kind.DATE:
            for title, derived in calendar([day for day in labels if isinstance(day, date)]).items():
                if title not in given and attributes.get(title, derived).kind is derived.kind:
                    attributes[title] = derived
        gap = first_gap(labels, universe.places) if universe.places and not members.listed_in else ()
        if gap:
            self.reader.notes.append(
                f'{part.folder.source}: no row has a {name} between "{gap[0]}" and "{gap[1]}", so no '
                f"rule can go from one to the next. List them all in {name}.csv, or write whole dates."
            )
        is_listed = bool(members.listed_in or (universe.places and not gap))
        return Objects(universe.kind, labels, attributes, is_listed, gap=gap)


def _rows_for(table: Table, part: Part, id_: str) -> Rows:
    """A table of --facts may call the example by its file's stem or its sheet's name, in any letter case."""
    if not table.has(id_) and table not in part.folder.tables.values():
        names = part.folder.ids if id_ == part.folder.ids[0] else (id_, *part.folder.ids)
        spelled = {normal(name): name for name in table.spans}
        if (
            own := next((spelled[normal(name)] for name in names if normal(name) in spelled), None)
        ) is not None:
            return table.rows_of(own)
        # Facts that list the objects of just one example hold for each solution that was made for it.
        listed = {name for listing in part.listings for name in islice(listing.key.table.spans, 2)}
        # `solve` numbers its sheets. One called "April" must not be given the facts of "March".
        is_made = any(map(str.isdecimal, names)) or (part.folder.solutions and part.folder.solutions.example)
        if len(listed) == 1 and is_made:
            return table.rows_of(listed.pop())
    return table.rows_of(id_)
