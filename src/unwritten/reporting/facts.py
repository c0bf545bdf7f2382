"""The facts that a picture shows, each beside the row, column, cell or code that it is about."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice

from unwritten.data.instance import AWAY, Instance, Kind, Value
from unwritten.reporting.axes import Axis, readable
from unwritten.reporting.layout import Layout
from unwritten.rules.english.words import abridged
from unwritten.rules.syntax import Attribute, Call, Rule
from unwritten.rules.walk import descendants

_UNASKED = 4  # the attributes of a set that are shown where no rule says which ones matter
_CALENDAR = ("week", "month", "year")

_Notes = dict[int, dict[str, list[str]]]  # by position, then by the fact's name: its values there


@dataclass(frozen=True)
class Facts:
    rows: _Notes = field(default_factory=lambda: defaultdict(dict))
    columns: _Notes = field(default_factory=lambda: defaultdict(dict))
    cells: _Notes = field(default_factory=lambda: defaultdict(dict))
    codes: _Notes = field(default_factory=lambda: defaultdict(dict))


def facts_in(rule: Rule) -> frozenset[str]:
    """The attributes and relations that a rule names."""
    return frozenset(node.name for node in descendants(rule) if isinstance(node, Attribute | Call))


def facts_of(layout: Layout, wanted: Collection[str] | None) -> Facts:
    """Without `wanted`, all of them."""
    found, width = Facts(), len(layout.across)
    down, across = _positions(layout.down), _positions(layout.across)
    squares = {name: {at: cell for cell, at in enumerate(of.tolist())} for name, of in layout.squares.items()}
    for name, keys, value in _stated(layout.instance, wanted):
        if name in layout.coordinates or (name == layout.across.shading and keys[0][0] in across):
            continue
        rows, columns, cells, codes, others = list[int](), list[int](), list[int](), list[int](), []
        for set_name, at in keys:
            if set_name in squares and not cells:
                cells = [squares[set_name][at]]
            elif set_name in down and not rows:
                rows = down[set_name][at]
            elif set_name in across and not columns:
                columns = across[set_name][at]
            elif (
                set_name == layout.inside
                and not codes
                and not any(s in {*down, *across, *squares} for s, _ in keys)
            ):
                codes = [at]
            else:
                others.append(readable(layout.instance.sets[set_name].labels[at]))
        cells = cells or [row * width + column for row in rows for column in columns]
        # A number for each shift gets a line for each shift; a list of neighbours gets one line.
        title, said = ([name, *others], [value]) if value else ([name], others)
        targets = ((found.cells, cells), (found.rows, rows), (found.columns, columns), (found.codes, codes))
        for notes, positions in islice((target for target in targets if target[1]), 1):
            for position in positions:
                notes[position].setdefault(" ".join(title).replace("_", " "), []).append(" ".join(said))
    return found


def values_text(values: list[str]) -> str:
    return ", ".join(abridged([value for value in dict.fromkeys(values) if value]))


def note_text(notes: dict[str, list[str]]) -> str:
    """`senior, max hours 168`. An absence speaks for itself, in its own code."""
    parts = ((name, values_text(values)) for name, values in notes.items())
    return ", ".join(said if name == AWAY and said else f"{name} {said}".strip() for name, said in parts)


def _positions(axis: Axis) -> dict[str, dict[int, list[int]]]:
    """By set and object: where on the axis it stands."""
    found: dict[str, dict[int, list[int]]] = {}
    for name, objects in reversed(axis.members):
        found[name] = defaultdict(list)
        for position, at in enumerate(objects.tolist()):
            found[name][at].append(position)
    return found


def _stated(
    instance: Instance, wanted: Collection[str] | None
) -> Iterator[tuple[str, list[tuple[str, int]], str]]:
    """Each fact's name, the objects that it is about, and its value. One that merely holds has none."""
    for set_name, objects in instance.sets.items():
        names = [name for name in objects.attributes if wanted is None or name in wanted]
        if objects.kind is Kind.DATE:  # its label says as much
            names = [
                name for name in names if name != "weekday" and (wanted is not None or name not in _CALENDAR)
            ]
        names.sort(key=lambda name: objects.attributes[name].kind is not Kind.BOOLEAN)
        for name in names[: _UNASKED if wanted is None else None]:
            for at, value in enumerate(objects.attributes[name].values):
                if value is not None and value is not False:
                    yield name, [(set_name, at)], _said(value)
    for name, relation in instance.relations.items():
        if wanted is None or name in wanted or name == AWAY:
            named = [column for title, column in relation.values.items() if title in (wanted or ())]
            for k, row in enumerate(relation.rows):
                values = (column.values[k] for column in named or relation.values.values())
                keys = [(key.set, at) for key, at in zip(relation.keys, row, strict=True)]
                yield name, keys, "/".join(readable(value) for value in values if value is not None)


def _said(value: Value) -> str:
    return "" if value is True else readable(value)
