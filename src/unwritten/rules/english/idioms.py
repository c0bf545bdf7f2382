"""A whole rule as people say it, with its variables introduced in place: `each nurse`, `a day`.

An idiom is a function of the rule's opening and its body. It returns None where it does not fit.
"""

from dataclasses import dataclass, replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english import phrases
from unwritten.rules.english.amounts import OPPOSITE, RELATIONS, amount, bounded, extent
from unwritten.rules.english.clauses import PLAIN, Frame, Kind, Phrase, Tone
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import Choice, Pattern, shift, uses
from unwritten.rules.english.phrases import condition, fillers, term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import is_english, is_time, joined, listing, plural, preposition
from unwritten.rules.walk import descendants, names, substitute


def statement(voice: Voice, rule: s.Rule) -> str:
    """What the rule asks, without a capital or a full stop."""
    opening = Opening.of(voice, rule.scope)
    idioms = (_ban, _run, _mirror, _both_or_neither, _pairing, _succession, _neighbours, _bound, _whenever)
    said = (idiom(opening, rule.body) for idiom in idioms)
    return next(filter(None, said), None) or opening.before(lambda inner: condition(inner, rule.body))


def _ban(opening: Opening, body: s.Expression) -> str | None:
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
    frame, voice = Frame(pattern.decision), opening.voice
    leader = frame.leader(fillers(opening.inside, pattern))
    order = sorted(range(len(pattern.places)), key=lambda i: (i != leader, i != frame.object, is_time(frame.noun(i))))
    places = {p.name: i for i in order if isinstance(p := pattern.places[i], s.Name) and p.name in opening.variables}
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
        filled[index] = phrases.kind(voice, variable, own, members)
        voice = voice.binding(variable, members.noun)
    if tests:
        return None
    if leader in frame.roles and isinstance(subject := filled[leader], Kind):
        return frame.clause({**filled, leader: Phrase(f"no {subject.one}")})
    return frame.clause(filled, ~PLAIN)


def _bound(opening: Opening, body: s.Expression) -> str | None:
    """Each nurse has at most one shift a day. On each day, 2 or 3 nurses have shift L."""
    quantity, limits = bounded(body) or (body, ())
    inside = opening.inside
    if either := phrases.in_any_role(inside, quantity):
        return _in_any_role(opening, body, either[0])
    if not limits:
        pattern = inside.asked(body)
    elif not isinstance(quantity, s.Aggregate):
        return None
    elif quantity.fold is s.Fold.COUNT:
        found = phrases.distinct(inside, quantity)
        pattern = found[2] if found else inside.matching(quantity.scope)
    else:
        pattern = inside.matching(quantity.scope) if phrases.summed(inside, quantity) else None
    if pattern is None:
        return None
    frame = Frame(pattern.decision)
    leader = frame.leader(fillers(inside, pattern))
    is_upper = [operator for operator, _ in limits] in (["<="], ["<"])
    opening = _grouped(_windowed(opening, pattern, body), pattern, body, is_upper)
    subject = pattern.places[leader]
    leads = isinstance(subject, s.Name) and subject.name in opening.variables
    for variable, index in phrases.placed(pattern).items():
        if uses(variable, quantity) != 1 or not (members := opening.alone(variable)):
            continue
        is_argument = pattern.places[index] == s.Name(variable)
        is_count = isinstance(quantity, s.Aggregate) and quantity.fold is s.Fold.COUNT
        if is_argument and is_time(members.noun) and index != leader and not leads:
            opening = opening.fronting(variable)
        elif is_count and members.plain and is_english(members.noun) and members.noun.lower() in _RATES:
            opening = opening.placing(variable, members.some(), bare=True)
        else:
            opening = opening.placing(variable, f"each {members.one}")
    return opening.before(lambda inner: condition(inner, body))


_RATES = ("day", "week", "month", "year")  # as in `one shift a day`


def _windowed(opening: Opening, pattern: Pattern, body: s.Expression) -> Opening:
    for choice in pattern.choices.values():
        match choice.among:
            case s.Range(s.Name(start), s.Arithmetic("+", s.Name(end), s.Number(int(span)))) if start == end:
                members = opening.alone(start)
                if members and members.plain and uses(start, body) == 2 and span > 0:
                    words = f"in any {span + 1} consecutive {plural(members.noun)}"
                    opening = opening.absorbing(start, choice.among, words)
    return opening


def _grouped(opening: Opening, pattern: Pattern, body: s.Expression, is_upper: bool) -> Opening:
    """Words for groups that have no name: blocks, equal values of a formula, and overlapping times."""
    for index, choice in pattern.choices.items():
        member, blocks = s.Name(choice.variable), {}
        whole = s.Name(pattern.decision.dimensions[index].set)
        for test in choice.filters:
            match test:
                case s.Compare((key, s.Name(variable)), ("=",)) if uses(variable, body) == 1:
                    match opening.variables.get(variable):
                        case s.Aggregate(s.Fold.SET, formula, s.Scope((s.Each(own, source),), None)) if formula:
                            is_free = not any(variable in names(t) for t in opening.tests)
                            if is_free and source == whole and substitute(formula, {own: member}) == key:
                                blocks[variable] = test, key
                case s.Compare(
                    (s.Attribute(one, start), s.Attribute(s.Name(variable), now), s.Attribute(other, end)),
                    ("<=", "<"),
                ) if is_upper and one == other == member and now == start and uses(variable, body) == 1:
                    if opening.variables.get(variable) == whole and opening.alone(variable) == Kind(
                        opening.voice.noun_of(whole)
                    ):
                        opening = opening.absorbing(variable, test, f"at a time, going by {start} and {end}")
        if blocks:
            noun = Frame(pattern.decision).noun(index)
            words = _groups(opening.voice, member, noun, [key for _, key in blocks.values()])
            for variable, (test, _) in blocks.items():
                opening, words = opening.absorbing(variable, test, words), ""
    return opening


def _groups(voice: Voice, member: s.Name, noun: str, keys: list[s.Expression]) -> str:
    sides: list[tuple[s.Expression, str]] = []
    for key in keys:
        match key:
            case s.Arithmetic("div", s.Arithmetic("-", along, s.Number(1)), width) if member.name not in names(width):
                if along in (member, s.Call("position", (member,))):
                    sides.append((width, plural(noun)))
                elif isinstance(along, s.Attribute) and along.subject == member:
                    sides.append((width, plural(along.name)))
    if len(sides) < len(keys):
        return f"in each group of equal {listing(phrases.key_text(voice, member.name, noun, k) for k in keys)}"
    widths = list(dict.fromkeys(width for width, _ in sides if not isinstance(width, s.Number)))
    letters: dict[s.Expression, str] = {w: f"k{i}" if widths[1:] else "k" for i, w in enumerate(widths, 1)}
    shape = " by ".join(f"{letters.get(width) or term(voice, width)} {unit}" for width, unit in sides)
    meaning = listing(f"{letter} is {term(voice, width)}" for width, letter in letters.items())
    return f"in each block of {shape}" + (f" (where {meaning})" if letters else "")


def _in_any_role(opening: Opening, body: s.Expression, pattern: Pattern) -> str:
    """Each team is home or away exactly once in each round. Any two teams are paired exactly once."""
    players = [pattern.places[role] for role in Frame(pattern.decision).roles]
    if all(uses(variable, body) == 2 for variable in opening.variables):
        if (pair := opening.pair(*players)) and not pair.after:
            first, second = (player.name for player in players if isinstance(player, s.Name))
            opening = opening.without(first, second).placing(first, f"any two {pair.many}").placing(second, "")
        for variable in phrases.placed(pattern):
            if members := opening.alone(variable):
                opening = opening.placing(variable, f"each {members.one}")
    return opening.before(lambda inner: condition(inner, body))


def _run(opening: Opening, body: s.Expression) -> str | None:
    """No team is home in more than 2 rounds running."""
    if not (run := Run.of(opening.inside, body)):
        return None
    frame = Frame(run.pattern.decision)
    leader = frame.leader(fillers(run.bind(opening.inside), run.pattern))
    subject = run.pattern.places[leader]
    members = opening.alone(subject.name) if isinstance(subject, s.Name) else None
    if not (isinstance(subject, s.Name) and members) or members.labels or uses(subject.name, run.pattern.scope) > 1:
        return opening.before(run.demand)
    if not run.is_longest or run.negated:
        return opening.placing(subject.name, members.some()).before(run.demand)

    def say(inner: Voice) -> str:
        operator, limit = run.limit
        excess = amount(((OPPOSITE[operator], limit),), lambda part: term(inner, part))
        running = Phrase(f"{Kind(run.noun).counted(excess).text} running")
        return frame.clause({**fillers(run.bind(inner), run.pattern), run.index: running}) + excess.tail

    return opening.placing(subject.name, f"no {members.one}").before(say)


@dataclass(frozen=True)
class Run:
    """A limit on how long a pattern goes on holding, or failing, along one of its dimensions."""

    pattern: Pattern
    index: int
    variable: str
    negated: bool
    is_longest: bool
    limit: tuple[s.Comparator, s.Expression]

    @classmethod
    def of(cls, voice: Voice, body: s.Expression) -> "Run | None":
        match bounded(body):
            case s.Aggregate(fold, test, s.Scope((s.Each(variable, s.Name()),), None)), (limit,) if test:
                operators = {s.Fold.LONGEST_RUN: ("<=", "<"), s.Fold.SHORTEST_RUN: (">=", ">")}.get(fold, ())
                core = test.operand if isinstance(test, s.Not) else test
                pattern = voice.binding(variable).asked(core)
                if pattern and limit[0] in operators and uses(variable, test) == 1:
                    frame = Frame(pattern.decision)
                    for index, place in enumerate(pattern.places):
                        if place == s.Name(variable) and index not in (frame.object, *frame.roles):
                            is_longest = fold is s.Fold.LONGEST_RUN
                            return cls(pattern, index, variable, core is not test, is_longest, limit)
        return None

    @property
    def noun(self) -> str:
        return Frame(self.pattern.decision).noun(self.index)

    def bind(self, voice: Voice) -> Voice:
        return voice.binding(self.variable)

    def clause(self, voice: Voice, when: Phrase) -> str:
        filled = {**fillers(self.bind(voice), self.pattern), self.index: when}
        return Frame(self.pattern.decision).clause(filled, Tone(self.negated))

    def demand(self, voice: Voice, tone: Tone = PLAIN) -> str:
        """`the days on which a nurse has no shift come in runs of at least 2`."""
        is_subject = self.index == Frame(self.pattern.decision).subject
        clause = self.clause(voice, Phrase("that", many=True) if is_subject else Phrase())
        link = "" if is_subject else f"{preposition(self.noun)} which"
        length = extent((self.limit,), lambda part: term(voice, part))
        text = joined("the", plural(self.noun), link, clause, "must" * tone.must, "come in runs of", length)
        return text if self.is_longest else f"{text}, except where the {plural(self.noun)} begin or end"


def _two(opening: Opening, left: s.Expression, right: s.Expression) -> tuple[Pattern, Pattern, list[int]] | None:
    """Two patterns of one decision, and the dimensions in which they differ."""
    one, other = opening.inside.asked(left), opening.inside.asked(right)
    if not (one and other and isinstance(left, s.Call) and isinstance(right, s.Call)) or left.name != right.name:
        return None
    return one, other, [i for i, (a, b) in enumerate(zip(left.arguments, right.arguments, strict=True)) if a != b]


def _shared(opening: Opening, pattern: Pattern, body: s.Expression, *differing: int) -> dict[int, tuple[str, Kind]]:
    """The variables that fill the same place in both of the body's patterns, and do nothing else."""
    return {
        index: (place.name, members)
        for index, place in enumerate(pattern.places)
        if index not in differing and isinstance(place, s.Name) and uses(place.name, body) == 2
        if (members := opening.alone(place.name)) and not members.labels
    }


def _succession(opening: Opening, body: s.Expression) -> str | None:
    """No nurse has shift E or L the day after shift N."""
    match body:
        case s.Implies(left, s.Not(right)) | s.Not(s.And((left, right))) if two := _two(opening, left, right):
            first, second, differing = two
        case _:
            return None
    frame = Frame(first.decision)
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
    for place, (variable, members) in shared.items():
        article = "no" if place == frame.subject else "the same"
        opening = opening.placing(variable, f"{article} {members.one}") if place != target else opening
    gap = f"the {days.noun}" if abs(step[1]) == 1 else f"{abs(step[1])} {plural(days.noun)}"

    def say(inner: Voice) -> str:
        earlier = fillers(inner, first)[target]
        cause = earlier.text if isinstance(earlier, Phrase) else earlier.some()
        when = joined(gap, "after" if step[1] > 0 else "before", cause, frame.adjunct(index, days))
        return frame.clause({**fillers(inner, second), index: Phrase(when, bare=True)})

    return opening.placing(start.name, "").before(say)


def _whenever(opening: Opening, body: s.Expression) -> str | None:
    """Whenever a nurse has shift R, the nurse has shift N on the previous day."""
    if not isinstance(body, s.Implies):
        return None
    premises = conjuncts(body.premise)
    if not (pattern := opening.inside.asked(premises[0])):
        return None
    placed = opening
    for place in pattern.places:
        if isinstance(place, s.Name) and uses(place.name, premises[0]) == 1:
            members = opening.alone(place.name)
            placed = placed.placing(place.name, members.some()) if members and not members.labels else placed
    if placed is opening:
        return None

    def say(inner: Voice) -> str:
        after = replace(inner, said={})
        tests = [condition(inner, premises[0]), *(phrases.nested(after, test) for test in premises[1:])]
        return f"whenever {listing(tests)}, {condition(after, body.conclusion)}"

    return placed.before(say)


def _pairing(opening: Opening, body: s.Expression) -> str | None:
    """No two nodes paired in edge have the same colour. Ann and Bo have the same shifts on each day."""
    match body:
        case s.Implies(left, s.Not(right)) | s.Not(s.And((left, right))) | s.Iff(left, right):
            two = _two(opening, left, right)
        case _:
            return None
    if not two or (frame := Frame(two[0].decision)).roles or two[2] != [frame.subject]:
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
        sameness = f"the same {members.many}" if index == frame.object else f"each {members.one}"
        filled[index] = Phrase(sameness if alike else f"the same {members.one}")
    if opening.variables or opening.tests or frame.object is None:
        return None
    if frame.object not in shared:
        if alike:
            return None
        subject += " both"
    return frame.clause({**filled, frame.subject: Phrase(subject, many=True)})


def _both_or_neither(opening: Opening, body: s.Expression) -> str | None:
    """Of two consecutive weekend days, each nurse has a shift on both or on neither."""
    if not isinstance(body, s.Iff) or not (two := _two(opening, body.left, body.right)) or len(two[2]) != 1:
        return None
    first, second, [index] = two
    frame, start = Frame(first.decision), first.places[index]
    if not isinstance(start, s.Name) or shift(second.places[index]) != (start, 1) or uses(start.name, body) != 2:
        return None
    own = [test for test in opening.tests if start.name in names(test)]
    following = {substitute(test, {start.name: s.Arithmetic("+", start, s.Number(1))}): test for test in own}
    today = [test for moved, test in following.items() if moved in own]
    if len(own) != 2 * len(today) or index in (frame.subject, frame.object, *frame.roles):
        return None
    opening = replace(opening, tests=tuple(test for test in opening.tests if test not in following))
    if not (days := opening.alone(start.name)) or days.labels:
        return None
    for variable, members in _shared(opening, first, body, index).values():
        opening = opening.placing(variable, f"each {members.one}")
    link = preposition(days.noun)
    opening = opening.placing(start.name, f"either {link} both or {link} neither", bare=True)
    return opening.before(
        lambda inner: f"{link} any two consecutive {days.many}, {frame.clause(fillers(inner, first))}"
    )


def _mirror(opening: Opening, body: s.Expression) -> str | None:
    """The second half of the rounds mirrors the first, with home and away exchanged."""
    if not isinstance(body, s.Iff) or not (two := _two(opening, body.left, body.right)) or opening.tests:
        return None
    first, second, _ = two
    frame, dimensions = Frame(first.decision), first.decision.dimensions
    everything = {p: s.Name(d.set) for p, d in zip(first.places, dimensions, strict=True)}
    if len(everything) < len(dimensions) or everything != {s.Name(v): c for v, c in opening.variables.items()}:
        return None
    assert isinstance(body.left, s.Call)
    for index, start in enumerate(body.left.arguments):
        half = s.Arithmetic("/", s.Call("size", (everything[start],)), s.Number(2))
        later = first.placed(index, s.Arithmetic("+", start, half)).scope.binders[0]
        assert isinstance(later, s.Call)
        halves = f"the second half of the {plural(frame.noun(index))}"
        if body.right == later:
            return f"{halves} repeats the first"
        if body.right == phrases.exchanged(later, first.decision):
            return f"{halves} mirrors the first, with {listing(map(frame.title, frame.roles))} exchanged"
    return None


def _neighbours(opening: Opening, body: s.Expression) -> str | None:
    """Each value is less than the next. No two values that are 2 places apart differ by exactly 1."""
    match body:
        case s.Compare((s.Call("abs", (s.Arithmetic("-", later, earlier),)), s.Number() as limit), (operator,)):
            pass
        case s.Compare((earlier, later), (operator,)):
            limit = None
        case _:
            return None
    if len(opening.variables) != 1 or not opening.inside.is_value(earlier):
        return None
    [variable] = opening.variables
    gap = phrases.distance(opening.inside, earlier, later, s.Name(variable))
    members = opening.alone(variable)
    if not (gap and members and members.plain and isinstance(earlier, s.Call) and len(earlier.arguments) == 1):
        return None
    noun = term(opening.inside.saying(s.Name(variable)), earlier).removeprefix("the ")
    if limit is None:
        other = "the next" if gap == "1" else f"the one {gap} places later"
        return f"each {noun} is {RELATIONS[operator] * (operator != '=' ) + ' equal to' * (operator in '!=')} {other}".replace("  ", " ")
    pairs = f"neighbouring {plural(noun)}" if gap == "1" else f"{plural(noun)} that are {gap} places apart"
    quantifier, operator = ("no", "=") if operator == "!=" else ("any", operator)
    return f"{quantifier} two {pairs} differ by {extent(((operator, limit),), lambda e: term(opening.voice, e))}"
