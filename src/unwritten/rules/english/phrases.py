"""Any expression in words, built up from its parts. Terms, conditions and scopes each contain the others."""

from dataclasses import replace
from typing import cast

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english.amounts import MIRRORED, OPPOSITE, RELATIONS, Amount, amount, bounded, cases, extent
from unwritten.rules.english.clauses import PLAIN, Fillers, Frame, Kind, Phrase, Tone
from unwritten.rules.english.patterns import Choice, Pattern, is_choice, shift, uses
from unwritten.rules.english.voice import Referent, Voice
from unwritten.rules.english.words import (
    indefinite,
    is_plural,
    is_time,
    joined,
    listing,
    modifier,
    named,
    plural,
    preposition,
    spelt,
)
from unwritten.rules.walk import fresh, map_children, names

_FUNCTIONS = {
    "abs": "the absolute value of {}",
    "ceil": "{} rounded up",
    "floor": "{} rounded down",
    "position": "the position of {}",
    "round": "{} rounded",
    "sqrt": "the square root of {}",
}
_FOLDS = {s.Fold.SUM: "sum", s.Fold.PRODUCT: "product", s.Fold.MIN: "minimum", s.Fold.MAX: "maximum"}
_COMPOUND = s.And | s.Or | s.Implies | s.Iff | s.Conditional


def term(voice: Voice, expression: s.Expression) -> str:
    """A noun phrase."""
    if referent := voice.referent(expression):
        return referent.text
    match expression:
        case s.Number(value) | s.Text(value) | s.Truth(value):
            return spelt(value)
        case s.Name(name):
            return name
        case s.Wildcard():
            return "anything"
        case s.Attribute(s.Call(relation, keys), name) if relation not in ("first", "last"):
            return f"the {name} in {relation} for {listing(term(voice, key) for key in keys)}"
        case s.Attribute(s.Name(variable) as subject, name) if variable in voice.referents:
            return f"{term(voice, subject)}'s {name}"
        case s.Attribute(subject, name):
            return f"the {name} of {_operand(voice, subject)}"
        case s.Call():
            return _call(voice, expression)
        case s.Negative(operand):
            return f"-{_operand(voice, operand)}"
        case s.Arithmetic():
            return _step(voice, expression) or _formula(voice, expression)
        case s.Conditional(test, then, otherwise):
            return f"{_operand(voice, then)} if {nested(voice, test)}, or else {_operand(voice, otherwise)}"
        case s.Range(low, high):
            return f"the range from {term(voice, low)} to {term(voice, high)}"
        case s.Listed(items):
            return listing((spelt(item.value) for item in items), "or")
        case s.Lookup(entries, key):
            referent = voice.referent(key)
            found = [n for k, n in entries if referent and referent.symbol == spelt(k.value) and referent.label]
            return spelt(found[0].value) if found else f"{cases(entries)}, going by {term(voice, key)}"
        case s.Aggregate(fold) if fold not in (s.Fold.ANY, s.Fold.ALL, s.Fold.ALLDIFFERENT):
            return _aggregate(voice, expression)
    return f"(1 if {nested(voice, expression)}, or else 0)"


def _operand(voice: Voice, expression: s.Expression) -> str:
    """A term in a formula: in brackets, unless it is plain where it ends."""
    if (referent := voice.referent(expression)) and referent.symbol:
        return referent.symbol
    match expression:
        case s.Call(name, arguments) if voice.is_value(expression):
            return f"{name}({', '.join(_argument(voice, argument) for argument in arguments)})"
        case s.Name() | s.Number() | s.Text() | s.Truth() | s.Attribute(s.Name()) | s.Call("size"):
            return term(voice, expression)
    text = _formula(voice, expression) if isinstance(expression, s.Arithmetic) else term(voice, expression)
    return text if text.startswith("(1 if") and text.endswith("else 0)") and "(" not in text[1:] else f"({text})"


def _argument(voice: Voice, expression: s.Expression) -> str:
    if (referent := voice.referent(expression)) and referent.symbol:
        return referent.symbol
    return _formula(voice, expression) if isinstance(expression, s.Arithmetic) else term(voice, expression)


def _formula(voice: Voice, formula: s.Arithmetic) -> str:
    def side(part: s.Expression, is_left: bool) -> str:
        if isinstance(part, s.Arithmetic) and not voice.referent(part):
            tighter = formula.operator in "+-" and part.operator not in "+-"
            if tighter or (is_left and (formula.operator in "+-" or part.operator in "*/")):
                return _formula(voice, part)
        return _operand(voice, part)

    left, right = side(formula.left, True), side(formula.right, False)
    return f"{left} {formula.operator.replace('*', '×')} {right}"


def _step(voice: Voice, expression: s.Expression) -> str | None:
    """`the next day`, `the day 2 before Monday`."""
    step = shift(expression)
    base = step and voice.referent(step[0])
    if not step or not base or not base.noun or (base.symbol and base.label is None):
        return None
    if abs(step[1]) == 1 and base.text in (f"that {base.noun}", f"the {base.noun}"):
        return f"the {'next' if step[1] > 0 else 'previous'} {base.noun}"
    distance = "" if abs(step[1]) == 1 else str(abs(step[1]))
    return joined("the", base.noun, distance, "after" if step[1] > 0 else "before", base.text)


def _call(voice: Voice, call: s.Call) -> str:
    if voice.is_value(call):
        frame = Frame(voice.decisions[call.name])
        noun = frame.noun(len(call.arguments)) if frame.decision.sort is s.Sort.BOOLEAN else call.name
        several = sum(bool(decision.dimensions) for decision in voice.decisions.values()) > 1
        places = (frame.adjunct(i, place(voice, frame, i, a)) for i, a in enumerate(call.arguments))
        return joined("the", call.name if several else noun, *places)
    match call:
        case s.Call(name) if name in voice.decisions:
            pass
        case s.Call("size", (collection,)):
            return f"the number of {members_of(voice, collection).many}"
        case s.Call("first" | "last" as end, (collection,)):
            return f"the {end} {members_of(voice, collection).one}"
        case s.Call("abs", (s.Arithmetic("-", left, right),)):
            return f"the distance between {_operand(voice, left)} and {_operand(voice, right)}"
        case s.Call("min" | "max" as name, arguments):
            parts = listing(_operand(voice, argument) for argument in arguments)
            return f"the {'least' if name == 'min' else 'greatest'} of {parts}"
        case s.Call(name, (argument,)) if name in _FUNCTIONS:
            return _FUNCTIONS[name].format(_operand(voice, argument))
    return f"(1 if {condition(voice, call)}, or else 0)"


def _aggregate(voice: Voice, aggregate: s.Aggregate) -> str:
    if aggregate.term is None:
        if pattern := voice.matching(aggregate.scope):
            return f"the number of times that {Frame(pattern.decision).clause(fillers(voice, pattern))}"
        match aggregate.scope:
            case s.Scope((s.Each(variable, collection),), test):
                members = members_of(voice, collection, variable)
                return f"the number of {kind(voice, variable, conjuncts(test), members).many}"
        return f"the number of cases, over each {scope(voice, aggregate.scope)[1]}"
    if weighed := _weighed(voice, aggregate):
        return f"the total {weighed[0]} of {weighed[1]}"
    inner, over = scope(voice, aggregate.scope)
    if aggregate.fold in _FOLDS:
        return f"the {_FOLDS[aggregate.fold]} of {term(inner, aggregate.term)}, over each {over}"
    if aggregate.fold is s.Fold.SET:
        return f"the values of {term(inner, aggregate.term)}, over each {over}"
    longest = "longest" if aggregate.fold is s.Fold.LONGEST_RUN else "shortest"
    return f"the {longest} run in which {condition(inner, aggregate.term)}, over each {over}"


def _weighed(voice: Voice, total: s.Expression) -> tuple[str, str] | None:
    """A sum of one attribute over true decisions, as `hours` and `the nurse's shifts`."""
    match total:
        case s.Aggregate(s.Fold.SUM, s.Attribute(s.Name(variable), name), over):
            if (pattern := voice.matching(over)) and not (frame := Frame(pattern.decision)).roles:
                for index, choice in pattern.choices.items():
                    # One object in several decisions counts several times. Only `a nurse's shifts` says so.
                    if choice.variable == variable and (index == frame.object or len(pattern.choices) == 1):
                        return name, frame.gathered(fillers(voice, pattern), index)
    return None


def condition(voice: Voice, expression: s.Expression, tone: Tone = PLAIN) -> str:
    """A clause."""
    if pattern := voice.asked(expression):
        return Frame(pattern.decision).clause(fillers(voice, pattern), tone)
    be = tone.verb("be")
    match expression:
        case s.Not(operand):
            return condition(voice, operand, ~tone)
        case s.Compare():
            return _comparison(voice, expression, tone)
        case s.Member(item, s.Listed() as listed):
            return f"{term(voice, item)} {be} {term(voice, listed)}"
        case s.Member(item, collection):
            return f"{term(voice, item)} {be} {members_of(voice, collection).some()}"
        case s.Attribute(subject, name) if (word := modifier(name)) and (noun := _noun(voice, subject)):
            return f"{term(voice, subject)} {be} {indefinite(f'{word} {noun}', noun)}"
        case s.Call(name, arguments) if not voice.is_value(expression):
            verb = f"{tone.verb('hold')} for" if name in voice.decisions else tone.verb("list")
            return f"{name} {verb} {listing(_operand_in_list(voice, a) for a in arguments)}"
        case s.And(operands) | s.Or(operands):
            return _junction(voice, operands, isinstance(expression, s.And), tone)
        case s.Aggregate(s.Fold.ANY, _, over):
            return f"there {Tone(must=tone.must).verb('be')} {'no' if tone.negated else 'some'} {scope(voice, over)[1]}"
        case s.Implies() | s.Iff() | s.Conditional() | s.Aggregate(s.Fold.ALL | s.Fold.ALLDIFFERENT):
            if tone.negated:
                return f"it {be} the case that {nested(voice, expression)}"
            return _compound(voice, expression, tone)
    truth = "false" if tone.negated else "true"
    return f"{term(voice, expression)} {Tone(must=tone.must).verb('be')} {truth}"


def _operand_in_list(voice: Voice, argument: s.Expression) -> str:
    return f"({term(voice, argument)})" if isinstance(argument, s.Listed) else term(voice, argument)


def _noun(voice: Voice, subject: s.Expression) -> str:
    referent = voice.referent(step[0] if (step := shift(subject)) else subject)
    return referent.noun if referent else ""


def nested(voice: Voice, expression: s.Expression, tone: Tone = PLAIN) -> str:
    core = expression
    while isinstance(core, s.Not):
        core = core.operand
    is_open = isinstance(core, s.Aggregate) and not voice.asked(core)
    text = condition(voice, expression, tone)
    return f"({text})" if is_open or isinstance(core, _COMPOUND) else text


def _junction(voice: Voice, operands: tuple[s.Expression, ...], is_and: bool, tone: Tone) -> str:
    patterns = [pattern for operand in operands if (pattern := voice.asked(operand))]
    if is_and and tone.negated and len(patterns) == len(operands):
        frame = Frame(patterns[0].decision)
        parts = [frame.parts(fillers(voice, p)) for p in patterns if p.decision == frame.decision]
        definite = not frame.roles and all(frame.subject not in p.choices for p in patterns)
        if definite and len(parts) == len(operands) and len({(part.verb, part.rest) for part in parts}) == 1:
            subjects = Phrase(listing(part.subject for part in parts), many=True)
            all_ = frame.parts({**fillers(voice, patterns[0]), frame.subject: subjects}, Tone(must=True))
            every = "both" if len(operands) == 2 else "all"
            return joined(all_.subject, "must not" if tone.must else "do not", every, all_.verb.removeprefix("must "), all_.rest)
    clauses = [nested(voice, operand, tone) for operand in operands]
    return listing(clauses) if is_and != tone.negated else f"either {listing(clauses, 'or')}"


def _compound(voice: Voice, expression: s.Expression, tone: Tone) -> str:
    def side(part: s.Expression, tone: Tone = PLAIN) -> str:
        return (condition if isinstance(part, s.And | s.Or) else nested)(voice, part, tone)

    match expression:
        case s.Implies(premise, conclusion):
            return f"if {side(premise)}, then {side(conclusion, tone)}"
        case s.Iff(left, right):
            return f"{nested(voice, left, tone)} if and only if {nested(voice, right)}"
        case s.Conditional(test, then, otherwise):
            return f"if {side(test)}, then {side(then, tone)}; otherwise {side(otherwise, tone)}"
    assert isinstance(expression, s.Aggregate) and expression.term is not None  # noqa: PT018
    inner, over = scope(voice, expression.scope)
    if expression.fold is s.Fold.ALL:
        return f"for each {over}, {condition(inner, expression.term, tone)}"
    if values := series(voice, expression):
        return f"{values} {tone.verb('be', many=True)} all different"
    return f"{term(inner, expression.term)} {tone.verb('be')} different for each {over}"


def _comparison(voice: Voice, comparison: s.Compare, tone: Tone) -> str:
    if tone.negated and len(comparison.operators) == 1:
        return _comparison(voice, replace(comparison, operators=(OPPOSITE[comparison.operators[0]],)), ~tone)
    if not (found := bounded(comparison)) or tone.negated:
        operands = comparison.operands
        links = (s.Compare(operands[i : i + 2], (o,)) for i, o in enumerate(comparison.operators))
        return f"({_junction(voice, tuple(links), True, tone)})"
    quantity, limits = found

    def say(limit: s.Expression) -> str:
        return term(voice, limit)

    if counted := counting(voice, quantity, amount(limits, say), tone):
        return counted
    if total := summed(voice, quantity, tone):
        return f"{total} {extent(limits, say)}"
    subject = say(quantity) + ("," if isinstance(quantity, s.Aggregate) and ", over " in say(quantity) else "")
    match limits:
        case (("=" | "!=" as operator, limit),):
            be = Tone(operator == "!=", tone.must).verb("be")
            is_name = isinstance(limit, s.Number | s.Text | s.Truth)
            return joined(subject, be, "" if is_name else "equal to", say(limit))
    return f"{subject} {tone.verb('be')} {extent(limits, say)}"


def summed(voice: Voice, total: s.Expression, tone: Tone = PLAIN) -> str | None:
    """`the hours of the nurse's shifts add up to`."""
    if weighed := _weighed(voice, total):
        subject, many = f"the {weighed[0]} of {weighed[1]}", is_plural(weighed[0])
    elif isinstance(total, s.Aggregate) and total.fold is s.Fold.SUM and (values := series(voice, total)):
        subject, many = values, True
    else:
        return None
    return f"{subject} {'must add' if tone.must else 'add' if many else 'adds'} up to"


def series(voice: Voice, aggregate: s.Aggregate) -> str | None:
    """The terms of an aggregate along whole dimensions: `the values in that row`, or their differences."""
    along = {s.Name(b.variable): b.collection for b in aggregate.scope.binders if isinstance(b, s.Each)}
    if aggregate.scope.condition or len(along) < len(aggregate.scope.binders):
        return None

    def values(call: s.Expression | None) -> str | None:
        if not (isinstance(call, s.Call) and voice.is_value(call)):
            return None
        dimensions = voice.decisions[call.name].dimensions
        whole = {a: s.Name(d.set) for a, d in zip(call.arguments, dimensions, strict=False) if a in along}
        if whole != along or any(uses(variable.name, call) != 1 for variable in along):
            return None
        unsaid = replace(voice, said={**voice.said, **dict.fromkeys(along, Phrase())})
        _, noun, *rest = term(unsaid, call).split(" ", 2)
        return joined(plural(noun), *rest)

    match aggregate.term:
        case s.Arithmetic("-", later, earlier) | s.Call("abs", (s.Arithmetic("-", later, earlier),)):
            if (what := values(earlier)) and (gap := distance(voice, earlier, later, *along)):
                sort = "absolute differences" if isinstance(aggregate.term, s.Call) else "differences"
                pairs = f"neighbouring {what}" if gap == "1" else f"{what} that are {gap} places apart"
                return f"the {sort} between {pairs}"
    what = values(aggregate.term)
    return what and f"the {what}"


def distance(voice: Voice, earlier: s.Expression, later: s.Expression, *along: s.Name) -> str | None:
    """`k`, where the second call is the first with its one running variable moved on by k."""
    match earlier, later, along:
        case s.Call(name, first), s.Call(other, second), (variable,) if (name, len(first)) == (other, len(second)):
            match [(a, b) for a, b in zip(first, second, strict=True) if a != b]:
                case [(a, s.Arithmetic("+", b, s.Number() | s.Name() as gap))] if a == b == variable != gap:
                    return _operand(voice, gap)
    return None


def counting(voice: Voice, quantity: s.Expression, how_many: Amount, tone: Tone = PLAIN) -> str | None:
    """A clause that gives a count of decisions, or of the objects that have any."""
    if either := in_any_role(voice, quantity):
        return _counting_roles(voice, either, how_many, tone)
    if not (isinstance(quantity, s.Aggregate) and quantity.fold is s.Fold.COUNT):
        return None
    if pattern := voice.matching(quantity.scope):
        frame = Frame(pattern.decision)
        return frame.counting(fillers(voice, pattern), how_many, tone, holder(voice, pattern))
    if not (found := distinct(voice, quantity)):
        return None
    variable, members, pattern = found
    frame = Frame(pattern.decision)
    if frame.object is not None and pattern.places[frame.object] == s.Name(variable) and not how_many.single:
        members = replace(members, before=joined("different", members.before))
    inner = replace(voice.binding(variable), said={**voice.said, s.Name(variable): members.counted(how_many)})
    return frame.clause(fillers(inner, pattern), tone) + how_many.tail


def holder(voice: Voice, pattern: Pattern) -> int | None:
    """What has the subjects that are counted: a particular day, or each shift, but not shift E."""
    frame = Frame(pattern.decision)
    if frame.roles:
        return None
    variables = {i: voice.referent(p) for i, p in enumerate(pattern.places) if isinstance(p, s.Name)}
    particular = [i for i, referent in variables.items() if referent and referent.label is not None]
    if particular:
        return min(particular, key=lambda i: not is_time(frame.noun(i)))
    target = frame.object
    is_said = target in variables and voice.said.get(pattern.places[target]) != Phrase()  # type: ignore[arg-type,index]
    return target if is_said and frame.verb == "have" else None


def distinct(voice: Voice, count: s.Aggregate) -> tuple[str, Kind, Pattern] | None:
    """`count(s in shift if assigned(n, _, s))` as its variable, what that ranges over, and the pattern."""
    match count.scope.binders, conjuncts(count.scope.condition):
        case (s.Each(variable, s.Name() | s.Attribute() as collection),), (*filters, test):
            pattern = voice.binding(variable).asked(test)
            if pattern and uses(variable, test) == 1 and variable in placed(pattern):
                return variable, kind(voice, variable, tuple(filters), members_of(voice, collection)), pattern
    return None


def placed(pattern: Pattern) -> dict[str, int]:
    """The variables that fill a place of the clause, as an argument or as the group of one."""
    found = {p.name: i for i, p in enumerate(pattern.places) if isinstance(p, s.Name)}
    for index, choice in pattern.choices.items():
        groups = (group(choice.variable, test) for test in choice.filters)
        found |= {variable: index for variable in groups if variable}
    return found


def group(member: str, test: s.Expression) -> str | None:
    """The variable whose group the member must be in: `w` in `d.week = w`, `q` in `part_of(c, q)`."""
    match test:
        case s.Compare((key, s.Name(variable)), ("=",)) if names(key) >= {member} and variable != member:
            return variable
        case s.Call(_, (s.Name(first), s.Name(second))) if (first == member) != (second == member):
            return second if first == member else first
    return None


def in_any_role(voice: Voice, quantity: s.Expression) -> tuple[Pattern, Pattern] | None:
    """Two counts that differ only in that two roles are exchanged."""
    match quantity:
        case s.Arithmetic("+", s.Aggregate(s.Fold.COUNT, _, left), s.Aggregate(s.Fold.COUNT, _, right)):
            one, other = voice.matching(left), voice.matching(right)
            if one and other and left.condition is right.condition is None:
                [first], [second] = left.binders[-1:], right.binders[-1:]
                assert isinstance(first, s.Call)
                definite = any(role not in one.choices for role in Frame(one.decision).roles)
                narrowed = any(c.among for i, c in one.choices.items() if i in Frame(one.decision).roles)
                if definite and not narrowed and first != second == exchanged(first, one.decision):
                    return one, other
    return None


def exchanged(call: s.Call, decision: s.Decision) -> s.Call | None:
    roles, arguments = Frame(decision).roles, list(call.arguments)
    if len(roles) != 2:
        return None
    arguments[roles[0]], arguments[roles[1]] = arguments[roles[1]], arguments[roles[0]]
    return s.Call(call.name, tuple(arguments))


def _counting_roles(voice: Voice, patterns: tuple[Pattern, Pattern], how_many: Amount, tone: Tone) -> str:
    frame, filled = Frame(patterns[0].decision), fillers(voice, patterns[0])
    players = [filler.text for role in frame.roles if isinstance(filler := filled[role], Phrase)]
    when, titles = frame.adjuncts(filled, *frame.roles), [frame.title(role) for role in frame.roles]
    if len(players) == 1:
        return joined(*players, tone.verb("be"), listing(titles, "or"), how_many.times, when) + how_many.tail
    text = joined(listing(filter(None, players)), tone.verb("be", many=True), "paired", how_many.times, when)
    return f"{text}{how_many.tail}, whichever is {titles[0]}"


def fillers(voice: Voice, pattern: Pattern) -> Fillers:
    frame = Frame(pattern.decision)
    return {index: place(voice, frame, index, filler) for index, filler in enumerate(pattern.places)}


def place(voice: Voice, frame: Frame, index: int, filler: s.Expression | Choice) -> Phrase | Kind:
    noun = frame.noun(index)
    if not isinstance(filler, Choice) and is_choice(filler):
        filler = Choice("", None if filler == s.Wildcard() else filler)
    if isinstance(filler, Choice):
        among = Kind(noun) if filler.among is None else _among(voice, noun, filler.among)
        return kind(voice, filler.variable, filler.filters, among)
    if filler in voice.said:
        return voice.said[filler]
    if isinstance(filler, s.Number | s.Text | s.Truth):
        return Phrase(named(noun, [filler.value], subject=index in (frame.subject, *frame.roles)))
    is_formula = isinstance(filler, s.Arithmetic) and not voice.referent(filler) and not _step(voice, filler)
    return Phrase(joined(noun if is_formula else "", term(voice, filler)))


def _among(voice: Voice, noun: str, collection: s.Expression) -> Kind:
    if collection in voice.said:
        return Kind(noun, within=voice.said[collection].text)
    match collection:
        case s.Listed(items) if items:
            return Kind(noun, labels=tuple(item.value for item in items))
        case s.Range(low, high):
            ends = (named(noun, [e.value]) if isinstance(e, s.Number | s.Text) else term(voice, e) for e in (low, high))
            return Kind(noun, within="from {} to {}".format(*ends))
    return Kind(noun, after=f"among ({term(voice, collection)})")


def members_of(voice: Voice, collection: s.Expression, variable: str = "") -> Kind:
    """What a collection holds."""
    if noun := voice.noun_of(collection):
        return Kind(noun)
    noun = voice.nouns.get(variable, "")
    if isinstance(collection, s.Range):
        ends = (term(voice, collection.low), term(voice, collection.high))
        return Kind(noun or "whole number", within="from {} to {}".format(*ends))
    return _among(voice, noun or "value", collection)


def kind(voice: Voice, variable: str, filters: tuple[s.Expression, ...], members: Kind) -> Kind:
    """The members that pass the filters, each of which mentions the variable."""
    if members.labels and filters:
        members = Kind(members.noun, after=f"among {listing(map(spelt, members.labels))}")
    inner = voice.binding(variable, members.noun)
    before, within, after, rest = [members.before], [members.within], [members.after], []
    for test in filters:
        core, no = (test.operand, "non-") if isinstance(test, s.Not) else (test, "")
        if test in voice.said:
            within.append(voice.said[test].text)
        elif isinstance(core, s.Attribute) and core.subject == s.Name(variable) and modifier(core.name):
            before.append(f"{no}{modifier(core.name)}")
        elif words := _within(voice, variable, test):
            within.append(words)
        elif words := _qualifier(inner, variable, test):
            after.append(words)
        else:
            rest.append(test)
    if rest:
        letter = inner.referents[variable].symbol
        tests = listing((nested if len(rest) > 1 else condition)(inner, test) for test in rest)
        after.append(f"({joined(letter, 'where', tests)})")
    return Kind(members.noun, joined(*before), " and ".join(filter(None, after)), joined(*within), members.labels)


def _within(voice: Voice, member: str, test: s.Expression) -> str | None:
    """`in that week`, `of each teacher`, where the group's noun says which attribute or column it is."""
    variable = group(member, test)
    if variable is None or (referent := voice.referents.get(variable)) is None:
        return None
    match test:
        case s.Compare((s.Attribute(s.Name(), name), _)) if name.replace("_", " ") == referent.noun:
            pass
        case s.Call(name) if voice.columns.get(variable) == name:
            pass
        case _:
            return None
    phrase = voice.said.get(s.Name(variable), Phrase(referent.text))
    return phrase.text if phrase.bare else f"{preposition(referent.noun, 'of')} {phrase.text}"


def _qualifier(voice: Voice, variable: str, test: s.Expression) -> str | None:
    """Words after a noun, for a test that mentions its variable once."""
    if uses(variable, test) != 1:
        return None
    itself, noun = s.Name(variable), voice.referents[variable].noun
    core, tone = (test.operand, ~PLAIN) if isinstance(test, s.Not) else (test, PLAIN)
    match core:
        case s.Compare((subject, s.Text() | s.Number() as other), ("!=",)) if subject == itself and core is test:
            return f"other than {named(noun, [other.value], subject=voice.is_agent(noun))}"
        case s.Member(subject, s.Listed(items)) if subject == itself:
            labels = listing(spelt(item.value) for item in items)
            return f"{'other than' if tone.negated else 'among'} {labels}"
        case s.Attribute(subject, name) if subject == itself:
            return f"whose {name} is {'false' if tone.negated else 'true'}"
        case s.Member(s.Attribute(subject, name), s.Listed() as listed) if subject == itself:
            return f"whose {name} {tone.verb('be')} {term(voice, listed)}"
        case s.Compare((left, right), (operator,)):
            operator = OPPOSITE[operator] if tone.negated else operator
            for own, relation, limit in ((left, operator, right), (right, MIRRORED[operator], left)):
                if isinstance(own, s.Attribute) and own.subject == itself:
                    return joined("whose", own.name, "is", RELATIONS[relation], term(voice, limit))
        case s.Call(name, arguments) if name not in voice.decisions and itself in arguments:
            others = [term(voice, a) for a in arguments if a not in (itself, s.Wildcard())]
            first = arguments[0] == itself
            partners = f"{'with' if first else 'for'} {listing(others)}" if others else ""
            return joined("not" if tone.negated else "", "listed", partners, "in", name)
    return None


def opened(voice: Voice, over: s.Scope) -> tuple[dict[str, s.Expression | None], list[s.Expression]]:
    """A scope's variables with their collections, and its conditions. A call is a condition on its names."""
    variables: dict[str, s.Expression | None] = {}
    tests: list[s.Expression] = []
    taken = {*voice.referents, *names(over)}
    for binder in over.binders:
        if isinstance(binder, s.Each):
            variables[binder.variable] = binder.collection
            continue
        dimensions = voice.decisions[binder.name].dimensions if binder.name in voice.decisions else ()
        arguments = list(binder.arguments)
        for index, argument in enumerate(arguments):
            whole = s.Name(dimensions[index].set) if index < len(dimensions) else None
            if is_choice(argument):
                name = fresh(whole.name[:1] if whole else "x", taken)
                arguments[index], variables[name] = s.Name(name), whole
                tests += [] if argument == s.Wildcard() else [s.Member(s.Name(name), argument)]
            elif isinstance(argument, s.Name) and argument.name not in {*voice.referents, *voice.decisions}:
                variables.setdefault(argument.name, whole)
        tests.append(s.Call(binder.name, tuple(arguments)))
    return variables, [*tests, *conjuncts(over.condition)]


def scope(voice: Voice, over: s.Scope) -> tuple[Voice, str]:
    """The voice inside a scope, and what follows `each`: `senior nurse and day`."""
    return introduced(voice, *opened(voice, over))


def introduced(
    voice: Voice, variables: dict[str, s.Expression | None], tests: list[s.Expression]
) -> tuple[Voice, str]:
    nouns = {v: (c and voice.noun_of(c)) or voice.nouns.get(v, "") for v, c in variables.items()}
    if pair := _pair(voice, variables, nouns, tests):
        return pair
    parts, pending = [], list(tests)
    for variable, collection in variables.items():
        members = members_of(voice, collection, variable) if collection else Kind(nouns[variable] or "value")
        is_shared = list(nouns.values()).count(nouns[variable]) > 1
        inner = voice.binding(variable, nouns[variable], letter=is_shared or bool(members.labels))
        own = [t for t in pending if names(t) & variables.keys() == {variable} and is_simple(inner, variable, t)]
        pending = [test for test in pending if test not in own]
        members = kind(voice, variable, tuple(own), members)
        if members.labels:
            members = Kind(members.noun, after=f"among {listing(map(spelt, members.labels))}")
        parts.append(replace(members, noun=joined(members.noun, inner.referents[variable].symbol)).one)
        voice = inner
    clauses = [(nested if len(pending) > 1 else condition)(voice, test) for test in pending]
    return voice, joined(listing(parts) if parts else "case", f"where {listing(clauses)}" if clauses else "")


def is_simple(voice: Voice, variable: str, test: s.Expression) -> bool:
    """Whether the test can be said as words around the variable's noun."""
    return _qualifier(voice, variable, test) is not None


def _pair(
    voice: Voice, variables: dict[str, s.Expression | None], nouns: dict[str, str], tests: list[s.Expression]
) -> tuple[Voice, str] | None:
    """Two objects of one set: `pair of nodes in edge`, which are then the first and the second."""
    if len(variables) != 2 or len(set(nouns.values())) != 1 or voice.lettered & variables.keys():
        return None
    (first, second), noun = variables, next(iter(nouns.values()))
    both = (s.Name(first), s.Name(second))
    if not noun or not all(collection is None or isinstance(collection, s.Name) for collection in variables.values()):
        return None
    match tests:
        case [s.Call(name, arguments)] if arguments == both and name not in voice.decisions:
            text = f"pair of {plural(noun)} in {name}"
        case [s.Compare(operands, ("!=",))] if operands == both:
            text = f"ordered pair of different {plural(noun)}"
        case _:
            return None
    voice = voice.calling(first, Referent(noun, f"the first {noun}"))
    return voice.calling(second, Referent(noun, f"the second {noun}")), text


def key_text(voice: Voice, member: str, noun: str, key: s.Expression) -> str:
    """A formula of one object's attributes, without the object: `row - col`."""

    def bare(part: s.Node) -> s.Node:
        if isinstance(part, s.Attribute) and part.subject == s.Name(member):
            return s.Text(part.name)
        return s.Text(noun) if part == s.Name(member) else map_children(part, bare)

    return term(voice, cast(s.Expression, bare(key)))
