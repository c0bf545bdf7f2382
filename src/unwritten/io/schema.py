"""What each table of the sources is: solutions, the listing of a set, or a relation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

from unwritten.errors import InputError, some
from unwritten.io.decided import Decided, Sample, read_value, recognise
from unwritten.io.dimensions import (
    are_names,
    check_header,
    has_dates,
    is_free_text,
    match,
    pick,
    share_sets,
    singulars,
    spellings,
    stem,
)
from unwritten.io.folders import Folder
from unwritten.io.kinds import Interpreter, fold
from unwritten.io.objects import natural
from unwritten.io.options import DataOptions
from unwritten.io.tables import Field, Table
from unwritten.io.titles import DAYS, LENGTHS, is_measure, is_span
from unwritten.rules.names import normal
from unwritten.rules.syntax import Decision, Dimension, Model, Sort
from unwritten.rules.values import value_lines

DECISION = "assigned"
# Of a relation's two keys in one set, these come first, though the alphabet says otherwise.
_LEADING = ("before", "home", "parent", "previous", "prev", "start", "origin", "this", "current", "today")


@dataclass(frozen=True, eq=False)
class Listing:
    """A table of a set's objects and their attributes."""

    set: str
    key: Field
    attributes: Mapping[str, Field]


@dataclass(frozen=True, eq=False)
class Link:
    """A table of a relation's rows."""

    name: str
    table: Table
    keys: Mapping[Dimension, Field]
    values: Mapping[str, Field]
    is_own: bool  # it is the folder's, and not one of --facts


@dataclass(frozen=True, eq=False)
class Part:
    """One folder's share of the schema. Of several listings of a set, the first says which objects it has."""

    folder: Folder
    columns: Sequence[Field]  # of the solutions, one per dimension; none without solutions
    listings: Sequence[Listing]
    links: Sequence[Link]
    values: Sequence[Field]  # of the solutions, one per decided value


@dataclass(frozen=True)
class Schema:
    decision: Decision
    parts: Sequence[Part]
    values: Mapping[Decision, Decided]

    def titles(self) -> dict[str, str]:
        """How the data spell the names of dimensions, attributes and relations' values."""
        titles = {normal(dimension.name): dimension.name for dimension in self.decision.dimensions}
        first = next((part.columns for part in self.parts if part.columns), ())
        for name, column in zip(list(titles), first, strict=False):
            titles[name] = column.title
        for value, read in self.values.items():
            titles[normal(value.name)] = next((column.title for column in read.numbers), value.name)
        for part in self.parts:
            for columns in [x.attributes for x in part.listings] + [x.values for x in part.links]:
                for name, column in columns.items():
                    titles.setdefault(name, column.title)
        return titles

    def margins(self) -> dict[str, tuple[str, ...]]:
        """By set: the attributes that grids have beside their names and above their days."""
        names: dict[str, dict[str, Field]] = {}
        for part in self.parts:
            for listing in (x for x in part.listings if x.key.table in part.folder.headings.values()):
                names.setdefault(listing.set, {}).update(listing.attributes)
        return {name: tuple(attributes) for name, attributes in names.items()}


def find_schema(
    folders: Sequence[Folder],
    facts: Mapping[str, Table],
    reader: Interpreter,
    model: Model | None,
) -> Schema:
    notes = reader.notes
    names, columns = _columns(folders, reader.options, model, notes)
    tables = list(dict.fromkeys([*(item for f in folders for item in f.tables.items()), *facts.items()]))
    by_name = [[fields[i] for fields in columns if fields] for i in range(len(names))]
    if model:
        keys: Mapping[int, Sequence[str]] = dict.fromkeys(
            range(len(model.decisions[0].dimensions), len(names)), ()
        )
    else:
        keys = _value_keys(names, columns, folders, tables, reader)
    titles, names = names, [name for i, name in enumerate(names) if i not in keys]
    carried = [[fields[i] for i in keys if fields] for fields in columns]
    columns = [[field for i, field in enumerate(fields) if i not in keys] for fields in columns]
    by_dimension = [[fields[i] for fields in columns if fields] for i in range(len(names))]
    if model:
        decision = model.decisions[0]
    else:
        listings: dict[str, list[Field]] = {}
        for name, table in tables:
            if key := next(filter(None, map(table.find, singulars(name))), None):
                listings.setdefault(key.name, []).append(key)
            elif name in (stem(normal(title)) for title in names) and table.titled:
                listings.setdefault(name, []).append(table.titled[0])
        is_grid = any(f.headings for f in folders)  # people called A and B are not the shifts A and B
        apart = tuple(Dimension(name, normal(name)) for name in names)
        decision = Decision(DECISION, apart if is_grid else share_sets(names, by_dimension, listings))
    roles = _Roles(decision, by_dimension, tables, notes)
    parts = []
    for folder, fields, valued in zip(folders, columns, carried, strict=True):
        own = [roles.of(name, table, True) for name, table in folder.tables.items()]
        added = [roles.of(name, table, False) for name, table in facts.items()]
        headings = [
            _listing(dimension.set, folder.headings[column.index].fields[0])
            for dimension, column in zip(decision.dimensions, fields, strict=False)
            if column.index in folder.headings
        ]
        links: dict[str, Link] = {}
        for link in (role for role in own + added if isinstance(role, Link)):
            if links.setdefault(link.name, link) is not link:
                raise InputError(
                    f"holds the same table as {links[link.name].table.place}. Remove one", link.table.place
                )
        listed = headings + [role for role in own + added if isinstance(role, Listing)]
        parts.append(Part(folder, fields, listed, list(links.values()), valued))
    values = {}
    for at, declared in zip(keys, model.decisions[1:] if model else [None] * len(keys), strict=True):
        value = read_value(by_name[at], reader, declared.sort if declared else None)
        dimensions = tuple(one for one in decision.dimensions if one.name in keys[at])
        values[declared or Decision(normal(titles[at]), dimensions, value.sort)] = value
    if values and not model and reader.options.values is None:
        said = (
            f'"{one.name}" ({one.sort.value}) for each {" and ".join(keys[at])}'
            for at, one in zip(keys, values, strict=True)
        )
        notes.append(
            f"Read as decided values: {'; '.join(said)}. "
            'To choose others, pass --values; or --values "" for none.'
        )
    return Schema(decision, parts, values)


def _value_keys(
    names: Sequence[str],
    columns: Sequence[Sequence[Field]],
    folders: Sequence[Folder],
    tables: Sequence[tuple[str, Table]],
    reader: Interpreter,
) -> dict[int, Sequence[str]]:
    """The columns that are decided values, each with the dimensions that determine it."""
    wanted = reader.options.values
    if any(folder.headings for folder in folders):
        if wanted:
            raise InputError("--values does not apply to a grid. Leave it out")
        return {}
    chosen = [at for at, name in enumerate(names) if normal(name) in map(normal, wanted or ())]
    if len(chosen) == len(names):
        raise InputError("--values leaves no column to say what they are the values of")
    if wanted == () or not any(columns):
        return dict.fromkeys(chosen, tuple(name for at, name in enumerate(names) if at not in chosen))
    sample = Sample([fields for fields in columns if fields])
    if wanted is None:
        own = {word for name, _ in tables for word in singulars(name)}
        keys = {stem(c.name) for name, table in tables for c in table.titled if not is_measure(c.name)}
        objects = [at for at, name in enumerate(names) if stem(normal(name)) in own | keys]
        has_lengths = LENGTHS.among(
            [*map(normal, names), *(c.name for _, table in tables for c in table.titled)]
        )
        chosen = recognise(sample, objects, has_lengths, reader)
    dimensions = [at for at in range(len(names)) if at not in chosen]
    return {at: [names[i] for i in sample.fewest(dimensions, at)] for at in chosen}


def _columns(
    folders: Sequence[Folder], options: DataOptions, model: Model | None, notes: list[str]
) -> tuple[list[str], list[list[Field]]]:
    """The names of the dimensions and the values, and each folder's columns for them."""
    names: list[str] = []
    whose = "the rules"
    if model:
        first, *others = model.decisions
        if first.sort is not Sort.BOOLEAN or len(value_lines(model.decisions)) < len(others):
            raise InputError(
                "to be read with a folder, a list or a grid, rules need one true-or-false decide line, "
                'then any values over its dimensions: "decide placed(task, room)", '
                '"decide start(task): time". For several that are true or false, give the data as .db files',
                model.file,
            )
        names = [one.name for one in first.dimensions] + [one.name for one in others]
    columns: list[list[Field]] = []
    for folder in folders:
        if (table := folder.solutions) is None:
            columns.append([])
            continue
        if folder.is_list and not table.length:
            raise InputError("there are no rows. A list needs a header, then a row per decision", table.place)
        entries = () if folder.headings else options.columns or _remembered(table, options)
        if entries:
            wanted = options.values or [value.name for value in (model.decisions[1:] if model else ())]
            entries = [*entries, *_others(wanted, entries)]
        for title in options.values or ():
            table.require(
                next((e.split("=")[-1] for e in entries if normal(e.split("=")[0]) == normal(title)), title)
            )
        picked = pick(table, entries, keep_empty=bool(names))
        remarks = (
            [] if entries or model else [name for name, column in picked.items() if is_free_text(column)]
        )
        for name in remarks if len(picked) > len(remarks) else ():
            notes.append(f'{table.place}: "{picked.pop(name).title}" is free text; left out.')
        if not names:
            names, whose = list(picked), table.place
        fields = match(table, picked, names, whose, None if entries or folder.headings else model)
        check_header(table, fields)
        called = {column: name for name, column in picked.items()}
        renamed = [
            (f, name) for f, name in zip(fields, names, strict=True) if normal(called[f]) != normal(name)
        ]
        if not model and (len(picked) != len(names) or len(renamed) > (len(names) - 1) * folder.is_list):
            raise table.error(
                f"the columns {', '.join(picked)} are not those of {whose}: {', '.join(names)}. "
                "Data that are read together need the same dimensions"
            )
        if renamed and not folder.headings:
            notes.append(
                f"{table.place}: " + ", ".join(f'"{f.title}" stands for {n}' for f, n in renamed) + "."
            )
        if not entries and (unused := [f'"{c.title}"' for c in picked.values() if c not in fields]):
            notes.append(f"{table.place}: the rules have no {some(unused)}; left out.")
        columns.append(fields)
    names = names or [entry.split("=")[0].strip() for entry in options.columns]
    names += () if any(columns) or model or not names else _others(options.values or (), names)
    if not names:
        raise InputError(
            "there is no solutions.csv. If the folder is yet to be solved, name its dimensions with "
            "--columns; if each file is an example, pass --layout list or --layout grid",
            folders[0].source,
        )
    return names, columns


def _others(values: Sequence[str], entries: Sequence[str]) -> list[str]:
    """The values that are not among the entries of --columns already."""
    return [name for name in values if all(normal(entry.split("=")[0]) != normal(name) for entry in entries)]


def _remembered(table: Table, options: DataOptions) -> Sequence[str]:
    """The columns that the rules were learned from, if this table has them too."""
    entries = (options.earlier("columns") or "").split(",")
    return entries if all(entry and table.find(entry.split("=")[-1]) for entry in entries) else ()


def _listing(set_name: str, key: Field) -> Listing:
    others = [column for column in key.table.titled if column is not key]
    return Listing(set_name, key, {column.name: key.table.require(column.title) for column in others})


class _Roles:
    """Tells what a table is from its name, its titles and the objects that it mentions."""

    def __init__(
        self,
        decision: Decision,
        columns: list[list[Field]],
        tables: list[tuple[str, Table]],
        notes: list[str],
    ) -> None:
        self.dimensions = decision.dimensions
        self.notes = notes
        self.sets = {dimension.set: dimension.set for dimension in self.dimensions}  # by each of their names
        self.objects: dict[str, set[str]] = {name: set() for name in self.sets}
        for dimension, fields in zip(self.dimensions, columns, strict=True):
            for name in (normal(dimension.name), *(field.name for field in fields)):
                self.sets.setdefault(name, dimension.set)
            self.objects[dimension.set] |= spellings(fields)
        self.days = [name for name in self.objects if name in DAYS]
        self.known: dict[Table, Listing | Link | None] = {}
        for name, table in tables:
            if listing := self._as_listing(name, table):
                self.known[table] = listing
                if listing.set in self.objects:
                    self.objects[listing.set] |= spellings([listing.key])

    def of(self, name: str, table: Table, is_own: bool) -> Listing | Link | None:
        if table not in self.known:
            self.known[table] = self._as_link(name, table, is_own) or self._as_other_set(name, table, is_own)
        return self.known[table]

    def _as_listing(self, name: str, table: Table) -> Listing | None:
        set_name = next((self.sets[word] for word in singulars(name) if word in self.sets), None)
        if set_name is None or not table.titled:
            return self._as_renamed_listing(name, table)
        keys = [column for column in table.titled if self.sets.get(column.name) == set_name]
        if name not in self.sets and any(self.sets.get(c.name, set_name) != set_name for c in table.titled):
            return None  # shifts.csv, with a day and a shift, is a relation
        objects = self.objects[set_name]
        key = keys[0] if keys else max(table.titled, key=lambda column: len(spellings([column]) & objects))
        if not keys and fold(key.title) in objects:
            raise table.error(
                f'"{key.title}" looks like data and not a title. Add a header row with "{set_name}"'
            )
        return _listing(set_name, key)

    def _as_renamed_listing(self, name: str, table: Table) -> Listing | None:
        """team.csv lists the set of `home` and `away`, even if the rules call that `home_or_away`."""
        key = next(filter(None, map(table.find, singulars(name))), None)
        if key and not any(column.name in self.sets for column in table.titled):
            listed = spellings([key])
            for set_name, objects in self.objects.items():
                if are_names(objects) and len(objects & listed) > 0.8 * len(objects):
                    self.sets[key.name] = set_name
                    return _listing(set_name, key)
        return None

    def _as_other_set(self, name: str, table: Table, is_own: bool) -> Listing | Link | None:
        if key := next(filter(None, map(table.find, singulars(name))), None):
            return _listing(key.name, key)
        worded = [column for column in table.titled if are_names(spellings([column]))]
        if len(worded) < len(table.titled):
            is_unique = len(worded) == 1 and (table.example or len(worded[0].cells) == table.length)
            if is_unique and worded[0].name not in self.sets and not has_dates(worded[0]):
                return _listing(worded[0].name, worded[0])
            # Limits for a whole example, or a table about attributes, such as changeovers by family.
            return Link(name, table, {}, {c.name: table.require(c.title) for c in table.titled}, is_own)
        names = ", ".join(dimension.name for dimension in self.dimensions)
        self.notes.append(f"{table.place}: no column names a dimension ({names}); left out.")
        return None

    def _as_link(self, name: str, table: Table, is_own: bool) -> Link | None:
        spell = self._spell(table)
        others = (table.require(column.title) for column in table.titled if column not in spell)
        found = {column: set_name for column in others if (set_name := self._set_of(column))}
        if not spell and not (found := found or self._pair_of_numbers(table)):
            return None
        # Arguments go by position, so their order must not depend on the order of the columns.
        sets = [dimension.set for dimension in self.dimensions]
        names = [normal(dimension.name) for dimension in self.dimensions]

        def rank(column: Field) -> tuple[object, ...]:
            place = names.index(column.name) if column.name in names else len(names)
            leads = not set(column.name.split("_")).isdisjoint(_LEADING)
            return sets.index(found[column]), not leads, place, natural(column.name)

        keys = {Dimension(column.title, found[column]): column for column in sorted(found, key=rank)}
        return Link(name, table, keys, {c.name: c for c in table.titled if c not in found}, is_own)

    def _spell(self, table: Table) -> Sequence[Field]:
        """Two columns of dates, such as `from` and `to`, are values: a spell may begin before an example."""
        dated = [c for c in table.titled if has_dates(c) and stem(c.name) not in self.sets]
        pairs = (pair for pair in permutations(dated, 2) if is_span(pair[0].name, pair[1].name))
        return next(pairs, dated if len(dated) == 2 < len(table.titled) else ())

    def _set_of(self, column: Field) -> str | None:
        if set_name := self.sets.get(column.name) or self.sets.get(stem(column.name)):
            return set_name
        cells = spellings([column])
        is_day = column.name in DAYS and "_" not in column.name
        if (
            is_day
            and len(self.days) == 1
            and not any(self.sets.get(c.name) in self.days for c in column.table.titled)
        ):
            return self.days[0]
        for set_name, objects in self.objects.items():
            # `from_node` and `to_node` are nodes even if nodes are numbers; `hours_per_day` is not a day.
            in_title = [
                c for c in column.table.titled if set_name in c.name.split("_")[-1:] + c.name.split("_")[:1]
            ]
            is_paired = len(in_title) == 2 and column in in_title
            if (
                is_paired
                and are_names(cells) == are_names(objects)
                and (cells <= (objects or cells) or set_name in self.days)
            ):
                return set_name
            if are_names(cells) and len(cells & objects) >= 0.5 * len(cells) and "" not in column.cells:
                return set_name
        return None

    def _pair_of_numbers(self, table: Table) -> dict[Field, str]:
        """The first two columns, such as `from` and `to`, if they fit just one set."""
        pair = table.titled[:2]
        fitting = [name for name, objects in self.objects.items() if spellings(pair) <= objects]
        return dict.fromkeys(pair, fitting[0]) if len(pair) == 2 and len(fitting) == 1 else {}
