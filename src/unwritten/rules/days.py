"""Whether rules take the days for numbers, as in `works("Vera", 1, "N")` or `d mod 7`."""

from unwritten.rules import syntax as s
from unwritten.rules.walk import children, descendants


def counts_days(model: s.Model, day: str) -> bool:
    """`day` names the set. Data that could be read as dates or as numbers must then be read as numbers."""
    if any(line.set == day and isinstance(line.objects[0], s.Number) for line in model.known):
        return True
    places = {line.name: [dimension.set == day for dimension in line.dimensions] for line in model.decisions}
    return any(_counts(rule, day, places) for rule in model.active)


def _counts(rule: s.Rule, day: str, places: dict[str, list[bool]]) -> bool:
    parts = list(descendants(rule))
    days: set[s.Node] = {
        s.Name(p.variable) for p in parts if isinstance(p, s.Each) and p.collection == s.Name(day)
    }
    days |= {s.Call(end, (s.Name(day),)) for end in ("first", "last")}
    for call in (part for part in parts if isinstance(part, s.Call)):
        days |= {a for a, is_day in zip(call.arguments, places.get(call.name, ()), strict=False) if is_day}

    def is_day(term: s.Node) -> bool:
        if isinstance(term, s.Arithmetic) and term.operator in "+-":
            return is_day(term.left) and not is_day(term.right)
        return term in days

    def is_number(term: s.Node, followed: frozenset[str] = frozenset()) -> bool:
        """`followed` has the variables met so far: one may share the name of the set that it ranges over."""
        match term:
            case s.Range() | s.Listed():
                return any(is_number(child, followed) for child in children(term))
            case s.Arithmetic(_, left):
                return is_number(left, followed)
            case s.Name(name) if name not in followed:
                sources = [p.collection for p in parts if isinstance(p, s.Each) and p.variable == name]
                return any(is_number(source, followed | {name}) for source in sources)
        return isinstance(term, s.Number) or term == s.Call("size", (s.Name(day),))

    def mixes(part: s.Node) -> bool:
        match part:
            case s.Arithmetic("*" | "/" | "div" | "mod", left, right):
                return is_day(left) or is_day(right)
            case s.Lookup(entries, key):
                return is_day(key) and is_number(entries[0][0])
            case s.Compare() | s.Member():
                return any(map(is_day, children(part))) and any(map(is_number, children(part)))
        return False

    return any(map(is_number, days)) or any(map(mixes, parts))
