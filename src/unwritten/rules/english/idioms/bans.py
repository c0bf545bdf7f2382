"""Decisions that must not be taken."""

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import PLAIN, Kind, Phrase, frame_of
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import uses
from unwritten.rules.english.places import fillers, kind
from unwritten.rules.english.words import is_time, joined
from unwritten.rules.walk import names


def ban(opening: Opening, body: s.Expression) -> str | None:
    """No trainee nurse has shift N."""
    match body:
        case s.Not(s.Aggregate(s.Fold.ANY, _, over)):
            pass
        case s.Compare((s.Aggregate(s.Fold.COUNT, _, over), s.Number(0)), ("=" | "<=",)):
            pass
        case s.Not(s.Call() as call):
            over = s.Scope((call,))
        case _:
            return None
    if not (pattern := opening.inside.matching(over)):
        return None
    frame, voice = frame_of(pattern.decision), opening.voice
    leader = frame.leader(fillers(opening.inside, pattern))
    order = sorted(
        range(len(pattern.places)), key=lambda i: (i != leader, i != frame.object, is_time(frame.noun(i)))
    )
    places = {
        p.name: i for i in order if isinstance(p := pattern.places[i], s.Name) and p.name in opening.variables
    }
    if len(frame.roles) == 2 and len(opening.variables) == 1 and not pattern.ties:
        [variable] = opening.variables
        is_both = all(pattern.places[role] == s.Name(variable) for role in frame.roles)
        if is_both and uses(variable, over) == 2 and (members := opening.alone(variable)):
            when = frame.adjuncts(fillers(opening.inside, pattern), *frame.roles)
            return joined(f"no {members.one} is paired with itself", when)
    if places.keys() != opening.variables.keys() or any(uses(v, over) != 1 for v in places):
        return None
    filled, tests = dict(fillers(opening.inside, pattern)), opening.tests
    for variable, index in places.items():
        later = list(places)[list(places).index(variable) + 1 :]
        own = tuple(test for test in tests if variable in names(test) and not names(test) & set(later))
        tests = tuple(test for test in tests if test not in own)
        members = opening.members(variable)
        if members is None or (own and any(r.noun == members.noun for r in voice.referents.values())):
            return None
        filled[index] = members = kind(voice, variable, own, members)
        if members.plain and index not in (leader, frame.object) and any(variable in names(t) for t in tests):
            filled[index] = Phrase(members.some())  # a later phrase refers to it
        voice = voice.binding(variable, members.noun)
    if tests:
        return None
    if leader in frame.roles and isinstance(subject := filled[leader], Kind):
        return frame.clause({**filled, leader: Phrase(f"no {subject.one}")})
    return frame.clause(filled, ~PLAIN)
