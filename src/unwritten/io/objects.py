"""Every object that the sources have for a set, and which of them an example has where none lists them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unwritten.data.instance import Kind, Value
from unwritten.errors import InputError
from unwritten.io.cells import spell
from unwritten.io.kinds import Interpreter, fold
from unwritten.io.tables import Field, Rows

Ids = NDArray[np.intp]  # positions in `Universe.labels`

MAX_POOLED = 64  # objects; codes, colours and board positions are fewer
_BY_CHANCE = 3  # an object that is used this often at most, where it is used, may well go unused
_RARE = 0.25  # and so may a code that is used this often, relative to the commonest


@dataclass(frozen=True, eq=False)
class Universe:
    """`labels` ascend, names naturally. `ids` has the object of each distinct cell, or -1 for an empty one."""

    kind: Kind
    labels: Sequence[Value]
    ids: Mapping[Field, Ids]
    known: Ids  # those that the rules declare

    def read(self, field: Field, rows: Rows) -> Ids:
        ids: Ids = self.ids[field][rows[:, field.index]]
        if field in self._with_gaps and (ids < 0).any():
            line = int(rows[ids.argmin(), -1])
            raise InputError(
                f'"{field.title}" is empty. Fill it in, or delete the row', field.table.place, line
            )
        return ids

    @cached_property
    def _with_gaps(self) -> set[Field]:
        return {field for field, ids in self.ids.items() if (ids < 0).any()}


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
    return Universe(kind, labels, ids, np.array([position[label] for label in declared], np.intp))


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


class Census:
    """Counts how the examples use a small set, to tell an object that went unused from one that is absent."""

    def __init__(self, universe: Universe) -> None:
        self.universe = universe
        self.uses = np.zeros(len(universe.labels), np.int64)
        self.present = np.zeros(len(universe.labels), np.int64)  # in how many examples
        self.examples = 0
        self.even = 0  # examples that use all their objects equally often
        self.sizes: Counter[int] = Counter()

    def add(self, ids: Ids) -> None:
        uses = np.bincount(ids, minlength=len(self.uses))
        used = uses > 0
        size = int(np.count_nonzero(used))
        self.uses += uses
        self.present += used
        self.examples += 1
        self.even += size * int(uses.max(initial=0)) == len(ids)
        self.sizes[size] += 1

    @property
    def size(self) -> float:
        """How many objects an example uses, on average."""
        return float(self.present.sum() / max(1, self.examples))

    def is_choice(self, is_smallest: bool) -> bool:
        """Whether it is a stock of codes, each missing only where it could be by chance.

        Staff who come and go are not: each has many shifts wherever they have any. Nor are the rows of boards
        of several sizes, which are all used equally.
        """
        if self.universe.kind is Kind.DATE or 2 * self.size < np.count_nonzero(self.present):
            return False
        if self._usual_uses(missing=True) == 0:
            return True
        chance = max(_BY_CHANCE, _RARE * self._usual_uses(missing=False) * is_smallest)
        return self._usual_uses(missing=True) <= chance and 2 * self.even < self.examples

    def has_holes(self) -> bool:
        """Whether many examples have every object, and the others seem to lack one by a fault of theirs."""
        whole = self.sizes[int(np.count_nonzero(self.present))]
        is_rare = self._usual_uses(missing=True) <= _BY_CHANCE and self.universe.kind is not Kind.DATE
        return (
            is_rare and whole >= max(3, self.examples / 3) and self.size >= np.count_nonzero(self.present) - 1
        )

    def _usual_uses(self, missing: bool) -> float:
        """The most that an object is used on average, where it is used; or only one that is ever missing."""
        among = (self.present > 0) & (self.present < self.examples + (not missing))
        return float((self.uses[among] / self.present[among]).max(initial=0))
