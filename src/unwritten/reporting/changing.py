"""What a person can change on a rule's card: how much it binds, and its numbers."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from unwritten.errors import InputError
from unwritten.rules import syntax as s
from unwritten.rules.build import number
from unwritten.rules.english import english
from unwritten.rules.walk import map_children

# Limits are set to this and upwards, to find where the sentence has them.
_MARKER = 7_654_300


@dataclass(frozen=True)
class Blank:
    """One of a rule's limits, as a field of a form."""

    name: str
    value: float


def standing_of(rule: s.Rule) -> str:
    """`must`, `prefer`, `off` or `hunch`."""
    if rule.status is not s.Status.ON:
        return str(rule.status.value)
    return "must" if rule.force is s.Force.MUST else "prefer"


def blanks(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> list[str | Blank]:
    """The rule's sentence, with a blank for each limit that can be seen in it. Empty if there is none."""
    if rule.force is s.Force.MINIMISE:
        return []
    rule = s.Rule(rule.scope, rule.body)  # a preference's price has a field of its own
    found: list[Blank] = []

    def marker(name: str, value: float) -> float:
        found.append(Blank(name, value))
        return _MARKER + 2 * (len(found) - 1)  # two apart, since "1 to 2" may be worded "1 or 2"

    parts = re.split(r"(\d{7})", english(_with_limits(rule, marker), decisions))
    waiting = {str(_MARKER + 2 * k): blank for k, blank in enumerate(found)}
    said = [waiting.pop(part, part) for part in parts]
    # A sentence that repeats a limit, or computes with it, has no one place for it.
    is_garbled = any(isinstance(p, str) and p.isdecimal() and abs(int(p) - _MARKER) < 1000 for p in said)
    if is_garbled:
        return [english(rule, decisions), *found]
    return said if len(waiting) < len(found) else []


def changed(rule: s.Rule, form: Mapping[str, str]) -> s.Rule:
    """The rule as the controls of card.html leave it. A field that the form lacks changes nothing."""
    rule = _with_limits(rule, lambda name, value: _typed(form[name]) if name in form else value)
    match form.get("standing"):
        case "must" if rule.force is not s.Force.MINIMISE:
            return replace(rule, status=s.Status.ON, force=s.Force.MUST, weight=1)
        case "prefer":
            force = s.Force.PREFER if rule.force is s.Force.MUST else rule.force
            rule = replace(rule, status=s.Status.ON, force=force)
        case "off":
            rule = replace(rule, status=s.Status.OFF)
    if "weight" in form and rule.force is not s.Force.MUST:
        weight = abs(_typed(form["weight"]))
        rule = replace(rule, weight=number(-weight if rule.weight < 0 else weight).value)
    return rule


def _typed(text: str) -> float:
    if not re.fullmatch(r"-?\d{0,15}\.?\d{1,15}", text.strip()):  # what a browser sends for a number field
        raise InputError(f'"{text}" is not a number' if text.strip() else "a number is needed")
    return float(text)


def _with_limits(rule: s.Rule, change: Callable[[str, float], float]) -> s.Rule:
    """Limits are the numbers that the rule's condition compares something with, from left to right."""
    names: Iterator[str] = (f"limit{k}" for k in count())

    def visit(node: s.Node, is_limit: bool = False) -> Any:
        match node:
            case s.Number(value) if is_limit:
                new = change(next(names), value)
                return node if new == value else number(new)
            case s.Compare():
                return map_children(node, lambda operand: visit(operand, is_limit=True))
            case s.Member(item, s.Range(low, high)):
                return replace(
                    node, item=visit(item), collection=s.Range(visit(low, True), visit(high, True))
                )
            case s.Lookup(entries) if is_limit:
                return replace(node, entries=tuple((key, visit(own, True)) for key, own in entries))
            case s.Scope():
                return node
        return map_children(node, visit)

    return replace(rule, body=visit(rule.body))
