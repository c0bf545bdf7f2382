"""Rules as English sentences. Only the rule and the `decide` lines are seen, never the data."""

from collections.abc import Mapping

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import Frame, Tone
from unwritten.rules.english.idioms import Run, statement
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.phrases import condition, fillers, term
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import Label, joined, listing, sentence, spelt

__all__ = ["case_english", "english"]


def english(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> str:
    """One sentence that says what the rule or preference says."""
    voice = Voice.of(rule, decisions)
    if rule.force is s.Force.MUST:
        return sentence(statement(voice, rule))
    opening = Opening.of(voice, rule.scope)
    price = f"{'earns' if rule.weight < 0 else 'costs'} {spelt(abs(rule.weight))}"
    if rule.force is s.Force.MINIMISE:
        return sentence(opening.before(lambda inner: _objective(inner, rule.body, price)))
    nouns = [voice.nouns.get(variable) or variable for variable in opening.variables]
    cases = "case" if len(set(nouns)) < len(nouns) else listing(nouns) if nouns else ""
    rate = "per unit of the miss" if rule.force is s.Force.PREFER_NEAR else cases and f"per {cases}"
    wish = "it is better if this fails:" if rule.weight < 0 else "preferably,"
    return sentence(joined(wish, f"{statement(voice, rule)}; failing", price, rate))


def _objective(voice: Voice, quantity: s.Expression, price: str) -> str:
    match quantity:
        case s.Aggregate(s.Fold.COUNT, _, scope) if pattern := voice.matching(scope):
            return f"it {price} each time that {Frame(pattern.decision).clause(fillers(voice, pattern))}"
        case s.Not() | s.And() | s.Or() | s.Implies() | s.Iff() | s.Compare() | s.Member():
            return f"it {price} if {condition(voice, quantity)}"
    if voice.asked(quantity):
        return f"it {price} if {condition(voice, quantity)}"
    direction = "higher" if price.startswith("earns") else "lower"
    return f"the {direction} the better: {term(voice, quantity)}, of which each unit {price}"


def case_english(rule: s.Rule, decisions: tuple[s.Decision, ...], where: Mapping[str, Label]) -> str:
    """One case of a rule as a demand, without a capital or a full stop: `day 12 needs at least one nurse`."""
    voice = Voice.of(rule, decisions)
    own = Opening.of(voice, rule.scope).variables
    voice = voice.at({variable: label for variable, label in where.items() if variable in own})
    if run := Run.of(voice, rule.body):
        return run.demand(voice, Tone(must=True))
    return condition(voice, rule.body, Tone(must=True))
