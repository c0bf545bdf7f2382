"""Words for the places of a clause: one object, or the kind of objects that pass some tests."""

from collections.abc import Mapping, Sequence

from unwritten.rules import syntax as s
from unwritten.rules.english import conditions, groups, terms
from unwritten.rules.english.amounts import (
    MIRRORED,
    OPPOSITE,
    RELATIONS,
)
from unwritten.rules.english.clauses import PLAIN, REGION, Fillers, Frame, Kind, Phrase, frame_of
from unwritten.rules.english.patterns import (
    Choice,
    Pattern,
    group,
    is_choice,
    shift,
    spanning,
    uses,
)
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import (
    is_plural,
    is_time,
    joined,
    listing,
    modifier,
    named,
    preposition,
    spelt,
)
from unwritten.rules.walk import names


def fillers(voice: Voice, pattern: Pattern) -> Fillers:
    frame = frame_of(pattern.decision)
    filled = {index: place(voice, frame, index, filler) for index, filler in enumerate(pattern.places)}
    if pattern.ties:
        filled[REGION] = Phrase(_tied(voice, pattern), bare=True)
    return filled


def _tied(voice: Voice, pattern: Pattern) -> str:
    """The conditions on several choices together."""
    frame, tied = frame_of(pattern.decision), {name for test in pattern.ties for name in names(test)}
    nouns = {c.variable: frame.noun(i) for i, c in pattern.choices.items() if c.variable in tied}
    if (words := region(voice, nouns, pattern.ties)) is not None:
        return words
    for variable, noun in nouns.items():
        voice = voice.binding(variable, noun, letter=True)
    tests = (
        voice.said[test].text if test in voice.said else conditions.nested(voice, test)
        for test in pattern.ties
    )
    return f"(for {listing(voice.referents[v].text for v in nouns)} where {listing(filter(None, tests))})"


def region(voice: Voice, nouns: Mapping[str, str], tests: Sequence[s.Expression]) -> str | None:
    """Where the objects of these variables lie, if that is all that the tests say."""
    said, rest = [], []
    for test in tests:
        if test in voice.said:
            said.append(voice.said[test].text)
        elif words := next(filter(None, (_within(voice, member, test) for member in nouns)), None):
            said.append(words)
        else:
            rest.append(test)
    if rest and len(set(nouns.values())) < len(nouns):
        return None
    where = groups.located(voice, nouns, rest)
    return None if where is None else " and ".join(filter(None, [*said, where]))


def place(voice: Voice, frame: Frame, index: int, filler: s.Expression | Choice) -> Phrase | Kind:
    noun = frame.noun(index)
    if not isinstance(filler, Choice) and is_choice(filler):
        filler = Choice("", None if filler == s.Wildcard() else filler)
    if isinstance(filler, Choice):
        among = Kind(noun) if filler.among is None else _among(voice, noun, filler.among)
        return kind(voice, filler.variable, filler.filters, among)
    if filler in voice.said:
        return voice.said[filler]
    if isinstance(filler := voice.settled(filler), s.Number | s.Text | s.Truth):
        return Phrase(named(noun, [filler.value], subject=index in (frame.subject, *frame.roles)))
    if (referent := voice.referent(filler)) and referent.label is not None and referent.noun != noun:
        return Phrase(named(noun, [referent.label]))  # a row's number, used as a column's
    text = terms.term(voice, filler)
    if not isinstance(filler, s.Arithmetic) or voice.referent(filler):
        return Phrase(text)
    if (step := shift(filler)) and terms.step_from(voice, filler):
        is_relative = is_time(noun) and abs(step[1]) > 1 and text.endswith(("later", "earlier"))
        return Phrase(text.removeprefix(f"the {noun} "), bare=True) if is_relative else Phrase(text)
    return Phrase(f"{noun} {text}")


def _among(voice: Voice, noun: str, collection: s.Expression) -> Kind:
    if collection in voice.said:
        return Kind(noun, within=voice.said[collection].text)
    match collection:
        case s.Listed(items) if items:
            return Kind(noun, labels=tuple(item.value for item in items))
        case s.Range(low, high):
            ends = (
                named(noun, [e.value]) if isinstance(e, s.Number | s.Text) else terms.term(voice, e)
                for e in (low, high)
            )
            return Kind(noun, within="from {} to {}".format(*ends))
    return Kind(noun, after=f"among ({terms.term(voice, collection)})")


def members_of(voice: Voice, collection: s.Expression, variable: str = "") -> Kind:
    """What a collection holds."""
    if noun := voice.noun_of(collection):
        return Kind(noun)
    noun = voice.nouns.get(variable, "")
    if isinstance(collection, s.Range):
        ends = (terms.term(voice, collection.low), terms.term(voice, collection.high))
        return Kind(noun or "whole number", within="from {} to {}".format(*ends))
    return _among(voice, noun or "value", collection)


def kind(voice: Voice, variable: str, filters: tuple[s.Expression, ...], members: Kind) -> Kind:
    """The members that pass the filters, each of which mentions the variable."""
    if members.labels and filters:
        members = Kind(members.noun, after=f"among {listing(map(spelt, members.labels))}")
    inner = voice.binding(variable, members.noun)
    placing = [test for test in filters if region(voice, {variable: members.noun}, [test]) is not None]
    within = [members.within, region(voice, {variable: members.noun}, placing)]
    before, after, rest = [members.before], [members.after], []
    for test in (test for test in filters if test not in placing):
        core, no = (test.operand, "non-") if isinstance(test, s.Not) else (test, "")
        if isinstance(core, s.Attribute) and core.subject == s.Name(variable) and modifier(core.name):
            before.append(f"{no}{modifier(core.name)}")
        elif words := _qualifier(inner, variable, test):
            after.append(words)
        else:
            rest.append(test)
    if rest:
        letter = inner.referents[variable].symbol
        tests = listing(
            (conditions.nested if len(rest) > 1 else conditions.condition)(inner, test) for test in rest
        )
        after.append(f"({joined(letter, 'where', tests)})")
    return Kind(
        members.noun,
        joined(*before),
        " and ".join(filter(None, after)),
        " and ".join(filter(None, within)),
        members.labels,
    )


def _within(voice: Voice, member: str, test: s.Expression) -> str | None:
    """`in that week`, `of each teacher`, where the group's noun says which attribute or column it is."""
    if span := spanning(member, test):
        other, start, end = span
        return f"under way at the {start} of {terms.term(voice, s.Name(other))}, going by {start} and {end}"
    variable = group(member, test)
    if variable is None or (referent := voice.referents.get(variable)) is None:
        return None
    match test:
        case s.Compare((s.Attribute(s.Name(), name), _)) if name.replace("_", " ") == referent.noun:
            pass
        case s.Call(name) if voice.columns.get(variable) == name:
            pass
        case _:
            return None
    phrase = voice.said.get(s.Name(variable), Phrase(referent.text))
    if phrase.bare:
        return phrase.text
    if is_plural(noun := referent.noun):  # an amount, such as hours, and not a place or an owner
        is_named = referent.label is not None
        return f"with {phrase.text if is_named else phrase.text.replace(noun, f'value of {noun}')}"
    return f"{preposition(noun, 'of')} {phrase.text}"


def _qualifier(voice: Voice, variable: str, test: s.Expression) -> str | None:
    """Words after a noun, for a test that mentions its variable once."""
    if uses(variable, test) != 1:
        return None
    itself, noun = s.Name(variable), voice.referents[variable].noun
    core, tone = (test.operand, ~PLAIN) if isinstance(test, s.Not) else (test, PLAIN)
    match core:
        case s.Compare((subject, s.Text() | s.Number() as other), ("!=",)) if (
            subject == itself and core is test
        ):
            return f"other than {named(noun, [other.value], subject=voice.is_agent(noun))}"
        case s.Member(subject, s.Listed(items)) if subject == itself:
            labels = listing(spelt(item.value) for item in items)
            return f"{'other than' if tone.negated else 'among'} {labels}"
        case s.Attribute(subject, name) if subject == itself:
            return f"whose {name} is {'false' if tone.negated else 'true'}"
        case s.Member(s.Attribute(subject, name), s.Listed() as listed) if subject == itself:
            return f"whose {name} {tone.verb('be')} {terms.term(voice, listed)}"
        case s.Compare((left, right), (operator,)):
            operator = OPPOSITE[operator] if tone.negated else operator
            for own, relation, limit in ((left, operator, right), (right, MIRRORED[operator], left)):
                if isinstance(own, s.Attribute) and own.subject == itself:
                    return joined("whose", own.name, "is", RELATIONS[relation], terms.term(voice, limit))
                if own == itself and isinstance(limit, s.Attribute):
                    return joined("that is", RELATIONS[relation], terms.term(voice, limit))
        case s.Call(name, (owner, s.Attribute(subject, need))) if subject == itself:
            if name not in voice.decisions:
                return f"whose {need} {tone.verb('be')} listed for {terms.term(voice, owner)} in {name}"
        case s.Call(name, arguments) if name not in voice.decisions and itself in arguments:
            others = tuple(a for a in arguments if a not in (itself, s.Wildcard()))
            link = "with" if arguments[0] == itself else "for"
            partners = f"{link} {terms.together(voice, others)}" if others else ""
            return joined("not" if tone.negated else "", "listed", partners, "in", name)
    return None


def is_simple(voice: Voice, variable: str, test: s.Expression) -> bool:
    """Whether the test can be said as words around the variable's noun."""
    return _qualifier(voice, variable, test) is not None
