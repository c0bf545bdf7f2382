"""Rules as English sentences. Only the rule and the `decide` lines are seen, never the data."""

from collections.abc import Mapping

from unwritten.rules import syntax as s
from unwritten.rules.english.actions import action_english
from unwritten.rules.english.clauses import Tone, frame_of
from unwritten.rules.english.counts import parts
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.rewording import without_lookups
from unwritten.rules.english.runs import Run
from unwritten.rules.english.scopes import opened
from unwritten.rules.english.statements import statement
from unwritten.rules.english.tables import about_tables
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import Label, listing, sentence, spelt

__all__ = ["case_english", "english"]


def english(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> str:
    """One sentence that says what the rule or preference says."""
    if rule.effect:
        return action_english(rule, decisions)
    if not decisions and (said := about_tables(rule)):
        return said
    rule = without_lookups(rule)
    nouns = [frame_of(decision).noun(i) for decision in decisions for i in range(len(decision.dimensions))]
    return sentence(_said(Voice.of(rule, decisions), rule), nouns)


def _said(voice: Voice, rule: s.Rule) -> str:
    if rule.force is s.Force.MUST:
        return statement(voice, rule)
    price = f"a {'reward' if rule.weight < 0 else 'penalty'} of {spelt(abs(rule.weight))}"
    if rule.force is s.Force.MINIMISE:
        return _objective(Opening(voice, rule.scope, rule.body), rule, price)
    nouns = [voice.nouns.get(variable, "") for variable in opened(voice, rule.scope)[0]]
    if rule.force is s.Force.PREFER_NEAR:
        rate = "for each unit by which it is missed"
    elif nouns:
        rate = f"for each {listing(nouns) if len(set(nouns) - {''}) == len(nouns) else 'case'} where it fails"
    else:
        rate = "if it fails"
    wish = "it is better if this fails:" if rule.weight < 0 else "preferably,"
    return f"{wish} {statement(voice, rule)} ({price} {rate})"


def _objective(opening: Opening, rule: s.Rule, price: str) -> str:
    voice, quantity = opening.voice, rule.body
    if pattern := voice.counted(quantity):
        text = f"there is {price} each time {parts(voice, pattern).text}"
    elif voice.asked(quantity) or isinstance(
        quantity, s.Not | s.And | s.Or | s.Implies | s.Iff | s.Compare | s.Member
    ):
        text = f"there is {price} if {voice.condition(quantity)}"
    else:
        best = (("early", "late") if voice.is_moment(quantity) else ("low", "high"))[rule.weight < 0]
        rate = f" ({price} for each unit)" * (abs(rule.weight) != 1)
        text = f"{voice.term(quantity)} should be as {best} as possible{rate}"
    return opening.closed(text, {})


def case_english(rule: s.Rule, decisions: tuple[s.Decision, ...], where: Mapping[str, Label]) -> str:
    """One case of a rule as a demand, without a capital or a full stop: `day 12 needs at least one nurse`."""
    voice = Voice.of(rule, decisions)
    own = opened(voice, rule.scope)[0]
    voice = voice.at({variable: label for variable, label in where.items() if variable in own})
    run = Run.of(voice, rule.body)
    return run.demand(Tone(must=True)) if run else voice.condition(rule.body, Tone(must=True))
