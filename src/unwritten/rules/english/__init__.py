"""Rules as English sentences."""

from unwritten.rules.printer import rule_text
from unwritten.rules.syntax import Decision, Rule


def english(rule: Rule, decisions: tuple[Decision, ...]) -> str:
    """One sentence that says what the rule says."""
    return f"This holds: {rule_text(rule)}."
