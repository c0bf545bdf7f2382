"""A clause that says how many true decisions there are, or how many objects have any."""

from dataclasses import dataclass, replace

from unwritten.rules import syntax as s
from unwritten.rules.build import compare, conjuncts, narrowed
from unwritten.rules.english.amounts import Amount, Limit, comparative, multiple, surplus
from unwritten.rules.english.clauses import (
    PLAIN,
    REGION,
    Fillers,
    Frame,
    Kind,
    Parts,
    Phrase,
    Tone,
    frame_of,
    is_plain,
)
from unwritten.rules.english.groups import grouping
from unwritten.rules.english.patterns import Choice, Pattern, uses
from unwritten.rules.english.places import fillers, kind, members_of, region
from unwritten.rules.english.speaker import Referent, Speaker
from unwritten.rules.english.words import is_coordinate, is_time, joined, plural, preposition, spelt
from unwritten.rules.walk import fresh, names

_ONES = ("at least one", "at most one", "exactly one")


def parts(voice: Speaker, pattern: Pattern, tone: Tone = PLAIN) -> Parts:
    """That there is such a decision, or that there is none."""
    frame, filled, holder = frame_of(pattern.decision), fillers(voice, pattern), _holder(voice, pattern)
    if frame.subject in pattern.choices and holder is not None and holder == frame.object:
        return frame.held(filled, holder, tone)
    return frame.parts(filled, tone)


def _holder(voice: Speaker, pattern: Pattern) -> int | None:
    """What has the subjects that are counted: a particular day, or each shift, but not shift E."""
    frame = frame_of(pattern.decision)
    variables = {i: voice.referent(p) for i, p in enumerate(pattern.places) if isinstance(p, s.Name)}
    particular = [i for i, referent in variables.items() if referent and referent.label is not None]
    if frame.roles or particular:
        return None if frame.roles else min(particular, key=lambda i: not is_time(frame.noun(i)))
    return frame.object if frame.object in variables and frame.verb == "have" else None


def counting(voice: Speaker, quantity: s.Expression, how_many: Amount, tone: Tone = PLAIN) -> str | None:
    if common := _in_common(voice, quantity, how_many, tone):
        return common
    if met := _meeting(voice, quantity):
        return f"{met[0].clause(met[1], tone)} {how_many.times}{how_many.tail}"
    if pattern := voice.counted(quantity):
        return tally(voice, pattern, how_many, tone) + how_many.tail
    found = distinct(voice, quantity)
    return found.clause(voice, how_many, tone) + how_many.tail if found else None


def tally(voice: Speaker, pattern: Pattern, amount: Amount, tone: Tone = PLAIN) -> str:
    """Objects are counted only where each stands for one decision. Otherwise it is the times that are."""
    frame, filled = frame_of(pattern.decision), dict(fillers(voice, pattern))
    kinds = {i: filler for i, filler in filled.items() if isinstance(filler, Kind)}
    leader, value = frame.leader(filled), None if frame.value is None else filled[frame.value]
    if isinstance(value, Phrase) and leader in kinds and not any(own.narrowed for own in kinds.values()):
        where = joined(*(own.within for own in kinds.values()), frame.adjuncts(filled, frame.value, *kinds))
        return joined(value.text, tone.verb("occur"), amount.times, where)
    if len(kinds) == 1 and not (kinds.keys() & frame.roles or pattern.either):
        [(index, own)] = kinds.items()
        filled[index], holder = own.counted(amount), _holder(voice, pattern)
        return (
            frame.held(filled, holder, tone).text
            if index == leader and holder is not None
            else frame.clause(filled, tone)
        )
    if leader in kinds and all(map(is_plain, kinds.values())) and (REGION in filled or frame.roles):
        is_board = len(kinds) == 2 and all(is_coordinate(own.noun) for own in kinds.values())
        which = Kind("pairing" if frame.roles else "cell" if is_board else "assignment").counted(amount)
        return joined("there", tone.verb("be", which.many), which.text, frame.adjuncts(filled))
    if len(kinds) > 1 and not any(own.narrowed for own in kinds.values()) and _is_total(frame, filled):
        which = Kind(kinds[frame.order[1]].noun if _is_work(frame) else "assignment").counted(amount)
        return joined("there", tone.verb("be", which.many), which.text, "in all", frame.adjuncts(filled))
    if leader in kinds and amount.single and not amount.tail and not (frame.roles or kinds[leader].labels):
        is_any_other = all(own.plain or is_time(own.noun) for i, own in kinds.items() if i != leader)
        if is_any_other and not kinds[leader].plain and amount.words in _ONES and not _is_work(frame):
            one = {**filled, leader: kinds[leader].counted(amount)}
            one |= {i: Phrase() for i in kinds if i == frame.object}
            return frame.clause(one, tone) + ", and only once" * (amount.words != "at least one")
    # `On a weekend day` would seem to set a limit for each.
    filled |= {i: Phrase(own.many, True) for i, own in kinds.items() if own.narrowed and not own.labels}
    between = "between them" * (leader in kinds)
    if between:
        is_plain_subject = kinds[leader].plain
        filled[leader] = Phrase(joined(kinds[leader].together().text, between * is_plain_subject), many=True)
        between *= not is_plain_subject
    if frame.object in kinds and not (work := kinds[frame.object]).labels and _is_work(frame):
        return joined(frame.clause({**filled, frame.object: work.counted(amount)}, tone), between)
    return joined(frame.clause(filled, tone, amount.times), between)


def _is_work(frame: Frame) -> bool:
    """Two shifts are two pieces of work, but two rooms might be one room twice."""
    return frame.object is not None and preposition(frame.noun(frame.object)) == "on"


def _is_total(frame: Frame, filled: Fillers) -> bool:
    """Whether it is about every subject and every object."""
    ends = [frame.subject, *([] if frame.object is None else [frame.object])]
    return not frame.roles and REGION not in filled and all(is_plain(filled[i]) for i in ends)


def work_of(voice: Speaker, pattern: Pattern) -> str | None:
    """Everyone's true decisions as things to share out: `the N shifts on weekend days`."""
    frame, filled = frame_of(pattern.decision), dict(fillers(voice, pattern))
    if frame.roles or not is_plain(filled[frame.subject]):
        return None
    filled |= {
        i: Phrase(own.many, True)
        for i, own in filled.items()
        if isinstance(own, Kind) and own.narrowed and i != frame.object
    }
    if frame.object is None:
        return joined("the assignments", frame.adjuncts(filled))
    what, rest = filled[frame.object], frame.adjuncts(filled, frame.object)
    label, many = pattern.places[frame.object], plural(frame.noun(frame.object))
    if isinstance(what, Kind):
        return joined(what.together().text if not what.labels else f"the turns of {what.some()}", rest)
    if isinstance(label, s.Text) and _is_work(frame):
        return joined("the", spelt(label.value), many, rest)
    return joined("the turns of", what.text, rest)


def number_of(voice: Speaker, quantity: s.Expression) -> str | None:
    """The count as a noun phrase: `the number of nurses who have shift E on that day`."""
    if not (pattern := voice.counted(quantity)):
        return None
    frame, filled = frame_of(pattern.decision), fillers(voice, pattern)
    kinds = {i: filler for i, filler in filled.items() if isinstance(filler, Kind)}
    if frame.roles and all(is_plain(filled[i]) for i in frame.roles):
        return joined("the number of pairings", frame.adjuncts(filled))
    if _is_work(frame) and len(kinds) > 1 and (work := work_of(voice, pattern)):
        return f"the number of {work.removeprefix('the ')}"
    if list(kinds) == [frame.subject] and not frame.roles and not kinds[frame.subject].labels:
        if frame.object is None or frame.link:
            return f"the number of {frame.gathered(filled, frame.subject).removeprefix('the ')}"
        return f"the number of {kinds[frame.subject].many} with {frame.parts(filled).rest}"
    if frame.object in kinds and frame.subject not in kinds and len(frame.decision.dimensions) < 4:
        return f"the number of {frame.gathered(filled, frame.object)}"
    if len(kinds) == 1 and is_time((days := kinds[index := min(kinds)]).noun) and index != frame.subject:
        which = frame.clause({**filled, index: Phrase()})
        return f"the number of {days.many} {preposition(days.noun)} which {which}"
    return f"the number of times {frame.clause(filled)}"


def against(voice: Speaker, quantity: s.Expression, limits: tuple[Limit, ...]) -> Amount | None:
    """`at most twice as many` ... ` as shift L`, or `2 more` ... ` than`, where one place differs."""
    sign, (factor, limit), gap = limits[0][0], multiple(limits[0][1]), 0.0
    match limit:
        case s.Arithmetic("+" | "-" as way, other_count, s.Number(value)) if factor == 1 and sign in (
            "<=",
            "=",
            ">=",
        ):
            limit, gap = other_count, value if way == "+" else -value
    one, other = voice.counted(quantity), voice.counted(limit)
    if limits[1:] or not (one and other) or one.decision != other.decision or one.either or other.either:
        return None
    frame, ours, theirs = frame_of(one.decision), fillers(voice, one), fillers(voice, other)

    def compared(words: str) -> Amount:
        if not gap:
            return comparative(sign, words, factor)
        size, is_more = surplus(sign, gap, is_count=True)
        return Amount(f"{size} {'more' if is_more else 'fewer'}", f" than {words}", abs(gap) == 1)

    if frame.roles:
        return compared(frame.parts(theirs).rest) if one.exchanged.is_like(other) else None
    differing = [i for i in {*ours, *theirs} if ours.get(i) != theirs.get(i)]
    if len(differing) != 1 or is_plain(filler := theirs.get(index := differing[0], Kind(""))):
        return None
    if isinstance(filler, Kind):
        filler = Phrase(filler.some() if filler.labels else filler.many)
    is_bare = (
        index in (frame.subject, _holder(voice, one) if frame.link else None)
        or (index == frame.object and not frame.link)
        or [index] == [*one.choices]
    )
    return compared(filler.text if is_bare else frame.adjunct(index, filler))


@dataclass(frozen=True)
class Distinct:
    """A count of the objects, or of their groups, that have any decision of a pattern."""

    variable: str
    members: Kind
    pattern: Pattern
    index: int
    test: s.Expression | None  # picks the members of a group

    def clause(self, voice: Speaker, how_many: Amount, tone: Tone) -> str:
        frame, members, index = frame_of(self.pattern.decision), self.members, self.index
        if index == frame.object and not self.test and frame.subject in self.pattern.choices:
            others = fillers(voice.binding(self.variable), self.pattern)
            return frame.held({**others, index: members.counted(how_many)}, index, tone).text
        if not is_time(members.noun) and (self.test or index == frame.object):
            sort = "kind of" * (not self.test and _is_work(frame)) if how_many.single else "different"
            members = replace(members, before=joined(sort, members.before))
        counted = members.counted(how_many)
        if (
            index == frame.object
            and not self.test
            and how_many.words == "at most one"
            and not _is_work(frame)
        ):
            counted = Phrase(f"only one {members.one}")
        voice = voice.calling(self.variable, Referent(members.noun, counted.text))
        if self.test:
            words = f"{preposition(members.noun, 'of')} {counted.text}"
            voice = replace(voice, said={**voice.said, self.test: words})
        filled = {**fillers(voice, self.pattern), **({} if self.test else {index: counted})}
        if isinstance(own := filled[index], Kind) and not is_time(own.noun):
            last = replace(own, within="", after=joined(own.after + "," * bool(own.after), own.within))
            filled[index] = Phrase(last.many, many=True)
        if index != frame.subject and isinstance(they := filled[frame.subject], Kind) and not frame.roles:
            filled[frame.subject] = Phrase(f"{they.together().text} between them", many=True)
        holder = _holder(voice, self.pattern)
        if index == frame.subject and holder is not None and holder == frame.object:
            return frame.held(filled, holder, tone).text
        return frame.clause(filled, tone)


def distinct(voice: Speaker, count: s.Expression) -> Distinct | None:
    """`count(s in shift if assigned(n, _, s))`, or `distinct(d.week for assigned(n, d, _))`."""
    match count:
        case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Each(variable, collection),), condition)) if condition:
            *filters, asked = conjuncts(condition)
            members = kind(voice, variable, filters, members_of(voice, collection))
        case s.Aggregate(s.Fold.DISTINCT, key, over) if key:
            variable, collection, filters = fresh("g", {*names(count), *voice.referents}), key, []
            asked = s.Aggregate(s.Fold.ANY, None, narrowed(over, compare(key, "=", s.Name(variable))))
            is_column = isinstance(key, s.Name | s.Attribute)
            members = Kind(voice.nouns.get(key.name, "") if isinstance(key, s.Name) else voice.noun_of(key))
            if not is_column and not isinstance(key, s.Arithmetic):
                return None
        case _:
            return None
    inner = voice.binding(variable, members.noun)
    found = inner.literal(asked)
    if not (found and found[1]) or uses(variable, asked) != 1:
        return None
    pattern = found[0]
    if s.Name(variable) in pattern.places:
        return Distinct(variable, members, pattern, pattern.places.index(s.Name(variable)), None)
    frame = frame_of(pattern.decision)
    for test in (test for test in pattern.tests if variable in names(test)):
        for index, choice in pattern.choices.items():
            nouns = {choice.variable: frame.noun(index)}
            if isinstance(test, s.Compare) and isinstance(formula := test.operands[0], s.Arithmetic):
                if (
                    not filters
                    and test.operands[1:] == (s.Name(variable),)
                    and names(formula) >= nouns.keys()
                ):
                    return Distinct(variable, grouping(voice, nouns, [formula]), pattern, index, test)
            elif region(inner, nouns, [test]) and (frame.object is not None or index != frame.subject):
                return Distinct(variable, members, pattern, index, test)
    return None


def _in_common(voice: Speaker, quantity: s.Expression, how_many: Amount, tone: Tone) -> str | None:
    """`count(assigned(a, p) if assigned(b, p))`: two objects, and the one sort of thing that both have."""
    match quantity:
        case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call(name, (a, b)) as own,), s.Call(same, (c, d)))) if (
            name == same and (a == c) != (b == d) and (pattern := voice.matching(s.Scope((own,))))
        ):
            index, both = (0, (b, d)) if a == c else (1, (a, c))
        case _:
            return None
    if [*pattern.choices] != [index] or not all(map(voice.referent, both)):
        return None
    shared = Kind(frame_of(pattern.decision).noun(index)).counted(how_many).text
    who = " and ".join(map(voice.term, both))
    return f"{who} {tone.verb('have', many=True)} {shared} in common{how_many.tail}"


def _meeting(voice: Speaker, quantity: s.Expression) -> tuple[Frame, Fillers] | None:
    """`count(assigned(a, w, g) if assigned(b, w, g))`: what two subjects have in common."""
    match quantity:
        case s.Aggregate(s.Fold.COUNT, _, s.Scope((s.Call(name, ours) as own,), s.Call(same, theirs))) if (
            name == same
        ):
            pattern = voice.matching(s.Scope((own,)))
        case _:
            return None
    if not pattern or (frame := frame_of(pattern.decision)).roles or frame.object is None:
        return None
    differing = [i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
    others = [i for i, place in enumerate(pattern.places) if not isinstance(place, Choice)]
    if (
        not differing == others == [frame.subject]
        or s.Wildcard() in ours
        or not voice.referent(theirs[frame.subject])
    ):
        return None
    both = Phrase(f"{voice.term(ours[frame.subject])} and {voice.term(theirs[frame.subject])}", many=True)
    return frame, {**{i: Phrase(f"the same {frame.noun(i)}") for i in pattern.choices}, frame.subject: both}
