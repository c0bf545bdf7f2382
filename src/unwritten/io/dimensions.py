"""Which columns are the dimensions, and which of them share a set of objects."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from unwritten.errors import InputError
from unwritten.io.cells import Cell, spell
from unwritten.io.dates import date_readings
from unwritten.io.kinds import are_serials, fold
from unwritten.io.numbers import readings
from unwritten.io.tables import Field, Table
from unwritten.io.titles import DAYS, REMARKS
from unwritten.rules.names import normal
from unwritten.rules.syntax import Call, Dimension, Model, Text
from unwritten.rules.walk import descendants

MAX_DIMENSIONS = 16


def pick(table: Table, columns: Sequence[str], keep_empty: bool = True) -> dict[str, Field]:
    """The columns that --columns picks, or else all, under the names that they are to have."""
    picked: dict[str, Field] = {}
    for entry in columns or [c.title for c in table.titled if keep_empty or set(c.cells) != {""}]:
        name, renames, title = (part.strip() for part in entry.partition("="))
        if renames and name and title and not table.find(entry):
            column = table.find(title) or table.find(name) or table.require(title)
        elif normal(entry) == "example":
            continue
        else:
            column = table.require(entry)
            name = column.title
        if column in picked.values() or normal(name) in map(normal, picked):
            raise InputError(f'--columns has "{entry}" twice')
        picked[name] = column
    if not picked:
        raise table.error("there are no columns to decide on")
    return picked


def is_free_text(field: Field) -> bool:
    """A column called `note` may also hold the notes of a tune, which are shorter."""
    texts = (cell for cell in field.cells[:100] if type(cell) is str)  # but not a cell without a value
    return field.name in REMARKS and any(re.search(r"[^\W\d]{4}", text) for text in texts)


def check_header(table: Table, columns: Iterable[Field]) -> None:
    """Refuse a first row of data, which would otherwise be lost as the titles."""
    for column in columns:
        if table.separator and (readings(column.title)[0] is not None or column.title in column.cells):
            raise table.error(f'"{column.title}" looks like data and not a title. Add a header row above it')


def match(
    table: Table, picked: Mapping[str, Field], wanted: Sequence[str], whose: str, model: Model | None = None
) -> list[Field]:
    """A column for each wanted dimension: by name, then by what it holds, and the rest in order."""
    by_name = {normal(name): column for name, column in picked.items()}
    found = [by_name.get(normal(name)) for name in wanted]
    spare = [column for column in picked.values() if column not in found]
    if None in found and found.count(None) != len(spare):
        raise table.error(
            f"the columns {', '.join(picked)} do not match the dimensions of {whose}: "
            f"{', '.join(wanted)}. Pick {len(wanted)} of them, in that order, with --columns"
            + ("; or for people by days, pass --layout grid" if len(wanted) == 3 else "")
        )
    for at, dimension in enumerate(model.decisions[0].dimensions if model else ()):
        named = objects_named(model, at) if model else set()
        fitting = [
            column
            for column in spare
            if (dimension.set in DAYS and has_dates(column))
            or 2 * len(named & spellings([column])) > len(named)
        ]
        if found[at] is None and len(fitting) == 1:
            found[at] = spare.pop(spare.index(fitting[0]))
    return [column or spare.pop(0) for column in found]


def objects_named(model: Model, at: int) -> set[str]:
    """The names that the rules give one dimension's objects, folded."""
    decision = model.decisions[0]
    nodes = [x for line in model.known if line.set == decision.dimensions[at].set for x in line.objects]
    for node in (node for rule in model.rules for node in descendants(rule)):
        if isinstance(node, Call) and node.name == decision.name:
            nodes += (x for x in node.arguments[at : at + 1] if isinstance(x, Text))
    return {fold(node.value) for node in nodes if isinstance(node, Text)}


def has_dates(column: Field) -> bool:
    cells = [cell for cell in column.cells[:10] if cell != ""]
    return bool(cells) and (all(map(date_readings, cells)) or are_serials(column))


def share_sets(
    names: Sequence[str], columns: Sequence[Sequence[Field]], listings: Mapping[str, Sequence[Field]]
) -> tuple[Dimension, ...]:
    """Give each dimension its set. `columns` has its column in each source; `listings` are by table name."""
    if len(names) > MAX_DIMENSIONS:
        raise InputError(
            f"{len(names)} columns are over the limit of {MAX_DIMENSIONS} dimensions. Pick some with "
            "--columns; or pass --layout grid for people by days, or --layout table for a row per example",
            columns[0][0].table.place if columns[0] else None,
        )
    keys = [normal(name) for name in names]
    seen = [spellings(fields) for fields in columns]
    listed = {name: spellings(fields) for name, fields in listings.items()}
    sets = [_listed_as(key, objects, listed) for key, objects in zip(keys, seen, strict=True)]
    groups = [{i} for i in range(len(keys))]
    for i, j in combinations(range(len(keys)), 2):
        alike = are_names(seen[i] | seen[j]) or stem(keys[i]) == stem(keys[j])
        are_twins = _are_twins(listings.get(keys[i], ()), listings.get(keys[j], ()))
        if are_twins:
            same = (name for name in listed if name not in keys and listed[name] == listed[keys[i]])
            sets[i] = sets[j] = next(same, None)
        if are_twins or (alike and not (sets[i] and sets[j]) and overlap(seen[i], seen[j]) > 0.5):
            merged = groups[i] | groups[j]
            for member in merged:
                groups[member] = merged
    named = []
    for i, group in enumerate(map(sorted, groups)):
        others = [key for j, key in enumerate(keys) if j not in group]
        shared = next((sets[j] for j in group if sets[j]), None)
        named.append(sets[i] or shared or _common_name([keys[j] for j in group], others))
    return tuple(map(Dimension, names, named))


def _are_twins(one: Sequence[Field], other: Sequence[Field]) -> bool:
    """home.csv and away.csv list the same names, and do not both have an attribute of one title."""
    titles = [{c.name for key in keys for c in key.table.titled} - {"example"} for keys in (one, other)]
    return (
        spellings(one) == spellings(other) and are_names(spellings(one)) and titles[0].isdisjoint(titles[1])
    )


def stem(name: str) -> str:
    """`team_1`, `team2` and `team_a` are all `team`."""
    return re.sub(r"(?<=\D)_?\d+$|_[a-z]$", "", name)


def singulars(name: str) -> list[str]:
    """What a table called `nurses` may list."""
    return [name, name.removesuffix("s"), name.removesuffix("es"), re.sub("ies$", "y", name)]


def spellings(fields: Iterable[Field]) -> set[str]:
    return {_spelling(cell) for field in fields for cell in field.cells} - {""}


def are_names(objects: Iterable[str]) -> bool:
    """Whether they are not plain numbers."""
    return any(readings(text) == (None, None) for text in objects)


def overlap(one: set[str], other: set[str]) -> float:
    """The share of the smaller that is in the larger, or of the larger if the two differ much in size."""
    small, large = sorted((len(one), len(other)))
    return len(one & other) / max(1, small if 2 * small >= large else large)


def _spelling(cell: Cell) -> str:
    return fold(spell(cell)).removesuffix(".0")


def _listed_as(key: str, objects: set[str], listed: Mapping[str, set[str]]) -> str | None:
    for name in (key, stem(key)):
        if name in listed:
            return name
    for name, members in listed.items():
        if name in key.split("_") and 2 * len(objects & members) >= len(objects):
            return name
    if are_names(objects):
        return next(
            (name for name, members in listed.items() if len(objects & members) > 0.8 * len(objects)), None
        )
    return None


def _common_name(keys: list[str], taken: list[str]) -> str:
    if len(keys) == 1:
        return keys[0]
    words = [stem(key).split("_") for key in keys]
    common = "_".join(word for word in words[0] if all(word in other for other in words))
    return common if common and common not in taken else "_or_".join(keys)
