"""Any scope as the words that follow `for each`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from unwritten.rules import syntax as s
from unwritten.rules.build import conjuncts, plus
from unwritten.rules.english.amounts import extent
from unwritten.rules.english.clauses import Kind, Phrase, frame_of
from unwritten.rules.english.patterns import is_choice
from unwritten.rules.english.places import (
    distance_between,
    kind,
    members_of,
    own_name,
    place,
    qualifier,
    unnegated,
)
from unwritten.rules.english.speaker import Referent, Speaker
from unwritten.rules.english.words import joined, listing, plural, preposition, spelt
from unwritten.rules.walk import fresh, names, substitute

Variables = Mapping[str, s.Expression | None]  # each with its collection, if that is known


def opened(voice: Speaker, over: s.Scope) -> tuple[Variables, list[s.Expression]]:
    """A scope's variables, and its conditions. A call is a condition on its names."""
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


def members(voice: Speaker, variable: str, collection: s.Expression | None) -> Kind:
    return members_of(voice, collection, variable) if collection else Kind(voice.nouns.get(variable, ""))


@dataclass(frozen=True)
class Pair:
    """Two objects of one set, and what links them: `tasks with the same job`."""

    first: str
    second: str
    kind: Kind
    shared: tuple[str, ...]  # variables that it introduces as `the same vehicle`
    tests: tuple[s.Expression, ...]  # those that it says

    @property
    def is_mutual(self) -> bool:
        """Whether the two could change places."""
        swap = {self.first: s.Name(self.second), self.second: s.Name(self.first)}
        return all(_sides(substitute(test, swap)) in map(_sides, self.tests) for test in self.tests)

    @property
    def referents(self) -> dict[str, Referent]:
        ranks = {self.first: "first", self.second: "second"}
        return {v: Referent(self.kind.noun, f"the {rank} {self.kind.noun}") for v, rank in ranks.items()}


def _sides(test: s.Expression) -> object:
    return (
        frozenset(test.operands)
        if isinstance(test, s.Compare) and test.operators in (("=",), ("!=",))
        else test
    )


def pair(voice: Speaker, variables: Variables, tests: Sequence[s.Expression]) -> Pair | None:
    """The two variables that share a noun, if just two do."""
    kinds = {v: members(voice, v, c) for v, c in variables.items() if c is None or isinstance(c, s.Name)}
    twins = [(a, b) for a, b in combinations(kinds, 2) if kinds[a] == kinds[b] and kinds[a].noun]
    if len(twins) != 1 or voice.lettered.intersection(twins[0]):
        return None
    (one, other), shared = map(s.Name, twins[0]), []
    words = {test: link for test in tests if (link := _link(voice, one, other, unnegated(test))) is not None}
    for test, back in combinations(tests, 2):
        if columns := _overlap(voice, one, other, test, back):
            words |= {test: f"that overlap (going by {columns})", back: ""}
    for left, right in combinations(
        [test for test in tests if isinstance(test, s.Call) and voice.asked(test)], 2
    ):
        if left != right == substitute(left, {one.name: other}):
            frame, where = frame_of(voice.decisions[left.name]), []
            for index, argument in (
                (i, a) for i, a in enumerate(left.arguments) if a not in (one, s.Wildcard())
            ):
                noun, is_new = frame.noun(index), isinstance(argument, s.Name) and argument.name in variables
                shared += list(names(argument)) * is_new
                where += [preposition(noun, "of"), f"the same {noun}" if is_new else voice.term(argument)]
            words = {left: joined(*where) or f"that are {frame.participle}", right: "", **words}
    features = [text.removeprefix("with ") for text in words.values() if text.startswith("with ")]
    after = [
        *(t for t in words.values() if not t.startswith(("with ", "that overlap"))),
        f"with {listing(features)}" * bool(features),
        *(t for t in words.values() if t.startswith("that overlap")),
    ]
    return Pair(*twins[0], replace(kinds[one.name], after=joined(*after)), tuple(shared), tuple(words))


def _overlap(
    voice: Speaker, one: s.Name, other: s.Name, test: s.Expression, back: s.Expression
) -> str | None:
    """The columns, where each of the two starts before the other ends."""
    match test:
        case s.Compare((start, end), ("<",)) if back == substitute(test, {one.name: other, other.name: one}):
            for a, b in (one, other), (other, one):
                if (first := own_name(voice, start, a)) and (last := own_name(voice, end, b)):
                    return f"{first} and {last}"
    return None


def _link(voice: Speaker, one: s.Name, other: s.Name, test: s.Expression) -> str | None:
    """No words where the test only says that the two are different."""
    if (far := distance_between(test)) and {*far[:2]} == {one, other}:
        return f"{extent(far[2], voice.term)} apart"
    match test:
        case s.Call(name, keys) | s.Not(s.Call(name, keys)) if keys == (one, other):
            return None if name in voice.decisions else f"{'not ' * isinstance(test, s.Not)}paired in {name}"
        case s.Compare(sides, ("!=" | "<",)) if {*sides} == {one, other} and (
            sides[0] == one or test.operators == ("!=",)
        ):
            return ""
        case s.Compare((left, right), ("<" | "<=" as order,)) if right == substitute(left, {one.name: other}):
            return (own := own_name(voice, left, one)) and f"in {'rising ' * (order == '<')}order of {own}"
        case s.Compare(sides, ("=" | "!=" as sign,)):
            for left, right in sides, sides[::-1]:
                own, same = own_name(voice, left, other), substitute(left, {other.name: one})
                if own and right == same:
                    return f"with {'the same' if sign == '=' else 'a different'} {own}"
                if own and right == plus(same, 1) and sign == "=":
                    return f"with consecutive {plural(own)}"
    return None


def scope(voice: Speaker, over: s.Scope) -> tuple[Speaker, str]:
    """The speaker inside a scope, and what follows `each`: `senior nurse and day`."""
    return introduced(voice, *opened(voice, over))


def introduced(voice: Speaker, variables: Variables, tests: Sequence[s.Expression]) -> tuple[Speaker, str]:
    kinds, pending = [], list(tests)
    if two := pair(voice, variables, tests):
        is_ordered = any(isinstance(test, s.Compare) and test.operators == ("!=",) for test in two.tests)
        sort = replace(two.kind, before="different") if is_ordered and two.kind.plain else two.kind
        kinds.append(Kind("pair", after=f"of {sort.many}"))
        voice, pending = (
            replace(voice, referents={**voice.among(two.shared).referents, **two.referents}),
            [test for test in tests if test not in two.tests],
        )
        variables = {v: c for v, c in variables.items() if v not in (two.first, two.second, *two.shared)}
    nouns = [members(voice, v, c).noun for v, c in variables.items()]
    match pending:
        case [s.Call(name, keys)] if name not in voice.decisions and keys == tuple(map(s.Name, variables)):
            listed, pending = f" listed in {name}", []
        case _:
            listed = ""
    for rank, (variable, collection) in enumerate(variables.items()):
        own, later = members(voice, variable, collection), list(variables)[rank + 1 :]
        if own.labels:
            own = Kind(own.noun, after=f"among {listing(map(spelt, own.labels))}")
        inner = voice.binding(variable, voice.nouns.get(variable, ""), letter=nouns.count(own.noun) > 1)
        mine = [test for test in pending if variable in names(test) and names(test).isdisjoint(later)]
        if call := next((test for test in mine if isinstance(test, s.Call) and inner.asked(test)), None):
            own, mine = _deciding(inner, variable, call, own), [test for test in mine if test != call]
            pending.remove(call)
        mine = [test for test in mine if qualifier(inner, variable, test)]
        pending = [test for test in pending if test not in mine]
        own = kind(voice, variable, mine, own)
        symbol = inner.referents[variable].symbol
        kinds.append(own.called(symbol) if symbol else own)
        voice = inner
    # In `each weekend day and shift` the adjective would seem to go with both.
    again = "each " * any(own.before or own.after or own.within for own in kinds)
    cases = listing(again * bool(i) + own.one for i, own in enumerate(kinds)) if kinds else "case"
    where = listing((voice.nested if len(pending) > 1 else voice.condition)(test) for test in pending)
    return voice, f"{cases} where {where}" if pending else cases + listed


def _deciding(voice: Speaker, variable: str, call: s.Call, own: Kind) -> Kind:
    """The objects that complete a true decision: `customer of that vehicle`."""
    frame = frame_of(voice.decisions[call.name])
    places = {i: place(voice, frame, i, a) for i, a in enumerate(call.arguments) if a != s.Name(variable)}
    if not places:
        return replace(own, before=frame.participle)
    if frame.roles or len(places) < len(call.arguments) - 1:
        return replace(own, after=joined(own.after, f"(where {voice.condition(call)})"))
    owner = places.get(frame.subject)
    whose = f"of {owner.text}" if isinstance(owner, Phrase) else ""
    return replace(own, within=joined(own.within, whose, frame.adjuncts(places, frame.subject)))
