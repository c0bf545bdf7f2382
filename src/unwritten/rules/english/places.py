"""Words for the places of a clause: one object, or the kind of objects that pass some tests."""

from collections.abc import Mapping, Sequence

from unwritten.rules import syntax as s
from unwritten.rules.build import negate
from unwritten.rules.english.amounts import MIRRORED, OPPOSITE, ORDERS, RELATIONS, Limit, bounded, extent
from unwritten.rules.english.clauses import EITHER, PLAIN, REGION, Fillers, Frame, Kind, Phrase, frame_of
from unwritten.rules.english.groups import located
from unwritten.rules.english.patterns import Choice, Pattern, is_choice, offset, shift, uses
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import (
    WEEKDAYS,
    column_noun,
    is_plural,
    is_time,
    joined,
    listing,
    modifier,
    named,
    plural,
    preposition,
    spaced,
    spelt,
)
from unwritten.rules.walk import names

# Relations whose names say what state someone is in at some time.
STATES = {word: word for word in ("absent", "available", "away", "closed", "off", "sick", "unavailable")}
STATES |= {word: f"on {word}" for word in ("holiday", "leave", "vacation")}
_SPANS = {"<=": "up to {}", ">=": "from {} on", "<": "before {}", ">": "after {}", "!=": "other than {}"}


def fillers(voice: Speaker, pattern: Pattern) -> Fillers:
    """A test on several choices goes with the one that is spoken last, and refers back to the others."""
    frame, choices, tests = frame_of(pattern.decision), pattern.choices, list(pattern.tests)
    nouns = {choice.variable: frame.noun(i) for i, choice in choices.items()}
    filled = {i: place(voice, frame, i, filler) for i, filler in enumerate(pattern.places)}
    placing = [test for test in tests if test in voice.said or located(voice, nouns, test)]
    if len(nouns.keys() & {name for test in placing for name in names(test)}) > 1:
        filled[REGION] = Phrase(region(voice, nouns, placing) or "", bare=True)
        tests = [test for test in tests if test not in placing]
    waiting = [index for index in frame.order if index in choices]
    while waiting:
        variable, members = choices[index := waiting.pop(0)].variable, filled[index]
        later = {choices[i].variable for i in waiting}
        own = [test for test in tests if variable in names(test) and not names(test) & later]
        tests = [test for test in tests if test not in own]
        assert isinstance(members, Kind)
        filled[index] = members = kind(voice, variable, own, members)
        if any(variable in names(test) for test in tests):  # it is referred to later, so it must be spoken
            voice = voice.binding(variable, members.noun, letter=index in frame.roles)
            filled[index] = members.called(voice.referents[variable].symbol)
    return {**filled, EITHER: Phrase()} if pattern.either else filled


def place(voice: Speaker, frame: Frame, index: int, filler: s.Expression | Choice) -> Phrase | Kind:
    noun = frame.noun(index)
    if not isinstance(filler, Choice) and is_choice(filler):
        filler = Choice("", None if filler == s.Wildcard() else filler)
    if isinstance(filler, Choice):
        return Kind(noun) if filler.among is None else _among(voice, noun, filler.among)
    if isinstance(filler := voice.settled(filler), s.Number | s.Text | s.Truth):
        return Phrase(named(noun, [filler.value], subject=index in (frame.subject, *frame.roles)))
    if (referent := voice.referent(filler)) and referent.label is not None and referent.noun != noun:
        return Phrase(named(noun, [referent.label]))  # a row's number, used as a column's
    text = voice.term(filler)
    if is_time(noun) and shift(filler) and text.endswith(("later", "earlier")):
        return Phrase(text.removeprefix(f"the {noun} "), bare=True)
    is_formula = isinstance(filler, s.Arithmetic) and not referent and not text.startswith(("the ", noun))
    return Phrase(f"{noun} {text}" if is_formula else text)


def _among(voice: Speaker, noun: str, collection: s.Expression) -> Kind:
    if collection in voice.said:
        return Kind(noun, within=voice.said[collection])
    match collection:
        case s.Listed(items) if items:
            return Kind(noun, labels=tuple(item.value for item in items))
        case s.Range(low, high):
            (base, first), (same, last), start = offset(low), offset(high), voice.referent(offset(low)[0])
            if base == same and start and start.is_sole and is_time(noun) and 0 < first < last:
                return Kind(noun, within=f"{first} to {last} {Kind(noun).many} later")
            ends = (
                named(noun, [e.value]) if isinstance(e, s.Number | s.Text) else voice.term(e)
                for e in (low, high)
            )
            return Kind(noun, within="from {} to {}".format(*ends))
    return Kind(noun, after=f"among ({voice.term(collection)})")


def members_of(voice: Speaker, collection: s.Expression, variable: str = "") -> Kind:
    """What a collection holds."""
    if noun := voice.noun_of(collection):
        return Kind(noun)
    noun = voice.nouns.get(variable, "")
    if isinstance(collection, s.Range):
        return Kind(
            noun or "whole number",
            within=f"from {voice.term(collection.low)} to {voice.term(collection.high)}",
        )
    return _among(voice, noun or "value", collection)


def kind(voice: Speaker, variable: str, tests: Sequence[s.Expression], members: Kind) -> Kind:
    """The members that pass the tests, each of which mentions the variable."""
    if members.labels and tests:
        members = Kind(members.noun, after=f"among {listing(map(spelt, members.labels))}")
    inner, nouns, alias = voice.binding(variable, members.noun), {variable: members.noun}, members.alias
    placing = [test for test in tests if region(voice, nouns, [test]) is not None]
    before, after, rest = [members.before], [members.after], []
    for test in (unnegated(test) for test in tests if test not in placing):
        core, no = (test.operand, "non-") if isinstance(test, s.Not) else (test, "")
        if not alias and (days := _weekdays(variable, test)):
            alias = days
        elif (days := _weekdays(variable, unnegated(s.Not(test)))) and days != "weekday":
            after.append(f"other than {days}")
        elif isinstance(core, s.Attribute) and core.subject == s.Name(variable) and modifier(core.name):
            before.append(f"{no}{modifier(core.name)}")
        elif words := qualifier(inner, variable, test):
            after.append(words)
        else:
            rest.append(test)
    if rest:
        clauses = listing((inner.nested if len(rest) > 1 else inner.condition)(test) for test in rest)
        after.append(f"({joined(inner.referents[variable].symbol, 'where', clauses)})")
    within = " and ".join(filter(None, [members.within, region(voice, nouns, placing)]))
    qualities = " and ".join(filter(None, after)).replace(" and other than ", " other than ")
    return Kind(members.noun, joined(*before), qualities, within, members.labels, alias)


def unnegated(test: s.Expression) -> s.Expression:
    """The test with any negation taken inside."""
    match test:
        case s.Not(s.Not(core)):
            return unnegated(core)
        case s.Not(s.Compare(operands, (sign,))):
            return unnegated(s.Compare(operands, (OPPOSITE[sign],)))
        case s.Compare((flag, s.Truth(truth)), ("=" | "!=" as sign,)):
            return flag if truth == (sign == "=") else negate(flag)
    return test


def _weekdays(variable: str, test: s.Expression) -> str | None:
    day = s.Name(variable)
    match test:
        case s.Not(s.Attribute(subject, "weekend")) if subject == day:
            return "weekday"
        case s.Compare((s.Attribute(subject, "weekday"), s.Text(name)), ("=",)) if subject == day:
            return WEEKDAYS.get(name)
        case s.Member(s.Attribute(subject, "weekday"), s.Listed(items)) if subject == day:
            days = [day for short, day in WEEKDAYS.items() if s.Text(short) in items]
            return listing(days, "or") if len(days) == len(items) else None
    return None


def region(voice: Speaker, nouns: Mapping[str, str], tests: Sequence[s.Expression]) -> str | None:
    """Where the objects of these variables lie, if that is all that the tests say."""
    words = [voice.said.get(t, _within(voice, nouns, t) or located(voice, nouns, t)) for t in tests]
    return None if None in words else " and ".join(filter(None, words))


def _within(voice: Speaker, nouns: Mapping[str, str], test: s.Expression) -> str | None:
    """`in that week`, `of each teacher`, where the group's noun says which attribute or column it is."""
    match test:
        case s.Compare((key, group), ("=",)) | s.Call(_, (key, group)):
            key, group = (key, group) if names(key) & nouns.keys() else (group, key)
        case _:
            return None
    if not (referent := voice.referent(offset(group)[0])) or not names(key) & nouns.keys():
        return None
    if isinstance(test, s.Call):
        column = voice.collections.get(getattr(group, "name", ""))
        fits = (
            isinstance(key, s.Name)
            and isinstance(column, s.Attribute)
            and column.subject == s.Name(test.name)
        )
    else:
        fits = (
            isinstance(key, s.Attribute)
            and isinstance(key.subject, s.Name)
            and column_noun(key.name) == referent.noun
        )
    link = "with" if referent.noun.startswith("value of ") else preposition(referent.noun, "of")
    return f"{link} {voice.term(group)}" if fits else None


def own_name(voice: Speaker, term: s.Expression, owner: s.Expression) -> str | None:
    """The name of the owner's attribute, or of its decided value, that the term is."""
    match term:
        case s.Attribute(subject, name) if subject == owner:
            return spaced(name)
        case s.Call(name, (subject,)) if subject == owner and (voice.is_value(term) or name == "position"):
            return voice.value_noun(term) if voice.is_value(term) else name
    return None


def qualifier(voice: Speaker, variable: str, test: s.Expression) -> str | None:
    """Words after a noun, for a test that mentions its variable once."""
    if uses(variable, test) != 1:
        return _far(voice, s.Name(variable), test)
    itself, noun = s.Name(variable), voice.referents[variable].noun
    core, no = (test.operand, "not") if isinstance(test := unnegated(test), s.Not) else (test, "")
    match core:
        case s.Member(subject, s.Listed(items)) if subject == itself:
            return f"{'other than' if no else 'among'} {listing(spelt(item.value) for item in items)}"
        case s.Attribute(subject, name) if subject == itself:
            return joined(no, "marked", f'"{spaced(name)}"')
        case s.Attribute(subject, name) if shift(subject) == (itself, 1) and (word := modifier(name)):
            return joined(no, "followed by", Kind(noun, word).some())
        case s.Aggregate(
            s.Fold.ANY, _, s.Scope((s.Call(name, (who, *ends)),), s.Compare((a, at, b), ("<=", "<=")))
        ) if at == itself and ends == [a, b] and name not in voice.decisions:
            return f"{'outside' if no else 'during'} {voice.term(who)}'s {spaced(name)}"
        case s.Compare((s.Arithmetic("-", end, s.Number(int(width))), middle, same), ("<", "<=")) if (
            end == same and not no and (own := own_name(voice, middle, itself))
        ):
            return f"in the {width} {plural(own)} up to {voice.term(end)}"
        case s.Member(left, s.Listed() as listed) if own := own_name(voice, left, itself):
            return joined("whose", own, "is", no, voice.term(listed))
        case s.Compare((_, _)):
            return _compared(voice, itself, core)
        case s.Compare((low, middle, high), ("<=", "<=")) if not no:
            span = extent(((">=", low), ("<=", high)), voice.term)
            return (
                span
                if middle == itself
                else (own := own_name(voice, middle, itself))
                and f"whose {own} {PLAIN.verb('be', is_plural(own))} {span}"
            )
        case s.Call(name, arguments) if name not in voice.decisions and itself in arguments:
            others = listing(voice.term(a) for a in arguments if a not in (itself, s.Wildcard()))
            if name in STATES and len(arguments) == 2 and is_time(noun) and arguments[1] == itself:
                return joined("when", others, "is", no, STATES[name])
            when = voice.referent(offset(arguments[-1])[0])
            if name in STATES and arguments[:-1] == (itself,) and when and is_time(when.noun):
                return joined(no, STATES[name], preposition(when.noun), others)
            partners = f"{'with' if arguments[0] == itself else 'for'} {others}" * (others != listing([]))
            return joined(no, "listed", partners, "in", name)
        case s.Call(name, (owner, need)) if name not in voice.decisions and (
            own := own_name(voice, need, itself)
        ):
            return joined("whose", own, "is", no, "listed for", voice.term(owner), "in", name)
    return None


def distance_between(test: s.Expression) -> tuple[s.Expression, s.Expression, tuple[Limit, ...]] | None:
    """The two objects whose distance the test limits, by the same two coordinates of each."""
    match bounded(test):
        case s.Call(
            "distance", (s.Attribute(one, x), s.Attribute(a, y), s.Attribute(other, x2), s.Attribute(b, y2))
        ), limits if (one, other, x, y) == (a, b, x2, y2):
            return one, other, limits
    return None


def _far(voice: Speaker, itself: s.Name, test: s.Expression) -> str | None:
    """`more than 50 away from that depot`."""
    if (
        not (found := distance_between(unnegated(test)))
        or uses(itself.name, test) != 2
        or itself not in found[:2]
    ):
        return None
    one, other, limits = found
    return f"{extent(limits, voice.term)} away from {voice.term(other if one == itself else one)}"


def _compared(voice: Speaker, itself: s.Name, test: s.Compare) -> str | None:
    (left, right), sign, noun = test.operands, test.operators[0], voice.referents[itself.name].noun
    if itself.name in names(right):
        left, sign, right = right, MIRRORED[sign], left
    other = voice.term(right)
    if left == itself:
        name = voice.object(noun, right.value).text if isinstance(right, s.Text | s.Number) else other
        if sign == "!=" or (sign in _SPANS and is_time(noun)):
            return _SPANS[sign].format(name)
        return joined("that is", RELATIONS[sign], other)
    if not (own := own_name(voice, left, itself)):
        return None
    if isinstance(right, s.Attribute) and spaced(right.name) == own and sign in ("=", "!="):
        return joined(
            f"with the same {own} as" if sign == "=" else f"with a different {own} from",
            voice.term(right.subject),
        )
    if sign == "=" and voice.is_value(left) and voice.counted(right):
        return f"whose {own} is the last"
    is_moment = voice.is_moment(left) or (isinstance(right, s.Text) and sign not in ("=", "!="))
    relation = (ORDERS if is_moment else RELATIONS)[sign]
    if is_moment and own in ("arrives", "begins", "ends", "leaves", "starts"):
        return joined("that", own, relation or "at", other) if sign != "!=" else f"whose {own} is not {other}"
    return joined("whose", own, "are" if is_plural(own) else "is", relation, other)
