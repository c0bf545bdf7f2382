"""Syntax trees as text that the parser reads back unchanged."""

import hashlib
import re
from dataclasses import replace
from enum import IntEnum, auto
from typing import assert_never

from unwritten.rules import syntax as s
from unwritten.rules.names import normal
from unwritten.rules.support import quoted, support_text

KEYWORDS = frozenset(
    {"_", "and", "decide", "div", "else", "false", "for", "if", "in", "mod", "not", "objects", "or"}
    | {"prefer", "minimise", "minimize", "maximise", "maximize", "then", "true"}
)


class _Binding(IntEnum):
    """How tightly a form holds together, loosest first."""

    CONDITIONAL = auto()
    IFF = auto()
    IMPLIES = auto()
    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARE = auto()
    RANGE = auto()
    SUM = auto()
    PRODUCT = auto()
    SIGN = auto()
    ATOM = auto()


def name_text(name: str) -> str:
    if re.fullmatch(r"[^\W\d]\w*", name) and name not in KEYWORDS:
        return name
    return "`" + quoted(name)[1:-1].replace("`", "\\u0060") + "`"


def expression_text(expression: s.Expression) -> str:
    return _form(expression)[0]


def _within(expression: s.Expression, binding: int) -> str:
    text, own = _form(expression)
    return text if own >= binding else f"({text})"


def _listing(expressions: tuple[s.Expression, ...]) -> str:
    return ", ".join(map(expression_text, expressions))


def _form(expression: s.Expression) -> tuple[str, _Binding]:
    b = _Binding
    match expression:
        case s.Number(value):
            return repr(value), b.SIGN if value < 0 else b.ATOM
        case s.Text(text):
            return quoted(text), b.ATOM
        case s.Truth(truth):
            return str(truth).lower(), b.ATOM
        case s.Name(name):
            return name_text(name), b.ATOM
        case s.Wildcard():
            return "_", b.ATOM
        case s.Attribute(subject, name):
            text = f"({subject.value})" if isinstance(subject, s.Number) else _within(subject, b.ATOM)
            return f"{text}.{name_text(name)}", b.ATOM
        case s.Call(name, arguments):
            head = f"`{name}`" if name in ("count", "any") else name_text(name)
            return f"{head}({_listing(arguments)})", b.ATOM
        case s.Not(s.Member(item, collection)):
            return f"{_within(item, b.RANGE)} not in {_within(collection, b.RANGE)}", b.COMPARE
        case s.Not(operand):
            return f"not {_within(operand, b.NOT)}", b.NOT
        case s.Negative(operand):
            return f"-{_within(operand, b.ATOM)}", b.SIGN
        case s.Arithmetic(operator, left, right):
            own = b.SUM if operator in "+-" else b.PRODUCT
            return f"{_within(left, own)} {operator} {_within(right, own + 1)}", own
        case s.Compare(operands, operators):
            first, *rest = (_within(operand, b.RANGE) for operand in operands)
            return first + "".join(f" {o} {t}" for o, t in zip(operators, rest, strict=True)), b.COMPARE
        case s.Member(item, collection):
            return f"{_within(item, b.RANGE)} in {_within(collection, b.RANGE)}", b.COMPARE
        case s.And(operands):
            return " and ".join(_within(operand, b.NOT) for operand in operands), b.AND
        case s.Or(operands):
            return " or ".join(_within(operand, b.AND) for operand in operands), b.OR
        case s.Implies(premise, conclusion):
            return f"{_within(premise, b.OR)} -> {_within(conclusion, b.IMPLIES)}", b.IMPLIES
        case s.Iff(left, right):
            return f"{_within(left, b.IMPLIES)} <-> {_within(right, b.IMPLIES)}", b.IFF
        case s.Conditional(condition, then, otherwise):
            head = f"if {_within(condition, b.IFF)} then {_within(then, b.IFF)}"
            return f"{head} else {expression_text(otherwise)}", b.CONDITIONAL
        case s.Range(low, high):
            return f"{_within(low, b.SUM)}..{_within(high, b.SUM)}", b.RANGE
        case s.Listed(items):
            return f"{{{_listing(items)}}}", b.ATOM
        case s.Lookup(entries, key):
            pairs = ", ".join(f"{expression_text(k)}: {expression_text(v)}" for k, v in entries)
            return f"{{{pairs}}}[{expression_text(key)}]", b.ATOM
        case s.Aggregate(fold, term, scope):
            inside = scope_text(scope) if term is None else f"{expression_text(term)} for {scope_text(scope)}"
            return f"{{{inside}}}" if fold is s.Fold.SET else f"{fold.value}({inside})", b.ATOM
    assert_never(expression)


def scope_text(scope: s.Scope) -> str:
    binders = ", ".join(
        expression_text(s.Member(s.Name(b.variable), b.collection) if isinstance(b, s.Each) else b)
        for b in scope.binders
    )
    return binders if scope.condition is None else f"{binders} if {expression_text(scope.condition)}"


def rule_text(rule: s.Rule) -> str:
    """The rule on one line, without its status and comment."""
    text = expression_text(rule.body)
    if rule.scope.binders:
        text = f"for {scope_text(rule.scope)}: {text}"
    if rule.effect:
        return f"effect: {text}"
    if rule.precision is not None:
        return f"define within {rule.precision}: {text}" if rule.precision else f"define: {text}"
    match rule.force:
        case s.Force.MUST:
            return text
        case s.Force.PREFER:
            return f"prefer {rule.weight}: {text}"
        case s.Force.PREFER_NEAR:
            return f"prefer {rule.weight} per unit: {text}"
        case s.Force.MINIMISE:
            return f"{'maximise' if rule.weight < 0 else 'minimise'} {abs(rule.weight)}: {text}"


def rule_id(rule: s.Rule) -> str:
    """A digest of what the rule says. Its weight, status and comment, and other rules, play no part."""
    return "r" + hashlib.sha256(rule_text(replace(rule, weight=1)).encode()).hexdigest()[:7]


def support_of(rule: s.Rule) -> s.Support | None:
    """The rule's evidence, unless the rule has been edited since it was learned."""
    return rule.support if rule.support and rule.support.rule == rule_id(rule) else None


def decision_text(decision: s.Decision) -> str:
    text = f"decide {name_text(decision.name)}"
    if decision.dimensions:
        parts = (
            name_text(d.name) + ("" if normal(d.name) == d.set else f": {name_text(d.set)}")
            for d in decision.dimensions
        )
        text += f"({', '.join(parts)})"
    if decision.sort is not s.Sort.BOOLEAN or not decision.dimensions:
        text += f": {decision.sort.value}"
    if decision.bounds:
        text += f" in {decision.bounds[0]}..{decision.bounds[1]}"
    if decision.categories:
        text += f" in {{{', '.join(map(quoted, decision.categories))}}}"
    return text


def _comment(text: str) -> list[str]:
    return [f"# {line}".rstrip() for line in text.splitlines()]


def model_text(model: s.Model) -> str:
    """The whole rules file."""
    lines = [f"unwritten {s.FORMAT_VERSION}", *_comment(model.header)]
    lines += map(decision_text, model.decisions)
    lines += (f"objects {name_text(known.set)}: {_listing(known.objects)}" for known in model.known)
    options = [f"{name_text(name)} = {quoted(value)}" for name, value in model.reading]
    listed = {"ignore": map(quoted, model.ignored), "away": map(quoted, model.away), "read": options}
    lines += (f"{word}: {text}" for word, items in listed.items() if (text := ", ".join(items)))
    for rule in model.rules:
        switch = "" if rule.status is s.Status.ON else f"{rule.status.value}: "
        evidence = support_text(support) if (support := support_of(rule)) else ""
        lines += ["", *_comment(rule.comment), *_comment(evidence), switch + rule_text(rule)]
    if model.footer:
        lines += ["", *_comment(model.footer)]
    return "\n".join(lines) + "\n"
