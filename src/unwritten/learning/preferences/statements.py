"""The given statements, before and after their weights are learned."""

from collections.abc import Sequence
from dataclasses import replace

from unwritten.data.examples import Examples
from unwritten.findings import Finding, Findings
from unwritten.rules.english import english
from unwritten.rules.syntax import Decision, Force, Model, Rule, Status


def active_preferences(given: Model | None) -> list[Rule]:
    return [rule for rule in given.active if rule.force is not Force.MUST] if given else []


def unweighted(rule: Rule) -> Rule:
    return replace(rule, weight=1)


def with_hard(given: Model | None, learned: Findings, examples: Examples) -> Model:
    model = given or Model(examples.decisions)
    new = [finding.rule for finding in learned.found if finding.rule not in model.rules]
    return replace(model, rules=(*model.rules, *new))


def reweighed(
    given: Model | None, found: Sequence[Finding], decisions: tuple[Decision, ...], keep_rest: bool
) -> tuple[Model | None, list[Finding], list[Rule]]:
    """The model with new weights in the place of the old; the findings; and what was switched off.

    A comment that is a rule's own English states the weight, so it is written again. Any other is kept.
    """
    if given is None:
        return None, list(found), []
    waiting = {unweighted(f.rule): f.rule for f in found if f.rule.status is Status.ON}
    rules, dropped = [], []
    for rule in given.rules:
        if rule.force is Force.MUST or rule.status is Status.OFF:
            rules.append(rule)
        elif new := waiting.pop(unweighted(replace(rule, status=Status.ON)), None):
            is_own = rule.comment.split() in ([], english(rule, decisions).split())
            rules.append(replace(new, comment=english(new, decisions) if is_own else rule.comment))
        elif rule.status is Status.HUNCH or (keep_rest and not found):
            rules.append(rule)
        else:
            rules.append(replace(rule, status=Status.OFF))
            dropped.append(rule)
    return replace(given, rules=tuple(rules)), list(found), dropped
