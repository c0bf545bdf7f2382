"""Any condition as a clause."""

from dataclasses import replace
from functools import cache

from unwritten.rules import syntax as s
from unwritten.rules.english import counts, places, scopes, series, terms
from unwritten.rules.english.amounts import (
    OPPOSITE,
    RELATIONS,
    Amount,
    Limit,
    amount,
    bounded,
    extent,
)
from unwritten.rules.english.clauses import PLAIN, Phrase, Tone, frame_of
from unwritten.rules.english.patterns import (
    shift,
)
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import (
    indefinite,
    is_coordinate,
    is_plural,
    joined,
    listing,
    modifier,
    plural,
)

_COMPOUND = s.And | s.Or | s.Implies | s.Iff | s.Conditional


def condition(voice: Voice, expression: s.Expression, tone: Tone = PLAIN) -> str:
    """A clause."""
    if pattern := voice.asked(expression):
        return frame_of(pattern.decision).clause(places.fillers(voice, pattern), tone)
    be = tone.verb("be")
    match expression:
        case s.Not(operand):
            return condition(voice, operand, ~tone)
        case s.Compare():
            return _comparison(voice, expression, tone)
        case s.Member(item, s.Listed() as listed):
            return f"{terms.term(voice, item)} {be} {terms.term(voice, listed)}"
        case s.Member(item, collection):
            return f"{terms.term(voice, item)} {be} {places.members_of(voice, collection).some()}"
        case s.Attribute(subject, name) if (word := modifier(name)) and (noun := _noun(voice, subject)):
            return f"{terms.term(voice, subject)} {be} {indefinite(f'{word} {noun}', noun)}"
        case s.Call(name, arguments) if not voice.is_value(expression):
            verb = f"{tone.verb('hold')} for" if name in voice.decisions else tone.verb("list")
            if len(arguments) == 2 and name not in voice.decisions:
                return f"{name} {verb} {' with '.join(terms.together(voice, (a,)) for a in arguments)}"
            return f"{name} {verb} {terms.together(voice, arguments)}"
        case s.And(operands) | s.Or(operands):
            return _junction(voice, operands, isinstance(expression, s.And), tone)
        case s.Aggregate(s.Fold.ANY, _, over):
            some = "no" if tone.negated else "some"
            return f"there {Tone(must=tone.must).verb('be')} {some} {scopes.scope(voice, over)[1]}"
        case s.Implies() | s.Iff() | s.Conditional() | s.Aggregate(s.Fold.ALL | s.Fold.ALLDIFFERENT):
            if tone.negated:
                return f"it {be} the case that {nested(voice, expression)}"
            return _compound(voice, expression, tone)
    truth = "false" if tone.negated else "true"
    return f"{terms.term(voice, expression)} {Tone(must=tone.must).verb('be')} {truth}"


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
        frame = frame_of(patterns[0].decision)
        parts = [frame.parts(places.fillers(voice, p)) for p in patterns if p.decision == frame.decision]
        definite = not frame.roles and all(frame.subject not in p.choices for p in patterns)
        if definite and len(parts) == len(operands) and len({(part.verb, part.rest) for part in parts}) == 1:
            subjects = Phrase(listing(part.subject for part in parts), many=True)
            all_ = frame.parts(
                {**places.fillers(voice, patterns[0]), frame.subject: subjects}, Tone(must=True)
            )
            every = "both" if len(operands) == 2 else "all"
            return joined(
                all_.subject,
                "must not" if tone.must else "do not",
                every,
                all_.verb.removeprefix("must "),
                all_.rest,
            )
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
    inner, over = scopes.scope(voice, expression.scope)
    if expression.fold is s.Fold.ALL:
        return f"for each {over}, {condition(inner, expression.term, tone)}"
    if values := series.series(voice, expression):
        return f"{values} {tone.verb('be', many=True)} all different"
    if slant := series.slanted(voice, expression):
        value, sign, place = slant
        have = replace(tone, limiting=True).verb("have", many=True)
        text = f"no two {plural(place)} {have} the same {value} {sign} {place}"
        line = "a diagonal" if sign == "-" else "an anti-diagonal"
        return f"{text} (they would share {line})" if is_coordinate(value) and is_coordinate(place) else text
    return f"{terms.term(inner, expression.term)} {tone.verb('be')} different for each {over}"


def _comparison(voice: Voice, comparison: s.Compare, tone: Tone) -> str:
    if tone.negated and len(comparison.operators) == 1:
        return _comparison(voice, replace(comparison, operators=(OPPOSITE[comparison.operators[0]],)), ~tone)
    if not (found := bounded(comparison)) or tone.negated:
        operands = comparison.operands
        links = (s.Compare(operands[i : i + 2], (o,)) for i, o in enumerate(comparison.operators))
        return f"({_junction(voice, tuple(links), True, tone)})"
    quantity, limits = found[0], tuple((operator, voice.settled(limit)) for operator, limit in found[1])

    @cache  # a limit is tried in several forms, which would double the work at each level of nesting
    def say(part: s.Expression) -> str:
        is_letter = isinstance(part, s.Name) and (referent := voice.referent(part)) and referent.label is None
        return terms.in_formula(voice, part) if is_letter else terms.term(voice, part)

    match quantity, limits:
        case s.Aggregate(s.Fold.COUNT, _, over), (("=" | "<=", s.Number(0)),) if voice.matching(over):
            return condition(voice, s.Aggregate(s.Fold.ANY, None, over), ~tone)
    tone = replace(tone, limiting=[operator for operator, _ in limits] == ["<="])
    sized = _sized(voice, limits)
    how_many = sized or amount(limits, say)
    if counted := counts.counting(voice, quantity, how_many, tone):
        return counted
    if total := summed(voice, quantity, tone):
        return f"{total} {sized.words}{sized.tail}" if sized else f"{total} {extent(limits, say)}"
    subject = say(quantity)
    match limits:
        case (("=" | "!=" as operator, limit),):
            be = Tone(operator == "!=", tone.must).verb("be")
            is_name = isinstance(limit, s.Number | s.Text | s.Truth | s.Name | s.Attribute)
            return joined(subject, be, "" if is_name else "equal to", say(limit))
    many = voice.is_value(quantity) and subject.startswith("the ") and is_plural(subject.split()[1])
    return f"{subject} {tone.verb('be', many)} {extent(limits, say)}"


def _sized(voice: Voice, limits: tuple[Limit, ...]) -> Amount | None:
    """`exactly n - 1` ... `, where n is the number of teams`."""
    match limits:
        case (("<=" | ">=" | "=" as operator, s.Arithmetic() as formula),):
            pass
        case _:
            return None
    free = (letter for letter in "nmkpq" if letter not in {r.symbol for r in voice.referents.values()})
    letters: dict[s.Expression, str | None] = {}

    def lettered(part: s.Expression) -> s.Expression:
        if isinstance(part, s.Arithmetic):
            return replace(part, left=lettered(part.left), right=lettered(part.right))
        if isinstance(part, s.Number):
            return part
        if part not in letters:
            is_size = isinstance(part, s.Call) and part.name == "size" and part.name not in voice.decisions
            letters[part] = next(free, None) if is_size else None
        return s.Text(letters[part] or "")

    rounds = formula.operator == "div"
    text = terms.term(voice, lettered(replace(formula, operator="/") if rounds else formula))
    if not (letters and all(letters.values())):
        return None
    meanings = listing(f"{letter} is {terms.term(voice, size)}" for size, letter in letters.items())
    return Amount(
        f"{RELATIONS[operator] or 'exactly'} {text}", f", where {meanings}" + " (rounding down)" * rounds
    )


def summed(voice: Voice, total: s.Expression, tone: Tone = PLAIN) -> str | None:
    """`the hours of the nurse's shifts add up to`."""
    if weighed := terms.weighed_by(voice, total):
        subject, many = f"the {weighed[0]} of {weighed[1]}", is_plural(weighed[0])
    elif (
        isinstance(total, s.Aggregate)
        and total.fold is s.Fold.SUM
        and (values := series.series(voice, total))
    ):
        subject, many = values, True
    else:
        return None
    return f"{subject} {tone.verb('add', many)} up to"
