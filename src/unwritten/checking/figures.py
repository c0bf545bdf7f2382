"""What an example has where a rule looks: its decisions, counts, totals and repeats."""

from collections.abc import Sequence
from dataclasses import replace

from unwritten.checking.evidence import Case, Where
from unwritten.data.instance import Value
from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import Amount, Limit, bounded
from unwritten.rules.english.clauses import Frame, Kind, Parts, Phrase, Tone, frame_of
from unwritten.rules.english.conditions import summed
from unwritten.rules.english.counts import Meeting, counting, distinct, holder, in_any_role, nouns_of
from unwritten.rules.english.groups import located
from unwritten.rules.english.patterns import Choice, Pattern
from unwritten.rules.english.places import fillers
from unwritten.rules.english.series import members, slanted, value_noun, whereabouts
from unwritten.rules.english.tallies import tally
from unwritten.rules.english.terms import term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import abridged, is_coordinate, is_plural, joined, listing, named, spelt
from unwritten.rules.expand import expanded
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
            return f"; {name} is {spelt(value)}"
        case s.Attribute(s.Call(relation), name) if relation not in ("first", "last"):
            return f"; {name} in {relation} is {spelt(value)}"
    if any(isinstance(p, s.Name | s.Call) and p.name in voice.decisions for p in descendants(limit)):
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
    return joined(term(voice, quantity), "is", spelt(value), f"({listing(abridged(inputs))})" * bool(inputs))


def _counted(voice: Voice, case: Case, quantity: s.Expression, count: float) -> str | None:
    """`day 12 has 1 nurse on shift E (nurse04)`."""
    amount = Amount(spelt(count), single=count == 1)
    if either := in_any_role(voice, quantity):
        seen = [part.text for p in either if count for part in found_in(voice, case, p, holds=True)]
        return joined(counting(voice, quantity, amount) or "", f"({'; '.join(abridged(seen))})" * bool(seen))
    if not (isinstance(quantity, s.Aggregate) and quantity.fold is s.Fold.COUNT):
        return None
    if meeting := Meeting.of(voice, quantity):
        bindings = case.bindings(quantity.scope) if count else []
        which = _which(frame_of(meeting.pattern.decision), meeting.pattern, bindings, has_noun=True)
        return joined(meeting.clause(voice, amount), which)
    if pattern := voice.matching(quantity.scope):
        frame, bindings = frame_of(pattern.decision), case.bindings(pattern.scope) if count else []
        filled = fillers(voice, _resolved(case, pattern))
        text = tally(frame, filled, amount, holder=holder(voice, pattern))
        return joined(text, _which(frame, pattern, bindings, has_noun=amount.times not in text))
    if not (found := distinct(voice, quantity)):
        return None
    wheres = case.bindings(quantity.scope)
    if found.test:  # the groups have no labels of their own
        places = (located(voice.at(where), nouns_of(found.pattern), [found.test]) for where in wheres)
        labels = [place.removeprefix("in ") for place in places if place]
        found = replace(found, members=replace(found.members, after=""))
    else:
        labels = [spelt(where[found.variable]) for where in wheres]
    return joined(found.clause(voice, amount), f"({listing(abridged(labels))})" * bool(labels))


def _which(frame: Frame, pattern: Pattern, bindings: list[Where], *, has_noun: bool) -> str:
    """The objects that were counted, in brackets. `has_noun` says that the clause has named their kind."""
    labels = {i: [binding[choice.variable] for binding in bindings] for i, choice in pattern.choices.items()}
    if not bindings or not labels or (len(labels) > 1 and len(bindings) > _DETAILED):
        return ""
    first, *others = sorted(labels, key=lambda index: (index != frame.subject, index != frame.object))
    if not others:
        bare = listing(abridged([spelt(label) for label in labels[first]]))
        return f"({bare if has_noun else _naming(frame, first, labels[first]).text})"
    if all(is_coordinate(frame.noun(i)) for i in labels):
        cells = (
            ", ".join(_naming(frame, i, [labels[i][k]]).text for i in labels) for k in range(len(bindings))
        )
        return f"({'; '.join(cells)})"
    items = (
        joined(
            _naming(frame, first, [labels[first][k]]).text,
            frame.adjuncts({i: _naming(frame, i, [labels[i][k]]) for i in others}),
        )
        for k in range(len(bindings))
    )
    return f"({listing(items)})"


def _measured(voice: Voice, total: s.Expression, value: Value) -> str | None:
    """`nurse03 has 176 hours`, where the attribute that is summed reads as a unit."""
    match total:
        case s.Aggregate(s.Fold.SUM, s.Attribute(s.Name(variable), unit), scope) if is_plural(unit):
            pattern = voice.matching(scope)
        case _:
            return None
    if (
        pattern is None
        or (frame := frame_of(pattern.decision)).object is None
        or frame.subject in pattern.choices
    ):
        return None
    filled, choice = fillers(voice, pattern), pattern.choices.get(frame.object)
    if (
        choice is None
        or choice.variable != variable
        or filled[frame.object] != Kind(frame.noun(frame.object))
    ):
        return None
    return frame.clause({**filled, frame.object: Phrase(f"{spelt(value)} {unit}")})


def repeated(voice: Voice, case: Case, aggregate: s.Aggregate) -> list[str]:
    """The terms of an `alldifferent` that are equal."""
    strict = expanded(s.Rule(s.Scope(), aggregate), case.evidence.example.instance.decisions).body
    assert isinstance(strict, s.Aggregate) and strict.term and aggregate.term  # noqa: PT018
    equal: dict[Value | None, list[Case]] = {}
    for inner in case.within(strict.scope):
        equal.setdefault(inner.value(strict.term), []).append(inner)
    clashes = []
    for value, cases in equal.items():
        if value is not None and len(cases) > 1:
            clashes.append(_clash(voice, aggregate, value, [inner.where for inner in cases]))
    return ["; ".join(abridged(clashes))] if clashes else []


def _clash(voice: Voice, aggregate: s.Aggregate, value: Value, wheres: list[Where]) -> str:
    """`value 4 occurs twice in row 3 (cells 10 and 12)`."""
    assert aggregate.term
    nouns = {variable: voice.noun_of(s.Name(name)) for variable, name in members(aggregate).items()}
    if len(nouns) == 1:
        [(variable, noun)] = nouns.items()
        which = named(noun, [where[variable] for where in wheres], briefly=True)
    else:
        which = "; ".join(abridged([", ".join(named(n, [w[v]]) for v, n in nouns.items()) for w in wheres]))
    place = whereabouts(voice, aggregate.term, aggregate)
    if place is not None and isinstance(aggregate.term, s.Call):
        times = Amount(str(len(wheres))).times
        return joined(named(value_noun(voice, aggregate.term), [value]), "occurs", times, place, f"({which})")
    if slant := slanted(voice, aggregate):
        return f"{' '.join(slant)} is {spelt(value)} for {which}"
    terms = abridged([term(voice.at(where), aggregate.term) for where in wheres])
    return f"{listing(terms)} are {'both' if len(wheres) == 2 else 'all'} {spelt(value)}"
