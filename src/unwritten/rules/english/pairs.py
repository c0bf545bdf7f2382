"""Rules about any two objects: how far apart they may be, and where one goes in view of the other."""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, conjuncts, negate
from unwritten.rules.english.amounts import bounded, extent
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.places import own_name, place
from unwritten.rules.english.scopes import opened, pair
from unwritten.rules.english.speaker import Referent, Speaker
from unwritten.rules.english.words import is_time, joined, plural
from unwritten.rules.walk import descendants, names, substitute


def spread(voice: Speaker, rule: s.Rule) -> str | None:
    """Any two boxes in the same container differ in tonnes by at most 3."""
    variables = {v: own for v, own in opened(voice, rule.scope)[0].items() if v in names(rule)}
    tests = [*(b for b in rule.scope.binders if isinstance(b, s.Call)), *conjuncts(rule.scope.condition)]
    match bounded(rule.body):
        case s.Call("abs", (s.Arithmetic("-", left, right),)), limits:
            is_distance = True
        case s.Arithmetic("-", left, right), (("<=" | "<", _),) as limits:
            is_distance = False
        case _:
            return None
    two = pair(replace(voice, lettered=frozenset()), variables, tests)
    if not two or len(two.tests) < len(tests) or variables.keys() != {two.first, two.second, *two.shared}:
        return None
    first, second = s.Name(two.first), s.Name(two.second)
    left, right = (left, right) if two.first in names(left) else (right, left)
    if substitute(s.Not(left), {two.first: second}).operand != right or not (is_distance or two.is_mutual):
        return None
    if any(names(limit) & variables.keys() for _, limit in limits):
        return None
    how_far, noun = extent(limits, voice.term), two.kind.noun
    if left == first:
        unit = noun if how_far.endswith(" 1") else plural(noun)
        return joined("any two", two.kind.many, "are", how_far, unit * is_time(noun), "apart")
    if own := own_name(voice, left, first):
        return f"any two {two.kind.many} differ in {own} by {how_far}"
    if not isinstance(left, s.Aggregate) or names(left) & {*two.shared}:
        return None
    inner = voice.calling(two.first, Referent(noun, replace(two.kind, after="").some()))
    return f"{inner.term(left)} differs by {how_far} between any two {two.kind.many}"


def placed(voice: Speaker, rule: s.Rule) -> str | None:
    """For any two courses paired in needs, the first course's term is before the second course's term."""
    calls = [b for b in rule.scope.binders if isinstance(b, s.Call) and b.name in voice.decisions]
    rest = s.Scope(tuple(b for b in rule.scope.binders if b not in calls), rule.scope.condition)
    if len(calls) != 2 or not all(map(voice.asked, calls)) or calls[0].name != calls[1].name:
        return None
    frame = frame_of(voice.decisions[calls[0].name])
    if any(isinstance(node, s.Call) and node.name == calls[0].name for node in descendants(rule.body)):
        return None
    for subject in dict.fromkeys(call.arguments[frame.subject] for call in calls):
        if isinstance(subject, s.Name) and subject.name not in opened(voice, rest)[0]:
            owners = s.Each(subject.name, s.Name(frame.decision.dimensions[frame.subject].set))
            rest = replace(rest, binders=(*rest.binders, owners))
    known = opened(voice, rest)[0].keys()
    new = [
        (call, i, a.name)
        for call in calls
        for i, a in enumerate(call.arguments)
        if isinstance(a, s.Name) and a.name not in known
    ]
    if frame.roles or [call for call, _, _ in new] != calls or len({name for *_, name in new}) < 2:
        return None
    if any(name in names(rest) or not names(call) & known for call, _, name in new):
        return None
    if len({call.arguments[frame.subject] for call in calls} & {*map(s.Name, known)}) < 2:
        return None
    opening = Opening(voice, rest, s.And((*calls, rule.body)))
    voice = opening.voice
    for call, index, name in new:
        others = {
            i: place(voice, frame, i, a)
            for i, a in enumerate(call.arguments)
            if i != index and a != s.Wildcard()
        }
        owner = frame.subject
        whose = f"{voice.term(call.arguments[owner])}'s {frame.noun(index)}"
        voice = voice.calling(name, Referent(frame.noun(index), joined(whose, frame.adjuncts(others, owner))))
    return opening.closed(voice.condition(rule.body), {})


def supported(voice: Speaker, rule: s.Rule) -> str | None:
    """Whenever a hiker has a tent, at least one hiker listed for that hiker in wishes has that tent."""
    match rule.body:
        case s.Implies(
            premise,
            s.Aggregate(
                s.Fold.ANY, None, s.Scope((s.Call(table, (s.Name() as own, s.Name(other))), *rest), test)
            ),
        ) if table not in voice.decisions and len(said := [*rest, *conjuncts(test)]) == 1:
            (then,) = said
        case _:
            return None
    listed = s.Aggregate(s.Fold.ANY, None, s.Scope((s.Call(table, (own, s.Wildcard())),)))
    tests = conjuncts(rule.scope.condition)
    if isinstance(then, s.Each) or other in opened(voice, rule.scope)[0] or not voice.asked(then):
        return None
    if substitute(s.Not(then), {other: own}).operand not in (premise, negate(premise)):
        return None
    opening = Opening(
        voice, replace(rule.scope, condition=all_of(t for t in tests if t != listed)), rule.body
    )
    voice, noun = opening.voice, opening.voice.nouns[own.name]
    one = Referent(noun, f"at least one {noun} listed for {voice.term(own)} in {table}")
    text = opening.whenever(voice.condition(premise), voice.calling(other, one).condition(then))
    return text + ", if any is listed" * (listed in tests)
