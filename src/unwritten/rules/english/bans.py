"""Rules that forbid decisions: one kind of them, or several together."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts, narrowed, negate
from unwritten.rules.english.clauses import PLAIN, Kind, Phrase, frame_of
from unwritten.rules.english.conditions import sharing
from unwritten.rules.english.counts import parts
from unwritten.rules.english.opening import Opening, mark
from unwritten.rules.english.patterns import Choice, Pattern, offset, shift
from unwritten.rules.english.places import fillers, unnegated
from unwritten.rules.english.scopes import opened
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import in_words, is_time, joined, listing, plural
from unwritten.rules.walk import descendants, names

Literal = tuple[Pattern, bool]


def breach(body: s.Expression) -> list[s.Expression]:
    """The conditions that together break the body."""
    match body:
        case s.Implies(premise, conclusion):
            return [*conjuncts(premise), *breach(conclusion)]
        case s.Or(operands):
            return [part for operand in operands for part in breach(operand)]
        case s.Truth(False):
            return []
    return list(conjuncts(negate(body)))


def ban(voice: Speaker, rule: s.Rule) -> str | None:
    """No trainee nurse has shift N: a rule that one true decision breaks, given the facts."""
    variables, tests = opened(voice, rule.scope)
    broken = [*tests, *breach(rule.body)]
    facts = [unnegated(part) for part in broken if not voice.depends_on_decisions(part)]
    match [voice.among(variables).literal(part) for part in broken if voice.depends_on_decisions(part)]:
        case [(found, True)] if all(s.Name(variable) in found.places for variable in variables):
            frame, over = frame_of(found.decision), found.scope
        case _:
            return None
    facts += [s.Member(s.Name(v), c) for v, c in variables.items() if c and not isinstance(c, s.Name)]
    players = tuple(found.places[i] for i in frame.roles)
    if len(players) == 2 and isinstance(players[0], s.Name) and not over.condition:
        is_equated = facts == [s.Compare(players, ("=",))]  # type: ignore[arg-type]
        if is_equated or (players[0] == players[1] and not facts):
            return f"no {frame.noun(frame.roles[0])} is paired with itself"
    match (
        [fact for fact in facts if names(fact) & names(who)]
        if isinstance(who := found.places[frame.subject], s.Name)
        else []
    ):
        case [s.Not(s.Attribute(owner, _) as flag) as fact] if owner == who and not frame.roles:
            others = [other for other in facts if other != fact]
            if allowed := voice.matching(narrowed(over, flag, *others)):
                filled = fillers(voice, allowed)
                if isinstance(they := filled[frame.subject], Kind):
                    return frame.clause({**filled, frame.subject: Phrase(f"only {they.many}", many=True)})
    pattern = voice.matching(narrowed(over, *facts))
    return frame.clause(fillers(voice, replace(pattern, either=found.either)), ~PLAIN) if pattern else None


def combination(opening: Opening, body: s.Expression) -> str | None:
    """No nurse has both shift E and shift L on the same day."""
    found = [opening.voice.literal(part) for part in breach(body)]
    literals = [literal for literal in found if literal]
    patterns = [pattern for pattern, truth in literals if truth]
    if not 1 < len(literals) == len(found) or len({pattern.decision for pattern, _ in literals}) > 1:
        return None
    if len(patterns) < len(literals):  # `whenever` says better what must follow
        said = None if isinstance(body, s.Implies) else _sequence(opening, literals)
    elif paired := pairing(opening, patterns, alike=False):
        return paired
    elif not (said := _sequence(opening, literals)):
        clauses = [parts(opening.voice, pattern) for pattern in patterns]
        rest = sharing(clauses, "and")
        said = (joined(clauses[0].subject, clauses[0].verb, rest), "") if rest else None
    if not said or not (subject := opening.subject(text := said[0])):
        return None
    stepping = {name for node in descendants(body) if shift(node) for name in names(node)}
    words = {said[1]: ""}
    for variable, sort in opening.kinds.items():
        if mark(variable) in text and not sort.labels:
            is_same = (
                all(variable in names(pattern.scope) for pattern, _ in literals) and variable not in stepping
            )
            words[variable] = (
                f"the same {sort.one}" if is_same and text.count(mark(variable)) == 1 else sort.some()
            )
    return opening.closed(text, {**words, subject: opening.kinds[subject].none})


def _sequence(opening: Opening, literals: list[Literal]) -> tuple[str, str] | None:
    """One subject's steps along an order, `has shift E the day after shift N`, and the order's variable."""
    frame, target = frame_of(literals[0][0].decision), frame_of(literals[0][0].decision).object
    filled = [fillers(opening.voice, pattern) for pattern, _ in literals]
    moved = [i for i in filled[0] if i != target and any(some.get(i) != filled[0][i] for some in filled)]
    if len(moved) != 1 or (index := moved[0]) < 0 or index in (frame.subject, *frame.roles):
        return None
    places = [offset(p) for pattern, _ in literals if not isinstance(p := pattern.places[index], Choice)]
    start = (
        getattr(places[0][0], "name", "") if len(places) == len(literals) and len(dict(places)) == 1 else ""
    )
    if not (days := opening.kinds.get(start)) or days.labels:
        return None
    order = sorted(range(len(places)), key=lambda k: places[k][1])
    gaps = {places[b][1] - places[a][1] for a, b in pairwise(order)}
    if 0 in gaps or (places[order[0]][1] and not days.plain):
        return None
    things = [_step(filled[k][target], literals[k][1], days.noun) for k in order if target is not None]
    since, are_all_true = frame.adjunct(index, days), all(truth for _, truth in literals)
    count, many = in_words(len(order)), plural(days.noun)
    running = joined(
        f"{count} {many} running" if is_time(days.noun) else f"{count} consecutive {many}",
        since and f"starting {since}",
    )
    if gaps == {1} and are_all_true and len(set(things)) <= 1:
        return frame.clause({**filled[0], index: Phrase(running)}), start
    if target is not None and len(order) == 2 and are_all_true:
        gap = f"the {days.noun}" if gaps == {1} else f"{in_words(min(gaps))} {many}"
        when = Phrase(joined(gap, "after", things[0], since), bare=True)
        return frame.clause({**filled[order[1]], index: when}), start
    if target is None or gaps != {1}:
        return None
    return frame.clause({**filled[0], target: Phrase(", then ".join(things)), index: Phrase(running)}), start


def _step(thing: Phrase | Kind, is_there: bool, day: str) -> str:
    words = thing.text if isinstance(thing, Phrase) else thing.some()
    return words if is_there else f"{Kind(day).some()} without {words}"


def pairing(opening: Opening, patterns: Sequence[Pattern], *, alike: bool) -> str | None:
    """No two nodes paired in edge have the same colour. Ann and Bo have the same shifts on each day."""
    voice, frame, two = opening.voice, frame_of(patterns[0].decision), opening.pair
    filled = [dict(fillers(voice, pattern)) for pattern in patterns]
    players = [some.pop(frame.subject) for some in filled]
    who = [player.text for player in players if isinstance(player, Phrase)]
    if (
        len(set(who)) != 2
        or len(players) != 2
        or filled[0] != filled[1]
        or frame.roles
        or frame.object is None
    ):
        return None
    shared = {i: v for i, filler in filled[0].items() for v in opening.kinds if filler == Phrase(mark(v))}
    if len(shared) < len(opening.kinds) or any(sort.labels for sort in opening.kinds.values()):
        return None
    if two and set(who) == {mark(two.first), mark(two.second)}:
        subject = f"{'any' if alike else 'no'} two {two.kind.many}"
    elif all(isinstance(pattern.places[frame.subject], s.Text) for pattern in patterns):
        subject = listing(who)
    else:
        return None
    words = {v: f"the same {opening.kinds[v].one}" for v in shared.values()}
    if alike:
        if frame.object not in shared:
            return None
        last = opening.kinds[shared[frame.object]]
        words = {v: f"each {opening.kinds[v].one}" for v in words}
        words[shared[frame.object]] = f"the same {last.one if frame.link else last.many}"
    clause = frame.parts({**filled[0], frame.subject: Phrase(subject, many=True)})
    adverb = joined("never" * (not alike and subject == listing(who)), "both" * (frame.object not in shared))
    verb = (clause.verb, adverb) if clause.verb == "are" else (adverb, clause.verb)
    return opening.closed(joined(subject, *verb, clause.rest), words)
