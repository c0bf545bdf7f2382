"""Any term as a noun phrase. Terms, conditions and scopes contain one another, and so do their modules."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english import conditions, places, scopes, series
from unwritten.rules.english.amounts import (
    cases,
)
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.patterns import (
    shift,
)
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import (
    is_time,
    joined,
    listing,
    plural,
    spelt,
)
from unwritten.rules.walk import map_children, names

_FUNCTIONS = {
    "abs": "the absolute value of {}",
    "ceil": "{} rounded up",
    "floor": "{} rounded down",
    "position": "the position of {}",
    "round": "{} rounded",
    "sqrt": "the square root of {}",
}


_FOLDS = {s.Fold.SUM: "sum", s.Fold.PRODUCT: "product", s.Fold.MIN: "minimum", s.Fold.MAX: "maximum"}
_FOLDS |= {s.Fold.MEAN: "mean", s.Fold.FIRST: "first value", s.Fold.LAST: "last value"}
_BRACKETED = s.Conditional | s.Compare | s.Member | s.Not | s.And | s.Or | s.Implies | s.Iff


def term(voice: Voice, expression: s.Expression) -> str:
    """A noun phrase."""
    if referent := voice.referent(expression):
        return referent.text
    if gap := _gap(voice, expression):
        return f"the distance between {term(voice, gap[0])} and {term(voice, gap[1])} along {listing(gap[2])}"
    match expression := voice.settled(expression):
        case s.Number(value) | s.Text(value) | s.Truth(value):
            return spelt(value)
        case s.Name(name):
            return name
        case s.Wildcard():
            return "anything"
        case s.Attribute(s.Call(relation, keys), name) if relation not in ("first", "last"):
            return f"the {name} in {relation} for {together(voice, keys)}"
        case s.Attribute(subject, name) if voice.referent(subject):
            return f"{term(voice, subject)}'s {name}"
        case s.Attribute(subject, name):
            return f"the {name} of {in_formula(voice, subject)}"
        case s.Call():
            return _call(voice, expression)
        case s.Negative(operand):
            return f"-{in_formula(voice, operand)}"
        case s.Arithmetic():
            return step_from(voice, expression) or _formula(voice, expression)
        case s.Conditional(test, then, otherwise):
            either = f"{in_formula(voice, then)} if {conditions.nested(voice, test)}"
            return f"({either}, or else {in_formula(voice, otherwise)})"
        case s.Range(low, high):
            return f"the range from {term(voice, low)} to {term(voice, high)}"
        case s.Listed(items):
            return listing((spelt(item.value) for item in items), "or")
        case s.Lookup(entries, key):
            return f"{cases(entries)}, going by {term(voice, key)}"
        case s.Aggregate(fold) if fold not in (s.Fold.ANY, s.Fold.ALL, s.Fold.ALLDIFFERENT):
            return _aggregate(voice, expression)
    return f"(1 if {conditions.nested(voice, expression)}, or else 0)"


def _gap(voice: Voice, expression: s.Expression) -> tuple[s.Expression, s.Expression, list[str]] | None:
    """A sum of the distances between where two objects are placed: the two, and the coordinates."""
    match expression:
        case s.Arithmetic("+", left, right):
            one, other = _gap(voice, left), _gap(voice, right)
            return (*one[:2], one[2] + other[2]) if one and other and one[:2] == other[:2] else None
        case s.Call("abs", (s.Arithmetic("-", s.Aggregate() as here, s.Aggregate() as there),)):
            match here:
                case s.Aggregate(
                    s.Fold.SUM, s.Attribute(place, axis), s.Scope((s.Call(name, (first, at)),), None)
                ) if (
                    name in voice.decisions
                    and at == place
                    and (isinstance(first, s.Text) or voice.referent(first))
                ):
                    match there.scope.binders:
                        case (s.Call(_, (second, _)),):
                            moved = replace(here, scope=s.Scope((s.Call(name, (second, at)),)))
                            return (first, second, [axis]) if moved == there else None
    return None


def together(voice: Voice, arguments: tuple[s.Expression, ...]) -> str:
    """`that day and shift`."""
    texts = [f"({term(voice, a)})" if isinstance(a, s.Listed) else term(voice, a) for a in arguments]
    if len(texts) == 2 and arguments[0] == arguments[1]:
        return f"{texts[0]} in both places"
    if all(
        isinstance(a, s.Name) and text.startswith("that ") for a, text in zip(arguments, texts, strict=True)
    ):
        texts[1:] = [text.removeprefix("that ") for text in texts[1:]]
    return listing(texts)


def in_formula(voice: Voice, expression: s.Expression) -> str:
    """A term in a formula: in brackets, unless it is plain where it ends."""
    if (referent := voice.referent(expression)) and referent.symbol:
        return referent.symbol
    match expression:
        case s.Call(name, arguments) if voice.is_value(expression):
            return f"{name}({', '.join(_argument(voice, argument) for argument in arguments)})"
        case s.Name() | s.Number() | s.Text() | s.Truth() | s.Attribute(s.Name()) | s.Call("size"):
            return term(voice, expression)
    text = _formula(voice, expression) if isinstance(expression, s.Arithmetic) else term(voice, expression)
    return text if isinstance(expression, _BRACKETED) else f"({text})"


def _argument(voice: Voice, expression: s.Expression) -> str:
    expression = voice.settled(expression)
    if (referent := voice.referent(expression)) and referent.symbol:
        return referent.symbol
    return _formula(voice, expression) if isinstance(expression, s.Arithmetic) else term(voice, expression)


def _formula(voice: Voice, formula: s.Arithmetic) -> str:
    def side(part: s.Expression, is_left: bool) -> str:
        if isinstance(part, s.Arithmetic) and not voice.referent(part):
            tighter = formula.operator in "+-" and part.operator not in "+-"
            if tighter or (is_left and (formula.operator in "+-" or part.operator in "*/")):
                return _formula(voice, part)
        return in_formula(voice, part)

    left, right = side(formula.left, True), side(formula.right, False)
    return f"{left} {formula.operator.replace('*', '×')} {right}"


def step_from(voice: Voice, expression: s.Expression) -> str | None:
    """`the next day`, `the day 2 before Monday`."""
    step = shift(expression)
    base = step and voice.referent(step[0])
    if not step or not base or not base.noun or (base.symbol and base.label is None):
        return None
    steps, is_later = abs(step[1]), step[1] > 0
    gap = "" if steps == 1 else f"{steps} {plural(base.noun) if is_time(base.noun) else 'places'}"
    if base.text != f"that {base.noun}":
        return joined("the", base.noun, gap, "after" if is_later else "before", base.text)
    if gap:
        return f"the {base.noun} {gap} {'later' if is_later else 'earlier'}"
    return f"the {'next' if is_later else 'previous'} {base.noun}"


def _call(voice: Voice, call: s.Call) -> str:
    if voice.is_value(call):
        if len(call.arguments) > 1 and all(names(a) and names(a) <= voice.lettered for a in call.arguments):
            return in_formula(voice, call)
        return joined("the", series.value_noun(voice, call), *adjuncts_of(voice, call))
    match call:
        case s.Call(name) if name in voice.decisions:
            pass
        case s.Call("size", (collection,)):
            return f"the number of {places.members_of(voice, collection).many}"
        case s.Call("first" | "last" as end, (collection,)):
            return f"the {end} {places.members_of(voice, collection).one}"
        case s.Call("abs", (s.Arithmetic("-", left, right),)):
            return f"the distance between {in_formula(voice, left)} and {in_formula(voice, right)}"
        case s.Call("min" | "max" as name, arguments):
            parts = listing(in_formula(voice, argument) for argument in arguments)
            return f"the {'least' if name == 'min' else 'greatest'} of {parts}"
        case s.Call(name, (argument,)) if name in _FUNCTIONS:
            return _FUNCTIONS[name].format(in_formula(voice, argument))
    return f"(1 if {conditions.condition(voice, call)}, or else 0)"


def adjuncts_of(voice: Voice, call: s.Call) -> list[str]:
    """Which of a decision's values the call is: `in row 3 and col 2`."""
    frame = frame_of(voice.decisions[call.name])
    said = (frame.adjunct(i, places.place(voice, frame, i, a)) for i, a in enumerate(call.arguments))
    adjuncts = list(filter(None, said))
    if len({text.split()[0] for text in adjuncts}) == 1 and len(adjuncts) == len(call.arguments):
        return [listing([adjuncts[0], *(text.partition(" ")[2] for text in adjuncts[1:])])]
    return adjuncts


def _aggregate(voice: Voice, aggregate: s.Aggregate) -> str:
    if aggregate.term is None:
        if pattern := voice.matching(aggregate.scope):
            return f"the number of times {frame_of(pattern.decision).clause(places.fillers(voice, pattern))}"
        match aggregate.scope:
            case s.Scope((s.Each(variable, collection),), test):
                members = places.members_of(voice, collection, variable)
                return f"the number of {places.kind(voice, variable, conjuncts(test), members).many}"
        return f"the number of combinations of {scopes.scope(voice, aggregate.scope)[1]}"
    if weighed := weighed_by(voice, aggregate):
        return f"the total {weighed[0]} of {weighed[1]}"
    inner, over = scopes.scope(voice, aggregate.scope)
    if aggregate.fold in _FOLDS:
        return f"the {_FOLDS[aggregate.fold]}, over each {over}, of {term(inner, aggregate.term)}"
    if aggregate.fold is s.Fold.SET:
        return f"the values of {term(inner, aggregate.term)} for each {over}"
    longest = "longest" if aggregate.fold is s.Fold.LONGEST_RUN else "shortest"
    return f"the {longest} run, over each {over}, in which {conditions.nested(inner, aggregate.term)}"


def weighed_by(voice: Voice, total: s.Expression) -> tuple[str, str] | None:
    """A sum of one attribute over true decisions, as `hours` and `the nurse's shifts`."""
    match total:
        case s.Aggregate(s.Fold.SUM, s.Attribute(s.Name(variable), name), over):
            if (pattern := voice.matching(over)) and not (frame := frame_of(pattern.decision)).roles:
                for index, choice in pattern.choices.items():
                    # One object in several decisions counts several times. Only `a nurse's shifts` says so.
                    if choice.variable == variable and (index == frame.object or len(pattern.choices) == 1):
                        return name, frame.gathered(places.fillers(voice, pattern), index)
    return None


def key_text(voice: Voice, nouns: Mapping[str, str], key: s.Expression) -> str:
    """A formula of some objects and their attributes, without their variables: `row - col`."""

    def bare(part: s.Node) -> s.Node:
        match part:
            case s.Attribute(s.Name(variable), name) if list(nouns) == [variable] or names(
                key
            ) & nouns.keys() == {variable}:
                return s.Text(name)
            case s.Name(variable) if variable in nouns:
                return s.Text(nouns[variable])
        return map_children(part, bare)

    return term(voice, cast(s.Expression, bare(key)))
