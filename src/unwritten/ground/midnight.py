"""A shift from 22:00 to 06:00 ends on the next day, and rules that reckon with its end are told so."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from unwritten.data.instance import Column, Instance, Kind, number_of
from unwritten.ground.rows import Floats
from unwritten.io.titles import ARRIVALS, DEPARTURES, ENDS, STARTS, Words, is_span
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, plus
from unwritten.rules.walk import descendants, map_children

N = TypeVar("N", bound=s.Node)

# Only the titles tell an end from any other time: an `actual` before its `planned` is early, not a day late.
_IN, _OUT = Words("in on"), Words("out off stop")
_SHORTEST_NIGHT = 6  # hours by which a time lies before another, for a night to be likelier than a slip


def overnight_ends(instances: Sequence[Instance]) -> dict[str, str]:
    """The columns of end times that come before their start somewhere, each with its column of starts."""
    tables = _tables(instances)
    found = {
        end: start
        for table in tables
        for start, end in _spans(table)
        if (_lengths(table, start, end) < 0).any()
    }
    return {end: start for end, start in found.items() if all(start in t for t in tables if end in t)}


def backwards(rule: s.Rule, instances: Sequence[Instance]) -> Iterator[s.Arithmetic]:
    """The differences that look like a night's length, but are negative: nothing says that they are one."""
    parts = list(descendants(rule))
    for part in parts if s.Number(24) not in parts else ():
        match part:
            case s.Arithmetic("-", s.Attribute(one, end), s.Attribute(other, start)) if one == other:
                for table in (table for table in _tables(instances) if {start, end} <= table.keys()):
                    kinds, spans = {table[start].kind, table[end].kind}, _spans(table)
                    is_open = (start, end) not in spans and (end, start) not in spans
                    may_be = kinds == {Kind.TIME} or (kinds == {Kind.NUMBER} and is_span(start, end))
                    if is_open and may_be and (_lengths(table, start, end) <= -_SHORTEST_NIGHT).any():
                        yield part


def _tables(instances: Sequence[Instance]) -> list[Mapping[str, Column]]:
    return [
        *(objects.attributes for instance in instances for objects in instance.sets.values()),
        *(relation.values for instance in instances for relation in instance.relations.values()),
    ]


def _spans(table: Mapping[str, Column]) -> list[tuple[str, str]]:
    """The titles of each start and its end. A trip begins with its departure, and a stay with its arrival."""
    times = [name for name, column in table.items() if column.kind is Kind.TIME]
    starts, ends = [t for t in times if t in STARTS or t in _IN], [t for t in times if t in ENDS or t in _OUT]
    spans = list(zip(starts, ends, strict=False))
    for leaving, coming in zip(*([t for t in times if t in x] for x in (DEPARTURES, ARRIVALS)), strict=False):
        stays = _lengths(table, coming, leaving) % 24
        spans.append((coming, leaving) if stays.sum() < 12 * len(stays) else (leaving, coming))
    return spans


def _lengths(table: Mapping[str, Column], start: str, end: str) -> Floats:
    """In the rows that have both."""
    first, last = (np.array(list(map(number_of, table[title].values)), float) for title in (start, end))
    lengths: Floats = (last - first)[~np.isnan(last - first)]
    return lengths


def past_midnight(node: N, ends: Mapping[str, str]) -> N:
    """With 24 hours added to each end before its start, unless the rule reads it as a clock time."""

    def visit(part: s.Node) -> Any:
        if isinstance(part, s.Each) and isinstance(part.collection, s.Attribute):
            return part
        if isinstance(part, s.Attribute) and part.name in ends:
            is_overnight = compare(part, "<", s.Attribute(part.subject, ends[part.name]))
            return s.Conditional(is_overnight, plus(part, 24), part)
        return map_children(part, visit)

    changed: N = (
        node if not ends or any(_minds_the_clock(p, ends) for p in descendants(node)) else visit(node)
    )
    return changed


def _minds_the_clock(node: s.Node, ends: Mapping[str, str]) -> bool:
    """`s.end = "06:00"`, `s.end < s.start` and `if ... then 24` show that the author thought of midnight."""
    match node:
        case s.Conditional():
            return s.Number(24) in descendants(node)
        case s.Member(s.Attribute(_, name)) | s.Member(_, s.Attribute(_, name)):
            return name in ends
        case s.Compare(operands, operators):
            return any(
                isinstance(other, s.Constant)
                or other == s.Attribute(end.subject, ends[end.name])
                or operators in (("=",), ("!=",))
                for end in operands
                if isinstance(end, s.Attribute) and end.name in ends
                for other in operands
            )
    return False
