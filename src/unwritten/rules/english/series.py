"""The terms of an aggregate as columns of a table: the `hours` of `that nurse's shifts`."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.patterns import shift
from unwritten.rules.english.places import fillers, kind, region
from unwritten.rules.english.scopes import Variables, members, opened
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import (
    duration,
    is_time,
    joined,
    listing,
    plural,
    preposition,
    spaced,
)
from unwritten.rules.walk import descendants, map_children, names, substitute

_SO_FAR = "so far"
_TIMED = (s.Fold.NO_OVERLAP, s.Fold.PEAK)
_UNITS: dict[object, str] = {s.Sort.TIME: "hour", s.Sort.DATE: "day"}


@dataclass(frozen=True)
class Series:
    """`what` is the aggregate's term, with a column's name in the place of each attribute and value."""

    what: s.Expression
    whose: str  # `that nurse's shifts`; empty for numbers that are simply chosen, as in a puzzle
    where: str  # the term's other arguments: `in that week`
    link: str = "of"
    unit: str = ""  # of an interval's length, where its start is a time of day or a date

    @property
    def name(self) -> str | None:
        """The column, if the term is no more than that."""
        return self.what.value if isinstance(self.what, s.Text) else None

    def phrase(self, words: str) -> str:
        """`the hours of that nurse's shifts`."""
        if self.link == _SO_FAR:
            return joined("the", words, self.where, _SO_FAR)
        if self.whose and (self.link == "over" or isinstance(self.what, s.Arithmetic)):
            return joined("the", words, self.where, "over", self.whose)
        return joined("the", words, self.whose and f"of {self.whose}", self.where)

    def values(self) -> str | None:
        return self.name and self.phrase(plural(self.name))

    def timing(self) -> str:
        """`going by start and minutes`, for the term `interval(start, length)`."""
        match self.what:
            case s.Call(_, (_, s.Number(length), *_)):
                return f"going by {self.columns} and a length of {self.length(length)}"
            case s.Call(_, (_, s.Arithmetic("+", _, s.Number(gap)))):
                return f"going by {self.columns}, with at least {self.length(gap)} between them"
            case s.Call(_, (_, s.Arithmetic("+", _, s.Number(gap)), _)):
                return f"going by {self.columns}, with {self.length(gap)} added to each"
        return f"going by {self.columns}"

    @property
    def columns(self) -> str:
        """Those that place an interval."""
        assert isinstance(self.what, s.Call)
        parts = (part for argument in self.what.arguments[:2] for part in descendants(argument))
        return listing(dict.fromkeys(part.value for part in parts if isinstance(part, s.Text)))

    def length(self, size: float) -> str:
        return duration(size, self.unit)


@dataclass
class _Columns:
    """Takes the members out of a term, and notes the arguments that go with them."""

    voice: Speaker
    variables: Variables
    amounts: Collection[str]  # variables that stand for a relation's numbers
    found: dict[s.Node, str] = field(default_factory=dict)
    others: list[s.Expression] = field(default_factory=list)

    def bare(self, part: Any) -> Any:
        call = part.subject if isinstance(part, s.Attribute) else part
        if isinstance(call, s.Name) and call.name in self.variables:
            name = self.voice.nouns.get(call.name) if call is part else spaced(part.name)
            name = spaced(call.name) if call is part and call.name in self.amounts else name
        elif isinstance(call, s.Call) and (call is not part or self.voice.is_value(call)):
            own = [argument for argument in call.arguments if names(argument) & self.variables.keys()]
            if not own or not all(isinstance(argument, s.Name) for argument in own):
                return part
            self.others += [argument for argument in call.arguments if argument not in own]
            name = self.voice.value_noun(call) if call is part else spaced(part.name)
        else:
            is_whole = isinstance(part, s.Aggregate) or shift(part) or getattr(part, "name", "") == "distance"
            return part if is_whole else map_children(part, self.bare)
        return s.Text(self.found.setdefault(part, name)) if name else part


def series(voice: Speaker, aggregate: s.Aggregate) -> Series | None:
    """None unless each case of the aggregate is one object, or one true decision, with its own columns."""
    assert aggregate.term
    variables, tests = opened(voice, aggregate.scope)
    amounts = [v for v, own in variables.items() if own is None and not voice.nouns.get(v) and len(v) > 2]
    amounts = [v for v in amounts if sum(v in names(test) for test in tests) == 1 < len(variables)]
    columns = _Columns(voice, variables, amounts)
    what, used = columns.bare(aggregate.term), names(aggregate.term) & variables.keys()
    if not used or names(what) & used or len(set(columns.found.values())) < len(columns.found):
        return None
    used, tests = (
        used - {*amounts},
        [substitute(test, dict.fromkeys(amounts, s.Wildcard())) for test in tests],
    )
    variables = {v: own for v, own in variables.items() if v not in amounts}
    pattern = voice.matching(aggregate.scope)
    start = (
        aggregate.term.arguments[0]
        if aggregate.fold in _TIMED and isinstance(aggregate.term, s.Call)
        else None
    )
    unit = _UNITS.get(start and voice.sort_of(start), "")
    beside = (a for a in dict.fromkeys(columns.others) if not (pattern and a in pattern.places))
    where = joined(
        *(f"{preposition(getattr(voice.referent(a), 'noun', ''))} {voice.term(a)}" for a in beside)
    )
    if pattern:
        # One object in several decisions counts several times. Only `a nurse's shifts` says so.
        frame = frame_of(pattern.decision)
        heads = [i for i, choice in pattern.choices.items() if choice.variable in used]
        head = frame.object if frame.object in heads else heads[0] if len(heads) == 1 else None
        if frame.roles or head is None or (len(pattern.choices) > 1 and is_time(frame.noun(head))):
            return None
        if head == frame.value:
            filled = fillers(voice, pattern)
            return Series(what, "", joined(where, frame.adjuncts(filled, head)))
        whose = frame.gathered(fillers(voice, pattern), head)
        is_work = head == frame.object and preposition(frame.noun(head)) == "on"
        others = [frame.noun(i) for i in pattern.choices if i != head]
        if others and not is_work and aggregate.fold in (s.Fold.SUM, s.Fold.MEAN):
            whose += f" (counted once for each {listing(others)})"
        return Series(what, whose, where, unit=unit)
    kinds = {variable: members(voice, variable, collection) for variable, collection in variables.items()}
    nouns = {variable: own.noun for variable, own in kinds.items()}
    match aggregate.term:
        case s.Call(name, places) if name in voice.decisions and voice.decisions[name].sort is s.Sort.BOOLEAN:
            if len(set(places)) == len(places) and (area := region(voice, nouns, tests)) is not None:
                return Series(what, "", joined(where, area))
            if len(set(places)) < len(places):
                return None
    if len(set(nouns.values()) - {""}) < len(nouns) or any(len(nouns) > 1 or used - names(t) for t in tests):
        return None
    match tests:
        case [s.Compare((s.Name(earlier), s.Name() as now), ("<=",))] if is_time(
            noun := nouns.get(earlier, "")
        ):
            if (
                (until := voice.referent(now))
                and until.noun == noun
                and until.label is None
                and until.is_sole
            ):
                return Series(what, f"the {plural(noun)} {_SO_FAR}", where, _SO_FAR)
    whose = listing(kind(voice, variable, tests, own).together().text for variable, own in kinds.items())
    return Series(what, whose, where, "over" if all(map(is_time, nouns.values())) else "of", unit)
