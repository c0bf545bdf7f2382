"""A shift from 22:00 to 06:00 ends on the next day, and rules that reckon with its end are told so."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from unwritten.data.instance import Column, Instance, Kind, Value
from unwritten.rules import syntax as s
from unwritten.rules.build import compare, plus
from unwritten.rules.walk import descendants, map_children

N = TypeVar("N", bound=s.Node)

# Only the names tell an end from any other time: an `actual` before its `planned` is early, not a day late.
_STARTS = {"start", "starts", "begin", "begins", "from", "open", "opens", "departs", "departure", "in"}
_STARTS |= {"anfang", "beginn", "von", "début", "debut", "inicio", "inizio"}
_ENDS = {"end", "ends", "finish", "finishes", "to", "until", "till", "close", "closes", "arrives", "arrival"}
_ENDS |= {"out", "stop", "ende", "bis", "fin", "fine", "eind", "einde"}


def overnight_ends(instances: Sequence[Instance]) -> dict[str, str]:
    """The columns of end times that come before their start somewhere, each with its column of starts."""
    tables: list[Mapping[str, Column]] = [o.attributes for i in instances for o in i.sets.values()]
    tables += [relation.values for instance in instances for relation in instance.relations.values()]
    found = {}
    for table in tables:
        times = [name for name, column in table.items() if column.kind is Kind.TIME]
        starts, ends = ([t for t in times if words & set(t.split("_"))] for words in (_STARTS, _ENDS))
        for start, end in zip(starts, ends, strict=False):
            if any(map(_is_earlier, table[end].values, table[start].values)):
                found[end] = start
    return {end: start for end, start in found.items() if all(start in t for t in tables if end in t)}


def _is_earlier(end: Value | None, start: Value | None) -> bool:
    return end is not None and type(end) is type(start) and end < start  # type: ignore[operator]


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
