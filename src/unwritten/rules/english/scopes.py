"""Any scope as the words that follow `for each`."""

from dataclasses import replace

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts
from unwritten.rules.english import conditions, places
from unwritten.rules.english.clauses import Kind
from unwritten.rules.english.patterns import (
    is_choice,
)
from unwritten.rules.english.voice import Referent, Voice
from unwritten.rules.english.words import (
    joined,
    listing,
    plural,
    spelt,
)
from unwritten.rules.walk import fresh, names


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
    by_letter = len(set(nouns.values())) < len(nouns) or bool(voice.lettered & variables.keys())
    kinds, pending = [], list(tests)
    for variable, collection in variables.items():
        members = places.members_of(voice, collection, variable) if collection else Kind(nouns[variable])
        if members.labels:
            members = Kind(members.noun, after=f"among {listing(map(spelt, members.labels))}")
        inner = voice.binding(variable, nouns[variable], letter=by_letter)
        own = [test for test in pending if names(test) & variables.keys() == {variable}]
        own = [test for test in own if places.is_simple(inner, variable, test)]
        pending = [test for test in pending if test not in own]
        members = places.kind(voice, variable, tuple(own), members)
        kinds.append(replace(members, noun=joined(members.noun, inner.referents[variable].symbol)))
        voice = inner
    # In `each weekend day and shift` the adjective would seem to go with both.
    again = "each " * any(kind.narrowed for kind in kinds[:-1])
    cases = listing(again * bool(i) + kind.one for i, kind in enumerate(kinds)) if kinds else "case"
    match pending:
        case []:
            return voice, cases
        case [s.Call(name, keys)] if name not in voice.decisions and keys == tuple(map(s.Name, variables)):
            return voice, f"{cases} listed in {name}"
    say = conditions.nested if len(pending) > 1 else conditions.condition
    return voice, f"{cases} where {listing(say(voice, test) for test in pending)}"


def _pair(
    voice: Voice, variables: dict[str, s.Expression | None], nouns: dict[str, str], tests: list[s.Expression]
) -> tuple[Voice, str] | None:
    """Two objects of one set: `pair of nodes in edge`, which are then the first and the second."""
    if len(variables) != 2 or len(set(nouns.values())) != 1 or voice.lettered & variables.keys():
        return None
    (first, second), noun = variables, next(iter(nouns.values()))
    both = (s.Name(first), s.Name(second))
    if not noun or not all(
        collection is None or isinstance(collection, s.Name) for collection in variables.values()
    ):
        return None
    match tests:
        case [s.Call(name, arguments)] if arguments == both and name not in voice.decisions:
            text = f"pair of {plural(noun)} in {name}"
        case [s.Not(s.Call(name, arguments))] if arguments == both and name not in voice.decisions:
            text = f"pair of {plural(noun)} not in {name}"
        case [s.Compare(operands, ("!=",))] if operands == both:
            text = f"ordered pair of different {plural(noun)}"
        case _:
            return None
    voice = voice.calling(first, Referent(noun, f"the first {noun}"))
    return voice.calling(second, Referent(noun, f"the second {noun}")), text
