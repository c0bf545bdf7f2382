"""A domain -> PDDL."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby

from unwritten.planning.formulas import UPDATES
from unwritten.planning.signature import (
    NUMERIC,
    OBJECT,
    Domain,
    Signature,
    Symbol,
    Type,
    action_word,
    has_only_costs,
)
from unwritten.planning.unions import without_unions
from unwritten.rules import syntax as s
from unwritten.rules.walk import descendants, fresh

_UPDATE_NAMES = {operator: name for name, operator in UPDATES.items()}


def number_text(value: float) -> str:
    """PDDL has no exponents."""
    return f"{Decimal(f'{value + 0.0:.12g}'):f}"


@dataclass(frozen=True)
class Spelling:
    """Writes formulas, with `terms` for the variables and `never` for a condition that cannot hold."""

    signature: Signature
    terms: Mapping[str, str]
    never: str = "or"

    def formula(self, expression: s.Expression) -> str:
        match expression:
            case s.Number(value):
                return number_text(value) if value >= 0 else f"(- 0 {number_text(-value)})"
            case s.Text(name):
                return name
            case s.Truth(truth):
                return self._form("and" if truth else self.never)
            case s.Name(word):
                return self.terms.get(word, f"?{word}")
            case s.Attribute(call):
                return self.formula(call)
            case s.Call(word, arguments):
                return self._form(self.signature.by_word[word].name, *arguments)
            case s.Not(operand):
                return self._form("not", operand)
            case s.Negative(operand):
                return self._form("-", s.Number(0), operand)
            case s.Arithmetic(operator, left, right):
                return self._form(operator, left, right)
            case s.Compare(operands, ("!=",)):
                return f"(not {self._form('=', *operands)})"
            case s.Compare(operands, (comparator,)):
                return self._form(comparator, *operands)
            case s.And(operands):
                return self._form("and", *operands)
            case s.Or(operands):
                return self._form("or", *operands)
            case s.Implies(premise, conclusion):
                return self._form("imply", premise, conclusion)
            case s.Aggregate(s.Fold.ALL, body, scope) if body:
                return self._form(f"forall ({_bound(scope)})", body)
            case s.Aggregate(s.Fold.ANY, _, s.Scope(_, body) as scope) if body:
                return self._form(f"exists ({_bound(scope)})", body)
        raise AssertionError(f"PDDL cannot say {expression}")

    def statement(self, rule: s.Rule) -> str:
        """A precondition, or an effect without a condition."""
        match rule.effect, rule.body:
            case True, s.Compare((target, s.Arithmetic(operator, left, amount))) if left == target:
                return self._form(_UPDATE_NAMES[operator], target, amount)
            case True, s.Compare(operands):
                return self._form("assign", *operands)
        return self.formula(rule.body)

    def _form(self, head: str, *operands: s.Expression) -> str:
        return f"({' '.join([head, *map(self.formula, operands)])})"


def _bound(scope: s.Scope) -> str:
    return _typed(
        (f"?{binder.variable}", tuple(binder.collection.name.split(" or ")))
        for binder in scope.binders
        if isinstance(binder, s.Each) and isinstance(binder.collection, s.Name)
    )


def _typed(items: Iterable[tuple[str, Type]], typing: bool = True) -> str:
    parts = []
    for type_, group in groupby(items, lambda item: item[1]):
        parts += [name for name, _ in group]
        if typing:
            parts += ["-", type_[0] if len(type_) == 1 else f"(either {' '.join(type_)})"]
    return " ".join(parts)


def domain_text(domain: Domain, header: str = "") -> str:
    """Each statement stands beside its comment. One that is switched off is only a comment."""
    signature = without_unions(domain.signature)
    never = fresh("never-observed", {symbol.key for symbol in signature.by_word.values()})
    active = [rule for rule in domain.rules if rule.status is s.Status.ON]
    if any(rule.body == s.Truth(False) for rule in active):
        # Every planner understands a predicate that nothing makes true; not all understand (or).
        signature = replace(signature, predicates={**signature.predicates, never: Symbol(never, "", ())})
    typing = bool(signature.parents)
    lines = [f"; {line}" for line in header.splitlines()]
    lines += [f"(define (domain {signature.name})", f"  (:requirements {_requirements(signature, active)})"]
    if typing:
        kinds = [(name, (parent,)) for name, parents in signature.parents.items() for parent in parents]
        lines.append(f"  (:types {_typed(sorted(kinds, key=lambda kind: _depth(kind[1], signature)))})")
    if signature.constants:
        lines.append(f"  (:constants {_typed(signature.constants.items(), typing)})")
    for section, symbols in ("predicates", signature.predicates), ("functions", signature.functions):
        if symbols:
            heads = (f"{symbol.name} {_parameters(symbol, typing)}".strip() for symbol in symbols.values())
            lines.append(f"  (:{section}" + "".join(f"\n    ({head})" for head in heads) + ")")
    for action in signature.actions.values():
        spelling = Spelling(signature, {p.word: p.name for p in action.parameters}, never)
        own = [rule for rule in domain.rules if action_word(rule) == action.word]
        lines += ["", f"  (:action {action.name}", f"    :parameters ({_parameters(action, typing)})"]
        for part in "precondition", "effect":
            lines += [
                f"    :{part} (and",
                *_statements([r for r in own if r.effect == (part == "effect")], spelling),
                "    )",
            ]
        lines.append("  )")
    return "\n".join([*lines, ")", ""])


def _depth(type_: Type, signature: Signature) -> tuple[int, Type]:
    """Some parsers want a type declared before its children."""
    return sum(signature.fits(type_, (name,)) for name in (OBJECT, *signature.parents)), type_


def _parameters(symbol: Symbol, typing: bool) -> str:
    return _typed(((parameter.name, parameter.type) for parameter in symbol.parameters), typing)


def _statements(rules: list[s.Rule], spelling: Spelling) -> Iterator[str]:
    texts = ["; " * (rule.status is not s.Status.ON) + spelling.statement(rule) for rule in rules]
    for text, rule in zip(texts, rules, strict=True):
        yield f"      {text:<40}  ; {rule.comment}" if rule.comment else f"      {text}"


def _requirements(signature: Signature, rules: list[s.Rule]) -> str:
    """The signature's own, and those that the statements need."""
    needed = [":strips", *[":typing"] * bool(signature.parents)]
    for node in (node for rule in rules if not rule.effect for node in descendants(rule.body)):
        match node:
            case s.Not():
                needed.append(":negative-preconditions")
            case s.Compare((s.Name() | s.Text(), _), (comparator,)):
                needed += [":equality", *[":negative-preconditions"] * (comparator == "!=")]
    if signature.functions and NUMERIC.isdisjoint(signature.requirements):
        needed.append(":action-costs" if has_only_costs(signature, rules) else ":fluents")
    return " ".join(dict.fromkeys([*signature.requirements, *needed]))
