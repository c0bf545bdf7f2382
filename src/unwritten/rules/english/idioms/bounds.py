"""Limits on counts and totals."""

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english.amounts import bounded
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.conditions import condition, summed
from unwritten.rules.english.counts import distinct, in_any_role
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import Pattern, block, keyed, placed, spanning, uses
from unwritten.rules.english.places import fillers
from unwritten.rules.english.terms import key_text, term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import is_time, listing, plural
from unwritten.rules.walk import names, substitute

_RATES = ("day", "week", "month", "year")  # as in `one shift a day`


def bound(opening: Opening, body: s.Expression) -> str | None:
    """Each nurse has at most one shift a day. On each day, 2 or 3 nurses have shift L."""
    quantity, limits = bounded(body) or (body, ())
    inside = opening.inside
    if either := in_any_role(inside, quantity):
        return _in_any_role(opening, body, either[0])
    if not limits:
        pattern = inside.asked(body)
    elif not isinstance(quantity, s.Aggregate):
        return None
    elif quantity.fold is s.Fold.COUNT:
        found = distinct(inside, quantity)
        pattern = found[2] if found else inside.matching(quantity.scope)
    else:
        pattern = inside.matching(quantity.scope) if summed(inside, quantity) else None
    if pattern is None:
        return None
    frame = frame_of(pattern.decision)
    leader = frame.leader(fillers(inside, pattern))
    opening = _grouped(_windowed(opening, pattern, body), pattern, body)
    if [(operator, type(limit)) for operator, limit in limits] == [("<=", s.Number)]:
        opening = _overlapping(opening, pattern, body)
    subject = pattern.places[leader]
    leads = isinstance(subject, s.Name) and subject.name in opening.variables
    players = tuple(pattern.places[role] for role in frame.roles)
    match opening.tests, players:
        case (s.Compare(operands, ("!=",)),), (s.Name(one), s.Name(other)) if operands == players:
            if (teams := opening.pair(*players)) and uses(one, body) == uses(other, body) == 1:
                opening = opening.placing(one, f"each {teams.one}").placing(other, f"each other {teams.one}")
    for variable, index in placed(pattern).items():
        if uses(variable, quantity) != 1 or not (members := opening.alone(variable)):
            continue
        is_argument = pattern.places[index] == s.Name(variable)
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


def _grouped(opening: Opening, pattern: Pattern, body: s.Expression) -> Opening:
    """Words for groups that have no name: blocks, and equal values of a formula."""
    dimensions, frame = pattern.decision.dimensions, frame_of(pattern.decision)
    nouns = {choice.variable: frame.noun(i) for i, choice in pattern.choices.items()}
    member = {s.Name(dimensions[i].set): s.Name(choice.variable) for i, choice in pattern.choices.items()}
    keys: dict[str, tuple[s.Expression, s.Expression]] = {}
    for test in conjuncts(pattern.scope.condition):
        if not (found := keyed(test)) or uses(found[1], body) > 1:
            continue
        key, variable = found
        match opening.variables.get(variable):
            case s.Aggregate(s.Fold.SET, formula, s.Scope(binders, None)) if formula:
                own = {
                    b.variable: member[b.collection]
                    for b in binders
                    if isinstance(b, s.Each) and b.collection in member
                }
                is_free = not any(variable in names(other) for other in opening.tests)
                if is_free and len(own) == len(binders) and substitute(formula, own) == key:
                    keys[variable] = test, key
    words = _groups(opening.voice, nouns, [key for _, key in keys.values()]) if keys else ""
    for variable, (test, _) in keys.items():
        opening, words = opening.absorbing(variable, test, words), ""
    return opening


def _groups(voice: Voice, nouns: dict[str, str], keys: list[s.Expression]) -> str:
    sides = [side for key in keys if (side := block(key))]
    if len(sides) < len(keys):
        return f"in each group of equal {listing(key_text(voice, nouns, key) for key in keys)}"
    widths = list(dict.fromkeys(width for _, width in sides if not isinstance(width, s.Number)))
    letters: dict[s.Expression, str] = {w: f"k{i}" if widths[1:] else "k" for i, w in enumerate(widths, 1)}
    shape = " by ".join(
        f"{letters.get(width) or term(voice, width)} {plural(key_text(voice, nouns, along))}"
        for along, width in sides
    )
    meaning = listing(f"{letter} is {term(voice, width)}" for width, letter in letters.items())
    return f"in each block of {shape}" + (f" (where {meaning})" if letters else "")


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
