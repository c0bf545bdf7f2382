"""The terms of an aggregate as columns of a table: the `hours` of `that nurse's shifts`."""

from dataclasses import dataclass, field
from typing import Any

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.patterns import shift
from unwritten.rules.english.places import fillers, kind, region
from unwritten.rules.english.scopes import Variables, members, opened
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import is_time, joined, listing, plural, preposition, spaced
from unwritten.rules.walk import descendants, map_children, names


@dataclass(frozen=True)
class Series:
    """`what` is the aggregate's term, with a column's name in the place of each attribute and value."""

    what: s.Expression
    whose: str  # `that nurse's shifts`; empty for numbers that are simply chosen, as in a puzzle
    where: str  # the term's other arguments: `in that week`
    link: str = "of"

    @property
    def name(self) -> str | None:
        """The column, if the term is no more than that."""
        return self.what.value if isinstance(self.what, s.Text) else None

    def phrase(self, words: str) -> str:
        """`the hours of that nurse's shifts`."""
        if self.whose and (self.link == "over" or isinstance(self.what, s.Arithmetic)):
            return joined("the", words, self.where, "over", self.whose)
        return joined("the", words, self.whose and f"of {self.whose}", self.where)

    def values(self) -> str | None:
        return self.name and self.phrase(plural(self.name))

    def timing(self) -> str:
        """`going by start and minutes`, for the term `interval(start, length)`."""
        assert isinstance(self.what, s.Call)
        start, length = self.what.arguments[:2]
        columns = (
            part.value for part in (*descendants(start), *descendants(length)) if isinstance(part, s.Text)
        )
        fixed = [f"a length of {length.value}"] if isinstance(length, s.Number) else []
        return f"going by {listing([*dict.fromkeys(columns), *fixed])}"


@dataclass
class _Columns:
    """Takes the members out of a term, and notes the arguments that go with them."""

    voice: Speaker
    variables: Variables
    found: dict[s.Node, str] = field(default_factory=dict)
    others: list[s.Expression] = field(default_factory=list)

    def bare(self, part: Any) -> Any:
        call = part.subject if isinstance(part, s.Attribute) else part
        if isinstance(call, s.Name) and call.name in self.variables:
            name = self.voice.nouns.get(call.name) if call is part else spaced(part.name)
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
    columns = _Columns(voice, variables)
    what, used = columns.bare(aggregate.term), names(aggregate.term) & variables.keys()
    if not used or names(what) & used or len(set(columns.found.values())) < len(columns.found):
        return None
    pattern = voice.matching(aggregate.scope)
    others = (a for a in dict.fromkeys(columns.others) if not (pattern and a in pattern.places))
    where = joined(
        *(f"{preposition(getattr(voice.referent(a), 'noun', ''))} {voice.term(a)}" for a in others)
    )
    if pattern:
        # One object in several decisions counts several times. Only `a nurse's shifts` says so.
        frame = frame_of(pattern.decision)
        head = next(iter(pattern.choices), None) if len(pattern.choices) < 2 else frame.object
        if frame.roles or head not in pattern.choices or pattern.choices[head].variable not in used:
            return None
        return Series(what, frame.gathered(fillers(voice, pattern), head), where)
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
    whose = listing(kind(voice, variable, tests, own).together().text for variable, own in kinds.items())
    return Series(what, whose, where, "over" if all(map(is_time, nouns.values())) else "of")
