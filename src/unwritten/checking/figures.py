"""What an example has where a rule looks: its decisions, counts and totals."""

from collections.abc import Sequence
from dataclasses import replace

from unwritten.checking.evidence import Case, Where
from unwritten.data.instance import Value
from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import Amount, Limit, bounded
from unwritten.rules.english.clauses import PLAIN, Frame, Parts, Phrase, Tone, frame_of, is_plain
from unwritten.rules.english.conditions import being, summed
from unwritten.rules.english.counts import counting, tally
from unwritten.rules.english.patterns import Choice, Pattern
from unwritten.rules.english.places import fillers
from unwritten.rules.english.terms import term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import (
    abridged,
    is_plural,
    joined,
    listing,
    named,
    spaced,
    spelt,
)
from unwritten.rules.walk import descendants

_DETAILED = 6  # beyond this many decisions, a list of them hides the figure that matters


def found_in(voice: Voice, case: Case, pattern: Pattern, *, holds: bool) -> list[Parts]:
    """The true decisions that match, or that there are none."""
    frame, filled = frame_of(pattern.decision), fillers(voice, _resolved(case, pattern))
    if not holds or not pattern.choices:
        return [frame.parts(filled, Tone(negated=not holds))]
    choices = sorted(pattern.choices, key=lambda index: index not in (frame.object, frame.subject))
    alike: dict[tuple[Value, ...], list[Value]] = {}
    for binding in case.bindings(pattern.scope):
        *others, last = (binding[pattern.choices[index].variable] for index in choices)
        alike.setdefault(tuple(others), []).append(last)
    found = []
    for shared, lasts in alike.items():
        objects = zip(choices, [*([label] for label in shared), lasts], strict=True)
        found.append(frame.parts({**filled, **{i: _naming(frame, i, labels) for i, labels in objects}}))
    return found


def _naming(frame: Frame, index: int, labels: Sequence[Value]) -> Phrase:
    return Phrase(
        named(frame.noun(index), labels, subject=index in (frame.subject, *frame.roles), briefly=True),
        len(labels) > 1,
    )


def _resolved(case: Case, pattern: Pattern) -> Pattern:
    """With the object itself for each `d + 1`."""

    def constant(place: s.Expression) -> s.Expression:
        if isinstance(place, s.Name | s.Number | s.Text) or (label := case.value(place)) is None:
            return place
        return s.Number(label) if isinstance(label, int | float) else s.Text(spelt(label))

    for index, place in enumerate(pattern.places):
        if not isinstance(place, Choice):
            pattern = pattern.placed(index, constant(place))
        elif isinstance(place.among, s.Range):
            ends = s.Range(constant(place.among.low), constant(place.among.high))
            pattern = pattern.placed(index, replace(place, among=ends))
    return pattern


def compared(voice: Voice, case: Case, comparison: s.Compare, *, holds: bool) -> list[str]:
    """The figures on each side of a comparison, and the limit that they miss."""
    figures = [count_of(voice, case, operand) for operand in comparison.operands]
    if holds or not (found := bounded(comparison)):
        return list(filter(None, figures))
    quantity, limits = found
    missed = [(o, limit) for o, limit in limits if case.value(s.Compare((quantity, limit), (o,))) == 0]
    if not missed or not (figure := count_of(voice, case, quantity)):
        return list(filter(None, figures))
    return [figure + shortfall(voice, case, missed[0])]


def shortfall(voice: Voice, case: Case, missed: Limit) -> str:
    """`, not 3`, `; the limit is 3`, `; max_hours is 168`."""
    operator, limit = missed
    value = case.value(limit)
    if value is None:
        return ""
    match limit:
        case s.Attribute(s.Name(), name):
            return f"; {term(voice, limit)} {'are' if is_plural(name) else 'is'} {spelt(value)}"
        case s.Attribute(s.Call(relation), name) if relation not in ("first", "last"):
            return f"; {spaced(name)} in {relation} is {spelt(value)}"
    if voice.depends_on_decisions(limit):
        return f" and {count_of(voice, case, limit)}"
    return {
        "=": ", not {}",
        "!=": "",
        "<=": "; the limit is {}",
        ">=": "; the minimum is {}",
        "<": "; it must be below {}",
        ">": "; it must be above {}",
    }[operator].format(spelt(value))


def count_of(voice: Voice, case: Case, quantity: s.Expression) -> str | None:
    """A clause that gives the quantity's value. A constant needs none."""
    if isinstance(quantity, s.Number | s.Text | s.Truth) or (value := case.value(quantity)) is None:
        return None
    if voice.referent(quantity):
        return None
    if isinstance(value, int | float) and (counted := _counted(voice, case, quantity, value)):
        return counted
    if hours := _measured(voice, quantity, value):
        return hours
    if total := summed(voice, quantity):
        return f"{total} {spelt(value)}"
    parts = dict.fromkeys(
        p for p in descendants(quantity) if isinstance(p, s.Name) and p.name in voice.decisions
    )
    inputs = [f"{p.name} is {spelt(v)}" for p in parts if p != quantity and (v := case.value(p)) is not None]
    detail = f"({listing(abridged(inputs))})" if inputs else _values(voice, case, quantity)
    return joined(being(voice, quantity, PLAIN), spelt(value), detail)


def _counted(voice: Voice, case: Case, quantity: s.Expression, count: float) -> str | None:
    """`day 12 has 1 nurse on shift E (nurse04)`."""
    amount = Amount(spelt(count), single=count == 1)
    if not (pattern := voice.counted(quantity)):
        text = counting(voice, quantity, amount)
        return text and joined(text, _values(voice, case, quantity))
    text = tally(voice, _resolved(case, pattern), amount)
    if pattern.either and count:
        ways = (replace(way, either=False) for way in (pattern, pattern.exchanged))
        seen = [part.text for way in ways for part in found_in(voice, case, way, holds=True)]
        return f"{text} ({'; '.join(abridged(seen))})"
    bindings = case.bindings(pattern.scope) if count else []
    return joined(text, _which(pattern, bindings, has_noun=amount.times not in text))


def _values(voice: Voice, case: Case, count: s.Expression) -> str:
    """The different objects or values that were counted, in brackets."""
    match count:
        case s.Aggregate(s.Fold.DISTINCT, key, over) if key:
            found = [inner.value(key) for inner in case.within(over)]
        case s.Aggregate(_, None, s.Scope((s.Each(variable, s.Name() | s.Attribute()),)) as over):
            found = [where[variable] for where in case.bindings(over)]
        case _:
            return ""
    labels = [spelt(value) for value in dict.fromkeys(found) if value is not None]
    return f"({listing(abridged(labels))})" * bool(labels)


def _which(pattern: Pattern, bindings: list[Where], *, has_noun: bool) -> str:
    """The objects that were counted, in brackets. `has_noun` says that the clause has named their kind."""
    frame, choices = frame_of(pattern.decision), pattern.choices
    if not bindings or not choices or (len(choices) > 1 and len(bindings) > _DETAILED):
        return ""
    first, *others = (index for index in frame.order if index in choices)
    if not others:
        labels = [binding[choices[first].variable] for binding in bindings]
        bare = listing(abridged([spelt(label) for label in labels]))
        return f"({bare if has_noun else _naming(frame, first, labels).text})"
    places = ({i: _naming(frame, i, [b[choice.variable]]) for i, choice in choices.items()} for b in bindings)
    return f"({listing(joined(place[first].text, frame.adjuncts(place, first)) for place in places)})"


def _measured(voice: Voice, total: s.Expression, value: Value) -> str | None:
    """`nurse03 has 176 hours`, where the attribute that is summed reads as a unit."""
    match total:
        case s.Aggregate(s.Fold.SUM, s.Attribute(s.Name(variable), unit), scope) if is_plural(unit):
            pattern = voice.matching(scope)
        case _:
            return None
    if not pattern or (frame := frame_of(pattern.decision)).object is None or frame.link:
        return None
    filled, is_own = fillers(voice, pattern), pattern.places[frame.object] == Choice(variable)
    if not is_own or frame.subject in pattern.choices or not is_plain(filled[frame.object]):
        return None
    return frame.clause({**filled, frame.object: Phrase(f"{spelt(value)} {spaced(unit)}")})
