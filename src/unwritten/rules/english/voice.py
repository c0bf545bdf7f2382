"""The speaker, with the means to say any term and any condition."""

from unwritten.rules import syntax as s
from unwritten.rules.english import conditions, terms
from unwritten.rules.english.clauses import PLAIN, Tone
from unwritten.rules.english.speaker import Speaker


class Voice(Speaker):
    def term(self, expression: s.Expression) -> str:
        return terms.term(self, expression)

    def condition(self, expression: s.Expression, tone: Tone = PLAIN) -> str:
        return conditions.condition(self, expression, tone)
