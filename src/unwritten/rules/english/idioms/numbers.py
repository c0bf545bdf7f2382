"""Rules about the numbers that a decision chooses."""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english.amounts import RELATIONS, bounded, extent
from unwritten.rules.english.conditions import condition
from unwritten.rules.english.opening import Opening
from unwritten.rules.english.patterns import group, uses
from unwritten.rules.english.series import distance, members, series, value_calls, value_noun
from unwritten.rules.english.terms import term
from unwritten.rules.english.words import plural


def _unlettered(opening: Opening) -> Opening:
    """For a sentence that writes no formula."""
    return replace(opening, voice=replace(opening.voice, lettered=frozenset()))


def whole_series(opening: Opening, body: s.Expression) -> str | None:
    """The values in each row add up to 15."""
    values = found[0] if (found := bounded(body)) else body
    if not (isinstance(values, s.Aggregate) and values.fold in (s.Fold.SUM, s.Fold.ALLDIFFERENT)):
        return None
    along, tests = members(values), conjuncts(values.scope.condition)
    opening = opening.grouping(along, tests, body)
    if not (values.term and series(opening.inside, values)):
        return None
    calls = value_calls(opening.inside, values.term)
    places = {a.name: len(calls) for a in calls[0].arguments if isinstance(a, s.Name)}
    places |= {variable: 1 for member in along for test in tests if (variable := group(member, test))}
    for variable, times in places.items():
        if uses(variable, body) == times and (kind := _unlettered(opening).alone(variable)):
            opening = opening.placing(variable, f"each {kind.one}")
    return opening.before(lambda inner: condition(inner, body))


def neighbours(opening: Opening, body: s.Expression) -> str | None:
    """Each value is less than the next. No two values that are 2 places apart differ by exactly 1."""
    match body, bounded(body):
        case _, (s.Call("abs", (s.Arithmetic("-", later, earlier),)), limits) if all(
            isinstance(limit, s.Number) for _, limit in limits
        ):
            operator = limits[0][0]
        case s.Compare((earlier, later), (operator,)), _:
            limits = ()
        case _:
            return None
    variables = [s.Name(variable) for variable in opening.variables]
    if opening.tests or not (isinstance(earlier, s.Call) and opening.inside.is_value(earlier)):
        return None
    if len(earlier.arguments) != len(variables) or set(earlier.arguments) != set(variables):
        return None
    gaps = {v: gap for v in variables if (gap := distance(opening.inside, earlier, later, v))}
    if not gaps or not all(isinstance(whole, s.Name) for whole in opening.variables.values()):
        return None
    [(running, gap)] = gaps.items()
    if not gap.isdigit():
        return None
    opening, noun = _unlettered(opening).without(running.name), value_noun(opening.voice, earlier)
    for line in opening.variables:
        if not opening.alone(line):
            return None
        opening = opening.fronting(line)
    if not limits:
        other = "the next" if gap == "1" else f"the one {gap} places later"
        relation = (RELATIONS | {"=": "equal to", "!=": "different from"})[operator]
        return opening.before(lambda _: f"each {noun} is {relation} {other}")
    pairs = f"neighbouring {plural(noun)}" if gap == "1" else f"{plural(noun)} that are {gap} places apart"
    never = operator == "!=" and len(limits) == 1
    by = extent((("=", limits[0][1]),) if never else limits, lambda limit: term(opening.voice, limit))
    return opening.before(lambda _: f"{'no' if never else 'any'} two {pairs} differ by {by}")
