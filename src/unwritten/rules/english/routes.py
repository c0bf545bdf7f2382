"""Places with coordinates, and the length of routes through them."""

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english.places import own_name
from unwritten.rules.english.speaker import Referent, Speaker
from unwritten.rules.english.words import plural
from unwritten.rules.walk import descendants, names


def point(voice: Speaker, x: s.Expression, y: s.Expression) -> str:
    """`that customer`, or `that vehicle's depot` for its `depot_x` and `depot_y`."""
    if isinstance(x, s.Attribute) and own_name(voice, y, x.subject) and isinstance(y, s.Attribute):
        shared = [word for word in x.name.split("_") if word in y.name.split("_")]
        return voice.term(s.Attribute(x.subject, "_".join(shared)) if shared else x.subject)
    return f"({voice.term(x)}, {voice.term(y)})"


def tours(voice: Speaker, total: s.Expression) -> str | None:
    """The distances between consecutive stops, plus those from a depot and back, or from last to first."""
    parts = _addends(total)
    legs = {_leg(voice, part): part for part in parts if isinstance(part, s.Aggregate)}
    if len(legs) < len(parts) or {*legs} - {"last"} not in ({"next", "first"}, {"next", "first last"}):
        return None
    distances = {leg: _distance(part.term) for leg, part in legs.items()}
    match legs["next"].scope, distances["next"]:
        case s.Scope((*_, last), s.Compare((s.Call(_, (s.Name(visited),)) as stop, _))), (_, factor) if all(
            found and found[1] == factor for found in distances.values()
        ):
            others = names(last) - {visited} if isinstance(last, s.Call) else set()
        case _:
            return None
    for owner in others:
        voice = voice.calling(owner, Referent(noun := voice.nouns.get(owner, ""), f"each {noun}"))
    whose = f"{voice.term(s.Name(min(others)))}'s" if others else "the"
    stops = f"{plural(voice.nouns.get(visited, ''))} (in order of {voice.value_noun(stop)})"
    rate = f", each leg times {own}," if (own := getattr(factor, "name", "")) else ""
    if "first" not in legs:
        return f"the total distance through {whose} {stops} and back to the first{rate}"
    assert distances["first"]
    ends, own_stop = distances["first"][0].arguments, names(conjuncts(legs["first"].scope.condition)[0])
    x, y = ends[2:] if names(ends[0]) & own_stop else ends[:2]
    whose, back = "its" if names(x) & others else whose, " and back" * ("last" in legs)
    return f"the total distance from {point(voice, x, y)} through {whose} {stops}{back}{rate}"


def _addends(total: s.Expression) -> list[s.Expression]:
    if isinstance(total, s.Arithmetic) and total.operator == "+":
        return [*_addends(total.left), *_addends(total.right)]
    return [total]


def _leg(voice: Speaker, total: s.Aggregate) -> str:
    """Which stops a sum is over: `next`, `first`, `last` or `first last`."""
    kinds = []
    for test in conjuncts(total.scope.condition) if total.fold is s.Fold.SUM else ():
        match test:
            case s.Compare((stop, s.Number(0 | 1)), ("=",)) if voice.is_value(stop):
                kinds.append("first")
            case s.Compare((stop, s.Arithmetic("+", before, s.Number(1))), ("=",)) if voice.is_value(before):
                kinds.append("next")
            case s.Compare((stop, place), ("=",)) if voice.is_value(stop) and any(
                isinstance(node, s.Aggregate) and node.fold is s.Fold.COUNT for node in descendants(place)
            ):
                kinds.append("last")
            case _:
                return ""
    return " ".join(sorted(kinds))


def _distance(term: s.Expression | None) -> tuple[s.Call, s.Attribute | None] | None:
    """A leg's distance, and the attribute that it is multiplied by."""
    match term:
        case s.Call("distance"):
            return term, None
        case s.Arithmetic("*", s.Attribute() as factor, s.Call("distance") as distance):
            return distance, factor
    return None
