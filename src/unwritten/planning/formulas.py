"""A PDDL domain's preconditions and effects -> statements of the rule language."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce

from unwritten.errors import did_you_mean
from unwritten.planning.declarations import action_parts, definition, parameters, signature_of, symbol_of
from unwritten.planning.forms import MAX_DEPTH, Form, number_in
from unwritten.planning.signature import Domain, Signature, fluent, set_name
from unwritten.rules import syntax as s
from unwritten.rules.build import all_of, any_of, compare, conjuncts, each, narrowed, number

UPDATES: Mapping[str, s.ArithmeticOperator] = {
    "increase": "+",
    "decrease": "-",
    "scale-up": "*",
    "scale-down": "/",
}
_ARITHMETIC: Mapping[str, s.ArithmeticOperator] = {operator: operator for operator in UPDATES.values()}
_COMPARATORS: Mapping[str, s.Comparator] = {"=": "=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_OPERANDS = {"not": 1, "imply": 2, "forall": 2, "exists": 2, "when": 2, "assign": 2}
_OPERANDS |= dict.fromkeys([*UPDATES, *_COMPARATORS], 2)


def parse_domain(text: str, file: object = None) -> Domain:
    """Each conjunct of a precondition, and each effect, becomes a statement of its own."""
    define = definition(text, file)
    signature = signature_of(define)
    rules: list[s.Rule] = []
    for form in define.forms():
        if form.head != ":action":
            continue
        name, parts = action_parts(form)
        action = signature.actions[name]
        reader = _Reader(signature, {p.name: p.word for p in action.parameters})
        if ":precondition" in parts:
            needs = conjuncts(reader.condition(parts[":precondition"]))
            rules += [s.Rule(action.scope, need) for need in needs if need != s.Truth(True)]
        if ":effect" in parts:
            rules += reader.effects(parts[":effect"], action.scope)
    return Domain(signature, tuple(rules))


@dataclass(frozen=True)
class _Reader:
    signature: Signature
    variables: Mapping[str, str]  # the word of each variable in reach

    def condition(self, form: Form) -> s.Expression:
        match self._keyword(form), form.items[1:]:
            case "and", _:
                return all_of(map(self.condition, form.forms())) or s.Truth(True)
            case "or", operands:
                return any_of(*map(self.condition, form.forms())) if operands else s.Truth(False)
            case "not", _:
                return s.Not(*map(self.condition, form.forms()))
            case "imply", _:
                return s.Implies(*map(self.condition, form.forms()))
            case "forall" | "exists" as quantifier, _:
                inner, binders, body = self._quantified(form)
                if quantifier == "forall":
                    return s.Aggregate(s.Fold.ALL, inner.condition(body), s.Scope(binders))
                return s.Aggregate(s.Fold.ANY, None, s.Scope(binders, inner.condition(body)))
            case "=", (str(left), str(right)) if number_in(left) is None and number_in(right) is None:
                return compare(self._object(left, form), "=", self._object(right, form))
            case head, (left, right) if head in _COMPARATORS:
                return compare(self._quantity(left, form), _COMPARATORS[head], self._quantity(right, form))
        return self._atom(form)

    def effects(self, form: Form, scope: s.Scope) -> Iterator[s.Rule]:
        match self._keyword(form), form.items[1:]:
            case "and", _:
                for part in form.forms():
                    yield from self.effects(part, scope)
            case "forall", _:
                inner, binders, body = self._quantified(form)
                yield from inner.effects(body, replace(scope, binders=scope.binders + binders))
            case "when", _:
                condition, body = form.forms()
                yield from self.effects(body, narrowed(scope, self.condition(condition)))
            case "not", _:
                yield s.Rule(scope, s.Not(*map(self._atom, form.forms())), effect=True)
            case head, (changed, amount) if head == "assign" or head in UPDATES:
                target, value = self._fluent(changed, form), self._quantity(amount, form)
                value = value if head == "assign" else s.Arithmetic(UPDATES[head], target, value)
                yield s.Rule(scope, compare(target, "=", value), effect=True)
            case _:
                yield s.Rule(scope, self._atom(form), effect=True)

    def _keyword(self, form: Form) -> str:
        """The form's head, once its operands have been counted. Empty brackets ask for nothing."""
        if form.head in self.signature.predicates and all(isinstance(item, str) for item in form.items):
            return ""
        wanted = _OPERANDS.get(form.head)
        if wanted and len(form.items) != wanted + 1:
            raise form.error(
                f'"{form.head}" takes {wanted} part{"s" * (wanted > 1)}, not {len(form.items) - 1}'
            )
        return form.head if form.items else "and"

    def _quantified(self, form: Form) -> tuple["_Reader", tuple[s.Each, ...], Form]:
        listing, body = form.forms()
        bound = parameters(listing, listing.items, self.signature.parents, set(self.variables.values()))
        # A variable that is hidden keeps its word, under a name that nothing can spell.
        hidden = {f" {word}": word for word in self.variables.values()}
        inner = replace(self, variables={**hidden, **self.variables, **{p.name: p.word for p in bound}})
        return inner, tuple(each(p.word, set_name(p.type)) for p in bound), body

    def _object(self, word: str, form: Form) -> s.Expression:
        if word in self.variables:
            return s.Name(self.variables[word])
        if word in self.signature.constants:
            return s.Text(word)
        known = [name for name in (*self.variables, *self.signature.constants) if name[0] != " "]
        raise form.error(f'"{word}" is neither a parameter nor in :constants.{did_you_mean(word, known)}')

    def _arguments(self, form: Form) -> tuple[s.Expression, ...]:
        return tuple(self._object(word, form) for word in form.words()[1:])

    def _atom(self, form: Form) -> s.Call:
        return s.Call(symbol_of(form, self.signature.predicates, "predicate").word, self._arguments(form))

    def _fluent(self, item: Form | str, within: Form) -> s.Attribute:
        form = item if isinstance(item, Form) else replace(within, items=(item,))
        return fluent(symbol_of(form, self.signature.functions, "function"), self._arguments(form))

    def _quantity(self, item: Form | str, within: Form, depth: int = 0) -> s.Expression:
        if (value := number_in(item)) is not None:
            return number(value)
        if isinstance(item, str) or item.head not in _ARITHMETIC:
            return self._fluent(item, within)
        depth += max(len(item.items) - 2, 1)  # (+ a b c) is two levels
        if depth > MAX_DEPTH:
            raise item.error(f"this formula is more than {MAX_DEPTH} operations deep")
        operands = [self._quantity(operand, item, depth) for operand in item.items[1:]]
        if item.head == "-" and len(operands) == 1:
            return s.Negative(operands[0])
        if len(operands) < 2:
            raise item.error(f'"{item.head}" takes two numbers or more')
        return reduce(partial(s.Arithmetic, _ARITHMETIC[item.head]), operands)
