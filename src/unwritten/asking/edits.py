"""What a person writes into the rules file between two answers."""

from dataclasses import replace

from unwritten.rules.printer import rule_id
from unwritten.rules.syntax import Model, Status


def edits_between(before: Model, after: Model) -> Model:
    """`after` with only the statements that are new or changed. One that was deleted is switched off."""
    same = {(rule, rule.comment) for rule in before.rules}
    present = set(map(rule_id, after.rules))
    changed = [rule for rule in after.rules if (rule, rule.comment) not in same]
    deleted = [replace(rule, status=Status.OFF) for rule in before.rules if rule_id(rule) not in present]
    return replace(after, rules=(*changed, *deleted))


def with_edits(model: Model, edits: Model | None) -> Model:
    """An edited statement takes the place of the model's own, and new ones follow."""
    if edits is None:
        return model
    edited = {rule_id(rule): rule for rule in edits.rules}
    kept = [edited.pop(rule_id(rule), rule) for rule in model.rules]
    return replace(edits, rules=(*kept, *edited.values()))
