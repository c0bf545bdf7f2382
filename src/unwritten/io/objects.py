"""Every object that the sources have for a set, and those of them that one example has."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Kind, Value
from unwritten.errors import InputError, did_you_mean
from unwritten.io.cells import spell
from unwritten.io.kinds import Interpreter, fold
from unwritten.io.tables import Field, Rows, Table

Ids = NDArray[np.intp]  # positions in `Universe.labels`


@dataclass(frozen=True, eq=False)
class Universe:
    """`labels` ascend, names naturally. `ids` has each distinct cell's object, or -1 for an empty cell."""

    kind: Kind
    labels: Sequence[Value]
    ids: Mapping[Field, Ids]
    known: Ids  # those that the rules declare
    are_codes: bool  # of the cells of a grid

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
        positions = np.full(len(self.universe.labels), -1, np.intp)
        positions[self.ids] = np.arange(len(self.ids))
        return positions

    def locate(self, column: Field, rows: Rows, ids: Ids) -> Ids:
        """The positions of a column's objects. One that the listing lacks is an error."""
        positions: Ids = self.positions[ids]
        missing = np.flatnonzero(positions < 0).tolist() if self.listed_in else []
        at = next((at for at in missing if ids[at] not in self.off), None)
        if self.listed_in and at is not None:
            cause = self.universe.unlisted(column.title, ids[at], self.listed_in, self.ids.tolist())
            raise InputError(cause, column.table.place, int(rows[at, -1]))
        return positions


def natural(text: str) -> tuple[object, ...]:
    """A sort key under which "nurse 2" comes before "nurse 10"."""
    parts = re.split(r"(\d{1,30})", fold(text))
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], text


def find_universe(
    fields: Sequence[Field],
    listing: Sequence[Field],
    known: Sequence[Value],
    are_codes: bool,
    reader: Interpreter,
) -> Universe:
    """`fields` are all that mention the set, `listing` among them. Codes may mix digits with letters."""
    spellings = {spell(cell) for field in listing for cell in field.cells} | set(map(spell, known))
    is_mixed = are_codes and not all(spell(cell).isdecimal() for field in fields for cell in field.cells)
    if is_mixed or any(map(_is_name, known)):
        typed = reader.texts(fields, spellings)
    else:
        typed = reader.objects(fields, listing, spellings)
    seen = {value for values in typed.values.values() for value in values if value is not None}
    kind = typed.kind if seen or not known or isinstance(known[0], str) else Kind.NUMBER
    declared = [value for label in known if (value := _as_kind(label, kind)) is not None]
    if any(isinstance(value, datetime) for value in seen):
        declared = [datetime.combine(v, time()) if type(v) is date else v for v in declared]
    labels = sorted(
        {*seen, *declared}, key=lambda label: natural(label) if isinstance(label, str) else (label,)
    )
    position: dict[Value | None, int] = {label: i for i, label in enumerate(labels)} | {None: -1}
    ids = {f: np.array([position[value] for value in values], np.intp) for f, values in typed.values.items()}
    return Universe(kind, labels, ids, np.array([position[label] for label in declared], np.intp), are_codes)


def _is_name(label: Value) -> bool:
    return isinstance(label, str) and _as_kind(label, Kind.DATE) is _as_kind(label, Kind.TIME) is None


def _as_kind(label: Value, kind: Kind) -> Value | None:
    if kind is Kind.TEXT:
        return spell(label)
    if not isinstance(label, str):
        return label if kind in (Kind.NUMBER, Kind.BOOLEAN) else None
    with suppress(ValueError):
        if kind is Kind.DATE and "-" in label:
            return (datetime if ":" in label else date).fromisoformat(label)
        if kind is Kind.TIME and ":" in label:
            return time.fromisoformat(label)
    return None
