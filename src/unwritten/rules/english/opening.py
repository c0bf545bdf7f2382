"""A rule's variables, as a sentence introduces them: in place, in a leading phrase, or after `for each`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from unwritten.rules import syntax as s
from unwritten.rules.english.clauses import Kind
from unwritten.rules.english.conditions import nested
from unwritten.rules.english.groups import grouping, ranged
from unwritten.rules.english.patterns import uses
from unwritten.rules.english.places import kind, members_of
from unwritten.rules.english.scopes import introduced, opened
from unwritten.rules.english.voice import Voice
from unwritten.rules.english.words import listing, preposition
from unwritten.rules.walk import names


@dataclass(frozen=True)
class Opening:
    """`variables` and `tests` are what the sentence has not yet said of the rule's scope."""

    voice: Voice
    variables: Mapping[str, s.Expression | None]
    tests: tuple[s.Expression, ...]
    leading: tuple[Kind, ...] = ()

    @classmethod
    def of(cls, voice: Voice, scope: s.Scope) -> "Opening":
        variables, tests = opened(voice, scope)
        return cls(voice, variables, tuple(tests))

    @property
    def inside(self) -> Voice:
        """A voice in which every variable is bound."""
        return introduced(self.voice, dict(self.variables), list(self.tests))[0]

    def members(self, variable: str) -> Kind | None:
        """What the variable ranges over, if that has a noun and depends on no other variable."""
        collection, noun = self.variables.get(variable), self.voice.nouns.get(variable)
        if variable not in self.variables or not noun:
            return None
        if collection is None:
            return Kind(noun)
        is_dependent = names(collection) & self.variables.keys()
        return None if is_dependent else members_of(self.voice, collection, variable)

    def alone(self, variable: str) -> Kind | None:
        """The objects of a variable that can be introduced by itself, wherever the sentence wants it."""
        members = self.members(variable)
        own = tuple(test for test in self.tests if variable in names(test))
        if members is None or variable in self.voice.lettered:
            return None
        others = self.variables.keys() - {variable}
        if any(self.voice.nouns.get(other) == members.noun for other in others):
            return None
        if any(c and variable in names(c) for c in self.variables.values()):
            return None
        if any(names(test) & others for test in own):
            return None
        return kind(self.voice, variable, own, members)

    def pair(self, *players: object) -> Kind | None:
        """The objects of two variables that are tied only by being different, or by a relation."""
        variables = [p.name for p in players if isinstance(p, s.Name) and p.name in self.variables]
        members = [self.members(variable) for variable in variables]
        if len(set(variables)) != 2 or members[0] is None or members[0] != members[1] or not members[0].plain:
            return None
        match [test for test in self.tests if names(test) & set(variables)]:
            case [s.Call(name, (a, b))] if {a, b} == set(players) and name not in self.voice.decisions:
                return replace(members[0], after=f"paired in {name}")
            case [s.Compare((a, b), ("!=" | "<",))] if {a, b} == set(players):
                return members[0]
        return None

    def without(self, *variables: str) -> "Opening":
        """With these variables, and the tests on them, said."""
        voice = self.voice
        for variable in variables:
            voice = voice.binding(variable)
        rest = {v: collection for v, collection in self.variables.items() if v not in variables}
        tests = tuple(test for test in self.tests if not names(test) & set(variables))
        return replace(self, voice=voice, variables=rest, tests=tests)

    def placing(self, variable: str, words: str, *, bare: bool = False) -> "Opening":
        """With the variable introduced by these words, where it is an argument."""
        return self.absorbing(variable, s.Name(variable), words, bare=bare)

    def absorbing(self, variable: str, part: s.Expression, words: str, *, bare: bool = False) -> "Opening":
        """With these words for the one part of the rule that uses the variable."""
        rest = self.without(variable)
        return replace(rest, voice=rest.voice.saying(part, words, bare=bare))

    def grouping(
        self, members: Mapping[str, str], tests: Sequence[s.Expression], body: s.Expression
    ) -> "Opening":
        """With `in each block` for the tests that place the members, whose sets are given by variable."""
        free = {
            variable: collection
            for variable, collection in self.variables.items()
            if uses(variable, body) == 1 and not any(variable in names(test) for test in self.tests)
        }
        keyed = ranged(free, {name: variable for variable, name in members.items()}, tests)
        if not keyed:
            return self
        nouns = {variable: self.voice.noun_of(s.Name(name)) for variable, name in members.items()}
        groups = grouping(self.voice, nouns, [test.operands[0] for test in keyed.values()])
        opening, words = self, f"{preposition(groups.noun)} each {groups.one}"
        for variable, test in keyed.items():
            opening, words = opening.absorbing(variable, test, words), ""
        return opening

    def fronting(self, variable: str) -> "Opening":
        members = self.alone(variable)
        assert members is not None
        return replace(self.placing(variable, ""), leading=(*self.leading, members))

    def before(self, say: Callable[[Voice], str]) -> str:
        """What is left of the scope, and then the clause."""
        voice, leading = self.voice, []
        if self.leading:
            link = "for" if self.leading[1:] else preposition(self.leading[0].noun)
            leading.append(f"{link} each {listing(members.one for members in self.leading)}")
        if self.variables:
            voice, cases = introduced(voice, dict(self.variables), list(self.tests))
            leading.append(f"for each {cases}")
        elif self.tests:
            leading.insert(0, f"if {listing(nested(voice, test) for test in self.tests)}")
        return f"{listing(leading)}, {say(voice)}" if leading else say(voice)
