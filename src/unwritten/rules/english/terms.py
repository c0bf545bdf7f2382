"""Any term as a noun phrase."""

import re

from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import cases, multiple
from unwritten.rules.english.clauses import frame_of
from unwritten.rules.english.counts import number_of
from unwritten.rules.english.patterns import shift
from unwritten.rules.english.places import STATES, kind, members_of, place
from unwritten.rules.english.routes import point, tours
from unwritten.rules.english.scopes import members, opened, scope
from unwritten.rules.english.series import series
from unwritten.rules.english.shares import Share
from unwritten.rules.english.speaker import Speaker
from unwritten.rules.english.words import (
    column_noun,
    duration,
    is_time,
    joined,
    listing,
    plural,
    spaced,
    spelt,
)
from unwritten.rules.walk import children, descendants

_FUNCTIONS = {
    "abs": "the absolute value of {}",
    "position": "the position of {}",
    "sqrt": "the square root of {}",
}
_FUNCTIONS |= {"ceil": "{} rounded up", "floor": "{} rounded down", "round": "{} (rounded)"}
_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by", "div": "div", "mod": "mod"}
_FOLDS = {s.Fold.SUM: "total", s.Fold.PRODUCT: "product", s.Fold.MIN: "lowest", s.Fold.MAX: "highest"}
_FOLDS |= {s.Fold.MEAN: "average", s.Fold.FIRST: "first", s.Fold.LAST: "last", s.Fold.PEAK: "peak"}
_FOLDS |= {s.Fold.DISTINCT: "number of different values"}
_BOTH = {"highest": "highest and the lowest", "latest": "latest and the earliest"}
_CONDITIONS = (s.Fold.ANY, s.Fold.ALL, s.Fold.ALLDIFFERENT, s.Fold.GAPLESS, s.Fold.NO_OVERLAP)


def term(voice: Speaker, expression: s.Expression) -> str:
    if referent := voice.referent(expression):
        return referent.text
    match expression := voice.settled(expression):
        case s.Number(value) | s.Text(value) | s.Truth(value):
            return spelt(value)
        case s.Name(name):
            return name
        case s.Wildcard():
            return "anything"
        case s.Attribute(s.Call(relation, ()), name):
            return f"the {spaced(relation)}'s {spaced(name)}"
        case s.Attribute(s.Call(relation, keys), name) if relation not in ("first", "last"):
            given = tuple(key for key in keys if key != s.Wildcard()) or keys
            return f"the {spaced(name)} in {relation} for {together(voice, given)}"
        case s.Attribute(subject, name):
            owner = term(voice, subject)
            return (
                f"{owner}'s {spaced(name)}"
                if voice.referent(subject) and "'s " not in owner
                else f"the {spaced(name)} of {owner}"
            )
        case s.Call():
            return _call(voice, expression)
        case s.Negative(operand):
            return f"-{operand_text(voice, operand)}"
        case s.Arithmetic():
            return (
                _step(voice, expression)
                or number_of(voice, expression)
                or _ratio(voice, expression)
                or tours(voice, expression)
                or _formula(voice, expression, _is_algebra(voice, expression))
            )
        case s.Conditional(test, then, otherwise):
            one, other = operand_text(voice, then), operand_text(voice, otherwise)
            return f"({one} if {voice.nested(test)}, or else {other})"
        case s.Range(low, high):
            return f"the range from {term(voice, low)} to {term(voice, high)}"
        case s.Listed(items):
            return listing((spelt(item.value) for item in items), "or")
        case s.Lookup(entries, key):
            return f"{term(voice, key)}'s own figure ({cases(entries)})"
        case s.Aggregate(fold) if fold not in _CONDITIONS:
            return number_of(voice, expression) or _aggregate(voice, expression)
    return f"(1 if {voice.nested(expression)}, or else 0)"


def together(voice: Speaker, arguments: tuple[s.Expression, ...]) -> str:
    texts = [f"({term(voice, a)})" if isinstance(a, s.Listed) else term(voice, a) for a in arguments]
    return (
        f"{texts[0]} in both places" if len(texts) == 2 and arguments[0] == arguments[1] else listing(texts)
    )


def operand_text(voice: Speaker, expression: s.Expression) -> str:
    """A term within another: its letter, or in brackets unless it is plain where it ends."""
    if (referent := voice.referent(expression)) and referent.symbol:
        return referent.symbol
    text = term(voice, expression)
    is_open = isinstance(expression, s.Arithmetic) or " over each " in text or " where " in text
    return f"({text})" if is_open and not (voice.referent(expression) or Share.of(expression)) else text


def _is_algebra(voice: Speaker, node: s.Node) -> bool:
    """Whether it is made of figures, letters and bare names, among which signs read better than words."""
    if isinstance(node, s.Name):
        return not (referent := voice.referent(node)) or bool(referent.symbol)
    is_sum = isinstance(node, s.Arithmetic | s.Negative) and all(
        _is_algebra(voice, part) for part in children(node)
    )
    return is_sum or isinstance(node, s.Number | s.Text)


def _formula(voice: Speaker, formula: s.Arithmetic, in_signs: bool) -> str:
    def side(part: s.Expression, is_left: bool) -> str:
        if isinstance(part, s.Arithmetic) and not voice.referent(part):
            tighter = formula.operator in "+-" and part.operator not in "+-"
            if tighter or (is_left and (formula.operator in "+-" or part.operator in "*/")):
                return _formula(voice, part, in_signs) if in_signs else term(voice, part)
        return operand_text(voice, part)

    match formula:
        case s.Arithmetic("+", start, s.Number(hours)) if voice.sort_of(start) is s.Sort.TIME and hours > 0:
            return f"{side(start, True)} plus {duration(hours, 'hour')}"
        case s.Arithmetic("+", start, s.Arithmetic("/", minutes, s.Number(60 | 1440))) if voice.is_moment(
            start
        ):
            length = operand_text(voice, minutes)  # a time is in hours, and a moment in days
            unit = "minutes" if isinstance(minutes, s.Number) else "(in minutes)" * ("minutes" not in length)
            return joined(side(start, True), "plus", length, unit)
    sign = formula.operator.replace("*", "×") if in_signs else _OPERATIONS[formula.operator]
    return f"{side(formula.left, True)} {sign} {side(formula.right, False)}"


def _ratio(voice: Speaker, formula: s.Arithmetic) -> str | None:
    """Halves, shares, roundings and spreads."""
    match formula:
        case s.Arithmetic("/" | "div" as sign, whole, s.Number(2)) if isinstance(
            whole, s.Call | s.Attribute | s.Aggregate
        ):
            return f"half {operand_text(voice, whole)}" + ", rounded down" * (sign == "div")
        case _ if share := Share.of(formula):
            return share.text(voice)
        case s.Arithmetic("/", s.Call("floor" | "ceil" | "round" as way, (scaled,)), s.Number(scale)) if (
            scale > 1 and multiple(scaled)[0] == scale
        ):
            rounded = _FUNCTIONS[way].format("").strip(" ()")
            return f"{term(voice, multiple(scaled)[1])} ({rounded} to the nearest {spelt(1 / scale)})"
        case s.Arithmetic("-", s.Aggregate(s.Fold.MAX) as high, s.Aggregate(s.Fold.MIN) as low):
            if (high.term, high.scope) == (low.term, low.scope):
                return "the gap between " + re.sub(
                    "highest|latest", lambda end: _BOTH[end[0]], term(voice, high), count=1
                )
    return None


def _step(voice: Speaker, expression: s.Expression) -> str | None:
    """`the next day`, `the day 2 before Monday`."""
    step = shift(expression)
    base = step and voice.referent(step[0])
    if not step or not base or not base.noun or (base.symbol and base.label is None):
        return None
    steps, is_later = abs(step[1]), step[1] > 0
    gap = "" if steps == 1 else f"{steps} {plural(base.noun) if is_time(base.noun) else 'places'}"
    if not base.is_sole:
        return joined("the", base.noun, gap, "after" if is_later else "before", base.text)
    if gap:
        return f"the {base.noun} {gap} {'later' if is_later else 'earlier'}"
    return f"the {'next' if is_later else 'previous'} {base.noun}"


def _call(voice: Speaker, call: s.Call) -> str:
    match call:
        case s.Call(name, arguments) if voice.is_value(call) and len(set(arguments)) < len(arguments):
            return f"{name}({', '.join(operand_text(voice, argument) for argument in arguments)})"
        case s.Call(name, arguments) if voice.is_value(call):
            frame, noun = frame_of(voice.decisions[name]), voice.value_noun(call)
            filled = {i: place(voice, frame, i, argument) for i, argument in enumerate(arguments)}
            if frame.decision.sort is s.Sort.BOOLEAN or is_time(frame.noun(frame.subject)):
                return joined("the", noun, frame.adjuncts(filled))
            owner = filled[frame.subject]
            whose = getattr(owner, "text", "") or term(voice, arguments[frame.subject])
            own = (
                f"{whose}'s {noun}" if voice.referent(arguments[frame.subject]) else f"the {noun} of {whose}"
            )
            return joined(own, frame.adjuncts(filled, frame.subject))
        case s.Call(name) if name in voice.decisions:
            pass
        case s.Call("size", (collection,)):
            return f"the number of {members_of(voice, collection).many}"
        case s.Call("first" | "last" as end, (collection,)):
            return f"the {end} {members_of(voice, collection).one}"
        case s.Call("abs", (s.Arithmetic("-", left, right),)):
            ends = sorted((left, right), key=lambda end: any(map(shift, descendants(end))))
            return f"the difference between {listing(operand_text(voice, end) for end in ends)}"
        case s.Call("interval", (start, length, load)):
            return f"{term(voice, load)} from {term(voice, start)} for {term(voice, length)}"
        case s.Call("distance", (x1, y1, x2, y2)):
            return f"the distance from {point(voice, x1, y1)} to {point(voice, x2, y2)}"
        case s.Call("min" | "max" as name, arguments):
            options = listing(operand_text(voice, argument) for argument in arguments)
            return f"the {'least' if name == 'min' else 'greatest'} of {options}"
        case s.Call(name, (argument,)) if name in _FUNCTIONS:
            return _FUNCTIONS[name].format(operand_text(voice, argument))
    return f"(1 if {voice.condition(call)}, or else 0)"


def _aggregate(voice: Speaker, aggregate: s.Aggregate) -> str:
    fold = aggregate.fold
    if aggregate.term is None:
        match aggregate.scope:
            case s.Scope((s.Call(name, keys),), None) if name not in voice.decisions and s.Wildcard() in keys:
                given = tuple(key for key in keys if key != s.Wildcard())
                if name in STATES and len(given) == 1 and given == keys[:1]:
                    return f"the number of times {together(voice, given)} is {STATES[name]}"
                return joined("the number of entries in", name, f"for {together(voice, given)}" * bool(given))
        variables, tests = opened(voice, aggregate.scope)
        kinds = [
            kind(voice, v, tests, members(voice, v, c)).many
            for v, c in variables.items()
            if len(variables) == 1
        ]
        return f"the number of {kinds[0] if kinds else 'combinations of ' + scope(voice, aggregate.scope)[1]}"
    found = series(voice, aggregate) if fold in _FOLDS else None
    match fold, found and found.what:
        case s.Fold.PEAK, s.Call(_, (_, _, load)) if found:
            what = found.phrase("number" if load == s.Number(1) else f"total {term(voice, load)}")
            return f"{what.replace('number of the', 'number of')} at any one time ({found.timing()})"
        case s.Fold.DISTINCT, s.Text(name) if found:
            return found.phrase(f"number of different {plural(column_noun(name))}")
        case s.Fold.MIN | s.Fold.MAX, _ if found and voice.is_moment(aggregate):
            return found.phrase(f"{'latest' if fold is s.Fold.MAX else 'earliest'} {term(voice, found.what)}")
        case _ if found:
            return found.phrase(joined(_FOLDS[fold], "of" * (not found.name), term(voice, found.what)))
    inner, over = scope(voice, aggregate.scope)
    if fold in (s.Fold.LONGEST_RUN, s.Fold.SHORTEST_RUN):
        return f"the {spaced(fold.value)}, over each {over}, in which {inner.nested(aggregate.term)}"
    what, sort = term(inner, aggregate.term), _FOLDS.get(fold, "values")
    if what.startswith(("the number of", "the distance")) and fold is not s.Fold.DISTINCT:
        return f"the {sort} {what.removeprefix('the ')} (over each {over})"
    return f"the {sort}, over each {over}, of {what}"
