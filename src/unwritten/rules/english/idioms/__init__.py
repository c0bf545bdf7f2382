"""A whole rule as people say it, with its variables introduced in place: `each nurse`, `a day`.

An idiom is a function of the rule's opening and its body. It returns None where it does not fit.
"""

from unwritten.rules import syntax as s
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.idioms.bans import ban
from unwritten.rules.english.idioms.bounds import bound
from unwritten.rules.english.idioms.numbers import neighbours, whole_series
from unwritten.rules.english.idioms.pairs import both_or_neither, mirror, pairing, succession, whenever
from unwritten.rules.english.idioms.runs import run_length
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.voice import Voice


def statement(voice: Voice, rule: s.Rule) -> str:
    """What the rule asks, without a capital or a full stop."""
    opening = Opening.of(voice, rule.scope)
    idioms = (
        ban,
        run_length,
        mirror,
        both_or_neither,
        pairing,
        succession,
        neighbours,
        whole_series,
        bound,
        whenever,
    )
    said = (idiom(opening, rule.body) for idiom in idioms)
    return next(filter(None, said), None) or opening.before(lambda inner: condition(inner, rule.body))
