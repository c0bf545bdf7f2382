"""Every object that the sources have for a set, and those of them that one example has."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unwritten.data.constants import read_as
from unwritten.data.instance import Hours, Kind, Value
from unwritten.errors import InputError, did_you_mean
from unwritten.io.cells import spell
from unwritten.io.cycles import in_calendar
from unwritten.io.dates import date_readings
from unwritten.io.kinds import Interpreter, Typed, fold
from unwritten.io.tables import Field, Rows, Table
from unwritten.io.titles import DAYS
from unwritten.rules.syntax import Text

Ids = NDArray[np.intp]  # positions in `Universe.labels`
_LONGEST_GAP = 21  # days; a weekly rota may skip two weeks
_BETWEEN_NAMES = re.compile(r" ?[,;] ?| (?:[&/+]|and) ")


@dataclass(frozen=True, eq=False)
class Universe:
    """`labels` ascend, names naturally. `ids` has each distinct cell's object, or -1 for an empty cell."""

    kind: Kind
    labels: Sequence[Value]
    ids: Mapping[Field, Ids]
    known: Ids  # those that the rules declare
    are_codes: bool  # of the cells of a grid
    seen: Ids  # the others are days in between, which an example has only if it skips them
    places: Mapping[Value, int]  # in the calendar, of names such as those of weekdays
    numbered: Collection[Field]  # those that give a date by its number in the month, which is then in `ids`

    def read(self, field: Field, rows: Rows) -> Ids:
        ids: Ids = self.ids[field][rows[:, field.index]]
        if field in self._with_gaps and (ids < 0).any():
            line = int(rows[ids.argmin(), -1])
            raise InputError(
                f'"{field.title}" is empty. Fill it in, delete the row, or leave the column out',
                field.table.place,
                line,
            )
        return ids

    def unlisted(self, title: str, missing: int, table: Table, listed: Iterable[int]) -> str:
        """The message for an object that is not among those that a table lists."""
        label = self.labels[missing]
        hint = did_you_mean(label, (spell(self.labels[i]) for i in listed)) if isinstance(label, str) else ""
        scope = " for this example" if table.example else ""
        hint = hint or " Add it, or correct it" + "; if it means off, pass it with --off" * self.are_codes
        return f'{title} "{spell(label)}" is not in {table.place}{scope}.{hint}'

    @cached_property
    def _with_gaps(self) -> set[Field]:
        return {field for field, ids in self.ids.items() if (ids < 0).any()}


@dataclass(frozen=True)
class Members:
    """An example's objects of one set."""

    universe: Universe
    ids: Ids
    listed_in: Table | None
    off: Sequence[int]  # the codes that stand for no decision, which are no example's objects

    @cached_property
    def positions(self) -> Ids:
        """Of each object of the universe among them, or -1."""
        positions = np.full(len(self.universe.labels) + 1, -1, np.intp)  # the last is for the id -1
        positions[self.ids] = np.arange(len(self.ids))
        return positions

    def read(self, column: Field, rows: Rows) -> Ids:
        """The column's objects. A day's number stands for that day of the example's own month, or else -1."""
        ids = self.universe.read(column, rows)
        if column not in self.universe.numbered:
            return ids
        days = by_number([self.universe.labels[i] for i in self.ids])
        for at in (at for at, number in enumerate(ids.tolist()) if len(days.get(number, ())) > 1):
            cause = f"{column.title} {ids[at]} may be in either of two months. Write its date"
            raise InputError(cause, column.table.place, int(rows[at, -1]))
        return np.array(
            [self.ids[days[number][0]] if number in days else -1 for number in ids.tolist()], np.intp
        )

    def locate(self, column: Field, rows: Rows, ids: Ids) -> Ids:
        """The positions of a column's objects. One that the listing lacks is an error."""
        positions: Ids = self.positions[ids]
        missing = np.flatnonzero(positions < 0).tolist() if self.listed_in else []
        at = next((at for at in missing if ids[at] not in (-1, *self.off)), None)
        if self.listed_in and at is not None:
            cause = self.universe.unlisted(column.title, ids[at], self.listed_in, self.ids.tolist())
            raise InputError(cause, column.table.place, int(rows[at, -1]))
        return positions


def by_number(days: Sequence[Value]) -> dict[int, list[int]]:
    """The positions of dates by their number in the month. Beside a whole month, odd days do not count."""
    dates = {at: day for at, day in enumerate(days) if isinstance(day, date)}
    months = Counter((day.year, day.month) for day in dates.values())
    whole = [month for month, length in months.items() if length >= 28]
    found: dict[int, list[int]] = {}
    for at, day in dates.items():
        if len(whole) != 1 or len(dates) > 45 or (day.year, day.month) in whole:
            found.setdefault(day.day, []).append(at)
    return found


def natural(text: str) -> tuple[object, ...]:
    """A sort key under which "nurse 2" comes before "nurse 10"."""
    parts = re.split(r"(\d{1,30})", fold(text))
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], text


def find_universe(
    name: str,
    fields: Sequence[Field],
    listing: Sequence[Field],
    facts: Collection[Field],
    known: Sequence[Value],
    are_codes: bool,
    is_counted: bool,
    reader: Interpreter,
) -> Universe:
    """`fields` are all that mention the set. `facts` among them only refer to objects that others give.

    A set `is_counted` if the rules take its objects for numbers.
    """
    for field in fields:
        field.refuse_errors()
    numbered = _numbered(name, fields, facts)
    fields, listing = ([field for field in part if field not in numbered] for part in (fields, listing))
    spellings = {spell(cell) for field in listing for cell in field.cells} | set(map(spell, known))
    is_mixed = are_codes and not all(spell(cell).isdecimal() for field in fields for cell in field.cells)
    if is_mixed or any(map(_is_name, known)) or (name in DAYS and _are_dotted(fields)):
        typed = reader.texts(fields, spellings)
    else:
        typed = reader.objects(fields, listing, spellings)
    if typed.kind is Kind.DATE:
        typed = _whole_days(typed, fields if name == "day" else facts if set(fields) - set(facts) else ())
    elif not (are_codes or listing) and (typed.kind is Kind.TEXT or name in DAYS):
        _refuse_lists(fields, spellings)
    own = listing or [field for field in fields if field not in facts] or fields
    places: dict[Value, int] = {}
    if not (are_codes or is_counted or (known and typed.kind is not Kind.TEXT)):
        typed, places = _in_order(name, typed, own, known, reader)
    seen = {value for values in typed.values.values() for value in values if value is not None}
    kind = typed.kind if seen or not known or isinstance(known[0], str) else Kind.NUMBER
    padded = {spell(label).lstrip("0"): label for label in seen} if kind is Kind.TEXT else {}
    known = [padded.get(str(label), label) if type(label) is int else label for label in known]
    declared = [value for label in known if (value := _as_kind(label, kind)) is not None]
    if any(isinstance(value, datetime) for value in seen):
        declared = [datetime.combine(v, time()) if type(v) is date else v for v in declared]
    if any(isinstance(value, Hours) for value in (*seen, *declared)):
        declared = [Hours.at(value) if isinstance(value, time) else value for value in declared]
    seen.update(declared)
    labels = sorted(seen | _between(seen, name in DAYS), key=_rank)
    if places.keys() != set(labels):
        places = {}
    elif places and not listing:
        labels.sort(key=places.__getitem__)
        reader.notes.append(
            f'Each {name} is in its place in the calendar, from "{labels[0]}" to "{labels[-1]}".'
        )
    position: dict[Value | None, int] = {label: i for i, label in enumerate(labels)} | {None: -1}
    if kind is Kind.TIME:
        position |= {label.clock: i for i, label in enumerate(labels) if isinstance(label, Hours)}

    def ids(values: Iterable[Value | None]) -> Ids:
        return np.array([position[value] for value in values], np.intp)

    cells = {field: ids(values) for field, values in typed.values.items()}
    cells |= {field: np.array([int(spell(c) or -1) for c in field.cells], np.intp) for field in numbered}
    return Universe(kind, labels, cells, ids(declared), are_codes, np.sort(ids(seen)), places, numbered)


def _in_order(
    name: str, typed: Typed, own: Sequence[Field], known: Sequence[Value], reader: Interpreter
) -> tuple[Typed, dict[Value, int]]:
    """Numbers and times always ascend, so those that start again become names, or go on past 24:00."""
    labels = {x for values in typed.values.values() for x in values if x is not None} | {*map(spell, known)}
    columns = {field: typed.values[field] for field in own}
    places = in_calendar(name, columns, sorted(labels, key=_rank), reader.options.date_order)
    if not places or typed.kind is Kind.TEXT:
        return typed, places
    first: Any = min(places, key=places.__getitem__)
    meant: dict[Value | None, Value] = {label: spell(label) for label in places}
    if typed.kind is Kind.TIME:
        reader.notes.append(f"Each {name} before {first:%H:%M} is taken to be after midnight, from 24:00 on.")
        meant = {label: Hours.of(round(Hours.at(first) * 3600) + after) for label, after in places.items()}
    values = {field: list(map(meant.get, column)) for field, column in typed.values.items()}
    if typed.kind is Kind.TIME:
        return Typed(Kind.TIME, values), {}
    return Typed(Kind.TEXT, values), {meant[label]: after for label, after in places.items()}


def _are_dotted(fields: Sequence[Field]) -> bool:
    """Whether all are a day and a month, such as 31.1, which would pass for a number."""
    cells = {cell for field in fields for cell in field.cells} - {""}
    return all(isinstance(x, str) and re.fullmatch(r"[0-3]?\d\.(0?[1-9]|1[0-2])", x) for x in cells) and bool(
        cells
    )


def _whole_days(typed: Typed, loose: Collection[Field]) -> Typed:
    """Where the other columns go by days, some time of a day in a `loose` one stands for that day."""
    own = [value for field, values in typed.values.items() if field not in loose for value in values]
    if any(isinstance(value, datetime) and value.time() != time() for value in own):
        return typed
    days = {f: [x.date() if isinstance(x, datetime) else x for x in xs] for f, xs in typed.values.items()}
    return Typed(Kind.DATE, days)


def _refuse_lists(fields: Sequence[Field], spellings: Collection[str]) -> None:
    """ "Ann, Bo" would otherwise be a third person, and count against neither of the two."""
    texts = {cell for field in fields for cell in field.cells if isinstance(cell, str)}
    for field in fields:
        for at, cell in enumerate(field.cells):
            parts = _BETWEEN_NAMES.split(cell) if isinstance(cell, str) and cell not in spellings else ()
            if len(set(parts)) > 1 and "" not in parts and texts.issuperset(parts):
                raise field.error(
                    f'{field.title} "{cell}" names {len(parts)} at once. Give each a row of its own; '
                    f"or if it is one name, list them all in {field.name}.csv",
                    at,
                )


def _numbered(name: str, fields: Sequence[Field], facts: Collection[Field]) -> list[Field]:
    """The facts that give days by number where the examples have dates. The other way round is no match."""
    firsts = {field: next((c for c in field.cells if c != ""), None) for field in fields} if facts else {}
    dated = [field for field, cell in firsts.items() if cell and date_readings(cell, ("en",))]
    counted = [
        field
        for field, cell in firsts.items()
        if dated and cell and all(re.fullmatch(r"([0-2]?\d|3[01])?", spell(c)) for c in field.cells)
    ]
    if all(field in facts for field in dated) and (own := [f for f in counted if f not in facts]):
        raise dated[0].table.error(
            f'"{dated[0].title}" has dates, but {own[0].table.place} numbers each {name}, so they match '
            "nothing. Write both in one way"
        )
    return [field for field in counted if field in facts] if any(f not in facts for f in dated) else []


def _between(seen: Collection[Value], are_days: bool) -> set[Value]:
    """The days that lie in short gaps between these."""
    days: list[Any] = sorted(x for x in seen if type(x) is date or (are_days and type(x) is int))
    step = timedelta(1) if days and isinstance(days[0], date) else 1
    gaps = ((first, (last - first) // step) for first, last in pairwise(days))
    return {first + n * step for first, length in gaps if length <= _LONGEST_GAP for n in range(1, length)}


def _rank(label: Value) -> tuple[object, ...]:
    return natural(label) if isinstance(label, str) else (label,)


def _is_name(label: Value) -> bool:
    return isinstance(label, str) and _as_kind(label, Kind.DATE) is _as_kind(label, Kind.TIME) is None


def _as_kind(label: Value, kind: Kind) -> Value | None:
    if kind is Kind.TEXT:
        return spell(label)
    if not isinstance(label, str):
        return label if kind in (Kind.NUMBER, Kind.BOOLEAN) else None
    is_iso = re.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:.]+)?" if kind is Kind.DATE else r"\d+:[\d:.]+", label)
    return read_as(Text(label), kind) if is_iso and kind in (Kind.DATE, Kind.TIME) else None
