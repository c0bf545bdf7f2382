"""A whole rule as people say it, with its variables introduced in place: `each nurse`, `a day`.

An idiom is a function of the rule's opening and its body. It returns None where it does not fit.
"""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import cases
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.idioms.bans import ban
from unwritten.rules.english.idioms.bounds import bound
from unwritten.rules.english.idioms.numbers import neighbours, whole_series
from unwritten.rules.english.idioms.pairs import (
    both_or_neither,
    pairing,
    repeat,
    succession,
    triple,
    whenever,
)
from unwritten.rules.english.idioms.runs import run_length
from unwritten.rules.english.idioms.symmetries import symmetry
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import uses
from unwritten.rules.english.voice import Voice
from unwritten.rules.walk import substitute

_IDIOMS = (
    ban, run_length, symmetry, both_or_neither, pairing, repeat, triple, succession, neighbours, whole_series,
    bound, whenever,
)  # fmt: skip


def statement(voice: Voice, rule: s.Rule) -> str:
    """What the rule asks, without a capital or a full stop."""
    if personal := _personal(voice, rule):
        return personal
    opening = Opening.of(voice, rule.scope)
    said = (idiom(opening, rule.body) for idiom in _IDIOMS)
    return next(filter(None, said), None) or opening.before(lambda inner: condition(inner, rule.body))


def _personal(voice: Voice, rule: s.Rule) -> str | None:
    """Ann has shift N on at most 3 days; the limit is 4 for Bo. A table says nothing of those not in it."""
    match rule.body:
        case s.Compare((quantity, s.Lookup(entries, s.Name(variable))), ("<=" | ">=" as sign,)) if entries:
            pass
        case _:
            return None
    own = [b for b in rule.scope.binders if isinstance(b, s.Each) and b.variable == variable]
    if not own or not isinstance(own[0].collection, s.Name) or uses(variable, rule) != 2:
        return None
    limit = entries[0][1]
    people = tuple(key for key, number in entries if number == limit)
    listed = s.Each(variable, s.Listed(people))
    binders = tuple(listed if b in own else b for b in rule.scope.binders if people[1:] or b not in own)
    first = s.Rule(replace(rule.scope, binders=binders), s.Compare((quantity, limit), (sign,)))
    said = statement(voice, first if people[1:] else substitute(first, {variable: people[0]}))
    others = tuple(entry for entry in entries if entry[1] != limit)
    return f"{said}; the {'limit' if sign == '<=' else 'minimum'} is {cases(others)}" if others else said
