"""Rules that tie one decision to another."""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english.clauses import Kind, Phrase, frame_of
from unwritten.rules.english.conditions import condition, nested
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import Pattern, shift, uses
from unwritten.rules.english.places import fillers
from unwritten.rules.english.terms import term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import in_words, is_time, joined, listing, plural
from unwritten.rules.walk import descendants, names, substitute


def _two(
    opening: Opening, left: s.Expression, right: s.Expression
) -> tuple[Pattern, Pattern, list[int]] | None:
    """Two patterns of one decision, and the dimensions in which they differ."""
    one, other = opening.inside.asked(left), opening.inside.asked(right)
    if (
        not (one and other and isinstance(left, s.Call) and isinstance(right, s.Call))
        or left.name != right.name
    ):
        return None
    return (
        one,
        other,
        [i for i, (a, b) in enumerate(zip(left.arguments, right.arguments, strict=True)) if a != b],
    )


def _shared(
    opening: Opening, pattern: Pattern, body: s.Expression, *differing: int
) -> dict[int, tuple[str, Kind]]:
    """The variables that fill the same place in both of the body's patterns, and do nothing else."""
    return {
        index: (place.name, members)
        for index, place in enumerate(pattern.places)
        if index not in differing and isinstance(place, s.Name) and uses(place.name, body) == 2
        if (members := opening.alone(place.name)) and not members.labels
    }


def repeat(opening: Opening, body: s.Expression) -> str | None:
    """No nurse has the same shift on two days running. No two consecutive cells are both chosen."""
    match body:
        case s.Implies(left, s.Not(right)) if (two := _two(opening, left, right)) and len(two[2]) == 1:
            first, second, [index] = two
        case _:
            return None
    frame, start = frame_of(first.decision), first.places[index]
    if (
        not isinstance(start, s.Name)
        or shift(second.places[index]) != (start, 1)
        or uses(start.name, body) != 2
    ):
        return None
    if not (days := opening.alone(start.name)) or not days.plain or index in frame.roles:
        return None
    filled, shared = dict(fillers(opening.inside, first)), _shared(opening, first, body, index)
    leader = frame.leader(filled)
    if leader != index and leader not in shared:
        return None
    for place, (variable, members) in shared.items():
        opening = opening.without(variable)
        filled[place] = Phrase(f"{'no' if place == leader else 'the same'} {members.one}")
    if index == leader:
        filled[index] = Phrase(f"no two consecutive {days.many}", many=True)
    else:
        filled[index] = Phrase(
            f"two {days.many} running" if is_time(days.noun) else f"two consecutive {days.many}"
        )
    opening = opening.without(start.name)
    return None if opening.variables or opening.tests else frame.clause(filled)


def triple(opening: Opening, body: s.Expression) -> str | None:
    """No three evenly spaced numbers have the same colour."""
    match body, opening.tests:
        case s.Not(s.And((s.Call(name, (one, value)) as first, second, s.Call(_, (third, _)) as last))), (
            s.Compare((s.Name(a) as low, s.Name(b) as high), ("<" | "<=" as sign,)),
        ) if low == one != high and (second, last) == (
            s.Call(name, (high, value)),
            s.Call(name, (third, value)),
        ):
            pattern = opening.inside.asked(first)
        case _:
            return None
    if not pattern or (frame := frame_of(pattern.decision)).object != 1 or not isinstance(value, s.Name):
        return None
    whole, values = (s.Name(dimension.set) for dimension in frame.decision.dimensions)
    if opening.variables != {a: whole, b: whole, value.name: values}:
        return None
    many = plural(frame.noun(0))
    if sign == "<" and third == s.Arithmetic("-", s.Arithmetic("*", s.Number(2), high), low):
        subject, aside = f"no three evenly spaced {many}", ""
    elif third == s.Arithmetic("+", low, high):
        subject = f"no {many} x, y and x + y all"
        aside = ", where x and y differ" if sign == "<" else ", even where x and y are equal"
    else:
        return None
    return frame.clause({0: Phrase(subject, many=True), 1: Phrase(f"the same {frame.noun(1)}")}) + aside


def succession(opening: Opening, body: s.Expression) -> str | None:
    """No nurse has shift E or L the day after shift N."""
    match body:
        case s.Implies(left, s.Not(right)) | s.Not(s.And((left, right))) if two := _two(opening, left, right):
            first, second, differing = two
        case _:
            return None
    frame = frame_of(first.decision)
    moved = [i for i in differing if i != frame.object]
    shared = _shared(opening, first, body, *differing)
    if len(moved) != 1 or frame.object is None or frame.subject not in shared or moved == [frame.subject]:
        return None
    [index], start, target = moved, first.places[moved[0]], frame.object
    step = shift(second.places[index])
    if not (isinstance(start, s.Name) and step and step[0] == start and uses(start.name, body) == 2):
        return None
    if not (days := opening.alone(start.name)) or days.labels:
        return None
    assert isinstance(left, s.Call)
    if any(a != s.Wildcard() for i, a in enumerate(left.arguments) if i not in (*shared, index, target)):
        return None
    for place, (variable, members) in shared.items():
        article = "no" if place == frame.subject else "the same"
        opening = opening.placing(variable, f"{article} {members.one}") if place != target else opening
    gap = f"the {days.noun}" if abs(step[1]) == 1 else f"{in_words(abs(step[1]))} {plural(days.noun)}"

    def say(inner: Voice) -> str:
        earlier = fillers(inner, first)[target]
        cause = earlier.text if isinstance(earlier, Phrase) else earlier.some()
        when = joined(gap, "after" if step[1] > 0 else "before", cause, frame.adjunct(index, days))
        return frame.clause({**fillers(inner, second), index: Phrase(when, bare=True)})

    return opening.placing(start.name, "").before(say)


def whenever(opening: Opening, body: s.Expression) -> str | None:
    """Whenever a nurse has shift R, that nurse has shift N on the previous day."""
    if not isinstance(body, s.Implies):
        return None
    premises = conjuncts(body.premise)
    if not (pattern := opening.inside.asked(premises[0])):
        return None
    said = opening
    subject = pattern.places[frame_of(pattern.decision).leader(fillers(opening.inside, pattern))]
    for place in pattern.places:
        if isinstance(place, s.Name) and uses(place.name, premises[0]) == 1:
            members = opening.alone(place.name)
            if members and not members.labels:
                is_implied = (
                    members.plain
                    and is_time(members.noun)
                    and _steps(place.name, body) + 1 == uses(place.name, body)
                )
                said = said.placing(place.name, "" if is_implied and place != subject else members.some())
    if said is opening:
        return None

    def say(inner: Voice) -> str:
        after = replace(inner, said={})
        tests = [condition(inner, premises[0]), *(nested(after, test) for test in premises[1:])]
        return f"whenever {listing(tests)}, {condition(after, body.conclusion)}"

    return said.before(say)


def _steps(variable: str, body: s.Expression) -> int:
    return sum(step[0] == s.Name(variable) for part in descendants(body) if (step := shift(part)))


def pairing(opening: Opening, body: s.Expression) -> str | None:
    """No two nodes paired in edge have the same colour. Ann and Bo have the same shifts on each day."""
    match body:
        case s.Implies(left, s.Not(right)) | s.Not(s.And((left, right))) | s.Iff(left, right):
            two = _two(opening, left, right)
        case _:
            return None
    if not two or (frame := frame_of(two[0].decision)).roles or two[2] != [frame.subject]:
        return None
    players = [pattern.places[frame.subject] for pattern in two[:2]]
    alike, filled = isinstance(body, s.Iff), dict(fillers(opening.inside, two[0]))
    if pair := opening.pair(*players):
        variables = [player.name for player in players if isinstance(player, s.Name)]
        if any(uses(variable, body) > 1 for variable in variables):
            return None
        opening, subject = opening.without(*variables), f"{'any' if alike else 'no'} two {pair.many}"
    elif all(isinstance(player, s.Text) for player in players):
        subject = listing(term(opening.voice, player) for player in players if isinstance(player, s.Text))
        subject += "" if alike else " never"
    else:
        return None
    shared = _shared(opening, two[0], body, frame.subject)
    for index, (variable, members) in shared.items():
        opening = opening.without(variable)
        is_last = index == (frame.object if frame.object in shared else max(shared))
        sameness = f"the same {members.many}" if is_last else f"each {members.one}"
        filled[index] = Phrase(sameness if alike else f"the same {members.one}")
    if opening.variables or opening.tests or frame.object is None:
        return None
    if alike and not shared:
        return None
    if not alike and frame.object not in shared:
        subject += " both"
    return frame.clause({**filled, frame.subject: Phrase(subject, many=True)})


def both_or_neither(opening: Opening, body: s.Expression) -> str | None:
    """Each nurse has a shift on both or neither of any two consecutive weekend days."""
    if not isinstance(body, s.Iff) or not (two := _two(opening, body.left, body.right)) or len(two[2]) != 1:
        return None
    first, second, [index] = two
    frame, start = frame_of(first.decision), first.places[index]
    if (
        not isinstance(start, s.Name)
        or shift(second.places[index]) != (start, 1)
        or uses(start.name, body) != 2
    ):
        return None
    own = [test for test in opening.tests if start.name in names(test)]
    following = {substitute(test, {start.name: s.Arithmetic("+", start, s.Number(1))}): test for test in own}
    today = [test for moved, test in following.items() if moved in own]
    if len(own) != 2 * len(today) or index in (frame.subject, frame.object, *frame.roles):
        return None
    opening = replace(opening, tests=tuple(test for test in opening.tests if test not in following))
    if not (days := opening.alone(start.name)) or days.labels:
        return None
    shared = _shared(opening, first, body, index)
    for place, (variable, members) in shared.items():
        words = f"the same {members.many}" if place == frame.object else f"each {members.one}"
        opening = opening.placing(variable, words)
    which = "any two" if frame.object in shared else "both or neither of any two"
    opening = opening.placing(start.name, f"{which} consecutive {days.many}")
    return opening.before(lambda inner: frame.clause(fillers(inner, first)))
