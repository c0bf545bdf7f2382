"""The numbers that a decision chooses along a line, or in a group: `the values in that row`."""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english import places, terms
from unwritten.rules.english.clauses import Kind, Phrase, frame_of
from unwritten.rules.english.patterns import uses
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import joined, plural
from unwritten.rules.walk import descendants


def members(aggregate: s.Aggregate) -> dict[str, str]:
    """The set of each variable that ranges over a whole one."""
    return {
        binder.variable: binder.collection.name
        for binder in aggregate.scope.binders
        if isinstance(binder, s.Each) and isinstance(binder.collection, s.Name)
    }


def value_calls(voice: Voice, term: s.Expression) -> list[s.Call]:
    return [part for part in descendants(term) if isinstance(part, s.Call) and voice.is_value(part)]


def value_noun(voice: Voice, call: s.Call) -> str:
    frame = frame_of(voice.decisions[call.name])
    several = sum(bool(decision.dimensions) for decision in voice.decisions.values()) > 1
    return (
        call.name if several or frame.decision.sort is not s.Sort.BOOLEAN else frame.noun(len(call.arguments))
    )


def whereabouts(voice: Voice, call: s.Expression | None, aggregate: s.Aggregate) -> str | None:
    """Where the aggregate takes the call's values: `in row 3`; no words for everywhere."""
    along = members(aggregate)
    if not (isinstance(call, s.Call) and voice.is_value(call)) or len(along) < len(aggregate.scope.binders):
        return None
    dimensions = voice.decisions[call.name].dimensions
    sets = {a.name: d.set for a, d in zip(call.arguments, dimensions, strict=False) if isinstance(a, s.Name)}
    if any(sets.get(variable) != name or uses(variable, call) != 1 for variable, name in along.items()):
        return None
    tests, nouns = (
        conjuncts(aggregate.scope.condition),
        {v: voice.noun_of(s.Name(n)) for v, n in along.items()},
    )
    said: dict[s.Expression, Phrase] = {s.Name(variable): Phrase() for variable in along}
    if (region := places.region(voice, nouns, tests)) is None:
        if len(along) > 1 or not all(uses(variable, test) for variable in along for test in tests):
            return None
        [(variable, noun)] = nouns.items()
        said[s.Name(variable)] = places.kind(voice, variable, tests, Kind(noun)).together()
    return joined(*terms.adjuncts_of(replace(voice, said={**voice.said, **said}), call), region or "")


def series(voice: Voice, aggregate: s.Aggregate) -> str | None:
    """The terms of an aggregate, where they are values or their differences."""

    def values(call: s.Expression | None, over: s.Aggregate = aggregate) -> str | None:
        if (where := whereabouts(voice, call, over)) is None:
            return None
        assert isinstance(call, s.Call)
        return joined(plural(value_noun(voice, call)), where)

    match aggregate.term:
        case s.Arithmetic("-", later, earlier) | s.Call("abs", (s.Arithmetic("-", later, earlier),)):
            sort = "absolute differences" if isinstance(aggregate.term, s.Call) else "differences"
        case _:
            return (what := values(aggregate.term)) and f"the {what}"
    match aggregate.scope, earlier, later:
        case s.Scope((s.Each(variable),), None), _, _:
            if (what := values(earlier)) and (gap := distance(voice, earlier, later, s.Name(variable))):
                pairs = f"neighbouring {what}" if gap == "1" else f"{what} that are {gap} places apart"
                return f"the {sort} between {pairs}"
        case s.Scope((s.Each() as one, s.Each() as other), test), s.Call(name, (first,)), s.Call(
            _, (second,)
        ):
            is_ordered = test == s.Compare((first, second), ("<",)) and later == s.Call(name, (second,))
            is_pair = (first, second) == (s.Name(one.variable), s.Name(other.variable))
            what = values(earlier, replace(aggregate, scope=s.Scope((one,))))
            if what and is_ordered and is_pair and one.collection == other.collection:
                return f"the {sort} between pairs of {what} (the later minus the earlier)"
    return None


def distance(voice: Voice, earlier: s.Expression, later: s.Expression, variable: s.Name) -> str | None:
    """`k`, where the second call is the first with the variable moved on by k."""
    match earlier, later:
        case s.Call(name, first), s.Call(other, second) if (name, len(first)) == (other, len(second)):
            match [(a, b) for a, b in zip(first, second, strict=True) if a != b]:
                case [(a, s.Arithmetic("+", b, s.Number() | s.Name() as gap))] if a == b == variable != gap:
                    return terms.in_formula(voice, gap)
    return None


def slanted(voice: Voice, aggregate: s.Aggregate) -> tuple[str, str, str] | None:
    """`col(r) + r for r in row` as `col`, `+` and `row`."""
    match aggregate.term, list(members(aggregate).items()):
        case s.Arithmetic("+" | "-" as sign, s.Call(_, (place,)) as call, step), [(variable, name)] if (
            place == step == s.Name(variable) and whereabouts(voice, call, aggregate) == ""
        ):
            return value_noun(voice, call), sign, voice.noun_of(s.Name(name))
    return None
