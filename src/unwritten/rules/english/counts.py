"""The forms of count that one clause can give."""

from dataclasses import dataclass, replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english import groups, places
from unwritten.rules.english.amounts import (
    Amount,
)
from unwritten.rules.english.clauses import PLAIN, Kind, Phrase, Tone, frame_of
from unwritten.rules.english.patterns import (
    Pattern,
    placed,
    uses,
)
from unwritten.rules.english.tallies import tally
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import (
    is_time,
    joined,
    listing,
    preposition,
)


def counting(voice: Voice, quantity: s.Expression, how_many: Amount, tone: Tone = PLAIN) -> str | None:
    """A clause that gives a count of decisions, or of the objects that have any."""
    if either := in_any_role(voice, quantity):
        return _counting_roles(voice, either, how_many, tone)
    if not (isinstance(quantity, s.Aggregate) and quantity.fold is s.Fold.COUNT):
        return None
    if meeting := Meeting.of(voice, quantity):
        return meeting.clause(voice, how_many, tone)
    if pattern := voice.matching(quantity.scope):
        frame = frame_of(pattern.decision)
        return tally(frame, places.fillers(voice, pattern), how_many, tone, holder(voice, pattern))
    found = distinct(voice, quantity)
    return found.clause(voice, how_many, tone) if found else None


def holder(voice: Voice, pattern: Pattern) -> int | None:
    """What has the subjects that are counted: a particular day, or each shift, but not shift E."""
    frame = frame_of(pattern.decision)
    if frame.roles:
        return None
    variables = {i: voice.referent(p) for i, p in enumerate(pattern.places) if isinstance(p, s.Name)}
    particular = [i for i, referent in variables.items() if referent and referent.label is not None]
    if particular:
        return min(particular, key=lambda i: not is_time(frame.noun(i)))
    target = frame.object
    return target if target in variables and frame.verb == "have" else None


@dataclass(frozen=True)
class Distinct:
    """A count of the objects, or groups, that have any decision of a pattern.

    `test` picks the members of a group that only arithmetic names.
    """

    variable: str
    members: Kind
    pattern: Pattern
    test: s.Compare | None = None

    def clause(self, voice: Voice, how_many: Amount, tone: Tone = PLAIN) -> str:
        frame, index, members = (
            frame_of(self.pattern.decision),
            placed(self.pattern)[self.variable],
            self.members,
        )
        if (self.test or index == frame.object) and not how_many.single:
            members = replace(members, before=joined("different", members.before))
        counted = members.counted(how_many)
        if self.test:
            voice = voice.saying(self.test, f"{preposition(members.noun)} {counted.text}")
        inner = replace(voice.binding(self.variable), said={**voice.said, s.Name(self.variable): counted})
        filled = dict(places.fillers(inner, self.pattern))
        if index == frame.leader(filled) and isinstance(subjects := filled[index], Kind):
            filled[index] = Phrase(subjects.many, many=True)
        return frame.clause(filled, tone) + how_many.tail


def distinct(voice: Voice, count: s.Aggregate) -> Distinct | None:
    """`count(s in shift if assigned(n, _, s))`."""
    match count.scope.binders, conjuncts(count.scope.condition):
        case (s.Each(variable, collection),), (*filters, test):
            pattern = voice.binding(variable).asked(test)
        case _:
            return None
    if not pattern or uses(variable, test) != 1 or variable not in placed(pattern):
        return None
    if isinstance(collection, s.Name | s.Attribute):
        members = places.kind(voice, variable, tuple(filters), places.members_of(voice, collection))
        return Distinct(variable, members, pattern)
    sets = {name: member for member, name in pattern.sets.items()}
    keyed = groups.ranged({variable: collection}, sets, conjuncts(pattern.scope.condition))
    if filters or not keyed:
        return None
    members = groups.grouping(voice, nouns_of(pattern), keyed[variable].operands[:1])
    return Distinct(variable, members, pattern, keyed[variable])


def nouns_of(pattern: Pattern) -> dict[str, str]:
    """The noun of each choice, by its variable."""
    return {choice.variable: frame_of(pattern.decision).noun(i) for i, choice in pattern.choices.items()}


@dataclass(frozen=True)
class Meeting:
    """A count of the decisions that two objects of one dimension have in common."""

    pattern: Pattern  # the first one's decisions
    index: int
    players: tuple[s.Name, s.Name]

    @classmethod
    def of(cls, voice: Voice, quantity: s.Expression) -> "Meeting | None":
        match quantity:
            case s.Aggregate(
                s.Fold.COUNT, _, s.Scope((s.Call(name, ours) as own,), s.Call(same, theirs))
            ) if name == same and len(ours) == len(theirs) > 1:
                pattern = voice.matching(s.Scope((own,)))
            case _:
                return None
        match [(i, a, b) for i, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]:
            case [(index, s.Name() as one, s.Name() as other)] if pattern and index not in pattern.choices:
                shared = [s.Name(choice.variable) for choice in pattern.choices.values()]
                if shared == [a for a in ours if a != one] and voice.referent(other):
                    return None if frame_of(pattern.decision).roles else cls(pattern, index, (one, other))
        return None

    def clause(self, voice: Voice, how_many: Amount, tone: Tone = PLAIN) -> str:
        frame = frame_of(self.pattern.decision)
        players = (places.place(voice, frame, self.index, player) for player in self.players)
        who = listing(player.text for player in players if isinstance(player, Phrase) and player.text)
        shared = {i: frame.noun(i) for i in self.pattern.choices}
        if len(shared) > 1 and self.index == frame.subject:
            filled = {i: Phrase(f"the same {noun}") for i, noun in shared.items()}
            text = frame.clause({**filled, self.index: Phrase(who, many=True)}, tone)
            return f"{text} {how_many.times}{how_many.tail}"
        first, *others = shared.values()
        what = Kind("combination", after=f"of {listing(shared.values())}") if others else Kind(first)
        return f"{who} {tone.verb('have', many=True)} {what.counted(how_many).text} in common{how_many.tail}"


def in_any_role(voice: Voice, quantity: s.Expression) -> tuple[Pattern, Pattern] | None:
    """Two counts that differ only in that two roles are exchanged."""
    match quantity:
        case s.Arithmetic("+", s.Aggregate(s.Fold.COUNT, _, left), s.Aggregate(s.Fold.COUNT, _, right)):
            one, other = voice.matching(left), voice.matching(right)
            if one and other and left.condition is right.condition is None:
                [first], [second] = left.binders[-1:], right.binders[-1:]
                assert isinstance(first, s.Call)
                definite = any(role not in one.choices for role in frame_of(one.decision).roles)
                narrowed = any(c.among for i, c in one.choices.items() if i in frame_of(one.decision).roles)
                if definite and not narrowed and first != second == _exchanged(first, one.decision):
                    return one, other
    return None


def _exchanged(call: s.Call, decision: s.Decision) -> s.Call | None:
    roles, arguments = frame_of(decision).roles, list(call.arguments)
    if len(roles) != 2:
        return None
    arguments[roles[0]], arguments[roles[1]] = arguments[roles[1]], arguments[roles[0]]
    return s.Call(call.name, tuple(arguments))


def _counting_roles(voice: Voice, patterns: tuple[Pattern, Pattern], how_many: Amount, tone: Tone) -> str:
    frame, filled = frame_of(patterns[0].decision), places.fillers(voice, patterns[0])
    players = [filler.text for role in frame.roles if isinstance(filler := filled[role], Phrase)]
    when, titles = frame.adjuncts(filled, *frame.roles), [frame.title(role) for role in frame.roles]
    if len(players) == 1:
        return joined(*players, tone.verb("be"), listing(titles, "or"), how_many.times, when) + how_many.tail
    text = joined(listing(filter(None, players)), tone.verb("be", many=True), "paired", how_many.times, when)
    return f"{text}{how_many.tail}, whichever is {titles[0]}"
