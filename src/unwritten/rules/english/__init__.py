"""Rules as English sentences. Only the rule and the `decide` lines are seen, never the data."""

from collections.abc import Mapping

from unwritten.rules import syntax as s
from unwritten.rules.english.actions import action_english
from unwritten.rules.english.clauses import Tone, frame_of
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.idioms import statement
from unwritten.rules.english.idioms.runs import Run
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.places import fillers
from unwritten.rules.english.tables import about_tables
from unwritten.rules.english.terms import term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import Label, listing, sentence, spelt

__all__ = ["case_english", "english"]


def english(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> str:
    """One sentence that says what the rule or preference says."""
    if rule.effect:
        return action_english(rule, decisions)
    if not decisions and (said := about_tables(rule)):
        return said
    nouns = [frame_of(decision).noun(i) for decision in decisions for i in range(len(decision.dimensions))]
    return sentence(_said(Voice.of(rule, decisions), rule), nouns)


def _said(voice: Voice, rule: s.Rule) -> str:
    if rule.force is s.Force.MUST:
        return statement(voice, rule)
    opening = Opening.of(voice, rule.scope)
    price = f"a {'reward' if rule.weight < 0 else 'penalty'} of {spelt(abs(rule.weight))}"
    if rule.force is s.Force.MINIMISE:
        return opening.before(lambda inner: _objective(inner, rule, price))
    nouns = [voice.nouns.get(variable, "") for variable in opening.variables]
    if rule.force is s.Force.PREFER_NEAR:
        rate = "for each unit by which it is missed"
    elif nouns:
        rate = f"for each {listing(nouns) if len(set(nouns) - {''}) == len(nouns) else 'case'} where it fails"
    else:
        rate = "if it fails"
    wish = "it is better if this fails:" if rule.weight < 0 else "preferably,"
    return f"{wish} {statement(voice, rule)} ({price} {rate})"


def _objective(voice: Voice, rule: s.Rule, price: str) -> str:
    match quantity := rule.body:
        case s.Aggregate(s.Fold.COUNT, _, scope) if pattern := voice.matching(scope):
            return f"there is {price} each time {frame_of(pattern.decision).clause(fillers(voice, pattern))}"
    if voice.asked(quantity) or isinstance(
        quantity, s.Not | s.And | s.Or | s.Implies | s.Iff | s.Compare | s.Member
    ):
        return f"there is {price} if {condition(voice, quantity)}"
    direction = "high" if rule.weight < 0 else "low"
    return f"{term(voice, quantity)} should be as {direction} as possible ({price} for each unit)"


def case_english(rule: s.Rule, decisions: tuple[s.Decision, ...], where: Mapping[str, Label]) -> str:
    """One case of a rule as a demand, without a capital or a full stop: `day 12 needs at least one nurse`."""
    voice = Voice.of(rule, decisions)
    own = Opening.of(voice, rule.scope).variables
    voice = voice.at({variable: label for variable, label in where.items() if variable in own})
    if run := Run.of(voice, rule.body):
        return run.demand(voice, Tone(must=True))
    return condition(voice, rule.body, Tone(must=True))
