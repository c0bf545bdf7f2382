"""The forms of count that one clause can give."""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english import places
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
)


def counting(voice: Voice, quantity: s.Expression, how_many: Amount, tone: Tone = PLAIN) -> str | None:
    """A clause that gives a count of decisions, or of the objects that have any."""
    if either := in_any_role(voice, quantity):
        return _counting_roles(voice, either, how_many, tone)
    if not (isinstance(quantity, s.Aggregate) and quantity.fold is s.Fold.COUNT):
        return None
    if pattern := voice.matching(quantity.scope):
        frame = frame_of(pattern.decision)
        return tally(frame, places.fillers(voice, pattern), how_many, tone, holder(voice, pattern))
    if not (found := distinct(voice, quantity)):
        return None
    variable, members, pattern = found
    frame = frame_of(pattern.decision)
    if frame.object is not None and pattern.places[frame.object] == s.Name(variable) and not how_many.single:
        members = replace(members, before=joined("different", members.before))
    inner = replace(voice.binding(variable), said={**voice.said, s.Name(variable): members.counted(how_many)})
    return frame.clause(places.fillers(inner, pattern), tone) + how_many.tail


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


def distinct(voice: Voice, count: s.Aggregate) -> tuple[str, Kind, Pattern] | None:
    """`count(s in shift if assigned(n, _, s))` as its variable, what that ranges over, and the pattern."""
    match count.scope.binders, conjuncts(count.scope.condition):
        case (s.Each(variable, s.Name() | s.Attribute() as collection),), (*filters, test):
            pattern = voice.binding(variable).asked(test)
            if pattern and uses(variable, test) == 1 and variable in placed(pattern):
                return (
                    variable,
                    places.kind(voice, variable, tuple(filters), places.members_of(voice, collection)),
                    pattern,
                )
    return None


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
                if definite and not narrowed and first != second == exchanged(first, one.decision):
                    return one, other
    return None


def exchanged(call: s.Call, decision: s.Decision) -> s.Call | None:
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
