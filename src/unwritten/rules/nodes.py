"""Lark's parse tree -> syntax nodes. There is a method for each production of grammar.lark."""

import json
import math
from dataclasses import replace
from typing import Any, NoReturn

from lark import Token, Tree

from unwritten.errors import InputError, did_you_mean
from unwritten.rules import syntax as s
from unwritten.rules.names import normal

_FOLDS = {fold.value: fold for fold in s.Fold if fold not in (s.Fold.COUNT, s.Fold.ANY, s.Fold.SET)}


class _Refusal(Exception):
    """Text that fits the grammar but has no meaning, at the given node or else at the production."""


def _refuse(cause: str, node: s.Node | None = None) -> NoReturn:
    raise _Refusal(cause, node and node.at)


def _unquoted(token: str) -> str:
    try:
        text: str = json.loads(f'"{token[1:-1]}"', strict=False)
        text.encode()
    except ValueError:
        _refuse(f"{token} has a broken escape. Write a backslash as \\\\.")
    return text


def _constant(node: s.Expression) -> s.Constant:
    return node if isinstance(node, s.Constant) else _refuse("expected a number, or text in quotes", node)


def _number(node: s.Expression) -> s.Number:
    return node if isinstance(node, s.Number) else _refuse("expected a number", node)


def statement_of(tree: Tree[Token], line: int) -> s.Statement:
    """`line` is the line of the file on which the statement starts."""

    def built(part: Any) -> Any:
        if not isinstance(part, Tree):
            return part
        at = (line + part.meta.line - 1, part.meta.column)
        children = [built(child) for child in part.children]
        try:
            made = getattr(productions, part.data)(*children)
        except _Refusal as refusal:
            cause, place = refusal.args
            raise InputError(cause, None, *(place or at)) from None
        return replace(made, at=at) if isinstance(made, s.Node) and made.at is None else made

    productions = _Productions()
    statement: s.Statement = built(tree)
    return statement


class _Productions:
    def decision(
        self, name: str, dimensions: tuple[s.Dimension, ...] | None, sort: str | None, values: Any
    ) -> s.Decision:
        sorts = {known.value: known for known in s.Sort}
        if sort and sort not in sorts:
            _refuse(f'"{sort}" is not one of {", ".join(sorts)}')
        if len({normal(d.name) for d in dimensions or ()}) < len(dimensions or ()):
            _refuse("two dimensions have one name. To share a set, write: home: team, away: team")
        decision = s.Decision(name, dimensions or (), sorts[sort or "boolean"])
        match decision.sort, values:
            case s.Sort.CATEGORY, s.Listed(items):
                return replace(decision, categories=tuple(dict.fromkeys(str(item.value) for item in items)))
            case s.Sort.CATEGORY, _:
                _refuse('a category lists its values, as in: category in {"red", "green"}')
            case s.Sort.INTEGER | s.Sort.REAL | s.Sort.TIME, s.Range(s.Number(low), s.Number(high)) if (
                low <= high
            ):
                return replace(decision, bounds=(low, high))
            case _, None:
                return decision
        _refuse("expected the range of a number or of hours, lowest first, such as 0..10", values)

    def dimensions(self, *dimensions: s.Dimension) -> tuple[s.Dimension, ...]:
        return dimensions

    def dimension(self, name: str, set_name: str | None) -> s.Dimension:
        return s.Dimension(name, set_name or normal(name))

    def known(self, name: str, *objects: s.Expression) -> s.Known:
        return s.Known(name, tuple(map(_constant, objects)))

    def codes(self, opening: str, *codes: s.Expression) -> s.Codes:
        return s.Codes(tuple(str(_constant(code).value) for code in codes), opening.startswith("away"))

    def reading(self, _: str, *options: tuple[str, str]) -> s.ReadWith:
        return s.ReadWith(options)

    def option(self, name: str, sign: str, value: Token) -> tuple[str, str]:
        return (name, _unquoted(value)) if sign == "=" else _refuse('an option has the form: layout = "grid"')

    def rule(
        self, switch: str | None, force: tuple[s.Force, float] | None, scope: s.Scope | None, body: Any
    ) -> s.Rule:
        status = s.Status(switch[:-1].strip()) if switch else s.Status.ON
        kind, weight = force or (s.Force.MUST, 1)
        return s.Rule(scope or s.Scope(), body, kind, weight, status)

    def definition(self, switch: str | None, opening: str, scope: s.Scope, body: s.Expression) -> s.Rule:
        within = opening[:-1].split()[2:]
        precision = _number(self.number(Token("NUMBER", within[0]))).value if within else 0
        match scope.binders, body:
            case (s.Each(row, s.Name()),), s.Compare((s.Attribute(s.Name(owner)), _), ("=",)) if owner == row:
                return replace(self.rule(switch, None, scope, body), precision=precision)
        _refuse("a definition has the form: define: for r in TABLE: r.COLUMN = TERM", body)

    def effect(self, switch: str | None, opening: str, scope: s.Scope, body: s.Expression) -> s.Rule:
        match scope.binders[0], body:
            case s.Call(), s.Call() | s.Not(s.Call()) | s.Compare((s.Attribute(s.Call()), _), ("=",)):
                return replace(self.rule(switch, None, scope, body), effect=True)
        _refuse('an effect is "for ACTION(...):", then FACT(...), not FACT(...) or FACT(...).value = TERM')

    def force(self, word: str, weight: s.Expression, per_unit: str | None) -> tuple[s.Force, float]:
        value = _number(weight).value
        if word == "prefer":
            return s.Force.PREFER_NEAR if per_unit else s.Force.PREFER, value
        return s.Force.MINIMISE, value if word.startswith("min") else -value

    def scope(self, binders: tuple[s.Each | s.Call, ...], condition: s.Expression | None) -> s.Scope:
        return s.Scope(binders, condition)

    def binders(self, *parts: s.Expression) -> tuple[s.Each | s.Call, ...]:
        def binder(part: s.Expression) -> s.Each | s.Call:
            match part:
                case s.Member(s.Name(variable), collection):
                    return s.Each(variable, collection, at=part.at)
                case s.Call():
                    return part
            _refuse('expected "x in SET", a decision or a relation. A condition goes after "if".', part)

        return tuple(map(binder, parts))

    def conditional(self, *parts: s.Expression) -> s.Expression:
        return s.Conditional(*parts)

    def both_ways(self, *parts: s.Expression) -> s.Expression:
        return s.Iff(*parts)

    def one_way(self, *parts: s.Expression) -> s.Expression:
        return s.Implies(*parts)

    def disjunction(self, *parts: s.Expression) -> s.Expression:
        return s.Or(parts)

    def conjunction(self, *parts: s.Expression) -> s.Expression:
        return s.And(parts)

    def negated(self, operand: s.Expression) -> s.Expression:
        return s.Not(operand)

    def comparison(self, *parts: Any) -> s.Expression:
        operators: Any = tuple(str(token).replace("==", "=") for token in parts[1::2])
        return s.Compare(parts[::2], operators)

    def member(self, *parts: s.Expression) -> s.Expression:
        return s.Member(*parts)

    def non_member(self, item: s.Expression, collection: s.Expression) -> s.Expression:
        return s.Not(s.Member(item, collection, at=item.at))

    def between(self, *parts: s.Expression) -> s.Expression:
        return s.Range(*parts)

    def arithmetic(self, left: s.Expression, operator: Any, right: s.Expression) -> s.Expression:
        return s.Arithmetic(operator, left, right)

    def add(self, token: Token) -> str:
        return str(token)

    def multiply(self, token: Token) -> str:
        return str(token)

    def negative(self, operand: s.Expression) -> s.Expression:
        return s.Number(-operand.value) if isinstance(operand, s.Number) else s.Negative(operand)

    def bracketed(self, inside: s.Expression) -> s.Expression:
        return inside

    def number(self, token: Token) -> s.Expression:
        if len(token) > 100 or not math.isfinite(float(token)):
            _refuse("this number is too large")
        return s.Number(int(token) if token.isdigit() else float(token))

    def text(self, token: Token) -> s.Expression:
        return s.Text(_unquoted(token))

    def true(self) -> s.Expression:
        return s.Truth(True)

    def false(self) -> s.Expression:
        return s.Truth(False)

    def wildcard(self) -> s.Expression:
        return s.Wildcard()

    def variable(self, name: str) -> s.Expression:
        return s.Name(name)

    def name(self, token: Token) -> str:
        return _unquoted(token) if token.type == "QUOTED_NAME" else str(token)

    def attribute(self, subject: s.Expression, name: str) -> s.Expression:
        return s.Attribute(subject, name)

    def call(self, name: str, *arguments: s.Expression | None) -> s.Expression:
        return s.Call(name, tuple(filter(None, arguments)))

    def aggregate(self, name: str, term: s.Expression, scope: s.Scope) -> s.Expression:
        if name not in _FOLDS:
            _refuse(f'"{name}" does not take "for".{did_you_mean(name, _FOLDS)}')
        return s.Aggregate(_FOLDS[name], term, scope)

    def tally(self, opening: Token, scope: s.Scope) -> s.Expression:
        return s.Aggregate(s.Fold(opening[:-1].strip()), None, scope)

    def listed(self, *items: s.Expression) -> s.Expression:
        return s.Listed(tuple(map(_constant, items)))

    def collected(self, term: s.Expression, scope: s.Scope) -> s.Expression:
        return s.Aggregate(s.Fold.SET, term, scope)

    def lookup(self, *parts: Any) -> s.Expression:
        return s.Lookup(parts[:-1], parts[-1])

    def entry(self, key: s.Expression, value: s.Expression) -> tuple[s.Constant, s.Number]:
        return _constant(key), _number(value)
