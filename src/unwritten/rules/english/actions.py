"""An action's preconditions and effects as English sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

from unwritten.rules import syntax as s
from unwritten.rules.english.words import is_english, joined, listing, spelt
from unwritten.rules.printer import expression_text, scope_text

# Not "above" and "below", whose arguments domains put in either order.
_PREPOSITIONS = {"at", "behind", "beside", "in", "inside", "near", "on", "under"}
_ADJECTIVES = {"available", "broken", "busy", "clean", "clear", "dirty", "done", "empty", "free", "full"}
_ADJECTIVES |= {"idle", "open", "ready"}
_COMPARISONS = {"=": "equal to", "!=": "different from", "<": "less than", ">": "more than"}
_COMPARISONS |= {"<=": "at most", ">=": "at least"}
_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}


def action_english(rule: s.Rule, decisions: tuple[s.Decision, ...]) -> str:
    """The statement's first binder is the action, which is one of the decisions."""
    action, *others = rule.scope.binders
    assert isinstance(action, s.Call)
    dimensions = next((d.dimensions for d in decisions if d.name == action.name), ())
    nouns = {
        argument.name: _spaced(dimension.set)
        for argument, dimension in zip(action.arguments, dimensions, strict=False)
        if isinstance(argument, s.Name) and dimension.set not in ("object", argument.name)
    }
    words, taken = _Words(nouns, rule.effect), expression_text(action) if action.arguments else action.name
    cases = f" for each {scope_text(s.Scope(tuple(others)))}" if others else ""
    cases += f" if {expression_text(rule.scope.condition)}" if rule.scope.condition else ""
    return f"{'After' if rule.effect else 'Before'} {taken}, {words.clause(rule.body)}{cases}."


def _spaced(name: str) -> str:
    return name.replace("_", " ").replace("-", " ")


@dataclass(frozen=True)
class _Words:
    nouns: Mapping[str, str]  # by variable
    is_effect: bool

    def clause(self, body: s.Expression) -> str:
        match body:
            case s.Call():
                return self._atom(body, True)
            case s.Not(s.Call() as call):
                return self._atom(call, False)
            case s.Compare((target, s.Arithmetic("+" | "-" as sign, old, amount))) if (
                self.is_effect and old == target
            ):
                return (
                    f"{self._term(target)} is {'higher' if sign == '+' else 'lower'} by {self._term(amount)}"
                )
            case s.Compare((target, value)) if self.is_effect:
                return f"{self._term(target)} is set to {self._term(value)}"
            case s.Compare((left, right), (comparator,)):
                is_object = isinstance(left, s.Name | s.Text) and comparator == "="
                relation = "the same as" if is_object else _COMPARISONS[comparator]
                return f"{self._term(left)} must be {relation} {self._term(right)}"
        return f"this must hold: {expression_text(body)}"

    def _atom(self, call: s.Call, truth: bool) -> str:
        """A name is fitted into the sentence only where its part of speech is plain."""
        name, objects = _spaced(call.name).removeprefix("is "), [self._term(a) for a in call.arguments]
        if self.is_effect:
            be, hold = ("is", "holds") if truth else ("is not", "does not hold")
        else:
            be, hold = ("must be", "must hold") if truth else ("must not be", "must not hold")
        is_word = is_english(name) and " " not in name
        if len(objects) == 1 and is_word and (name in _ADJECTIVES or name.endswith("ed")):
            return f"{objects[0]} {be} {name}"
        if len(objects) == 2 and is_word and (name in _PREPOSITIONS or name == "holding"):
            return f"{objects[0]} {be} {name} {objects[1]}"
        return f'"{_spaced(call.name)}" {hold}' + f" for {listing(objects)}" * bool(objects)

    def _term(self, term: s.Expression, bracketed: bool = False) -> str:
        match term:
            case s.Name(name):
                return joined(self.nouns.get(name, ""), name)
            case s.Number(value) | s.Text(value):
                return spelt(value)
            case s.Attribute(s.Call(name, arguments)):
                return f"the {_spaced(name)}" + f" of {listing(map(self._term, arguments))}" * bool(arguments)
            case s.Arithmetic(operator, left, right) if operator in _OPERATIONS:
                first = self._term(left, operator in "*/" and _is_sum(left))
                second = self._term(right, operator == "/" or (operator != "+" and _is_sum(right)))
                text = f"{first} {_OPERATIONS[operator]} {second}"
                return f"({text})" if bracketed else text
        return expression_text(term)


def _is_sum(term: s.Expression) -> bool:
    return isinstance(term, s.Arithmetic) and term.operator in "+-"
