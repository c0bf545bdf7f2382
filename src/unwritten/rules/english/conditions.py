"""Any condition as a clause."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from functools import cache
from itertools import takewhile

from unwritten.rules import syntax as s
from unwritten.rules.build import compare, plus
from unwritten.rules.english.amounts import (
    OPPOSITE,
    ORDERS,
    Limit,
    amount,
    bounded,
    extent,
    multiple,
    surplus,
)
from unwritten.rules.english.clauses import PLAIN, Parts, Tone
from unwritten.rules.english.counts import against, counting, parts
from unwritten.rules.english.patterns import offset
from unwritten.rules.english.places import STATES, members_of
from unwritten.rules.english.scopes import scope
from unwritten.rules.english.series import series
from unwritten.rules.english.shares import proportion
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.terms import operand_text, term, together
from unwritten.rules.english.words import (
    indefinite,
    is_plural,
    is_time,
    joined,
    listing,
    modifier,
    plural,
    preposition,
    spelt,
)

_BEFORE_A_PHRASE = re.compile(r" (?=(?:on|in|at|for) )")
_NUMBERED = "1, 2, 3 and so on, without a gap or a repeat"


def condition(voice: Speaker, expression: s.Expression, tone: Tone = PLAIN) -> str:
    if pattern := voice.asked(expression):
        return parts(voice, pattern, tone).text
    be, there_be = tone.verb("be"), Tone(must=tone.must).verb("be")
    match expression:
        case s.Not(operand):
            return condition(voice, operand, ~tone)
        case s.Compare():
            return _comparison(voice, expression, tone)
        case s.And() if bounded(expression) and not tone.negated:
            return _comparison(voice, expression, tone)
        case s.And(operands) | s.Or(operands):
            return _junction(voice, operands, isinstance(expression, s.And), tone)
        case s.Member(item, s.Listed() as listed):
            return f"{term(voice, item)} {be} {term(voice, listed)}"
        case s.Member(item, collection):
            return f"{term(voice, item)} {be} {members_of(voice, collection).some()}"
        case s.Attribute(subject, name) if word := modifier(name):
            if (owner := voice.referent(offset(subject)[0])) and owner.noun:
                return f"{term(voice, subject)} {be} {indefinite(f'{word} {owner.noun}', owner.noun)}"
        case s.Call(name, arguments) if not voice.is_value(expression):
            return _fact(voice, name, arguments, tone)
        case s.Aggregate(s.Fold.ANY, _, over):
            return f"there {there_be} {'no' if tone.negated else 'some'} {scope(voice, over)[1]}"
        case s.Implies() | s.Iff() | s.Conditional() | s.Aggregate() if tone.negated:
            return f"it {be} the case that {voice.nested(expression)}"
        case s.Aggregate():
            return _whole(voice, expression, tone)
        case s.Iff(left, right):
            return f"{voice.nested(left, tone)} if and only if {voice.nested(right)}"
        case s.Implies(premise, then) | s.Conditional(premise, then):
            text = f"if {side_of(voice, premise)}, then {side_of(voice, then, tone)}"
            otherwise = getattr(expression, "otherwise", None)
            return f"{text}; otherwise {side_of(voice, otherwise, tone)}" if otherwise else text
    return f"{term(voice, expression)} {there_be} {'false' if tone.negated else 'true'}"


def side_of(voice: Speaker, part: s.Expression, tone: Tone = PLAIN) -> str:
    return (voice.condition if isinstance(part, s.And | s.Or) else voice.nested)(part, tone)


def _fact(voice: Speaker, name: str, arguments: tuple[s.Expression, ...], tone: Tone) -> str:
    if name in voice.decisions:
        return f"{name} {tone.verb('hold')} for {together(voice, arguments)}"
    if len(arguments) != 2:
        return f"{name} {tone.verb('list')} {together(voice, arguments)}"
    who, what = (together(voice, (argument,)) for argument in arguments)
    if name in STATES and (when := voice.referent(offset(arguments[1])[0])) and is_time(when.noun):
        return joined(who, tone.verb("be"), STATES[name], preposition(when.noun), what)
    return f"{name} {tone.verb('list')} {who} with {what}"


def sharing(clauses: Sequence[Parts], word: str) -> str | None:
    """What one subject has in several clauses, with their common start and end said once."""
    if len({(clause.subject, clause.verb) for clause in clauses}) > 1:
        return None

    def common(lists: list[list[str]]) -> list[str]:
        return [same[0] for same in takewhile(lambda some: len(set(some)) == 1, zip(*lists, strict=False))]

    phrases = [_BEFORE_A_PHRASE.split(clause.rest) for clause in clauses]
    start = common([some[:-1] for some in phrases])
    end = common([some[: len(start) : -1] for some in phrases])[::-1]
    items = [" ".join(some[len(start) : len(some) - len(end)]) for some in phrases]
    return joined(
        *start, "either" if word == "or" else "both" * (len(items) == 2), listing(items, word), *end
    )


def _junction(voice: Speaker, operands: tuple[s.Expression, ...], is_and: bool, tone: Tone) -> str:
    literals = [voice.literal(operand) for operand in operands]
    clauses = [parts(voice, found[0], Tone(must=True)) for found in literals if found and found[1]]
    # An indefinite subject may be someone else in each clause.
    if len(clauses) == len(operands) and not any(
        re.match("(an?|some) ", clause.subject) for clause in clauses
    ):
        verb, every = clauses[0].plural_verb.removeprefix("must "), "both" if len(operands) == 2 else "all"
        if rest := sharing(clauses, "and" if is_and else "or"):
            return joined(clauses[0].subject, tone.verb(verb), rest)
        if is_and and len({(clause.verb, clause.rest) for clause in clauses}) == 1:
            said = tone.verb(verb, many=True)
            words = (
                (said, every) if said.startswith("are") else (said.removesuffix(verb).strip(), every, verb)
            )
            return joined(listing(clause.subject for clause in clauses), *words, clauses[0].rest)
    bounds = [found for operand in operands if (found := bounded(operand))]
    if not (is_and or tone.negated) and len(bounds) == len(operands) and len(dict(bounds)) == 1:
        options = (extent(limits, voice.term).removeprefix("exactly ") for _, limits in bounds)
        return f"{being(voice, bounds[0][0], tone)} either {listing(options, 'or')}"
    texts = [voice.nested(operand, tone) for operand in operands]
    return listing(texts) if is_and != tone.negated else f"either {listing(texts, 'or')}"


def _whole(voice: Speaker, aggregate: s.Aggregate, tone: Tone) -> str:
    """What holds of an aggregate's cases together."""
    assert aggregate.term
    found = None if aggregate.fold is s.Fold.ALL else series(voice, aggregate)
    match aggregate.fold, found and found.values():
        case s.Fold.ALLDIFFERENT, str(values):
            return f"{values} {tone.verb('be', many=True)} all different"
        case s.Fold.GAPLESS, str(values):
            return f"{values} {tone.verb('run', many=True)} {_NUMBERED}"
        case s.Fold.ALLDIFFERENT, _ if found:
            have = replace(tone, limiting=True).verb("have", many=True)
            some = f"of {found.whose}".removeprefix("of the ")
            return joined("no two", some, have, "the same", term(voice, found.what), found.where)
        case s.Fold.NO_OVERLAP, _ if found:
            if isinstance(aggregate.term, s.Call) and isinstance(
                gap := aggregate.term.arguments[1], s.Number
            ):
                apart = f"at least {found.length(gap.value)} apart (going by {found.columns})"
                return joined(found.whose, found.where, tone.verb("be", many=True), apart)
            never = "must not" if tone.must else "never"
            return joined(found.whose, found.where, never, f"overlap ({found.timing()})")
    inner, over = scope(voice, aggregate.scope)
    match aggregate.fold, aggregate.term:
        case s.Fold.NO_OVERLAP, s.Call(_, (start, length)):
            spans = f"the spans from {term(inner, start)} for {term(inner, length)}"
            return f"over each {over}, {spans} {(~tone).verb('overlap', many=True)}"
        case s.Fold.GAPLESS, _:
            return f"over each {over}, {term(inner, aggregate.term)} {tone.verb('run')} {_NUMBERED}"
        case s.Fold.ALLDIFFERENT, _:
            return f"{term(inner, aggregate.term)} {tone.verb('be')} different for each {over}"
    return f"for each {over}, {condition(inner, aggregate.term, tone)}"


def _comparison(voice: Speaker, comparison: s.Expression, tone: Tone) -> str:
    if (found := voice.literal(comparison)) and not found[1]:
        return parts(voice, found[0], ~tone).text
    if isinstance(comparison, s.Compare) and (tone.negated or len(comparison.operators) > 2):
        if len(signs := comparison.operators) == 1:
            return _comparison(voice, replace(comparison, operators=(OPPOSITE[signs[0]],)), ~tone)
        links = (s.Compare(comparison.operands[i : i + 2], (sign,)) for i, sign in enumerate(signs))
        return f"({_junction(voice, tuple(links), True, tone)})"
    quantity, limits = bounded(comparison) or (comparison, ())
    limits = tuple((sign, voice.settled(limit)) for sign, limit in limits)
    tone = replace(tone, limiting=[sign for sign, _ in limits] == ["<="])

    @cache  # a limit is tried in several forms, which would double the work at each level of nesting
    def say(part: s.Expression) -> str:
        if isinstance(part, s.Number) and voice.sort_of(quantity) is s.Sort.TIME and 0 <= part.value < 23.99:
            return spelt(time(*divmod(round(part.value * 60), 60)))
        is_letter = isinstance(part, s.Name) and (referent := voice.referent(part)) and referent.label is None
        return operand_text(voice, part) if is_letter else term(voice, part)

    match quantity, limits:
        case s.Arithmetic("mod", whole, step), (("=" | "!=" as equality, s.Number(0)),) if (
            voice.depends_on_decisions(whole)
        ):
            verb, (factor, value) = Tone(equality == "!=", tone.must), multiple(whole)
            if factor == 60 and voice.sort_of(value) is s.Sort.TIME:
                return f"{being(voice, value, verb)} at a multiple of {term(voice, step)} minutes"
            return f"{being(voice, whole, verb)} a multiple of {term(voice, step)}"
    if said := proportion(voice, quantity, limits, tone) or _difference(voice, quantity, limits, tone):
        return said
    how_many = amount(limits, say) or against(voice, quantity, limits)
    if how_many and (counted := counting(voice, quantity, how_many, tone)):
        return counted
    if average := _weighted(voice, quantity, limits):
        return f"{average[0]} {tone.verb('be')} {extent(average[1], say)}"
    if total := summed(voice, quantity, tone):
        return f"{total} {extent(limits, say)}"
    match limits:
        case (("=" | "!=" as sign, limit),):
            equal = "equal to" * (not isinstance(limit, s.Number | s.Text | s.Truth | s.Name | s.Attribute))
            return joined(being(voice, quantity, Tone(sign == "!=", tone.must)), equal, say(limit))
        case ((sign, limit),) if voice.is_moment(quantity):
            return joined(being(voice, quantity, tone), ORDERS[sign], say(limit))
    return f"{being(voice, quantity, tone)} {extent(limits, say)}"


def _difference(voice: Speaker, quantity: s.Expression, limits: tuple[Limit, ...], tone: Tone) -> str | None:
    """`a - b >= 2` as `a is at least 2 more than b`."""
    match quantity, limits:
        case s.Arithmetic("-", left, right), (("<=" | "=" | ">=" as sign, s.Number(gap)),) if (
            voice.nouns and not _is_formula(left) and not _is_formula(right)
        ):
            limit = ((sign, plus(right, gap)),)
        case _:
            return None
    if not gap:
        return _comparison(voice, compare(left, sign, right), tone)
    if (how_many := against(voice, left, limit)) and (counted := counting(voice, left, how_many, tone)):
        return counted
    size, is_more = surplus(sign, gap)
    way = "more than" if is_more else "less than"
    if isinstance(left, s.Name) and (own := voice.referent(left)) and voice.is_moment(left):
        way = joined(own.noun if abs(gap) == 1 else plural(own.noun), "after" if is_more else "before")
    return joined(being(voice, left, tone), size, way, term(voice, right))


def _is_formula(part: s.Expression) -> bool:
    return isinstance(part, s.Arithmetic | s.Number) or getattr(part, "fold", None) in (
        s.Fold.MIN,
        s.Fold.MAX,
    )


def being(voice: Speaker, quantity: s.Expression, tone: Tone) -> str:
    """`that product's units are`."""
    name = (
        getattr(quantity, "name", "") if isinstance(quantity, s.Attribute) or voice.is_value(quantity) else ""
    )
    subject = (operand_text if isinstance(quantity, s.Name) else term)(voice, quantity)
    return f"{subject} {tone.verb('be', is_plural(name))}"


def _weighted(
    voice: Speaker, quantity: s.Expression, limits: tuple[Limit, ...]
) -> tuple[str, tuple[Limit, ...]] | None:
    """`sum(protein * kg) >= 18 * sum(kg)` as an average, and its limits."""
    factors, wholes = zip(*(multiple(limit) for _, limit in limits), strict=True)
    averages = tuple(zip((sign for sign, _ in limits), map(s.Number, factors), strict=True))
    match quantity, list(set(wholes)):
        case s.Aggregate(s.Fold.SUM, _, over) as part, [s.Aggregate(s.Fold.COUNT) as whole] if (
            (ours := voice.matching(over)) and (theirs := voice.counted(whole)) and ours.is_like(theirs)
        ):
            return term(voice, replace(part, fold=s.Fold.MEAN)), averages
        case s.Aggregate(s.Fold.SUM) as part, [s.Aggregate(s.Fold.SUM) as whole]:
            found, weights = series(voice, part), series(voice, whole)
        case _:
            return None
    match found and found.what, weights:
        case s.Arithmetic("*", one, other), _ if (
            found and weights and replace(found, what=weights.what) == weights
        ):
            if weights.what in (one, other) and weights.name:
                what = weights.phrase(f"average {term(voice, one if weights.what == other else other)}")
                return f"{what}, weighted by {weights.name},", averages
    return None


def summed(voice: Speaker, total: s.Expression, tone: Tone = PLAIN) -> str | None:
    """`the hours of the nurse's shifts add up to`."""
    found = series(voice, total) if isinstance(total, s.Aggregate) and total.fold is s.Fold.SUM else None
    if not (found and found.name):
        return None
    subject = found.phrase(found.name) if found.whose else found.values()
    return f"{subject} {tone.verb('add', is_plural(found.name) or not found.whose)} up to"
