"""Rules about the numbers that a decision chooses."""

from unwritten.rules import syntax as s
from unwritten.rules.english.amounts import RELATIONS, bounded, extent
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import uses
from unwritten.rules.english.terms import distance, series, term
from unwritten.rules.english.words import plural


def whole_series(opening: Opening, body: s.Expression) -> str | None:
    """The values in each row add up to 15."""
    values = found[0] if (found := bounded(body)) else body
    if not (isinstance(values, s.Aggregate) and isinstance(values.term, s.Call)):
        return None
    if values.fold not in (s.Fold.SUM, s.Fold.ALLDIFFERENT) or not series(opening.inside, values):
        return None
    for argument in values.term.arguments:
        if isinstance(argument, s.Name) and uses(argument.name, values) == 1:
            members = opening.alone(argument.name)
            opening = opening.placing(argument.name, f"each {members.one}") if members else opening
    return opening.before(lambda inner: condition(inner, body))


def neighbours(opening: Opening, body: s.Expression) -> str | None:
    """Each value is less than the next. No two values that are 2 places apart differ by exactly 1."""
    limit: s.Expression | None
    match body:
        case s.Compare(
            (s.Call("abs", (s.Arithmetic("-", later, earlier),)), s.Number() as limit), (operator,)
        ):
            pass
        case s.Compare((earlier, later), (operator,)):
            limit = None
        case _:
            return None
    if len(opening.variables) != 1 or not opening.inside.is_value(earlier):
        return None
    [variable] = opening.variables
    gap = distance(opening.inside, earlier, later, s.Name(variable))
    is_whole = isinstance(opening.variables[variable], s.Name) and not opening.tests
    if not (gap and is_whole and isinstance(earlier, s.Call) and len(earlier.arguments) == 1):
        return None
    noun = term(opening.inside.saying(s.Name(variable)), earlier).removeprefix("the ")
    if limit is None:
        other = "the next" if gap == "1" else f"the one {gap} places later"
        relation = (RELATIONS | {"=": "equal to", "!=": "different from"})[operator]
        return f"each {noun} is {relation} {other}"
    pairs = f"neighbouring {plural(noun)}" if gap == "1" else f"{plural(noun)} that are {gap} places apart"
    quantifier, operator = ("no", "=") if operator == "!=" else ("any", operator)
    return (
        f"{quantifier} two {pairs} differ by {extent(((operator, limit),), lambda e: term(opening.voice, e))}"
    )
