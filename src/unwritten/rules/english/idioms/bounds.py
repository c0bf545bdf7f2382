"""Limits on counts and totals."""

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english.amounts import bounded
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.conditions import condition, summed
from unwritten.rules.english.counts import Meeting, distinct, in_any_role
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import Pattern, placed, spanning, uses
from unwritten.rules.english.places import fillers
from unwritten.rules.english.words import is_time, plural
from unwritten.rules.walk import names

_RATES = ("day", "week", "month", "year")  # as in `one shift a day`


def bound(opening: Opening, body: s.Expression) -> str | None:
    """Each nurse has at most one shift a day. On each day, 2 or 3 nurses have shift L."""
    quantity, limits = bounded(body) or (body, ())
    inside = opening.inside
    if either := in_any_role(inside, quantity):
        return _in_any_role(opening, body, either[0])
    if meeting := Meeting.of(inside, quantity):
        return _meeting(opening, body, meeting)
    if not limits:
        pattern = inside.asked(body)
    elif not isinstance(quantity, s.Aggregate):
        return None
    elif quantity.fold is s.Fold.COUNT:
        found = distinct(inside, quantity)
        pattern = found.pattern if found else inside.matching(quantity.scope)
    else:
        pattern = inside.matching(quantity.scope) if summed(inside, quantity) else None
    if pattern is None:
        return None
    frame = frame_of(pattern.decision)
    leader = frame.leader(fillers(inside, pattern))
    opening = _windowed(opening, pattern, body).grouping(
        pattern.sets, conjuncts(pattern.scope.condition), body
    )
    if [(operator, type(limit)) for operator, limit in limits] == [("<=", s.Number)]:
        opening = _overlapping(opening, pattern, body)
    subject = pattern.places[leader]
    leads = isinstance(subject, s.Name) and subject.name in opening.variables
    players = tuple(pattern.places[role] for role in frame.roles)
    match opening.tests, players:
        case (s.Compare(operands, ("!=",)),), (s.Name(one), s.Name(other)) if operands == players:
            if (teams := opening.pair(*players)) and uses(one, body) == uses(other, body) == 1:
                opening = opening.placing(one, f"each {teams.one}").placing(other, f"each other {teams.one}")
        case (), (s.Name(one), s.Name(other)) if one != other and uses(one, body) == uses(other, body) == 1:
            if (teams := opening.members(one)) and teams.plain and teams == opening.members(other):
                opening = opening.placing(one, f"each {teams.one}").placing(other, f"each {teams.one}")
    for variable, index in placed(pattern).items():
        is_argument = pattern.places[index] == s.Name(variable)
        # The subject comes first, so the conditions on the other places can refer back to it.
        conditions = pattern.scope.condition
        later = uses(variable, conditions) if conditions and is_argument and index == leader else 0
        if uses(variable, quantity) != 1 + later or not (members := opening.alone(variable)):
            continue
        is_count = isinstance(quantity, s.Aggregate) and quantity.fold is s.Fold.COUNT
        if is_argument and is_time(members.noun) and index != leader and not leads:
            opening = opening.fronting(variable)
        elif not limits and leader in pattern.choices:
            continue  # `a nurse has each shift` would be read as the same nurse
        elif (
            is_count
            and members.plain
            and members.noun.lower() in _RATES
            and index not in (leader, frame.object)
        ):
            opening = opening.placing(variable, members.some(), bare=True)
        else:
            opening = opening.placing(variable, f"each {members.one}")
    return opening.before(lambda inner: condition(inner, body))


def _windowed(opening: Opening, pattern: Pattern, body: s.Expression) -> Opening:
    for choice in pattern.choices.values():
        match choice.among:
            case s.Range(s.Name(start), s.Arithmetic("+", s.Name(end), s.Number(int(span)))) if start == end:
                members = opening.alone(start)
                if members and members.plain and uses(start, body) == 2 and span > 0:
                    words = f"in any {span + 1} consecutive {plural(members.noun)}"
                    opening = opening.absorbing(start, choice.among, words)
    return opening


def _overlapping(opening: Opening, pattern: Pattern, body: s.Expression) -> Opening:
    """The most that are under way at any one's start is the most that are ever under way together."""
    for index, choice in pattern.choices.items():
        whole = s.Name(pattern.decision.dimensions[index].set)
        match choice.filters:
            case (test,) if (span := spanning(choice.variable, test)) and uses(span[0], body) == 1:
                moment, start, end = span
                if opening.variables.get(moment) == whole and not any(
                    moment in names(t) for t in opening.tests
                ):
                    return opening.absorbing(moment, test, f"at a time, going by {start} and {end}")
    return opening


def _meeting(opening: Opening, body: s.Expression, meeting: Meeting) -> str | None:
    """Any two golfers have the same group in the same week at most once."""
    one, other = meeting.players
    if not (pair := opening.pair(one, other)) or uses(one.name, body) + uses(other.name, body) > 2:
        return None
    opening = opening.without(one.name, other.name).placing(one.name, f"any two {pair.many}")
    return opening.placing(other.name, "").before(lambda inner: condition(inner, body))


def _in_any_role(opening: Opening, body: s.Expression, pattern: Pattern) -> str:
    """Each team is home or away exactly once in each round. Any two teams are paired exactly once."""
    players = [pattern.places[role] for role in frame_of(pattern.decision).roles]
    if all(uses(variable, body) == 2 for variable in opening.variables):
        if (pair := opening.pair(*players)) and not pair.after:
            first, second = (player.name for player in players if isinstance(player, s.Name))
            opening = (
                opening.without(first, second).placing(first, f"any two {pair.many}").placing(second, "")
            )
        for variable in placed(pattern):
            if members := opening.alone(variable):
                opening = opening.placing(variable, f"each {members.one}")
    return opening.before(lambda inner: condition(inner, body))
